#include "run_time.h"

#include <fmt/format.h>
#include <linux/capability.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <future>
#include <set>

#include "elf/toolchain.h"
#include "workload/comparison.h"
#include "workload/sample_files.h"
#include "workloads.h"

namespace bpftrim {
namespace {

constexpr double kShortestNanoseconds = 20;
constexpr double kTargetPercent = 8;
constexpr int kSamples = 5;

struct Subject {
  MainPath path;
  Order order;
  std::string section;
};

/// Moves this thread, and the processes that it starts, to a network namespace of its own that has a route. The engine
/// would leave that for an empty one if it had CAP_SYS_ADMIN, so the thread gives that up.
void enter_routed_namespace() {
  if (unshare(CLONE_NEWNET) != 0) throw std::runtime_error("cannot make a network namespace");
  run("ip link set lo up && echo 1 >/proc/sys/net/ipv4/ip_forward && ip route add 10.1.0.0/16 dev lo && "
      "ip neighbour add 10.1.0.2 dev lo lladdr 02:00:00:00:00:09");
  __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
  std::array<__user_cap_data_struct, _LINUX_CAPABILITY_U32S_3> held{};
  const bool is_read = syscall(SYS_capget, &header, held.data()) == 0;
  held.front().effective &= ~CAP_TO_MASK(CAP_SYS_ADMIN);
  if (!is_read || prctl(PR_CAPBSET_DROP, CAP_SYS_ADMIN) != 0 || syscall(SYS_capset, &header, held.data()) != 0)
    throw std::runtime_error("cannot give up CAP_SYS_ADMIN");
}

/// The time of the compiled program. Throws unless every packet takes the main path.
double time_on_main_path(const MainPath& path, const Object& object, std::size_t program) {
  const std::unique_ptr<Kernel> kernel = open_kernel("host");
  std::vector<TestInput> inputs;
  for (const Bytes& packet : path.packets) inputs.push_back({packet});
  const TestRun trial = kernel->test_run(object, program, path.entries, inputs);
  for (const TestOutput& output : trial.outputs) {
    if (output.result != path.result)
      throw std::runtime_error(
          fmt::format("{} returns {}, and its main path {}", path.name, output.result, path.result));
  }
  if (!path.witness.empty() && std::ranges::count(trial.maps, path.witness, &MapEntry::map) == 0)
    throw std::runtime_error(fmt::format("{} does not write to {}", path.name, path.witness));
  std::vector<double> samples(kSamples);
  for (double& sample : samples) sample = kernel->time(object, program, {path.entries, inputs}).nanoseconds;
  return median(samples);
}

/// The flags that give the engine the workload, and keep its time for the one program.
std::vector<std::string> arguments_for(const MainPath& path, const Object& object, std::size_t program) {
  std::vector<std::string> arguments{"-o",        scratch_file("faster.o"),
                                     "--packets", saved("main.pcap", pcap_of(path.packets)),
                                     "--program", object.function(program).name};
  std::set<std::string> maps;
  for (const MapEntry& entry : path.entries) maps.insert(entry.map);
  for (const std::string& map : maps)
    arguments.insert(arguments.end(), {"--map", map + '=' + saved(map + ".json", dump_of(map, path.entries))});
  for (const Function& other : object.functions()) {
    if (other.is_program && &other != &object.functions()[program])
      arguments.insert(arguments.end(), {"--exclude", other.name});
  }
  return arguments;
}

/// A program that is too short is not optimized, and has no verdict.
TimeFigures measure(const Subject& subject) {
  const auto& [path, order, section] = subject;
  if (path.needs_route) enter_routed_namespace();
  const Object object = Object::parse(read_file(order.object), order.object);
  const auto found = std::ranges::find(object.functions(), section, &Function::section);
  if (found == object.functions().end()) throw std::runtime_error(order.object.string() + " has no section " + section);
  const std::size_t program = found - object.functions().begin();
  const double nanoseconds = time_on_main_path(path, object, program);
  if (nanoseconds <= kShortestNanoseconds) return {.before = nanoseconds};
  const EngineRun run =
      run_engine("optimize", {order.object}, fmt::format("--goal latency --time {} {}", order.seconds, order.flags),
                 arguments_for(path, object, program));
  const TimeFigures time =
      run.times.empty() ? TimeFigures{.before = nanoseconds, .verdict = "unchanged"} : run.times[0];
  if (!time.obstacle.empty()) throw std::runtime_error(time.obstacle);
  if (!time.same_results) throw std::runtime_error("the faster " + path.name + " gives other results");
  return time;
}

std::vector<Subject> subjects_among(const std::vector<K2Program>& k2_programs) {
  std::vector<Subject> subjects;
  for (const MainPath& path : k2_main_paths()) {
    const auto program = std::ranges::find(k2_programs, path.name, &K2Program::name);
    if (program != k2_programs.end()) subjects.push_back({path, program->order, program->section});
  }
  for (const Order& order : examples_set().orders) {
    for (const MainPath& path : example_main_paths()) {
      if (order.object.filename() == path.name + ".bpf.o") subjects.push_back({path, order, "xdp"});
    }
  }
  return subjects;
}

}  // namespace

void report_run_times(const std::vector<K2Program>& k2_programs, Scorecard& card) {
  fmt::print("\nRun time of packet programs with --goal latency, less that of an empty program\n");
  Table rows({"program", ">packets", ">all return", ">ns before", ">change", ">99% interval", "verdict"});
  std::vector<std::string> slower;
  double cuts = 0;
  int count = 0;
  for (const Subject& subject : subjects_among(k2_programs)) {
    // A thread each, since one may leave the machine's network namespace.
    const TimeFigures time = std::async(std::launch::async, measure, subject).get();
    const auto share = [&](double change) { return percent_change(time.before, time.before + change); };
    const bool counts = !time.verdict.empty();
    rows.add({subject.path.name, std::to_string(subject.path.packets.size()), std::to_string(subject.path.result),
              fmt::format("{:.1f}", time.before), counts ? share(time.change) : "",
              counts ? share(time.low) + " to " + share(time.high) : "", counts ? time.verdict : "too short to count"});
    if (!counts) continue;
    cuts += cut_of(time.before, time.before + time.change);
    ++count;
    if (time.verdict == "slower") slower.push_back(subject.path.name);
  }
  fmt::print("{}", rows.text());
  card.add(fmt::format("Run time of the {} programs over {} ns, mean cut", count, kShortestNanoseconds),
           fmt::format("{:.1f}%", cuts / count), fmt::format("{}%", kTargetPercent), cuts / count >= kTargetPercent);
  card.add("Measurably slower programs", slower.empty() ? "none" : fmt::to_string(fmt::join(slower, ", ")), "none",
           slower.empty());
}

}  // namespace bpftrim
