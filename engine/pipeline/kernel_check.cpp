#include "pipeline/kernel_check.h"

#include <algorithm>

namespace bpftrim {
namespace {

bool loads_anywhere(const Verdicts& verdicts) { return std::ranges::any_of(verdicts, &LoadResult::loaded); }

/// Whether a verifier, and not already the loader, refused it, so that a smaller program might pass.
bool may_be_rescued(const Verdicts& verdicts) {
  return std::ranges::any_of(verdicts, [](const LoadResult& verdict) { return !verdict.log.empty(); });
}

std::size_t steps_in(const std::map<std::size_t, std::size_t>& version, std::size_t function) {
  const auto found = version.find(function);
  return found == version.end() ? 0 : found->second;
}

}  // namespace

KernelCheck::KernelCheck(const Input& input, std::vector<GroupWork*> groups, const Kernels& kernels,
                         Clock::time_point deadline)
    : input_(input), groups_(std::move(groups)), kernels_(kernels), deadline_(deadline) {
  std::map<std::size_t, Verdicts> verdicts = load(input.object, input.programs());
  std::set<std::size_t> reached;
  for (const std::size_t index : input.programs()) {
    const Program& program = programs_[index] = {input.reach(index), verdicts[index], verdicts[index]};
    reached.insert(program.functions.begin(), program.functions.end());
    if (!loads_anywhere(program.before) && !may_be_rescued(program.before)) freeze(index);
  }
  for (GroupWork* work : groups_) {
    std::erase_if(work->functions, [&](const auto& function) { return !reached.contains(function.first); });
  }
}

Progress* KernelCheck::progress_of(std::size_t function) const {
  for (GroupWork* work : groups_) {
    if (const auto found = work->functions.find(function); found != work->functions.end()) return &found->second;
  }
  return nullptr;
}

void KernelCheck::freeze(std::size_t program) {
  for (const std::size_t function : programs_.at(program).functions) {
    for (GroupWork* work : groups_) work->freeze(function);
  }
}

KernelCheck::Version KernelCheck::current() const {
  Version version;
  for (const GroupWork* work : groups_) {
    for (const auto& [index, progress] : work->functions) {
      if (!progress.steps().empty()) version[index] = progress.steps().size();
    }
  }
  return version;
}

Object KernelCheck::build(const Version& version) const {
  std::map<std::size_t, Code> bodies;
  for (const auto& [function, steps] : version) bodies[function] = progress_of(function)->code_after(steps);
  // The kernels get the code as the writer lays it out, so that the writer is checked too.
  return Object::parse(input_.object.with_code(bodies), input_.path.string() + " (optimized)");
}

std::map<std::size_t, Verdicts> KernelCheck::load(const Object& object, const std::vector<std::size_t>& programs) {
  // Dropping the last call to a function can change how an object without symbols is divided into functions.
  std::vector<std::size_t> indices;
  for (const std::size_t program : programs) {
    const auto same = std::ranges::find(object.functions(), input_.function(program).name, &Function::name);
    if (same == object.functions().end()) throw std::logic_error("an optimized object lacks one of its programs");
    indices.push_back(same - object.functions().begin());
  }
  std::map<std::size_t, Verdicts> verdicts;
  for (const auto& kernel : kernels_) {
    if (Clock::now() >= deadline_ || programs.empty()) return {};
    const std::vector<LoadResult> results = kernel->load(object, indices);
    for (std::size_t i = 0; i < programs.size(); ++i) verdicts[programs[i]].push_back(results.at(i));
  }
  return verdicts;
}

bool KernelCheck::is_acceptable(const Program& program, std::size_t kernel, const LoadResult& result) {
  const LoadResult& original = program.before[kernel];
  if (!original.loaded) return result.loaded || !program.after[kernel].loaded;
  return loads_alike(original, result) &&
         std::uint64_t{result.verified_instructions} * 100 <= std::uint64_t{original.verified_instructions} * 102;
}

bool KernelCheck::ban_culprit(std::size_t program, std::size_t kernel, SearchMemory& memory) {
  // The steps since the last accepted version, function after function.
  const Version now = current();
  Version base;
  std::vector<std::pair<std::size_t, std::size_t>> suspects;
  for (const std::size_t function : programs_.at(program).functions) {
    if (!now.contains(function)) continue;
    base[function] = steps_in(accepted_, function);
    for (std::size_t step = base[function]; step < now.at(function); ++step) suspects.emplace_back(function, step);
  }

  std::size_t good = 0;
  for (std::size_t bad = suspects.size(); bad > good + 1;) {
    if (Clock::now() >= deadline_) return false;
    const std::size_t middle = (good + bad) / 2;
    Version trial = base;
    for (std::size_t i = 0; i < middle; ++i) ++trial[suspects[i].first];
    const LoadResult result = kernels_[kernel]->load(build(trial), {program}).at(0);
    (is_acceptable(programs_.at(program), kernel, result) ? good : bad) = middle;
  }

  auto [function, kept] = suspects.at(good);
  Progress& progress = *progress_of(function);
  for (const Code& lines : progress.steps()[kept].removed) {
    for (const Insn& insn : lines) progress.banned.insert(insn.origin);
  }
  for (std::size_t later = kept + 1; later < progress.steps().size(); ++later) memory.remember(progress.steps()[later]);
  // Steps that only prepared the banned one go with it.
  while (kept > base[function] && progress.steps()[kept - 1].slots_saved() <= 0) --kept;
  progress.truncate(kept);
  return true;
}

int KernelCheck::settle(SearchMemory& memory) {
  int banned = 0;
  for (;;) {
    const Version now = current();
    std::vector<std::size_t> changed;
    for (const auto& [index, program] : programs_) {
      const auto differs = [&](std::size_t function) {
        return steps_in(now, function) != steps_in(accepted_, function);
      };
      if (std::ranges::any_of(program.functions, differs)) changed.push_back(index);
    }
    if (changed.empty()) break;
    const std::map<std::size_t, Verdicts> verdicts = load(build(now), changed);
    if (verdicts.empty()) {
      for (const auto& [function, steps] : now) progress_of(function)->truncate(steps_in(accepted_, function));
      break;
    }

    bool is_settled = true;
    std::set<std::size_t> retracted;
    for (const auto& [index, results] : verdicts) {
      const Program& program = programs_.at(index);
      std::size_t kernel = 0;
      while (kernel < kernels_.size() && is_acceptable(program, kernel, results[kernel])) ++kernel;
      if (kernel == kernels_.size() && loads_anywhere(results)) continue;
      is_settled = false;
      // These verdicts are out of date once one of the program's functions has lost steps.
      if (std::ranges::any_of(program.functions, [&](std::size_t function) { return retracted.contains(function); }))
        continue;
      retracted.insert(program.functions.begin(), program.functions.end());
      if (kernel < kernels_.size() && ban_culprit(index, kernel, memory)) {
        ++banned;
      } else if (kernel == kernels_.size()) {
        freeze(index);
      }
    }
    if (!is_settled) continue;
    accepted_ = now;
    for (const auto& [index, results] : verdicts) programs_.at(index).after = results;
  }
  for (const auto& [index, program] : programs_) {
    if (!loads_anywhere(program.after)) freeze(index);
  }
  return banned;
}

}  // namespace bpftrim
