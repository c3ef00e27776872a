// Packet helpers as direct access. The helper stays for the bytes that lie in fragments, and for errors:
//
//       w0 = w2                          an offset that varies must be small and aligned
//       w0 &= 0x3ffc
//       w0 |= 2
//       w5 = w2
//       r5 ^= r0
//       if r5 != 0 goto slow
//       r5 = data
//       r0 += r5
//       r0 += 4
//       r5 = data_end
//       if r5 >= r0 goto fast
//   slow: call skb_load_bytes
//       goto done
//   fast: r1 = *(u32 *)(r0 - 4)
//       *(u32 *)(r10 - 12) = r1
//       r0 = 0
//   done:
//
// The form is chosen for the verifier. It walks the helper's way first, whose state covers that of the other where they
// meet. And the test of the offset tells it nothing of r2, which would make a third state.

#include <linux/bpf.h>

#include <algorithm>

#include "bpf/helper_models.h"
#include "passes/calls/site.h"
#include "proof/step/call_models.h"

namespace bpftrim {
namespace {

using HelperModel = Helper::Model;

/// A strict verifier takes a packet to start this far past an aligned address.
constexpr int kPacketMisalignment = 2;
constexpr int kFarthestDirectOffset = 0x3fff;
constexpr Reg kCursor = 0;
constexpr Reg kScratch = 5;
/// A call that ends in the fallback has paid for about so many instructions in vain, and any other for a few more.
constexpr int kGuardLength = 12;

Insn operation(Alu alu, std::uint8_t size, Reg dst, std::int64_t imm) {
  return make_alu(alu, size, dst, imm_operand(imm));
}

void add_folding(Code& lines, Reg sum, Reg scratch) {
  for (int round = 0; round < kFoldRounds; ++round) {
    lines.insert(lines.end(), {make_copy(scratch, sum), operation(Alu::Rsh, 8, scratch, 16),
                               operation(Alu::And, 8, sum, 0xffff), make_alu(Alu::Add, 8, sum, reg_operand(scratch))});
  }
}

class DirectAccess {
 public:
  DirectAccess(CallSite& site, int size)
      : site_(site), model_(site.helper().model), size_(size), draft_(site.view, "call-direct") {
    if (model_ == HelperModel::ReplacesChecksum) length_ = kChecksumSize;
    if (model_ == HelperModel::LoadsPacket || model_ == HelperModel::StoresPacket) {
      length_ = size;
      is_in_frame_ = site.types.regs[3].exact;
      buffer_ = buffer_in_frame(site.types.regs[3], size).value_or(0);
    }
  }

  bool land(double gain) {
    const Label slow = draft_.new_label();
    const Label fast = draft_.new_label();
    const Label done = draft_.new_label();
    add_guard(slow);
    add(make_load(4, kScratch, 1, static_cast<std::int16_t>(fields().end)));
    add(make_branch(Cond::Ge, 8, kScratch, reg_operand(kCursor), fast));
    add(make_label(slow));
    if (site_.helper().prototype.last_register() >= kScratch) add(remade(kScratch, site_.types.regs[kScratch]).at(0));
    add(site_.call());
    const Code access = direct_access();
    const std::optional<Insn> shared = shared_store(access);
    if (shared) add(make_load(shared->size, shared->src, kFramePointer, shared->off));
    add(make_jump(done));
    add(make_label(fast));
    lines_.insert(lines_.end(), access.begin(), access.end() - (shared ? 1 : 0));
    add(operation(Alu::Mov, 8, 0, 0));
    add(make_label(done));
    if (shared) add(*shared);
    return site_.land_instead(draft_, lines_, gain);
  }

 private:
  void add(const Insn& insn) { lines_.push_back(insn); }
  [[nodiscard]] PacketFields fields() const { return packet_fields_of(site_.environment().hook); }

  /// Leaves the cursor at the end of the bytes.
  void add_guard(Label slow) {
    const Insn start = make_load(4, kCursor, 1, static_cast<std::int16_t>(fields().start));
    if (const Type offset = site_.types.regs[2]; offset.exact) {
      phase_ = offset.value + kPacketMisalignment;
      add(start);
      add(operation(Alu::Add, 8, kCursor, offset.value + length_));
      return;
    }
    // What is not known of the offset is taken to be as for a field behind an Ethernet header.
    const int unit = model_ == HelperModel::PullsPacket ? 1 : widest_piece(buffer_ | 4, length_);
    const KnownBits known = site_.view.truth().at(site_.at).state().regs[2].number.bits;
    const auto residue = static_cast<int>((known.value | (known.unknown & kPacketMisalignment)) & (unit - 1));
    phase_ = ((residue + kPacketMisalignment) & (unit - 1)) | unit;
    add(make_alu(Alu::Mov, 4, kCursor, reg_operand(2)));
    add(operation(Alu::And, 4, kCursor, kFarthestDirectOffset & -unit));
    if (residue != 0) add(operation(Alu::Or, 4, kCursor, residue));
    add(make_alu(Alu::Mov, 4, kScratch, reg_operand(2)));
    add(make_alu(Alu::Xor, 8, kScratch, reg_operand(kCursor)));
    add(make_branch(Cond::Ne, 8, kScratch, imm_operand(0), slow));
    add(make_load(4, kScratch, 1, start.off));
    add(make_alu(Alu::Add, 8, kCursor, reg_operand(kScratch)));
    if (length_ > 0) add(operation(Alu::Add, 8, kCursor, length_));
    widest_ = unit;
  }

  [[nodiscard]] Code direct_access() const {
    if (model_ == HelperModel::ReplacesChecksum) return checksum_update();
    Code lines;
    if (!is_in_frame_) lines.push_back(make_load(length_, 3, 3, 0));
    for (int done = 0, piece = 0; done < length_; done += piece) {
      piece = widest_piece((phase_ + done) | (buffer_ + done) | widest_, length_ - done);
      const auto in_packet = static_cast<std::int16_t>(done - length_);
      const std::int16_t in_frame = frame_offset(buffer_ + done);
      if (!is_in_frame_) {
        lines.push_back(make_store(piece, kCursor, in_packet, reg_operand(3)));
        if (done + piece < length_) lines.push_back(operation(Alu::Rsh, 8, 3, 8 * piece));
      } else if (model_ == HelperModel::LoadsPacket) {
        lines.insert(lines.end(), {make_load(piece, 1, kCursor, in_packet),
                                   make_store(piece, kFramePointer, in_frame, reg_operand(1))});
      } else {
        lines.insert(lines.end(), {make_load(piece, 1, kFramePointer, in_frame),
                                   make_store(piece, kCursor, in_packet, reg_operand(1))});
      }
    }
    return lines;
  }

  [[nodiscard]] Code checksum_update() const {
    const auto narrowed = [&](Reg reg) {
      return size_ == 2 ? operation(Alu::And, 4, reg, 0xffff) : make_alu(Alu::Mov, 4, reg, reg_operand(reg));
    };
    const std::int64_t ones = size_ == 2 ? 0xffff : -1;
    Code lines{make_load(kChecksumSize, 1, kCursor, -kChecksumSize), operation(Alu::Xor, 4, 1, ones), narrowed(4),
               make_alu(Alu::Add, 8, 1, reg_operand(4))};
    if (size_ == 2) lines.push_back(narrowed(3));
    if (size_ != 0)
      lines.insert(lines.end(), {operation(Alu::Xor, 4, 3, ones), make_alu(Alu::Add, 8, 1, reg_operand(3))});
    add_folding(lines, 1, 2);
    lines.insert(lines.end(), {operation(Alu::Xor, 4, 1, 0xffff),
                               make_store(kChecksumSize, kCursor, -kChecksumSize, reg_operand(1))});
    return lines;
  }

  /// A verifier takes a narrow store at the start of a slot for a spill, which the helper's bytes do not cover. So if
  /// the access ends in one, both ways make it.
  [[nodiscard]] std::optional<Insn> shared_store(CodeView access) const {
    if (model_ != HelperModel::LoadsPacket || access.back().size == 8 || access.back().off % 8 != 0)
      return std::nullopt;
    return access.back();
  }

  CallSite& site_;
  HelperModel model_;
  /// As in helper_models.h.
  int size_;
  /// How many bytes of the packet are accessed.
  int length_ = 0;
  /// Otherwise the bytes to store are one word of a map value.
  bool is_in_frame_ = true;
  int buffer_ = 0;
  /// The first byte is aligned as this number is, as far as the widest access goes.
  int phase_ = 0;
  int widest_ = 8;
  Draft draft_;
  Code lines_;
};

double gain_of_direct_access(const CallSite& site) {
  const Helper& helper = site.helper();
  const std::optional<int> size = packet_model_size(helper, site.types, site.environment());
  if (!size) return 0;
  const Type offset = site.types.regs[2];
  const bool is_checksum = helper.model == HelperModel::ReplacesChecksum;
  if (site.limits.offsets < (offset.exact ? PacketOffsets::Fixed : PacketOffsets::Any)) return 0;
  if (offset.exact &&
      (offset.value < 0 || offset.value > kFarthestDirectOffset || (is_checksum && offset.value % 2 != 0)))
    return 0;
  const Type zero{.exact = true};
  if (helper.id == BPF_FUNC_skb_store_bytes && site.types.regs[5] != zero) return 0;
  if (is_checksum && *size != 2 && *size != 4 && (*size != 0 || site.types.regs[3] != zero)) return 0;
  if (needs_own_packet(helper) && !site.writes_packet) return 0;
  const double rest = (kGuardLength + *size) * site.price(CostClass::Simple);
  return std::max(site.acceptor.time_of(site.call()) - rest, 0.0);
}

bool access_directly(CallSite& site) {
  const int size = packet_model_size(site.helper(), site.types, site.environment()).value();
  if (site.helper().model == HelperModel::StoresPacket && !site.types.regs[3].exact) {
    // A strict verifier wants the word aligned. Where a global lies is not known here.
    const KnownBits offset = site.view.derived().at(site.at).state().regs[3].number.bits;
    if (((offset.unknown | offset.value) & (size - 1)) != 0 || !site.types.regs[3].may_be(kind::kNumber)) return false;
  }
  return DirectAccess(site, size).land(gain_of_direct_access(site));
}

double gain_of_summing(const CallSite& site) {
  const std::optional<int> size =
      site.helper().model == HelperModel::SumsWords ? summed_size(site.types) : std::nullopt;
  return size ? std::max(site.acceptor.time_of(site.call()) - (kGuardLength + *size) * site.price(CostClass::Simple),
                         0.0)
              : 0;
}

/// The first points after a line that every way from it passes, with no call, loop or entry from elsewhere between.
std::vector<Position> joins_after(const View& view, Position at) {
  constexpr Position kLongestFolding = 48;
  std::vector<Position> joins;
  Position farthest = at + 1;
  for (Position line = at + 1; line < std::min(at + kLongestFolding, view.code().size()); ++line) {
    const Insn& insn = view[line];
    const auto is_outside = [&](Position from) { return from < at || from > line; };
    if (insn.op == Op::Label) continue;
    if (std::ranges::any_of(lines_before(view, line), is_outside)) break;
    if (line >= farthest && (insn.op == Op::Call || insn.op == Op::Exit || insn.op == Op::Store)) joins.push_back(line);
    if (insn.op == Op::Call || insn.op == Op::Exit) break;
    if (insn.has_target()) farthest = std::max(farthest, view.target_of(line).body);
  }
  return joins;
}

/// The helper's own result differs among kernels. So the proof has to reach to where the program has folded it.
bool sum_words(CallSite& site) {
  const View& view = site.view;
  const int size = summed_size(site.types).value();
  const Value buffer = view.derived().at(site.at).state().regs[3];
  const int shift = site.types.regs[3].exact ? 0 : kPacketMisalignment;
  // Words that a strict verifier may not take for aligned are read in halves.
  const KnownBits low = site.types.regs[3].exact ? KnownBits{static_cast<std::uint64_t>(site.types.regs[3].value), 0}
                                                 : buffer.number.bits;
  const bool is_aligned = (low.unknown & 3) == 0 && (low.value + shift) % 4 == 0;
  if (((low.unknown | low.value) & 1) != 0) return false;
  Code lines{make_alu(Alu::Mov, 4, 0, reg_operand(5))};
  for (int index = 0; index < size; index += 4) {
    lines.push_back(make_load(is_aligned ? 4 : 2, 1, 3, static_cast<std::int16_t>(index)));
    if (!is_aligned) {
      lines.insert(lines.end(), {make_load(2, 2, 3, static_cast<std::int16_t>(index + 2)),
                                 operation(Alu::Lsh, 8, 2, 16), make_alu(Alu::Or, 8, 1, reg_operand(2))});
    }
    lines.push_back(make_alu(Alu::Add, 8, 0, reg_operand(1)));
  }
  add_folding(lines, 0, 1);
  return std::ranges::any_of(joins_after(view, site.at), [&](Position join) {
    Draft draft(view, "call-sum");
    draft.replace(site.at, lines);
    if (site.at > 0) draft.certificate[site.at];
    Taint written{.registers = reg_bit(0)};
    for (Position at = site.at + 1; at < join; ++at) {
      written.add_writes(view[at], view.typed().footprint(at));
      if (view.block_at(at).body == at) draft.skip_cut(at);
    }
    draft.recompute(join, written.registers);
    draft.recompute_stack(join, written.stack);
    return site.land(draft, gain_of_summing(site));
  });
}

}  // namespace

const CallRule kAccessPacketDirectly{gain_of_direct_access, access_directly, &Rules::perfmon};
const CallRule kSumWords{gain_of_summing, sum_words};

}  // namespace bpftrim
