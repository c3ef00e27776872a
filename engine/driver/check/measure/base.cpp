#include "driver/check/measure/base.h"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>

#include "elf/file/foreign.h"
#include "support/error.h"
#include "support/files.h"

namespace bpftrim {
namespace {

namespace fs = std::filesystem;

std::string first_bytes(const fs::path& path) {
  std::string header(20, '\0');
  std::ifstream(path, std::ios::binary).read(header.data(), std::ssize(header));
  return header;
}

bool is_elf(const std::string& header) { return header.starts_with("\177ELF"); }

/// A pointer of Git LFS stands for an object that the base has, so it is read, for the cause.
bool is_object(const std::string& header) { return is_elf(header) || header.starts_with("version https://git-"); }

std::ptrdiff_t depth(const fs::path& path) { return std::distance(path.begin(), path.end()); }

bool lies_below(const fs::path& file, const fs::path& folder) {
  const fs::path way =
      fs::absolute(file).lexically_normal().lexically_relative(fs::absolute(folder).lexically_normal());
  return !way.empty() && *way.begin() != "..";
}

/// Where the symbolic links lie that a path names on its way.
std::set<fs::path> links_on(const fs::path& path) {
  std::error_code ignored;
  std::set<fs::path> links;
  for (fs::path part = fs::absolute(path); part.has_relative_path(); part = part.parent_path()) {
    if (fs::is_symlink(part, ignored)) links.insert(fs::canonical(part.parent_path(), ignored) / part.filename());
  }
  return links;
}

/// The candidate whose path ends most like the input's, and of those the one nearest to the top.
std::optional<std::size_t> partner_of(const Input& input, const std::vector<fs::path>& candidates) {
  const fs::path full = fs::absolute(input.path).lexically_normal();
  std::multimap<std::pair<std::ptrdiff_t, std::ptrdiff_t>, std::size_t> ranking;
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    const std::ptrdiff_t shared = shared_ending(full, candidates[i].lexically_normal());
    if (shared >= depth(input.name)) ranking.emplace(std::pair(-shared, depth(candidates[i])), i);
  }
  if (ranking.empty()) return std::nullopt;
  const auto best = ranking.begin();
  if (ranking.count(best->first) > 1)
    throw InputError(fmt::format("{}: its base could be {} or {}; give a base that holds only one", input.path.string(),
                                 candidates[best->second].string(), candidates[std::next(best)->second].string()));
  return best->second;
}

std::vector<LineGrowth> growth_of(const MeasuredProgram& program, const MeasuredProgram& base) {
  std::vector<LineGrowth> growth;
  if (base.figures.line_slots.empty()) return growth;
  for (const auto& [key, slots] : program.figures.line_slots) {
    const int base_slots = slots_in_base(program, key, base);
    if (slots > base_slots) growth.push_back({program.lines.at(key), slots, base_slots});
  }
  std::ranges::sort(growth, {}, [](const LineGrowth& line) {
    return std::tuple(line.base_slots - line.slots, std::string_view(line.source.file), line.source.line);
  });
  return growth;
}

bool fares_otherwise(const Load& now, const Load& before) {
  return before.result.loaded != now.result.loaded ||
         (!spoils(before.mismatch, Metric::VerifiedInstructions) &&
          before.result.verified_instructions != now.result.verified_instructions);
}

/// A move can put an access out of bounds or out of alignment, perhaps only behind a switch.
bool fares_otherwise_when_moved(const Figures& now, const Figures& base) {
  const auto departs_from = [&](std::span<const Load> earlier) {
    return [&, earlier](const Load& load) {
      return std::ranges::any_of(earlier, [&](const Load& before) {
        return before.kernel == load.kernel && before.configuration == load.configuration &&
               before.rodata == load.rodata &&
               (fares_otherwise(load, before) ||
                (before.gives(Metric::JitBytes) && before.result.jit_bytes != load.result.jit_bytes));
      });
    };
  };
  return std::ranges::any_of(now.loads, departs_from(base.loads)) ||
         std::ranges::any_of(now.switch_loads(), departs_from(base.switch_loads()));
}

/// The same code can cost the verifier more, since the values of constants are no part of it.
bool differs(const Figures& now, const Figures& base) {
  if (now.slots != base.slots || (!base.fingerprint.empty() && !now.has_code_of(base))) return true;
  if (!base.fingerprint.empty() && now.fingerprint != base.fingerprint && fares_otherwise_when_moved(now, base))
    return true;
  return std::ranges::any_of(now.loads, [&](const Load& load) {
    const Load* before = base.counterpart(load);
    return before != nullptr && fares_otherwise(load, *before);
  });
}

void compare_programs(MeasuredProgram& program, const MeasuredObject& home, const MeasuredProgram& before,
                      bool has_moved) {
  program.base = before.figures;
  if (has_moved || program.name != before.name || (!before.section.empty() && program.section != before.section))
    program.former = {.input = home.input, .object = home.name, .name = before.name, .section = before.section};
  program.change =
      program.former || differs(program.figures, before.figures) ? SinceBase::Changed : SinceBase::Unchanged;
  if (program.change == SinceBase::Changed) program.growth = growth_of(program, before);
}

Mismatch mismatch_on(const std::string& kernel, const Measurement& now, const Measurement& saved) {
  if (saved.engine != now.engine) return Mismatch::Engine;
  const auto ours = std::ranges::find(now.kernels, kernel, &KernelName::name);
  const auto theirs = std::ranges::find(saved.kernels, kernel, &KernelName::name);
  if (ours == now.kernels.end() || theirs == saved.kernels.end()) return Mismatch::None;
  if (ours->release != theirs->release) return Mismatch::Release;
  return ours->processor == theirs->processor ? Mismatch::None : Mismatch::Processor;
}

/// The verdicts of a report that was measured otherwise still count, and the figures that this may have moved do not.
void mark_mismatches(Figures& figures, const Measurement& now, const Measurement& saved) {
  const auto mark = [&](Load& load) {
    load.mismatch = mismatch_on(load.kernel, now, saved);
    if (spoils(load.mismatch, Metric::VerifiedInstructions)) load.explanation.reset();
    if (spoils(load.mismatch, Metric::Coverage)) figures.coverage.reset();
  };
  std::ranges::for_each(figures.loads, mark);
  if (figures.rodata_loads) std::ranges::for_each(*figures.rodata_loads, mark);
  std::erase_if(figures.runs,
                [&](const WorkloadRun& run) { return spoils(mismatch_on(run.kernel, now, saved), Metric::Calls); });
}

/// A value may fit today's variable and not the base's. The budget check reports the loads that the base then lacks.
std::vector<NamedSetup> fitting_setups(const Object& object, std::vector<NamedSetup> setups) {
  std::erase_if(setups, [&](const NamedSetup& named) {
    try {
      if (named.setup != LoadSetup{}) match_setup(object, named.setup);
      return false;
    } catch (const InputError&) {
      return true;
    }
  });
  return setups;
}

}  // namespace

Base::Base(fs::path path, const std::vector<Input>& inputs) : path_(std::move(path)) {
  std::error_code ignored;
  if (!fs::exists(path_, ignored))
    throw InputError(
        fmt::format("{}: the base is missing; give a folder of objects or a saved report", path_.string()));
  if (fs::is_directory(path_, ignored)) {
    read_folder(inputs);
  } else if (fs::is_regular_file(path_, ignored) && is_elf(first_bytes(path_))) {
    refuse_if_input(path_, inputs);
    objects_ = read_inputs({path_});
  } else {
    is_saved_ = true;
  }
  earlier_ = is_saved_ ? read_saved_report(path_) : measure(objects_, {}, {});
  std::vector<fs::path> candidates;
  for (const MeasuredObject& object : earlier_.objects) candidates.emplace_back(object.input);
  const std::size_t readable = candidates.size();
  for (const auto& [file, cause] : unreadable_) candidates.push_back(file);

  const bool is_pair = inputs.size() == 1 && readable == 1 && candidates.front() == path_;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const auto partner = is_pair ? 0 : partner_of(inputs[i], candidates);
    if (partner && *partner < readable) namesakes_[i] = *partner;
    if (partner && *partner >= readable) problems_[i] = unreadable_.at(candidates[*partner]);
    for (std::size_t index = 0; index < objects_.size(); ++index) {
      if (objects_[index].object.bytes() == inputs[i].object.bytes()) identical_.emplace(index, i);
    }
  }
  if (readable == 0 && problems_.empty()) {
    throw InputError(fmt::format("{}: the base holds no BPF object{}", path_.string(),
                                 unreadable_.empty() ? "" : "; " + unreadable_.begin()->second));
  }
}

/// An object that is compared with itself never grows. But two builds that came out alike may be links to one file of
/// a store, as with Nix. An input is then reached through a link of its own, which the base's path does not pass.
void Base::refuse_if_input(const fs::path& file, const std::vector<Input>& inputs) const {
  std::error_code ignored;
  const fs::path real = fs::canonical(file, ignored);
  for (const Input& input : inputs) {
    if (real.empty() || fs::canonical(input.path, ignored) != real) continue;
    if (!lies_below(input.path, path_) && !std::ranges::includes(links_on(file), links_on(input.path))) continue;
    throw InputError(fmt::format("{}: the base {} the input {} itself; give one that holds only the earlier build",
                                 path_.string(), file == path_ ? "is" : "holds", input.path.string()));
  }
}

/// A file with an input's name is read whatever it starts with, so that a damaged one does not pass for an absent one.
void Base::read_folder(const std::vector<Input>& inputs) {
  std::set<fs::path> names;
  for (const Input& input : inputs) names.insert(input.path.filename());
  std::set<fs::path> files;
  try {
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(path_)) {
      const fs::path& file = entry.path();
      if (entry.is_regular_file() &&
          (names.contains(file.filename()) || (file.extension() == ".o" && is_object(first_bytes(file)))))
        files.insert(file);
    }
    std::erase_if(files, [&](const fs::path& file) { return skips_as_foreign(file, notes_); });
  } catch (const fs::filesystem_error& error) {
    throw InputError(fmt::format("{}: the base cannot be read: {}", path_.string(), error.code().message()));
  }
  for (const fs::path& file : files) refuse_if_input(file, inputs);
  for (const fs::path& file : files) {
    try {
      objects_.push_back(std::move(read_inputs({file}).front()));
    } catch (const InputError& error) {
      unreadable_.emplace(file, error.what());
      notes_.push_back(fmt::format("skipped in the base: {}", error.what()));
    }
  }
  // Objects of one file name are known by their paths.
  std::vector<fs::path> readable;
  std::set<std::string> distinct;
  for (const Input& object : objects_) {
    readable.push_back(object.path);
    distinct.insert(object.name);
  }
  if (distinct.size() < readable.size()) objects_ = read_inputs(readable);
}

bool Base::lacks_loads(const Measurement& measurement) const {
  if (!is_saved_ || measurement.kernels.empty()) return false;
  const auto was_asked = [&](const KernelName& kernel) {
    const auto before = std::ranges::find(earlier_.kernels, kernel.name, &KernelName::name);
    return before != earlier_.kernels.end() && mismatch_on(kernel.name, measurement, earlier_) == Mismatch::None;
  };
  const auto lacks_rodata_loads = [](const MeasuredObject& object) {
    return std::ranges::any_of(object.programs, [](const MeasuredProgram& each) { return !each.figures.rodata_loads; });
  };
  return !std::ranges::all_of(measurement.kernels, was_asked) ||
         !std::ranges::includes(earlier_.configuration_digests, measurement.configuration_digests) ||
         std::ranges::any_of(earlier_.objects, lacks_rodata_loads);
}

void Base::compare(Measurement& measurement, const Kernels& kernels, const std::vector<NamedSetup>& setups,
                   const LoadPlan& plan) const {
  BaseComparison comparison{.path = path_.string(),
                            .kernels = is_saved_ ? earlier_.kernels : measurement.kernels,
                            .lacks_loads = lacks_loads(measurement),
                            .engine = is_saved_ ? earlier_.engine : measurement.engine};
  for (const auto& [now, cause] : problems_) measurement.objects[now].base_problem = cause;
  std::vector<MeasuredObject> before = earlier_.objects;
  for (MeasuredObject& object : is_saved_ ? std::span(before) : std::span<MeasuredObject>()) {
    for (MeasuredProgram& program : object.programs) mark_mismatches(program.figures, measurement, earlier_);
  }
  const BasePairing pairing = pair_programs(measurement.objects, before, namesakes_);

  const auto is_selected = [&](const MeasuredObject& object, const MeasuredProgram& program) {
    return !plan.selects || plan.selects({object.input, object.name, program.name, program.section});
  };
  // Only the programs that are compared with a selected one are loaded.
  std::map<std::size_t, std::set<std::string>> needed;
  std::map<std::size_t, const MeasuredObject*> twins;
  std::set<std::size_t> shared;
  std::set<ProgramAt> kept;
  for (const auto& [now, cause] : problems_) shared.insert(now);
  for (const auto& [now, was] : namesakes_) shared.insert(now);
  for (const auto& [now, was] : pairing.programs) {
    const MeasuredObject& object = measurement.objects[now.object];
    const MeasuredProgram& program = object.programs[now.program];
    if (is_selected(object, program)) needed[was.object].insert(before[was.object].programs[was.program].name);
    twins.emplace(was.object, &object);
    shared.insert(now.object);
    kept.insert(was);
  }
  for (const auto& entry : needed) {
    const std::size_t index = entry.first;
    if (identical_.contains(index)) {
      before[index].programs = measurement.objects.at(identical_.at(index)).programs;
    } else if (!is_saved_ && !kernels.empty()) {
      const auto is_needed = [&](const ProgramName& program) { return entry.second.contains(program.name); };
      before[index] = measure(objects_[index], kernels, fitting_setups(objects_[index].object, setups),
                              {.selects = is_needed, .counts_work = plan.counts_work, .twin = twins.at(index)});
    }
  }

  for (MeasuredObject& object : measurement.objects) {
    if (!object.base_problem.empty()) continue;
    for (MeasuredProgram& program : object.programs) program.change = SinceBase::New;
  }
  for (const auto& [now, was] : pairing.programs) {
    const bool has_moved = !namesakes_.contains(now.object) || namesakes_.at(now.object) != was.object;
    measurement.objects[now.object].programs[now.program].base_object = was.object;
    compare_programs(measurement.objects[now.object].programs[now.program], before[was.object],
                     before[was.object].programs[was.program], has_moved);
  }
  for (std::size_t index = 0; index < before.size(); ++index) {
    if (pairing.left_out.objects.contains(index)) continue;
    comparison.slots += before[index].slots;
    std::string input = before[index].input;
    for (const auto& [now, was] : pairing.objects) {
      if (was == index && shared.contains(now)) input = measurement.objects[now].input;
    }
    for (std::size_t at = 0; at < before[index].programs.size(); ++at) {
      const MeasuredProgram& program = before[index].programs[at];
      if (!kept.contains({index, at}) && is_selected(before[index], program))
        comparison.removed.push_back({input, program.name, program.figures.slots});
    }
  }
  comparison.shared_objects = static_cast<int>(shared.size());
  measurement.base = std::move(comparison);
}

}  // namespace bpftrim
