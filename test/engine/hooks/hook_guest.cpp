#include "hooks/hook_guest.h"

#include "kernel/images/modules.h"
#include "kernel/images/store.h"
#include "kernel/vm/guest.h"
#include "support/error.h"

namespace bpftrim {

namespace fs = std::filesystem;

HookGuest::HookGuest() {
  const KernelSource source = parse_kernel("6.12");
  const KernelImage kernel = image_of(source);
  const Bytes rig = read_file(kHookRig);
  guest_ = boot_guest(source.name, kernel, std::string(rig.begin(), rig.end()));
  constexpr auto kModule = KernelNeed::Kind::Module;
  for (const auto& [name, file] :
       ModuleFinder(kernel).take({{kModule, "sch_ingress"}, {kModule, "cls_bpf"}, {kModule, "veth"}}))
    exchange("insert " + name, file);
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

HookGuest& shared_hook_guest() {
  static HookGuest booted;
  return booted;
}

}  // namespace bpftrim
