// Calls and returns on one path.

#include <linux/bpf.h>

#include <algorithm>
#include <array>

#include "analysis/verifier/walk/path_machine.h"
#include "bpf/kernel_cast.h"

namespace bpftrim {
namespace {

constexpr std::size_t kMostFrames = 8;
constexpr std::int64_t kLeastErrorNumber = -4095;
/// Most programs that are neither on packets nor tracers must return one of a few small numbers.
constexpr std::uint64_t kLargestVerdict = 3;

/// The register that has the largest number which the helper returns.
std::optional<Reg> bound_of_result(const Insn& call) {
  switch (helper_of(call).id) {
    case BPF_FUNC_probe_read_str:
    case BPF_FUNC_probe_read_kernel_str:
    case BPF_FUNC_probe_read_user_str: return 2;
    case BPF_FUNC_get_stack:
    case BPF_FUNC_get_task_stack: return 3;
    default: return std::nullopt;
  }
}

}  // namespace

void PathMachine::push_frame(std::size_t function) {
  const PathFrame frame{static_cast<std::uint32_t>(state.places.size()),
                        static_cast<std::uint32_t>(flat_.slots[function]), state.line};
  state.frames.push_back(frame);
  state.places.resize(frame.first_place + kRegisterCount + frame.slots);
  for (std::size_t place = frame.first_place; place < std::min(state.places.size(), kUntraceable); ++place) {
    state.written[place] = true;
    state.unallocated[place] = place >= frame.first_place + kRegisterCount;
  }
  peek(kFramePointer) = {.target = static_cast<std::int32_t>(state.frames.size() - 1), .kind = Kind::Stack};
  state.line = flat_.entries[function];
}

void PathMachine::start(std::size_t function) {
  state = {};
  push_frame(function);
  peek(1) = {.kind = Kind::Context};
  const std::vector<std::uint64_t>& sizes = program_.functions[function].pointee_sizes;
  for (Reg reg = 1; function != 0 && reg <= std::min<std::size_t>(kLastArgument, sizes.size()); ++reg) {
    peek(reg) = sizes[reg - 1] == 0 ? PathValue::number(ScalarTable::kUnknown)
                                    : PathValue{.id = ++last_id_, .kind = Kind::Other, .may_be_null = true};
  }
}

/// Before 6.5, a verifier traces no number across a call or a return.
void PathMachine::lose_trace() {
  if (traces_calls_) return;
  for (PathValue& value : state.places) value.sources[kUntraceable] = true;
}

void PathMachine::clobber_arguments() {
  for (Reg reg = 0; reg <= kLastArgument; ++reg) write(reg, {});
}

void PathMachine::enter(const Insn& insn) {
  const RegSet arguments = arguments_of(insn, *function().environment);
  std::array<PathValue, kLastArgument + 1> passed;
  for (Reg reg = 1; reg <= kLastArgument; ++reg) {
    if ((arguments & reg_bit(reg)) != 0) passed.at(reg) = read(reg);
  }
  clobber_arguments();
  push_frame(flat_.lines[line().target].function);
  for (Reg reg = 1; reg <= kLastArgument; ++reg) peek(reg) = passed.at(reg);
  lose_trace();
}

/// It is walked once. Of its arguments, the model knows only a context on the stack, which it gets in each.
void PathMachine::enter_callback(std::uint32_t first_line) {
  PathValue context = PathValue::number(ScalarTable::kUnknown);
  for (Reg reg = 1; reg <= kLastArgument; ++reg) {
    if (peek(reg).kind == Kind::Stack) context = peek(reg);
  }
  const bool is_loop = line().insn->imm == BPF_FUNC_loop;
  clobber_arguments();
  push_frame(flat_.lines[first_line].function);
  for (Reg reg = 1; reg <= kLastArgument; ++reg)
    peek(reg) = is_loop && reg == 1 ? PathValue::number(scalars_.of_size(4)) : context;
  lose_trace();
}

PathMachine::Next PathMachine::leave() {
  PathValue result = read(0);
  const PathFrame frame = state.frames.back();
  if (state.frames.size() == 1) {
    if (function().environment->hook == Hook::Other && scalars_[result.scalar].umax > kLargestVerdict) doubt();
    return Next::End;
  }
  state.frames.pop_back();
  state.places.resize(frame.first_place);
  state.line = frame.call;
  write(0, line().insn->callee == Callee::Helper ? PathValue::number(ScalarTable::kUnknown) : result);
  lose_trace();
  ++state.line;
  return Next::Line;
}

void PathMachine::pass_arguments(const Prototype& prototype) {
  const MapShape map = peek(1).kind == Kind::Map ? program_.maps[peek(1).target].shape : MapShape{};
  for (Reg reg = 1; reg <= prototype.last_register(); ++reg) {
    const PathValue value = read(reg);
    const Argument argument = prototype.argument(reg);
    const bool is_constant = value.is_number() && scalars_[value.scalar].is_constant();
    if (argument == Argument::Size || (argument == Argument::Checked && is_constant)) state.rely_on(value);
    if (argument == Argument::Map && value.kind != Kind::Map) doubt();
    if ((prototype.nullable & reg_bit(reg)) != 0 && value.is_number() && value.scalar != ScalarTable::kZero) doubt();
    if (argument == Argument::Key) use_buffer(value, 0, map.key_size == 0 ? 4 : map.key_size, true);
    if (argument == Argument::Value) use_buffer(value, 0, map.value_size, true);
    if (!is_sized_buffer(argument)) continue;
    const bool is_output = argument == Argument::Fills || (prototype.outputs & reg_bit(reg)) != 0;
    use_buffer(value, 0, scalars_[peek(reg + 1).scalar].umax, !is_output);
  }
}

/// Without a prototype, a pointer into the stack is taken for a buffer, and a constant after a pointer for its size.
void PathMachine::pass_any_arguments(RegSet arguments) {
  for (Reg reg = 1; reg <= kLastArgument; ++reg) {
    if ((arguments & reg_bit(reg)) == 0 || peek(reg).kind == Kind::Unset) continue;
    const PathValue value = read(reg);
    if (value.kind != Kind::Stack && value.kind != Kind::Value) continue;
    const PathValue& next = peek(reg + 1);
    const bool has_size = reg < kLastArgument && next.is_number() && scalars_[next.scalar].is_constant();
    if (has_size) state.rely_on(next);
    if (value.kind == Kind::Stack && value.offset < 0)
      use_buffer(value, 0, std::min<std::uint64_t>(has_size ? scalars_[next.scalar].umax : 8, -value.offset), true);
  }
}

PathValue PathMachine::returned_by(const Insn& insn) {
  const Prototype* prototype = prototype_of(insn);
  PathValue pointer{.id = ++last_id_, .kind = Kind::Other, .may_be_null = true};
  if (const auto bound = bound_of_result(insn); bound && scalars_[peek(*bound).scalar].smin >= 0) {
    const Number range{.smin = kLeastErrorNumber, .smax = scalars_[peek(*bound).scalar].smax};
    return PathValue::number(scalars_.id_of(Scalar::of(range)));
  }
  if (cast_part_of(insn, *function().environment)) return {.kind = Kind::Other};
  if (line().is_open_loop) return pointer;
  if (prototype == nullptr || prototype->returns >= Returns::Word || insn.imm == BPF_FUNC_get_current_task_btf)
    return PathValue::number(ScalarTable::kUnknown);
  if (prototype->returns != Returns::MapValue || peek(1).kind != Kind::Map) return pointer;
  const std::optional<std::size_t> inner = program_.maps[peek(1).target].inner;
  pointer.kind = inner ? Kind::Map : Kind::Value;
  pointer.target = inner ? static_cast<std::int32_t>(*inner) : peek(1).target;
  return pointer;
}

void PathMachine::call(const Insn& insn) {
  const Environment& environment = *function().environment;
  const bool has_room = state.frames.size() < kMostFrames;
  const bool is_own = calls_own_function(insn, environment);
  if (is_own && has_room && !program_.functions[flat_.lines[line().target].function].is_global) {
    enter(insn);
    return;
  }
  if (const Prototype* prototype = prototype_of(insn)) {
    pass_arguments(*prototype);
  } else if (insn.op == Op::LoadPacket) {
    read(6);
    operand(insn);
  } else {
    // trace_printk has a format and its size, and a verifier looks at nothing more.
    pass_any_arguments(helper_of(insn).id == BPF_FUNC_trace_printk ? 0b110 : arguments_of(insn, environment));
    for (Reg reg = 1; has_room && insn.callee == Callee::Helper && reg <= kLastArgument; ++reg) {
      if (peek(reg).kind != Kind::Function) continue;
      enter_callback(peek(reg).target);
      return;
    }
  }
  const PathValue result = returned_by(insn);
  clobber_arguments();
  write(0, result);
  if (may_change_packet(insn) && (insn.imm != kTailCallHelper || program_.kernel >= KernelVersion{6, 12})) {
    for (PathValue& value : state.places) {
      if (value.kind != Kind::Packet && value.kind != Kind::PacketEnd) continue;
      value = {.scalar = ScalarTable::kUnknown, .kind = Kind::Number, .spilled = value.spilled};
    }
  }
  ++state.line;
}

}  // namespace bpftrim
