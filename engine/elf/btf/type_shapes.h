#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "elf/btf/btf.h"
#include "elf/btf/btf_ext.h"

namespace bpftrim {

/// BTF types as text that is free of type numbers, so that those of two builds can be compared. Long texts become
/// digests. Qualifiers and the names of typedefs, integers and parameters never count. The BTF must outlive it.
class TypeShapes {
 public:
  enum class Detail : std::uint8_t {
    Prototype,  ///< As the kernel matches functions: an outline, but for the signs of integers.
    Outline,    ///< Structs, unions and enums count by their names alone.
    Members,    ///< They count with their members, and what lies behind a pointer counts by its outline.
    Pointees,   ///< What lies behind a pointer counts with its members too.
  };

  /// What the kernel may treat as more than bytes, within a map's value or a variable.
  struct SpecialFields {
    /// Every type whose name starts with "bpf_", and every tag, with its place. Empty if there is none.
    std::string text;
    /// Whether a lock, a timer, a kernel pointer or the like is among them.
    bool is_managed = false;
    /// Whether a work queue or task work is, whose callbacks may sleep.
    bool defers_work = false;
  };

  explicit TypeShapes(const Btf& btf);

  const std::string& text(BtfId id, Detail detail) { return text(id, detail, 0); }
  const SpecialFields& special_fields(BtfId id) { return special_fields(id, 0); }
  /// The declaration tags on a type, a function or a variable, and on its members or parameters. Empty for none.
  [[nodiscard]] std::string tags(BtfId id) const;
  [[nodiscard]] std::set<BtfId> tagged() const;

 private:
  const std::string& text(BtfId id, Detail detail, std::size_t depth);
  std::string composite_text(const BtfType& type, Detail detail, std::size_t depth);
  const SpecialFields& special_fields(BtfId id, std::size_t depth);

  const Btf& btf_;
  std::map<BtfId, std::set<std::string>> tags_;
  std::map<std::pair<BtfId, Detail>, std::string> texts_;
  std::map<BtfId, SpecialFields> special_fields_;
};

/// A CO-RE record in words, free of type numbers.
struct CoreDescription {
  /// Such as "core:task_struct.pid" for a field's offset, and "core:task_struct.pid:exists" for its existence.
  std::string name;
  /// What else a loader goes by: the kinds, places and sizes of the types on the way.
  std::string detail;
  /// Whether its instruction's immediate is the number of a type.
  bool gives_type_number = false;
};

/// Nothing for a kind of record that is not known. Throws InputError if the record does not fit its type.
std::optional<CoreDescription> describe_core_record(const Btf& btf, const ExtRecord& record);

/// What a loader makes of a CO-RE record. It does not depend on where the object's own types have their members.
struct CoreMeaning {
  /// The description's name, a space, and more. Records with one text get one value on every kernel.
  std::string text;
  /// The field that it is about, such as "task_struct.pid", without a "___flavor". Empty if it is about none.
  std::string field;
  /// As compiled.
  std::uint64_t field_size = 0;
  bool asks_for_size = false;
};

/// The record must have a description.
CoreMeaning meaning_of_core_record(const Btf& btf, TypeShapes& shapes, const ExtRecord& record);

}  // namespace bpftrim
