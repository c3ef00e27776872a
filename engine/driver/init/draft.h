#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "formats/config/config.h"

namespace bpftrim {

/// The load configuration that `init` adds.
constexpr std::string_view kMostCode = "most-code";

/// By the name of a variable, or of a part of one.
using SwitchSettings = std::map<std::string, std::int64_t>;

struct GuessedType {
  TypeOverride choice;
  /// Whether its section names a hook or a function that no kernel has, as opposed to being unknown.
  bool is_for_placeholder = false;
};

/// What `init` found out about a project.
struct ProjectDraft {
  /// Each as the configuration spells it, with the release that it gave.
  std::vector<KernelName> kernels;
  std::set<std::string> stubs;
  std::vector<GuessedType> types;
  SwitchSettings most_code;
  /// Whether those go into the default configuration, since some programs load only with them.
  bool needs_values = false;
  /// For each value that would turn on more code, why it is left out.
  std::vector<std::string> left_off;
  std::vector<ExpectedFailure> expected_failures;
  std::vector<Budget> budgets;

  [[nodiscard]] LoadSetup setup_with(const SwitchSettings& values) const;
  /// As the configuration will have them.
  [[nodiscard]] std::vector<NamedSetup> setups() const;
};

struct WorkflowParts {
  /// As `uses` takes it.
  std::string action;
  std::string build_command;
  /// That of the repository, from which the other paths start.
  std::filesystem::path root;
  std::vector<std::filesystem::path> objects;
  std::filesystem::path config;
};

/// What stands for the Action's repository until the user names it.
constexpr std::string_view kUnnamedAction = "OWNER/bpftrim@v0";

// The files, with comments.
std::string config_text(const ProjectDraft& draft, const std::string& action);
std::string workflow_text(const WorkflowParts& parts);

}  // namespace bpftrim
