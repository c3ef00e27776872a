#include "data_planes.h"

#include <bpf/libbpf.h>
#include <fmt/core.h>
#include <linux/bpf.h>
#include <linux/pkt_cls.h>

#include <algorithm>

#include "elf/file/byte_access.h"
#include "elf/inner_maps.h"
#include "support/random.h"
#include "workload/frames.h"

namespace bpftrim {
namespace {

/// From hexadecimal fields with blanks between them, and filled up with zeros.
Bytes padded(std::string hex, std::size_t size) {
  std::erase(hex, ' ');
  Bytes bytes(size);
  for (std::size_t at = 0; at < hex.size(); at += 2)
    bytes.at(at / 2) = static_cast<std::uint8_t>(std::stoi(hex.substr(at, 2), nullptr, 16));
  return bytes;
}

MapEntry entry_of(const MapDefinition& map, const std::string& key, const std::string& value) {
  return {map.name, padded(key, map.shape.key_size), padded(value, map.shape.value_size)};
}

Frame segment(const char* source, std::uint16_t source_port, const char* destination, std::uint16_t port) {
  return {.source = source, .destination = destination, .source_port = source_port, .port = port, .payload = 64};
}

TestInput opening(Frame frame, std::uint8_t flags) {
  frame.tcp_flags = flags;
  frame.payload = 0;
  return {frame.bytes()};
}

constexpr std::uint32_t kKatranServices = 10, kKatranBackends = 100, kKatranRing = 65537;

/// A client of one of Katran's services. Those from `kDeployedFlows` on are in no table.
Frame katran_client(std::uint32_t number) {
  return {.source = fmt::format("10.{}.{}.{}", number >> 16, number >> 8 & 255, number & 255),
          .destination = fmt::format("10.200.1.{}", number % kKatranServices),
          .source_port = static_cast<std::uint16_t>(1024 + number * 7919 % 60000),
          .payload = 64};
}

/// Katran's keys have room for IPv6 addresses. Its ports are in network order.
Bytes katran_key(const std::vector<std::string>& addresses, const std::vector<std::uint16_t>& ports, std::size_t size) {
  Bytes key;
  for (const std::string& address : addresses) append_value(key, std::array{ipv4(address), 0U, 0U, 0U});
  for (const std::uint16_t port : ports) append_value(key, __builtin_bswap16(port));
  key.push_back(kTcp);
  key.resize(size);
  return key;
}

}  // namespace

bool Flow::comes_out_as(const TestOutput& output) const {
  const auto endpoints = [](const Bytes& frame) { return ByteView(frame).subspan(26, 12); };
  return output.result == result &&
         (translated.empty() || std::ranges::equal(endpoints(output.packet), endpoints(translated)));
}

DataPlane cilium_data_plane(const Object& lxc) {
  const auto in = [&](const char* map, const std::string& key, const std::string& value = "") {
    return entry_of(lxc.map_named(map), key, value);
  };
  const Frame to_pod = segment("10.0.0.5", 4000, "10.0.1.8", 80);
  const Frame to_service = segment("10.0.0.5", 4001, "10.96.0.1", 80);
  const Frame reply = segment("10.0.1.9", 8080, "10.0.0.5", 4001);
  const std::string egress = "cil_from_container";
  const std::string ingress = "cil_to_container";
  return {
      .config =
          "version: 1\nglobals:\n"
          "  __config_endpoint_ipv4: { hex: '0a 00 00 05' }\n"
          "  __config_security_label: 1000\n"
          "  __config_endpoint_id: 7\n"
          "  __config_interface_ifindex: 1\n"
          "  __config_device_mtu: 1500\n",
      .workload = {.entries = {in("cilium_policy_v2", "28000000 00000000 00"),
                               in("cilium_policy_v2", "28000000 00000000 01"),
                               in("cilium_ipcache_v2", "38000000 00000001 0a000100",
                                  "d0070000 c0a80002" + std::string(30, '0') + "02"),
                               in("cilium_lb4_services_v2", "0a600001 0050 0000 06", "00000000 0100 0100"),
                               in("cilium_lb4_services_v2", "0a600001 0050 0100 06", "01000000 0000 0100"),
                               in("cilium_lb4_backends_v3", "01000000", "0a000109 1f90 06"),
                               in("cilium_lb4_reverse_nat", "0100", "0a600001 0050")},
                   .slots = {{"cilium_call_policy", 7, "cil_lxc_policy"}},
                   .warm_ups = {{egress, {opening(to_pod, kSyn), opening(to_service, kSyn)}},
                                {ingress, {opening(reply, kSyn | kAck)}}}},
      .flows = {{"pod to pod", egress, to_pod.bytes(), TC_ACT_REDIRECT, to_pod.bytes()},
                {"to a service", egress, to_service.bytes(), TC_ACT_REDIRECT,
                 segment("10.0.0.5", 4001, "10.0.1.9", 8080).bytes()},
                {"its reply", ingress, reply.bytes(), TC_ACT_OK, segment("10.96.0.1", 80, "10.0.0.5", 4001).bytes()}}};
}

// No CPU has a table of connections of its own here, so the flow is in the one that they share.
DataPlane katran_data_plane(const Object& balancer) {
  const auto connections = std::ranges::find_if(balancer.maps(), [](const MapDefinition& map) {
    return map.name.starts_with("fallback_") && map.name.ends_with("cache");
  });
  const auto program = std::ranges::find_if(balancer.functions(), &Function::is_program);
  if (connections == balancer.maps().end() || program == balancer.functions().end())
    throw std::runtime_error("this is not Katran's balancer");
  const std::string rest_of_address(24, '0');
  return {
      .workload = {.entries = {entry_of(balancer.map_named("vip_map"), "0a010002" + rest_of_address + "0050 06", ""),
                               entry_of(balancer.map_named("reals"), "01000000", "0a020001"),
                               entry_of(balancer.map_named("ctl_array"), "", "020506070809"),
                               entry_of(*connections,
                                        "0a000001" + rest_of_address + "0a010002" + rest_of_address + "4e20 0050 06",
                                        "01000000")}},
      .flows = {{"an established flow", program->name, segment("10.0.0.1", 20000, "10.1.0.2", 80).bytes(), XDP_TX}}};
}

Deployment deployed_katran(const Object& balancer) {
  const MapDefinition connections = inner_maps_of(balancer.map_named("lru_mapping"));
  Deployment katran{.tables = {"ch_rings", "ctl_array", "lru_mapping", connections.name, "reals", "vip_map"}};
  const auto add = [&](const MapDefinition& map, Bytes key, Bytes value) {
    value.resize(map.shape.value_size);
    katran.entries.push_back({map.name, std::move(key), std::move(value)});
  };
  const MapDefinition& services = balancer.map_named("vip_map");
  const MapDefinition& rings = balancer.map_named("ch_rings");
  Random random(1);
  const auto any_backend = [&](std::uint32_t service) {
    return bytes_of(static_cast<std::uint32_t>(1 + service * kKatranBackends + random.below(kKatranBackends)));
  };
  add(balancer.map_named("ctl_array"), Bytes(4), {2, 5, 6, 7, 8, 9});
  for (std::uint32_t service = 0; service < kKatranServices; ++service) {
    const Frame client = katran_client(service);
    add(services, katran_key({client.destination}, {client.port}, services.shape.key_size),
        bytes_of(std::array{0U, service}));
    for (std::uint32_t place = 0; place < kKatranRing; ++place)
      add(rings, bytes_of(service * kKatranRing + place), any_backend(service));
  }
  for (std::uint32_t real = 1; real <= kKatranServices * kKatranBackends; ++real)
    add(balancer.map_named("reals"), bytes_of(real),
        bytes_of(ipv4(fmt::format("10.100.{}.{}", real >> 8, real & 255))));
  const auto cpus = static_cast<std::uint32_t>(libbpf_num_possible_cpus());
  for (std::uint32_t cpu = 0; cpu < cpus; ++cpu) add(balancer.map_named("lru_mapping"), bytes_of(cpu), {});
  for (std::uint32_t number = 0; number < kDeployedFlows; ++number) {
    const Frame client = katran_client(number);
    katran.flows.push_back(client.bytes());
    const Bytes backend = any_backend(number % kKatranServices);
    Bytes key = katran_key({client.source, client.destination}, {client.source_port, client.port},
                           connections.shape.key_size - 4);
    key.insert(key.begin(), 4, 0);
    for (std::uint32_t cpu = 0; cpu < cpus; ++cpu) {
      write_at(key, 0, cpu);
      add(connections, key, backend);
    }
  }
  return katran;
}

std::vector<Bytes> katran_new_flows(const Deployment& /*katran*/, std::size_t packets, std::uint32_t seed) {
  std::vector<Bytes> trace;
  for (std::uint32_t number = seed << 16; trace.size() < packets; ++number)
    trace.insert(trace.end(), {opening(katran_client(number), kSyn).packet, katran_client(number).bytes()});
  return trace;
}

std::vector<Bytes> katran_churn(const Deployment& katran, std::size_t packets, std::uint32_t seed) {
  std::vector<Bytes> trace = skewed_trace(katran, packets, seed);
  const std::vector<Bytes> fresh = katran_new_flows(katran, packets, seed);
  const auto hot = std::span(katran.flows).first(kDeployedFlows / 20);
  auto next = fresh.begin();
  for (Bytes& packet : trace) {
    if (std::ranges::count(hot, packet) == 0) packet = *next++;
  }
  return trace;
}

}  // namespace bpftrim
