#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "bpf/helpers.h"
#include "driver/explain/refusal.h"

namespace bpftrim {
namespace {

/// The value that the complaint is about.
std::optional<StepId> culprit_of(const RefusedLoad& load) {
  const Insn& insn = load.last().insn;
  return load.value_in(insn.accesses_memory() ? insn.base() : load.named_register());
}

/// The load, call or address that a pointer started from.
std::optional<StepId> pointer_origin(const RefusedLoad& load, std::optional<StepId> value) {
  const std::set<StepId> chain = load.flow.ancestry(value);
  const auto pointer = load.flow.last_of(
      chain, [](const FlowStep& step) { return step.inputs.empty() && step.sort == ValueSort::Pointer; });
  return pointer || chain.empty() ? pointer : std::optional(*chain.begin());
}

Diagnosis never_written(const RefusedLoad& load) {
  const Reg reg = load.named_register().value_or(0);
  const Insn& insn = load.last().insn;
  if (insn.op == Op::Exit) {
    return {.kind = "no-return-value",
            .cause = "On this path the function ends without a return value.",
            .advice = "Return a value on every path, and declare a program as returning `int`."};
  }
  const bool is_moved = insn.op == Op::Store || insn.is(Alu::Mov);
  return {
      .kind = "uninitialized-register",
      .cause = fmt::format(
          "Register r{} is read, and nothing on this path has given it a value.{}", reg,
          is_moved
              ? " The compiler copies a variable that is not initialized on this path, perhaps without ever using it."
              : ""),
      .advice = insn.op == Op::Call ? "Initialize each argument, and call the function with as many as it takes."
                                    : "Initialize the variables of this line and of the code that follows it where "
                                      "they are declared, as with `= 0`."};
}

/// A number where a pointer is needed.
Diagnosis not_a_pointer(const RefusedLoad& load) {
  const PathFlow& flow = load.flow;
  const std::optional<StepId> value = culprit_of(load);
  const std::set<StepId> chain = flow.ancestry(value);
  const std::optional<StepId> origin = pointer_origin(load, value);
  const auto is_pointer = [&](StepId id) { return flow[id].sort == ValueSort::Pointer; };
  if (const auto change = flow.last_step([](const FlowStep& step) { return may_change_packet(step.insn); });
      origin && is_pointer(*origin) && flow[*origin].insn.op == Op::Load && change > origin) {
    return {.kind = "packet-pointer-stale",
            .cause = fmt::format(
                "The pointer into the packet is from before the call of {} at {}, which may move the packet.",
                helper_name(flow[*change].insn.imm), load.where(*change)),
            .advice = "Read `data` and `data_end` from the context again after the call, and repeat the bounds test.",
            .lost_at = load.source_of(change)};
  }
  const auto spoiled = flow.last_of(chain, [&](const FlowStep& step) {
    return step.sort != ValueSort::Pointer && step.insn.op != Op::Call &&
           (std::ranges::any_of(step.inputs, is_pointer) || (step.insn.is(Alu::Or) && !step.inputs.empty()));
  });
  if (spoiled) {
    return {.kind = "pointer-became-number",
            .cause = fmt::format("The address was a pointer until {}, where an operation other than a 64-bit addition "
                                 "made a plain number of it.",
                                 load.where(*spoiled)),
            .advice =
                "Keep it in a pointer type, and only add to it. If the source does, the compiler has turned `+` into "
                "`|`: put `barrier_var(pointer)` before the addition.",
            .lost_at = load.source_of(spoiled)};
  }
  if (origin &&
      (flow[*origin].sort == ValueSort::Constant || (is_pointer(*origin) && flow[*origin].insn.op == Op::Call))) {
    return {.kind = "null-pointer",
            .cause = fmt::format("On this path the pointer from {} is null, has been released, or is a plain number.",
                                 load.where(*origin)),
            .advice =
                "Test the pointer itself right before its use. The verifier does not infer it from a flag or from a "
                "value in memory.",
            .lost_at = load.source_of(origin)};
  }
  return {.kind = "untrusted-address",
          .cause =
              "The address is a plain number to the verifier, as is whatever comes from a map, from the registers of a "
              "probe or from memory that it has no types for.",
          .advice = "Read through it with `bpf_probe_read_kernel`, `bpf_probe_read_user` or `BPF_CORE_READ`.",
          .lost_at = load.source_of(origin)};
}

Diagnosis moved_context(const RefusedLoad& load) {
  const auto move = load.flow.last_of(load.flow.ancestry(culprit_of(load)),
                                      [](const FlowStep& step) { return step.sort == ValueSort::Pointer; });
  return {.kind = "context-pointer-moved",
          .cause =
              "A field of the context is read through a pointer to that field, and the verifier allows only a constant "
              "offset from the context's start. Compilers do this when they merge the reads of several fields, or "
              "compute an address ahead of its use.",
          .advice = "Read each field into a variable of its own, with `barrier_var(value)` after the read.",
          .lost_at = load.source_of(move)};
}

/// A cause that the complaint alone tells.
struct PlainCause {
  std::string_view phrase;
  std::string_view kind;
  std::string_view cause;
  std::string_view advice;
  /// Whether `lost_at` is where the pointer came from.
  bool blames_origin = false;
};

constexpr std::string_view kUnwrittenStack =
    "The stack is read where this path has not written it, as in the padding of a struct or a variable that is not "
    "always set.";
constexpr std::string_view kClearStack =
    "Clear the variable with `__builtin_memset` before filling it. `= {}` need not clear padding.";

constexpr auto kPlainCauses = std::to_array<PlainCause>({
    {"_or_null", "null-not-tested", "The pointer may be null, and this path has not tested it.",
     "Test it against `NULL` before any use, and before adding to it.", true},
    {"bitwise operator |= on pointer", "or-on-pointer",
     "The compiler knows that the pointer is aligned, and has turned the addition of a small index into a bitwise OR, "
     "which the verifier does not allow on pointers.",
     "Hide the alignment: take the address into a pointer, and put `barrier_var(pointer)` before indexing it."},
    {"pointer arithmetic on pkt_end", "packet-end-arithmetic",
     "The code computes with the end of the packet, which may only be compared or have a packet pointer subtracted "
     "from it. Compilers do this to count the passes of a loop that tests the end.",
     "Put `barrier_var(pointer)` before the comparison with `data_end`, so that it stays a comparison."},
    {"32-bit pointer arithmetic", "pointer-arithmetic", "A pointer is used in 32-bit arithmetic.",
     "Convert `data` and `data_end` with `(void *)(long)` before computing with them, and keep pointers out of `int` "
     "variables.",
     true},
    {"on pointer prohibited", "pointer-arithmetic",
     "A pointer is used in an operation other than adding or subtracting a number.",
     "Compute with an offset, and add that to the pointer at the end.", true},
    {"pointer arithmetic", "pointer-arithmetic", "The verifier does not allow this arithmetic on this kind of pointer.",
     "Compute with an offset, and add that to the pointer at the end. Pointers to maps and sockets cannot be moved at "
     "all.",
     true},
    {"invalid size of register spill", "narrow-pointer-spill",
     "Half of a pointer is saved on the stack. The compiler takes `data` and `data_end` for the 32-bit numbers that "
     "the context declares, and the verifier takes them for 64-bit pointers.",
     "Widen the field where it is read: `void *data = (void *)(long)ctx->data; barrier_var(data);`."},
    {"invalid size of register fill", "narrow-pointer-spill",
     "Only a part of a pointer that was saved on the stack is read back.",
     "Keep the pointer in a pointer type, with `barrier_var(pointer)` before it is narrowed."},
    {"invalid read from stack off", "uninitialized-stack", kUnwrittenStack, kClearStack},
    {"invalid indirect read from stack", "uninitialized-stack", kUnwrittenStack, kClearStack},
    {"invalid bpf_context access", "context-access",
     "The context of this type of program has no such field on this kernel, or not for this size of access, or not for "
     "writing.",
     "Check that the section's name fits the type of the argument, and access the field with its declared size."},
    {"Unreleased reference", "reference-leak",
     "A socket, a ring buffer record or another reference is still held when this path ends.",
     "Release or submit it on every path, the early returns included."},
    {"At program exit", "return-value", "The return value may be outside the range that this type of program allows.",
     "Return a constant on each path, or mask the value."},
    {"GPL", "license",
     "The program calls a function that is only for programs under a license that is compatible with the GPL.",
     "Declare one, such as `char LICENSE[] SEC(\"license\") = \"Dual BSD/GPL\";`, if your code is under it."},
    {"misaligned", "misaligned-access", "The access may not be aligned to its size.",
     "Align the variable, or copy the bytes through a type that is declared `packed`."},
    {"invalid zero-sized", "zero-size", "The size may be zero, which this helper does not take.",
     "Test that the size is above zero, with `barrier_var(size)` before the test."},
    {" type=", "argument-type",
     "An argument is not of a kind that the helper takes: the complaint names what it is, and what is expected.",
     "Pass the address of a variable on the stack or in a map, and copy other memory there first.", true},
});

}  // namespace

std::optional<Diagnosis> diagnose_pointer(const RefusedLoad& load) {
  if (load.is(Complaint::UnsetRegister)) return never_written(load);
  if (load.says({"invalid mem access 'scalar'", "invalid mem access 'inv'"})) return not_a_pointer(load);
  if (load.is(Complaint::MovedContext) || load.is(Complaint::VariableContext)) return moved_context(load);
  // That a helper would also take null says nothing about what it was given.
  const std::string words = load.verdict.reason.substr(0, load.verdict.reason.find(" expected="));
  for (const PlainCause& plain : kPlainCauses) {
    if (words.find(plain.phrase) == std::string::npos) continue;
    Diagnosis found{std::string(plain.kind), std::string(plain.cause), std::string(plain.advice)};
    const Insn& insn = load.last().insn;
    if (plain.blames_origin) found.lost_at = load.source_of(pointer_origin(load, culprit_of(load)));
    if (plain.kind == "narrow-pointer-spill" && insn.op == Op::Store)
      found.lost_at = load.source_of(pointer_origin(load, load.value_in(insn.src)));
    return found;
  }
  return std::nullopt;
}

}  // namespace bpftrim
