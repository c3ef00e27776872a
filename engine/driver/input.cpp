#include "driver/input.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "elf/environments.h"
#include "support/error.h"
#include "support/hash.h"
#include "support/input_limits.h"

namespace bpftrim {
namespace {

namespace fs = std::filesystem;

std::vector<Group> groups_of(const std::vector<Function>& functions) {
  std::vector<std::size_t> leader(functions.size());
  std::iota(leader.begin(), leader.end(), 0);
  const auto find = [&](std::size_t at) {
    while (leader[at] != at) at = leader[at] = leader[leader[at]];
    return at;
  };
  for (std::size_t caller = 0; caller < functions.size(); ++caller) {
    for (const std::size_t callee : functions[caller].callees) {
      const auto [first, second] = std::minmax({find(caller), find(callee)});
      leader[second] = first;
    }
  }
  std::map<std::size_t, Group> by_leader;
  for (std::size_t index = 0; index < functions.size(); ++index) {
    Group& group = by_leader[find(index)];
    group.functions.push_back(index);
    if (functions[index].is_program) group.programs.push_back(index);
    group.fingerprint += fmt::format("{} {}\n", functions[index].name, functions[index].fingerprint);
  }
  std::vector<Group> groups;
  for (auto& [first, group] : by_leader) {
    group.name = functions[group.programs.empty() ? first : group.programs.front()].name;
    group.fingerprint = digest(group.fingerprint);
    std::map<std::string_view, std::string_view> by_name;
    for (const std::size_t index : group.functions)
      by_name[functions[index].name] = functions[index].movable.fingerprint;
    for (const auto& [name, fingerprint] : by_name)
      group.movable_fingerprint += fmt::format("{} {}\n", name, fingerprint);
    group.movable_fingerprint = digest(group.movable_fingerprint);
    groups.push_back(std::move(group));
  }
  return groups;
}

fs::path common_folder(const std::vector<fs::path>& files) {
  fs::path common = files.front().parent_path();
  for (const fs::path& file : files) {
    while (std::mismatch(common.begin(), common.end(), file.begin(), file.end()).first != common.end())
      common = common.parent_path();
  }
  return common;
}

}  // namespace

Input Input::of(fs::path path, std::string name, Object object) {
  std::vector<Group> groups = groups_of(object.functions());
  if (uses_arena(object)) {
    for (Group& group : groups) {
      group.fingerprint = digest(group.fingerprint + " arena");
      group.movable_fingerprint = digest(group.movable_fingerprint + " arena");
    }
  }
  return {std::move(path), std::move(name), std::move(object), std::move(groups)};
}

std::vector<std::size_t> Input::programs() const {
  std::vector<std::size_t> found;
  for (std::size_t index = 0; index < object.functions().size(); ++index) {
    if (function(index).is_program) found.push_back(index);
  }
  return found;
}

std::vector<std::size_t> Input::reach(std::size_t program) const {
  std::set<std::size_t> reached{program};
  for (std::vector<std::size_t> pending{program}; !pending.empty();) {
    const Function& caller = function(pending.back());
    pending.pop_back();
    std::ranges::copy_if(caller.callees, std::back_inserter(pending),
                         [&](std::size_t callee) { return reached.insert(callee).second; });
  }
  return {reached.begin(), reached.end()};
}

int Input::maps_of(std::size_t program) const {
  std::set<std::string> maps;
  for (const std::size_t reached : reach(program)) {
    for (const Reference& reference : function(reached).environment.references) {
      if (reference.kind == RefKind::Map) maps.insert(reference.name);
    }
  }
  return static_cast<int>(maps.size());
}

int Input::slots() const {
  int sum = 0;
  for (const Function& each : object.functions()) sum += each.slots;
  return sum;
}

int Input::isa() const {
  int level = 1;
  for (const Function& each : object.functions()) level = std::max(level, isa_level(each.code));
  return level;
}

Object Input::with_bodies(const ProvedBodies& bodies) const {
  return Object::parse(with_proved_code(object, bodies), path.string() + " (optimized)");
}

std::optional<std::size_t> Input::find_in(const Object& changed, std::size_t index) const {
  const std::vector<Function>& functions = changed.functions();
  if (index < functions.size() && functions[index].name == function(index).name) return index;
  const auto same = std::ranges::find(functions, function(index).name, &Function::name);
  return same == functions.end() ? std::nullopt : std::optional<std::size_t>(same - functions.begin());
}

std::size_t Input::index_in(const Object& changed, std::size_t index) const {
  const std::optional<std::size_t> found = find_in(changed, index);
  if (!found) throw std::logic_error("an optimized object lacks one of its programs");
  return *found;
}

std::vector<Input> read_inputs(const std::vector<fs::path>& paths) {
  std::vector<fs::path> absolute;
  std::multiset<fs::path> file_names;
  for (const fs::path& path : paths) {
    const fs::path full = fs::absolute(path).lexically_normal();
    if (std::ranges::count(absolute, full) > 0) throw InputError(fmt::format("{}: is named twice", path.string()));
    absolute.push_back(full);
    file_names.insert(full.filename());
  }
  std::vector<Input> inputs;
  for (std::size_t i = 0; i < paths.size(); ++i) {
    Object object = Object::parse(read_file(paths[i], input_limit::kObjectFile), paths[i].string());
    const bool is_unique = file_names.count(absolute[i].filename()) == 1;
    const fs::path name = is_unique ? absolute[i].filename() : absolute[i].lexically_relative(common_folder(absolute));
    inputs.push_back(Input::of(paths[i], name.string(), std::move(object)));
  }
  return inputs;
}

std::vector<fs::path> output_paths(const std::vector<Input>& inputs, const fs::path& out) {
  if (out.empty()) throw InputError("the name of the output is empty");
  std::error_code ignored;
  if (inputs.size() == 1 && out.has_filename() && !fs::is_directory(out, ignored)) return {out};
  std::vector<fs::path> paths;
  paths.reserve(inputs.size());
  for (const Input& input : inputs) paths.push_back(out / input.name);
  return paths;
}

}  // namespace bpftrim
