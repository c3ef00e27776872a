#pragma once

#include <array>
#include <set>

#include "formats/rewrites/step_text.h"
#include "support/random.h"

namespace bpftrim {

/// The type of a random program. A `Connect` program can only be loaded, since no kernel test-runs one.
enum class RandomHook : std::uint8_t { Xdp, Tc, Tracing, CgroupSkb, Connect };

/// What the results are counted by. It starts with the hooks, in their order.
enum class RandomFeature : std::uint8_t {
  Xdp,
  Tc,
  Tracing,
  CgroupSkb,
  Connect,
  Kfunc,
  Callback,
  FetchingAtomic,
  StructByValue,
  BoundedIndex,
  BoundedSize,
  BoundedResult,
  ConstantArgument,
};

struct FeatureTraits {
  const char* name;
  /// The first of the stock kernels that has it.
  KernelVersion since{5, 10};
};

constexpr std::array<FeatureTraits, 13> kFeatureTraits{{{"XDP"},
                                                        {"tc"},
                                                        {"Tracing"},
                                                        {"cgroup skb"},
                                                        {"cgroup connect"},
                                                        {"Kfuncs", {6, 12}},
                                                        {"Callbacks", {6, 1}},
                                                        {"Fetching atomics", {6, 1}},
                                                        {"Structs by value"},
                                                        {"Bounded indexes"},
                                                        {"Bounded sizes"},
                                                        {"Bounded results"},
                                                        {"NULL and constant arguments"}}};

constexpr const FeatureTraits& traits_of(RandomFeature feature) {
  return kFeatureTraits.at(static_cast<std::size_t>(feature));
}

/// The features that one program may use, and those that it does. Most programs keep to what Linux 5.10 has.
class RandomFeatures {
 public:
  explicit RandomFeatures(Random& random) : omits_guards_(random.one_in(8)) {
    if (random.one_in(4)) written_for_ = random.one_in(4) ? KernelVersion{6, 12} : KernelVersion{6, 1};
  }

  void note(RandomFeature feature) { used_.insert(feature); }
  void note(RandomHook hook) { note(static_cast<RandomFeature>(hook)); }
  /// Notes the feature if the program may use it.
  bool try_note(RandomFeature feature) {
    if (traits_of(feature).since > written_for_) return false;
    note(feature);
    return true;
  }
  /// Whether it relies on bounds that only some verifiers derive.
  [[nodiscard]] bool omits_guards() const { return omits_guards_; }
  [[nodiscard]] const std::set<RandomFeature>& used() const { return used_; }

 private:
  bool omits_guards_;
  KernelVersion written_for_{5, 10};
  std::set<RandomFeature> used_;
};

}  // namespace bpftrim
