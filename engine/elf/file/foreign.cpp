#include "elf/file/foreign.h"

#include <elf.h>
#include <fmt/core.h>

#include <cstring>
#include <fstream>
#include <map>
#include <optional>

#include "elf/file/byte_access.h"
#include "support/input_limits.h"
#include "support/text.h"

namespace bpftrim {
namespace {

constexpr std::string_view kBitcodeMagic = "BC\xc0\xde";

/// The target triple in the symbol table that LLVM adds to bitcode for linkers. Throws InputError if there is none.
std::string triple_of_bitcode(ByteView file) {
  constexpr std::uint32_t kStringTable = 23;
  constexpr std::uint32_t kSymbolTable = 25;
  constexpr std::uint64_t kTripleInSymbolTable = 44;
  // A block starts with its number and its length in words. These two hold a blob, which follows one word, or two if
  // its length needs them.
  std::map<std::uint32_t, std::uint64_t> blobs;
  for (std::uint64_t at = kBitcodeMagic.size(); at + 12 <= file.size();
       at += 8 + 4 * std::uint64_t{read_at<std::uint32_t>(file, at + 4)}) {
    const bool is_long = (read_at<std::uint32_t>(file, at + 8) >> 29 & 1) != 0;
    blobs[read_at<std::uint32_t>(file, at) >> 2 & 0xff] = at + (is_long ? 16 : 12);
  }
  if (!blobs.contains(kStringTable) || !blobs.contains(kSymbolTable)) throw InputError("it has no symbol table");
  const std::uint64_t entry = blobs[kSymbolTable] + kTripleInSymbolTable;
  const ByteView triple = slice(file, blobs[kStringTable] + read_at<std::uint32_t>(file, entry),
                                read_at<std::uint32_t>(file, entry + 4), "the target");
  return {triple.begin(), triple.end()};
}

/// Bitcode for BPF is an object that was never compiled to the end, and must not be passed over.
std::optional<std::string> foreign_bitcode(const std::filesystem::path& path) {
  try {
    const std::string triple = triple_of_bitcode(read_file(path, input_limit::kObjectFile));
    if (triple.empty() || triple.starts_with("bpf")) return std::nullopt;
    return fmt::format("not a BPF object (it is LLVM bitcode for {})", printable(triple));
  } catch (const InputError&) {
    return std::nullopt;
  }
}

std::optional<std::string> foreign_target(const std::filesystem::path& path) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return std::nullopt;  // A pipe can be read only once.
  // Up to the machine, the headers of both classes are alike.
  Elf32_Ehdr header{};
  if (!std::ifstream(path, std::ios::binary).read(reinterpret_cast<char*>(&header), sizeof header)) return std::nullopt;
  if (std::memcmp(header.e_ident, kBitcodeMagic.data(), kBitcodeMagic.size()) == 0) return foreign_bitcode(path);
  if (std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0) return std::nullopt;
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
