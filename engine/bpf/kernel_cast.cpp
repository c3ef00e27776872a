#include "bpf/kernel_cast.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace bpftrim {
namespace {

/// One for each part, with the names that they get when the result is read back.
const std::array<Reference, 3>& cast_references() {
  static const std::array<Reference, 3> references{
      Reference{.name = std::string(kCastFunction), .arguments = reg_bit(1) | reg_bit(2)},
      Reference{.kind = RefKind::Core,
                .name = fmt::format("core:{}:target_id", kCastStruct),
                .targets = {{.name = fmt::format("{}:target_id", kCastStruct), .size = 1}}},
      Reference{.kind = RefKind::Core, .name = fmt::format("core:{}.{}:exists", kCastTestEnum, kCastTestEnumerator)}};
  return references;
}

bool is_cast_reference(const Reference& reference, CastPart part) {
  const Reference& wanted = cast_references().at(static_cast<std::size_t>(part));
  return reference.kind == wanted.kind && reference.arguments == wanted.arguments && reference.name == wanted.name;
}

RefId reference_of(CastPart part, const Environment& environment) {
  auto ref = static_cast<RefId>(environment.references.size());
  while (ref != kNoRef && !is_cast_reference(environment.reference(ref), part)) --ref;
  return ref;
}

}  // namespace

void add_cast_references(Environment& environment) {
  std::vector<Reference>& references = environment.references;
  if (std::ranges::find_first_of(references, cast_references(), {}, &Reference::name, &Reference::name) ==
      references.end()) {
    references.insert(references.end(), cast_references().begin(), cast_references().end());
  }
}

bool offers_cast(const Environment& environment) { return reference_of(CastPart::Call, environment) != kNoRef; }

Insn make_cast_part(CastPart part, Reg dst, const Environment& environment) {
  Insn insn = part == CastPart::Call ? Insn{.op = Op::Call, .callee = Callee::Function, .imm = -1}
                                     : make_alu(Alu::Mov, 8, dst, imm_operand(part == CastPart::Test ? 1 : 0));
  insn.ref = reference_of(part, environment);
  return insn;
}

std::optional<CastPart> cast_part_of(const Insn& insn, const Environment& environment) {
  if (insn.ref == kNoRef) return std::nullopt;
  for (const CastPart part : {CastPart::Call, CastPart::Type, CastPart::Test}) {
    if (is_cast_reference(environment.reference(insn.ref), part)) return part;
  }
  return std::nullopt;
}

}  // namespace bpftrim
