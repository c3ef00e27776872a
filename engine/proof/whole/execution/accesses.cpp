#include <fmt/core.h>
#include <linux/bpf.h>

#include <cstddef>

#include "proof/whole/execution/address_space.h"
#include "proof/whole/execution/context_loads.h"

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

}  // namespace

std::optional<Term> AddressSpace::special_field(const Insn& insn, Term offset, const std::string& relocated_field) {
  const bool is_xdp = paths_.setting.hook() == Hook::Xdp;
  if (insn.size != 4 || (!is_xdp && paths_.setting.hook() != Hook::SocketBuffer)) return std::nullopt;
  const auto is = [&](std::string_view name, std::size_t in_xdp, std::size_t in_socket_buffer) {
    return relocated_field == name || d_.value_of(offset) == (is_xdp ? in_xdp : in_socket_buffer);
  };
  const Term epoch = paths_.count(tally::kPacket);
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
      d_.apply(Prim::Shl, paths_.inputs.read(upper, {paths_.count(tally::kKernel), address}), d_.constant(32)));
}

Term AddressSpace::translated_load(const Insn& insn, Term place, Term bytes) {
  const InputSource& source = paths_.inputs.source({.name = fmt::format("a narrow load of {} bytes", insn.size),
                                                    .range = InputSource::Range::Usual,
                                                    .usual = [](const TermList& at) { return at.back(); }});
  // In a socket buffer, it is known to give something else.
  paths_.behaviour.is_blurred |= paths_.setting.hook() == Hook::SocketBuffer && insn.ref == kNoRef;
  return paths_.inputs.read(source, {paths_.count(tally::kKernel), place, d_.bounded(paths_.state.guard, bytes)});
}

Term AddressSpace::load_context(const Insn& insn, const Destination& from, const std::string& relocated_field) {
  if (const auto special = special_field(insn, from.offset, relocated_field)) return *special;
  const Hook hook = paths_.setting.hook();
  const auto offset = d_.value_of(from.offset);
  if (hook == Hook::SocketBuffer && offset && *offset < sizeof(__sk_buff::len)) {
    return zero_extend(d_, d_.apply(Prim::LShr, socket_buffer_length(), d_.constant(8 * *offset)), insn.size);
  }
  paths_.behaviour.is_blurred |=
      paths_.count(tally::kContext) != Terms::kFalse && paths_.behaviour.log.writes().contains(from.region->source);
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
  return paths_.inputs.read(length, {paths_.count(tally::kPacket)});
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
  paths_.behaviour.is_blurred = true;
  paths_.raise_barrier({.name = name, .kind = RunEvent::Kind::Obscure, .arguments = {from.offset}});
  const Term value = paths_.result_of({.name = name, .width = 8 * insn.size});
  // The context itself may have come back from an escaped stack.
  const bool may_be_context = insn.size == 4 && paths_.count(tally::kEscaped) != Terms::kFalse;
  return may_be_wide || may_be_context ? with_unknown_upper_half(value, from.offset) : value;
}

Term AddressSpace::load(const Insn& insn, Term address, const std::string& relocated_field) {
  return paths_.per_case({address, is_exposed()}, [&](const TermList& leaves) {
    const Destination from = locate(leaves[0]);
    check_value_size(from, insn.size);
    if (from.region == nullptr) return load_foreign(insn, from);
    return from.is(Kind::Context) ? load_context(insn, from, relocated_field) : word_of(read(from, insn.size));
  });
}

Term AddressSpace::is_exposed() { return d_.negate(d_.equal(paths_.count(tally::kExposed), Terms::kFalse)); }

void AddressSpace::store_context(const Insn& insn, const Destination& to, Term value) {
  const auto offset = d_.value_of(to.offset);
  if (paths_.setting.hook() == Hook::SocketBuffer && offset && is_plain_socket_buffer_field(*offset)) {
    write(to, bytes_of(value, insn.size));
    return;
  }
  RunEvent happening{.name = fmt::format("a store of {} bytes to the context", insn.size),
                     .arguments = {to.offset, zero_extend(d_, value, insn.size)}};
  // A store to queue_mapping looks at the whole register.
  if (paths_.setting.hook() == Hook::SocketBuffer &&
      offset.value_or(offsetof(__sk_buff, queue_mapping)) == offsetof(__sk_buff, queue_mapping)) {
    happening.surroundings = {value};
  }
  happening.kind = RunEvent::Kind::Store;
  paths_.raise(std::move(happening));
  publish({value});
  paths_.bump(tally::kContext);
  paths_.bump(tally::kBlindStores);
}

void AddressSpace::store(const Insn& insn, Term address, Term value) {
  paths_.per_case({address, is_exposed()}, [&](const TermList& leaves) {
    const Destination to = locate(leaves[0]);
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
      RunEvent happening{.name = fmt::format("a store of {} bytes through an unknown pointer", insn.size),
                         .kind = RunEvent::Kind::Store,
                         .arguments = {to.offset, zero_extend(d_, stored, insn.size)},
                         .surroundings = {may_be_wide ? stored : Terms::kFalse}};
      if (leaves[1] == Terms::kFalse) {
        paths_.raise(std::move(happening));
      } else {
        paths_.behaviour.is_blurred = true;
        paths_.raise_barrier(std::move(happening));
      }
      publish({stored});
      paths_.bump(tally::kBlindStores);
    }
    return Terms::kFalse;
  });
}

}  // namespace bpftrim
