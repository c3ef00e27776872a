#pragma once

#include "engine.h"

namespace bpftrim {

/// Each returns the results that it wrote below `scratch`, optimized with the host kernel, in the order of its inputs.
struct Optimized {
  Paths originals;
  Paths results;
};

/// `table` lists the programs: name, slots from clang, slots after K2, and in its last two columns path and section.
Optimized report_k2_set(const std::filesystem::path& folder, const std::filesystem::path& table,
                        const std::filesystem::path& scratch);

/// Takes every BPF object below `folder`, also from inside other files.
Optimized report_debian_set(const std::filesystem::path& folder, const std::filesystem::path& scratch);

Optimized report_examples(const std::filesystem::path& scratch);

/// Loads originals and results on each stock kernel and on the host.
void report_other_kernels(const std::string& title, const Optimized& set);

}  // namespace bpftrim
