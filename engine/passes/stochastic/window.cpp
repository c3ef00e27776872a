#include "passes/stochastic/window.h"

#include <algorithm>

#include "bpf/loader_shapes.h"

namespace bpftrim {
namespace {

constexpr std::size_t kStride = 8;
constexpr std::size_t kReach = 96;
constexpr std::size_t kMaxShortSlice = 5;

bool may_be_member(const Insn& insn, Space space, const State& state) {
  if (may_be_patched(insn)) return false;
  if (insn.op == Op::Load || insn.op == Op::Store)
    return space == Space::Stack || space == Space::Packet || space == Space::Shared;
  if (insn.op != Op::Branch) return insn.op == Op::Alu || insn.op == Op::Swap || insn.op == Op::LoadImm;
  return state.regs[insn.dst].nature != Nature::Pointer &&
         (insn.src == kNoReg || state.regs[insn.src].nature != Nature::Pointer);
}

}  // namespace

Change Window::replaced_by(CodeView candidate) const {
  Change change{members.front(), members.back() + 1, prefix};
  std::ranges::copy_if(candidate, std::back_inserter(change.replacement),
                       [](const Insn& insn) { return insn.op != Op::Label; });
  return change;
}

WindowCutter::WindowCutter(std::shared_ptr<const View> view, SegmentId segment, const Rules& rules)
    : view_(std::move(view)), rules_(rules), segment_(segment) {
  const Segment& own = view_->typed().segments()[segment];
  first_ = std::max(view_->graph()[own.block].body, own.begin - std::min(own.begin, kReach));
  Evaluator evaluator = view_->truth().at(first_);
  starts_.reserve((own.end - first_) / kStride + 1);
  for (Position at = first_; at < own.end; ++at) {
    const Insn& insn = (*view_)[at];
    const Footprint& footprint = view_->typed().footprint(at);
    if ((at - first_) % kStride == 0) starts_.push_back(evaluator);
    Line line{may_be_member(insn, footprint.space, evaluator.state()), footprint.space};
    if (footprint.space == Space::Stack) {
      line.address = footprint.place().begin;
      line.offset = {line.address, 0};
    } else if (insn.accesses_memory()) {
      const Value& base = evaluator.state().regs[insn.base()];
      line.id = base.id;
      line.address = base.delta + insn.off;
      line.offset =
          NumberDomain::apply(Prim::Add, base.number, Number::of(insn.off + alignment_padding(line.space))).bits;
    }
    lines_.push_back(line);
    evaluator.run(insn, footprint);
  }
}

bool WindowCutter::may_pass(Position moved, Position passed) const {
  const Insn& a = (*view_)[moved];
  const Insn& b = (*view_)[passed];
  const RegSet b_reads = view_->typed().footprint(passed).registers;
  if ((writes(a) & (b_reads | writes(b))) != 0 || (reads(a) & writes(b)) != 0) return false;
  const Line& mine = line(moved);
  const Line& theirs = line(passed);
  if (mine.space == Space::None || theirs.space == Space::None) return true;
  if (theirs.space == Space::Unknown || b.op == Op::Atomic) return false;
  if (mine.space == Space::Shared && !rules_.merge_shared)
    return theirs.space == Space::Stack || theirs.space == Space::Packet;
  if (mine.space != theirs.space || (a.op == Op::Load && b.op == Op::Load)) return true;
  const auto gap = static_cast<std::int64_t>(mine.address - theirs.address);
  return mine.id == theirs.id && (gap >= b.size || -gap >= a.size);
}

std::vector<Position> WindowCutter::gather(const std::vector<Position>& roots) const {
  const View& view = *view_;
  const Position last = roots.front();
  std::vector<Position> members;
  std::vector<Position> passed;
  RegSet needed = 0;
  // The registers whose present value something outside the slice reads.
  RegSet shared = view.liveness().after(last).registers();

  for (Position at = last + 1; at-- > first_ && last - at < kReach && (needed != 0 || at >= roots.back());) {
    const Insn& insn = view[at];
    const bool is_root = std::ranges::find(roots, at) != roots.end();
    const bool feeds = (writes(insn) & needed & ~shared) != 0 && members.size() + roots.size() < kMaxWindowLength;
    const bool joins = (is_root || feeds) && line(at).may_be_member &&
                       std::ranges::all_of(passed, [&](Position other) { return may_pass(at, other); });
    if (is_root && !joins) return {};
    needed &= ~writes(insn);
    shared &= ~writes(insn);
    (joins ? needed : shared) |= view.typed().footprint(at).registers;
    (joins ? members : passed).push_back(at);
  }
  return members;
}

std::vector<Position> WindowCutter::stores_filling(Position root, int size) const {
  const Line& mine = line(root);
  if (mine.offset.unknown % size != 0) return {};
  const std::uint64_t word = mine.address - mine.offset.value % size;
  std::vector<Position> stores;
  unsigned filled = 0;
  for (Position at = root + 1; at-- > first_ && root - at < kReach && filled != (1U << size) - 1;) {
    const Insn& insn = (*view_)[at];
    const Line& other = line(at);
    if (insn.op != Op::Store || other.space != mine.space || other.id != mine.id) continue;
    if (other.address - word >= static_cast<std::uint64_t>(size) ||
        other.address - word + insn.size > static_cast<std::uint64_t>(size))
      continue;
    filled |= ((1U << insn.size) - 1) << (other.address - word);
    stores.push_back(at);
  }
  return filled == (1U << size) - 1 && stores.size() > 1 && stores.size() <= 8 ? stores : std::vector<Position>{};
}

std::vector<std::vector<Position>> WindowCutter::slices_at(Position root) const {
  std::vector<std::vector<Position>> slices;
  if (!line(root).may_be_member) return slices;
  const Insn& insn = (*view_)[root];
  for (int size = 8; insn.op == Op::Store && size > insn.size; size /= 2) {
    const std::vector<Position> stores = stores_filling(root, size);
    if (stores.empty()) continue;
    if (auto slice = gather(stores); !slice.empty()) slices.push_back(std::move(slice));
  }
  const std::vector<Position> whole = gather({root});
  for (std::size_t size = whole.size(); size > 0; size = std::min(size - 1, kMaxShortSlice)) {
    slices.emplace_back(whole.begin(), whole.begin() + size);
  }
  for (std::vector<Position>& slice : slices) std::ranges::reverse(slice);
  return slices;
}

std::vector<Position> WindowCutter::run_at(Position last, std::size_t length) const {
  std::vector<Position> members;
  for (Position at = last + 1; at-- > first_ && members.size() < length && line(at).may_be_member;)
    members.push_back(at);
  std::ranges::reverse(members);
  return members;
}

std::set<std::vector<Position>> WindowCutter::long_windows_at(Position last) const {
  constexpr std::size_t kShortest = 3;
  constexpr std::size_t kLongest = 10;
  std::set<std::vector<Position>> windows;
  for (std::vector<Position>& slice : slices_at(last)) {
    if (slice.size() > kShortest && slice.size() <= kLongest) windows.insert(std::move(slice));
  }
  for (const std::size_t length : {4, 7}) {
    if (std::vector<Position> run = run_at(last, length); run.size() >= kShortest) windows.insert(std::move(run));
  }
  return windows;
}

Window WindowCutter::window(std::vector<Position> members) const {
  const View& view = *view_;
  const Position begin = members.front();
  const Position last = members.back();
  Window window{view_, std::move(members), {}, {}, starts_[(begin - first_) / kStride], view.liveness().after(last)};
  for (Position at = begin - (begin - first_) % kStride; at <= last; ++at) {
    if (std::ranges::binary_search(window.members, at)) {
      window.body.push_back(view[at]);
      continue;
    }
    window.start.run(view[at], view.typed().footprint(at));
    if (at > begin) window.prefix.push_back(view[at]);
  }
  return window;
}

}  // namespace bpftrim
