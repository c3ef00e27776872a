#include "watch/rig/watch_process.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <linux/if_packet.h>
#include <net/if.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>

#include "driver/watch/live/calls.h"

namespace bpftrim {

void require_that(bool holds, const std::string& expectation) {
  if (!holds) throw EnvironmentError("expected that " + expectation);
}

void require_guest() { require_that(std::getenv("BPFTRIM_IN_GUEST") != nullptr, "a hook is attached only in a guest"); }

pid_t start_child(const std::function<void()>& work) {
  const pid_t child = succeeded(or_errno(::fork()), "fork");
  if (child != 0) return child;
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  work();
  ::_exit(127);
}

Descriptor packet_socket(const char* interface, std::uint16_t protocol) {
  Descriptor socket(succeeded(or_errno(::socket(AF_PACKET, SOCK_RAW, 0)), "make a packet socket"));
  const sockaddr_ll place{AF_PACKET, htons(protocol), static_cast<int>(::if_nametoindex(interface))};
  succeeded(or_errno(::bind(socket.get(), reinterpret_cast<const sockaddr*>(&place), sizeof place)), "bind a socket");
  const timeval patience{.tv_sec = 10};
  ::setsockopt(socket.get(), SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
  return socket;
}

WatchProcess::WatchProcess(std::vector<std::string> words) {
  std::array<int, 2> ends{};
  succeeded(or_errno(::pipe2(ends.data(), O_CLOEXEC)), "make a pipe");
  output_ = Descriptor(ends[0]);
  const Descriptor input(ends[1]);
  pid_ = start_child([&] {
    std::vector<char*> arguments;
    for (std::string& word : words) arguments.push_back(word.data());
    arguments.push_back(nullptr);
    ::dup2(input.get(), STDOUT_FILENO);
    ::execv(arguments[0], arguments.data());
  });
}

void WatchProcess::await(const std::function<bool(const std::string&, int)>& is_wanted) {
  constexpr int kMostIdleCycles = 2000;
  ::fcntl(output_.get(), F_SETFL, O_NONBLOCK);
  while (next_line()) continue;
  ::fcntl(output_.get(), F_SETFL, 0);
  for (int cycle = 0; cycle < kMostIdleCycles; ++cycle) {
    const std::optional<std::string> line = next_line();
    if (!line) throw EnvironmentError(fmt::format("watch has ended with {}", wait()));
    if (is_wanted(*line, cycle)) return;
  }
  throw EnvironmentError("watch does not settle: " + last_);
}

void WatchProcess::await_calm(const std::vector<std::string>& tables) {
  await([&](const std::string& line, int cycles) {
    bool is_calm = cycles > 0 && has_text(line, R"("action":"kept")") && has_text(line, R"("armed":true)");
    for (const std::string table : {"small", "routes", "slots"})
      is_calm &= has_text(line, R"("map":")" + table) == (std::ranges::count(tables, table) > 0);
    return is_calm;
  });
}

void WatchProcess::signal(int number) const { ::kill(pid_, number); }

int WatchProcess::wait() {
  while (next_line()) continue;
  int status = 0;
  ::waitpid(pid_, &status, 0);
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

std::optional<std::string> WatchProcess::next_line() {
  while (pending_.find('\n') == std::string::npos) {
    std::array<char, 4096> buffer{};
    const ssize_t size = ::read(output_.get(), buffer.data(), buffer.size());
    if (size <= 0) return std::nullopt;
    pending_.append(buffer.data(), size);
  }
  last_ = pending_.substr(0, pending_.find('\n'));
  pending_.erase(0, last_.size() + 1);
  swaps_ += has_text(last_, R"("action":"swapped")") ? 1 : 0;
  if (!has_text(last_, R"("action":"kept")")) fmt::print("{}\n", last_);
  return last_;
}

}  // namespace bpftrim
