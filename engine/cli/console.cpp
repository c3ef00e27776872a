#include <fmt/core.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdio>

#include "cli/command_line.h"
#include "support/error.h"
#include "support/text.h"

namespace bpftrim {
namespace {

constexpr std::string_view kClearLine = "\r\033[K";

std::atomic<bool> interrupted = false;

void handle_with(void (*handler)(int)) {
  struct sigaction action{};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART | SA_RESETHAND;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
}

/// While one lives, the first SIGINT or SIGTERM only asks for the search to end, and a second one ends the process.
/// On a terminal it also keeps a line of progress up to date.
class SearchDisplay {
 public:
  explicit SearchDisplay(double budget_seconds) : budget_seconds_(budget_seconds) {
    handle_with([](int) { interrupted = true; });
  }
  SearchDisplay(const SearchDisplay&) = delete;
  SearchDisplay& operator=(const SearchDisplay&) = delete;
  ~SearchDisplay() {
    handle_with(SIG_DFL);
    if (!shown_.empty()) fmt::print(stderr, kClearLine);
  }

  /// Returns whether the user has interrupted.
  bool observe(const ProgressNote& note) {
    if (shows_progress_) {
      std::string line = fmt::format("{:.0f} of {:g} s, {} -> {} slots, {}{}", note.seconds, budget_seconds_,
                                     note.slots_before, note.slots_now, interrupted ? "interrupted, " : "", note.phase);
      if (line != shown_) fmt::print(stderr, "{}{}", kClearLine, line);
      shown_ = std::move(line);
    }
    return interrupted;
  }

 private:
  double budget_seconds_;
  bool shows_progress_ = isatty(STDERR_FILENO) != 0;
  std::string shown_;
};

Observer display_search(double seconds) {
  return
      [display = std::make_shared<SearchDisplay>(seconds)](const ProgressNote& note) { return display->observe(note); };
}

/// One line that is kept up to date on a terminal. A log gets a line now and then, so a short run leaves none.
class StatusDisplay {
 public:
  StatusDisplay() = default;
  StatusDisplay(const StatusDisplay&) = delete;
  StatusDisplay& operator=(const StatusDisplay&) = delete;
  ~StatusDisplay() {
    if (is_terminal_) std::fputs(std::string(kClearLine).c_str(), stderr);
  }

  void show(const std::string& status) {
    constexpr std::chrono::seconds kLogInterval{15};
    constexpr std::size_t kColumns = 79;
    const auto seconds = std::chrono::floor<std::chrono::seconds>(std::chrono::steady_clock::now() - start_);
    const std::string line = printable(fmt::format("{} s, {}", seconds.count(), status));
    if (is_terminal_) {
      std::fputs(fmt::format("{}{}", kClearLine, terminal_text(line.substr(0, kColumns))).c_str(), stderr);
    } else if (seconds >= logged_ + kLogInterval) {
      logged_ = seconds;
      warn(line);
    }
  }

 private:
  bool is_terminal_ = isatty(STDERR_FILENO) != 0;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::chrono::seconds logged_{};
};

StatusLine display_status() {
  return [display = std::make_shared<StatusDisplay>()](const std::string& status) { display->show(status); };
}

}  // namespace

// Unlike `fmt::print`, this does not throw if the log's disk is full.
void warn(std::string_view message) {
  std::fputs(terminal_text(fmt::format("bpftrim: {}\n", printable(message))).c_str(), stderr);
}

void Console::show(std::string_view text) const {
  std::fputs((json ? terminal_json(text) : terminal_text(text)).c_str(), stdout);
}

void Console::publish(const std::string& json_text, const std::string& table) const {
  if (!report.empty()) write_file(report, json_text);
  show(json ? json_text : table);
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
    throw EnvironmentError("standard output cannot be written: " + std::generic_category().message(errno));
}

Frontend Console::frontend(const FileUses& more) const {
  FileUses reports{{report, "the report"}};
  reports.insert(reports.end(), more.begin(), more.end());
  std::erase_if(reports, [](const FileUse& file) { return file.path.empty() || file.path == "-"; });
  return {warn, display_search, std::move(reports), display_status};
}

}  // namespace bpftrim
