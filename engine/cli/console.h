#pragma once

#include "driver/command.h"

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

}  // namespace bpftrim
