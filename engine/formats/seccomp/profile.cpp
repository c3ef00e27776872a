// Runtimes read the same JSON differently. Go ignores a key that it does not know, but takes "Args" for "args" and the
// last of two equal keys, while crun's parser does neither. A condition that is overlooked makes a rule allow more, so
// all of these are refused.

#include "formats/seccomp/profile.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cstring>
#include <nlohmann/json.hpp>

#include "support/error.h"
#include "support/hash.h"
#include "support/input_limits.h"

namespace bpftrim {
namespace {

using ProfileKeys = std::initializer_list<std::string_view>;
using ProfileWords = std::initializer_list<std::pair<std::string_view, std::uint32_t>>;

const ProfileWords kProfileActions{{"SCMP_ACT_ALLOW", SCMP_ACT_ALLOW},
                                   {"SCMP_ACT_ERRNO", SCMP_ACT_ERRNO(0)},
                                   {"SCMP_ACT_KILL", SCMP_ACT_KILL},
                                   {"SCMP_ACT_KILL_PROCESS", SCMP_ACT_KILL_PROCESS},
                                   {"SCMP_ACT_KILL_THREAD", SCMP_ACT_KILL_THREAD},
                                   {"SCMP_ACT_LOG", SCMP_ACT_LOG},
                                   {"SCMP_ACT_NOTIFY", SCMP_ACT_NOTIFY},
                                   {"SCMP_ACT_TRACE", SCMP_ACT_TRACE(0)},
                                   {"SCMP_ACT_TRAP", SCMP_ACT_TRAP}};
const ProfileWords kProfileOperators{{"SCMP_CMP_EQ", SCMP_CMP_EQ},
                                     {"SCMP_CMP_NE", SCMP_CMP_NE},
                                     {"SCMP_CMP_LT", SCMP_CMP_LT},
                                     {"SCMP_CMP_LE", SCMP_CMP_LE},
                                     {"SCMP_CMP_GT", SCMP_CMP_GT},
                                     {"SCMP_CMP_GE", SCMP_CMP_GE},
                                     {"SCMP_CMP_MASKED_EQ", SCMP_CMP_MASKED_EQ}};
const ProfileWords kProfileFlags{{"SECCOMP_FILTER_FLAG_LOG", 0},
                                 {"SECCOMP_FILTER_FLAG_SPEC_ALLOW", 0},
                                 {"SECCOMP_FILTER_FLAG_TSYNC", 0},
                                 {"SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV", 0}};
/// The most that libseccomp takes.
constexpr std::uint32_t kLargestErrno = 4094;

/// A value with its place in the file. One that is absent is null, and null is empty or zero, as it is to Go.
struct ProfileNode {
  const nlohmann::json& value;
  std::string place;

  [[noreturn]] void fail(std::string_view problem) const {
    throw InputError(place.empty() ? std::string(problem) : fmt::format("{}: {}", place, problem));
  }

  void require(bool is_right, std::string_view expected) const {
    if (is_right) return;
    if (value.is_null()) fail(fmt::format("is missing; expected {}", expected));
    fail(fmt::format("expected {}, not {}", expected,
                     value.is_structured() ? fmt::format("an {}", value.type_name()) : value.dump()));
  }

  [[nodiscard]] ProfileNode operator[](const std::string& key) const {
    static const nlohmann::json absent;
    require(value.is_object() || value.is_null(), "an object");
    return {value.contains(key) ? value[key] : absent, place.empty() ? key : fmt::format("{}.{}", place, key)};
  }

  [[nodiscard]] std::vector<ProfileNode> items() const {
    require(value.is_array() || value.is_null(), "an array");
    std::vector<ProfileNode> all;
    for (const nlohmann::json& item : value) all.push_back({item, fmt::format("{}[{}]", place, all.size())});
    return all;
  }

  [[nodiscard]] std::string text() const {
    require(value.is_string() || value.is_null(), "a string");
    return value.is_null() ? "" : value.get<std::string>();
  }

  [[nodiscard]] std::vector<std::string> texts() const {
    std::vector<std::string> all;
    for (const ProfileNode& item : items()) {
      // libseccomp would read a name up to its first zero byte.
      const std::string& word = all.emplace_back(item.text());
      item.require(!word.empty() && std::ranges::all_of(word, [](char c) { return c > ' ' && c <= '~'; }), "a name");
    }
    return all;
  }

  [[nodiscard]] std::uint64_t number(std::uint64_t most = UINT64_MAX) const {
    if (value.is_null()) return 0;
    require(value.is_number_unsigned() && value.get<std::uint64_t>() <= most,
            fmt::format("a whole number from 0 to {}", most));
    return value.get<std::uint64_t>();
  }

  [[nodiscard]] std::uint32_t one_of(ProfileWords words) const {
    std::vector<std::string_view> names;
    for (const auto& [name, meaning] : words) {
      if (value.is_string() && text() == name) return meaning;
      names.push_back(name);
    }
    require(false, fmt::format("one of {}", fmt::join(names, ", ")));
    return 0;
  }
};

class ProfileReader {
 public:
  /// A runtime reads config.json itself, and knows only the specification's keys.
  explicit ProfileReader(bool is_for_runtime) : is_for_runtime_(is_for_runtime) {}

  [[nodiscard]] SeccompProfile read(const ProfileNode& node) const {
    if (node["defaultAction"].value.is_null())
      node.fail(R"(has no "defaultAction", so it is no seccomp profile, and no config.json with one)");
    allow_keys(
        node,
        {"defaultAction", "defaultErrnoRet", "architectures", "flags", "listenerPath", "listenerMetadata", "syscalls"},
        {"archMap", "defaultErrno"});
    SeccompProfile profile{
        .digest = digest(node.value.dump()),
        .default_result = result_of(node["defaultAction"], node["defaultErrnoRet"], node["defaultErrno"]),
        .archs = node["architectures"].texts(),
        .listener = node["listenerPath"].text()};
    for (const ProfileNode& entry : node["archMap"].items()) {
      if (!profile.archs.empty()) node.fail(R"(has both "architectures" and "archMap")");
      allow_keys(entry, {"architecture", "subArchitectures"});
      std::vector<std::string>& archs = profile.arch_map.emplace_back(entry["subArchitectures"].texts());
      archs.insert(archs.begin(), entry["architecture"].text());
    }
    for (const ProfileNode& flag : node["flags"].items()) {
      static_cast<void>(flag.one_of(kProfileFlags));
      profile.flags.insert(flag.text());
    }
    for (const ProfileNode& rule : node["syscalls"].items()) profile.rules.push_back(rule_of(rule));
    return profile;
  }

 private:
  /// Docker and Podman resolve the `extensions` before a runtime sees the profile.
  void allow_keys(const ProfileNode& node, ProfileKeys keys, ProfileKeys extensions = {}) const {
    node.require(node.value.is_object() || node.value.is_null(), "an object");
    for (const auto& [key, value] : node.value.items()) {
      const bool is_remark = key == "comment" || key == "description" || key.find_first_of("_$#/") == 0;
      if (is_remark || std::ranges::count(keys, key) > 0) continue;
      if (std::ranges::count(extensions, key) == 0) {
        std::vector<std::string_view> all(keys);
        if (!is_for_runtime_) all.insert(all.end(), extensions);
        node[key].fail(fmt::format("is not one of the keys {}", fmt::join(all, ", ")));
      }
      if (is_for_runtime_ && !value.empty())
        node[key].fail("belongs in a profile for Docker or Podman; a runtime ignores it in config.json");
    }
  }

  static std::uint32_t errno_named(const ProfileNode& node) {
    std::string name = node.text();
    if (name == "EWOULDBLOCK") name = "EAGAIN";
    if (name == "ENOTSUP") name = "EOPNOTSUPP";
    for (int number = 0; number <= static_cast<int>(kLargestErrno); ++number) {
      const char* const known = strerrorname_np(number);
      if (name == std::to_string(number) || (known != nullptr && name == known)) return number;
    }
    node.require(false, "an error such as EPERM");
    return 0;
  }

  /// A rule does not inherit the default's error number.
  static std::uint32_t result_of(const ProfileNode& action, const ProfileNode& number, const ProfileNode& name) {
    const std::uint32_t result = action.one_of(kProfileActions);
    if (result != SCMP_ACT_ERRNO(0) && result != SCMP_ACT_TRACE(0)) return result;
    if (!name.text().empty()) return result | errno_named(name);
    return result |
           (number.value.is_null() ? EPERM : number.number(result == SCMP_ACT_TRACE(0) ? 0xffff : kLargestErrno));
  }

  [[nodiscard]] RuleCondition condition_of(const ProfileNode& node) const {
    allow_keys(node, {"caps", "arches", "minKernel"});
    RuleCondition condition{node["caps"].texts(), node["arches"].texts()};
    const std::string release = node["minKernel"].text();
    try {
      if (!release.empty()) condition.min_kernel = parse_linux_release(release);
    } catch (const InputError& error) {
      node["minKernel"].fail(error.what());
    }
    return condition;
  }

  [[nodiscard]] ProfileRule rule_of(const ProfileNode& node) const {
    allow_keys(node, {"names", "action", "errnoRet", "args"}, {"name", "errno", "includes", "excludes"});
    ProfileRule rule{.place = node.place,
                     .calls = node["names"].texts(),
                     .result = result_of(node["action"], node["errnoRet"], node["errno"]),
                     .includes = condition_of(node["includes"]),
                     .excludes = condition_of(node["excludes"])};
    if (!node["name"].text().empty()) {
      if (!rule.calls.empty()) node.fail(R"(has both "name" and "names")");
      rule.calls = ProfileNode{nlohmann::json::array({node["name"].value}), node["name"].place}.texts();
    }
    for (const ProfileNode& argument : node["args"].items()) {
      allow_keys(argument, {"index", "op", "value", "valueTwo"});
      rule.arguments.push_back({static_cast<unsigned>(argument["index"].number(5)),
                                static_cast<scmp_compare>(argument["op"].one_of(kProfileOperators)),
                                argument["value"].number(), argument["valueTwo"].number()});
    }
    return rule;
  }

  bool is_for_runtime_;
};

nlohmann::json json_without_repeats(std::string_view text) try {
  using Event = nlohmann::json::parse_event_t;
  require_shallow_json(text);
  std::vector<std::set<std::string>> keys;
  return nlohmann::json::parse(text, [&](int, Event event, const nlohmann::json& value) {
    if (event == Event::object_start) keys.emplace_back();
    if (event == Event::object_end) keys.pop_back();
    if (event == Event::key && !keys.back().insert(value.get<std::string>()).second)
      throw InputError(fmt::format("has the key {} twice in one object", value.dump()));
    return true;
  });
} catch (const nlohmann::json::exception& error) {
  const std::string_view message = error.what();
  throw InputError(fmt::format("is no JSON: {}", message.substr(message.find("] ") + 2, 200)));
}

/// The other keys of a container's configuration are none of ours.
void require_exact_case(const ProfileNode& object, const std::string& key) {
  for (const auto& [other, value] : object.value.items()) {
    if (other != key && ::strcasecmp(other.c_str(), key.c_str()) == 0)
      object[other].fail(fmt::format("is read as \"{}\" by some runtimes, and ignored by others", key));
  }
}

}  // namespace

SeccompProfile parse_profile(std::string_view text) {
  const nlohmann::json json = json_without_repeats(text);
  const ProfileNode root{json};
  if (!json.contains("linux") && !json.contains("ociVersion")) return ProfileReader(false).read(root);
  if (json.contains("defaultAction") || json.contains("syscalls"))
    root.fail("is both a profile and a container's configuration, and runtimes differ in which they read");
  require_exact_case(root, "linux");
  require_exact_case(root["linux"], "seccomp");
  if (const ProfileNode raw = root["annotations"]["run.oci.seccomp_bpf_data"]; !raw.value.is_null())
    raw.fail("makes crun install another filter than the profile; give the object under linux.seccomp alone");
  const ProfileNode node = root["linux"]["seccomp"];
  if (node.value.empty()) root.fail("has nothing under linux.seccomp, so its container runs without a filter");
  return ProfileReader(true).read(node);
}

}  // namespace bpftrim
