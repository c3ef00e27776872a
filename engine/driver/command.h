#pragma once

#include <filesystem>
#include <functional>

#include "driver/input.h"
#include "formats/config/config.h"
#include "kernel/acceptance.h"
#include "support/error.h"

// What all commands share. Each is a function of its options and a `Frontend`. It finds bad input before it starts a
// kernel or writes a file, throws InputError or EnvironmentError, and prints nothing.

namespace bpftrim {

using FilePaths = std::vector<std::filesystem::path>;

/// Whether one of `others` is the same file, under whichever name.
bool is_among(const std::filesystem::path& path, const FilePaths& others);

struct ProgressNote {
  std::string_view phase;
  double seconds = 0;
  int slots_before = 0;
  int slots_now = 0;
};

/// Called many times a second, from any one thread at a time. It returns true to end the search early.
using Observer = std::function<bool(const ProgressNote&)>;

/// Takes what a command is doing now, from any one thread at a time.
using StatusLine = std::function<void(const std::string&)>;

/// A file of a run that is neither an input nor a result. An empty path stands for none.
struct FileUse {
  std::filesystem::path path;
  /// Such as "the capture".
  std::string role;
};
using FileUses = std::vector<FileUse>;

struct ResultPath {
  std::filesystem::path output;
  /// The one input that it may replace, if there is one.
  std::filesystem::path input;
};

/// Each of `outputs` as the result of the input at its place.
std::vector<ResultPath> result_paths(const std::vector<Input>& inputs, const FilePaths& outputs);

/// The caller of a command.
struct Frontend {
  /// Takes one line, at the time when the command has something to say.
  std::function<void(std::string_view)> warn;
  /// Called when a search of so many seconds starts. The observer is destroyed when that ends.
  std::function<Observer(double)> observe_search;
  /// The files that the caller will write from the command's result.
  FileUses reports;
  /// Called, if it is set, when loads start that may take long. The line is destroyed when they end.
  std::function<StatusLine()> open_status;

  /// Throws InputError unless the results and reports can be written, and no file would replace another of the run.
  void check_files(const FilePaths& inputs, const std::vector<ResultPath>& results, const FileUses& others) const;
  /// Leaves out the objects that are for other targets, with a warning for each.
  [[nodiscard]] FilePaths bpf_objects(const FilePaths& paths) const;
};

/// The configuration, and the kernels that the user named beside it.
struct Project {
  Config config;
  /// The user has said that there is no configuration.
  bool config_is_waived = false;
  std::vector<std::string> kernels;

  /// Those, where one may be a name that the configuration gives, or else the configuration's. Throws InputError.
  [[nodiscard]] std::vector<KernelSource> kernel_sources() const;
  /// `others`, with the configuration, its workloads' files and the kernels that are files.
  [[nodiscard]] FileUses beside(FileUses others) const;
};

/// What programs run on.
struct TrafficFiles {
  std::filesystem::path packets;
  /// Each is NAME=DUMP.json.
  std::vector<std::string> maps;
  std::vector<FilledSlot> slots;
  std::vector<WarmUpFile> warm_ups;
  std::vector<TraceArgument> arguments;
  /// The name of a load configuration, or empty for the default, and values that go over it.
  std::string configuration;
  std::map<std::string, GlobalValue> globals;
  /// A pattern for the programs to run. Empty for the entry programs.
  std::string program;

  /// Whether these take the place of the declared workloads.
  [[nodiscard]] bool names_files() const { return !packets.empty() || !maps.empty(); }
  /// `others`, and these files.
  [[nodiscard]] FileUses beside(FileUses others) const;
};

/// Puts a flag or a place in the configuration, unless `origin` is empty, before what `work` has to say of bad input.
template <class Work>
auto at_origin(const std::string& origin, const Work& work) {
  try {
    return work();
  } catch (const InputError& error) {
    if (origin.empty()) throw;
    throw InputError(origin + ": " + error.what());
  }
}

}  // namespace bpftrim
