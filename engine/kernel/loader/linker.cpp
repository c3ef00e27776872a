#include "kernel/loader/linker.h"

#include <bpf/bpf.h>
#include <bpf/btf.h>
#include <bpf/libbpf.h>

#include <array>
#include <cerrno>
#include <exception>
#include <memory>
#include <mutex>
#include <optional>

#include "elf/file/libbpf.h"
#include "support/error.h"

// libbpf loads an object whole or not at all, and reads the kernel's BTF anew for each. Asking it about one program at
// a time would cost that for every program. But it lets a section handler see each program, fully linked, just before
// the system call. The handler here passes the program on to be verified, and gives libbpf a trivial one in its place.
// So libbpf never meets a refusal, and one pass yields every verdict.

namespace bpftrim {
namespace {

/// Holds libbpf's process-wide section handler for the length of one link.
class Session {
 public:
  Session(const Job& job, const LinkedProgramHandler& handler) : job_(job), handler_(handler) {
    libbpf_prog_handler_opts options{.sz = sizeof(libbpf_prog_handler_opts), .prog_prepare_load_fn = on_program};
    handler_id_ = libbpf_register_prog_handler(nullptr, BPF_PROG_TYPE_SOCKET_FILTER, bpf_attach_type{}, &options);
    if (handler_id_ < 0) throw EnvironmentError("libbpf takes no section handler: " + error_text(-handler_id_));
    current = this;
  }
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session() {
    current = nullptr;
    libbpf_unregister_prog_handler(handler_id_);
  }

  std::optional<std::string> link() {
    const LibbpfListener listener([this](std::string_view line, bool is_warning) { note(line, is_warning); });
    const bpf_object_open_opts options{.sz = sizeof(bpf_object_open_opts), .object_name = "bpftrim"};
    const std::unique_ptr<bpf_object, decltype(&bpf_object__close)> object(
        bpf_object__open_mem(job_.elf.data(), job_.elf.size(), &options), bpf_object__close);
    if (!object) return problem(errno);
    bpf_program* program = nullptr;
    bpf_object__for_each_program(program, object.get()) announce_type(program);
    const int status = bpf_object__load(object.get());
    if (failure_) std::rethrow_exception(failure_);
    if (status != 0) return problem(-status);
    return std::nullopt;
  }

 private:
  static std::size_t index_of(const bpf_program* program) {
    return std::stoul(bpf_program__section_name(program) + kProgramSectionPrefix.size());
  }

  /// For older kernels, libbpf rewrites `__arg_ctx` arguments to the context of the program's type. Types that have a
  /// target need none of that, and would make it read the kernel's BTF.
  void announce_type(bpf_program* program) const {
    const ProgramSpec& spec = job_.programs.at(index_of(program));
    if (spec.target.empty()) bpf_program__set_type(program, static_cast<bpf_prog_type>(spec.types.front().type));
  }

  [[nodiscard]] std::string problem(int error) const {
    throw_if_exhausted(error);
    return first_warning_.empty() ? "libbpf: " + error_text(error) : first_warning_;
  }

  void note(std::string_view line, bool is_warning) {
    if (line.find("BTF is optional") != std::string_view::npos) {
      first_warning_.clear();  // What came before was about BTF that the kernel rejects, which is not fatal.
    } else if (is_warning && first_warning_.empty() && line.find("skipping") == std::string_view::npos) {
      first_warning_ = line;
    }
  }

  static int on_program(bpf_program* program, bpf_prog_load_opts* options, long /*cookie*/) {
    try {
      Submission linked{.license = current->job_.license,
                        .insns = {bpf_program__insns(program), bpf_program__insn_cnt(program)},
                        .options = *options};
      linked.options.sz = sizeof linked.options;  // The library may be newer than its headers were.
      current->handler_(index_of(program), linked);
    } catch (...) {  // It must not unwind through C.
      current->failure_ = std::current_exception();
      return -ECANCELED;
    }
    std::array trivial = kReturnZero;
    *options = {.sz = sizeof(bpf_prog_load_opts)};
    bpf_program__set_type(program, BPF_PROG_TYPE_SOCKET_FILTER);
    return bpf_program__set_insns(program, trivial.data(), trivial.size());
  }

  /// libbpf passes its callbacks no pointer of ours.
  static inline thread_local Session* current = nullptr;

  const Job& job_;
  const LinkedProgramHandler& handler_;
  int handler_id_ = 0;
  std::string first_warning_;
  std::exception_ptr failure_;
};

using BtfHandle = std::unique_ptr<btf, decltype(&btf__free)>;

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

}  // namespace

// Read once: it takes longer than verifying most programs.
btf* kernel_btf() {
  static const BtfHandle types(btf__load_vmlinux_btf(), btf__free);
  if (!types) throw Refusal("the kernel has no BTF, which this type of program needs");
  return types.get();
}

std::optional<std::string> link_programs(const Job& job, const LinkedProgramHandler& handler) {
  static std::mutex turn;
  const std::scoped_lock lock(turn);
  return Session(job, handler).link();
}

std::uint32_t kernel_member_offset(const std::string& type, const std::string& member) {
  const int id = btf__find_by_name_kind(kernel_btf(), type.c_str(), BTF_KIND_STRUCT);
  if (id < 0) throw Refusal("the kernel has no struct " + type);
  return btf_member_bit_offset(btf__type_by_id(kernel_btf(), id), member_index(kernel_btf(), id, member)) / 8;
}

Target find_target(const ProgramSpec& program, const ProgramType& type) {
  if (program.target.empty()) return {.module = Descriptor(), .attach_type = type.attach_type};
  const Query query = query_for(program.target, type);
  const auto search = [&](const btf* types, Descriptor module) -> std::optional<Target> {
    const int id = btf__find_by_name_kind(types, query.name.c_str(), query.kind);
    if (id < 0) return std::nullopt;
    return Target{.btf_id = static_cast<std::uint32_t>(id),
                  .module = std::move(module),
                  .attach_type = program.member.empty() ? type.attach_type : member_index(types, id, program.member)};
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
