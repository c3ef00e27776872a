#include "driver/init/survey.h"

#include <algorithm>
#include <ranges>

#include "driver/check/measure/outcome.h"
#include "driver/kernel_choice.h"
#include "driver/selection.h"
#include "support/text.h"

namespace bpftrim {
namespace {

class RememberingKernel final : public Kernel {
 public:
  RememberingKernel(std::unique_ptr<Kernel> real, Machines machines) : real_(std::move(real)) {
    std::erase_if(machines, [&](const Machine* machine) { return !real_->takes(machine); });
    take_only(std::move(machines));
  }

  [[nodiscard]] std::string name() const override { return real_->name(); }
  [[nodiscard]] std::string release() const override { return real_->release(); }
  [[nodiscard]] const Machine& machine() const override { return real_->machine(); }
  void listen(const LoadListener& listener) override { real_->listen(listener); }

  std::vector<LoadResult> note_walks(const Object& object, const std::vector<std::size_t>& programs,
                                     const LoadSetup& setup) override {
    std::vector<std::size_t> unasked;
    std::ranges::copy_if(programs, std::back_inserter(unasked),
                         [&](std::size_t program) { return recall(object.function(program), setup) == nullptr; });
    std::vector<LoadResult> results =
        unasked.empty() ? std::vector<LoadResult>() : real_->note_walks(object, unasked, setup);
    for (std::size_t i = 0; i < unasked.size(); ++i) {
      const Function& program = object.function(unasked[i]);
      answers_[&program].emplace_back(share_of(program, setup), std::move(results.at(i)));
    }
    results.clear();
    for (const std::size_t program : programs) results.push_back(*recall(object.function(program), setup));
    return results;
  }

 private:
  /// The types of other programs make no difference to this one, and neither does the pattern that gave it its own.
  static LoadSetup share_of(const Function& program, LoadSetup setup) {
    std::erase_if(setup.types, [&](const TypeOverride& each) { return !matches_pattern(program, each.pattern); });
    if (!setup.types.empty()) setup.types = {{.type = setup.types.front().type}};
    return setup;
  }

  const LoadResult* recall(const Function& program, const LoadSetup& setup) {
    const std::vector<Answer>& answers = answers_[&program];
    const auto found = std::ranges::find(answers, share_of(program, setup), &Answer::first);
    return found == answers.end() ? nullptr : &found->second;
  }

  std::vector<LoadResult> do_load(const Object& object, const std::vector<std::size_t>& programs,
                                  const LoadSetup& setup) override {
    return note_walks(object, programs, setup);
  }
  TestRun do_test_run(const Object& object, std::size_t program, const Trial& trial, const LoadSetup& setup) override {
    return real_->run_trial(object, program, trial, setup);
  }
  Timing do_time(const Object& object, std::size_t program, const Trial& trial, const LoadSetup& setup) override {
    return real_->time(object, program, trial, setup);
  }

  using Answer = std::pair<LoadSetup, LoadResult>;
  std::unique_ptr<Kernel> real_;
  std::map<const Function*, std::vector<Answer>> answers_;
};

}  // namespace

Survey::Survey(std::vector<Input> inputs) : inputs_(std::move(inputs)) {
  for (const Input& input : inputs_) {
    indexes_.push_back(input.programs());
    for (std::size_t at = 0; at < indexes_.back().size(); ++at) programs_.emplace(indexes_.size() - 1, at);
  }
}

void Survey::add_kernels(Kernels kernels) {
  for (auto& kernel : kernels)
    kernels_.push_back(std::make_unique<RememberingKernel>(std::move(kernel), machines_of(inputs_)));
  std::ranges::stable_sort(kernels_, {}, [](const auto& kernel) { return leading_numbers(kernel->release()); });
}

void Survey::drop_kernels(const KernelSource& source) {
  std::erase_if(kernels_, [&](const auto& kernel) { return source.gives(kernel->name()); });
}

std::map<ProgramPlace, LoadResult> Survey::best_verdicts(const ProgramPlaces& programs, const LoadSetup& setup) {
  return verdicts(programs, setup, true);
}

std::map<ProgramPlace, LoadResult> Survey::newest_verdicts(const ProgramPlaces& programs, const LoadSetup& setup) {
  return verdicts(programs, setup, false);
}

std::map<ProgramPlace, LoadResult> Survey::verdicts(const ProgramPlaces& programs, const LoadSetup& setup,
                                                    bool asks_older) {
  std::map<std::size_t, std::vector<ProgramPlace>> by_input;
  for (const ProgramPlace& place : programs) by_input[place.first].push_back(place);
  std::map<ProgramPlace, LoadResult> found;
  for (auto& [input, pending] : by_input) {
    const Object& object = inputs_[input].object;
    for (const auto& kernel : std::views::reverse(kernels_)) {
      if (!kernel->takes(object)) continue;
      std::vector<std::size_t> indexes(pending.size());
      std::ranges::transform(pending, indexes.begin(), [&](ProgramPlace place) { return index_of(place); });
      const std::vector<LoadResult> results = kernel->note_walks(object, indexes, part_for(object, setup));
      for (std::size_t i = 0; i < pending.size(); ++i) {
        if (is_sound(results[i]) || !found.contains(pending[i])) found[pending[i]] = results[i];
      }
      std::erase_if(pending, [&](ProgramPlace place) { return !asks_older || is_sound(found[place]); });
    }
  }
  return found;
}

bool Survey::all_load_on(const KernelSource& source, const ProgramPlaces& programs, const LoadSetup& setup) {
  return std::ranges::all_of(programs, [&](ProgramPlace place) {
    const Object& object = inputs_[place.first].object;
    return std::ranges::any_of(kernels_, [&](const auto& kernel) {
      return source.gives(kernel->name()) && kernel->takes(object) &&
             is_sound(kernel->note_walks(object, {index_of(place)}, part_for(object, setup)).front());
    });
  });
}

std::string literal_pattern(std::string_view text) {
  std::string pattern;
  while (!text.empty()) {
    const Utf8Character character = first_character(text);
    if (std::string_view("*?[\\").find(text.front()) != std::string_view::npos) pattern += '\\';
    pattern += character.is_valid && character.code >= ' ' ? text.substr(0, character.bytes) : "?";
    text.remove_prefix(character.bytes);
  }
  return pattern;
}

}  // namespace bpftrim
