#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "elf/globals.h"
#include "elf/program_types.h"

namespace bpftrim {

/// What an application does to an object between opening and loading it. The default is nothing. Whatever an object
/// lacks is passed over, so one setup can serve many objects.
struct LoadSetup {
  /// By the name of the variable, in `.rodata`, `.data`, `.bss` or a section that starts so.
  std::map<std::string, GlobalValue> globals;
  /// The first that matches a program decides.
  std::vector<TypeOverride> types;
  /// Shell patterns for the functions that the application appends. For a load, a call of one gives an unknown number.
  /// Nothing else knows of stubs, so proofs take such a call for one that may do anything.
  std::set<std::string> stubs;
  /// Hides the settings in `.rodata` that `globals` lacks, so that the verifier walks both ways of each guard.
  bool unknown_rodata = false;
  /// Loads with CAP_BPF and CAP_NET_ADMIN, but neither CAP_PERFMON nor CAP_SYS_ADMIN.
  bool without_perfmon = false;

  /// The same without any value, and with `unknown_rodata`.
  [[nodiscard]] LoadSetup with_nothing_known() const {
    return {.types = types, .stubs = stubs, .unknown_rodata = true};
  }
  [[nodiscard]] bool has_stub_for(const std::string& function) const;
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
  std::set<std::string> stubs;
  /// Whether the object has settings for `unknown_rodata` to hide, whether or not the setup asks for that.
  bool has_rodata = false;
};

/// Needs no kernel. Throws InputError, naming the variable or the type, for a value that does not fit its variable
/// and for an unknown type.
SetupMatches match_setup(const Object& object, const LoadSetup& setup);

/// The names that `LoadSetup::globals` can have for this object.
std::set<std::string> global_names(const Object& object);

/// The names that `LoadSetup::stubs` can match in this object.
std::set<std::string> undefined_functions(const Object& object);

/// A verdict's reason, and after it the key of the configuration that can remove such a cause, if there is one.
std::string with_setup_hint(const std::string& reason);

/// Whether `TypeOverride::type` can be this.
bool is_program_type(const std::string& name);

}  // namespace bpftrim
