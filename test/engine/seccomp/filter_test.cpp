#include "seccomp/filters.h"

namespace bpftrim {
namespace {

TEST(FilterReader, NamesWhatTheKernelWouldRefuse) {
  const std::vector<std::pair<Filter, std::string>> cases{
      {{load_word(0)}, "last instruction is not a return"},
      {{stmt(kLoadField, 64), kRetA}, "instruction 0 loads from offset 64"},
      {{stmt(kLoadField, 2), kRetA}, "offset 2"},
      {{load_word(0), alu(BPF_MOD, 3), kRetA}, "instruction 1 has the opcode 0x94"},
      {{alu(BPF_DIV, 0), kRetA}, "divides by the constant 0"},
      {{alu(BPF_LSH, 32), kRetA}, "shifts by 32"},
      {{stmt(BPF_ST, 16), kRetA}, "M[16]"},
      {{jump(BPF_JEQ, 0, 0, 1), kRetA}, "jumps past the end"},
      {{stmt(BPF_JMP | BPF_JA, ~0U), kRetA}, "jumps past the end"},
      {{jump(BPF_JEQ, 0, 0, 1), stmt(BPF_ST, 3), stmt(BPF_LD | BPF_MEM, 3), kRetA}, "instruction 2 reads M[3]"},
      // No path reaches the load without the store, but the kernel lets the return fall through.
      {{jump(BPF_JEQ, 0, 0, 2), stmt(BPF_ST, 3), stmt(BPF_JMP | BPF_JA, 1), kRetA, stmt(BPF_LD | BPF_MEM, 3), kRetA},
       "instruction 4 reads M[3]"},
      {Filter(4097, ret(kAllow)), "4097 instructions"}};
  for (const auto& each : cases) {
    expect_refusal([&] { parse_filter(filter_bytes(each.first), "f"); }, each.second);
    EXPECT_FALSE(kernel_accepts(std::array{each.first})) << each.second;
  }
}

TEST(FilterReader, SaysWhatElseAFileIs) {
  const std::vector<std::pair<std::string, std::string>> cases{{"", "is empty"},
                                                               {"\177ELF\2\1\1\1", "is an ELF file"},
                                                               {"# pseudo filter code start\r\n", "is text"},
                                                               {"\6\1\1", "has 3 bytes"},
                                                               {std::string("\0\6\0\0\177\377\0\0", 8), "big-endian"}};
  for (const auto& each : cases)
    expect_refusal([&] { parse_filter(Bytes(each.first.begin(), each.first.end()), "f"); }, each.second);
}

TEST(FilterReader, AcceptsTheOpcodesThatTheKernelAccepts) {
  if (!has_sandbox()) GTEST_SKIP() << "seccomp filters cannot be installed here";
  int accepted = 0;
  for (int code = 0; code < 0x108; ++code) {
    // The opcode is never run.
    Filter filter{stmt(BPF_ST, 4), ret(kAllow), stmt(code, 4)};
    filter.resize(8, ret(kAllow));
    const bool is_valid = !filter_problem(filter);
    EXPECT_EQ(is_valid, kernel_accepts(std::array{filter})) << code;
    accepted += is_valid ? 1 : 0;
  }
  EXPECT_EQ(accepted, 41);
}

TEST(FilterReader, KnowsTheLimitOfOneProcessExactly) {
  if (!has_sandbox()) GTEST_SKIP() << "seccomp filters cannot be installed here";
  Filter heavy{ret(kAllow)};
  for (int i = 0; i < 500; ++i) {
    heavy.insert(heavy.end(), {jump(BPF_JEQ, kSignBit, 1, 2), jump(BPF_JSET, 1, 0, 1), jump(BPF_JGT, 1, 0, 1),
                               alu(BPF_DIV | BPF_X), ret(kAllow)});
  }
  std::vector<Filter> chain(5, heavy);
  Filter& last = chain.emplace_back(Filter{ret(kAllow)});
  while (fits_one_process(chain)) last.insert(last.begin(), load_word(0));
  EXPECT_FALSE(kernel_accepts(chain));
  last.erase(last.begin());
  EXPECT_TRUE(kernel_accepts(chain));
}

}  // namespace
}  // namespace bpftrim
