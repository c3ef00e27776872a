#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "driver/check/measure/outcome.h"
#include "driver/init/steps.h"

namespace bpftrim {
namespace {

/// A function or a hook that every kernel from 5.10 to 7.3 has.
struct StandInTarget {
  /// The sections that it serves, between slashes.
  std::string_view families;
  std::string_view name;
  /// What its first argument points to, and the words in a placeholder's name that hint at that.
  std::string_view argument;
  std::string_view hints;
};

constexpr std::string_view kTraced = "/fentry/fexit/fsession/";
constexpr std::string_view kModified = "/fentry/fexit/fsession/fmod_ret/";

/// Those with the most arguments come first, since a program may read as many as its target has.
constexpr auto kStandInTargets = std::to_array<StandInTarget>({
    {kModified, "security_sb_mount", "", ""},
    {kTraced, "ksys_mmap_pgoff", "", ""},
    {kTraced, "netif_receive_skb", "sk_buff", "/tc/skb/"},
    {kTraced, "xdp_convert_zc_to_xdp_frame", "xdp_buff", "/xdp/"},
    {kTraced, "tcp_sendmsg", "sock", "/sock/"},
    {kTraced, "vfs_read", "file", "/file/"},
    {kModified, "security_task_kill", "task_struct", "/task/"},
    {"/lsm/", "sb_mount", "", ""},
    {"/lsm/", "file_open", "file", "/file/"},
    {"/lsm/", "bprm_check_security", "linux_binprm", "/bprm/"},
    {"/lsm/", "task_kill", "task_struct", "/task/"},
    {"/lsm/lsm_cgroup/", "socket_connect", "socket", "/socket/"},
    {"/tp_btf/", "sched_switch", "", ""},
    {"/tp_btf/", "sys_enter", "pt_regs", "/syscall/"},
    {"/tp_btf/", "kfree_skb", "sk_buff", "/skb/"},
    {"/iter/", "task", "bpf_iter__task", ""},
    {"/iter/", "bpf_map", "bpf_iter__bpf_map", ""},
    {"/iter/", "bpf_map_elem", "bpf_iter__bpf_map_elem", ""},
});

bool lists_word(std::string_view words, std::string_view word) {
  return words.find(fmt::format("/{}/", word)) != std::string_view::npos;
}

/// The sections to try for a placeholder, the likeliest first.
std::vector<std::string> stand_ins_for(const Function& program) {
  const std::string section = program.section.substr(program.section.starts_with('?') ? 1 : 0);
  const std::string family = section.substr(0, section.find('/'));
  const auto likelihood = [&](const StandInTarget& target) {
    const auto reads_it = [&](const Reference& each) {
      return each.name.starts_with(fmt::format("core:{}.", target.argument));
    };
    if (lists_word(target.hints, section.substr(section.find('/') + 1))) return 2;
    return std::ranges::any_of(program.environment.references, reads_it) ? 1 : 0;
  };
  std::vector<StandInTarget> targets(kStandInTargets.begin(), kStandInTargets.end());
  std::ranges::stable_sort(targets, std::greater(), likelihood);
  std::vector<std::string> sections;
  for (const StandInTarget& target : targets) {
    if (lists_word(target.families, family.substr(0, family.find('.'))))
      sections.push_back(fmt::format("{}/{}", family, target.name));
  }
  return sections;
}

/// The section that loaded each program, or if none did, the first that got it before a verifier.
std::map<ProgramPlace, std::string> try_stand_ins(Survey& survey, const ProgramPlaces& placeholders, LoadSetup setup) {
  std::map<ProgramPlace, std::string> found;
  std::map<std::string, std::vector<ProgramPlace>> by_section;
  for (const ProgramPlace& place : placeholders) by_section[survey.function(place).section].push_back(place);
  for (const auto& [name, places] : by_section) {
    ProgramPlaces pending(places.begin(), places.end());
    for (const std::string& section : stand_ins_for(survey.function(places.front()))) {
      setup.types = {{"*", section}};
      for (const auto& [place, verdict] : survey.newest_verdicts(pending, setup)) {
        const bool is_settled = verdict.loaded || verdict.is_undecided || hits_limit(verdict);
        if (verdict.loaded || (!found.contains(place) && !lacks_target(verdict.reason))) found[place] = section;
        if (is_settled) pending.erase(place);
      }
    }
  }
  return found;
}

/// A pattern matches names and sections in all objects, so it is only taken if it changes no other program.
std::vector<GuessedType> patterns_for(const Survey& survey, const std::map<ProgramPlace, std::string>& types,
                                      const ProgramPlaces& open, const ProgramPlaces& placeholders) {
  std::vector<GuessedType> guessed;
  ProgramPlaces served;
  const auto offer = [&](const std::string& text, ProgramPlace place) {
    const GuessedType guess{{literal_pattern(text), types.at(place)}, placeholders.contains(place)};
    ProgramPlaces matched;
    for (const ProgramPlace& other : survey.programs()) {
      if (served.contains(other) || !matches_pattern(survey.function(other), guess.choice.pattern)) continue;
      if (types.contains(other) ? types.at(other) != guess.choice.type : !open.contains(other)) return;
      matched.insert(other);
    }
    if (!matched.contains(place)) return;
    served.merge(matched);
    guessed.push_back(guess);
  };
  for (const auto text : {&Function::section, &Function::name}) {
    for (const auto& [place, type] : types) offer(survey.function(place).*text, place);
  }
  return guessed;
}

}  // namespace

void guess_program_types(Survey& survey, ProjectDraft& draft) {
  ProgramPlaces doubtful;
  for (const ProgramPlace& place : survey.programs()) {
    if (!is_known_section(survey.function(place).section) || !stand_ins_for(survey.function(place)).empty())
      doubtful.insert(place);
  }
  draft.types.clear();
  const LoadSetup setup = draft.setup_with({});
  std::map<ProgramPlace, std::string> types;
  ProgramPlaces placeholders;
  ProgramPlaces open;
  for (const auto& [place, verdict] : survey.best_verdicts(doubtful, setup)) {
    if (is_known_section(survey.function(place).section)) {
      if (lacks_target(verdict.reason) && !verdict.is_undecided) placeholders.insert(place);
    } else if (verdict.loaded && is_program_type(verdict.type)) {
      types[place] = verdict.type;
    } else {
      open.insert(place);
    }
  }
  types.merge(try_stand_ins(survey, placeholders, setup));
  open.insert(placeholders.begin(), placeholders.end());
  draft.types = patterns_for(survey, types, open, placeholders);
}

}  // namespace bpftrim
