#include "proof/whole/overruns.h"

#include <fmt/core.h>

#include <algorithm>

#include "proof/whole/execution/paths.h"
#include "proof/whole/obligations.h"

namespace bpftrim {
namespace {

std::optional<std::string> fault_of(Diagrams& d, const Overrun& overrun) {
  const auto offset = d.value_of(overrun.offset);
  const auto length = d.value_of(overrun.length);
  const auto size = d.value_of(overrun.size);
  if (overrun.condition != Terms::kTrue || !overrun.is_certain || !offset || !length || !size) return std::nullopt;
  if (overrun.memory.empty()) return "goes through a null pointer";
  const auto first = static_cast<std::int64_t>(*offset);
  const std::string bytes =
      *length == 1 ? fmt::format("byte {}", first)
                   : fmt::format("bytes {} to {}", first, static_cast<std::int64_t>(*offset + *length - 1));
  return fmt::format("uses {} of {}, which has {}", bytes, overrun.memory, *size);
}

std::optional<UnsafeRun> run_on(const Witness& witness, const RunSetting& setting, const Overrun& expected,
                                Solver& solver, const std::stop_token& stop) {
  Diagrams d(stop);
  Inputs inputs(d, &witness);
  Behaviour run(d, inputs);
  execute_symbolically(d, inputs, solver, setting, run);
  for (const Overrun& overrun : run.overruns) {
    if (overrun.function != expected.function || overrun.slot != expected.slot) continue;
    std::optional<std::string> fault = fault_of(d, overrun);
    if (!fault) continue;
    std::vector<InputPart> input = consulted_input(inputs);
    // Memory that is not listed is zero. The run has gone on past the fault, and may have read a great deal.
    std::erase_if(input, [](const InputPart& part) {
      return part.value.starts_with("00") && part.value.find_first_not_of("0 ") == std::string::npos;
    });
    return UnsafeRun{overrun.function, overrun.slot, std::move(*fault), std::move(input)};
  }
  return std::nullopt;
}

}  // namespace

std::optional<UnsafeRun> find_unsafe_run(const Build& build, std::size_t program, std::size_t function,
                                         std::uint32_t first, std::uint32_t end, const std::stop_token& stop) try {
  // Maps have the sizes with which the kernel was asked.
  const Precautions none;
  const RunSetting setting{
      .build = &build, .other = &build, .precautions = &none, .function = program, .notes_overruns = true};
  VerdictCache cache;
  Solver solver(cache, 10 * kSearchEffort, stop);
  Diagrams d(stop);
  Inputs inputs(d);
  Behaviour runs(d, inputs);
  execute_symbolically(d, inputs, solver, setting, runs);
  std::ranges::stable_sort(runs.overruns, {}, &Overrun::slot);
  for (const Overrun& overrun : runs.overruns) {
    if (overrun.function != function || overrun.slot < first || overrun.slot >= end) continue;
    for (const Realism realism : {Realism::Plain, Realism::Possible}) {
      d.check_limits();
      const SoughtInput found = find_input(d, inputs, solver, overrun.condition, realism);
      if (found.satisfiable != Satisfiable::Yes) continue;
      if (auto run = run_on(found.witness, setting, overrun, solver, stop)) return run;
    }
  }
  return std::nullopt;
} catch (const TimedOut&) {
  return std::nullopt;
}

}  // namespace bpftrim
