// A verifier keeps a range for each register, and narrows it where a branch tests that very register. Compilers know
// more, and so they test one copy of a value and use another. To find which happened, take the numbers that the refused
// offset or size is computed from, and look for a test on the path that is about one of them, or about a relative.

#include <fmt/core.h>

#include <algorithm>

#include "driver/explain/refusal.h"

namespace bpftrim {
namespace {

constexpr std::string_view kTestAtUse =
    "Test the value that is used, right before its use: keep it in a 64-bit unsigned variable, and put "
    "`barrier_var(x)` before the test, so that the compiler tests no other copy. Where the limit is a power of two, "
    "`barrier_var(x); x &= LIMIT - 1;` does as well.";

bool overlap(const std::set<StepId>& a, const std::set<StepId>& b) {
  return std::ranges::any_of(a, [&](StepId id) { return b.contains(id); });
}

bool is_ordering(const Insn& insn) {
  return insn.op == Op::Branch && insn.cond != Cond::Eq && insn.cond != Cond::Ne && insn.cond != Cond::Set;
}

/// The values of one sort that a branch compares.
std::vector<StepId> compared(const PathFlow& flow, const FlowStep& step, ValueSort sort) {
  std::vector<StepId> values;
  for (const Reg reg : {step.insn.dst, step.insn.src}) {
    if (step.insn.op == Op::Branch && reg != kNoReg && step.held[reg] && flow[*step.held[reg]].sort == sort)
      values.push_back(*step.held[reg]);
  }
  return values;
}

/// The step before `test` at which the chain of values that leads to the use leaves `value` behind.
std::optional<StepId> left_before(const PathFlow& flow, const std::set<StepId>& chain, StepId value, StepId test,
                                  StepId use, Reg reg) {
  std::optional<StepId> first;
  const auto note = [&](const FlowStep& step, Reg from, std::optional<StepId> id) {
    if (from == kNoReg || step.held[from] != value) return;
    const std::optional<StepId> at = step.spills[from] && id >= test ? step.spills[from] : id;
    if (at < test && at && (!first || at < first)) first = at;
  };
  for (const StepId id : chain) {
    if (std::ranges::count(flow[id].inputs, value) == 0) continue;
    note(flow[id], flow[id].insn.dst, id);
    note(flow[id], flow[id].insn.src, id);
  }
  note(flow[use], reg, use);
  return first;
}

std::optional<Diagnosis> lost_in_division(const RefusedLoad& load, const std::set<StepId>& numbers,
                                          std::string_view noun) {
  const auto division = load.flow.last_of(
      numbers, [](const FlowStep& step) { return step.insn.op == Op::Alu && is_division(step.insn.alu); });
  const auto bounds_it = [&](const FlowStep& step) {
    return is_ordering(step.insn) && std::ranges::any_of(compared(load.flow, step, ValueSort::Number), [&](StepId id) {
             return id >= division && numbers.contains(id);
           });
  };
  if (!division || load.flow.last_step(bounds_it)) return std::nullopt;
  return Diagnosis{
      .kind = "bound-lost-in-division",
      .cause = fmt::format(
          "The {} comes from the division or remainder at {}, for whose result this verifier keeps no range.", noun,
          load.where(*division)),
      .advice =
          "Test the result against the limit, with `barrier_var(x)` before the test so that the compiler keeps it. For "
          "a power of two, use `&` in place of `%`.",
      .lost_at = load.source_of(division)};
}

/// What is left when no test was missed: one that allows too much, or none.
Diagnosis weak_bound(const RefusedLoad& load, const std::set<StepId>& numbers, std::string_view noun) {
  if (numbers.empty()) {
    return {.kind = "out-of-bounds",
            .cause =
                "On this path the access has a constant offset and size, and lies outside of the memory that it points "
                "into.",
            .advice = "Correct the index or the size, or make the buffer larger. In a loop, look at its last pass."};
  }
  const auto test = load.flow.last_step([&](const FlowStep& step) {
    return is_ordering(step.insn) && std::ranges::any_of(compared(load.flow, step, ValueSort::Number),
                                                         [&](StepId id) { return numbers.contains(id); });
  });
  if (!test) {
    const StepId origin = *load.flow.last_of(numbers, [&](const FlowStep& step) {
      return std::ranges::none_of(step.inputs, [&](StepId id) { return numbers.contains(id); });
    });
    return {.kind = "unbounded",
            .cause = fmt::format("The {} comes from {}, and no test on this path keeps it within the memory.", noun,
                                 load.where(origin)),
            .advice =
                "Compare it with the limit before its use. If the source does so, the compiler has dropped the test or "
                "loads the value again: read it once into a variable, and put `barrier_var(x)` before the test.",
            .lost_at = load.source_of(origin)};
  }
  const Insn& branch = load.flow[*test].insn;
  const bool is_signed = branch.cond >= Cond::Sgt && load.says({"negative", "unbounded min"});
  const bool is_narrow = branch.size == 4 && load.says({"negative", "unbounded"});
  std::string_view fault = "allows more than fits";
  if (is_narrow) fault = "covers only its low 32 bits";
  if (is_signed) fault = "is signed, and lets negative values pass";
  return {
      .kind = "weak-bound",
      .cause = fmt::format("The {} is tested at {}, but that test {}.", noun, load.where(*test), fault),
      .advice = is_signed || is_narrow
                    ? "Keep the value in a 64-bit unsigned variable, and test that."
                    : "Tighten the test, so that the largest offset plus the size of the access is within the memory.",
      .lost_at = load.source_of(test)};
}

/// The pointer and the size of a buffer that is passed to a helper. The complaint may name either.
std::pair<Reg, Reg> buffer_registers(const RefusedLoad& load) {
  const Reg named = std::clamp<Reg>(load.named_register().value_or(1), 1, kLastArgument);
  const std::optional<StepId> value = load.value_in(named);
  const bool names_size =
      named == kLastArgument || (named > 1 && value && load.flow[*value].sort != ValueSort::Pointer);
  return names_size ? std::pair<Reg, Reg>(named - 1, named) : std::pair<Reg, Reg>(named, named + 1);
}

Diagnosis unbounded_register(const RefusedLoad& load, Reg reg, std::string_view noun) {
  const std::set<StepId> numbers = load.flow.variables(load.value_in(reg));
  if (auto found = lost_in_division(load, numbers, noun)) return *found;
  if (auto found = diagnose_missed_test(load, load.flow, load.flow.steps().size() - 1, reg, noun)) return *found;
  return weak_bound(load, numbers, noun);
}

Diagnosis unbounded_buffer(const RefusedLoad& load) {
  const auto [pointer, size] = buffer_registers(load);
  const std::set<StepId> offsets = load.flow.variables(load.value_in(pointer));
  const std::set<StepId> sizes = load.flow.variables(load.value_in(size));
  std::optional<std::int64_t> room = load.number_after("value_size=");
  if (!room) room = load.number_after("mem_size=");
  const std::optional<std::int64_t> most = load.number_after(" size=");
  const bool each_fits = room && most && most <= room && load.number_after("off=") <= room;
  const auto difference = load.flow.last_of(sizes, [](const FlowStep& step) { return step.insn.is(Alu::Sub); });
  if (each_fits && !offsets.empty() && !sizes.empty()) {
    return {.kind = "offset-plus-length",
            .cause = fmt::format("The offset can be {} and the size {}, in a buffer of {} bytes. {}",
                                 load.number_after("off=").value_or(0), *most, *room,
                                 overlap(offsets, sizes)
                                     ? "Both come from the same value, but the verifier keeps a range for each and no "
                                       "relation, so it adds the largest of both."
                                     : "The verifier adds the largest of both, whatever a test says of their sum."),
            .advice = fmt::format("Make the buffer large enough for the largest offset plus the largest size, here {} "
                                  "bytes, or pass a constant size and limit the offset to match.",
                                  load.number_after("off=").value_or(0) + *most),
            .lost_at = load.source_of(difference ? difference : load.value_in(size))};
  }
  const bool blames_size =
      !sizes.empty() && (offsets.empty() || load.named_register() == size || (room && most > room));
  return blames_size ? unbounded_register(load, size, "size") : unbounded_register(load, pointer, "offset");
}

Diagnosis packet_bound(const RefusedLoad& load, Reg reg) {
  const PathFlow& flow = load.flow;
  const std::set<StepId> chain = flow.ancestry(load.value_in(reg));
  const std::set<StepId> numbers = flow.variables(load.value_in(reg));
  const std::int64_t covered = load.number_after(",r=").value_or(0);
  const std::int64_t needed = load.number_after("off=").value_or(0) + load.number_after(" size=").value_or(0);
  const auto tests = [&](const std::set<StepId>& ids) {
    return flow.last_step([&](const FlowStep& step) {
      return is_ordering(step.insn) && std::ranges::any_of(compared(flow, step, ValueSort::Pointer),
                                                           [&](StepId id) { return overlap(flow.ancestry(id), ids); });
    });
  };
  const auto addition = flow.last_of(chain, [&](const FlowStep& step) {
    return step.sort == ValueSort::Pointer &&
           std::ranges::any_of(step.inputs, [&](StepId id) { return numbers.contains(id); });
  });
  if (covered == 0 && addition) {
    if (const auto test = tests({*addition})) {
      return {.kind = "packet-offset-range",
              .cause =
                  fmt::format("The pointer is tested at {}, but the verifier learns nothing from that: the offset that "
                              "is added at {} may be above 65,535, or the access is on the wrong side of the test.",
                              load.where(*test), load.where(*addition)),
              .advice = "Limit the offset before adding it, as with `if (offset > 0x3fff) return ...;`.",
              .lost_at = load.source_of(addition)};
    }
    if (const auto test = tests(numbers)) {
      return {.kind = "packet-pointer-rebuilt",
              .cause = fmt::format("The test at {} is of one packet pointer, and the access uses another, which is "
                                   "computed anew at {}. The verifier does not know that the two belong together.",
                                   load.where(*test), load.where(*addition)),
              .advice =
                  "Put `barrier_var(pointer)` between computing the pointer and testing it, so that the compiler uses "
                  "the one that it tested.",
              .lost_at = load.source_of(addition)};
    }
  }
  const std::optional<StepId> test = covered > 0 ? tests(chain) : std::nullopt;
  if (!test) {
    const std::optional<StepId> made =
        addition ? addition : flow.last_of(chain, [](const FlowStep& step) { return step.inputs.empty(); });
    return {
        .kind = "packet-untested",
        .cause = fmt::format(
            "The access needs {} bytes from its packet pointer, and no test against the end of the packet covers them.",
            needed),
        .advice =
            "Test `pointer + size <= data_end` first, and again after adding a variable to the pointer or reading it "
            "from the context anew.",
        .lost_at = load.source_of(made)};
  }
  Diagnosis found{
      .kind = "packet-test-too-short",
      .cause = fmt::format("On this path the test at {} covers {} bytes of the packet, and the access needs {}.",
                           load.where(*test), covered, needed),
      .advice = "Test the whole header against `data_end` right before the access.",
      .lost_at = load.source_of(test)};
  const auto choice = flow.last_step([](const FlowStep& step) { return step.insn.op == Op::Branch; });
  const auto is_loaded = [&](StepId id) { return flow[id].insn.op == Op::Load && id > *test; };
  if (choice > test && std::ranges::any_of(compared(flow, flow[*choice], ValueSort::Number), is_loaded)) {
    found.cause += fmt::format(
        " The branch at {} may rule this path out, but it tests a value from memory, of which the verifier remembers "
        "nothing.",
        load.where(*choice));
    found.advice += " Or keep what that branch tests in a local variable.";
  }
  return found;
}

}  // namespace

std::optional<Diagnosis> diagnose_missed_test(const RefusedLoad& load, const PathFlow& flow, StepId use, Reg reg,
                                              std::string_view noun) {
  const std::set<StepId> chain = flow.ancestry(flow[use].held[reg]);
  const std::set<StepId> numbers = flow.variables(flow[use].held[reg]);
  const auto source = [&](StepId id) { return load.index.source_of(flow[id].place); };
  for (StepId test = use; test-- > 0;) {
    if (flow[test].place == flow[use].place) continue;
    for (const StepId value : compared(flow, flow[test], ValueSort::Number)) {
      const std::string tested = place_text(source(test));
      if (!numbers.contains(value)) {
        if (!is_ordering(flow[test].insn) || !overlap(flow.variables(value), numbers)) continue;
        return Diagnosis{
            .kind = "bound-on-copy",
            .cause = fmt::format("The test at {} is made on a converted or derived copy of the value, and the {} is "
                                 "computed from the original, which the verifier does not narrow along with it.",
                                 tested, noun),
            .advice = std::string(kTestAtUse),
            .lost_at = source(test)};
      }
      const std::optional<StepId> left = left_before(flow, chain, value, test, use, reg);
      // A test of the value itself settles what came before it.
      if (!left && is_ordering(flow[test].insn) && flow[test].insn.cond < Cond::Sgt) return std::nullopt;
      if (!left) continue;
      const bool is_spill = flow[*left].insn.op == Op::Store;
      return Diagnosis{
          .kind = is_spill ? "bound-lost-in-spill" : "bound-after-use",
          .cause = is_spill ? fmt::format("The compiler saves the {} on the stack at {}, before the test at {}, and "
                                          "later uses the saved copy, which this verifier does not narrow.",
                                          noun, place_text(source(*left)), tested)
                            : fmt::format("The {} is computed at {}, before the test at {}, and the verifier does not "
                                          "apply a test to what was computed earlier.",
                                          noun, place_text(source(*left)), tested),
          .advice = std::string(kTestAtUse),
          .lost_at = source(*left)};
    }
  }
  return std::nullopt;
}

std::optional<Diagnosis> diagnose_bound(const RefusedLoad& load) {
  const Insn& insn = load.last().insn;
  if (load.is(Complaint::PacketBounds))
    return packet_bound(load, insn.accesses_memory() ? insn.base() : buffer_registers(load).first);
  if (!load.is(Complaint::Bounds)) return std::nullopt;
  if (insn.accesses_memory()) return unbounded_register(load, insn.base(), "offset");
  if (insn.op == Op::Call) return unbounded_buffer(load);
  if (insn.op != Op::Alu) return std::nullopt;
  const std::optional<StepId> added = load.value_in(insn.src);
  return unbounded_register(load, added && load.flow[*added].sort != ValueSort::Pointer ? insn.src : insn.dst,
                            "offset");
}

}  // namespace bpftrim
