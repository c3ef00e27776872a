#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "formats/config/document.h"
#include "formats/config/sections.h"
#include "support/scanner.h"

namespace bpftrim {
namespace {

template <class Number>
std::errc parse_digits(std::string_view digits, int base, Number& value) {
  const char* end = digits.data() + digits.size();
  const auto parsed = std::from_chars(digits.begin(), end, value, base);
  return parsed.ptr == end ? parsed.ec : std::errc::invalid_argument;
}

GlobalValue integer_of(const ConfigNode& node) {
  std::string_view text = node.text();
  const bool is_negative = text.starts_with('-');
  if (is_negative || text.starts_with('+')) text.remove_prefix(1);
  const bool is_hex = text.starts_with("0x") || text.starts_with("0X");
  std::string digits = is_hex ? std::string(text.substr(2)) : ungrouped_digits(text).value_or("");
  std::erase(digits, '_');
  if (!is_hex && digits.size() > 1 && digits.front() == '0')
    node.fail(fmt::format("{}: {} could be octal or decimal; write it without the zero, or with 0x", node.key, text));
  std::uint64_t magnitude = 0;
  const std::errc status = parse_digits(digits, is_hex ? 16 : 10, magnitude);
  if (status == std::errc::invalid_argument)
    node.fail(fmt::format(R"({}: expected a whole number, true, false, {{text: ...}} or {{hex: ...}}, not "{}")",
                          node.key, node.text()));
  if (status != std::errc() || (is_negative && magnitude > std::uint64_t{1} << 63))
    node.fail(fmt::format("{}: {} does not fit 64 bits", node.key, node.text()));
  if (is_negative) return static_cast<std::int64_t>(-magnitude);
  return magnitude;
}

Bytes hex_bytes_of(const ConfigNode& node) {
  std::string digits = node.text();
  std::erase_if(digits, [](char c) { return c == ' ' || c == ':' || c == '\n'; });
  Bytes bytes((digits.size() + 1) / 2);
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    if (digits.size() % 2 != 0 || parse_digits(std::string_view(digits).substr(2 * i, 2), 16, bytes[i]) != std::errc())
      node.fail(fmt::format(R"(expected pairs of hexadecimal digits, such as "0a 00 00 01", not "{}")", node.text()));
  }
  return bytes;
}

bool is_bytes(const ConfigNode& node) {
  return node.kind == ConfigNode::Kind::Map && node.children.size() == 1 &&
         (node.children.front().key == "hex" || node.children.front().key == "text");
}

/// A map gives the fields of a struct, and a list the first elements of an array.
void add_values(const std::string& name, ConfigNode node, LoadSetup& setup, Config& config) {
  node.key = name;
  if (node.children.empty() && (node.kind == ConfigNode::Kind::List || node.kind == ConfigNode::Kind::Map))
    node.fail(fmt::format("{}: these brackets give no value; leave it out to keep it as compiled", name));
  if (node.children.empty() || is_bytes(node)) {
    set_global(setup.globals, name, global_value(node));
    config.global_origins.try_emplace(name, node.origin);
    return;
  }
  for (std::size_t i = 0; i < node.children.size(); ++i) {
    const ConfigNode& part = node.children[i];
    add_values(node.kind == ConfigNode::Kind::Map ? name + '.' + part.key : fmt::format("{}[{}]", name, i), part, setup,
               config);
  }
}

/// "OBJECT:PROGRAM[:FUNCTION]", or a program type.
ExtensionTarget target_in(const ConfigNode& entry, const std::filesystem::path& folder) {
  const std::vector<std::string_view> parts = split(entry.text(), ':');
  if (parts.size() == 1 && is_program_type(entry.text())) return {.pattern = entry.key, .program = entry.text()};
  if (parts.size() != 2 && parts.size() != 3)
    entry.fail(
        fmt::format(R"(expected OBJECT:PROGRAM, OBJECT:PROGRAM:FUNCTION or a program type, not "{}")", entry.text()));
  return {entry.key, folder / parts[0], std::string(parts[1]), std::string(parts.size() == 3 ? parts[2] : "")};
}

}  // namespace

GlobalValue global_value(const ConfigNode& node) {
  if (node.kind == ConfigNode::Kind::List || (node.kind == ConfigNode::Kind::Map && node.children.size() != 1))
    node.fail(fmt::format(R"({}: an array or a struct is given as its bytes, as in {{hex: "0a 00 00 01"}})", node.key));
  if (node.kind == ConfigNode::Kind::Map) {
    node.allow_keys(std::array<std::string_view, 2>{"text", "hex"});
    const ConfigNode& form = node.children.front();
    return form.key == "hex" ? hex_bytes_of(form) : Bytes(form.text().begin(), form.text().end());
  }
  std::string word = node.text();
  std::ranges::transform(word, word.begin(), [](unsigned char c) { return std::tolower(c); });
  if (word == "true" || word == "yes" || word == "on") return std::uint64_t{1};
  if (word == "false" || word == "no" || word == "off") return std::uint64_t{0};
  return integer_of(node);
}

std::map<std::string, GlobalValue> parse_globals(const std::vector<std::string>& settings, const std::string& flag) {
  std::map<std::string, GlobalValue> globals;
  for (const std::string& setting : settings) {
    const std::size_t equals = setting.find('=');
    ConfigNode node{.kind = ConfigNode::Kind::Text, .origin = flag};
    if (equals == std::string::npos || equals == 0)
      node.fail(fmt::format(R"(expected VARIABLE=VALUE, not "{}")", setting));
    node.scalar = trim(std::string_view(setting).substr(equals + 1));
    if (node.scalar.starts_with('{')) node = parse_document(node.scalar, flag);
    node.origin = flag;
    node.key = trim(std::string_view(setting).substr(0, equals));
    if (!globals.emplace(node.key, global_value(node)).second) node.fail(fmt::format("{} is given twice", node.key));
  }
  return globals;
}

LoadSetup extend_setup(LoadSetup setup, const ConfigNode& map, Config& config) {
  if (const ConfigNode* globals = map.find("globals")) {
    // A whole variable takes the place of earlier values for its parts, so those of this map come after it.
    std::vector<ConfigNode> entries = globals->entries();
    std::ranges::stable_sort(entries, {}, [](const ConfigNode& entry) { return entry.key.size(); });
    for (const ConfigNode& entry : entries) add_values(entry.key, entry, setup, config);
  }
  if (const ConfigNode* types = map.find("program-types")) {
    std::vector<TypeOverride> overrides;
    for (const ConfigNode& entry : types->entries()) {
      if (!is_program_type(entry.text()))
        entry.fail(fmt::format(R"(unknown program type "{}"; give libbpf's name for a type or a section, such as )"
                               "xdp, sched_cls or cgroup/connect4",
                               entry.text()));
      overrides.push_back({.pattern = entry.key, .type = entry.text()});
      config.type_origins.try_emplace(entry.key, entry.origin);
    }
    setup.types.insert(setup.types.begin(), overrides.begin(), overrides.end());
  }
  if (const ConfigNode* targets = map.find("targets")) {
    auto place = setup.targets.begin();
    for (const ConfigNode& entry : targets->entries()) {
      place = setup.targets.insert(place, target_in(entry, config.path.parent_path())) + 1;
      config.target_origins.try_emplace(entry.key, entry.origin);
    }
  }
  if (const ConfigNode* stubs = map.find("stubs")) {
    for (const ConfigNode& item : stubs->items()) {
      if (item.kind == ConfigNode::Kind::Map || item.text().find_first_of(", (") != std::string::npos)
        item.fail("a stub is given by its function's name alone, as in stubs: [user_filter, on_drop]");
      setup.stubs.insert(item.text());
      config.stub_origins.try_emplace(item.text(), item.origin);
    }
  }
  return setup;
}

}  // namespace bpftrim
