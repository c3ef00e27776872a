#include "object/foreign.h"

#include <elf.h>
#include <fmt/core.h>

#include <cstring>
#include <fstream>
#include <optional>

namespace bpftrim {
namespace {

std::optional<std::string> foreign_target(const std::filesystem::path& path) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return std::nullopt;  // A pipe can be read only once.
  // Up to the machine, the headers of both classes are alike.
  Elf32_Ehdr header{};
  if (!std::ifstream(path, std::ios::binary).read(reinterpret_cast<char*>(&header), sizeof header) ||
      std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
    return std::nullopt;
  const bool is_big_endian = header.e_ident[EI_DATA] == ELFDATA2MSB;
  const unsigned machine = is_big_endian ? __builtin_bswap16(header.e_machine) : header.e_machine;
  if (machine != EM_BPF && machine != EM_NONE) return fmt::format("not a BPF object (its ELF machine is {})", machine);
  if (is_big_endian) return "a big-endian BPF object";
  return std::nullopt;
}

}  // namespace

bool skips_as_foreign(const std::filesystem::path& path, std::vector<std::string>& notes) {
  const std::optional<std::string> target = foreign_target(path);
  if (target) notes.push_back(fmt::format("{}: skipped, since it is {}", path.string(), *target));
  return target.has_value();
}

std::vector<std::filesystem::path> without_foreign(const std::vector<std::filesystem::path>& paths,
                                                   std::vector<std::string>& notes) {
  std::vector<std::filesystem::path> kept = paths;
  std::vector<std::string> lines;
  std::erase_if(kept, [&](const std::filesystem::path& path) { return skips_as_foreign(path, lines); });
  if (kept.empty()) return paths;
  notes.insert(notes.end(), lines.begin(), lines.end());
  return kept;
}

}  // namespace bpftrim
