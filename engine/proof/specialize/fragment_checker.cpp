#include "proof/specialize/fragment_checker.h"

#include <algorithm>

#include "proof/checking.h"

// The proofs of all fragments but probes, which are in probe_checker.cpp.

namespace bpftrim {
namespace {

bool only_goes_on(const FragmentRun& run) { return run.exits.size() == 1 && run.exits.contains(leave::kNext); }

}  // namespace

void FragmentChecker::check_test(FragmentRun& run, Term holds) {
  const auto is_known = [](const auto& exit) { return exit.first <= leave::kReal; };
  require(run.stores.empty() && std::ranges::all_of(run.exits, is_known), "a guard does more than test");
  prove_never(solver_, run.terms, run.terms.both(run.avoids(leave::kReal), run.terms.negate(holds)),
              "a guard goes on although it does not hold");
}

void FragmentChecker::check_guard(CodeView code, std::uint32_t version) {
  require(version != 0 && version >> 31 == 0, "the version is one that a guard has while it is off");
  FragmentRun run(code, {.scratch = reg_bit(kGuardScratch)});
  check_test(run, run.terms.equal(run.read(Area::Guard, Terms::kFalse, 0, 4), run.terms.constant(version)));
}

void FragmentChecker::check_site_guard(CodeView code, std::uint32_t offset) {
  FragmentRun run(code, {.scratch = reg_bit(kGuardScratch)});
  check_test(run,
             run.terms.equal(run.read(Area::State, Terms::kFalse, offset, 2), run.terms.constant(kSiteGuardHolds)));
}

void FragmentChecker::check_fallback_test(CodeView code) {
  FragmentRun run(code, {.scratch = reg_bit(kGuardScratch)});
  check_test(run, Terms::kTrue);
}

void FragmentChecker::check_clearing(CodeView code, std::uint32_t offset) {
  FragmentRun run(code, {.scratch = reg_bit(0) | reg_bit(5)});
  Terms& terms = run.terms;
  require(only_goes_on(run), "an update is skipped");
  Term is_off = terms.equal(run.read(Area::State, Terms::kFalse, offset, 1), Terms::kFalse);
  for (const FragmentRun::StateStore& store : run.stores) {
    require(store.offset == terms.constant(offset) && store.size == 1 && store.value == Terms::kFalse,
            "an update stores to something other than its site guard");
    is_off = terms.either(is_off, store.happens);
  }
  prove_never(solver_, terms, terms.negate(is_off), "an update leaves its site guard on");
}

void FragmentChecker::check_sampler(CodeView code, const LookupArguments& arguments) {
  const FragmentRun run(code, {.scratch = kProbeScratch, .arguments = arguments, .samples = true});
  require(only_goes_on(run) && run.stores.empty(), "a sampler does more than sample");
}

void FragmentChecker::check_entry_guards(const EntryGuards& guards, const SnapshotModel& model) {
  std::set<std::uint32_t> numbers;
  for (const auto& [key, number] : guards.numbers) {
    require(model.entries.contains(key) && number < guards.numbers.size() && numbers.insert(number).second,
            "a guard is not one entry's own");
  }
  require(
      guards.offset % 8 == 0 && lies_within(guards.offset - data_.marks_offset(), guards.size(), data_.marks_size()),
      "the guards of entries are misplaced");
  for (std::uint32_t byte = 0; byte < guards.size(); ++byte)
    require(marks_.try_emplace(guards.offset + byte, nullptr).second, "the guards of two maps overlap");
}

void FragmentChecker::require_own_guard(const EntryGuards& guards, const Bytes& key,
                                        const StageOutcome& outcome) const {
  const auto number = guards.numbers.find(key);
  const std::uint64_t before_copy = std::uint64_t{outcome.found} - kGuardOffsetSize;
  require(outcome.exit == leave::kFound && outcome.read.empty() && number != guards.numbers.end() &&
              data_.is_final(before_copy, kGuardOffsetSize) &&
              number_at(data_.tables(), before_copy, kGuardOffsetSize) == number->second * sizeof(bpftrim_entry_guard),
          "a key does not lead to its own guard");
}

// To clear the guard of another entry does no harm, so no other key needs a proof.
void FragmentChecker::check_guard_finder(CodeView code, const SnapshotModel& model,
                                         std::optional<std::int16_t> spare_slot, const std::set<Bytes>& keys) {
  const LookupArguments arguments = stage_arguments(model, spare_slot);
  const FragmentRun run(code, {.scratch = kProbeScratch, .arguments = arguments});
  const auto is_known = [](const auto& exit) { return exit.first == leave::kNext || exit.first == leave::kFound; };
  require(run.stores.empty() && std::ranges::all_of(run.exits, is_known), "a search for a guard does more than search");
  for (const Bytes& key : keys)
    require_own_guard(data_.entry_guards.at(&model), key, run_stage(code, key, data_, 1, arguments));
}

}  // namespace bpftrim
