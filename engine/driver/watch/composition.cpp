// From the running programs to one object. Programs of one file that agree on their maps form an instance. The
// instances are linked with nothing in common, so that each map and each data section of the result stands for exactly
// one live map, and a map that they share has a name in each. Fusing and its proof then see one ordinary object.

#include "driver/watch/composition.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "passes/fuse/fuse.h"
#include "passes/specialize/manifest.h"
#include "proof/splice/callers.h"
#include "proof/splice/guard.h"
#include "support/text.h"

namespace bpftrim {
namespace {

/// Each is linked whole, and analysed for each generation.
constexpr std::size_t kMostInstances = 32;
constexpr const char* kLinkedTitle = "the linked objects";
constexpr const char* kChainTitle = "the chain of tail calls";

bool has_known_target(const Wiring& wiring) {
  return std::ranges::any_of(wiring.arrays | std::views::values, [&](const Wiring::Array& array) {
    return std::ranges::any_of(array.programs, [&](const auto& slot) { return wiring.known.contains(slot.second); });
  });
}

bool fits_instance(const ObjectInstance& instance, const ObjectInstance& program) {
  return instance.input == program.input && std::ranges::all_of(program.maps, [&](const auto& map) {
           const auto same = instance.maps.find(map.first);
           return same == instance.maps.end() || same->second.info().id == map.second.info().id;
         });
}

bool uses_kconfig(const Input* input) { return input->object.btf().find(BtfKind::DataSection, ".kconfig") != nullptr; }

std::optional<std::string> obstacle_to_linking(const std::vector<ObjectInstance>& instances, const Input* input) {
  const auto has_btf = [](const Input* each) { return each->object.image().find_section(".BTF").has_value(); };
  if (instances.size() == kMostInstances) return fmt::format("at most {} loaded objects are linked", kMostInstances);
  if (!instances.empty() && has_btf(instances.front().input) != has_btf(input))
    return "only one of the objects to be linked has BTF";
  if (uses_kconfig(input) && std::ranges::any_of(instances, uses_kconfig, &ObjectInstance::input))
    return "its object and another to be linked have a .kconfig each";
  return std::nullopt;
}

std::string without_title(std::string message) {
  const std::string title = fmt::format("{}: ", kLinkedTitle);
  return message.erase(0, message.starts_with(title) ? title.size() : 0);
}

class Composer {
 public:
  /// It uses the last `length` members, and with `follows_calls` the programs in their slots.
  Composer(const CompositionRequest& request, std::size_t length, bool follows_calls,
           std::map<std::string, std::string>& left_alone)
      : request_(request), wiring_(request.survey.wiring), left_alone_(left_alone) {
    result_.members = {wiring_.list, length};
    for (const Wiring::Member& member : std::span(wiring_.members).last(length)) {
      if (const auto reason = add_program(member.id)) throw InputError(*reason);
      members_.push_back(member.id);
    }
    for (const auto& [id, program] : request.survey.programs) {
      if (const auto reason = follows_calls ? add_program(id) : std::nullopt)
        left_alone_.emplace(fmt::format("the program {} (id {})", program->name, id), *reason);
    }
    result_.type = request.survey.programs.at(members_.front())->type;
    link();
  }

  Composition plain() && { return std::move(*this).with(linked_->object, linked_name(members_.front())); }

  /// Throws InputError if nothing can be fused.
  Composition fused() && {
    const std::string entry = linked_name(members_.front());
    const Object object = fuse_calls({entry});
    result_.reads_guard = object.image().find_section(kSpliceGuardSection).has_value();
    return std::move(*this).with(object, entry);
  }

  /// Throws InputError if the members cannot be merged.
  Composition merged() && {
    Fusion fusion = fusion_of_slots();
    fusion.kind = FusionKind::Chain;
    fusion.hook = wiring_.list == Attachment::List::Tcx ? ChainHook::Tcx : ChainHook::Tc;
    fusion.name = kMergedName;
    Object object = with_members_fused();
    for (const std::uint32_t id : members_) {
      std::string name = linked_name(id);
      const std::size_t program = program_named(object, name);
      if (std::ranges::any_of(object.function(program).code, is_tail_call)) {
        ProgramCaller caller = with_caller_of(TailGraph(object, {}), program);
        object = std::move(caller.object);
        name = std::move(caller.name);
      }
      fusion.members.push_back({0, name});
      result_.merged.push_back(request_.survey.programs.at(id)->name);
    }
    result_.reads_guard = true;
    return std::move(*this).with(fit(object, fusion, {kMergedName}).object, kMergedName);
  }

 private:
  std::optional<std::string> add_program(std::uint32_t id) {
    const ObjectInstance& own = request_.survey.programs.at(id)->instance;
    std::vector<ObjectInstance>& instances = result_.instances;
    const std::size_t index =
        std::ranges::find_if(instances, [&](const ObjectInstance& each) { return fits_instance(each, own); }) -
        instances.begin();
    if (index == instances.size()) {
      if (auto reason = obstacle_to_linking(instances, own.input)) return reason;
      instances.push_back({own.input});
    }
    instances[index].maps.insert(own.maps.begin(), own.maps.end());
    instance_of_[id] = index;
    result_.program_ids.insert(id);
    return std::nullopt;
  }

  void link() {
    std::vector<NamedObject> objects;
    LinkOptions options{.parts_data = true};
    for (const ObjectInstance& instance : result_.instances) {
      objects.push_back({instance.input->path.string(), instance.input->object});
      std::set<std::string>& names = options.expendable.emplace_back();
      for (const ElfSymbol& symbol : instance.input->object.image().symbols) names.insert(symbol.name);
    }
    // All that the kernel makes of a licence is whether it is compatible with the GPL.
    const auto is_gpl = [&](std::uint32_t id) { return request_.survey.programs.at(id)->is_gpl_compatible; };
    if (objects.size() > 1 && std::ranges::all_of(result_.program_ids, is_gpl)) options.license = "GPL";
    linked_ = link_objects(objects, options);

    for (std::size_t index = 0; index < objects.size(); ++index) {
      for (const auto& [name, map] : result_.instances[index].maps) result_.maps.emplace(new_name(index, name), map);
      for (const MapDefinition& map : objects[index].object.maps()) {
        for (const auto names : {&MapClaims::frozen, &MapClaims::vouched, &MapClaims::unsampled}) {
          if ((request_.claims.*names).contains(map.name)) (result_.claims.*names).insert(new_name(index, map.name));
        }
        for (const std::string& text : request_.claims.slack) {
          if (text.substr(0, text.find('=')) == map.name)
            result_.claims.slack.push_back(new_name(index, map.name) + text.substr(map.name.size()));
        }
      }
    }
  }

  [[nodiscard]] std::string new_name(std::size_t instance, const std::string& name) const {
    const std::map<std::string, std::string>& renamed = linked_->renamed.at(instance);
    return renamed.contains(name) ? renamed.at(name) : name;
  }

  [[nodiscard]] std::string linked_name(std::uint32_t id) const {
    return new_name(instance_of_.at(id), request_.survey.programs.at(id)->name);
  }

  [[nodiscard]] Fusion fusion_of_slots() const {
    Fusion fusion{.keeps_empty_calls = true, .live = LiveFusion{.tag = request_.tag, .guards_slots = request_.merges}};
    for (const MapDefinition& map : linked_->object.maps()) {
      if (!result_.maps.contains(map.name)) continue;
      const bpf_map_info& live = result_.maps.at(map.name).info();
      if (live.type != map.shape.type || live.key_size != map.shape.key_size || live.value_size != map.shape.value_size)
        fusion.resizable_maps.insert(map.name);
      if (!wiring_.arrays.contains(live.id)) continue;
      fusion.live->sizes[map.name] = live.max_entries;
      fusion.live->guards_slots |= !request_.claims.frozen.contains(request_.survey.arrays.at(live.id).name);
      add_array(fusion, map.name, live.max_entries, wiring_.arrays.at(live.id));
    }
    return fusion;
  }

  /// A slot that was not read, or whose program is not linked in, may hold anything.
  void add_array(Fusion& fusion, const std::string& name, std::uint32_t size, const Wiring::Array& array) const {
    for (const auto& [index, id] : array.programs) {
      if (instance_of_.contains(id)) {
        fusion.slots.push_back({name, index, linked_name(id)});
      } else {
        fusion.replaceable.push_back({name, index, index});
      }
    }
    if (!array.read) return;
    std::uint32_t next = 0;
    for (const std::uint32_t index : *array.read) {
      if (index >= size) break;
      if (index > next) fusion.replaceable.push_back({name, next, index - 1});
      next = index + 1;
    }
    if (next < size) fusion.replaceable.push_back({name, next, size - 1});
  }

  /// It is split until the kernel loads the `programs`.
  FusedObject fit(const Object& object, const Fusion& fusion, const std::vector<std::string>& programs) {
    for (const char* section : {kSpliceGuardSection, kChainGuardSection}) result_.maps.emplace(section, request_.guard);
    const auto obstacle = [&](const FusedObject& trial,
                              const FusionReport::Run& /*run*/) -> std::optional<std::string> {
      for (const std::string& program : programs) {
        const LoadedBeside loaded = load_beside(trial.object, program, result_.type, result_.maps);
        if (!loaded.program) return "the kernel refuses it: " + loaded.refusal;
      }
      return std::nullopt;
    };
    return fit_fusion({{kLinkedTitle, object}}, fusion, obstacle).fused;
  }

  Object fuse_calls(const std::vector<std::string>& entries) {
    Fusion fusion = fusion_of_slots();
    fusion.entries = entries;
    const FusedObject fused = fit(linked_->object, fusion, entries);
    take_report(fused.report);
    return fused.object;
  }

  /// A member whose calls stay can still be merged.
  Object with_members_fused() {
    std::vector<std::string> callers;
    for (const std::uint32_t id : members_) {
      const KnownProgram& member = *request_.survey.programs.at(id);
      if (member.calls.empty()) continue;
      callers.push_back(linked_name(id));
      // It must suit their arrays.
      result_.type = member.type;
    }
    try {
      if (!callers.empty() && has_known_target(wiring_)) return fuse_calls(callers);
    } catch (const std::runtime_error& error) {
      left_alone_.emplace(kChainTitle, without_title(error.what()));
    }
    return linked_->object;
  }

  void take_report(const FusionReport& report) {
    for (const FusionReport::FixedSlots& slots : report.fixed) {
      for (std::uint32_t index = slots.first; index <= slots.last && !slots.program.empty(); ++index)
        result_.fused.push_back({slots.map, index, slots.program});
    }
    for (const FusionReport::KeptCall& call : report.kept)
      left_alone_.emplace(fmt::format("the call of {} in {}", call.slot, call.caller), call.reason);
    for (const FusionReport::CutMade& cut : report.cuts)
      left_alone_.emplace(fmt::format("the chain from {} on", cut.before), cut.reason);
  }

  Composition with(const Object& object, const std::string& entry) && {
    const Input& first = *result_.instances.front().input;
    result_.input = Input::of(first.path, first.name, object);
    result_.program = program_named(object, entry);
    return std::move(result_);
  }

  const CompositionRequest& request_;
  const Wiring& wiring_;
  std::map<std::string, std::string>& left_alone_;
  std::vector<std::uint32_t> members_;
  std::map<std::uint32_t, std::size_t> instance_of_;
  std::optional<LinkedObject> linked_;
  Composition result_{*request_.survey.programs.begin()->second->instance.input};
};

/// Takes as many of the last members as it can.
std::optional<Composition> merge_members(const CompositionRequest& request,
                                         std::map<std::string, std::string>& left_alone) {
  const std::vector<Wiring::Member>& members = request.survey.wiring.members;
  for (std::size_t first = 0; first < members.size(); ++first) {
    std::string reason = "it shares its priority with an earlier filter, so nothing can be put right before it";
    try {
      if (members[first].may_lead) return Composer(request, members.size() - first, true, left_alone).merged();
    } catch (const std::runtime_error& error) {
      reason = without_title(error.what());
    }
    const std::uint32_t id = members[first].id;
    left_alone.emplace(fmt::format("the program {} (id {})", request.survey.programs.at(id)->name, id), reason);
  }
  return std::nullopt;
}

}  // namespace

std::vector<Input> validated_inputs(std::vector<Input> inputs, const MapClaims& claims) {
  std::set<std::string> maps;
  for (const Input& input : inputs) {
    if (read_manifest(input.object))
      throw InputError(input.path.string() + " is specialized; give the compiled object");
    for (const MapDefinition& map : input.object.maps()) maps.insert(map.name);
  }
  std::set<std::string> with_slack;
  for (const std::string& text : claims.slack) with_slack.insert(text.substr(0, text.find('=')));
  for (const auto* names : {&claims.frozen, &claims.vouched, &claims.unsampled, &std::as_const(with_slack)}) {
    for (const std::string& name : *names) {
      if (maps.contains(name)) continue;
      throw InputError(
          fmt::format("{} map {}", inputs.size() == 1 ? "the object has no" : "no object has a", printable(name)));
    }
  }
  return inputs;
}

std::optional<Composition> compose(const CompositionRequest& request, std::map<std::string, std::string>& left_alone) {
  if (request.merges) return merge_members(request, left_alone);
  if (has_known_target(request.survey.wiring)) {
    try {
      Composition fused = Composer(request, 1, true, left_alone).fused();
      if (fused.is_fused()) return fused;
    } catch (const std::runtime_error& error) {
      left_alone.emplace(kChainTitle, without_title(error.what()));
    }
  }
  return Composer(request, 1, false, left_alone).plain();
}

}  // namespace bpftrim
