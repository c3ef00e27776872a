#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "kernel/vm/guest.h"

namespace bpftrim {

/// The static program of `rig/`.
constexpr const char* kHookRig = BPFTRIM_BINARY_DIR "/bpftrim_hook_rig";

/// Linux 6.12 with the rig as its only program, and the modules for tc and veth.
class HookGuest {
 public:
  HookGuest();

  [[nodiscard]] bool is_emulated() const { return guest_->accelerator() == Accelerator::Emulation; }

  /// Into the root folder.
  void copy_in(const std::filesystem::path& file);
  /// Copies the files in, and makes one of the requests in `rig/main.cpp` about them. Throws if it fails.
  std::string ask(std::string request, const std::vector<std::filesystem::path>& files, ByteView body = {});

 private:
  std::string exchange(const std::string& request, ByteView body);

  std::unique_ptr<Guest> guest_;
};

/// It boots once for all tests.
HookGuest& shared_hook_guest();

}  // namespace bpftrim
