#include "elf/toolchain.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <stdexcept>

namespace bpftrim {
namespace {

class ScratchFolder {
 public:
  ScratchFolder() {
    std::string pattern = std::filesystem::temp_directory_path() / "bpftrim-object-XXXXXX";
    if (mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("cannot create " + pattern);
    path_ = pattern;
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }
  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

constexpr std::string_view kAssemblyMacros = R"(
.macro function name
  .globl \name
  .type \name,@function
\name:
.endm
.macro end name
  .size \name, . - \name
.endm
)";

std::string build_command(const std::string& source, const std::string& compiler, const std::string& output) {
  if (compiler == "bpf-gcc") return fmt::format("bpf-gcc -O2 -gbtf -c '{}' -o '{}'", source, output);
  if (compiler != "rustc") return fmt::format("{} -target bpf -O2 -g -c '{}' -o '{}'", compiler, source, output);
  // For this target rustc's "objects" are bitcode for bpf-linker. Its assembly holds the same code.
  return fmt::format(
      "RUSTC_BOOTSTRAP=1 rustc --target bpfel-unknown-none -O -g --emit=asm '{0}' -o '{1}.s' && "
      "{2} -target bpf -c '{1}.s' -o '{1}'",
      source, output, kClang);
}

}  // namespace

bool is_installed(const std::string& tool) { return std::system(("command -v " + tool + " >/dev/null").c_str()) == 0; }

std::filesystem::path scratch_file(const std::string& name) {
  static const ScratchFolder folder;
  return folder.path() / name;
}

std::string run(const std::string& command) {
  const std::string log = scratch_file("output.txt");
  const int status = std::system(fmt::format("({}) >'{}' 2>&1", command, log).c_str());
  std::string output = read_text_file(log);
  if (status != 0) throw std::runtime_error(command + " failed:\n" + output);
  return output;
}

Bytes compile(const std::string& fixture, const std::string& compiler, const std::string& flags) {
  static std::map<std::string, Bytes> built;
  const std::string output = scratch_file("fixture.o");
  const std::string command =
      build_command(BPFTRIM_SOURCE_DIR "/test/engine/elf/fixtures/" + fixture, compiler, output) + ' ' + flags;
  if (!built.contains(command)) {
    run(command);
    built.emplace(command, read_file(output));
  }
  return built.at(command);
}

Object compiled(const std::string& fixture, const std::string& compiler, const std::string& flags) {
  return Object::parse(compile(fixture, compiler, flags), fixture);
}

Object assembled(std::string_view source) {
  const std::string path = scratch_file("source.s");
  write_file(path, fmt::format("{}{}\n", kAssemblyMacros, source));
  run(fmt::format("{0} -target bpf -c '{1}' -o '{1}.o'", kClang, path));
  return Object::parse(read_file(path + ".o"), "source.s");
}

std::size_t index_of(const Object& object, std::string_view function) {
  const auto found = std::ranges::find(object.functions(), function, &Function::name);
  if (found == object.functions().end()) throw std::runtime_error(fmt::format("no function is named {}", function));
  return found - object.functions().begin();
}

const Function& function_named(const Object& object, std::string_view function) {
  return object.functions()[index_of(object, function)];
}

}  // namespace bpftrim
