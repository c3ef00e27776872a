#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "driver/explain/refusal.h"
#include "driver/limits.h"

namespace bpftrim {
namespace {

constexpr std::string_view kLoopAdvice =
    "Lower the loop's bound, or have its body verified only once, with `bpf_loop` (Linux 5.17), with `bpf_for` (6.4), "
    "or by moving it into a global function.";

const HotSpot* costliest(const RefusedLoad& load, HotSpot::Kind kind) {
  const auto found = std::ranges::find(load.hot_spots, kind, &HotSpot::kind);
  return found == load.hot_spots.end() ? nullptr : &*found;
}

Diagnosis too_much_work(const RefusedLoad& load) {
  Diagnosis found{.kind = "too-much-work",
                  .cause = load.verdict.is_undecided
                               ? "The verifier was stopped before it came to a verdict."
                               : "The verifier gives up after 1,000,000 instructions, counted over all paths.",
                  .advice =
                      "Move parts of the program into global functions, which are verified once each, or split it with "
                      "tail calls."};
  const std::uint64_t total = total_visits(load.verdict.work);
  const auto matters = [&](const HotSpot* spot) { return spot != nullptr && spot->instructions * 5 >= total; };
  if (const HotSpot* loop = costliest(load, HotSpot::Kind::Loop); matters(loop)) {
    found.cause += fmt::format(" The loop at {} takes {}% of its work, in {} passes.", place_text(loop->place),
                               (loop->instructions * 100 + total / 2) / total, loop->events);
    found.advice = kLoopAdvice;
  }
  if (const HotSpot* branch = costliest(load, HotSpot::Kind::Branch); matters(branch)) {
    found.cause += fmt::format(
        " The two ways of the branch at {} leave states that do not merge, so what follows it is verified again and "
        "again.",
        place_text(branch->place));
    found.advice =
        "Move what follows that branch into a global function, which is verified once. Or make the verifier forget "
        "what tells the states apart: pass the offset or counter through a map value or a global variable, and bound "
        "it again.";
  }
  if (load.verdict.is_undecided) {
    found.kind = "undecided";
    found.advice = "Raise BPFTRIM_VM_TIMEOUT to get a verdict. " + found.advice;
  }
  return found;
}

/// The exits of a loop are the branches that the path takes again and again. Each is tried at its first pass.
Diagnosis endless_loop(const RefusedLoad& load) {
  const PathFlow flow(load.index, load.verdict.path_start.empty() ? load.verdict.path : load.verdict.path_start);
  std::map<CodePlace, StepId> firsts;
  std::set<StepId> repeated;
  for (StepId id = 0; id < flow.steps().size(); ++id) {
    if (flow[id].insn.op != Op::Branch) continue;
    if (const auto [first, is_new] = firsts.try_emplace(flow[id].place, id); !is_new) repeated.insert(first->second);
  }
  const HotSpot* loop = costliest(load, HotSpot::Kind::Loop);
  const std::string cause = fmt::format("The verifier finds no end to {}.",
                                        loop == nullptr ? "a loop" : "the loop at " + place_text(loop->place));
  for (const StepId exit : repeated) {
    for (const Reg reg : {flow[exit].insn.dst, flow[exit].insn.src}) {
      std::optional<Diagnosis> found =
          reg == kNoReg ? std::nullopt : diagnose_missed_test(load, flow, exit, reg, "loop's count");
      if (!found) continue;
      found->kind = "loop-" + found->kind;
      found->cause = cause + ' ' + found->cause;
      found->advice =
          "Count up to a constant, and leave early: `for (i = 0; i < LIMIT; i++) { barrier_var(i); if (i >= count) "
          "break; ... }`.";
      return *found;
    }
  }
  return {.kind = "loop-unbounded",
          .cause = cause + " It follows each pass, and the loop's bound is unknown to it or too high.",
          .advice = "Give the loop a small constant bound, or use `bpf_loop` (Linux 5.17) or `bpf_for` (6.4).",
          .lost_at = loop == nullptr ? std::nullopt : std::optional(loop->place)};
}

Diagnosis too_much_stack(const RefusedLoad& load) {
  const std::vector<StackFrame> chain =
      CallStacks(load.input).deepest_chain(load.program, limits_of(load.release).frames);
  std::vector<std::string> frames;
  for (const StackFrame& frame : chain) frames.push_back(fmt::format("{} {}", frame.function, frame.bytes));
  Diagnosis found{.kind = "call-chain-stack",
                  .cause = fmt::format("The frames of a chain of calls add up to more than 512 bytes, even where their "
                                       "variables are never in use together: {}.",
                                       fmt::join(frames, " + ")),
                  .advice =
                      "Move the largest buffer into a per-CPU array, or mark the callee `__always_inline` and declare "
                      "the caller's buffer only after the call, so that both can share their bytes."};
  const std::vector<Function>& functions = load.input.object.functions();
  for (const std::size_t caller : load.input.reach(load.program)) {
    if (chain.size() < 2 || functions[caller].name != chain[chain.size() - 2].function) continue;
    for (const Insn& insn : functions[caller].code) {
      const auto callee = insn.op == Op::Label ? std::nullopt : load.input.object.callee_at(caller, insn.origin);
      if (callee && functions[*callee].name == chain.back().function && !found.refused_at)
        found.refused_at = load.index.source_of({caller, insn.origin});
    }
  }
  return found;
}

}  // namespace

std::optional<Diagnosis> diagnose_limit(const RefusedLoad& load) {
  if (load.says({"BPF program is too large"}) || (load.verdict.is_undecided && !load.hot_spots.empty()))
    return too_much_work(load);
  if (load.says({"jumps is too complex", "infinite loop detected", "back-edge from insn"})) return endless_loop(load);
  if (has_too_deep_stack(load.verdict)) return too_much_stack(load);
  if (load.says({"frames is too deep"})) {
    return Diagnosis{.kind = "call-chain-depth",
                     .cause = "A chain of calls is more than 8 functions deep.",
                     .advice = "Mark some of them `__always_inline`."};
  }
  return std::nullopt;
}

}  // namespace bpftrim
