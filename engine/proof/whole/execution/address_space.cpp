#include "proof/whole/execution/address_space.h"

#include <fmt/core.h>

#include <algorithm>

#include "elf/file/section_names.h"
#include "proof/whole/execution/map_model.h"

namespace bpftrim {
namespace {

using Kind = Region::Kind;

InputSource memory_source(std::string_view name, std::uint64_t extent = 0,
                          InputSource::Range range = InputSource::Range::Any) {
  return {.name = std::string(name),
          .width = 8,
          .range = range,
          .is_memory = true,
          .extent = extent,
          .label = [name = std::string(name)](const Numbers& epoch) { return in_epoch(name, epoch[0]); }};
}

}  // namespace

Term AddressSpace::base_of(const std::string& name, Region region) {
  const Term base = paths_.inputs.unknown(paths_.inputs.source({.name = "address of " + name}), region.place, true);
  regions_.insert({base, std::move(region)});
  return base;
}

Term AddressSpace::context() {
  return base_of("the context",
                 {Kind::Context, &paths_.inputs.source(memory_source(kContextSource, 0, InputSource::Range::Steady))});
}

Term AddressSpace::packet() {
  const Term base = base_of("the packet", {Kind::Packet, &paths_.inputs.source(memory_source(kPacketSource))});
  d_.words().set_packet(base);
  return base;
}

Term AddressSpace::argument(Reg reg) {
  return paths_.inputs.read(paths_.inputs.source({.name = fmt::format("argument r{}", reg)}));
}

const InputSource& AddressSpace::packet_length_source(Inputs& inputs) {
  return inputs.source({.name = std::string(kLengthSource),
                        .width = 32,
                        .range = InputSource::Range::Length,
                        .label = [](const Numbers& epoch) { return in_epoch(std::string(kLengthSource), epoch[0]); }});
}

Term AddressSpace::packet_length() {
  return paths_.inputs.read(packet_length_source(paths_.inputs), {paths_.count(counter::kPacket)});
}

const InputSource& AddressSpace::kernel_memory() {
  return paths_.inputs.source(memory_source("kernel memory", 0, InputSource::Range::Steady));
}

Term AddressSpace::push_frame() {
  const std::size_t depth = paths_.state.frames.size();
  const std::string name = fmt::format("stack frame {}", depth);
  const InputSource& unwritten =
      paths_.inputs.source({.name = std::string(kUnwrittenSource) + name, .width = 8, .is_memory = true});
  for (std::int64_t offset = -kStackSize; Term & byte : paths_.state.frames.emplace_back()) {
    const TermList address{d_.constant(offset++)};
    // What the old program never wrote stays unknown even with a witness, since no difference may rest on it.
    byte = paths_.setting.is_old ? paths_.inputs.unknown(unwritten, address) : paths_.inputs.read(unwritten, address);
  }
  return base_of(name, {.kind = Kind::Stack, .depth = depth});
}

Term AddressSpace::global(const DataItem& item) {
  const std::string& name = item.identity;
  if (item.is_constant) return base_of(name, {.kind = Kind::Constant, .item = &item});
  if (item.name.empty() || !paths_.setting.other->declarations.contains(name)) {
    return paths_.give_up(
        fmt::format("uses {}, which the other object lacks", item.name.empty() ? "unnamed data" : name));
  }
  constexpr std::uint64_t kLongestListed = 64;
  InputSource source = memory_source(name, item.size <= kLongestListed ? item.size : 0);
  // The verifier saw the values that it was compiled with.
  if (item.is_read_only && paths_.setting.notes_overruns) source.range = InputSource::Range::Usual;
  source.usual = [this_item = &item, d = &d_](const TermList& address) {
    const std::uint64_t offset = d->value_of(address.back()).value_or(UINT64_MAX);
    return d->constant(offset < this_item->initial.size() ? this_item->initial[offset] : 0);
  };
  return base_of(name, {.kind = item.is_read_only ? Kind::Setting : Kind::Shared,
                        .source = &paths_.inputs.source(source),
                        .item = &item});
}

Destination AddressSpace::locate(Term leaf) {
  if (!d_.words().holds_address(leaf)) return {nullptr, leaf};
  const auto pointer = d_.words().as_pointer(leaf);
  const auto found = pointer ? regions_.find(pointer->base) : regions_.end();
  if (pointer && found != regions_.end()) return {&found->second, pointer->offset};
  return {nullptr, paths_.give_up("uses a pointer whose target is not known")};
}

bool AddressSpace::is_plain(const Destination& to, bool writes) {
  if (to.region == nullptr) return !writes && paths_.count(counter::kExposed) == Terms::kFalse;
  if (to.is(Kind::Context)) return !writes && has_context_in_memory(paths_.setting.section());
  if (to.is(Kind::Constant) || to.is(Kind::Setting)) return !writes;
  return !to.is(Kind::Map);
}

TermList AddressSpace::address_in(const Region& region, Term offset) {
  const char* epoch = region.kind == Kind::Packet ? counter::kPacket : counter::kShared;
  // Outside networking, a helper may change the context through any pointer.
  if (region.kind == Kind::Context) epoch = paths_.setting.hook() == Hook::Other ? counter::kKernel : counter::kContext;
  TermList address{region.kind == Kind::Setting ? Terms::kFalse : paths_.count(epoch)};
  address.insert(address.end(), region.place.begin(), region.place.end());
  address.push_back(offset);
  return address;
}

/// A verifier keeps an access within a section, but not within its variable, and neighbours differ between builds.
void AddressSpace::check_bounds(const Destination& at, Term length) {
  if (at.region == nullptr || (at.region->item == nullptr && !at.is(Kind::Stack))) return;
  const bool is_stack = at.is(Kind::Stack);
  // The verifier's own bound holds for a variable offset into the stack.
  if (is_stack && !(d_.value_of(at.offset) && d_.value_of(length))) return;
  const Term size = d_.constant(is_stack ? kStackSize : at.region->item->size);
  const Term start = d_.plus(at.offset, is_stack ? kStackSize : 0);
  const Term is_outside =
      d_.either(d_.apply(Prim::ULt, size, length), d_.apply(Prim::ULt, d_.apply(Prim::Sub, size, length), start));
  if (is_outside == Terms::kFalse) return;
  paths_.give_up(is_stack ? "reaches outside its stack" : "may reach outside the global that it started from",
                 is_outside);
}

void AddressSpace::check_value_size(const Destination& at, int size) {
  if (!at.is(Kind::Shared) || at.region->map == nullptr || paths_.inputs.is_concrete() || paths_.setting.notes_overruns)
    return;
  const MapDefinition& map = *at.region->map;
  const std::uint64_t offset = d_.value_of(at.offset).value_or(0);
  if (offset > UINT32_MAX || offset + size <= map.shape.value_size) return;
  constexpr Reg kValueArgument = 3;
  ResizedMaps found;
  std::set<std::uint64_t>& offsets = found.wider[{map.name, kValueArgument}];
  const std::uint64_t end = std::min<std::uint64_t>(offset + size, map.shape.value_size + kStackSize);
  for (std::uint64_t byte = map.shape.value_size; byte < end; ++byte) offsets.insert(byte);
  throw ResizedMapFound(std::move(found));
}

void AddressSpace::prepare_access(const Destination& at, Term length) {
  note_overrun(at, length);
  check_bounds(at, length);
  if (!at.is(Kind::Shared) || !at.region->may_be_reused) return;
  // The element may be any value of its map by now, so the access keeps its place among all the others.
  paths_.when(ElementReuse(paths_, *at.region->map).may_be_reused(at.region->place), [&] {
    paths_.raise({.name = "an access to an element that map " + at.region->map->name + " may have reused",
                  .kind = RunEvent::Kind::Quiet});
    paths_.bump(counter::kShared);
    paths_.behaviour.is_overapproximate = true;
  });
}

bool AddressSpace::holds_stack_address(Term term) {
  if (!d_.words().holds_address(term)) return false;
  if (const auto known = holds_stack_address_.find(term); known != holds_stack_address_.end()) return known->second;
  bool holds = false;
  std::unordered_set<Term> seen;
  for (TermList pending{term}; !pending.empty() && !holds;) {
    const Term part = pending.back();
    pending.pop_back();
    if (!d_.words().holds_address(part) || !seen.insert(part).second) continue;
    const auto region = regions_.find(part);
    holds = region != regions_.end() && region->second.kind == Kind::Stack;
    const Node& node = d_.terms()[part];
    pending.insert(pending.end(), node.args.begin(), node.args.begin() + node.arity);
  }
  return holds_stack_address_[term] = holds;
}

void AddressSpace::publish(const TermList& values) {
  for (const Term value : values) {
    if (!d_.words().holds_address(value)) continue;
    const Term here = d_.within(paths_.state.guard, value);
    const auto note = [&](const char* name, const std::function<bool(Term)>& holds) {
      paths_.when(d_.lift({here}, [&](const TermList& leaf) { return d_.constant(holds(leaf[0]) ? 1 : 0); }),
                  [&] { paths_.assign(paths_.state.counters[name], Terms::kTrue); });
    };
    note(counter::kExposed, [&](Term leaf) { return d_.words().holds_address(leaf); });
    note(counter::kEscaped, [&](Term leaf) { return holds_stack_address(leaf); });
  }
}

std::pair<int, int> AddressSpace::stack_range(Term offset) {
  const std::int64_t least = d_.words().constant_part(offset);
  const std::uint64_t spread = d_.words().ceiling(d_.plus(offset, -least));
  if (least < -kStackSize || least >= 0 || spread > UINT32_MAX) return {0, kStackSize};
  return {kStackSize + least, std::min<std::int64_t>(kStackSize + least + spread + 1, kStackSize)};
}

Term AddressSpace::read_byte(const Destination& from, Term distance) {
  const Term offset = d_.apply(Prim::Add, from.offset, distance);
  const Term guard = paths_.state.guard;
  if (from.region == nullptr || from.is(Kind::Context)) {
    paths_.behaviour.is_overapproximate |= paths_.count(counter::kBlindStores) != Terms::kFalse;
  }
  if (from.region == nullptr) return paths_.inputs.read(kernel_memory(), {paths_.count(counter::kKernel), offset});
  if (from.is(Kind::Map)) return paths_.give_up("reads from a map's own structure");
  if (from.is(Kind::Constant)) {
    const Bytes& bytes = from.region->item->initial;
    if (const auto known = d_.value_of(offset)) return d_.constant(*known < bytes.size() ? bytes[*known] : 0);
    TermList choices;
    for (const std::uint8_t byte : bytes) choices.push_back(d_.constant(byte));
    return d_.element(offset, choices);
  }
  if (!from.is(Kind::Stack))
    return paths_.behaviour.log.read(guard, *from.region->source, address_in(*from.region, offset));
  if (from.region->depth >= paths_.state.frames.size()) return paths_.give_up("uses a frame that has been left");
  const MergedState::Frame& frame = paths_.state.frames[from.region->depth];
  const auto [begin, end] = stack_range(offset);
  TermList choices;
  for (int i = begin; i < end; ++i) choices.push_back(d_.within(guard, frame[i]));
  return d_.element(d_.plus(offset, kStackSize - begin), choices);
}

TermList AddressSpace::read(const Destination& from, std::uint64_t count) {
  if (count != 0) prepare_access(from, d_.constant(count));
  TermList bytes;
  for (std::uint64_t i = 0; i < count; ++i) bytes.push_back(read_byte(from, d_.constant(i)));
  return bytes;
}

void AddressSpace::fill_stack(const Destination& to, Term length, const WriteLog::Filler& filler) {
  if (to.region->depth >= paths_.state.frames.size()) {
    paths_.give_up("uses a frame that has been left");
    return;
  }
  const auto [begin, last_start] = stack_range(to.offset);
  const int end = static_cast<int>(std::min<std::uint64_t>(
      last_start - 1 + std::min<std::uint64_t>(d_.words().ceiling(length), kStackSize), kStackSize));
  const auto holds_address = [&](Term leaf) { return d_.words().holds_address(leaf); };
  for (int i = begin; i < end; ++i) {
    Term& byte = paths_.state.frames[to.region->depth][i];
    const Term distance = d_.apply(Prim::Sub, d_.constant(i - kStackSize), to.offset);
    const Term is_hit = d_.apply(Prim::ULt, distance, length);
    if (is_hit == Terms::kTrue) {
      paths_.assign(byte, filler(distance));
    } else if (std::ranges::any_of(d_.leaves_of(d_.within(paths_.state.guard, byte)), holds_address)) {
      paths_.give_up("may overwrite a pointer on the stack", is_hit);
    } else {
      paths_.assign(byte, d_.bounded(paths_.state.guard, d_.choose(is_hit, filler(distance), byte), 1));
    }
  }
}

void AddressSpace::fill(const Destination& to, Term length, const WriteLog::Filler& filler) {
  if (length == Terms::kFalse) return;
  prepare_access(to, length);
  if (to.is(Kind::Stack)) {
    fill_stack(to, length, filler);
  } else {
    paths_.behaviour.log.fill(paths_.state.guard, *to.region->source, address_in(*to.region, to.offset), length,
                              filler);
  }
}

void AddressSpace::write(const Destination& to, const TermList& bytes) {
  constexpr std::size_t kWord = 8;
  if (!to.is(Kind::Stack)) publish(bytes);
  if (to.is(Kind::Stack) || bytes.size() > kWord) {
    fill(to, d_.constant(bytes.size()), [d = &d_, bytes](Term distance) { return d->element(distance, bytes); });
    return;
  }
  prepare_access(to, d_.constant(bytes.size()));
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    paths_.behaviour.log.write(paths_.state.guard, *to.region->source, address_in(*to.region, d_.plus(to.offset, i)),
                               bytes[i]);
  }
}

Term AddressSpace::word_of(std::span<const Term> bytes) {
  // Sealing half a pointer would lose it, so this bound is a wide one.
  constexpr std::size_t kMostPartialLeaves = 10 * Diagrams::kMostLeaves;
  Term word = Terms::kFalse;
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    const Term part = d_.apply(Prim::Shl, bytes[i], d_.constant(8 * i));
    word = d_.bounded(paths_.state.guard, d_.apply(Prim::Or, word, part), kMostPartialLeaves);
  }
  return d_.specialized(paths_.state.guard, word);
}

TermList AddressSpace::bytes_of(Term word, int size) {
  TermList bytes;
  for (int i = 0; i < size; ++i) bytes.push_back(zero_extend(d_, d_.apply(Prim::LShr, word, d_.constant(8 * i)), 1));
  return bytes;
}

}  // namespace bpftrim
