#include "seccomp/rig/policies.h"

#include <fmt/core.h>
#include <sched.h>
#include <seccomp.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/socket.h>

#include <functional>
#include <memory>
#include <stdexcept>

#include "support/descriptor.h"

namespace bpftrim {
namespace {

const std::vector<std::uint32_t> kX86Archs{SCMP_ARCH_X86, SCMP_ARCH_X32, SCMP_ARCH_X86_64};

class Policy {
 public:
  Policy(std::uint32_t action, const std::vector<std::uint32_t>& archs)
      : context_(seccomp_init(action), seccomp_release) {
    require(seccomp_arch_remove(context_.get(), SCMP_ARCH_NATIVE));
    for (const std::uint32_t arch : archs) require(seccomp_arch_add(context_.get(), arch));
  }

  void set(scmp_filter_attr attribute, std::uint32_t value) {
    require(seccomp_attr_set(context_.get(), attribute, value));
  }

  void add(std::uint32_t action, const std::string& call, const std::vector<scmp_arg_cmp>& tests = {}) {
    require(seccomp_rule_add_array(context_.get(), action, seccomp_syscall_resolve_name(call.c_str()), tests.size(),
                                   tests.data()));
  }

  void refuse(const std::string& call, const std::vector<scmp_arg_cmp>& tests = {}) {
    add(SCMP_ACT_ERRNO(EPERM), call, tests);
  }

  [[nodiscard]] Filter exported() const {
    const Descriptor file(memfd_create("filter", MFD_CLOEXEC));
    require(seccomp_export_bpf(context_.get(), file.get()));
    return parse_filter(read_file(fmt::format("/proc/self/fd/{}", file.get())), "libseccomp's filter");
  }

 private:
  static void require(int status) {
    if (status != 0) throw std::runtime_error(fmt::format("libseccomp failed with {}", status));
  }

  std::unique_ptr<void, void (*)(scmp_filter_ctx)> context_;
};

scmp_arg_cmp has_bits(unsigned argument, std::uint64_t bits) { return {argument, SCMP_CMP_MASKED_EQ, bits, bits}; }

/// Empty for a number that no call of x86-64 has.
std::string name_of_call(int number) {
  const std::unique_ptr<char, void (*)(void*)> name(seccomp_syscall_resolve_num_arch(SCMP_ARCH_X86_64, number), free);
  return name ? name.get() : "";
}

void restrict_families(Policy& policy) {
  const auto refuse = [&](scmp_compare how, std::uint64_t family) {
    policy.add(SCMP_ACT_ERRNO(EAFNOSUPPORT), "socket", {{0, how, family}});
  };
  refuse(SCMP_CMP_LT, AF_UNIX);
  refuse(SCMP_CMP_GT, AF_INET6);
  for (int family = AF_INET + 1; family < AF_INET6; ++family) refuse(SCMP_CMP_EQ, family);
}

void restrict_memory(Policy& policy) {
  for (const char* call : {"mmap", "mmap2"}) policy.refuse(call, {has_bits(2, PROT_WRITE | PROT_EXEC)});
  for (const char* call : {"mprotect", "pkey_mprotect"}) policy.refuse(call, {has_bits(2, PROT_EXEC)});
  policy.refuse("shmat", {has_bits(2, SHM_EXEC)});
}

void restrict_real_time(Policy& policy) {
  for (const std::uint64_t kind : {SCHED_FIFO, SCHED_RR, SCHED_ISO})
    policy.refuse("sched_setscheduler", {{1, SCMP_CMP_EQ, kind}});
  policy.refuse("sched_setscheduler", {{1, SCMP_CMP_GT, SCHED_IDLE}});
}

void restrict_namespaces(Policy& policy) {
  policy.refuse("setns");
  policy.add(SCMP_ACT_ERRNO(ENOSYS), "clone3");
  for (const int flag :
       {CLONE_NEWCGROUP, CLONE_NEWIPC, CLONE_NEWNET, CLONE_NEWNS, CLONE_NEWPID, CLONE_NEWUSER, CLONE_NEWUTS}) {
    for (const char* call : {"unshare", "clone"}) policy.refuse(call, {has_bits(0, flag)});
  }
}

std::function<void(Policy&)> refuse_all(const std::vector<std::string>& calls) {
  return [calls](Policy& policy) {
    for (const std::string& call : calls) policy.refuse(call);
  };
}

}  // namespace

std::vector<Filter> service_filters() {
  std::vector<Filter> filters;
  const auto add = [&](const std::function<void(Policy&)>& rules, std::uint32_t except = 0) {
    for (const std::uint32_t arch : kX86Archs) {
      if (arch == except) continue;
      Policy policy(SCMP_ACT_ALLOW, {arch});
      policy.set(SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_ALLOW);
      rules(policy);
      filters.push_back(policy.exported());
    }
  };
  add(restrict_families, SCMP_ARCH_X86);
  add(restrict_memory);
  add(restrict_real_time);
  add(restrict_namespaces);
  add(refuse_all({"_sysctl"}), SCMP_ARCH_X32);
  add(refuse_all({"init_module", "finit_module", "delete_module"}));
  add(refuse_all({"ioperm", "iopl"}));
  return filters;
}

Filter container_filter(bool as_binary_tree) {
  Policy policy(SCMP_ACT_ERRNO(ENOSYS), kX86Archs);
  if (as_binary_tree) policy.set(SCMP_FLTATR_CTL_OPTIMIZE, 2);
  for (int number = 0; number < 450; ++number) {
    const std::string call = name_of_call(number);
    const bool is_privileged = number >= 150 && number <= 185 && call != "prctl";
    if (!call.empty() && !is_privileged && number % 23 != 22 && call != "personality" && call != "clone")
      policy.add(SCMP_ACT_ALLOW, call);
  }
  for (const std::uint64_t persona : {0U, 8U, 0x20000U, 0xffffffffU})
    policy.add(SCMP_ACT_ALLOW, "personality", {{0, SCMP_CMP_EQ, persona}});
  policy.add(SCMP_ACT_ALLOW, "clone", {{0, SCMP_CMP_MASKED_EQ, CLONE_NEWUSER | CLONE_NEWNS, 0}});
  return policy.exported();
}

Filter refusing(int number, const std::vector<std::uint64_t>& values) {
  Policy policy(SCMP_ACT_ALLOW, {SCMP_ARCH_X86_64});
  for (const std::uint64_t value : values) policy.refuse(name_of_call(number), {{0, SCMP_CMP_EQ, value}});
  return policy.exported();
}

std::vector<Filter> one_value_filters(int count) {
  std::vector<Filter> filters(count);
  for (int number = 0; number < count; ++number) filters[number] = refusing(number, {kRefusedValue + number});
  return filters;
}

Filter empty_filter(std::uint32_t action, bool as_binary_tree) {
  Policy policy(action, {SCMP_ARCH_X86_64});
  if (as_binary_tree) policy.set(SCMP_FLTATR_CTL_OPTIMIZE, 2);
  return policy.exported();
}

}  // namespace bpftrim
