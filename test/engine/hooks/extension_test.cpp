// No kernel test-runs an freplace program. So one is attached for real, before and after `optimize`, and the program
// that it extends is run.

#include <gmock/gmock.h>

#include "elf/toolchain.h"
#include "hooks/hook_guest.h"
#include "support/command.h"

namespace bpftrim {
namespace {

std::filesystem::path extension_fixture(const std::string& name, const std::string& flags) {
  write_file(scratch_file(name), compile("../../hooks/fixtures/extension.c", kClang,
                                         "-mcpu=v2 -idirafter /usr/include/" BPFTRIM_MULTIARCH " " + flags));
  return scratch_file(name);
}

TEST(RealExtension, KeepsItsArgumentsAndAllBitsOfItsResult) {
  REQUIRE_TOOL(kClang);
  REQUIRE_TOOL("qemu-system-x86_64");
  const std::filesystem::path caller = extension_fixture("caller.o", "");
  const std::filesystem::path original = extension_fixture("original.o", "-DEXTENSION");
  const std::filesystem::path result = scratch_file("result.o");
  const Finished finished =
      EngineProcess({"optimize", original, "-o", result, "--time", "1", "--kernel", "6.12", "--config", "none"}).wait();
  ASSERT_EQ(finished.code, 0) << finished.err;
  const auto slots = [](const std::filesystem::path& file) {
    return function_named(Object::parse(read_file(file), file), "wide").slots;
  };
  EXPECT_LT(slots(result), slots(original)) << finished.out;

  std::vector<std::uint64_t> arguments;
  constexpr std::array<std::uint64_t, 6> kWords{0, 1, 0x8000'0001, 0x7'0000'0000, 0x1234'5678'1abc'def0, ~0ULL};
  for (const std::uint64_t a : kWords) {
    for (const std::uint64_t b : kWords) arguments.insert(arguments.end(), {a, b});
  }
  const auto observe = [&](const std::filesystem::path& extension) {
    return shared_hook_guest().ask("extend slot", {caller, extension},
                                   {reinterpret_cast<const std::uint8_t*>(arguments.data()), arguments.size() * 8});
  };
  const std::string expected = observe(original);
  EXPECT_THAT(expected, testing::HasSubstr("\n" + std::to_string(0x7'0000'0001) + " " + std::to_string(0x7'0000'0000)));
  EXPECT_EQ(observe(result), expected);
}

}  // namespace
}  // namespace bpftrim
