// A read of kernel memory moves past the branches on whose other way nothing needs it. Its address waits in the
// register that is to get the word, or else in a slot:
//
//       call 113                       r7 = r3
//       r7 = *(u32 *)(r10 - 8)
//       if r6 == 0 goto out            if r6 == 0 goto out
//                                      r3 = r7
//                                      call 113
//                                      r7 = *(u32 *)(r10 - 8)

#include <algorithm>

#include "passes/calls/direct_reads.h"

namespace bpftrim {
namespace {

constexpr std::size_t kLongestSinking = 96;

class ReadSinker {
 public:
  ReadSinker(const CallSite& site, const KernelRead& read) : view_(site.view), read_(read) {
    find_fetch();
    find_target();
  }

  [[nodiscard]] bool has_target() const { return !passed_.empty(); }

  bool land(CallSite& site) const {
    std::set<Position> lines(passed_.begin(), passed_.end());
    lines.insert(read_.at);
    const std::optional<Place> holder = fetch_ ? Place{view_[*fetch_].dst} : spare_slot(view_, lines);
    if (!holder) return false;
    const std::int16_t offset = frame_offset(holder->begin);
    Draft draft(view_, "call-sink");
    const Insn keeping = fetch_ ? make_copy(holder->reg, 3) : make_store(8, kFramePointer, offset, reg_operand(3));
    const Position first = replace_read(draft, site, read_.at, reg_bit(3), {keeping});
    Code moved = calling_lines(site);
    moved.insert(moved.begin(), fetch_ ? make_copy(3, holder->reg) : make_load(8, 3, kFramePointer, offset));
    if (fetch_) {
      draft.erase(*fetch_);
      moved.push_back(view_[*fetch_]);
    }
    draft.insert_before(passed_.back(), moved);
    prove_in_one_piece(draft, view_, first, lines);
    const double share = site.acceptor.runs(passed_.back()) / site.acceptor.runs(read_.at);
    return share < 1 && site.land(draft, gain_over_read(site, 0) * (1 - share));
  }

 private:
  [[nodiscard]] bool touches_buffer(Position at) const {
    return std::ranges::any_of(view_.typed().footprint(at).spans(),
                               [&](const StackSpan& span) { return (span.bytes() & read_.bytes()).any(); });
  }
  [[nodiscard]] bool has_buffer(const Live& live) const { return (live.stack & read_.bytes()).any(); }

  void find_fetch() {
    RegSet busy = view_.liveness().after(read_.at).registers() | kArgumentRegs | reg_bit(0);
    for (Position at = read_.at + 1; at < view_.block_at(read_.at).end; ++at) {
      if (touches_buffer(at)) {
        if (view_[at].op == Op::Load && view_.typed().footprint(at).space == Space::Stack &&
            view_[at].src == kFramePointer && (view_.typed().footprint(at).place().bytes() & ~read_.bytes()).none() &&
            (busy & writes(view_[at])) == 0 && !has_buffer(view_.liveness().after(at))) {
          fetch_ = at;
        }
        return;
      }
      busy |= writes(view_[at]);
    }
  }

  [[nodiscard]] bool needs_result(Position at) const {
    const Live& live = view_.liveness().before(at);
    return fetch_ ? live.has(view_[*fetch_].dst) : has_buffer(live);
  }

  [[nodiscard]] bool can_pass(Position at) const {
    if (may_change_kernel_memory(view_, at) || view_[at].op == Op::MayGoto) return false;
    if (!fetch_) return !touches_buffer(at);
    return at == fetch_ || ((view_.typed().footprint(at).registers | writes(view_[at])) & writes(view_[*fetch_])) == 0;
  }

  /// The one block after this that needs the result, if nothing else leads there.
  [[nodiscard]] const Block* only_user_after(const Block& block) const {
    std::vector<BlockId> users = block.successors();
    std::erase_if(users, [&](BlockId id) { return !needs_result(view_.graph()[id].body); });
    const Block* user = users.size() == 1 ? &view_.graph()[users.front()] : nullptr;
    return user != nullptr && user->predecessors.size() == 1 && user->rank > block.rank ? user : nullptr;
  }

  void find_target() {
    std::vector<Position> lines;
    bool has_passed_branch = false;
    for (Position at = read_.at; lines.size() < kLongestSinking && (lines.empty() || can_pass(at));) {
      has_passed_branch |= view_[at].op == Op::Branch;
      const Block& block = view_.block_at(at);
      if (++at == block.end) {
        const Block* user = only_user_after(block);
        if (user == nullptr) return;
        at = user->body;
      }
      lines.push_back(at);
      const Live& live = view_.liveness().before(at);
      if (has_passed_branch && (live.registers() & (kArgumentRegs | reg_bit(0))) == 0 &&
          !(fetch_ && has_buffer(live))) {
        passed_ = lines;
        has_passed_branch = false;
      }
    }
  }

  const View& view_;
  KernelRead read_;
  /// The load that takes the result out of the buffer for good, into a register that calls keep.
  std::optional<Position> fetch_;
  /// The lines after the read, up to the one before which it is to stand.
  std::vector<Position> passed_;
};

double gain_of_sinking(const CallSite& site) {
  const std::optional<KernelRead> read = kernel_read_of(site);
  return read && read->buffer && ReadSinker(site, *read).has_target() ? gain_over_read(site, 1) : 0;
}

bool sink_read(CallSite& site) { return ReadSinker(site, kernel_read_of(site).value()).land(site); }

}  // namespace

const CallRule kSinkRead{gain_of_sinking, sink_read, &Rules::direct_reads};

}  // namespace bpftrim
