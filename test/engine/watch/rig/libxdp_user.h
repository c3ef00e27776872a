#pragma once

#include <vector>

#include "watch/rig/stage.h"

// An application that attaches its programs to the far end through libxdp. That takes a guest.

struct xdp_program;

namespace bpftrim {

/// For `StagedObject`. libxdp loads the object, and attaches this program.
std::function<void(bpf_object*)> load_under_libxdp(const std::string& program);

/// The same for a program that makes tail calls. Linux 6.12 takes one as an extension only of a function that may
/// change the packet, and the dispatcher of libxdp 1.3 has none. So libxdp attaches `placeholder`'s program, and
/// bpftrim's own swap puts this one in its place. It loads no other program of the object.
std::function<void(bpf_object*)> load_in_place_of(ByteView placeholder, const std::string& program);

/// `stage3` of `relay.c`, attached for as long as this lives.
class LibxdpNeighbour {
 public:
  explicit LibxdpNeighbour(ByteView file);
  LibxdpNeighbour(const LibxdpNeighbour&) = delete;
  LibxdpNeighbour& operator=(const LibxdpNeighbour&) = delete;
  ~LibxdpNeighbour();

 private:
  xdp_program* program_ = nullptr;
  StagedObject object_;
};

/// What libxdp finds under its dispatcher.
std::vector<std::string> dispatched_names();

}  // namespace bpftrim
