#include "specialize_figures.h"

#include <fmt/format.h>

#include "../../examples/specialize/nat.h"
#include "driver/specialize/inputs.h"
#include "elf/toolchain.h"
#include "engine.h"
#include "passes/specialize/manifest.h"
#include "workload/comparison.h"
#include "workload/deployments.h"
#include "workload/examples.h"
#include "workload/sample_files.h"

namespace bpftrim {
namespace {

constexpr std::uint32_t kProfileSeed = 1;
constexpr std::uint32_t kTimingSeed = 2;
constexpr std::size_t kTimedPackets = 4096;
constexpr TimeLimit kTrafficRounds{.time = std::chrono::seconds(0), .fewest_rounds = 40};
/// `watch` takes one sample in so many lookups at 130,000 packets a second, and at two million.
constexpr std::array<std::uint32_t, 2> kOneSampleIn{64, 1024};
constexpr double kMostLossPercent = 3;
constexpr double kMostSamplingPercent = 5;

Workload workload_of(const Deployment& deployment, const std::vector<Bytes>& trace) {
  Workload workload{.entries = deployment.entries};
  for (const Bytes& packet : trace) workload.packets.push_back({packet});
  return workload;
}

Object optimized(const Object& object) {
  const std::string output = scratch_file("optimized.o");
  run_engine("optimize", {saved("unoptimized.o", object.bytes())}, "--time 5 --kernel host --config none",
             {"-o", output});
  return Object::parse(read_file(output), output);
}

/// A version's time is taken to be the first one's plus the median of its differences from that, round by round.
class PairedTimes {
 public:
  /// Throws unless all versions give the results of the first.
  PairedTimes(Kernel& kernel, const std::vector<Object>& versions, const Workload& workload) {
    std::vector<Contestant> contestants;
    for (const Object& version : versions) {
      contestants.push_back({version, 0});
      if (const auto map = mismatched_map(version, workload.entries))
        throw std::runtime_error("a version is specialized for other contents of " + *map);
      if (const auto how = compare_results(kernel, contestants.front(), contestants.back(), workload))
        throw std::runtime_error(fmt::format("version {} gives other results: {}", contestants.size(), *how));
    }
    versions_ = compare_times(kernel, contestants, workload, kTrafficRounds).versions;
  }

  [[nodiscard]] double of(std::size_t version) const { return first() + versions_[version].difference.nanoseconds; }
  [[nodiscard]] double factor(std::size_t version) const { return first() / of(version); }
  [[nodiscard]] double extra_percent(std::size_t version) const { return -cut_of(first(), of(version)); }

  [[nodiscard]] std::string factor_text(std::size_t version) const {
    const auto [low, high] = versions_[version].difference.interval;
    return fmt::format("{:.2f} times ({:.2f} to {:.2f})", factor(version), first() / (first() + high),
                       first() / (first() + low));
  }
  [[nodiscard]] std::string change_text(std::size_t version) const {
    const auto [low, high] = versions_[version].difference.interval;
    return fmt::format("{} ({} to {})", percent_change(first(), of(version)), percent_change(first(), first() + low),
                       percent_change(first(), first() + high));
  }

 private:
  [[nodiscard]] double first() const { return versions_.front().nanoseconds; }

  std::vector<Comparison::Version> versions_;
};

/// One example under one kind of traffic.
class SpecializedExample {
 public:
  SpecializedExample(std::string title, const Deployment& deployment, const std::vector<Bytes>& profiled,
                     const std::vector<Bytes>& timed)
      : title_(std::move(title)),
        specializer_(compiled_example(deployment.example)),
        given_(
            read_specialization(specializer_, {.maps = saved_dumps("bench", deployment.tables, deployment.entries)})),
        workload_(workload_of(deployment, timed)) {
    given_.traffic = profile_traffic(specializer_, given_, {0}, workload_of(deployment, profiled), *kernel_);
    const SpecializedObject result = specializer_.specialize(given_);
    print_sites(result.report);
    specialized_ = optimized(result.object);
  }

  void report_gain(double target, Scorecard& card) {
    const PairedTimes times = time_versions();
    card.add(title_ + ": specialized", times.factor_text(kArmed), fmt::format("{} times", target),
             times.factor(kArmed) >= target);
  }

  void report_loss(Scorecard& card) {
    const PairedTimes times = time_versions();
    card.add(title_ + ": specialized", times.change_text(kArmed), fmt::format("at most +{}%", kMostLossPercent),
             times.extra_percent(kArmed) <= kMostLossPercent);
  }

  void report_sampling(Scorecard& card) {
    Specialization sampling = given_;
    sampling.sampled = specializer_.sites_to_sample(given_);
    const SpecializedObject result = specializer_.specialize(sampling);
    if (result.samplers.empty()) return fmt::print("No site needs a sampler\n");
    const Object sampled = optimized(result.object);
    std::vector<Object> versions{armed(*specialized_), armed(sampled)};
    std::vector<std::string> states{"none", "closed"};
    for (const std::uint32_t one_in : kOneSampleIn) {
      std::map<std::uint32_t, std::uint32_t> gates;
      for (const Sampler& sampler : result.samplers) gates[sampler.rate_offset] = kSampleAll / one_in;
      versions.push_back(armed(sampled, gates));
      states.push_back(fmt::format("1 in {}", one_in));
    }
    const PairedTimes times(*kernel_, versions, workload_);
    fmt::print("Samplers at {} sites: {:.1f} ns without\n", result.samplers.size(), times.of(0));
    for (std::size_t version = 1; version < versions.size(); ++version) {
      card.add(fmt::format("{}: samplers, {}", title_, states[version]), times.change_text(version),
               fmt::format("at most +{}%", kMostSamplingPercent), times.extra_percent(version) <= kMostSamplingPercent);
    }
  }

 private:
  static constexpr std::size_t kOptimized = 1, kArmed = 2, kGuardOff = 3;

  void print_sites(const SpecializationReport& report) const {
    Table rows({"map", "source", "passes", ">keys", ">answered"});
    for (const SpecializationReport::Site& site : report.sites) {
      std::vector<std::string_view> passes;
      for (const SitePass pass : site.passes) passes.push_back(to_text(pass));
      rows.add({site.map, site.source, passes.empty() ? site.reason : fmt::to_string(fmt::join(passes, ", ")),
                std::to_string(site.keys), fmt::format("{:.0f}%", 100 * site.answered)});
    }
    fmt::print("\n{}\n{}", title_, rows.text());
  }

  PairedTimes time_versions() {
    const Object& compiled = specializer_.object();
    PairedTimes times(*kernel_, {compiled, optimized(compiled), armed(*specialized_), *specialized_}, workload_);
    fmt::print("{:.1f} ns as compiled, {:.1f} optimized, {:.1f} specialized: {:.2f} times as fast as optimized\n",
               times.of(0), times.of(kOptimized), times.of(kArmed), times.of(kOptimized) / times.of(kArmed));
    fmt::print("With the guard off: {:.1f} ns, {}\n", times.of(kGuardOff), times.change_text(kGuardOff));
    return times;
  }

  std::string title_;
  std::unique_ptr<Kernel> kernel_ = open_kernel("host");
  Specializer specializer_;
  Specialization given_;
  Workload workload_;
  std::optional<Object> specialized_;
};

}  // namespace

void report_specialization(Scorecard& card) {
  if (const auto problem = host_kernel_problem()) return fmt::print("\nSkipping specialize: {}\n", *problem);
  fmt::print("\nSpecializing: medians of {} rounds, less an empty program's time, with 99% intervals\n",
             kTrafficRounds.fewest_rounds);
  for (const auto& [deployment, target] :
       {std::pair(deployed_router(), 3.0), std::pair(deployed_firewall(), 1.8), std::pair(deployed_balancer(), 1.8)}) {
    SpecializedExample skewed(deployment.example + ", skewed traffic", deployment,
                              skewed_trace(deployment, kMostProfiledPackets, kProfileSeed),
                              skewed_trace(deployment, kTimedPackets, kTimingSeed));
    skewed.report_gain(target, card);
    skewed.report_sampling(card);
    SpecializedExample(deployment.example + ", uniform traffic", deployment,
                       uniform_trace(deployment, kMostProfiledPackets, kProfileSeed),
                       uniform_trace(deployment, kTimedPackets, kTimingSeed))
        .report_loss(card);
  }
  // Twice as many flows as its tables hold, so each is forgotten before the timing replays it.
  SpecializedExample("nat, new flows", deployed_nat(), trace_of_new_flows(kMostProfiledPackets, kProfileSeed),
                     trace_of_new_flows(std::size_t{4} * NAT_MAX_FLOWS, kTimingSeed))
      .report_loss(card);
}

}  // namespace bpftrim
