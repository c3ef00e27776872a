// `probe_read_kernel` as a cast and protected loads, in the form that bpf/kernel_cast.h shows.

#include "passes/calls/direct_reads.h"

#include <linux/bpf.h>

#include <algorithm>

#include "analysis/verifier/weights.h"
#include "bpf/helper_models.h"
#include "bpf/kernel_cast.h"
#include "proof/step/call_models.h"
#include "proof/step/kernel_reads.h"

namespace bpftrim {
namespace {

/// Each word takes a load with a test of its address, and a store. Beyond this size the call is little slower.
constexpr int kLongestDirectRead = 64;
constexpr int kInstructionsForCast = 4;
constexpr int kInstructionsForWord = 8;
constexpr Position kLongestArgumentLead = 8;

void extend(Code& lines, CodeView more) { lines.insert(lines.end(), more.begin(), more.end()); }

/// Whether a verifier that is strict about alignment takes the stores to a buffer outside the frame.
bool is_aligned_outside_frame(const CallSite& site, int size) {
  const View& view = site.view;
  const Value buffer = view.derived().at(site.at).state().regs[1];
  const std::uint64_t low_bits = next_kernel_word(size) - 1;
  if (buffer.nature == Nature::Pointer && !site.types.regs[1].may_be(kind::kForeign))
    return ((buffer.number.bits.value | buffer.number.bits.unknown) & low_bits) == 0;
  for (Position at = 0; at < view.code().size(); ++at) {
    if (helper_of(view[at]).id != BPF_FUNC_ringbuf_reserve || view[at + 1].op == Op::Label) continue;
    const Value record = view.derived().at(at + 1).state().regs[0];
    if (record.id == buffer.id) return ((buffer.delta - record.delta) & low_bits) == 0;
  }
  return false;
}

double gain_of_loading(const CallSite& site) {
  const std::optional<KernelRead> read = kernel_read_of(site);
  return read ? gain_over_read(site, kInstructionsForCast + kInstructionsForWord * ((read->size + 7) / 8)) : 0;
}

/// The cast clobbers r1, so the address of a buffer outside the frame waits in a slot.
std::optional<Code> loading_lines(const CallSite& site, const KernelRead& read) {
  Code lines{make_copy(1, 3)};
  extend(lines, cast_lines(site.environment()));
  if (!read.buffer) {
    const std::optional<Place> slot = spare_slot(site.view, {site.at});
    if (!slot || !is_aligned_outside_frame(site, read.size)) return std::nullopt;
    lines.insert(lines.begin(), make_store(8, kFramePointer, frame_offset(slot->begin), reg_operand(1)));
    lines.push_back(make_load(8, 1, kFramePointer, frame_offset(slot->begin)));
  }
  extend(lines, copying_lines(read, 0));
  return lines;
}

bool load_directly(CallSite& site) {
  const KernelRead read = kernel_read_of(site).value();
  std::optional<Code> lines = loading_lines(site, read);
  if (!lines) return false;
  Draft draft(site.view, "call-load");
  if (!needs_no_cast_test(site)) {
    const Label slow = draft.new_label();
    const Label done = draft.new_label();
    lines->insert(lines->begin(), {make_cast_part(CastPart::Test, 0, site.environment()),
                                   make_branch(Cond::Eq, 8, 0, imm_operand(0), slow)});
    lines->insert(lines->end(), {make_jump(done), make_label(slow)});
    extend(*lines, calling_lines(site));
    lines->push_back(make_label(done));
  }
  const RegSet needed = reg_bit(3) | (read.buffer ? 0 : reg_bit(1));
  prove_in_one_piece(draft, site.view, replace_read(draft, site, site.at, needed, std::move(*lines)), {});
  draft.recompute_stack(site.at + 1, read.buffer ? read.bytes() : StackSet());
  return site.land(draft, gain_of_loading(site));
}

}  // namespace

bool KernelRead::has_aligned_buffer() const { return buffer && *buffer % next_kernel_word(size) == 0; }

std::optional<KernelRead> kernel_read_at(const CallSite& site, Position at, const TypeState& types) {
  const View& view = site.view;
  const std::optional<int> size =
      site.acceptor.rules().direct_reads ? size_of_kernel_read(view[at], types) : std::nullopt;
  if (!size || *size > kLongestDirectRead || view.liveness().after(at).has(0) || site.acceptor.is_banned(at) ||
      is_fallback(view.typed(), at) || !offers_cast(site.environment())) {
    return std::nullopt;
  }
  return KernelRead{at, *size, buffer_in_frame(types.regs[1], *size)};
}

double gain_over_read(const CallSite& site, int instructions) {
  return std::max(site.acceptor.time_of(site.call()) - instructions * site.price(CostClass::Simple), 0.0);
}

bool needs_no_cast_test(const CallSite& site) {
  return site.acceptor.options().oldest_kernel >= KernelVersion{kFirstMajorWithCast, kFirstMinorWithCast};
}

Position replace_read(Draft& draft, const CallSite& site, Position at, RegSet needed, Code lines) {
  const View& view = site.view;
  draft.replace(at, std::move(lines));
  needed |= view.liveness().after(at).registers();
  Position first = at;
  for (Position line = at; line-- > view.block_at(at).body && at - line <= kLongestArgumentLead;) {
    const Insn& insn = view[line];
    if (insn.op == Op::Call) break;
    if (only_computes(insn) && (writes(insn) & (needed | ~(reg_bit(1) | reg_bit(2)))) == 0 &&
        !site.acceptor.is_banned(line)) {
      draft.erase(first = line);
    } else {
      needed = (needed & ~writes(insn)) | view.typed().footprint(line).registers;
    }
  }
  return first;
}

Code cast_lines(const Environment& environment) {
  return {make_cast_part(CastPart::Type, 2, environment), make_cast_part(CastPart::Call, 0, environment)};
}

Code copying_lines(const KernelRead& read, Reg pointer) {
  constexpr Reg kWord = 2;
  Code lines;
  for (int done = 0, word = 0; done < read.size; done += word) {
    word = next_kernel_word(read.size - done);
    lines.push_back(make_load(word, kWord, pointer, static_cast<std::int16_t>(done)));
    if (!read.buffer) {
      lines.push_back(make_store(word, 1, static_cast<std::int16_t>(done), reg_operand(kWord)));
      continue;
    }
    for (int stored = 0, piece = 0; stored < word; stored += piece) {
      if (stored > 0) lines.push_back(make_alu(Alu::Rsh, 8, kWord, imm_operand(std::int64_t{8} * piece)));
      const int begin = *read.buffer + done + stored;
      piece = widest_piece(begin, word - stored);
      lines.push_back(make_store(piece, kFramePointer, frame_offset(begin), reg_operand(kWord)));
    }
  }
  return lines;
}

Code calling_lines(const CallSite& site) {
  Code lines = site.types.regs[1].is_exact(kind::kStack) ? remade(1, site.types.regs[1]) : Code{};
  extend(lines, remade(2, site.types.regs[2]));
  lines.push_back(site.call());
  return lines;
}

void prove_in_one_piece(Draft& draft, const View& view, Position first, const std::set<Position>& lines) {
  if (first > 0) draft.certificate[first];
  for (const Position at : lines) {
    if (at != first && view.block_at(at).body == at) draft.skip_cut(at);
  }
}

bool may_change_kernel_memory(const View& view, Position at) {
  const Insn& insn = view[at];
  if (view.typed().footprint(at).space == Space::Stack || cast_part_of(insn, view.typed().environment())) return false;
  if (helper_of(insn).model != Helper::Model::ReadsKernel) return renews_kernel_memory(insn);
  const TypeState types = view.typed().types_at(at);
  return !size_of_kernel_read(insn, types) || !types.regs[1].is_exact(kind::kStack);
}

// A verifier walks only one way of each load-time test, and that of the helper is the shorter.
int slots_to_verify(const TypedCode& code) {
  int slots = slot_count(code.code());
  for (Position at = 0; at < code.code().size(); ++at) {
    if (helper_of(code[at]).model == Helper::Model::ReadsKernel && is_fallback(code, at))
      slots -= static_cast<int>(at + 1 - code.graph()[code.graph().block_at(at)].body);
  }
  return slots;
}

const CallRule kLoadDirectly{gain_of_loading, load_directly, &Rules::direct_reads};

}  // namespace bpftrim
