#pragma once

#include <string>
#include <vector>

#include "kernel/kernel.h"
#include "support/error.h"

// Captures and dumps, written without the libraries that the engine reads them with.

namespace bpftrim {

struct CaptureFormat {
  std::uint32_t link_type = 1;
  std::uint32_t snapshot_length = 262144;
};

Bytes pcap_of(const std::vector<Bytes>& packets, const CaptureFormat& format = {});
Bytes pcapng_of(const std::vector<Bytes>& packets, const CaptureFormat& format = {});

/// Those of `entries` that are for `map`, as `bpftool map dump -j` prints a map without BTF.
std::string dump_of(const std::string& map, const std::vector<MapEntry>& entries);

/// The path of a scratch file with this content.
std::string saved(const std::string& name, const Bytes& content);
std::string saved(const std::string& name, const std::string& content);

/// Saves a dump of each of `maps` in a scratch file whose name starts with `stem`, and returns each as NAME=DUMP.json.
std::vector<std::string> saved_dumps(const std::string& stem, const std::vector<std::string>& maps,
                                     const std::vector<MapEntry>& entries);

/// The message of the InputError that `action` throws.
template <class Action>
std::string refusal_of(Action action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "no refusal";
}

}  // namespace bpftrim
