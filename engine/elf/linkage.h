#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "elf/object.h"

namespace bpftrim {

/// A variable of a data section, or the bytes between two.
struct DataItem {
  /// Empty where no symbol covers the bytes.
  std::string name;
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
  /// Empty in `.bss`.
  Bytes initial;
  bool is_read_only = false;
  /// Read-only, and out of the application's reach: a literal, or a static constant that is not volatile.
  bool is_constant = false;
  /// What tells it from other items, in any build: a constant's bytes, or a variable's unique name.
  std::string identity;
  /// Its number in the symbol table, or zero.
  std::size_t symbol = 0;
};

/// What a Reference stands for, in terms that mean the same in another build.
struct LinkTarget {
  /// Of a map, an undefined symbol or a CO-RE record.
  std::string name;
  /// The number of a function or a data section.
  std::size_t index = 0;
  /// Within that data section.
  std::uint64_t offset = 0;
  /// The field of a CO-RE record, as in `Linkage::fields_of_varying_size`.
  std::string field;
};

struct FunctionLinks {
  /// As `Function::name`, but that of a global and a static function of one name, the global one has it unchanged.
  std::string name;
  /// One for each of the function's references.
  std::vector<LinkTarget> targets;
  bool is_global = false;
  bool returns_nothing = false;
  /// One for each argument: the size of what it points to, or else zero.
  std::vector<std::uint64_t> pointee_sizes = std::vector<std::uint64_t>(5);
};

/// What the code of an object refers to, in terms that mean the same in another build.
struct Linkage {
  std::vector<FunctionLinks> functions;
  /// By section number, in the order of their offsets. They leave no gap.
  std::map<std::size_t, std::vector<DataItem>> data;
  /// By their unique names.
  std::map<std::string, MapDefinition> maps;
  /// Fields of the kernel's types whose size the object asks for, or declares in more than one way.
  std::set<std::string> fields_of_varying_size;
};

Linkage linkage_of(const Object& object);

/// Something outside the code that a loader, the kernel or an application can read.
struct Declaration {
  std::string text;
  /// Its absence is no difference of its own: a compiler may drop it when nothing uses it, or it may be renamed.
  bool is_optional = false;
};

/// By kind and name: "map flows", "variable limit", "section license".
using Declarations = std::map<std::string, Declaration>;

/// Two builds with the same declarations differ only in their code, and in what is known to be harmless.
Declarations declarations_of(const Object& object, const Linkage& linkage);

}  // namespace bpftrim
