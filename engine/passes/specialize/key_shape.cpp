#include "passes/specialize/key_shape.h"

#include <algorithm>
#include <set>

#include "bpf/loader_shapes.h"

namespace bpftrim {
namespace {

constexpr int kUnseen = -1;
constexpr int kVarying = -2;

/// Follows each byte of a key back to the stores that can have written it.
class KeyTracer {
 public:
  KeyTracer(const TypedCode& code, int begin, int size) : code_(code), begin_(begin), bytes_(size, kUnseen) {}

  void trace(Position lookup) {
    const FlowGraph& graph = code_.graph();
    std::vector<StackSet> asked(graph.blocks().size());
    std::vector<std::tuple<BlockId, Position, StackSet>> pending{
        {graph.block_at(lookup), lookup, stack_bytes(begin_, static_cast<int>(bytes_.size()))}};
    while (!pending.empty()) {
      auto [id, at, wanted] = pending.back();
      pending.pop_back();
      while (at-- > graph[id].body && wanted.any()) look_at(at, wanted);
      for (const BlockId before : graph[id].predecessors) {
        const StackSet fresh = wanted & ~asked[before];
        asked[before] |= fresh;
        if (fresh.any() && graph[before].rank) pending.emplace_back(before, graph[before].end, fresh);
      }
    }
  }

  /// Offsets in the key at which a store begins or ends.
  [[nodiscard]] const std::set<int>& borders() const { return borders_; }
  /// Each byte's only value, or a negative number.
  [[nodiscard]] const std::vector<int>& bytes() const { return bytes_; }

 private:
  void look_at(Position at, StackSet& wanted) {
    const Footprint& footprint = code_.footprint(at);
    for (const StackSpan& span : footprint.spans()) {
      if (span.use == StackSpan::Use::Read || (span.bytes() & wanted).none()) continue;
      const bool is_store = footprint.space == Space::Stack;
      const std::optional<std::int64_t> value = is_store ? stored_constant(at) : std::nullopt;
      if (is_store) borders_.insert({span.begin - begin_, span.begin + span.size - begin_});
      for (int byte = span.begin; byte < span.begin + span.size; ++byte) {
        if (!wanted[byte]) continue;
        const int stored = value ? static_cast<int>(*value >> 8 * (byte - span.begin) & 0xff) : kVarying;
        int& known = bytes_[byte - begin_];
        known = known == kUnseen || known == stored ? stored : kVarying;
      }
      if (span.use == StackSpan::Use::Overwrite) wanted &= ~span.bytes();
    }
  }

  [[nodiscard]] std::optional<std::int64_t> stored_constant(Position at) const {
    const Insn& store = code_[at];
    if (is_placeholder(store)) return std::nullopt;
    if (store.src == kNoReg) return store.imm;
    const Type type = code_.types_at(at).regs[store.src];
    return type.is_exact(kind::kNumber) ? std::optional<std::int64_t>(type.value) : std::nullopt;
  }

  const TypedCode& code_;
  int begin_;
  std::vector<int> bytes_;
  std::set<int> borders_;
};

/// Aligned words that cross no border. `start` is the key's own place, and `widest` the longest load.
std::vector<KeyWord> cut_into_words(int size, int start, int widest, std::set<int> borders) {
  borders.insert(size);
  std::vector<KeyWord> words;
  for (int offset = 0; offset < size; offset += words.back().size) {
    int width = widest;
    while ((start + offset) % width != 0 || offset + width > *borders.upper_bound(offset)) width /= 2;
    words.push_back({static_cast<std::uint16_t>(offset), static_cast<std::uint8_t>(width)});
  }
  return words;
}

/// Below all that the function is seen to use, unless something may reach there unseen.
std::optional<std::int16_t> spare_slot(const TypedCode& code) {
  const int depth = (code.stack_depth() + 7) / 8 * 8 + 8;
  if (depth > kStackSize) return std::nullopt;
  for (Position at = 0; at < code.code().size(); ++at) {
    for (const StackSpan& span : code.footprint(at).spans()) {
      if (span.begin < kStackSize - depth + 8) return std::nullopt;
    }
  }
  return static_cast<std::int16_t>(-depth);
}

}  // namespace

std::optional<LookupArguments> lookup_arguments(const TypedCode& code, Position lookup) {
  const TypeState types = code.types_at(lookup);
  const auto map = static_cast<RefId>(types.regs[1].value);
  LookupArguments arguments{.map = map, .key_size = code.environment().reference(map).map.key_size};
  const Type key = types.regs[2];
  if (!key.may_be(kind::kStack)) {
    arguments.spare_slot = spare_slot(code);
    return arguments;
  }
  if (!key.is_exact(kind::kStack) || key.value < -kStackSize || key.value + std::int64_t{arguments.key_size} > 0)
    return std::nullopt;
  arguments.key_in_frame = static_cast<std::int16_t>(key.value);
  return arguments;
}

bool may_hold_pointer(const TypedCode& code, Position lookup, const LookupArguments& arguments) {
  if (!arguments.key_in_frame) return false;
  // Any 8 bytes that were loaded count as foreign, and only tracing programs tend to load pointers.
  const Kinds pointers =
      kind::kPointers & ~(code.environment().hook == Hook::Other ? 0 : kind::kForeign | kind::kContext);
  const TypeState types = code.types_at(lookup);
  const int begin = kStackSize + *arguments.key_in_frame;
  const auto slots = std::span(types.slots).subspan(begin / 8, (begin % 8 + arguments.key_size + 7) / 8);
  return std::ranges::any_of(slots, [&](Type slot) { return slot.may_be(pointers); });
}

KeyShape key_shape(const TypedCode& code, Position lookup, const LookupArguments& arguments, bool has_prefix) {
  const auto size = static_cast<int>(arguments.key_size);
  KeyShape shape{.constant = KeyClass::any(size)};
  std::set<int> borders{has_prefix ? 4 : size};
  if (!arguments.key_in_frame) {
    // It may lie on a caller's stack, where loads must be aligned, and its size is all that tells how it is.
    shape.words = cut_into_words(size, 0, std::min(size & -size, 4), borders);
    return shape;
  }
  const int begin = kStackSize + *arguments.key_in_frame;
  KeyTracer tracer(code, begin, size);
  tracer.trace(lookup);
  borders.insert(tracer.borders().begin(), tracer.borders().end());
  shape.words = cut_into_words(size, begin, 8, borders);
  for (const KeyWord word : shape.words) {
    const auto bytes = std::span(tracer.bytes()).subspan(word.offset, word.size);
    if (std::ranges::min(bytes) < 0) continue;
    std::fill_n(&shape.constant.mask[word.offset], word.size, 0xff);
    std::ranges::copy(bytes, &shape.constant.value[word.offset]);
  }
  return shape;
}

}  // namespace bpftrim
