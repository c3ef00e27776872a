#include "workloads.h"

#include <arpa/inet.h>
#include <fmt/core.h>
#include <linux/bpf.h>

#include "workload/examples.h"
#include "workload/frames.h"

namespace bpftrim {
namespace {

constexpr int kFlows = 16;
constexpr std::uint32_t kLoopback = 1;
constexpr std::uint64_t kMac = 0x090807060502;
constexpr const char* kServer4 = "10.1.0.2";
constexpr const char* kRealServer6 = "2001:1:a:b:c:d:e:f";

/// As many flows for each model, from different clients and ports, taking turns.
std::vector<Bytes> flows_like(const std::vector<Frame>& models) {
  std::vector<Bytes> packets;
  for (int flow = 0; flow < kFlows; ++flow) {
    for (Frame frame : models) {
      const bool is_ipv6 = frame.destination.find(':') != std::string::npos;
      frame.source = fmt::format("{}{}", is_ipv6 ? "2001:db8::" : "10.0.0.", flow + 1);
      frame.source_port = static_cast<std::uint16_t>(20000 + packets.size());
      packets.push_back(frame.bytes());
    }
  }
  return packets;
}

/// Known TCP flows, new ones and UDP, for a service on IPv4 and one on IPv6. Each leaves in a tunnel. The hash ring is
/// all zeros, and so names the first server.
MainPath katran() {
  struct Service {
    std::array<std::uint32_t, 4> address{};
    std::uint16_t port = 0;
    std::uint16_t protocol = 0;
  };
  struct Server {
    std::array<std::uint32_t, 4> address{};
    std::uint32_t flags = 0;
  };
  MainPath path{.name = "xdp-balancer", .result = XDP_TX};
  for (const std::uint8_t protocol : {kTcp, kUdp}) {
    Service six{.port = htons(80), .protocol = protocol};
    store_ipv6(kRealServer6, six.address.data());
    for (const Service& service : {Service{{ipv4(kServer4)}, htons(80), protocol}, six}) {
      const auto number = static_cast<std::uint32_t>(path.entries.size());
      path.entries.push_back(entry("vip_map", service, std::array<std::uint32_t, 2>{0, number}));
    }
  }
  path.entries.push_back(entry("reals", 0, Server{{ipv4("10.2.0.1")}}));
  path.entries.push_back(entry("ctl_array", 0, kMac));
  path.packets = flows_like({{}, {}, {.tcp_flags = kSyn}, {.protocol = kUdp}});
  std::ranges::move(flows_like({{.destination = kRealServer6}}), std::back_inserter(path.packets));
  return path;
}

/// Half of the packets have an exact route, and half need the prefix and the neighbour.
MainPath router_ipv4() {
  struct Exact {
    std::uint64_t neighbour = kMac;
    std::uint64_t destination = 0;
    std::uint64_t device = kLoopback;
    std::uint64_t own = kMac + 1;
  };
  struct Route {
    std::uint64_t prefix = 0;
    std::uint64_t own = kMac + 1;
    std::uint64_t device = kLoopback;
    std::uint64_t gateway = 0;
  };
  return {"xdp_router_ipv4",
          flows_like({{}, {.destination = "10.2.0.2"}}),
          {entry("exact_match", ipv4(kServer4), Exact{}),
           entry("lpm_map", std::array<std::uint32_t, 2>{16, ipv4("10.2.0.0")}, Route{}),
           entry("arp_table", ipv4("10.2.0.2"), kMac), entry("tx_port", kLoopback, kLoopback)},
          XDP_REDIRECT};
}

MainPath example(const std::string& name, const std::vector<Frame>& models, std::uint32_t result) {
  return {name, flows_like(models), scenario_for(name).configurations.front(), result};
}

}  // namespace

std::vector<MainPath> k2_main_paths() {
  const std::vector<Bytes> udp = flows_like({{.protocol = kUdp}});
  const std::vector<Bytes> mixed = flows_like(
      {{.protocol = kUdp}, {.protocol = kUdp, .vlans = {7}}, {.destination = kRealServer6, .protocol = kUdp}});
  // The parsers of sockex3 end in a tail call, and only its application fills that table. They have no other effect.
  return {{"socket_0", udp},
          {"socket_1", flows_like({{.vlans = {7}}})},
          router_ipv4(),
          {"xdp_redirect", udp, {entry("tx_port", 0, kLoopback)}, XDP_REDIRECT},
          {"xdp1", mixed, {}, XDP_DROP, "rxcnt"},
          {"xdp2", mixed, {}, XDP_TX},
          {"xdp_fwd", udp, {entry("xdp_tx_ports", kLoopback, kLoopback)}, XDP_REDIRECT, "", true},
          {"xdp_pktcntr", udp, {entry("ctl_array", 0, 1)}, XDP_PASS, "cntrs_array"},
          {"xdp_fw", flows_like({{}, {.protocol = kUdp}}), {entry("tx_port", 7, kLoopback)}, XDP_REDIRECT},
          {"xdp_map_access", udp, {}, XDP_DROP, "rxcnt"},
          katran()};
}

std::vector<MainPath> example_main_paths() {
  MainPath firewall = example(
      "firewall", {{}, {.protocol = kUdp, .port = 123}, {.vlans = {3}}, {.destination = kRealServer6}}, XDP_PASS);
  firewall.witness = "rule_hits";
  return {example("balancer", {{}, {}, {.tcp_flags = kSyn}, {.protocol = kUdp}}, XDP_TX), firewall,
          example("router", {{}, {.destination = kRealServer6}}, XDP_REDIRECT)};
}

}  // namespace bpftrim
