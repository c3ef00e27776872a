#include "kernel/loader/linker.h"

#include <bpf/bpf.h>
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
    types_ = bpf_object__btf(object.get());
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
      current->handler_(index_of(program), linked, current->types_);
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
  const btf* types_ = nullptr;
  std::string first_warning_;
  std::exception_ptr failure_;
};

}  // namespace

std::optional<std::string> link_programs(const Job& job, const LinkedProgramHandler& handler) {
  static std::mutex turn;
  const std::scoped_lock lock(turn);
  return Session(job, handler).link();
}

}  // namespace bpftrim
