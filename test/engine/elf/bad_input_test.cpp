#include <gmock/gmock.h>

#include <random>

#include "elf/btf/btf.h"
#include "elf/btf/btf_ext.h"
#include "elf/edits.h"
#include "elf/file/byte_access.h"
#include "elf/file/elf_image.h"
#include "elf/toolchain.h"
#include "support/error.h"

namespace bpftrim {
namespace {

using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

class BadInput : public testing::Test {
 protected:
  void SetUp() override { REQUIRE_TOOL(kClang); }

  /// Empty if the file is accepted.
  static std::string complaint(Bytes bytes) {
    try {
      Object::parse(std::move(bytes), "in.o");
      return "";
    } catch (const InputError& error) {
      EXPECT_THAT(error.what(), StartsWith("in.o: "));
      EXPECT_THAT(error.what(), Not(HasSubstr("\n")));
      return error.what();
    }
  }

  static std::string complaint_after(const std::string& name, const std::function<void(ElfSection&)>& edit) {
    ElfImage image = read_elf(compile("core.c"));
    edit(image.sections[image.find_section(name).value()]);
    return complaint(write_elf(image));
  }

  /// Overwrites a value in the second entry of the first table of this type.
  template <class T>
  static std::string complaint_with_entry(std::uint32_t table_type, std::size_t field, T value) {
    Bytes file = compile("core.c");
    for (std::uint64_t at = read_at<Elf64_Ehdr>(file, 0).e_shoff;; at += sizeof(Elf64_Shdr)) {
      const auto header = read_at<Elf64_Shdr>(file, at);
      if (header.sh_type != table_type) continue;
      write_at(file, header.sh_offset + header.sh_entsize + field, value);
      return complaint(file);
    }
  }
};

TEST_F(BadInput, OtherKindsOfFile) {
  EXPECT_EQ(complaint({}), "in.o: the file is empty");
  EXPECT_EQ(complaint(Bytes(100, 'x')), "in.o: not an ELF file");
  EXPECT_THAT(complaint(compile("plain.c", kClang, "-emit-llvm")), HasSubstr("LLVM bitcode"));
  EXPECT_THAT(complaint(compile("plain.c", kClang, "-target bpfeb")), HasSubstr("big-endian"));
  EXPECT_THAT(complaint(compile("plain.c", kClang, "-target x86_64-linux-gnu")), HasSubstr("not a BPF object"));
  Bytes narrow = compile("plain.c");
  narrow[EI_CLASS] = ELFCLASS32;
  EXPECT_THAT(complaint(narrow), HasSubstr("32-bit"));
}

TEST_F(BadInput, Truncation) {
  const Bytes file = compile("core.c");
  for (auto end = file.begin() + 1; end < file.end(); end += std::min<std::ptrdiff_t>(13, file.end() - end)) {
    EXPECT_THAT(complaint(Bytes(file.begin(), end)), HasSubstr("truncated"));
  }
}

TEST_F(BadInput, DamagedTables) {
  EXPECT_THAT(complaint_with_entry(SHT_SYMTAB, offsetof(Elf64_Sym, st_name), ~0U), HasSubstr("name of symbol 1"));
  EXPECT_THAT(complaint_with_entry(SHT_SYMTAB, offsetof(Elf64_Sym, st_shndx), Elf64_Half{999}),
              HasSubstr("section 999"));
  EXPECT_THAT(complaint_with_entry(SHT_REL, offsetof(Elf64_Rel, r_offset), ~0U), HasSubstr("outside its section"));
  EXPECT_THAT(complaint_with_entry(SHT_REL, offsetof(Elf64_Rel, r_info) + 4, 999U), HasSubstr("symbol 999"));
}

TEST_F(BadInput, DamagedCode) {
  EXPECT_THAT(complaint_after(".text", [](ElfSection& s) { s.data.pop_back(); }), HasSubstr("within an instruction"));
  EXPECT_THAT(complaint_after(".text", [](ElfSection& s) { s.data.resize(8); }), HasSubstr("outside section .text"));
}

TEST_F(BadInput, DamagedBtf) {
  EXPECT_THAT(complaint_after(".BTF", [](ElfSection& s) { s.data[0] = 0; }), HasSubstr(".BTF is damaged"));
  EXPECT_THAT(complaint_after(".BTF", [](ElfSection& s) { s.data.pop_back(); }), HasSubstr(".BTF is cut short"));
  const auto make_cycles = [](ElfSection& section) {
    const Btf btf(section.data);
    for (BtfId id = 0; id < btf.types().size(); ++id) {
      if (btf.type(id).kind == BtfKind::Typedef) write_at(section.data, btf.type(id).file_offset + 8, id);
    }
  };
  EXPECT_THAT(complaint_after(".BTF", make_cycles), HasSubstr("refers to itself"));
}

TEST_F(BadInput, DamagedBtfExt) {
  EXPECT_THAT(complaint_after(".BTF.ext", [](ElfSection& s) { s.data.pop_back(); }),
              HasSubstr(".BTF.ext is cut short"));
  const auto with_record = [](std::size_t table, const std::function<void(ExtRecord&)>& edit) {
    return complaint_after(".BTF.ext", [&](ElfSection& section) {
      BtfExt ext = read_btf_ext(section);
      edit(ext.tables[table].blocks[0].records[0]);
      write_btf_ext(ext, section);
    });
  };
  EXPECT_THAT(with_record(BtfExt::kLines, [](ExtRecord& r) { r.offset = 80000; }), HasSubstr("no instruction at"));
  EXPECT_THAT(with_record(BtfExt::kLines, [](ExtRecord& r) { r.words[0] = 80000; }), HasSubstr("no string at"));
  EXPECT_THAT(with_record(BtfExt::kCore, [](ExtRecord& r) { r.words[0] = 0; }), HasSubstr("does not fit type"));
}

/// A damaged file is either refused, or read well enough that the writer's output reads back with the same code.
TEST_F(BadInput, RandomDamage) {
  constexpr int kRounds = 600;
  const int seed = GTEST_FLAG_GET(random_seed);
  std::mt19937 random(seed);
  int accepted = 0;
  int refused = 0;
  for (const char* fixture : {"calls.c", "maps.c", "legacy.c", "core.c", "kernel_side.c"}) {
    // Rewriting drops DWARF, which would otherwise take most of the hits.
    const Bytes intact = compiled(fixture).with_code(edit_all(compiled(fixture), padded));
    for (int round = 0; round < kRounds; ++round) {
      SCOPED_TRACE(testing::Message() << fixture << ", --gtest_random_seed=" << seed << ", round " << round);
      Bytes file = intact;
      for (auto hits = 1 + random() % 3; hits > 0; --hits) {
        std::uint8_t& byte = file[random() % file.size()];
        byte = random() % 2 == 0 ? random() : byte ^ 1U << random() % 8;
      }
      if (!complaint(file).empty()) {
        ++refused;
        continue;
      }
      ++accepted;
      const Object object = Object::parse(file, "in.o");
      const Bodies bodies = edit_all(object, unpadded);
      Bytes written;
      ASSERT_NO_THROW(written = object.with_code(bodies));
      ASSERT_EQ(complaint(written), "");
      const Object result = Object::parse(written, "out.o");
      for (const auto& [index, code] : bodies) ASSERT_EQ(result.functions().at(index).slots, slot_count(code));
    }
  }
  EXPECT_GT(accepted, kRounds);
  EXPECT_GT(refused, kRounds);
}

}  // namespace
}  // namespace bpftrim
