#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "formats/config/sections.h"
#include "proof/splice/spelling.h"
#include "support/error.h"

namespace bpftrim {
namespace {

namespace fs = std::filesystem;
using Keys = std::vector<std::string_view>;

/// The file name under "output". `what` is the kind of entry.
std::string output_of(const ConfigNode& map, std::string_view what, std::string_view example) {
  const ConfigNode* output = map.find("output");
  if (output == nullptr) map.fail(fmt::format(R"({} needs an "output", such as {})", what, example));
  if (!is_file_name(output->text())) output->fail("expected a file name without a folder, since the run names that");
  return output->text();
}

/// What stands under "maps", each as NAME=DUMP.json.
std::vector<std::string> dumps_of(const ConfigNode& map, const fs::path& folder) {
  std::vector<std::string> dumps;
  if (const ConfigNode* maps = map.find("maps")) {
    for (const ConfigNode& dump : maps->entries())
      dumps.push_back(fmt::format("{}={}", dump.key, (folder / dump.text()).string()));
  }
  return dumps;
}

/// The keys of each kind of fusion. The first names the kind, and holds the inputs.
const std::vector<Keys>& keys_by_kind() {
  static const std::vector<Keys> keys{
      {"tail-calls", "output", "slots", "replaceable", "maps", "programs", "assume-empty-slots", "count-empty-slots",
       "entries", "assume-depth"},
      {"chain", "output", "slots", "replaceable", "maps", "programs", "assume-empty-slots", "count-empty-slots", "hook",
       "as-attached", "same", "apart", "name", "license"},
      {"seccomp", "output", "frequencies", "arch", "runtime", "caps", "linux"}};
  return keys;
}

/// The value that holds the inputs. All keys are then known to be of its kind.
const ConfigNode& inputs_of(const ConfigNode& map) {
  Keys all;
  for (const Keys& keys : keys_by_kind()) {
    std::ranges::copy_if(keys, std::back_inserter(all), [&](auto key) { return std::ranges::count(all, key) == 0; });
  }
  map.allow_keys(all);
  for (const Keys& keys : keys_by_kind()) {
    const ConfigNode* inputs = map.find(keys.front());
    if (inputs == nullptr) continue;
    for (const ConfigNode& entry : map.entries()) {
      if (std::ranges::count(keys, entry.key) == 0)
        entry.fail(fmt::format(R"("{}" does not go with "{}"; each fusion starts with a "-")", entry.key, inputs->key));
    }
    if (inputs->items().empty()) inputs->fail(fmt::format(R"("{}" names no input)", inputs->key));
    return *inputs;
  }
  map.fail(R"(a fusion needs its inputs under "tail-calls", "chain" or "seccomp")");
}

template <class Parse>
auto parsed(const ConfigNode& node, Parse parse) {
  const std::string& text = node.text();
  try {
    return parse(text);
  } catch (const InputError& error) {
    node.fail(error.what());
  }
}

bool parse_switch(std::string text) {
  std::ranges::transform(text, text.begin(), [](unsigned char c) { return std::tolower(c); });
  if (text == "true" || text == "yes") return true;
  if (text == "false" || text == "no") return false;
  throw InputError(fmt::format(R"(expected true or false, not "{}")", text));
}

void read_list_item(Fusion& fusion, const ConfigNode& item) {
  if (item.kind == ConfigNode::Kind::Map) item.fail(R"(expected a value without a blank after ":", such as jumps:3)");
  if (item.key == "slots") fusion.slots.push_back(parsed(item, parse_filled_slot));
  if (item.key == "replaceable") fusion.replaceable.push_back(parsed(item, parse_replaceable_slots));
  if (item.key == "entries") fusion.entries.push_back(item.text());
  if (item.key == "apart") fusion.apart.push_back(item.text());
  if (item.key == "same") fusion.same.push_back(item.text());
}

void read_option(Fusion& fusion, const ConfigNode& entry) {
  const std::string& key = entry.key;
  if (key == "hook") fusion.hook = parsed(entry, parse_chain_hook);
  if (key == "name") fusion.name = entry.text();
  if (key == "license") fusion.license = entry.text();
  if (key == "assume-empty-slots") fusion.assumes_empty_slots = parsed(entry, parse_switch);
  if (key == "count-empty-slots") fusion.counts_empty_slots = parsed(entry, parse_switch);
  if (key == "assume-depth") fusion.assumes_depth = parsed(entry, parse_switch);
  if (key == "as-attached") fusion.as_attached = parsed(entry, parse_switch);
  if (key == "slots" || key == "replaceable" || key == "entries" || key == "same" || key == "apart") {
    for (const ConfigNode& item : entry.items()) read_list_item(fusion, item);
  }
}

void read_target(ProfileTarget& target, const ConfigNode& entry) {
  const auto set = [&](const std::string& text) { target.set(entry.key, text); };
  if (entry.key != "caps") return parsed(entry, set);
  set("none");
  for (const ConfigNode& item : entry.items()) parsed(item, set);
}

DeclaredFusion read_fusion(const ConfigNode& map, const fs::path& folder) {
  const ConfigNode& inputs = inputs_of(map);
  DeclaredFusion declared{.origin = map.origin, .fusion = parse_fusion_kind(inputs.key)};
  for (const ConfigNode& item : inputs.items()) declared.inputs.push_back(folder / item.text());
  if (inputs.key == "tail-calls" && declared.inputs.size() > 1) inputs.fail("tail calls are fused within one object");
  if (inputs.key == "chain" && map.find("hook") == nullptr) map.fail(R"(a chain needs its "hook", such as xdp)");
  declared.output = output_of(map, "a fusion", "fused.bpf.o");
  declared.maps = dumps_of(map, folder);
  for (const ConfigNode& entry : map.entries()) {
    if (entry.key == "programs") declared.programs = folder / entry.text();
    if (entry.key == "frequencies") declared.frequencies = folder / entry.text();
    if (entry.key == "arch") declared.arch = entry.text();
    if (ProfileTarget::has_key(entry.key)) read_target(declared.target, entry);
    if (declared.fusion) read_option(*declared.fusion, entry);
  }
  return declared;
}

constexpr auto kKeys = std::to_array<std::string_view>(
    {"output", "object", "maps", "frozen", "vouch", "lru-slack", "set", "packets", "program", "no-sampling", "warm-up",
     "slots", "replaceable", "programs", "assume-empty-slots", "count-empty-slots", "entries", "assume-depth"});

std::vector<std::string> names_in(const ConfigNode& list) {
  std::vector<std::string> names;
  for (const ConfigNode& item : list.items()) {
    if (item.text().find(',') != std::string::npos)
      item.fail(fmt::format("several maps need brackets, as in [{}]", item.text()));
    names.push_back(item.text());
  }
  return names;
}

std::vector<WarmUpFile> warm_ups_of(const ConfigNode& map, const fs::path& folder) {
  std::vector<WarmUpFile> warm_ups;
  if (const ConfigNode* list = map.find("warm-up")) {
    for (const ConfigNode& item : list->items()) {
      const auto [program, packets] = parsed(item, parse_warm_up);
      warm_ups.push_back({program, folder / packets});
    }
  }
  return warm_ups;
}

DeclaredSpecialization read_specialization_entry(const ConfigNode& map, const fs::path& folder) {
  map.allow_keys(kKeys);
  const ConfigNode* object = map.find("object");
  if (object == nullptr) map.fail(R"(a specialization needs its input under "object"; each starts with a "-")");
  DeclaredSpecialization declared{.origin = map.origin,
                                  .output = output_of(map, "a specialization", "specialized.bpf.o"),
                                  .object = folder / object->text(),
                                  .maps = dumps_of(map, folder),
                                  .warm_ups = warm_ups_of(map, folder)};
  for (const ConfigNode& entry : map.entries()) {
    if (entry.key == "frozen") declared.frozen = names_in(entry);
    if (entry.key == "vouch") declared.vouched = names_in(entry);
    if (entry.key == "lru-slack") declared.slack = names_in(entry);
    if (entry.key == "no-sampling") declared.unsampled = names_in(entry);
    if (entry.key == "packets") declared.packets = folder / entry.text();
    if (entry.key == "program") declared.program = entry.text();
    if (entry.key == "programs") declared.programs = folder / entry.text();
    read_option(declared.fusion, entry);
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

/// Reads each entry of a list with `read`, and refuses two with one output. `noun` is the kind of entry.
template <class Declared>
std::vector<Declared> read_entries(const ConfigNode& list, const fs::path& folder, std::string_view noun,
                                   Declared (*read)(const ConfigNode&, const fs::path&)) {
  std::vector<Declared> all;
  for (const ConfigNode& item : list.items()) {
    Declared next = read(item, folder);
    if (const auto first = std::ranges::find(all, next.output, &Declared::output); first != all.end())
      item.find("output")->fail(fmt::format("{} is also the output of the {} at {}", next.output, noun, first->origin));
    all.push_back(std::move(next));
  }
  return all;
}

std::vector<std::string> patterns_in(const ConfigNode& list) {
  std::vector<std::string> patterns;
  for (const ConfigNode& item : list.items()) patterns.push_back(item.text());
  if (patterns.empty()) list.fail(fmt::format(R"("{}" has no value; for all, write "*")", list.key));
  return patterns;
}

const std::string& known_setup(const ConfigNode& name, const std::vector<NamedSetup>& setups) {
  Keys names;
  for (const NamedSetup& setup : setups) {
    if (setup.name == name.text()) return setup.name;
    names.emplace_back(setup.name);
  }
  name.fail(unknown_word("configuration", name.text(), names));
}

DeclaredWorkload read_workload_entry(const ConfigNode& map, const fs::path& folder,
                                     const std::vector<NamedSetup>& setups) {
  const Keys keys{"objects", "programs", "packets", "maps", "slots", "warm-up", "arguments", "configuration"};
  if (map.kind == ConfigNode::Kind::Text && std::ranges::count(keys, map.key) > 0)
    map.fail(fmt::format(R"("{}" belongs under the name of a workload, one level further in)", map.key));
  if (map.key.find_first_of("*?[\\") != std::string::npos) map.fail("a workload's name is no pattern");
  map.allow_keys(keys);
  if (map.find("programs") == nullptr) map.fail(R"(a workload needs the "programs" that it runs; for all, write "*")");
  DeclaredWorkload declared{
      .name = map.key, .origin = map.origin, .maps = dumps_of(map, folder), .configuration = setups.front().name};
  Fusion filled;
  for (const ConfigNode& entry : map.entries()) {
    if (entry.key == "objects") declared.objects = patterns_in(entry);
    if (entry.key == "programs") declared.programs = patterns_in(entry);
    if (entry.key == "packets") declared.packets = folder / entry.text();
    if (entry.key == "slots") read_option(filled, entry);
    if (entry.key == "configuration") declared.configuration = known_setup(entry, setups);
  }
  declared.slots = std::move(filled.slots);
  declared.warm_ups = warm_ups_of(map, folder);
  if (const ConfigNode* arguments = map.find("arguments")) {
    for (const ConfigNode& entry : arguments->entries())
      declared.arguments.push_back({fmt::format("{}={}", entry.key, entry.text()), entry.origin});
  }
  return declared;
}

}  // namespace

WarmUpFile parse_warm_up(const std::string& text) {
  const std::size_t equals = text.find('=');
  if (text.empty() || equals == text.size() - 1) throw InputError("expected PCAP or PROGRAM=PCAP");
  return {equals == std::string::npos ? "" : text.substr(0, equals), text.substr(equals + 1)};
}

std::vector<DeclaredWorkload> read_declared_workloads(const ConfigNode& map, const fs::path& folder,
                                                      const std::vector<NamedSetup>& setups) {
  if (map.kind == ConfigNode::Kind::List) map.fail(R"(workloads have names; write each as "NAME:" without a "-")");
  std::vector<DeclaredWorkload> all;
  for (const ConfigNode& entry : map.entries()) all.push_back(read_workload_entry(entry, folder, setups));
  return all;
}

std::vector<DeclaredFusion> read_fusions(const ConfigNode& list, const fs::path& folder) {
  return read_entries(list, folder, "fusion", read_fusion);
}

std::vector<DeclaredSpecialization> read_specializations(const ConfigNode& list, const fs::path& folder,
                                                         const std::vector<DeclaredFusion>& fusions) {
  std::vector<DeclaredSpecialization> all = read_entries(list, folder, "specialization", read_specialization_entry);
  for (const ConfigNode& item : list.items()) require_own_name(*item.find("output"), all, fusions);
  return all;
}

}  // namespace bpftrim
