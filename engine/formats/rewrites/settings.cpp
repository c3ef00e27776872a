#include "formats/rewrites/settings.h"

#include <fmt/core.h>

#include "support/error.h"
#include "support/scanner.h"

namespace bpftrim {

std::string to_text(KernelVersion version) { return fmt::format("{}.{}", version.major, version.minor); }

std::string to_text(const Settings& settings) {
  std::string text = fmt::format("isa=v{} min-kernel={}", settings.rules.isa, to_text(settings.oldest_kernel));
  if (settings.goal == Goal::Latency) text += " goal=latency";
  if (settings.rules.atomic_add) text += " allow=atomic-add";
  if (settings.rules.merge_shared) text += " allow=merge-shared";
  for (const std::string& map : settings.resizable_maps) text += " resizable-map=" + map;
  return text;
}

int parse_isa(std::string_view text) {
  Scanner in(text);
  const auto level = in.accept_numbered("v");
  if (!level || *level < 1 || *level > 4 || !in.done()) in.fail("v1, v2, v3 or v4");
  return static_cast<int>(*level);
}

Goal parse_goal(std::string_view text) {
  if (text != "size" && text != "latency") Scanner(text).fail("size or latency");
  return text == "size" ? Goal::Size : Goal::Latency;
}

KernelVersion parse_kernel_version(std::string_view text) {
  Scanner in(text);
  const auto major = in.accept_numbered("");
  const auto minor = in.accept_numbered(".");
  in.accept_numbered(".");
  if (!major || !minor || *major < 4 || *major > 99 || *minor > 99 || !in.done())
    in.fail("a kernel version such as 5.10");
  return {static_cast<int>(*major), static_cast<int>(*minor)};
}

void allow(Rules& rules, std::string_view name) {
  if (name != "atomic-add" && name != "merge-shared") Scanner(name).fail("atomic-add or merge-shared");
  (name == "atomic-add" ? rules.atomic_add : rules.merge_shared) = true;
}

Settings parse_settings(std::string_view text) {
  Settings settings;
  Scanner in(text);
  in.expect("isa=");
  settings.rules.isa = parse_isa(in.word());
  in.expect("min-kernel=");
  settings.oldest_kernel = parse_kernel_version(in.word());
  if (in.accept("goal=")) settings.goal = parse_goal(in.word());
  while (in.accept("allow=")) allow(settings.rules, in.word());
  while (in.accept("resizable-map=")) settings.resizable_maps.emplace(in.word());
  in.expect_end();
  return settings;
}

}  // namespace bpftrim
