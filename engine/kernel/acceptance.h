#pragma once

#include "kernel/kernel.h"

// When a kernel has accepted a result. A proof says that changed code does the same, and not that a verifier can see
// so. Hence `optimize`, `fuse`, `specialize` and `watch` load what they made, and all hold it to this one rule.
//
// The original and the result are loaded on each load target, which is a kernel with a setup. On every target:
//
//  1. Where the original loads, the result must load.
//  2. It must load in the same setting: as the same program type, and with the same inner map.
//  3. The optimizer's steps may cost the verifier at most 2% more instructions, and none more if its work is their
//     goal. For the goal of latency, `most_work_for_speed` is the bound. Fusing and specializing add code on purpose,
//     so only the kernel's own limit bounds their cost.
//
// Where the original is refused there is nothing to lose. A kernel that does not answer neither accepts nor objects.
// So the lack of an objection is not yet a load: callers that claim one ask `loads_anywhere`.

namespace bpftrim {

using Kernels = std::vector<std::unique_ptr<Kernel>>;

/// How the third clause applies.
enum class VerifierWork : std::uint8_t { Bounded, MayNotGrow, ForSpeed, MayGrow };

/// What a faster program may cost a verifier: 15% more, or the 100 instructions that a few direct accesses take in a
/// small one. That must not take it past half of the limit.
std::uint32_t most_work_for_speed(std::uint32_t original);

/// The rule, for one program on one load target: why `result` is not accepted, if it is not.
std::optional<std::string> objection_to(const LoadResult& result, const LoadResult& original, VerifierWork work);

/// Whether the verifier gave up on the program for its work alone.
bool exceeds_work_limit(const LoadResult& result);

bool loads_anywhere(const std::vector<LoadResult>& verdicts);

/// The first verdict that a kernel gave, or else the first. Requires that there is one.
const LoadResult& first_answer(const std::vector<LoadResult>& verdicts);

struct LoadTarget {
  Kernel* kernel = nullptr;
  NamedSetup named;
  /// False where the object is for another machine.
  bool takes_object = true;

  /// One that does not apply gives no answer.
  [[nodiscard]] bool applies() const {
    return takes_object && selects_kernel(named.kernels, {kernel->name(), kernel->release()});
  }
  [[nodiscard]] std::vector<LoadResult> load(const Object& object, const std::vector<std::size_t>& programs) const {
    return applies() ? kernel->load(object, programs, named.setup) : no_answers(kernel->name(), programs.size());
  }
  /// "Linux 6.1.0 refuses it under debug: " and the reason.
  [[nodiscard]] std::string refusal(const std::string& reason) const;
};

/// Each setup on each kernel, with the kernels changing fastest. `kernels` must outlive the result.
std::vector<LoadTarget> load_targets(const Object& object, const Kernels& kernels,
                                     const std::vector<NamedSetup>& setups);

/// The verdicts on some original programs, to hold code that may have grown to them.
class LoadBaseline {
 public:
  /// Loads the programs on every target.
  LoadBaseline(const Object& original, std::vector<std::size_t> programs, std::vector<LoadTarget> targets);

  /// The programs that load on no target. There are none if there is no target.
  [[nodiscard]] std::vector<std::size_t> unloadable() const;

  /// The first objection, with its program's name. `twins` has the index in `changed` of each original program.
  [[nodiscard]] std::optional<std::string> objection_to_twins(const Object& changed,
                                                              const std::vector<std::size_t>& twins) const;

  /// The first objection to programs that hold the code of all originals together. They must load wherever all of
  /// those do, and in the setting of one of them.
  [[nodiscard]] std::optional<std::string> objection_to_fused(const Object& changed,
                                                              const std::vector<std::size_t>& programs) const;

 private:
  std::vector<std::size_t> programs_;
  std::vector<LoadTarget> targets_;
  /// By target, and then by program.
  std::vector<std::vector<LoadResult>> verdicts_;
};

}  // namespace bpftrim
