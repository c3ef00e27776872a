#include <fmt/format.h>
#include <linux/bpf.h>

#include "elf/file/byte_access.h"
#include "kernel/each_kernel.h"
#include "support/error.h"

namespace bpftrim {

void PrintTo(const MapEntry& entry, std::ostream* out) {
  *out << fmt::format("{}[{:02x}] = {:02x}", entry.map, fmt::join(entry.key, ""), fmt::join(entry.value, ""));
}

namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

Bytes word(std::uint32_t value) {
  Bytes bytes;
  append_value(bytes, value);
  return bytes;
}

MapEntry entry(const std::string& map, std::uint32_t key, std::uint32_t value) { return {map, word(key), word(value)}; }

TestInput packet(std::uint8_t first) {
  TestInput input{.packet = Bytes(64)};
  input.packet[0] = first;
  return input;
}

MapEntry route() { return {"routes", {7, 0, 0, 0, 2, 0, 0, 0}, word(9)}; }

TEST_P(EachKernel, RunShowsResultsPacketsAndMaps) {
  const Object object = fixture("state.c");
  const TestRun run = kernel().test_run(object, index_of(object, "count"),
                                        {route(), entry("per_cpu", 3, 40), entry("lru", 1, 50), entry(".rodata", 0, 5)},
                                        {packet(3), packet(1), packet(3), packet(0)});
  ASSERT_EQ(run.outputs.size(), 4U);
  EXPECT_EQ(run.outputs[0].result, XDP_TX);
  EXPECT_EQ(run.outputs[0].packet.at(1), 9);
  EXPECT_EQ(run.outputs[1], (TestOutput{.result = XDP_DROP, .packet = packet(1).packet}));
  EXPECT_THAT(run.maps,
              ElementsAre(entry(".data", 0, 107),                                                            //
                          entry("array", 299000, 5), entry("array", 299001, 5), entry("array", 299003, 10),  //
                          entry("hash", 1, 5), entry("hash", 3, 10),                     // Full before the last packet.
                          entry("lru", 0, 5), entry("lru", 1, 55), entry("lru", 3, 10),  //
                          entry("per_cpu", 0, 5), entry("per_cpu", 1, 5), entry("per_cpu", 3, 50), route()));
}

TEST_P(EachKernel, RunTellsEquivalentCodeFromWrongCode) {
  const auto run = [](const Object& object) {
    return kernel().test_run(object, index_of(object, "count"), {route()}, {packet(2), packet(200)});
  };
  const Object original = fixture("state.c");
  const Object equivalent = fixture("state.c", "-mcpu=v3");
  ASSERT_NE(original.bytes(), equivalent.bytes());
  EXPECT_EQ(run(original), run(equivalent));

  Code code = function_named(original, "count").code;
  std::ranges::find_if(code, [](const Insn& insn) { return insn.imm == 299000; })->imm += 1;
  const TestRun wrong = run(Object::parse(original.with_code({{index_of(original, "count"), code}}), "wrong.o"));
  EXPECT_EQ(wrong.outputs, run(original).outputs);
  EXPECT_NE(wrong.maps, run(original).maps);
}

TEST_P(EachKernel, RunCarriesContextsQueuesAndRingBuffers) {
  const Object object = fixture("state.c");
  TestInput input = packet(0);
  input.context.resize(offsetof(__sk_buff, mark) + 4);
  write_at(input.context, offsetof(__sk_buff, mark), 1000);
  const auto queued = [](const std::string& map, std::uint32_t value) { return MapEntry{map, {}, word(value)}; };
  const TestRun run = kernel().test_run(object, index_of(object, "forward"),
                                        {queued("queue", 9), queued("queue", 2), queued("queue", 4)}, {input, input});
  EXPECT_EQ(read_at<int>(run.outputs.at(1).context, offsetof(__sk_buff, mark)), 1002);
  EXPECT_THAT(run.maps,
              ElementsAre(entry(".data", 0, 100), queued("events", 9), queued("events", 2), queued("queue", 4)));
}

TEST_P(EachKernel, RunFollowsInitializers) {
  const auto result = [](const Object& object, const char* program, const std::vector<MapEntry>& entries) {
    return kernel().test_run(object, index_of(object, program), entries, {packet(0)}).outputs.at(0).result;
  };
  EXPECT_EQ(result(fixture("state.c"), "first_stage", {entry("second", 0, 77)}), 77U);
  EXPECT_EQ(result(fixture("legacy.c", "-g0"), "entry", {entry("inner", 0, 66)}), 66U);
  EXPECT_EQ(result(fixture("legacy.c", "-g0"), "needs_wide_inner", {}), 9U);
}

TEST_P(EachKernel, RunNamesBadInputAndCarriesOn) {
  const Object object = fixture("state.c");
  const auto refuses = [&](const char* program, const std::vector<MapEntry>& entries, const TestInput& input,
                           const char* cause) {
    EXPECT_THAT([&] { return kernel().test_run(object, index_of(object, program), entries, {input}); },
                ThrowsMessage<InputError>(HasSubstr(cause)));
  };
  refuses("count", {entry("nowhere", 0, 0)}, packet(0), "no map nowhere");
  refuses("count", {{"hash", word(1), {1}}}, packet(0), "values of 4, not 4 and 1");
  refuses("count", {entry("per_cpu", 4, 1)}, packet(0), "beyond max_entries");
  refuses("count", {entry(".data", 1, 1)}, packet(0), "only key 0");
  refuses("count", {entry("stages", 0, 1)}, packet(0), "takes no entries");
  refuses("forward", {}, {.packet = Bytes(3)}, "packet of 3 bytes");
  refuses("not_runnable", {}, packet(0), "cannot test-run");

  const Object bad = fixture("verdicts.c");
  EXPECT_THAT([&] { return kernel().test_run(bad, index_of(bad, "unchecked"), {}, {}); },
              ThrowsMessage<InputError>(HasSubstr("unchecked does not load: invalid access to packet")));
}

}  // namespace
}  // namespace bpftrim
