#include "workload/map_dump.h"

#include <fmt/core.h>
#include <linux/bpf.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cstring>
#include <istream>
#include <nlohmann/json.hpp>
#include <set>

#include "support/error.h"
#include "support/input_limits.h"
#include "workload/btf_value.h"

namespace bpftrim {
namespace {

using Json = nlohmann::json;

/// Without `-j`, older versions of bpftool write bare hexadecimal numbers and "(nil)", which JSON lacks. And all the
/// unnamed members of a struct have the key "", which become "#0", "#1" and so on. Line numbers stay as they are.
std::string as_strict_json(std::string_view text, Deadline deadline) {
  constexpr std::string_view kNil = "(nil)";
  std::string json;
  struct Braces {
    int unnamed = 0;
    std::set<std::string_view> keys;
  };
  std::vector<Braces> open(1);
  for (std::size_t length = 1; !text.empty(); text.remove_prefix(length)) {
    length = 1;
    if (text.starts_with("\"\":")) {
      length = 2;
      json += fmt::format("\"#{}\"", open.back().unnamed++);
    } else if (text.front() == '"') {
      while (length < text.size() && text[length] != '"') length += text[length] == '\\' ? 2 : 1;
      length = std::min(length + 1, text.size());
      json += text.substr(0, length);
      // The parser would keep the last of the two without a word.
      const std::size_t next = text.find_first_not_of(" \t\n", length);
      if (next != std::string_view::npos && text[next] == ':' &&
          !open.back().keys.insert(text.substr(0, length)).second)
        throw InputError(
            fmt::format("gives {} twice, at line {}", text.substr(0, length), std::ranges::count(json, '\n') + 1));
    } else if (text.starts_with("0x")) {
      while (length < text.size() && std::isalnum(static_cast<unsigned char>(text[length])) != 0) ++length;
      json += fmt::format("\"{}\"", text.substr(0, length));
    } else if (text.starts_with(kNil)) {
      length = kNil.size();
      json += '0';
    } else {
      if (text.front() == '{') {
        deadline.check();
        open.emplace_back();
      }
      if (text.front() == '}' && open.size() > 1) open.pop_back();
      json += text.front();
    }
  }
  return json;
}

/// Hands a text to the parser piece by piece, and throws between the pieces once the deadline has passed.
class InterruptibleText : public std::streambuf {
 public:
  InterruptibleText(std::string text, Deadline deadline) : text_(std::move(text)), deadline_(deadline) {}

 private:
  int_type underflow() override {
    constexpr std::size_t kPiece = 1 << 16;
    if (given_ == text_.size()) return traits_type::eof();
    deadline_.check();
    char* const begin = &text_[given_];
    given_ = std::min(given_ + kPiece, text_.size());
    setg(begin, begin, text_.data() + given_);
    return traits_type::to_int_type(*begin);
  }

  std::string text_;
  Deadline deadline_;
  std::size_t given_ = 0;
};

Json parse_dump(std::string_view text, Deadline deadline) {
  require_shallow_json(text);
  const std::size_t start = text.find_first_not_of(" \t\n");
  if (start == std::string_view::npos) throw InputError("is empty");
  if (text.substr(start).starts_with("key:") || text.substr(start).starts_with("Found "))
    throw InputError("is bpftool's plain text; dump with -j");
  if (text.substr(start).starts_with("```"))
    throw InputError("starts with the ``` of a Markdown block; remove those lines");
  try {
    InterruptibleText pieces(as_strict_json(text, deadline), deadline);
    return Json::parse(std::istream(&pieces));
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();
    throw InputError(fmt::format("is not JSON: {}", message.substr(message.find("] ") + 2, 200)));
  }
}

/// Nothing unless this is a list like ["0x01", "0x00"].
std::optional<Bytes> raw_bytes(const Json& json) {
  if (!json.is_array()) return std::nullopt;
  Bytes bytes;
  for (const Json& item : json) {
    const auto* text = item.get_ptr<const std::string*>();
    if (text == nullptr || text->size() != 4 || !text->starts_with("0x")) return std::nullopt;
    const char* end = text->data() + text->size();
    if (std::from_chars(text->data() + 2, end, bytes.emplace_back(), 16).ptr != end) return std::nullopt;
  }
  return bytes;
}

bool is_zero(const Bytes& bytes) {
  return std::ranges::all_of(bytes, [](std::uint8_t byte) { return byte == 0; });
}

bool is_array(std::uint32_t type) { return type == BPF_MAP_TYPE_ARRAY || type == BPF_MAP_TYPE_PERCPU_ARRAY; }

/// Their values name things in the kernel that the dump came from.
bool holds_handles(std::uint32_t type) {
  constexpr std::array kTypes{BPF_MAP_TYPE_PROG_ARRAY, BPF_MAP_TYPE_PERF_EVENT_ARRAY, BPF_MAP_TYPE_CGROUP_ARRAY,
                              BPF_MAP_TYPE_SOCKMAP,    BPF_MAP_TYPE_SOCKHASH,         BPF_MAP_TYPE_REUSEPORT_SOCKARRAY,
                              BPF_MAP_TYPE_XSKMAP};
  return std::ranges::count(kTypes, static_cast<bpf_map_type>(type)) > 0;
}

class DumpReader {
 public:
  DumpReader(const MapDefinition& map, const Object& object, Deadline deadline)
      : map_(map), object_(object), deadline_(deadline), dump_{map.name, map.is_section, is_array(map.shape.type)} {}

  [[nodiscard]] MapDump read(const Json& json) && {
    dump_.entries = entries_in(json);
    return std::move(dump_);
  }

 private:
  [[nodiscard]] const std::string& name() const { return map_.name; }

  [[nodiscard]] std::vector<MapEntry> entries_in(const Json& dump) {
    if (holds_handles(map_.shape.type))
      throw InputError(fmt::format("map {} holds programs, sockets or files, which a dump cannot restore", name()));
    if (dump.contains("error")) throw InputError("holds bpftool's error in place of a dump: " + dump["error"].dump());
    if (!dump.is_array()) throw InputError("is not a list of entries, as `bpftool map dump -j` prints");
    if (!dump.empty() && dump.front().contains("elements")) {
      if (dump.size() == 1) return entries_in(dump.front()["elements"]);
      throw InputError(fmt::format("holds {} maps of one name; dump one by its id", dump.size()));
    }
    // A short entry can stand for a value of gigabytes.
    const MapShape& shape = map_.shape;
    input_limit::kDumpContent.require(dump.size() * (std::uint64_t{shape.key_size} + shape.value_size));
    std::vector<MapEntry> entries;
    for (std::size_t i = 0; i < dump.size(); ++i) {
      deadline_.check();
      try {
        if (auto entry = entry_in(dump[i])) entries.push_back(std::move(*entry));
      } catch (const InputError& error) {
        throw InputError(fmt::format("entry {} does not fit map {}: {}", i + 1, name(), error.what()));
      }
    }
    if (map_.max_entries != 0 && entries.size() > map_.max_entries)
      throw InputError(fmt::format("has {} entries, and map {} takes {}", entries.size(), name(), map_.max_entries));
    return entries;
  }

  [[nodiscard]] std::optional<MapEntry> entry_in(const Json& json) {
    if (!json.contains("value") && !json.contains("values") && json.contains("formatted"))
      return entry_in(json["formatted"]);
    if (is_gap(json)) return std::nullopt;
    ++dump_.listed;
    // The id of an inner map means nothing in another kernel.
    if (map_.holds_maps()) return MapEntry{name(), key_in(json), Bytes(sizeof(std::uint32_t))};
    MapEntry entry{name(), key_in(json), value_in(json)};
    if (json.contains("formatted")) compare_forms(json, json["formatted"]);
    if (!dump_.is_array) return entry;
    if (!map_.is_section && is_zero(entry.value)) return std::nullopt;
    std::uint64_t index = 0;
    std::memcpy(&index, entry.key.data(), std::min(sizeof index, entry.key.size()));
    if (map_.max_entries != 0 && index >= map_.max_entries)
      throw InputError(fmt::format("its index is {}, and the array has {} elements", index, map_.max_entries));
    return entry;
  }

  /// `bpftool -j` gives an entry twice: as bytes, and by the type that the map was made with.
  void compare_forms(const Json& raw, const Json& printed) {
    for (const auto& [name, part] : {std::pair{"key", EntryPart::Key}, {"value", EntryPart::Value}}) {
      const std::optional<Bytes> bytes = raw.contains(name) ? raw_bytes(raw[name]) : std::nullopt;
      if (!bytes || !printed.contains(name)) continue;
      const std::string field = misplaced_field(printed[name], *bytes, part, map_, object_);
      if (field.empty()) continue;
      throw InputError(
          fmt::format("its two forms disagree: it prints another {} than the object finds in its raw bytes; dump this "
                      "build's map, and edit only a dump that was made without -j",
                      field));
    }
    const auto cpus = [](const Json& json) {
      return json.contains("values") && json["values"].is_array() ? json["values"].size() : 0;
    };
    for (std::size_t cpu = 0; cpu < std::min(cpus(raw), cpus(printed)); ++cpu)
      compare_forms(raw["values"][cpu], printed["values"][cpu]);
  }

  /// An empty slot of a device map, or an entry that vanished during the dump.
  [[nodiscard]] static bool is_gap(const Json& json) {
    if (!json.contains("value") || !json["value"].contains("error")) return false;
    return json["value"].size() == 1 && json["value"]["error"] == "No such file or directory";
  }

  [[nodiscard]] Bytes key_in(const Json& json) {
    if (!json.contains("key")) {
      if (map_.is_section || map_.shape.key_size == 0) return Bytes(map_.shape.key_size);
      throw InputError("it has no key");
    }
    const std::optional<Bytes> raw = raw_bytes(json["key"]);
    return raw ? sized(*raw, map_.shape.key_size, "key") : encoded(json["key"], EntryPart::Key);
  }

  [[nodiscard]] Bytes value_in(const Json& json) {
    if (json.contains("value")) return one_value(json["value"]);
    if (!json.contains("values") || !json["values"].is_array() || json["values"].empty())
      throw InputError("it has no value");
    // An entry that a program made has a value only on the CPU that it ran on.
    Bytes chosen;
    for (const Json& cpu : json["values"]) {
      if (!cpu.contains("value")) throw InputError("it has no value for a CPU");
      Bytes value = one_value(cpu["value"]);
      dump_.differs_by_cpu |= !chosen.empty() && chosen != value;
      if (is_zero(chosen)) chosen = std::move(value);
    }
    return chosen;
  }

  [[nodiscard]] Bytes one_value(const Json& json) {
    const std::optional<Bytes> raw = raw_bytes(json);
    return raw ? sized(*raw, map_.shape.value_size, "value") : encoded(json, EntryPart::Value);
  }

  [[nodiscard]] Bytes encoded(const Json& json, EntryPart part) {
    EncodedPart result = encode_part(json, part, map_, object_);
    if (dump_.cut_field.empty()) dump_.cut_field = result.cut_field;
    return std::move(result.bytes);
  }

  static Bytes sized(Bytes bytes, std::uint32_t size, std::string_view what) {
    if (size == 0 || bytes.size() == size) return bytes;
    throw InputError(fmt::format("its {} has {} bytes, and the map's have {}", what, bytes.size(), size));
  }

  const MapDefinition& map_;
  const Object& object_;
  Deadline deadline_;
  MapDump dump_;
};

}  // namespace

MapDump read_map_dump(const std::filesystem::path& path, const MapDefinition& map, const Object& object,
                      Deadline deadline) {
  const std::string text = read_text_file(path, input_limit::kDumpFile);
  try {
    return DumpReader(map, object, deadline).read(parse_dump(text, deadline));
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", path.string(), error.what()));
  }
}

}  // namespace bpftrim
