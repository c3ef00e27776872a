#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "object/object.h"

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
};

struct MapTraits {
  MapDefinition definition;
  /// What a map of maps declares of its members.
  MapShape inner;
  /// Whether its values hold a lock, a timer or another field that the kernel manages.
  bool has_managed_fields = false;
  /// Whether they hold a work queue or task work, whose callbacks may sleep.
  bool has_deferred_work = false;
};

/// What a Reference stands for, in terms that mean the same in another build.
struct LinkTarget {
  /// Of a map, an undefined symbol or a CO-RE record.
  std::string name;
  /// The number of a function or a data section.
  std::size_t index = 0;
  /// Within that data section.
  std::uint64_t offset = 0;
};

struct FunctionLinks {
  /// One for each of the function's references.
  std::vector<LinkTarget> targets;
  bool is_global = false;
  bool returns_nothing = false;
  /// One for each argument: the size of what it points to, or else zero.
  std::vector<std::uint64_t> pointee_sizes = std::vector<std::uint64_t>(5);
};

/// Something outside the code that a loader or an application sees.
struct Declaration {
  std::string text;
  /// A compiler may drop it when nothing uses it.
  bool is_optional = false;
};

/// All that it takes to compare an object with another build.
struct Linkage {
  std::vector<FunctionLinks> functions;
  /// By section number, in the order of their offsets. They leave no gap.
  std::map<std::size_t, std::vector<DataItem>> data;
  std::map<std::string, MapTraits> maps;
  /// By kind and name: "map flows", "variable limit", "section license".
  std::map<std::string, Declaration> declarations;
};

Linkage linkage_of(const Object& object);

}  // namespace bpftrim
