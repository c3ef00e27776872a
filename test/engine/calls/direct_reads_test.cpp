// `--allow direct-reads`: its model beside real kernels, and its results beside their originals.

#include <bpf/libbpf.h>
#include <fmt/core.h>

#include "bpf/kernel_cast.h"
#include "cli/in_folder.h"
#include "formats/rewrites/rewrite_file.h"
#include "kernel/each_kernel.h"
#include "repair/beside.h"
#include "support/random.h"

namespace bpftrim {
namespace {

using testing::HasSubstr;

/// Null and just past it, a user's, not canonical, the hole below the kernel, the vsyscall page, and an error pointer.
constexpr auto kUnreadableAddresses = std::to_array<std::uint64_t>(
    {0, 8, 0x400000, 0x00007ffffffff000, 0xdead000000000100, 0xffff800000000000, 0xffffffffff600000, ~0ULL - 1});

TEST_P(EachKernel, ProtectedLoadsGiveWhatTheHelperReads) {
  enum Origin : std::uint8_t { kFromZero, kFromTask, kFromStack };
  std::vector<TestInput> inputs;
  for (const std::uint64_t address : kUnreadableAddresses) inputs.push_back(with_arguments(kFromZero, address));
  Random random(4);
  for (std::uint64_t i = 0; i < 100; ++i) {
    inputs.push_back(with_arguments(kFromZero, random.word()));
    inputs.push_back(with_arguments(kFromZero, random.word() | 0xffff800000000000));
    inputs.push_back(with_arguments(kFromTask, random.below(2048)));
    // The page below a stack is not mapped, so some of these words are readable in part.
    inputs.push_back(with_arguments(kFromStack, i % 20 - 10));
  }
  const Object object = fixture("../../calls/fixtures/kernel_words.bpf.c",
                                fmt::format("-w -DCAST_STRUCT={} -DTEST_ENUM={} -DTEST_ENUMERATOR={}", kCastStruct,
                                            kCastTestEnum, kCastTestEnumerator));
  const std::vector<TestOutput> outputs = kernel().test_run(object, index_of(object, "compare"), {}, inputs).outputs;
  if (GetParam() == "5.10" || GetParam() == "6.1") {
    EXPECT_EQ(outputs.at(0).result, UINT32_MAX);
    return;
  }
  constexpr std::uint32_t kAllWidths = 1 | 2 | 4 | 8;
  int with_bits = 0;
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const std::uint32_t found = outputs[i].result;
    EXPECT_EQ(found & kAllWidths, 0U) << "input " << i;
    EXPECT_EQ(found >> 8 & found >> 16, 0U) << "input " << i;
    EXPECT_TRUE(i >= kUnreadableAddresses.size() || found == kAllWidths << 8) << "input " << i;
    with_bits += found >> 16 == kAllWidths ? 1 : 0;
  }
  EXPECT_GT(with_bits, 5);
}

class DirectReads : public InFolder {
 protected:
  using Steps = std::map<std::string, std::set<std::string>>;

  void SetUp() override {
    InFolder::SetUp();
    if (const auto problem = host_kernel_problem()) GTEST_SKIP() << *problem;
  }

  static Object build(const std::string& flags = "") {
    const Object object = fixture("../../calls/fixtures/readers.bpf.c", "-mcpu=v3 -w " + flags);
    write_file("p.o", object.bytes());
    std::filesystem::remove("steps");
    return object;
  }

  /// The kinds of call step in each function.
  static Steps optimize(const std::string& flags) {
    engine("optimize p.o -o out.o --rewrites steps --goal latency --time 2 --kernel none" + flags);
    Steps steps;
    for (const GroupRecord& group : RewriteFile::parse(read_text_file("steps"), "steps").groups) {
      for (const StepRecord& step : group.steps) {
        if (is_call_step(step.name)) steps[step.function].insert(step.name.substr(kCallPrefix.size()));
      }
    }
    return steps;
  }

  static Object result() { return Object::parse(read_file("out.o"), "out.o"); }
  static bool result_names(std::string_view name) { return read_text_file("out.o").find(name) != std::string::npos; }

  static void expect_reproduced() {
    EXPECT_THAT(engine("verify p.o out.o --rewrites steps").out, HasSubstr("direct-reads"));
    engine("apply p.o -o again.o --rewrites steps");
    EXPECT_EQ(read_file("again.o"), read_file("out.o"));
    const std::unique_ptr<bpf_object, decltype(&bpf_object__close)> plain(bpf_object__open("out.o"), bpf_object__close);
    ASSERT_TRUE(plain);
    EXPECT_EQ(bpf_object__load(plain.get()), 0);
  }

  static void expect_alike(Kernel& kernel, const Object& original, const Steps& steps) {
    std::vector<TestInput> inputs;
    for (const std::uint64_t address : kUnreadableAddresses) inputs.push_back(with_arguments(address, 1));
    // The last runs, whose notes stay, are on the current task.
    inputs.insert(inputs.end(), {with_arguments(0, 0), with_arguments(0, 1)});
    const Object changed = result();
    for (const auto& [program, names] : steps) {
      SCOPED_TRACE(program + " on " + kernel.name());
      if (program.starts_with("in_")) {
        EXPECT_THAT(kernel.load(changed, {index_of(changed, program)}).at(0).reason, "");
        continue;
      }
      const TestRun expected = kernel.test_run(original, index_of(original, program), {}, inputs);
      EXPECT_TRUE(expected.outputs.back().result != 0 || !expected.maps.empty());
      EXPECT_TRUE(kernel.test_run(changed, index_of(changed, program), {}, inputs) == expected);
    }
  }
};

TEST_F(DirectReads, ReplaceReuseAndSinkReadsForNewKernels) {
  const Object original = build("-DWITH_KFUNC");
  const Steps expected{{"chain", {"load"}},
                       {"repeated", {"load", "reuse", "share-cast"}},
                       {"fields", {"load", "share-cast"}},
                       {"seldom_used", {"load", "sink"}},
                       {"to_global", {"load"}},
                       {"to_ring", {"load"}},
                       {"odd_buffer", {"load"}}};
  EXPECT_EQ(optimize(" --allow direct-reads --min-kernel 6.12"), expected);
  const Object changed = result();
  for (const auto& [program, names] : expected)
    EXPECT_THAT(function_named(changed, program).code, testing::Not(testing::Contains(make_helper_call(113))))
        << program;
  EXPECT_FALSE(result_names(kCastTestEnum));
  expect_reproduced();
  expect_alike(*open_kernel("host"), original, expected);
}

TEST_F(DirectReads, KeepTheHelperForOldKernels) {
  const Object original = build("-DWITH_TYPES");
  const Steps steps = optimize(" --allow direct-reads");
  EXPECT_EQ(steps.size(), 12U);
  EXPECT_TRUE(result_names(kCastTestEnum));
  expect_reproduced();
  EXPECT_EQ(optimize(" --allow direct-reads"), steps) << "a second run guards a fallback";
  expect_alike(*open_kernel("host"), original, steps);
  REQUIRE_TOOL(kQemu);
  for (const char* name : {"5.10", "6.1", "6.12"}) expect_alike(*open_kernel(name), original, steps);
}

TEST_F(DirectReads, AddNothingWithoutTheOptInOrBtfOrTheLicence) {
  for (const auto& [compiler_flags, flags] :
       {std::pair("", ""), std::pair("-DLICENCE='\"MIT\"'", " --allow direct-reads")}) {
    build(compiler_flags);
    EXPECT_THAT(optimize(flags), testing::IsEmpty());
    EXPECT_FALSE(result_names(kCastFunction));
  }
  const std::string source = R"(
    char LICENSE[] __attribute__((section("license"))) = "GPL";
    __attribute__((section("raw_tp"))) int reader(void** arguments) {
      int word;
      ((long (*)(void*, int, void*))113)(&word, 4, arguments[0]);
      return word;
    })";
  for (const bool has_btf : {true, false}) {
    std::filesystem::remove("steps");
    clang(source, "p.o", has_btf ? "-target bpf" : "-target bpf -g0");
    EXPECT_EQ(optimize(" --allow direct-reads").contains("reader"), has_btf);
    EXPECT_EQ(result_names(kCastFunction), has_btf);
    EXPECT_TRUE(open_kernel("host")->load(result(), {0}).at(0).loaded);
  }
}

}  // namespace
}  // namespace bpftrim
