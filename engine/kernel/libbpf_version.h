#pragma once

#include <string>

namespace bpftrim {

/// Of the library that this process runs with, such as "1.5".
std::string loaded_libbpf_version();

}  // namespace bpftrim
