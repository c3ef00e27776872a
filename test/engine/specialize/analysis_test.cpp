// Which maps may be specialized, and which input is refused. None of this needs a kernel.

#include "specialize/tables.h"
#include "workload/sample_files.h"

namespace bpftrim {
namespace {

using enum MapAccess;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Optional;

using MapAnalysis = NeedsClang;
using BadSpecialization = NeedsClang;

constexpr const char* kHelpers = R"(
  TABLE(other, HASH, 8);
  STATIC int get(const struct value* v) { return v->kind; }
  STATIC void set(struct value* v) { v->kind = 1; }
  STATIC void set_deeper(struct value* v) { set(v); trace++; }
  STATIC void set_behind(struct value* volatile* v) { (*v)->kind = 1; }
  STATIC __u32* field_of(struct value* v) { trace++; return &v->kind; }
  STATIC struct value* find(void* map, __u32 key) { return bpf_map_lookup_elem(map, &key); }
  STATIC void forget(void* map, __u32 key) { bpf_map_delete_elem(map, &key); }
  __attribute__((noinline)) int replaceable(struct value* v) { return v ? v->kind : 0; }
  struct pair { __u64 amount; struct value* v; };
  __hidden __attribute__((noinline)) int pay(struct pair p) { return p.v->kind -= p.amount; }
  __hidden __attribute__((noinline)) int pay_wide(__int128 amount, struct value* v) { return v->kind -= amount; }
  static long visit(void* map, void* key, struct value* v, void* data) { return v->kind = 0; }
  static long round_of(__u32 index, struct value** v) { return (*v)->kind = 0; }
)";

/// In `code`, M is a map of the case's own, and `v` points to one of its values.
struct UseCase {
  std::string code;
  /// What shows that it is written. Nothing if any sign will do.
  std::optional<MapAccess> access;
};

/// Calls `check` with each case and the use of its map.
template <class Check>
void for_each_use(const std::vector<UseCase>& cases, Check check) {
  std::string source = kHelpers;
  for (std::size_t i = 0; i < cases.size(); ++i) {
    source += fmt::format(R"(
      #undef M
      #define M m{0}
      TABLE(M, HASH, 8);
      XDP(p{0}) {{ KEY(); struct value* v = bpf_map_lookup_elem(&M, &key); if (!v) return 0; {1}; return 2; }})",
                          i, cases[i].code);
  }
  const Specializer specializer(from_tables_c(source));
  for (std::size_t i = 0; i < cases.size(); ++i) {
    SCOPED_TRACE(cases[i].code);
    check(cases[i], use_of(specializer, fmt::format("m{}", i)));
  }
}

TEST_F(MapAnalysis, ReadsLeaveAMapReadOnly) {
  for_each_use({{"return v->kind"},
                {"return ((__u8*)v)[packet[1] & 15]"},
                {"return get(v)"},
                {"return *field_of(v)"},
                {"struct value* volatile spilled = v; return spilled->kind"},
                {"struct value copy = *v; set(&copy); return get(&copy)"},
                {"v = find(&M, v->number); return v ? v->kind : 0"},
                {"v = bpf_map_lookup_elem(&other, &v->number); if (v) v->kind++"},
                {"bpf_map_update_elem(&other, &key, v, BPF_ANY)"},
                {"return bpf_csum_diff(0, 0, &v->kind, 4, 0)"}},
               [](const UseCase&, const MapUse& use) {
                 EXPECT_NE(use.find(Lookup), nullptr);
                 EXPECT_TRUE(use.is_read_only());
               });
}

/// Assembly that starts with `v` in the slot at -64 and in r2, and may use r1 and r3.
std::string with_spill(const std::string& lines) {
  return R"(asm volatile("r2 = %0; *(u64 *)(r10 - 64) = r2; )" + lines + R"(" :: "r"(v) : "r1", "r2", "r3"))";
}

TEST_F(MapAnalysis, WhatIsLeftOfAPointerEscapesOnlyWhereItIsRead) {
  const std::string either = "r1 = r10; r1 += -72; r3 = *(u8 *)(r2 + 0); if r3 == 0 goto +1; r1 = r2; ";
  const std::string half = "r1 = 0; *(u32 *)(r10 - 64) = r1; ";
  for_each_use({{with_spill(half + "r1 = *(u32 *)(r10 - 64)")},
                {with_spill("if r2 != 0 goto +1; r2 *= 3")},
                {with_spill(either + "r1 = *(u32 *)(r1 + 4)")}},
               [](const UseCase&, const MapUse& use) { EXPECT_TRUE(use.is_read_only()); });
  for_each_use({{with_spill(half + "r1 = *(u32 *)(r10 - 60)")},
                {with_spill("if r2 == 0 goto +1; r2 *= 3")},
                {with_spill(either + "r1 = *(u32 *)(r1 + 8)")},
                {with_spill(either + "if r3 == 1 goto +1; r1 += 8; r1 = *(u32 *)(r1 + 0)")}},
               [](const UseCase&, const MapUse& use) { EXPECT_NE(use.find(ValueEscape), nullptr); });
}

TEST_F(MapAnalysis, FindsEveryWayToWrite) {
  for_each_use(
      {{"v->kind = 1", ValueWrite},
       {"__sync_fetch_and_add(&v->wide, 1)", ValueWrite},
       {"return __sync_val_compare_and_swap(&v->wide, 1, 2)", ValueWrite},
       {"((__u8*)v)[packet[1] & 15] = 1", ValueWrite},
       {R"(__u64 at = packet[1] & 7; asm volatile("%0 += %1" : "+r"(at) : "r"(v)); *(__u8*)at = 1)", ValueWrite},
       {"set(v)", ValueWrite},
       {"set_deeper(v)", ValueWrite},
       {"*field_of(v) = 1", ValueWrite},
       {"v = find(&M, v->number); if (v) v->kind = 1", ValueWrite},
       {"struct value* volatile spilled = v; spilled->kind = 1", ValueWrite},
       {"struct value* w = bpf_map_lookup_elem(&other, &key); if (!w) w = v; w->kind = 1", ValueWrite},
       {"struct value own = {}; struct value* w = &own;"
        "_Pragma(\"nounroll\") for (int i = 0; i < packet[1]; i++) { w->kind += get(w); w = v; }",
        ValueWrite},
       {"bpf_xdp_load_bytes(ctx, 0, v, 8)", ValueWrite},
       {"bpf_probe_read_kernel(&v->wide, 8, 0)", ValueWrite},
       {"bpf_map_update_elem(&M, &key, packet, BPF_ANY)", Update},
       {"bpf_map_delete_elem(&M, &key)", Update},
       {"forget(&M, v->number)", Update},
       {"bpf_map_delete_elem(packet[1] ? (void*)&M : (void*)&other, &key)", Update},
       {"trace = (__u64)v", ValueEscape},
       {"return v == bpf_map_lookup_elem(&M, packet)", ValueEscape},
       {"return (__u64)v >> 12 & 1", ValueEscape},
       {"return replaceable(v)", ValueEscape},
       {"return pay((struct pair){1, v})", ValueEscape},
       {"return pay_wide(trace, v)", ValueEscape},
       {"bpf_map_delete_elem(&M, &key); return v->kind", StaleRead},
       {"forget(&M, 1); return get(v)", StaleRead},
       {"bpf_map_delete_elem(&M, &key); bpf_map_update_elem(&other, &key, v, BPF_ANY)", StaleRead},
       {"trace = (__u64)&M", MapEscape},
       {"bpf_for_each_map_elem(&M, visit, 0, 0)"},
       {"struct value* volatile spilled = v; set_behind(&spilled)"},
       {"struct value* held = v; bpf_loop(2, round_of, &held, 0)"},
       {"struct value* volatile both[2] = {v, v}; both[packet[1] & 1]->kind = 1"},
       {"v = bpf_map_lookup_percpu_elem(&M, &key, 0); if (v) v->kind = 1"},
       {"bpf_fib_lookup(ctx, (void*)v, 16, 0)"},
       {"struct bpf_dynptr d; bpf_dynptr_from_mem(v, 16, 0, &d); bpf_dynptr_write(&d, 0, &key, 4, 0)"}},
      [](const UseCase& each, const MapUse& use) {
        EXPECT_FALSE(use.is_read_only());
        EXPECT_TRUE(!each.access || use.find(*each.access) != nullptr) << "no " << to_text(*each.access);
      });
}

TEST_F(MapAnalysis, AValueThatIsReadBeforeAnUpdateIsNotStale) {
  for_each_use({{"trace = v->kind; bpf_map_delete_elem(&M, &key)"},
                {"forget(&M, v->kind); v = bpf_map_lookup_elem(&M, &key); if (v) return v->kind"},
                {"forget(&other, 1); return v->kind"}},
               [](const UseCase&, const MapUse& use) { EXPECT_EQ(use.find(StaleRead), nullptr); });
}

TEST_F(MapAnalysis, SitesNameTheirInstructions) {
  const Specializer specializer(TableProgram{.body = "KEY(); OBEY(); LOOK_UP();"}.compiled());
  std::multiset<std::pair<std::int64_t, MapAccess>> calls;
  for (const AccessSite& site : use_of(specializer, "table").sites) {
    const Insn& insn = specializer.object().functions().at(site.function).code.at(site.at);
    EXPECT_EQ(site.id, (SiteId{"p", insn.origin}));
    calls.emplace(insn.imm, site.access);
  }
  EXPECT_THAT(calls,
              ElementsAre(std::pair(BPF_FUNC_map_lookup_elem, Lookup), std::pair(BPF_FUNC_map_update_elem, Update),
                          std::pair(BPF_FUNC_map_delete_elem, Update)));
}

TEST_F(MapAnalysis, AMapThatCanBeWrittenUnseenNeedsAWord) {
  Specializer specializer(from_tables_c(R"(
    TABLE(pinned, LRU_HASH, 8, __uint(pinning, 1););
    struct shape { __uint(type, BPF_MAP_TYPE_HASH); __uint(max_entries, 8); __type(key, __u32); __type(value, struct value); };
    struct shape inner SEC(".maps"), alike SEC(".maps");
    struct { __uint(type, BPF_MAP_TYPE_ARRAY_OF_MAPS); __uint(max_entries, 2); __type(key, __u32);
             __array(values, struct shape); } outer SEC(".maps") = {.values = {&inner}};
    struct { __uint(type, BPF_MAP_TYPE_ARRAY); __uint(max_entries, 2); __uint(map_flags, BPF_F_MMAPABLE);
             __type(key, __u32); __type(value, struct value); } mapped SEC(".maps");
    #define TRY(map) if (bpf_map_lookup_elem(&map, &key)) trace++
    XDP(p) { KEY(); TRY(pinned); TRY(inner); TRY(alike); TRY(mapped); TRY(outer); return 2; })"));
  for (const auto& [map, cause] :
       {std::pair("pinned", "pinned"), {"inner", "outer"}, {"alike", "outer"}, {"mapped", "mapped into memory"}}) {
    SCOPED_TRACE(map);
    const SpecializedObject unvouched = specializer.specialize({{{.map = map}}});
    EXPECT_THAT(unvouched.report.maps.at(0).reason, HasSubstr(cause));
    EXPECT_TRUE(unvouched.object.bytes() == specializer.object().bytes());

    const SpecializationReport vouched = specializer.specialize({{{.map = map, .is_vouched = true}}}).report;
    EXPECT_EQ(vouched.maps.at(0).cover, Cover::Guard);
    EXPECT_THAT(vouched.assumptions, testing::Contains(AllOf(HasSubstr("vouches"), HasSubstr(map))));
    EXPECT_THAT(vouched.assumptions, testing::Contains(AllOf(HasSubstr("declared sizes"), HasSubstr(map))));
    EXPECT_EQ(specializer.specialize({{{.map = map, .is_frozen = true}}}).report.maps.at(0).cover, Cover::Frozen);
  }
  EXPECT_FALSE(specializer.obstacle({.map = "outer"}));

  const TableProgram beside_iterator{.declarations = R"(SEC("iter") int any(void* ctx) { return 0; })"};
  EXPECT_THAT(Specializer(beside_iterator.compiled()).obstacle({"table"}), Optional(HasSubstr("iterator any")));
}

TEST_F(MapAnalysis, NoWordHelpsWhereAProgramMayWrite) {
  const auto obstacle_of = [](const TableProgram& program) {
    return Specializer(program.compiled()).obstacle({.map = "table", .is_vouched = true});
  };
  EXPECT_EQ(obstacle_of({}), std::nullopt);
  EXPECT_THAT(obstacle_of({.declarations = R"(SEC("tc") int odd(void* ctx) {
                asm volatile(".quad 0xff"); return !bpf_map_lookup_elem(&table, ctx); })"}),
              Optional(HasSubstr("in odd")));
  EXPECT_THAT(obstacle_of({.type = "ARRAY", .body = "KEY(); OBEY(); LOOK_UP();"}), Optional(HasSubstr("updated in p")));
  EXPECT_THAT(obstacle_of({.type = "ARRAY", .declarations = R"(XDP(counter) {
                KEY(); struct value* v = bpf_map_lookup_elem(&table, &key); if (v) v->wide++; return 2; })"}),
              Optional(HasSubstr("written in counter")));
  EXPECT_THAT(obstacle_of({.declarations = R"(SEC("lsm.s/file_open") int sleeper(void* ctx) { return 0; })"}),
              Optional(HasSubstr("sleep")));
  // Only newer headers have the type.
  EXPECT_THAT(obstacle_of({.declarations = R"(#undef bpf_wq
                struct job { struct bpf_wq { __u64 opaque[2]; } work; }; ARRAY(jobs, struct job);)",
                           .flags = "-Dbpf_wq=unused_wq"}),
              Optional(HasSubstr("sleep")));
}

TEST_F(MapAnalysis, AResultLeavesNoSpillsForTheKernelToDelete) {
  const Object object = TableProgram{.body = "FAST_CALL(); KEY(); LOOK_UP();"}.compiled();
  EXPECT_TRUE(has_fast_call_in(object, "p"));
  EXPECT_FALSE(has_fast_call_in(specialized(object, table_of(random_keys(2, 4))).object, "p"));
}

TEST_F(MapAnalysis, LocksAreNotCopied) {
  const Specializer specializer(from_tables_c(R"(
    struct locked { struct bpf_spin_lock lock; __u32 number; };
    ARRAY(table, struct locked);
    XDP(p) { KEY(); struct locked* v = bpf_map_lookup_elem(&table, &key); return v ? v->number : 0; })"));
  EXPECT_TRUE(use_of(specializer, "table").definition.has_managed_fields);
  EXPECT_TRUE(specializer.obstacle({"table"}));
}

TEST_F(BadSpecialization, AStringThatMayBeCutShortIsNotBuiltInUnguarded) {
  const Specializer specializer(from_tables_c(R"(
    struct hop { char mac[6]; };
    struct { __uint(type, BPF_MAP_TYPE_HASH); __uint(max_entries, 4); __type(key, __u32); __type(value, struct hop); } table SEC(".maps");
    XDP(p) { KEY(); struct hop* v = bpf_map_lookup_elem(&table, &key); return v ? v->mac[5] : 0; })"));
  write_file(scratch_file("hops.json"), R"([{"key": 0, "value": {"mac": ""}}])");
  const std::vector<std::string> maps{"table=" + scratch_file("hops.json").string()};
  EXPECT_EQ(read_specialization(specializer, {.maps = maps}).snapshots.size(), 1);
  EXPECT_THAT([&] { read_specialization(specializer, {.maps = maps, .frozen = {"table"}}); },
              is_refused_with("has value.mac only up to its first zero"));
}

TEST_F(BadSpecialization, ALoadOfTheTimestampsTypeIsNeverFoldedAway) {
  const Object object =
      TableProgram{.declarations = R"(SKB("tc", q) { return ctx->mark ? ctx->tstamp_type : ctx->tstamp; })"}.compiled();
  EXPECT_THAT([&] { specialized(object, {"table"}); }, is_refused_with("both tstamp and tstamp_type"));
}

TEST_F(BadSpecialization, DumpsAndFlagsAreRefusedByName) {
  const Specializer specializer(
      TableProgram{.body = "KEY(); OBEY(); struct value* v = bpf_map_lookup_elem(&counts, &key); if (v) v->wide++;"
                           "trace = limit; LOOK_UP();",
                   .declarations = "TABLE(counts, ARRAY, 4); TABLE(idle, HASH, 4); const volatile __u8 limit = 1;"}
          .compiled());
  const auto dump = [](const std::string& map, std::size_t key_size, std::size_t value_size) {
    return saved_dumps(fmt::format("{}-{}", key_size, value_size), {map}, {{map, Bytes(key_size), Bytes(value_size)}});
  };
  const auto refusal = [&](const DeclaredSpecialization& flags) {
    return refusal_of([&] { read_specialization(specializer, flags); });
  };
  const auto says = [](auto... parts) { return AllOf(HasSubstr(parts)...); };
  EXPECT_EQ(refusal({.maps = dump("table", 4, 16)}), "no refusal");
  EXPECT_THAT(refusal({.maps = dump("table", 5, 16)}), says("table", "key", "5", "4"));
  EXPECT_THAT(refusal({.maps = dump("table", 4, 12)}), says("table", "value", "12", "16"));
  EXPECT_THAT(refusal({.maps = dump("tables", 4, 16)}), says("tables", "counts"));
  EXPECT_THAT(refusal({.maps = dump("table", 4, 16), .frozen = {"table"}}), says("--frozen table", "updated in p"));
  EXPECT_THAT(refusal({.maps = dump("counts", 4, 16), .frozen = {"counts"}}), says("--frozen counts", "written in p"));
  EXPECT_THAT(refusal({.frozen = {"idle"}}), says("--frozen idle", "no dump"));
  EXPECT_THAT(refusal({.frozen = {".bss"}}), says("--frozen .bss", ".rodata"));
  EXPECT_THAT(refusal({.vouched = {"absent"}}), says("--vouch absent", "table"));
  EXPECT_THAT(refusal({.constants = {{"trace", std::int64_t{1}}}}), says("trace", "limit"));
  EXPECT_THAT(refusal({.constants = {{"limit", std::int64_t{256}}}}), says("limit", "256"));
  const std::vector<MapEntry> twice{{"table", Bytes(4), Bytes(16, 1)}, {"table", Bytes(4), Bytes(16, 2)}};
  EXPECT_THAT(refusal({.maps = saved_dumps("twice", {"table"}, twice)}), says("table", "two values"));
}

TEST_F(BadSpecialization, EntriesThatNoSuchMapHoldsAreRefused) {
  const auto refusal = [](const TableProgram& program, const Keys& keys, const Keys& hot = {}) {
    return refusal_of([&] { specialized(program.compiled(), table_of(keys), hot); });
  };
  EXPECT_THAT(refusal({}, {Bytes(3)}), AllOf(HasSubstr("table"), HasSubstr("3")));
  EXPECT_THAT(refusal({}, {Bytes(4)}, {Bytes(3)}), AllOf(HasSubstr("table"), HasSubstr("sampled")));
  EXPECT_THAT(refusal({"ARRAY"}, {bytes_of(4096)}), HasSubstr("4096 elements"));
  EXPECT_THAT(refusal({"LPM_TRIE", 8}, {{33, 0, 0, 0, 10, 0, 0, 0}}), HasSubstr("33"));
  EXPECT_THAT(refusal({"LPM_TRIE", 8}, {{8, 0, 0, 0, 10, 0, 0, 0}, {8, 0, 0, 0, 10, 1, 0, 0}}), HasSubstr("repeats"));
}

TEST_F(BadSpecialization, AResultIsNotSpecializedAgain) {
  const Snapshot snapshot = table_of(random_keys(2, 4));
  const Object result = specialized(TableProgram{}.compiled(), snapshot).object;
  EXPECT_THAT([&] { specialized(result, snapshot); }, is_refused_with("already specialized"));
}

TEST_F(MapAnalysis, ExcludedAndPlainSitesStayAsTheyAre) {
  Specializer specializer(TableProgram{}.compiled());
  const Snapshot snapshot = table_of(random_keys(2, 4));
  const SiteId site = use_of(specializer, "table").sites.at(0).id;
  for (const Specialization& given : {Specialization{.snapshots = {snapshot}, .excluded = {"p"}},
                                      Specialization{.snapshots = {snapshot}, .plain_sites = {site}}}) {
    const SpecializedObject result = specializer.specialize(given);
    EXPECT_TRUE(result.object.bytes() == specializer.object().bytes());
    EXPECT_THAT(result.report.sites.at(0).passes, IsEmpty());
    EXPECT_NE(result.report.sites.at(0).reason, "");
    EXPECT_FALSE(read_manifest(result.object));
  }
}

}  // namespace
}  // namespace bpftrim
