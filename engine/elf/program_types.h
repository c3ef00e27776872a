#pragma once

#include "elf/object.h"

namespace bpftrim {

/// One way to load a program.
struct ProgramType {
  std::uint32_t type = 0;
  std::uint32_t attach_type = 0;
  std::uint32_t flags = 0;
  bool operator==(const ProgramType&) const = default;
};

struct ProgramSpec {
  /// To be tried in order. Empty only with an obstacle.
  std::vector<ProgramType> types;
  /// The function, hook or struct of the kernel that the verifier needs to know of, as the section names it. For an
  /// extension, the function that it replaces.
  std::string target;
  /// For struct_ops, the member of `target`.
  std::string member;
  /// Why it is only ever loaded against something that its application picks, if it is.
  std::string obstacle;
  /// For struct_ops, the variable that names it, and those of its members that hold data other than zero.
  std::string variable;
  std::vector<std::string> data_members;
  /// For an extension, the types that the program which it extends may have, and the struct that it takes as context.
  std::vector<ProgramType> extended_types;
  std::string context;

  [[nodiscard]] bool is_extension() const { return !extended_types.empty(); }
};

struct TypeOverride {
  /// A shell pattern for the names and sections of programs.
  std::string pattern;
  /// One of libbpf's names for a program type, such as "sched_cls", or for a section, such as "cgroup/connect4".
  std::string type;
  bool operator==(const TypeOverride&) const = default;
};

/// How to load a function as a program. The first of `overrides` that applies decides, or else its section's name. If
/// no loader knows the name, the type of its context narrows the choice down, and without BTF the common types are all
/// candidates.
ProgramSpec describe_program(const Object& object, std::size_t function,
                             const std::vector<TypeOverride>& overrides = {});

/// Whether a loader can tell the type from the name of the section.
bool is_known_section(std::string_view section);

/// A type's or a kfunc's name without its CO-RE flavor, such as "___old".
std::string without_flavor(const std::string& name);

/// What `TypeOverride::type` can stand for: a type's name leaves the hook open. Empty for an unknown name.
std::vector<ProgramType> types_named(const std::string& name);

}  // namespace bpftrim
