#include "kernel/loader/time_limit.h"

#include <sys/time.h>

#include <atomic>
#include <csignal>

namespace bpftrim {
namespace {

std::atomic<bool> alarm_has_rung = false;

}  // namespace

VerifierTimeLimit::VerifierTimeLimit(std::uint32_t seconds) : is_set_(seconds != 0) {
  if (!is_set_) return;
  struct sigaction action{};
  action.sa_handler = [](int) { alarm_has_rung = true; };
  action.sa_flags = SA_RESTART;
  ::sigaction(SIGALRM, &action, nullptr);
  // It keeps ringing, in case the first ring comes just before a load.
  const itimerval timer{.it_interval = {.tv_usec = 50'000}, .it_value = {.tv_sec = seconds}};
  ::setitimer(ITIMER_REAL, &timer, nullptr);
}

VerifierTimeLimit::~VerifierTimeLimit() {
  if (!is_set_) return;
  const itimerval none{};
  ::setitimer(ITIMER_REAL, &none, nullptr);
  alarm_has_rung = false;
}

bool VerifierTimeLimit::has_passed() { return alarm_has_rung; }

}  // namespace bpftrim
