#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace bpftrim {

/// Whether a file is an ELF file for another target than little-endian BPF, or LLVM bitcode for another than BPF. A
/// pattern such as *.o matches those too: the program's own objects, and the big-endian twins that bpf2go writes.
/// If so, a line that says that is added to `notes`.
bool skips_as_foreign(const std::filesystem::path& path, std::vector<std::string>& notes);

/// `paths` without those files, and a line in `notes` for each. If none would be left, all stay, for the reader to
/// refuse.
std::vector<std::filesystem::path> without_foreign(const std::vector<std::filesystem::path>& paths,
                                                   std::vector<std::string>& notes);

}  // namespace bpftrim
