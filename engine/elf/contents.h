#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "elf/object.h"

// What the reader learns and the writer needs. Private to this layer.
//
// Code that is not understood is protected at one of two levels. An untouchable function keeps its instructions, but
// may move, and its calls follow their targets. A pinned section has only untouchable functions, so that nothing in it
// moves, and any way of pointing into it stays right.

namespace bpftrim {

/// An instruction that a loader patches.
struct Site {
  std::vector<ElfRelocation> relocations;
  std::vector<ExtRecord> core_records;
  /// The function whose start the immediate encodes. Unset if there is none, or if its section is pinned instead.
  std::optional<std::size_t> callee;
  bool is_call = false;
  RefId ref = kNoRef;
};

/// What belongs to a function besides its instructions. Offsets in it count from the start of the section.
struct Attachments {
  /// By slot. In a function that may be changed, each has at most one relocation or record.
  std::map<std::uint32_t, Site> sites;
  std::vector<ExtRecord> function_records;
  /// Sorted by offset.
  std::vector<ExtRecord> line_records;
  bool is_global = false;
  /// Bytes that no function's symbol covers.
  bool is_padding = false;
};

struct Object::Contents {
  Bytes bytes;
  ElfImage image;
  Btf btf;
  BtfExt ext;
  std::vector<MapDefinition> maps;
  /// Indices into `maps`, by section and offset.
  std::map<std::pair<std::size_t, std::uint64_t>, std::size_t> maps_by_place;
  std::vector<MapDefinition> data_maps;
  /// Sorted by section and offset.
  std::vector<Function> functions;
  /// One for each function.
  std::vector<Attachments> attachments;
  /// So that a million reasons to pin do not each pass over all functions.
  std::set<std::size_t> pinned_sections;
  bool is_all_pinned = false;

  [[nodiscard]] std::optional<std::size_t> function_at(std::size_t section, std::uint64_t offset) const;
  [[nodiscard]] std::optional<std::size_t> function_starting_at(std::size_t section, std::uint64_t offset) const;
  [[nodiscard]] ByteView bytes_of(const Function& function) const;
  /// The section of code that a block of `.BTF.ext` describes.
  [[nodiscard]] std::optional<std::size_t> section_of(const ExtBlock& block) const;
  [[nodiscard]] bool is_in_code(const ElfSymbol& symbol) const;
  /// The last line record at or before a slot of a function, or null.
  [[nodiscard]] const ExtRecord* line_record(std::size_t function, std::uint32_t slot) const;

  /// The first reason given for a function is the one that is reported.
  void leave_alone(std::size_t function, const std::string& reason);
  void pin_section(std::size_t section, const std::string& reason);
  void pin_all(const std::string& reason);
};

inline std::uint64_t size_in_bytes(const Function& function) { return static_cast<std::uint64_t>(function.slots) * 8; }

// The passes of the reader, in their order.

/// Splits the sections of code into functions, and names them.
void find_functions(Object::Contents& contents);
/// Gives each function its records and relocations, and works out whom it calls.
void attach_sites(Object::Contents& contents);
/// Pins the sections that something points into in a way that the writer could not follow.
void pin_what_cannot_move(Object::Contents& contents);
/// Tells programs from subprograms, and sets their hooks and return conventions.
void assign_roles(Object::Contents& contents);
/// Reads the maps, whose initializers name programs.
void read_maps(Object::Contents& contents);
/// Decodes the functions, and turns their sites into references.
void lift_functions(Object::Contents& contents);

/// The file with these bodies in place of the compiled ones.
Bytes rewrite_object(const Object::Contents& contents, const std::map<std::size_t, MixedCode>& bodies,
                     const std::set<std::size_t>& dropped);

/// See `Object::with_new_program`.
Bytes add_program(const Object::Contents& contents, const std::string& name, std::size_t like);

}  // namespace bpftrim
