// The types are a solution of the dataflow equations: those at the head of a block cover those at the tail of each
// predecessor. A new version starts with the old results of the segments that it has kept, and goes through the stages
// of its graph in order. A stage keeps its results if it has the old lines and edges, and the same types flow into it,
// since then it has the old equations. Any other stage is solved anew, so no type is wider for what the code once was.

#include "bpf/typed_code.h"

#include <algorithm>
#include <bit>
#include <stdexcept>

namespace bpftrim {
namespace {

/// `types` are those before the line.
void survey(SegmentTypes& segment, const Insn& insn, const Footprint& footprint, const TypeState& types) {
  SegmentTypes::Tally& tally = segment.tally;
  for (RegSet rest = reads(insn); rest != 0; rest &= rest - 1) {
    const Type type = types.regs[std::countr_zero(rest)];
    if (type.may_be(kind::kUnset)) ++tally.unset_register_reads;
    if (type.kinds == kind::kUnset) ++tally.invalid_register_reads;
  }
  for (const StackSpan& span : footprint.spans()) {
    if (span.vague) continue;
    tally.stack_depth = std::max(tally.stack_depth, kStackSize - span.begin);
    for (int byte = span.begin; span.use == StackSpan::Use::Read && byte < span.begin + span.size; ++byte) {
      if (types.unset[byte]) segment.unset_bytes_read.push_back(byte);
    }
  }
  if (insn.op == Op::Store && insn.size < 8 && footprint.space == Space::Stack) {
    const int slot = footprint.place().begin / 8;
    const bool is_spill = (types.spilled >> slot & 1) != 0;
    tally.stores_into_spills += is_spill ? 1 : 0;
    tally.stores_into_pointers += is_spill && types.slots[slot].may_be(kind::kPointers) ? 1 : 0;
  }
}

}  // namespace

void Usage::add(const Insn& insn, const Footprint& footprint) {
  read |= footprint.registers & ~written;
  written |= writes(insn);
  for (const StackSpan& span : footprint.spans()) {
    if (span.use != StackSpan::Use::Overwrite) stack_read |= span.bytes() & ~stack_written;
  }
  for (const StackSpan& span : footprint.spans()) {
    if (span.use != StackSpan::Use::Read) stack_written |= span.bytes();
  }
}

void Usage::add(const Usage& next) {
  read |= next.read & ~written;
  written |= next.written;
  stack_read |= next.stack_read & ~stack_written;
  stack_written |= next.stack_written;
}

TypedCode::TypedCode(Code code, std::shared_ptr<const Environment> environment)
    : code_(std::move(code)),
      environment_(std::move(environment)),
      graph_(code_),
      segments_(graph_),
      types_(segments_.size()) {
  find_types(nullptr);
}

TypedCode::TypedCode(Code code, const TypedCode& earlier, LineSources sources)
    : code_(std::move(code)),
      environment_(earlier.environment_),
      graph_(code_),
      segments_(graph_, earlier.segments_, sources),
      types_(carried_over(segments_, earlier.types_)) {
  find_types(&earlier);
}

void TypedCode::find_types(const TypedCode* earlier) {
  for (const FlowStage& stage : graph_.stages()) {
    const auto is_kept = [&](BlockId id) { return earlier != nullptr && is_entered_as_before(id, stage, *earlier); };
    const std::span<const BlockId> blocks = graph_.blocks_of(stage);
    if (std::ranges::all_of(blocks, is_kept)) continue;
    if (stage.is_loop) {
      type_loop(stage);
    } else {
      type_block(blocks.front(), types_entering(blocks.front(), stage).value());
    }
  }
  for (SegmentId id = 0; id < segments_.size(); ++id) {
    if (!graph_[segments_[id].block].turn) {
      types_[id] = nullptr;
      continue;
    }
    const SegmentTypes::Tally& more = types_[id]->tally;
    tally_.stack_depth = std::max(tally_.stack_depth, more.stack_depth);
    tally_.unset_register_reads += more.unset_register_reads;
    tally_.invalid_register_reads += more.invalid_register_reads;
    tally_.stores_into_pointers += more.stores_into_pointers;
    tally_.stores_into_spills += more.stores_into_spills;
    for (const int byte : types_[id]->unset_bytes_read) ++unset_stack_reads_[byte];
  }
}

/// Whether a block is a whole block of the earlier version, with the same predecessors and the same types from them.
bool TypedCode::is_entered_as_before(BlockId id, const FlowStage& stage, const TypedCode& earlier) const {
  const Block& block = graph_[id];
  const SegmentId first = segments_.first_of(block);
  const SegmentId old_first = segments_[first].earlier;
  if (!types_[first] || (first == 0) != (old_first == 0)) return false;
  const Block& old = earlier.graph_[earlier.segments_[old_first].block];
  if (earlier.segments_.first_of(old) != old_first || old.end - old.begin != block.end - block.begin) return false;
  for (SegmentId each = first + 1; each <= segments_.last_of(block); ++each) {
    if (segments_[each].earlier != old_first + (each - first)) return false;
  }
  return std::ranges::equal(block.predecessors, old.predecessors, [&](BlockId from, BlockId old_from) {
    const SegmentId last = segments_.last_of(graph_[from]);
    const SegmentId old_last = earlier.segments_.last_of(earlier.graph_[old_from]);
    const std::shared_ptr<const SegmentTypes>& then = earlier.types_[old_last];
    if (!graph_[from].turn || !then) return false;
    if (*graph_[from].turn >= stage.first) return segments_[last].earlier == old_last;
    return types_[last] == then || types_[last]->tail == then->tail;
  });
}

/// What flows into a block from the entry and from earlier stages.
std::optional<TypeState> TypedCode::types_entering(BlockId id, const FlowStage& stage) const {
  std::optional<TypeState> head;
  if (id == 0) head = TypeState::at_entry(*environment_);
  for (const BlockId from : graph_[id].predecessors) {
    if (!graph_[from].turn || *graph_[from].turn >= stage.first) continue;
    const TypeState& tail = types_[segments_.last_of(graph_[from])]->tail;
    if (head) {
      head->join(tail);
    } else {
      head = tail;
    }
  }
  return head;
}

void TypedCode::type_loop(const FlowStage& stage) {
  std::vector<std::optional<TypeState>> heads;
  heads.reserve(stage.end - stage.first);
  for (const BlockId id : graph_.blocks_of(stage)) heads.push_back(types_entering(id, stage));
  graph_.flow_through(stage, [&](BlockId id, auto again) {
    const Block& block = graph_[id];
    type_block(id, heads[*block.turn - stage.first].value());
    const TypeState& tail = types_[segments_.last_of(block)]->tail;
    for (const auto& successor : {block.next, block.taken}) {
      if (!successor || *graph_[*successor].turn >= stage.end) continue;
      std::optional<TypeState>& head = heads[*graph_[*successor].turn - stage.first];
      const bool is_new = !head;
      if (is_new) head = tail;
      if (is_new || head->join(tail)) again(*successor);
    }
  });
}

void TypedCode::type_block(BlockId id, const TypeState& head) {
  const TypeState* types = &head;
  for (SegmentId each = segments_.first_of(graph_[id]); each <= segments_.last_of(graph_[id]); ++each) {
    if (!types_[each] || types_[each]->head != *types) types_[each] = typed(each, *types);
    types = &types_[each]->tail;
  }
}

std::shared_ptr<const SegmentTypes> TypedCode::typed(SegmentId id, const TypeState& head) const {
  const CodeView lines = CodeView(code_).subspan(segments_[id].begin, segments_[id].end - segments_[id].begin);
  auto result = std::make_shared<SegmentTypes>(head, head);
  TypeState& types = result->tail;
  std::vector<Footprint> footprints;
  footprints.reserve(lines.size());
  for (const Insn& insn : lines) {
    const Footprint& footprint = footprints.emplace_back(footprint_of(insn, types, *environment_));
    survey(*result, insn, footprint, types);
    advance(types, insn, footprint, *environment_);
    // A callee may be the only one to touch the bytes that it is pointed at.
    if (int& depth = result->tally.stack_depth; insn.op == Op::Alu && types.regs[insn.dst].is_exact(kind::kStack))
      depth = std::max(depth, -std::max(types.regs[insn.dst].value, -kStackSize));
  }
  if (types_[id] && types_[id]->footprints->lines == footprints) {
    result->footprints = types_[id]->footprints;
    return result;
  }
  Usage usage;
  for (std::size_t i = 0; i < lines.size(); ++i) usage.add(lines[i], footprints[i]);
  const bool has_bounded_use = std::ranges::any_of(footprints, [](const Footprint& each) { return each.bounded != 0; });
  result->footprints = std::make_shared<SegmentFootprints>(std::move(footprints), usage, has_bounded_use);
  return result;
}

TypeState TypedCode::types_at(Position at) const {
  const SegmentId id = segments_.at(at);
  if (!types_[id]) throw std::logic_error("an unreachable line has no types");
  TypeState types = types_[id]->head;
  for (Position before = segments_[id].begin; before < at; ++before)
    advance(types, code_[before], footprint(before), *environment_);
  return types;
}

Usage TypedCode::usage_of(Position begin, Position end) const {
  Usage usage;
  for (Position at = begin; at < end;) {
    const SegmentId id = segments_.at(at);
    const Segment& segment = segments_[id];
    if (at <= std::max(segment.begin, graph_[segment.block].body) && segment.end <= end) {
      usage.add(types_[id]->footprints->usage);
      at = segment.end;
    } else {
      usage.add(code_[at], footprint(at));
      ++at;
    }
  }
  return usage;
}

}  // namespace bpftrim
