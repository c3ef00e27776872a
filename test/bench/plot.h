#pragma once

#include <string>
#include <vector>

#include "engine.h"

namespace bpftrim {

struct Curve {
  std::string label;
  EngineRun run;
};

/// An SVG image of each run's size, as a share of the compiled size, against the time of its search.
std::string plot_size_against_time(const std::vector<Curve>& curves);

}  // namespace bpftrim
