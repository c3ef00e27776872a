#include "proof/whole/execution/instructions.h"

#include <fmt/core.h>

#include <algorithm>

#include "bpf/loader_shapes.h"
#include "elf/attach_properties.h"

namespace bpftrim {
namespace {

constexpr std::size_t kCorePrefix = std::string_view("core:").size();

/// "task_struct.pid:exists", of "core:task_struct.pid:exists 1/4".
std::string record_name(const std::string& meaning) {
  return meaning.substr(kCorePrefix, meaning.find(' ') - kCorePrefix);
}

}  // namespace

Term Instructions::unset() { return paths_.inputs.unknown(paths_.inputs.source({.name = "an unset register"}), {}); }

void Instructions::enter() {
  const Function& function = paths_.setting.build->functions[paths_.setting.function];
  paths_.state.regs.fill(unset());
  set(kFramePointer, push_frame());
  // A caller may pass pointers into maps and globals, and an iterator gets them. Where the kernel notes how far a
  // buffer is accessed, this also keeps each access.
  if (!function.is_program || function.section.find("freplace") != std::string::npos ||
      ProgramProperty{ProgramProperty::Kind::KernelBuffer}.counts_in(function.section))
    paths_.state.counters[counter::kExposed] = Terms::kTrue;
  if (paths_.setting.hook() != Hook::Unknown) {
    set(1, memory_.context());
    return;
  }
  for (Reg reg = 1; reg <= kLastArgument; ++reg) set(reg, memory_.argument(reg));
}

void Instructions::clobber_arguments() {
  for (Reg reg = 1; reg <= kLastArgument; ++reg) set(reg, unset());
}

Term Instructions::overlap_on_stack(Term first, std::uint64_t first_size, Term second, std::uint64_t second_size) {
  return paths_.per_case({first, second}, [&](const TermList& leaves) {
    if (!d_.words().as_pointer(leaves[0]) || !d_.words().as_pointer(leaves[1])) return Terms::kFalse;
    const Destination a = memory_.locate(leaves[0]);
    const Destination b = memory_.locate(leaves[1]);
    if (!a.is(Region::Kind::Stack) || a.region != b.region) return Terms::kFalse;
    const Term reach = d_.plus(apply(Prim::Sub, a.offset, b.offset), first_size);
    return d_.choose(apply(Prim::ULt, reach, constant(first_size + second_size)), reach, Terms::kFalse);
  });
}

void Instructions::announce(std::size_t callee, RegSet arguments) {
  const Build& build = *paths_.setting.build;
  RunEvent event{.name = "a call of " + build.functions[callee].name,
                 .kind = RunEvent::Kind::Quiet,
                 .read_set = RunEvent::ReadSet::Everything};
  std::vector<std::pair<Term, std::uint64_t>> pointers;
  for (Reg reg = 0; const std::uint64_t size : build.linkage.functions[callee].pointee_sizes) {
    if ((arguments & reg_bit(++reg)) == 0) continue;
    const Term argument = get(reg);
    // What is written through one pointer may be read through another.
    if (size != 0) {
      for (const auto& [other, its_size] : pointers)
        event.arguments.push_back(overlap_on_stack(other, its_size, argument, size));
      pointers.emplace_back(argument, size);
    }
    // The stack is laid out freely, so there the bytes count, and not their place.
    const Term is_on_stack = d_.lift({argument}, [&](const TermList& leaf) {
      return constant(d_.words().as_pointer(leaf[0]) && memory_.locate(leaf[0]).is(Region::Kind::Stack) ? 1 : 0);
    });
    event.arguments.push_back(is_on_stack);
    event.arguments.push_back(d_.choose(is_on_stack, Terms::kFalse, argument));
    TermList bytes(std::min<std::uint64_t>(size, kStackSize), Terms::kFalse);
    paths_.when(is_on_stack, [&] {
      for (std::uint64_t i = 0; i < bytes.size(); ++i) {
        const Term byte = paths_.per_case(
            {argument}, [&](const TermList& leaf) { return memory_.read_byte(memory_.locate(leaf[0]), constant(i)); });
        bytes[i] = d_.choose(is_on_stack, byte, Terms::kFalse);
      }
    });
    std::ranges::copy(bytes, std::back_inserter(event.bytes));
  }
  paths_.raise(std::move(event));
}

void Instructions::allow_for_replacement(std::size_t callee, std::span<const Term> given) {
  const auto is_set = [&](const std::string& name) {
    const InputSource& flag = paths_.inputs.source({.name = name, .width = 1, .range = InputSource::Range::Usual});
    return d_.equal(paths_.inputs.read(flag), Terms::kTrue);
  };
  const std::string& name = paths_.setting.build->functions[callee].name;
  const Term is_replaced = is_set(name + " is replaced");
  const InputSource& output =
      paths_.inputs.source({.name = "output of what replaces " + name, .width = 8, .is_memory = true});
  std::set<const char*> epochs{counter::kKernel, counter::kShared};
  for (Reg reg = 0; const std::uint64_t size : paths_.setting.build->linkage.functions[callee].pointee_sizes) {
    paths_.per_case({given[++reg]}, [&](const TermList& leaf) {
      if (!d_.words().as_pointer(leaf[0])) return Terms::kFalse;
      const Destination to = memory_.locate(leaf[0]);
      if (to.is(Region::Kind::Context) || to.is(Region::Kind::Packet))
        epochs.insert({counter::kContext, counter::kPacket});
      if (!to.is(Region::Kind::Stack)) return Terms::kFalse;
      paths_.when(is_replaced, [&] {
        const Term call = paths_.count("what replaces " + name);
        memory_.fill(to, constant(size),
                     [&](Term distance) { return paths_.inputs.read(output, {call, constant(reg), distance}); });
      });
      return Terms::kFalse;
    });
  }
  // Memory that starts afresh may hold what it held, so one flag serves for all functions.
  paths_.when(is_set("a global function is replaced"), [&] {
    for (const char* epoch : epochs) paths_.bump(epoch);
  });
  const Term result = paths_.result_of({.name = "what replaces " + name, .range = InputSource::Range::Usual});
  set(0, d_.choose(is_replaced, result, paths_.state.regs[0]));
}

Term Instructions::get(Reg reg) {
  return paths_.state.regs[reg] = d_.specialized(paths_.state.guard, paths_.state.regs[reg]);
}

RefKind Instructions::reference_kind() const {
  return paths_.setting.build->functions[paths_.function].environment.reference(insn_.ref).kind;
}

Term Instructions::relocated(std::int64_t compiled) {
  const std::string name = record_name(target().name);
  int width = insn_.op == Op::LoadImm ? 64 : 32;
  if (name.find(':') == std::string::npos) width = 31;  // A field's offset.
  if (name.ends_with(":exists") || name.ends_with(":matches") || name.ends_with(":signed")) width = 1;
  const InputSource& source = paths_.inputs.source(
      {.name = fmt::format("{} in {} bits", target().name, width),
       .width = width,
       .usual = [usual = constant(compiled & (~std::uint64_t{0} >> (64 - width)))](const TermList&) { return usual; },
       .label = [name](const Numbers&) { return "CO-RE " + name; }});
  const Term value = paths_.inputs.read(source);
  return width == 32 ? sign_extend(d_, value, 4) : value;
}

Term Instructions::with_relocated_offset(Term address) {
  return insn_.ref == kNoRef ? address : apply(Prim::Add, d_.plus(address, -insn_.off), relocated(insn_.off));
}

bool Instructions::may_be_resized() const {
  return insn_.ref != kNoRef && (paths_.setting.build->linkage.fields_of_varying_size.contains(target().field) ||
                                 paths_.setting.other->linkage.fields_of_varying_size.contains(target().field));
}

Term Instructions::load(Term address, int /*size*/) {
  const std::string name = insn_.ref == kNoRef ? "" : record_name(target().name);
  const Term place = with_relocated_offset(address);
  const Term value = memory_.load(insn_, place, name.substr(name.rfind('.') + 1));
  if (!may_be_resized()) return value;
  const InputSource& resized =
      paths_.inputs.source({.name = fmt::format("a load of {} bytes from {}", insn_.size, target().name),
                            .range = InputSource::Range::Usual,
                            .usual = [](const TermList& at) { return at.back(); }});
  return paths_.inputs.read(resized, {paths_.count(counter::kKernel), place, d_.bounded(paths_.state.guard, value)});
}

void Instructions::store(Term address, int /*size*/, Term value) {
  if (may_be_resized()) {
    paths_.raise({.name = fmt::format("a store of {} bytes to {}", insn_.size, target().name),
                  .kind = RunEvent::Kind::Quiet,
                  .arguments = {value}});
  }
  memory_.store(insn_, with_relocated_offset(address), value);
}

bool Instructions::has_placeholder() const {
  const std::set<std::uint32_t>& words = paths_.setting.precautions->placeholders;
  return is_placeholder(insn_) &&
         (words.contains(insn_.imm) || (insn_.op == Op::LoadImm && words.contains(insn_.imm >> 32)));
}

Term Instructions::patched_placeholder() {
  const auto half = [&](std::uint32_t word) {
    if (!paths_.setting.precautions->placeholders.contains(word)) return constant(word);
    return paths_.inputs.read(
        paths_.inputs.source({.name = fmt::format("placeholder {:#x}", word),
                              .width = 32,
                              .range = InputSource::Range::Usual,
                              .usual = [usual = constant(word)](const TermList&) { return usual; }}));
  };
  if (insn_.op == Op::LoadImm)
    return apply(Prim::Or, apply(Prim::Shl, half(insn_.imm >> 32), constant(32)), half(insn_.imm));
  return insn_.size == 8 ? sign_extend(d_, half(insn_.imm), 4) : half(insn_.imm);
}

Term Instructions::operand() {
  if (has_placeholder()) return patched_placeholder();
  return insn_.op == Op::Alu && insn_.ref != kNoRef ? relocated(insn_.imm) : operand_of(*this, insn_);
}

Term Instructions::jumps(const Insn& branch) {
  insn_ = branch;
  return is_taken(d_, branch, get(branch.dst), operand());
}

Term Instructions::referenced_constant() {
  const Build& build = *paths_.setting.build;
  const auto named = [&](const std::string& name) { return paths_.inputs.read(paths_.inputs.source({.name = name})); };
  switch (reference_kind()) {
    case RefKind::Core: return relocated(insn_.imm);
    case RefKind::Map: {
      const MapDefinition& map = build.linkage.maps.at(target().name);
      const auto& others = paths_.setting.other->linkage.maps;
      const auto sizes = [](const MapDefinition& of) {
        const MapShape& shape = of.shape;
        return std::tuple(shape.type, shape.key_size, shape.value_size);
      };
      if (const auto other = others.find(target().name); other != others.end() && sizes(other->second) != sizes(map)) {
        return paths_.give_up(fmt::format("uses map {}, whose definition differs", target().name));
      }
      return memory_.base_of("map " + target().name, {.kind = Region::Kind::Map, .map = &map});
    }
    case RefKind::Global: {
      const auto [item, offset] = build.item_at(target(), insn_.imm);
      // The loader of infrared decoders writes a parameter's value in the place of its address.
      if (item != nullptr && build.functions[paths_.setting.function].section.starts_with("lirc_mode2")) {
        return named(fmt::format("{}+{}", item->identity, offset));
      }
      return item == nullptr ? paths_.give_up("takes an address outside its section")
                             : d_.plus(memory_.global(*item), offset);
    }
    case RefKind::Function: {
      // Callbacks are not run. They are the same only if their code is.
      const auto identity = build.identity(target().index);
      if (!identity) return paths_.give_up("passes a callback that is not understood");
      return paths_.inputs.unknown(paths_.inputs.source({.name = "callback " + *identity}), {});
    }
    // Loaders disagree on what an addend does here.
    default:
      return named(insn_.imm == 0 ? "symbol " + target().name : fmt::format("symbol {}{:+}", target().name, insn_.imm));
  }
}

void Instructions::run_unmasked_shift() {
  const Term value = get(insn_.dst);
  const Term count = get(insn_.src);
  const Term masked = compute(d_, insn_, value, count);
  const Term excess = apply(Prim::And, count, constant(std::uint64_t{8} * insn_.size));
  set(insn_.dst, masked);
  if (excess == Terms::kFalse) return;
  const Term is_powerpc = paths_.inputs.read(
      paths_.inputs.source({.name = "the JIT is that for PowerPC", .width = 1, .range = InputSource::Range::Usual}));
  const Term all_out = insn_.alu == Alu::Arsh ? compute(d_, insn_, value, constant(8 * insn_.size - 1)) : Terms::kFalse;
  set(insn_.dst, select(is_powerpc, select(excess, all_out, masked), masked));
}

void Instructions::run_atomic() {
  const Term address = with_relocated_offset(address_of(*this, insn_));
  const Term source = zero_extend(d_, get(insn_.src), insn_.size);
  const bool is_exchange = insn_.imm == atomic_op::kExchange || insn_.imm == atomic_op::kCompareExchange;
  const Term expected = insn_.imm == atomic_op::kCompareExchange ? zero_extend(d_, get(0), insn_.size) : Terms::kFalse;
  // Locks are made of exchanges and of tickets, so no access may cross one.
  const auto& fetches = paths_.setting.precautions->fetches.at(paths_.setting.is_old ? 0 : 1);
  const bool is_barrier = is_exchange || fetches.contains({paths_.function, paths_.slot});
  paths_.per_case({address}, [&](const TermList& leaf) {
    const Destination to = memory_.locate(leaf[0]);
    if (to.is(Region::Kind::Stack)) return Terms::kFalse;
    if (paths_.setting.allows_atomic_add && insn_.imm == atomic_op::kAdd && to.is(Region::Kind::Shared)) {
      const InputSource& atomics =
          paths_.inputs.source({.name = "an atomic add", .width = 0, .visibility = InputSource::Visibility::Retained});
      paths_.behaviour.log.write(paths_.state.guard, atomics, {leaf[0], constant(insn_.size)}, Terms::kTrue);
      return Terms::kFalse;
    }
    paths_.raise({.name = fmt::format("{} on {} bytes", kAtomicEvent, insn_.size),
                  .kind = is_exchange ? RunEvent::Kind::Obscure : RunEvent::Kind::Quiet,
                  .arguments = {constant(insn_.imm & ~atomic_op::kFetch), leaf[0], source, expected},
                  .surroundings = {constant(is_barrier ? 1 : 0)}});
    return Terms::kFalse;
  });
  execute(*this, insn_);
  if (is_barrier) paths_.bump(counter::kShared);
}

Term Instructions::load_packet(const Insn& insn) {
  const Term offset = sign_extend(d_, d_.plus(insn.src == kNoReg ? Terms::kFalse : get(insn.src), insn.imm), 4);
  const Term fails = calls_.is_beyond_packet("a packet load", offset, constant(insn.size));
  const Term value = paths_.per_case({apply(Prim::Add, memory_.packet(), offset), get(6)}, [&](const TermList& leaves) {
    const Destination from = memory_.locate(leaves[0]);
    const bool is_packet = from.is(Region::Kind::Packet);
    // A negative offset names the same bytes in another way.
    const bool may_alias = is_packet && paths_.behaviour.log.writes().contains(from.region->source);
    if (paths_.setting.hook() != Hook::SocketBuffer || leaves[1] != memory_.context() || may_alias) {
      return paths_.give_up("has a legacy packet load that is not modelled here");
    }
    return reverse_bytes(d_, memory_.word_of(memory_.read(from, insn.size)), insn.size);
  });
  clobber_arguments();
  set(0, d_.choose(fails, Terms::kFalse, value));
  return fails;
}

void Instructions::run(const Insn& insn) {
  insn_ = insn;
  if (insn.op == Op::Call && insn.callee != Callee::Register) {
    // A call without a prototype may run a callback that reads the stack.
    if (paths_.setting.precautions->reads_call_stack &&
        (helper_of(insn).has(Helper::kReadsCallStack) || prototype_of(insn) == nullptr)) {
      paths_.raise({.name = "the depth of the call stack",
                    .kind = RunEvent::Kind::Quiet,
                    .arguments = {constant(paths_.state.frames.size())}});
    }
    const bool is_helper = insn.callee == Callee::Helper && insn.ref == kNoRef;
    const Term result =
        is_helper
            ? calls_.call_helper(insn)
            : calls_.call_unknown(insn.ref == kNoRef ? fmt::format("kfunc {}:{}", insn.off, insn.imm) : target().name);
    clobber_arguments();
    set(0, result);
    if (!is_helper) set(2, paths_.result_of({.name = "kfuncs in r2"}));
  } else if (insn.op == Op::Atomic) {
    run_atomic();
  } else if (insn.op == Op::LoadImm && has_placeholder()) {
    set(insn.dst, patched_placeholder());
  } else if (insn.op == Op::Store && has_placeholder()) {
    store(address_of(*this, insn), insn.size, patched_placeholder());
  } else if (insn.op == Op::Alu && is_shift(insn.alu) && insn.src != kNoReg &&
             paths_.setting.precautions->masks_shifts) {
    run_unmasked_shift();
  } else if (insn.op == Op::LoadImm && insn.ref != kNoRef) {
    set(insn.dst, referenced_constant());
  } else if (insn.op == Op::Alu) {
    // A move must not look at the dead value that it overwrites.
    const Term source = operand();
    set(insn.dst, compute(d_, insn, is_move(insn.alu) ? Terms::kFalse : get(insn.dst), source));
  } else if (!execute(*this, insn)) {
    paths_.give_up("has an instruction that is not modelled: an arena cast, may_goto or an indirect call");
  }
}

}  // namespace bpftrim
