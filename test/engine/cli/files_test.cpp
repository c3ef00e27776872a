// Files as people have them: whatever a pattern matches, a checkout leaves or a merge makes.

#include <nlohmann/json.hpp>

#include "cli/in_folder.h"
#include "support/text.h"

namespace bpftrim {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

class PeoplesFiles : public InFolder {
 protected:
  void SetUp() override {
    InFolder::SetUp();
    if (IsSkipped()) return;
    clang(program_source("int key = 0, *value = lookup(&table, &key); return value ? *value : 1;"), "el.o");
    write_file("allow.bpf", Bytes{6, 0, 0, 0, 0, 0, 0xff, 0x7f});
  }

  static void add_foreign_objects() {
    clang(program_source(), "eb.o", "-target bpfeb");
    clang("int main(void) { return 0; }", "host.o", "-target x86_64-linux-gnu");
  }

  /// Each command reads the file "given" as another kind of text.
  static std::vector<std::string> text_readers() {
    return {"check el.o --kernel none --config given",
            "check el.o --kernel none --base given",
            "apply el.o -o out.o --rewrites given",
            "optimize el.o -o out.o --kernel none --time 0 --rewrites given",
            "optimize el.o -o out.o --kernel none --time 0 --costs given",
            "specialize el.o -o out.o --kernel none --time 0 --map table=given",
            "fuse seccomp allow.bpf -o out.o --frequencies given"};
  }
};

TEST_F(PeoplesFiles, ObjectsForOtherTargetsAreSkippedWithANote) {
  add_foreign_objects();
  for (const char* line : {"stats eb.o el.o host.o --kernel none", "check eb.o el.o host.o --kernel none",
                           "optimize eb.o el.o host.o -o out --kernel none --time 0 --rewrites steps",
                           "apply eb.o el.o host.o -o again --rewrites steps",
                           "verify eb.o el.o host.o out --rewrites steps", "verify eb.o el.o host.o out",
                           "fuse chain --hook xdp eb.o el.o el.o host.o -o fused.o --kernel none --time 0"}) {
    EXPECT_THAT(engine(line).err, AllOf(HasSubstr("eb.o: skipped, since it is a big-endian"),
                                        HasSubstr("host.o: skipped, since it is not a BPF object")))
        << line;
  }
  // Several inputs have a folder as their output, also when one is left.
  EXPECT_EQ(read_file("out/el.o"), read_file("again/el.o"));
}

TEST_F(PeoplesFiles, ABaseFolderMayHoldTwinsOfTheSameNameAndNamesAPointer) {
  add_foreign_objects();
  write_file("base/bpfel/el.o", read_file("el.o"));
  write_file("base/bpfeb/el.o", read_file("eb.o"));
  EXPECT_THAT(engine("check el.o --kernel none --base base").err, HasSubstr("base/bpfeb/el.o: skipped"));
  write_file("base/renamed.o", "version https://git-lfs.github.com/spec/v1\n");
  EXPECT_THAT(engine("check el.o --kernel none --base base").err, HasSubstr("renamed.o: is a Git LFS pointer"));
}

TEST_F(PeoplesFiles, OneObjectMustBeLeft) {
  add_foreign_objects();
  EXPECT_THAT(engine("check eb.o host.o --kernel none", 2).err,
              AllOf(HasSubstr("big-endian"), Not(HasSubstr("skipped"))));
}

TEST_F(PeoplesFiles, AFullyStrippedObjectIsRefusedAndOneWithoutDebugInformationIsNot) {
  REQUIRE_TOOL("llvm-strip-19");
  bpftrim::run("llvm-strip-19 el.o -o bare.o && llvm-strip-19 -g el.o -o lean.o");
  EXPECT_THAT(engine("check bare.o --kernel none", 2).err,
              ContainsRegex("bare.o: .*stripped.*no symbols or relocations"));
  engine("check lean.o --kernel none");
}

TEST_F(PeoplesFiles, AnLfsPointerIsNamedWhateverItStandsFor) {
  write_file("given", "version https://git-lfs.github.com/spec/v1\noid sha256:" + std::string(64, '0') + "\nsize 9\n");
  std::vector<std::string> lines = text_readers();
  lines.insert(lines.end(), {"check el.o given --kernel none", "check el.o --kernel ./given", "verify given el.o",
                             "bench el.o el.o --kernel none --packets given", "fuse seccomp given -o out.o"});
  for (const std::string& line : lines)
    EXPECT_THAT(engine(line, 2).err, HasSubstr("given: is a Git LFS pointer")) << line;
}

TEST_F(PeoplesFiles, AConflictIsNamedInEveryText) {
  write_file("given", "\r\n<<<<<<< HEAD\r\nread 1\r\n=======\r\nread 2\r\n>>>>>>> topic\r\n");
  for (const std::string& line : text_readers())
    EXPECT_THAT(engine(line, 2).err, HasSubstr("given:2: it holds a merge conflict")) << line;
  for (const std::string left : {"=======", ">>>>>>> topic", "||||||| base", "<<<<<<<<<<"}) {
    write_file("given", "read 1\n" + left);
    EXPECT_THAT(engine(text_readers().back(), 2).err, HasSubstr("given:2: it holds a merge conflict")) << left;
  }
  write_file("given", "# <<<<<<< is no marker here\nread 1\n");
  engine(text_readers().back());
}

TEST_F(PeoplesFiles, NamesStayTextOnBothStreams) {
  const std::string name = "::error::\u009b31m##[group]\u2067x\u2069";
  clang("__attribute__((section(\"xdp\"))) int f(void* ctx) __asm__(\"" + name + "\"); int f(void* ctx) { return 2; }",
        "odd.o");
  std::filesystem::copy_file("odd.o", name);
  const auto is_text = AllOf(Not(ContainsRegex("(^|\n) *::")), Not(HasSubstr("##[")), Not(HasSubstr("\u009b")),
                             Not(HasSubstr("\u2069")), HasSubstr("error::"));
  for (const std::string& line : {"check " + name, "stats --csv - " + name, "check --junit - " + name,
                                  "optimize --time 0 -o out.o " + name, "bench odd.o " + name})
    EXPECT_THAT(engine(line + " --kernel none").out, is_text) << line;
  EXPECT_THAT(engine("stats " + name + ".lost", 2).err, is_text);
  const std::string report = engine("stats --kernel none --json " + name).out;
  EXPECT_THAT(report, is_text);
  EXPECT_EQ(nlohmann::json::parse(report)["objects"][0]["input"], name);
}

TEST(TerminalText, ChangesOnlyWhatWouldBeObeyed) {
  EXPECT_EQ(terminal_text("größe a::b [1] ## 表\n"), "größe a::b [1] ## 表\n");
  EXPECT_EQ(terminal_text("a\n \u00a0::b ##vso[c"), "a\n \u00a0\\::b ##vso\\[c");
  EXPECT_EQ(terminal_text("\x1b[2J\r\x9b\xc2"), "\ufffd[2J\ufffd\ufffd\ufffd");
  EXPECT_EQ(terminal_json("[\"\U000e0041\x7f\"]\n"), "[\"\\udb40\\udc41\\u007f\"]\n");
}

}  // namespace
}  // namespace bpftrim
