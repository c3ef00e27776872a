#include <gmock/gmock.h>

#include "driver/fake_kernel.h"
#include "driver/specialize/specialization_job.h"

namespace bpftrim {
namespace {

TEST(SpecializeDeadline, CodeThatNoKernelHasSeenIsDropped) {
  REQUIRE_TOOL(kClang);
  write_file(scratch_file("tables.o"), compile("../../cli/fixtures/tables.bpf.c"));
  write_file(scratch_file("ports.json"), R"([{"key": 1, "value": 2}])");
  const auto specialized = [](bool has_time) {
    SpecializationJob job(
        {.object = scratch_file("tables.o"), .maps = {"ports=" + scratch_file("ports.json").string()}}, "out.o", {});
    const Kernels kernels = fake_kernels({[&](const Question& asked) {
      if (!has_time && asked.object.bytes() != job.input.object.bytes()) throw DeadlinePassed();
      return loaded();
    }});
    const bool has_changed = job.specialize({}, kernels, {5, 10}, {}).object.bytes() != job.input.object.bytes();
    EXPECT_EQ(job.is_late, !has_time);
    EXPECT_EQ(job.record.specialization.snapshots.empty(), !has_time);
    return has_changed;
  };
  EXPECT_TRUE(specialized(true));
  EXPECT_FALSE(specialized(false));
}

}  // namespace
}  // namespace bpftrim
