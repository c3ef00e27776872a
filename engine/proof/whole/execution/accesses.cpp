#include <fmt/core.h>
#include <linux/bpf.h>

#include <algorithm>
#include <cstddef>
#include <initializer_list>

#include "elf/file/section_names.h"
#include "proof/whole/execution/address_space.h"

// Loads and stores. The context is not memory: some fields are pointers, and a store may be cut short or dropped.

namespace bpftrim {
namespace {

using Kind = Region::Kind;

bool is_plain_socket_buffer_field(std::uint64_t offset) {
  const auto within = [&](std::size_t first, std::size_t size) { return offset - first < size; };
  return within(offsetof(__sk_buff, mark), sizeof(__sk_buff::mark)) ||
         within(offsetof(__sk_buff, priority), sizeof(__sk_buff::priority)) ||
         within(offsetof(__sk_buff, cb), sizeof(__sk_buff::cb));
}

// A verifier turns a narrow load from the context into a load of the whole field, and then shifts and masks the result.
// But it does so only if the load is narrower than the kernel's own field. `protocol` has four bytes in `__sk_buff` and
// two in the kernel, so a load of its upper two bytes gives the lower two. And `remote_port` is moved to the upper
// half, so a load of its lower two bytes gives all four.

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

/// Whether a load from a program's context is known to give the bytes that a load of the whole field has at its place.
/// `offset` is unset where a loader chooses it.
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

}  // namespace

std::optional<Term> AddressSpace::special_field(const Insn& insn, Term offset, const std::string& relocated_field) {
  const bool is_xdp = paths_.setting.hook() == Hook::Xdp;
  if (insn.size != 4 || (!is_xdp && paths_.setting.hook() != Hook::SocketBuffer)) return std::nullopt;
  const auto is = [&](std::string_view name, std::size_t in_xdp, std::size_t in_socket_buffer) {
    return relocated_field == name || d_.value_of(offset) == (is_xdp ? in_xdp : in_socket_buffer);
  };
  const Term epoch = paths_.count(counter::kPacket);
  if (is("data", offsetof(xdp_md, data), offsetof(__sk_buff, data))) return packet();
  if (is("data_end", offsetof(xdp_md, data_end), offsetof(__sk_buff, data_end)))
    return d_.apply(Prim::Add, packet(), packet_length());
  if (is("data_meta", offsetof(xdp_md, data_meta), offsetof(__sk_buff, data_meta))) {
    // Where a driver has no metadata, it lies one byte after the data.
    const InputSource& length = paths_.inputs.source(
        {.name = "metadata length plus 1", .width = 16, .usual = [](const TermList&) { return Terms::kTrue; }});
    return d_.apply(Prim::Sub, d_.plus(packet(), 1), paths_.inputs.read(length, {epoch}));
  }
  return std::nullopt;
}

Term AddressSpace::with_unknown_upper_half(Term value, Term address) {
  const InputSource& upper =
      paths_.inputs.source({.name = "upper half of a field", .width = 32, .range = InputSource::Range::Usual});
  return d_.apply(
      Prim::Or, value,
      d_.apply(Prim::Shl, paths_.inputs.read(upper, {paths_.count(counter::kKernel), address}), d_.constant(32)));
}

Term AddressSpace::translated_load(const Insn& insn, Term place, Term bytes) {
  const InputSource& source = paths_.inputs.source({.name = fmt::format("a narrow load of {} bytes", insn.size),
                                                    .range = InputSource::Range::Usual,
                                                    .usual = [](const TermList& at) { return at.back(); }});
  // In a socket buffer, it is known to give something else.
  paths_.behaviour.is_overapproximate |= paths_.setting.hook() == Hook::SocketBuffer && insn.ref == kNoRef;
  return paths_.inputs.read(source, {paths_.count(counter::kKernel), place, d_.bounded(paths_.state.guard, bytes)});
}

Term AddressSpace::load_context(const Insn& insn, const Destination& from, const std::string& relocated_field) {
  if (const auto special = special_field(insn, from.offset, relocated_field)) return *special;
  const Hook hook = paths_.setting.hook();
  const auto offset = d_.value_of(from.offset);
  if (hook == Hook::SocketBuffer && offset && *offset < sizeof(__sk_buff::len)) {
    return zero_extend(d_, d_.apply(Prim::LShr, socket_buffer_length(), d_.constant(8 * *offset)), insn.size);
  }
  paths_.behaviour.is_overapproximate |=
      paths_.count(counter::kContext) != Terms::kFalse && paths_.behaviour.log.writes().contains(from.region->source);
  const Term value = word_of(read(from, insn.size));
  if (!loads_bytes_of_field(paths_.setting.program(), offset, insn.size))
    return translated_load(insn, from.offset, value);
  const bool may_be_wide = hook == Hook::Other && may_load_packet_pointer(insn, {.kinds = kind::kContext}, hook);
  return may_be_wide ? with_unknown_upper_half(value, from.offset) : value;
}

Term AddressSpace::socket_buffer_length() {
  // Only the linear part lies before data_end. In a counterexample there is no other.
  const InputSource& length = paths_.inputs.source({.name = "length of the socket buffer",
                                                    .width = 32,
                                                    .range = InputSource::Range::Usual,
                                                    .usual = [inputs = &paths_.inputs](const TermList& epoch) {
                                                      return inputs->read(packet_length_source(*inputs), epoch);
                                                    }});
  return paths_.inputs.read(length, {paths_.count(counter::kPacket)});
}

Term AddressSpace::load_foreign(const Insn& insn, const Destination& from) {
  const Hook hook = paths_.setting.hook();
  const bool may_be_wide = (hook == Hook::Unknown && may_load_packet_pointer(insn, {.kinds = kind::kContext}, hook)) ||
                           (insn.size == 4 && std::cmp_equal(insn.off, offsetof(bpf_sock, rx_queue_mapping)));
  if (is_plain(from, false)) {
    const Term value = word_of(read(from, insn.size));
    const bool may_be_context = hook == Hook::Unknown && d_.plus(from.offset, -insn.off) == argument(1);
    // Some kernels do not mask the -1 of a socket without a receive queue.
    const bool may_be_queue = insn.size == 2 && std::cmp_equal(insn.off, offsetof(bpf_sock, rx_queue_mapping)) &&
                              hook != Hook::Numbers && hook != Hook::Xdp && insn.ref == kNoRef;
    if (may_be_queue || (may_be_context && !loads_bytes_of_field(paths_.setting.program(), insn.off, insn.size)))
      return translated_load(insn, from.offset, value);
    return may_be_wide ? with_unknown_upper_half(value, from.offset) : value;
  }
  const std::string name = fmt::format("a load of {} bytes through an unknown pointer", insn.size);
  paths_.behaviour.is_overapproximate = true;
  paths_.raise_barrier({.name = name, .kind = RunEvent::Kind::Obscure, .arguments = {from.offset}});
  const Term value = paths_.result_of({.name = name, .width = 8 * insn.size});
  // The context itself may have come back from an escaped stack.
  const bool may_be_context = insn.size == 4 && paths_.count(counter::kEscaped) != Terms::kFalse;
  return may_be_wide || may_be_context ? with_unknown_upper_half(value, from.offset) : value;
}

Term AddressSpace::load(const Insn& insn, Term address, const std::string& relocated_field) {
  return paths_.per_case({address, is_exposed()}, [&](const TermList& leaves) {
    const Destination from = locate(leaves[0]);
    note_null_access(from);
    check_value_size(from, insn.size);
    if (from.region == nullptr) return load_foreign(insn, from);
    return from.is(Kind::Context) ? load_context(insn, from, relocated_field) : word_of(read(from, insn.size));
  });
}

Term AddressSpace::is_exposed() { return d_.negate(d_.equal(paths_.count(counter::kExposed), Terms::kFalse)); }

void AddressSpace::store_context(const Insn& insn, const Destination& to, Term value) {
  const auto offset = d_.value_of(to.offset);
  if (paths_.setting.hook() == Hook::SocketBuffer && offset && is_plain_socket_buffer_field(*offset)) {
    write(to, bytes_of(value, insn.size));
    return;
  }
  RunEvent event{.name = fmt::format("a store of {} bytes to the context", insn.size),
                 .arguments = {to.offset, zero_extend(d_, value, insn.size)}};
  // A store to queue_mapping looks at the whole register.
  if (paths_.setting.hook() == Hook::SocketBuffer &&
      offset.value_or(offsetof(__sk_buff, queue_mapping)) == offsetof(__sk_buff, queue_mapping)) {
    event.surroundings = {value};
  }
  event.kind = RunEvent::Kind::Store;
  paths_.raise(std::move(event));
  publish({value});
  paths_.bump(counter::kContext);
  paths_.bump(counter::kBlindStores);
}

void AddressSpace::store(const Insn& insn, Term address, Term value) {
  paths_.per_case({address, is_exposed()}, [&](const TermList& leaves) {
    const Destination to = locate(leaves[0]);
    note_null_access(to);
    check_value_size(to, insn.size);
    const Term stored = d_.within(paths_.state.guard, value);
    if (to.is(Kind::Context)) {
      store_context(insn, to, stored);
    } else if (is_plain(to, true)) {
      write(to, bytes_of(stored, insn.size));
    } else if (to.region != nullptr) {
      paths_.give_up("writes to read-only memory");
    } else {
      const bool may_be_wide = insn.size == 4 && std::cmp_equal(insn.off, offsetof(__sk_buff, queue_mapping));
      RunEvent event{.name = fmt::format("a store of {} bytes through an unknown pointer", insn.size),
                     .kind = RunEvent::Kind::Store,
                     .arguments = {to.offset, zero_extend(d_, stored, insn.size)},
                     .surroundings = {may_be_wide ? stored : Terms::kFalse}};
      if (leaves[1] == Terms::kFalse) {
        paths_.raise(std::move(event));
      } else {
        paths_.behaviour.is_overapproximate = true;
        paths_.raise_barrier(std::move(event));
      }
      publish({stored});
      paths_.bump(counter::kBlindStores);
    }
    return Terms::kFalse;
  });
}

}  // namespace bpftrim
