#include "driver/watch/wiring_follower.h"

#include <fmt/core.h>

#include <algorithm>

#include "support/error.h"

namespace bpftrim {
namespace {

std::string array_key(std::uint32_t id) { return fmt::format("array {}", id); }

}  // namespace

WiringFollower::WiringFollower(const std::vector<Input>& inputs, const Placement& placement, const MapClaims& claims,
                               double period, ChangeNotice& notice)
    : placement_(placement), claims_(claims), notice_(notice), reader_(inputs), policy_(period), survey_(read()) {}

std::optional<std::string> WiringFollower::obstacle_to(const std::string& array) const {
  if (claims_.frozen.contains(array)) return std::nullopt;
  if (auto reason = notice_.unseen_slot_writes(claims_.vouched.contains(array))) return reason;
  return policy_.admits(array) ? std::nullopt : std::optional(std::string());
}

WiringSurvey WiringFollower::read() {
  WiringSurvey survey = reader_.read(placement_, std::bind_front(&WiringFollower::obstacle_to, this));
  if (placement_.original() == nullptr && !policy_.admits(placement_.hook())) survey.wiring = {};
  return survey;
}

LiveMaps WiringFollower::watched_arrays() const {
  LiveMaps maps;
  for (const auto& [id, array] : survey_.arrays) maps.emplace(array_key(id), array.map);
  return maps;
}

std::set<std::string> WiringFollower::covered_arrays() const {
  std::set<std::string> keys;
  for (const auto& [id, array] : survey_.wiring.arrays) keys.insert(array_key(id));
  return keys;
}

bool WiringFollower::has_changed(std::uint32_t array, const Wiring& now) const {
  if (!survey_.wiring.arrays.contains(array) || !now.arrays.contains(array)) return false;
  const auto lacks_slot_of = [](const Wiring::Array& one, const Wiring::Array& other) {
    return std::ranges::any_of(other.programs, [&](const auto& slot) {
      const auto own = one.programs.find(slot.first);
      return (!one.read || one.read->contains(slot.first)) && (own == one.programs.end() || *own != slot);
    });
  };
  const Wiring::Array& before = survey_.wiring.arrays.at(array);
  return lacks_slot_of(before, now.arrays.at(array)) || lacks_slot_of(now.arrays.at(array), before);
}

bool WiringFollower::update(std::set<std::string>& updated) {
  WiringSurvey now = read();
  bool has_backed_off = false;
  const auto note = [&](const std::string& name, std::uint64_t updates) {
    const bool was_admitted = policy_.admits(name);
    policy_.note_updates(name, updates);
    has_backed_off |= was_admitted && !policy_.admits(name);
  };
  std::map<std::string, std::uint64_t> writes;
  for (const auto& [id, array] : survey_.arrays) {
    const bool is_changed = has_changed(id, now.wiring);
    if (is_changed && claims_.frozen.contains(array.name))
      throw InputError(fmt::format("--frozen {}: the map has changed", array.name));
    writes[array.name] += std::max<std::uint64_t>(notice_.take_updates(array_key(id)), is_changed ? 1 : 0);
  }
  for (const auto& [name, count] : writes) {
    if (count > 0) updated.insert(name);
    if (!claims_.frozen.contains(name)) note(name, count);
  }
  if (placement_.original() == nullptr) {
    std::vector<std::uint32_t> attached;
    std::ranges::transform(placement_.attached(), std::back_inserter(attached), &Attachment::program_id);
    note(placement_.hook(), std::exchange(attached_, attached) != attached ? 1 : 0);
  }
  if (has_backed_off) now = read();
  return std::exchange(survey_, std::move(now)).wiring != survey_.wiring;
}

}  // namespace bpftrim
