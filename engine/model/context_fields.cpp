#include "model/context_fields.h"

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

void TimestampUse::add(const TypedCode& code) {
  const Hook hook = code.environment().hook;
  if (hook != Hook::SocketBuffer && hook != Hook::Unknown) return;
  for (Position at = 0; at < code.code().size(); ++at) {
    reads_type |= code[at].op == Op::Load && may_access(code, at, kTimestampType);
    accesses_time |= may_access(code, at, kTimestamp);
  }
}

}  // namespace bpftrim
