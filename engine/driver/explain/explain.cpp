#include "driver/explain/explain.h"

#include <fmt/format.h>

#include <algorithm>

#include "driver/explain/hot_spots.h"
#include "driver/explain/refusal.h"
#include "driver/selection.h"
#include "support/threads.h"

namespace bpftrim {
namespace {

/// A load, and the program that it is of.
struct LoadOfProgram {
  const Input* input = nullptr;
  std::size_t function = 0;
  Load* load = nullptr;
};

/// One that is to be explained.
struct Subject {
  LoadOfProgram now;
  const MeasuredProgram* program = nullptr;
  bool wants_work = false;
  /// Its `input` is null if the base is a report, and its `load` if the base has no such load.
  LoadOfProgram before;
};

std::size_t function_named(const Input& input, const std::string& name) {
  const std::vector<Function>& functions = input.object.functions();
  return std::ranges::find(functions, name, &Function::name) - functions.begin();
}

LoadOfProgram base_of(MeasuredProgram& program, const Load& load, const Base* base) {
  const Load* counterpart = program.base ? program.base->counterpart(load) : nullptr;
  if (counterpart == nullptr) return {};
  const Input* input = base->object(program.base_object);
  return {
      .input = input,
      .function = input == nullptr ? 0 : function_named(*input, program.former ? program.former->name : program.name),
      .load = &program.base->loads[counterpart - program.base->loads.data()]};
}

std::vector<Subject> subjects_of(Measurement& measurement, const ExplainedRun& run, const WorkWanted& wanted) {
  std::vector<Subject> subjects;
  for (std::size_t at = 0; at < measurement.objects.size(); ++at) {
    for (MeasuredProgram& program : measurement.objects[at].programs) {
      const auto add = [&](Load& load, bool wants_work) {
        if (load.repeats_default || (load.result.loaded && !wants_work)) return;
        subjects.push_back({.now = {&run.inputs[at], function_named(run.inputs[at], program.name), &load},
                            .program = &program,
                            .wants_work = wants_work,
                            .before = wants_work ? base_of(program, load, run.base) : LoadOfProgram()});
      };
      for (Load& load : program.figures.loads) add(load, wanted(program, load));
      if (!program.figures.rodata_loads) continue;
      for (Load& load : *program.figures.rodata_loads) add(load, false);
    }
  }
  return subjects;
}

/// The programs of one object under one configuration share a request, since linking them is dear.
void count_missing_work(const std::vector<Subject>& subjects, const ExplainedRun& run, Kernel& kernel) {
  std::map<std::pair<const Input*, std::string>, std::vector<LoadOfProgram>> requests;
  for (const Subject& subject : subjects) {
    if (!subject.wants_work || subject.now.load->kernel != kernel.name()) continue;
    for (const LoadOfProgram& each : {subject.now, subject.before}) {
      if (each.input != nullptr && each.load->result.work.empty() && each.load->result.verified_instructions != 0)
        requests[{each.input, each.load->configuration}].push_back(each);
    }
  }
  for (const auto& [key, loads] : requests) {
    const Object& object = key.first->object;
    std::vector<std::size_t> programs;
    for (const LoadOfProgram& each : loads) programs.push_back(each.function);
    const LoadSetup& setup = std::ranges::find(run.setups, key.second, &NamedSetup::name)->setup;
    std::vector<LoadResult> counted = kernel.count_work(object, programs, part_for(object, setup));
    for (std::size_t i = 0; i < loads.size(); ++i) loads[i].load->result.work = std::move(counted.at(i).work);
  }
}

std::vector<HotSpot> spots_of(const LoadOfProgram& of) {
  if (of.input != nullptr) return find_hot_spots(SourceIndex(of.input->object), of.load->result.work);
  return of.load != nullptr && of.load->explanation ? of.load->explanation->hot_spots : std::vector<HotSpot>();
}

/// No table has the history of every field and kfunc, but the other kernels of the run tell something too.
std::string where_it_loads(const Subject& subject) {
  std::vector<std::string> kernels;
  for (const Load& other : subject.program->figures.loads) {
    if (other.result.loaded && other.configuration == subject.now.load->configuration &&
        subject.now.load->rodata.empty())
      kernels.push_back(other.kernel);
  }
  return kernels.empty() ? "" : fmt::format(" The program loads on {}.", fmt::join(kernels, " and "));
}

/// A program that some kernel loads in this setting is safe.
void look_for_fault(const Subject& subject, const std::vector<NamedSetup>& setups, Diagnosis& diagnosis) {
  const auto& [input, function, load] = subject.now;
  if (!doubts_an_access(load->result) || !load->rodata.empty() || !where_it_loads(subject).empty()) return;
  const LoadSetup& setup = std::ranges::find(setups, load->configuration, &NamedSetup::name)->setup;
  const std::optional<UnsafeRun> run =
      unsafe_run_behind(input->object, function, part_for(input->object, setup), {&load->result, 1});
  if (!run) return;
  diagnosis.unsafe = UnsafeNote::of(input->object, *run);
  diagnosis.cause += fmt::format(" The verifier is right: on some input, the program {}.", run->fault);
}

void explain(const Subject& subject, const Kernels& kernels, const std::vector<NamedSetup>& setups) {
  const auto& [input, function, load] = subject.now;
  Explanation explanation{
      .hot_spots = spots_of(subject.now), .is_complete = subject.wants_work, .lacks_source = !subject.program->source};
  explanation.counted_instructions = total_visits(load->result.work);
  if (const std::vector<HotSpot> base = spots_of(subject.before); !base.empty())
    compare_hot_spots(explanation.hot_spots, base);
  if (!load->result.loaded) {
    const Kernel& kernel = **std::ranges::find(kernels, load->kernel, &Kernel::name);
    const std::string release = kernel.release();
    explanation.diagnosis =
        diagnose(RefusedLoad(*input, function, load->result, release, kernel.machine(), explanation.hot_spots));
    if (explanation.diagnosis && explanation.diagnosis->kind.starts_with("missing-"))
      explanation.diagnosis->cause += where_it_loads(subject);
    if (explanation.diagnosis) look_for_fault(subject, setups, *explanation.diagnosis);
  }
  if (explanation.diagnosis || !explanation.hot_spots.empty()) load->explanation = std::move(explanation);
}

}  // namespace

void explain_loads(Measurement& measurement, const ExplainedRun& run, const WorkWanted& wanted) {
  const std::vector<Subject> subjects = subjects_of(measurement, run, wanted);
  for_each_in_parallel(run.kernels.size(), run.kernels.size(), [&](std::size_t kernel, std::size_t /*thread*/) {
    count_missing_work(subjects, run, *run.kernels[kernel]);
  });
  for (const Subject& subject : subjects) explain(subject, run.kernels, run.setups);
}

void keep_top_spots(Measurement& measurement) {
  constexpr std::size_t kOfEachKind = 3;
  for (MeasuredObject& object : measurement.objects) {
    for (MeasuredProgram& program : object.programs) {
      for (Load& load : program.figures.loads) {
        if (!load.explanation) continue;
        std::vector<HotSpot>& spots = load.explanation->hot_spots;
        const bool by_growth = program.work_growth(load) > 0 &&
                               std::ranges::any_of(spots, [](const HotSpot& spot) { return spot.growth() > 0; });
        load.explanation->is_complete = false;
        spots = top_hot_spots(spots, kOfEachKind, by_growth);
      }
    }
  }
}

}  // namespace bpftrim
