#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <mutex>

#include "random/programs.h"

namespace bpftrim {
namespace {

constexpr std::size_t kValueSize = 16;
constexpr std::size_t kPackets = 32;

Bytes bytes_of(std::uint64_t number, int size) {
  Bytes bytes(size);
  std::memcpy(bytes.data(), &number, size);
  return bytes;
}

/// `plain` in 8 of the bytes are 0, 1 or 255, on which comparisons go their rarer ways.
Bytes any_bytes(std::size_t size, std::size_t plain, Random& random) {
  Bytes bytes(size);
  for (std::uint8_t& byte : bytes) byte = random.below(8) < plain ? random.below(3) - 1 : random.word();
  return bytes;
}

Bytes any_prefix(const RandomMap& map, Random& random) {
  constexpr std::array<std::uint8_t, 10> kLengths{0, 1, 2, 8, 10, 16, 17, 24, 31, 32};
  Bytes key = any_key(map, random);
  key[0] = random.pick(kLengths);
  for (int bit = key[0]; bit < 32; ++bit) key[4 + bit / 8] &= ~(0x80 >> bit % 8);
  return key;
}

bool is_named_in(const Object& object, const RandomMap& map) {
  return std::ranges::any_of(object.functions(), [&](const Function& function) {
    return std::ranges::count(function.environment.references, map.name, &Reference::name) > 0;
  });
}

void add_entries(const RandomMap& map, Random& random, std::vector<MapEntry>& entries) {
  constexpr std::array<std::size_t, 8> kCounts{0, 1, 2, 3, 6, 16, 40, 120};
  // Some bytes are the same in all values.
  const Bytes common = any_bytes(kValueSize, 4, random);
  const std::size_t varied = random.one_in(2) ? kValueSize : 4 * random.below(4);
  std::map<Bytes, Bytes> table;
  for (std::size_t count = random.pick(kCounts); count > 0 && table.size() < map.most_entries; --count) {
    Bytes key = map.kind == RandomMap::Kind::Trie ? any_prefix(map, random) : any_key(map, random);
    if (map.kind == RandomMap::Kind::Array) key[0] %= map.most_entries;
    std::ranges::copy(any_bytes(varied, 4, random), (table[key] = common).begin());
  }
  for (const auto& [key, value] : table) entries.push_back({map.name, key, value});
}

}  // namespace

MapChoice::MapChoice(Random& random) {
  for (std::size_t count = 1 + random.below(3); count > 0; --count) used_.push_back(&random.pick(kRandomMaps));
  if (!random.one_in(3)) written_ = used_.back()->name;
}

std::vector<RandomProgram> batch_of_programs(std::size_t number, std::size_t size, const ProgramRecipe& like,
                                             Random& random) {
  // The toolchain's functions share their scratch files.
  static std::mutex turn;
  const std::scoped_lock lock(turn);
  const std::string_view source = source_of_batch(number, like);
  std::vector<ProgramRecipe> recipes(size, like);
  for (ProgramRecipe& recipe : recipes) {
    recipe.seed = random.word();
    recipe.isa = kBatchLevels.at(number % kBatchLevels.size());
    recipe.is_about_bounds = source == "C with bounds";
  }
  if (source != "bytecode") return compiled_programs(recipes);
  std::vector<RandomProgram> programs;
  std::ranges::transform(recipes, std::back_inserter(programs), bytecode_program);
  return programs;
}

Bytes any_key(const RandomMap& map, Random& random) {
  const std::uint64_t bits = random.one_in(4) ? random.below(2) - 1 : random.word();
  return bytes_of((bits & map.key_bits) | (map.kind == RandomMap::Kind::Trie ? 32 : 0), map.key_size);
}

std::vector<MapEntry> any_entries(const Object& object, Random& random) {
  std::vector<MapEntry> entries{{".rodata", Bytes(4), bytes_of(random.below(4), 8)}};
  for (const RandomMap& map : kRandomMaps) {
    if (is_named_in(object, map)) add_entries(map, random, entries);
  }
  return entries;
}

std::vector<TestInput> any_packets(Random& random) {
  std::vector<TestInput> packets{{any_bytes(60, 0, random)}, {Bytes(128)}};
  while (packets.size() < kPackets) {
    const std::size_t size = 64 + random.below(random.one_in(3) ? 8 : 64);
    packets.push_back({any_bytes(size, packets.size() % 9, random)});
  }
  return packets;
}

std::vector<TestInput> any_inputs(const RandomProgram& program, Random& random) {
  constexpr std::size_t kArgumentBytes = 64;
  std::vector<TestInput> inputs = any_packets(random);
  if (!program.has(RandomFeature::Tracing)) return inputs;
  for (TestInput& input : inputs) {
    std::swap(input.packet, input.context);
    input.context.resize(kArgumentBytes);
  }
  return inputs;
}

std::string text_from(const char* variable) {
  const char* text = std::getenv(variable);
  return text == nullptr ? "" : text;
}

std::size_t count_from(const char* variable, std::size_t otherwise) {
  const std::string text = text_from(variable);
  return text.empty() ? otherwise : std::stoull(text);
}

}  // namespace bpftrim
