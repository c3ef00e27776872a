#pragma once

#include <string>
#include <string_view>

namespace bpftrim {

constexpr std::string_view kEmulatedProcessor = "emulated";

/// The make and model of this machine's processor, which a guest under KVM has too.
std::string host_processor();

}  // namespace bpftrim
