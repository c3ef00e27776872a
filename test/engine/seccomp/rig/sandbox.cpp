#include "seccomp/rig/sandbox.h"

#include <fmt/core.h>
#include <linux/audit.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <functional>
#include <stdexcept>

#include "proof/seccomp/calls.h"

namespace bpftrim {
namespace {

constexpr std::uint32_t kMark = 0x5ecc0000;
constexpr std::uint32_t kMarkField = 15;
constexpr std::uint32_t kAllowedErrno = 4000;
constexpr std::uint32_t kNoSuchCall = 1000;

/// What a child leaves for its parent. It needs no system call to write here.
struct ChildNotes {
  bool is_installed = false;
  std::size_t done = 0;
  std::uint64_t trap_address = 0;
  double nanoseconds = 0;
  std::array<std::uint32_t, 1 << 14> results;
};

volatile ChildNotes& notes() {
  static void* const shared =
      mmap(nullptr, sizeof(ChildNotes), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  return *static_cast<ChildNotes*>(shared);
}

std::uint32_t& result_of(std::size_t index) { return const_cast<ChildNotes&>(notes()).results.at(index); }

void note_trap(int /*signal*/, siginfo_t* info, void* /*context*/) {
  notes().trap_address = reinterpret_cast<std::uintptr_t>(info->si_call_addr);
  result_of(notes().done) = SECCOMP_RET_TRAP | info->si_errno;
}

/// Returns whether the filters were installed.
bool in_child(FilterChain chain, const std::function<void()>& work) {
  notes().is_installed = false;
  const pid_t child = fork();
  if (child < 0) throw std::runtime_error("cannot fork");
  if (child > 0) return waitpid(child, nullptr, 0) == child && notes().is_installed;
  struct sigaction on_trap{};
  on_trap.sa_sigaction = note_trap;
  on_trap.sa_flags = SA_SIGINFO;
  sigaction(SIGSYS, &on_trap, nullptr);
  prctl(PR_SET_DUMPABLE, 0);
  prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  for (const Filter& filter : chain) {
    const sock_fprog program{static_cast<unsigned short>(filter.size()),
                             reinterpret_cast<sock_filter*>(const_cast<ClassicInsn*>(filter.data()))};
    if (prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) != 0) _exit(1);
  }
  notes().is_installed = true;
  work();
  _exit(0);  // If a filter refuses this, the C library ends the process with a fault.
}

long make(const SeccompCall& call) {
  const auto argument = [&](std::size_t index) { return wide_field(call, kFirstArgumentField + 2 * index); };
  return syscall(call[kNumberField], argument(0), argument(1), argument(2), argument(3), argument(4), argument(5));
}

Filter on_marked_calls(std::uint32_t result) {
  return {BPF_STMT(kLoadField, kMarkField * 4), BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, kMark, 0, 1),
          BPF_STMT(BPF_RET | BPF_K, result), BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
}

std::uint64_t calling_address() {
  SeccompCall call{kNoSuchCall};
  call[kMarkField] = kMark;
  notes().done = 0;
  in_child(std::array{on_marked_calls(SECCOMP_RET_TRAP)}, [&] { make(call); });
  return notes().trap_address;
}

}  // namespace

bool has_sandbox() {
#ifdef __x86_64__
  return kernel_accepts(std::array{on_marked_calls(SECCOMP_RET_ALLOW)});
#else
  return false;
#endif
}

bool kernel_accepts(FilterChain chain) {
  return in_child(chain, [] {});
}

SeccompCall as_probe(SeccompCall call) {
  static const std::uint64_t address = calling_address();
  // New kernels pass the two calls of uprobes by every filter.
  if (call[kNumberField] == 335 || call[kNumberField] == 336) call[kNumberField] = kNoSuchCall;
  call[kArchField] = AUDIT_ARCH_X86_64;
  call[kPointerField] = address;
  call[kPointerField + 1] = address >> 32;
  call[kMarkField] = kMark;
  return call;
}

std::vector<std::string> observe(FilterChain chain, const std::vector<SeccompCall>& probes) {
  std::vector<Filter> guarded{on_marked_calls(SECCOMP_RET_ERRNO | kAllowedErrno)};
  guarded.insert(guarded.end(), chain.begin(), chain.end());
  const auto next = [] { notes().done = notes().done + 1; };
  const auto make_the_rest = [&] {
    for (; notes().done < probes.size(); next()) {
      result_of(notes().done) = SECCOMP_RET_KILL_THREAD;
      const long returned = make(as_probe(probes[notes().done]));
      if (result_of(notes().done) == SECCOMP_RET_KILL_THREAD)
        result_of(notes().done) = SECCOMP_RET_ERRNO | (returned == 0 ? 0 : errno);
    }
  };
  as_probe({});  // Its first use starts a child of its own.
  for (notes().done = 0; notes().done < probes.size(); next()) {
    if (!in_child(guarded, make_the_rest)) throw std::runtime_error("the kernel refuses the filters");
  }
  std::vector<std::string> sights(probes.size());
  for (std::size_t i = 0; i < probes.size(); ++i) sights[i] = expected_sight(result_of(i));
  return sights;
}

std::string expected_sight(std::uint32_t result) {
  constexpr std::uint32_t kLargestErrno = 4095;
  const auto action = static_cast<std::int32_t>(result & SECCOMP_RET_ACTION_FULL);
  const std::uint32_t data = result & SECCOMP_RET_DATA;
  if (action > std::int32_t{SECCOMP_RET_ERRNO} || result == (SECCOMP_RET_ERRNO | kAllowedErrno)) return "allowed";
  if (action == SECCOMP_RET_ERRNO) return fmt::format("errno {}", std::min(data, kLargestErrno));
  return action == SECCOMP_RET_TRAP ? fmt::format("trap {}", data) : "killed";
}

double nanoseconds_per_call(FilterChain chain, const std::vector<SeccompCall>& calls) {
  constexpr int kBatches = 30;
  constexpr int kRepeats = 300;
  const auto least_time = [](const SeccompCall& call) {
    std::chrono::duration<double, std::nano> least = std::chrono::hours(1);
    for (int batch = 0; batch < kBatches; ++batch) {
      const auto start = std::chrono::steady_clock::now();
      for (int i = 0; i < kRepeats; ++i) make(call);
      least = std::min<decltype(least)>(least, std::chrono::steady_clock::now() - start);
    }
    return least.count() / kRepeats;
  };
  notes().nanoseconds = 0;
  in_child(chain, [&] {
    double sum = 0;
    for (const SeccompCall& call : calls) sum += least_time(call);
    notes().nanoseconds = sum / static_cast<double>(calls.size());
  });
  if (notes().nanoseconds == 0) throw std::runtime_error("the calls could not be timed under these filters");
  return notes().nanoseconds;
}

}  // namespace bpftrim
