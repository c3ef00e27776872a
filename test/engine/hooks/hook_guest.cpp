#include "hooks/hook_guest.h"

#include <array>

#include "elf/toolchain.h"
#include "kernel/vm/guest.h"
#include "kernel/vm/stock.h"
#include "support/error.h"

namespace bpftrim {
namespace {

namespace fs = std::filesystem;

constexpr StockKernel kKernel = kStockKernels[2];
constexpr std::array kModules{"net/sched/sch_ingress.ko.xz", "net/sched/cls_bpf.ko.xz", "drivers/net/veth.ko.xz"};

/// The image comes last, so that a folder which has it is whole.
void fetch_with_modules(const fs::path& folder) {
  const fs::path image = fetch_debian_kernel(kKernel.suite, scratch_file("kernel"));
  const std::string release = image.filename().string().substr(std::string_view("vmlinuz-").size());
  const fs::path modules = image.parent_path().parent_path() / "usr/lib/modules" / release / "kernel";
  for (const char* module : kModules) write_file(folder / module, read_file(modules / module));
  write_file(folder / "vmlinuz", read_file(image));
}

}  // namespace

HookGuest::HookGuest() {
  const fs::path folder = (cache_folder().empty() ? scratch_file("cache") : cache_folder()) / "kernels/6.12-net";
  KernelImage kernel;
  try {
    if (!fs::exists(folder / "vmlinuz")) fetch_with_modules(folder);
    kernel = read_kernel_image(folder / "vmlinuz");
  } catch (const std::runtime_error& error) {
    module_problem_ = std::string("cannot get the modules for tc and veth: ") + error.what();
    kernel = stock_image(kKernel);
  }
  const Bytes rig = read_file(kHookRig);
  guest_ = boot_guest(std::string(kKernel.name), kernel, std::string(rig.begin(), rig.end()));
  if (!module_problem_.empty()) return;
  for (const char* module : kModules) ask("insert", {folder / module});
}

void HookGuest::copy_in(const fs::path& file) { exchange("write " + file.filename().string(), read_file(file)); }

std::string HookGuest::ask(std::string request, const std::vector<fs::path>& files, ByteView body) {
  for (const fs::path& file : files) {
    copy_in(file);
    request += ' ' + file.filename().string();
  }
  return exchange(request, body);
}

std::string HookGuest::exchange(const std::string& request, ByteView body) {
  Bytes message(request.begin(), request.end());
  message.push_back('\n');
  message.insert(message.end(), body.begin(), body.end());
  const Bytes reply = guest_->ask(message, guest_deadline());
  const bool is_done = reply.at(0) == '+';
  std::string text(reply.begin() + 1, reply.end());
  if (!is_done) throw EnvironmentError(request + ": " + text);
  return text;
}

}  // namespace bpftrim
