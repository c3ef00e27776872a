#include "elf/attach_properties.h"

#include <fmt/core.h>
#include <linux/bpf.h>

#include <algorithm>

#include "bpf/context_fields.h"
#include "bpf/helpers.h"
#include "elf/file/section_names.h"

namespace bpftrim {
namespace {

using PropertyKind = ProgramProperty::Kind;

void raise_to(ProgramProperties& properties, const ProgramProperties& other) {
  for (const auto& [property, amount] : other) properties[property] = std::max(properties[property], amount);
}

/// Leaves what `other` has too, with the lesser amount.
void keep_common(ProgramProperties& properties, const ProgramProperties& other) {
  std::erase_if(properties, [&](const auto& entry) { return !other.contains(entry.first); });
  for (auto& [property, amount] : properties) amount = std::min(amount, other.at(property));
}

void narrow_to(std::optional<ProgramProperties>& common, const ProgramProperties& other) {
  if (common) {
    keep_common(*common, other);
  } else {
    common = other;
  }
}

std::optional<PropertyKind> flag_of_helper(const Insn& call) {
  const Helper& helper = helper_of(call);
  if (helper.id == kTailCallHelper) return PropertyKind::ControlBlock;
  if (helper.has(Helper::kNeedsCallChain)) return PropertyKind::CallChain;
  if (helper.has(Helper::kOverridesReturn)) return PropertyKind::OverrideReturn;
  return helper.has(Helper::kNeedsRouteRealm) ? std::optional(PropertyKind::RouteRealm) : std::nullopt;
}

bool may_be_context(Type type) { return type.may_be(kind::kContext); }

}  // namespace

bool ProgramProperty::counts_in(std::string_view section) const {
  const std::string path = std::string(section.substr(section.starts_with('?') ? 1 : 0)) + '/';
  const auto is_any = [&](std::initializer_list<std::string_view> prefixes) {
    return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return path.starts_with(prefix); });
  };
  switch (kind) {
    case Kind::ContextReach:
    case Kind::ContextField:
    case Kind::ContextBuffer: return is_any({"tp/", "tracepoint/", "raw_tp", "raw_tracepoint", "syscall/"});
    case Kind::KernelBuffer: return is_any({"raw_tp.w", "raw_tracepoint.w"}) || is_iterator_section(section);
    case Kind::ControlBlock: return is_any({"socket", "cgroup_skb", "cgroup/skb", "lwt_"});
    case Kind::CallChain: return is_any({"perf_event"});
    default: return true;
  }
}

std::string ProgramProperty::describe(int amount) const {
  switch (kind) {
    case Kind::ContextReach: return fmt::format("reaches {} bytes into the context", amount);
    case Kind::ContextField: return fmt::format("reaches the context's field {}", field.substr(field.find(':') + 1));
    case Kind::ContextBuffer: return "may reach any distance into the context";
    case Kind::KernelBuffer: return "may reach into a buffer that the context points to";
    case Kind::ControlBlock: return "uses cb or makes a tail call";
    case Kind::CallChain: return "asks for the call stack";
    case Kind::OverrideReturn: return "calls bpf_override_return";
    default: return "calls bpf_get_route_realm";
  }
}

/// A forward dataflow analysis over the basic blocks of one function.
///
/// The typing rules take whatever comes from a caller, a callee or memory for a possible context. Here it is one only
/// if the context went there.
class PropertyFinder::Walk {
 public:
  Walk(PropertyFinder& finder, const Entry& entry)
      : finder_(finder), entry_(entry), function_(finder.functions_[entry.function]), graph_(function_.code) {}

  PropertyBounds run() && {
    std::vector<std::optional<State>> heads(graph_.blocks().size());
    heads[0] = at_entry();
    graph_.flow_forward(0, [&](BlockId id, auto again) {
      State state = *heads[id];
      for (Position at = graph_[id].body; at < graph_[id].end; ++at) step(state, function_.code[at]);
      for (const BlockId next : graph_[id].successors()) {
        if (flow_into(heads[next], state)) again(next);
      }
    });
    // A callback may be given a pointer into any frame.
    for (const std::size_t callee : function_.callees) {
      if (!called_.contains(callee)) raise_to(bounds_.most, finder_.of({.function = callee, .in_memory = true}).most);
    }
    return std::move(bounds_);
  }

 private:
  struct State {
    TypeState types;
    /// What lies on every path here.
    ProgramProperties passed;
  };

  [[nodiscard]] State at_entry() const {
    State state{TypeState::at_entry(function_.environment)};
    for (Reg reg = 1; reg <= kLastArgument; ++reg) {
      Kinds kinds = (entry_.perhaps & reg_bit(reg)) != 0 ? kind::kAnything : kind::kNumber | kind::kForeign;
      if ((entry_.surely & reg_bit(reg)) != 0) kinds = kind::kContext;
      state.types.regs[reg] = {.kinds = kinds};
    }
    return state;
  }

  static bool flow_into(std::optional<State>& head, const State& state) {
    if (!head) {
      head = state;
      return true;
    }
    const ProgramProperties before = head->passed;
    keep_common(head->passed, state.passed);
    return head->types.join(state.types) || head->passed != before;
  }

  void note(State& state, bool is_sure, const ProgramProperty& property, int amount = 1) {
    if (amount <= 0) return;
    raise_to(bounds_.most, {{property, amount}});
    if (is_sure) raise_to(state.passed, {{property, amount}});
  }

  void note_access(State& state, const Insn& insn) {
    const Type base = state.types.regs[insn.base()];
    if (base.may_be(kind::kForeign)) note(state, false, {PropertyKind::KernelBuffer});
    if (!may_be_context(base)) return;
    const bool is_sure = base.kinds == kind::kContext;
    if (insn.ref == kNoRef) {
      note(state, is_sure, {PropertyKind::ContextReach}, insn.off + insn.size);
    } else {
      note(state, is_sure, {PropertyKind::ContextField, function_.environment.reference(insn.ref).name}, insn.size);
    }
    if (insn.off >= kControlBlock.offset && insn.off < kControlBlock.offset + kControlBlock.size)
      note(state, is_sure, {PropertyKind::ControlBlock});
  }

  /// A helper or a kfunc that takes memory also takes the contexts whose size is open.
  void note_kernel_call(State& state, const Insn& call) {
    if (call == make_helper_call(kTailCallHelper)) narrow_to(bounds_.before_tail_calls, state.passed);
    if (const auto flag = flag_of_helper(call)) note(state, true, {*flag});
    if (call == make_helper_call(BPF_FUNC_trace_printk)) return;
    const Prototype* prototype = prototype_of(call);
    for (Reg reg = 1; reg <= (prototype != nullptr ? prototype->last_register() : kLastArgument); ++reg) {
      const Argument argument = prototype != nullptr ? prototype->argument(reg) : Argument::Updates;
      const bool is_sized = is_sized_buffer(argument);
      if (!is_sized && argument != Argument::Key && argument != Argument::Value) continue;
      const Type pointer = state.types.regs[reg];
      if (pointer.may_be(kind::kForeign)) note(state, false, {PropertyKind::KernelBuffer});
      if (!may_be_context(pointer)) continue;
      if (prototype != nullptr && is_sized && state.types.regs[reg + 1].is_exact(kind::kNumber)) {
        note(state, pointer.kinds == kind::kContext, {PropertyKind::ContextReach}, state.types.regs[reg + 1].value);
      } else {
        note(state, false, {PropertyKind::ContextBuffer});
      }
    }
  }

  /// Returns whether the callee can get at the context.
  bool note_call(State& state, const Insn& call, bool in_memory) {
    Entry entry{.function = finder_.callee_of_(entry_.function, call), .in_memory = in_memory};
    for (Reg reg = 1; reg <= kLastArgument; ++reg) {
      const Type type = state.types.regs[reg];
      if (may_be_context(type)) (type.kinds == kind::kContext ? entry.surely : entry.perhaps) |= reg_bit(reg);
    }
    called_.insert(entry.function);
    const PropertyBounds& inner = finder_.of(entry);
    raise_to(bounds_.most, inner.most);
    if (inner.before_tail_calls) {
      ProgramProperties passed = state.passed;
      raise_to(passed, *inner.before_tail_calls);
      narrow_to(bounds_.before_tail_calls, passed);
    }
    if (inner.at_exits) raise_to(state.passed, *inner.at_exits);
    return in_memory || (entry.surely | entry.perhaps) != 0;
  }

  /// Returns whether what the instruction writes may be the context.
  bool note_effects(State& state, const Insn& insn, const Footprint& footprint) {
    const TypeState& types = state.types;
    const bool in_memory =
        entry_.in_memory || (!footprint.spans().empty() && std::ranges::any_of(types.slots, may_be_context));
    if (insn.op == Op::Exit) narrow_to(bounds_.at_exits, state.passed);
    if (insn.accesses_memory()) {
      note_access(state, insn);
      return insn.op != Op::Load || in_memory;
    }
    if (insn.op != Op::Call) return true;
    if (insn.ref != kNoRef && function_.environment.reference(insn.ref).kind == RefKind::Function)
      return note_call(state, insn, in_memory);
    note_kernel_call(state, insn);
    return false;
  }

  void step(State& state, const Insn& insn) {
    const Footprint footprint = footprint_of(insn, state.types, function_.environment);
    if (note_effects(state, insn, footprint)) {
      advance(state.types, insn, footprint, function_.environment);
      return;
    }
    const auto slots = state.types.slots;
    advance(state.types, insn, footprint, function_.environment);
    for (Reg reg = 0; reg < kRegisterCount; ++reg) {
      if ((writes(insn) & reg_bit(reg)) != 0) state.types.regs[reg].kinds &= ~kind::kContext;
    }
    for (int slot = 0; slot < kStackSlots; ++slot) {
      if (!may_be_context(slots[slot])) state.types.slots[slot].kinds &= ~kind::kContext;
    }
  }

  PropertyFinder& finder_;
  Entry entry_;
  const Function& function_;
  FlowGraph graph_;
  PropertyBounds bounds_;
  std::set<std::size_t> called_;
};

const PropertyBounds& PropertyFinder::of(std::size_t function) {
  return of({.function = function, .surely = functions_[function].is_program ? reg_bit(1) : RegSet{0}});
}

const PropertyBounds& PropertyFinder::of(const Entry& entry) {
  // No verifier takes a recursion, or calls that deep.
  constexpr int kDeepest = 32;
  const auto [known, is_new] = known_.try_emplace(entry);
  const Function& function = functions_[entry.function];
  if (is_new && depth_ < kDeepest && !function.untouchable && !function.code.empty()) {
    ++depth_;
    known->second = Walk(*this, entry).run();
    --depth_;
  }
  return known->second;
}

}  // namespace bpftrim
