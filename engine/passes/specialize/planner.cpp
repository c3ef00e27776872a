#include "passes/specialize/planner.h"

#include <linux/bpf.h>

#include <algorithm>
#include <bit>

#include "bpf/helpers.h"
#include "elf/file/byte_access.h"
#include "passes/specialize/perfect_hash.h"

// A probe is, in this order: a test of the words that are constant at the site, which the optimizer removes; the hot
// keys; and then either the whole table or a branch and the real lookup. Each part must pay by a rough model of times.
// The model is in integers, so that a plan is the same on every machine.

namespace bpftrim {
namespace {

/// In picoseconds.
using Cost = std::int64_t;
/// In thousandths.
using Share = std::int64_t;
constexpr Share kAll = 1000;

constexpr Cost kWordCost = 500;
constexpr Cost kMispredictionCost = 7'000;
constexpr std::size_t kMostCompares = 4;
/// Without samples, a map that programs write is copied if it has no more entries than this.
constexpr std::size_t kMostGuessedKeys = 16;
constexpr std::size_t kMostHotKeys = 1024;
/// The first address cache of a processor has about so many entries. As many elements are reached faster than by a
/// hash.
constexpr std::ptrdiff_t kCachedPages = 96;
/// A whole table is at most so many hashes, with so many times its entries.
constexpr std::size_t kMostHashes = 6;
constexpr std::size_t kMostExpansion = 4;

Cost hash_cost(std::size_t words, std::size_t rows) {
  return (rows == 1 ? 0 : 2'000) + (rows > kMostDirectKeys ? 2'000 : 0) + kWordCost * static_cast<Cost>(words);
}

/// Of a test that settles a share of the keys, and of what the rest go on to.
Cost cost_before(Cost test, Share settled, Cost rest) {
  return test + (rest * (kAll - settled) + kMispredictionCost * std::min(settled, kAll - settled)) / kAll;
}

bool pays(Cost cost, Cost instead) { return cost * 10 <= instead * 9; }

/// The length that the site's keys have, or most often have.
std::uint32_t usual_prefix_length(const ProbeSite& site) {
  if (!site.model.is_lpm()) return 0;
  const std::uint32_t at = site.shape.outer_key_size;
  std::map<std::uint32_t, std::uint64_t> counts{{site.model.longest_prefix(), 0}};
  for (const auto& [key, count] : site.traffic) counts[read_at<std::uint32_t>(key, at)] += count;
  const KeyClass& constant = site.shape.constant;
  const std::uint32_t length =
      number_at(constant.mask, at, 4) == size_mask(4)
          ? read_at<std::uint32_t>(constant.value, at)
          : std::ranges::max_element(counts, {}, [](const auto& each) { return each.second; })->first;
  return std::min(length, site.model.longest_prefix());
}

class ProbePlanner {
 public:
  ProbePlanner(const ProbeSite& site, PrivateData& data)
      : model_(site.model),
        data_(data),
        is_inlined_((model_.is_array() && !(site.caches_arrays && model_.is_partial)) ||
                    model_.shape().type == BPF_MAP_TYPE_ARRAY_OF_MAPS),
        writer_(site.shape, site.model, site.isa, data),
        probe_{.prefix_length = usual_prefix_length(site)},
        table_(model_.lookups(probe_.prefix_length)),
        pinned_(table_.domain.within(site.shape.constant).value_or(table_.domain)),
        real_(lookup_cost(*model_.use, model_.entries.size())),
        cost_(real_) {
    table_.narrow(pinned_);
    for (const auto& [key, count] : site.traffic) {
      samples_ += count;
      if (masked(key, pinned_.mask) == pinned_.value) cold_[key] = count;
      if (model_.is_written && !model_.entries.contains(key)) ++strangers_;
    }
  }

  [[nodiscard]] bool depends_on_traffic() const {
    if (is_inlined_ || writer_.words_in(free_bits(Bytes(pinned_.mask.size(), 0xff))).empty()) return false;
    if (model_.is_partial) return true;
    if (table_.size() <= kMostCompares) return false;
    const std::optional<WholeTable> whole = whole_table();
    return !model_.has_values || !whole || whole->table.groups.size() > 1;
  }

  std::optional<Probe> plan(SpecializationReport::Site& report) && {
    if (!model_.entries.empty() && !writer_.words_in(pinned_.mask).empty())
      probe_.stages.push_back(writer_.filter(pinned_, leave::kReal));
    if (!plan_small() && !is_inlined_ && !has_few_hot_elements()) plan_large();
    report.nanoseconds_before = report.nanoseconds_after = static_cast<double>(real_) / 1000;
    if (passes_.empty()) {
      report.reason = reason();
      return std::nullopt;
    }
    report.passes = passes_;
    report.keys = keys_;
    report.answered = static_cast<double>(answered_) / kAll;
    report.nanoseconds_after = static_cast<double>(cost_) / 1000;
    return std::move(probe_);
  }

 private:
  [[nodiscard]] bool has_few_hot_elements() const {
    return model_.is_array() &&
           std::ranges::count_if(cold_, [](const auto& each) { return each.second > 1; }) <= kCachedPages;
  }

  [[nodiscard]] std::string reason() const {
    if (is_inlined_) return "the kernel inlines a lookup in an array";
    if (samples_ == 0) return "a fast path needs samples of its keys";
    if (has_few_hot_elements()) return "so few hot elements stay in the processor's caches";
    return model_.has_values ? "no keys are hot enough to pay"
                             : "too few lookups miss, and its values are read from the map";
  }

  /// Those of a mask that are not pinned.
  [[nodiscard]] Bytes free_bits(const Bytes& mask) const { return without_bits(mask, pinned_.mask); }

  [[nodiscard]] std::vector<StageRow> rows_of(const Lookups::Group& group) const {
    const Bytes mask = free_bits(group.mask);
    std::vector<StageRow> rows;
    rows.reserve(group.entries.size());
    for (const auto& [key, value] : group.entries) rows.push_back({masked(key, mask), value});
    return rows;
  }

  template <class Test>
  [[nodiscard]] Share share_of_cold(Test test, Share unsampled) const {
    std::int64_t all = 0;
    std::int64_t some = 0;
    for (const auto& [key, count] : cold_) {
      all += count;
      if (test(key)) some += count;
    }
    return all == 0 ? unsampled : some * kAll / all;
  }

  /// The share that the whole table answers.
  [[nodiscard]] Share whole_share() const {
    if (model_.has_values || table_.groups.empty()) return kAll;
    return share_of_cold([&](const Bytes& key) { return table_.find(key) == nullptr; },
                         table_.size() <= kMostCompares ? kAll / 2 : 0);
  }

  bool plan_small() {
    const std::size_t size = table_.size();
    if (model_.is_partial || size > (is_inlined_ && !model_.has_values ? 0 : kMostCompares) ||
        (size > 0 && model_.needs_marks && model_.has_values))
      return false;
    answered_ = whole_share();
    if (answered_ < kAll / 10) return false;
    for (const Lookups::Group& group : table_.groups)
      probe_.stages.push_back(writer_.compares(free_bits(group.mask), rows_of(group), probe_));
    probe_.last = leave::kNull;
    passes_ = {size == 0 ? SitePass::Empty : SitePass::Compares};
    keys_ = size;
    cost_ = std::min(real_, kWordCost * static_cast<Cost>(size) + real_ * (kAll - answered_) / kAll);
    return true;
  }

  struct WholeTable {
    Lookups table;
    Cost cost = 0;
  };

  /// Nothing unless the whole table can be hashed, and that pays.
  [[nodiscard]] std::optional<WholeTable> whole_table() const {
    if (model_.is_partial || !writer_.has_room_for(table_.size())) return std::nullopt;
    auto groups =
        expand_prefixes(table_.groups, kMostHashes, std::min(kMostExpansion * table_.size() + 256, kMostHashedKeys));
    if (!groups) return std::nullopt;
    WholeTable whole{{.groups = std::move(*groups)}};
    whole.table.narrow(pinned_);
    if (whole.table.groups.size() > 1) whole.cost = kMispredictionCost;
    for (const Lookups::Group& group : whole.table.groups)
      whole.cost += hash_cost(writer_.words_in(free_bits(group.mask)).size(), group.entries.size());
    whole.cost = cost_before(whole.cost, whole_share(), real_);
    if (!writer_.has_room_for(whole.table.size()) || !pays(whole.cost, real_)) return std::nullopt;
    return whole;
  }

  void plan_large() {
    const std::optional<WholeTable> whole = whole_table();
    const auto [test, hot] = plan_hot_keys(whole ? whole->cost : real_);
    answered_ = 0;
    if (!whole || !plan_whole(*whole)) plan_branch();
    cost_ = cost_before(test, hot, cost_);
    answered_ = hot + answered_ * (kAll - hot) / kAll;
  }

  bool plan_whole(const WholeTable& whole) {
    std::vector<ProbeStage> stages;
    for (const Lookups::Group& group : whole.table.groups) {
      std::optional<ProbeStage> stage = writer_.hashed(free_bits(group.mask), rows_of(group));
      if (!stage) return false;
      stages.push_back(std::move(*stage));
    }
    std::ranges::move(stages, std::back_inserter(probe_.stages));
    probe_.last = leave::kNull;
    passes_.push_back(SitePass::Hashed);
    keys_ = table_.size();
    answered_ = whole_share();
    cost_ = whole.cost;
    return true;
  }

  /// The keys that a fast path could answer, the most frequent first. The first sample of each does not count, which
  /// makes the sum an estimate for traffic that is yet to come.
  [[nodiscard]] std::vector<std::pair<std::int64_t, StageRow>> candidates(const Bytes& mask) const {
    std::map<Bytes, std::pair<std::int64_t, const Bytes*>> classes;
    for (const auto& [key, count] : cold_) {
      const Bytes* value = table_.find(key);
      if (value != nullptr ? !model_.has_values : model_.is_partial) continue;
      classes.try_emplace(masked(key, mask), -1, value).first->second.first += count;
    }
    std::vector<std::pair<std::int64_t, StageRow>> found;
    for (const auto& [key, each] : classes) {
      if (each.first > 0) found.emplace_back(each.first, StageRow{key, each.second});
    }
    std::ranges::stable_sort(found, std::greater{}, [](const auto& each) { return each.first; });
    return found;
  }

  /// An insertion into an LRU map sends the next lookup of each entry to the map.
  [[nodiscard]] std::int64_t hits_among(std::int64_t lookups) const {
    if (!model_.needs_marks || data_.guards_of(model_) == nullptr) return lookups;
    return lookups * lookups / (lookups + strangers_ / (1 + model_.slack));
  }

  void number_guards(std::vector<StageRow>& rows) {
    const auto guards = data_.entry_guards.find(&model_);
    if (guards == data_.entry_guards.end()) return;
    std::map<Bytes, std::uint32_t>& numbers = guards->second.numbers;
    for (StageRow& row : rows) {
      const Bytes key = pinned_.within({free_bits(Bytes(row.key.size(), 0xff)), row.key}).value().value;
      row.guard = numbers.try_emplace(key, numbers.size()).first->second;
    }
  }

  /// Returns the cost of the fast path, and the share that it answers.
  std::pair<Cost, Share> plan_hot_keys(Cost rest) {
    if (table_.groups.empty()) return {};
    const Bytes mask = free_bits(table_.groups.front().mask);
    const std::size_t words = writer_.words_in(mask).size();
    const Cost guards = (model_.is_written ? 2 * kWordCost : 0) + (model_.needs_marks ? 2 * kWordCost : 0);
    std::vector<StageRow> rows;
    std::size_t chosen = 0;
    Share share = 0;
    if (samples_ == 0 && (model_.is_written || model_.needs_marks) && model_.has_values &&
        table_.size() <= kMostGuessedKeys && rest == real_) {
      rows = rows_of(table_.groups.front());
      chosen = rows.size();
      share = kAll / 2;
    }
    Cost best = rest * 9 / 10;
    std::int64_t hits = 0;
    for (const auto& [count, row] : candidates(mask)) {
      rows.push_back(row);
      hits += hits_among(count);
      if (rows.size() > kMostHotKeys || !writer_.has_room_for(rows.size())) break;
      const Cost cost = cost_before(guards + hash_cost(words, rows.size()), hits * kAll / samples_, rest);
      if (cost < best) std::tie(best, chosen, share) = std::tuple(cost, rows.size(), hits * kAll / samples_);
    }
    rows.resize(chosen);
    number_guards(rows);
    std::optional<ProbeStage> stage = chosen == 0 ? std::nullopt : writer_.hashed(mask, rows);
    if (!stage) return {};
    probe_.stages.push_back(std::move(*stage));
    passes_.push_back(SitePass::HotKeys);
    keys_ = chosen;
    std::set<Bytes> hot;
    for (StageRow& row : rows) hot.insert(std::move(row.key));
    std::erase_if(cold_, [&](const auto& each) { return hot.contains(masked(each.first, mask)); });
    return {guards + hash_cost(words, chosen), share};
  }

  /// Tests the word whose bits, common to all entries, turn the most keys away.
  void plan_branch() {
    if (model_.is_partial || table_.groups.empty()) return;
    const Bytes& first = table_.groups.front().entries.begin()->first;
    Bytes common = free_bits(table_.groups.back().mask);
    for (const Lookups::Group& group : table_.groups) {
      for (const auto& [key, value] : group.entries) {
        for (std::size_t i = 0; i < common.size(); ++i) common[i] &= ~(key[i] ^ first[i]);
      }
    }
    std::optional<KeyClass> best;
    for (const KeyWord word : writer_.words_in(common)) {
      Bytes mask(common.size());
      std::copy_n(&common[word.offset], word.size, &mask[word.offset]);
      const KeyClass keys{mask, masked(first, mask)};
      // Bits that are zero in all entries tend to be padding, which is zero in all keys.
      const int bits = std::popcount(number_at(mask, word.offset, word.size));
      const Share guess =
          samples_ == 0 && bits >= 8 && number_at(keys.value, word.offset, word.size) != 0 ? kAll / 2 : 0;
      const Share refused = share_of_cold([&](const Bytes& key) { return masked(key, mask) != keys.value; }, guess);
      const Cost cost = cost_before(kWordCost, refused, real_);
      if (cost < cost_ && pays(cost, real_)) std::tie(best, cost_, answered_) = std::tuple(keys, cost, refused);
    }
    if (!best) return;
    probe_.stages.push_back(writer_.filter(*best, leave::kNull));
    passes_.push_back(SitePass::Branch);
  }

  const SnapshotModel& model_;
  PrivateData& data_;
  /// The real lookup takes less than any hash.
  bool is_inlined_;
  StageWriter writer_;
  Probe probe_;
  Lookups table_;
  /// The probe is for these keys, and sends others to the map.
  KeyClass pinned_;
  /// The samples that no stage has answered yet, and the number of all.
  KeyCounts cold_;
  std::int64_t samples_ = 0;
  /// The sampled keys that a written map lacked. Each is taken to be inserted.
  std::int64_t strangers_ = 0;

  Cost real_;
  Cost cost_;
  Share answered_ = 0;
  std::vector<SitePass> passes_;
  std::size_t keys_ = 0;
};

}  // namespace

// The kernel inlines a lookup in an array. What is left is the time to reach the element: in an array that is larger
// than the address cache covers, each hot element needs a page of its own there.
std::int64_t lookup_cost(const MapUse& use, std::size_t entries) {
  const MapDefinition& map = use.definition;
  if (is_plain_array(map.shape.type) || map.shape.type == BPF_MAP_TYPE_ARRAY_OF_MAPS)
    return is_large_array(map) ? 7'000 : 1'500;
  const Cost key_size = map.shape.key_size - use.outer_key_size;
  if (map.shape.type != BPF_MAP_TYPE_LPM_TRIE) return 10'000 + 500 * key_size;
  return 8'000 + (6'000 + 100 * key_size) * static_cast<Cost>(std::bit_width(entries));
}

std::optional<Probe> plan_probe(const ProbeSite& site, PrivateData& data, SpecializationReport::Site& report) {
  return ProbePlanner(site, data).plan(report);
}

bool depends_on_traffic(const ProbeSite& site) {
  PrivateData none(0, 0);
  return ProbePlanner(site, none).depends_on_traffic();
}

}  // namespace bpftrim
