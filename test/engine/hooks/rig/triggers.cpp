#include "triggers.h"

#include <arpa/inet.h>
#include <bpf/libbpf.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <sys/syscall.h>

#include <array>
#include <cstring>
#include <fstream>
#include <memory>

#include "../fixtures/script.h"
#include "attachment.h"
#include "check.h"

namespace bpftrim {
namespace {

std::string outcome_of(long result) { return result < 0 ? ::strerrorname_np(errno) : "done"; }

std::string hex_of(ByteView bytes) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string text;
  for (const std::uint8_t byte : bytes) text.append({kDigits[byte >> 4], kDigits[byte & 15]});
  return text;
}

struct UdpSocket {
  Descriptor file{checked(::socket(AF_INET, SOCK_DGRAM | SOCK_NONBLOCK, 0), "make a socket")};
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};

  sockaddr* name() { return reinterpret_cast<sockaddr*>(&address); }

  /// Leaves the address that it got in `address`.
  int bind(std::uint16_t port) {
    address.sin_port = htons(port);
    socklen_t size = sizeof(address);
    return ::bind(file.get(), name(), size) < 0 ? -1 : ::getsockname(file.get(), name(), &size);
  }
};

/// A socket sends to itself. The loopback device delivers before the call returns.
Trigger datagram(std::size_t size) {
  const auto socket = std::make_shared<UdpSocket>();
  const int on = 1;
  // Without this, a drop on the way out looks like success.
  checked(::setsockopt(socket->file.get(), SOL_IP, IP_RECVERR, &on, sizeof(on)), "ask for errors");
  checked(socket->bind(0), "bind a socket");
  checked(::connect(socket->file.get(), socket->name(), sizeof(sockaddr_in)), "connect a socket");
  return [socket, size] {
    std::array<std::uint8_t, 64> payload{7};
    const std::string sent = outcome_of(::send(socket->file.get(), payload.data(), size, 0));
    const ssize_t count = ::recv(socket->file.get(), payload.data(), payload.size(), 0);
    return sent + (count < 0 ? ", lost" : ", received " + hex_of(ByteView(payload).first(count)));
  };
}

/// All ways of dropping look alike to a socket, so what is on the device is also run for its exact verdict.
Trigger xdp_test_run() {
  std::uint32_t id = 0;
  checked(bpf_xdp_query_id(kLoopback, 0, &id), "find the XDP program");
  const auto program = std::make_shared<Descriptor>(checked(bpf_prog_get_fd_by_id(id), "open the XDP program"));
  return [program] {
    Bytes frame(42 + SCRIPT_PAYLOAD);
    frame[23] = IPPROTO_UDP;
    const TestOutput output = execute(*program, {.packet = frame}).output;
    return "verdict " + std::to_string(output.result) + ", frame " + hex_of(output.packet);
  };
}

/// Without privilege, a low port takes the flag in bit 1 of the result.
Trigger bind_as_nobody(std::uint16_t port) {
  return [port] {
    UdpSocket socket;
    checked(::seteuid(65534), "drop privileges");
    const std::string outcome = outcome_of(socket.bind(port));
    checked(::seteuid(0), "regain privileges");
    return outcome + ", address " + std::to_string(ntohl(socket.address.sin_addr.s_addr));
  };
}

/// The programs' verdict decides whether perf counts the event.
Trigger counted_system_call() {
  perf_event_attr event{.type = PERF_TYPE_TRACEPOINT, .size = sizeof(perf_event_attr)};
  std::ifstream("/sys/kernel/tracing/events/syscalls/sys_enter_getppid/id") >> event.config;
  const auto counter = std::make_shared<Descriptor>(
      checked(static_cast<int>(::syscall(SYS_perf_event_open, &event, 0, -1, -1, 0)), "count a tracepoint"));
  return [counter, before = std::uint64_t{0}]() mutable {
    ::getppid();
    std::uint64_t count = 0;
    checked(::read(counter->get(), &count, sizeof(count)), "read a counter");
    return "counted " + std::to_string(count - std::exchange(before, count));
  };
}

}  // namespace

std::vector<Trigger> triggers_for(std::string_view place) {
  if (place == "cgroup/bind4") return {bind_as_nobody(5000), bind_as_nobody(80)};
  if (place == "tracepoint/perf") return {counted_system_call()};
  if (place == "tracepoint/call") return {[] { return outcome_of(::getppid()); }};
  if (place == "lsm/task_getpgid") return {[] { return outcome_of(::getpgid(::getpid())); }};
  if (place == "lsm/file_set_fowner")
    return {[] { return outcome_of(::fcntl(UdpSocket().file.get(), F_SETOWN, ::getpid())); }};
  std::vector<Trigger> triggers{datagram(SCRIPT_PAYLOAD), datagram(1)};
  if (place == "xdp") triggers.push_back(xdp_test_run());
  return triggers;
}

}  // namespace bpftrim
