#include "proof/specialize/rules.h"

#include <algorithm>
#include <functional>

#include "elf/file/byte_access.h"
#include "proof/checking.h"
#include "proof/specialize/constant_folder.h"

// The rules of partial evaluation. The result runs in step with the compiled function. At each program point the two
// have the same registers, stack and memory, with two exceptions: the result has private state, and it may point to a
// copy of a value where the other points to the value, which no use tells apart (map_use.cpp). A residual block keeps
// that relation:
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

/// Appends a fragment or a residual block. Its own labels get numbers from `next_label` on, and its exits what `exit`
/// says.
void splice(Code& code, CodeView part, Label& next_label, const std::function<Label(Label)>& exit) {
  std::map<Label, Label> renamed;
  for (Insn insn : part) {
    if (insn.op == Op::Label || insn.has_target()) {
      const auto [entry, is_new] = renamed.try_emplace(insn.label);
      if (is_new) entry->second = insn.label >= leave::kNext ? exit(insn.label) : next_label++;
      insn.label = entry->second;
    }
    code.push_back(insn);
  }
}

class ResidualBlockWriter {
 public:
  ResidualBlockWriter(const ProgramPoint& start, const FunctionPlan& plan, PrivateData& data)
      : plan_(plan),
        data_(data),
        state_(start.state),
        constant_folder_(plan, data.tables(), state_, residual_.reliance),
        at_(start.at) {}

  ResidualBlock write() && {
    const TypedCode& code = *plan_.code;
    const Block& block = code.graph()[code.graph().block_at(at_)];
    for (at_ = std::max(at_, block.body); at_ < block.end; ++at_) {
      const std::size_t begin = residual_.code.size();
      const bool goes_on = write_step(code[at_]);
      for (std::size_t i = begin; i < residual_.code.size(); ++i) residual_.code[i].origin = code[at_].origin;
      if (!goes_on) return std::move(residual_);
    }
    add(make_jump(exit_to(block.end, state_)));
    return std::move(residual_);
  }

 private:
  void add(const Insn& insn) { residual_.code.push_back(insn); }

  Label exit_to(Position at, AbstractState state) {
    residual_.exits.push_back({at, std::move(state)});
    return leave::kNext + residual_.exits.size() - 1;
  }

  /// Appends a fragment, after which control falls through. `other` names its other exits.
  void add_fragment(CodeView fragment, const std::function<Label(Label)>& other = {}) {
    if (fragment.empty()) return;
    const Label next = next_label_++;
    splice(residual_.code, fragment, next_label_,
           [&](Label exit) { return exit == leave::kNext ? next : other(exit); });
    add(make_label(next));
  }

  /// Returns false at the end of the residual block.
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
    add(constant_folder_.step(at_));
    return insn.op != Op::Exit;
  }

  void write_jump(Insn insn) {
    const FlowGraph& graph = plan_.code->graph();
    const Position target = graph[graph.block_named(insn.label)].begin;
    const std::optional<bool> taken = insn.op == Op::Jump ? std::optional(true) : constant_folder_.decide(insn);
    if (taken && insn.op != Op::Jump) {
      residual_.reliance.decided_branches.insert(at_);
      // The branch may have been all that told an old verifier of a number that went through the stack.
      for (const Reg reg : {insn.dst, insn.src}) {
        const Known* known = reg == kNoReg ? nullptr : state_.find({reg});
        if (known != nullptr && known->kind == Known::Kind::Number) add(make_constant(reg, known->value));
      }
    }
    const Label straight = exit_to(taken == true ? target : at_ + 1, state_);
    if (!taken) {
      insn.label = exit_to(target, state_);
      add(insn);
    }
    add(make_jump(straight));
  }

  /// The program point after the lookup.
  Label exit_with(std::optional<Known> result, bool is_guarded) {
    AbstractState after = state_;
    after.is_guarded = is_guarded;
    if (result) after.known[{0}] = *result;
    return exit_to(at_ + 1, std::move(after));
  }

  /// What the snapshot gives for a key that is a constant, if it may answer.
  std::optional<Known> known_answer(const LookupPlan& lookup) {
    const SnapshotModel& model = *lookup.model;
    if (!lookup.answers_known_keys || model.is_written || !lookup.arguments.key_in_frame) return std::nullopt;
    const std::optional<Bytes> key =
        constant_folder_.frame_bytes(*lookup.arguments.key_in_frame, lookup.arguments.key_size);
    if (!key) return std::nullopt;
    const Bytes* value = nullptr;
    if (model.is_lpm()) {
      const auto length = read_at<std::uint32_t>(*key, 0);
      if (length > model.longest_prefix()) return std::nullopt;
      value = model.lookups(length).find(*key);
    } else if (const auto entry = model.entries.find(*key); entry != model.entries.end()) {
      value = &entry->second;
    }
    if (value == nullptr) return Known{Known::Kind::Folded};
    if (!model.has_values || model.needs_marks) return std::nullopt;
    return Known{Known::Kind::Copy, 0, data_.intern(*value), &model};
  }

  void write_answer(const Known& answer, bool is_guarded) {
    if (answer.kind == Known::Kind::Folded) add(make_constant(0, 0));
    if (answer.kind == Known::Kind::Copy) {
      add(make_address(0, kTablesRef));
      add(make_alu(Alu::Add, 8, 0, imm_operand(answer.base)));
    }
    add(make_jump(exit_with(answer, is_guarded)));
  }

  void write_probe(const Probe& probe, const SnapshotModel& model, Label real, bool is_guarded) {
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
      if (exit >= leave::kFound) known.model = &model;
      if (exit >= leave::kFirstEntry)
        known = {Known::Kind::Copy, 0, probe.entries.at(exit - leave::kFirstEntry), &model};
      write_answer(known, is_guarded);
    }
  }

  /// An entry that the map gives is one of the snapshot only if the guard still holds afterwards.
  void write_real_lookup(const Insn& call, const LookupPlan& lookup) {
    const SnapshotModel& model = *lookup.model;
    add(call);
    if (!lookup.assumes_uniform) return add(make_jump(exit_with(std::nullopt, false)));
    residual_.reliance.assumed_uniform.insert(at_);
    const Label assumed = exit_with(Known{Known::Kind::MaybeEntry, 0, 0, &model}, !model.is_frozen);
    if (!model.is_frozen) add_fragment(plan_.guard, [&](Label) { return exit_with(std::nullopt, false); });
    add(make_jump(assumed));
  }

  void write_lookup(const LookupPlan& lookup) {
    const SnapshotModel& model = *lookup.model;
    const std::optional<Known> answer = known_answer(lookup);
    const bool was_guarded = state_.is_guarded;
    const Insn call = constant_folder_.step(at_);
    add_fragment(lookup.sampler);
    if (answer || lookup.probe) {
      const Label real = next_label_++;
      const auto fall_back = [&](Label) { return real; };
      if (!model.is_frozen && !was_guarded) add_fragment(plan_.guard, fall_back);
      add_fragment(lookup.site_guard, fall_back);
      add_fragment(lookup.fallback_test, fall_back);
      const bool is_guarded = was_guarded || !model.is_frozen;
      if (answer) {
        write_answer(*answer, is_guarded);
      } else {
        write_probe(*lookup.probe, model, real, is_guarded);
      }
      (answer ? residual_.reliance.known_keys : residual_.reliance.probed).insert(at_);
      const auto is_fallback = [&](const Insn& insn) { return insn.has_target() && insn.label == real; };
      if (std::ranges::none_of(residual_.code, is_fallback)) return;
      add(make_label(real));
    }
    write_real_lookup(call, lookup);
  }

  const FunctionPlan& plan_;
  PrivateData& data_;
  ResidualBlock residual_;
  AbstractState state_;
  ConstantFolder constant_folder_;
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

UnfoldedFunction check_unfolding(const Unfolding& unfolding, const FunctionPlan& plan, PrivateData& data) {
  const std::vector<Unfolding::Node>& nodes = unfolding.nodes;
  require(!nodes.empty() && nodes[0].point.at == 0 && AbstractState().entails(nodes[0].point.state),
          "the entry assumes something");
  UnfoldedFunction result;
  auto next_label = static_cast<Label>(nodes.size());
  for (std::size_t index = 0; index < nodes.size(); ++index) {
    const Unfolding::Node& node = nodes[index];
    const ResidualBlock residual = residual_block_from(node.point, plan, data);
    require(residual.exits.size() == node.next.size(), "a residual block has other exits than claimed");
    for (std::size_t i = 0; i < node.next.size(); ++i) {
      require(node.next[i] < nodes.size() && nodes[node.next[i]].point.at == residual.exits[i].at,
              "a residual block leads to another place");
      require(residual.exits[i].state.entails(nodes[node.next[i]].point.state), "an abstract state is not established");
    }
    result.code.push_back(make_label(index));
    splice(result.code, residual.code, next_label, [&](Label exit) { return node.next.at(exit - leave::kNext); });
    result.reliance.add(residual.reliance);
  }
  return result;
}

}  // namespace bpftrim
