#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "formats/config/budget.h"
#include "formats/seccomp/target.h"
#include "kernel/images/source.h"
#include "kernel/setup.h"
#include "proof/splice/fusion.h"

namespace bpftrim {

constexpr std::string_view kDefaultConfiguration = "default";

/// A value that can be judged only beside the objects, with its place for the message.
struct Setting {
  std::string text;
  std::string origin;
};

struct ExpectedFailure {
  Scope scope;
  std::string reason;
};

/// An entry of "fuse". Its paths start from the file's folder.
struct DeclaredFusion {
  std::string origin;
  /// A file name.
  std::string output;
  /// Objects, filters, or for a chain A.o[:PROGRAM].
  std::vector<std::filesystem::path> inputs;
  /// Nothing for seccomp filters. A chain's members are still to be read from `inputs`.
  std::optional<Fusion> fusion;
  /// As the flags of these names take them.
  std::vector<std::string> maps;
  std::filesystem::path programs;
  std::filesystem::path frequencies;
  std::string arch;
  ProfileTarget target;
};

/// A capture that runs once before a measurement.
struct WarmUpFile {
  /// Empty for the program that is measured.
  std::string program;
  std::filesystem::path packets;
};

/// Reads "PCAP" or "PROGRAM=PCAP". Throws InputError.
WarmUpFile parse_warm_up(const std::string& text);

/// An entry of "specialize", or what the flags of that command say. Its paths start from the file's folder.
struct DeclaredSpecialization {
  /// Empty for a command line.
  std::string origin;
  /// A file name.
  std::string output;
  std::filesystem::path object;
  /// Each is NAME=DUMP.json.
  std::vector<std::string> maps;
  std::vector<std::string> frozen;
  std::vector<std::string> vouched;
  /// Each is NAME=INSERTIONS.
  std::vector<std::string> slack;
  std::map<std::string, GlobalValue> constants;
  std::filesystem::path packets;
  /// A pattern for the programs that run on the packets. Empty for the entries.
  std::string program;
  std::vector<std::string> unsampled;
  std::vector<WarmUpFile> warm_ups;
  /// What is said of tail calls. Only those through a program array that is `frozen` are fused.
  Fusion fusion;
  /// As in `DeclaredFusion`.
  std::filesystem::path programs;
};

/// An entry of "workloads": what some programs are run on. Its paths start from the file's folder.
struct DeclaredWorkload {
  std::string name;
  std::string origin;
  /// Patterns for the ends of the objects' paths. Empty for all.
  std::vector<std::string> objects;
  /// Patterns for the programs that runs start in. Never empty.
  std::vector<std::string> programs;
  /// Empty for the built-in packet.
  std::filesystem::path packets;
  /// Each is NAME=DUMP.json.
  std::vector<std::string> maps;
  std::vector<FilledSlot> slots;
  std::vector<WarmUpFile> warm_ups;
  /// Each is N=VALUE.
  std::vector<Setting> arguments;
  /// One of `Config::setups`.
  std::string configuration;
};

/// The contents of bpftrim.yml. The default is that of no file.
struct Config {
  /// Empty if there is no file.
  std::filesystem::path path;
  /// Their paths start from the file's folder.
  std::vector<KernelSource> kernels;
  std::optional<Setting> min_kernel;
  std::optional<Setting> goal;
  std::vector<Setting> allow;
  std::vector<Setting> exclude;
  std::vector<Setting> resizable_maps;
  std::vector<Budget> budgets;
  std::vector<ExpectedFailure> expected_failures;
  std::vector<DeclaredFusion> fusions;
  std::vector<DeclaredSpecialization> specializations;
  std::vector<DeclaredWorkload> workloads;
  /// The load configurations. The first is the default, and the others start from it.
  std::vector<NamedSetup> setups{{.name = std::string(kDefaultConfiguration)}};
  /// Where each global and each pattern of `setups` is first named.
  std::map<std::string, std::string> global_origins;
  std::map<std::string, std::string> type_origins;
  std::map<std::string, std::string> stub_origins;
  std::map<std::string, std::string> target_origins;
  /// Where each load configuration names its kernels.
  std::map<std::string, std::string> range_origins;
};

/// Reads YAML or JSON. Throws InputError, in one line that starts with "FILE:LINE".
Config read_config(const std::filesystem::path& path);

/// The same for the text that such a file would have.
Config parse_config(std::string_view text, const std::filesystem::path& path);

/// Reads settings such as "rate=100" and "mac={hex: 0a 00}", with values as the file spells them. Throws InputError,
/// starting with `flag`.
std::map<std::string, GlobalValue> parse_globals(const std::vector<std::string>& settings, const std::string& flag);

/// The configuration file in `folder`, if there is one. Throws InputError if there are several.
std::optional<std::filesystem::path> find_config(const std::filesystem::path& folder);

}  // namespace bpftrim
