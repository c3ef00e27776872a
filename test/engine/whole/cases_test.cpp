#include <fmt/core.h>
#include <gmock/gmock.h>

#include <sstream>

#include "elf/link/linking.h"
#include "elf/toolchain.h"
#include "proof/whole/equivalence.h"

// A case opens with "== title: verdict", and perhaps ": words" that the reason or the input must hold. C follows, in
// which a line that starts with "-" is only in the old program, and one with "+" only in the new. A line "&&" starts
// another file, which is linked to the first.

namespace bpftrim {
namespace {

constexpr const char* kCases = BPFTRIM_SOURCE_DIR "/test/engine/whole/cases/";

struct PairCase {
  std::string title;
  std::string verdict;
  std::string words;
  std::string before;
  std::string after;
};

std::vector<PairCase> read_cases(const std::string& file) {
  std::vector<PairCase> cases;
  std::istringstream text(read_text_file(kCases + file + ".txt"));
  for (std::string line; std::getline(text, line);) {
    if (line.starts_with("== ")) {
      PairCase& next = cases.emplace_back();
      std::istringstream heading(line.substr(3));
      std::getline(heading, next.title, ':');
      std::getline(heading >> std::ws, next.verdict, ':');
      std::getline(heading >> std::ws, next.words);
      continue;
    }
    const bool is_marked = line.starts_with('-') || line.starts_with('+');
    if (!line.starts_with('+')) cases.back().before += line.substr(is_marked ? 1 : 0) + '\n';
    if (!line.starts_with('-')) cases.back().after += line.substr(is_marked ? 1 : 0) + '\n';
  }
  return cases;
}

Object built(const std::string& command) {
  const std::string output = scratch_file("pair.o");
  run(fmt::format("{} -o '{}'", command, output));
  return Object::parse(read_file(output), "pair.o");
}

Object built_case(const std::string& source, const std::string& compiler) {
  const std::string path = scratch_file("pair.c");
  write_file(path, fmt::format("#include \"{}prelude.h\"\n{}", kCases, source));
  return built(fmt::format("{} -w -c '{}'", compiler, path));
}

Object linked_case(const std::string& source, const std::string& compiler) {
  constexpr std::string_view kSeparator = "\n&&\n";
  const std::size_t cut = source.find(kSeparator);
  if (cut == std::string::npos) return built_case(source, compiler);
  const Object first = built_case(source.substr(0, cut), compiler);
  const Object second = built_case(source.substr(cut + kSeparator.size()), compiler);
  return Object::parse(run_static_linker({{"first.o", first.bytes()}, {"second.o", second.bytes()}}), "linked.o");
}

std::string clang(const std::string& flags) { return fmt::format("{} -target bpf -g {}", kClang, flags); }

std::string told(const ObjectVerdict& verdict) {
  std::string text = verdict.reason + '\n';
  for (const ProgramVerdict& program : verdict.programs) {
    for (const InputPart& part : program.input) text += fmt::format("{} = {}\n", part.name, part.value);
  }
  return text;
}

ObjectVerdict compare(const Object& before, const Object& after, bool allows_atomic_add = false) {
  return compare_objects({{before, after}}, {.seconds = 600, .allows_atomic_add = allows_atomic_add}).front();
}

class Pairs : public testing::TestWithParam<const char*> {};

TEST_P(Pairs, GetTheirVerdicts) {
  REQUIRE_TOOL(kClang);
  const std::vector<PairCase> cases = read_cases(GetParam());
  ASSERT_FALSE(cases.empty());
  for (const PairCase& pair : cases) {
    SCOPED_TRACE(pair.title);
    const ObjectVerdict verdict =
        compare(linked_case(pair.before, clang("-O2 -mcpu=v2")), linked_case(pair.after, clang("-O2 -mcpu=v2")),
                pair.title.ends_with("--allow atomic-add"));
    EXPECT_EQ(name_of(verdict.verdict), pair.verdict) << told(verdict);
    EXPECT_THAT(told(verdict), testing::HasSubstr(pair.words));
  }
}

INSTANTIATE_TEST_SUITE_P(Files, Pairs,
                         testing::Values("control", "maps", "helpers", "objects", "declarations", "kernel", "loaders",
                                         "surroundings"));

class Compilers : public testing::TestWithParam<const char*> {
 protected:
  static Object example(const std::string& compiler) {
    return built(fmt::format("{} -idirafter /usr/include/" BPFTRIM_MULTIARCH " -c '" BPFTRIM_SOURCE_DIR
                             "/examples/{}.bpf.c'",
                             compiler, GetParam()));
  }

  static void expect_proved_against(const std::string& compiler) {
    const ObjectVerdict verdict = compare(example(clang("-O2 -mcpu=v3")), example(compiler));
    EXPECT_EQ(verdict.verdict, Outcome::Proved) << told(verdict);
    EXPECT_NE(verdict.programs.at(0).reason, "identical code");
  }
};

TEST_P(Compilers, AgreeAtAnotherLevel) {
  REQUIRE_TOOL(kClang);
  expect_proved_against(clang("-O1 -mcpu=v1"));
}

TEST_P(Compilers, AgreeWithAnOlderRelease) {
  REQUIRE_TOOL(kClang);
  REQUIRE_TOOL("clang-14");
  expect_proved_against("clang-14 -target bpf -g -O2 -mcpu=v2");
}

INSTANTIATE_TEST_SUITE_P(Examples, Compilers, testing::Values("balancer", "router", "tracer"));

TEST(Comparison, ProvesStringsAndMagicNumbersThatAreCutUpInAnotherWay) {
  REQUIRE_TOOL(kClang);
  const std::string source = R"(XDP { char text[] = "queue is set %d"; print(text, sizeof text, ctx->queue);
                                      return ctx->ifindex == 0xdeadbeef; })";
  const ObjectVerdict verdict =
      compare(built_case(source, clang("-O1 -mcpu=v1")), built_case(source, clang("-O2 -mcpu=v4")));
  EXPECT_EQ(verdict.verdict, Outcome::Proved) << told(verdict);
}

TEST(Comparison, TellsABuildWithBtfFromOneWithout) {
  REQUIRE_TOOL(kClang);
  const std::string source = "u32 limit = 5; XDP { return limit; }";
  const Object described = built_case(source, clang("-O2"));
  const Object bare = built_case(source, clang("-O2 -g0"));
  EXPECT_THAT(compare(described, bare).differences, testing::Contains("section .BTF is only in the old object"));
  EXPECT_EQ(compare(bare, described).verdict, Outcome::Differs);
}

template <Outcome Claimed>
concept AnyoneMayClaim = requires { typename std::bool_constant<(CheckedOutcome(Claimed), true)>; };

TEST(Comparison, AloneCanSayProved) {
  static_assert(AnyoneMayClaim<Outcome::Differs> && !AnyoneMayClaim<Outcome::Proved>);
  EXPECT_EQ(ProgramVerdict().verdict, Outcome::Undecided);
  EXPECT_EQ(ObjectVerdict().verdict, Outcome::Undecided);
}

TEST(Comparison, IsUndecidedWithoutTime) {
  REQUIRE_TOOL(kClang);
  const Build before = Build::of(built_case("XDP { return ctx->queue; }", clang("-O2 -mcpu=v1")));
  const Build after = Build::of(built_case("XDP { return ctx->queue; }", clang("-O0")));
  std::stop_source time;
  time.request_stop();
  EXPECT_EQ(compare_programs({&before, &after}).verdict, Outcome::Proved);
  EXPECT_EQ(compare_programs({&before, &after}, false, time.get_token()).verdict, Outcome::Undecided);
  EXPECT_EQ(compare_programs({&before, &before}, false, time.get_token()).reason, "identical code");
}

}  // namespace
}  // namespace bpftrim
