#include "bpf/context_fields.h"

#include <linux/bpf.h>

#include <cstddef>

namespace bpftrim {

static_assert(kControlBlock.offset == offsetof(__sk_buff, cb) && kControlBlock.size == sizeof(__sk_buff::cb));
static_assert(kTimestamp.offset == offsetof(__sk_buff, tstamp));
static_assert(kTimestampType.offset == offsetof(__sk_buff, tstamp_type));

bool may_access(const TypedCode& code, Position at, ContextField field) {
  const Insn& insn = code[at];
  return insn.accesses_memory() && insn.off >= field.offset && insn.off + insn.size <= field.offset + field.size &&
         code.is_reachable(at) && code.types_at(at).regs[insn.base()].may_be(kind::kContext);
}

void TimestampUse::add(const Code& code, const Environment& environment) {
  std::optional<TypedCode> typed;
  // A verifier allows no narrow access to either.
  const auto accesses = [&](Position at, ContextField field) {
    if (!code[at].accesses_memory() || code[at].off != field.offset || code[at].size != field.size) return false;
    if (!typed) typed.emplace(code, std::make_shared<Environment>(environment));
    return may_access(*typed, at, field);
  };
  for (Position at = 0; at < code.size(); ++at) {
    reads_type |= code[at].op == Op::Load && accesses(at, kTimestampType);
    accesses_time |= accesses(at, kTimestamp);
  }
}

}  // namespace bpftrim
