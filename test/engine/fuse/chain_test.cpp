#include <fmt/core.h>

#include "elf/object.h"
#include "fuse/sources.h"
#include "proof/splice/members.h"

namespace bpftrim {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::Field;
using testing::FieldsAre;
using testing::HasSubstr;
using testing::SizeIs;

class Chains : public NeedsClang {
 protected:
  static FusedObject fused(const std::vector<std::string>& sources, const Fusion& fusion) {
    std::vector<NamedObject> inputs;
    for (const std::string& source : sources) inputs.push_back(from_c(source));
    return fuse(inputs, fusion);
  }
  static auto fusing(ChainHook hook, const std::vector<std::string>& sources,
                     const std::vector<std::string>& same = {}) {
    Fusion fusion = chain_of(hook, sources.size());
    fusion.same.insert(fusion.same.end(), same.begin(), same.end());
    return [sources, fusion] { return fused(sources, fusion); };
  }
};

const std::string kCounter = R"(
  ARRAY(hits, __u64);
  static __u32 calls;
  static __noinline int count(__u32 key) { __u64* hit = bpf_map_lookup_elem(&hits, &key); return hit ? ++*hit : 0; }
  XDP(member) { bpf_printk("call %d", ++calls); return count(ctx->rx_queue_index) > 9 ? XDP_DROP : XDP_PASS; }
)";

TEST_F(Chains, AreOneProgramWithEveryMembersOwnStatics) {
  const Object object = fusing(ChainHook::Xdp, {kCounter, kCounter + ' '}, {"hits"})().object;
  std::vector<std::string> names;
  for (const Function& function : object.functions()) names.push_back(function.name);
  EXPECT_THAT(names, testing::UnorderedElementsAre("count", "count_2", "fused"));
  EXPECT_THAT(object.maps(), ElementsAre(Field(&MapDefinition::name, "hits")));
  EXPECT_THAT(global_names(object), testing::IsSupersetOf({"calls", "calls_2", "trace"}));
  if (!host_kernel_problem()) {
    EXPECT_EQ(libbpf_problem(object), "");
  }
}

TEST_F(Chains, LeaveNoSpillsForTheKernelToDelete) {
  const std::string spilling = "XDP(spilling) { FAST_CALL(); return XDP_PASS; }";
  EXPECT_TRUE(has_fast_call_in(from_c(spilling).object, "spilling"));
  EXPECT_FALSE(has_fast_call_in(fusing(ChainHook::Xdp, {spilling, "XDP(other) { return 2; }"})().object, "fused"));
}

TEST_F(Chains, KeepCoreRecordsFromOtherSections) {
  const std::string plain = R"(SEC("tp/sched/sched_switch") int a(void* ctx) { return 1; })";
  const std::string relocated = R"(
    struct task_struct { int tgid; } __attribute__((preserve_access_index));
    SEC("tracepoint/sched/sched_switch") int b(void* ctx) {
      return bpf_probe_read_kernel(&trace, 4, &((struct task_struct*)bpf_get_current_task())->tgid);
    })";
  const Object object = fusing(ChainHook::Tracepoint, {plain, relocated})().object;
  EXPECT_THAT(function_named(object, "fused").environment.references,
              Contains(Field(&Reference::name, "core:task_struct.tgid")));
  if (!host_kernel_problem()) {
    EXPECT_EQ(libbpf_problem(object), "");
  }
}

TEST_F(Chains, RefuseNamesThatClashOrDiffer) {
  const std::string other = "XDP(other) { return 2; }";
  EXPECT_THAT(fusing(ChainHook::Xdp, {kCounter, kCounter + ' '}), is_refused_with("names clash: hits ("));
  EXPECT_THAT(fusing(ChainHook::Xdp, {"__weak int x;" + kCounter, "__weak int x;" + other}),
              is_refused_with("clash: x"));
  EXPECT_THAT(fusing(ChainHook::Xdp, {kCounter, "ARRAY(hits, __u32);" + other}, {"hits"}), is_refused_with("hits"));
  EXPECT_THAT(fusing(ChainHook::Xdp, {"int x = 1;" + kCounter, "int x = 2;" + other}, {"x"}),
              is_refused_with("define it differently"));
  EXPECT_THAT(fusing(ChainHook::Xdp, {kCounter, other}, {"hist"}), is_refused_with("--same hist: no two objects"));
  EXPECT_THAT(fusing(ChainHook::Xdp, {kCounter, "int fused;" + other}), is_refused_with("--name"));
}

TEST_F(Chains, RefuseSlotsThatLinkingWouldCross) {
  const auto numbered = [](const std::string& name) {
    return fmt::format(R"(__u32 {0}_calls[9] SEC("maps") = {{BPF_MAP_TYPE_PROG_ARRAY, 4, 4, 4, 0, 1}};
      SKB("1/0", {0}_next) {{ return 2; }}
      SKB("classifier", {0}) {{ bpf_tail_call(ctx, &{0}_calls, 0); return -1; }})",
                       name);
  };
  const auto tagged = [](const std::string& name) {
    return fmt::format(R"(JUMPS(4); __attribute__((btf_decl_tag("tail:jumps/1"))) SKB("tc", {0}_next) {{ return 2; }}
      SKB("tc", {0}) {{ CALL(1); return -1; }})",
                       name);
  };
  Fusion fusion = chain_of(ChainHook::Tc, 2);
  fusion.members = {{0, "a"}, {1, "b"}};
  EXPECT_THAT([&] { fused({numbered("a"), numbered("b")}, fusion); }, is_refused_with("a_next in slot 0 of a_calls"));
  EXPECT_THAT(fused({numbered("a"), R"(SKB("classifier", b) { return 0; })"}, fusion).report.runs.at(0).members,
              ElementsAre("a", "a_next", "b"));
  fusion.apart = {"jumps"};
  EXPECT_THAT([&] { fused({tagged("a"), tagged("b")}, fusion); }, is_refused_with("a_next in slot 1 of jumps"));
}

TEST_F(Chains, RefuseToPassOnWhatTheKernelResets) {
  const std::string setter = R"(SKB("cgroup_skb/egress", a) { ctx->cb[4] = 1; return 1; })";
  const std::string reader = R"(SKB("cgroup_skb/egress", b) { return !ctx->cb[4]; })";
  EXPECT_THAT(fusing(ChainHook::Cgroup, {setter, reader}), is_refused_with("b may read cb"));
  EXPECT_THAT(fusing(ChainHook::Cgroup, {reader, setter})().report.runs, SizeIs(1));
  const auto counting_in = [](const std::string& place) {
    return R"(struct counts { __u32 words[16]; }; static struct counts own;
      static __noinline int count(struct counts* c) { return ++c->words[12] & 1; }
      SKB("cgroup_skb/egress", b) { return count(ctx->len ? (void*))" +
           place + " : (void*)&own + 4); }";
  };
  EXPECT_THAT(fusing(ChainHook::Cgroup, {setter, counting_in("ctx")}), is_refused_with("b may read cb"));
  EXPECT_THAT(fusing(ChainHook::Cgroup, {setter, counting_in("&own")})().report.runs, SizeIs(1));

  const std::vector<std::string> stampers{R"(SKB("tc", a) { ctx->tstamp = 0; return -1; })",
                                          R"(SKB("tc", b) { ctx->tstamp = 5; return -1; })"};
  EXPECT_THAT(fusing(ChainHook::Tc, stampers), is_refused_with("b may set tstamp"));
  EXPECT_THAT(fusing(ChainHook::Tcx, stampers)().report.runs, SizeIs(1));
  EXPECT_THAT(fusing(ChainHook::Tcx, {R"(SKB("tc", c) { trace = ctx->tstamp_type; return -1; })", stampers[1]}),
              is_refused_with("c uses tstamp or tstamp_type"));
}

TEST_F(Chains, KeepTheFlagUnlessTheSectionRulesItOut) {
  const auto has_flag = [](const std::string& section) {
    const auto member = [&](const char* name) {
      return from_c(fmt::format(R"(SKB("{}", {}) {{ return 1; }})", section, name));
    };
    return chain_programs({member("a"), member("b")}, chain_of(ChainHook::Cgroup, 2)).rule.has_flag;
  };
  EXPECT_TRUE(has_flag("cgroup/skb"));
  EXPECT_TRUE(has_flag("own_name"));
  EXPECT_TRUE(has_flag("cgroup/bind"));
  EXPECT_FALSE(has_flag("cgroup_skb/ingress"));
  EXPECT_FALSE(has_flag("cgroup/connect4"));
}

TEST_F(Chains, KeepApartWhatTheUserSaysIsNotOne) {
  Fusion fusion = chain_of(ChainHook::Xdp, 2);
  fusion.apart = {"hits"};
  EXPECT_THAT(
      fused({kCounter, kCounter + ' '}, fusion).object.maps(),
      ElementsAre(testing::AllOf(Field(&MapDefinition::name, "hits"), Field(&MapDefinition::max_entries, 4)),
                  testing::AllOf(Field(&MapDefinition::name, "hits_2"), Field(&MapDefinition::max_entries, 4))));
  EXPECT_THAT([&] { fused({kCounter, "XDP(b) { return 2; }"}, fusion); }, is_refused_with("--apart hits"));
}

TEST_F(Chains, ShareAFunctionOnlyIfItIsTheSame) {
  const auto with = [](int factor, const char* name) {
    return fmt::format(
        "__noinline int scale(int x) {{ return x * {}; }} XDP({}) {{ return scale(ctx->rx_queue_index); }}", factor,
        name);
  };
  EXPECT_THAT(function_named(fusing(ChainHook::Xdp, {with(3, "a"), with(3, "b")}, {"scale"})().object, "fused").callees,
              SizeIs(1));
  EXPECT_THAT(fusing(ChainHook::Xdp, {with(3, "a"), with(5, "b")}, {"scale"}), is_refused_with("differently"));
}

TEST_F(Chains, SettleTheirLicense) {
  const auto under = [](const std::string& license) {
    return std::vector{from_c("XDP(a) { return 2; }", "-DLICENSE='\"" + license + "\"'"),
                       from_c("XDP(b) { return 2; }")};
  };
  const auto license_of = [](const FusedObject& result) {
    const ElfImage image = read_elf(result.object.bytes());
    const Bytes& text = image.sections[image.find_section("license").value()].data;
    return std::string(text.begin(), std::ranges::find(text, 0));
  };
  Fusion fusion = chain_of(ChainHook::Xdp, 2);
  EXPECT_EQ(license_of(fuse(under("Dual BSD/GPL"), fusion)), "GPL");
  EXPECT_THAT([&] { fuse(under("MIT"), fusion); }, is_refused_with("--license"));
  fusion.license = "Dual MIT/GPL";
  EXPECT_EQ(license_of(fuse(under("MIT"), fusion)), "Dual MIT/GPL");
}

TEST_F(Chains, RunInTheirHooksOrder) {
  const std::vector<std::string> sources{
      "XDP(c) { return 2; }", "XDP(b) { return 2; }",
      R"(struct { __uint(priority, 10); } _d SEC(".xdp_run_config"); XDP(d) { return 2; })"};
  Fusion fusion = chain_of(ChainHook::Xdp, 3);
  EXPECT_THAT(fused(sources, fusion).report.runs[0].members, ElementsAre("d", "c", "b"));
  EXPECT_THAT(fused(sources, fusion).report.notes, Contains(HasSubstr("--as-attached")));
  fusion.as_attached = true;
  EXPECT_THAT(fused(sources, fusion).report.runs[0].members, ElementsAre("d", "b", "c"));
  fusion = chain_of(ChainHook::Lsm, 2);
  fusion.as_attached = true;
  EXPECT_THAT(fused({R"(SKB("lsm/file_open", a) { return 0; })", R"(SKB("lsm/file_open", b) { return 0; })"}, fusion)
                  .report.runs[0]
                  .members,
              ElementsAre("b", "a"));
}

TEST_F(Chains, TakeFragmentsOnlyIfAllMembersDo) {
  const std::string fragments = R"(SEC("xdp.frags") int a(struct xdp_md* ctx) { return 2; })";
  const auto section = [](const auto& make) { return function_named(make().object, "fused").section; };
  EXPECT_EQ(section(fusing(ChainHook::Xdp, {fragments, "XDP(b) { return 2; }"})), "xdp");
  EXPECT_EQ(section(fusing(ChainHook::Xdp, {fragments, fragments + ' '})), "xdp.frags");
}

TEST_F(Chains, AreCutWhereTheStackEnds) {
  const std::string small = R"(SKB("tc", small) { CROWD(); return -1; })";
  const std::vector inputs{from_c(small), from_c(small + ' '),
                           from_c(R"(SKB("tc", large) { FULL_FRAME(); return -1; })")};
  const Fusion fitted =
      fit_fusion(inputs, chain_of(ChainHook::Tcx, 3), [](const auto&, const auto&) { return std::nullopt; }).fusion;
  const FusedObject result = fuse(inputs, fitted);
  EXPECT_THAT(result.report.cuts, ElementsAre(FieldsAre("fused", "large", HasSubstr("large uses 512"))));
  EXPECT_THAT(result.object.functions(),
              ElementsAre(Field(&Function::name, "fused"), Field(&Function::name, "fused_2")));
}

TEST_F(Chains, RefuseMembersThatDoNotBelongTogether) {
  const auto in = [](const char* section, const char* body = "") {
    return fmt::format(R"(SKB("{}", member) {{ {}; return 1; }})", section, body);
  };
  EXPECT_THAT(fusing(ChainHook::Xdp, {kCounter, in("tc")}), is_refused_with("not a program for the hook xdp"));
  EXPECT_THAT(fusing(ChainHook::Cgroup, {in("cgroup_skb/ingress"), in("cgroup_skb/egress")}),
              is_refused_with("same type"));
  EXPECT_THAT(fusing(ChainHook::Tracepoint, {in("tp/a/b"), in("tp/a/c")}), is_refused_with("same place"));
  EXPECT_THAT(fusing(ChainHook::Xdp, {kCounter, "XDP(a) { return 1; } XDP(b) { return 2; }"}),
              is_refused_with("one of a, b"));
  EXPECT_THAT(fusing(ChainHook::Tracepoint, {in("tp/a/b"), in("tp/a/b", "bpf_get_attach_cookie(ctx)")}),
              is_refused_with("cookie"));
  EXPECT_THAT(fusing(ChainHook::Cgroup, {in("cgroup/sock"), in("cgroup/sock", "bpf_get_local_storage(ctx, 0)")}),
              is_refused_with("storage"));
  EXPECT_THAT(fusing(ChainHook::Cgroup, {in("cgroup/sock"), in("cgroup/sock", "bpf_set_retval(0)")}),
              is_refused_with("error code"));
  EXPECT_THAT(fusing(ChainHook::Tc, {"JUMPS(2);" + in("tc", "CALL(1)"), in("tc")}), is_refused_with("skip the rest"));
}

TEST(VoidLsmHooks, AreThoseOfThisKernel) {
  const std::filesystem::path path = "/sys/kernel/btf/vmlinux";
  if (!std::filesystem::exists(path)) GTEST_SKIP() << "this kernel has no BTF";
  const Btf btf(read_file(path));
  for (const BtfType& type : btf.types()) {
    constexpr std::string_view kPrefix = "bpf_lsm_";
    if (type.kind != BtfKind::Function || !type.name.starts_with(kPrefix)) continue;
    const std::string hook = type.name.substr(kPrefix.size());
    // These two are no hooks.
    if (hook == "find_cgroup_shim" || hook == "get_retval_range") continue;
    EXPECT_EQ(is_void_lsm_hook(hook), btf.type(type.target).target == 0) << hook;
  }
}

}  // namespace
}  // namespace bpftrim
