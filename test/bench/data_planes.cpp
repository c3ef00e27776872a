#include "data_planes.h"

#include <linux/bpf.h>
#include <linux/pkt_cls.h>

#include <algorithm>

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

}  // namespace bpftrim
