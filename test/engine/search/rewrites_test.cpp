// Each file in cases/ is a function as a diff: "-" lines are only in the input, and "+" lines only in what the directed
// rewrites and enumeration must make of it. A line "options ..." holds settings as in a rewrite file.

#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>

#include "rewrites/settings.h"
#include "search/fixture.h"
#include "support/files.h"
#include "support/scanner.h"

namespace bpftrim {
namespace {

std::filesystem::path folder() { return BPFTRIM_SOURCE_DIR "/test/engine/search/cases"; }

std::vector<std::string> case_names() {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(folder())) names.push_back(entry.path().stem());
  std::ranges::sort(names);
  return names;
}

class Rewrite : public testing::TestWithParam<std::string> {};

TEST_P(Rewrite, GivesTheExpectedCode) {
  const std::string text = read_text_file(folder() / (GetParam() + ".txt"));
  Settings settings{.rules = {.isa = 3}};
  std::string input;
  std::string expected;
  for (const std::string_view line : split(text, '\n')) {
    Scanner in(line);
    if (in.accept("options")) {
      settings = parse_settings(in.rest());
      continue;
    }
    const bool removed = in.accept("-");
    const bool added = in.accept("+");
    const std::string rest = std::string(in.rest()) + '\n';
    if (!added) input += rest;
    if (!removed) expected += rest;
  }
  Searched searched(input, {.rules = settings.rules, .oldest_kernel = settings.oldest_kernel, .goal = settings.goal});
  sweep(searched.progress, searched.worker, Depth::Singles);
  sweep(searched.progress, searched.worker, Depth::Pairs);
  EXPECT_EQ(searched.text(), to_text(parse_code(expected, Searched::environment()), Searched::environment()));
}

INSTANTIATE_TEST_SUITE_P(Cases, Rewrite, testing::ValuesIn(case_names()), [](const auto& each) { return each.param; });

}  // namespace
}  // namespace bpftrim
