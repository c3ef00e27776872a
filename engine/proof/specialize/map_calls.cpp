#include <linux/bpf.h>

#include <algorithm>
#include <ranges>

#include "elf/file/byte_access.h"
#include "proof/specialize/block_writer.h"

// The rules for calls of a map's helpers:
//
//   compiled:  call lookup            result:  unless the selector names this map, try the next  if several reach it
//                                              clear the guard of the key's entry                if it may be written
//                                              sampler
//                                              unless the guard holds, goto real                 once between calls
//                                              unless the site guard holds, goto real            if programs write it
//                                              probe: goto real, or set r0
//                                              unless the entry's guard holds, goto real         if it has one
//                                              go on
//                                        real: call lookup

namespace bpftrim {

Label ResidualBlockWriter::exit_after_call() {
  AbstractState after = state_;
  if (chosen_) after.known[{0}] = *chosen_;
  return exit_to(at_ + 1, std::move(after));
}

void ResidualBlockWriter::write_map_call() {
  std::vector<MapCase> cases;
  for (auto [entry, end] = plan_.lookups.equal_range(at_); entry != end; ++entry)
    cases.push_back({entry->second.model, &entry->second, nullptr, known_answer(entry->second)});
  for (auto [entry, end] = plan_.writes.equal_range(at_); entry != end; ++entry) {
    const auto known = std::ranges::find(cases, entry->second.model, &MapCase::model);
    (known == cases.end() ? cases.emplace_back(MapCase{entry->second.model}) : *known).write = &entry->second;
  }
  const bool was_guarded = state_.is_guarded;
  const bool is_told = is_selected(1);
  const Insn call = constant_folder_.step(at_);
  const MapCase& first = cases.front();
  if ((first.lookup != nullptr ? first.lookup->arguments : first.write->arguments).map != kNoRef)
    return write_case(first, call, was_guarded);

  const Label other_map = next_label_++;
  if (is_told) {
    residual_.reliance.selected.insert(at_);
    load_map_number();
    for (const MapCase& each : cases) {
      const Label next = next_label_++;
      add(make_branch(Cond::Ne, 8, 0, imm_operand(number_of(*each.model->use)), next));
      write_case(each, call, was_guarded);
      add(make_label(next));
    }
    if (plan_.writes.contains(at_)) add(make_branch(Cond::Ne, 8, 0, imm_operand(0), other_map));
  }
  for (const MapCase& each : cases) {
    if (each.write != nullptr) add_fragment(each.write->clearing);
  }
  add({make_label(other_map), call, make_jump(exit_after_call())});
}

void ResidualBlockWriter::write_case(const MapCase& each, const Insn& call, bool was_guarded) {
  if (each.write != nullptr) write_guard_clearing(*each.write, call);
  if (each.lookup != nullptr) return write_lookup(each, call, was_guarded);
  if (each.model->needs_marks && call == make_helper_call(BPF_FUNC_map_update_elem)) {
    write_counted_insertion(*each.model, call);
  } else {
    add(call);
  }
  add(make_jump(exit_after_call()));
}

std::optional<Known> ResidualBlockWriter::known_answer(const LookupPlan& lookup) {
  const SnapshotModel& model = *lookup.model;
  const LookupArguments& arguments = lookup.arguments;
  if (!lookup.answers_known_keys || model.is_partial || !arguments.key_in_frame || arguments.outer_key_size != 0)
    return std::nullopt;
  const std::optional<Bytes> key = constant_folder_.frame_bytes(*arguments.key_in_frame, arguments.key_size);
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

void ResidualBlockWriter::write_lookup(const MapCase& each, const Insn& call, bool was_guarded) {
  const LookupPlan& lookup = *each.lookup;
  const SnapshotModel& model = *each.model;
  add_fragment(lookup.sampler);
  if (each.answer || lookup.probe) {
    const Label real = next_label_++;
    const auto fall_back = [&](Label) { return real; };
    if (!model.is_frozen && !was_guarded) add_fragment(plan_.guard, fall_back);
    add_fragment(lookup.site_guard, fall_back);
    add_fragment(lookup.fallback_test, fall_back);
    const bool is_guarded = was_guarded || !model.is_frozen;
    if (each.answer) {
      write_answer(*each.answer, is_guarded);
    } else {
      write_probe(lookup, call, real, is_guarded);
    }
    (each.answer ? residual_.reliance.known_keys : residual_.reliance.probed).emplace(at_, &model);
    const auto is_fallback = [&](const Insn& insn) { return insn.has_target() && insn.label == real; };
    if (std::ranges::none_of(residual_.code, is_fallback)) return;
    add(make_label(real));
  }
  write_real_lookup(call, lookup);
}

void ResidualBlockWriter::write_probe(const LookupPlan& lookup, const Insn& call, Label real, bool is_guarded) {
  const Probe& probe = lookup.probe.value();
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
    if (exit >= leave::kFound) known.model = lookup.model;
    if (exit >= leave::kFirstEntry)
      known = {Known::Kind::Copy, 0, probe.entries.at(exit - leave::kFirstEntry), lookup.model};
    if (exit == leave::kFound && data_.guards_of(*lookup.model) != nullptr) write_guard_test(*lookup.model, call, real);
    write_answer(known, is_guarded, &lookup);
  }
}

void ResidualBlockWriter::write_answer(const Known& answer, bool is_guarded, const LookupPlan* lookup) {
  if (answer.kind == Known::Kind::Folded) add(make_constant(0, 0));
  if (answer.kind == Known::Kind::Copy)
    add({make_address(0, kTablesRef), make_alu(Alu::Add, 8, 0, imm_operand(answer.base))});
  AbstractState after = state_;
  after.is_guarded = is_guarded;
  after.known[{0}] = answer;
  // A verifier must not see a way from the copy to a store.
  if (lookup != nullptr && answer.model != nullptr && lookup->read_only_keys && lookup->arguments.key_in_frame)
    assume_key(after, *lookup->arguments.key_in_frame, *lookup->read_only_keys, lookup->arguments.outer_key_size);
  add(make_jump(exit_to(at_ + 1, std::move(after))));
}

// An entry that the map gives is one of the snapshot only if the guard still holds afterwards.
void ResidualBlockWriter::write_real_lookup(const Insn& call, const LookupPlan& lookup) {
  const SnapshotModel& model = *lookup.model;
  add(call);
  if (!lookup.assumes_uniform) return add(make_jump(exit_after_call()));
  residual_.reliance.assumed_uniform.emplace(at_, &model);
  AbstractState after = state_;
  after.is_guarded = !model.is_frozen;
  after.known[{0}] = {Known::Kind::MaybeEntry, 0, 0, &model};
  const Label assumed = exit_to(at_ + 1, std::move(after));
  if (!model.is_frozen) add_fragment(plan_.guard, [&](Label) { return exit_after_call(); });
  add(make_jump(assumed));
}

}  // namespace bpftrim
