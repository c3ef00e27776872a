#include "analysis/verifier/walk/flat_program.h"

#include <algorithm>

#include "bpf/helpers.h"
#include "bpf/kernel_cast.h"

namespace bpftrim {
namespace {

bool advances_iterator(const Insn& insn, const Environment& environment) {
  if (!calls_kernel_function(insn, environment) || insn.ref == kNoRef) return false;
  const std::string& name = environment.reference(insn.ref).name;
  return name.starts_with("bpf_iter_") && name.ends_with("_next");
}

int slots_named_in(CodeView code) {
  std::int64_t depth = 0;
  RegSet copies = reg_bit(kFramePointer);
  for (const Insn& insn : code) {
    if (insn.accesses_memory() && insn.base() == kFramePointer) depth = std::max<std::int64_t>(depth, -insn.off);
    if (insn.is(Alu::Add) && insn.src == kNoReg && (copies & reg_bit(insn.dst)) != 0)
      depth = std::max(depth, -insn.imm);
    if (insn.op != Op::Store) copies &= ~reg_bit(insn.dst);
    if (insn.is_copy() && insn.src == kFramePointer) copies |= reg_bit(insn.dst);
  }
  return static_cast<int>((std::min<std::int64_t>(depth, kStackSize) + 7) / 8);
}

void mark_points(std::vector<FlatLine>& lines, std::size_t at, const LoadedProgram& program) {
  FlatLine& line = lines[at];
  const Insn& insn = *line.insn;
  const Environment& environment = *program.functions[line.function].environment;
  const auto lead_to = [&](std::size_t to) { lines[to].is_prune_point = lines[to].is_jump_point = true; };
  const bool enters = calls_own_function(insn, environment);
  line.is_open_loop = insn.op == Op::MayGoto || advances_iterator(insn, environment);
  line.is_prune_point |= insn.is_conditional() || enters || line.is_open_loop;
  if (insn.has_target() || enters) lead_to(line.target);
  if (at + 1 == lines.size()) return;
  if (insn.op == Op::Call) lead_to(at + 1);
  if (insn.op == Op::Jump && program.kernel < KernelVersion{6, 1}) lines[at + 1].is_prune_point = true;
}

}  // namespace

bool calls_own_function(const Insn& insn, const Environment& environment) {
  return insn.op == Op::Call && insn.callee != Callee::Helper && !calls_kernel_function(insn, environment);
}

FlatProgram::FlatProgram(const LoadedProgram& program, const ProgramCode& code, ScalarTable& scalars) {
  for (std::uint32_t function = 0; function < code.size(); ++function) {
    const CodeView body = code[function];
    entries.push_back(lines.size());
    slots.push_back(slots_named_in(body));
    std::vector<std::uint32_t> line_at;
    line_at.reserve(body.size());
    for (const Insn& insn : body) {
      line_at.push_back(lines.size());
      if (insn.op != Op::Label) lines.push_back({&insn, 0, scalars.constant(insn.imm), function});
    }
    const LabelTable labels(body);
    for (FlatLine& line : std::span(lines).subspan(entries.back())) {
      if (line.insn->has_target()) line.target = line_at[labels.find(line.insn->label).value()];
    }
  }
  for (std::size_t at = 0; at < lines.size(); ++at) {
    const LoadedFunction& function = program.functions[lines[at].function];
    const RefId ref = lines[at].insn->ref;
    if (ref != kNoRef && function.environment->reference(ref).kind == RefKind::Function)
      lines[at].target = entries[function.references[ref - 1].index];
    if (program.kernel < KernelVersion{kFirstMajorWithCast, kFirstMinorWithCast} &&
        cast_part_of(*lines[at].insn, *function.environment) == CastPart::Test) {
      lines[at].immediate = ScalarTable::kZero;
    }
    mark_points(lines, at, program);
  }
}

}  // namespace bpftrim
