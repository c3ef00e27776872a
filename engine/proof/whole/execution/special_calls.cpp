#include <fmt/core.h>
#include <linux/bpf.h>

#include <algorithm>
#include <cerrno>

#include "proof/whole/execution/helper_calls.h"
#include "proof/whole/execution/map_model.h"

// The helpers that have a model of their own. Where one gives nothing, the call is treated in a more cautious way.

namespace bpftrim {
namespace {

using Kind = Region::Kind;

/// For each conversion of a format, whether it takes all 64 bits.
std::vector<bool> conversions_of(const Numbers& format) {
  std::vector<bool> is_wide;
  for (std::size_t at = 0; at + 1 < format.size() && format[at] != 0; ++at) {
    if (format[at] != '%' || format[++at] == '%') continue;
    while (at + 1 < format.size() && format[at] != 0 && format[at] < 'A') ++at;
    is_wide.push_back(std::string_view("diuxXc").find(static_cast<char>(format[at])) == std::string_view::npos);
  }
  return is_wide;
}

/// Whether a lookup gives a map, a device or a socket, none of which a program can write.
bool has_read_only_entries(std::uint32_t map_type) {
  constexpr std::array<std::uint32_t, 9> kTypes{
      BPF_MAP_TYPE_ARRAY_OF_MAPS, BPF_MAP_TYPE_HASH_OF_MAPS, BPF_MAP_TYPE_DEVMAP,
      BPF_MAP_TYPE_DEVMAP_HASH,   BPF_MAP_TYPE_CPUMAP,       BPF_MAP_TYPE_XSKMAP,
      BPF_MAP_TYPE_SOCKMAP,       BPF_MAP_TYPE_SOCKHASH,     BPF_MAP_TYPE_REUSEPORT_SOCKARRAY};
  return std::ranges::count(kTypes, map_type) != 0;
}

}  // namespace

/// Adds the bytes behind a key or a value that reach the map if the application makes it wider.
void HelperCalls::add_overhang(RunEvent& event, const Call& call, Reg reg) {
  const Destination map = memory_.locate(call.arguments[1]);
  if (!map.is(Kind::Map)) return;
  const auto& wider = paths_.setting.precautions->resized_maps.wider;
  const auto offsets = wider.find({map.region->map->name, reg});
  if (offsets == wider.end()) return;
  const Destination from = memory_.locate(call.arguments[reg]);
  for (const std::uint64_t offset : offsets->second) {
    // No verifier would let the helper read beyond the frame.
    const auto start = from.is(Kind::Stack) ? d_.value_of(from.offset) : std::nullopt;
    const bool is_beyond = start && offset >= -*start;
    event.surroundings.push_back(is_beyond ? Terms::kFalse : memory_.read_byte(from, d_.constant(offset)));
  }
}

std::optional<Term> HelperCalls::call_on_map(const Call& call) {
  const Destination map = memory_.locate(call.arguments[1]);
  if (map.region == nullptr) return call_on_inner_map(call);
  if (!map.is(Kind::Map)) return std::nullopt;
  const MapDefinition& traits = *map.region->map;
  const MapShape& shape = traits.shape;
  const Destination key = memory_.locate(call.arguments[2]);
  if (paths_.setting.precautions->resized_maps.is_wider(traits.name)) return call_on_inner_map(call);
  if (MapCall::is_modelled(traits)) {
    if (call.id == BPF_FUNC_map_lookup_elem) return MapCall(paths_, memory_, traits, key).look_up();
    if (traits.has_managed_fields) return call_on_inner_map(call);
    if (call.id == BPF_FUNC_map_delete_elem) return MapCall(paths_, memory_, traits, key).remove();
    const std::uint64_t flags = d_.value_of(call.arguments[4]).value_or(UINT64_MAX);
    if (flags > BPF_EXIST) return call_on_inner_map(call);
    return MapCall(paths_, memory_, traits, key).update(memory_.locate(call.arguments[3]), flags);
  }
  const bool holds_maps = shape.type == BPF_MAP_TYPE_ARRAY_OF_MAPS || shape.type == BPF_MAP_TYPE_HASH_OF_MAPS;
  if (call.id != BPF_FUNC_map_lookup_elem || shape.key_size == 0 || !has_read_only_entries(shape.type))
    return call_on_inner_map(call);
  const std::string name = fmt::format("{} on map {}", call.name, traits.name);
  paths_.raise({.name = name, .kind = RunEvent::Kind::Quiet, .bytes = memory_.read(key, shape.key_size)});
  const Term found = paths_.result_of({.name = name});
  for (const Term leaf : holds_maps ? d_.leaves_of(found) : TermList{}) inner_maps_[leaf] = traits.inner_sizes();
  return found;
}

Term HelperCalls::call_on_inner_map(const Call& call) {
  const Destination map = memory_.locate(call.arguments[1]);
  MapShape shape = map.is(Kind::Map) ? map.region->map->shape : MapShape{};
  if (const auto inner = inner_maps_.find(call.arguments[1]); inner != inner_maps_.end()) shape = inner->second;
  const bool is_lookup = call.id == BPF_FUNC_map_lookup_elem;
  RunEvent event{.name = call.name,
                 .kind = is_lookup ? RunEvent::Kind::Obscure : RunEvent::Kind::Effect,
                 .arguments = {call.arguments[1]}};
  const auto add = [&](Term pointer, std::uint32_t size) {
    const Destination from = memory_.locate(pointer);
    const auto offset = d_.value_of(from.offset);
    if (size != 0) {
      add_buffer(event, from, d_.constant(size));
    } else if (!from.is(Kind::Stack)) {
      event.surroundings.push_back(pointer);
    } else if (offset && -*offset <= kStackSize) {
      std::ranges::copy(memory_.read(from, -*offset), std::back_inserter(event.surroundings));
    } else {
      paths_.give_up("passes a key or a value of unknown extent");
    }
  };
  add(call.arguments[2], shape.key_size);
  add_overhang(event, call, 2);
  if (call.id == BPF_FUNC_map_update_elem) {
    add(call.arguments[3], shape.value_size);
    add_overhang(event, call, 3);
    event.arguments.push_back(call.arguments[4]);
  }
  paths_.raise_barrier(std::move(event));
  note_blind_change(call);
  paths_.behaviour.is_overapproximate = true;
  if (is_lookup) paths_.assign(paths_.state.counters[counter::kExposed], Terms::kTrue);
  return paths_.result_of(
      {.name = call.name, .range = is_lookup ? InputSource::Range::Any : InputSource::Range::Status});
}

std::optional<Term> HelperCalls::read_memory(const Call& call) {
  const Destination to = memory_.locate(call.arguments[1]);
  const Destination from = memory_.locate(call.arguments[3]);
  const Term size = call.arguments[2];
  const auto known = d_.value_of(size);
  if (!memory_.is_plain(from, false)) return std::nullopt;
  if (from.region != nullptr) {
    if (!known || *known > kStackSize || call.id != BPF_FUNC_probe_read_kernel) return std::nullopt;
    // No verifier keeps this address within its stack frame or its map value.
    if (from.is(Kind::Stack) || (from.is(Kind::Shared) && from.region->item == nullptr)) {
      const std::uint64_t extent = from.is(Kind::Stack) ? kStackSize : from.region->source->extent;
      const Term start = d_.plus(from.offset, from.is(Kind::Stack) ? kStackSize : 0);
      paths_.give_up("may read beyond the memory that it started from",
                     *known > extent ? Terms::kTrue : d_.apply(Prim::ULt, d_.constant(extent - *known), start));
    }
    memory_.write(to, memory_.read(from, *known));
    return Terms::kFalse;
  }
  // The three helpers need not agree on which memory an address is in.
  const Term epoch = paths_.count(counter::kKernel);
  const InputSource& outcome =
      paths_.inputs.source({.name = "result of " + call.name, .range = InputSource::Range::Usual});
  const InputSource& contents = paths_.inputs.source(
      {.name = "memory for " + call.name, .width = 8, .range = InputSource::Range::Steady, .is_memory = true});
  paths_.behaviour.is_overapproximate |= paths_.count(counter::kBlindStores) != Terms::kFalse;
  const Term status = paths_.inputs.read(outcome, {epoch, from.offset, size});
  memory_.fill(
      to, size, [&contents, epoch, status, start = from.offset, inputs = &paths_.inputs, d = &d_](Term distance) {
        const Term byte = inputs->read(contents, {epoch, d->apply(Prim::Add, start, distance)});
        return d->lift({status, byte}, [d](const TermList& leaves) { return d->unless(leaves[0], leaves[1]); });
      });
  return status;
}

Term HelperCalls::is_beyond_packet(const std::string& reader, Term offset, Term size) {
  // The exact rule depends on the hook, and on the sign of the offset.
  const auto usual = [d = &d_](const TermList& at) {
    return d->apply(Prim::ULt, at[1], d->apply(Prim::Add, zero_extend(*d, at[2], 4), at[3]));
  };
  const InputSource& fails = paths_.inputs.source(
      {.name = "failure of " + reader, .width = 1, .range = InputSource::Range::Usual, .usual = usual});
  return d_.equal(
      paths_.inputs.read(fails, {paths_.count(counter::kPacket), memory_.socket_buffer_length(), offset, size}),
      Terms::kTrue);
}

std::optional<Term> HelperCalls::load_packet_bytes(const Call& call) {
  const auto size = d_.value_of(call.arguments[4]);
  if (paths_.setting.hook() != Hook::SocketBuffer || call.arguments[1] != memory_.context() || !size ||
      *size > kStackSize) {
    return std::nullopt;
  }
  return paths_.per_case({call.arguments[2]}, [&](const TermList& offset) {
    const Term fails = is_beyond_packet(call.name, offset[0], call.arguments[4]);
    TermList bytes = memory_.read(memory_.locate(d_.apply(Prim::Add, memory_.packet(), offset[0])), *size);
    for (Term& byte : bytes) byte = d_.choose(fails, Terms::kFalse, byte);
    memory_.write(memory_.locate(call.arguments[3]), bytes);
    return d_.choose(fails, d_.constant(-EFAULT), Terms::kFalse);
  });
}

Term HelperCalls::reserve_record(const Call& call) {
  paths_.raise({.name = call.name, .arguments = {call.arguments[1], call.arguments[2], call.arguments[3]}});
  const InputSource& contents = paths_.inputs.source(
      {.name = "ring buffer record", .width = 8, .is_memory = true, .label = [](const Numbers& at) {
         return in_epoch(fmt::format("ring buffer record {}", at[1] + 1), at[0]);
       }});
  const Term record = paths_.per_case({paths_.bump("records")}, [&](const TermList& number) {
    return memory_.base_of("a record", {Kind::Record, &contents, number});
  });
  const Term is_full = paths_.result_of({.name = call.name + " (1 for none)", .width = 1});
  return d_.select(is_full, Terms::kFalse, record);
}

std::optional<Term> HelperCalls::print(const TermList& arguments) {
  constexpr std::size_t kFirstValue = 3;
  const Destination from = memory_.locate(arguments[1]);
  const auto size = d_.value_of(zero_extend(d_, arguments[2], 4));
  if (from.region == nullptr || !memory_.is_plain(from, false) || !size || *size > kStackSize) return std::nullopt;
  RunEvent event{.name = "bpf_trace_printk", .bytes = memory_.read(from, *size)};
  const auto format = paths_.inputs.numbers(event.bytes);
  if (!format) return std::nullopt;
  const std::vector<bool> is_wide = conversions_of(*format);
  for (std::size_t i = 0; i < is_wide.size() && kFirstValue + i < arguments.size(); ++i) {
    const Term value = d_.within(paths_.state.guard, arguments[kFirstValue + i]);
    // It would read a string there.
    if (d_.words().holds_address(value) || (is_wide[i] && memory_.is_exposed() != Terms::kFalse)) return std::nullopt;
    event.arguments.push_back(zero_extend(d_, value, is_wide[i] ? 8 : 4));
  }
  paths_.raise(std::move(event));
  return paths_.result_of({.name = "bpf_trace_printk"});
}

}  // namespace bpftrim
