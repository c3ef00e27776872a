#pragma once

#include <string>
#include <vector>

#include "formats/rewrites/rewrite_file.h"

namespace bpftrim {

/// What decides which assumptions the proofs of some steps may have used.
struct Premises {
  Settings settings;
  bool has_repairs = false;
};

Premises premises_of(const GroupRecord& record);

/// What those proofs take for granted, a sentence each. docs/proofs.md has the same at more length.
std::vector<std::string> assumptions_of(const std::vector<Premises>& premises);

}  // namespace bpftrim
