#include "driver/explain/path_flow.h"

#include <fmt/core.h>

#include <map>

#include "bpf/helpers.h"
#include "bpf/types.h"

namespace bpftrim {
namespace {

/// What a state such as "R0_w=scalar() R1=ctx()" says of a register.
std::optional<ValueSort> printed_sort(std::string_view state, Reg reg) {
  for (const char* marks : {"=", "_w=", "_r=", "_rw="}) {
    const std::size_t at = state.find(fmt::format("R{}{}", reg, marks));
    if (at == std::string_view::npos) continue;
    std::string_view value = state.substr(state.find('=', at) + 1);
    if (value.starts_with('P')) value.remove_prefix(1);
    if (value.starts_with("scalar") || value.starts_with("inv")) return ValueSort::Number;
    return value.find_first_of("-0123456789") == 0 ? ValueSort::Constant : ValueSort::Pointer;
  }
  return std::nullopt;
}

/// For Linux 5.10, which does not print the result of a call. The table of helpers only says which may give one.
bool gives_pointer(const Insn& call) {
  if (call.op != Op::Call || call.callee != Callee::Helper) return false;
  const std::string name = helper_name(call.imm);
  constexpr std::array kParts{"_lookup_", "_reserve", "storage", "_sock", "fullsock", "cpu_ptr"};
  return std::ranges::any_of(kParts, [&](const char* part) { return name.find(part) != std::string::npos; }) &&
         name.find("_socket_") == std::string::npos;
}

/// Follows a path, and appends its steps.
class PathFollower {
 public:
  explicit PathFollower(std::vector<FlowStep>& steps) : steps_(steps) {}

  /// `enters` says that the next step is in a function that this one calls.
  void follow(const PathStep& logged, const Insn& insn, Hook hook, bool enters) {
    const StepId id = steps_.size();
    FlowStep& step = steps_.emplace_back(FlowStep{.place = logged.place, .insn = insn});
    for (Reg reg = 0; reg < kRegisterCount; ++reg) {
      step.held[reg] = regs_[reg].value;
      step.spills[reg] = regs_[reg].spill;
    }
    switch (insn.op) {
      case Op::Alu:
      case Op::Swap:
      case Op::Cast: return compute(id);
      case Op::LoadImm: return define(insn.dst, id, insn.ref == kNoRef ? ValueSort::Constant : ValueSort::Pointer);
      case Op::Load: return load(id, printed_sort(logged.after, insn.dst), hook);
      case Op::Store: return store(id);
      case Op::Call:
      case Op::LoadPacket: return enters ? enter() : call(id, printed_sort(logged.after, 0));
      case Op::Exit: return leave();
      default: return;
    }
  }

 private:
  /// A frame's depth, and an offset from its top.
  using StackAddress = std::pair<std::size_t, std::int64_t>;

  struct Content {
    std::optional<StepId> value;
    std::optional<StepId> spill;
    std::optional<StackAddress> address;
  };

  void define(Reg reg, StepId id, ValueSort sort) {
    steps_[id].sort = sort;
    regs_[reg] = {.value = id};
  }

  [[nodiscard]] std::optional<StackAddress> address_in(Reg reg, std::int64_t offset = 0) const {
    std::optional<StackAddress> address = reg == kFramePointer ? StackAddress(callers_.size(), 0) : regs_[reg].address;
    if (address) address->second += offset;
    return address;
  }

  void compute(StepId id) {
    FlowStep& step = steps_[id];
    const Insn& insn = step.insn;
    if (insn.is_copy()) {
      const auto address = address_in(insn.src);
      regs_[insn.dst] = regs_[insn.src];
      regs_[insn.dst].address = address;
      return;
    }
    std::multiset<ValueSort> sorts{ValueSort::Constant};
    for (const Reg reg : {insn.dst, insn.src}) {
      if ((reads(insn) & reg_bit(reg)) == 0) continue;
      const std::optional<StepId> value = regs_[reg].value;
      if (value) step.inputs.push_back(*value);
      // Of what comes from outside the path, most is the context or the stack.
      sorts.insert(value ? steps_[*value].sort : ValueSort::Pointer);
    }
    const bool keeps_pointer =
        insn.size == 8 && (insn.is(Alu::Add) || insn.is(Alu::Sub)) && sorts.count(ValueSort::Pointer) == 1;
    const auto address =
        keeps_pointer && insn.is(Alu::Add) && insn.src == kNoReg ? address_in(insn.dst, insn.imm) : std::nullopt;
    define(insn.dst, id, keeps_pointer ? ValueSort::Pointer : std::min(*sorts.rbegin(), ValueSort::Number));
    regs_[insn.dst].address = address;
  }

  void load(StepId id, std::optional<ValueSort> printed, Hook hook) {
    const Insn& insn = steps_[id].insn;
    if (const auto address = address_in(insn.src, insn.off); address && stack_.contains(*address)) {
      const Content& spilled = stack_.at(*address);
      const bool is_whole = insn.size == steps_[spilled.spill.value()].insn.size;
      const bool is_number = spilled.value && steps_[*spilled.value].sort != ValueSort::Pointer;
      if (is_whole && (insn.size == 8 || is_number)) {
        regs_[insn.dst] = spilled;
        return;
      }
      if (spilled.value) steps_[id].inputs.push_back(*spilled.value);
    }
    const bool is_packet = !regs_[insn.src].value && !address_in(insn.src) &&
                           may_load_packet_pointer(insn, {.kinds = kind::kContext}, hook);
    define(insn.dst, id, printed.value_or(is_packet ? ValueSort::Pointer : ValueSort::Number));
  }

  void store(StepId id) {
    const Insn& insn = steps_[id].insn;
    const auto address = address_in(insn.dst, insn.off);
    if (!address) return;
    stack_.erase(stack_.lower_bound(*address), stack_.lower_bound({address->first, address->second + insn.size}));
    if (insn.src != kNoReg)
      stack_[*address] = {.value = regs_[insn.src].value, .spill = id, .address = address_in(insn.src)};
  }

  void call(StepId id, std::optional<ValueSort> printed) {
    const Prototype* prototype = prototype_of(steps_[id].insn);
    for (Reg reg = 1; reg <= kLastArgument; ++reg) {
      // It may write where an argument points.
      const bool is_argument = prototype == nullptr || reg <= prototype->last_register();
      if (const auto address = address_in(reg); address && is_argument) stack_.erase(*address);
      regs_[reg] = {};
    }
    define(0, id, printed.value_or(gives_pointer(steps_[id].insn) ? ValueSort::Pointer : ValueSort::Number));
  }

  void enter() {
    callers_.push_back(regs_);
    regs_[0] = {};
    std::fill(regs_.begin() + kLastArgument + 1, regs_.end(), Content{});
  }

  void leave() {
    const Content result = regs_[0];
    stack_.erase(stack_.lower_bound({callers_.size(), INT64_MIN}), stack_.end());
    regs_ = {};
    if (!callers_.empty()) {
      regs_ = callers_.back();
      callers_.pop_back();
    }
    regs_[0] = result;
    std::fill_n(regs_.begin() + 1, kLastArgument, Content{});
  }

  using Registers = std::array<Content, kRegisterCount>;

  std::vector<FlowStep>& steps_;
  Registers regs_;
  std::vector<Registers> callers_;
  std::map<StackAddress, Content> stack_;
};

}  // namespace

PathFlow::PathFlow(const SourceIndex& index, std::span<const PathStep> path) {
  PathFollower follower(steps_);
  for (std::size_t at = 0; at < path.size(); ++at) {
    const Insn* insn = index.insn_at(path[at].place);
    if (insn == nullptr) {
      steps_.clear();
      return;
    }
    const bool enters = at + 1 < path.size() && path[at + 1].place.slot == 0;
    follower.follow(path[at], *insn, index.object().function(path.front().place.function).environment.hook, enters);
  }
}

std::set<StepId> PathFlow::ancestry(std::optional<StepId> value) const {
  std::set<StepId> found;
  for (std::vector<StepId> pending(value ? 1 : 0, value.value_or(0)); !pending.empty();) {
    const StepId id = pending.back();
    pending.pop_back();
    if (found.insert(id).second) pending.insert(pending.end(), steps_[id].inputs.begin(), steps_[id].inputs.end());
  }
  return found;
}

std::set<StepId> PathFlow::variables(std::optional<StepId> value) const {
  std::set<StepId> found = ancestry(value);
  std::erase_if(found, [&](StepId id) { return steps_[id].sort != ValueSort::Number; });
  return found;
}

}  // namespace bpftrim
