#include "elf/environments.h"

#include "bpf/environment.h"
#include "fuse/sources.h"

namespace bpftrim {
namespace {

using ProofEnvironments = NeedsClang;

/// The registers from r1 up to this one.
RegSet up_to(Reg last) { return (reg_bit(last + 1) - 1) & kArgumentRegs; }

TEST_F(ProofEnvironments, CallsPassWhatTheCalleeDeclaresOrReads) {
  const Object object = from_c(R"(
    struct pair { __u64 a, b; };
    static __noinline int traced(struct xdp_md* ctx, int reason) { asm volatile("" : "+r"(ctx), "+r"(reason)); return trace; }
    __noinline int by_value(struct pair p, int n) { return trace; }
    __noinline int wide(__int128 n) { return trace; }
    __noinline int none(void) { return trace; }
    __hidden __noinline int undeclared(void) { asm volatile("r0 = r1; r0 += r2" ::: "r0"); return trace; }
    XDP(p) { return traced(ctx, trace) + by_value((struct pair){1, 2}, 3) + wide(4) + none() + undeclared(); })")
                            .object;
  const auto arguments = [&](const Environments::Options& options) {
    std::map<std::string, RegSet> by_name;
    for (const Reference& reference : Environments(object, options).of(index_of(object, "p")).references) {
      if (reference.kind == RefKind::Function) by_name[reference.name] = reference.arguments;
    }
    return by_name;
  };
  const std::map<std::string, RegSet> expected{
      {"traced", up_to(2)}, {"by_value", up_to(3)}, {"wide", up_to(2)}, {"none", 0}, {"undeclared", up_to(2)}};
  EXPECT_EQ(arguments({.narrows_static_calls = true, .narrows_global_calls = true}), expected);
  EXPECT_THAT(arguments({}), testing::Each(testing::Pair(testing::_, kArgumentRegs)));
}

TEST_F(ProofEnvironments, KnowResizableMapsAndArenas) {
  const Object object = from_c(R"(
    struct { __uint(type, 33); __uint(max_entries, 1); } arena SEC(".maps");
    ARRAY(counts, __u64);
    __noinline int count(void) { __u32 key = 0; return bpf_map_lookup_elem(&counts, &key) != 0; }
    XDP(p) { return count(); })")
                            .object;
  const std::size_t function = index_of(object, "count");
  EXPECT_EQ(Environments(object, {}).of(function).reference(1).map.value_size, 8U);
  const Environment resized = Environments(object, {.resizable_maps = {"counts"}}).of(function);
  EXPECT_EQ(resized.reference(1).map.value_size, 0U);
  EXPECT_TRUE(has_arena_mark(resized));
}

}  // namespace
}  // namespace bpftrim
