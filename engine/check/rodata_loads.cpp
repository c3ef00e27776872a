// A verifier takes frozen `.rodata` for constant, and never looks at the code that its values switch off. With the
// section left unfrozen it walks both ways of every switch, so one more load covers all that an application can turn
// on.
//
// A verifier stops at its first complaint, though. If that is about a helper which only newer kernels have, or about a
// loop whose bound is now unknown, it hides any fault that would come later. So a program that is refused with
// `.rodata` unknown is loaded again with the section frozen, once for each switch, with that switch alone flipped.

#include "check/rodata_loads.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "check/outcome.h"
#include "kernel/adapt/globals.h"

namespace bpftrim {
namespace {

/// Each flip costs a load, so no more than these are tried for one program.
constexpr std::size_t kMostFlips = 16;
/// A guest's deadline is meant for ordinary loads, and these can each run into the verifier's limit.
constexpr std::size_t kProgramsPerLoad = 4;

/// A number in `.rodata` that is compiled as zero, or a `bool`.
struct Switch {
  std::string name;
  std::string section;
  std::uint64_t flipped = 1;
};

class SwitchLoader {
 public:
  SwitchLoader(Kernel& kernel, const Input& input)
      : kernel_(kernel), input_(input), programs_(input.programs()), loads_(programs_.size()) {}

  /// `ready` holds positions in the list of programs.
  void load_under(const NamedSetup& named, const std::vector<std::size_t>& ready) {
    if (ready.empty()) return;
    const Source source(input_.object);
    if (std::ranges::none_of(source.image.sections, holds_settings)) return;
    std::vector<std::size_t> refused;
    std::ranges::copy_if(ready, std::back_inserter(refused), [&](std::size_t at) { return reads(at, {}); });
    load(refused, named.name, std::string(kUnknownValues), {.types = named.setup.types, .unknown_rodata = true});
    std::erase_if(refused, [&](std::size_t at) { return loads_[at].back().result.loaded; });
    if (refused.empty()) return;

    std::map<std::size_t, std::size_t> flips;
    for (const Switch& each : switches_of(source)) {
      LoadSetup setup = named.setup;
      if (!setup.globals.emplace(each.name, each.flipped).second) continue;
      std::vector<std::size_t> readers;
      for (const std::size_t at : refused) {
        if (reads(at, {each.name, each.section}) && ++flips[at] <= kMostFlips) readers.push_back(at);
      }
      load(readers, named.name, fmt::format("{}={}", each.name, each.flipped), setup);
    }
  }

  std::vector<std::vector<Load>> take_loads() { return std::move(loads_); }

 private:
  static std::vector<Switch> switches_of(const Source& source) {
    const std::vector<Global> globals = list_globals(source);
    std::vector<Switch> switches;
    for (const Global& global : globals) {
      const ElfSection& section = source.image.sections[global.section];
      const bool is_number =
          global.size <= sizeof(std::uint64_t) && (global.type == nullptr || global.type->kind != BtfKind::Array);
      // A setup names a variable, and so would set its namesakes too.
      const bool has_namesake = std::ranges::count(globals, global.name, &Global::name) > 1;
      if (!holds_settings(section) || !is_number || has_namesake || global.offset + global.size > section.data.size())
        continue;
      const ByteView value = ByteView(section.data).subspan(global.offset, global.size);
      if (std::ranges::all_of(value, [](std::uint8_t byte) { return byte == 0; })) {
        switches.push_back({global.name, section.name, 1});
      } else if (global.type != nullptr && global.type->name == "_Bool") {
        switches.push_back({global.name, section.name, 0});
      }
    }
    return switches;
  }

  /// Whether a program may read a global of one of these names, or without names any. Code reaches a static variable
  /// by the name of its section.
  [[nodiscard]] bool reads(std::size_t at, const std::set<std::string>& names) const {
    const auto is_meant = [&](const Reference& reference) {
      return reference.kind == RefKind::Global && (names.empty() || names.contains(reference.name));
    };
    return std::ranges::any_of(input_.reach(programs_[at]), [&](std::size_t index) {
      const Function& function = input_.function(index);
      return function.untouchable || std::ranges::any_of(function.environment.references, is_meant);
    });
  }

  void load(std::span<const std::size_t> positions, const std::string& configuration, const std::string& rodata,
            const LoadSetup& setup) {
    while (!positions.empty()) {
      const auto batch = positions.first(std::min(kProgramsPerLoad, positions.size()));
      positions = positions.subspan(batch.size());
      std::vector<std::size_t> programs;
      for (const std::size_t at : batch) programs.push_back(programs_[at]);
      std::vector<LoadResult> results = kernel_.load(input_.object, programs, setup);
      for (std::size_t i = 0; i < batch.size(); ++i) {
        loads_[batch[i]].push_back({.kernel = kernel_.name(),
                                    .configuration = configuration,
                                    .rodata = rodata,
                                    .result = std::move(results.at(i))});
      }
    }
  }

  Kernel& kernel_;
  const Input& input_;
  std::vector<std::size_t> programs_;
  std::vector<std::vector<Load>> loads_;
};

}  // namespace

std::vector<std::vector<Load>> load_behind_switches(Kernel& kernel, const Input& input,
                                                    const std::vector<NamedSetup>& setups,
                                                    const std::vector<std::vector<Load>>& verdicts) {
  SwitchLoader loader(kernel, input);
  // No value matters while all are unknown, so a program takes its turn once for each type that it loads as.
  std::set<std::pair<std::size_t, std::string>> done;
  for (std::size_t setup = 0; setup < setups.size(); ++setup) {
    std::vector<std::size_t> ready;
    for (std::size_t at = 0; at < verdicts[setup].size(); ++at) {
      const LoadResult& verdict = verdicts[setup][at].result;
      if (verdict.loaded && done.emplace(at, verdict.type).second) ready.push_back(at);
    }
    loader.load_under(setups[setup], ready);
  }
  return loader.take_loads();
}

bool is_inconclusive(const Load& load) {
  const LoadResult& verdict = load.result;
  if (outcome_of(verdict) != LoadOutcome::Refused || lacks_feature(verdict) || hits_limit(verdict)) return true;
  // A loop's bound is unknown then, and so is a string that a helper such as bpf_snprintf wants to be constant.
  return load.rodata == kUnknownValues &&
         (verdict.reason.starts_with("infinite loop detected") ||
          verdict.reason.find("does not point to a readonly map") != std::string::npos);
}

}  // namespace bpftrim
