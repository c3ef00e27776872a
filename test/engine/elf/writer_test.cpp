#include <gmock/gmock.h>

#include <algorithm>
#include <cstdlib>

#include "bpf/assembly.h"
#include "elf/btf/btf_ext.h"
#include "elf/edits.h"
#include "elf/file/elf_image.h"
#include "elf/toolchain.h"

namespace bpftrim {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

ElfSection section_named(const Bytes& file, std::string_view name) {
  const ElfImage image = read_elf(file);
  return image.sections[image.find_section(name).value()];
}

/// All that a loader reads, in terms that do not depend on how sections and symbols are numbered.
std::vector<std::string> loaded_parts(const Bytes& file) {
  const ElfImage image = read_elf(file);
  const auto describe = [&](const ElfSymbol& symbol) {
    return testing::PrintToString(std::tuple(symbol.name, symbol.value, symbol.size, symbol.type, symbol.binding,
                                             symbol.visibility,
                                             symbol.in_section() ? image.sections[symbol.section].name : ""));
  };
  std::vector<std::string> parts;
  for (const ElfSymbol& symbol : image.symbols) {
    if (symbol.type == STT_FUNC || symbol.type == STT_OBJECT) parts.push_back(describe(symbol));
  }
  for (const ElfSection& section : image.sections) {
    const bool is_loaded =
        (section.flags & SHF_ALLOC) != 0 ? section.name != ".eh_frame" : section.name.starts_with(".BTF");
    if (!is_loaded) continue;
    // Compilers differ in how they write an empty table, so the records are compared in one form.
    ElfSection canonical = section;
    if (section.name == ".BTF.ext") write_btf_ext(read_btf_ext(section), canonical);
    parts.push_back(section.name + std::string(canonical.data.begin(), canonical.data.end()));
    for (const auto& [offset, symbol, type, addend] : canonical.relocations) {
      parts.push_back(testing::PrintToString(std::tuple(section.name, offset, type, describe(image.symbols[symbol]))));
    }
  }
  std::ranges::sort(parts);
  return parts;
}

struct Build {
  std::string fixture;
  std::string compiler;
  std::string flags;
};

void PrintTo(const Build& build, std::ostream* out) {
  *out << build.compiler << ' ' << build.fixture << ' ' << build.flags;
}

/// Distributions package different ones.
const char* older_clang() {
  for (const char* name : {"clang-13", "clang-14", "clang-15", "clang-16"}) {
    if (is_installed(name)) return name;
  }
  return "clang-17";
}

std::vector<Build> builds() {
  std::vector<Build> all{{"plain.c", "bpf-gcc"},
                         {"legacy.c", "bpf-gcc"},
                         {"program.rs", "rustc"},
                         {"plain.c", "clang-9"},
                         {"legacy.c", "clang-9"},
                         {"kernel_side.c", kClang},
                         {"calls.c", kClang, "-g0"},
                         {"calls.c", kClang, "-DWITH_ALIAS"},
                         {"calls.c", kClang, "-mcpu=v4"},
                         {"calls.c", kClang, "-O0"},
                         {"calls.c", kClang, "-ffunction-sections -fdata-sections"}};
  for (const char* compiler : {older_clang(), kClang}) {
    for (const char* fixture : {"plain.c", "calls.c", "maps.c", "legacy.c", "core.c"})
      all.push_back({fixture, compiler});
  }
  return all;
}

class RoundTrip : public testing::TestWithParam<Build> {
 protected:
  void SetUp() override {
    REQUIRE_TOOL(GetParam().compiler);
    REQUIRE_TOOL(kClang);
    // The fixture declares the language items of recent versions.
    if (GetParam().compiler == "rustc" && run("rustc --version") < "rustc 1.90") GTEST_SKIP() << "rustc is before 1.90";
  }
  static Object object() { return compiled(GetParam().fixture, GetParam().compiler, GetParam().flags); }
};

TEST_P(RoundTrip, UnchangedBodiesGiveTheInput) {
  const Object original = object();
  const auto relabelled = [](Code code) {
    for (Insn& insn : code) insn.label += insn.op == Op::Label || insn.has_target() ? 7 : 0;
    return code;
  };
  EXPECT_EQ(original.with_code({}), original.bytes());
  EXPECT_EQ(original.with_code(edit_all(original, relabelled)), original.bytes());
}

TEST_P(RoundTrip, EachFunctionChangesAlone) {
  const Object original = object();
  const Bodies bodies = edit_all(original, reversed);
  EXPECT_EQ(bodies.size(), original.functions().size());
  for (const auto& body : bodies) rewritten(original, {body});
}

TEST_P(RoundTrip, GrowingAndShrinkingRestoresTheCompilersOutput) {
  // Unoptimized code has jumps to the next instruction of its own.
  const Object original = rewritten(object(), edit_all(object(), unpadded));
  const Object grown = rewritten(original, edit_all(original, padded));
  const Object shrunk = rewritten(grown, edit_all(grown, unpadded));
  EXPECT_NE(loaded_parts(grown.bytes()), loaded_parts(original.bytes()));
  EXPECT_EQ(loaded_parts(shrunk.bytes()), loaded_parts(original.bytes()));
}

INSTANTIATE_TEST_SUITE_P(Fixtures, RoundTrip, testing::ValuesIn(builds()));

class Writer : public testing::Test {
 protected:
  void SetUp() override { REQUIRE_TOOL(kClang); }

  static Bodies replacing(const Object& object, std::string_view name, std::string_view text) {
    return {{index_of(object, name), parse_code(text, function_named(object, name).environment)}};
  }
};

TEST_F(Writer, DropsStaleSectionsAndIsDeterministic) {
  REQUIRE_TOOL("readelf");
  const Object object = compiled("calls.c");
  const Bytes result = object.with_code(edit_all(object, padded));
  EXPECT_EQ(result, compiled("calls.c").with_code(edit_all(object, padded)));
  write_file(scratch_file("result.o"), result);
  const std::string listing = run("readelf --wide --sections --symbols --relocs " + scratch_file("result.o").string());
  EXPECT_THAT(listing, HasSubstr(".rel.BTF.ext"));
  for (const char* stale : {".debug_", ".llvm_addrsig", "Warning", "Error"})
    EXPECT_THAT(listing, Not(HasSubstr(stale)));
}

TEST_F(Writer, LetsReferencesVanishAndMultiply) {
  const Object object = compiled("core.c");
  const Object result = rewritten(object, replacing(object, "process_id", R"(
      r3 = 4 @core:task_struct.pid
      r0 = 4 @core:task_struct.pid
      exit)"));
  EXPECT_EQ(function_named(result, "process_id").environment.references.size(), 1);
  EXPECT_EQ(section_named(result.bytes(), ".text").data.size(), 3 * 8);
}

TEST_F(Writer, LeavesNoEmptyTablesBehind) {
  const Object object = compiled("core.c");
  const Bytes result = object.with_code(edit_all(object, [](const Code&) { return parse_code("r0 = 0; exit"); }));
  const BtfExt ext = read_btf_ext(section_named(result, ".BTF.ext"));
  EXPECT_TRUE(ext.tables[BtfExt::kCore].blocks.empty());
  EXPECT_EQ(ext.tables[BtfExt::kLines].blocks.size(), 2);
  EXPECT_TRUE(section_named(result, "xdp").relocations.empty());
}

TEST_F(Writer, MovesLabelsWithTheirInstructions) {
  const Object object = assembled(R"(
    function f
    r0 = 0
    r0 = 1
  kept:
    r0 = 2
  gone:
    r0 = 3
    exit
    end f
  past:)");
  const Code& code = object.functions()[0].code;
  const ElfImage image = read_elf(object.with_code({{0, {code[1], code[2], code[4]}}}));
  const auto place = [&](std::string_view name) {
    return std::ranges::find(image.symbols, name, &ElfSymbol::name)->value / 8;
  };
  EXPECT_THAT((std::vector{place("f"), place("kept"), place("gone"), place("past")}), ElementsAre(0, 1, 2, 3));
}

TEST_F(Writer, RefusesBodiesThatCannotBeWritten) {
  const Object object = compiled("plain.c");
  for (const char* text : {"r0 = 0", "goto L9", "r0 = 0 @step; exit", "r1 = 0 ll @scramble_twice; exit"}) {
    EXPECT_THROW(static_cast<void>(object.with_code(replacing(object, "first", text))), std::invalid_argument) << text;
  }
  const Code unnamed_call{{.op = Op::Call, .callee = Callee::Function, .imm = 3}, make_exit()};
  EXPECT_THROW(static_cast<void>(object.with_code({{0, unnamed_call}})), std::invalid_argument);
}

TEST(ExternalObjects, RoundTrip) {
  // By default these are the objects that libxdp installs.
  const char* named = std::getenv("BPFTRIM_TEST_OBJECTS");
  const char* folder = named != nullptr ? named : "/usr/lib/" BPFTRIM_MULTIARCH "/bpf";
  int count = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    if (entry.path().extension() != ".o") continue;
    SCOPED_TRACE(entry.path());
    const Object object = Object::parse(read_file(entry.path()), entry.path());
    EXPECT_EQ(object.with_code(edit_all(object, [](const Code& code) { return code; })), object.bytes());
    rewritten(object, edit_all(object, padded));
    rewritten(object, edit_all(object, reversed));
    ++count;
  }
  EXPECT_GT(count, 0);
}

}  // namespace
}  // namespace bpftrim
