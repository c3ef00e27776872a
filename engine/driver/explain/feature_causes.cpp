#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "bpf/helpers.h"
#include "driver/check/measure/outcome.h"
#include "driver/explain/kernel_history.h"
#include "driver/explain/refusal.h"
#include "driver/limits.h"
#include "support/scanner.h"

namespace bpftrim {
namespace {

constexpr std::string_view kExpectFailure =
    "If the application does not load this program on such a kernel, list it under `expected-failures`.";

/// It went there since the run has no kernel for its own.
std::optional<Diagnosis> other_architecture(const RefusedLoad& load) {
  const Machine* found = compiled_for(load.input.object.btf());
  if (found == nullptr || found == &load.machine) return std::nullopt;
  const bool has_guests = found == &kAmd64 || found == &kArm64;
  return Diagnosis{.kind = "other-architecture",
                   .cause = fmt::format("This object is for {}, whose registers it reads, and the kernel is {}.",
                                        found->title, load.machine.title),
                   .advice = fmt::format("Check the build that was made with -D__TARGET_ARCH_{} and its vmlinux.h, or "
                                         "check this one with {}.",
                                         load.machine.target,
                                         has_guests ? fmt::format("`--kernel {}/{}`", kStockKernels.back(), found->name)
                                                    : fmt::format("`--kernel host` on {}", found->title))};
}

std::string version_name(KernelVersion version) { return fmt::format("Linux {}.{}", version.major, version.minor); }

std::string first_kernel(KernelVersion version) {
  return fmt::format(" The first kernel that has it is {}.", version_name(version));
}

bool is_older(const RefusedLoad& load, std::optional<KernelVersion> since) {
  const std::optional<KernelVersion> version = version_of_release(load.release);
  return version && since && *version < *since;
}

const Reference* refused_reference(const RefusedLoad& load) {
  return load.verdict.path.empty() ? nullptr : load.index.reference_at(*load.verdict.refused_at());
}

/// The name of a CO-RE reference is like "core:task_struct___old.state:size".
Diagnosis missing_field(const RefusedLoad& load, std::string name) {
  name = name.substr(name.find(':') + 1);
  const bool is_enumerator = name.find(":value") != std::string::npos;
  name = name.substr(0, name.find_first_of(":$"));
  const std::size_t dot = std::min(name.find('.'), name.size());
  if (const std::size_t flavor = name.rfind("___", dot); flavor != std::string::npos) name.erase(flavor, dot - flavor);
  if (name.find("regs") < name.find('.')) {
    if (auto found = other_architecture(load)) return *found;
  }
  const std::string_view history = history_of_field(name);
  std::string_view subject = name.find('.') == std::string::npos ? "type" : "field";
  if (is_enumerator) subject = "enum_value";
  return {.kind = "missing-field",
          .cause = fmt::format("This kernel has no `{}`{}, so its CO-RE relocation fails.{}{}", name,
                               subject == "field" ? " of a matching type" : "", history.empty() ? "" : " ", history),
          .advice = fmt::format("Guard the access with `bpf_core_{}_exists`, and declare what other kernels have in a "
                                "second type whose name ends in `___` and a suffix.",
                                subject)};
}

Diagnosis missing_kfunc(const RefusedLoad& load, const std::string& name) {
  const std::optional<KernelVersion> since = first_kernel_with_kfunc(name);
  Diagnosis found{.kind = "missing-kfunc",
                  .cause = fmt::format("This kernel has no kfunc `{}`.", name),
                  .advice = fmt::format("Declare it `__weak`, and guard its calls with `bpf_ksym_exists({})`. {}", name,
                                        kExpectFailure)};
  if (load.says({"with another prototype"})) {
    found.cause =
        fmt::format("This kernel's BTF gives the kfunc `{}` other parameters than the object declares.", name);
  } else if (is_older(load, since)) {
    found.cause += first_kernel(*since);
  } else if (since) {
    found.cause += fmt::format(
        " It came with {}, so this kernel was built without it, has dropped it, or has it in a module that is not "
        "loaded. A guest has only the modules that came with its image.",
        version_name(*since));
    found.advice =
        "Check it with `--kernel host` where the module is loaded, or name the package with the modules too.";
  }
  for (const std::size_t function : load.input.reach(load.program)) {
    for (const Insn& insn : load.input.function(function).code) {
      if (insn.ref != kNoRef && !found.refused_at && load.verdict.path.empty() &&
          load.input.function(function).environment.reference(insn.ref).name == name)
        found.refused_at = load.index.source_of({function, insn.origin});
    }
  }
  return found;
}

Diagnosis missing_helper(const RefusedLoad& load, std::int64_t id) {
  const std::optional<KernelVersion> since = first_kernel_with_helper(id);
  const std::string name = helper_name(id);
  if (load.says({"invalid func"}) || is_older(load, since)) {
    return {.kind = "missing-helper",
            .cause = fmt::format("This kernel has no `{}`.{}", name, since ? first_kernel(*since) : ""),
            .advice = fmt::format("Guard the call with `bpf_core_enum_value_exists(enum bpf_func_id, BPF_FUNC_{})`, or "
                                  "with a setting in `.rodata`. {}",
                                  name.substr(name.find('_') + 1), kExpectFailure)};
  }
  return {
      .kind = "helper-not-allowed",
      .cause = fmt::format("This kernel does not offer `{}` to {} programs{}.", name, load.verdict.type,
                           lacks_feature(load.verdict) ? ", though a later one or another configuration may"
                                                       : ", and none will, since it takes another kind of context"),
      .advice =
          "Use a helper that this type of program has, or check that the section's name gives the type that you mean."};
}

/// The next call of a helper, which is the one that takes a callback.
std::optional<std::int64_t> helper_after(const Code& code, const Insn& insn) {
  const auto call = std::find_if(code.begin() + (&insn - code.data()), code.end(),
                                 [](const Insn& each) { return each.op == Op::Call; });
  return call != code.end() && call->callee == Callee::Helper ? std::optional(call->imm) : std::nullopt;
}

/// A kernel stumbles over an instruction that it does not know in many ways, mostly before it walks any path.
std::optional<Diagnosis> missing_instruction(const RefusedLoad& load) {
  for (const std::size_t function : load.input.reach(load.program)) {
    const Code& code = load.input.function(function).code;
    for (const Insn& insn : code) {
      const CodePlace place{function, insn.origin};
      if (insn.op == Op::Label || load.verdict.refused_at().value_or(place) != place) continue;
      const std::optional<KernelFeature> feature = feature_of(insn, load.index.reference_at(place));
      if (!feature || !is_older(load, feature->since)) continue;
      if (insn.op == Op::Call) return missing_kfunc(load, load.index.reference_at(place)->name);
      std::string cause =
          fmt::format("This kernel has no {}, which came with {}.", feature->name, version_name(feature->since));
      const auto helper = insn.op == Op::LoadImm ? helper_after(code, insn) : std::nullopt;
      if (const auto since = first_kernel_with_helper(helper.value_or(0)); is_older(load, since))
        cause += fmt::format(" It has no `{}` either, which came with {}.", helper_name(*helper), version_name(*since));
      return Diagnosis{"missing-feature", cause, fmt::format("{} {}", feature->remedy, kExpectFailure),
                       load.index.source_of(place)};
    }
  }
  return std::nullopt;
}

std::optional<Diagnosis> missing_type(const RefusedLoad& load) {
  std::optional<KernelFeature> feature;
  if (load.says({"does not create the map"})) feature = feature_of_map_type(load.text_after(" (", ","));
  const std::string programs = load.verdict.type + " programs";
  if (const auto since = first_kernel_with_program_type(load.verdict.type); since && load.says({"the kernel takes no"}))
    feature = {programs, *since, "Use another hook there."};
  if (!feature || !is_older(load, feature->since)) return std::nullopt;
  return Diagnosis{
      .kind = "missing-feature",
      .cause = fmt::format("This kernel has no {}, which came with {}.", feature->name, version_name(feature->since)),
      .advice = fmt::format("{} {}", feature->remedy, kExpectFailure)};
}

}  // namespace

std::optional<Diagnosis> diagnose_feature(const RefusedLoad& load) {
  if (load.says({"extern (func ksym) '"})) return missing_kfunc(load, load.text_after("extern (func ksym) '", "'"));
  if (auto found = missing_type(load)) return found;
  const Reference* reference = refused_reference(load);
  if (load.says({"invalid func", "unknown func", "cannot use helper"}) && !load.flow.steps().empty()) {
    // libbpf puts a call of no helper in place of what it cannot resolve.
    if (reference != nullptr && reference->kind == RefKind::Core) return missing_field(load, reference->name);
    if (reference != nullptr && reference->kind == RefKind::Extern) return missing_kfunc(load, reference->name);
    if (load.last().insn.op == Op::Call) return missing_helper(load, load.last().insn.imm);
  }
  if (load.says({"is not allowed"}) && load.says({"calling kernel function"})) {
    return Diagnosis{
        .kind = "kfunc-not-allowed",
        .cause = fmt::format("This kernel has `{}`, but does not offer it to {} programs.",
                             load.text_after("calling kernel function ", " "), load.verdict.type),
        .advice = fmt::format("Call it from another type of program, or guard it with a setting in `.rodata`. {}",
                              kExpectFailure)};
  }
  const bool reads_registers = load.verdict.type == "kprobe" || load.verdict.type == "perf_event";
  if (reads_registers && load.says({"invalid bpf_context access"})) return other_architecture(load);
  if (load.says({"unknown opcode", "reserved fields", "func_info", "unreachable insn", "ld_imm64", "BPF_LD_IMM",
                 "invalid BPF_", "jump out of range"}))
    return missing_instruction(load);
  return std::nullopt;
}

}  // namespace bpftrim
