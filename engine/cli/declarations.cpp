#include "cli/declarations.h"

#include <fmt/core.h>

#include "cli/common.h"

namespace bpftrim {

void require_declarations(const Arguments& arguments, const DeclarationKind& kind, std::size_t declared,
                          const std::vector<std::string>& dropped) {
  const std::filesystem::path& config = arguments.configuration.path;
  if (config.empty() && (dropped.empty() || arguments.config != "none"))
    throw InputError(
        fmt::format("there is no bpftrim.yml to declare {}s; name {}, or see --help", kind.noun, kind.operand));
  if (declared == 0 && dropped.empty())
    throw InputError(fmt::format(R"({}: declares no {} under "{}")", config.string(), kind.noun, kind.key));
  if (arguments.output.empty())
    throw InputError(fmt::format("name the folder for the declared {}s with -o", kind.noun));
  check_outputs(arguments, {});
}

void warn_of_dropped(const Arguments& arguments, const DeclarationKind& kind, const std::vector<std::string>& dropped) {
  for (const std::string& name : dropped)
    warn(fmt::format("{}: the {} {} is no longer declared, and is dropped", arguments.rewrites.string(), kind.noun,
                     name));
}

void at_origin(const std::string& origin, const std::function<void()>& work) {
  if (origin.empty()) {
    work();
  } else {
    parse_flag(origin, std::cref(work));
  }
}

std::string recorded_path(const std::filesystem::path& path) {
  return absolute(path).lexically_normal().lexically_proximate(std::filesystem::current_path()).string();
}

std::set<std::string> resizable_maps(const Arguments& arguments) {
  std::set<std::string> names(arguments.resizable_maps.begin(), arguments.resizable_maps.end());
  for (const Setting& map : arguments.configuration.resizable_maps) names.insert(map.text);
  return names;
}

std::vector<std::string> exclusion_patterns(const Arguments& arguments) {
  std::vector<std::string> patterns = arguments.exclude;
  for (const Setting& pattern : arguments.configuration.exclude) patterns.push_back(pattern.text);
  return patterns;
}

}  // namespace bpftrim
