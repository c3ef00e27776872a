// The command line as users meet it, on the examples.

#include <gmock/gmock.h>
#include <pty.h>

#include <csignal>
#include <deque>
#include <nlohmann/json.hpp>

#include "elf/object.h"
#include "formats/rewrites/rewrite_file.h"
#include "kernel/kernel.h"
#include "support/command.h"

namespace bpftrim {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using Words = std::vector<std::string>;

std::string example(const std::string& name) { return BPFTRIM_BINARY_DIR "/examples/" + name + ".bpf.o"; }

Finished run(const Words& words) { return EngineProcess(words).wait(); }

class Commands : public testing::Test {
 protected:
  void SetUp() override { fs::create_directories(folder_); }
  void TearDown() override { fs::remove_all(folder_); }

  [[nodiscard]] std::string path(const std::string& name) const { return folder_ / name; }

  // Without a kernel, into out.o and steps.
  [[nodiscard]] json optimize(const std::string& input, const Words& more = {}) const {
    Words words{"optimize", input, "--kernel", "none", "--json", "--rewrites", path("steps")};
    if (std::ranges::count(more, "-o") == 0) words.insert(words.end(), {"-o", path("out.o")});
    if (std::ranges::count(more, "--time") == 0) words.insert(words.end(), {"--time", "1"});
    words.insert(words.end(), more.begin(), more.end());
    const Finished finished = run(words);
    EXPECT_EQ(finished.code, 0) << finished.err;
    return json::parse(finished.out);
  }

  void edit_steps(const std::string& old, const std::string& replacement) const {
    std::string text = read_text_file(path("steps"));
    ASSERT_THAT(text, HasSubstr(old));
    write_file(path("steps"), text.replace(text.find(old), old.size(), replacement));
  }

  void expect_bad_input(const Words& words, const std::string& name, const std::string& cause) const {
    const Finished finished = run(words);
    EXPECT_EQ(finished.code, 2);
    EXPECT_THAT(finished.err, AllOf(HasSubstr(name), HasSubstr(cause)));
    EXPECT_EQ(std::ranges::count(finished.err, '\n'), 1) << finished.err;
    EXPECT_EQ(finished.out, "");
    EXPECT_FALSE(fs::exists(path("never.o")));
  }

 private:
  fs::path folder_ = fs::temp_directory_path() / ("bpftrim-cli-" + std::to_string(getpid()));
};

TEST_F(Commands, OptimizeShrinksAndApplyAndVerifyAgree) {
  for (const std::string name : {"firewall", "tracer"}) {
    const json report = optimize(example(name));
    EXPECT_EQ(report["version"], 1);
    EXPECT_LT(report["totals"]["slots_after"], report["totals"]["slots_before"]);
    int slots = 0;
    const Object result = Object::parse(read_file(path("out.o")), "out.o");
    for (const Function& function : result.functions()) slots += function.slots;
    EXPECT_EQ(report["totals"]["slots_after"], slots);
    EXPECT_EQ(report["search"]["course"].front()["slots"], report["totals"]["slots_before"]);
    EXPECT_EQ(report["search"]["course"].back()["slots"], slots);

    EXPECT_EQ(run({"apply", example(name), "--rewrites", path("steps"), "-o", path("again.o")}).code, 0);
    EXPECT_EQ(read_file(path("again.o")), read_file(path("out.o")));
    const Finished verified = run({"verify", example(name), path("out.o"), "--rewrites", path("steps")});
    EXPECT_EQ(verified.code, 0);
    EXPECT_THAT(verified.out, AllOf(HasSubstr("proved"), HasSubstr("Assumed")));
  }
  EXPECT_THAT(read_text_file(path("steps")), AllOf(HasSubstr("object firewall.bpf.o"), HasSubstr("# tracer.bpf.c:")));
}

TEST_F(Commands, ARunWithTheSameTimeGoesOnWithTheSearch) {
  const auto effort_after_a_run = [&] {
    std::ignore = optimize(example("router"));
    return RewriteFile::read(path("steps")).groups.at(0).effort;
  };
  // On a busy machine, a second may not suffice to come any further.
  const SearchEffort first = effort_after_a_run();
  ASSERT_FALSE(first.has_converged());
  SearchEffort later = first;
  for (int run = 0; run < 10 && later == first; ++run) later = effort_after_a_run();
  EXPECT_GT(later, first);
}

TEST_F(Commands, TheMergingJobGoesOnWithoutALostOrDamagedShard) {
  const json shard = optimize(example("tracer"), {"--shard", "1/2"});
  const std::string text = read_text_file(path("steps"));
  fs::rename(path("steps"), path("first"));
  write_file(path("short"), text.substr(0, text.size() / 2));
  const json merged =
      optimize(example("tracer"), {"--time", "0", "--reuse", path("lost"), path("short"), path("first")});
  EXPECT_THAT(merged["warnings"].get<Words>(), testing::ElementsAre(HasSubstr("lost"), HasSubstr("short:")));
  EXPECT_LT(merged["totals"]["slots_after"], merged["totals"]["slots_before"]);
  EXPECT_EQ(merged["totals"], shard["totals"]);
  EXPECT_LT(shard["search"]["functions"], merged["search"]["functions"]);
  EXPECT_EQ(merged["search"]["functions_visited"], shard["search"]["functions"]);
}

TEST_F(Commands, WhereNothingChangesTheOutputIsTheInput) {
  for (const Words& flags : {Words{"--time", "0"}, Words{"--exclude", "xdp*"}}) {
    std::ignore = optimize(example("router"), flags);
    EXPECT_EQ(read_file(path("out.o")), read_file(example("router")));
  }
}

TEST_F(Commands, TheOutputMayBeTheInput) {
  fs::copy_file(example("router"), path("router.bpf.o"));
  for (int pass = 0; pass < 2; ++pass) std::ignore = optimize(path("router.bpf.o"), {"-o", path("router.bpf.o")});
  EXPECT_NE(read_file(path("router.bpf.o")), read_file(example("router")));
  EXPECT_EQ(run({"apply", example("router"), "--rewrites", path("steps"), "-o", path("again.o")}).err, "")
      << "the steps from the compiled object are kept";
}

TEST_F(Commands, ApplyLeavesChangedCodeAsCompiledAndSaysSo) {
  std::ignore = optimize(example("router"));
  const Finished finished = run({"apply", example("firewall"), "--rewrites", path("steps"), "-o", path("again.o")});
  EXPECT_EQ(finished.code, 0);
  EXPECT_THAT(finished.err, HasSubstr("left as compiled"));
  EXPECT_EQ(read_file(path("again.o")), read_file(example("firewall")));
}

TEST_F(Commands, ARewriteFileFromWindowsReadsTheSame) {
  std::ignore = optimize(example("router"));
  std::string text = "\xef\xbb\xbf";
  for (const char c : read_text_file(path("steps"))) text += c == '\n' ? " \r\n" : std::string(1, c);
  write_file(path("steps"), text);
  EXPECT_EQ(run({"verify", example("router"), path("out.o"), "--rewrites", path("steps")}).code, 0);
}

TEST_F(Commands, AnEmptyRewriteFileHasNoSteps) {
  for (const std::string text : {"", " \n\n", "\xef\xbb\xbf", "\xef\xbb\xbf\r\n", "\xff\xfe", "# later\r\n"}) {
    write_file(path("steps"), text);
    const Finished finished = run({"apply", example("router"), "--rewrites", path("steps"), "-o", path("again.o")});
    EXPECT_EQ(finished.code, 0) << finished.err;
    EXPECT_THAT(finished.err, HasSubstr("left as compiled"));
    EXPECT_EQ(read_file(path("again.o")), read_file(example("router")));
    std::ignore = optimize(example("router"), {"--time", "0"});
  }
}

TEST_F(Commands, RunsAtOnceKeepEachOthersRecordsAndLeaveNoLockFile) {
  const Words common{"--kernel", "none", "--time", "0.3", "--jobs", "1", "--rewrites", path("shared/steps")};
  const std::vector<Words> commands{
      {"optimize", example("router"), "-o", path("router.o")},
      {"optimize", example("tracer"), "-o", path("tracer.o")},
      {"fuse", "chain", example("fuse/meter"), example("fuse/blocklist"), "--hook", "xdp", "-o", path("a/fused.o")},
      {"fuse", "tail-calls", example("fuse/stages"), "-o", path("b/fused.o")}};
  std::deque<EngineProcess> processes;
  for (Words words : commands) {
    words.insert(words.end(), common.begin(), common.end());
    processes.emplace_back(words);
  }
  for (const EngineProcess& process : processes) {
    const Finished finished = process.wait();
    EXPECT_EQ(finished.code, 0) << finished.err;
  }
  for (Words files : {Words{example("router"), path("router.o")},
                      {example("tracer"), path("tracer.o")},
                      {example("fuse/meter"), example("fuse/blocklist"), path("a/fused.o")},
                      {example("fuse/stages"), path("b/fused.o")}}) {
    files.insert(files.begin(), {"verify", "--rewrites", path("shared/steps")});
    const Finished verified = run(files);
    EXPECT_EQ(verified.code, 0) << verified.out;
    EXPECT_EQ(verified.err, "");
  }
  EXPECT_EQ(std::distance(fs::directory_iterator(path("shared")), {}), 1);
}

TEST_F(Commands, ARefusedStepOfAnOlderFileOnlyWarnsAndIsNotCalledProved) {
  std::ignore = optimize(example("router"));
  edit_steps("\n+ ", "\n+ r6 = 1\n+ r7 = 1\n+ r8 = 1\n+ r9 = 1\n+ ");
  edit_steps("checker 2", "checker 1");
  const Finished applied =
      run({"apply", example("router"), "--rewrites", path("steps"), "-o", path("again.o"), "--json"});
  EXPECT_EQ(applied.code, 0);
  EXPECT_THAT(applied.err, AllOf(HasSubstr("is not proved"), HasSubstr("left out")));
  EXPECT_EQ(json::parse(applied.out)["objects"][0]["refused_groups"][0]["name"], "router");
  EXPECT_EQ(read_file(path("again.o")), read_file(example("router")));
  EXPECT_EQ(run({"verify", example("router"), path("again.o"), "--rewrites", path("steps")}).code, 0);
  const Finished verified = run({"verify", example("router"), path("out.o"), "--rewrites", path("steps")});
  EXPECT_EQ(verified.code, 1);
  EXPECT_THAT(verified.out, HasSubstr("is not proved"));
}

TEST_F(Commands, VerifyNeedsNoSteps) {
  static_cast<void>(optimize(example("tracer")));
  EXPECT_EQ(run({"verify", example("tracer"), path("out.o"), "--time", "600"}).code, 0);
  EXPECT_EQ(run({"verify", example("tracer"), path("out.o"), "--time", "0"}).code, 3);
  const Finished others = run({"verify", example("firewall"), example("router"), "--json"});
  EXPECT_EQ(others.code, 1);
  EXPECT_EQ(json::parse(others.out)["objects"][0]["programs"][0]["reason"], "it is only in the old object");
}

TEST_F(Commands, VerifyTellsOtherObjectsAndWrongSteps) {
  std::ignore = optimize(example("firewall"));
  EXPECT_EQ(run({"verify", example("firewall"), example("firewall"), "--rewrites", path("steps")}).code, 1);

  edit_steps("\n+ ", "\n+ r6 = 1\n+ r7 = 1\n+ r8 = 1\n+ r9 = 1\n+ ");
  const Finished finished = run({"verify", example("firewall"), path("out.o"), "--rewrites", path("steps")});
  EXPECT_EQ(finished.code, 1);
  EXPECT_THAT(finished.out, HasSubstr("is not proved"));
  expect_bad_input({"apply", example("firewall"), "--rewrites", path("steps"), "-o", path("never.o")},
                   "steps:", "is not proved");
}

TEST_F(Commands, ADamagedRewriteFileIsRefusedAndKept) {
  std::ignore = optimize(example("firewall"));
  edit_steps("\nend\n", "");
  const Bytes damaged = read_file(path("steps"));
  for (const std::string command : {"apply", "optimize"}) {
    expect_bad_input({command, example("firewall"), "--rewrites", path("steps"), "-o", path("never.o")},
                     "steps:", "cut short");
  }
  EXPECT_EQ(read_file(path("steps")), damaged);
}

TEST_F(Commands, ABadObjectGetsOneLineAndNoOutput) {
  const Bytes good = read_file(example("router"));
  Bytes big_endian = good;
  big_endian[5] = 2;
  std::swap(big_endian[18], big_endian[19]);
  write_file(path("empty.o"), "");
  write_file(path("short.o"), ByteView(good).first(good.size() / 2));
  write_file(path("text.o"), "int main() { return 0; }\n");
  write_file(path("big.o"), big_endian);
  const std::map<std::string, std::string> causes{
      {path("missing.o"), "No such file"}, {path("empty.o"), "empty"},
      {path("short.o"), "truncated"},      {path("text.o"), "ELF"},
      {path("big.o"), "big-endian"},       {BPFTRIM_BINARY_DIR "/bpftrim", "BPF"}};
  for (const auto& [file, cause] : causes) {
    expect_bad_input({"stats", file, "--kernel", "none"}, file, cause);
    // Beside another object, a file for another target is skipped.
    if (cause == "big-endian" || cause == "BPF") continue;
    expect_bad_input({"optimize", example("router"), file, "-o", path("never.o"), "--kernel", "none"}, file, cause);
  }
}

TEST_F(Commands, ABadFlagIsNamed) {
  const std::vector<std::tuple<std::string, std::string, std::string>> cases{
      {"--time", "soon", "seconds"},         {"--isa", "v9", "v1, v2"},        {"--isa", "v4", "--min-kernel 6.6"},
      {"--allow", "all", "atomic-add"},      {"--min-kernel", "five", "5.10"}, {"--exclude", "nothing", "matches"},
      {"--resizable-map", "nothing", "map"}, {"--goal", "fame", "latency"},    {"--shard", "0/2", "from 1 to N"}};
  for (const auto& [flag, value, cause] : cases)
    expect_bad_input({"optimize", example("router"), "-o", path("never.o"), flag, value}, flag, cause);
  expect_bad_input({"optimize", example("router"), "-o", path("never.o"), "--report", example("router")},
                   example("router"), "both");
}

TEST_F(Commands, AProgramThatIsLoadedWithAnotherContextIsExcluded) {
  for (const auto& [type, status] : {std::pair("sched_cls", "excluded"), std::pair("xdp", "optimized")}) {
    write_file(path("bpftrim.yml"),
               std::string("version: 1\nconfigurations:\n  other:\n    program-types:\n      xdp: ") + type + "\n");
    EXPECT_EQ(optimize(example("router"), {"--config", path("bpftrim.yml")})["objects"][0]["programs"][0]["status"],
              status);
  }
}

TEST_F(Commands, AnInterruptKeepsTheBestProvedResult) {
  int keyboard = -1;
  int screen = -1;
  ASSERT_EQ(openpty(&keyboard, &screen, nullptr, nullptr, nullptr), 0);
  const Descriptor ours(keyboard);
  const EngineProcess command({"optimize", example("balancer"), "-o", path("out.o"), "--rewrites", path("steps"),
                               "--time", "600", "--kernel", "none", "--json"},
                              Descriptor(screen).get());

  // The progress line shows when there is something to keep.
  const auto shows_gain = [](const std::string& line) {
    int before = 0;
    int now = 0;
    return line.ends_with("slots") && std::sscanf(line.c_str(), "%*s of 600 s, %d -> %d", &before, &now) == 2 &&
           now < before;
  };
  std::string line;
  for (char c = 0; !shows_gain(line) && read(ours.get(), &c, 1) == 1;) line = c == '\r' ? "" : line + c;
  ASSERT_TRUE(shows_gain(line));
  kill(command.pid(), SIGINT);
  const Finished finished = command.wait();
  ASSERT_EQ(finished.code, 0);
  const json report = json::parse(finished.out);
  EXPECT_EQ(report["interrupted"], true);
  EXPECT_LT(report["totals"]["slots_after"], report["totals"]["slots_before"]);
  EXPECT_EQ(run({"verify", example("balancer"), path("out.o"), "--rewrites", path("steps")}).code, 0);
  EXPECT_THAT(read_text_file(path("steps")), Not(HasSubstr("600000 ms")));
}

TEST_F(Commands, TheGoalOfLatencyReportsMeasuredOrEstimatedTimes) {
  const json estimated = optimize(example("firewall"), {"--goal", "latency"})["objects"][0]["latency"][0];
  EXPECT_EQ(estimated["verdict"], "estimate");
  EXPECT_LT(estimated["nanoseconds_after"], estimated["nanoseconds_before"]);
  if (const auto problem = host_kernel_problem()) GTEST_SKIP() << *problem;
  const Finished finished = run({"optimize", example("firewall"), "-o", path("out.o"), "--goal", "latency", "--time",
                                 "1", "--kernel", "host", "--json"});
  ASSERT_EQ(finished.code, 0) << finished.err;
  const json object = json::parse(finished.out)["objects"][0];
  // The kernel may have found the compiled code faster, and then there is no change to time.
  EXPECT_EQ(object["latency"].size(), object["programs"][0]["steps"] > 0 ? 1U : 0U);
  for (const json& timing : object["latency"]) EXPECT_EQ(timing["measured"], true);
}

}  // namespace
}  // namespace bpftrim
