// Each pass, shown in the report and in what the code does, beside the compiled program in the kernel.

#include "specialize/tables.h"

namespace bpftrim {
namespace {

using enum SitePass;
using testing::Contains;
using testing::ElementsAre;
using testing::IsEmpty;

/// Too many, and too far apart, to hash a whole table.
const std::vector<std::uint32_t> kScatteredLengths{40, 51, 64, 75, 88, 99, 112, 125};

std::uint8_t low_byte(std::uint32_t number) { return static_cast<std::uint8_t>(number); }

/// The keys, those that differ from the first few in one bit, and some others.
Keys around(const Keys& keys, std::size_t size) {
  Keys all = random_keys(50, size, 99);
  all.insert(all.end(), {Bytes(size, 0), Bytes(size, 0xff)});
  all.insert(all.end(), keys.begin(), keys.end());
  for (const Bytes& key : first_of(keys, 6)) {
    for (std::size_t bit = 0; bit < 8 * size; ++bit) all.emplace_back(key)[bit / 8] ^= 1 << bit % 8;
  }
  return all;
}

Bytes with_length(Bytes key, std::uint32_t length) {
  std::ranges::copy(bytes_of(length), key.begin());
  return key;
}

/// The lengths take turns, and each prefix lies inside the one before it if it is longer. As the kernel allows, the
/// bits after a prefix are not zero.
Keys prefixes(std::size_t count, std::size_t size, const std::vector<std::uint32_t>& lengths) {
  const Keys addresses = random_keys(count, size);
  std::map<std::pair<std::uint32_t, std::vector<bool>>, Bytes> distinct;
  for (std::size_t i = 0; i < count; ++i) {
    const Bytes& address = addresses[i / lengths.size()];
    std::vector<bool> bits(lengths[i % lengths.size()]);
    for (std::size_t bit = 0; bit < bits.size(); ++bit) bits[bit] = (address[4 + bit / 8] << bit % 8 & 0x80) != 0;
    distinct[{bits.size(), bits}] = with_length(address, bits.size());
  }
  Keys keys;
  for (const auto& [prefix, key] : distinct) keys.push_back(key);
  std::ranges::reverse(keys);
  return keys;
}

Keys with_lengths(Keys keys, std::uint32_t length) {
  for (Bytes& key : keys) key = with_length(key, length);
  return keys;
}

class Passes : public RunsTables {
 protected:
  /// Checks that the first site gets the pass, that the result equals the original on all keys around those `asked`,
  /// and that it answers the `known` ones although the map is empty.
  static SpecializedObject expect_pass(const TableProgram& program, const Snapshot& snapshot, SitePass pass,
                                       const Keys& asked, const Keys& known, const Keys& hot = {}) {
    SCOPED_TRACE(fmt::format("{} of {} keys of {} bytes: {} {}", program.type, snapshot.entries.size(),
                             program.key_size, program.body, program.flags));
    const Object original = program.compiled();
    SpecializedObject result = specialized(original, snapshot, hot);
    EXPECT_THAT(result.report.sites.at(0).passes, Contains(pass)) << result.report.sites.at(0).reason;
    EXPECT_EQ(libbpf_problem(result.object), libbpf_problem(original));
    expect_same(original, result.object, snapshot, packets_with(around(asked, program.key_size)));
    if (known.empty()) return result;
    const TestRun expected = run_on(original, snapshot, packets_with(known));
    EXPECT_FALSE(run_on(original, {}, packets_with(known)).outputs == expected.outputs);
    EXPECT_TRUE(run_on(armed(result.object), {}, packets_with(known)).outputs == expected.outputs);
    return result;
  }

  /// With a few keys, and with many.
  static void expect_whole_tables(const TableProgram& program) {
    for (const auto& [count, pass] : {std::pair(3, Compares), std::pair(100, Hashed)}) {
      const Keys keys = random_keys(count, program.key_size);
      expect_pass(program, table_of(keys), pass, keys, keys);
    }
  }

  static Snapshot frozen(Snapshot snapshot) {
    snapshot.is_frozen = true;
    return snapshot;
  }
};

TEST_F(Passes, AnEmptyTableTakesItsCodeWithIt) {
  for (const char* type : {"HASH", "LRU_HASH", "PERCPU_HASH", "LPM_TRIE"}) {
    const TableProgram program{type, 8,
                               "KEY(); if (bpf_map_lookup_elem(&table, &key)) return bpf_redirect(1, 0); return 1;"};
    expect_pass(program, {"table"}, Empty, {}, {});
    const Object result = expect_pass(program, frozen({"table"}), Empty, {}, {}).object;
    EXPECT_EQ(calls_in(result, BPF_FUNC_map_lookup_elem), 0) << type;
    EXPECT_EQ(calls_in(result, BPF_FUNC_redirect), 0) << type;
  }
}

TEST_F(Passes, KeysOfAnySize) {
  for (const std::size_t size : {1, 2, 3, 4, 7, 8, 13, 40}) expect_whole_tables({.key_size = size});
}

TEST_F(Passes, TablesOfAnySize) {
  for (const std::size_t count : {1, 2, 4, 5, 8, 9, 16, 17, 33, 256, 1000, 4096}) {
    const Keys keys = random_keys(count, 8);
    expect_pass({.key_size = 8}, table_of(keys), count <= 4 ? Compares : Hashed, keys, keys);
  }
}

TEST_F(Passes, KeysThatLookLikeEmptyRowsOrSignedNumbers) {
  Keys keys;
  for (const std::uint64_t key : {0UL, ~0UL, 0x80000000UL, 0xffffffff80000000UL, 0xffffffffUL, 1UL << 32, 1UL << 63})
    keys.push_back(bytes_of(key));
  for (const char* body : {kPlainLookup, "PACKET(0); __u64 key = *(__u64*)(packet + KEY_AT); LOOK_UP();"}) {
    expect_pass({"HASH", 8, body}, table_of(keys), Hashed, keys, keys);
    expect_pass({"HASH", 8, body}, table_of(first_of(keys, 4)), Compares, keys, keys);
  }
}

TEST_F(Passes, KeysInThePacketAndInMemory) {
  for (const std::size_t size : {4, 7, 16}) {
    expect_whole_tables(
        {"HASH", size, "PACKET(0); return answer(packet, bpf_map_lookup_elem(&table, packet + KEY_AT));"});
    expect_whole_tables({"HASH", size,
                         "KEY(); __u32 zero = 0; struct key* held = bpf_map_lookup_elem(&scratch, &zero);"
                         "if (!held) return 0; *held = key; return answer(packet, bpf_map_lookup_elem(&table, held));",
                         "ARRAY(scratch, struct key);"});
  }
}

TEST_F(Passes, LookupsInLoopsAndSubprograms) {
  constexpr const char* kFind =
      "STATIC struct value* find(struct key* key) { return bpf_map_lookup_elem(&table, key); }";
  for (const auto& [body, declarations] : std::initializer_list<std::pair<const char*, const char*>>{
           {R"(KEY(); _Pragma("nounroll") for (int i = 0; i < 5; i++, key.bytes[0] ^= i) {
                 struct value* v = bpf_map_lookup_elem(&table, &key);
                 if (v) { STEP(v->number); answer(packet, v); } }
               return HIT;)",
            ""},
           {"KEY(); return answer(packet, find(*(__u32*)&key));",
            "STATIC struct value* find(__u32 key) { return bpf_map_lookup_elem(&table, &key); }"},
           {"KEY(); return number_of(*(__u32*)&key);",
            "__attribute__((noinline)) int number_of(__u32 key) {"
            "  struct value* v = bpf_map_lookup_elem(&table, &key); return v ? v->number : 0; }"},
           {"KEY(); __u32 sum = *(__u32*)&key; bpf_loop(1, add, &sum, 0); return sum;",
            "static long add(__u32 i, __u32* sum) {"
            "  __u32 key = *sum; struct value* v = bpf_map_lookup_elem(&table, &key); if (v) *sum += v->number; return "
            "0; }"},
           {"KEY(); struct value* v = bpf_map_lookup_elem(&table, &key); return v ? ((__u8*)v)[key.bytes[1] & 3] : 0;",
            ""},
           {"KEY(); struct value* v = bpf_map_lookup_elem(&table, &key);"
            "return v ? bpf_csum_diff(0, 0, &v->kind, 12, 0) : MISS;",
            ""}})
    expect_whole_tables({.body = body, .declarations = declarations});

  // The key is in the caller's frame. Whatever becomes of that, the answers must stay.
  const Object original =
      TableProgram{.body = "KEY(); return answer(packet, find(&key));", .declarations = kFind}.compiled();
  const Keys keys = random_keys(100, 4);
  expect_same(original, specialized(original, table_of(keys)).object, table_of(keys), packets_with(around(keys, 4)));
}

TEST_F(Passes, AConstantKeyFoldsItsEntry) {
  for (const char* type : {"ARRAY", "PERCPU_ARRAY", "HASH"}) {
    const TableProgram program{.type = type,
                               .body =
                                   "PACKET(0); __u32 key = 1; struct value* v = bpf_map_lookup_elem(&table, &key);"
                                   "if (!v || v->kind != 7) return bpf_redirect(1, 0); return v->number;",
                               .capacity = 4};
    Snapshot snapshot = table_of({bytes_of(0), bytes_of(2)});
    snapshot.entries[bytes_of(1)] = table_value(42, 7);
    expect_pass(program, snapshot, KnownKey, {}, {Bytes(4)});
    const SpecializedObject result = expect_pass(program, frozen(snapshot), KnownKey, {}, {Bytes(4)});
    EXPECT_EQ(result.report.folded_loads, 2) << type;
    EXPECT_EQ(calls_in(result.object, BPF_FUNC_map_lookup_elem) + calls_in(result.object, BPF_FUNC_redirect), 0)
        << type;
  }
}

TEST_F(Passes, AKeyFromAnEntryFoldsTheNextLookup) {
  const TableProgram program{.body =
                                 "KEY(); struct value* v = bpf_map_lookup_elem(&table, &key); if (!v) return 0;"
                                 "__u32 next = v->kind; return answer(packet, bpf_map_lookup_elem(&table, &next));"};
  const Keys keys{bytes_of(5), bytes_of(6), bytes_of(7)};
  const Snapshot snapshot{"table",
                          {{keys[0], table_value(1, 6)}, {keys[1], table_value(2, 5)}, {keys[2], table_value(3, 8)}}};
  EXPECT_THAT(expect_pass(program, snapshot, Compares, keys, keys).report.sites.at(1).passes, Contains(KnownKey));
}

TEST_F(Passes, AKeyThatPassesThroughTheControlBlockIsKnownUntilThatMayChange) {
  const Keys keys{bytes_of(5), bytes_of(6), bytes_of(0x105)};
  const auto is_known = [&](const std::string& between) {
    const Object object = from_tables_c(R"(
      TABLE(table, HASH, 8);
      STATIC void change(volatile struct __sk_buff* skb) { skb->cb[1] = 6; }
      SEC("tc") int p(struct __sk_buff* ctx) {
        volatile struct __sk_buff* skb = ctx;
        skb->cb[1] = 5;)" + between + R"(;
        __u32 key = skb->cb[1];
        struct value* v = bpf_map_lookup_elem(&table, &key);
        return v ? v->number : 0;
      })");
    const SpecializedObject result = specialized(object, frozen(table_of(keys)));
    expect_same(object, result.object, table_of(keys), packets_with(keys));
    return std::ranges::count(result.report.sites.at(0).passes, KnownKey) > 0;
  };
  EXPECT_TRUE(is_known("skb->cb[0] = skb->len; skb->cb[2] = bpf_get_prandom_u32(); skb->cb[2] = 0"));
  EXPECT_FALSE(is_known("if (skb->len > 20) skb->cb[1] = 6"));
  EXPECT_FALSE(is_known("((volatile __u8*)skb->cb)[5] = 1"));
  EXPECT_FALSE(is_known("change(skb)"));
}

TEST_F(Passes, WhereOnlyOneFastPathFitsTheCostliestLookupGetsIt) {
  const TableProgram program{
      .body =
          "KEY(); _Pragma(\"unroll\") for (int i = 0; i < 3; i++) STEP(!bpf_map_lookup_elem(&table, &key)); return 0;"};
  Specializer specializer(program.compiled());
  const ResultObstacle obstacle = [](const Object& result) {
    return calls_in(result, BPF_FUNC_map_lookup_elem) < 2 ? std::optional<std::string>("too much") : std::nullopt;
  };
  const SiteTimer timer = [](SpecializationReport& report) {
    ASSERT_EQ(report.sites.size(), 3);
    report.sites[1].time_share = 0.1;
    report.sites[2].time_share = 0.2;
  };
  const std::vector<SpecializationReport::Site> sites =
      fit_specialization(specializer, {.snapshots = {frozen(table_of({}))}}, obstacle, {}, timer).result.report.sites;
  EXPECT_THAT(sites.at(0).reason, testing::StartsWith("no packet came to it"));
  EXPECT_EQ(sites.at(1).reason, "too much");
  EXPECT_THAT(sites.at(2).passes, Contains(Empty));
}

TEST_F(Passes, ArraysHaveTheirZeroElementsAndTheirEnd) {
  const Keys keys{bytes_of(0), bytes_of(1), bytes_of(2), bytes_of(3)};
  expect_pass({.type = "ARRAY", .capacity = 3}, table_of({keys[0], keys[2]}), Compares, keys, keys);
  const SpecializedObject large = specialized(TableProgram{"ARRAY"}.compiled(), table_of(keys));
  expect_same(TableProgram{"ARRAY"}.compiled(), large.object, table_of(keys), packets_with(around(keys, 4)));
}

TEST_F(Passes, AFieldThatIsEqualInAllEntriesIsAConstant) {
  for (const std::string type : {"HASH", "ARRAY"}) {
    const TableProgram program{.type = type,
                               .body =
                                   "KEY(); struct value* v = bpf_map_lookup_elem(&table, &key);"
                                   "if (v && v->kind != 7) return bpf_redirect(1, 0); return answer(packet, v);",
                               .capacity = 64};
    Keys keys;
    Snapshot snapshot{"table"};
    for (std::uint32_t i = 0; i < 64; ++i) snapshot.entries[keys.emplace_back(bytes_of(i))] = table_value(i, 7);
    expect_pass(program, snapshot, Uniform, keys, {});
    EXPECT_EQ(calls_in(expect_pass(program, frozen(snapshot), Uniform, keys, {}).object, BPF_FUNC_redirect), 0) << type;

    // One entry differs. In an array it is one that the dump leaves out.
    snapshot.entries.erase(keys[9]);
    if (type == "HASH") snapshot.entries[keys[9]] = table_value(9, 0x107);
    const Object result = specialized(program.compiled(), frozen(snapshot)).object;
    EXPECT_GT(calls_in(result, BPF_FUNC_redirect), 0) << type;
    expect_same(program.compiled(), result, snapshot, packets_with(keys));
  }
}

TEST_F(Passes, PrefixesOfFewLengthsAreHashed) {
  using Lengths = std::vector<std::uint32_t>;
  for (const auto& [size, lengths] : std::initializer_list<std::pair<std::size_t, Lengths>>{{8, {24}},
                                                                                            {8, {32}},
                                                                                            {8, {13}},
                                                                                            {8, {0, 24}},
                                                                                            {8, {9, 22, 31}},
                                                                                            {20, {64}},
                                                                                            {20, {0, 33, 67, 128}},
                                                                                            {7, {17}}}) {
    SCOPED_TRACE(testing::PrintToString(lengths));
    for (const auto& [count, pass] : {std::pair(lengths.size(), Compares), std::pair(std::size_t{300}, Hashed)}) {
      const Keys keys = prefixes(count, size, lengths);
      const Keys addresses = with_lengths(keys, 8 * (size - 4));
      expect_pass({"LPM_TRIE", size}, table_of(keys), pass, addresses, addresses);
    }
  }
}

TEST_F(Passes, NestedPrefixesOfManyLengthsOnEveryAddress) {
  Keys addresses;
  for (std::uint32_t i = 0; i < 1 << 14; ++i) addresses.push_back({16, 0, 0, 0, low_byte(i >> 6), low_byte(i << 2)});
  const Keys keys = prefixes(200, 6, {14, 9, 12, 13, 7, 11, 10, 14, 5, 12, 8});
  expect_pass({"LPM_TRIE", 6}, table_of(keys), Hashed, addresses, with_lengths(keys, 16));
  const Keys hot = with_lengths(first_of(keys, 10), 16);
  expect_pass({"LPM_TRIE", 6}, table_of(keys), HotKeys, addresses, with_lengths(keys, 16), hot);
}

TEST_F(Passes, PrefixesOfScatteredLengthsGetTheirHotKeys) {
  const Keys keys = prefixes(500, 20, kScatteredLengths);
  const Keys addresses = with_lengths(keys, 128);
  // The first have no route.
  Keys hot = with_lengths(random_keys(5, 20, 7), 128);
  for (std::size_t i = 0; i < 20; ++i) hot.push_back(addresses[i]);
  const SpecializedObject result = expect_pass({"LPM_TRIE", 20}, table_of(keys), HotKeys, addresses, hot, hot);
  EXPECT_EQ(result.report.sites.at(0).keys, hot.size());
  expect_same(TableProgram{"LPM_TRIE", 20}.compiled(), result.object, table_of(keys), packets_with(around(hot, 20)));
}

TEST_F(Passes, AShortKeyMatchesNoLongerPrefix) {
  const Keys keys = prefixes(90, 8, {8, 16, 24});
  Keys asked;
  for (std::uint32_t length = 0; length <= 33; ++length) asked.push_back(with_length(keys[0], length));
  expect_pass({"LPM_TRIE", 8}, table_of(keys), Hashed, asked, {});
  expect_pass({"LPM_TRIE", 8}, table_of(keys), Hashed, asked, {asked[20]}, with_lengths(keys, 20));
  for (const int length : {16, 20}) {
    expect_pass({"LPM_TRIE", 8, fmt::format("KEY(); *(__u32*)&key = {}; LOOK_UP();", length)}, table_of(keys), Hashed,
                keys, keys);
  }
}

TEST_F(Passes, ABranchTurnsAwayKeysThatCannotMatch) {
  Keys keys = prefixes(300, 20, kScatteredLengths);
  for (Bytes& key : keys) std::ranges::copy(Bytes{0x20, 0x01}, &key[4]);
  const SpecializedObject result = expect_pass({"LPM_TRIE", 20}, table_of(keys), Branch, with_lengths(keys, 128), {});

  const Keys stranger = with_lengths(random_keys(1, 20), 128);
  EXPECT_EQ(run_on(result.object, table_of(stranger), packets_with(stranger)).outputs.at(0).result, kHit);
  EXPECT_EQ(run_on(armed(result.object), table_of(stranger), packets_with(stranger)).outputs.at(0).result, kMiss);
}

TEST_F(Passes, PerCpuValuesAreCopiedOnlyIfAllCpusAgree) {
  expect_whole_tables({"PERCPU_HASH"});
  const Keys keys = random_keys(3, 4);
  Snapshot snapshot = table_of(keys);
  snapshot.differs_by_cpu = true;
  const Object result = expect_pass({"PERCPU_HASH"}, snapshot, Compares, keys, {}).object;
  expect_same(TableProgram{"PERCPU_HASH"}.compiled(), result, table_of(keys, 1), packets_with(around(keys, 4)));
  EXPECT_EQ(mismatched_map(result, entries_of(table_of(keys, 1))), std::nullopt);
  EXPECT_EQ(mismatched_map(result, entries_of(table_of(first_of(keys, 2)))), "table");
}

TEST_F(Passes, ValuesThatAreWrittenInPlaceComeFromTheMap) {
  const TableProgram program{.body =
                                 "KEY(); struct value* v = bpf_map_lookup_elem(&table, &key);"
                                 "if (v) v->wide++; return answer(packet, v);"};
  for (const auto& [count, pass] : {std::pair(3, Compares), std::pair(100, Hashed)}) {
    Keys keys = random_keys(count, 4);
    const Snapshot snapshot = table_of(keys);
    keys.push_back(keys.front());
    Specializer specializer(program.compiled());
    Specialization given{{snapshot}};
    for (const Bytes& miss : random_keys(100, 4, 5))
      given.traffic[use_of(specializer, "table").sites.at(0).id][miss] = 1;
    const SpecializedObject result = specializer.specialize(given);
    EXPECT_THAT(result.report.sites.at(0).passes, ElementsAre(pass));
    expect_same(specializer.object(), result.object, snapshot, packets_with(around(keys, 4)));
  }
}

TEST_F(Passes, GivenConstantsFoldAndOthersStay) {
  Specializer specializer(from_tables_c(R"(
    const volatile __u8 redirects = 1;
    const volatile __u32 later = 5;
    static const volatile struct { __s16 bias; __u8 steps[4]; } tuning = {1, {1, 2, 3, 4}};
    XDP(p) { PACKET(0); if (redirects) return bpf_redirect(1, 0); return tuning.bias + tuning.steps[packet[0] & 3] + later; })"));
  const LoadSetup given{.globals = {{"redirects", std::int64_t{0}}, {"tuning", Bytes{0xfe, 0xff, 10, 20, 30, 40}}}};
  const SpecializedObject result =
      specializer.specialize(read_specialization(specializer, {.constants = given.globals}));
  EXPECT_EQ(result.report.folded_loads, 2);
  EXPECT_EQ(result.report.decided_branches, 1);
  EXPECT_EQ(calls_in(result.object, BPF_FUNC_redirect), 0);
  EXPECT_THAT(result.report.assumptions, ElementsAre(testing::HasSubstr("redirects, tuning")));
  EXPECT_EQ(libbpf_problem(result.object), "");
  const LoadSetup setup{.globals = {{"later", std::int64_t{100}}}};
  EXPECT_EQ(host().test_run(result.object, 0, {}, {packet_with({}, 2)}, setup).outputs.at(0).result, -2 + 30 + 100);
}

TEST_F(Passes, OldInstructionSetsAndUnoptimizedCode) {
  for (const int level : {1, 2, 3, 4}) {
    const TableProgram program{.key_size = 12, .flags = fmt::format("-mcpu=v{}", level)};
    const int before = isa_level(function_named(program.compiled(), "p").code);
    for (const auto& [count, pass] : {std::pair(3, Compares), std::pair(100, Hashed)}) {
      const Keys keys = random_keys(count, 12);
      EXPECT_LE(isa_level(function_named(expect_pass(program, table_of(keys), pass, keys, keys).object, "p").code),
                before);
    }
  }
  expect_whole_tables({.flags = "-O1 -fno-inline"});
}

TEST_F(Passes, LegacyMapsWithoutBtf) {
  const Object original = from_tables_c(R"(
    struct { __u32 type, key_size, value_size, max_entries, flags; } table SEC("maps") = {BPF_MAP_TYPE_HASH, 4, 16, 256};
    XDP(p) { KEY(); LOOK_UP(); })",
                                        "-g0");
  const Keys keys = random_keys(100, 4);
  Specializer specializer(original);
  const SiteId site = use_of(specializer, "table").sites.at(0).id;
  const SpecializedObject result = specializer.specialize({.snapshots = {table_of(keys)}, .sampled = {site}});
  EXPECT_THAT(result.report.sites.at(0).passes, ElementsAre(Hashed));
  expect_same(original, result.object, table_of(keys), packets_with(around(keys, 4)));
  EXPECT_EQ(run_on(armed(result.object), {}, packets_with(keys)).outputs.at(0).result, kHit);
}

TEST_F(Passes, TrafficWithoutLocalityLeavesASiteAlone) {
  Specializer specializer(TableProgram{"LRU_HASH", 4, "KEY(); OBEY(); LOOK_UP();"}.compiled());
  const Keys keys = random_keys(1000, 4);
  Specialization given{{table_of(keys)}};
  for (const Bytes& key : keys) given.traffic[use_of(specializer, "table").find(MapAccess::Lookup)->id][key] = 1;
  const SpecializedObject result = specializer.specialize(given);
  EXPECT_THAT(result.report.sites.at(0).passes, IsEmpty());
  EXPECT_TRUE(result.object.bytes() == specializer.object().bytes());
}

}  // namespace
}  // namespace bpftrim
