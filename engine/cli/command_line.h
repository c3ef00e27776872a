#pragma once

#include <CLI/CLI.hpp>
#include <functional>

#include "driver/command.h"
#include "driver/optimize/search_job.h"

namespace bpftrim {

enum ExitCode : std::uint8_t { kDone = 0, kDiffers = 1, kBadInput = 2, kUndecided = 3 };

/// One line on standard error.
void warn(std::string_view message);

/// Where reports go, as `--json` and `--report` say.
struct Console {
  bool json = false;
  std::filesystem::path report;

  /// All standard output goes through this, so that names stay text. With `--json`, `text` is JSON.
  void show(std::string_view text) const;
  /// Writes `--report`, and prints the table, or with `--json` the report.
  void publish(const std::string& json_text, const std::string& table) const;
  template <class Report>
  void publish(const Report& result) const {
    publish(to_json(result), to_table(result));
  }

  /// Prints warnings, and during a search shows progress and listens for Ctrl-C. `more` are the caller's other reports.
  [[nodiscard]] Frontend frontend(const FileUses& more = {}) const;
};

/// The parser, and the flags that several commands share. Each command reads its flags into a request of its own type,
/// which the function that runs it owns.
class CommandLine {
 public:
  using Command = std::function<ExitCode(const Console&)>;

  CommandLine();
  ExitCode run(int count, char** words);

  /// A command with --json and --report, below `parent` if there is one.
  CLI::App& add(const std::string& name, const std::string& summary, const std::string& example, const Command& command,
                CLI::App* parent = nullptr);

  /// One without them.
  CLI::App& add_plain(const std::string& name, const std::string& summary, const std::string& example,
                      const Command& command, CLI::App* parent = nullptr);

  /// --kernel and --config. The configuration is read before the command runs.
  void add_project(CLI::App& parser, Project& project);
  /// Those, and all that steers the optimizer.
  void add_search(CLI::App& parser, SearchRequest& search, TrafficFiles& traffic, int default_seconds);

 private:
  void add_config(CLI::App& parser, Project& project);
  void read_configuration(Project& project) const;

  CLI::App app_;
  Console console_;
  std::filesystem::path config_;
  std::map<const CLI::App*, Project*> projects_;
  // Of the command that the user chose.
  Command command_;
  const CLI::App* parser_ = nullptr;
};

/// The default of --time for commands that optimize what they made.
constexpr int kBriefSearchSeconds = 5;

/// A flag with one value, which --help calls `type`.
template <class Value>
CLI::Option* add_value(CLI::App& parser, const std::string& flag, const std::string& type, Value& value,
                       const std::string& help) {
  return parser.add_option(flag, value, help)->type_name(type);
}

/// A flag that may be repeated, with one value each time, so that it never swallows the objects after it.
template <class Values>
void add_repeatable(CLI::App& parser, const std::string& flag, const std::string& type, Values& values,
                    const std::string& help) {
  add_value(parser, flag, type, values, help)->allow_extra_args(false);
}

/// Takes the text of a flag's value. The flag's name is put before the InputError that it throws.
using ValueReader = std::function<void(const std::string&)>;
CLI::Option* add_parsed(CLI::App& parser, const std::string& flag, const std::string& type, const ValueReader& read,
                        const std::string& help);
void add_each_parsed(CLI::App& parser, const std::string& flag, const std::string& type, const ValueReader& read,
                     const std::string& help);

void add_traffic(CLI::App& parser, TrafficFiles& traffic, std::filesystem::path& costs);
/// What else `bench` and `optimize` can say of how programs are run.
void add_run_conditions(CLI::App& parser, TrafficFiles& traffic);
void add_warm_ups(CLI::App& parser, std::vector<WarmUpFile>& warm_ups);
/// What program arrays hold, and where runs of tail calls begin.
void add_slots(CLI::App& parser, Fusion& fusion, std::filesystem::path& programs);
void add_entries(CLI::App& parser, Fusion& fusion);
/// What seccomp profiles are compiled for.
void add_profile_target(CLI::App& parser, std::string& arch, ProfileTarget& target);
void add_jobs(CLI::App& parser, std::size_t& threads);
void add_record(CLI::App& parser, std::filesystem::path& rewrites);
void add_objects_and_output(CLI::App& parser, FilePaths& objects, std::filesystem::path& output);
void add_constants(CLI::App& parser, std::map<std::string, GlobalValue>& values, const std::string& help);

CLI::Validator seconds();
/// An unset shell variable must not pass for a flag that was left out.
CLI::Validator not_empty();

// The commands, in the order of --help.
void add_optimize_commands(CommandLine& line);
void add_check_commands(CommandLine& line);
void add_bench_commands(CommandLine& line);
void add_fuse_commands(CommandLine& line);
void add_specialize_command(CommandLine& line);
void add_watch_commands(CommandLine& line);
void add_setup_commands(CommandLine& line);

/// The first word with which the scripts in `share/` ask for completions.
constexpr std::string_view kCompletionRequest = "__complete";

/// A line for each word that the last of `words` may become. Where there is none, a shell offers files.
std::string completions_of(const CLI::App& app, const std::vector<std::string>& words);

}  // namespace bpftrim
