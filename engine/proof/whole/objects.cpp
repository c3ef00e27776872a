#include <fmt/core.h>

#include <algorithm>
#include <atomic>

#include "proof/whole/equivalence.h"
#include "support/threads.h"

namespace bpftrim {
namespace {

using Clock = std::chrono::steady_clock;

/// Programs, and the global functions that code outside the object may call: those that it exports, and the hidden
/// ones that no program reaches.
std::set<std::size_t> entries_of(const Build& build) {
  std::set<std::size_t> entries;
  std::set<std::size_t> reached;
  for (std::size_t index = 0; index < build.functions.size(); ++index) {
    if (!build.functions[index].is_program) continue;
    entries.insert(index);
    std::ranges::copy(build.reach(index), std::inserter(reached, reached.end()));
  }
  for (std::size_t index = 0; index < build.functions.size(); ++index) {
    if (build.linkage.functions[index].is_global && !(build.functions[index].is_hidden && reached.contains(index)))
      entries.insert(index);
  }
  return entries;
}

/// Of those that the other build has too.
std::vector<std::string> program_names(const Build& build, const Build& other) {
  std::vector<std::string> names;
  for (const Function& function : build.functions) {
    const auto twin = function.is_program ? other.find(function.name) : std::nullopt;
    if (twin && other.functions[*twin].is_program) names.push_back(function.name);
  }
  return names;
}

std::vector<std::string> declaration_differences(const Build& before, const Build& after) {
  std::vector<std::string> differences;
  // Tools that are not given a name load the first program of an object or a section, and attach in this order.
  const std::vector<std::string> old_order = program_names(before, after);
  const std::vector<std::string> new_order = program_names(after, before);
  if (const auto [first, second] = std::ranges::mismatch(old_order, new_order); first != old_order.end()) {
    differences.push_back(
        fmt::format("program {} comes before {} in the old object and after it in the new", *first, *second));
  }
  for (const auto& [name, declaration] : before.declarations) {
    const auto other = after.declarations.find(name);
    if (other == after.declarations.end()) {
      if (!declaration.is_optional) differences.push_back(name + " is only in the old object");
    } else if (other->second.text != declaration.text) {
      differences.push_back(
          fmt::format("{} has {} in the old object and {} in the new", name, declaration.text, other->second.text));
    }
  }
  for (const auto& [name, declaration] : after.declarations) {
    if (!declaration.is_optional && !before.declarations.contains(name))
      differences.push_back(name + " is only in the new object");
  }
  return differences;
}

/// A program whose verdict is still to be found.
struct OpenProgram {
  TwinPrograms pair;
  std::size_t object = 0;
  std::size_t row = 0;
};

/// Fills in the rows that need no run, and adds the others to `open`. `of_copy` is set if the files are the same.
ObjectVerdict match(const Build& before, const Build& after, std::optional<CheckedOutcome> of_copy, std::size_t object,
                    std::vector<OpenProgram>& open) {
  ObjectVerdict verdict{.differences = declaration_differences(before, after)};
  const std::set<std::size_t> old_entries = entries_of(before);
  const std::set<std::size_t> new_entries = entries_of(after);
  for (std::size_t index = 0; index < before.functions.size(); ++index) {
    const Function& function = before.functions[index];
    const auto twin = after.find(function.name);
    if (!old_entries.contains(index) && !(twin && new_entries.contains(*twin))) continue;
    ProgramVerdict& row =
        verdict.programs.emplace_back(ProgramVerdict{function.name, function.section, Outcome::Differs});
    if (of_copy) {
      row = {function.name, function.section, *of_copy, "identical code"};
    } else if (!twin) {
      row.reason = "it is only in the old object";
    } else if (const Function& other = after.functions[*twin]; other.section != function.section) {
      row.reason = "the new object has it in section " + other.section;
    } else if (other.environment.hook != function.environment.hook || other.is_program != function.is_program) {
      row = {function.name, function.section, Outcome::Undecided, "only one of the objects also calls it"};
    } else {
      open.push_back({{&before, &after, index, *twin}, object, verdict.programs.size() - 1});
    }
  }
  for (std::size_t index = 0; index < after.functions.size(); ++index) {
    const Function& function = after.functions[index];
    if (!new_entries.contains(index) || before.find(function.name)) continue;
    verdict.programs.push_back({function.name, function.section, Outcome::Differs, "it is only in the new object"});
  }
  return verdict;
}

/// Each gets an equal share of the time that is left. Those that ran out of it are returned.
std::vector<OpenProgram> run_round(const std::vector<OpenProgram>& open, Clock::time_point deadline,
                                   const ComparisonOptions& options, std::vector<ObjectVerdict>& verdicts) {
  std::vector<std::atomic<bool>> ran_out(open.size());
  for_each_in_parallel(open.size(), options.threads, [&](std::size_t i, std::size_t /*thread*/) {
    const auto turns = static_cast<Clock::rep>((open.size() - i + options.threads - 1) / options.threads);
    const Alarm alarm(Clock::now() + (deadline - Clock::now()) / turns, [] { return false; });
    ProgramVerdict& row = verdicts[open[i].object].programs[open[i].row];
    std::stop_source too_late;
    too_late.request_stop();
    const std::stop_token stop = Clock::now() < deadline ? alarm.token() : too_late.get_token();
    ProgramVerdict found = compare_programs(open[i].pair, options.allows_atomic_add, stop);
    ran_out[i] = found.verdict == Outcome::Undecided && stop.stop_requested();
    row = {row.name, row.section, found.verdict, std::move(found.reason), std::move(found.input)};
  });
  std::vector<OpenProgram> left;
  for (std::size_t i = 0; i < open.size(); ++i) {
    if (ran_out[i]) left.push_back(open[i]);
  }
  return left;
}

/// The verdict is that of the first program that differs, else of the declarations, else of the first undecided one.
void conclude(ObjectVerdict& object, CheckedOutcome otherwise) {
  object.verdict = otherwise;
  for (const ProgramVerdict& program : object.programs) {
    if (program.verdict == Outcome::Proved || program.verdict == object.verdict || object.verdict == Outcome::Differs)
      continue;
    object.verdict = program.verdict;
    object.reason = fmt::format("{}: {}", program.name, program.reason);
  }
  if (object.verdict == Outcome::Differs || object.differences.empty()) return;
  object.verdict = Outcome::Differs;
  object.reason = object.differences.front();
}

}  // namespace

std::vector<ObjectVerdict> compare_objects(const std::vector<std::pair<Object, Object>>& pairs,
                                           const ComparisonOptions& options) {
  const auto deadline =
      Clock::now() + std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(options.seconds));
  std::vector<std::pair<Build, Build>> builds;
  builds.reserve(pairs.size());
  std::vector<ObjectVerdict> verdicts;
  std::vector<OpenProgram> open;
  for (const auto& [before, after] : pairs) {
    const auto& [old_build, new_build] = builds.emplace_back(Build::of(before), Build::of(after));
    const auto of_copy = before.bytes() == after.bytes() ? std::optional(CheckedOutcome::proved()) : std::nullopt;
    verdicts.push_back(match(old_build, new_build, of_copy, verdicts.size(), open));
  }
  // The time that the quick ones leave goes to the others.
  do {
    open = run_round(open, deadline, options, verdicts);
  } while (!open.empty() && Clock::now() < deadline);
  for (ObjectVerdict& verdict : verdicts) conclude(verdict, CheckedOutcome::proved());
  return verdicts;
}

std::vector<std::string> comparison_assumptions(const ComparisonOptions& options) {
  std::vector<std::string> assumptions{
      "Both objects load, and neither depends on addresses or on stack bytes that it never wrote.",
      ("A program runs alone: between locks, exchanges and calls that may run other programs, nothing else touches its "
       "maps, globals or packet. The order, width and number of plain accesses to them may differ."),
      ("Helpers keep to their prototypes and maps to their definitions. No other program deletes an element while a "
       "pointer to it is held."),
      ("Loaders patch only what has a relocation or looks like a placeholder, and keep the width of a CO-RE access "
       "unless the object allows for another size.")};
  if (options.allows_atomic_add)
    assumptions.emplace_back("An atomic add may stand for a load, an add and a store (--allow atomic-add).");
  return assumptions;
}

}  // namespace bpftrim
