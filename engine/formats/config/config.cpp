#include "formats/config/config.h"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>

#include "formats/config/document.h"
#include "formats/config/sections.h"
#include "support/error.h"
#include "support/input_limits.h"

namespace bpftrim {
namespace {

namespace fs = std::filesystem;
using Keys = std::vector<std::string_view>;

constexpr std::string_view kFormatVersion = "1";

Keys scope_keys_and(std::span<const std::string_view> others) {
  Keys keys{"programs", "except", "kernels", "configurations"};
  keys.insert(keys.end(), others.begin(), others.end());
  return keys;
}

std::span<const ConfigNode> items_under(const ConfigNode& map, std::string_view key) {
  const ConfigNode* list = map.find(key);
  return list == nullptr ? std::span<const ConfigNode>() : list->items();
}

/// A tool that reads and writes the file makes 5.1 of an unquoted 5.10.
const std::string& kernel_text(const ConfigNode& node) {
  if (node.text() == "5.1" && !node.is_quoted)
    node.fail(R"(the number 5.1 may once have been 5.10; write "5.10" or "5.1" in quotes)");
  return node.text();
}

class ConfigReader {
 public:
  explicit ConfigReader(const fs::path& path) { config_.path = path; }

  Config read(const ConfigNode& root) {
    require_version(root);
    for (const ConfigNode& item : items_under(root, "kernels")) add_kernel(item);
    if (std::ranges::count(config_.kernels, "none", &KernelSource::name) > 0 && config_.kernels.size() > 1)
      root.find("kernels")->fail("none cannot stand beside another kernel");
    if (const ConfigNode* oldest = root.find("min-kernel")) config_.min_kernel = {kernel_text(*oldest), oldest->origin};
    if (const ConfigNode* goal = root.find("goal")) config_.goal = {goal->text(), goal->origin};
    config_.allow = settings_under(root, "allow");
    config_.exclude = settings_under(root, "exclude");
    config_.resizable_maps = settings_under(root, "resizable-maps");
    read_configurations(root);
    if (const ConfigNode* map = root.find("workloads"))
      config_.workloads = read_declared_workloads(*map, config_.path.parent_path(), config_.setups);
    for (const ConfigNode& item : items_under(root, "expected-failures")) read_expected_failure(item);
    for (const ConfigNode& item : items_under(root, "budgets")) read_budgets(item);
    if (const ConfigNode* list = root.find("fuse")) config_.fusions = read_fusions(*list, config_.path.parent_path());
    if (const ConfigNode* list = root.find("specialize"))
      config_.specializations = read_specializations(*list, config_.path.parent_path(), config_.fusions);
    return std::move(config_);
  }

 private:
  /// Another version may have other keys, so it is judged first. A missing one may be a misspelt one.
  static void require_version(const ConfigNode& root) {
    const ConfigNode* version = root.find("version");
    if (version != nullptr && version->text() != kFormatVersion && version->text() != "1.0")
      version->fail(fmt::format("has format version {}, and this bpftrim reads {}", version->text(), kFormatVersion));
    root.allow_keys(Keys{"version", "kernels", "min-kernel", "goal", "allow", "exclude", "resizable-maps", "budgets",
                         "globals", "program-types", "stubs", "targets", "expected-failures", "configurations", "fuse",
                         "specialize", "workloads"});
    if (version == nullptr) root.fail(fmt::format(R"(has no format version; add "version: {}")", kFormatVersion));
  }

  /// A map of one entry gives the kernel a name, and a list there has the packages that make it up.
  void add_kernel(const ConfigNode& node) {
    if (node.kind == ConfigNode::Kind::Map && node.children.size() != 1)
      node.fail("a kernel with a name is one entry of a list, as in - ubuntu: [image.deb, modules.deb]");
    std::string text = node.kind == ConfigNode::Kind::Map ? node.children.front().key + '=' : kernel_text(node);
    for (const ConfigNode& entry : node.children) {
      for (const ConfigNode& part : entry.items()) text += (text.ends_with('=') ? "" : " + ") + kernel_text(part);
    }
    try {
      add_distinct(config_.kernels, parse_kernel(text, config_.path.parent_path()));
    } catch (const InputError& error) {
      node.fail(error.what());
    }
  }

  static std::vector<Setting> settings_under(const ConfigNode& map, std::string_view key) {
    std::vector<Setting> settings;
    for (const ConfigNode& item : items_under(map, key)) settings.push_back({item.text(), item.origin});
    return settings;
  }

  /// A key without patterns would stand for everything, which is hardly what was meant.
  static std::vector<std::string> patterns_under(const ConfigNode& map, std::string_view key) {
    const ConfigNode* list = map.find(key);
    if (list == nullptr) return {};
    if (list->items().empty() && key != "except")
      list->fail(fmt::format(R"("{}" has no value; leave it out to mean all)", key));
    std::vector<std::string> patterns;
    for (const ConfigNode& item : list->items()) {
      patterns.push_back(key == "kernels" ? kernel_text(item) : item.text());
      try {
        if (key == "kernels") is_kernel_range(patterns.back());
      } catch (const InputError& error) {
        item.fail(error.what());
      }
    }
    return patterns;
  }

  /// With `takes_rodata`, a configuration may also be a load with other values, such as ".rodata unknown".
  [[nodiscard]] Scope scope_of(const ConfigNode& map, bool takes_rodata = false) const {
    Scope scope{.programs = patterns_under(map, "programs"),
                .except = patterns_under(map, "except"),
                .kernels = patterns_under(map, "kernels"),
                .configurations = patterns_under(map, "configurations"),
                .origin = map.origin};
    Keys names;
    for (const NamedSetup& setup : config_.setups) names.emplace_back(setup.name);
    for (const std::string& pattern : scope.configurations) {
      if (takes_rodata && pattern.starts_with(".rodata ")) continue;
      const auto matches = [&](const NamedSetup& setup) {
        return fnmatch(pattern.c_str(), setup.name.c_str(), 0) == 0;
      };
      if (std::ranges::none_of(config_.setups, matches))
        map.find("configurations")->fail(unknown_word("configuration", pattern, names));
    }
    return scope;
  }

  void read_configurations(const ConfigNode& root) {
    const LoadSetup common = extend_setup({}, root, config_);
    config_.setups.front().setup = common;
    const ConfigNode* named = root.find("configurations");
    if (named == nullptr) return;
    for (const ConfigNode& entry : named->entries()) {
      if (entry.key == kDefaultConfiguration)
        entry.fail("the default configuration is the one at the top level of the file; give this one another name");
      if (entry.key.find_first_of("*?[\\") != std::string::npos) entry.fail("a configuration's name is no pattern");
      entry.allow_keys(Keys{"kernels", "globals", "program-types", "stubs", "targets", "expected-failures"});
      config_.setups.push_back({entry.key, extend_setup(common, entry, config_), patterns_under(entry, "kernels")});
      if (const ConfigNode* range = entry.find("kernels")) config_.range_origins[entry.key] = range->origin;
      for (const ConfigNode& item : items_under(entry, "expected-failures")) {
        item.allow_keys(Keys{"programs", "except", "kernels", "reason"});
        read_expected_failure(item);
        config_.expected_failures.back().scope.configurations = {entry.key};
      }
    }
  }

  void read_expected_failure(const ConfigNode& map) {
    map.allow_keys(scope_keys_and(Keys{"reason"}));
    if (map.find("programs") == nullptr) map.fail(R"(an expected failure needs "programs"; for all, write "*")");
    const ConfigNode* reason = map.find("reason");
    config_.expected_failures.push_back(
        {.scope = scope_of(map, true), .reason = reason == nullptr ? "" : reason->text()});
  }

  [[nodiscard]] std::vector<std::string> workloads_of(const ConfigNode& budget) const {
    std::vector<std::string> patterns = patterns_under(budget, "workloads");
    Keys names;
    for (const DeclaredWorkload& workload : config_.workloads) names.emplace_back(workload.name);
    for (const std::string& pattern : patterns) {
      const auto matches = [&](const DeclaredWorkload& workload) {
        return fnmatch(pattern.c_str(), workload.name.c_str(), 0) == 0;
      };
      if (names.empty()) budget.find("workloads")->fail(R"(no workload is declared under a top-level "workloads")");
      if (std::ranges::none_of(config_.workloads, matches))
        budget.find("workloads")->fail(unknown_word("workload", pattern, names));
    }
    return patterns;
  }

  void read_budgets(const ConfigNode& map) {
    Keys keys = scope_keys_and(kMetricNames);
    keys.emplace_back("workloads");
    map.allow_keys(keys);
    const std::size_t earlier = config_.budgets.size();
    Scope scope = scope_of(map);
    scope.workloads = workloads_of(map);
    for (std::size_t index = 0; index < kMetricNames.size(); ++index) {
      const ConfigNode* limits = map.find(kMetricNames.at(index));
      if (limits == nullptr) continue;
      Budget budget{.scope = scope, .metric = static_cast<Metric>(index)};
      if (!scope.workloads.empty() && !needs_workload(budget.metric))
        limits->fail(fmt::format(R"("{}" does not depend on a workload; give it a budget of its own)", limits->key));
      if (limits->kind != ConfigNode::Kind::Map || limits->children.empty()) {
        read_limits(*limits, budget);
        continue;
      }
      limits->allow_keys(Keys{"warn", "fail"});
      for (const ConfigNode& level : limits->entries()) {
        budget.only_warns = level.key == "warn";
        read_limits(level, budget);
      }
    }
    if (config_.budgets.size() == earlier)
      map.fail(R"(this budget has no limit; add one, such as "instructions: 400")");
  }

  void read_limits(const ConfigNode& limits, Budget budget) {
    if (limits.items().empty()) limits.fail(fmt::format(R"("{}" has no value)", limits.key));
    std::set<Limit::Kind> kinds;
    for (const ConfigNode& item : limits.items()) {
      const std::string& text = item.text();
      try {
        budget.limit = parse_limit(budget.metric, text);
      } catch (const InputError& error) {
        item.fail(error.what());
      }
      const bool is_rest_of_number =
          !kinds.empty() && text.size() == 3 && text.front() == '0' && ungrouped_digits(text);
      if (!kinds.insert(budget.limit.kind).second || is_rest_of_number)
        item.fail("has two limits of one kind; within brackets a comma ends a value, so write 1,000 as 1000");
      budget.scope.origin = item.origin;
      config_.budgets.push_back(budget);
    }
  }

  Config config_;
};

}  // namespace

Config read_config(const fs::path& path) { return parse_config(read_text_file(path, input_limit::kConfigFile), path); }

Config parse_config(std::string_view text, const fs::path& path) {
  return ConfigReader(path).read(parse_document(text, path.string()));
}

std::optional<fs::path> find_config(const fs::path& folder) {
  std::optional<fs::path> found;
  for (const char* name : {"bpftrim.yml", "bpftrim.yaml"}) {
    std::error_code ignored;
    if (!fs::exists(fs::symlink_status(folder / name, ignored))) continue;
    if (found) throw InputError(fmt::format("both {} and {} are here; choose with --config", found->string(), name));
    found = folder / name;
  }
  return found;
}

}  // namespace bpftrim
