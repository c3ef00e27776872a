#pragma once

#include <bpf/bpf.h>
#include <sched.h>

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "elf/file/libbpf.h"
#include "kernel/loader/job.h"
#include "kernel/loader/verifier_log.h"
#include "support/descriptor.h"

namespace bpftrim {

/// ENOTSUPP, which the kernel leaks although it is meant to be internal.
constexpr int kNotSupported = 524;

/// All that BPF_PROG_LOAD takes, but for the log.
struct Submission {
  bpf_prog_type type = BPF_PROG_TYPE_UNSPEC;
  std::string license;
  std::span<const bpf_insn> insns;
  bpf_prog_load_opts options{.sz = sizeof(bpf_prog_load_opts)};
  /// As in `LoadSetup`.
  bool without_perfmon = false;
};

inline constexpr std::array kReturnZero{bpf_insn{.code = BPF_ALU64 | BPF_MOV | BPF_K},
                                        bpf_insn{.code = BPF_JMP | BPF_EXIT}};

/// The path that the verifier is on. It erases each path that ends well.
constexpr std::uint32_t kLogTrace = 1;
constexpr std::uint32_t kLogEveryPath = 2;
/// Messages and totals without the trace, at no cost in time. Before Linux 5.16 only the log has the totals.
constexpr std::uint32_t kLogTotals = 4;
/// Since Linux 6.4 a full log starts over at its beginning, unless this is set. Earlier kernels refuse it.
constexpr std::uint32_t kLogFixed = 8;

struct Attempt {
  Descriptor program;
  /// EAGAIN if a `VerifierTimeLimit` has passed.
  int error = 0;
};

Attempt submit(const Submission& submission, std::uint32_t log_level, std::span<char> log);

struct Verified {
  LoadResult result;
  Descriptor program;
};

/// Asks the verifier for its verdict and its figures. The log of a refusal holds the complaint alone.
Verified verify(const Submission& submission);

/// BTF of one integer type, for a request that must name some. It is empty if the kernel refuses.
Descriptor load_least_btf();

/// What the kernel says of a loaded program. `request` may point to buffers for it to fill.
bpf_prog_info program_info(const Descriptor& program, bpf_prog_info request = {});

/// Verifies a refused program again, for the instructions that led up to the complaint. They become the `log` and
/// the `path` of `refusal`, unless they do not fit or the program is over the limit on verified instructions.
void trace_refusal(const Submission& submission, LoadResult& refusal);

inline bool is_exit(const bpf_insn& insn) { return insn.code == (BPF_JMP | BPF_EXIT); }

inline bool is_jump(const bpf_insn& insn) {
  const bool is_in_class = BPF_CLASS(insn.code) == BPF_JMP || BPF_CLASS(insn.code) == BPF_JMP32;
  return is_in_class && BPF_OP(insn.code) != BPF_CALL && BPF_OP(insn.code) != BPF_EXIT;
}

/// Where the instruction at slot `at` leads within its function. The target of a jump comes last.
std::vector<std::size_t> slots_after(const bpf_insn& insn, std::size_t at);

/// The instructions that refer to a function.
std::vector<Walk::Call> calls_in(std::span<const bpf_insn> insns);

/// Verifies a program like `verify`, and if it loads, says in `walk` which of its instructions the verifier walked,
/// unless the kernel takes no line records. Requires `walk.calls`.
Verified verify_and_note_walk(const Submission& plain, Walk& walk);

struct Execution {
  TestOutput output;
  /// Of one repetition, on average.
  std::uint32_t nanoseconds = 0;
};

/// Throws InputError if the kernel takes no such input, or runs no programs of this type.
Execution execute(const Descriptor& program, const TestInput& input, int repetitions = 1);

/// The nanoseconds that the kernel reports for one run, whose output is not fetched. Throws as `execute` does.
std::uint32_t time_once(const Descriptor& program, const TestInput& input);

/// The text for an errno value, the kernel's internal ones included.
std::string error_text(int error);

/// Throws EnvironmentError if the errno value stands for a shortage, which is no verdict on anything.
void throw_if_exhausted(int error);

/// A file that is mapped for reading and writing, or without one, zeros that take no memory until they are written.
class Mapping {
 public:
  /// Throws EnvironmentError.
  Mapping(const Descriptor& file, std::size_t size);
  /// A page of a file, which is writable only if it is the first, as those of a ring buffer are.
  Mapping(int file, int page);
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;
  ~Mapping();

  [[nodiscard]] void* start() const { return start_; }

 private:
  void* start_;
  std::size_t size_;
};

/// Keeps the calling thread on one CPU, the lowest that it may use, so that repeated runs see the same one.
class CpuPin {
 public:
  CpuPin();
  CpuPin(const CpuPin&) = delete;
  CpuPin& operator=(const CpuPin&) = delete;
  ~CpuPin();

  [[nodiscard]] int cpu() const { return cpu_; }

 private:
  cpu_set_t allowed_{};
  int cpu_ = 0;
};

}  // namespace bpftrim
