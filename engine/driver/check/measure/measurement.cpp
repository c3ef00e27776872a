#include "driver/check/measure/measurement.h"

#include <fmt/format.h>

#include <algorithm>

#include "driver/selection.h"
#include "support/hash.h"
#include "support/scanner.h"
#include "support/threads.h"

namespace bpftrim {
namespace {

/// An instruction that the compiler gave no line counts towards the line before it.
void count_lines(const Input& input, std::size_t function, MeasuredProgram& program) {
  std::string key;
  for (const Insn& insn : input.function(function).code) {
    if (insn.slots() == 0) continue;
    if (auto source = input.object.source_line(function, insn.origin); source && source->line != 0) {
      source->text = std::string(trim(source->text));
      key = line_key(*source);
      program.lines.try_emplace(key, std::move(*source));
    }
    if (!key.empty()) program.figures.line_slots[key] += insn.slots();
  }
}

MeasuredProgram measure_code(const Input& input, std::size_t index, const CallStacks& stacks) {
  MeasuredProgram program{.name = input.function(index).name,
                          .section = input.function(index).section,
                          .frames = stacks.deepest_chain(index, {}),
                          .source = input.object.source_line(index, 0)};
  Figures& figures = program.figures;
  figures.stack_bytes = total_bytes(program.frames);
  std::multiset<std::string> fingerprints;
  std::multiset<std::string> movable;
  for (const std::size_t reached : input.reach(index)) {
    const Function& function = input.function(reached);
    figures.slots += function.slots;
    fingerprints.insert(function.fingerprint);
    movable.insert((reached == index ? "" : function.name) + function.movable.fingerprint + function.movable.constants);
    program.isa = std::max(program.isa, isa_level(function.code));
    program.is_partial = program.is_partial || function.untouchable;
    count_lines(input, reached, program);
  }
  figures.rodata_loads.emplace();
  figures.maps = input.maps_of(index);
  figures.fingerprint = digest(fmt::format("{}", fmt::join(fingerprints, "")));
  figures.movable_fingerprint = digest(fmt::format("{}", fmt::join(movable, "")));
  return program;
}

std::string digest_of_setup(const NamedSetup& named) {
  const LoadSetup& setup = named.setup;
  std::string text;
  for (const std::string& pattern : named.kernels) text += fmt::format("on {}\n", pattern);
  for (const auto& [pattern, object, program, function] : setup.targets)
    text += fmt::format("{}: {}:{}:{}\n", pattern, object.string(), program, function);
  for (const auto& [name, value] : setup.globals) {
    if (const auto* bytes = std::get_if<Bytes>(&value)) text += fmt::format("{}=[{}]\n", name, fmt::join(*bytes, " "));
    if (const auto* number = std::get_if<std::int64_t>(&value)) text += fmt::format("{}={}\n", name, *number);
    if (const auto* number = std::get_if<std::uint64_t>(&value)) text += fmt::format("{}={}\n", name, *number);
  }
  for (const TypeOverride& choice : setup.types) text += fmt::format("{}: {}\n", choice.pattern, choice.type);
  for (const std::string& stub : setup.stubs) text += fmt::format("{}()\n", stub);
  return digest(text);
}

/// For each setup, the load of each program.
using LoadTable = std::vector<std::vector<Load>>;

LoadTable load_on(Kernel& kernel, const Input& input, const std::vector<std::size_t>& programs,
                  const std::vector<NamedSetup>& setups, const CallStacks& stacks, bool counts_work) {
  const FrameRounding rounding = limits_of(kernel.release()).frames;
  LoadTable table;
  for (const NamedSetup& named : setups) {
    const bool repeats = !table.empty() && named.setup == setups.front().setup;
    std::vector<LoadResult> results;
    if (!repeats)
      results = counts_work ? kernel.count_work(input.object, programs, named.setup)
                            : kernel.note_walks(input.object, programs, named.setup);
    std::vector<Load>& row = table.emplace_back();
    for (std::size_t i = 0; i < programs.size(); ++i) {
      row.push_back({.kernel = kernel.name(),
                     .configuration = named.name,
                     .result = repeats ? table.front()[i].result : results.at(i),
                     .stack_bytes = total_bytes(stacks.deepest_chain(programs[i], rounding)),
                     .repeats_default = repeats});
    }
  }
  return table;
}

}  // namespace

std::string line_key(const SourceLine& source) {
  constexpr std::size_t kDigits = 8;
  const std::string file = std::filesystem::path(source.file).filename().string();
  const std::string identity = source.text.empty() ? std::to_string(source.line) : source.text;
  return digest(fmt::format("{}\n{}", file, identity)).substr(0, kDigits);
}

bool Figures::has_code_of(const Figures& other) const {
  if (movable_fingerprint.empty() || other.movable_fingerprint.empty()) return fingerprint == other.fingerprint;
  return movable_fingerprint == other.movable_fingerprint;
}

std::span<const Load> Figures::switch_loads() const {
  return rodata_loads ? std::span<const Load>(*rodata_loads) : std::span<const Load>();
}

std::vector<SlotRange> Figures::walked(const std::function<bool(const Load&)>& counts) const {
  std::vector<SlotRange> ranges;
  for (const std::span<const Load> some : {std::span(loads), switch_loads()}) {
    for (const Load& load : some) {
      if (counts(load)) std::ranges::copy(load.result.walked, std::back_inserter(ranges));
    }
  }
  return ranges;
}

const Load* Figures::counterpart(const Load& other) const {
  const auto found = std::ranges::find_if(loads, [&](const Load& load) {
    return load.kernel == other.kernel && load.configuration == other.configuration;
  });
  return found == loads.end() ? nullptr : &*found;
}

std::optional<std::int64_t> MeasuredProgram::base_work(const Load& load) const {
  const Load* before = base && load.rodata.empty() ? base->counterpart(load) : nullptr;
  if (before == nullptr || !before->gives(Metric::VerifiedInstructions)) return std::nullopt;
  return before->result.verified_instructions;
}

std::int64_t MeasuredProgram::work_growth(const Load& load) const {
  const std::optional<std::int64_t> before = base_work(load);
  return before && load.result.loaded ? load.result.verified_instructions - *before : 0;
}

const KernelName& Measurement::kernel_of(const Load& load) const {
  return *std::ranges::find(kernels, load.kernel, &KernelName::name);
}

std::string_view name_of(Mismatch mismatch) {
  constexpr std::array<std::string_view, 4> kNames{"", "processor", "kernel release", "version of bpftrim"};
  return kNames.at(static_cast<std::size_t>(mismatch));
}

bool spoils(Mismatch mismatch, Metric metric) {
  switch (mismatch) {
    case Mismatch::None: return false;
    case Mismatch::Processor: return metric == Metric::JitBytes;
    case Mismatch::Release: return needs_kernel(metric);
    case Mismatch::Engine: break;
  }
  return metric != Metric::Instructions;
}

std::string_view name_of(SinceBase change) {
  constexpr std::array<std::string_view, 3> kNames{"unchanged", "changed", "new"};
  return kNames.at(static_cast<std::size_t>(change));
}

CodeCoverage total_coverage(const Measurement& measurement) {
  CodeCoverage all;
  for (const MeasuredObject& object : measurement.objects) {
    for (const MeasuredProgram& program : object.programs) {
      const CodeCoverage own = program.figures.coverage.value_or(CodeCoverage());
      all.walked += own.walked;
      all.slots += own.slots;
    }
  }
  return all;
}

MeasuredObject measure(const Input& input, const Kernels& kernels, const std::vector<NamedSetup>& setups,
                       const LoadPlan& plan) {
  MeasuredObject object{.input = input.path.string(),
                        .name = input.name,
                        .slots = input.slots(),
                        .machine = plan.twin == nullptr ? compiled_for(input.object.btf()) : plan.twin->machine,
                        .skipped = skipped_functions(input)};
  const CallStacks stacks(input);
  // The selected programs, among the functions and in `object`.
  std::vector<std::size_t> programs;
  std::vector<std::size_t> positions;
  for (const std::size_t index : input.programs()) {
    MeasuredProgram& program = object.programs.emplace_back(measure_code(input, index, stacks));
    if (plan.counts_work) program.figures.rodata_loads.reset();
    if (plan.selects && !plan.selects({object.input, object.name, program.name, program.section})) continue;
    programs.push_back(index);
    positions.push_back(object.programs.size() - 1);
  }

  std::vector<NamedSetup> own = setups;
  for (NamedSetup& named : own) named.setup = part_for(input.object, named.setup);
  std::vector<LoadTable> tables(kernels.size());
  std::vector<std::vector<std::vector<Load>>> behind_switches(kernels.size());
  for_each_in_parallel(kernels.size(), kernels.size(), [&](std::size_t kernel, std::size_t /*thread*/) {
    Kernel& asked = *kernels[kernel];
    std::vector<NamedSetup> its;
    std::ranges::copy_if(own, std::back_inserter(its), [&](const NamedSetup& named) {
      return asked.takes(object.machine) && selects_kernel(named.kernels, {asked.name(), asked.release()});
    });
    tables[kernel] = load_on(asked, input, programs, its, stacks, plan.counts_work);
    if (!plan.counts_work)
      behind_switches[kernel] = load_behind_switches(asked, input, programs, its, tables[kernel], plan.switch_loads);
  });
  for (std::size_t kernel = 0; kernel < kernels.size(); ++kernel) {
    for (std::size_t i = 0; i < programs.size(); ++i) {
      Figures& figures = object.programs[positions[i]].figures;
      for (std::vector<Load>& row : tables[kernel]) figures.loads.push_back(std::move(row[i]));
      if (!plan.counts_work) std::ranges::move(behind_switches[kernel][i], std::back_inserter(*figures.rodata_loads));
    }
  }
  ObjectGuards guards(input.object);
  for (std::size_t i = 0; i < programs.size(); ++i) {
    MeasuredProgram& program = object.programs[positions[i]];
    const std::vector<Load>& loads = program.figures.loads;
    const auto has_loaded = [](const Load& load) { return load.result.loaded; };
    if (!std::ranges::all_of(loads, has_loaded)) program.dependents = dependents_of(input, programs[i]);
    const std::vector<SlotRange> walked = program.figures.walked([](const Load& /*load*/) { return true; });
    if (!plan.counts_work && !loads.empty() && (!walked.empty() || std::ranges::none_of(loads, has_loaded)))
      program.figures.coverage = coverage_of(input, programs[i], walked, guards);
  }
  return object;
}

Measurement measure(const std::vector<Input>& inputs, const Kernels& kernels, const std::vector<NamedSetup>& setups,
                    const LoadPlan& plan) {
  Measurement measurement{.kernels = names_of(kernels)};
  for (const NamedSetup& named : setups) {
    measurement.configurations.push_back(named.name);
    measurement.configuration_digests[named.name] = digest_of_setup(named);
  }
  for (const Input& input : inputs) measurement.objects.push_back(measure(input, kernels, setups, plan));
  return measurement;
}

}  // namespace bpftrim
