#include "cli/terminal.h"

#include <fmt/core.h>
#include <unistd.h>

#include <atomic>
#include <csignal>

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

}  // namespace

Terminal::Terminal(double budget_seconds)
    : budget_seconds_(budget_seconds), shows_progress_(isatty(STDERR_FILENO) != 0) {
  handle_with([](int) { interrupted = true; });
}

Terminal::~Terminal() {
  handle_with(SIG_DFL);
  if (!shown_.empty()) fmt::print(stderr, kClearLine);
}

bool Terminal::observe(const ProgressNote& note) {
  if (shows_progress_) {
    std::string line = fmt::format("{:.0f} of {:g} s, {} -> {} slots, {}{}", note.seconds, budget_seconds_,
                                   note.slots_before, note.slots_now, interrupted ? "interrupted, " : "", note.phase);
    if (line != shown_) fmt::print(stderr, "{}{}", kClearLine, line);
    shown_ = std::move(line);
  }
  return interrupted;
}

}  // namespace bpftrim
