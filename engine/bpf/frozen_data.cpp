#include "bpf/frozen_data.h"

#include <algorithm>

#include "bpf/loader_shapes.h"
#include "bpf/types.h"

namespace bpftrim {
namespace {

constexpr Position kRecipeReach = 256;
constexpr std::size_t kLongestRecipe = 6;

std::optional<Position> writer_above(CodeView code, Position at, Reg reg) {
  for (const Position farthest = at - std::min(at, kRecipeReach); at-- > farthest;) {
    if ((writes(code[at]) & reg_bit(reg)) != 0) return at;
  }
  return std::nullopt;
}

bool works_on_itself(const Insn& insn) {
  return (insn.op == Op::Alu || insn.op == Op::Swap) && !may_be_patched(insn) && reads(insn) == reg_bit(insn.dst);
}

}  // namespace

bool loads_frozen_address(const Insn& insn, const Environment& environment) {
  return loads_address(insn, environment) && environment.reference(insn.ref).frozen_bytes > 0;
}

bool is_frozen(const Reference& reference, std::int64_t offset, int size) {
  return offset >= 0 && offset <= std::int64_t{reference.frozen_bytes} - size;
}

std::vector<Position> frozen_recipe(CodeView code, Position last, const Environment& environment) {
  std::vector<Position> lines;
  std::optional<Position> at = last;
  for (; at && lines.size() + 2 < kLongestRecipe && works_on_itself(code[*at]);
       at = writer_above(code, *at, code[*at].dst)) {
    lines.push_back(*at);
  }
  if (!at || code[*at].op != Op::Load || code[*at].ref != kNoRef || code[*at].sign_extends) return {};
  const Insn& load = code[*at];
  const std::optional<Position> address = writer_above(code, *at, load.src);
  if (!address || !loads_frozen_address(code[*address], environment) ||
      !is_frozen(environment.reference(code[*address].ref), code[*address].imm + load.off, load.size)) {
    return {};
  }
  lines.insert(lines.end(), {*at, *address});
  std::ranges::reverse(lines);
  return lines;
}

}  // namespace bpftrim
