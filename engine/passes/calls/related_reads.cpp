// Reads of kernel memory that can build on an earlier one. A read of the same address becomes a copy, and reads from
// one base pointer share its cast:
//
//                                  r1 = r6
//                                  r2 = 0 @type
//                                  call @bpf_rdonly_cast
//                                  r9 = r0
//       r1 = 16 @offset            r1 = 16 @offset
//       r3 = r6                    r3 = r9
//       r3 += r1                   r3 += r1
//       call 113                   r2 = *(u32 *)(r3 + 0)
//                                  *(u32 *)(r10 - 8) = r2
//
// Both rules start from the earlier read, which is the hotter and so has its turn first. The checker's own machine
// tells which addresses are equal, along one way to each later read. The proof then covers the other ways.

#include <algorithm>
#include <functional>

#include "bpf/kernel_cast.h"
#include "passes/calls/direct_reads.h"
#include "proof/step/kernel_reads.h"
#include "proof/step/machine.h"

namespace bpftrim {
namespace {

/// A proof follows every path between two reads, so they may be only so far apart.
constexpr std::size_t kMostBlocksBetweenReads = 12;
constexpr Position kMostLinesBetweenReads = 160;
constexpr Reg kFirstSavedRegister = 6;
constexpr RegSet kClobberedByCalls = kArgumentRegs | reg_bit(0);

/// Runs the lines from `first` on that no way reaches without passing it. `visit` sees the machine before each, and
/// says whether to go on from there.
void follow_from(const CallSite& site, Terms& terms, Position first,
                 const std::function<bool(Position, const SymbolicMachine&)>& visit) {
  const View& view = site.view;
  const FlowGraph& graph = view.graph();
  std::map<BlockId, SymbolicMachine> ends;
  const auto run_block = [&](SymbolicMachine machine, Position begin) {
    for (Position at = begin; at < view.block_at(begin).end; ++at) {
      if (!visit(at, machine)) return;
      if (view[at].op == Op::Call && machine.is_modelled(view[at]) == Terms::kTrue) {
        machine.run_modelled(view[at]);
      } else if (!view[at].is_conditional()) {
        machine.run(view[at]);
      }
    }
    ends.emplace(graph.block_at(begin), std::move(machine));
  };
  SymbolicMachine start(terms, view.typed().types_at(first), site.environment(), site.acceptor.rules());
  start.admit_models(site.writes_packet);
  run_block(std::move(start), first);
  for (const BlockId id : std::span(graph.order()).subspan(view.block_at(first).rank.value() + 1)) {
    const Block& block = graph[id];
    if (ends.size() == kMostBlocksBetweenReads) break;
    if (std::ranges::all_of(block.predecessors, [&](BlockId from) { return ends.contains(from); }))
      run_block(ends.at(block.predecessors.front()), block.body);
  }
}

bool has_later_read(const CallSite& site) {
  const Code& code = site.view.code();
  const auto end = code.begin() + std::min<Position>(site.at + kMostLinesBetweenReads, code.size());
  return std::find(code.begin() + site.at + 1, end, site.call()) != end;
}

bool is_one_word(const std::optional<KernelRead>& read) {
  return read && read->has_aligned_buffer() && read->size == next_kernel_word(read->size);
}

double gain_of_copying(const CallSite& site) {
  return is_one_word(kernel_read_of(site)) && has_later_read(site) ? gain_over_read(site, 0) : 0;
}

/// A later read of the same word, with the places that seem to hold it still.
struct RepeatedRead {
  KernelRead read;
  std::vector<Place> holders;
};

std::vector<RepeatedRead> repeats_of(const CallSite& site, const KernelRead& first) {
  const Place buffer = Place::on_stack(first.buffer.value(), first.size);
  std::vector<RepeatedRead> repeats;
  Terms terms;
  Term address{};
  Term word{};
  follow_from(site, terms, site.view.block_at(site.at).body, [&](Position at, const SymbolicMachine& machine) {
    if (at == site.at) {
      SymbolicMachine after = machine;
      after.run_modelled(site.call());
      address = machine.get(3);
      word = after.read(buffer);
    }
    if (at <= site.at && at >= site.view.block_at(site.at).body) return true;
    const std::optional<KernelRead> read = kernel_read_at(site, at, machine.types());
    if (read && is_one_word(read) && read->size == first.size && machine.get(3) == address) {
      std::vector<Place>& holders = repeats.emplace_back(RepeatedRead{*read}).holders;
      if (machine.read(buffer) == word) holders.push_back(buffer);
      for (Reg reg = kFirstSavedRegister; reg < kFramePointer; ++reg) {
        if (machine.get(reg) == word) holders.push_back({reg});
      }
    }
    return !may_change_kernel_memory(site.view, at);
  });
  return repeats;
}

Code copy_to_frame(Place from, int begin, int size) {
  if (from.is_register()) return {make_store(size, kFramePointer, frame_offset(begin), reg_operand(from.reg))};
  if (from.begin == begin) return {};
  return {make_load(size, 1, kFramePointer, frame_offset(from.begin)),
          make_store(size, kFramePointer, frame_offset(begin), reg_operand(1))};
}

bool copy_earlier_word(CallSite& site) {
  const View& view = site.view;
  const KernelRead first = kernel_read_of(site).value();
  for (const RepeatedRead& repeat : repeats_of(site, first)) {
    const KernelRead& later = repeat.read;
    const std::set<Position> between = lines_between(view, {site.at}, later.at);
    const auto land = [&](Place holder, CodeView keeping) {
      Draft draft(view, "call-reuse");
      if (!keeping.empty()) draft.insert_after(site.at, keeping);
      replace_read(draft, site, later.at, 0, copy_to_frame(holder, later.buffer.value(), later.size));
      prove_in_one_piece(draft, view, view.block_at(site.at).body, between);
      draft.recompute_stack(later.at + 1, later.bytes());
      return site.land(draft, gain_of_copying(site) * site.acceptor.runs(later.at) / site.acceptor.runs(site.at));
    };
    if (std::ranges::any_of(repeat.holders, [&](Place holder) { return land(holder, {}); })) return true;
    const std::optional<Place> slot = spare_slot(view, between);
    if (slot && land(*slot, copy_to_frame(Place::on_stack(first.buffer.value(), first.size), slot->begin, first.size)))
      return true;
  }
  return false;
}

/// Whether a line adds what a verifier knows as a constant, and takes as an offset from a pointer.
bool adds_field_offset(const View& view, Position at, int alignment) {
  const Insn& sum = view[at];
  const std::optional<Position> source = sum.src == kNoReg ? at : last_write(view, at, sum.src);
  if (!sum.is(Alu::Add) || sum.size != 8 || !source) return false;
  const Insn& offset = view[*source];
  constexpr std::int64_t kLargestStruct = 1 << 20;
  if (offset.ref == kNoRef)
    return source == at && !may_be_patched(sum) && sum.imm >= 0 && sum.imm < kLargestStruct && sum.imm % alignment == 0;
  // The names of other CO-RE records end in their kind.
  const std::string& name = view.typed().environment().reference(offset.ref).name;
  return offset.op == Op::Alu && (source == at || offset.alu == Alu::Mov) && std::ranges::count(name, ':') == 1;
}

/// The line that copies or loads the base pointer of a read into r3, for nothing but that read.
std::optional<Position> base_line_of(const View& view, const KernelRead& read) {
  const std::optional<Position> last = read.has_aligned_buffer() ? last_write(view, read.at, 3) : std::nullopt;
  const bool has_offset = last && adds_field_offset(view, *last, next_kernel_word(read.size));
  const std::optional<Position> base = has_offset ? last_write(view, *last, 3) : last;
  if (!base) return std::nullopt;
  for (Position at = *base + 1; at < read.at; ++at) {
    if (at != last && (view.typed().footprint(at).registers & reg_bit(3)) != 0) return std::nullopt;
  }
  const Insn& insn = view[*base];
  const bool is_fill = insn.op == Op::Load && insn.size == 8 && view.typed().footprint(*base).space == Space::Stack;
  return (insn.is_copy() || is_fill) && insn.src >= kFirstSavedRegister ? base : std::nullopt;
}

double gain_of_sharing(const CallSite& site) {
  const std::optional<KernelRead> read = kernel_read_of(site);
  const bool applies = read && needs_no_cast_test(site) && has_later_read(site) && base_line_of(site.view, *read);
  return applies ? gain_over_read(site, 2) : 0;
}

/// The reads, each with its base line, whose base is that of the site's own. `first` is not after that line.
std::vector<std::pair<KernelRead, Position>> reads_with_one_base(const CallSite& site, Position first) {
  std::vector<std::pair<KernelRead, Position>> reads;
  std::map<Position, Term> r3_after;
  Terms terms;
  follow_from(site, terms, first, [&](Position at, const SymbolicMachine& machine) {
    r3_after[at - 1] = machine.get(3);
    const std::optional<KernelRead> read = kernel_read_at(site, at, machine.types());
    const std::optional<Position> base = read ? base_line_of(site.view, *read) : std::nullopt;
    if (read && base && (reads.empty() ? at == site.at : r3_after[*base] == r3_after[reads.front().second]))
      reads.emplace_back(*read, *base);
    return true;
  });
  return reads;
}

std::optional<Place> spare_register(const View& view, const std::set<Position>& lines) {
  RegSet used = 0;
  for (const Position at : lines)
    used |= view.liveness().before(at).registers() | view.liveness().after(at).registers() | writes(view[at]);
  for (Reg reg = kFirstSavedRegister; reg < kFramePointer; ++reg) {
    if ((used & reg_bit(reg)) == 0) return Place{reg};
  }
  return std::nullopt;
}

bool share_cast(CallSite& site) {
  const View& view = site.view;
  const Position own_base = base_line_of(view, kernel_read_of(site).value()).value();
  Position first = own_base;
  for (; (view.liveness().before(first).registers() & kClobberedByCalls) != 0; --first) {
    if (first == view.block_at(own_base).body) return false;
  }
  const std::vector<std::pair<KernelRead, Position>> reads = reads_with_one_base(site, first);
  if (reads.size() < 2) return false;
  std::set<Position> lines;
  for (Position at = first; at <= site.at; ++at) lines.insert(at);
  for (const auto& [read, base] : std::span(reads).subspan(1)) lines.merge(lines_between(view, {site.at}, read.at));
  // A spill and two fills take as long as a second cast.
  std::optional<Place> holder = spare_register(view, lines);
  if (!holder && reads.size() > 2) holder = spare_slot(view, lines);
  if (!holder) return false;

  Draft draft(view, "call-share-cast");
  double runs = 0;
  for (const auto& [read, base] : reads) {
    replace_read(draft, site, read.at, reg_bit(3), copying_lines(read, 3));
    draft.replace(base, {holder->is_register() ? make_copy(3, holder->reg)
                                               : make_load(8, 3, kFramePointer, frame_offset(holder->begin))});
    runs += site.acceptor.runs(read.at);
  }
  Code cast = cast_lines(site.environment());
  cast.insert(cast.begin(), view[own_base])->dst = 1;
  cast.push_back(holder->is_register() ? make_copy(holder->reg, 0) : copy_to_frame({0}, holder->begin, 8).front());
  draft.insert_before(first, cast);
  prove_in_one_piece(draft, view, first, lines);
  return site.land(draft, gain_of_sharing(site) * runs / site.acceptor.runs(site.at));
}

}  // namespace

const CallRule kCopyEarlierRead{gain_of_copying, copy_earlier_word, &Rules::direct_reads};
const CallRule kShareCast{gain_of_sharing, share_cast, &Rules::direct_reads};

}  // namespace bpftrim
