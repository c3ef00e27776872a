#include "driver/watch/service.h"

#include <fmt/format.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <cstdlib>

#include "support/descriptor.h"
#include "support/text.h"

namespace bpftrim {
namespace {

/// One byte that is no UTF-8 makes node_exporter drop the whole file.
std::string metric_label(std::string_view name, std::string_view value) {
  std::string text = fmt::format("{}=\"", name);
  while (!value.empty()) {
    const Utf8Character next = first_character(value);
    if (next.code == '"' || next.code == '\\') text += '\\';
    text += !next.is_valid ? "\xef\xbf\xbd" : next.code == '\n' ? "\\n" : value.substr(0, next.bytes);
    value.remove_prefix(next.bytes);
  }
  return text + '"';
}

/// By their labels.
using MetricSeries = std::map<std::string, double>;

std::string metric_family(const std::string& watch, std::string_view name, std::string_view help,
                          const MetricSeries& series) {
  if (series.empty()) return "";
  std::string text = fmt::format("# HELP bpftrim_watch_{0} {1}\n# TYPE bpftrim_watch_{0} {2}\n", name, help,
                                 name.ends_with("_total") ? "counter" : "gauge");
  for (const auto& [labels, value] : series) {
    text += fmt::format("bpftrim_watch_{}{{{}{}{}}} {}\n", name, metric_label("watch", watch),
                        labels.empty() ? "" : ",", labels, value);
  }
  return text;
}

/// The protocol of sd_notify(3). A leading "@" stands for an abstract socket.
void notify_readiness() {
  constexpr std::string_view kMessage = "READY=1";
  const char* const setting = std::getenv("NOTIFY_SOCKET");
  const std::string_view path = setting == nullptr ? "" : setting;
  sockaddr_un address{.sun_family = AF_UNIX};
  if (path.empty() || path.size() >= sizeof address.sun_path) return;
  path.copy(address.sun_path, path.size());
  if (path.front() == '@') address.sun_path[0] = '\0';
  const Descriptor socket(::socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0));
  ::sendto(socket.get(), kMessage.data(), kMessage.size(), 0, reinterpret_cast<const sockaddr*>(&address),
           offsetof(sockaddr_un, sun_path) + path.size());
}

}  // namespace

void WatchFigures::add(const CycleReport& report, std::chrono::system_clock::time_point end) {
  last_ = report;
  last_end_ = end;
  ++cycles_[report.action];
  for (const std::string& map : report.updated) ++updates_[map];
  seconds_ += report.seconds;
}

std::string WatchFigures::text() const {
  constexpr double kNanoseconds = 1e9;
  // A counter that starts at its first event would hide that event from rate().
  MetricSeries cycles;
  for (std::size_t i = 0; i < CycleReport::kActionNames.size(); ++i) {
    const auto count = cycles_.find(static_cast<CycleReport::Action>(i));
    cycles[metric_label("action", CycleReport::kActionNames.at(i))] = count == cycles_.end() ? 0 : count->second;
  }
  MetricSeries updates;
  for (const auto& [map, count] : updates_) updates[metric_label("map", map)] += count;
  MetricSeries sites;
  MetricSeries estimates;
  for (const SpecializationReport::Site& site : last_.sites) {
    const std::string map = metric_label("map", site.map);
    ++sites[map];
    updates.try_emplace(map);
    estimates[map + R"(,code="original")"] += site.nanoseconds_before / kNanoseconds;
    estimates[map + R"(,code="running")"] += site.nanoseconds_after / kNanoseconds;
  }
  MetricSeries slots;
  for (const FusedSlot& slot : last_.fused) ++slots[metric_label("map", slot.map)];
  MetricSeries runs;
  if (last_.original_nanoseconds) runs[R"(code="original")"] = *last_.original_nanoseconds / kNanoseconds;
  if (last_.measured_nanoseconds) runs[R"(code="running")"] = *last_.measured_nanoseconds / kNanoseconds;

  std::string text;
  const auto add = [&](std::string_view name, std::string_view help, const MetricSeries& series) {
    text += metric_family(name_, name, help, series);
  };
  const auto only = [](auto value) { return MetricSeries{{"", static_cast<double>(value)}}; };
  add("cycles_total", "Cycles, by what they did.", cycles);
  add("cycle_seconds_total", "Time spent in cycles.", only(seconds_));
  add("last_cycle_timestamp_seconds", "When the last cycle ended, in Unix time.",
      only(std::chrono::duration<double>(last_end_.time_since_epoch()).count()));
  add("generation", "The number of the generation that runs, or 0 for the original.", only(last_.generation));
  add("armed", "Whether specialized code was on when the last cycle ended.", only(last_.is_armed));
  add("open_samplers", "Lookup sites whose keys are being sampled.", only(last_.open_samplers));
  add("updated_cycles_total", "Cycles that found the map updated.", updates);
  add("specialized_sites", "Lookup sites of the map that have new code.", sites);
  add("estimated_lookup_seconds", "The cost model's time for one lookup at each specialized site of the map.",
      estimates);
  add("fused_slots", "Slots of the program array whose programs the running generation holds.", slots);
  add("merged_programs", "Attached programs whose work the running generation does.", only(last_.merged.size()));
  add("foreign_programs", "Programs on the hook or in slots that no given object holds.", only(last_.foreign.size()));
  add("measured_run_seconds", "The kernel's mean time of a run, while its statistics are on.", runs);
  return text;
}

WatchService::WatchService(std::filesystem::path metrics, Warn warn)
    : metrics_(std::move(metrics)), warn_(std::move(warn)), figures_(metrics_.stem().string()) {
  if (!metrics_.empty()) require_writable(metrics_);
}

WatchService::~WatchService() {
  if (!writer_.joinable()) return;
  writer_.request_stop();
  writer_.join();
  remove_file(metrics_);
}

void WatchService::remove_file(const std::filesystem::path& metrics) {
  // A link is written through, so it is its target that goes.
  std::error_code ignored;
  const std::filesystem::path file = std::filesystem::canonical(metrics, ignored);
  if (std::filesystem::is_regular_file(file, ignored)) std::filesystem::remove(file, ignored);
}

void WatchService::observe(const CycleReport& report) {
  if (!std::exchange(is_ready_, true)) notify_readiness();
  if (metrics_.empty()) return;
  const std::scoped_lock lock(mutex_);
  figures_.add(report, std::chrono::system_clock::now());
  has_news_ = true;
  changed_.notify_one();
  // Only now are the signals blocked that end a watch, and the thread must have them blocked too.
  if (!writer_.joinable()) writer_ = std::jthread([this](const std::stop_token& stop) { keep_writing(stop); });
}

void WatchService::keep_writing(const std::stop_token& stop) {
  constexpr std::chrono::seconds kPause{1};
  bool has_failed = false;
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [&] { return has_news_; }) && !stop.stop_requested()) {
    const std::string text = figures_.text();
    has_news_ = false;
    lock.unlock();
    try {
      write_file(metrics_, text);
      has_failed = false;
    } catch (const std::exception& error) {
      // A full disk is no reason to slow the traffic.
      if (!std::exchange(has_failed, true)) warn_(error.what());
    }
    lock.lock();
    changed_.wait_for(lock, stop, kPause, [] { return false; });
  }
}

}  // namespace bpftrim
