#include <gmock/gmock.h>

#include "elf/btf/btf_ext.h"
#include "elf/edits.h"
#include "elf/file/byte_access.h"
#include "elf/file/elf_image.h"
#include "elf/toolchain.h"

namespace bpftrim {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Optional;

class Untouchable : public testing::Test {
 protected:
  void SetUp() override { REQUIRE_TOOL(kClang); }

  /// The function `odd` between two plain ones in `.text`, and a program that calls the last.
  static Object around(const std::string& odd, const std::string& more = "") {
    return assembled("function before\n.Lbefore: r0 = 1\n.Lwithin: exit\n end before\n function odd\n" + odd + R"(
      end odd
      function after
      .Lafter: r0 = 2
      exit
      end after
      .section xdp,"ax"
      function program; call after; exit; end program
      )" + more);
  }

  /// Also checks that all the others can be rewritten.
  static std::vector<std::string> left_alone(const Object& object) {
    rewritten(object, edit_all(object, padded));
    std::vector<std::string> names;
    for (const Function& function : object.functions()) {
      EXPECT_EQ(function.code.empty(), function.untouchable.has_value());
      if (function.untouchable) names.push_back(function.name);
    }
    return names;
  }

  static Object edited(const Bytes& file, const std::string& section, const std::function<void(ElfSection&)>& edit) {
    ElfImage image = read_elf(file);
    edit(image.sections[image.find_section(section).value()]);
    return Object::parse(write_elf(image), "edited");
  }

  static Object with_ext(const std::function<void(BtfExt&)>& edit) {
    return edited(compile("core.c"), ".BTF.ext", [&](ElfSection& section) {
      BtfExt ext = read_btf_ext(section);
      edit(ext);
      write_btf_ext(ext, section);
    });
  }
};

const auto kAllOfText = ElementsAre("before", "odd", "after");

TEST_F(Untouchable, UnknownInstructionMovesAndKeepsItsCalls) {
  const Object object = around("call .Lbefore\n .quad 0xff\n call .Lafter\n r1 = .Lafter ll\n exit");
  EXPECT_THAT(left_alone(object), ElementsAre("odd"));
  EXPECT_THAT(function_named(object, "odd").untouchable, Optional(HasSubstr("unknown instruction 0xff at slot 1")));
  EXPECT_THAT(function_named(object, "odd").callees, ElementsAre(0, 2));
  EXPECT_THROW(static_cast<void>(object.with_code({{1, {make_exit()}}})), std::invalid_argument);
}

TEST_F(Untouchable, ControlThatCrossesFunctionsPinsTheSection) {
  EXPECT_THAT(left_alone(around("call .Lwithin\n exit")), kAllOfText);
  EXPECT_THAT(left_alone(around("r1 = .Lwithin ll\n exit")), kAllOfText);
  EXPECT_THAT(left_alone(around("goto .Lafter")), kAllOfText);
  EXPECT_THAT(left_alone(around(".quad 0x010d")), kAllOfText) << "gotox";
  EXPECT_THAT(left_alone(around(".quad 0x4118, 0\n exit")), kAllOfText) << "BPF_PSEUDO_FUNC";
}

TEST_F(Untouchable, CallFromElsewhereIntoAFunctionPinsItsSection) {
  const Object object = around("exit", "function intruder; call .Lwithin; exit; end intruder");
  EXPECT_THAT(left_alone(object), ElementsAre("before", "odd", "after", "intruder"));
}

TEST_F(Untouchable, FunctionThatIsRunInto) { EXPECT_THAT(left_alone(around("r0 = 0")), ElementsAre("odd", "after")); }

TEST_F(Untouchable, SymbolsWithinAFunction) {
  EXPECT_THAT(left_alone(around("r0 = 0\n .globl mark\n mark: exit")), ElementsAre("odd"));
  EXPECT_THAT(left_alone(around("r0 = 0\n function nested\n exit\n end nested")),
              ElementsAre("before", "odd", "nested", "after"));
  EXPECT_THAT(left_alone(around("r0 = 0\n .type table,@object\n table: exit")), kAllOfText);
}

TEST_F(Untouchable, PaddingPinsTheSectionAndIsNoProgram) {
  const Object object = around("exit", ".quad 0\n function late; exit; end late");
  EXPECT_THAT(left_alone(object), ElementsAre("program", "xdp:2", "late"));
  EXPECT_FALSE(function_named(object, "xdp:2").is_program);
}

TEST_F(Untouchable, DataThatPointsIntoCode) {
  EXPECT_THAT(left_alone(around("exit", ".section .notes,\"a\"\n .quad after")), kAllOfText);
  EXPECT_THAT(left_alone(around("exit", ".section .struct_ops,\"aw\"\n .quad .Lafter")), kAllOfText);
  EXPECT_THAT(left_alone(around("exit", ".section .struct_ops,\"aw\"\n .quad after")), ElementsAre());
  EXPECT_EQ(left_alone(around("exit", ".section .jumptables\n .quad 8")).size(), 4);
}

TEST_F(Untouchable, MapNamedByAnOffset) {
  const std::string maps = ".section maps,\"aw\"\n one: .long 1, 4, 4, 1\n two: .long 1, 8, 8, 1";
  EXPECT_THAT(left_alone(around("r1 = two ll\n exit", maps)), ElementsAre("odd"));
}

TEST_F(Untouchable, StrangeRelocationsTravelWithTheirFunction) {
  const Bytes file = around("r1 = outside ll\n r0 = 0\n exit").bytes();
  const std::vector<std::function<void(ElfSection&)>> edits{
      [](ElfSection& text) { text.relocations[0].type = 99; },
      [](ElfSection& text) { text.relocations[0].type = relocation_type::kCall; },
      [](ElfSection& text) { text.relocations[0].offset += 4; },
      [](ElfSection& text) { text.relocations[0].offset += 8; },
      [](ElfSection& text) { text.relocations[0].offset += 16; },
      [](ElfSection& text) { text.relocations.push_back(text.relocations[0]); },
      [](ElfSection& text) { text.explicit_addends = true; }};
  for (const auto& edit : edits) {
    const Object object = edited(file, ".text", edit);
    EXPECT_THAT(left_alone(object), ElementsAre("odd"));
    const auto first_relocation = [](const Object& in) {
      const ElfImage image = read_elf(in.bytes());
      const ElfRelocation relocation = image.sections[image.find_section(".text").value()].relocations.at(0);
      return std::pair(relocation.offset - function_named(in, "odd").offset, relocation.type);
    };
    EXPECT_EQ(first_relocation(rewritten(object, edit_all(object, padded))), first_relocation(object));
  }
}

TEST_F(Untouchable, StrangeCoreRecords) {
  const Object plain = compiled("core.c");
  const Function& fields = function_named(plain, "fields");
  const auto call = std::ranges::find(fields.code, Op::Call, &Insn::op);
  const auto with_record = [&](const std::function<void(ExtRecord&)>& edit) {
    return with_ext([&](BtfExt& ext) {
      // The section with the most records is "xdp", and `fields` is first in it.
      auto& blocks = ext.tables[BtfExt::kCore].blocks;
      edit(std::ranges::max_element(blocks, {}, [](const ExtBlock& b) { return b.records.size(); })->records[0]);
    });
  };
  const auto reason = [](const Object& object) {
    EXPECT_THAT(left_alone(object), ElementsAre("fields"));
    return function_named(object, "fields").untouchable.value_or("");
  };
  EXPECT_THAT(reason(with_record([](ExtRecord& r) { r.words[BtfExt::kCoreKind] = 99; })), HasSubstr("unknown kind"));
  EXPECT_THAT(reason(with_record([&](ExtRecord& r) { r.offset = call->origin * 8; })), HasSubstr("more than once"));
  EXPECT_THAT(reason(with_record([&](ExtRecord& r) { r.offset = (fields.slots - 1) * 8; })), HasSubstr("does not fit"));
}

TEST_F(Untouchable, UnknownTableInBtfExtPinsEverything) {
  const auto with_fourth_table = [](std::uint32_t size) {
    return edited(compile("core.c"), ".BTF.ext", [&](ElfSection& section) {
      BtfExt ext = read_btf_ext(section);
      ext.header.resize(40);
      write_at(ext.header, 4, std::uint32_t{40});
      write_btf_ext(ext, section);
      write_at(section.data, 36, size);
    });
  };
  EXPECT_EQ(left_alone(with_fourth_table(0)).size(), 0);
  EXPECT_EQ(left_alone(with_fourth_table(4)).size(), 3);
}

}  // namespace
}  // namespace bpftrim
