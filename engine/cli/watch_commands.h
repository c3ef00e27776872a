#pragma once

#include "cli/commands.h"

namespace bpftrim {

/// The flags of `watch` and `arm` that no other command has.
struct WatchArguments {
  std::string interface;
  std::filesystem::path pins;
  std::filesystem::path guard;
  std::vector<std::string> frozen;
  std::vector<std::string> vouched;
  std::vector<std::string> unsampled;
  double period = 1;
  double time = 0.15;
  std::optional<double> duration;
  std::optional<unsigned> cycles;
  bool stats = false;
  bool detach = false;
  bool off = false;
};

ExitCode run_watch(const Arguments& arguments, const WatchArguments& flags);
ExitCode run_arm(const Arguments& arguments, const WatchArguments& flags);

}  // namespace bpftrim
