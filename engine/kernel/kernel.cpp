#include "kernel/kernel.h"

#include <fmt/core.h>
#include <sys/utsname.h>

#include <mutex>

#include "bpf/assembly.h"
#include "kernel/job_kernel.h"
#include "kernel/optional_kernel.h"
#include "kernel/raw_program.h"
#include "kernel/vm/boot.h"
#include "kernel/vm/stock.h"
#include "support/error.h"

namespace bpftrim {
namespace {

utsname this_machine() {
  utsname names{};
  ::uname(&names);
  return names;
}

class HostKernel : public JobKernel {
 public:
  [[nodiscard]] std::string name() const override { return "host"; }
  [[nodiscard]] std::string release() const override { return this_machine().release; }

 private:
  JobResult run(const Job& job) override { return run_job(job); }
};

class GuestKernel : public JobKernel {
 public:
  GuestKernel(std::string name, const KernelImage& image, Patience patience = {})
      : name_(std::move(name)), patience_(std::move(patience)), guest_(boot_guest(name_, image, {}, patience_)) {}

  [[nodiscard]] std::string name() const override { return name_; }
  [[nodiscard]] std::string release() const override { return guest_->release(); }
  [[nodiscard]] bool is_emulated() const override { return guest_->accelerator() == Accelerator::Emulation; }

 private:
  JobResult run(const Job& job) override {
    constexpr std::size_t kProgramsPerDeadline = 16;
    const std::scoped_lock lock(turn_);
    return guest_->run(job, shortened(guest_deadline() * (1 + job.programs.size() / kProgramsPerDeadline), patience_));
  }

  std::string name_;
  Patience patience_;
  std::unique_ptr<Guest> guest_;
  std::mutex turn_;
};

/// A guest runs a program that was built along with this one.
void require_x86_64(const std::string& name) {
  if (std::string_view(this_machine().machine) != "x86_64") {
    throw EnvironmentError(fmt::format("kernel {}: virtual machines need an x86-64 host", name));
  }
}

}  // namespace

std::optional<std::string> host_kernel_problem() {
  // Returning a pointer takes CAP_PERFMON, and XDP takes CAP_BPF and CAP_NET_ADMIN. With less, the verifier applies
  // rules that no real deployment is held to.
  try {
    const RawProgram probe(RawType::Xdp, parse_code("r0 = r1; exit"));
    if (probe.verdict().loaded) return std::nullopt;
    return fmt::format(
        "this machine's kernel loads no programs for this user ({}); that takes root, or CAP_BPF, "
        "CAP_PERFMON and CAP_NET_ADMIN",
        probe.verdict().reason);
  } catch (const EnvironmentError& error) {
    return error.what();
  }
}

std::unique_ptr<Kernel> open_stock_guest(const std::string& name, const Patience& patience) {
  const auto* const stock = std::ranges::find(kStockKernels, name, &StockKernel::name);
  if (stock == kStockKernels.end()) throw std::invalid_argument(name + " is no stock kernel");
  // Nothing is downloaded that could not be started.
  require_x86_64(name);
  require_qemu(name);
  // Nobody asked for this download, so a mirror that does not answer gets no more time than a boot.
  const auto limit = std::chrono::steady_clock::now() + guest_deadline();
  const Patience for_download = patience ? Patience([&] { return std::min(patience(), limit); }) : Patience();
  return std::make_unique<GuestKernel>(name, stock_image(*stock, for_download), patience);
}

std::unique_ptr<Kernel> open_kernel(const std::string& name) {
  if (name == "host") {
    if (const auto problem = host_kernel_problem()) throw EnvironmentError(*problem);
    return std::make_unique<HostKernel>();
  }
  std::string known = "host";
  for (const StockKernel& stock : kStockKernels) {
    known += fmt::format(", {}", stock.name);
    if (name == stock.name) return open_stock_guest(name, {});
  }
  std::error_code ignored;
  if (name.find('/') == std::string::npos && !std::filesystem::exists(name, ignored)) {
    throw InputError(fmt::format("{}: no such kernel; give {} or the path of an image", name, known));
  }
  const KernelImage image = read_kernel_image(name);
  require_x86_64(name);
  return std::make_unique<GuestKernel>(name, image);
}

}  // namespace bpftrim
