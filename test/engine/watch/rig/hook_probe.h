#pragma once

namespace bpftrim {

/// Attaches the update hook, and prints for each of a number of deeds whether it has cleared the guard.
void probe_hook();

}  // namespace bpftrim
