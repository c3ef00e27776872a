#pragma once

#include <sys/types.h>

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <filesystem>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

namespace bpftrim {

/// Tells, whenever a wait for a guest begins, the time by which it must end. Without one, only the usual limits hold.
using Patience = std::function<std::chrono::steady_clock::time_point()>;

/// `limit`, or the whole seconds that `patience` leaves if those are fewer.
inline std::chrono::seconds shortened(std::chrono::seconds limit, const Patience& patience) {
  if (!patience) return limit;
  const auto left = std::chrono::floor<std::chrono::seconds>(patience() - std::chrono::steady_clock::now());
  return std::clamp(left, std::chrono::seconds::zero(), limit);
}

struct Command {
  /// The first is looked for on PATH.
  std::vector<std::string> arguments;
  /// Descriptors that stay open in the child, under the same numbers.
  std::vector<int> inherited;
  /// Whether to keep it out of reach of signals that are sent to this process's group, such as Ctrl-C.
  bool detached = false;
  /// Where it runs, if not here.
  std::filesystem::path directory;
};

/// Empty if it is not set.
std::string_view environment_variable(const char* name);

std::optional<std::filesystem::path> find_program(const std::string& name);

/// A child that outlives neither this object nor this process, however that ends.
class Process {
 public:
  /// Throws EnvironmentError if the program is not installed.
  explicit Process(const Command& command);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  /// Its status as a shell gives it, or nothing if it still runs after `limit`.
  std::optional<int> wait(std::chrono::milliseconds limit);
  /// Kills it and waits until it is gone.
  void stop();
  /// The end of what it has written to standard output and standard error.
  [[nodiscard]] std::string output() const;

 private:
  void supervise(const std::filesystem::path& program, const Command& command);
  void collect_output(int pipe);

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  /// Zero until it has started. It is not reused before `status_` is set.
  pid_t pid_ = 0;
  std::optional<int> status_;
  std::string output_;
  std::thread parent_;
};

/// Runs a command to its end and returns its output. Throws EnvironmentError, with the end of that, if it fails.
std::string run_command(const Command& command, std::chrono::seconds limit);

}  // namespace bpftrim
