#pragma once

#include <condition_variable>
#include <thread>

#include "driver/watch/watcher.h"

// What `watch` tells a service manager and Prometheus.

namespace bpftrim {

/// The figures of all cycles so far. They name maps, and never a key or a value.
class WatchFigures {
 public:
  /// `name` becomes the label that tells several watches apart.
  explicit WatchFigures(std::string name) : name_(std::move(name)) {}

  void add(const CycleReport& report, std::chrono::system_clock::time_point end);
  /// In Prometheus's text format.
  [[nodiscard]] std::string text() const;

 private:
  std::string name_;
  CycleReport last_;
  std::chrono::system_clock::time_point last_end_;
  std::map<CycleReport::Action, double> cycles_;
  std::map<std::string, double> updates_;
  double seconds_ = 0;
};

/// Keeps a file of the figures for node_exporter's textfile collector, and tells systemd when the first cycle is over.
/// A thread of its own writes the file, since the guard stays off while a cycle waits for a disk.
class WatchService {
 public:
  using Warn = std::function<void(const std::string&)>;

  /// There is no file if `metrics` is empty. Throws InputError if it cannot be written. `warn` is called on any thread.
  WatchService(std::filesystem::path metrics, Warn warn);
  WatchService(const WatchService&) = delete;
  WatchService& operator=(const WatchService&) = delete;
  /// Removes the file that it wrote, so that old figures do not pass for current ones.
  ~WatchService();

  void observe(const CycleReport& report);

  /// For the file of a watch that was killed.
  static void remove_file(const std::filesystem::path& metrics);

 private:
  void keep_writing(const std::stop_token& stop);

  const std::filesystem::path metrics_;
  const Warn warn_;
  bool is_ready_ = false;

  std::mutex mutex_;
  std::condition_variable_any changed_;
  WatchFigures figures_;
  bool has_news_ = false;
  std::jthread writer_;
};

}  // namespace bpftrim
