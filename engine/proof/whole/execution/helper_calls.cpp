#include "proof/whole/execution/helper_calls.h"

#include <fmt/core.h>
#include <linux/bpf.h>

#include <algorithm>

#include "proof/whole/execution/map_model.h"

namespace bpftrim {
namespace {

using Kind = Region::Kind;
using Effect = Helper::Effect;
/// A longer buffer is compared at one arbitrary byte, like one of unknown size.
constexpr std::uint64_t kLongestListed = 1024, kLongestInWitness = 1U << 20U;

/// A prototype allows more than a helper ever gives. An input that is to show a fault may rest only on its zeros.
InputSource::Range range_of_answers(const RunSetting& setting) {
  return setting.notes_overruns ? InputSource::Range::Usual : InputSource::Range::Any;
}

}  // namespace

Term HelperCalls::call_unknown(const std::string& name) {
  const TermList registers(paths_.state.regs.begin() + 1, paths_.state.regs.begin() + 1 + kLastArgument);
  for (const Term argument : registers) {
    const Term is_stack = d_.lift({d_.within(paths_.state.guard, argument)}, [&](const TermList& leaf) {
      if (!d_.words().holds_address(leaf[0])) return Terms::kFalse;
      return d_.constant(!d_.words().as_pointer(leaf[0]) || memory_.locate(leaf[0]).is(Kind::Stack) ? 1 : 0);
    });
    paths_.when(is_stack, [&] { paths_.assign(paths_.state.counters[counter::kEscaped], Terms::kTrue); });
  }
  paths_.raise_barrier({.name = name, .surroundings = registers});
  paths_.assign(paths_.state.counters[counter::kExposed], Terms::kTrue);
  return paths_.result_of({.name = name, .range = range_of_answers(paths_.setting)});
}

Term HelperCalls::call_helper(const Insn& insn) {
  Call call{insn.imm, helper_name(insn.imm), helper_of(insn)};
  const Prototype& prototype = call.helper.prototype;
  call.arguments.assign(paths_.state.regs.begin(), paths_.state.regs.begin() + 1 + kLastArgument);
  // Whatever decides what the call touches is split into cases. Plain numbers stay as they are.
  std::vector<Reg> split;
  TermList deciding{paths_.count(counter::kEscaped), memory_.is_exposed()};
  const Reg last = prototype.is_known ? prototype.last_register() : Reg{2};
  for (Reg reg = 1; reg <= last; ++reg) {
    Term& value = call.arguments[reg] = d_.bounded(paths_.state.guard, call.arguments[reg]);
    const Argument argument = prototype.is_known ? prototype.argument(reg) : Argument::Reads;
    if ((prototype.narrow & reg_bit(reg)) != 0 || argument == Argument::Size) value = zero_extend(d_, value, 4);
    const bool holds_address =
        std::ranges::any_of(d_.leaves_of(value), [&](Term leaf) { return d_.words().holds_address(leaf); });
    if (argument == Argument::Plain && !holds_address && call.id != BPF_FUNC_map_update_elem) continue;
    split.push_back(reg);
    deciding.push_back(value);
  }
  return paths_.per_case(deciding, [&](const TermList& leaves) {
    for (std::size_t i = 0; i < split.size(); ++i) call.arguments[split[i]] = leaves[i + 2];
    const bool has_escaped = leaves[0] != Terms::kFalse;
    return has_escaped ? call_without_model(call) : dispatch(call);
  });
}

void HelperCalls::note_blind_change(const Call& call) {
  if (!call.helper.has(Helper::kUpdatesMap)) return;
  const Destination map = memory_.locate(call.arguments[1]);
  ElementReuse::note_blind_change(paths_, map.is(Kind::Map) ? map.region->map : nullptr);
}

Term HelperCalls::call_without_model(const Call& call) {
  note_blind_change(call);
  return call_unknown(call.name);
}

bool HelperCalls::has_plain_arguments(const Call& call) {
  for (Reg reg = 1; reg <= call.helper.prototype.last_register(); ++reg) {
    const Argument argument = call.helper.prototype.argument(reg);
    const Destination to = memory_.locate(call.arguments[reg]);
    const bool is_empty = is_sized_buffer(argument) && call.arguments[reg + 1] == Terms::kFalse;
    if (is_sized_buffer(argument) || argument == Argument::Key || argument == Argument::Value) {
      if (!is_empty && !memory_.is_plain(to, argument == Argument::Fills || argument == Argument::Updates))
        return false;
    } else if (argument != Argument::Address && (to.is(Kind::Stack) || to.is(Kind::Packet))) {
      return false;
    }
  }
  return true;
}

Term HelperCalls::dispatch(const Call& call) {
  if (paths_.setting.precautions->traces(call.name)) return call_without_model(call);
  std::optional<Term> result;
  if (call.id == BPF_FUNC_trace_printk) result = print(call.arguments);
  if (result) return *result;
  if (!call.helper.prototype.is_known || !has_plain_arguments(call)) return call_without_model(call);
  switch (call.id) {
    case BPF_FUNC_map_lookup_elem:
    case BPF_FUNC_map_update_elem:
    case BPF_FUNC_map_delete_elem: result = call_on_map(call); return result ? *result : call_without_model(call);
    case BPF_FUNC_probe_read:
    case BPF_FUNC_probe_read_kernel:
    case BPF_FUNC_probe_read_user: result = read_memory(call); break;
    case BPF_FUNC_skb_load_bytes: result = load_packet_bytes(call); break;
    case BPF_FUNC_ringbuf_reserve: return reserve_record(call);
    case BPF_FUNC_ringbuf_discard: paths_.behaviour.is_overapproximate = true; break;
    case BPF_FUNC_tail_call:
      if (paths_.state.frames.size() > 1) return paths_.give_up("makes a tail call from a subprogram");
      break;
    default: break;
  }
  return result ? *result : call_by_prototype(call);
}

void HelperCalls::add_buffer(RunEvent& event, const Destination& from, Term size) {
  const auto known = d_.value_of(size);
  if (known && *known <= (paths_.inputs.is_concrete() ? kLongestInWitness : kLongestListed)) {
    const TermList bytes = memory_.read(from, *known);
    event.bytes.insert(event.bytes.end(), bytes.begin(), bytes.end());
    memory_.publish(bytes);
    return;
  }
  memory_.prepare_access(from, size);
  const Term anywhere = any_offset(paths_.inputs);
  event.bytes.push_back(
      d_.choose(d_.apply(Prim::ULt, anywhere, size), memory_.read_byte(from, anywhere), Terms::kFalse));
}

void HelperCalls::add_pointer(const Call& call, RunEvent& event, Term pointer) {
  const Destination to = memory_.locate(pointer);
  event.arguments.push_back(pointer);
  if (call.helper.has(Helper::kLocks) || to.is(Kind::Shared)) paths_.bump(counter::kShared);
  if (!to.is(Kind::Context) || paths_.setting.hook() == Hook::Numbers) return;
  if (call.helper.effect != Effect::Acts) {
    event.read_set = RunEvent::ReadSet::Packet;
    return;
  }
  paths_.bump(counter::kContext);
  paths_.bump(counter::kPacket);
}

bool HelperCalls::is_short_output(const Call& call, Reg reg) {
  return (call.helper.prototype.outputs & reg_bit(reg)) != 0 &&
         d_.value_of(call.arguments[reg + 1]).value_or(UINT64_MAX) <= kLongestListed;
}

void HelperCalls::write_buffer(const Call& call, Reg reg) {
  const auto numbered = [&](const std::string& what) {
    return [what, name = call.name](const Numbers& at) { return fmt::format("{} {} of {}", what, at[0] + 1, name); };
  };
  const InputSource& output = paths_.inputs.source({.name = "output of " + call.name,
                                                    .width = 8,
                                                    .range = range_of_answers(paths_.setting),
                                                    .is_memory = true,
                                                    .label = numbered("output")});
  const InputSource& skipped =
      paths_.inputs.source({.name = "bytes skipped by " + call.name, .width = 1, .range = InputSource::Range::Usual});
  const Destination to = memory_.locate(call.arguments[reg]);
  const Term size = call.arguments[reg + 1];
  const Term number = paths_.count(call.name);
  // What it leaves unwritten keeps its value. Of a long buffer, that is not followed, and the buffer is an operand.
  const TermList before = is_short_output(call, reg) ? memory_.read(to, d_.value_of(size).value_or(0)) : TermList{};
  memory_.fill(to, size, [&output, &skipped, number, before, inputs = &paths_.inputs, d = &d_](Term distance) {
    const Term written = inputs->read(output, {number, distance});
    if (before.empty()) return written;
    return d->element(inputs->read(skipped, {number, distance}), {written, d->element(distance, before)});
  });
}

Term HelperCalls::answer(const Call& call) {
  const Returns returns = call.helper.prototype.returns;
  InputSource source{.name = call.name, .width = returns == Returns::HalfWord ? 32 : 64};
  if (returns != Returns::Length && call.id != BPF_FUNC_get_prandom_u32)
    source.range = range_of_answers(paths_.setting);
  if (returns == Returns::Status) source.range = InputSource::Range::Status;
  if (call.helper.effect != Effect::Fixed) return paths_.result_of(std::move(source));
  source.name = "result of " + call.name;
  return paths_.inputs.read(paths_.inputs.source(std::move(source)));
}

Term HelperCalls::call_by_prototype(const Call& call) {
  if (call.helper.effect == Effect::Fixed) return answer(call);
  RunEvent event{.name = call.name,
                 .kind = call.helper.effect == Effect::Asks ? RunEvent::Kind::Quiet : RunEvent::Kind::Effect};
  TermList pointers;
  for (Reg reg = 1; reg <= call.helper.prototype.last_register(); ++reg) {
    const Argument argument = call.helper.prototype.argument(reg);
    const Term value = call.arguments[reg];
    if (argument == Argument::Address &&
        (memory_.locate(value).region != nullptr || memory_.is_exposed() != Terms::kFalse)) {
      return call_without_model(call);
    }
    if (!is_sized_buffer(argument)) {
      pointers.push_back(value);
      continue;
    }
    if (argument != Argument::Fills && !is_short_output(call, reg))
      add_buffer(event, memory_.locate(value), call.arguments[reg + 1]);
  }
  for (const Term pointer : pointers) add_pointer(call, event, pointer);
  if (call.id == BPF_FUNC_tail_call) event.read_set = RunEvent::ReadSet::Everything;
  paths_.raise(std::move(event));
  using Reentry = Helper::Reentry;
  const Reentry reentry = call.helper.reentry;
  if (reentry == Reentry::Any || (reentry == Reentry::Tracers && !paths_.setting.precautions->tracers.empty()))
    paths_.bump(counter::kShared);
  for (Reg reg = 1; reg <= call.helper.prototype.last_register(); ++reg) {
    const Argument argument = call.helper.prototype.argument(reg);
    if (argument == Argument::Fills || argument == Argument::Updates) write_buffer(call, reg);
  }
  const Term result = answer(call);
  const Prototype& prototype = call.helper.prototype;
  if (paths_.setting.notes_overruns && prototype.returns == Returns::Length) {
    paths_.give_up("gets a length that the helper cannot give",
                   d_.negate(is_length(d_, result, call.arguments[prototype.size_register()])));
  }
  return result;
}

}  // namespace bpftrim
