#include <algorithm>
#include <set>

#include "bpf/loader_shapes.h"
#include "passes/specialize/fragments.h"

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

KeyShape own_key_shape(const TypedCode& code, Position lookup, const LookupArguments& arguments, bool has_prefix) {
  const auto size = static_cast<int>(arguments.key_size);
  KeyShape shape{.constant = KeyClass::any(size)};
  std::set<int> borders{has_prefix ? 4 : size};
  if (!arguments.key_in_frame) {
    // It may lie on a stack, where loads must be aligned, and its size is all that tells how it is.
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

}  // namespace

KeyShape key_shape(const TypedCode& code, Position lookup, const LookupArguments& arguments, bool has_prefix) {
  KeyShape shape = own_key_shape(code, lookup, arguments, has_prefix);
  const std::uint32_t outer = arguments.outer_key_size;
  if (outer == 0) return shape;
  for (KeyWord& word : shape.words) word.offset += outer;
  shape.words.insert(shape.words.begin(), {0, static_cast<std::uint8_t>(outer)});
  for (Bytes* bytes : {&shape.constant.mask, &shape.constant.value}) bytes->insert(bytes->begin(), outer, 0);
  shape.outer_key_size = outer;
  shape.selector = selector_slot(arguments.spare_slot.value());
  return shape;
}

}  // namespace bpftrim
