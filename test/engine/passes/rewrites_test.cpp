// Each file in cases/ is a function as a diff: "-" lines are only in the input, and "+" lines only in what the directed
// rewrites and enumeration must make of it. A line "options ..." holds settings as in a rewrite file.
// Under the goal of the verifier, it is what one round of that search makes of it.
// With BPFTRIM_UPDATE_CASES set, the files are written anew. Review that diff.

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "bpf/encoding.h"
#include "formats/rewrites/step_text.h"
#include "passes/draft.h"
#include "passes/fixture.h"
#include "passes/history/transplant.h"
#include "passes/verifier/work_gauge.h"
#include "passes/verifier/work_search.h"
#include "support/files.h"
#include "support/scanner.h"

namespace bpftrim {
namespace {

std::filesystem::path folder() { return BPFTRIM_SOURCE_DIR "/test/engine/passes/cases"; }

std::vector<std::string> case_names() {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(folder())) names.push_back(entry.path().stem());
  std::ranges::sort(names);
  return names;
}

std::string diff_of(const Code& before, const Code& after) {
  std::string text;
  const auto add = [&](std::string_view mark, CodeView lines) {
    for (const Insn& insn : lines) text += std::string(mark) + to_text(insn, Searched::environment()) + '\n';
  };
  Position at = 0;
  for (const Edit& edit : edits_between(before, after, 0)) {
    add("  ", CodeView(before).subspan(at, edit.begin - at));
    add("- ", CodeView(before).subspan(edit.begin, edit.end - edit.begin));
    add("+ ", edit.replacement);
    at = edit.end;
  }
  add("  ", CodeView(before).subspan(at));
  return text;
}

/// By the model of the oldest kernel. The cases are too short for a limit on their growth.
void reduce_modelled_work(Searched& searched) {
  FunctionHistory& history = searched.history;
  const Environment& environment = history.compiled().environment();
  LoadedProgram program{history.options().oldest_kernel, {{std::make_shared<Environment>(environment)}}};
  for (const Reference& reference : environment.references) {
    program.functions.front().references.push_back({program.maps.size()});
    program.maps.push_back({reference.kind == RefKind::Global ? MapShape{.value_size = 64} : reference.map});
  }
  GaugedLoad load{std::make_shared<LoadedProgram>(program), {history.view().code()}};
  load.ceiling = walk_program(program, {history.view().code()});
  history.gauge = std::make_shared<WorkGauge>(std::vector{load}, history, true);
  reduce_work(history, searched.worker, {});
}

class Rewrite : public testing::TestWithParam<std::string> {};

TEST_P(Rewrite, GivesTheExpectedCode) {
  const std::string text = read_text_file(folder() / (GetParam() + ".txt"));
  Settings settings{.rules = {.isa = 3}};
  std::string head;
  std::string input;
  std::string expected;
  for (const std::string_view line : split(text, '\n')) {
    if (line.starts_with("#") || line.starts_with("options")) head += std::string(line) + '\n';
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
  if (settings.goal == Goal::Verifier) {
    reduce_modelled_work(searched);
  } else {
    sweep(searched.history, searched.worker, Depth::Singles);
    sweep(searched.history, searched.worker, Depth::Pairs);
  }
  if (std::getenv("BPFTRIM_UPDATE_CASES") != nullptr) {
    const std::string updated = head + diff_of(searched.history.compiled().code(), searched.history.view().code());
    write_file(folder() / (GetParam() + ".txt"), Bytes(updated.begin(), updated.end()));
  }
  EXPECT_EQ(searched.text(), to_text(parse_code(expected, Searched::environment()), Searched::environment()));

  // Its steps can be merged, and then proved again from their patches alone.
  const Bytes result = encode(searched.history.view().code());
  condense(searched.history, searched.worker.solver, {});
  FunctionHistory replayed = searched.history.without_steps();
  EXPECT_FALSE(replayed.take_all(searched.history.patches_from(0), searched.worker.solver));
  EXPECT_EQ(encode(replayed.view().code()), result);
}

INSTANTIATE_TEST_SUITE_P(Cases, Rewrite, testing::ValuesIn(case_names()), [](const auto& each) { return each.param; });

}  // namespace
}  // namespace bpftrim
