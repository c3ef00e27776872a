#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <span>

#include "elf/btf/type_shapes.h"
#include "support/error.h"
#include "support/input_limits.h"
#include "support/scanner.h"

namespace bpftrim {
namespace {

enum class Subject : std::uint8_t { Field, Type, Enumerator };

struct CoreKind {
  Subject subject;
  std::string_view suffix;
};

/// In the order of `enum bpf_core_relo_kind`.
constexpr std::array<CoreKind, 13> kKinds{{{Subject::Field, ""},
                                           {Subject::Field, ":size"},
                                           {Subject::Field, ":exists"},
                                           {Subject::Field, ":signed"},
                                           {Subject::Field, ":lshift"},
                                           {Subject::Field, ":rshift"},
                                           {Subject::Type, ":local_id"},
                                           {Subject::Type, ":target_id"},
                                           {Subject::Type, ":exists"},
                                           {Subject::Type, ":size"},
                                           {Subject::Enumerator, ":exists"},
                                           {Subject::Enumerator, ":value"},
                                           {Subject::Type, ":matches"}}};

/// Follows an access string such as "0:3:1", which picks an element at the pointer, then members or elements within.
class Describer {
 public:
  Describer(const Btf& btf, BtfId root, std::string_view access) : btf_(btf), root_(root), access_(access) {
    const std::string& name = btf.type(root).name.empty() ? btf.resolve(root).name : btf.type(root).name;
    result_ = {.name = "core:" + (name.empty() ? "anonymous" : name), .detail = std::string(access)};
    note(root);
  }

  /// The members that a field's record passes, by their types.
  [[nodiscard]] const std::vector<const BtfMember*>& members() const { return members_; }
  /// The type that it ends in.
  [[nodiscard]] BtfId last() const { return last_; }

  CoreDescription describe(const CoreKind& kind) {
    const std::vector<std::uint32_t> steps = parse_steps();
    if (kind.subject == Subject::Field) walk_fields(steps);
    if (kind.subject == Subject::Enumerator) {
      result_.name += '.' + member(btf_.resolve(root_), steps.front(), BtfKind::Enum, BtfKind::Enum64).name;
    }
    result_.name += kind.suffix;
    result_.gives_type_number = kind.suffix.ends_with("_id");
    return result_;
  }

 private:
  [[noreturn]] void fail() const {
    throw InputError(fmt::format(".BTF.ext is damaged: CO-RE access \"{}\" does not fit type {}", access_, root_));
  }

  [[nodiscard]] std::vector<std::uint32_t> parse_steps() const {
    std::vector<std::uint32_t> steps;
    for (const std::string_view part : split(access_, ':')) {
      const auto [end, error] = std::from_chars(part.begin(), part.end(), steps.emplace_back());
      if (error != std::errc{} || end != part.end()) fail();
    }
    if (steps.empty()) fail();
    input_limit::kTypeDepth.require(steps.size());
    return steps;
  }

  [[nodiscard]] const BtfMember& member(const BtfType& type, std::uint32_t index, BtfKind kind, BtfKind other) const {
    if ((type.kind != kind && type.kind != other) || index >= type.members.size()) fail();
    return type.members[index];
  }

  void note(BtfId id) {
    last_ = id;
    result_.detail += fmt::format(" {}/{}", static_cast<int>(btf_.resolve(id).kind), btf_.size_of(id).value_or(0));
  }

  void walk_fields(std::span<const std::uint32_t> steps) {
    if (steps.front() != 0) result_.name += fmt::format(".{}", steps.front());
    BtfId current = root_;
    for (const std::uint32_t step : steps.subspan(1)) {
      const BtfType& type = btf_.resolve(current);
      if (type.kind == BtfKind::Array) {
        result_.name += fmt::format(".{}", step);
        current = type.target;
      } else {
        const BtfMember& field = member(type, step, BtfKind::Struct, BtfKind::Union);
        if (!field.name.empty()) result_.name += '.' + field.name;
        result_.detail += fmt::format(" +{}", field.value);
        members_.push_back(&field);
        current = field.type;
      }
      note(current);
    }
  }

  const Btf& btf_;
  BtfId root_;
  std::string_view access_;
  CoreDescription result_;
  std::vector<const BtfMember*> members_;
  BtfId last_ = 0;
};

std::uint32_t core_kind_of(const ExtRecord& record) {
  return record.words.size() > BtfExt::kCoreKind ? record.words[BtfExt::kCoreKind] : 0;
}

/// What a member of the kernel's type must be like to match: any struct or union does for another, and any pointer.
std::string class_of_member(const Btf& btf, TypeShapes& shapes, BtfId id) {
  std::string text;
  for (; btf.resolve(id).kind == BtfKind::Array; id = btf.resolve(id).target) {
    text += "[]";
    input_limit::kTypeDepth.require(text.size() / 2);
  }
  const BtfKind kind = btf.resolve(id).kind;
  if (kind == BtfKind::Struct || kind == BtfKind::Union) return text + "{}";
  return text + (kind == BtfKind::Pointer ? "*" : shapes.text(id, TypeShapes::Detail::Outline));
}

}  // namespace

std::optional<CoreDescription> describe_core_record(const Btf& btf, const ExtRecord& record) {
  const std::uint32_t kind = core_kind_of(record);
  if (kind >= kKinds.size()) return std::nullopt;
  return Describer(btf, record.words[BtfExt::kCoreType], btf.string_at(record.words[BtfExt::kCoreAccess]))
      .describe(kKinds.at(kind));
}

CoreMeaning meaning_of_core_record(const Btf& btf, TypeShapes& shapes, const ExtRecord& record) {
  constexpr unsigned kBitfieldShift = 24;
  const CoreKind& kind = kKinds.at(core_kind_of(record));
  const BtfId root = record.words[BtfExt::kCoreType];
  const std::string_view access = btf.string_at(record.words[BtfExt::kCoreAccess]);
  Describer describer(btf, root, access);
  const CoreDescription description = describer.describe(kind);
  // Only a type of the root's own kind is a candidate, so a typedef is not the struct that it names.
  const BtfKind root_kind = btf.type(root).kind == BtfKind::Enum64 ? BtfKind::Enum : btf.type(root).kind;
  CoreMeaning meaning{.text = fmt::format("{} from kind {}", description.name, static_cast<int>(root_kind))};
  if (btf.type(root).name.empty() || kind.suffix == ":matches" || kind.suffix == ":local_id") {
    meaning.text += fmt::format(" at {} of {}{}", access, shapes.text(root, TypeShapes::Detail::Members),
                                shapes.special_fields(root).text);
  } else if (kind.subject == Subject::Type) {
    meaning.text += " of " + shapes.text(root, TypeShapes::Detail::Outline);
  }
  if (kind.subject != Subject::Field) return meaning;
  meaning.text += fmt::format(" element {}", access.substr(0, access.find(':')));
  for (const BtfMember* member : describer.members()) {
    if (member->name.empty()) continue;
    meaning.text += ' ' + class_of_member(btf, shapes, member->type);
    if (member->value >> kBitfieldShift != 0) meaning.text += " bitfield";
  }
  meaning.field_size = btf.size_of(describer.last()).value_or(0);
  // A loader changes the width of an access to a number, by its size here and in the kernel.
  if (btf.resolve(describer.last()).members.empty()) meaning.text += fmt::format(" of {} bytes", meaning.field_size);
  meaning.field = description.name.substr(0, description.name.size() - kind.suffix.size());
  meaning.field.erase(0, meaning.field.find(':') + 1);
  const std::size_t root_end = std::min(meaning.field.find('.'), meaning.field.size());
  if (const std::size_t flavor = meaning.field.rfind("___", root_end); flavor != std::string::npos)
    meaning.field.erase(flavor, root_end - flavor);
  meaning.asks_for_size = kind.suffix == ":size";
  return meaning;
}

}  // namespace bpftrim
