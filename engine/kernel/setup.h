#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "elf/globals.h"
#include "elf/program_types.h"

namespace bpftrim {

/// What the extensions (freplace) that match a pattern are loaded against.
struct ExtensionTarget {
  std::string pattern;
  /// The file of the program that they extend. If it is empty, a program is made up, and `program` is its type.
  std::filesystem::path object;
  std::string program;
  /// Empty for the one that the extension's section names, or else for the program itself.
  std::string function;
  bool operator==(const ExtensionTarget&) const = default;
};

/// The object of a target that has one, and the index of the program. Throws InputError.
std::pair<Object, std::size_t> read_extended(const ExtensionTarget& target);

/// What an application does to an object between opening and loading it. The default is nothing. Whatever an object
/// lacks is passed over, so one setup can serve many objects.
struct LoadSetup {
  /// For variables in `.rodata`, `.data`, `.bss` or a section that starts so.
  GlobalValues globals;
  /// The first that matches a program decides.
  std::vector<TypeOverride> types;
  /// Shell patterns for the functions that the application appends. For a load, a call of one gives an unknown number.
  /// Nothing else knows of stubs, so proofs take such a call for one that may do anything.
  std::set<std::string> stubs;
  /// The first that matches an extension decides.
  std::vector<ExtensionTarget> targets;
  /// Hides the settings in `.rodata` that `globals` lacks, so that the verifier walks both ways of each guard.
  bool unknown_rodata = false;
  /// Loads with CAP_BPF and CAP_NET_ADMIN, but neither CAP_PERFMON nor CAP_SYS_ADMIN.
  bool without_perfmon = false;

  /// The same without any value, and with `unknown_rodata`.
  [[nodiscard]] LoadSetup with_nothing_known() const {
    return {.types = types, .stubs = stubs, .targets = targets, .unknown_rodata = true};
  }
  [[nodiscard]] bool has_stub_for(const std::string& function) const;
  /// Null if none matches.
  [[nodiscard]] const ExtensionTarget* target_for(const Function& extension) const;
  bool operator==(const LoadSetup&) const = default;
};

struct NamedSetup {
  std::string name;
  LoadSetup setup;
  /// Patterns for the kernels that it is loaded on. Empty for all.
  std::vector<std::string> kernels;
};

/// The parts of a setup that apply to an object.
struct SetupMatches {
  std::set<std::string> globals;
  std::set<std::string> patterns;
  std::set<std::string> stubs;
  std::set<std::string> targets;
  /// Whether the object has settings for `unknown_rodata` to hide, whether or not the setup asks for that.
  bool has_rodata = false;
};

/// Needs no kernel. Throws InputError, naming the variable or the type, for a value that does not fit its variable,
/// for an unknown type, and for a target that cannot be read.
SetupMatches match_setup(const Object& object, const LoadSetup& setup);

/// The names that `LoadSetup::globals` can have for this object.
std::set<std::string> global_names(const Object& object);

/// The names that `LoadSetup::stubs` can match in this object.
std::set<std::string> undefined_functions(const Object& object);

/// Whether a verdict's reason is that the program's section names no function or hook that the kernel has.
bool lacks_target(const std::string& reason);

/// A verdict's reason, and after it the key of the configuration that can remove such a cause, if there is one.
std::string with_setup_hint(const std::string& reason);

/// Whether `TypeOverride::type` can be this.
bool is_program_type(const std::string& name);

}  // namespace bpftrim
