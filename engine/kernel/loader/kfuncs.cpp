#include "kernel/loader/kfuncs.h"

#include <algorithm>

namespace bpftrim {
namespace {

/// What libbpf calls in place of a missing kfunc, so the verifier's words are those that users know.
constexpr std::int32_t kMissingKfunc = 2002000000;

struct TypeIn {
  const btf* types = nullptr;
  std::uint32_t id = 0;

  [[nodiscard]] TypeIn other(std::uint32_t number) const { return {types, number}; }
  /// Behind typedefs and qualifiers. Null if the BTF is damaged.
  [[nodiscard]] const btf_type* plain() const {
    const btf_type* type = btf__type_by_id(types, id);
    for (int depth = 0; type != nullptr && (btf_is_mod(type) || btf_is_typedef(type)); ++depth)
      type = depth < 32 ? btf__type_by_id(types, type->type) : nullptr;
    return type;
  }
};

/// CO-RE's rule: the two have the same kinds throughout, whatever their names and sizes.
bool are_compatible(TypeIn own, TypeIn theirs, int depth = 0) {
  const btf_type* a = own.plain();
  const btf_type* b = theirs.plain();
  if (a == nullptr || b == nullptr || depth > 32) return false;
  if (btf_is_any_enum(a) && btf_is_any_enum(b)) return true;
  if (btf_kind(a) != btf_kind(b)) return false;
  const auto agree_on = [&](std::uint32_t first, std::uint32_t second) {
    return are_compatible(own.other(first), theirs.other(second), depth + 1);
  };
  if (btf_is_ptr(a)) return agree_on(a->type, b->type);
  if (btf_is_array(a)) return agree_on(btf_array(a)->type, btf_array(b)->type);
  if (!btf_is_func_proto(a)) return true;
  return agree_on(a->type, b->type) &&
         std::ranges::equal(std::span(btf_params(a), btf_vlen(a)), std::span(btf_params(b), btf_vlen(b)), agree_on,
                            &btf_param::type, &btf_param::type);
}

}  // namespace

std::optional<KernelTypes::Found> KfuncBinder::resolve(const Kfunc& kfunc, const btf* types) {
  const std::optional<KernelTypes::Found> found = kernel_.find(kfunc.name, BTF_KIND_FUNC);
  if (found && types != nullptr &&
      are_compatible({types, kfunc.prototype}, {found->types, btf__type_by_id(found->types, found->id)->type}))
    return found;
  if (kfunc.is_weak) return std::nullopt;
  throw Refusal("extern (func ksym) '" + kfunc.name +
                (found ? "': the kernel declares it with another prototype" : "': not found in kernel or module BTFs"));
}

void KfuncBinder::bind(std::vector<bpf_insn>& insns, const btf* types, bpf_prog_load_opts& options) {
  for (std::size_t at = 0; at < insns.size(); ++at) {
    bpf_insn& insn = insns[at];
    const bool is_call = insn.code == (BPF_JMP | BPF_CALL);
    const bool is_address = insn.code == (BPF_LD | BPF_IMM | BPF_DW) && at + 1 < insns.size();
    if (insn.src_reg != kKfuncIndex || !(is_call || is_address) ||
        static_cast<std::uint32_t>(insn.imm) >= kfuncs_.size())
      continue;
    if (!resolved_.contains(insn.imm)) resolved_.emplace(insn.imm, resolve(kfuncs_[insn.imm], types));
    const std::optional<KernelTypes::Found>& found = resolved_[insn.imm];
    if (is_address) insns[at + 1].imm = found ? found->module : 0;
    if (!found) {
      insn.src_reg = 0;
      insn.imm = is_call ? kMissingKfunc + insn.imm : 0;
      continue;
    }
    insn.src_reg = is_call ? BPF_PSEUDO_KFUNC_CALL : BPF_PSEUDO_BTF_ID;
    insn.imm = static_cast<std::int32_t>(found->id);
    if (std::ranges::count(modules_, found->module) == 0) modules_.push_back(found->module);
    if (is_call) insn.off = static_cast<std::int16_t>(std::ranges::find(modules_, found->module) - modules_.begin());
  }
  if (modules_.size() > 1) options.fd_array = modules_.data();
}

}  // namespace bpftrim
