#pragma once

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <stdexcept>
#include <string>
#include <vector>

#include "support/descriptor.h"
#include "support/files.h"

namespace bpftrim {

struct Finished {
  /// The exit code, or 128 plus the signal.
  int code = 0;
  std::string out;
  std::string err;
  double peak_mebibytes = 0;
};

// The built `bpftrim`, running as a child process.
class EngineProcess {
 public:
  // With `terminal`, its standard error goes there and is not captured.
  explicit EngineProcess(std::vector<std::string> arguments, int terminal = -1) {
    arguments.insert(arguments.begin(), BPFTRIM_BINARY_DIR "/bpftrim");
    std::vector<char*> words;
    words.reserve(arguments.size() + 1);
    for (std::string& argument : arguments) words.push_back(argument.data());
    words.push_back(nullptr);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, out_.get(), STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, terminal >= 0 ? terminal : err_.get(), STDERR_FILENO);
    const int error = posix_spawn(&pid_, words[0], &actions, nullptr, words.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0) throw std::runtime_error("cannot start " + arguments[0]);
  }

  [[nodiscard]] pid_t pid() const { return pid_; }

  [[nodiscard]] Finished wait() const {
    int status = 0;
    rusage usage{};
    wait4(pid_, &status, 0, &usage);
    return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), text_of(out_), text_of(err_),
            static_cast<double>(usage.ru_maxrss) / 1024};
  }

 private:
  static std::string text_of(const Descriptor& file) {
    return read_text_file("/proc/self/fd/" + std::to_string(file.get()));
  }

  Descriptor out_{memfd_create("out", MFD_CLOEXEC)};
  Descriptor err_{memfd_create("err", MFD_CLOEXEC)};
  pid_t pid_ = 0;
};

}  // namespace bpftrim
