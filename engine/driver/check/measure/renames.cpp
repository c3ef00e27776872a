#include <algorithm>
#include <cctype>
#include <filesystem>

#include "driver/check/measure/base.h"
#include "elf/file/section_names.h"
#include "support/error.h"
#include "support/files.h"

// A program that takes another name, or moves to another object, must not pass for a new one, which no budget on growth
// holds. A report says nothing of renames, so they are inferred, as git infers those of files. The programs that have
// no namesake in their own object are paired in three rounds, from the strongest evidence to the weakest:
//
//  1. They have the same name, in whichever objects.
//  2. They are of one kind, and have the same code, or much of the base's source lines.
//  3. They are of one kind and in the same object, and a weaker sign points to a rename.
//
// Within a round the most alike go first, and each program of the base is taken once.
//
// Tools of one family share names, attach points and boilerplate, so none of these is enough between objects that are
// not namesakes. There the programs must also be of one kind, and share a good part of the source lines of each.

namespace bpftrim {
namespace {

/// Also if its strings or its variables were renamed along with it.
bool is_same_code(const Figures& a, const Figures& b) { return a.fingerprint == b.fingerprint || a.has_code_of(b); }

namespace fs = std::filesystem;

fs::path full_path(const MeasuredObject& object) { return fs::absolute(object.input).lexically_normal(); }

/// The file in the inputs' tree that stands where an object does in the base: it lies to an input as the object does
/// to that input's namesake, or else beside an input.
std::optional<fs::path> counterpart_of(const MeasuredObject& object, const std::vector<MeasuredObject>& head,
                                       const std::vector<MeasuredObject>& base,
                                       const std::map<std::size_t, std::size_t>& namesakes) {
  const fs::path before = full_path(object);
  for (std::size_t index = 0; index < head.size(); ++index) {
    const fs::path input = full_path(head[index]);
    fs::path way = before.filename();
    if (const auto namesake = namesakes.find(index); namesake != namesakes.end()) {
      const fs::path anchor = full_path(base[namesake->second]);
      way = before.lexically_relative(anchor.parent_path());
      // Above the folders that both paths name, the way would lead back into the base.
      if (std::ranges::count(way, fs::path("..")) >= shared_ending(input, anchor)) continue;
    }
    fs::path file = (input.parent_path() / way).lexically_normal();
    std::error_code ignored;
    if (fs::is_regular_file(file, ignored)) return file;
  }
  return std::nullopt;
}

/// Nothing if the file cannot be read.
std::optional<std::set<std::string>> program_names(const fs::path& file) {
  try {
    const Input input = std::move(read_inputs({file}).front());
    std::set<std::string> names;
    for (const std::size_t program : input.programs()) names.insert(input.function(program).name);
    return names;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

/// Looks in the inputs' folders for the objects of the base that no input is named after. A job of a matrix, or a rule
/// for each object, is given only part of a build and compares it with all of the base.
LeftOut find_left_out(const std::vector<MeasuredObject>& head, const std::vector<MeasuredObject>& base,
                      const std::map<std::size_t, std::size_t>& namesakes) {
  LeftOut left_out;
  for (std::size_t index = 0; index < base.size(); ++index) {
    if (std::ranges::any_of(namesakes, [&](const auto& both) { return both.second == index; })) continue;
    const std::optional<fs::path> file = counterpart_of(base[index], head, base, namesakes);
    if (!file || std::ranges::count(head, *file, full_path) > 0) continue;
    left_out.objects.insert(index);
    // A program that the object has lost may have moved to one of the inputs.
    const auto names = program_names(*file);
    for (std::size_t at = 0; at < base[index].programs.size(); ++at) {
      if (!names || names->contains(base[index].programs[at].name)) left_out.programs.insert({index, at});
    }
  }
  return left_out;
}

/// The share of the base's slots whose source lines must be left, anywhere and within one object.
constexpr double kMostLines = 0.5;
constexpr double kSomeLines = 0.25;
constexpr double kSimilarNames = 0.6;
/// What programs of different objects must share, and the share of the base's lines where its object may still exist.
constexpr double kFewestLinesAcross = 2;
constexpr double kNearlyAllLines = 0.8;

/// The share of their pairs of adjacent letters that two names have in common, which is Dice's coefficient.
double name_similarity(std::string_view a, std::string_view b) {
  std::multiset<std::string_view> pairs;
  for (std::size_t i = 1; i < a.size(); ++i) pairs.insert(a.substr(i - 1, 2));
  double shared = 0;
  for (std::size_t i = 1; i < b.size(); ++i) shared += pairs.extract(b.substr(i - 1, 2)).empty() ? 0 : 1;
  return shared == 0 ? 0 : 2 * shared / static_cast<double>(a.size() + b.size() - 2);
}

/// "build/v4/filter.o" gives "v4/filter.o".
std::string path_tail(const std::filesystem::path& path) {
  return (path.parent_path().filename() / path.filename()).string();
}

/// A section may be named after its program, as "xdp_filter" is, so only its first word counts.
std::string_view kind_of_section(std::string_view section) {
  if (hook_of_section(section) == Hook::Unknown && !section.starts_with("freplace")) return "";
  if (section.starts_with('?')) section.remove_prefix(1);
  const auto* end = std::ranges::find_if(section, [](unsigned char c) { return std::isalpha(c) == 0; });
  const std::string_view word(section.begin(), end);
  return word == "classifier" || word == "tcx" ? "tc" : word;
}

/// A section that no loader knows may be of any kind.
bool is_same_kind(const std::string& a, const std::string& b) {
  return kind_of_section(a) == kind_of_section(b) || kind_of_section(a).empty() || kind_of_section(b).empty();
}

double share_of_lines_left(const MeasuredProgram& program, const MeasuredProgram& base) {
  double left = 0;
  for (const auto& [key, line] : program.lines) left += slots_in_base(program, key, base);
  return left / std::max(base.figures.slots, 1);
}

bool lacks_lines(const MeasuredProgram& now, const MeasuredProgram& was) {
  return now.figures.line_slots.empty() || was.figures.line_slots.empty();
}

bool has_same_source(const MeasuredProgram& now, const MeasuredProgram& was) {
  return now.source && was.source &&
         std::filesystem::path(now.source->file).filename() == std::filesystem::path(was.source->file).filename();
}

/// Whether a program may have come from another object. Lines are counted and not weighed, since growth adds slots.
/// On its own side those of headers do not count, since any program may include them.
bool may_have_moved(const MeasuredProgram& now, const MeasuredProgram& was, bool is_surely_gone) {
  if (!is_same_kind(now.section, was.section)) return false;
  if (lacks_lines(now, was) || is_same_code(now.figures, was.figures)) return true;
  double shared = 0;
  double own = 0;
  double own_shared = 0;
  for (const auto& [key, line] : now.lines) {
    const bool is_shared = slots_in_base(now, key, was) > 0;
    shared += is_shared ? 1 : 0;
    if (now.source && line.file != now.source->file) continue;
    ++own;
    own_shared += is_shared ? 1 : 0;
  }
  const auto of_base = static_cast<double>(was.figures.line_slots.size());
  const double least_share = is_surely_gone || has_same_source(now, was) ? kMostLines : kNearlyAllLines;
  return shared >= std::min(kFewestLinesAcross, of_base) && shared >= least_share * of_base &&
         own_shared >= kSomeLines * own;
}

class RenameFinder {
 public:
  RenameFinder(const std::vector<MeasuredObject>& head, const std::vector<MeasuredObject>& base,
               const std::map<std::size_t, std::size_t>& namesakes)
      : head_(head),
        base_(base),
        namesakes_(namesakes),
        pairing_{.objects = namesakes, .left_out = find_left_out(head, base, namesakes)},
        added_(all_of(head)),
        gone_(all_of(base)) {
    std::erase_if(added_, [&](ProgramAt at) { return !head[at.object].base_problem.empty(); });
    std::erase_if(gone_, [&](ProgramAt at) { return pairing_.left_out.programs.contains(at); });
  }

  BasePairing run() && {
    for (const auto& [object, before] : pairing_.objects) pair_namesakes(object, before);
    pair_where([&](ProgramAt now, ProgramAt was) { return head(now).name == base(was).name; });
    pair_where([&](ProgramAt now, ProgramAt was) { return has_same_content(head(now), base(was)); });
    pair_objects();
    const bool is_only_choice =
        added_.size() == 1 && gone_.size() == 1 && !pairing_.left_out.objects.contains(gone_.begin()->object);
    pair_where([&](ProgramAt now, ProgramAt was) {
      return looks_renamed(head(now), base(was), is_only_choice || is_same_object(now, was));
    });
    pair_objects();
    return std::move(pairing_);
  }

 private:
  static std::set<ProgramAt> all_of(const std::vector<MeasuredObject>& objects) {
    std::set<ProgramAt> programs;
    for (std::size_t object = 0; object < objects.size(); ++object) {
      for (std::size_t program = 0; program < objects[object].programs.size(); ++program)
        programs.insert({object, program});
    }
    return programs;
  }

  /// One line, such as "return XDP_PASS;", is in too many programs to be a sign of anything.
  static bool has_same_content(const MeasuredProgram& now, const MeasuredProgram& was) {
    if (!is_same_kind(now.section, was.section)) return false;
    return is_same_code(now.figures, was.figures) ||
           (was.figures.line_slots.size() > 1 && share_of_lines_left(now, was) >= kMostLines);
  }

  /// Without source lines, nothing tells a renamed program from another that takes its place. It is then held to the
  /// budget of the one that went.
  static bool looks_renamed(const MeasuredProgram& now, const MeasuredProgram& was, bool is_in_place) {
    if (!is_same_kind(now.section, was.section)) return false;
    const bool has_similar_name = name_similarity(now.name, was.name) >= kSimilarNames;
    if (!is_in_place) return lacks_lines(now, was) && has_similar_name;
    const bool has_same_target = now.section == was.section && now.section.find('/') != std::string::npos;
    return lacks_lines(now, was) || has_similar_name || has_same_target || share_of_lines_left(now, was) >= kSomeLines;
  }

  [[nodiscard]] const MeasuredProgram& head(ProgramAt at) const { return head_[at.object].programs[at.program]; }
  [[nodiscard]] const MeasuredProgram& base(ProgramAt at) const { return base_[at.object].programs[at.program]; }

  [[nodiscard]] bool is_same_object(ProgramAt now, ProgramAt was) const {
    const auto paired = pairing_.objects.find(now.object);
    return paired != pairing_.objects.end() && paired->second == was.object;
  }

  /// A rename trades one object for another. If more are missing than are new, the run may just not see them.
  [[nodiscard]] bool is_surely_gone(ProgramAt was) const {
    return base_.size() - pairing_.left_out.objects.size() <= head_.size() ||
           pairing_.left_out.objects.contains(was.object) ||
           std::ranges::any_of(namesakes_, [&](const auto& both) { return both.second == was.object; });
  }

  void pair(ProgramAt now, ProgramAt was) {
    pairing_.programs[now] = was;
    added_.erase(now);
    gone_.erase(was);
  }

  void pair_namesakes(std::size_t object, std::size_t before) {
    const std::vector<MeasuredProgram>& programs = base_[before].programs;
    for (std::size_t program = 0; program < head_[object].programs.size(); ++program) {
      const auto same = std::ranges::find(programs, head({object, program}).name, &MeasuredProgram::name);
      if (same != programs.end()) pair({object, program}, {before, static_cast<std::size_t>(same - programs.begin())});
    }
  }

  [[nodiscard]] auto similarity(ProgramAt now, ProgramAt was) const {
    const MeasuredProgram& a = head(now);
    const MeasuredProgram& b = base(was);
    return std::tuple(is_same_object(now, was), is_same_code(a.figures, b.figures), a.section == b.section,
                      share_of_lines_left(a, b) + name_similarity(a.name, b.name) +
                          name_similarity(path_tail(head_[now.object].input), path_tail(base_[was.object].input)),
                      -std::abs(a.figures.slots - b.figures.slots));
  }

  template <class Condition>
  void pair_where(Condition is_candidate) {
    std::multimap<decltype(similarity({}, {})), std::pair<ProgramAt, ProgramAt>, std::greater<>> ranking;
    for (const ProgramAt now : added_) {
      for (const ProgramAt was : gone_) {
        const bool is_namesake = namesakes_.contains(now.object) && namesakes_.at(now.object) == was.object;
        if (is_candidate(now, was) && (is_namesake || may_have_moved(head(now), base(was), is_surely_gone(was))))
          ranking.emplace(similarity(now, was), std::pair(now, was));
      }
    }
    for (const auto& [rank, both] : ranking) {
      if (added_.contains(both.first) && gone_.contains(both.second)) pair(both.first, both.second);
    }
  }

  /// An object without a namesake was the one that most of its programs come from, or else the only one that is left.
  void pair_objects() {
    std::set<std::size_t> added;
    std::set<std::size_t> gone;
    for (std::size_t object = 0; object < head_.size(); ++object) {
      if (head_[object].base_problem.empty()) added.insert(object);
    }
    for (std::size_t object = 0; object < base_.size(); ++object) {
      if (!pairing_.left_out.objects.contains(object)) gone.insert(object);
    }
    for (const auto& [now, was] : pairing_.objects) {
      added.erase(now);
      gone.erase(was);
    }
    std::map<std::pair<std::size_t, std::size_t>, int> moves;
    for (const auto& [now, was] : pairing_.programs) ++moves[{now.object, was.object}];
    std::multimap<int, std::pair<std::size_t, std::size_t>, std::greater<>> ranking;
    for (const auto& [both, count] : moves) ranking.emplace(count, both);
    for (const auto& [count, both] : ranking) {
      if (!added.contains(both.first) || !gone.contains(both.second)) continue;
      pairing_.objects.insert(both);
      added.erase(both.first);
      gone.erase(both.second);
    }
    if (added.size() == 1 && gone.size() == 1) pairing_.objects.emplace(*added.begin(), *gone.begin());
  }

  const std::vector<MeasuredObject>& head_;
  const std::vector<MeasuredObject>& base_;
  const std::map<std::size_t, std::size_t>& namesakes_;
  BasePairing pairing_;
  std::set<ProgramAt> added_;
  std::set<ProgramAt> gone_;
};

}  // namespace

BasePairing pair_programs(const std::vector<MeasuredObject>& head, const std::vector<MeasuredObject>& base,
                          const std::map<std::size_t, std::size_t>& namesakes) {
  return RenameFinder(head, base, namesakes).run();
}

int slots_in_base(const MeasuredProgram& program, const std::string& key, const MeasuredProgram& base) {
  const std::map<std::string, int>& slots = base.figures.line_slots;
  if (const auto same = slots.find(key); same != slots.end()) return same->second;
  SourceLine line = program.lines.at(key);
  if (!program.source || !base.source || line.file != program.source->file) return 0;
  line.file = base.source->file;
  if (const auto same = slots.find(line_key(line)); same != slots.end()) return same->second;
  const std::size_t name = line.text.find(program.name);
  if (name == std::string::npos) return 0;
  line.text.replace(name, program.name.size(), base.name);
  const auto same = slots.find(line_key(line));
  return same == slots.end() ? 0 : same->second;
}

}  // namespace bpftrim
