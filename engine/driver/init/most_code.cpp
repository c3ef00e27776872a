// Climbs from the values as compiled, one setting at a time, and takes each value that brings more code within reach.
// Only the branches that a setting alone decides are followed one way, so no kernel is asked.

#include <algorithm>

#include "bpf/labels.h"
#include "driver/check/measure/switches.h"
#include "driver/init/steps.h"

namespace bpftrim {
namespace {

using Lever = Switches::Lever;

/// What the values in one object's `.rodata` leave of its code.
class CodeInReach {
 public:
  explicit CodeInReach(const Input& input) : input_(input), guards_(input.object) {
    const std::vector<Global> settings = list_settings(input.object);
    for (const std::size_t program : settings.empty() ? std::vector<std::size_t>() : input.programs()) {
      for (const Lever& lever : Switches(guards_, settings, program).levers())
        levers_.try_emplace(lever.name, lever).first->second.values.insert(lever.values.begin(), lever.values.end());
    }
  }

  [[nodiscard]] const std::map<std::string, Lever>& levers() const { return levers_; }

  /// Each program counts with all that it calls, as it does for coverage.
  std::int64_t slots_under(const SwitchSettings& values) {
    std::map<std::size_t, Bytes> sections;
    for (const auto& [name, lever] : levers_) {
      Bytes& bytes =
          sections.try_emplace(lever.section, input_.object.image().sections[lever.section].data).first->second;
      if (const auto value = values.find(name); value != values.end())
        set_bits(bytes, lever.first_bit, lever.bits, value->second);
    }
    std::int64_t slots = 0;
    for (const std::size_t program : input_.programs()) {
      std::set<std::size_t> seen;
      for (std::vector pending{program}; !pending.empty();) {
        const std::size_t function = pending.back();
        pending.pop_back();
        if (!seen.insert(function).second) continue;
        const Part& part = part_of(function, sections);
        slots += part.slots;
        pending.insert(pending.end(), part.callees.begin(), part.callees.end());
      }
    }
    return slots;
  }

 private:
  struct Part {
    int slots = 0;
    std::set<std::size_t> callees;
  };
  /// By the slot of a branch, whether it jumps.
  using Decisions = std::map<std::uint32_t, bool>;

  const Part& part_of(std::size_t function, const std::map<std::size_t, Bytes>& sections) {
    Decisions decisions;
    for (const auto& [slot, guard] : guards_.of(function).guards) {
      if (guard.is_exact && sections.contains(guard.place.first))
        decisions[slot] = guard.jumps(sections.at(guard.place.first));
    }
    const auto [entry, is_new] = parts_.try_emplace({function, decisions});
    if (is_new) entry->second = walk(function, decisions);
    return entry->second;
  }

  [[nodiscard]] Part walk(std::size_t function, const Decisions& decisions) const {
    const Code& code = input_.function(function).code;
    const LabelTable labels(code);
    Part part;
    std::vector<bool> seen(code.size());
    for (std::vector<Position> pending{0}; !pending.empty();) {
      Position at = pending.back();
      for (pending.pop_back(); at < code.size() && !seen[at]; ++at) {
        seen[at] = true;
        const Insn& insn = code[at];
        part.slots += insn.slots();
        if (const auto callee = insn.ref == kNoRef ? std::nullopt : input_.object.callee_at(function, insn.origin))
          part.callees.insert(*callee);
        const auto decision = insn.is_conditional() ? decisions.find(insn.origin) : decisions.end();
        const bool is_decided = decision != decisions.end();
        if (insn.has_target() && (!is_decided || decision->second))
          pending.push_back(labels.find(insn.label).value_or(code.size()));
        if (!insn.falls_through() || (is_decided && decision->second)) break;
      }
    }
    return part;
  }

  const Input& input_;
  ObjectGuards guards_;
  std::map<std::string, Lever> levers_;
  std::map<std::pair<std::size_t, Decisions>, Part> parts_;
};

/// A configuration sets a name in every object that has it, where it may be another thing.
bool fits_every_object(const std::vector<Input>& inputs, const std::string& name, std::int64_t value) {
  try {
    for (const Input& input : inputs) whole_variables(input.object, {{name, value}});
  } catch (const InputError&) {
    return false;
  }
  return true;
}

}  // namespace

SwitchSettings most_code_values(const std::vector<Input>& inputs) {
  std::vector<CodeInReach> objects(inputs.begin(), inputs.end());
  std::map<std::string, std::set<std::int64_t>> choices;
  for (const CodeInReach& object : objects) {
    for (const auto& [name, lever] : object.levers()) choices[name].insert(lever.values.begin(), lever.values.end());
  }
  SwitchSettings best;
  for (bool has_gained = true; std::exchange(has_gained, false);) {
    for (const auto& [name, values] : choices) {
      const auto slots_under = [&, &lever = name](const SwitchSettings& trial) {
        std::int64_t slots = 0;
        for (CodeInReach& object : objects) slots += object.levers().contains(lever) ? object.slots_under(trial) : 0;
        return slots;
      };
      std::int64_t most = slots_under(best);
      // What was a gain before another value came may now be none.
      if (SwitchSettings trial = best; trial.erase(name) > 0 && slots_under(trial) >= most) {
        most = slots_under(best = trial);
        has_gained = true;
      }
      for (const std::int64_t value : values) {
        SwitchSettings trial = best;
        trial[name] = value;
        if (slots_under(trial) <= most || !fits_every_object(inputs, name, value)) continue;
        most = slots_under(best = trial);
        has_gained = true;
      }
    }
  }
  return best;
}

}  // namespace bpftrim
