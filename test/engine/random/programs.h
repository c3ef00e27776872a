#pragma once

#include <array>
#include <string>
#include <vector>

#include "kernel/kernel.h"
#include "random/features.h"

// Random programs, and random things to run them on. All start from fixtures/prelude.h, and are entered at `p0`.

namespace bpftrim {

struct RandomMap {
  enum class Kind : std::uint8_t { Hash, Array, Trie };

  const char* name;
  Kind kind;
  int key_size;
  /// The bits of a key, read as a number, that programs and entries vary. They are few, so that lookups hit.
  std::uint64_t key_bits;
  std::size_t most_entries;
};

constexpr std::array<RandomMap, 7> kRandomMaps{{{"flows", RandomMap::Kind::Hash, 4, 0x3f, 64},
                                                {"pairs", RandomMap::Kind::Hash, 8, 0x81'0000'0107, 64},
                                                {"table", RandomMap::Kind::Array, 4, 0xf, 12},
                                                {"routes", RandomMap::Kind::Trie, 8, 0x0180'41c1'0000'0000, 64},
                                                {"tallies", RandomMap::Kind::Hash, 4, 0x8000'000f, 32},
                                                {"counters", RandomMap::Kind::Array, 4, 0x3, 4},
                                                {"recent", RandomMap::Kind::Hash, 4, 0x1f, 32}}};

/// The maps that one object uses, and which of them it may write.
class MapChoice {
 public:
  explicit MapChoice(Random& random);
  const RandomMap& any(Random& random) const { return *random.pick(used_); }
  [[nodiscard]] bool may_write(const RandomMap& map) const { return map.name == written_; }

 private:
  std::vector<const RandomMap*> used_;
  const char* written_ = nullptr;
};

constexpr int kStages = 3;

struct ProgramRecipe {
  std::uint64_t seed = 0;
  int isa = 1;
  /// C is written for one of these, and bytecode for XDP.
  std::vector<RandomHook> hooks{RandomHook::Xdp, RandomHook::Xdp, RandomHook::Tc};
  /// `p0` makes tail calls to `p1` and `p2`.
  bool has_stages = false;
  /// Most statements of its C load only if the verifier knows the bounds of some number.
  bool is_about_bounds = false;
  /// Its C has many calls that the goal of latency can remove, and is optimized for that.
  bool is_about_calls = false;
  /// One in this many statements, or so, is one more lookup.
  std::size_t lookup_rarity = 12;
};

struct RandomProgram {
  ProgramRecipe recipe;
  Object object;
  /// C, or assembly.
  std::string text;
  RandomFeatures features;

  [[nodiscard]] bool has(RandomFeature feature) const { return features.used().contains(feature); }
};

/// All must have one ISA level, since one run of clang compiles them.
std::vector<RandomProgram> compiled_programs(const std::vector<ProgramRecipe>& recipes);
RandomProgram bytecode_program(const ProgramRecipe& recipe);

constexpr std::array kBatchSources{"C", "bytecode", "C with bounds"};
constexpr std::array kBatchLevels{3, 1, 2, 4, 3};
constexpr std::size_t kKindsOfBatch = kBatchSources.size() * kBatchLevels.size();
/// Batches take turns at the sources and the ISA levels, by their `number`. Calls from several threads take turns.
std::vector<RandomProgram> batch_of_programs(std::size_t number, std::size_t size, const ProgramRecipe& like,
                                             Random& random);
inline const char* source_of_batch(std::size_t number, const ProgramRecipe& like) {
  return like.is_about_calls ? "C with calls" : kBatchSources.at(number % kBatchSources.size());
}

/// A key of the map that programs may look up.
Bytes any_key(const RandomMap& map, Random& random);
/// A value for `setting`, and entries for each map that the code names.
std::vector<MapEntry> any_entries(const Object& object, Random& random);
std::vector<TestInput> any_packets(Random& random);
/// Packets, or for a tracing program the arguments of its tracepoint.
std::vector<TestInput> any_inputs(const RandomProgram& program, Random& random);

/// The text of an environment variable, which is empty if that is not set.
std::string text_from(const char* variable);
/// The number in an environment variable, or `otherwise`.
std::size_t count_from(const char* variable, std::size_t otherwise);

}  // namespace bpftrim
