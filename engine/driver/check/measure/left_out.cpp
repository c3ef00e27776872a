#include <algorithm>

#include "driver/check/measure/renames.h"
#include "support/error.h"
#include "support/files.h"

namespace bpftrim {
namespace {

namespace fs = std::filesystem;

fs::path full_path(const MeasuredObject& object) { return fs::absolute(object.input).lexically_normal(); }

/// The file in the inputs' tree that stands where an object does in the base: it lies to an input as the object does
/// to that input's namesake, or else beside an input.
std::optional<fs::path> counterpart_of(const MeasuredObject& object, const std::vector<MeasuredObject>& head,
                                       const std::vector<MeasuredObject>& base,
                                       const std::map<std::size_t, std::size_t>& namesakes) {
  const fs::path before = full_path(object);
  for (std::size_t index = 0; index < head.size(); ++index) {
    const fs::path input = full_path(head[index]);
    fs::path way = before.filename();
    if (const auto namesake = namesakes.find(index); namesake != namesakes.end()) {
      const fs::path anchor = full_path(base[namesake->second]);
      way = before.lexically_relative(anchor.parent_path());
      // Above the folders that both paths name, the way would lead back into the base.
      if (std::ranges::count(way, fs::path("..")) >= shared_ending(input, anchor)) continue;
    }
    fs::path file = (input.parent_path() / way).lexically_normal();
    std::error_code ignored;
    if (fs::is_regular_file(file, ignored)) return file;
  }
  return std::nullopt;
}

/// Nothing if the file cannot be read.
std::optional<std::set<std::string>> program_names(const fs::path& file) {
  try {
    const Input input = std::move(read_inputs({file}).front());
    std::set<std::string> names;
    for (const std::size_t program : input.programs()) names.insert(input.function(program).name);
    return names;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

}  // namespace

LeftOut find_left_out(const std::vector<MeasuredObject>& head, const std::vector<MeasuredObject>& base,
                      const std::map<std::size_t, std::size_t>& namesakes) {
  LeftOut left_out;
  for (std::size_t index = 0; index < base.size(); ++index) {
    if (std::ranges::any_of(namesakes, [&](const auto& both) { return both.second == index; })) continue;
    const std::optional<fs::path> file = counterpart_of(base[index], head, base, namesakes);
    if (!file || std::ranges::count(head, *file, full_path) > 0) continue;
    left_out.objects.insert(index);
    // A program that the object has lost may have moved to one of the inputs.
    const auto names = program_names(*file);
    for (std::size_t at = 0; at < base[index].programs.size(); ++at) {
      if (!names || names->contains(base[index].programs[at].name)) left_out.programs.insert({index, at});
    }
  }
  return left_out;
}

}  // namespace bpftrim
