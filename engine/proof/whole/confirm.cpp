
#include <fmt/format.h>

#include <algorithm>

#include "proof/whole/obligations.h"

namespace bpftrim {
namespace {

using ReadSet = RunEvent::ReadSet;
using Contrast = std::optional<std::string>;

class RunComparison {
 public:
  RunComparison(Diagrams& diagrams, Inputs& inputs, const Behaviour& before, const Behaviour& after)
      : d_(diagrams), inputs_(inputs), before_(before), after_(after) {}

  Contrast find(int result_size) {
    const auto is_usable = [](const Behaviour& run) { return run.finished == Terms::kTrue && !run.is_overapproximate; };
    if (!is_usable(before_) || !is_usable(after_) || !ask_alike() || !have_same_barriers()) return std::nullopt;
    const std::vector<const RunEvent*> first = visible_events(before_);
    const std::vector<const RunEvent*> second = visible_events(after_);
    for (std::size_t i = 0; i < std::max(first.size(), second.size()); ++i) {
      if (i >= first.size() || i >= second.size() || first[i]->name != second[i]->name) return unmatched(first, second);
      if (auto difference = in_operands(*first[i], *second[i])) {
        // The same calls in another order may come to the same.
        const bool comes_later = std::any_of(second.begin() + static_cast<std::ptrdiff_t>(i), second.end(),
                                             [&](const RunEvent* other) { return is_same(*first[i], *other); });
        return comes_later ? unmatched(first, second) : difference;
      }
      // The results of the two need not be the same, so nothing after them counts.
      if (!is_same(*first[i], *second[i])) return std::nullopt;
      if (first[i]->read_set != ReadSet::Everything) continue;
      if (auto difference = in_memory(first[i]->time, second[i]->time))
        return "at " + first[i]->name + ", " + *difference;
    }
    // Whether a hook looks at the upper half is not always known.
    const int size = std::min(result_size, 4);
    const auto result = size == 0 ? std::nullopt
                                  : contrast("the return value", zero_extend(d_, before_.result, size),
                                             zero_extend(d_, after_.result, size));
    return result ? result : in_memory(WriteLog::kEnd, WriteLog::kEnd);
  }

 private:
  static std::vector<const RunEvent*> visible_events(const Behaviour& run) {
    std::vector<const RunEvent*> visible;
    for (const RunEvent& event : run.events) {
      if (event.kind != RunEvent::Kind::Quiet) visible.push_back(&event);
    }
    return visible;
  }

  /// A helper's answers go by the number of the call, which is realistic only if both programs ask the same.
  [[nodiscard]] bool ask_alike() const {
    std::map<std::string, std::deque<const RunEvent*>> asked;
    for (const RunEvent& event : before_.events) {
      if (event.kind == RunEvent::Kind::Quiet && event.name.starts_with("bpf_")) asked[event.name].push_back(&event);
    }
    for (const RunEvent& event : after_.events) {
      std::deque<const RunEvent*>& earlier = asked[event.name];
      if (earlier.empty()) continue;
      if (!is_same(*earlier.front(), event)) return false;
      earlier.pop_front();
    }
    return true;
  }

  /// Memory that only one program takes to have changed at an atomic operation shows no difference.
  [[nodiscard]] bool have_same_barriers() const {
    const auto is_at_odds = [](const RunEvent& a, const RunEvent& b) {
      return a.position == b.position && a.name.starts_with(kAtomicEvent) && a.name == b.name &&
             a.surroundings != b.surroundings;
    };
    return std::ranges::find_first_of(before_.events, after_.events, is_at_odds) == before_.events.end();
  }

  static bool is_same(const RunEvent& a, const RunEvent& b) {
    return std::tie(a.name, a.arguments, a.bytes, a.surroundings) ==
           std::tie(b.name, b.arguments, b.bytes, b.surroundings);
  }

  /// A call that one program makes more often than the other.
  static Contrast unmatched(const std::vector<const RunEvent*>& first, const std::vector<const RunEvent*>& second) {
    std::map<std::string, std::array<int, 2>> counts;
    for (const int side : {0, 1}) {
      for (const RunEvent* event : side == 0 ? first : second) {
        if (event->kind == RunEvent::Kind::Obscure) return std::nullopt;
        if (event->kind == RunEvent::Kind::Effect) ++counts[event->name][side];
      }
    }
    for (const auto& [name, count] : counts) {
      if (count[0] != count[1])
        return fmt::format("the number of calls of {} is {} in the old program and {} in the new", name, count[0],
                           count[1]);
    }
    return std::nullopt;
  }

  /// A number, or the name of a map.
  std::optional<std::string> shown(Term value) {
    constexpr std::uint64_t kLargestDecimal = 9;
    constexpr std::string_view kPrefix = "address of ";
    if (const auto number = d_.value_of(value))
      return *number <= kLargestDecimal ? std::to_string(*number) : fmt::format("{:#x}", *number);
    const Node& node = d_.terms()[value];
    const std::string name = node.kind == Node::Kind::Variable ? inputs_.use_of(node).source->name : "";
    return name.starts_with("address of map ") ? std::optional(name.substr(kPrefix.size())) : std::nullopt;
  }

  Contrast contrast(const std::string& subject, Term a, Term b) {
    const auto first = shown(a);
    const auto second = shown(b);
    if (a == b || !first || !second) return std::nullopt;
    return fmt::format("{} is {} in the old program and {} in the new", subject, *first, *second);
  }

  Contrast in_operands(const RunEvent& first, const RunEvent& second) {
    if (first.kind == RunEvent::Kind::Obscure || first.arguments.size() != second.arguments.size()) return std::nullopt;
    if (first.kind == RunEvent::Kind::Store) {
      const bool is_same_place = first.arguments[0] == second.arguments[0];
      const bool is_last = &first == &before_.events.back() && &second == &after_.events.back();
      return is_same_place && is_last ? contrast("the value of " + first.name, first.arguments[1], second.arguments[1])
                                      : std::nullopt;
    }
    for (std::size_t i = 0; i < first.arguments.size(); ++i) {
      if (auto difference = contrast("an argument of " + first.name, first.arguments[i], second.arguments[i]))
        return difference;
    }
    for (std::size_t i = 0; i < std::min(first.bytes.size(), second.bytes.size()); ++i) {
      if (auto difference =
              contrast(fmt::format("byte {} of the data for {}", i, first.name), first.bytes[i], second.bytes[i]))
        return difference;
    }
    return std::nullopt;
  }

  /// What a lookup would find at an address of a map's values, which may be that of a value that is gone.
  std::optional<Term> live_value(const Behaviour& run, const InputSource& source, TermList address, std::size_t time) {
    for (const Behaviour* either : {&before_, &after_}) {
      const auto map = either->hash_maps.find(&source);
      if (map == either->hash_maps.end()) continue;
      const TermList key(address.begin(), address.end() - 2);
      if (run.log.read(Terms::kTrue, *map->second.present, key, time) != Terms::kTrue) return std::nullopt;
      address[key.size()] = run.log.read(Terms::kTrue, *map->second.changes, key, time);
    }
    return run.log.read(Terms::kTrue, source, address, time);
  }

  Contrast in_memory(std::size_t time_before, std::size_t time_after) {
    for (const Written& written : written_by_either(d_, inputs_, before_, after_, ReadSet::Everything)) {
      const InputSource& source = *written.source;
      if (source.visibility != InputSource::Visibility::Visible) continue;
      for (const auto& [address, condition] : written.addresses) {
        auto place = inputs_.numbers(address);
        const auto first = live_value(before_, source, address, time_before);
        const auto second = live_value(after_, source, address, time_after);
        if (!place || !first || !second) continue;
        const std::string offset =
            source.is_memory ? fmt::format(", byte {},", static_cast<std::int64_t>(place->back())) : "";
        if (auto difference = contrast(source.describe(*place) + offset, *first, *second)) return difference;
      }
    }
    return std::nullopt;
  }

  Diagrams& d_;
  Inputs& inputs_;
  const Behaviour& before_;
  const Behaviour& after_;
};

using ByteMap = std::map<std::uint64_t, std::uint8_t>;

/// One part for each run of neighbouring bytes.
void add_runs(const std::string& name, const ByteMap& bytes, std::vector<InputPart>& parts) {
  constexpr std::int64_t kLargestDecimal = 1 << 16;
  std::uint64_t next = 0;
  for (bool is_first = true; const auto& [offset, byte] : bytes) {
    if (std::exchange(is_first, false) || offset != next) {
      const auto place = static_cast<std::int64_t>(offset);
      const bool is_near = place > -kLargestDecimal && place < kLargestDecimal;
      parts.push_back(
          {offset == 0 ? name : name + (is_near ? fmt::format(" at {}", place) : fmt::format(" at {:#x}", offset))});
    }
    parts.back().value += fmt::format("{}{:02x}", parts.back().value.empty() ? "" : " ", byte);
    next = offset + 1;
  }
}

}  // namespace

std::optional<std::string> visible_difference(Diagrams& diagrams, Inputs& inputs, const Behaviour& before,
                                              const Behaviour& after, int result_size) {
  return RunComparison(diagrams, inputs, before, after).find(result_size);
}

std::vector<InputPart> consulted_input(const Inputs& inputs) {
  constexpr std::uint64_t kLongestListed = 256, kLargestDecimal = 0xffff;
  std::vector<InputPart> parts;
  std::map<std::string, ByteMap> memories;
  const auto list_all = [&](const std::string& name, std::uint64_t size) {
    for (std::uint64_t i = 0; i < size; ++i) memories[name].try_emplace(i);
  };
  for (const auto& [key, value] : inputs.consulted()) {
    const InputSource& source = inputs.source_named(key.first);
    std::string name = source.describe(key.second);
    if (source.name.starts_with(kUnwrittenSource) && value == 0) continue;
    if (source.is_memory) {
      if (source.extent <= kLongestListed) list_all(name, source.extent);
      memories[name][key.second.back()] = value;
      continue;
    }
    if (source.name == kLengthSource) list_all(in_epoch(std::string(kPacketSource), key.second[0]), value);
    const auto number = static_cast<std::int64_t>(value);
    parts.push_back({std::move(name), value + kLargestDecimal <= 2 * kLargestDecimal ? std::to_string(number)
                                                                                     : fmt::format("{:#x}", value)});
  }
  for (const auto& [name, bytes] : memories) add_runs(name, bytes, parts);
  std::ranges::stable_sort(parts, {}, &InputPart::name);
  return parts;
}

}  // namespace bpftrim
