#include "analysis/values/webs.h"

#include <algorithm>

namespace bpftrim {
namespace {

/// Sets of numbers. Those that were never added are `kNoWeb`.
class Partition {
 public:
  explicit Partition(std::size_t size) : parents_(size, kNoWeb) {}

  [[nodiscard]] bool has(WebId node) const { return parents_[node] != kNoWeb; }
  void add(WebId node) { parents_[node] = node; }

  WebId find(WebId node) {
    while (parents_[node] != node) node = parents_[node] = parents_[parents_[node]];
    return node;
  }

  /// The smallest number of a set is its root.
  void unite(WebId a, WebId b) {
    if (!has(a) || !has(b)) return;
    const auto [low, high] = std::minmax({find(a), find(b)});
    parents_[high] = low;
  }

 private:
  std::vector<WebId> parents_;
};

WebId node(Position at, Reg reg) { return at * kRegisterCount + reg; }

Partition lives_of(const TypedCode& code, const Liveness& liveness) {
  const Position size = code.code().size();
  Partition lives(size * kRegisterCount);
  for (Position at = 0; at < size; ++at) {
    for (Reg reg = 0; reg < kFramePointer; ++reg) {
      if (liveness.before(at).has(reg)) lives.add(node(at, reg));
    }
    if (defines_destination(code[at])) lives.add(node(at, kFramePointer));
  }
  for (Position at = 0; at < size; ++at) {
    const Insn& insn = code[at];
    const RegSet written = writes(insn);
    const Position target = insn.has_target() ? code.graph()[code.graph().block_named(insn.label)].begin : 0;
    for (Reg reg = 0; reg < kFramePointer; ++reg) {
      if (insn.falls_through() && (written & reg_bit(reg)) == 0) lives.unite(node(at, reg), node(at + 1, reg));
      if (insn.has_target()) lives.unite(node(at, reg), node(target, reg));
    }
    if (!defines_destination(insn)) continue;
    lives.unite(node(at, kFramePointer), node(at + 1, insn.dst));
    if (works_in_place(insn)) lives.unite(node(at, kFramePointer), node(at, insn.dst));
  }
  return lives;
}

}  // namespace

Webs::Webs(const TypedCode& code, const Liveness& liveness) : ids_(code.code().size() * kRegisterCount, kNoWeb) {
  Partition lives = lives_of(code, liveness);
  for (WebId each = 0; each < ids_.size(); ++each) {
    if (!lives.has(each)) continue;
    const WebId root = lives.find(each);
    ids_[each] = root == each ? webs_.size() : ids_[root];
    if (root != each) continue;
    const Reg reg = each % kRegisterCount;
    const bool is_at_entry = each < kFramePointer;
    webs_.push_back({reg == kFramePointer ? code[each / kRegisterCount].dst : reg, is_at_entry});
  }
  for (Position at = 0; at < code.code().size(); ++at) add_constraints(code, at);
  for (Web& web : webs_) {
    std::ranges::sort(web.rivals);
    web.rivals.erase(std::ranges::unique(web.rivals).begin(), web.rivals.end());
  }
}

void Webs::add_constraints(const TypedCode& code, Position at) {
  const Insn& insn = code[at];
  const WebId defined = written(at);
  const RegSet clobbered = defined == kNoWeb ? writes(insn) : 0;
  RegSet implied = insn.op == Op::LoadPacket ? reg_bit(6) : 0;
  if (insn.op == Op::Call || insn.op == Op::Exit || (insn.op == Op::Atomic && clobbered != 0))
    implied = code.footprint(at).registers;
  if (defined == kNoWeb && implied == 0 && clobbered == 0) return;
  // A copy may share its source's register. Not so for a packet pointer: a failed check spoils the copy that it used.
  const bool may_share =
      insn.is_copy() && (before(at + 1, insn.src) == kNoWeb || !code.types_at(at).regs[insn.src].may_be(kind::kPacket));
  for (Reg reg = 0; reg < kFramePointer; ++reg) {
    if ((implied & reg_bit(reg)) != 0 && before(at, reg) != kNoWeb) webs_[before(at, reg)].is_fixed = true;
    const WebId other = insn.falls_through() ? before(at + 1, reg) : kNoWeb;
    if (other == kNoWeb || other == defined) continue;
    if ((clobbered & reg_bit(reg)) != 0) {
      webs_[other].is_fixed = true;
    } else {
      webs_[other].clobbered |= clobbered;
    }
    if (defined == kNoWeb || (may_share && reg == insn.src)) continue;
    webs_[defined].rivals.push_back(other);
    webs_[other].rivals.push_back(defined);
  }
}

}  // namespace bpftrim
