#pragma once

#include "driver/watch/watcher.h"

namespace bpftrim {

/// The cycle's line, after one for each of its notes.
std::string cycle_text(const CycleReport& report);
/// One line.
std::string cycle_json(const CycleReport& report);

/// `state` is a word, such as "armed". `map` may be empty.
std::string state_json(std::string_view state, const std::string& map);

}  // namespace bpftrim
