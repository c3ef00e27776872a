#include "object/core_records.h"

#include <fmt/core.h>

#include <array>
#include <charconv>
#include <span>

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

  CoreDescription describe(const CoreKind& kind) && {
    const std::vector<std::uint32_t> steps = parse_steps();
    if (kind.subject == Subject::Field) walk_fields(steps);
    if (kind.subject == Subject::Enumerator) {
      result_.name += '.' + member(btf_.resolve(root_), steps.front(), BtfKind::Enum, BtfKind::Enum64).name;
    }
    result_.name += kind.suffix;
    return std::move(result_);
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
        current = field.type;
      }
      note(current);
    }
  }

  const Btf& btf_;
  BtfId root_;
  std::string_view access_;
  CoreDescription result_;
};

}  // namespace

std::optional<CoreDescription> describe_core_record(const Btf& btf, const ExtRecord& record) {
  const std::uint32_t kind = record.words.size() > BtfExt::kCoreKind ? record.words[BtfExt::kCoreKind] : 0;
  if (kind >= kKinds.size()) return std::nullopt;
  return Describer(btf, record.words[BtfExt::kCoreType], btf.string_at(record.words[BtfExt::kCoreAccess]))
      .describe(kKinds.at(kind));
}

}  // namespace bpftrim
