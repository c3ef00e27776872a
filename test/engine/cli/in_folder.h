#pragma once

#include <gmock/gmock.h>

#include "elf/toolchain.h"
#include "support/command.h"
#include "support/scanner.h"

namespace bpftrim {

/// Runs the engine in an empty folder of the test's own.
class InFolder : public testing::Test {
 protected:
  void SetUp() override {
    REQUIRE_TOOL(kClang);
    std::filesystem::create_directories(folder_);
    std::filesystem::current_path(folder_);
  }
  void TearDown() override {
    std::filesystem::current_path(previous_);
    std::filesystem::remove_all(folder_);
  }

  /// `line` is split at blanks.
  static Finished engine(std::string_view line, int code = 0) {
    const std::vector<std::string_view> words = split(line, ' ');
    Finished finished = EngineProcess({words.begin(), words.end()}).wait();
    EXPECT_EQ(finished.code, code) << line << '\n' << finished.err;
    return finished;
  }

  static void clang(const std::string& source, const std::string& output, const std::string& flags = "-target bpf") {
    write_file("source.c", source);
    bpftrim::run(std::string(kClang) + " -O2 -g -w -c source.c -o " + output + ' ' + flags);
  }

  /// One XDP program with an array `table`.
  static std::string program_source(const std::string& body = "return *(int*)ctx_field(ctx) & 3;") {
    return R"(
      #define SEC(name) __attribute__((section(name), used))
      #define ctx_field(ctx) ((char*)(ctx) + 12)
      struct { int (*type)[2]; int (*max_entries)[1]; int* key; int* value; } table SEC(".maps");
      static void* (*lookup)(void*, void*) = (void*)1;
      char LICENSE[] SEC("license") = "GPL";
      SEC("xdp") int filter(void* ctx) {)" +
           body + "}";
  }

 private:
  std::filesystem::path previous_ = std::filesystem::current_path();
  std::filesystem::path folder_ = scratch_file("in-folder");
};

}  // namespace bpftrim
