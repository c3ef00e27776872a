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
