#include "proof/whole/execution/context_loads.h"

#include <linux/bpf.h>

#include <algorithm>
#include <cstddef>
#include <initializer_list>

#include "elf/file/section_names.h"

// A verifier turns a narrow load from the context into a load of the whole field, and then shifts and masks the result.
// But it does so only if the load is narrower than the kernel's own field. `protocol` has four bytes in `__sk_buff` and
// two in the kernel, so a load of its upper two bytes gives the lower two. And `remote_port` is moved to the upper
// half, so a load of its lower two bytes gives all four.

namespace bpftrim {
namespace {

/// Offsets at which a narrow load is right.
struct NarrowRange {
  std::size_t first = 0;
  std::size_t count = 0;
};

bool is_among(std::uint64_t offset, std::initializer_list<NarrowRange> ranges) {
  return std::ranges::any_of(ranges, [&](NarrowRange range) { return offset - range.first < range.count; });
}

bool is_right_in_socket_buffer(std::uint64_t offset) {
  using T = __sk_buff;
  return is_among(offset, {{offsetof(T, len), 4},        {offsetof(T, pkt_type), 1},
                           {offsetof(T, mark), 4},       {offsetof(T, queue_mapping), 2},
                           {offsetof(T, protocol), 2},   {offsetof(T, vlan_present), 1},
                           {offsetof(T, vlan_tci), 2},   {offsetof(T, vlan_proto), 2},
                           {offsetof(T, priority), 4},   {offsetof(T, ingress_ifindex), 4},
                           {offsetof(T, ifindex), 4},    {offsetof(T, tc_index), 2},
                           {offsetof(T, cb), 20},        {offsetof(T, hash), 4},
                           {offsetof(T, tc_classid), 2}, {offsetof(T, napi_id), 4},
                           {offsetof(T, family), 2},     {offsetof(T, local_port), 2},
                           {offsetof(T, wire_len), 4},   {offsetof(T, gso_segs), 2},
                           {offsetof(T, gso_size), 2},   {offsetof(T, tstamp_type), 1}});
}

bool is_right_in_socket_address(std::uint64_t offset) {
  using T = bpf_sock_addr;
  return is_among(offset, {{offsetof(T, user_ip4), 4},
                           {offsetof(T, user_ip6), 16},
                           {offsetof(T, user_port), 2},
                           {offsetof(T, msg_src_ip4), 4},
                           {offsetof(T, msg_src_ip6), 16}});
}

bool is_right_in_socket(std::uint64_t offset) {
  using T = bpf_sock;
  return is_among(offset, {{offsetof(T, family), 1},
                           {offsetof(T, type), 1},
                           {offsetof(T, protocol), 1},
                           {offsetof(T, src_ip4), 4},
                           {offsetof(T, src_ip6), 16},
                           {offsetof(T, src_port), 1},
                           {offsetof(T, dst_port), 2},
                           {offsetof(T, dst_ip4), 4},
                           {offsetof(T, dst_ip6), 16},
                           {offsetof(T, state), 1}});
}

bool is_right_in_socket_lookup(std::uint64_t offset) {
  using T = bpf_sk_lookup;
  return is_among(offset, {{offsetof(T, family), 2},
                           {offsetof(T, protocol), 2},
                           {offsetof(T, remote_ip4), 4},
                           {offsetof(T, remote_ip6), 16},
                           {offsetof(T, remote_port), 2},
                           {offsetof(T, local_ip4), 4},
                           {offsetof(T, local_ip6), 16},
                           {offsetof(T, local_port), 2}});
}

bool is_right_in_port_reuse(std::uint64_t offset) {
  using T = sk_reuseport_md;
  return is_among(offset, {{offsetof(T, len), 4},
                           {offsetof(T, eth_protocol), 1},
                           {offsetof(T, ip_protocol), 1},
                           {offsetof(T, bind_inany), 1}});
}

}  // namespace

bool loads_bytes_of_field(const Function& program, std::optional<std::uint64_t> offset, int size) {
  const std::string_view section = std::string_view(program.section).substr(program.section.starts_with('?') ? 1 : 0);
  const auto is_in = [&](std::initializer_list<std::string_view> families) {
    return std::ranges::any_of(families, [&](std::string_view family) { return section.starts_with(family); });
  };
  // Some kernels do not mask a 4-byte load of an 8-byte field.
  if (is_in({"perf_event"})) return size == 8;
  if (size >= 4 || has_context_in_memory(section) ||
      is_in({"raw_tp", "raw_tracepoint", "tp_btf", "fentry", "fexit", "fmod_ret", "lsm", "iter", "struct_ops",
             "syscall", "cgroup/dev"})) {
    return true;
  }
  if (!offset) return false;
  if (program.environment.hook == Hook::SocketBuffer) return is_right_in_socket_buffer(*offset);
  if (is_in({"cgroup/bind", "cgroup/connect", "cgroup/sendmsg", "cgroup/recvmsg", "cgroup/getpeername",
             "cgroup/getsockname"})) {
    return is_right_in_socket_address(*offset);
  }
  if (is_in({"cgroup/sock", "cgroup/post_bind"})) return is_right_in_socket(*offset);
  if (is_in({"sk_lookup"})) return is_right_in_socket_lookup(*offset);
  if (is_in({"sk_reuseport"})) return is_right_in_port_reuse(*offset);
  // In any context, the first bytes of a field are right, but for these two.
  return *offset % 4 == 0 && *offset != offsetof(__sk_buff, remote_port) &&
         *offset != offsetof(bpf_sock, rx_queue_mapping);
}

}  // namespace bpftrim
