#include "analysis/verifier/walk/path_state.h"

#include <algorithm>

namespace bpftrim {

bool PlaceComparison::pairs_ids(std::uint32_t old, std::uint32_t now) {
  if (old == 0) return true;
  const auto known = std::ranges::find(ids_, old, &std::pair<std::uint32_t, std::uint32_t>::first);
  if (known != ids_.end()) return now != 0 && known->second == now;
  ids_.emplace_back(old, now);
  return true;
}

bool PlaceComparison::covers_number(const PathValue& old, const PathValue& now) {
  if (!scalars_.covers(old.scalar, now.scalar)) return false;
  return !compares_links_ || old.id == 0 || (old.offset == now.offset && pairs_ids(old.id, now.id));
}

bool PlaceComparison::covers_pointer(const PathValue& old, const PathValue& now) {
  if (old.offset != now.offset || !scalars_.covers(old.scalar, now.scalar)) return false;
  if (old.kind == PathValue::Kind::Stack) return old.scalar == now.scalar;
  if (old.kind == PathValue::Kind::Packet &&
      (old.target < 0 || now.target < 0 ? old.target != now.target : old.target > now.target))
    return false;
  return pairs_ids(old.id, now.id);
}

std::optional<Obstacle::Cause> PlaceComparison::obstacle(const LivePlace& old, const PathValue& now) {
  using enum Obstacle::Cause;
  const PathValue& then = old.value;
  if ((then.zeros & ~now.zeros) != 0) return Bytes;
  if (then.kind == PathValue::Kind::Unset) return std::nullopt;
  if (then.spilled > now.spilled) {
    // Newer verifiers take a slot of unknown bytes for a spill of an unknown number.
    const bool is_any_word = compares_links_ && then.spilled == 8 && then.is_number() && now.spilled == 0 &&
                             now.zeros == 0 && (!old.is_precise || then.scalar == ScalarTable::kUnknown);
    return is_any_word ? std::nullopt : std::optional(Bytes);
  }
  if (then.kind != now.kind || then.may_be_null != now.may_be_null) return Type;
  if (then.is_number()) return !old.is_precise || covers_number(then, now) ? std::nullopt : std::optional(Number);
  if (then.kind != PathValue::Kind::Packet && then.target != now.target) return Type;
  return covers_pointer(then, now) ? std::nullopt : std::optional(Offset);
}

}  // namespace bpftrim
