#include "seccomp_figures.h"

#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#include <chrono>
#include <functional>

#include "elf/toolchain.h"
#include "seccomp/rig/policies.h"
#include "seccomp/rig/sandbox.h"
#include "support/command.h"
#include "workload/comparison.h"

namespace bpftrim {
namespace {

namespace fs = std::filesystem;
using Chain = std::vector<Filter>;
/// The time of a call under each contestant, in one round.
using Round = std::vector<double>;

constexpr int kFilterRounds = 41;

struct TimedFusion {
  Chain result;
  double seconds = 0;
};

/// Runs the command as a user would.
TimedFusion fuse_files(const Chain& chain) {
  const fs::path output = scratch_file("fused.bpf");
  std::vector<std::string> words{"fuse", "seccomp", "-o", output};
  std::size_t instructions = 0;
  for (const Filter& filter : chain) {
    words.push_back(scratch_file(fmt::format("{}.bpf", words.size())));
    write_file(words.back(), filter_bytes(filter));
    instructions += filter.size();
  }
  const auto start = std::chrono::steady_clock::now();
  const Finished finished = EngineProcess(words).wait();
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
  if (finished.code != 0) throw std::runtime_error(finished.err);
  const Chain result{parse_filter(read_file(output), output.string())};
  fmt::print("  {} instructions become {} in {:.2f} s, proof included\n", instructions, result[0].size(), time.count());
  return {result, time.count()};
}

std::vector<Round> race(const std::vector<Chain>& contestants, const std::vector<SeccompCall>& calls) {
  std::vector<Round> rounds(kFilterRounds, Round(contestants.size()));
  for (std::size_t round = 0; round < rounds.size(); ++round) {
    for (std::size_t turn = 0; turn < contestants.size(); ++turn) {
      const std::size_t who = (round + turn) % contestants.size();
      rounds[round][who] = nanoseconds_per_call(contestants[who], calls);
    }
  }
  return rounds;
}

double print_median(const std::string& title, const std::vector<Round>& rounds,
                    const std::function<double(const Round&)>& figure) {
  std::vector<double> samples(rounds.size());
  std::ranges::transform(rounds, samples.begin(), figure);
  const Interval interval = median_interval(samples);
  fmt::print("  {}: {:.1f} ({:.1f} to {:.1f})\n", title, median(samples), interval.low, interval.high);
  return median(samples);
}

void report_service(Scorecard& card) {
  fmt::print("19 filters like systemd's\n");
  const Chain chain = service_filters();
  const Chain result = fuse_files(chain).result;
  // The filters look at the arguments of each, and allow it. The kernel then finds nothing to do, or a bad argument.
  const std::vector<SeccompCall> uncached{{SYS_mmap, 0, 0, 0, 0, 0, 0, 0, PROT_READ, 0, MAP_PRIVATE | MAP_ANONYMOUS},
                                          {SYS_mprotect, 0, 0, 0, 0, 0, 0, 0, PROT_READ},
                                          {SYS_socket, 0, 0, 0, AF_INET, 0, ~0U},
                                          {SYS_sched_setscheduler},
                                          {SYS_shmat, 0, 0, 0, ~0U},
                                          {SYS_unshare}};
  // Under this one, a call takes the kernel's way into seccomp and runs no filter.
  const Chain all_cached{empty_filter(SECCOMP_RET_ALLOW, false)};
  const std::vector<Round> rounds = race({chain, result, all_cached}, uncached);
  print_median("ns in the stacked filters, for a call that is not cached", rounds, [](auto& t) { return t[0] - t[2]; });
  print_median("ns in the fused filter", rounds, [](auto& t) { return t[1] - t[2]; });
  const double cut = print_median("% less", rounds, [](auto& t) { return cut_of(t[0] - t[2], t[1] - t[2]); });
  print_median("ns more for a cached call when fused", race({chain, result}, {{SYS_getppid}}),
               [](auto& t) { return t[1] - t[0]; });
  card.add("19 seccomp filters: time in the filters", fmt::format("{:.1f}% less", cut), "90% less", cut >= 90);
}

void report_long_chain(Scorecard& card) {
  fmt::print("160 filters that each refuse another call for one value\n");
  const Chain chain = one_value_filters(160);
  const TimedFusion fusion = fuse_files(chain);
  const std::vector<Round> rounds = race({chain, fusion.result, {chain[SYS_getppid]}}, {{SYS_getppid}});
  print_median("ns for a filtered call, stacked", rounds, [](auto& t) { return t[0]; });
  print_median("ns fused", rounds, [](auto& t) { return t[1]; });
  print_median("ns under its own filter alone", rounds, [](auto& t) { return t[2]; });
  const double more = print_median("% more when fused", rounds, [](auto& t) { return -cut_of(t[2], t[1]); });
  card.add("160 seccomp filters: a filtered call, against one filter", fmt::format("{:+.1f}%", more), "within 15%",
           more <= 15);
  card.add("160 seccomp filters: fusing, with the proof", fmt::format("{:.1f} s", fusion.seconds), "under 10 s",
           fusion.seconds < 10);
}

}  // namespace

void report_seccomp(Scorecard& card) {
  if (!has_sandbox()) return fmt::print("\nSkipping seccomp: it needs x86-64, and permission to install filters\n");
  fmt::print("\nSeccomp: medians of {} rounds, with their 99% intervals\n", kFilterRounds);
  report_service(card);
  report_long_chain(card);
}

}  // namespace bpftrim
