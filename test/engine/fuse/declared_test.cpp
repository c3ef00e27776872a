// Declared fusions, and `apply` and `verify` on recorded ones.

#include <array>
#include <nlohmann/json.hpp>

#include "fuse/sources.h"
#include "support/command.h"

namespace bpftrim {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using Words = std::vector<std::string>;

const Words kInputs{"stages.o", "a.o", "b.o", "a.bpf", "b.bpf"};
const std::string kConfig = R"(version: 1
kernels: none
fuse:
  - {output: tail.o, tail-calls: stages.o, slots: "jumps:1=later"}
  - {output: chain.o, chain: [b.o, a.o], hook: xdp, same: trace}
  - {output: policy.bpf, seccomp: [a.bpf, b.bpf]}
)";

class RecordedFusions : public NeedsClang {
 protected:
  void SetUp() override {
    NeedsClang::SetUp();
    if (IsSkipped()) return;
    fs::create_directories(folder_);
    fs::current_path(folder_);
    compile("stages.o", "JUMPS(4); XDP(later) { STEP(1); return 1; } XDP(entry) { CALL(1); return 2; }");
    compile("a.o", "XDP(a) { STEP(1); return 2; }");
    compile("b.o", "XDP(b) { STEP(2); return 2; }");
    refuse_call("a.bpf", 39);
    refuse_call("b.bpf", 110);
    write_file("bpftrim.yml", kConfig);
  }
  void TearDown() override {
    fs::current_path(home_);
    fs::remove_all(folder_);
  }

  static void compile(const fs::path& path, const std::string& source) {
    write_file(path, from_c(source).object.bytes());
  }

  static void refuse_call(const fs::path& path, std::uint8_t call) {
    write_file(path, Bytes{0x20, 0, 0, 0, 0, 0, 0, 0, 0x15, 0, 0, 1, call, 0, 0,    0,
                           6,    0, 0, 0, 1, 0, 5, 0, 6,    0, 0, 0, 0,    0, 0xff, 0x7f});
  }

  static Finished run(const Words& words, int code = 0) {
    Finished finished = EngineProcess(words).wait();
    EXPECT_EQ(finished.code, code) << finished.out << finished.err;
    return finished;
  }

  static Finished replay(const std::string& command, Words words, const Words& rest, int code = 0) {
    words.insert(words.begin(), {command, "--rewrites", "steps"});
    words.insert(words.end(), rest.begin(), rest.end());
    return run(words, code);
  }

  static Finished fuse_all(const std::string& seconds = "0", int code = 0) {
    return run({"fuse", "-o", "out", "--rewrites", "steps", "--time", seconds, "--json"}, code);
  }

  static void edit(const fs::path& path, const std::string& old_text, const std::string& new_text) {
    std::string text = read_text_file(path);
    write_file(path, text.replace(text.find(old_text), old_text.size(), new_text));
  }

 private:
  fs::path home_ = fs::current_path();
  fs::path folder_ = fs::temp_directory_path() / ("bpftrim-declared-" + std::to_string(getpid()));
};

TEST_F(RecordedFusions, ApplyGivesTheSameBytesAndVerifyProvesThem) {
  const auto fusions = nlohmann::json::parse(fuse_all("2").out).at("fusions");
  EXPECT_EQ(fusions[0]["fixed_slots"][0]["program"], "later");
  EXPECT_EQ(fusions[1]["runs"][0]["members"], nlohmann::json({"b", "a"}));
  EXPECT_EQ(fusions[2]["files"], nlohmann::json({"out/policy.bpf"}));

  EXPECT_EQ(replay("apply", kInputs, {"-o", "again"}).err, "");
  EXPECT_EQ(std::distance(fs::directory_iterator("again"), {}), 3);
  for (const char* name : {"tail.o", "chain.o", "policy.bpf"})
    EXPECT_EQ(read_file(fs::path("again") / name), read_file(fs::path("out") / name)) << name;
  EXPECT_THAT(replay("verify", kInputs, {"out"}).out, HasSubstr("jumps:1 is fixed as later"));
  replay("verify", kInputs, {"out/chain.o"});
  replay("apply", {"a.o", "b.o"}, {"-o", "renamed.o"});
  EXPECT_EQ(read_file("renamed.o"), read_file("out/chain.o"));

  fs::copy_file("a.o", "out/chain.o", fs::copy_options::overwrite_existing);
  EXPECT_THAT(replay("verify", kInputs, {"out"}, 1).out, HasSubstr("lacks the function fused"));
}

TEST_F(RecordedFusions, ShareAFileWithTheStepsOfTheirInputs) {
  run({"fuse", "tail-calls", "stages.o", "--slot", "jumps:1=later", "-o", "out/tail.o", "--rewrites", "steps", "--time",
       "0"});
  run({"optimize", "stages.o", "-o", "out/", "--rewrites", "steps", "--time", "0"});
  replay("apply", {"stages.o"}, {"-o", "plain.o"});
  EXPECT_EQ(read_file("plain.o"), read_file("out/stages.o"));
  replay("apply", {"stages.o"}, {"-o", "tail.o"});
  EXPECT_EQ(read_file("tail.o"), read_file("out/tail.o"));
  EXPECT_NE(read_file("tail.o"), read_file("plain.o"));
  replay("verify", {"stages.o"}, {"out"});
}

TEST_F(RecordedFusions, AnExcludedProgramIsNotOptimizedUnderAnotherName) {
  write_file("bpftrim.yml", kConfig + "exclude: [a]\n");
  EXPECT_THAT(fuse_all("0", 2).err,
              HasSubstr("bpftrim.yml:5: a is excluded, but its code would be optimized in fused"));
  write_file("bpftrim.yml", kConfig + "exclude: [a, fused]\n");
  EXPECT_EQ(nlohmann::json::parse(fuse_all().out)["objects"][1]["programs"][0]["status"], "excluded");
}

TEST_F(RecordedFusions, ChangedInputsAreReportedAndFusedAnew) {
  fuse_all();
  compile("a.o", "XDP(a) { STEP(3); return 1; }");
  refuse_call("a.bpf", 40);
  EXPECT_THAT(replay("verify", kInputs, {"out/chain.o"}, 1).out, HasSubstr("a.o changed after the fusion"));
  EXPECT_THAT(replay("verify", kInputs, {"out/policy.bpf"}, 1).out, HasSubstr("a.bpf changed after the fusion"));
  const Finished applied = replay("apply", kInputs, {"-o", "again", "--json"});
  EXPECT_THAT(applied.err, HasSubstr("again/chain.o: is fused anew, since a.o changed"));
  EXPECT_EQ(nlohmann::json::parse(applied.out)["fusions"][0]["changed_inputs"], nlohmann::json({"a.o"}));
  run({"verify", "a.bpf", "b.bpf", "again/policy.bpf"});
  fuse_all();
  EXPECT_EQ(read_file("again/chain.o"), read_file("out/chain.o"));

  compile("stages.o", "XDP(entry) { return 2; }");
  EXPECT_THAT(replay("apply", kInputs, {"-o", "never"}, 2).err, HasSubstr("tail.o, of the changed stages.o"));
  EXPECT_FALSE(fs::exists("never"));
}

TEST_F(RecordedFusions, MissingInputsAreNamed) {
  fuse_all();
  EXPECT_THAT(replay("apply", {"a.o"}, {"-o", "chain.o"}, 2).err, HasSubstr("also needs b.o"));
  EXPECT_THAT(replay("apply", {"a.o", "stages.o"}, {"-o", "some"}).err, HasSubstr("also needs b.o, and is left out"));
  EXPECT_THAT(replay("apply", {"a.bpf"}, {"-o", "some"}, 2).err, HasSubstr("no fusion of these filters"));
}

TEST_F(RecordedFusions, AWrongFilterInTheFileIsNotProved) {
  run({"fuse", "seccomp", "a.bpf", "b.bpf", "-o", "policy.bpf", "--rewrites", "steps"});
  replay("verify", {"a.bpf", "b.bpf"}, {"policy.bpf"});
  edit("steps", "0x50001", "0x7fff0000");
  EXPECT_THAT(replay("apply", {"a.bpf", "b.bpf"}, {"-o", "again.bpf"}, 2).err, HasSubstr("is not proved"));
  replay("verify", {"a.bpf", "b.bpf"}, {"policy.bpf"}, 1);
}

TEST_F(RecordedFusions, CanBeHeldToTheConfiguration) {
  fuse_all();
  replay("verify", kInputs, {"out", "--declared-in", "bpftrim.yml"});
  EXPECT_THAT(replay("verify", kInputs, {"out", "--declared-in", "none"}, 1).out, HasSubstr("is not declared"));
  edit("bpftrim.yml", "[b.o, a.o]", "[a.o, b.o]");
  EXPECT_THAT(replay("apply", kInputs, {"-o", "again", "--declared-in", "bpftrim.yml"}, 2).err,
              HasSubstr("chain.o has other inputs or options than bpftrim.yml:5 declares"));
}

TEST_F(RecordedFusions, TakeUnfilledSlotsToBeEmptyOnlyAsDeclared) {
  write_file("bpftrim.yml",
             "version: 1\nkernels: none\nfuse: [{output: tail.o, tail-calls: stages.o, assume-empty-slots: true}]\n");
  const std::string config = read_text_file("bpftrim.yml");
  for (const auto& [index, code] : {std::pair("0", 0), std::pair("trace", 1)}) {
    compile("stages.o",
            std::string("XDP(a); JUMPS(4, a); XDP(a) { return 1; } XDP(entry) { CALL(") + index + "); return 2; }");
    write_file("bpftrim.yml", config);
    fuse_all();
    // A record without the line means the same.
    edit("steps", "  unfilled-slots empty\n", "");
    replay("verify", {"stages.o"}, {"out", "--declared-in", "bpftrim.yml"});
    edit("bpftrim.yml", "true", "false");
    replay("verify", {"stages.o"}, {"out", "--declared-in", "bpftrim.yml"}, code);
  }
}

TEST_F(RecordedFusions, OfAnOlderCheckerLapseIfTheirCallsMustStay) {
  compile("stages.o", R"(
    XDP(a); JUMPS(1, a);
    XDP(a) { return 1; }
    __noinline int hook(struct xdp_md* ctx) { CALL(0); return trace; }
    XDP(entry) { return hook(ctx); })");
  // A record of any kind gives the line with the digest of the input.
  run({"fuse", "chain", "--hook", "xdp", "stages.o:a", "stages.o:a", "-o", "x.o", "--rewrites", "steps", "--time",
       "0"});
  const std::string text = read_text_file("steps");
  const std::size_t from = text.find("  from ");
  const std::string source = text.substr(from, text.find('\n', from) - from);
  write_file("steps", "bpftrim-rewrites 2\nfusion tail-calls tail.o\n" + source + "\nend\n");
  EXPECT_THAT(replay("apply", {"stages.o"}, {"-o", "tail.o"}).err, HasSubstr("left as compiled"));
  EXPECT_EQ(read_file("tail.o"), read_file("stages.o"));
  edit("steps", "\nend", "\n  clear-spills\nend");
  EXPECT_THAT(replay("apply", {"stages.o"}, {"-o", "later.o"}).err, HasSubstr("left as compiled"));
  EXPECT_EQ(read_file("later.o"), read_file("stages.o"));
}

TEST_F(RecordedFusions, GoWhenTheyAreNoLongerDeclared) {
  run({"fuse", "seccomp", "a.bpf", "-o", "by-hand.bpf", "--rewrites", "steps"});
  fuse_all();
  write_file("bpftrim.yml", "version: 1\n");
  EXPECT_THAT(fuse_all().err, HasSubstr("chain.o is no longer declared"));
  EXPECT_THAT(read_text_file("steps"), testing::AllOf(HasSubstr("by-hand.bpf"), testing::Not(HasSubstr(".o"))));
  EXPECT_THAT(fuse_all("0", 2).err, HasSubstr("declares no fusion"));
}

TEST_F(RecordedFusions, ABadDeclarationNamesItsLineAndNothingIsWritten) {
  for (const auto& [old_text, new_text, cause] : std::vector<std::array<std::string, 3>>{
           {"=later", "=absent", "bpftrim.yml:4: "},
           {"b.o,", "absent.o,", "bpftrim.yml:5: absent.o"},
           {"chain.o", "a.o", "bpftrim.yml:5: the output has the name of the input a.o"}}) {
    write_file("bpftrim.yml", kConfig);
    edit("bpftrim.yml", old_text, new_text);
    EXPECT_THAT(fuse_all("0", 2).err, HasSubstr(cause));
    EXPECT_FALSE(fs::exists("out") || fs::exists("steps"));
  }
}

}  // namespace
}  // namespace bpftrim
