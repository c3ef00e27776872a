#pragma once

#include <fmt/core.h>
#include <linux/bpf.h>

#include <algorithm>

#include "driver/specialize/inputs.h"
#include "fuse/sources.h"
#include "include/bpftrim/manifest.h"
#include "kernel/host.h"
#include "passes/specialize/manifest.h"
#include "support/random.h"
#include "workload/frames.h"

// Programs named `p` that look up the key in their packet in a map named `table`, as fixtures/tables.h describes.

namespace bpftrim {

constexpr std::size_t kKeyAt = 8, kAnswerAt = 48;
constexpr std::uint32_t kMiss = 1, kHit = 2;
constexpr const char* kPlainLookup = "KEY(); LOOK_UP();";

using Cover = SpecializationReport::Cover;
using Keys = std::vector<Bytes>;

inline void PrintTo(SitePass pass, std::ostream* out) { *out << to_text(pass); }
inline void PrintTo(Cover cover, std::ostream* out) { *out << to_text(cover); }
inline void PrintTo(MapAccess access, std::ostream* out) { *out << to_text(access); }

inline Object from_tables_c(const std::string& source, const std::string& flags = "") {
  return from_c("#include \"../../specialize/fixtures/tables.h\"\n" + source, flags).object;
}

struct TableProgram {
  std::string type = "HASH";
  std::size_t key_size = 4;
  std::string body = kPlainLookup;
  /// Stands between the map and the program.
  std::string declarations;
  std::string flags;
  std::size_t capacity = 4096;

  [[nodiscard]] Object compiled() const {
    return from_tables_c(fmt::format("TABLE(table, {}, {});\n{}\nXDP(p) {{ {} }}", type, capacity, declarations, body),
                         fmt::format("-DKEY_SIZE={} {}", key_size, flags));
  }
};

inline Bytes table_value(std::uint32_t number, std::uint32_t kind) {
  return bytes_of(std::array{number, kind, number * 0x9e3779b1, ~number});
}

/// Distinct, and the same for the same arguments.
inline Keys random_keys(std::size_t count, std::size_t size, std::uint64_t seed = 1) {
  Random random(seed);
  Keys keys;
  while (keys.size() < count) {
    Bytes key(size);
    for (std::uint8_t& byte : key) byte = static_cast<std::uint8_t>(random.word());
    if (std::ranges::count(keys, key) == 0) keys.push_back(key);
  }
  return keys;
}

inline Keys first_of(const Keys& keys, std::size_t count) {
  return {keys.begin(), keys.begin() + static_cast<std::ptrdiff_t>(std::min(count, keys.size()))};
}

/// Each key has another value, and so has each `generation`.
inline Snapshot table_of(const Keys& keys, std::uint32_t generation = 0) {
  Snapshot snapshot{"table"};
  std::uint32_t number = generation << 20;
  for (const Bytes& key : keys) {
    number += 0x10101;
    snapshot.entries[key] = table_value(number, number * 0x01010101);
  }
  return snapshot;
}

inline std::vector<MapEntry> entries_of(const Snapshot& snapshot) {
  std::vector<MapEntry> entries;
  for (const auto& [key, value] : snapshot.entries) entries.push_back({snapshot.map, key, value});
  return entries;
}

inline TestInput packet_with(const Bytes& key, std::uint8_t order = 0, const Bytes& value = {}) {
  Bytes packet(64);
  packet[0] = order;
  std::ranges::copy(key, &packet[kKeyAt]);
  std::ranges::copy(value, &packet[kAnswerAt]);
  return {packet};
}

inline std::vector<TestInput> packets_with(const Keys& keys) {
  std::vector<TestInput> packets;
  for (const Bytes& key : keys) packets.push_back(packet_with(key));
  return packets;
}

/// The value that each lookup found, or nothing.
inline std::vector<Bytes> answers_in(const TestRun& run) {
  std::vector<Bytes> answers;
  for (const TestOutput& output : run.outputs)
    answers.push_back(output.result == kHit ? Bytes(output.packet.begin() + kAnswerAt, output.packet.end()) : Bytes());
  return answers;
}

inline const MapUse& use_of(const Specializer& specializer, const std::string& map) {
  const auto use = std::ranges::find(specializer.uses(), map, [](const MapUse& each) { return each.definition.name; });
  if (use == specializer.uses().end()) throw std::invalid_argument("there is no map " + map);
  return *use;
}

/// As if each lookup in `table` had seen each of these keys 100 times.
inline std::map<SiteId, KeyCounts> traffic_of(const Specializer& specializer, const Keys& hot,
                                              const std::string& map = "table") {
  std::map<SiteId, KeyCounts> traffic;
  for (const AccessSite& site : use_of(specializer, map).sites) {
    if (site.access != MapAccess::Lookup) continue;
    for (const Bytes& key : hot) traffic[site.id][key] += 100;
  }
  return traffic;
}

inline SpecializedObject specialized(const Object& object, const Snapshot& snapshot, const Keys& hot = {}) {
  Specializer specializer(object);
  return specializer.specialize({.snapshots = {snapshot}, .traffic = traffic_of(specializer, hot, snapshot.map)});
}

inline std::ptrdiff_t calls_in(const Object& object, std::int64_t helper) {
  return std::ranges::count_if(function_named(object, "p").code, [&](const Insn& insn) {
    return insn.op == Op::Call && insn.ref == kNoRef && insn.imm == helper;
  });
}

/// Without the maps that specialization adds.
inline TestRun visible(TestRun run) {
  std::erase_if(run.maps, [](const MapEntry& entry) {
    return entry.map == BPFTRIM_GUARD || entry.map == BPFTRIM_STATE || entry.map == BPFTRIM_SAMPLES;
  });
  return run;
}

class RunsTables : public NeedsHostKernel {
 protected:
  void SetUp() override {
    REQUIRE_TOOL(kClang);
    NeedsHostKernel::SetUp();
  }

  static Kernel& host() {
    static const std::unique_ptr<Kernel> kernel = open_kernel("host");
    return *kernel;
  }

  static TestRun run_on(const Object& object, const Snapshot& live, const std::vector<TestInput>& packets) {
    return host().test_run(object, index_of(object, "p"), entries_of(live), packets);
  }

  /// With the guard on and off.
  static void expect_same(const Object& original, const Object& result, const Snapshot& live,
                          const std::vector<TestInput>& packets) {
    const TestRun expected = run_on(original, live, packets);
    for (const Object& version : {armed(result), result}) {
      const TestRun actual = visible(run_on(version, live, packets));
      const auto packet = std::ranges::mismatch(expected.outputs, actual.outputs).in1 - expected.outputs.begin();
      EXPECT_EQ(packet, packets.size()) << "that packet gets another answer";
      EXPECT_TRUE(actual.maps == expected.maps) << "the maps end differently";
    }
  }
};

}  // namespace bpftrim
