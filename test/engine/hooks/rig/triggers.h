#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace bpftrim {

/// Makes the kernel run a hook once, and says what a process can see of the outcome.
using Trigger = std::function<std::string()>;

/// Those for a place, as `AttachedChain` names it, once its programs are attached. The first reaches every member.
std::vector<Trigger> triggers_for(std::string_view place);

}  // namespace bpftrim
