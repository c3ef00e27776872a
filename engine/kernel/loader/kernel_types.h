#pragma once

#include <bpf/btf.h>

#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "kernel/loader/job.h"
#include "support/descriptor.h"

namespace bpftrim {

using BtfHandle = std::unique_ptr<btf, decltype(&btf__free)>;

/// The running kernel's types. Throws Refusal if it has none.
btf* kernel_btf();

/// In bytes, by the running kernel's BTF. Throws Refusal if that has no such struct or member.
std::uint32_t kernel_member_offset(const std::string& type, const std::string& member);

/// What the verifier checks a tracing, LSM or struct_ops program or an extension against.
struct Target {
  std::uint32_t btf_id = 0;
  /// As in `KernelTypes::Found`.
  int module = 0;
  /// For struct_ops this is the index of the member.
  std::uint32_t attach_type = 0;
  /// The one that an extension extends.
  Descriptor program;
};

/// The types of the running kernel and of its modules. Calls throw Refusal if it has none.
class KernelTypes {
 public:
  struct Found {
    const btf* types = nullptr;
    std::uint32_t id = 0;
    /// The descriptor of the BTF of the module that has it, which is valid as long as this object. Zero for the kernel
    /// proper.
    int module = 0;
  };

  std::optional<Found> find(const std::string& name, std::uint32_t kind);

  /// Throws Refusal if the program's target is not there, or for struct_ops, if the kernel does not create its map.
  Target target(const ProgramSpec& program, const ProgramType& type);

 private:
  struct Module {
    Descriptor descriptor;
    BtfHandle types;
  };

  void require_operations_map(const ProgramSpec& program, const Found& operations);

  /// Read at the first name that the kernel proper lacks.
  std::optional<std::vector<Module>> modules_;
  /// The struct_ops variables that have had their map.
  std::set<std::string> created_;
};

}  // namespace bpftrim
