#pragma once

#include <algorithm>
#include <functional>

#include "cli/commands.h"
#include "formats/rewrites/rewrite_file.h"

// What `fuse` and `specialize` have in common. Both make results that the configuration may declare, and record them.

namespace bpftrim {

struct DeclarationKind {
  /// Such as "fusion".
  std::string_view noun;
  /// Its key in the configuration.
  std::string_view key;
  /// What a command line without a configuration must name.
  std::string_view operand;
};

/// The names of the records that came from a configuration, and that `declared` no longer has.
template <class Record, class Declared>
std::vector<std::string> no_longer_declared(const std::vector<Record>& records, const std::vector<Declared>& declared) {
  std::vector<std::string> names;
  for (const Record& record : records) {
    if (record.is_declared && std::ranges::count(declared, record.name, &Declared::output) == 0)
      names.push_back(record.name);
  }
  return names;
}

/// Throws InputError unless there is something to make or to drop, and a folder for the results.
void require_declarations(const Arguments& arguments, const DeclarationKind& kind, std::size_t declared,
                          const std::vector<std::string>& dropped);
void warn_of_dropped(const Arguments& arguments, const DeclarationKind& kind, const std::vector<std::string>& dropped);

/// Puts a place in the configuration, if there is one, before what `work` has to say of bad input.
void at_origin(const std::string& origin, const std::function<void()>& work);

/// From the current folder, so that a rewrite file does not depend on where the project lies.
std::string recorded_path(const std::filesystem::path& path);

/// Those of `--resizable-map` and of the configuration.
std::set<std::string> resizable_maps(const Arguments& arguments);

/// Those of `--exclude` and of the configuration.
std::vector<std::string> exclusion_patterns(const Arguments& arguments);

// Why a record of `file` is not as `config` declares it, if there is such a record.
std::optional<std::string> undeclared_fusion(const Config& config, const RewriteFile& file);
std::optional<std::string> undeclared_specialization(const Config& config, const RewriteFile& file);

}  // namespace bpftrim
