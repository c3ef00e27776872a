#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "elf/machines.h"
#include "kernel/vm/process.h"

namespace bpftrim {

/// A kernel that Debian serves.
struct ServedKernel {
  /// As `uname -r` prints it.
  std::string release;
  std::string suite;
  /// apt's folder for the place that has it.
  std::filesystem::path lists;
  /// Those of its image, its configuration and its modules that are served.
  std::vector<std::string> packages;
};

/// "6.12" of a release.
std::string series_of(std::string_view release);

/// Whether a version such as "6.12" or "6.12.9" stands for a release, as it does for those of the cloud flavour that
/// start so. Any other flavour must be named whole.
bool names_release(std::string_view version, std::string_view release);

/// Debian's kernels for one machine.
///
/// apt does the work, as any user, with lists and a cache of its own. It checks each suite's signature against the keys
/// of the debian-archive-keyring package, and each package's hash against the suite. What the mirror lacks is looked
/// for in the archive. All calls throw EnvironmentError.
class DebianKernels {
 public:
  /// `scratch` is for it alone.
  DebianKernels(const Machine& machine, std::filesystem::path scratch, Patience patience = {});

  /// The newest that "latest", a version or a release stands for. Throws InputError, with the nearest versions, if
  /// there is none.
  ServedKernel find(const std::string& version);
  /// The cloud kernels of all suites, oldest series first. The last of a series is the one that `find` takes. A place
  /// that does not answer adds a line to `problems`.
  std::vector<ServedKernel> all(std::vector<std::string>& problems);
  /// The files of its packages.
  std::vector<std::filesystem::path> download(const ServedKernel& kernel);

 private:
  /// Nothing if the place has no such suite.
  std::optional<std::vector<ServedKernel>> served_at(const std::string& url, const std::string& suite);
  /// From the mirror, or if that lacks the suite or `is_wanted`, from the archive. Adds to `problems` if neither tells.
  std::vector<ServedKernel> served_in(const std::string& suite,
                                      const std::function<bool(const ServedKernel&)>& is_wanted,
                                      std::vector<std::string>& problems);
  std::string apt(const std::filesystem::path& lists, const std::string& tool, const std::vector<std::string>& request);

  const Machine& machine_;
  std::filesystem::path scratch_;
  Patience patience_;
  std::string mirror_;
  /// Empty for none.
  std::string archive_;
  /// The series that the answers so far have shown.
  std::set<std::vector<int>> seen_;
};

}  // namespace bpftrim
