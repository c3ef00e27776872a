#include "workload/btf_value.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <nlohmann/json.hpp>
#include <set>

#include "support/error.h"

// The inverse of bpftool's BTF printer. That writes numbers in decimal, bit fields and 128-bit numbers in hexadecimal,
// enumerators by name, printable arrays of char as strings, every member of a union, and unnamed members under "".

namespace bpftrim {
namespace {

using Json = nlohmann::json;
__extension__ using Wide = unsigned __int128;

constexpr std::uint64_t kWideBits = 128;
constexpr std::size_t kLongestPath = 1024;

/// Where a field lies, in bits, and its name for messages.
struct BitPlace {
  std::string path;
  std::uint64_t offset = 0;
  /// Zero unless it is a bit field.
  std::uint64_t width = 0;
};

[[noreturn]] void refuse(const BitPlace& place, std::string_view cause) {
  throw InputError(fmt::format("{} {}", place.path, cause));
}

std::optional<Wide> parse_hexadecimal(std::string_view text) {
  if (!text.starts_with("0x") || text.size() == 2 || text.size() > 2 + kWideBits / 4) return std::nullopt;
  Wide number = 0;
  for (const char& character : text.substr(2)) {
    unsigned digit = 0;
    if (std::from_chars(&character, &character + 1, digit, 16).ec != std::errc()) return std::nullopt;
    number = number << 4 | digit;
  }
  return number;
}

/// Negative numbers in two's complement.
Wide number_in(const Json& json, const BtfType& type, const BitPlace& place) {
  if (json.is_boolean()) return json.get<bool>() ? 1 : 0;
  if (json.is_number_unsigned()) return json.get<std::uint64_t>();
  if (json.is_number_integer()) return static_cast<Wide>(json.get<std::int64_t>());
  if (!json.is_string()) refuse(place, "is not a whole number");
  const auto& text = json.get_ref<const std::string&>();
  if (type.kind == BtfKind::Pointer && text == "(nil)") return 0;
  if (const auto number = parse_hexadecimal(text)) return *number;
  const auto enumerator = std::ranges::find(type.members, text, &BtfMember::name);
  if (enumerator == type.members.end()) {
    const bool is_decimal = !text.empty() && text.find_first_not_of("-0123456789") == std::string::npos;
    refuse(place, fmt::format("cannot be \"{}\"{}", text, is_decimal ? "; write the number without quotes" : ""));
  }
  return type.kind == BtfKind::Enum && type.size < 4 ? static_cast<Wide>(static_cast<std::int32_t>(enumerator->value))
                                                     : enumerator->value;
}

class Encoder {
 public:
  /// The fields are compared with `raw`, if there are such bytes.
  Encoder(const Json& json, EntryPart part, const MapDefinition& map, const Object& object, ByteView raw = {})
      : map_(map), image_(object.image()), btf_(object.btf()), raw_(raw) {
    const bool is_key = part == EntryPart::Key;
    const BitPlace whole{is_key ? "key" : "value"};
    const BtfId type = is_key ? map.key_type : map.value_type;
    if (type == 0) refuse(whole, "is not a list of bytes, and the object has no BTF type for it; dump with -j");
    encoded.bytes.resize(is_key ? map.shape.key_size : map.shape.value_size);
    given_.resize(encoded.bytes.size());
    put_part(json, type, whole);
    for (const BitPlace& place : truths_) put_truth(place);
  }

  EncodedPart encoded;
  std::string misplaced;

 private:
  void put(const Json& json, BtfId id, const BitPlace& place) {
    if (place.path.size() > kLongestPath) refuse(place, "is nested too deeply");
    const BtfType& type = btf_.resolve(id);
    switch (type.kind) {
      case BtfKind::Int:
      case BtfKind::Enum:
      case BtfKind::Enum64:
      case BtfKind::Pointer:
        return put_scalar(json, type,
                          {place.path, place.offset, place.width != 0 ? place.width : 8 * *btf_.size_of(id)});
      case BtfKind::Array: return put_array(json, type, place);
      case BtfKind::Struct:
      case BtfKind::Union: return put_fields(json, type, place);
      case BtfKind::DataSection: return put_variables(json, type, place);
      default: refuse(place, "has a type that bpftool does not print; dump with -j");
    }
  }

  void put_scalar(const Json& json, const BtfType& type, const BitPlace& place) {
    require_within(place, place.width);
    if (json.is_boolean() && json.get<bool>()) return truths_.push_back(place);
    put_number(number_in(json, type, place), place.width, place);
  }

  void require_within(const BitPlace& place, std::uint64_t width) const {
    if (width == 0 || width > kWideBits || place.offset + width > 8 * encoded.bytes.size())
      refuse(place, "lies out of bounds");
  }

  static bool bit_at(ByteView bytes, std::uint64_t at) {
    return at / 8 < bytes.size() && (bytes[at / 8] >> at % 8 & 1) != 0;
  }

  /// The members of a union fill each other's gaps, and must agree on each bit that they share.
  void put_bit(std::uint64_t at, bool is_set, const BitPlace& place) {
    if (!raw_.empty()) {
      if (bit_at(raw_, at) != is_set) note_misplaced(place);
      return;
    }
    if (bit_at(given_, at) && bit_at(encoded.bytes, at) != is_set) refuse_overlap(place);
    given_[at / 8] |= 1U << at % 8;
    if (is_set) encoded.bytes[at / 8] |= 1U << at % 8;
  }

  [[noreturn]] static void refuse_overlap(const BitPlace& place) {
    refuse(place, "and another member of its union disagree; give them the same bytes, or keep only one of them");
  }

  void note_misplaced(const BitPlace& place) {
    if (misplaced.empty()) misplaced = place.path;
  }

  void put_number(Wide number, std::uint64_t width, const BitPlace& place) {
    require_within(place, width);
    if (width < kWideBits && number >> width != 0 && ~number >> (width - 1) != 0) {
      note_misplaced(place);
      refuse(place, fmt::format("does not fit in {} bits", width));
    }
    for (std::uint64_t bit = 0; bit < width; ++bit) put_bit(place.offset + bit, (number >> bit & 1) != 0, place);
  }

  /// Any byte but zero is printed as true, so that stands for 1 only if no other member says more.
  void put_truth(const BitPlace& place) {
    const std::uint64_t end = place.offset + place.width;
    for (std::uint64_t at = place.offset; at < end; ++at) {
      if (bit_at(raw_.empty() ? ByteView(encoded.bytes) : raw_, at)) return;
    }
    std::uint64_t lowest_free = place.offset;
    while (lowest_free + 1 < end && bit_at(given_, lowest_free)) ++lowest_free;
    put_bit(lowest_free, true, place);
  }

  /// Beside raw bytes, a field that the object's type cannot read may only have been renamed. The others still count.
  void put_part(const Json& json, BtfId id, const BitPlace& place) try {
    put(json, id, place);
  } catch (const InputError&) {
    if (raw_.empty()) throw;
  }

  void put_array(const Json& json, const BtfType& type, const BitPlace& place) {
    const std::uint64_t stride = 8 * btf_.size_of(type.target).value_or(0);
    if (json.is_string() && stride == 8) {
      const auto& text = json.get_ref<const std::string&>();
      if (text.size() > type.length) {
        note_misplaced(place);
        refuse(place, fmt::format("is longer than {} characters", type.length));
      }
      // With the zero at its end, if there is room for that.
      for (std::size_t i = 0; i <= text.size() && i < type.length; ++i)
        put_number(static_cast<std::uint8_t>(text[i]), 8, {place.path, place.offset + 8 * i});
      if (text.size() + 1 < type.length && encoded.cut_field.empty()) encoded.cut_field = place.path;
      return;
    }
    if (!json.is_array() || json.size() != type.length) refuse(place, fmt::format("is not a list of {}", type.length));
    for (std::size_t i = 0; i < json.size(); ++i)
      put_part(json[i], type.target, {fmt::format("{}[{}]", place.path, i), place.offset + stride * i});
  }

  void put_fields(const Json& json, const BtfType& type, const BitPlace& place) {
    if (!json.is_object()) refuse(place, "is not a struct");
    std::set<std::string> names;
    std::size_t unnamed = 0;
    for (const BtfMember& field : type.members) {
      const std::string name = field.name.empty() ? fmt::format("#{}", unnamed++) : field.name;
      if (!names.insert(name).second) refuse(place, "has a type with two fields named " + name);
      const BitPlace inner{place.path + '.' + name, place.offset + (field.value & 0xffffff), field.value >> 24};
      if (json.contains(name)) {
        put_part(json[name], field.type, inner);
      } else if (raw_.empty() && (type.kind == BtfKind::Struct || json.empty())) {
        refuse(inner, "is missing");
      }
    }
    for (const auto& field : json.items()) {
      if (!names.contains(field.key())) refuse(place, "has no field " + field.key());
    }
  }

  /// {".data": [{"first": 1}, {"second": 2}]}
  void put_variables(const Json& json, const BtfType& section, const BitPlace& place) {
    if (!json.contains(section.name) || !json[section.name].is_array()) refuse(place, "is not of " + section.name);
    std::map<std::string, const Json*> given;
    for (const Json& variable : json[section.name]) {
      for (const auto& field : variable.items()) given[field.key()] = &field.value();
    }
    // The offsets in BTF are not yet relocated.
    std::map<std::string_view, std::uint64_t> offsets;
    for (const ElfSymbol& symbol : image_.symbols) {
      if (map_.is_section && symbol.section == map_.section) offsets[symbol.name] = symbol.value;
    }
    for (const BtfMember& member : section.members) {
      const BtfType& variable = btf_.type(member.type);
      const auto offset = offsets.find(variable.name);
      const auto content = given.extract(variable.name);
      if (content && offset != offsets.end()) {
        put_part(*content.mapped(), variable.target, {variable.name, 8 * offset->second});
      } else if (raw_.empty()) {
        refuse({variable.name}, "is missing");
      }
    }
    if (!given.empty()) refuse({section.name}, "has no variable " + given.begin()->first);
  }

  const MapDefinition& map_;
  const ElfImage& image_;
  const Btf& btf_;
  ByteView raw_;
  /// The bits that a field has said to be zero or one.
  Bytes given_;
  /// The fields that are given as true.
  std::vector<BitPlace> truths_;
};

}  // namespace

EncodedPart encode_part(const Json& printed, EntryPart part, const MapDefinition& map, const Object& object) {
  return Encoder(printed, part, map, object).encoded;
}

std::string misplaced_field(const Json& printed, ByteView raw, EntryPart part, const MapDefinition& map,
                            const Object& object) try {
  return Encoder(printed, part, map, object, raw).misplaced;
} catch (const InputError&) {
  return "";  // The object has no type to compare by.
}

}  // namespace bpftrim
