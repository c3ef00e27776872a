#include "kernel/loader/own_objects.h"

#include <fcntl.h>
#include <net/if.h>
#include <netinet/in.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

#include <cstring>
#include <future>

#include "kernel/loader/linker.h"

namespace bpftrim {
namespace {

// The words of the reader's map.
constexpr std::size_t kTaskWord = 0, kPeekedWord = 1, kZerosAddressWord = 2, kFirstZeroWord = 8, kReaderWords = 2048;

/// Moves the calling thread to a new network namespace, if it may.
Descriptor open_private_socket() {
  constexpr std::uint16_t kPort = 40000;
  const bool is_private = ::unshare(CLONE_NEWNET) == 0;
  Descriptor socket(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  if (!is_private || !socket) return socket;
  ifreq loopback{};
  std::memcpy(loopback.ifr_name, "lo", sizeof "lo");
  loopback.ifr_flags = IFF_UP;
  const sockaddr_in own{.sin_family = AF_INET, .sin_port = htons(kPort), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  const auto* address = reinterpret_cast<const sockaddr*>(&own);
  // One that stays unconnected serves nearly as well.
  [[maybe_unused]] const bool is_connected = ::ioctl(socket.get(), SIOCSIFFLAGS, &loopback) == 0 &&
                                             ::bind(socket.get(), address, sizeof own) == 0 &&
                                             ::connect(socket.get(), address, sizeof own) == 0;
  return socket;
}

}  // namespace

OwnObjects::OwnObjects() : map_(kReaderWords) {
  RawCode code;
  Emitter emitter(code);
  emitter.load(6, 1, 0).address(7, map_, 0);
  emitter.call(BPF_FUNC_get_current_task).store(7, kTaskWord * kWordBytes, 0);
  emitter.address(1, map_, kFirstZeroWord).store(7, kZerosAddressWord * kWordBytes, 1);
  emitter.address(1, map_, kPeekedWord).set(2, kWordBytes).copy(3, 6).call(BPF_FUNC_probe_read_kernel).exit();
  Verified verified = verify({.type = BPF_PROG_TYPE_RAW_TRACEPOINT, .license = "GPL", .insns = code});
  if (!verified.result.loaded) throw Refusal("no program may read this kernel's memory: " + verified.result.reason);
  reader_ = std::move(verified.program);
}

std::vector<std::uint64_t> OwnObjects::peek(std::uint64_t address) const {
  TestInput input{.context = Bytes(sizeof address)};
  std::memcpy(input.context.data(), &address, sizeof address);
  execute(reader_, input);
  return map_.read();
}

std::uint64_t OwnObjects::pointer_at(std::uint64_t address) const {
  const std::uint64_t pointer = peek(address)[kPeekedWord];
  if (pointer == 0) throw Refusal("the kernel's record of an open file cannot be read");
  return pointer;
}

std::uint64_t OwnObjects::member(std::uint64_t address, const char* type, const char* name) const {
  return pointer_at(address + kernel_member_offset(type, name));
}

std::uint64_t OwnObjects::file_of(const Descriptor& descriptor) const {
  if (!descriptor) throw Refusal("no file or socket can be opened to run it on");
  const std::uint64_t table = member(member(task(), "task_struct", "files"), "files_struct", "fdt");
  return pointer_at(member(table, "fdtable", "fd") + static_cast<std::uint64_t>(descriptor.get()) * kWordBytes);
}

std::uint64_t OwnObjects::task() const { return peek(0)[kTaskWord]; }

std::uint64_t OwnObjects::zeros() const { return peek(0)[kZerosAddressWord]; }

std::uint64_t OwnObjects::file() const {
  static const Descriptor executable(::open("/proc/self/exe", O_RDONLY | O_CLOEXEC));
  return file_of(executable);
}

std::uint64_t OwnObjects::inode() const { return member(file(), "file", "f_inode"); }

std::uint64_t OwnObjects::socket() const {
  static const Descriptor connection = std::async(std::launch::async, open_private_socket).get();
  return member(file_of(connection), "file", "private_data");
}

std::uint64_t OwnObjects::sock() const { return member(socket(), "socket", "sk"); }

}  // namespace bpftrim
