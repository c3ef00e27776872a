#include "kernel/vm/guest.h"

#include <fmt/core.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <fstream>

#include "kernel/images/archives.h"
#include "kernel/images/store.h"
#include "kernel/loader/syscalls.h"
#include "kernel/loader/wire.h"
#include "support/embedded.h"
#include "support/error.h"
#include "support/scanner.h"

namespace bpftrim {
namespace {

/// The virtual hardware for one architecture.
struct Board {
  const Machine* machine;
  /// Debian's, for its QEMU.
  std::string_view package;
  std::string_view type;
  /// What is emulated. Pointer authentication and vectors would only take time.
  std::string_view processor;
  std::string_view console;
  /// The options without which the loader cannot reach the host.
  std::string_view serial_options;
  /// Of the 8250 port that messages go through.
  std::uint32_t port_minor;
  std::string_view (*loader)();

  [[nodiscard]] std::string qemu() const { return fmt::format("qemu-system-{}", machine->uname); }
};

constexpr std::array kBoards{
    Board{&kAmd64, "qemu-system-x86", "pc", "Nehalem", "ttyS0", "CONFIG_SERIAL_8250", 65, embedded_guest_amd64},
    Board{&kArm64, "qemu-system-arm", "virt,gic-version=max", "max,pauth=off,sve=off", "ttyAMA0",
          "CONFIG_PCI_HOST_GENERIC CONFIG_SERIAL_8250 CONFIG_SERIAL_8250_PCI", 64, embedded_guest_arm64}};

const Board& board_of(const Machine& machine, const std::string& name) {
  const auto* const board = std::ranges::find(kBoards, &machine, &Board::machine);
  if (board == kBoards.end())
    throw EnvironmentError(fmt::format("kernel {}: no guest runs {}; add /amd64 or /arm64", name, machine.title));
  return *board;
}

/// Such a kernel would stay silent until the time is up.
void require_bootable(const KernelImage& kernel, const Board& board, const std::string& name) {
  const auto require = [&](std::string_view options, std::string_view what) {
    for (const std::string_view option : split(options, ' ')) {
      if (lacks_option(kernel.config, option))
        throw EnvironmentError(fmt::format("kernel {} lacks {}: {} is not built in", name, what, option));
    }
  };
  require(board.serial_options, "a serial console");
  require("CONFIG_BLK_DEV_INITRD CONFIG_BINFMT_ELF CONFIG_PROC_FS CONFIG_SYSFS", "what a guest needs");
  require("CONFIG_BPF_SYSCALL", "BPF");
}

/// A panic or an oops ends QEMU at once. The rest saves time, and the timer check fails on a busy host. Nothing here
/// changes the verifier or the JIT. With `init_on_alloc`, each growth of one of the verifier's arrays clears all of its
/// spare room, which can be nine tenths of the time that a long loop takes.
constexpr std::string_view kCommandLine =
    "loglevel=4 panic=-1 oops=panic reboot=t no_timer_check tsc=reliable nokaslr cryptomgr.notests "
    "init_on_alloc=0 hardened_usercopy=off";

struct CpioMember {
  std::string_view name;
  std::uint32_t mode = 0;
  ByteView content;
  std::uint32_t device_major = 0;
  std::uint32_t device_minor = 0;
};

void append_padded(Bytes& archive, ByteView bytes) {
  archive.insert(archive.end(), bytes.begin(), bytes.end());
  archive.resize((archive.size() + 3) / 4 * 4);
}

ByteView as_bytes(std::string_view text) { return {reinterpret_cast<const std::uint8_t*>(text.data()), text.size()}; }

/// In the "newc" format.
void append(Bytes& archive, const CpioMember& member) {
  const auto size = static_cast<std::uint32_t>(member.content.size());
  const auto name_size = static_cast<std::uint32_t>(member.name.size() + 1);
  std::string header = "070701";
  // Inode, mode, user, group, links, time, size, the device it is on, the device it is, name size, checksum.
  for (const std::uint32_t field :
       {0U, member.mode, 0U, 0U, 1U, 0U, size, 0U, 0U, member.device_major, member.device_minor, name_size, 0U}) {
    header += fmt::format("{:08x}", field);
  }
  header.append(member.name).push_back('\0');
  append_padded(archive, as_bytes(header));
  append_padded(archive, member.content);
}

/// A guest's whole file system, as an uncompressed cpio archive: the static program `init`, the kernel's
/// configuration, the serial ports and the mount points.
Bytes make_initramfs(const Board& board, std::string_view init, std::string_view config) {
  Bytes archive;
  for (const std::string_view folder : {"boot", "dev", "proc", "sys"}) append(archive, {folder, S_IFDIR | 0755});
  append(archive, {.name = "dev/console", .mode = S_IFCHR | 0600, .device_major = 5, .device_minor = 1});
  append(archive, {.name = "dev/host", .mode = S_IFCHR | 0600, .device_major = 4, .device_minor = board.port_minor});
  if (!config.empty()) append(archive, {"boot/config", S_IFREG | 0644, as_bytes(config)});
  append(archive, {"init", S_IFREG | 0755, as_bytes(init.empty() ? board.loader() : init)});
  append(archive, {"TRAILER!!!"});
  return archive;
}

struct Attachments {
  MemoryFile image;
  MemoryFile initramfs;
  MemoryFile window;
  Descriptor port;
};

Command qemu_command(const Board& board, const Attachments& files, const Boot& boot) {
  const bool kvm = boot.accelerator == Accelerator::Kvm;
  const bool is_pc = board.machine == &kAmd64;
  std::vector<std::pair<std::string, std::string>> options{
      {"-machine", std::string(board.type)},
      {"-accel", kvm ? "kvm" : "tcg"},
      {"-cpu", kvm ? "host" : std::string(board.processor)},
      {"-m", "2G"},  // Taken from the host only as it is touched.
      {"-display", "none"},
      {"-nic", "none"},
      {"-kernel", files.image.path()},
      {"-initrd", files.initramfs.path()},
      {"-append", fmt::format("console={} {} {}", board.console, kCommandLine, boot.arguments)},
      {"-serial", "stdio"},
      {"-chardev", fmt::format("socket,id=port,fd={}", files.port.get())},
      {is_pc ? "-serial" : "-device", is_pc ? "chardev:port" : "pci-serial,chardev=port"},
      {"-object", fmt::format("memory-backend-file,id=window,share=on,size={},mem-path={}", Channel::kWindowSize,
                              files.window.path())},
  };
  // An arm64 guest maps a device's memory past the caches, which only emulation keeps coherent.
  if (is_pc || !kvm) options.emplace_back("-device", "ivshmem-plain,memdev=window");
  Command command{.arguments = {board.qemu(), "-nodefaults", "-no-user-config", "-no-reboot"},
                  .inherited = {files.image.get(), files.initramfs.get(), files.window.get(), files.port.get()},
                  .detached = true};
  for (const auto& [option, value] : options) command.arguments.insert(command.arguments.end(), {option, value});
  return command;
}

std::string printable(std::string text) {
  std::erase_if(text, [](char c) { return c != '\n' && (c < ' ' || c > '~'); });
  return text;
}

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

void require_guests_of(const Machine& machine, const std::string& name) {
  const Board& board = board_of(machine, name);
  if (!find_program(board.qemu()))
    throw EnvironmentError(fmt::format("kernel {} needs {} (Debian's package {})", name, board.qemu(), board.package));
  if (board.loader().empty()) {
    throw EnvironmentError(
        fmt::format("kernel {}: this bpftrim was built without a cross compiler for {} guests", name, machine.title));
  }
}

Guest::Guest(std::string name, const KernelImage& kernel, const Boot& boot)
    : name_(std::move(name)), accelerator_(boot.accelerator) {
  require_guests_of(*kernel.machine, name_);
  const Board& board = board_of(*kernel.machine, name_);
  require_bootable(kernel, board, name_);
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw EnvironmentError("cannot make a socket pair: " + error_text(errno));
  }
  Descriptor far_end(ends[1]);
  channel_ = std::make_unique<Channel>(Descriptor(ends[0]));
  Attachments files{.image = MemoryFile(kernel.image),
                    .initramfs = MemoryFile(make_initramfs(board, boot.init, kernel.config)),
                    .window = MemoryFile({}, Channel::kWindowSize),
                    .port = std::move(far_end)};
  qemu_ = std::make_unique<Process>(qemu_command(board, files, boot));
  files.port = Descriptor();  // Now the channel closes when QEMU ends.
  try {
    const auto greeting = deserialize<Greeting>(channel_->receive(watchdog(boot.deadline)));
    const Bytes own_config = decompressed(greeting.config);
    build_ = {greeting.release, kernel.config + std::string(own_config.begin(), own_config.end()), greeting.has_types,
              kernel.lacks_modules};
    if (greeting.has_window) channel_->use_window(files.window);
  } catch (const std::runtime_error& error) {
    give_up("did not start", error.what());
  }
}

Bytes Guest::ask(const Bytes& request, std::chrono::seconds deadline, const Extension& extend) {
  if (!failure_.empty()) throw EnvironmentError(failure_);
  try {
    Channel::Watchdog watch = watchdog(deadline);
    channel_->send(request, watch);
    return channel_->receive(watch, [&](std::uint32_t program) {
      if (extend) watch = watchdog(extend(program));
    });
  } catch (const EnvironmentError& error) {
    give_up("failed", error.what());
  }
}

JobResult Guest::run(const Job& job, std::chrono::seconds deadline, const Extension& extend) {
  const Bytes answer = ask(serialize(job), deadline, extend);
  Reply reply;
  try {
    reply = deserialize<Reply>(answer);
  } catch (const EnvironmentError& error) {
    give_up("failed", error.what());
  }
  if (reply.status == Reply::Status::BadInput) throw InputError(reply.error);
  if (reply.status != Reply::Status::Done) throw EnvironmentError(fmt::format("kernel {}: {}", name_, reply.error));
  return std::move(reply.result);
}

Channel::Watchdog Guest::watchdog(std::chrono::seconds deadline) const {
  return [this, deadline, end = std::chrono::steady_clock::now() + deadline] {
    // When KVM fails, QEMU says so, pauses the guest and stays.
    const std::string console = qemu_->output();
    if (console.find("KVM internal error") != std::string::npos ||
        console.find("KVM: entry failed") != std::string::npos) {
      throw EnvironmentError("KVM cannot run it");
    }
    if (std::chrono::steady_clock::now() > end) {
      throw EnvironmentError(
          fmt::format("it gave no answer within {} s, which BPFTRIM_VM_TIMEOUT sets", deadline.count()));
    }
  };
}

void Guest::give_up(std::string_view phase, std::string_view cause) {
  qemu_->wait(std::chrono::milliseconds(100));  // For its last words.
  qemu_->stop();
  const std::string console = log_tail(printable(qemu_->output()), 50);
  const char* silence = build_.release.empty() ? "is empty, so it may lack a serial console" : "is empty";
  failure_ = fmt::format("kernel {} {}: {}; its console {}{}", name_, phase, cause,
                         console.empty() ? silence : "ends with:\n", trim(console));
  throw EnvironmentError(failure_);
}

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
  const bool is_native = kernel.machine == &host_machine();
  if (choice == "kvm" && is_native) return boot(Accelerator::Kvm, deadline);
  if (!choice.empty() && choice != "tcg" && choice != "kvm")
    throw InputError(fmt::format("BPFTRIM_ACCEL: \"{}\" is neither kvm nor tcg", choice));
  if (choice == "tcg" || !is_native || !kvm_is_worth_trying()) return boot(Accelerator::Emulation, deadline);
  try {
    return boot(Accelerator::Kvm, std::min(kProbeDeadline, deadline));
  } catch (const EnvironmentError& error) {
    auto guest = boot(Accelerator::Emulation, deadline);  // If this throws too, KVM may not be to blame.
    note_kvm_failure(error.what());
    return guest;
  }
}

}  // namespace bpftrim
