#include "formats/config/config.h"

#include <gmock/gmock.h>

#include "elf/toolchain.h"
#include "support/error.h"

namespace bpftrim {
namespace {

using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using Kind = Limit::Kind;

std::vector<std::string> kernel_names(const Config& config) {
  std::vector<std::string> names;
  for (const KernelSource& source : config.kernels) names.push_back(source.name);
  return names;
}

Config parsed(std::string_view text) {
  write_file(scratch_file("bpftrim.yml"), text);
  return read_config(scratch_file("bpftrim.yml"));
}

template <class Action>
std::string refusal_of(const Action& action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

TEST(Config, ReadsEverySection) {
  const Config config = parsed(R"(version: 1
kernels: [5.10, host, images/vmlinuz]
min-kernel: 5.10
allow: merge-shared
exclude: ["debug_*"]
resizable-maps: [flows]
budgets:
  - programs: xdp_*
    except: xdp_big
    kernels: 5.10
    instructions: [400, +5%]
    stack: {warn: 80%}
globals: {level: 1, mode: -2}
program-types: {"*": xdp}
configurations:
  ipv6:
    globals: {level: 0x10, enabled: true, address: {hex: "0a 00:00 01"}, name: {text: sh}}
    program-types: {tc_*: sched_cls}
    expected-failures:
      - {programs: big, kernels: 5.10, reason: too long}
)");
  EXPECT_THAT(kernel_names(config), ElementsAre("5.10", "host", scratch_file("images/vmlinuz").string()));
  EXPECT_EQ(config.min_kernel->text, "5.10");
  EXPECT_EQ(config.allow.at(0).text, "merge-shared");
  EXPECT_EQ(config.exclude.at(0).text, "debug_*");
  EXPECT_EQ(config.resizable_maps.at(0).text, "flows");

  ASSERT_EQ(config.budgets.size(), 3);
  EXPECT_EQ(config.budgets[1].limit, (Limit{Kind::GrowthPercent, 5}));
  EXPECT_FALSE(config.budgets[1].only_warns);
  const Budget& stack = config.budgets[2];
  EXPECT_TRUE(stack.metric == Metric::Stack && stack.only_warns);
  EXPECT_THAT(stack.scope.except, ElementsAre("xdp_big"));
  EXPECT_THAT(stack.scope.kernels, ElementsAre("5.10"));
  EXPECT_THAT(stack.scope.origin, EndsWith("bpftrim.yml:12"));

  ASSERT_EQ(config.setups.size(), 2);
  EXPECT_EQ(config.setups[0].setup.globals.at("level"), GlobalValue(std::uint64_t{1}));
  const LoadSetup ipv6{.globals = {{"level", std::uint64_t{16}},
                                   {"mode", std::int64_t{-2}},
                                   {"enabled", std::uint64_t{1}},
                                   {"address", Bytes{10, 0, 0, 1}},
                                   {"name", Bytes{'s', 'h'}}},
                       .types = {{"tc_*", "sched_cls"}, {"*", "xdp"}}};
  EXPECT_EQ(config.setups[1].setup, ipv6);
  EXPECT_THAT(config.expected_failures.at(0).scope.configurations, ElementsAre("ipv6"));
  EXPECT_EQ(config.expected_failures.at(0).reason, "too long");
}

TEST(Config, ReadsFilesAsPeopleSaveThem) {
  for (const std::string_view text : {
           "\xef\xbb\xbfversion: 1\r\nkernels: 5.10\r\nbudgets:\r\n  - instructions: 1,000\r\n",
           "version:\u00a01\nkernels: 5.10\nbudgets:\n\u00a0 instructions: 1\u00a0000\n",
           "---\nversion: '1'\nkernels:\n- \"5.10\"\nbudgets:\n  instructions: 1_000 # slots\n---\n",
           "{\n\t\"version\": 1,\n\t\"kernels\": [5.10],\n\t\"budgets\": [{\"instructions\":1000}]\n}",
       }) {
    const Config config = parsed(text);
    EXPECT_THAT(kernel_names(config), ElementsAre("5.10")) << text;
    EXPECT_EQ(config.budgets.at(0).limit, (Limit{Kind::Absolute, 1000})) << text;
  }
}

TEST(Config, NamesTheLineAndTheCauseOfAMistake) {
  for (const auto& [text, message] : std::initializer_list<std::pair<std::string, std::string>>{
           {"kernel: 6.1", R"(:2: unknown key "kernel"; did you mean "kernels"?)"},
           {"min_kernel: 6.1", R"(did you mean "min-kernel"?)"},
           {"budgets:\n- programs: a\n  instrutions: 4",
            R"(:4: unknown key "instrutions"; did you mean "instructions"?)"},
           {"budgets:\n- zzzzzzzzz: 4", "the nearest is"},
           {"budgets:\n- programs: a", ":3: this budget has no limit"},
           {"budgets:\n- stack:", R"(:3: "stack" has no value)"},
           {"budgets:\n- {programs: [], stack: 1}", "leave it out to mean all"},
           {"budgets:\n- stack: {warn: 1,000}", ":3: within braces a comma ends a value"},
           {"budgets:\n- stack: [1,500]", ":3: has two limits of one kind"},
           {"budgets:\n- {stack: 1, configurations: defualt}", R"(did you mean "default"?)"},
           {"budgets:\n- programs: *_in\n  stack: 1", ":3: a pattern that starts with * needs quotes"},
           {"budgets:\n\t- stack: 1", ":3: is indented with a tab"},
           {"kernels: [5.1]", ":2: the number 5.1 may once have been 5.10"},
           {"kernels: newest", ":2: newest: no such kernel"},
           {"kernels: [{a: 6.1, b: 6.12}]", "is one entry of a list"},
           {"kernels: [a=6.1, a=6.12]", "two kernels are called a"},
           {"budgets: {stack: 1, kernels: '>=six'}", R"(:2: ">=six" is no range of kernels)"},
           {"budgets: {stack: 1, kernels: 7.3..6.1}", "holds no kernel"},
           {"globals: {a: {}}", "these brackets give no value"},
           {"budgets: {instructions: +5% or 50}", "is no growth with a floor"},
           {"budgets: {instructions: +5% or +6%}", "is no growth with a floor"},
           {"budgets: {coverage: 90}", "is no share of a program"},
           {"budgets: {coverage: 101%}", "more than all of a program"},
           {"targets: {ext: 'a:b:c:d'}", "expected OBJECT:PROGRAM"},
           {"kernels: 5.10, 6.1", "in a file brackets"},
           {"kernels: [none, host]", "none cannot stand beside"},
           {"kernels: host\nkernels: 6.1", R"(:3: "kernels" is set twice)"},
           {"kernels: [host", "is not valid YAML or JSON"},
           {"exclude: &a [*a]", "an alias contains itself"},
           {"---\nkernels: host", ":3: a second document"},
           {"globals: {a: 010}", "octal or decimal"},
           {"globals: {a: 1.5}", "expected a whole number"},
           {"globals: {a: 0x10000000000000000}", "does not fit 64 bits"},
           {"globals: {a: {b: [1, x]}}", "a.b[1]"},
           {"globals: {a: {hex: abc}}", "pairs of hexadecimal digits"},
           {"program-types: {a: xpd}", R"(:2: unknown program type "xpd")"},
           {"stubs: {user_filter: 1}", ":2: a stub is given by its function's name alone"},
           {"stubs: user_filter, on_drop", "as in stubs: [user_filter, on_drop]"},
           {"expected-failures: {kernels: 5.10}", R"(needs "programs")"},
           {"configurations: {default: {}}", "give this one another name"},
       }) {
    EXPECT_THAT(refusal_of([text = text] { parsed("version: 1\n" + text); }), HasSubstr(message)) << text;
  }
}

TEST(Config, NeedsAVersionThatItKnows) {
  EXPECT_THAT(refusal_of([] { parsed(""); }), HasSubstr(R"(add "version: 1")"));
  EXPECT_THAT(refusal_of([] { parsed("version: 2\nnovelty: 1"); }), HasSubstr(":1: has format version 2"));
}

TEST(Config, IsFoundUnderEitherExtensionButNotBoth) {
  const std::filesystem::path folder = scratch_file("project");
  EXPECT_FALSE(find_config(folder));
  write_file(folder / "bpftrim.yaml", "version: 1");
  EXPECT_EQ(find_config(folder), folder / "bpftrim.yaml");
  write_file(folder / "bpftrim.yml", "version: 1");
  EXPECT_THROW(find_config(folder), InputError);
}

TEST(Limit, ReadsAsMeant) {
  for (const auto& [text, limit] : std::initializer_list<std::pair<std::string_view, Limit>>{
           {"0", {Kind::Absolute, 0}},
           {"1 000 000", {Kind::Absolute, 1e6}},
           {"1\u202f000", {Kind::Absolute, 1000}},
           {"1e6", {Kind::Absolute, 1e6}},
           {"400.0", {Kind::Absolute, 400}},
           {"50 %", {Kind::Share, 50}},
           {"+ 1,000", {Kind::Growth, 1000}},
           {"+2,5%", {Kind::GrowthPercent, 2.5}},
       }) {
    EXPECT_EQ(parse_limit(Metric::Instructions, text), limit) << text;
    EXPECT_EQ(parse_limit(Metric::Instructions, to_text(limit)), limit) << text;
  }
}

TEST(Limit, IsRefusedWhereItIsUnclear) {
  for (const std::string_view text : {"", "%", "-1", "1.000", "1,00", "0.8", "1,000%", "101%", "nan", "inf", "4k"})
    EXPECT_THROW(parse_limit(Metric::Stack, text), InputError) << text;
  EXPECT_THROW(parse_limit(Metric::JitBytes, "50%"), InputError);
}

TEST(BudgetFlag, TakesAPatternAndNamesItsMistakes) {
  const Budget budget = parse_budget_flag("a.o:xdp_*:jit-bytes=+8", true);
  EXPECT_THAT(budget.scope.programs, ElementsAre("a.o:xdp_*"));
  EXPECT_TRUE(budget.metric == Metric::JitBytes && budget.only_warns);
  EXPECT_THAT(refusal_of([] { parse_budget_flag("verified=1", false); }),
              HasSubstr(R"(--budget verified=1: unknown metric "verified"; did you mean "verified-instructions"?)"));
  EXPECT_THAT(refusal_of([] { parse_budget_flag("400", false); }), HasSubstr("expected METRIC=LIMIT"));
}

TEST(Config, ReadsWorkloadsAndTheirBudgets) {
  const Config config = parsed(R"(version: 1
budgets:
  - workloads: web*
    calls: [2.5, +0]
    time: {warn: 900 ns, fail: +5%}
workloads:
  web:
    objects: router.bpf.o
    programs: [entry]
    packets: traffic/web.pcap
    maps: {routes: routes.json}
    slots: jumps:3=ipv4
    warm-up: [syn.pcap, egress=out.pcap]
    arguments: {2: file}
    configuration: v6
  idle: {programs: "*"}
configurations: {v6: {globals: {ipv6: true}}}
)");
  const DeclaredWorkload& web = config.workloads.at(0);
  EXPECT_THAT(web.objects, ElementsAre("router.bpf.o"));
  EXPECT_EQ(web.packets, scratch_file("traffic/web.pcap"));
  EXPECT_THAT(web.maps, ElementsAre("routes=" + scratch_file("routes.json").string()));
  EXPECT_TRUE(web.slots == std::vector<FilledSlot>({{"jumps", 3, "ipv4"}}));
  EXPECT_THAT(web.warm_ups, ElementsAre(testing::FieldsAre("", scratch_file("syn.pcap")),
                                        testing::FieldsAre("egress", scratch_file("out.pcap"))));
  EXPECT_EQ(web.arguments.at(0).text, "2=file");
  EXPECT_EQ(web.configuration, "v6");
  EXPECT_EQ(config.workloads.at(1).configuration, "default");
  ASSERT_EQ(config.budgets.size(), 4);
  EXPECT_THAT(config.budgets[0].scope.workloads, ElementsAre("web*"));
  EXPECT_EQ(config.budgets[0].limit, (Limit{Kind::Absolute, 2.5}));
  EXPECT_EQ(config.budgets[2].limit, (Limit{Kind::Absolute, 900}));
}

TEST(Config, NamesTheMistakesInWorkloads) {
  const std::string web = "workloads: {web: {programs: a}}\n";
  const std::vector<std::pair<std::string, std::string>> cases{
      {"workloads: [{programs: a}]", "workloads have names"},
      {"workloads: {programs: a}", "belongs under the name of a workload"},
      {"workloads: {web: {packets: a.pcap}}", R"(needs the "programs")"},
      {"workloads: {web: {programs: []}}", R"("programs" has no value)"},
      {"workloads: {web: {programs: a, packet: a.pcap}}", R"(did you mean "packets"?)"},
      {"workloads: {web: {programs: a, slots: jumps}}", "expected MAP:INDEX=PROGRAM"},
      {"workloads: {web: {programs: a, configuration: v6}}", R"(unknown configuration "v6")"},
      {"budgets: {workloads: web, calls: 3}", "no workload is declared"},
      {web + "budgets: {workloads: wep, calls: 3}", R"(did you mean "web"?)"},
      {web + "budgets: {workloads: web, stack: 3}", "does not depend on a workload"},
      {"budgets: {time: 5%}", "growth is written with +"},
      {"budgets: {time: 2 us}", "is neither nanoseconds"}};
  for (const auto& item : cases)
    EXPECT_THAT(refusal_of([&] { parsed("version: 1\n" + item.first); }), HasSubstr(item.second));
}

}  // namespace
}  // namespace bpftrim
