#pragma once

#include <fmt/format.h>

#include "driver/watch/watcher.h"
#include "fuse/sources.h"
#include "watch/oracle.h"

namespace bpftrim {

/// With a pinned guard, so that it attaches no hook.
inline Watcher watch_sources(const std::vector<NamedObject>& objects, WatchTarget target, MapClaims claims) {
  std::vector<Input> inputs;
  for (const NamedObject& each : objects) inputs.push_back(Input::of(each.name, each.name, each.object));
  return {std::move(inputs),
          {.target = std::move(target), .claims = std::move(claims), .guard = kGuardPin, .optimizer_seconds = 0.01}};
}

/// For `StagedObject`.
inline std::function<void(bpf_object*)> sharing(const std::map<std::string, int>& maps) {
  return [maps](bpf_object* object) {
    for (const auto& [name, fd] : maps) bpf_map__reuse_fd(bpf_object__find_map_by_name(object, name.c_str()), fd);
  };
}

inline auto has_note(const std::string& pattern) { return testing::Contains(testing::ContainsRegex(pattern)); }

}  // namespace bpftrim
