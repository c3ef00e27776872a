#include "elf/edits.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "bpf/assembly.h"
#include "bpf/encoding.h"

namespace bpftrim {
namespace {

/// Above every slot number, which is what the labels of compiled code are.
constexpr Label kFirstFreeLabel = 1 << 24;

Insn jump_from(std::uint32_t origin, Label label) {
  Insn jump = make_jump(label);
  jump.origin = origin;
  return jump;
}

/// Each instruction with its reference and source line, free of label numbers and reference numbers.
std::vector<std::string> listing(const Object& object, std::size_t function, const Code& code) {
  std::vector<std::string> lines;
  for (Insn insn : code) {
    if (insn.op == Op::Label) continue;
    insn.label = 0;
    const SourceLine source = object.source_line(function, insn.origin).value_or(SourceLine{});
    lines.push_back(
        fmt::format("{} {}:{}", to_text(insn, object.functions()[function].environment), source.file, source.line));
  }
  return lines;
}

}  // namespace

Code padded(const Code& code) {
  Code result;
  Label count = 0;
  for (const Insn& insn : code) {
    if (insn.op != Op::Label && count++ % 3 == 0) {
      result.insert(result.end(),
                    {jump_from(insn.origin, kFirstFreeLabel + count), make_label(kFirstFreeLabel + count)});
    }
    result.push_back(insn);
  }
  return result;
}

Code unpadded(const Code& code) {
  Code result;
  for (std::size_t at = 0; at < code.size(); ++at) {
    const bool is_padding =
        code[at].op == Op::Jump && at + 1 < code.size() && code[at + 1] == make_label(code[at].label);
    if (!is_padding) result.push_back(code[at]);
  }
  return result;
}

Code reversed(const Code& code) {
  constexpr std::size_t kPieceSize = 5;
  Code result{jump_from(0, kFirstFreeLabel)};
  for (std::size_t piece = (code.size() + kPieceSize - 1) / kPieceSize; piece-- > 0;) {
    result.push_back(make_label(kFirstFreeLabel + piece));
    const std::size_t end = std::min(code.size(), (piece + 1) * kPieceSize);
    for (std::size_t at = piece * kPieceSize; at < end; ++at) result.push_back(code[at]);
    if (result.back().falls_through()) result.push_back(jump_from(code[end].origin, kFirstFreeLabel + piece + 1));
  }
  return result;
}

Bodies edit_all(const Object& object, const CodeEdit& edit) {
  Bodies bodies;
  for (std::size_t index = 0; index < object.functions().size(); ++index) {
    const Function& function = object.functions()[index];
    if (function.untouchable) continue;
    // A very long function may not leave room for the added jumps.
    if (Code code = edit(function.code); !encoding_problem(code)) bodies.emplace(index, std::move(code));
  }
  return bodies;
}

Object rewritten(const Object& object, const Bodies& bodies) {
  Object result = Object::parse(object.with_code(bodies), "the result");
  EXPECT_EQ(result.functions().size(), object.functions().size());
  for (std::size_t index = 0; index < object.functions().size(); ++index) {
    const Function& before = object.functions()[index];
    const Function& after = result.functions().at(index);
    SCOPED_TRACE(before.name);
    EXPECT_EQ(after.name, before.name);
    EXPECT_EQ(after.section, before.section);
    EXPECT_EQ(after.is_program, before.is_program);
    EXPECT_EQ(after.untouchable, before.untouchable);
    EXPECT_EQ(after.callees, before.callees);
    EXPECT_EQ(after.environment.returns_pair, before.environment.returns_pair);
    const Code& wanted = bodies.contains(index) ? bodies.at(index) : before.code;
    EXPECT_EQ(encode(after.code), encode(wanted));
    EXPECT_EQ(listing(result, index, after.code), listing(object, index, wanted));
    if (!bodies.contains(index)) {
      EXPECT_EQ(after.fingerprint, before.fingerprint);
    }
  }
  return result;
}

}  // namespace bpftrim
