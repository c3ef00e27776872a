#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "elf/object.h"

namespace bpftrim {

/// An integer must fit a variable of at most 8 bytes, read as signed or as unsigned. Bytes must be as many as the
/// variable has. An array also takes fewer, and is filled up with zeros.
using GlobalValue = std::variant<std::int64_t, std::uint64_t, Bytes>;

/// By the name of a variable, or of a part of one, as in "config.ports[2]".
using GlobalValues = std::map<std::string, GlobalValue>;

/// Sets a value, in place of those for its parts.
void set_global(GlobalValues& values, const std::string& name, GlobalValue value);

struct Global {
  std::string name;
  std::size_t section = 0;
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
  /// Null without BTF.
  const BtfType* type = nullptr;
};

/// The variables of the data sections. A linked object can have several static ones of one name.
std::vector<Global> list_globals(const Object& object);

/// The variables of `.rodata` that an application can set: those that are volatile or have global linkage. All else
/// there, such as format strings and `static const` tables, is the same in every load.
std::vector<Global> list_settings(const Object& object);

/// Whether an address in a section lies in the variable.
inline bool lies_in(const Global& global, std::size_t section, std::uint64_t offset) {
  return global.section == section && offset >= global.offset && offset - global.offset < global.size;
}

Bytes compiled_bytes(const Object& object, const Global& global);

/// All bytes of the variable. Throws InputError if the value does not fit.
Bytes encode(const Global& global, const GlobalValue& value);

/// A variable, or a member or an element of one.
struct GlobalField {
  std::uint64_t first_bit = 0;
  std::uint64_t bits = 0;
  /// Null without BTF.
  const BtfType* type = nullptr;
};

/// Writes the low `bits` of a value, of which there are at most 64.
void set_bits(Bytes& bytes, std::uint64_t first_bit, std::uint64_t bits, std::uint64_t value);

/// The members of a struct or a union by name, with those of its unnamed members.
std::vector<std::pair<std::string, GlobalField>> members_of(const Btf& btf, const GlobalField& whole);

/// Whether a name is that of the variable, or leads into it.
bool names_part_of(const std::string& name, const std::string& variable);

/// The values for this object alone, each for a whole variable. The parts of one that have no value stay as compiled.
/// Throws InputError for a part that its variable lacks, for two members of a union, and for a value that does not
/// fit.
GlobalValues whole_variables(const Object& object, const GlobalValues& values);

/// Whether the section has constants that an application may set, as opposed to the compiler's literals.
bool holds_settings(const ElfSection& section);

}  // namespace bpftrim
