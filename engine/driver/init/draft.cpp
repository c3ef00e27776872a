#include "driver/init/draft.h"

#include <fmt/format.h>
#include <yaml-cpp/emitter.h>

#include <algorithm>

#include "support/scanner.h"
#include "support/text.h"

namespace bpftrim {
namespace {

namespace fs = std::filesystem;

std::string yaml_scalar(std::string_view text) {
  YAML::Emitter out;
  out << YAML::DoubleQuoted << std::string(text);
  return out.c_str();
}

/// On one line where that is short.
std::string yaml_list(std::string_view indent, std::string_view key, std::vector<std::string> items) {
  constexpr std::size_t kLongestLine = 90;
  if (items.empty()) return "";
  std::ranges::transform(items, items.begin(), yaml_scalar);
  if (items.size() == 1) return fmt::format("{}{}: {}\n", indent, key, items.front());
  std::string line = fmt::format("{}{}: [{}]\n", indent, key, fmt::join(items, ", "));
  if (line.size() <= kLongestLine) return line;
  return fmt::format("{0}{1}:\n{0}  - {2}\n", indent, key, fmt::join(items, fmt::format("\n{}  - ", indent)));
}

/// An item of a list at the top level, which ends with `last_line`.
std::string scoped_entry(const Scope& scope, const std::string& last_line) {
  constexpr std::string_view kIndent = "    ";
  std::string text = yaml_list(kIndent, "programs", scope.programs) + yaml_list(kIndent, "except", scope.except) +
                     yaml_list(kIndent, "kernels", scope.kernels) +
                     yaml_list(kIndent, "configurations", scope.configurations) +
                     fmt::format("{}{}\n", kIndent, last_line);
  text[2] = '-';
  return text;
}

std::string comment_text(const std::string& text) { return terminal_text(printable(text)); }

/// GitHub evaluates expressions in every value of a workflow.
std::string workflow_scalar(std::string text) {
  constexpr std::string_view kOpening = "${{";
  constexpr std::string_view kLiteral = "${{ '${{' }}";
  for (std::size_t at = 0; (at = text.find(kOpening, at)) != std::string::npos; at += kLiteral.size())
    text.replace(at, kOpening.size(), kLiteral);
  return yaml_scalar(text);
}

std::string heading(const std::string& action) {
  const std::string where = action == kUnnamedAction
                                ? "# For your editor, `bpftrim schema` prints a JSON Schema of this file.\n"
                                : fmt::format(
                                      "# yaml-language-server: $schema=https://raw.githubusercontent.com/{}/{}/"
                                      "share/bpftrim.schema.json\n",
                                      action.substr(0, action.find('@')), action.substr(action.find('@') + 1));
  return where +
         "# `bpftrim init` wrote this from what your objects do today. Read it through, and change it as you "
         "like.\nversion: 1\n";
}

std::string kernels_text(const ProjectDraft& draft) {
  std::string text =
      "\n# The kernels that must load the programs. `bpftrim kernels` lists Debian's. A version follows Debian's\n"
      "# updates, so to keep figures from drifting, pin its release: `- \"VERSION\": RELEASE`.\nkernels:\n";
  for (const KernelName& kernel : draft.kernels)
    text += fmt::format("  - {} # {}\n", yaml_scalar(kernel.name), comment_text(kernel.release));
  return text;
}

std::string types_text(const ProjectDraft& draft) {
  if (draft.types.empty()) return "";
  std::string text =
      "\n# Only your loader knows these for certain. Each is the first choice with which the programs loaded.\n"
      "program-types:\n";
  for (const auto& [choice, is_for_placeholder] : draft.types) {
    text += fmt::format(
        "  {}: {} # {}\n", yaml_scalar(choice.pattern), choice.type,
        is_for_placeholder ? "No kernel has the target that its section names." : "No loader knows its section.");
  }
  return text;
}

std::string values_text(const ProjectDraft& draft) {
  std::string text;
  if (draft.needs_values) {
    text = "\n# Some programs do not load as they were compiled. These values turn on the most code.\nglobals:\n";
  } else if (!draft.most_code.empty()) {
    text = fmt::format(
        "\n# A verifier skips the code that `.rodata` switches off. These values turn on the most. Add a "
        "configuration\n"
        "# for each set of values that you ship.\nconfigurations:\n  {}:\n    globals:\n",
        kMostCode);
  }
  for (const auto& [name, value] : draft.most_code)
    text += fmt::format("{}{}: {}\n", draft.needs_values ? "  " : "      ", yaml_scalar(name), value);
  if (!draft.left_off.empty())
    text += "\n# These values would turn on more. If you ship one, look into it with `bpftrim explain`.\n";
  for (const std::string& note : draft.left_off) text += fmt::format("#   {}\n", comment_text(note));
  return text;
}

/// One pattern for a folder if that matches the same files, so that new objects join the gate.
std::vector<std::string> object_patterns(const fs::path& root, const std::vector<fs::path>& objects) {
  const auto escaped = [](const std::string& path) {
    std::string pattern = path.starts_with('!') || path.starts_with('#') ? "./" : "";
    for (const char c : path) pattern += c == '*' || c == '?' || c == '[' ? fmt::format("[{}]", c) : std::string(1, c);
    return pattern;
  };
  std::map<std::pair<fs::path, fs::path>, std::set<fs::path>> kinds;
  for (const fs::path& object : objects) kinds[{object.parent_path(), object.extension()}].insert(object);
  std::vector<std::string> patterns;
  for (const auto& [kind, files] : kinds) {
    const auto& [folder, extension] = kind;
    const auto is_alike = [&](const fs::path& file) { return file.extension() == kind.second; };
    std::error_code ignored;
    const auto present = std::ranges::count_if(fs::directory_iterator(root / folder, ignored), is_alike);
    if (files.size() > 1 && !extension.empty() && std::cmp_equal(present, files.size())) {
      patterns.push_back(escaped((folder / "").string()) + '*' + escaped(extension.string()));
    } else {
      std::ranges::transform(files, std::back_inserter(patterns),
                             [&](const fs::path& file) { return escaped(file.string()); });
    }
  }
  for (std::string& pattern : patterns) {
    if (pattern.find_first_of(" \t'\"") != std::string::npos)
      pattern = fmt::format("{0}{1}{0}", pattern.find('"') == std::string::npos ? '"' : '\'', pattern);
  }
  return patterns;
}

}  // namespace

LoadSetup ProjectDraft::setup_with(const SwitchSettings& values) const {
  LoadSetup setup{.globals = {values.begin(), values.end()}, .stubs = stubs};
  std::ranges::transform(types, std::back_inserter(setup.types), &GuessedType::choice);
  return setup;
}

std::vector<NamedSetup> ProjectDraft::setups() const {
  std::vector<NamedSetup> all{
      {std::string(kDefaultConfiguration), setup_with(needs_values ? most_code : SwitchSettings())}};
  if (!needs_values && !most_code.empty()) all.push_back({std::string(kMostCode), setup_with(most_code)});
  return all;
}

std::string config_text(const ProjectDraft& draft, const std::string& action) {
  std::string text = heading(action) + kernels_text(draft) + types_text(draft);
  if (!draft.stubs.empty()) {
    text +=
        "\n# The objects call these functions and do not define them. If your loader appends them, this is right.\n"
        "# If you link them in, check the linked object instead.\n" +
        yaml_list("", "stubs", {draft.stubs.begin(), draft.stubs.end()});
  }
  text += values_text(draft);
  if (!draft.expected_failures.empty())
    text += "\n# What does not load today, and why. Any other failure fails `check`.\nexpected-failures:\n";
  for (const auto& [scope, reason] : draft.expected_failures)
    text += scoped_entry(scope, "reason: " + yaml_scalar(reason));
  text +=
      "\n# Today's figures, with room to grow. Coverage is the least share of a program that the verifiers must walk.\n"
      "# Budgets on growth need a base to compare with, so the workflow has those.\nbudgets:\n";
  for (const Budget& budget : draft.budgets)
    text += scoped_entry(budget.scope, fmt::format("{}: {}", name_of(budget.metric), to_text(budget.limit)));
  return text;
}

std::string workflow_text(const WorkflowParts& parts) {
  constexpr std::string_view kWorkflow =
      R"(# `bpftrim init` wrote this. Make the steps before bpftrim build your BPF objects.
name: bpftrim

on:
  # Saves the figures that pull requests are compared with, and offers the optimized objects.
  push:
    branches: [main, master]
  pull_request:
    # The last two are for the label that accepts growth.
    types: [opened, synchronize, reopened, labeled, unlabeled]
  merge_group:

permissions:
  contents: write # The stored figures and the bot's branch. With `read` there is a comment and a gate.
  pull-requests: write

concurrency:
  group: bpftrim-${{{{ github.event.pull_request.number || github.ref }}}}
  cancel-in-progress: ${{{{ github.event_name == 'pull_request' }}}}

jobs:
  bpftrim:
    if: github.event.pull_request.state != 'closed'
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: sudo apt-get update && sudo apt-get install --yes clang libbpf-dev
      - run: {build}
      - uses: {action}{remark}
        with:
          objects: {objects}
          config: {config}
          max-instructions: +5% or +50
          max-verifier-work: +10% or +1000
          # Only where no run has saved the base commit's figures.
          base-command: {build}
)";
  return fmt::format(
      fmt::runtime(kWorkflow), fmt::arg("build", yaml_scalar(parts.build_command)), fmt::arg("action", parts.action),
      fmt::arg("remark", parts.action == kUnnamedAction ? " # Replace OWNER by where you get bpftrim from." : ""),
      fmt::arg("objects",
               workflow_scalar(fmt::format("{}", fmt::join(object_patterns(parts.root, parts.objects), " ")))),
      fmt::arg("config", workflow_scalar(parts.config.string())));
}

}  // namespace bpftrim
