#include "workload/deployments.h"

#include <arpa/inet.h>
#include <fmt/core.h>

#include <set>

#include "../../../examples/balancer.h"
#include "../../../examples/firewall.h"
#include "../../../examples/router.h"
#include "../../../examples/specialize/nat.h"
#include "support/random.h"
#include "workload/frames.h"

namespace bpftrim {
namespace {

constexpr std::size_t kTableSize = 1000;
constexpr std::uint32_t kNextHops = 32;
constexpr std::uint32_t kServices = 10;
constexpr std::uint32_t kBackendsEach = 100;
constexpr std::array<std::uint16_t, 8> kWellKnownPorts{22, 25, 53, 80, 123, 443, 993, 8080};

class TrafficDice {
 public:
  explicit TrafficDice(std::uint32_t seed) : random_(seed) {}

  std::uint32_t below(std::size_t limit) { return static_cast<std::uint32_t>(random_.below(limit)); }
  bool percent(std::uint32_t chance) { return below(100) < chance; }
  /// In host order, as all addresses in this file are until they are stored.
  std::uint32_t address_in(std::uint32_t network, std::uint32_t length) {
    return network | below(std::size_t{1} << (32 - length));
  }
  /// From 11.0.0.0 to 126.255.255.255.
  std::uint32_t public_address() { return address_in((11 + below(116)) << 24, 8); }
  std::uint16_t client_port() { return static_cast<std::uint16_t>(32768 + below(28000)); }
  std::uint16_t well_known_port() { return kWellKnownPorts.at(below(kWellKnownPorts.size())); }
  std::uint8_t protocol() { return percent(80) ? kTcp : kUdp; }

 private:
  Random random_;
};

std::string dotted(std::uint32_t address) {
  return fmt::format("{}.{}.{}.{}", address >> 24, address >> 16 & 255, address >> 8 & 255, address & 255);
}

/// From anywhere, to a well-known port.
Frame flow_to(std::uint32_t destination, TrafficDice& dice) {
  return {dotted(dice.public_address()), dotted(destination), dice.protocol(), dice.client_port(),
          dice.well_known_port()};
}

/// Half of the prefixes are a /24, with aggregates above them, and subnets, links and hosts below.
std::uint32_t prefix_length(TrafficDice& dice) {
  constexpr std::array<std::pair<std::uint32_t, std::uint32_t>, 14> kPercentages{{{14, 1},
                                                                                  {16, 3},
                                                                                  {18, 1},
                                                                                  {19, 2},
                                                                                  {20, 4},
                                                                                  {21, 4},
                                                                                  {22, 8},
                                                                                  {23, 8},
                                                                                  {24, 50},
                                                                                  {26, 3},
                                                                                  {27, 3},
                                                                                  {28, 3},
                                                                                  {30, 5},
                                                                                  {32, 5}}};
  std::uint32_t rank = dice.below(100);
  for (const auto& [length, share] : kPercentages) {
    if (rank < share) return length;
    rank -= share;
  }
  throw std::logic_error("the shares of the prefix lengths are not 100%");
}

/// What a rule matches of a flow: its port, and as many of its addresses, the destination first.
firewall_match match_of(const Frame& flow, int addresses) {
  firewall_match match{.port = htons(flow.port), .protocol = flow.protocol};
  if (addresses > 0) store_ipv6(flow.destination, match.destination);
  if (addresses > 1) store_ipv6(flow.source, match.source);
  return match;
}

/// A flow of the inside host with this number, of which there are 2^24.
Frame outbound_flow(std::uint32_t host, TrafficDice& dice) {
  Frame flow = flow_to(dice.public_address(), dice);
  flow.source = dotted(0x0a000000 | host);
  return flow;
}

}  // namespace

Deployment deployed_router() {
  TrafficDice dice(1);
  Deployment router{"router", {"routes4", "routes6", "next_hops"}};
  for (std::uint8_t hop = 0; hop < kNextHops; ++hop) {
    const auto link = static_cast<std::uint8_t>(1 + hop % 4);
    router.entries.push_back(entry("next_hops", std::uint32_t{hop},
                                   router_next_hop{link, 1500, {2, 0, 0, 0, 0, link}, {2, 0, 0, 0, 1, hop}}));
  }
  std::array<std::uint32_t, 16> blocks{};
  for (std::uint32_t& block : blocks) block = dice.public_address() & 0xffe00000;

  // The first is the default route.
  std::set<std::pair<std::uint32_t, std::uint32_t>> prefixes{{0, 0}};
  while (prefixes.size() < kTableSize) {
    const std::uint32_t length = prefix_length(dice);
    prefixes.emplace(dice.address_in(blocks.at(dice.below(blocks.size())), 11) & ~0U << (32 - length), length);
  }
  for (const auto& [network, length] : prefixes) {
    router.entries.push_back(
        entry("routes4", router_prefix4{length, htonl(network)}, router_route{ROUTER_UNICAST, dice.below(kNextHops)}));
  }
  while (router.flows.size() < kDeployedFlows) {
    const auto& [network, length] = *std::next(prefixes.begin(), dice.below(prefixes.size()));
    router.flows.push_back(
        flow_to(length == 0 ? dice.public_address() : dice.address_in(network, length), dice).bytes());
  }
  return router;
}

Deployment deployed_firewall() {
  TrafficDice dice(2);
  Deployment firewall{"firewall", {"blocklist", "rules", "settings"}};
  firewall.entries.push_back(entry("settings", 0, firewall_settings{FIREWALL_DENY, 1}));
  const auto flow_to_a_server = [&] { return flow_to(dice.address_in(0xac100000, 22), dice); };

  std::vector<std::pair<Frame, int>> rules;
  std::set<Bytes> keys;
  while (rules.size() < kTableSize) {
    const std::size_t tenth = rules.size() % 10;
    const int addresses = (tenth > 0 ? 1 : 0) + (tenth > 3 ? 1 : 0);
    Frame flow = flow_to_a_server();
    if (addresses == 0) flow.port = static_cast<std::uint16_t>(10000 + dice.below(10000));
    if (!keys.insert(bytes_of(match_of(flow, addresses))).second) continue;
    const firewall_rule verdict{dice.percent(80) ? FIREWALL_ALLOW : FIREWALL_DENY,
                                static_cast<std::uint32_t>(rules.size())};
    firewall.entries.push_back(entry("rules", match_of(flow, addresses), verdict));
    rules.emplace_back(flow, addresses);
  }
  while (firewall.flows.size() < kDeployedFlows) {
    auto [flow, addresses] = rules[dice.below(rules.size())];
    flow.source_port = dice.client_port();
    if (addresses < 2) flow.source = dotted(dice.public_address());
    if (firewall.flows.size() % 10 == 0) flow.port = static_cast<std::uint16_t>(20000 + dice.below(10000));
    firewall.flows.push_back(flow.bytes());
  }
  return firewall;
}

Deployment deployed_balancer() {
  TrafficDice dice(3);
  Deployment balancer{"balancer", {"services", "backends", "connections", "settings"}};
  balancer.entries.push_back(
      entry("settings", 0, balancer_settings{ipv4("10.9.8.7"), 0x5eed, {2, 0, 0, 0, 0, 1}, 1500}));
  std::vector<Frame> services;
  for (std::uint32_t i = 0; i < kServices; ++i) {
    const Frame& service = services.emplace_back(flow_to(0xc6336401 + i, dice));
    balancer.entries.push_back(
        entry("services", balancer_endpoint{ipv4(service.destination), htons(service.port), service.protocol},
              balancer_service{i * kBackendsEach, kBackendsEach, 0, i}));
  }
  for (std::uint32_t i = 0; i < kServices * kBackendsEach; ++i) {
    const std::uint32_t address = 0x0a020001 + (i / kBackendsEach << 8) + i % kBackendsEach;
    balancer.entries.push_back(entry("backends", i, balancer_backend{htonl(address)}));
  }
  while (balancer.flows.size() < kDeployedFlows) {
    const std::uint32_t service = dice.below(kServices);
    Frame flow = services[service];
    flow.source = dotted(dice.public_address());
    flow.source_port = dice.client_port();
    const balancer_flow key{ipv4(flow.source), ipv4(flow.destination), htons(flow.source_port), htons(flow.port),
                            flow.protocol};
    balancer.entries.push_back(entry("connections", key, service * kBackendsEach + dice.below(kBackendsEach)));
    balancer.flows.push_back(flow.bytes());
  }
  return balancer;
}

Deployment deployed_nat() {
  TrafficDice dice(4);
  Deployment nat{"specialize/nat", {"outbound", "inbound", "settings"}};
  const nat_settings settings{ipv4("10.0.0.0"), ipv4("255.0.0.0"), ipv4("203.0.113.1"), 1024, 64000};
  nat.entries.push_back(entry("settings", 0, settings));
  for (std::uint32_t host = 1; host <= kDeployedFlows; ++host) {
    const Frame flow = outbound_flow(host, dice);
    const nat_endpoint inside{ipv4(flow.source), htons(flow.source_port)};
    const nat_endpoint outside{settings.public_address, htons(settings.first_port + 61 * host)};
    const nat_endpoint server{ipv4(flow.destination), htons(flow.port)};
    nat.entries.push_back(
        entry("outbound", nat_flow{inside.address, server.address, inside.port, server.port, flow.protocol}, outside));
    nat.entries.push_back(
        entry("inbound", nat_flow{server.address, outside.address, server.port, outside.port, flow.protocol}, inside));
    nat.flows.push_back(flow.bytes());
  }
  return nat;
}

std::vector<Bytes> skewed_trace(const Deployment& deployment, std::size_t packets, std::uint32_t seed) {
  TrafficDice dice(seed);
  const std::size_t heavy = deployment.flows.size() / 20;
  std::vector<Bytes> trace(packets);
  for (Bytes& packet : trace)
    packet =
        deployment.flows[dice.percent(95) ? dice.below(heavy) : heavy + dice.below(deployment.flows.size() - heavy)];
  return trace;
}

std::vector<Bytes> uniform_trace(const Deployment& deployment, std::size_t packets, std::uint32_t seed) {
  TrafficDice dice(seed);
  std::vector<Bytes> trace(packets);
  for (Bytes& packet : trace) packet = deployment.flows[dice.below(deployment.flows.size())];
  return trace;
}

std::vector<Bytes> trace_of_new_flows(std::size_t packets, std::uint32_t seed) {
  // A flow's second packet comes this much later, which is odd.
  constexpr std::size_t kDelay = 15;
  TrafficDice dice(seed);
  std::vector<Bytes> trace;
  for (std::uint32_t i = 0; i < packets; ++i) {
    const bool is_first = i % 2 == 0 || i < kDelay;
    trace.push_back(is_first ? outbound_flow((seed + 1) << 16 | (i & 0xffff), dice).bytes() : trace[i - kDelay]);
  }
  return trace;
}

}  // namespace bpftrim
