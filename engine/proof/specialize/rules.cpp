#include "proof/specialize/rules.h"

#include <algorithm>

#include "elf/file/byte_access.h"
#include "proof/specialize/constant_folder.h"
#include "proof/specialize/splicing.h"

// The result runs in step with the compiled function. At each station the two have the same registers, stack and
// memory, with two exceptions: the result has private state, and it may point to a copy of a value where the other
// points to the value, which no use tells apart (map_use.cpp). A passage keeps that relation:
//
//   compiled:  call lookup            result:  sampler
//                                              unless the guard holds, goto real       once, until the next call
//                                              unless the site guard holds, goto real  if programs write the map
//                                              probe: goto real, or set r0 and go on
//                                        real: call lookup
//
// Nothing is taken from a snapshot before its guards have been tested. If they are off, all that runs is the compiled
// code.

namespace bpftrim {
namespace {

class ResidualBlockWriter {
 public:
  ResidualBlockWriter(const ProgramPoint& start, const FunctionPlan& plan, PrivateData& data)
      : plan_(plan),
        data_(data),
        belief_(start.belief),
        folder_(plan, data.tables(), belief_, passage_.reliance),
        at_(start.at) {}

  ResidualBlock write() && {
    const TypedCode& code = *plan_.code;
    const Block& block = code.graph()[code.graph().block_at(at_)];
    for (at_ = std::max(at_, block.body); at_ < block.end; ++at_) {
      const std::size_t begin = passage_.code.size();
      const bool goes_on = write_step(code[at_]);
      for (std::size_t i = begin; i < passage_.code.size(); ++i) passage_.code[i].origin = code[at_].origin;
      if (!goes_on) return std::move(passage_);
    }
    add(make_jump(exit_to(block.end, belief_)));
    return std::move(passage_);
  }

 private:
  void add(const Insn& insn) { passage_.code.push_back(insn); }

  Label exit_to(Position at, AbstractState belief) {
    passage_.exits.push_back({at, std::move(belief)});
    return leave::kNext + passage_.exits.size() - 1;
  }

  /// Appends a fragment, after which control falls through. `other` names its other exits.
  void add_fragment(CodeView fragment, const std::function<Label(Label)>& other = {}) {
    if (fragment.empty()) return;
    const Label next = next_label_++;
    splice(passage_.code, fragment, next_label_, [&](Label exit) { return exit == leave::kNext ? next : other(exit); });
    add(make_label(next));
  }

  /// Returns false at the end of the passage.
  bool write_step(const Insn& insn) {
    if (insn.has_target()) {
      write_jump(insn);
      return false;
    }
    if (const auto lookup = plan_.lookups.find(at_); lookup != plan_.lookups.end()) {
      write_lookup(lookup->second);
      return false;
    }
    if (const auto update = plan_.clearings.find(at_); update != plan_.clearings.end()) {
      for (const Code& clearing : update->second) add_fragment(clearing);
    }
    add(folder_.step(at_));
    return insn.op != Op::Exit;
  }

  void write_jump(Insn insn) {
    const FlowGraph& graph = plan_.code->graph();
    const Position target = graph[graph.block_named(insn.label)].begin;
    const std::optional<bool> taken = insn.op == Op::Jump ? std::optional(true) : folder_.decide(insn);
    if (taken && insn.op != Op::Jump) {
      passage_.reliance.decided_branches.insert(at_);
      // The branch may have been all that told an old verifier of a number that went through the stack.
      for (const Reg reg : {insn.dst, insn.src}) {
        const Known* known = reg == kNoReg ? nullptr : belief_.find({reg});
        if (known != nullptr && known->kind == Known::Kind::Number) add(make_constant(reg, known->value));
      }
    }
    const Label straight = exit_to(taken == true ? target : at_ + 1, belief_);
    if (!taken) {
      insn.label = exit_to(target, belief_);
      add(insn);
    }
    add(make_jump(straight));
  }

  /// The station after the lookup.
  Label exit_with(std::optional<Known> result, bool is_guarded) {
    AbstractState after = belief_;
    after.is_guarded = is_guarded;
    if (result) after.known[{0}] = *result;
    return exit_to(at_ + 1, std::move(after));
  }

  /// What the snapshot gives for a key that is a constant, if it may answer.
  std::optional<Known> known_answer(const LookupPlan& lookup) {
    const SnapshotModel& premise = *lookup.premise;
    if (!lookup.answers_known_keys || premise.is_written || !lookup.arguments.key_in_frame) return std::nullopt;
    const std::optional<Bytes> key = folder_.frame_bytes(*lookup.arguments.key_in_frame, lookup.arguments.key_size);
    if (!key) return std::nullopt;
    const Bytes* value = nullptr;
    if (premise.is_lpm()) {
      const auto length = read_at<std::uint32_t>(*key, 0);
      if (length > premise.longest_prefix()) return std::nullopt;
      value = premise.lookups(length).find(*key);
    } else if (const auto entry = premise.entries.find(*key); entry != premise.entries.end()) {
      value = &entry->second;
    }
    if (value == nullptr) return Known{Known::Kind::Folded};
    if (!premise.has_values || premise.needs_marks) return std::nullopt;
    return Known{Known::Kind::Copy, 0, data_.intern(*value), &premise};
  }

  void write_answer(const Known& answer, bool is_guarded) {
    if (answer.kind == Known::Kind::Folded) add(make_constant(0, 0));
    if (answer.kind == Known::Kind::Copy) {
      add(make_address(0, kTablesRef));
      add(make_alu(Alu::Add, 8, 0, imm_operand(answer.base)));
    }
    add(make_jump(exit_with(answer, is_guarded)));
  }

  void write_probe(const Probe& probe, const SnapshotModel& premise, Label real, bool is_guarded) {
    // Hits come first.
    std::map<Label, Label, std::greater<>> answers;
    const auto label_for = [&](Label exit) {
      if (exit == leave::kReal) return real;
      const auto [entry, is_new] = answers.try_emplace(exit, next_label_);
      if (is_new) ++next_label_;
      return entry->second;
    };
    for (const ProbeStage& stage : probe.stages) add_fragment(stage.code, label_for);
    add(make_jump(label_for(probe.last)));
    for (const auto& [exit, label] : answers) {
      add(make_label(label));
      Known known{exit == leave::kNull ? Known::Kind::Folded : Known::Kind::Entry};
      if (exit >= leave::kFound) known.premise = &premise;
      if (exit >= leave::kFirstEntry)
        known = {Known::Kind::Copy, 0, probe.entries.at(exit - leave::kFirstEntry), &premise};
      write_answer(known, is_guarded);
    }
  }

  /// An entry that the map gives is one of the snapshot only if the guard still holds afterwards.
  void write_real_lookup(const Insn& call, const LookupPlan& lookup) {
    const SnapshotModel& premise = *lookup.premise;
    add(call);
    if (!lookup.assumes_uniform) return add(make_jump(exit_with(std::nullopt, false)));
    passage_.reliance.assumed_uniform.insert(at_);
    const Label assumed = exit_with(Known{Known::Kind::MaybeEntry, 0, 0, &premise}, !premise.is_frozen);
    if (!premise.is_frozen) add_fragment(plan_.guard, [&](Label) { return exit_with(std::nullopt, false); });
    add(make_jump(assumed));
  }

  void write_lookup(const LookupPlan& lookup) {
    const SnapshotModel& premise = *lookup.premise;
    const std::optional<Known> answer = known_answer(lookup);
    const bool was_guarded = belief_.is_guarded;
    const Insn call = folder_.step(at_);
    add_fragment(lookup.sampler);
    if (answer || lookup.probe) {
      const Label real = next_label_++;
      const auto fall_back = [&](Label) { return real; };
      require(!plan_.guard.empty() && lookup.site_guard.empty() != premise.is_written, "a guard is missing");
      if (!premise.is_frozen && !was_guarded) add_fragment(plan_.guard, fall_back);
      add_fragment(lookup.site_guard, fall_back);
      add_fragment(lookup.fallback_test, fall_back);
      const bool is_guarded = was_guarded || !premise.is_frozen;
      if (answer) {
        write_answer(*answer, is_guarded);
      } else {
        write_probe(*lookup.probe, premise, real, is_guarded);
      }
      (answer ? passage_.reliance.known_keys : passage_.reliance.probed).insert(at_);
      const auto is_fallback = [&](const Insn& insn) { return insn.has_target() && insn.label == real; };
      if (std::ranges::none_of(passage_.code, is_fallback)) return;
      add(make_label(real));
    }
    write_real_lookup(call, lookup);
  }

  const FunctionPlan& plan_;
  PrivateData& data_;
  ResidualBlock passage_;
  AbstractState belief_;
  ConstantFolder folder_;
  Position at_;
  Label next_label_ = 0;
};

}  // namespace

void Reliance::add(const Reliance& other) {
  const auto merge = [](auto& into, const auto& from) { into.insert(from.begin(), from.end()); };
  merge(known_keys, other.known_keys);
  merge(probed, other.probed);
  merge(assumed_uniform, other.assumed_uniform);
  merge(uniform, other.uniform);
  merge(folded_loads, other.folded_loads);
  merge(decided_branches, other.decided_branches);
}

ResidualBlock residual_block_from(const ProgramPoint& start, const FunctionPlan& plan, PrivateData& data) {
  return ResidualBlockWriter(start, plan, data).write();
}

}  // namespace bpftrim
