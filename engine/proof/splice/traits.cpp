#include "proof/splice/traits.h"

#include <fmt/core.h>
#include <linux/bpf.h>

#include <algorithm>
#include <cstddef>
#include <utility>

#include "bpf/flow.h"
#include "bpf/helpers.h"

namespace bpftrim {
namespace {

static_assert(kClassIdOffset == offsetof(__sk_buff, tc_classid) && kTcIndexOffset == offsetof(__sk_buff, tc_index));

/// Whether `test(code, at)` holds anywhere in the function or in a subprogram that can be read.
template <class Test>
bool anywhere(const TailGraph& graph, std::size_t function, Test test) {
  std::set<std::size_t> functions = graph.subprograms(function);
  functions.insert(function);
  return std::ranges::any_of(functions, [&](std::size_t index) {
    if (graph.function(index).untouchable) return false;
    const TypedCode& code = graph.typed(index);
    for (Position at = 0; at < code.code().size(); ++at) {
      if (code.is_reachable(at) && test(code, at)) return true;
    }
    return false;
  });
}

bool calls_helper(const TailGraph& graph, std::size_t function, Helper::Mark mark) {
  return anywhere(graph, function, [&](const TypedCode& code, Position at) { return helper_of(code[at]).has(mark); });
}

/// A relocated access may turn out to be at any offset.
bool may_access_context(const TypedCode& code, Position at, std::int16_t offset) {
  const Insn& insn = code[at];
  return may_access(code, at, insn.ref != kNoRef ? ContextField{insn.off, insn.size} : ContextField{offset});
}

/// Whether it would change the meaning of `tstamp` for another function of the object, or have its own changed.
bool depends_on_timestamp_type(const TailGraph& graph, std::size_t function) {
  const std::vector<Function>& functions = graph.object().functions();
  const TimestampUse own = timestamp_use(functions, function);
  if (!own.reads_type && !own.accesses_time) return false;
  TimestampUse all;
  for (std::size_t index = 0; index < functions.size(); ++index) {
    if (functions[index].is_program) all.add(timestamp_use(functions, index));
  }
  return all.has_both();
}

/// Whether a line may hand the context to a subprogram, by itself or within memory.
bool may_pass_context(const TailGraph& graph, const TypedCode& code, Position at) {
  if (code[at].op != Op::Call || prototype_of(code[at]) != nullptr) return false;
  RegSet arguments = kArgumentRegs;
  if (const auto callee =
          code[at].ref == kNoRef ? std::nullopt : code.environment().reference(code[at].ref).static_function) {
    const Function& function = graph.function(*callee);
    if (!function.untouchable) arguments = arguments_read_by(function.code, function.environment);
  }
  const TypeState types = code.types_at(at);
  for (Reg reg = 1; reg <= 5; ++reg) {
    if ((arguments & reg_bit(reg)) != 0 && types.regs[reg].may_be(kind::kContext | kind::kStack | kind::kForeign))
      return true;
  }
  return false;
}

/// A cgroup's programs share one error code, which the kernel also sets between them.
bool uses_shared_error(const TailGraph& graph, std::size_t function) {
  const auto is_field = [](const TypedCode& code, Position at) {
    return may_access_context(code, at, offsetof(bpf_sockopt, retval));
  };
  return calls_helper(graph, function, Helper::kUsesHookError) ||
         (graph.function(function).section.ends_with("getsockopt") && anywhere(graph, function, is_field));
}

}  // namespace

std::optional<Code> in_lower_frame(const Insn& insn, int bytes) {
  if (bytes == 0 || (reads(insn) & reg_bit(kFramePointer)) == 0) return Code{insn};
  if (insn.ref != kNoRef) return std::nullopt;
  if (insn.accesses_memory() && insn.dst != insn.src && insn.base() == kFramePointer &&
      std::in_range<std::int16_t>(insn.off - bytes)) {
    Insn lowered = insn;
    lowered.off = static_cast<std::int16_t>(insn.off - bytes);
    return Code{lowered};
  }
  if (insn.size != 8 || !(insn.is(Alu::Mov) || insn.is(Alu::Add))) return std::nullopt;
  return Code{insn, make_alu(Alu::Add, 8, insn.dst, imm_operand(-bytes))};
}

std::optional<std::string> reason_to_stay_apart(const TailGraph& graph, std::size_t function) {
  const Function& own = graph.function(function);
  if (own.untouchable) return "cannot be read: " + *own.untouchable;
  for (const std::size_t index : graph.subprograms(function)) {
    const Function& callee = graph.function(index);
    if (callee.untouchable) return fmt::format("calls {}, which cannot be read: {}", callee.name, *callee.untouchable);
    if (callee.section == own.section && own.is_program)
      return fmt::format("calls {}, which is in its own section and not in .text", callee.name);
  }
  if (calls_helper(graph, function, Helper::kUsesProgramStorage)) return "uses cgroup storage, which is per program";
  const auto throws = [](const TypedCode& code, Position at) {
    return code[at].op == Op::Call && code[at].ref != kNoRef &&
           code.environment().reference(code[at].ref).name == "bpf_throw";
  };
  if (anywhere(graph, function, throws)) return "throws exceptions, which end the whole program";
  if (std::ranges::count(own.code, Op::MayGoto, &Insn::op) > 0) return "uses may_goto, whose budget is per program";
  if (depends_on_timestamp_type(graph, function))
    return "uses tstamp or tstamp_type, and a load of the latter changes the former for a whole program";
  return std::nullopt;
}

std::optional<std::string> reason_to_leave_chain(const TailGraph& graph, std::size_t function, ChainHook hook,
                                                 bool is_first) {
  if (calls_helper(graph, function, Helper::kReadsCookie)) return "reads its cookie, which is per attachment";
  if (hook == ChainHook::Cgroup && !is_first && uses_shared_error(graph, function))
    return "uses the hook's error code, which the kernel sets between programs; only the first member may";
  return std::nullopt;
}

bool run_may_access(const TailGraph& graph, std::size_t function, ContextField field, Op op) {
  std::set<std::size_t> functions = graph.reach(function, false);
  functions.insert(function);
  const auto passes_context = [&](const TypedCode& code, Position at) { return may_pass_context(graph, code, at); };
  return std::ranges::any_of(functions, [&](std::size_t index) {
    if (graph.function(index).untouchable || std::ranges::any_of(graph.sites(index), &TailSite::is_open)) return true;
    if (!graph.function(index).is_program) return false;
    const bool shares_context = anywhere(graph, index, passes_context);
    return anywhere(graph, index, [&](const TypedCode& code, Position at) {
      return (shares_context || &code == &graph.typed(index)) && code[at].op == op && may_access(code, at, field);
    });
  });
}

bool may_set_class_id(const TailGraph& graph, std::size_t function) {
  // What a tail call in a subprogram runs is not known.
  return graph.subprograms_call(function) || anywhere(graph, function, [](const TypedCode& code, Position at) {
           return code[at].op == Op::Store && may_access_context(code, at, kClassIdOffset);
         });
}

}  // namespace bpftrim
