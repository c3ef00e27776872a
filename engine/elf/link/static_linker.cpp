#include "elf/link/static_linker.h"

#include <bpf/libbpf.h>
#include <fmt/core.h>

#include <memory>

#include "elf/file/libbpf.h"
#include "support/descriptor.h"
#include "support/error.h"

namespace bpftrim {
namespace {

InputError refusal(const std::string& name, const std::string& path, std::string warning) {
  if (warning.empty()) warning = "libbpf gives no reason";
  if (const std::size_t at = warning.find(path); at != std::string::npos) warning.replace(at, path.size(), name);
  return InputError{fmt::format("{}: cannot be linked: {}", name, warning)};
}

}  // namespace

Bytes run_static_linker(const std::vector<std::pair<std::string, Bytes>>& files) {
  std::string first_warning;
  const LibbpfListener listener([&](std::string_view line, bool is_warning) {
    if (is_warning && first_warning.empty()) first_warning = line;
  });
  const MemoryFile output;
  const std::unique_ptr<bpf_linker, decltype(&bpf_linker__free)> linker(bpf_linker__new(output.path().c_str(), nullptr),
                                                                        bpf_linker__free);
  if (!linker) throw EnvironmentError("libbpf's linker does not start; it needs /proc");
  for (const auto& [name, bytes] : files) {
    const MemoryFile input(bytes);
    if (bpf_linker__add_file(linker.get(), input.path().c_str(), nullptr) != 0)
      throw refusal(name, input.path(), first_warning);
  }
  if (bpf_linker__finalize(linker.get()) != 0) throw refusal("the inputs", output.path(), first_warning);
  return read_file(output.path());
}

}  // namespace bpftrim
