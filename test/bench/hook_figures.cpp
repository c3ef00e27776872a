// On this machine's kernel, programs are attached only to tcx in a network namespace of their own. Tracepoints and
// cgroups concern the whole machine, so they are attached only in a guest, and timed only where KVM runs it.

#include "hook_figures.h"

#include <bpf/libbpf.h>
#include <fmt/core.h>

#include <chrono>
#include <functional>

#include "fuse/sources.h"
#include "hooks/hook_guest.h"
#include "kernel/loader/syscalls.h"
#include "support/command.h"
#include "workload/comparison.h"
#include "workload/workload.h"

namespace bpftrim {
namespace {

constexpr int kMembers = 20;
constexpr int kHookRounds = 15;

using ObjectFiles = std::vector<std::filesystem::path>;
/// The nanoseconds of one event that meets these programs.
using Stopwatch = std::function<double(const ObjectFiles&)>;

struct TimedHook {
  std::string hook;
  std::string section;
  /// What each member checks before it counts the event.
  std::string check;
  /// The result that lets the event pass.
  int passes = 0;
};

const TimedHook kTcx{"tcx", "tc",
                     "__u8* packet = (void*)(long)ctx->data;"
                     "if (packet + 42 > (__u8*)(long)ctx->data_end || packet[23] != 17) return -1",
                     -1};
const TimedHook kCgroup{"cgroup", "cgroup_skb/egress", "if (ctx->protocol != 8) return 1", 1};
const TimedHook kTracepoint{"tracepoint", "tp/syscalls/sys_enter_getppid", "", 1};

struct Contenders {
  ObjectFiles members;
  std::filesystem::path fused;
  /// Only returns.
  std::filesystem::path empty;
};

Contenders contenders_for(const TimedHook& hook) {
  const auto program = [&](int number, const std::string& work) {
    return from_c(fmt::format("ARRAY(counts{0}, __u64); SKB(\"{1}\", p{0}) {{ {2}; return {3}; }}", number,
                              hook.section, work, hook.passes))
        .name;
  };
  Contenders contenders{.fused = scratch_file(hook.hook + ".o"), .empty = program(0, "")};
  std::vector<std::string> words{"fuse",     "chain", "--hook",   hook.hook, "--same", "trace",
                                 "--kernel", "host",  "--config", "none",    "-o",     contenders.fused};
  for (int i = 0; i < kMembers; ++i) {
    words.push_back(program(i, fmt::format("{}; __u32 key = 0; __u64* count = bpf_map_lookup_elem(&counts{}, &key);"
                                           "if (count) ++*count",
                                           hook.check, i)));
    contenders.members.emplace_back(words.back());
  }
  if (const Finished finished = EngineProcess(words).wait(); finished.code != 0) throw std::runtime_error(finished.err);
  return contenders;
}

/// Prints the times, and returns the figure for the scorecard.
std::string compare(const std::string& title, const Contenders& contenders, const Stopwatch& time) {
  std::vector<double> empty;
  std::vector<double> chain;
  std::vector<double> fused;
  for (int round = 0; round < kHookRounds; ++round) {
    empty.push_back(time({contenders.empty}));
    if (round % 2 == 0) chain.push_back(time(contenders.members));
    fused.push_back(time({contenders.fused}));
    if (round % 2 != 0) chain.push_back(time(contenders.members));
  }
  const Difference change = paired_difference(chain, fused);
  fmt::print("{}: {:.0f} -> {:.0f} ns, a change of {:+.0f} ({:+.0f} to {:+.0f}); {:.0f} ns with one empty program\n",
             title, median(chain), median(fused), change.nanoseconds, change.interval.low, change.interval.high,
             median(empty));
  if (!change.is_measurable) return "no measurable change";
  return fmt::format("{:.2f} times as fast", median(chain) / median(fused));
}

double time_on_tcx(const ObjectFiles& files) {
  Command command{{kHookRig}};
  command.arguments.insert(command.arguments.end(), files.begin(), files.end());
  return std::stod(run_command(command, std::chrono::seconds(60)));
}

/// By this process's clock, since the kernel's mean is in whole nanoseconds.
double time_test_run(const std::filesystem::path& file) {
  constexpr int kRepetitions = 500'000;
  const LoadedObject loaded = load_with_libbpf(Object::parse(read_file(file), file));
  if (!loaded) throw std::runtime_error("libbpf cannot load " + file.string());
  const Descriptor program(::dup(bpf_program__fd(bpf_object__next_program(loaded.get(), nullptr))));
  const CpuPin pin;
  const auto start = std::chrono::steady_clock::now();
  execute(program, {plain_udp_packet()}, kRepetitions);
  return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count() / kRepetitions;
}

/// An estimate: the sum of the test runs, less that of the empty program for all but one. So it leaves out the
/// kernel's calls from member to member, which fusing removes.
void report_test_runs(const Contenders& contenders) {
  compare("cgroup_skb, estimated from test runs, without the calls between members", contenders,
          [&](const ObjectFiles& files) {
            double sum = time_test_run(files.front());
            for (std::size_t i = 1; i < files.size(); ++i)
              sum += time_test_run(files[i]) - time_test_run(contenders.empty);
            return sum;
          });
}

void report_in_guest(const Contenders& cgroup, Scorecard& card) {
  if (!find_program("qemu-system-x86_64")) return fmt::print("Skipping attached cgroups and tracepoints: no QEMU\n");
  HookGuest guest;
  if (guest.is_emulated()) return fmt::print("Skipping attached cgroups and tracepoints: KVM does not run the guest\n");
  const auto report = [&](const std::string& title, const std::string& place, const Contenders& contenders) {
    const auto time = [&](const ObjectFiles& files) { return std::stod(guest.ask("time " + place, files)); };
    card.add(title, compare(title, contenders, time), "measured", true);
  };
  report("20 cgroup_skb programs under KVM: a datagram sent and received", "cgroup/egress", cgroup);
  report("20 tracepoint programs under KVM: a getppid", "tracepoint/call", contenders_for(kTracepoint));
}

}  // namespace

void report_hooks(Scorecard& card) {
  if (const auto problem = host_kernel_problem()) return fmt::print("\nSkipping hooks: {}\n", *problem);
  if (!std::filesystem::exists(kHookRig)) return fmt::print("\nSkipping hooks: it needs libxdp-dev\n");
  fmt::print("\n{} programs that count, apart and fused: medians of {} rounds, with 99% intervals\n", kMembers,
             kHookRounds);
  const std::string title = "20 tcx programs, attached: a datagram sent and received";
  try {
    card.add(title, compare(title, contenders_for(kTcx), time_on_tcx), "measured", true);
  } catch (const EnvironmentError& error) {
    fmt::print("Skipping tcx, which needs Linux 6.6 and CAP_SYS_ADMIN: {}\n", error.what());
  }
  const Contenders cgroup = contenders_for(kCgroup);
  report_test_runs(cgroup);
  report_in_guest(cgroup, card);
}

}  // namespace bpftrim
