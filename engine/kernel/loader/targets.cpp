#include <bpf/bpf.h>
#include <bpf/btf.h>

#include <memory>
#include <optional>
#include <string>

#include "kernel/loader/job.h"
#include "kernel/loader/syscalls.h"

namespace bpftrim {
namespace {

using BtfHandle = std::unique_ptr<btf, decltype(&btf__free)>;

/// Read once: it takes longer than verifying most programs.
btf* kernel_btf() {
  static const BtfHandle types(btf__load_vmlinux_btf(), btf__free);
  if (!types) throw Refusal("the kernel has no BTF, which this type of program needs");
  return types.get();
}

struct Query {
  std::string name;
  std::uint32_t kind = BTF_KIND_FUNC;
  /// What to call it in a message.
  std::string noun;
};

Query query_for(const std::string& target, const ProgramType& type) {
  if (type.type == BPF_PROG_TYPE_STRUCT_OPS) return {target, BTF_KIND_STRUCT, "struct"};
  if (type.type == BPF_PROG_TYPE_LSM) return {"bpf_lsm_" + target, BTF_KIND_FUNC, "LSM hook"};
  if (type.attach_type == BPF_TRACE_RAW_TP) return {"btf_trace_" + target, BTF_KIND_TYPEDEF, "tracepoint"};
  if (type.attach_type == BPF_TRACE_ITER) return {"bpf_iter_" + target, BTF_KIND_FUNC, "iterator"};
  return {target.substr(target.find(':') + 1), BTF_KIND_FUNC, "function"};  // It may be "module:function".
}

std::uint32_t member_index(const btf* types, std::uint32_t id, const ProgramSpec& program) {
  const btf_type* type = btf__type_by_id(types, id);
  for (std::uint32_t i = 0; i < btf_vlen(type); ++i) {
    if (program.member == btf__name_by_offset(types, btf_members(type)[i].name_off)) return i;
  }
  throw Refusal("struct " + program.target + " has no member " + program.member + " in this kernel");
}

bool is_kernel_btf(const Descriptor& object) {
  bpf_btf_info info{};
  std::uint32_t size = sizeof info;
  return object && bpf_obj_get_info_by_fd(object.get(), &info, &size) == 0 && info.kernel_btf != 0;
}

}  // namespace

Target find_target(const ProgramSpec& program, const ProgramType& type) {
  if (program.target.empty()) return {.module = Descriptor(), .attach_type = type.attach_type};
  const Query query = query_for(program.target, type);
  const auto search = [&](const btf* types, Descriptor module) -> std::optional<Target> {
    const int id = btf__find_by_name_kind(types, query.name.c_str(), query.kind);
    if (id < 0) return std::nullopt;
    return Target{.btf_id = static_cast<std::uint32_t>(id),
                  .module = std::move(module),
                  .attach_type = program.member.empty() ? type.attach_type : member_index(types, id, program)};
  };

  if (auto target = search(kernel_btf(), Descriptor())) return std::move(*target);
  std::uint32_t id = 1;  // The kernel's own comes first.
  while (bpf_btf_get_next_id(id, &id) == 0) {
    Descriptor module(bpf_btf_get_fd_by_id(id));
    if (!is_kernel_btf(module)) continue;
    const BtfHandle types(btf__load_from_kernel_by_id_split(id, kernel_btf()), btf__free);
    if (!types) continue;
    if (auto target = search(types.get(), std::move(module))) return std::move(*target);
  }
  throw Refusal("the kernel has no " + query.noun + " " + program.target + " to load it for");
}

}  // namespace bpftrim
