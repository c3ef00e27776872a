#include "support/command.h"

#include <nlohmann/json.hpp>

#include "seccomp/filters.h"

namespace bpftrim {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using Words = std::vector<std::string>;

class SeccompCommand : public testing::Test {
 protected:
  void SetUp() override {
    fs::create_directories(folder_);
    fs::current_path(folder_);
    save("a.bpf", refusing(39, {5}));
    save("b.bpf", refusing(110, {0x100000007}));
  }
  void TearDown() override {
    fs::current_path(home_);
    fs::remove_all(folder_);
  }

  static void save(const fs::path& path, const Filter& filter) { write_file(path, filter_bytes(filter)); }

  static Finished run(const Words& words, int code = 0) {
    Finished finished = EngineProcess(words).wait();
    EXPECT_EQ(finished.code, code) << finished.out << finished.err;
    return finished;
  }

  static Finished fuse(Words words, int code = 0) {
    words.insert(words.begin(), {"fuse", "seccomp"});
    return run(words, code);
  }

 private:
  fs::path home_ = fs::current_path();
  fs::path folder_ = fs::temp_directory_path() / ("bpftrim-seccomp-" + std::to_string(getpid()));
};

TEST_F(SeccompCommand, FusesToTheSameBytesWhichVerifyProves) {
  EXPECT_THAT(fuse({"a.bpf", "b.bpf", "-o", "out.bpf", "--report", "report.json"}).out, HasSubstr("Proved"));
  const auto report = nlohmann::json::parse(read_text_file("report.json"));
  EXPECT_EQ(report["version"], 1);
  EXPECT_EQ(report["before"]["filters"], 2);
  EXPECT_EQ(report["outputs"][0]["instructions"], fs::file_size("out.bpf") / 8);
  EXPECT_EQ(fuse({"a.bpf", "b.bpf", "-o", "again"}).err, "");
  EXPECT_EQ(read_file("again"), read_file("out.bpf"));
  EXPECT_THAT(run({"verify", "a.bpf", "b.bpf", "out.bpf"}).out, HasSubstr("proved: a.bpf and b.bpf -> out.bpf"));
  run({"verify", "again", "out.bpf"});
}

TEST_F(SeccompCommand, VerifyShowsTheCallThatDiffers) {
  EXPECT_EQ(run({"verify", "a.bpf", "b.bpf", "a.bpf"}, 1).out,
            "differs: getppid (110) on x86_64 with arg0 = 0x100000007 gets ERRNO 1 (0x00050001) from the originals, "
            "and ALLOW (0x7fff0000) from the result\n");
  const auto report = nlohmann::json::parse(run({"verify", "a.bpf", "b.bpf", "a.bpf", "--json"}, 1).out);
  EXPECT_EQ(report["call"]["nr"], 110);
  EXPECT_EQ(report["call"]["args"][0], "0x100000007");
}

TEST_F(SeccompCommand, FrequenciesReadTheSameHoweverTheyWereSaved) {
  save("all.bpf", container_filter());
  write_file("plain.txt", "personality 900\nclone 40\nnot_a_call 1\n");
  write_file("saved.txt", "\xef\xbb\xbfpersonality 900\r\nclone 40\r\n");
  fuse({"all.bpf", "-o", "none.bpf"});
  EXPECT_THAT(fuse({"all.bpf", "-o", "plain.bpf", "--frequencies", "plain.txt"}).err, HasSubstr("not_a_call"));
  fuse({"all.bpf", "-o", "all.bpf", "--frequencies", "saved.txt"});
  EXPECT_EQ(read_file("all.bpf"), read_file("plain.bpf"));
  EXPECT_NE(read_file("none.bpf"), read_file("plain.bpf"));
}

TEST_F(SeccompCommand, WritesPartsAndNoStaleWhole) {
  fuse({"a.bpf", "b.bpf", "-o", "out.bpf"});
  save("a.bpf", only_for(1, long_list(4, 2100, kErrno | 1)));
  save("b.bpf", only_for(2, long_list(4, 2100, kErrno | 2)));
  const Finished cut = fuse({"a.bpf", "b.bpf", "-o", "out.bpf"});
  EXPECT_THAT(cut.out, HasSubstr("cut here: with b.bpf, the filter would pass 4,096 instructions"));
  EXPECT_THAT(cut.err, HasSubstr("in this order: out.1.bpf out.2.bpf"));
  EXPECT_FALSE(fs::exists("out.bpf"));
  EXPECT_THAT(run({"verify", "a.bpf", "b.bpf", "out.bpf"}).out, HasSubstr("out.1.bpf and out.2.bpf"));
  fs::remove("out.2.bpf");
  run({"verify", "a.bpf", "b.bpf", "out.bpf"}, 1);
}

const std::string kCommandProfile = R"({"defaultAction": "SCMP_ACT_ERRNO", "syscalls": [
  {"names": ["getpid", "getppid", "sync", "seccomp", "prctl"], "action": "SCMP_ACT_ALLOW"},
  {"names": ["chroot"], "action": "SCMP_ACT_ALLOW", "includes": {"caps": ["CAP_SYS_CHROOT"]}}]})";

TEST_F(SeccompCommand, TakesProfilesBesideFilters) {
  write_file("p.json", kCommandProfile);
  const Finished fused = fuse({"p.json", "a.bpf", "-o", "out.bpf", "--caps", "docker"});
  EXPECT_THAT(fused.out, HasSubstr("p.json stands for the filter that runc makes of it with libseccomp 2."));
  EXPECT_EQ(fused.err, "");
  run({"verify", "p.json", "a.bpf", "out.bpf", "--caps", "SYS_CHROOT"});
  EXPECT_THAT(run({"verify", "p.json", "a.bpf", "out.bpf"}, 1).out, HasSubstr("differs: chroot"));
  write_file("config.json", R"({"linux": {"seccomp": {"defaultAction": "SCMP_ACT_ERRNO", "syscalls": [
    {"names": ["prctl", "sync", "getppid", "seccomp", "getpid"], "action": "SCMP_ACT_ALLOW"}]}}})");
  run({"verify", "p.json", "config.json"});
  run({"verify", "p.json", "config.json", "--caps", "all"}, 1);
  EXPECT_THAT(fuse({"p.json", "-o", "p.json"}, 2).err, HasSubstr("both an input and the result"));
  EXPECT_THAT(fuse({"a.bpf", "-o", "out.bpf", "--linux", "6.1"}, 2).err, HasSubstr("for JSON profiles"));
}

TEST_F(SeccompCommand, DeclaredProfilesAreAppliedAsDeclared) {
  const auto declare = [](const std::string& options) {
    write_file("bpftrim.yml", "version: 1\nfuse:\n  - {output: out.bpf, seccomp: [p.json, a.bpf], " + options + "}\n");
  };
  const Words verify{"verify", "p.json", "a.bpf", "made/", "--rewrites", "r", "--declared-in", "bpftrim.yml"};
  write_file("p.json", kCommandProfile);
  declare("caps: [SYS_CHROOT], runtime: crun, linux: 5.10");
  run({"fuse", "-o", "made", "--rewrites", "r"});
  EXPECT_THAT(read_text_file("r"), HasSubstr("  runtime crun\n  caps CAP_SYS_CHROOT\n  linux 5.10\n"));
  write_file("p.json", "\xef\xbb\xbf" + kCommandProfile + "\r\n");
  EXPECT_EQ(run({"apply", "p.json", "a.bpf", "--rewrites", "r", "-o", "again/"}).err, "");
  EXPECT_EQ(read_file("again/out.bpf"), read_file("made/out.bpf"));
  EXPECT_THAT(run(verify).out, HasSubstr("capabilities are CAP_SYS_CHROOT"));
  for (const char* options :
       {"caps: [], runtime: crun, linux: 5.10", "caps: SYS_CHROOT, runtime: crun, linux: 5.10, arch: aarch64"}) {
    declare(options);
    EXPECT_THAT(run(verify, 1).out, HasSubstr("other inputs or options"));
  }
}

TEST_F(SeccompCommand, ApplyLeavesOutTheCallsThatTheRecordingLibseccompLacked) {
  const auto replaced = [](std::string text, const std::string& from, const std::string& to) {
    return text.replace(text.find(from), from.size(), to);
  };
  const auto source_line = [](const std::string& text) { return text.substr(text.find("  from "), 40); };
  write_file("p.json", kCommandProfile);
  fuse({"p.json", "-o", "out.bpf", "--rewrites", "new"});
  write_file("p.json", replaced(kCommandProfile, "sync", "unheard_of"));
  fuse({"p.json", "-o", "out.bpf", "--rewrites", "old"});
  // This is what a libseccomp would have recorded that does not know sync.
  write_file("p.json", kCommandProfile);
  const std::string old = read_text_file("old");
  const std::string record = replaced(old, source_line(old), source_line(read_text_file("new")));
  write_file("old", replaced(record, "unheard_of", "sync"));
  EXPECT_EQ(run({"apply", "p.json", "--rewrites", "old", "-o", "again.bpf"}).err, "");
  EXPECT_EQ(read_file("again.bpf"), read_file("out.bpf"));
  EXPECT_THAT(run({"verify", "p.json", "out.bpf", "--rewrites", "old"}).out, HasSubstr("are left out: sync"));
  write_file("old", record);
  EXPECT_THAT(run({"apply", "p.json", "--rewrites", "old", "-o", "x.bpf"}, 3).err, HasSubstr("with libseccomp"));
}

TEST_F(SeccompCommand, BadInputGetsItsReasonAndNoOutput) {
  save("loose.bpf", {load_word(0)});
  save("notify.bpf", on_call(41, SECCOMP_RET_USER_NOTIF));
  write_file("hot.txt", "read 5\n");
  const std::vector<std::pair<Words, std::string>> cases{
      {{"a.bpf", "loose.bpf", "-o", "out.bpf"}, "loose.bpf: the kernel would refuse this filter"},
      {{"a.bpf", "notify.bpf", "-o", "out.bpf"}, "notification listener"},
      {{"a.bpf", "missing.bpf", "-o", "out.bpf"}, "missing.bpf: cannot be read"},
      {{"a.bpf", "-o", "out.bpf", "--frequencies", "b.bpf"}, "b.bpf:1:"},
      {{"a.bpf", "-o", "out.bpf", "--arch", "vax"}, "\"vax\" is not one of the architectures"},
      {{"a.bpf", "-o", "out.bpf", "--report", "out.bpf"}, "cannot be both"},
      {{"a.bpf", "-o", "hot.txt", "--frequencies", "hot.txt"}, "cannot be both"},
      {{"a.bpf", "b.bpf", "-o", "a.bpf"}, "cannot be both"},
      {{"a.bpf", "-o", "out.bpf/"}, "must name a file"}};
  const Bytes first = read_file("a.bpf");
  for (const auto& [words, reason] : cases) {
    EXPECT_THAT(fuse(words, 2).err, HasSubstr(reason));
    EXPECT_FALSE(fs::exists("out.bpf"));
    EXPECT_EQ(read_file("a.bpf"), first);
  }
  EXPECT_THAT(run({"verify", "a.bpf", "loose.bpf"}, 2).err, HasSubstr("would refuse"));
}

}  // namespace
}  // namespace bpftrim
