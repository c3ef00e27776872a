#pragma once

#include "driver/watch/live/live_program.h"
#include "driver/watch/policy.h"
#include "passes/specialize/manifest.h"
#include "passes/specialize/specializer.h"

namespace bpftrim {

/// One specialized program in the kernel, with its site guards and samplers. Times are in seconds.
class Generation {
 public:
  /// `loaded` is of `result`, optimized or not, and was not refused.
  Generation(SpecializedObject result, LoadedBeside loaded);

  [[nodiscard]] const LiveProgram& program() const { return *loaded_.program; }
  [[nodiscard]] const LiveMaps& own_maps() const { return loaded_.own_maps; }
  [[nodiscard]] const SpecializationReport& report() const { return result_.report; }
  [[nodiscard]] const Manifest& manifest() const { return manifest_; }
  /// Those that the guard stands for.
  [[nodiscard]] std::set<std::string> covered_maps() const;
  /// Whether each holds, and at least half of the guards of its entries do, by the name of its snapshot.
  [[nodiscard]] std::map<std::string, bool> site_guards() const;

  /// Returns how many samplers are open, which is to have a rate above zero.
  int set_sample_rates(const WatchPolicy& policy, double now);
  /// What the open samplers saw since the last call.
  std::map<SiteId, SampleWindow> collect(double now);

 private:
  struct SamplerState {
    bool is_open = false;
    /// By CPU, as last read.
    std::map<std::size_t, SampleHeader> headers;
  };

  SpecializedObject result_;
  LoadedBeside loaded_;
  Manifest manifest_;
  std::shared_ptr<std::uint8_t> state_;
  std::map<SiteId, SamplerState> samplers_;
  /// The start of the window that `collect` will end.
  std::optional<double> opened_at_;
};

/// Makes a generation of one program.
struct Generator {
  Specializer& specializer;
  std::string program;
  LoadType type;
  /// The live ones, and the guard.
  LiveMaps maps;
  std::set<std::string> resized_maps;
  double optimizer_seconds = 0;
  /// Whether the program is worth having even if nothing is specialized.
  bool is_fused = false;

  /// `result` is that of `specialization`. The kernel has the last word: the optimizer's steps go first, and then the
  /// sites that it refuses, which the policy learns. Nothing if what is left does not pay and samples nothing.
  [[nodiscard]] std::optional<Generation> make(const Specialization& specialization, SpecializedObject result,
                                               WatchPolicy& policy) const;
  /// The fused program as it is. Nothing if there is none.
  [[nodiscard]] std::optional<Generation> unspecialized() const;

 private:
  [[nodiscard]] Object optimized(const Object& object, const std::set<std::string>& excluded) const;
  [[nodiscard]] LoadedBeside load(const Object& object) const { return load_beside(object, program, type, maps); }
};

}  // namespace bpftrim
