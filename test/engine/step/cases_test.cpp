// Runs each file in cases/. A file has settings, and one or more rewrites that each follow their expectation:
//
//   hook xdp
//   map counters hash 4 8
//   step repair-bound           the name that the checker is given
//   function leaf
//   body r0 = 0; exit           that of the function before it, which may then be inlined
//   tracing impossible          of that function too
//
//   checker refutes: r1 is read later.
//     r0 = 2
//   - r1 = 0
//   + r1 = 1
//   @ same r0                   a cut with its claims, before the next line of the old code
//     ...
//   > 4 6 2                     a move of the lines from 4 up to 6 to before line 2
//
// `checker` is Checker::check with the cuts as written, and `acceptor` is StepAcceptor::substitute, which infers them.
// Either `proves`, `refutes` with a counterexample, or `refuses "a part of its reason"`. An expectation without code is
// about the rewrite before it, under the settings that have come since. One that starts with `then` must begin with the
// code that the rewrite before it left.

#include <gmock/gmock.h>
#include <linux/bpf.h>

#include <algorithm>

#include "bpf/assembly.h"
#include "bpf/encoding.h"
#include "bpf/kernel_cast.h"
#include "formats/cost_file.h"
#include "formats/rewrites/step_text.h"
#include "passes/draft.h"
#include "passes/step_acceptor.h"
#include "support/files.h"
#include "support/scanner.h"

namespace bpftrim {
namespace {

namespace fs = std::filesystem;

template <class Value>
Value one_of(Scanner& in, std::initializer_list<std::pair<std::string_view, Value>> choices) {
  for (const auto& [name, value] : choices) {
    if (in.accept(name)) return value;
  }
  in.fail("a known word");
}

struct Settings {
  Environment environment{.hook = Hook::Xdp};
  SearchOptions options{.rules = {.isa = 3}, .costs = default_cost_profile()};
  std::string step_name;

  void read(Scanner& in) {
    if (in.accept("hook")) {
      using enum Hook;
      environment.has_packet_access = in.accept("tc");
      environment.hook = environment.has_packet_access ? SocketBuffer
                                                       : one_of<Hook>(in, {{"xdp", Xdp},
                                                                           {"skb", SocketBuffer},
                                                                           {"numbers", Numbers},
                                                                           {"other", Other},
                                                                           {"unknown", Unknown}});
    } else if (in.accept("step")) {
      step_name = in.rest();
      return;
    } else if (in.accept("body")) {
      environment.references.back().body = parse_code(in.rest(), environment);
      return;
    } else if (in.accept("tracing")) {
      environment.references.back().tracing =
          one_of<Tracing>(in, {{"possible", Tracing::Possible}, {"impossible", Tracing::Impossible}});
    } else if (in.accept("forgetful-callers")) {
      environment.has_forgetful_callers = true;
    } else if (in.accept("returns-pair")) {
      environment.returns_pair = true;
    } else if (in.accept("cast")) {
      add_cast_references(environment);
    } else if (in.accept("isa")) {
      options.rules.isa = in.numbered("v");
    } else if (in.accept("allow")) {
      options.rules.*one_of<bool Rules::*>(in, {{"atomic-add", &Rules::atomic_add},
                                                {"merge-shared", &Rules::merge_shared},
                                                {"direct-reads", &Rules::direct_reads},
                                                {"merge-entries", &Rules::merge_entries},
                                                {"inline", &Rules::inlining}}) = true;
    } else if (in.accept("min-kernel")) {
      options.oldest_kernel = {static_cast<int>(in.number()), static_cast<int>(in.numbered("."))};
    } else {
      environment.references.push_back(read_reference(in));
    }
    in.expect_end();
  }

  static Reference read_reference(Scanner& in) {
    using enum RefKind;
    Reference reference{
        one_of<RefKind>(in,
                        {{"map", Map}, {"global", Global}, {"function", Function}, {"extern", Extern}, {"core", Core}}),
        std::string(in.word())};
    if (in.accept("reads")) reference.arguments = reg_bit(in.numbered("r"));
    if (in.accept("frozen")) reference.frozen_bytes = in.number();
    if (reference.kind != Map) return reference;
    reference.map.type = one_of<std::uint32_t>(in, {{"hash", BPF_MAP_TYPE_HASH},
                                                    {"array", BPF_MAP_TYPE_ARRAY},
                                                    {"programs", BPF_MAP_TYPE_PROG_ARRAY},
                                                    {"percpu-array", BPF_MAP_TYPE_PERCPU_ARRAY},
                                                    {"percpu-hash", BPF_MAP_TYPE_PERCPU_HASH},
                                                    {"percpu-lru", BPF_MAP_TYPE_LRU_PERCPU_HASH},
                                                    {"trie", BPF_MAP_TYPE_LPM_TRIE},
                                                    {"lru", BPF_MAP_TYPE_LRU_HASH}});
    reference.map.key_size = in.number();
    reference.map.value_size = in.number();
    reference.has_unmanaged_values = !in.accept("managed");
    return reference;
  }
};

struct Rewrite {
  Code before;
  Step step;

  void read(std::string_view line, const Environment& environment) {
    const std::string_view text = line.substr(1);
    const Position at = before.size();
    if (line[0] == '@') {
      step.certificate[at] = parse_cut(text);
      return;
    }
    if (line[0] == '>') {
      Scanner in(text);
      step.move = BlockMove{static_cast<Position>(in.number()), static_cast<Position>(in.number()),
                            static_cast<Position>(in.number())};
      return;
    }
    const Code lines = parse_code(text, environment);
    if (line[0] != '+') before.insert(before.end(), lines.begin(), lines.end());
    if (line[0] == ' ') return;
    const Edit edit{at, before.size(), line[0] == '+' ? lines : Code{}};
    if (step.certificate.contains(at) && line[0] == '-') {
      step.edits.push_back(edit);  // An edit would swallow the cut.
    } else {
      append_edit(step.edits, edit);
    }
  }

  [[nodiscard]] Change as_change() const {
    const Position begin = step.edits.front().begin;
    const Position end = step.edits.back().end;
    const Code after = edited(before, step.edits);
    return {begin, end, {after.begin() + begin, after.end() - (before.size() - end)}};
  }
};

struct Expectation {
  std::string_view line;
  Settings settings;
  Rewrite rewrite;
};

std::vector<Expectation> read_case(std::string_view text) {
  std::vector<Expectation> expectations;
  Settings settings;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    if (line.empty() || line[0] == '#') continue;
    Scanner in(line);
    if (std::string_view(" -+@>").find(line[0]) != std::string_view::npos) {
      expectations.at(expectations.size() - 1).rewrite.read(line, settings.environment);
    } else if (in.accept("checker") || in.accept("acceptor") || in.accept("then")) {
      expectations.push_back({line, settings});
    } else {
      settings.read(in);
    }
  }
  return expectations;
}

std::string outcome_of(const std::optional<Failure>& failure) {
  if (!failure) return "proves";
  if (std::holds_alternative<Refused>(*failure)) return "refuses: " + describe(*failure);
  return std::holds_alternative<Counterexample>(*failure) ? "refutes" : "times out";
}

/// Gives the code that is left.
Code meet(const Expectation& expectation, const Rewrite& rewrite, const Code& left) {
  SCOPED_TRACE(expectation.line);
  Scanner in(expectation.line);
  const Environment& environment = expectation.settings.environment;
  if (in.accept("then")) {
    EXPECT_EQ(to_text(rewrite.before, environment), to_text(left, environment));
  }
  VerdictCache cache;
  Solver solver(cache, kReplayEffort);
  FunctionHistory history(
      Proved(std::make_shared<TypedCode>(rewrite.before, std::make_shared<Environment>(environment))),
      expectation.settings.options);
  Step step = rewrite.step;
  step.name = expectation.settings.step_name;
  const std::string outcome = outcome_of(one_of<bool>(in, {{"acceptor", true}, {"checker", false}})
                                             ? StepAcceptor(history, solver).substitute("case", {rewrite.as_change()})
                                             : history.take(step, solver));
  if (in.accept("refuses \"")) {
    const std::string_view rest = in.rest();
    EXPECT_THAT(outcome,
                testing::AllOf(testing::StartsWith("refuses"), testing::HasSubstr(rest.substr(0, rest.find('"')))));
  } else {
    EXPECT_EQ(outcome, one_of<std::string>(in, {{"proves:", "proves"}, {"refutes:", "refutes"}}));
  }
  return history.view().code();
}

/// BPFTRIM_CASES names another folder, for trying a case out.
fs::path case_folder() {
  const char* named = std::getenv("BPFTRIM_CASES");
  return named != nullptr ? named : BPFTRIM_SOURCE_DIR "/test/engine/step/cases";
}

std::vector<std::string> case_names() {
  std::vector<std::string> names;
  for (const auto& entry : fs::directory_iterator(case_folder())) names.push_back(entry.path().stem());
  std::ranges::sort(names);
  return names;
}

using Case = testing::TestWithParam<std::string>;

TEST_P(Case, MeetsItsExpectations) {
  const std::string text = read_text_file(case_folder() / (GetParam() + ".txt"));
  const std::vector<Expectation> expectations = read_case(text);
  ASSERT_FALSE(expectations.empty());
  const Rewrite* rewrite = &expectations.front().rewrite;
  Code left;
  for (const Expectation& expectation : expectations) {
    if (!expectation.rewrite.before.empty()) rewrite = &expectation.rewrite;
    ASSERT_EQ(encoding_problem(rewrite->before), std::nullopt) << expectation.line;
    ASSERT_TRUE(!rewrite->step.edits.empty() || rewrite->step.move) << expectation.line;
    left = meet(expectation, *rewrite, left);
  }
}

INSTANTIATE_TEST_SUITE_P(Text, Case, testing::ValuesIn(case_names()), [](const auto& test) { return test.param; });

}  // namespace
}  // namespace bpftrim
