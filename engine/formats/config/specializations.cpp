#include "formats/config/specializations.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "formats/config/fusions.h"
#include "formats/config/setups.h"

namespace bpftrim {
namespace {

namespace fs = std::filesystem;

constexpr auto kKeys = std::to_array<std::string_view>(
    {"output", "object", "maps", "frozen", "vouch", "set", "packets", "program", "no-sampling"});

std::vector<std::string> names_in(const ConfigNode& list) {
  std::vector<std::string> names;
  for (const ConfigNode& item : list.items()) {
    if (item.text().find(',') != std::string::npos)
      item.fail(fmt::format("several maps need brackets, as in [{}]", item.text()));
    names.push_back(item.text());
  }
  return names;
}

DeclaredSpecialization read_specialization_entry(const ConfigNode& map, const fs::path& folder) {
  map.allow_keys(kKeys);
  const ConfigNode* object = map.find("object");
  if (object == nullptr) map.fail(R"(a specialization needs its input under "object"; each starts with a "-")");
  DeclaredSpecialization declared{.origin = map.origin,
                                  .output = output_of(map, "a specialization", "specialized.bpf.o"),
                                  .object = folder / object->text(),
                                  .maps = dumps_of(map, folder)};
  for (const ConfigNode& entry : map.entries()) {
    if (entry.key == "frozen") declared.frozen = names_in(entry);
    if (entry.key == "vouch") declared.vouched = names_in(entry);
    if (entry.key == "no-sampling") declared.unsampled = names_in(entry);
    if (entry.key == "packets") declared.packets = folder / entry.text();
    if (entry.key == "program") declared.program = entry.text();
  }
  if (const ConfigNode* constants = map.find("set")) {
    for (const ConfigNode& entry : constants->entries()) declared.constants.emplace(entry.key, global_value(entry));
  }
  if (declared.maps.empty() && declared.constants.empty())
    map.fail(R"(a specialization needs dumps under "maps", or values under "set")");
  return declared;
}

/// Results lie in one folder with those of `optimize` and `apply`, which keep the names of their inputs.
void require_own_name(const ConfigNode& output, const std::vector<DeclaredSpecialization>& all,
                      const std::vector<DeclaredFusion>& fusions) {
  const std::string& name = output.text();
  const auto refuse_input = [&](const fs::path& input) {
    if (input.filename() == name)
      output.fail(fmt::format("the output has the name of the input {}; give it another", input.string()));
  };
  for (const DeclaredSpecialization& other : all) refuse_input(other.object);
  for (const DeclaredFusion& fusion : fusions) {
    std::ranges::for_each(fusion.inputs, refuse_input);
    if (fusion.output == name)
      output.fail(fmt::format("{} is also the output of the fusion at {}", name, fusion.origin));
  }
}

}  // namespace

std::vector<DeclaredSpecialization> read_specializations(const ConfigNode& list, const fs::path& folder,
                                                         const std::vector<DeclaredFusion>& fusions) {
  std::vector<DeclaredSpecialization> all;
  for (const ConfigNode& item : list.items()) {
    DeclaredSpecialization next = read_specialization_entry(item, folder);
    if (const auto first = std::ranges::find(all, next.output, &DeclaredSpecialization::output); first != all.end()) {
      item.find("output")->fail(
          fmt::format("{} is also the output of the specialization at {}", next.output, first->origin));
    }
    all.push_back(std::move(next));
  }
  for (const ConfigNode& item : list.items()) require_own_name(*item.find("output"), all, fusions);
  return all;
}

}  // namespace bpftrim
