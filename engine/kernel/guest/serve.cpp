#include "kernel/guest/serve.h"

#include <fcntl.h>
#include <sys/mount.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <termios.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <string>

#include "kernel/loader/channel.h"
#include "kernel/loader/syscalls.h"
#include "kernel/loader/wire.h"
#include "support/error.h"

namespace bpftrim {
namespace {

namespace fs = std::filesystem;

void check(bool succeeded, const std::string& action) {
  if (!succeeded) throw EnvironmentError("cannot " + action + ": " + error_text(errno));
}

void prepare_system(const std::string& release) {
  check(::mount("proc", "/proc", "proc", 0, nullptr) == 0, "mount /proc");
  check(::mount("sysfs", "/sys", "sysfs", 0, nullptr) == 0, "mount /sys");
  if (fs::exists("/boot/config"))
    fs::rename("/boot/config", "/boot/config-" + release);  // Where libbpf looks for `__kconfig` values.
  std::ofstream("/proc/sys/net/core/bpf_jit_enable") << 1;
  const rlimit unlimited{RLIM_INFINITY, RLIM_INFINITY};
  check(::setrlimit(RLIMIT_MEMLOCK, &unlimited) == 0, "lift the limit on locked memory");
  const rlimit many{1 << 16, 1 << 16};
  check(::setrlimit(RLIMIT_NOFILE, &many) == 0, "raise the limit on open files");
}

Descriptor open_port() {
  Descriptor port(::open("/dev/host", O_RDWR | O_NOCTTY | O_NONBLOCK));
  termios mode{};
  check(port && ::tcgetattr(port.get(), &mode) == 0, "open the second serial port");
  ::cfmakeraw(&mode);
  ::cfsetspeed(&mode, B115200);  // QEMU times its receive interrupts by this.
  mode.c_cflag |= CLOCAL | CREAD;
  check(::tcsetattr(port.get(), TCSANOW, &mode) == 0, "set up the second serial port");
  return port;
}

std::string first_word(const fs::path& file) {
  std::string word;
  std::ifstream(file) >> word;
  return word;
}

/// The memory of QEMU's ivshmem device, if the kernel has PCI.
Descriptor open_window() {
  std::error_code ignored;
  for (const fs::path& device : fs::directory_iterator("/sys/bus/pci/devices", ignored)) {
    if (first_word(device / "vendor") == "0x1af4" && first_word(device / "device") == "0x1110") {
#if defined(__aarch64__)
      // As a device's memory, it would take only aligned accesses. It is mapped only once it is enabled.
      std::ofstream(device / "enable") << 1;
      return Descriptor(::open((device / "resource2_wc").c_str(), O_RDWR));
#else
      return Descriptor(::open((device / "resource2").c_str(), O_RDWR));
#endif
    }
  }
  return Descriptor();
}

const Channel* channel_to_host = nullptr;

[[noreturn]] void serve(Answer answer) {
  utsname names{};
  ::uname(&names);
  prepare_system(names.release);
  check(bpf_prog_get_fd_by_id(0) != -ENOSYS, "use BPF");

  const auto patient = [] {};
  Channel channel(open_port());
  channel_to_host = &channel;
  const Descriptor window = open_window();
  Greeting greeting{names.release, static_cast<bool>(window), fs::exists("/sys/kernel/btf/vmlinux")};
  if (std::ifstream own("/proc/config.gz"); fs::is_empty("/boot"))
    greeting.config.assign(std::istreambuf_iterator<char>(own), {});
  channel.send(serialize(greeting), patient);
  if (window) channel.use_window(window);
  while (true) channel.send(answer(channel.receive(patient)), patient);
}

}  // namespace

void report_progress(std::uint32_t program) {
  channel_to_host->send_progress(program, [] {});
}

int serve_host(Answer answer) {
  try {
    serve(answer);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "bpftrim guest: %s\n", error.what());
    ::tcdrain(STDERR_FILENO);
    return 1;
  }
}

}  // namespace bpftrim
