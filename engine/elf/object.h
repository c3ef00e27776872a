#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "bpf/environment.h"
#include "bpf/insn.h"
#include "elf/btf/btf_ext.h"
#include "elf/file/elf_image.h"
#include "elf/maps.h"
#include "support/files.h"

namespace bpftrim {

struct SourceLine {
  std::string file;
  std::uint32_t line = 0;
  std::string text;
};

struct Function {
  /// The symbol's name, made unique within the object.
  std::string name;
  std::string section;
  /// An entry point, as opposed to a subprogram or a callback.
  bool is_program = false;
  int slots = 0;
  /// Why the function must be copied as it is. If this is set, `code` is empty.
  std::optional<std::string> untouchable;
  Environment environment;
  /// The registers that its prototype in BTF may take its arguments in. Nothing if BTF has no prototype of it.
  std::optional<RegSet> declared_arguments;
  /// Its symbol has hidden or internal visibility, so libbpf has it verified as a static function even if it is global.
  bool is_hidden = false;
  /// Where `ref` names a function of this object, `imm` is zero: the writer works it out.
  Code code;
  /// The functions that it calls or takes the address of, and its exception callback.
  std::vector<std::size_t> callees;
  /// A digest of its code, its references with their map shapes and CO-RE records, its hook and `returns_pair`. Source
  /// lines and its place in the file do not count, but the offsets of static data in its instructions do.
  std::string fingerprint;
  /// What stays the same when data only moves, and types and local symbols get other numbers.
  struct Movable {
    /// As `fingerprint`, with each `MovableTarget` by its name. This is all that the proofs of steps depend on.
    std::string fingerprint;
    /// A digest of the literals and the constants within functions that it names. Empty if there are none.
    std::string constants;
    /// Of each writable variable that it names, as far as an access within that variable can tell. A move may change
    /// it.
    std::string alignments;
  };
  Movable movable;
  /// Its place in the file: the number of its section, and its offset there in bytes.
  std::size_t section_index = 0;
  std::uint64_t offset = 0;
};

/// How users pick functions: by a shell pattern for the name or the section.
bool matches_pattern(const Function& function, const std::string& pattern);

/// Whether the two differ at most in their labels and origins.
bool encode_alike(CodeView compiled, CodeView code);

/// A body whose instructions come from several functions of one object.
struct MixedCode {
  Code code;
  /// For each line, the function in which its `ref` and its `origin` have their meaning.
  std::vector<std::size_t> sources;
};

/// A little-endian BPF ELF file. Cheap to copy, and never changed.
class Object {
 public:
  /// Throws InputError, in one line that starts with `name`, unless the bytes are such a file.
  static Object parse(Bytes bytes, const std::string& name);

  [[nodiscard]] const Bytes& bytes() const;
  [[nodiscard]] const ElfImage& image() const;
  /// These are empty if the file has no `.BTF`.
  [[nodiscard]] const Btf& btf() const;
  [[nodiscard]] const BtfExt& ext() const;
  /// A function's records in one table of `.BTF.ext`, with offsets from its own start.
  [[nodiscard]] std::vector<ExtRecord> ext_records(std::size_t table, std::size_t index) const;

  /// In the order of the file. Together they cover every executable section.
  [[nodiscard]] const std::vector<Function>& functions() const;
  [[nodiscard]] const Function& function(std::size_t index) const { return functions().at(index); }
  [[nodiscard]] std::optional<std::size_t> function_starting_at(std::size_t section, std::uint64_t offset) const;
  /// Those of `.maps` and of the legacy sections, in the order of the file.
  [[nodiscard]] const std::vector<MapDefinition>& maps() const;
  /// The index of the one that is defined at a place.
  [[nodiscard]] std::optional<std::size_t> map_at(std::size_t section, std::uint64_t offset) const;
  /// The maps that a loader makes of the sections of global variables.
  [[nodiscard]] const std::vector<MapDefinition>& data_maps() const;
  /// The first map of either kind with this name. Throws InputError, listing those that there are, if there is none.
  [[nodiscard]] const MapDefinition& map_named(const std::string& name) const;

  /// The source of the instruction that stood at slot `origin` of a function.
  [[nodiscard]] std::optional<SourceLine> source_line(std::size_t function, std::uint32_t origin) const;
  /// The function that the instruction at slot `origin` of a function calls, or takes the address of.
  [[nodiscard]] std::optional<std::size_t> callee_at(std::size_t function, std::uint32_t origin) const;

  /// The file with new bodies for some functions, by index. If none differs, these are the very bytes that were read.
  /// Throws std::invalid_argument for a body that does not encode, whose references do not fit their instructions, or
  /// whose function is untouchable.
  [[nodiscard]] Bytes with_code(const std::map<std::size_t, Code>& bodies) const;
  /// The same for bodies that come from several functions, and without the functions in `dropped`, which nothing may
  /// refer to.
  [[nodiscard]] Bytes with_mixed_code(const std::map<std::size_t, MixedCode>& bodies,
                                      const std::set<std::size_t>& dropped = {}) const;
  /// The file with one more program, which only returns. It has the section and the prototype of the program `like`.
  [[nodiscard]] Bytes with_new_program(const std::string& name, std::size_t like) const;

  /// For this layer alone: see contents.h.
  struct Contents;
  [[nodiscard]] const Contents& contents() const { return *contents_; }

 private:
  explicit Object(std::shared_ptr<const Contents> contents) : contents_(std::move(contents)) {}

  std::shared_ptr<const Contents> contents_;
};

struct NamedObject {
  /// What messages call it.
  std::string name;
  Object object;
};

}  // namespace bpftrim
