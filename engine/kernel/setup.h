#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "elf/object.h"
#include "support/files.h"

namespace bpftrim {

/// An integer must fit a variable of at most 8 bytes, read as signed or as unsigned. Bytes must be as many as the
/// variable has. An array also takes fewer, and is filled up with zeros.
using GlobalValue = std::variant<std::int64_t, std::uint64_t, Bytes>;

struct TypeOverride {
  /// A shell pattern for the names and sections of programs.
  std::string pattern;
  /// One of libbpf's names for a program type, such as "sched_cls", or for a section, such as "cgroup/connect4".
  std::string type;
  bool operator==(const TypeOverride&) const = default;
};

/// What an application does to an object between opening and loading it. The default is nothing. Whatever an object
/// lacks is passed over, so one setup can serve many objects.
struct LoadSetup {
  /// By the name of the variable, in `.rodata`, `.data`, `.bss` or a section that starts so.
  std::map<std::string, GlobalValue> globals;
  /// The first that matches a program decides.
  std::vector<TypeOverride> types;
  /// Hides the settings in `.rodata` that `globals` lacks, so that the verifier walks both ways of each guard.
  bool unknown_rodata = false;
  bool operator==(const LoadSetup&) const = default;
};

struct NamedSetup {
  std::string name;
  LoadSetup setup;
};

/// The parts of a setup that apply to an object.
struct SetupMatches {
  std::set<std::string> globals;
  std::set<std::string> patterns;
  /// Whether the object has settings for `unknown_rodata` to hide, whether or not the setup asks for that.
  bool has_rodata = false;
};

/// Needs no kernel. Throws InputError, naming the variable or the type, for a value that does not fit its variable
/// and for an unknown type.
SetupMatches match_setup(const Object& object, const LoadSetup& setup);

/// The names that `LoadSetup::globals` can have for this object.
std::set<std::string> global_names(const Object& object);

/// Whether `TypeOverride::type` can be this.
bool is_program_type(const std::string& name);

}  // namespace bpftrim
