#pragma once

#include "check/builds.h"

namespace bpftrim {

class CheckCommand : public testing::Test {
 protected:
  void SetUp() override {
    REQUIRE_TOOL(kClang);
    gated_object("old");
    gated_object("new");
    std::filesystem::remove(scratch_file("bpftrim.yml"));
  }

  /// Runs the binary in the scratch folder, and returns its exit code.
  int bpftrim(const std::string& arguments, const std::string& environment = "") {
    const std::string code = run(fmt::format("cd '{}' && {} '{}/bpftrim' {} >out 2>err; echo $?",
                                             scratch_file("").string(), environment, BPFTRIM_BINARY_DIR, arguments));
    out = read_text_file(scratch_file("out"));
    err = read_text_file(scratch_file("err"));
    return std::stoi(code);
  }

  static void configure(const std::string& yaml) { write_file(scratch_file("bpftrim.yml"), "version: 1\n" + yaml); }

  /// Compiles C text, which may use SEC, as the object `path` in the scratch folder.
  static void build(const std::filesystem::path& path, const std::string& text, const std::string& flags = "-g") {
    const std::filesystem::path source = scratch_file("sources") / path.filename().replace_extension(".c");
    write_file(source,
               "#define SEC(name) __attribute__((section(name), used))\n"
               "SEC(\"license\") char terms[] = \"GPL\";\n" +
                   text);
    std::filesystem::create_directories(scratch_file(path.parent_path()));
    run(fmt::format("{} -target bpf -O2 {} -c '{}' -o '{}'", kClang, flags, source.string(),
                    scratch_file(path).string()));
  }

  std::string out;
  std::string err;
};

}  // namespace bpftrim
