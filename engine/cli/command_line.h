#pragma once

#include <CLI/CLI.hpp>
#include <functional>

#include "cli/commands.h"

// CLI11 is slow to compile, so only the few files that declare flags include this.

namespace bpftrim {

/// The parser, and the flags that several commands share.
class CommandLine {
 public:
  using Command = std::function<ExitCode(const Arguments&)>;

  /// What the flags are read into.
  Arguments arguments;

  CommandLine();
  ExitCode run(int count, char** words);

  /// A command with --json and --report. If it gets --config, the configuration is read before it runs.
  CLI::App& add(const std::string& name, const std::string& summary, const std::string& example,
                const Command& command);
  CLI::App& add(CLI::App& parent, const std::string& name, const std::string& summary, const std::string& example,
                const Command& command);

  void add_kernels(CLI::App& parser);
  void add_config(CLI::App& parser);
  void add_traffic(CLI::App& parser);
  void add_jobs(CLI::App& parser);
  void add_record(CLI::App& parser);
  /// All of the above, and what steers the optimizer.
  void add_search(CLI::App& parser, const std::string& default_time);
  /// For commands that optimize what they made.
  void add_brief_search(CLI::App& parser);

 private:
  CLI::App app_;
  Command command_;
  bool reads_config_ = false;
};

/// A flag that may be repeated, with one value each time, so that it never swallows the objects after it.
template <class Values>
void add_repeatable(CLI::App& parser, const std::string& flag, const std::string& value, Values& values,
                    const std::string& help) {
  parser.add_option(flag, values, help)->type_name(value)->allow_extra_args(false);
}

CLI::Validator seconds();
/// An unset shell variable must not pass for a flag that was left out.
CLI::Validator not_empty();

/// The commands that work on files.
void declare_build_commands(CommandLine& line);
/// Those that work on loaded programs.
void declare_watch_commands(CommandLine& line);

}  // namespace bpftrim
