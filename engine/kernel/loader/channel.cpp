#include "kernel/loader/channel.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cerrno>

#include "support/error.h"

namespace bpftrim {
namespace {

using Header = std::array<std::uint8_t, sizeof(std::uint32_t)>;
constexpr std::size_t kMaxMessageSize = std::size_t{1} << 30;
/// A header with this bit has no message after it.
constexpr std::uint32_t kProgressMark = 1U << 31;

std::size_t bytes_moved(ssize_t status) {
  if (status > 0) return status;
  if (status < 0 && (errno == EINTR || errno == EAGAIN)) return 0;
  throw EnvironmentError("it stopped");
}

void check_size(std::size_t size) {
  if (size > kMaxMessageSize) throw EnvironmentError("a message is larger than 1 GiB");
}

}  // namespace

Channel::Channel(Descriptor port) : port_(std::move(port)) {
  struct stat status{};
  if (::fstat(port_.get(), &status) != 0 || ::fcntl(port_.get(), F_SETFL, O_NONBLOCK) != 0) {
    throw EnvironmentError("cannot use the serial port: " + error_text(errno));
  }
  is_socket_ = S_ISSOCK(status.st_mode);
}

void Channel::use_window(const Descriptor& memory) { window_.emplace(memory, kWindowSize); }

void Channel::send_progress(std::uint32_t program, const Watchdog& watchdog) const {
  write(std::bit_cast<Header>(kProgressMark | program), watchdog);
}

void Channel::send(ByteView message, const Watchdog& watchdog) {
  check_size(message.size());
  if (fits_window(message.size())) std::ranges::copy(message, window());
  write(std::bit_cast<Header>(static_cast<std::uint32_t>(message.size())), watchdog);
  if (!fits_window(message.size())) write(message, watchdog);
}

Bytes Channel::receive(const Watchdog& watchdog, const JobProgress& progress) {
  std::uint32_t size = kProgressMark;
  while ((size & kProgressMark) != 0) {
    Header header{};
    read(header, watchdog);
    size = std::bit_cast<std::uint32_t>(header);
    if ((size & kProgressMark) != 0 && progress) progress(size & ~kProgressMark);
  }
  check_size(size);
  if (fits_window(size)) return {window(), window() + size};
  Bytes message(size);
  read(message, watchdog);
  return message;
}

void Channel::await(short event, const Watchdog& watchdog) const {
  pollfd port{.fd = port_.get(), .events = event};
  while (::poll(&port, 1, 100) <= 0) watchdog();
}

void Channel::write(ByteView bytes, const Watchdog& watchdog) const {
  while (!bytes.empty()) {
    await(POLLOUT, watchdog);
    // A plain write to a closed socket would raise SIGPIPE.
    bytes = bytes.subspan(bytes_moved(is_socket_ ? ::send(port_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL)
                                                 : ::write(port_.get(), bytes.data(), bytes.size())));
  }
}

void Channel::read(std::span<std::uint8_t> bytes, const Watchdog& watchdog) const {
  while (!bytes.empty()) {
    await(POLLIN, watchdog);
    bytes = bytes.subspan(bytes_moved(::read(port_.get(), bytes.data(), bytes.size())));
  }
}

}  // namespace bpftrim
