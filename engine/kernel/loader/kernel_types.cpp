#include "kernel/loader/kernel_types.h"

#include <bpf/bpf.h>
#include <sys/syscall.h>

#include <cerrno>
#include <cstring>

#include "kernel/loader/syscalls.h"

namespace bpftrim {
namespace {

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

std::uint32_t member_index(const btf* types, std::uint32_t id, const std::string& member) {
  const btf_type* type = btf__type_by_id(types, id);
  for (std::uint32_t i = 0; i < btf_vlen(type); ++i) {
    if (member == btf__name_by_offset(types, btf_members(type)[i].name_off)) return i;
  }
  throw Refusal(std::string("struct ") + btf__name_by_offset(types, type->name_off) + " has no member " + member +
                " in this kernel");
}

bool is_kernel_btf(const Descriptor& object) {
  bpf_btf_info info{};
  std::uint32_t size = sizeof info;
  return object && bpf_obj_get_info_by_fd(object.get(), &info, &size) == 0 && info.kernel_btf != 0;
}

/// Returns an errno value. The type of a module takes a field and a flag that older headers lack.
int create_operations_map(const KernelTypes::Found& value) {
  constexpr std::size_t kModuleField = 72;
  constexpr std::uint32_t kHasModule = 1U << 15;
  // The kernel demands types of the object's own, and reads none of them.
  const Descriptor own = load_least_btf();
  if (!own) return errno;
  bpf_attr request;
  std::memset(&request, 0, sizeof request);
  request.map_type = BPF_MAP_TYPE_STRUCT_OPS;
  request.key_size = sizeof(std::uint32_t);
  request.value_size = btf__type_by_id(value.types, value.id)->size;
  request.max_entries = 1;
  request.map_flags = value.module == 0 ? 0 : kHasModule;
  request.btf_fd = own.get();
  request.btf_vmlinux_value_type_id = value.id;
  std::memcpy(reinterpret_cast<char*>(&request) + kModuleField, &value.module, sizeof value.module);
  return Descriptor(static_cast<int>(::syscall(SYS_bpf, BPF_MAP_CREATE, &request, sizeof request))) ? 0 : errno;
}

}  // namespace

// Read once: it takes longer than verifying most programs.
btf* kernel_btf() {
  static const BtfHandle types(btf__load_vmlinux_btf(), btf__free);
  if (!types) throw Refusal("the kernel has no BTF, which this program needs");
  return types.get();
}

std::uint32_t kernel_member_offset(const std::string& type, const std::string& member) {
  const int id = btf__find_by_name_kind(kernel_btf(), type.c_str(), BTF_KIND_STRUCT);
  if (id < 0) throw Refusal("the kernel has no struct " + type);
  return btf_member_bit_offset(btf__type_by_id(kernel_btf(), id), member_index(kernel_btf(), id, member)) / 8;
}

KernelNeed target_of(const ProgramSpec& program, const ProgramType& type) {
  const Query query = query_for(program.target, type);
  return {query.kind == BTF_KIND_FUNC ? KernelNeed::Kind::Symbol : KernelNeed::Kind::Type, query.name};
}

std::optional<KernelTypes::Found> KernelTypes::find(const std::string& name, std::uint32_t kind) {
  if (const int id = btf__find_by_name_kind(kernel_btf(), name.c_str(), kind); id >= 0)
    return Found{kernel_btf(), static_cast<std::uint32_t>(id)};
  if (!modules_) {
    modules_.emplace();
    std::uint32_t id = 1;  // The kernel's own comes first.
    while (bpf_btf_get_next_id(id, &id) == 0) {
      Descriptor module(bpf_btf_get_fd_by_id(id));
      BtfHandle types(is_kernel_btf(module) ? btf__load_from_kernel_by_id_split(id, kernel_btf()) : nullptr, btf__free);
      if (types) modules_->push_back({std::move(module), std::move(types)});
    }
  }
  for (const auto& [descriptor, types] : *modules_) {
    for (std::uint32_t id = btf__type_cnt(kernel_btf()); id < btf__type_cnt(types.get()); ++id) {
      const btf_type* type = btf__type_by_id(types.get(), id);
      if (btf_kind(type) == kind && name == btf__name_by_offset(types.get(), type->name_off))
        return Found{types.get(), id, descriptor.get()};
    }
  }
  return std::nullopt;
}

/// The map is created and never filled, since filling it would put the operations to use.
void KernelTypes::require_operations_map(const ProgramSpec& program, const Found& operations) {
  if (created_.contains(program.variable)) return;
  const std::optional<Found> value = find("bpf_struct_ops_" + program.target, BTF_KIND_STRUCT);
  if (!value) throw Refusal("the kernel offers no struct " + program.target + " to programs");
  for (const std::string& member : program.data_members) member_index(operations.types, operations.id, member);
  if (const int error = create_operations_map(*value); error != 0)
    throw Refusal("the kernel does not create the map " + program.variable + " (struct_ops): " + error_text(error));
  created_.insert(program.variable);
}

Target KernelTypes::target(const ProgramSpec& program, const ProgramType& type) {
  if (program.target.empty()) return {.attach_type = type.attach_type, .program = Descriptor()};
  const Query query = query_for(program.target, type);
  std::optional<Found> found = find(query.name, query.kind);
  if (!found) throw Refusal("the kernel has no " + query.noun + " " + program.target + " to load it for");
  if (program.member.empty()) return {found->id, found->module, type.attach_type, Descriptor()};
  require_operations_map(program, *found);
  return {found->id, found->module, member_index(found->types, found->id, program.member), Descriptor()};
}

}  // namespace bpftrim
