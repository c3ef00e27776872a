#include "kernel/kernel.h"

#include <fmt/core.h>

#include "isa/assembly.h"
#include "kernel/raw_program.h"
#include "support/error.h"

namespace bpftrim {

std::optional<std::string> host_kernel_problem() {
  // Returning a pointer takes CAP_PERFMON, and XDP takes CAP_BPF and CAP_NET_ADMIN. With less, the verifier applies
  // rules that no real deployment is held to.
  try {
    const RawProgram probe(RawType::Xdp, parse_code("r0 = r1; exit"));
    if (probe.verdict().loaded) return std::nullopt;
    return fmt::format(
        "this machine's kernel loads no programs for this user ({}); that takes root, or CAP_BPF, "
        "CAP_PERFMON and CAP_NET_ADMIN",
        probe.verdict().reason);
  } catch (const EnvironmentError& error) {
    return error.what();
  }
}

}  // namespace bpftrim
