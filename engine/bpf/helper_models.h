#pragma once

#include <linux/bpf.h>

#include <algorithm>
#include <bit>

#include "bpf/helpers.h"

// What the packet helpers compute, written once over a machine as in semantics.h: the step checker runs these on terms,
// and the tests on numbers, beside real kernels. A model covers only some calls, such as those whose bytes lie in the
// linear part of the packet. A covered call returns zero and does nothing else. Of any other, nothing is known.
//
// The machine holds a call's arguments in its registers, and has:
//
//   Word is_linear(Word end);                       for a small `end`: 1 if data + end <= data_end, else 0
//   Word load_packet(Word offset, int size);        void store_packet(Word offset, int size, Word value);
//   Word load_buffer(Reg, int index, int size);     void store_buffer(Reg, int index, int size, Word value);
//
// A helper that writes a socket buffer first takes it from its clones. The models leave that out, so they hold only
// for a buffer that has none, as in a program that writes its packet directly.

namespace bpftrim {

/// Older kernels refuse any access beyond this.
constexpr std::uint64_t kLongestModelledPacket = 0xffff;
constexpr int kChecksumSize = 2;
/// Enough to fold a number below 2^40.
constexpr int kFoldRounds = 3;

constexpr bool is_packet_model(Helper::Model model) {
  using enum Helper::Model;
  return model == LoadsPacket || model == StoresPacket || model == ReplacesChecksum || model == PullsPacket;
}

/// The widest access to a buffer at `begin` that is aligned and stays within the `left` bytes.
constexpr int widest_piece(int begin, int left) {
  return static_cast<int>(std::min(std::bit_floor(static_cast<unsigned>(left)), 1U << std::countr_zero(begin | 8U)));
}

/// The 16 bits of a ones' complement sum. It is zero only for zero.
template <class D>
WordOf<D> folded_sum(D& d, WordOf<D> sum) {
  for (int round = 0; round < kFoldRounds; ++round)
    sum = d.apply(Prim::Add, zero_extend(d, sum, 2), d.apply(Prim::LShr, sum, d.constant(16)));
  return sum;
}

template <class D>
WordOf<D> complement(D& d, WordOf<D> value, int size) {
  return d.apply(Prim::Xor, zero_extend(d, value, size), d.constant(size_mask(size)));
}

/// What `l3_csum_replace` makes of a checksum. `field` is 2 or 4, or 0 if `to` is a difference.
template <class D>
WordOf<D> replaced_checksum(D& d, WordOf<D> checksum, WordOf<D> from, WordOf<D> to, int field) {
  const int size = field == 2 ? 2 : 4;
  WordOf<D> sum = d.apply(Prim::Add, complement(d, checksum, size), zero_extend(d, to, size));
  if (field != 0) sum = d.apply(Prim::Add, sum, complement(d, from, size));
  return complement(d, folded_sum(d, sum), kChecksumSize);
}

/// 1 if a packet model covers the call, else 0. `size` is that of its buffer, or the flags of a checksum's update.
template <class M>
WordOf<M> packet_model_covers(M& m, const Helper& helper, int size) {
  using enum Helper::Model;
  const auto is_zero = [&](WordOf<M> word) { return m.apply(Prim::Eq, word, m.constant(0)); };
  const WordOf<M> offset = zero_extend(m, m.get(2), 4);
  const int touched = helper.model == PullsPacket ? 0 : helper.model == ReplacesChecksum ? kChecksumSize : size;
  const WordOf<M> end = m.apply(Prim::Add, offset, m.constant(touched));
  WordOf<M> covers = m.constant(1);
  const auto require = [&](WordOf<M> truth) { covers = m.apply(Prim::And, covers, truth); };
  require(m.is_linear(end));
  require(m.apply(Prim::ULt, end, m.constant(kLongestModelledPacket + 1)));
  if (helper.id == BPF_FUNC_skb_store_bytes) require(is_zero(m.get(5)));
  if (helper.model == ReplacesChecksum) {
    require(is_zero(m.apply(Prim::And, offset, m.constant(1))));
    require(size == 0 ? is_zero(m.get(3)) : m.constant(size == 2 || size == 4 ? 1 : 0));
  }
  return covers;
}

/// Runs a call that is covered, but for its result.
template <class M>
void run_packet_model(M& m, const Helper& helper, int size) {
  const WordOf<M> offset = zero_extend(m, m.get(2), 4);
  if (helper.model == Helper::Model::ReplacesChecksum) {
    const WordOf<M> checksum = m.load_packet(offset, kChecksumSize);
    m.store_packet(offset, kChecksumSize, replaced_checksum(m, checksum, m.get(3), m.get(4), size));
    return;
  }
  for (int index = 0; index < size; ++index) {
    const WordOf<M> at = m.apply(Prim::Add, offset, m.constant(index));
    if (helper.model == Helper::Model::LoadsPacket) m.store_buffer(3, index, 1, m.load_packet(at, 1));
    if (helper.model == Helper::Model::StoresPacket) m.store_packet(at, 1, m.load_buffer(3, index, 1));
  }
}

/// The folded sum of `csum_diff` over no old bytes, and `size` new ones in words. What the helper returns differs among
/// kernels and processors, but has 32 bits, and folds to this.
template <class M>
WordOf<M> sum_of_words(M& m, int size) {
  WordOf<M> sum = zero_extend(m, m.get(5), 4);
  for (int index = 0; index < size; index += 4) sum = m.apply(Prim::Add, sum, m.load_buffer(3, index, 4));
  return folded_sum(m, sum);
}

}  // namespace bpftrim
