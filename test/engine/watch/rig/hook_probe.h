#pragma once

namespace bpftrim {

/// Attaches the update hook, and prints for each of a number of deeds whether it has cleared the guard.
void probe_hook();
/// Changes slots and attachments in each way, and prints those that leave the guard on: without `watch_tc`, and with
/// it.
void probe_rewiring();

}  // namespace bpftrim
