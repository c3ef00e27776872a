#pragma once

#include "cli/commands.h"
#include "pipeline/kernel_check.h"

namespace bpftrim {

/// The kernels that `--kernel` names. Without any, the host where that is permitted, and else 6.12 in a VM.
Kernels open_kernels(std::vector<std::string> names);

std::size_t thread_count(const Arguments& arguments);

/// Checks, before any work, that each file can be written and that none would replace another of the run's files.
/// Only an input's own result may replace it.
void check_outputs(const Arguments& arguments, const std::vector<std::filesystem::path>& results);

/// Writes `--report`, and prints the table, or with `--json` the report.
void publish(const Arguments& arguments, const std::string& json, const std::string& table);

/// One line on standard error.
void warn(std::string_view message);

}  // namespace bpftrim
