#include "fusion_figures.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <fmt/core.h>

#include <chrono>
#include <nlohmann/json.hpp>

#include "fuse/sources.h"
#include "support/command.h"
#include "workload/comparison.h"
#include "workload/workload.h"

namespace bpftrim {
namespace {

constexpr int kRounds = 15;
constexpr int kRepetitions = 200'000;
constexpr int kPrograms = 32;

/// What a stage or a member does that looks at UDP packets.
constexpr const char* kParse = "PACKET(2); if (packet[12] != 8 || packet[23] != 17) return 2; trace += packet[37]";

struct TimedFusing {
  Object object;
  double seconds = 0;
  int checks_removed = 0;
};

TimedFusing run_fuse(std::vector<std::string> arguments) {
  const std::string output = scratch_file("fused.o");
  arguments.insert(arguments.begin(), "fuse");
  arguments.insert(arguments.end(), {"-o", output, "--json", "--kernel", "host", "--config", "none"});
  const auto start = std::chrono::steady_clock::now();
  const Finished finished = EngineProcess(arguments).wait();
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
  if (finished.code != 0) throw std::runtime_error(finished.err);
  const nlohmann::json report = nlohmann::json::parse(finished.out);
  return {Object::parse(read_file(output), output), time.count(), report["fusion"]["runs"][0]["checks_removed"]};
}

double nanoseconds(const Object& object) {
  const LoadedObject loaded = load_with_libbpf(object);
  return test_run_nanoseconds(loaded ? bpf_program__fd(bpf_object__find_program_by_name(loaded.get(), "p0")) : -1);
}

/// Returns how many times faster they are fused.
double report_stages(const std::string& title, StageWork work) {
  const NamedObject stages = sixteen_tail_calls(work);
  const Object fused = fused_by_command(stages);
  std::vector<double> before;
  std::vector<double> after;
  std::vector<double> factors;
  for (int round = 0; round < kRounds; ++round) {
    before.push_back(nanoseconds(stages.object));
    after.push_back(nanoseconds(fused));
    factors.push_back(before.back() / after.back());
  }
  const Interval interval = median_interval(factors);
  fmt::print("{}: {:.0f} -> {:.0f} ns, {:.1f} times faster ({:.1f} to {:.1f})\n", title, median(before), median(after),
             median(factors), interval.low, interval.high);
  fmt::print("The fused program has {} slots\n", function_named(fused, "p0").slots);
  return median(factors);
}

void report_effort(const std::string& title, const std::vector<std::string>& arguments, Scorecard& card) {
  std::vector<std::string> without_search = arguments;
  without_search.insert(without_search.end(), {"--time", "0"});
  const TimedFusing bare = run_fuse(without_search);
  const double seconds = run_fuse(arguments).seconds;
  fmt::print("{}: {:.1f} s with --time 0, and {} repeated checks are gone\n", title, bare.seconds, bare.checks_removed);
  card.add(title + ": fusing, with the proof and the default search", fmt::format("{:.1f} s", seconds), "under 10 s",
           seconds < 10);
}

}  // namespace

NamedObject sixteen_tail_calls(StageWork work) {
  const std::string decision = work == StageWork::Decide ? "if (is_closed) return 1;" : "";
  return from_c("#undef STEP\n#define STEP(number)\nvolatile int is_closed;\n" +
                stages_source(17, work == StageWork::None ? "" : decision + kParse));
}

Object fused_by_command(const NamedObject& stages) { return run_fuse({"tail-calls", stages.name}).object; }

double test_run_nanoseconds(int program) {
  const Bytes packet = plain_udp_packet();
  bpf_test_run_opts options{.sz = sizeof(bpf_test_run_opts),
                            .data_in = packet.data(),
                            .data_size_in = static_cast<std::uint32_t>(packet.size()),
                            .repeat = kRepetitions};
  if (bpf_prog_test_run_opts(program, &options) != 0) throw std::runtime_error("libbpf cannot run the stages");
  return options.duration;
}

void report_fusion(Scorecard& card) {
  if (const auto problem = host_kernel_problem()) return fmt::print("\nSkipping fuse: {}\n", *problem);
  fmt::print("\nFusing: medians of {} rounds of {} runs, with 99% intervals\n", kRounds, kRepetitions);
  const double factor = report_stages("16 tail calls between empty stages", StageWork::None);
  card.add("16 tail calls: a whole test run", fmt::format("{:.1f} times faster", factor), "5 times", factor >= 5);
  report_stages("16 tail calls between stages that parse and count", StageWork::Count);

  report_effort("32 programs joined by tail calls", {"tail-calls", from_c(stages_source(kPrograms, kParse)).name},
                card);
  std::vector<std::string> chain{"chain", "--hook", "xdp", "--same", "trace"};
  for (int i = 0; i < kPrograms; ++i) {
    chain.push_back(from_c(fmt::format("ARRAY(ports{0}, __u64); XDP(p{0}) {{ {1}; __u32 key = packet[36];"
                                       "__u64* is_closed = bpf_map_lookup_elem(&ports{0}, &key);"
                                       "return is_closed && *is_closed ? XDP_DROP : XDP_PASS; }}",
                                       i, kParse))
                        .name);
  }
  report_effort("32 objects in an XDP chain", chain, card);
}

}  // namespace bpftrim
