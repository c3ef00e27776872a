#include "speed.h"

#include <fmt/core.h>

#include "elf/toolchain.h"

namespace bpftrim {

void report_second_runs(const std::vector<ObjectSet>& sets, Trials& trials, Scorecard& card) {
  constexpr double kTarget = 0.1;
  fmt::print("\nA second run, with the rewrite file of a first that has converged\n");
  for (const ObjectSet& set : sets) {
    double first_seconds = 0;
    double second_seconds = 0;
    std::size_t same = 0;
    std::size_t converged = 0;
    for (const Order& order : set.orders) {
      const Delivery& first = trials.of(order);
      if (!first.run.has_converged) continue;
      ++converged;
      const Bytes steps = read_file(first.rewrites);
      const EngineRun second = first.repeat(scratch_file("second.o"));
      first_seconds += first.run.seconds;
      second_seconds += second.seconds;
      const bool is_same =
          read_file(scratch_file("second.o")) == read_file(first.result) && read_file(first.rewrites) == steps;
      same += is_same ? 1 : 0;
      if (!is_same || second.seconds > first.run.seconds * kTarget) {
        fmt::print("{}: {:.3f} s, then {:.3f} s{}\n", order.object.filename().string(), first.run.seconds,
                   second.seconds, is_same ? "" : ", with other bytes");
      }
    }
    if (converged == 0) continue;
    const double ratio = second_seconds / first_seconds;
    card.add(set.title + ", second run", fmt::format("{:.3f} of the time, {} of {} the same", ratio, same, converged),
             fmt::format("{}, all the same", kTarget), ratio <= kTarget && same == converged);
  }
}

void report_threads(const ObjectSet& set, Scorecard& card) {
  constexpr double kTarget = 1.8;
  const auto rate_with = [&](int threads) {
    const EngineRun run =
        run_engine("optimize", set.objects(), fmt::format("--time 10 --kernel none --jobs {}", threads),
                   {"-o", scratch_file("threads/")});
    const double rate = (run.enumerated_candidates + run.chain_candidates) / run.search_seconds;
    fmt::print("--jobs {}: {:.0f} proposals a second for {:.1f} s, {} -> {} slots\n", threads, rate, run.search_seconds,
               run.slots_before, run.slots_after);
    return rate;
  };
  fmt::print("\n{}, --time 10\n", set.title);
  const double alone = rate_with(1);
  const double gain = rate_with(2) / alone;
  card.add(set.title + ", proposals of 2 threads", fmt::format("{:.2f} times", gain), fmt::format("{} times", kTarget),
           gain >= kTarget);
}

void report_boots() {
  fmt::print("\nFrom the start of `stats` to its verdict, with the kernel in the cache\n");
  const Paths object{BPFTRIM_BINARY_DIR "/examples/firewall.bpf.o"};
  for (const std::string kernel : {"5.10", "6.1", "6.12"}) {
    run_engine("stats", object, "--kernel " + kernel);
    fmt::print("{}: {:.1f} s\n", kernel, run_engine("stats", object, "--kernel " + kernel).seconds);
  }
}

}  // namespace bpftrim
