#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "elf/machines.h"

namespace bpftrim {

/// The kernels of Debian's releases, which the container image holds.
constexpr std::array<std::string_view, 3> kStockKernels{"5.10", "6.1", "6.12"};
constexpr std::string_view kLatestKernel = "latest";
/// Stands for the flavour whose releases name none.
constexpr std::string_view kGenericFlavour = "-generic";

/// What `--kernel` or the configuration names.
struct KernelSource {
  enum class Kind : std::uint8_t { None, Host, Debian, Image, Packages, Registry };

  Kind kind = Kind::None;
  /// What reports and patterns call it.
  std::string name;
  /// A version or a release, a path, the paths or the URLs of packages, or the reference of a container image.
  std::vector<std::string> parts;
  /// Null unless the user named one.
  const Machine* machine = nullptr;

  /// Whether the same name also gives a kernel for the other machine.
  [[nodiscard]] bool has_siblings() const { return kind == Kind::Debian || kind == Kind::Registry; }
  /// The machine that is asked for. A file says for itself.
  [[nodiscard]] const Machine& wanted_machine() const { return machine == nullptr ? host_machine() : *machine; }
  [[nodiscard]] KernelSource sibling_for(const Machine& other) const;
  /// Whether a kernel is called as this is, or as one of its siblings.
  [[nodiscard]] bool gives(const std::string& kernel) const {
    return kernel == name ||
           (has_siblings() && (kernel == sibling_for(kAmd64).name || kernel == sibling_for(kArm64).name));
  }
  bool operator==(const KernelSource&) const = default;
};

/// Reads "[NAME=]SOURCE". Relative paths start from `folder`. Throws InputError.
KernelSource parse_kernel(std::string_view text, const std::filesystem::path& folder = {});

/// Passes over one that the list has. Throws InputError if another has its name.
void add_distinct(std::vector<KernelSource>& sources, KernelSource source);

bool is_url(std::string_view text);

/// What follows this in a URL is the digest of the file.
constexpr std::string_view kDigestMark = "#sha256=";

/// A kernel as reports and patterns know it.
struct KernelName {
  std::string name;
  std::string release;
  /// As in `Kernel::processor`. Older saved reports lack it.
  std::string processor;
};

/// The numbers that a version or a release starts with.
std::vector<int> leading_numbers(std::string_view release);

/// Whether a pattern is one such as ">=6.1", ">5.10 <6.12" or "5.10..6.1". Throws InputError for a malformed one.
bool is_kernel_range(const std::string& pattern);

/// A range matches the version of a kernel's release. Any other pattern matches its name, the file name of its image,
/// its release, or the version that starts its release. With "/amd64" or "/arm64", it matches only Debian's for that
/// machine.
bool matches_kernel(const std::string& pattern, const KernelName& kernel);

/// Whether one of them does, or there is none.
bool selects_kernel(const std::vector<std::string>& patterns, const KernelName& kernel);

}  // namespace bpftrim
