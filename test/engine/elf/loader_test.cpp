#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <array>
#include <memory>

#include "elf/edits.h"
#include "elf/toolchain.h"
#include "support/descriptor.h"

// Rewritten objects as others see them: libbpf, its linker, and the kernel. Nothing is attached or pinned.

namespace bpftrim {
namespace {

using Opened = std::unique_ptr<bpf_object, decltype(&bpf_object__close)>;

Opened open_with_libbpf(const Bytes& file) {
  return {bpf_object__open_mem(file.data(), file.size(), nullptr), bpf_object__close};
}

bool may_load_programs() {
  const std::array<bpf_insn, 2> code{{{.code = BPF_ALU64 | BPF_MOV}, {.code = BPF_JMP | BPF_EXIT}}};
  return static_cast<bool>(
      Descriptor(bpf_prog_load(BPF_PROG_TYPE_XDP, nullptr, "GPL", code.data(), code.size(), nullptr)));
}

/// What each program returns for one packet. Empty if the object does not load.
std::map<std::string, std::uint32_t> results(const Bytes& file) {
  const Opened object = open_with_libbpf(file);
  if (!object || bpf_object__load(object.get()) != 0) return {};
  std::map<std::string, std::uint32_t> returned;
  bpf_program* program = nullptr;
  while ((program = bpf_object__next_program(object.get(), program)) != nullptr) {
    const std::array<std::uint8_t, 60> packet{};
    bpf_test_run_opts options{};
    options.sz = sizeof(options);
    options.data_in = packet.data();
    options.data_size_in = packet.size();
    EXPECT_EQ(bpf_prog_test_run_opts(bpf_program__fd(program), &options), 0);
    returned.emplace(bpf_program__name(program), options.retval);
  }
  return returned;
}

Bytes linked(const Bytes& file) {
  const std::string input = scratch_file("unlinked.o");
  const std::string output = scratch_file("linked.o");
  write_file(input, file);
  run(fmt::format("bpftool gen object '{}' '{}'", output, input));
  return read_file(output);
}

class Loader : public testing::TestWithParam<const char*> {
 protected:
  void SetUp() override {
    REQUIRE_TOOL(kClang);
    if (!may_load_programs()) GTEST_SKIP() << "this process may not load BPF programs";
    expected = results(compile(GetParam()));
    if (expected.empty()) GTEST_SKIP() << "this kernel does not load the fixture as it was compiled";
  }

  std::map<std::string, std::uint32_t> expected;
};

TEST_P(Loader, RewrittenProgramsReturnTheSame) {
  const Object object = compiled(GetParam());
  EXPECT_EQ(results(object.with_code(edit_all(object, padded))), expected);
  EXPECT_EQ(results(object.with_code(edit_all(object, reversed))), expected);
}

TEST_P(Loader, RewritingWorksBeforeAndAfterLinking) {
  REQUIRE_TOOL("bpftool");
  const Object object = compiled(GetParam());
  EXPECT_EQ(results(linked(object.with_code(edit_all(object, reversed)))), expected);
  const Object whole = Object::parse(linked(object.bytes()), "linked");
  const Bodies bodies = edit_all(whole, reversed);
  EXPECT_EQ(bodies.size(), object.functions().size());
  EXPECT_EQ(results(rewritten(whole, bodies).bytes()), expected);
}

INSTANTIATE_TEST_SUITE_P(Fixtures, Loader, testing::Values("plain.c", "calls.c", "maps.c", "core.c"));

}  // namespace
}  // namespace bpftrim
