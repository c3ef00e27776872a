#pragma once

#include "cli/commands.h"
#include "driver/input.h"

namespace bpftrim {

/// `verify` without a rewrite file.
ExitCode run_comparison(const Arguments& arguments, const std::vector<Input>& olds, const std::vector<Input>& news);

}  // namespace bpftrim
