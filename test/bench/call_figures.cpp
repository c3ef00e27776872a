#include "call_figures.h"

#include <fmt/format.h>
#include <linux/bpf.h>

#include <algorithm>
#include <set>

#include "formats/config/config.h"
#include "workload/runs.h"
#include "workload/sample_files.h"

namespace bpftrim {
namespace {

constexpr int kDataPlaneSeconds = 60;
constexpr int kTracerSeconds = 10;

Object object_at(const std::filesystem::path& path) { return Object::parse(read_file(path), path); }

Order for_latency(Order order, const std::string& more = "") {
  order.flags = "--goal latency --kernel host" + more;
  return order;
}

std::string saved_capture(const std::string& name, const std::vector<TestInput>& inputs) {
  std::vector<Bytes> packets;
  packets.reserve(inputs.size());
  for (const TestInput& input : inputs) packets.push_back(input.packet);
  return saved(name + ".pcap", pcap_of(packets));
}

TimeFigures time_of_program(const Delivery& delivery, const std::string& program, std::vector<std::string> flags = {}) {
  flags.insert(flags.end(), {"--kernel", "host", "--program", program});
  if (!delivery.order.config.empty()) flags.insert(flags.end(), {"--config", delivery.order.config});
  const TimeFigures time = run_bench(delivery.order.object, delivery.result, flags).at(0);
  if (!time.obstacle.empty()) throw std::runtime_error(fmt::format("{} is not timed: {}", program, time.obstacle));
  if (!time.same_results) throw std::runtime_error(fmt::format("the faster {} gives other results", program));
  return time;
}

/// Throws unless the flow comes out of both versions as it should.
TimeFigures time_of_flow(const Delivery& delivery, Workload workload, const Flow& flow) {
  workload.packets = {{flow.packet}};
  const std::filesystem::path& config = delivery.order.config;
  const LoadSetup setup = config.empty() ? LoadSetup{} : read_config(config).setups.front().setup;
  for (const std::filesystem::path& path : {delivery.order.object, delivery.result}) {
    const Object object = object_at(path);
    const Contestant version{object, index_of(object, flow.program), setup};
    const TestRun run = open_kernel("host")->run_trial(object, version.program, trial_for(version, workload), setup);
    if (!flow.comes_out_as(run.outputs.at(0)))
      throw std::runtime_error(fmt::format("{}: the flow \"{}\" misses its path", path.string(), flow.name));
  }
  return time_of_program(delivery, flow.program, flags_for(workload, "flow"));
}

/// Prints its rows, and has the means of their cuts.
class TimesTable {
 public:
  void add(const std::string& name, const TimeFigures& time) {
    const auto share = [&](double change) { return percent_change(time.before, time.before + change); };
    rows_.add({name, fmt::format("{:.0f}", time.before), share(time.change),
               share(time.low) + " to " + share(time.high), fmt::format("{:g}", time.calls_before),
               fmt::format("{:g}", time.calls_after), time.verdict});
    time_cuts_ += cut_of(time.before, time.before + time.change);
    call_cuts_ += cut_of(time.calls_before, time.calls_after);
    ++count_;
  }

  void report_time(const std::string& title, int target, Scorecard& card) const {
    fmt::print("{}", rows_.text());
    card.add(title + ", less time", fmt::format("{:.1f}%", time_cuts_ / count_), fmt::format("{}%", target),
             time_cuts_ / count_ >= target);
  }

  void report_calls(const std::string& title, Scorecard& card) const {
    card.add(title + ", fewer helper calls", fmt::format("{:.1f}%", call_cuts_ / count_), "a third",
             3 * call_cuts_ / count_ >= 100);
  }

 private:
  Table rows_{{"run", ">ns before", ">change", ">99% interval", ">calls", ">after", "verdict"}};
  double time_cuts_ = 0;
  double call_cuts_ = 0;
  int count_ = 0;
};

void print_growth(const Delivery& delivery) {
  double before = 0;
  double after = 0;
  double worst = -100;
  for (const ProgramFigures& program : delivery.run.objects.at(0)) {
    const ProgramFigures::Verdict& verdict = program.verdicts.at(0);
    if (!verdict.loaded) continue;
    before += static_cast<double>(verdict.verified);
    after += static_cast<double>(verdict.verified_after);
    worst =
        std::max(worst, -cut_of(static_cast<double>(verdict.verified), static_cast<double>(verdict.verified_after)));
  }
  const EngineRun& run = delivery.run;
  fmt::print(
      "{}: slots {}, verified instructions {} (at worst {:+.1f}%), in {:.0f} s of search and {:.0f} s in the kernel\n",
      delivery.order.object.filename().string(), percent_change(run.slots_before, run.slots_after),
      percent_change(before, after), worst, run.search_seconds, run.kernel_seconds);
}

int kernel_reads_in(const std::filesystem::path& path) {
  const Object object = object_at(path);
  int reads = 0;
  for (const Function& function : object.functions())
    reads += static_cast<int>(std::ranges::count(function.code, make_helper_call(BPF_FUNC_probe_read_kernel)));
  return reads;
}

}  // namespace

std::vector<std::string> flags_for(const Workload& workload, const std::string& stem) {
  std::vector<std::string> flags{"--packets", saved_capture(stem, workload.packets)};
  std::set<std::string> maps;
  for (const MapEntry& entry : workload.entries) maps.insert(entry.map);
  for (const std::string& dump : saved_dumps(stem, {maps.begin(), maps.end()}, workload.entries))
    flags.insert(flags.end(), {"--map", dump});
  for (const auto& [map, index, program] : workload.slots)
    flags.insert(flags.end(), {"--slot", fmt::format("{}:{}={}", map, index, program)});
  for (const auto& [program, packets] : workload.warm_ups)
    flags.insert(flags.end(), {"--warm-up", program + '=' + saved_capture(stem + '-' + program, packets)});
  return flags;
}

void report_flows(const std::string& title, const Delivery& delivery, const DataPlane& plane, int target,
                  Scorecard& card) {
  TimesTable table;
  for (const Flow& flow : plane.flows) table.add(flow.name, time_of_flow(delivery, plane.workload, flow));
  table.report_time(title, target, card);
}

void report_cilium_flows(const std::filesystem::path& object, bool has_capture, Trials& trials, Scorecard& card) {
  const std::string title = fmt::format("bpf_lxc.o {} a capture", has_capture ? "with" : "without");
  fmt::print("\n{}, --goal latency --time {}\n", title, kDataPlaneSeconds);
  DataPlane plane = cilium_data_plane(object_at(object));
  std::string more;
  if (has_capture) {
    for (const Flow& flow : plane.flows) plane.workload.packets.push_back({flow.packet});
    more = fmt::format(" {}", fmt::join(flags_for(plane.workload, "cilium"), " "));
  }
  const Delivery& delivery =
      trials.of(for_latency({object, kDataPlaneSeconds, "", saved("cilium.yml", plane.config)}, more));
  print_growth(delivery);
  TimesTable table;
  for (const Flow& flow : plane.flows) table.add(flow.name, time_of_flow(delivery, plane.workload, flow));
  table.report_time(title, has_capture ? 30 : 25, card);
  table.report_calls(title, card);
}

void report_katran_flow(const std::filesystem::path& object, Trials& trials, Scorecard& card) {
  const std::string title = fmt::format("Katran's {}", object.filename().string());
  fmt::print("\n{}, --goal latency --time {}\n", title, kDataPlaneSeconds);
  const DataPlane plane = katran_data_plane(object_at(object));
  const Delivery& delivery = trials.of(for_latency({object, kDataPlaneSeconds}));
  print_growth(delivery);
  report_flows(title, delivery, plane, 15, card);
}

ObjectSet with_tracing_opt_ins(ObjectSet debian) {
  for (Order& order : debian.orders)
    order = for_latency(order, " --allow direct-reads --allow merge-shared --min-kernel 6.12");
  return debian;
}

void report_tracers(const ObjectSet& debian, Trials& trials, Scorecard& card) {
  fmt::print("\nTracers, {} --time {}\n", debian.orders.at(0).flags, kTracerSeconds);
  TimesTable table;
  for (const auto& [tool, program] :
       {std::pair("filetop", "vfs_read_entry"), {"tcptop", "tcp_sendmsg"}, {"runqlat", "sched_switch"}}) {
    const auto found = std::ranges::find(debian.orders, fmt::format("{}.0.o", tool),
                                         [](const Order& order) { return order.object.filename().string(); });
    if (found == debian.orders.end()) throw std::runtime_error(fmt::format("the Debian set lacks {}", tool));
    const Delivery& delivery = trials.of({found->object, kTracerSeconds, found->flags});
    print_growth(delivery);
    table.add(fmt::format("{}: {}", tool, program), time_of_program(delivery, program));
  }
  table.report_time("filetop, tcptop and runqlat", 40, card);
}

void report_reads_left(const ObjectSet& debian, Trials& trials, Scorecard& card) {
  fmt::print("\n{}, {}\n", debian.title, debian.orders.at(0).flags);
  int before = 0;
  int after = 0;
  for (const Order& order : debian.orders) {
    const int reads = kernel_reads_in(order.object);
    before += reads;
    if (reads > 0) after += kernel_reads_in(trials.of(order).result);
  }
  card.add("Calls of probe_read_kernel left in the Debian set", fmt::format("{} of {}", after, before), "under half",
           2 * after < before);
}

void report_slower_programs(const ObjectSet& set, Trials& trials, Scorecard& card) {
  fmt::print("\n{} with --goal latency, timed again by bench\n", set.title);
  std::map<std::string, int> verdicts;
  std::vector<std::string> slower;
  for (const Order& order : set.orders) {
    const Delivery& delivery = trials.of(order.flags.starts_with("--goal latency") ? order : for_latency(order));
    for (const TimeFigures& closing : delivery.run.times) {
      if (!closing.obstacle.empty()) {
        ++verdicts["not timed"];
        continue;
      }
      TimeFigures time = time_of_program(delivery, closing.program);
      // Of 200 equal pairs, one is slower by chance.
      if (time.verdict == "slower") time = time_of_program(delivery, closing.program);
      ++verdicts[time.verdict];
      if (time.verdict != "slower") continue;
      slower.push_back(closing.program);
      fmt::print("{}: {}: {:.1f} ns, {:+.1f}\n", order.object.filename().string(), closing.program, time.before,
                 time.change);
    }
  }
  for (const auto& [verdict, count] : verdicts) fmt::print("{}: {} changed programs\n", verdict, count);
  card.add(set.title + ", measurably slower programs",
           slower.empty() ? "none" : fmt::to_string(fmt::join(slower, ", ")), "none", slower.empty());
}

}  // namespace bpftrim
