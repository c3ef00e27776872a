#include "workload/examples.h"

#include <arpa/inet.h>
#include <fmt/core.h>

#include <map>

#include "../../../examples/balancer.h"
#include "../../../examples/firewall.h"
#include "../../../examples/router.h"
#include "elf/toolchain.h"
#include "workload/frames.h"

namespace bpftrim {
namespace {

constexpr const char* kClient6 = "2001:db8:1:2:3:4:5:6";
constexpr const char* kServer6 = "2001:db8:a:b:c:d:e:f";

std::vector<Bytes> packets_of(const std::vector<Frame>& frames) {
  std::vector<Bytes> packets;
  packets.reserve(frames.size());
  for (const Frame& frame : frames) packets.push_back(frame.bytes());
  return packets;
}

std::vector<MapEntry> with(std::vector<MapEntry> entries, MapEntry last) {
  entries.push_back(std::move(last));
  return entries;
}

MapEntry rule(const std::string& source, const std::string& destination, std::uint16_t vlan, std::uint8_t protocol,
              std::uint16_t port, firewall_rule verdict) {
  firewall_match match{.vlan = vlan, .port = htons(port), .protocol = protocol};
  store_ipv6(source, match.source);
  store_ipv6(destination, match.destination);
  return entry("rules", match, verdict);
}

MapEntry blocked(const std::string& address, std::uint32_t length) {
  firewall_prefix prefix{.length = length};
  store_ipv6(address, prefix.address);
  return entry("blocklist", prefix, std::uint8_t{1});
}

Scenario firewall() {
  const std::vector<MapEntry> entries{rule("::", "::", 0, kTcp, 22, {FIREWALL_DENY, 1}),
                                      rule("::", "::", 7, kTcp, 22, {FIREWALL_DENY, 2}),
                                      rule("10.0.0.1", "10.1.0.2", 0, kTcp, 22, {FIREWALL_ALLOW, 3}),
                                      rule("::", "10.1.0.2", 0, kUdp, 123, {FIREWALL_ALLOW, 4}),
                                      rule("::", "::", 0, kUdp, 53, {FIREWALL_DENY, 5}),
                                      rule(kClient6, kServer6, 0, kTcp, 80, {FIREWALL_DENY, 6}),
                                      rule("::", "::", 0, kIcmp, 0, {FIREWALL_ALLOW, FIREWALL_MAX_RULES}),
                                      blocked("10.66.0.0", 112),
                                      blocked("2001:bad::", 32)};
  std::vector<Frame> frames{{.port = 22},
                            {.source = "10.0.0.3", .port = 22, .tcp_flags = kSyn},
                            {.port = 23, .option_words = 2},
                            {.port = 22, .vlans = {7}},
                            {.port = 22, .vlans = {3, 7}},
                            {.vlans = {1, 2, 3}},
                            {.protocol = kUdp, .port = 123},
                            {.protocol = kIcmp},
                            {.source = "10.66.1.1"},
                            {.source = kClient6, .destination = kServer6},
                            {.source = "2001:bad::1", .destination = kServer6}};
  const std::vector<std::vector<std::uint8_t>> chains{{},
                                                      {kDestinationOptions},
                                                      {kFragment},
                                                      {kHopOptions, kRouting},
                                                      {kRouting, kDestinationOptions, kFragment},
                                                      {kHopOptions, kRouting, kDestinationOptions}};
  for (const auto& chain : chains)
    frames.push_back({.source = kClient6, .destination = kServer6, .protocol = kUdp, .port = 53, .extensions = chain});
  return {packets_of(frames),
          {with(entries, entry("settings", 0, firewall_settings{FIREWALL_ALLOW, 0})),
           with(entries, entry("settings", 0, firewall_settings{FIREWALL_DENY, 1}))}};
}

Scenario router() {
  const std::vector<router_route> routes{{ROUTER_UNICAST, 3},   {ROUTER_LOCAL, 0},
                                         {ROUTER_BLACKHOLE, 0}, {ROUTER_UNICAST, 4},
                                         {ROUTER_UNICAST, 5},   {ROUTER_UNICAST, ROUTER_MAX_NEXT_HOPS}};
  std::vector<MapEntry> entries{entry("next_hops", 3, router_next_hop{1, 1500, {1, 2, 3, 4, 5, 6}, {9, 8, 7, 6, 5, 4}}),
                                entry("next_hops", 4, router_next_hop{2, 40, {2, 3, 4, 5, 6, 7}, {8, 7, 6, 5, 4, 3}})};
  std::vector<Frame> frames{{.hop_limit = 1},
                            {.option_words = 1},
                            {.destination = "224.0.0.5"},
                            {.source = "fe80::1", .destination = kServer6},
                            {.source = kClient6, .destination = "fe80::2"},
                            {.source = kClient6, .destination = "ff02::1"},
                            {.source = kClient6, .destination = kServer6, .extensions = {kHopOptions}}};
  // The last destination has no route.
  for (std::size_t i = 0; i <= routes.size(); ++i) {
    const std::string four = fmt::format("10.{}.0.2", i + 1);
    const std::string six = fmt::format("2001:{}:a:b:c:d:e:f", i + 1);
    frames.insert(frames.end(), {{.destination = four}, {.source = kClient6, .destination = six}});
    if (i == routes.size()) break;
    router_prefix6 prefix{.length = i == 0 ? 128U : 32U};
    store_ipv6(six, prefix.address);
    entries.push_back(entry("routes4", router_prefix4{16, ipv4(four)}, routes[i]));
    entries.push_back(entry("routes6", prefix, routes[i]));
  }
  // These carry the checksum through all values of its upper byte, and so over the point where it wraps.
  Scenario scenario{packets_of(frames), {entries}};
  for (std::uint16_t high = 0; high < 256; ++high)
    scenario.packets.push_back(Frame{.id = static_cast<std::uint16_t>(high * 257), .payload = 0}.bytes());
  return scenario;
}

Scenario balancer() {
  const auto service = [](const std::string& address, std::uint16_t port, std::uint8_t protocol, balancer_service to) {
    return entry("services", balancer_endpoint{ipv4(address), htons(port), protocol}, to);
  };
  std::vector<MapEntry> entries{service("10.1.0.2", 80, kTcp, {10, 4, 0, 0}),
                                service("10.1.0.2", 81, kTcp, {10, 3, BALANCER_STICKY_CLIENTS, 1}),
                                service("10.1.0.2", 82, kTcp, {10, 0, 0, 2}),
                                service("10.1.0.2", 83, kTcp, {13, 2, 0, BALANCER_MAX_SERVICES}),
                                service("10.1.0.2", 84, kTcp, {BALANCER_MAX_BACKENDS, 1, 0, 3}),
                                service("10.1.0.2", 0, kUdp, {11, 3, BALANCER_STATELESS, 4})};
  for (std::uint32_t i = 0; i < 4; ++i)
    entries.push_back(entry("backends", 10 + i, balancer_backend{htonl(0x0a020304 + i)}));
  // Known flows whose back end is withdrawn, or beyond the array.
  for (const auto& [port, backend] : {std::pair{1001, 20}, std::pair{1002, BALANCER_MAX_BACKENDS}}) {
    const balancer_flow flow{ipv4("10.0.0.1"), ipv4("10.1.0.2"), htons(port), htons(80), kTcp};
    entries.push_back(entry("connections", flow, backend));
  }
  std::vector<Frame> frames{{.protocol = kIcmp}, {.option_words = 3}, {.payload = 200}, {.destination = "10.1.0.3"}};
  for (std::uint16_t client = 1000; client < 1004; ++client) {
    for (std::uint16_t port = 80; port < 85; ++port) frames.push_back({.source_port = client, .port = port});
    frames.push_back({.source_port = client, .tcp_flags = kSyn});
    frames.push_back({.protocol = kUdp, .source_port = client, .port = 53});
  }
  const balancer_settings settings{ipv4("10.9.8.7"), 7, {9, 8, 7, 6, 5, 4}, 200};
  return {packets_of(frames), {with(entries, entry("settings", 0, settings))}};
}

}  // namespace

Object compiled_example(const std::string& name, const std::string& level) {
  static std::map<std::string, Object> built;
  const std::string output = scratch_file(fmt::format("{}-{}.o", name.substr(name.find('/') + 1), level));
  if (!built.contains(output)) {
    run(fmt::format("{} -target bpf -O2 -g -mcpu={} -idirafter /usr/include/{} -c '{}/examples/{}.bpf.c' -o '{}'",
                    kClang, level, BPFTRIM_MULTIARCH, BPFTRIM_SOURCE_DIR, name, output));
    built.emplace(output, Object::parse(read_file(output), name));
  }
  return built.at(output);
}

Scenario scenario_for(const std::string& name) {
  if (name == "firewall") return firewall();
  return name == "router" ? router() : balancer();
}

}  // namespace bpftrim
