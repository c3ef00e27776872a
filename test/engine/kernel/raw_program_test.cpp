#include "kernel/raw_program.h"

#include <gmock/gmock.h>

#include "bpf/assembly.h"
#include "kernel/host.h"
#include "support/error.h"

namespace bpftrim {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;
using RawProgramTest = NeedsHostKernel;

TEST_F(RawProgramTest, WritesAllSixtyFourBitsToThePacket) {
  const RawProgram program(RawType::Xdp, parse_code(R"(
    r0 = 1; r2 = *(u32 *)(r1 + 0); r3 = *(u32 *)(r1 + 4); r4 = r2; r4 += 16
    if r4 > r3 goto L1
    r5 = *(u64 *)(r2 + 0); r5 *= -1; *(u64 *)(r2 + 8) = r5; r0 = 2
    L1:
    exit)"));
  ASSERT_TRUE(program.verdict().loaded) << program.verdict().reason;
  EXPECT_GE(program.verdict().verified_instructions, 11U);

  Bytes packet(16);
  packet[0] = 2;
  const TestOutput output = program.run({.packet = packet});
  EXPECT_EQ(output.result, 2U);
  EXPECT_EQ(output.packet, (Bytes{2, 0, 0, 0, 0, 0, 0, 0, 0xfe, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff}));
  EXPECT_EQ(program.run({.packet = Bytes(15)}).result, 1U);
}

TEST_F(RawProgramTest, SocketFilterSeesThePacketBehindItsEthernetHeader) {
  const RawProgram program(RawType::Socket, parse_code("r0 = *(u32 *)(r1 + 0); exit"));
  EXPECT_EQ(program.run({.packet = Bytes(64)}).result, 50U);
}

TEST_F(RawProgramTest, RefusalCarriesTheComplaint) {
  const RawProgram program(RawType::Xdp, parse_code("r0 = r5; exit"));
  EXPECT_FALSE(program.verdict().loaded);
  EXPECT_EQ(program.verdict().reason, "R5 !read_ok");
  EXPECT_THAT([&] { return program.run({.packet = Bytes(64)}); }, ThrowsMessage<EnvironmentError>(HasSubstr("R5")));
}

TEST_F(RawProgramTest, PacketWithoutAnEthernetHeaderIsBadInput) {
  const RawProgram program(RawType::Socket, parse_code("r0 = 2; exit"));
  EXPECT_THAT([&] { return program.run({.packet = Bytes(3)}); }, ThrowsMessage<InputError>(HasSubstr("3 bytes")));
}

}  // namespace
}  // namespace bpftrim
