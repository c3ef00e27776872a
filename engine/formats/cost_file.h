#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "bpf/cost_profile.h"

namespace bpftrim {

/// The text of a COSTS.json file.
std::string to_json(const CostProfile& profile);

/// These throw InputError, in one line that starts with the file's name.
CostProfile parse_cost_profile(std::string_view json, const std::string& name);
CostProfile read_cost_profile(const std::filesystem::path& path);

/// The x86-64 profile in `profiles/`, which is built in.
const CostProfile& default_cost_profile();

}  // namespace bpftrim
