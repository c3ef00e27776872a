#pragma once

#include <chrono>
#include <memory>
#include <string>

#include "kernel/patience.h"
#include "kernel/vm/guest.h"

namespace bpftrim {

/// How long a guest may take to boot, and for a job of a few programs: $BPFTRIM_VM_TIMEOUT seconds, or 120.
std::chrono::seconds guest_deadline();

/// Boots with KVM where that works, and else emulated. $BPFTRIM_ACCEL, "kvm" or "tcg", makes the choice instead.
///
/// /dev/kvm may open and still run no guest, as under some hypervisors, so the first boot is the probe. If it does not
/// answer within seconds while an emulated one does, the cache notes that until the machine restarts.
std::unique_ptr<Guest> boot_guest(const std::string& name, const KernelImage& kernel, std::string_view init = {},
                                  const Patience& patience = {});

}  // namespace bpftrim
