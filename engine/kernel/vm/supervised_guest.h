#pragma once

#include "kernel/images/modules.h"
#include "kernel/vm/guest.h"

namespace bpftrim {

/// A guest on which no program can keep the others from their verdicts.
///
/// The guest itself stops a verifier that takes too long. The passes after the verifier's walk cannot be stopped, so a
/// guest that stays silent on a program is replaced by a new one, which goes on without that program.
class SupervisedGuest {
 public:
  /// Boots as `boot_guest` does.
  SupervisedGuest(std::string name, KernelImage image, Patience patience);

  [[nodiscard]] const KernelBuild& build() const { return build_; }
  [[nodiscard]] bool is_emulated() const { return is_emulated_; }

  /// Adds the modules that the job needs. A program that takes the verifier longer than `limit` is undecided. Throws as
  /// `Guest::run` does if the guest crashes, hangs on anything else, or runs out of patience.
  JobResult run(Job job, std::chrono::seconds limit, const JobProgress& progress);

 private:
  std::string name_;
  KernelImage image_;
  ModuleFinder modules_{image_};
  Patience patience_;
  std::unique_ptr<Guest> guest_;
  KernelBuild build_;
  bool is_emulated_;
};

}  // namespace bpftrim
