#include "kernel/loader/patching.h"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <optional>
#include <set>
#include <utility>

#include "support/error.h"

namespace bpftrim {
namespace {

/// The limit of all but the newest kernels.
constexpr int kUsualFrame = 512;

bool refers_to_function(const bpf_insn& insn) {
  return is_call(insn) ? insn.src_reg == BPF_PSEUDO_CALL : slots_in(insn) == 2 && insn.src_reg == BPF_PSEUDO_FUNC;
}

void append_at(RawCode& code, const std::map<std::size_t, RawCode>& pieces, std::size_t at) {
  if (const auto piece = pieces.find(at); piece != pieces.end())
    code.insert(code.end(), piece->second.begin(), piece->second.end());
}

/// Aims a jump, a call or a function's address that has moved from `from` to `to`.
void follow_target(bpf_insn& insn, std::size_t from, std::size_t to, const std::vector<std::size_t>& labels) {
  const auto new_distance = [&](std::int64_t old) {
    const std::size_t target = from + 1 + old;
    if (target >= labels.size()) throw Refusal("a jump leaves the program");
    return static_cast<std::int32_t>(labels[target] - to - 1);
  };
  if (refers_to_function(insn) || insn.code == (BPF_JMP32 | BPF_JA)) {
    insn.imm = new_distance(insn.imm);
  } else if (insn.code == (BPF_JMP | BPF_JA | BPF_X)) {
    throw Refusal("it has an indirect jump");
  } else if (is_jump(insn)) {
    const std::int32_t distance = new_distance(insn.off);
    if (!std::in_range<std::int16_t>(distance)) throw Refusal("a jump would span more than 32,767 instructions");
    insn.off = static_cast<std::int16_t>(distance);
  }
}

ByteView function_records_of(const Submission& program) {
  const bpf_prog_load_opts& options = program.options;
  return {static_cast<const std::uint8_t*>(options.func_info),
          std::size_t{options.func_info_cnt} * options.func_info_rec_size};
}

/// Each record starts with the slot of its function.
std::uint32_t slot_in_record(const std::uint8_t& record) {
  std::uint32_t slot = 0;
  std::memcpy(&slot, &record, sizeof slot);
  return slot;
}

}  // namespace

WordMap::WordMap(std::size_t words)
    : words_(words),
      map_(bpf_map_create(BPF_MAP_TYPE_ARRAY, "words", sizeof(std::uint32_t), words * kWordBytes, 1, nullptr)) {
  if (!map_) throw Refusal("the kernel does not create a map for the measurement: " + error_text(errno));
}

std::vector<std::uint64_t> WordMap::read() const {
  const std::uint32_t key = 0;
  std::vector<std::uint64_t> words(words_);
  if (const int status = bpf_map_lookup_elem(map_.get(), &key, words.data()))
    throw EnvironmentError("cannot read the map of a measurement: " + error_text(-status));
  return words;
}

void WordMap::write(std::vector<std::uint64_t> words) const {
  const std::uint32_t key = 0;
  words.resize(words_);
  if (const int status = bpf_map_update_elem(map_.get(), &key, words.data(), BPF_ANY))
    throw EnvironmentError("cannot write the map of a measurement: " + error_text(-status));
}

Emitter& Emitter::emit(int opcode, int dst, int src, int off, std::int32_t imm) {
  code_.push_back({static_cast<std::uint8_t>(opcode), static_cast<std::uint8_t>(dst), static_cast<std::uint8_t>(src),
                   static_cast<std::int16_t>(off), imm});
  return *this;
}

PatchedProgram::PatchedProgram(const Submission& original, const Insertions& insertions)
    : original_(original), code_(insertions.prologue) {
  std::vector<std::size_t> labels;
  for (std::size_t at = 0; at < original.insns.size(); ++at) {
    labels.push_back(code_.size());
    append_at(code_, insertions.before, at);
    positions_.push_back(code_.size());
    code_.push_back(original.insns[at]);
    append_at(code_, insertions.after, at);
  }
  for (std::size_t at = 0; at < positions_.size(); ++at)
    follow_target(code_[positions_[at]], at, positions_[at], labels);

  const ByteView records = function_records_of(original);
  function_records_.assign(records.begin(), records.end());
  const std::size_t stride = original.options.func_info_rec_size;
  for (std::size_t at = stride; at < records.size(); at += stride) {
    const auto slot = static_cast<std::uint32_t>(labels.at(slot_in_record(records[at])));
    std::memcpy(&function_records_[at], &slot, sizeof slot);
  }
}

Submission PatchedProgram::submission() const {
  Submission patched = original_;
  patched.insns = code_;
  patched.options.func_info = function_records_.empty() ? nullptr : function_records_.data();
  patched.options.line_info = nullptr;
  patched.options.line_info_cnt = 0;
  return patched;
}

std::vector<std::size_t> function_bounds(const Submission& program) {
  std::set<std::size_t> bounds{0, program.insns.size()};
  for (const Walk::Call& call : calls_in(program.insns)) bounds.insert(call.target);
  // No instruction refers to an exception callback.
  const ByteView records = function_records_of(program);
  for (std::size_t at = 0; at < records.size(); at += program.options.func_info_rec_size)
    bounds.insert(slot_in_record(records[at]));
  return {bounds.begin(), bounds.upper_bound(program.insns.size())};
}

// Addresses are followed from line to line, without regard to jumps. To make up for that, any small negative number
// that is added to a register may be an offset in the frame.
int frame_bytes(std::span<const bpf_insn> function) {
  std::array<std::optional<std::int64_t>, 16> offsets{};
  offsets[BPF_REG_10] = 0;
  std::int64_t lowest = 0;
  const auto reach = [&](std::int64_t offset) { lowest = std::min(lowest, offset); };
  for (const bpf_insn& insn : function) {
    std::optional<std::int64_t>& dst = offsets.at(insn.dst_reg);
    const std::optional<std::int64_t> src = offsets.at(insn.src_reg);
    const int group = BPF_CLASS(insn.code);
    if (insn.code == (BPF_ALU64 | BPF_ADD)) {
      if (dst) *dst += insn.imm;
      if (dst || insn.imm >= -kUsualFrame) reach(dst.value_or(insn.imm));
    } else if (insn.code == (BPF_ALU64 | BPF_MOV | BPF_X)) {
      dst = src;
    } else if (group == BPF_ST || group == BPF_STX) {
      if (dst) reach(*dst + insn.off);
    } else if (group != BPF_JMP && group != BPF_JMP32) {
      if (group == BPF_LDX && src) reach(*src + insn.off);
      dst.reset();
    }
  }
  lowest = std::max<std::int64_t>(lowest, INT16_MIN / 2);
  return static_cast<int>((kWordBytes - 1 - lowest) / kWordBytes * kWordBytes);
}

}  // namespace bpftrim
