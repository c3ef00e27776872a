#pragma once

#include "driver/watch/live/attachment.h"

namespace bpftrim {

/// The BPF filters of a clsact or ingress qdisc. Replacing one keeps its chain, priority, protocol, handle, class, name
/// and flags, which libbpf's own calls would not.
std::vector<Attachment> list_tc_filters(int interface, bool is_egress);

}  // namespace bpftrim
