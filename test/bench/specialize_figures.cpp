#include "specialize_figures.h"

#include <fmt/format.h>

#include "../../examples/specialize/nat.h"
#include "data_planes.h"
#include "driver/specialize/inputs.h"
#include "elf/toolchain.h"
#include "engine.h"
#include "passes/specialize/manifest.h"
#include "proof/specialize/snapshot_model.h"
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
/// A thirtieth of a table of 2,000 connections.
constexpr std::uint32_t kKatranSlack = 64;
constexpr double kMostLossPercent = 3;
constexpr double kMostSamplingPercent = 5;

Workload workload_of(const Deployment& deployment, const std::vector<Bytes>& trace) {
  Workload workload{.entries = deployment.entries};
  for (const Bytes& packet : trace) workload.packets.push_back({packet});
  return workload;
}

std::size_t program_of(const Object& object) {
  return std::ranges::find_if(object.functions(), &Function::is_program) - object.functions().begin();
}

Object optimized(const Object& object, const std::string& flags) {
  const std::string output = scratch_file("optimized.o");
  run_engine("optimize", {saved("unoptimized.o", object.bytes())}, "--time 5 --kernel host --config none" + flags,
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
      contestants.push_back({version, program_of(version)});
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
      : SpecializedExample(std::move(title), compiled_example(deployment.example), deployment, profiled, timed, {}) {}

  /// `flags` are for the optimizer. Every map is vouched for, and has this slack.
  SpecializedExample(std::string title, const Object& object, const Deployment& deployment,
                     const std::vector<Bytes>& profiled, const std::vector<Bytes>& timed, std::string flags,
                     std::uint32_t slack = 0)
      : title_(std::move(title)),
        flags_(std::move(flags)),
        specializer_(object),
        workload_(workload_of(deployment, timed)) {
    for (const std::string& map : deployment.tables) {
      Snapshot& snapshot = given_.snapshots.emplace_back(Snapshot{.map = map, .is_vouched = true, .slack = slack});
      for (const MapEntry& entry : deployment.entries) {
        if (entry.map == map) snapshot.entries.emplace(entry.key, entry.value);
      }
    }
    given_.traffic =
        profile_traffic(specializer_, given_, {program_of(object)}, workload_of(deployment, profiled), *kernel_);
    drop_unread_elements();
    const auto obstacle = [&](const Object& result) {
      const LoadResult verdict = kernel_->load(result, {program_of(result)}).front();
      return verdict.loaded ? std::nullopt : std::optional(verdict.reason);
    };
    const SpecializedObject result = fit_specialization(specializer_, given_, obstacle).result;
    print_sites(result.report);
    specialized_ = optimized(result.object, flags_);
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
    const Object sampled = optimized(result.object, flags_);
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

  /// To fill Katran's rings for each sample would take minutes, and elements that no packet reads take no time.
  void drop_unread_elements() {
    const std::size_t program = program_of(specializer_.object());
    for (const MapUse& use : specializer_.uses()) {
      if (!is_large_array(use.definition) ||
          std::ranges::count(given_.snapshots, use.definition.name, &Snapshot::map) == 0)
        continue;
      KeyCounts read;
      for (auto traffic : {given_.traffic, profile_traffic(specializer_, given_, {program}, workload_, *kernel_)}) {
        for (const AccessSite& site : use.sites) read.merge(traffic[site.id]);
      }
      std::erase_if(workload_.entries, [&](const MapEntry& entry) {
        return entry.map == use.definition.name && !read.contains(entry.key);
      });
    }
  }

  void print_sites(const SpecializationReport& report) const {
    Table rows({"map", "source", "passes", ">keys", ">answered"});
    for (const SpecializationReport::Site& site : report.sites) {
      if (site.passes.empty() && !given_.traffic.contains(site.id)) continue;
      std::vector<std::string_view> passes;
      for (const SitePass pass : site.passes) passes.push_back(to_text(pass));
      rows.add({site.map, site.source, passes.empty() ? site.reason : fmt::to_string(fmt::join(passes, ", ")),
                std::to_string(site.keys), fmt::format("{:.0f}%", 100 * site.answered)});
    }
    fmt::print("\n{}\n{}", title_, rows.text());
  }

  PairedTimes time_versions() {
    const Object& compiled = specializer_.object();
    PairedTimes times(*kernel_, {compiled, optimized(compiled, flags_), armed(*specialized_), *specialized_},
                      workload_);
    fmt::print("{:.1f} ns as compiled, {:.1f} optimized, {:.1f} specialized: {:.2f} times as fast as optimized\n",
               times.of(0), times.of(kOptimized), times.of(kArmed), times.of(kOptimized) / times.of(kArmed));
    fmt::print("With the guard off: {:.1f} ns, {}\n", times.of(kGuardOff), times.change_text(kGuardOff));
    return times;
  }

  std::string title_;
  std::string flags_;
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

void report_specialized_katran(const std::filesystem::path& path, Scorecard& card) {
  if (const auto problem = host_kernel_problem()) return fmt::print("\nSkipping Katran: {}\n", *problem);
  const Object object = Object::parse(read_file(path), path);
  const Deployment katran = deployed_katran(object);
  const auto under = [&](const std::string& traffic, auto trace, std::uint32_t slack = 0) {
    return SpecializedExample(fmt::format("Katran's {}, {}", path.filename().string(), traffic), object, katran,
                              trace(katran, kMostProfiledPackets, kProfileSeed),
                              trace(katran, kTimedPackets, kTimingSeed), " --goal latency", slack);
  };
  under("skewed traffic", skewed_trace).report_gain(2, card);
  under("uniform traffic", uniform_trace).report_loss(card);
  under("new flows", katran_new_flows).report_loss(card);
  under("skewed among new flows", katran_churn).report_loss(card);
  under("skewed among new flows, with slack", katran_churn, kKatranSlack).report_loss(card);
}

}  // namespace bpftrim
