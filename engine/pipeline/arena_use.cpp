#include "pipeline/arena_use.h"

#include <algorithm>

#include "kernel/adapt/map_catalog.h"
#include "model/arena.h"

namespace bpftrim {
namespace {

bool has_cast(const Function& function) { return std::ranges::count(function.code, Op::Cast, &Insn::op) > 0; }

}  // namespace

bool uses_arena(const Object& object) {
  return std::ranges::any_of(object.maps(), [](const MapDefinition& map) { return map.shape.type == kArenaMap; }) ||
         std::ranges::any_of(object.functions(), has_cast);
}

Environment marked_environment(const Function& function, bool object_uses_arena) {
  Environment environment = function.environment;
  // Such a pointer comes from a cast, a caller or a callee.
  const auto calls = [](const Insn& insn) { return insn.op == Op::Call && insn.callee != Callee::Helper; };
  const bool has_source =
      has_cast(function) || environment.hook == Hook::Unknown || std::ranges::any_of(function.code, calls);
  if (object_uses_arena && has_source) mark_arena(environment);
  return environment;
}

}  // namespace bpftrim
