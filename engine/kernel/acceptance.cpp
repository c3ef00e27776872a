#include "kernel/acceptance.h"

#include <fmt/core.h>

#include <algorithm>

namespace bpftrim {

namespace {

std::uint64_t percent_of(std::uint64_t work, std::uint64_t percent) { return work * percent / 100; }

std::uint64_t most_work(std::uint32_t original, VerifierWork work) {
  switch (work) {
    case VerifierWork::Bounded: return percent_of(original, 102);
    case VerifierWork::MayNotGrow: return original;
    case VerifierWork::ForSpeed: return most_work_for_speed(original);
    default: return UINT32_MAX;
  }
}

}  // namespace

std::uint32_t most_work_for_speed(std::uint32_t original) {
  constexpr std::uint64_t kHalfOfLimit = 500'000;
  constexpr std::uint64_t kLeastRoom = 100;
  const std::uint64_t grown = std::max(percent_of(original, 115), original + kLeastRoom);
  return std::max<std::uint64_t>(original, std::min(grown, kHalfOfLimit));
}

std::optional<std::string> objection_to(const LoadResult& result, const LoadResult& original, VerifierWork work) {
  if (result.is_unanswered || !original.loaded) return std::nullopt;
  if (!result.loaded) return result.reason;
  if (!loads_alike(original, result)) return "it loads only as another type";
  if (result.verified_instructions > most_work(original.verified_instructions, work)) {
    return fmt::format("the verifier walks {} instructions, and {} of the original", result.verified_instructions,
                       original.verified_instructions);
  }
  return std::nullopt;
}

bool exceeds_work_limit(const LoadResult& result) {
  const auto says = [&](std::string_view text) { return result.reason.find(text) != std::string::npos; };
  return !result.loaded && (result.ran_out_of_time() || says("program is too large") || says("jumps is too complex"));
}

bool loads_anywhere(const std::vector<LoadResult>& verdicts) {
  return std::ranges::any_of(verdicts, &LoadResult::loaded);
}

const LoadResult& first_answer(const std::vector<LoadResult>& verdicts) {
  const auto found = std::ranges::find(verdicts, false, &LoadResult::is_unanswered);
  return found == verdicts.end() ? verdicts.front() : *found;
}

std::string LoadTarget::refusal(const std::string& reason) const {
  return fmt::format("Linux {} refuses it{}: {}", kernel->release(),
                     named.setup == LoadSetup{} ? "" : " under " + named.name, reason);
}

std::vector<LoadTarget> load_targets(const Object& object, const Kernels& kernels,
                                     const std::vector<NamedSetup>& setups) {
  std::vector<LoadTarget> targets;
  for (const NamedSetup& named : setups) {
    for (const std::unique_ptr<Kernel>& kernel : kernels)
      targets.push_back({kernel.get(), named, kernel->takes(object)});
  }
  return targets;
}

LoadBaseline::LoadBaseline(const Object& original, std::vector<std::size_t> programs, std::vector<LoadTarget> targets)
    : programs_(std::move(programs)), targets_(std::move(targets)) {
  for (const LoadTarget& target : targets_) verdicts_.push_back(target.load(original, programs_));
}

std::vector<std::size_t> LoadBaseline::unloadable() const {
  std::vector<std::size_t> programs;
  for (std::size_t i = 0; i < programs_.size() && !targets_.empty(); ++i) {
    if (std::ranges::none_of(verdicts_, [&](const auto& verdicts) { return verdicts[i].loaded; }))
      programs.push_back(programs_[i]);
  }
  return programs;
}

std::optional<std::string> LoadBaseline::objection_to_twins(const Object& changed,
                                                            const std::vector<std::size_t>& twins) const {
  for (std::size_t target = 0; target < targets_.size(); ++target) {
    const std::vector<LoadResult> results = targets_[target].load(changed, twins);
    for (std::size_t i = 0; i < twins.size(); ++i) {
      if (const auto reason = objection_to(results[i], verdicts_[target][i], VerifierWork::MayGrow))
        return fmt::format("{}: {}", changed.functions()[twins[i]].name, targets_[target].refusal(*reason));
    }
  }
  return std::nullopt;
}

std::optional<std::string> LoadBaseline::objection_to_fused(const Object& changed,
                                                            const std::vector<std::size_t>& programs) const {
  for (std::size_t target = 0; target < targets_.size(); ++target) {
    const std::vector<LoadResult>& originals = verdicts_[target];
    if (!std::ranges::all_of(originals, &LoadResult::loaded)) continue;
    for (const LoadResult& result : targets_[target].load(changed, programs)) {
      const auto alike = std::ranges::find_if(originals, [&](const auto& each) { return loads_alike(each, result); });
      const LoadResult& original = alike == originals.end() ? originals.at(0) : *alike;
      if (const auto reason = objection_to(result, original, VerifierWork::MayGrow))
        return targets_[target].refusal(*reason);
    }
  }
  return std::nullopt;
}

}  // namespace bpftrim
