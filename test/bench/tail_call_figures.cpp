#include "tail_call_figures.h"

#include <fmt/format.h>

#include "call_figures.h"
#include "formats/config/config.h"
#include "proof/splice/tail_graph.h"
#include "workload/sample_files.h"

namespace bpftrim {
namespace {

constexpr int kFusedSearchSeconds = 60;
constexpr int kLeastCutOfFlows = 40;

struct ChainSize {
  int programs = 0;
  int slots = 0;
  std::uint32_t verified = 0;
};

/// Of an entry together with the programs that its tail calls can lead to through `cilium_calls`.
ChainSize size_of_chain(const std::filesystem::path& path, const std::string& entry, const LoadSetup& setup) {
  const Object object = Object::parse(read_file(path), path);
  const TailGraph graph(object, declared_arrays(object));
  std::set<std::size_t> chain = graph.reach(index_of(object, entry), false);
  chain.insert(index_of(object, entry));
  std::erase_if(chain, [&](std::size_t index) { return !object.function(index).is_program; });
  ChainSize size{static_cast<int>(chain.size())};
  for (const std::size_t program : chain) size.slots += object.function(program).slots;
  for (const LoadResult& verdict : open_kernel("host")->load(object, {chain.begin(), chain.end()}, setup))
    size.verified += verdict.verified_instructions;
  return size;
}

void print_sizes(const Delivery& delivery, const std::set<std::string>& entries) {
  const LoadSetup setup = read_config(delivery.order.config).setups.front().setup;
  Table table({"entry", ">programs", ">slots", ">verified instructions"});
  for (const std::string& entry : entries) {
    const ChainSize before = size_of_chain(delivery.order.object, entry, setup);
    const ChainSize after = size_of_chain(delivery.result, entry, setup);
    table.add({entry, fmt::format("{} to {}", before.programs, after.programs),
               fmt::format("{} to {}", before.slots, after.slots),
               fmt::format("{} to {}", before.verified, after.verified)});
  }
  fmt::print("{}Made in {:.0f} s. With the members, which stay in it, the object has {} slots.\n", table.text(),
             delivery.run.seconds, delivery.run.slots_after);
}

}  // namespace

void report_specialized_cilium(const std::filesystem::path& object, Scorecard& card) {
  const std::string title = "bpf_lxc.o, fused and specialized";
  fmt::print("\n{}, --goal latency --time {}\n", title, kFusedSearchSeconds);
  DataPlane plane = cilium_data_plane(Object::parse(read_file(object), object));
  Delivery delivery{{object, kFusedSearchSeconds, "", saved("cilium.yml", plane.config)},
                    scratch_file("specialized_lxc.o")};

  std::set<std::string> entries;
  std::set<std::string> frozen{"cilium_calls"};
  for (const MapEntry& entry : plane.workload.entries) frozen.insert(entry.map);
  for (const Flow& flow : plane.flows) {
    entries.insert(flow.program);
    plane.workload.packets.push_back({flow.packet});
  }
  std::vector<std::string> flags = flags_for(plane.workload, "cilium");
  for (const std::string& map : frozen) flags.insert(flags.end(), {"--frozen", map});
  for (const std::string& entry : entries) flags.insert(flags.end(), {"--entry", entry});
  flags.insert(flags.end(), {"-o", delivery.result, "--config", delivery.order.config});
  // Endpoints come and go, so the calls of their policy programs stay.
  delivery.run =
      run_engine("specialize", {object},
                 fmt::format("--goal latency --kernel host --assume-depth --time {}", kFusedSearchSeconds), flags);
  print_sizes(delivery, entries);
  report_flows(title, delivery, plane, kLeastCutOfFlows, card);
}

}  // namespace bpftrim
