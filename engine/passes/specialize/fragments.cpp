#include "passes/specialize/fragments.h"

#include <linux/bpf.h>

#include <algorithm>
#include <bit>
#include <cstddef>

#include "elf/file/byte_access.h"
#include "passes/specialize/perfect_hash.h"
#include "proof/specialize/fragment_checker.h"

// In a stage of a probe, r2 points to the key, and r1 stays for the real lookup. r3 holds a word of the key, r4 what it
// is compared with, r5 the hash, and r0 the row.

namespace bpftrim {
namespace {

Code test_of(RefId section, std::uint32_t offset, std::uint8_t size, std::uint32_t expected) {
  return {make_address(kGuardScratch, section),
          make_load(size, kGuardScratch, kGuardScratch, static_cast<std::int16_t>(offset)),
          make_branch(Cond::Ne, 8, kGuardScratch, imm_operand(expected), leave::kReal), make_jump(leave::kNext)};
}

void add(Code& code, const Code& more) { code.insert(code.end(), more.begin(), more.end()); }

/// Leaves the new count in r3.
Code count_in_header(std::int16_t field) {
  return {make_load(4, 3, 0, field), make_alu(Alu::Add, 4, 3, imm_operand(1)), make_store(4, 0, field, reg_operand(3))};
}

/// Older kernels allocate an array's element in one piece of at most 4 MiB.
constexpr std::size_t kMostTableBytes = 3 << 20;
constexpr std::size_t kMostStageBytes = 1 << 20;
constexpr std::size_t kCacheLine = 64;

Insn make_step(Alu alu, Reg dst, std::int64_t imm) { return make_alu(alu, 8, dst, imm_operand(imm)); }
Insn make_step_with(Alu alu, Reg dst, Reg src) { return make_alu(alu, 8, dst, reg_operand(src)); }

/// An immediate where one will do for an operation on `size` bytes, and else r4.
Operand operand_for(Code& code, std::uint64_t value, int size) {
  if (size == 4 || std::in_range<std::int32_t>(static_cast<std::int64_t>(value)))
    return imm_operand(static_cast<std::int64_t>(value));
  code.push_back(make_constant(4, value));
  return reg_operand(4);
}

/// From the sum in r5 to the slot in r5, with the tables in r0.
void write_slot(Code& code, const PerfectHash& hash, PrivateData& data) {
  code.insert(code.end(), {make_constant(4, hash.multiplier), make_step_with(Alu::Mul, 5, 4),
                           make_step(Alu::Rsh, 5, 64 - hash.bucket_bits - hash.slot_bits)});
  if (hash.bucket_bits == 0) return;
  Bytes displacements;
  for (const std::uint16_t displacement : hash.displacements) append_value(displacements, displacement);
  code.insert(code.end(), {make_copy(3, 5), make_step(Alu::Rsh, 3, hash.slot_bits), make_step(Alu::Lsh, 3, 1),
                           make_copy(4, 0), make_step_with(Alu::Add, 4, 3),
                           make_step(Alu::Add, 4, data.intern(displacements)), make_load(2, 4, 4, 0),
                           make_step_with(Alu::Xor, 5, 4), make_step(Alu::And, 5, (1 << hash.slot_bits) - 1)});
}

/// With the row's offset in r5: the entry's first hit sets its mark, and goes to the map.
void write_mark_test(Code& code, std::uint32_t marks, int stride_bits) {
  code.insert(code.end(), {make_step(Alu::Rsh, 5, stride_bits), make_address(3, kStateRef),
                           make_step_with(Alu::Add, 3, 5), make_step(Alu::Add, 3, marks), make_load(1, 4, 3, 0),
                           make_branch(Cond::Ne, 8, 4, imm_operand(0), leave::kFound), make_constant(4, 1),
                           make_store(1, 3, 0, reg_operand(4)), make_jump(leave::kReal)});
}

}  // namespace

Code guard_test(std::uint32_t version) { return test_of(kGuardRef, 0, 4, version); }

Code site_guard_test(std::uint32_t offset) { return test_of(kStateRef, offset, 2, kSiteGuardHolds); }

Code fallback_test(std::uint32_t offset) { return test_of(kStateRef, offset, 2, 0); }

// A store on every update would bounce the cache line between the CPUs.
Code site_guard_clearing(std::uint32_t offset) {
  const auto clean = static_cast<std::int16_t>(offset);
  return {make_address(0, kStateRef),
          make_load(1, 5, 0, clean),
          make_branch(Cond::Eq, 8, 5, imm_operand(0), leave::kNext),
          make_constant(5, 0),
          make_store(1, 0, clean, reg_operand(5)),
          make_jump(leave::kNext)};
}

Code sampler_code(const Sampler& sampler, const LookupArguments& arguments, const KeyShape& shape, PrivateData& data) {
  // Multiples of the golden ratio spread evenly, and keep no step with traffic that repeats.
  constexpr std::int64_t kGolden = 0x9e3779b1;
  constexpr Label kDone = 0;
  const Code load_rate{make_address(4, kStateRef), make_load(4, 4, 4, static_cast<std::int16_t>(sampler.rate_offset))};
  const Code find_key = arguments.key_in_frame ? Code{make_copy(2, kFramePointer),
                                                      make_alu(Alu::Add, 8, 2, imm_operand(*arguments.key_in_frame))}
                                               : Code{make_load(8, 2, kFramePointer, arguments.spare_slot.value())};
  Bytes header_key;
  append_value(header_key, sampler.header);

  Code code = load_rate;
  code.push_back(make_branch(Cond::Eq, 8, 4, imm_operand(0), leave::kNext));
  if (!arguments.key_in_frame) code.push_back(make_store(8, kFramePointer, *arguments.spare_slot, reg_operand(2)));
  if (arguments.map == kNoRef)
    code.push_back(make_store(8, kFramePointer, second_slot(arguments.spare_slot.value()), reg_operand(1)));
  add(code, {make_address(1, kSamplesRef), make_address(2, kTablesRef),
             make_alu(Alu::Add, 8, 2, imm_operand(data.intern(header_key))), make_helper_call(BPF_FUNC_map_lookup_elem),
             make_branch(Cond::Eq, 8, 0, imm_operand(0), kDone)});
  add(code, count_in_header(offsetof(SampleHeader, seen)));
  add(code, load_rate);
  add(code, {make_alu(Alu::Mul, 4, 3, imm_operand(kGolden)), make_branch(Cond::Gt, 8, 3, reg_operand(4), kDone)});

  // The header becomes the sample, and is copied into the ring.
  add(code, count_in_header(offsetof(SampleHeader, taken)));
  add(code, {make_alu(Alu::And, 4, 3, imm_operand(sampler.ring_size - 1)),
             make_alu(Alu::Add, 4, 3, imm_operand(sampler.header + 1)),
             make_store(4, 0, offsetof(SampleHeader, scratch), reg_operand(3))});
  add(code, find_key);
  for (const KeyWord word : shape.words) {
    add(code, {shape.load(word),
               make_store(word.size, 0, static_cast<std::int16_t>(kSampledKeyOffset + word.offset), reg_operand(3))});
  }
  add(code, {make_address(1, kSamplesRef), make_copy(2, 0),
             make_alu(Alu::Add, 8, 2, imm_operand(offsetof(SampleHeader, scratch))), make_copy(3, 0),
             make_constant(4, BPF_ANY), make_helper_call(BPF_FUNC_map_update_elem), make_label(kDone),
             arguments.map == kNoRef ? make_load(8, 1, kFramePointer, second_slot(arguments.spare_slot.value()))
                                     : make_address(1, arguments.map)});
  add(code, find_key);
  code.push_back(make_jump(leave::kNext));
  return code;
}

std::optional<Bytes> Sampler::key_in(ByteView element, std::uint32_t after) const {
  const auto sample = read_at<SampleHeader>(element, 0, "a sample");
  if (sample.scratch == 0 || static_cast<std::int32_t>(sample.taken - after) <= 0) return std::nullopt;
  const ByteView key = slice(element, kSampledKeyOffset, key_size, "a sample");
  return Bytes(key.begin(), key.end());
}

/// The key, a byte that is 1 if it has a value, the offset of its guard, and the value.
struct StageWriter::RowLayout {
  RowLayout(const SnapshotModel& model, bool needs_flag, const PrivateData& data)
      : flag(needs_flag ? std::optional(model.shape().key_size) : std::nullopt),
        has_guard(data.guards_of(model) != nullptr),
        value((model.shape().key_size + (needs_flag ? 1 : 0) + (has_guard ? kGuardOffsetSize : 0) + 7) / 8 * 8),
        value_size(model.has_values ? model.shape().value_size : 0),
        stride(std::bit_ceil(value + value_size)) {}

  /// A free slot repeats the first row, whose key is never hashed there.
  [[nodiscard]] Bytes table(const std::vector<StageRow>& rows, const PerfectHash& hash) const {
    std::vector<const StageRow*> slots(std::size_t{1} << hash.slot_bits, rows.data());
    for (std::size_t i = 0; i < rows.size(); ++i) slots[hash.slots[i]] = &rows[i];
    Bytes bytes(slots.size() * stride);
    for (std::size_t slot = 0; slot < slots.size(); ++slot) {
      std::uint8_t* row = &bytes[slot * stride];
      std::ranges::copy(slots[slot]->key, row);
      if (slots[slot]->value == nullptr) continue;
      if (flag) row[*flag] = 1;
      if (has_guard)
        write_at<std::uint32_t>(bytes, slot * stride + value - kGuardOffsetSize,
                                slots[slot]->guard * sizeof(bpftrim_entry_guard));
      std::copy_n(slots[slot]->value->begin(), value_size, row + value);
    }
    return bytes;
  }

  /// A load into r4 from the row, where r0 points to its value.
  [[nodiscard]] Insn load(std::uint8_t size, std::uint32_t offset) const {
    return make_load(size, 4, 0, static_cast<std::int16_t>(offset - value));
  }

  std::optional<std::uint32_t> flag;
  bool has_guard;
  std::uint32_t value;
  std::uint32_t value_size;
  std::uint64_t stride;
};

std::vector<KeyWord> StageWriter::words_in(const Bytes& mask) const {
  std::vector<KeyWord> words = shape_.words;
  std::erase_if(words, [&](KeyWord word) { return number_at(mask, word.offset, word.size) == 0; });
  return words;
}

bool StageWriter::has_room_for(std::size_t row_count) const {
  const std::uint64_t size = RowLayout(model_, false, data_).stride << slot_bits_for(row_count);
  return row_count <= kMostHashedKeys && size <= kMostStageBytes && data_.tables().size() + size <= kMostTableBytes;
}

void StageWriter::load_word(Code& code, KeyWord word, const Bytes& mask) const {
  code.push_back(shape_.load(word));
  const std::uint64_t bits = number_at(mask, word.offset, word.size);
  const int size = std::max<int>(word.size, 4);
  if (bits != size_mask(word.size)) code.push_back(make_alu(Alu::And, size, 3, operand_for(code, bits, size)));
}

void StageWriter::unless_equal(Code& code, const KeyClass& keys, Label label) const {
  for (const KeyWord word : words_in(keys.mask)) {
    load_word(code, word, keys.mask);
    const std::uint64_t value = number_at(keys.value, word.offset, word.size);
    const int size = word.size <= 4 && isa_ >= 3 ? 4 : 8;
    code.push_back(make_branch(Cond::Ne, size, 3, operand_for(code, value, size), label));
  }
}

ProbeStage StageWriter::filter(const KeyClass& keys, Label otherwise) const {
  ProbeStage stage{.mask = keys.mask, .otherwise = otherwise, .keys = {keys.value}};
  unless_equal(stage.code, keys, otherwise);
  stage.code.push_back(make_jump(leave::kNext));
  return stage;
}

ProbeStage StageWriter::compares(const Bytes& mask, const std::vector<StageRow>& rows, Probe& probe) {
  ProbeStage stage{.mask = mask};
  for (const StageRow& row : rows) {
    const auto next = static_cast<Label>(stage.keys.size());
    stage.keys.push_back(row.key);
    unless_equal(stage.code, {mask, row.key}, next);
    stage.code.push_back(make_jump(model_.has_values ? leave::kFirstEntry + probe.entries.size() : leave::kReal));
    if (model_.has_values) probe.entries.push_back(data_.intern(*row.value));
    stage.code.push_back(make_label(next));
  }
  stage.code.push_back(make_jump(leave::kNext));
  return stage;
}

std::optional<ProbeStage> StageWriter::hashed(const Bytes& mask, const std::vector<StageRow>& rows) {
  if (!has_room_for(rows.size())) return std::nullopt;
  KeyClass fixed = KeyClass::any(mask.size());
  std::vector<KeyWord> varying;
  std::vector<std::vector<std::uint64_t>> keys(rows.size());
  for (const KeyWord word : words_in(mask)) {
    const auto word_of = [&](const StageRow& row) { return number_at(row.key, word.offset, word.size); };
    if (std::ranges::all_of(rows, [&](const StageRow& row) { return word_of(row) == word_of(rows[0]); })) {
      std::copy_n(&mask[word.offset], word.size, &fixed.mask[word.offset]);
      continue;
    }
    varying.push_back(word);
    for (std::size_t i = 0; i < rows.size(); ++i) keys[i].push_back(word_of(rows[i]));
  }
  fixed.value = masked(rows[0].key, fixed.mask);
  const std::optional<PerfectHash> hash = find_perfect_hash(keys);
  if (!hash) return std::nullopt;

  const auto absent = static_cast<std::size_t>(std::ranges::count(rows, nullptr, &StageRow::value));
  const RowLayout layout(model_, absent > 0 && absent < rows.size(), data_);
  const int stride_bits = std::countr_zero(layout.stride);
  const ProbeRows table{data_.intern(layout.table(rows, *hash), kCacheLine), static_cast<std::uint32_t>(layout.stride),
                        1U << hash->slot_bits, fixed};
  Code code;
  unless_equal(code, fixed, leave::kNext);
  code.push_back(make_address(0, kTablesRef));
  if (hash->summands.empty()) code.push_back(make_constant(5, 0));
  for (const PerfectHash::Summand& summand : hash->summands) {
    load_word(code, varying[summand.word], mask);
    if (summand.factor != 1) code.push_back(make_step(Alu::Mul, 3, summand.factor));
    code.push_back(make_step_with(&summand == hash->summands.data() ? Alu::Mov : Alu::Add, 5, 3));
  }
  if (!hash->summands.empty()) write_slot(code, *hash, data_);
  code.insert(code.end(), {make_step(Alu::Lsh, 5, stride_bits), make_step_with(Alu::Add, 0, 5),
                           make_step(Alu::Add, 0, table.offset + layout.value)});
  for (const KeyWord word : varying) {
    load_word(code, word, mask);
    code.insert(code.end(),
                {layout.load(word.size, word.offset), make_branch(Cond::Ne, 8, 3, reg_operand(4), leave::kNext)});
  }
  if (layout.flag)
    code.insert(code.end(), {layout.load(1, *layout.flag), make_branch(Cond::Eq, 8, 4, imm_operand(0), leave::kNull)});
  if (absent == rows.size() || !model_.has_values) {
    code.push_back(make_jump(absent == rows.size() ? leave::kNull : leave::kReal));
  } else if (model_.needs_marks && !layout.has_guard) {
    write_mark_test(code, data_.add_marks(table.count), stride_bits);
  } else {
    code.push_back(make_jump(leave::kFound));
  }
  return ProbeStage{.code = std::move(code), .mask = mask, .rows = table};
}

}  // namespace bpftrim
