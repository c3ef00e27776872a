#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <string>
#include <string_view>

#include "elf/object.h"

// Fixtures are compiled when a test asks for them, by whichever compilers are installed.

#define REQUIRE_TOOL(name) \
  if (!is_installed(name)) GTEST_SKIP() << (name) << " is not installed"

namespace bpftrim {

constexpr const char* kClang = "clang-19";

bool is_installed(const std::string& tool);
/// What a shell command prints on both streams. Throws, with that text, if it fails.
std::string run(const std::string& command);
/// A path in a folder that is removed when the tests end.
std::filesystem::path scratch_file(const std::string& name);

/// Builds a file of `fixtures/`, with debug information unless `flags` turn it off.
Bytes compile(const std::string& fixture, const std::string& compiler = kClang, const std::string& flags = "");
Object compiled(const std::string& fixture, const std::string& compiler = kClang, const std::string& flags = "");
/// In LLVM's syntax. `function NAME` and `end NAME` enclose a global function with a size.
Object assembled(std::string_view source);

std::size_t index_of(const Object& object, std::string_view function);
const Function& function_named(const Object& object, std::string_view function);

}  // namespace bpftrim
