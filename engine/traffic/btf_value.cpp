#include "traffic/btf_value.h"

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
  if (enumerator == type.members.end()) refuse(place, fmt::format("cannot be \"{}\"", text));
  return type.kind == BtfKind::Enum && type.size < 4 ? static_cast<Wide>(static_cast<std::int32_t>(enumerator->value))
                                                     : enumerator->value;
}

class Encoder {
 public:
  /// The fields are compared with `raw`, if there are such bytes.
  Encoder(const Json& json, EntryPart part, const MapLayout& map, const Btf& btf, ByteView raw = {})
      : map_(map), btf_(btf), raw_(raw) {
    const bool is_key = part == EntryPart::Key;
    const BitPlace whole{is_key ? "key" : "value"};
    const BtfId type = is_key ? map.key_type : map.value_type;
    if (type == 0) refuse(whole, "is not a list of bytes, and the object has no BTF type for it; dump with -j");
    encoded.bytes.resize(is_key ? map.definition.shape.key_size : map.definition.shape.value_size);
    put(json, type, whole);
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
        // Any byte but zero is printed as true.
        return put_number(number_in(json, type, place), place.width != 0 ? place.width : 8 * *btf_.size_of(id), place,
                          !json.is_boolean() || !json.get<bool>());
      case BtfKind::Array: return put_array(json, type, place);
      case BtfKind::Struct:
      case BtfKind::Union: return put_fields(json, type, place);
      case BtfKind::DataSection: return put_variables(json, type, place);
      default: refuse(place, "has a type that bpftool does not print; dump with -j");
    }
  }

  /// Bits are only ever set, so that the members of a union fill each other's gaps.
  void put_number(Wide number, std::uint64_t width, const BitPlace& place, bool is_exact = true) {
    if (width == 0 || width > kWideBits || place.offset + width > 8 * encoded.bytes.size())
      refuse(place, "lies out of bounds");
    if (width < kWideBits && number >> width != 0 && ~number >> (width - 1) != 0)
      refuse(place, fmt::format("does not fit in {} bits", width));
    for (std::uint64_t bit = 0; bit < width; ++bit) {
      const std::uint64_t at = place.offset + bit;
      const auto mask = static_cast<std::uint8_t>(1U << at % 8);
      const std::uint8_t printed = (number >> bit & 1) != 0 ? mask : 0;
      encoded.bytes[at / 8] |= printed;
      if (is_exact && at / 8 < raw_.size() && (raw_[at / 8] & mask) != printed && misplaced.empty())
        misplaced = place.path;
    }
  }

  void put_array(const Json& json, const BtfType& type, const BitPlace& place) {
    const std::uint64_t stride = 8 * btf_.size_of(type.target).value_or(0);
    if (json.is_string() && stride == 8) {
      const auto& text = json.get_ref<const std::string&>();
      if (text.size() > type.length) refuse(place, fmt::format("is longer than {} characters", type.length));
      for (std::size_t i = 0; i < text.size(); ++i)
        put_number(static_cast<std::uint8_t>(text[i]), 8, {place.path, place.offset + 8 * i});
      if (text.size() + 1 < type.length && encoded.cut_field.empty()) encoded.cut_field = place.path;
      return;
    }
    if (!json.is_array() || json.size() != type.length) refuse(place, fmt::format("is not a list of {}", type.length));
    for (std::size_t i = 0; i < json.size(); ++i)
      put(json[i], type.target, {fmt::format("{}[{}]", place.path, i), place.offset + stride * i});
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
        put(json[name], field.type, inner);
      } else if (type.kind == BtfKind::Struct) {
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
    for (const BtfMember& member : section.members) {
      const BtfType& variable = btf_.type(member.type);
      const auto offset = map_.variables.find(variable.name);
      const auto content = given.extract(variable.name);
      if (!content || offset == map_.variables.end()) refuse({variable.name}, "is missing");
      put(*content.mapped(), variable.target, {variable.name, 8 * offset->second});
    }
    if (!given.empty()) refuse({section.name}, "has no variable " + given.begin()->first);
  }

  const MapLayout& map_;
  const Btf& btf_;
  ByteView raw_;
};

}  // namespace

EncodedPart encode_part(const Json& printed, EntryPart part, const MapLayout& map, const Btf& btf) {
  return Encoder(printed, part, map, btf).encoded;
}

std::string misplaced_field(const Json& printed, ByteView raw, EntryPart part, const MapLayout& map,
                            const Btf& btf) try {
  return Encoder(printed, part, map, btf, raw).misplaced;
} catch (const InputError&) {
  return "";  // A field that has only been renamed does no harm.
}

}  // namespace bpftrim
