#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <fstream>

#include "kernel/vm/guest.h"
#include "kernel/vm/stock.h"
#include "support/error.h"
#include "support/scanner.h"

namespace bpftrim {
namespace {

/// A boot with KVM takes about one.
constexpr std::chrono::seconds kProbeDeadline{5};

std::string first_line(const std::filesystem::path& file) {
  std::string line;
  std::getline(std::ifstream(file), line);
  return line;
}

/// The note counts only for the run of the machine that wrote it, since CI carries caches between machines.
std::string this_boot() { return "boot " + first_line("/proc/sys/kernel/random/boot_id"); }

std::filesystem::path failure_note() { return cache_folder() / "kvm-failed"; }

bool kvm_is_worth_trying() {
  return ::access("/dev/kvm", R_OK | W_OK) == 0 &&
         (cache_folder().empty() || first_line(failure_note()) != this_boot());
}

/// Without a cache to write to, the next run just probes again.
void note_kvm_failure(const std::string& details) {
  if (cache_folder().empty()) return;
  std::error_code ignored;
  std::filesystem::create_directories(cache_folder(), ignored);
  std::ofstream(failure_note()) << this_boot() << '\n' << details << '\n';
}

}  // namespace

std::chrono::seconds guest_deadline() {
  const std::string_view text = trim(environment_variable("BPFTRIM_VM_TIMEOUT"));
  if (text.empty()) return std::chrono::seconds(120);
  int seconds = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), seconds);
  if (error != std::errc() || end != text.data() + text.size() || seconds < 1 || seconds > 86400) {
    throw InputError(fmt::format("BPFTRIM_VM_TIMEOUT: \"{}\" is not a number of seconds from 1 to 86400", text));
  }
  return std::chrono::seconds(seconds);
}

std::unique_ptr<Guest> boot_guest(const std::string& name, const KernelImage& kernel, std::string_view init,
                                  const Patience& patience) {
  const std::chrono::seconds deadline = guest_deadline();
  const auto boot = [&](Accelerator accelerator, std::chrono::seconds limit) {
    return std::make_unique<Guest>(
        name, kernel, Boot{.accelerator = accelerator, .deadline = shortened(limit, patience), .init = init});
  };
  const std::string_view choice = trim(environment_variable("BPFTRIM_ACCEL"));
  if (choice == "kvm") return boot(Accelerator::Kvm, deadline);
  if (!choice.empty() && choice != "tcg")
    throw InputError(fmt::format("BPFTRIM_ACCEL: \"{}\" is neither kvm nor tcg", choice));
  if (choice == "tcg" || !kvm_is_worth_trying()) return boot(Accelerator::Emulation, deadline);
  try {
    return boot(Accelerator::Kvm, std::min(kProbeDeadline, deadline));
  } catch (const EnvironmentError& error) {
    auto guest = boot(Accelerator::Emulation, deadline);  // If this throws too, KVM may not be to blame.
    note_kvm_failure(error.what());
    return guest;
  }
}

}  // namespace bpftrim
