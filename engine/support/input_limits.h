#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "support/files.h"

// How much an input may ask for. The author of a pull request controls the files, and a small one can name the same
// bytes a million times, so what is made of a file is limited as well as its size. docs/reference.md has this table.

namespace bpftrim {

struct InputLimit {
  std::uint64_t most = 0;
  /// What is counted. If this starts with "bytes", messages give the limit in KiB or MiB.
  std::string_view what;

  /// Throws InputError, without the file's name, if `count` is over the limit.
  void require(std::uint64_t count) const {
    if (count > most) refuse();
  }
  [[noreturn]] void refuse() const;
};

namespace input_limit {

constexpr std::uint64_t kKiB = 1024, kMiB = 1024 * kKiB;

constexpr InputLimit kAnyFile{512 * kMiB, "bytes in a file"};
constexpr InputLimit kObjectFile{128 * kMiB, "bytes in an object or a filter"};
constexpr InputLimit kRewriteFile{256 * kMiB, "bytes in a rewrite file"};
constexpr InputLimit kDumpFile{256 * kMiB, "bytes in a dump"};
constexpr InputLimit kReportFile{128 * kMiB, "bytes in a report"};
constexpr InputLimit kFrequencyFile{16 * kMiB, "bytes in a table of frequencies"};
constexpr InputLimit kSeccompProfile{kMiB, "bytes in a seccomp profile"};
constexpr InputLimit kConfigFile{256 * kKiB, "bytes in a configuration"};
constexpr InputLimit kCostFile{64 * kKiB, "bytes in a cost profile"};

constexpr InputLimit kSlots{2'000'000, "instruction slots"};
constexpr InputLimit kFunctions{10'000, "functions"};
constexpr InputLimit kCallDepth{256, "levels of calls"};
constexpr InputLimit kMaps{10'000, "maps"};
constexpr InputLimit kSections{4096, "sections"};
constexpr InputLimit kSymbols{500'000, "symbols"};
constexpr InputLimit kRelocations{2'000'000, "relocations"};
constexpr InputLimit kZeroFill{1024 * kMiB, "bytes of zeroed globals"};
constexpr InputLimit kBtfEntries{1'000'000, "types and members in BTF"};
constexpr InputLimit kExtRecords{1'000'000, "records in .BTF.ext"};
constexpr InputLimit kTypeDepth{256, "levels of types"};
constexpr InputLimit kString{64 * kKiB, "bytes in one name or source line"};
/// Counted wherever they are used, apart for ELF, for BTF, for the references of code, and for a configuration.
constexpr InputLimit kNames{64 * kMiB, "bytes of names and text, with each use counted"};

constexpr InputLimit kJsonDepth{128, "levels of brackets"};
constexpr InputLimit kDumpContent{256 * kMiB, "bytes of keys and values"};
constexpr InputLimit kConfigDepth{16, "levels of values, or an alias contains itself"};
constexpr InputLimit kConfigValues{200'000, "values, with aliases expanded"};
constexpr InputLimit kFusions{4096, "fusions"};

}  // namespace input_limit

/// A running sum that must stay within a limit.
class LimitedSum {
 public:
  explicit LimitedSum(const InputLimit& limit) : limit_(limit) {}

  void add(std::uint64_t count) {
    if (count > limit_.most - sum_) limit_.refuse();
    sum_ += count;
  }

 private:
  InputLimit limit_;
  std::uint64_t sum_ = 0;
};

/// As in files.h, where the limit is `kAnyFile`. A regular file that is too large is not read at all.
Bytes read_file(const std::filesystem::path& path, const InputLimit& size);
std::string read_text_file(const std::filesystem::path& path, const InputLimit& size);

/// To be called before parsing: the JSON library copies, compares and prints values by recursion.
void require_shallow_json(std::string_view text);

}  // namespace bpftrim
