#pragma once

#include <string>
#include <utility>
#include <vector>

#include "support/files.h"

namespace bpftrim {

/// Runs libbpf's static linker on files, each with what messages call it. Throws InputError with libbpf's complaint.
Bytes run_static_linker(const std::vector<std::pair<std::string, Bytes>>& files);

}  // namespace bpftrim
