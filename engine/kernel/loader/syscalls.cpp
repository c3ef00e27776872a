#include "kernel/loader/syscalls.h"

#include <bpf/btf.h>
#include <bpf/libbpf.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <memory>
#include <system_error>
#include <vector>

#include "kernel/loader/time_limit.h"
#include "support/error.h"

namespace bpftrim {
namespace {

/// While it lives, the calling thread lacks CAP_PERFMON, and CAP_SYS_ADMIN, which includes it.
class WithoutPerfmon {
 public:
  WithoutPerfmon() {
    const bool is_read = ::syscall(SYS_capget, &header_, held_.data()) == 0;
    auto fewer = held_;
    for (const int right : {CAP_PERFMON, CAP_SYS_ADMIN}) fewer.at(CAP_TO_INDEX(right)).effective &= ~CAP_TO_MASK(right);
    if (!is_read || ::syscall(SYS_capset, &header_, fewer.data()) != 0)
      throw EnvironmentError("cannot give up CAP_PERFMON: " + error_text(errno));
  }
  WithoutPerfmon(const WithoutPerfmon&) = delete;
  WithoutPerfmon& operator=(const WithoutPerfmon&) = delete;
  ~WithoutPerfmon() { ::syscall(SYS_capset, &header_, held_.data()); }

 private:
  __user_cap_header_struct header_{.version = _LINUX_CAPABILITY_VERSION_3};
  std::array<__user_cap_data_struct, _LINUX_CAPABILITY_U32S_3> held_{};
};

struct LoggedAttempt : Attempt {
  std::string log;
};

LoggedAttempt submit_for_log(const Submission& submission, std::uint32_t log_level, std::uint32_t log_size) {
  // Not a vector: most of the buffer is never touched, and must cost nothing.
  const auto log = std::make_unique_for_overwrite<char[]>(log_size);
  log[0] = '\0';
  return {submit(submission, log_level, {log.get(), log_size}), log.get()};
}

std::string silent_refusal(int error, const std::string& type) {
  if (error == EINVAL) return "the kernel takes no " + type + " programs, or none for this hook";
  if (error == EPERM) return "no permission to load " + type + " programs";
  if (error == E2BIG) return "the program has more instructions than the kernel allows";
  return "the kernel refuses the program: " + error_text(error);
}

void run_test(const Descriptor& program, const TestInput& input, bpf_test_run_opts& options) {
  int status = -EINTR;
  while (status == -EINTR) {
    bpf_test_run_opts attempt = options;
    status = bpf_prog_test_run_opts(program.get(), &attempt);
    if (status == 0) options = attempt;
  }
  if (status == -kNotSupported || status == -EOPNOTSUPP)
    throw InputError("the kernel cannot test-run this program type");
  if (status != 0) {
    throw_if_exhausted(-status);
    throw InputError("the kernel refuses a test run on a packet of " + std::to_string(input.packet.size()) +
                     " bytes with a context of " + std::to_string(input.context.size()) + ": " + error_text(-status));
  }
}

}  // namespace

Descriptor load_least_btf() {
  const LibbpfListener silence;
  const std::unique_ptr<btf, decltype(&btf__free)> types(btf__new_empty(), btf__free);
  if (!types || btf__add_int(types.get(), "int", sizeof(int), BTF_INT_SIGNED) < 0 ||
      btf__load_into_kernel(types.get()) != 0)
    return Descriptor();
  return Descriptor(::fcntl(btf__fd(types.get()), F_DUPFD_CLOEXEC, 1));
}

bpf_prog_info program_info(const Descriptor& program, bpf_prog_info request) {
  std::uint32_t size = sizeof request;
  if (const int status = bpf_obj_get_info_by_fd(program.get(), &request, &size); status != 0) {
    throw EnvironmentError("the kernel does not describe a program that it loaded: " + error_text(-status));
  }
  return request;
}

Attempt submit(const Submission& submission, std::uint32_t log_level, std::span<char> log) {
  bpf_prog_load_opts options = submission.options;
  options.attempts = 1;
  options.log_level = log_level;
  options.log_buf = log.data();
  options.log_size = log.size();
  std::optional<WithoutPerfmon> modesty;
  if (submission.without_perfmon) modesty.emplace();
  int fd = -EAGAIN;
  while (fd == -EAGAIN && !VerifierTimeLimit::has_passed()) {  // Any signal makes the verifier give up.
    fd = bpf_prog_load(submission.type, "bpftrim", submission.license.c_str(), submission.insns.data(),
                       submission.insns.size(), &options);
  }
  return {.program = Descriptor(fd), .error = std::max(-fd, 0)};
}

Verified verify(const Submission& submission) {
  LoggedAttempt attempt = submit_for_log(submission, kLogTotals, 1U << 20);
  LoadResult result{.loaded = static_cast<bool>(attempt.program),
                    .verified_instructions = processed_instructions(attempt.log),
                    .type = program_type_name(submission.type)};
  if (result.loaded) {
    result.jit_bytes = program_info(attempt.program).jited_prog_len;
  } else if (attempt.error == EAGAIN) {
    result.is_undecided = true;
  } else {
    result.reason = complaint(attempt.log);
    result.log = log_tail(attempt.log);
    if (result.reason.empty()) {
      throw_if_exhausted(attempt.error);
      result.reason = attempt.log.empty() ? silent_refusal(attempt.error, result.type)
                                          : "the kernel refuses the program: " + error_text(attempt.error);
    }
  }
  return {.result = std::move(result), .program = std::move(attempt.program)};
}

void trace_refusal(const Submission& submission, LoadResult& refusal) {
  // The trace makes each instruction a hundred times as dear, and would only show where the count happened to run out.
  if (refusal.reason.starts_with("BPF program is too large")) return;
  const LoggedAttempt attempt = submit_for_log(submission, kLogTrace, 16U << 20);
  // When the buffer overflows, Linux 6.4 and later keep the end of the log, and earlier ones its start.
  if (attempt.error == EAGAIN || processed_instructions(attempt.log) == 0) return;
  refusal.log = log_tail(attempt.log);
  read_path(attempt.log, refusal);
}

Execution execute(const Descriptor& program, const TestInput& input, int repetitions) {
  constexpr std::size_t kRoomToGrow = 8192;
  TestOutput output;
  bpf_test_run_opts options{.sz = sizeof(bpf_test_run_opts)};
  // Program types that take no packet refuse a repeat count and buffers for output.
  options.repeat = repetitions > 1 ? repetitions : 0;
  if (!input.packet.empty()) {
    output.packet.resize(input.packet.size() + kRoomToGrow);
    options.data_in = input.packet.data();
    options.data_size_in = input.packet.size();
    options.data_out = output.packet.data();
    options.data_size_out = output.packet.size();
  }
  output.context = input.context;
  if (!input.context.empty()) {
    options.ctx_size_in = input.context.size();
    if (!input.packet.empty()) {
      output.context.resize(input.context.size() + kRoomToGrow);
      options.ctx_out = output.context.data();
      options.ctx_size_out = output.context.size();
    }
    options.ctx_in = output.context.data();  // A syscall program's context is written back in place.
  }

  run_test(program, input, options);
  output.result = options.retval;
  output.packet.resize(options.data_size_out);
  if (options.ctx_out != nullptr) output.context.resize(options.ctx_size_out);
  output.packet.shrink_to_fit();
  output.context.shrink_to_fit();
  return {.output = std::move(output), .nanoseconds = options.duration};
}

std::uint32_t time_once(const Descriptor& program, const TestInput& input) {
  Bytes context = input.context;  // A syscall program's context is written back in place.
  bpf_test_run_opts options{.sz = sizeof(bpf_test_run_opts)};
  options.data_in = input.packet.empty() ? nullptr : input.packet.data();
  options.data_size_in = input.packet.size();
  options.ctx_in = context.empty() ? nullptr : context.data();
  options.ctx_size_in = context.size();
  run_test(program, input, options);
  return options.duration;
}

std::string error_text(int error) {
  return std::generic_category().message(error == kNotSupported ? EOPNOTSUPP : error);
}

void throw_if_exhausted(int error) {
  if (error == ENOMEM || error == EMFILE || error == ENFILE) {
    throw EnvironmentError("the kernel is out of resources: " + error_text(error));
  }
}

Mapping::Mapping(const Descriptor& file, std::size_t size)
    : start_(::mmap(nullptr, size, PROT_READ | PROT_WRITE,
                    file ? MAP_SHARED : MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, file.get(), 0)),
      size_(size) {
  if (start_ == MAP_FAILED) throw EnvironmentError("cannot map memory: " + error_text(errno));
}

Mapping::Mapping(int file, int page)
    : start_(::mmap(nullptr, 1, page == 0 ? PROT_READ | PROT_WRITE : PROT_READ, MAP_SHARED, file,
                    page * ::sysconf(_SC_PAGESIZE))),
      size_(1) {
  if (start_ == MAP_FAILED) throw EnvironmentError("cannot map a ring buffer: " + error_text(errno));
}

Mapping::~Mapping() { ::munmap(start_, size_); }

CpuPin::CpuPin() {
  if (::sched_getaffinity(0, sizeof allowed_, &allowed_) == 0) {
    while (!CPU_ISSET(cpu_, &allowed_)) ++cpu_;
    cpu_set_t one{};
    CPU_SET(cpu_, &one);
    if (::sched_setaffinity(0, sizeof one, &one) == 0) return;
  }
  throw EnvironmentError("cannot keep the thread on one CPU: " + error_text(errno));
}

CpuPin::~CpuPin() { ::sched_setaffinity(0, sizeof allowed_, &allowed_); }

}  // namespace bpftrim
