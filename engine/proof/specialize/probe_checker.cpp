#include <algorithm>
#include <bit>

#include "proof/checking.h"
#include "proof/specialize/fragment_checker.h"

// A probe must be right for every key, and its table may have thousands of rows, which no solver should see. So each
// stage is proved in three parts:
//
// 1. Its run on terms shows that it looks only at the bits of its mask. Keys that agree on those fare alike.
// 2. Z3 shows that a key which does not go to `otherwise` is a listed one, or equals the key in some row, whatever the
//    rows hold and whatever the hash gives.
// 3. It is run on each of those finitely many keys, and each answer is compared with the snapshot.
//
// From stage to stage the checker keeps the entries that a key can still reach. "No entry" is right for the keys that
// a stage does not list, and for those that pass all stages, only if none is left for them.

namespace bpftrim {
namespace {

/// When the key, under the mask, has the words that `word` gives.
template <class Word>
Term key_equals(FragmentRun& run, const Bytes& mask, Word word) {
  Terms& terms = run.terms;
  Term all = Terms::kTrue;
  for (std::size_t at = 0; at < mask.size(); at += 8) {
    const Term key = terms.both(run.read(Area::Key, Terms::kFalse, at, 8), terms.constant(number_at(mask, at, 8)));
    all = terms.both(all, terms.equal(key, word(at)));
  }
  return all;
}

Term is_listed(FragmentRun& run, const ProbeStage& stage) {
  Terms& terms = run.terms;
  Term any = Terms::kFalse;
  for (const Bytes& key : stage.keys)
    any = terms.either(
        any, key_equals(run, stage.mask, [&](std::size_t at) { return terms.constant(number_at(key, at, 8)); }));
  if (!stage.rows) return any;
  const ProbeRows& rows = *stage.rows;
  const Term is_row =
      terms.both(terms.apply(Prim::ULt, run.row, terms.constant(std::uint64_t{rows.count} * rows.stride)),
                 terms.equal(terms.both(run.row, terms.constant(rows.stride - 1)), Terms::kFalse));
  const Term has_key = key_equals(run, stage.mask, [&](std::size_t at) {
    const Term varying = terms.constant(number_at(stage.mask, at, 8) & ~number_at(rows.fixed.mask, at, 8));
    return terms.either(terms.both(run.read(Area::Tables, run.row, rows.offset + at, 8), varying),
                        terms.constant(number_at(rows.fixed.value, at, 8)));
  });
  return terms.either(any, terms.both(is_row, has_key));
}

/// The keys of `is_listed`.
std::set<Bytes> listed_keys(const ProbeStage& stage, const PrivateData& data) {
  const std::size_t size = stage.mask.size();
  std::set<Bytes> keys(stage.keys.begin(), stage.keys.end());
  if (const auto& rows = stage.rows) {
    require(std::has_single_bit(rows->stride) && rows->stride >= size && rows->fixed.mask.size() == size &&
                rows->fixed.value.size() == size &&
                data.is_final(rows->offset, std::uint64_t{rows->count} * rows->stride),
            "the rows do not fit");
    for (std::size_t row = 0; row < rows->count; ++row) {
      Bytes key = rows->fixed.value;
      for (std::size_t i = 0; i < size; ++i)
        key[i] |= data.tables()[rows->offset + row * rows->stride + i] & stage.mask[i] & ~rows->fixed.mask[i];
      keys.insert(std::move(key));
    }
  }
  for (const Bytes& key : keys) require(has_bits(stage.mask, key), "a listed key does not fit the mask");
  return keys;
}

}  // namespace

class FragmentChecker::ProbeWalk {
 public:
  ProbeWalk(FragmentChecker& checker, const Probe& probe, const SnapshotModel& model, const LookupArguments& arguments)
      : checker_(checker),
        data_(checker.data_),
        probe_(probe),
        model_(model),
        arguments_(arguments),
        left_(model.lookups(probe.prefix_length)),
        arriving_(KeyClass::any(model.shape().key_size)) {}

  std::set<Bytes> walk() && {
    for (const ProbeStage& stage : probe_.stages) pass(stage);
    require(probe_.last == leave::kReal || probe_.last == leave::kNull, "a probe ends in a value");
    if (probe_.last == leave::kNull) check_answer(arriving_, nullptr);
    return std::move(answered_);
  }

 private:
  void prove_listing(const ProbeStage& stage) {
    const std::uint32_t key_size = model_.shape().key_size;
    require(stage.mask.size() == key_size && stage.otherwise >= leave::kNext && stage.otherwise <= leave::kNull,
            "a stage has a bad certificate");
    FragmentRun run(stage.code, {.scratch = kProbeScratch, .arguments = arguments_, .mask = stage.mask});
    Term notable = run.avoids(stage.otherwise);
    for (const FragmentRun::StateStore& store : run.stores) notable = run.terms.either(notable, store.happens);
    prove_never(checker_.solver_, run.terms, run.terms.both(notable, run.terms.negate(is_listed(run, stage))),
                "a stage takes a key for one that it lists");
  }

  void pass(const ProbeStage& stage) {
    const std::set<Bytes> keys = listed_keys(stage, data_);
    prove_listing(stage);
    // Those that go on if the keys that are not listed do not, and the other way round.
    std::vector<Bytes> exceptions;
    const bool rest_goes_on = stage.otherwise == leave::kNext;
    for (const Bytes& key : keys) {
      const auto alike = arriving_.within({stage.mask, key});
      if (!alike) continue;
      const bool goes_on = !is_settled(*alike) && check_key(stage, key, *alike) == leave::kNext;
      if (goes_on != rest_goes_on) exceptions.push_back(key);
    }
    if (stage.otherwise == leave::kNull) check_rest_is_absent(stage, keys);
    for (Lookups::Group& group : left_.groups) drop_settled(group, stage.mask, exceptions, rest_goes_on);
    if (!rest_goes_on && exceptions.size() == 1) arriving_ = arriving_.within({stage.mask, exceptions[0]}).value();
    left_.narrow(arriving_);
  }

  /// Drops the entries for which no key goes on. Under a stage's mask, a shorter prefix has several keys.
  void drop_settled(Lookups::Group& group, const Bytes& mask, const std::vector<Bytes>& exceptions, bool rest_goes_on) {
    const Bytes common = masked(group.mask, mask);
    const int open_bits = count_bits(without_bits(without_bits(mask, common), arriving_.mask));
    if (rest_goes_on && std::cmp_less_equal(std::bit_width(exceptions.size()), open_bits)) return;
    std::map<Bytes, std::uint64_t> counts;
    for (const Bytes& key : exceptions) ++counts[masked(key, common)];
    std::erase_if(group.entries, [&](const auto& entry) {
      const auto count = counts.find(masked(entry.first, common));
      const bool is_done =
          rest_goes_on ? count != counts.end() && count->second >> open_bits != 0 : count == counts.end();
      if (is_done) settled_[group.mask].insert(entry.first);
      return is_done;
    });
  }

  /// Whether none of these keys gets this far.
  [[nodiscard]] bool is_settled(const KeyClass& keys) const {
    return std::ranges::any_of(settled_, [&](const auto& group) {
      return has_bits(keys.mask, group.first) && group.second.contains(masked(keys.value, group.first));
    });
  }

  /// Returns where the key goes.
  Label check_key(const ProbeStage& stage, const Bytes& key, const KeyClass& alike) {
    const StageOutcome outcome = run_stage(stage.code, key, data_, 1, arguments_);
    require(outcome.marked.empty(), "a stage sets a mark that is set");
    if (outcome.exit == leave::kNull) check_answer(alike, nullptr);
    if (outcome.exit < leave::kFound) {
      require(outcome.read.empty(), "a mark decides on something other than a hit");
      return outcome.exit;
    }
    const std::size_t entry = outcome.exit - leave::kFirstEntry;
    require(outcome.exit == leave::kFound || entry < probe_.entries.size(), "a stage has an unknown exit");
    const std::uint32_t offset = outcome.exit == leave::kFound ? outcome.found : probe_.entries[entry];
    require(offset % 8 == 0 && data_.is_final(offset, model_.shape().value_size), "a copy is misplaced");
    const Bytes copy(&data_.tables()[offset], &data_.tables()[offset] + model_.shape().value_size);
    const Bytes* value = check_answer(alike, &copy);
    answered_.insert(alike.value);
    if (const EntryGuards* guards = data_.guards_of(model_)) {
      checker_.require_own_guard(*guards, alike.value, outcome);
    } else if (model_.needs_marks || !outcome.read.empty()) {
      check_mark(outcome, run_stage(stage.code, key, data_, 0, arguments_), value);
    }
    return outcome.exit;
  }

  /// Until its own mark is set, an entry is looked up for real, and that sets the mark.
  void check_mark(const StageOutcome& set, const StageOutcome& clear, const Bytes* value) {
    require(set.read.size() == 1 && clear.read == set.read && clear.marked == set.read && clear.exit == leave::kReal,
            "a hit in an LRU map may skip the lookup that protects its entry");
    require(set.read[0] - data_.marks_offset() < data_.marks_size() &&
                checker_.marks_.try_emplace(set.read[0], value).first->second == value,
            "a mark is not one entry's own");
  }

  void require_model(const KeyClass& keys) const {
    const KeyClass& domain = left_.domain;
    require(model_.entries.empty() || (has_bits(keys.mask, domain.mask) && keys.within(domain)),
            "an answer does not depend on the key's prefix length");
  }

  /// Returns the snapshot's value.
  const Bytes* check_answer(const KeyClass& keys, const Bytes* answer) const {
    require(answer != nullptr ? model_.has_values : !model_.is_partial, "the snapshot model allows no such answer");
    require_model(keys);
    for (const Lookups::Group& group : left_.groups) {
      require(has_bits(keys.mask, group.mask), "an answer overlooks entries");
      const auto found = group.entries.find(masked(keys.value, group.mask));
      if (found == group.entries.end()) continue;
      require(answer != nullptr && *answer == *found->second, "an answer differs from the snapshot");
      return found->second;
    }
    require(answer == nullptr, "an answer has a value that the snapshot lacks");
    return nullptr;
  }

  void check_rest_is_absent(const ProbeStage& stage, const std::set<Bytes>& keys) const {
    require(!model_.is_partial, "the snapshot model allows no such answer");
    require_model(arriving_);
    for (const Lookups::Group& group : left_.groups) {
      require(has_bits(group.mask, stage.mask), "a stage overlooks entries");
      for (const auto& [key, value] : group.entries)
        require(keys.contains(masked(key, stage.mask)), "a stage denies an entry");
    }
  }

  FragmentChecker& checker_;
  const PrivateData& data_;
  const Probe& probe_;
  const SnapshotModel& model_;
  LookupArguments arguments_;
  /// The entries that a key can reach if it gets this far, and what is known of such a key.
  Lookups left_;
  KeyClass arriving_;
  /// The keys of the entries that were dropped, by mask.
  std::map<Bytes, std::set<Bytes>> settled_;
  std::set<Bytes> answered_;
};

std::set<Bytes> FragmentChecker::check_probe(const Probe& probe, const SnapshotModel& model,
                                             std::optional<std::int16_t> spare_slot) {
  require(!model.is_lpm() || probe.prefix_length <= model.longest_prefix(), "a prefix is too long");
  return ProbeWalk(*this, probe, model, stage_arguments(model, spare_slot)).walk();
}

}  // namespace bpftrim
