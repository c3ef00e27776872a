// Makes one step of a random program's result wrong, and keeps the mutant if the kernel shows a difference. `verify`
// must then refuse it with the true rewrite file, with one that is forged to describe it, and without any.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "bpf/assembly.h"
#include "driver/group_work.h"
#include "passes/history/implied_claims.h"
#include "random/faults.h"
#include "random/fixture.h"
#include "random/trials.h"
#include "support/command.h"
#include "support/error.h"

namespace bpftrim {
namespace {

constexpr std::size_t kMutantsOfAProgram = 5, kTriesOfAProgram = 30;
constexpr const char* kWrongStep = "slip";
constexpr int kProved = 0, kDiffers = 1, kUndecided = 3;

class RandomMutants : public RandomInKernel {
 protected:
  /// Stops when `wanted` mutants have been judged.
  void judge_mutants_of(const RandomProgram& program, std::size_t wanted) {
    SCOPED_TRACE(program.text);
    std::optional<RandomTrial> trial;
    try {
      trial = plain_trial(program, *kernel, random);
    } catch (const InputError&) {
      return;
    }
    const OptimizedObject result = optimizer_.optimize(program.object, program.recipe, random, Depth::Singles);
    write_file(old_path_, program.object.bytes());
    allows_atomic_add_ = result.rewrites.groups.front().settings.rules.atomic_add;
    ++counts["true results"];
    ASSERT_EQ(verify(result.object, &result.rewrites).code, kProved);
    const Finished compared = verify(result.object, nullptr);
    // To the comparison, an update that the opt-in drops may fail.
    const bool drops_repeats = result.rewrites.text().find("call-same-entry") != std::string::npos;
    EXPECT_TRUE(compared.code != kDiffers || drops_repeats) << compared.out;
    counts["true results proved without a file"] += compared.code == kProved ? 1 : 0;

    const std::size_t last = std::min(wanted, counts["mutants"] + kMutantsOfAProgram);
    for (std::size_t tries = 0; tries < kTriesOfAProgram && counts["mutants"] < last; ++tries) {
      const std::optional<OptimizedObject> mutant = mutant_of(program.object, result.rewrites);
      if (!mutant || !is_seen_to_differ(*trial, mutant->object)) continue;
      if (counts["mutants"] == 0 && !spoils_calls) {
        const auto is_faulty = [&](const Object& object) { return fault_of(*trial, *kernel, object).has_value(); };
        EXPECT_THAT(step_at_fault(trial->start, mutant->rewrites, is_faulty), testing::HasSubstr(kWrongStep));
      }
      judge(*mutant, result.rewrites);
    }
  }

  void judge_mutants(const ProgramRecipe& like) {
    const std::size_t wanted = count_from("BPFTRIM_MUTANTS", 30);
    const std::size_t size = std::clamp<std::size_t>(wanted / kMutantsOfAProgram / kKindsOfBatch, 1, 5);
    spoils_calls = like.is_about_calls;
    for (std::size_t batch = 0; counts["mutants"] < wanted && batch < wanted; ++batch) {
      for (const RandomProgram& program : batch_of_programs(batch, size, like, random)) {
        if (counts["mutants"] < wanted) judge_mutants_of(program, wanted);
      }
    }
    for (const auto& [what, count] : counts) std::cout << fmt::format("{}: {}\n", what, count);
    EXPECT_EQ(counts["mutants"], wanted);
    EXPECT_GT(2 * counts["forged file: refuted"], wanted);
  }

  std::map<std::string, std::size_t> counts;
  bool spoils_calls = false;

 private:
  Insn with_one_field_changed(Insn insn) {
    switch (random.below(8)) {
      case 0: insn.imm += random.one_in(2) ? 1 : -1; break;
      case 1: insn.imm ^= std::int64_t{1} << random.below(31); break;
      case 2: insn.size = any_size(); break;
      case 3: insn.off = static_cast<std::int16_t>(insn.off + (random.one_in(2) ? insn.size : -insn.size)); break;
      case 4: insn.dst = any_register(kFramePointer); break;
      case 5: insn.src = any_register(kFramePointer); break;
      case 6: insn.alu = any_computation(1).alu; break;
      default: insn.cond = any_branch(1, 0).cond; break;
    }
    return insn;
  }

  /// It keeps its certificate. False if the choices came to nothing.
  bool spoil(Step& step, const Code& code) {
    if (step.edits.empty()) return false;
    const auto edit = step.edits.begin() + static_cast<std::ptrdiff_t>(random.below(step.edits.size()));
    if (step.edits.size() > 1 && random.one_in(3)) {
      step.edits.erase(edit);
      return true;
    }
    if (edit->replacement.empty() || random.one_in(6)) {
      const Position limit = edit + 1 == step.edits.end() ? code.size() : edit[1].begin;
      return ++edit->end <= limit;
    }
    Insn& insn = edit->replacement[random.below(edit->replacement.size())];
    const Insn right = insn;
    for (int tries = 0; tries < 20 && (insn == right || !is_canonical(insn)); ++tries)
      insn = with_one_field_changed(right);
    return insn != right && is_canonical(insn) && insn.ref == kNoRef;
  }

  /// Ends the steps of one function with a wrong one: one of its own that is spoilt, or a change of any one line.
  bool end_wrongly(const Function& function, const Environment& environment, GroupRecord& group) {
    std::vector<StepRecord> own;
    std::ranges::copy_if(group.steps, std::back_inserter(own),
                         [&](auto& each) { return each.function == function.name; });
    std::erase_if(group.steps, [&](const StepRecord& each) { return each.function == function.name; });
    const std::size_t calls =
        std::ranges::count_if(own, [](const StepRecord& each) { return is_call_step(each.name); });
    if (spoils_calls && calls == 0) return false;
    const std::size_t kept = spoils_calls       ? random.below(calls)
                             : random.one_in(2) ? own.size()
                                                : random.below(own.size());
    Code code = function.code;
    for (std::size_t i = 0; i < kept; ++i) {
      code = stepped(code, own[i].resolve(environment).edits_for(LineIndex(code)).value());
      group.steps.push_back(own[i]);
    }
    const Position at = random.below(code.size());
    const View view(std::make_shared<TypedCode>(code, std::make_shared<Environment>(environment)), {}, {});
    Step wrong = kept < own.size() ? own[kept].resolve(environment).step_for(view, LineIndex(code)).value()
                                   : Step{.edits = {{at, at + 1, {code[at]}}}};
    // The proof of a call step goes by its name.
    if (!spoils_calls) wrong.name = kWrongStep;
    if (!spoil(wrong, code) || encoding_problem(edited(code, wrong.edits))) return false;
    normalize(view, wrong.certificate);
    group.steps.push_back(StepRecord::of(Patch::of(view, wrong).value(), function.name, environment));
    return true;
  }

  /// With a rewrite file whose steps and digests lead exactly to it.
  std::optional<OptimizedObject> mutant_of(const Object& original, RewriteFile file) {
    const std::size_t victim = random.one_in(2) ? index_of(original, "p0") : random.below(original.functions().size());
    const Input input = Input::of(old_path_, "random.o", original);
    const auto group = std::ranges::find_if(
        input.groups, [&](const Group& each) { return std::ranges::count(each.functions, victim) > 0; });
    GroupRecord& record = file.groups[group - input.groups.begin()];
    if (!end_wrongly(input.function(victim), search_environment(original, victim), record)) return std::nullopt;
    const Input mutant = Input::of(new_path_, "mutant.o", after_steps(original, file));
    record.result = result_digest(mutant, *group);
    return OptimizedObject{mutant.object, file};
  }

  bool is_seen_to_differ(const RandomTrial& trial, const Object& mutant) {
    ++counts["candidates"];
    try {
      return trial.difference(*kernel, mutant, trial.expectations.front()).has_value();
    } catch (const InputError&) {
      ++counts["candidates that do not load"];
      return false;
    }
  }

  Finished verify(const Object& result, const RewriteFile* file) const {
    write_file(new_path_, result.bytes());
    std::vector<std::string> words{"verify", old_path_, new_path_, "--jobs", "1"};
    if (file != nullptr) {
      write_file(file_path_, file->text());
      words.insert(words.end(), {"--rewrites", file_path_});
    } else {
      words.insert(words.end(), {"--time", spoils_calls ? "0.5" : "3"});
      if (allows_atomic_add_) words.insert(words.end(), {"--allow", "atomic-add"});
    }
    return EngineProcess(words).wait();
  }

  void judge(const OptimizedObject& mutant, const RewriteFile& true_file) {
    SCOPED_TRACE(mutant.rewrites.text());
    ++counts["mutants"];
    EXPECT_EQ(verify(mutant.object, &true_file).code, kDiffers);

    const Finished forged = verify(mutant.object, &mutant.rewrites);
    EXPECT_THAT(forged.code, testing::AnyOf(kDiffers, kUndecided)) << forged.err;
    EXPECT_THAT(forged.out + forged.err, testing::HasSubstr("is not proved"));
    ++counts[forged.out.find("can differ") != std::string::npos ? "forged file: refuted" : "forged file: refused"];

    const Finished compared = verify(mutant.object, nullptr);
    EXPECT_THAT(compared.code, testing::AnyOf(kDiffers, kUndecided)) << compared.out << compared.err;
    ++counts[compared.code == kDiffers ? "no file: differs" : "no file: undecided"];
  }

  UncheckedOptimizer optimizer_;
  bool allows_atomic_add_ = false;
  std::string old_path_ = scratch_file("random.o");
  std::string new_path_ = scratch_file("mutant.o");
  std::string file_path_ = scratch_file("rewrites.txt");
};

TEST_F(RandomMutants, DoNotPassVerify) { judge_mutants({}); }

TEST_F(RandomMutants, OfCallStepsDoNotPassVerify) { judge_mutants({.is_about_calls = true}); }

}  // namespace
}  // namespace bpftrim
