#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "kernel/images/image.h"
#include "kernel/lacks.h"
#include "kernel/loader/channel.h"
#include "kernel/loader/job.h"
#include "kernel/vm/process.h"

namespace bpftrim {

enum class Accelerator : std::uint8_t { Kvm, Emulation };

struct Boot {
  Accelerator accelerator = Accelerator::Emulation;
  std::chrono::seconds deadline{};
  /// Appended to the kernel's command line.
  std::string arguments;
  /// A static program that calls `serve_host`, to run in place of the loader.
  std::string_view init;
};

/// Throws EnvironmentError, naming the kernel, if QEMU or the loader for that machine is missing.
void require_guests_of(const Machine& machine, const std::string& name);

/// One QEMU that runs a kernel with the loader as its only program. It has no network, no disk and no files.
///
/// When it hangs, panics or exits, QEMU is killed, and this call and all later ones throw EnvironmentError with the
/// end of the console.
class Guest {
 public:
  /// Returns once the loader answers. `name` is for messages.
  Guest(std::string name, const KernelImage& kernel, const Boot& boot);

  [[nodiscard]] const std::string& release() const { return build_.release; }
  [[nodiscard]] const KernelBuild& build() const { return build_; }
  [[nodiscard]] Accelerator accelerator() const { return accelerator_; }

  /// Takes what a `JobProgress` does, and returns how long the guest may be silent from then on.
  using Extension = std::function<std::chrono::seconds(std::uint32_t)>;

  /// As `run_job`, in the guest.
  JobResult run(const Job& job, std::chrono::seconds deadline, const Extension& extend = {});
  /// What the init program answers.
  Bytes ask(const Bytes& request, std::chrono::seconds deadline, const Extension& extend = {});

 private:
  [[nodiscard]] Channel::Watchdog watchdog(std::chrono::seconds deadline) const;
  [[noreturn]] void give_up(std::string_view phase, std::string_view cause);

  std::string name_;
  KernelBuild build_;
  Accelerator accelerator_;
  std::unique_ptr<Channel> channel_;
  std::unique_ptr<Process> qemu_;
  /// Why it was stopped. Empty while it runs.
  std::string failure_;
};

/// How long a guest may take to boot, and to verify one program: $BPFTRIM_VM_TIMEOUT seconds, or 120.
std::chrono::seconds guest_deadline();

/// Boots with KVM where that works, and else emulated, as another machine than the host's always is. $BPFTRIM_ACCEL,
/// "kvm" or "tcg", makes the choice instead.
///
/// /dev/kvm may open and still run no guest, as under some hypervisors, so the first boot is the probe. If it does not
/// answer within seconds while an emulated one does, the cache notes that until the machine restarts.
std::unique_ptr<Guest> boot_guest(const std::string& name, const KernelImage& kernel, std::string_view init = {},
                                  const Patience& patience = {});

}  // namespace bpftrim
