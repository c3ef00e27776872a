#include "formats/config/document.h"

#include <fmt/format.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <numeric>
#include <set>
#include <sstream>
#include <utility>

#include "support/error.h"
#include "support/input_limits.h"
#include "support/scanner.h"

namespace bpftrim {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const bool same = std::tolower(static_cast<unsigned char>(letter)) == to[i - 1];
      const std::size_t best = std::min({row[i] + 1, row[i - 1] + 1, diagonal + (same ? 0 : 1)});
      diagonal = row[i];
      row[i] = best;
    }
  }
  return row.back();
}

/// A word that is part of another, as "verified" is of "verified-instructions", counts as two slips.
std::size_t distance(std::string_view word, std::string_view choice) {
  const bool is_part =
      word.size() > 2 && (choice.find(word) != std::string_view::npos || word.find(choice) != std::string_view::npos);
  return std::min<std::size_t>(edit_distance(word, choice), is_part ? 2 : SIZE_MAX);
}

/// Copies yaml-cpp's graph into a tree. Aliases can make that endless, or exponentially large.
class TreeBuilder {
 public:
  explicit TreeBuilder(std::string file) : file_(std::move(file)) {}

  ConfigNode build(const YAML::Node& source, const YAML::Mark& mark, const std::string& key, int depth) {
    ConfigNode node{.origin = fmt::format("{}:{}", file_, std::max(mark.line, 0) + 1), .key = key};
    count(node, source, depth);
    if (source.IsScalar()) {
      node.kind = ConfigNode::Kind::Text;
      node.scalar = source.Scalar();
      node.is_quoted = source.Tag() != "?";
    } else if (source.IsSequence()) {
      node.kind = ConfigNode::Kind::List;
      for (const YAML::Node& item : source) node.children.push_back(build(item, item.Mark(), key, depth + 1));
    } else if (source.IsMap()) {
      node.kind = ConfigNode::Kind::Map;
      std::set<std::string> keys;
      for (const auto& entry : source) {
        add_entry(node, keys, build(entry.second, entry.first.Mark(), entry.first.Scalar(), depth + 1));
      }
    }
    if (const std::string& tag = source.Tag(); tag.size() > 1 && tag.front() == '!')
      node.fail(fmt::format(R"("{}" reads as a YAML tag; to leave programs out, list them under "except")", tag));
    return node;
  }

 private:
  void count(const ConfigNode& node, const YAML::Node& source, int depth) try {
    input_limit::kConfigDepth.require(depth);
    values_.add(1);
    text_.add(node.origin.size() + node.key.size() + source.Scalar().size());
  } catch (const InputError& error) {
    node.fail(error.what());
  }

  static void add_entry(ConfigNode& map, std::set<std::string>& keys, ConfigNode entry) {
    if (entry.key.empty()) entry.fail("expected a name before the colon");
    if (entry.kind == ConfigNode::Kind::Empty && ungrouped_digits(entry.key.substr(0, 3)))
      entry.fail(
          fmt::format(R"(within braces a comma ends a value, so "{}" stands alone; write 1,000 as 1000)", entry.key));
    if (!keys.insert(entry.key).second)
      entry.fail(fmt::format(R"("{}" is set twice; the first is at {})", entry.key, map.find(entry.key)->origin));
    map.children.push_back(std::move(entry));
  }

  std::string file_;
  LimitedSum values_{input_limit::kConfigValues};
  LimitedSum text_{input_limit::kNames};
};

/// yaml-cpp takes a comma outside all brackets for an empty document, and then stays there to find it again and again.
class StallWatch : public YAML::EventHandler {
 public:
  static void check(const std::string& text) {
    std::istringstream stream(text);
    YAML::Parser parser(stream);
    for (StallWatch watch; parser.HandleNextDocument(watch);) continue;
  }

  void OnDocumentStart(const YAML::Mark& mark) override {
    if (std::exchange(last_start_, mark.pos) == mark.pos) throw YAML::ParserException(mark, "a stray comma");
  }
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark&, YAML::anchor_t) override {}
  void OnAlias(const YAML::Mark&, YAML::anchor_t) override {}
  void OnScalar(const YAML::Mark&, const std::string&, YAML::anchor_t, const std::string&) override {}
  void OnSequenceStart(const YAML::Mark&, const std::string&, YAML::anchor_t, YAML::EmitterStyle::value) override {}
  void OnSequenceEnd() override {}
  void OnMapStart(const YAML::Mark&, const std::string&, YAML::anchor_t, YAML::EmitterStyle::value) override {}
  void OnMapEnd() override {}

 private:
  int last_start_ = -1;
};

std::string_view line_at(std::string_view text, int index) {
  for (; index > 0 && text.find('\n') != std::string_view::npos; --index) text.remove_prefix(text.find('\n') + 1);
  return text.substr(0, text.find('\n'));
}

bool is_indented_by_tab(std::string_view line) {
  return !trim(line).empty() && line.substr(0, line.find_first_not_of(" \t")).find('\t') != std::string_view::npos;
}

/// The parser takes some of these lines for something else, without a word.
void refuse_tabs(std::string_view text, const std::string& file) {
  if (trim(text).starts_with('{')) return;
  for (int number = 1; !text.empty(); ++number) {
    const std::string_view line = line_at(text, 0);
    if (is_indented_by_tab(line) && !trim(line).starts_with('#'))
      throw InputError(fmt::format("{}:{}: is indented with a tab, and YAML takes only spaces", file, number));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
  }
}

std::string explain(const YAML::Exception& error, std::string_view text) {
  const bool is_alias = error.msg.find("alias") != std::string::npos || error.msg.find("anchor") != std::string::npos;
  if (is_alias && line_at(text, error.mark.line).find('*') != std::string_view::npos)
    return R"(a pattern that starts with * needs quotes, as in "*_ingress")";
  return "is not valid YAML or JSON: " + error.msg;
}

}  // namespace

std::string_view nearest_word(std::string_view word, std::span<const std::string_view> choices) {
  return std::ranges::min(choices, {}, [&](std::string_view choice) { return distance(word, choice); });
}

std::string unknown_word(std::string_view what, std::string_view word, std::span<const std::string_view> choices) {
  const std::string_view nearest = nearest_word(word, choices);
  if (distance(word, nearest) <= std::max<std::size_t>(2, word.size() / 3))
    return fmt::format(R"(unknown {} "{}"; did you mean "{}"?)", what, word, nearest);
  return fmt::format(R"(unknown {} "{}"; the nearest is "{}", of: {})", what, word, nearest, fmt::join(choices, ", "));
}

std::string with_plain_spaces(std::string_view text) {
  std::string plain(text);
  for (const std::string_view space : {"\u00a0", "\u2009", "\u202f"}) {
    for (std::size_t at = 0; (at = plain.find(space, at)) != std::string::npos;)
      plain.replace(at, space.size(), 1, ' ');
  }
  return plain;
}

std::optional<std::string> ungrouped_digits(std::string_view text) {
  if (text.empty() || !is_digit(text.front()) || !is_digit(text.back())) return std::nullopt;
  const std::size_t first = std::ranges::find_if_not(text, is_digit) - text.begin();
  if (first == text.size()) return std::string(text);
  const char separator = text[first];
  // Any separator but "_" has other meanings too, so it must stand before each three digits and nowhere else.
  const bool stands_anywhere = separator == '_';
  if (!stands_anywhere && (std::string_view(", '").find(separator) == std::string_view::npos || text.front() == '0'))
    return std::nullopt;
  std::string digits;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const bool wants_separator = stands_anywhere ? text[i] == separator : (text.size() - i) % 4 == 0;
    if (wants_separator ? text[i] != separator : !is_digit(text[i])) return std::nullopt;
    if (!wants_separator) digits += text[i];
  }
  return digits;
}

const std::string& ConfigNode::text() const {
  if (kind == Kind::List || kind == Kind::Map) fail(fmt::format(R"(expected a single value for "{}")", key));
  if (scalar.empty()) fail(fmt::format(R"("{}" has no value)", key));
  return scalar;
}

std::span<const ConfigNode> ConfigNode::items() const {
  if (kind == Kind::List || kind == Kind::Empty) return children;
  return {this, 1};
}

const std::vector<ConfigNode>& ConfigNode::entries() const {
  if (kind == Kind::Text || kind == Kind::List)
    fail(key.empty() ? "expected keys with values, such as \"version: 1\""
                     : fmt::format(R"(expected keys with values under "{}", each as "key: value")", key));
  return children;
}

const ConfigNode* ConfigNode::find(std::string_view name) const {
  const auto found = std::ranges::find(entries(), name, &ConfigNode::key);
  return found == children.end() ? nullptr : &*found;
}

void ConfigNode::allow_keys(std::span<const std::string_view> keys) const {
  for (const ConfigNode& entry : entries()) {
    if (std::ranges::count(keys, entry.key) == 0) entry.fail(unknown_word("key", entry.key, keys));
  }
}

void ConfigNode::fail(std::string_view problem) const { throw InputError(fmt::format("{}: {}", origin, problem)); }

ConfigNode parse_document(std::string_view saved, const std::string& file) {
  const std::string text = with_plain_spaces(saved);
  if (text.find('\0') != std::string::npos) throw InputError(fmt::format("{}: is not a text file", file));
  if (trim(text).starts_with("```"))
    throw InputError(fmt::format("{}: starts with the ``` of a Markdown block; remove those lines", file));
  refuse_tabs(text, file);
  try {
    StallWatch::check(text);
    std::vector<YAML::Node> documents = YAML::LoadAll(text);
    std::erase_if(documents, [](const YAML::Node& document) { return document.IsNull(); });
    if (documents.empty()) return {.origin = file + ":1"};
    if (documents.size() > 1)
      throw InputError(fmt::format("{}:{}: a second document starts here, and only one is allowed", file,
                                   documents[1].Mark().line + 1));
    return TreeBuilder(file).build(documents.front(), documents.front().Mark(), "", 0);
  } catch (const YAML::Exception& error) {
    throw InputError(fmt::format("{}:{}: {}", file, error.mark.line + 1, explain(error, text)));
  }
}

}  // namespace bpftrim
