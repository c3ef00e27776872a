// PR_SET_PDEATHSIG kills a child when the thread that forked it ends, not the process. So each child is forked by a
// thread of its own that lasts as long as the child does, and drains its output meanwhile.

#include "kernel/vm/process.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>

#include "kernel/loader/syscalls.h"
#include "support/descriptor.h"
#include "support/error.h"
#include "support/scanner.h"

namespace bpftrim {
namespace {

constexpr std::size_t kKeptOutput = std::size_t{1} << 20;
constexpr int kCannotRun = 127;

/// Runs between fork and exec, with all signals blocked, and so must not allocate.
[[noreturn]] void become(const char* program, char* const* arguments, const Command& command, int output,
                         pid_t parent) {
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (::getppid() != parent) ::_exit(kCannotRun);
  if (command.detached) {
    ::setsid();
    // Ignoring a signal discards one that was sent to the group since the fork.
    for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT}) {
      std::signal(signal, SIG_IGN);
      std::signal(signal, SIG_DFL);
    }
  }
  sigset_t none{};
  ::sigemptyset(&none);
  ::sigprocmask(SIG_SETMASK, &none, nullptr);
  ::dup2(output, STDOUT_FILENO);
  ::dup2(output, STDERR_FILENO);
  ::dup2(::open("/dev/null", O_RDONLY), STDIN_FILENO);
  for (const int fd : command.inherited) ::fcntl(fd, F_SETFD, 0);
  if (command.directory.empty() || ::chdir(command.directory.c_str()) == 0) ::execv(program, arguments);
  ::_exit(kCannotRun);
}

}  // namespace

std::string_view environment_variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::optional<std::filesystem::path> find_program(const std::string& name) {
  const char* search_path = std::getenv("PATH");
  for (const std::string_view folder : split(search_path != nullptr ? search_path : "/usr/bin:/bin", ':')) {
    const std::filesystem::path candidate = std::filesystem::path(folder) / name;
    if (::access(candidate.c_str(), X_OK) == 0) return std::filesystem::absolute(candidate);
  }
  return std::nullopt;
}

Process::Process(const Command& command) {
  const auto program = find_program(command.arguments.at(0));
  if (!program) throw EnvironmentError(fmt::format("{} is not installed, or not on PATH", command.arguments[0]));
  parent_ = std::thread(&Process::supervise, this, *program, command);
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return pid_ != 0 || status_; });
}

Process::~Process() {
  stop();
  parent_.join();
}

std::optional<int> Process::wait(std::chrono::milliseconds limit) {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, limit, [&] { return status_.has_value(); });
  return status_;
}

void Process::stop() {
  std::unique_lock lock(mutex_);
  if (!status_) ::kill(pid_, SIGKILL);
  changed_.wait(lock, [&] { return status_.has_value(); });
}

std::string Process::output() const {
  const std::scoped_lock lock(mutex_);
  return output_;
}

void Process::supervise(const std::filesystem::path& program, const Command& command) {
  sigset_t all{};
  ::sigfillset(&all);
  ::pthread_sigmask(SIG_SETMASK, &all, nullptr);
  std::vector<std::string> words = command.arguments;
  std::vector<char*> arguments(words.size() + 1);
  for (std::size_t i = 0; i < words.size(); ++i) arguments[i] = words[i].data();

  std::array ends{-1, -1};
  const pid_t parent = ::getpid();
  const pid_t pid = ::pipe2(ends.data(), O_CLOEXEC) == 0 ? ::fork() : -1;
  if (pid == 0) become(program.c_str(), arguments.data(), command, ends[1], parent);
  const int error = errno;
  const Descriptor pipe(ends[0]);
  ::close(ends[1]);

  std::unique_lock lock(mutex_);
  if (pid < 0) {
    output_ = fmt::format("cannot start {}: {}\n", program.string(), error_text(error));
    status_ = kCannotRun;
  } else {
    pid_ = pid;
    changed_.notify_all();
    lock.unlock();
    collect_output(pipe.get());
    siginfo_t ended{};
    ::waitid(P_PID, pid, &ended, WEXITED | WNOWAIT);
    lock.lock();
    ::waitpid(pid, nullptr, 0);
    status_ = ended.si_code == CLD_EXITED ? ended.si_status : 128 + ended.si_status;
  }
  changed_.notify_all();
}

void Process::collect_output(int pipe) {
  std::array<char, 4096> chunk{};
  while (true) {
    pollfd readable{.fd = pipe, .events = POLLIN};
    if (::poll(&readable, 1, 100) <= 0) {  // Its own children may hold the pipe open after it has ended.
      siginfo_t ended{};
      if (::waitid(P_PID, pid_, &ended, WEXITED | WNOWAIT | WNOHANG) != 0 || ended.si_pid != 0) return;
      continue;
    }
    const ssize_t count = ::read(pipe, chunk.data(), chunk.size());
    if (count <= 0) return;
    const std::scoped_lock lock(mutex_);
    output_.append(chunk.data(), count);
    if (output_.size() > 2 * kKeptOutput) output_.erase(0, output_.size() - kKeptOutput);
  }
}

std::string run_command(const Command& command, std::chrono::seconds limit) {
  Process process(command);
  const std::optional<int> status = process.wait(limit);
  if (status == 0) return process.output();
  const std::string outcome =
      status ? fmt::format("failed with status {}", *status) : fmt::format("took over {} s", limit.count());
  const std::string& name = command.arguments.at(command.arguments[0] == "env" ? 2 : 0);
  throw EnvironmentError(fmt::format("{} {}:\n{}", name, outcome, trim(log_tail(process.output(), 6))));
}

}  // namespace bpftrim
