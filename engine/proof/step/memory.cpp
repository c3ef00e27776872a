#include "proof/step/memory.h"

#include <algorithm>

namespace bpftrim {
namespace {

Term shifted(Terms& terms, Prim direction, Term word, int bytes) {
  return terms.apply(direction, word, terms.constant(8 * bytes));
}

Term is_among(Terms& terms, Term address, const std::vector<Term>& addresses) {
  if (std::ranges::find(addresses, address) != addresses.end()) return Terms::kTrue;
  Term found = Terms::kFalse;
  for (const Term other : addresses) found = terms.either(found, terms.equal(address, other));
  return found;
}

}  // namespace

void SymbolicStack::set_slot(int slot, Term word, const StackSet& which) {
  for (std::uint8_t i = 0; i < 8; ++i) {
    if (which[slot * 8 + i]) bytes_[slot * 8 + i] = {word, i};
  }
}

void SymbolicStack::store(int begin, int size, Term value) {
  for (int i = 0; i < size; ++i) bytes_.at(begin + i) = {value, static_cast<std::uint8_t>(i)};
}

Term SymbolicStack::load(Terms& terms, int begin, int size) const {
  Term value = terms.constant(0);
  for (int done = 0; done < size;) {
    const ByteOf first = bytes_.at(begin + done);
    int run = 1;
    while (done + run < size &&
           bytes_.at(begin + done + run) == ByteOf{first.word, static_cast<std::uint8_t>(first.index + run)})
      ++run;
    const Term part = zero_extend(terms, shifted(terms, Prim::LShr, first.word, first.index), run);
    value = terms.apply(Prim::Or, value, shifted(terms, Prim::Shl, part, done));
    done += run;
  }
  return value;
}

StackSet SymbolicStack::differences(const SymbolicStack& other) const {
  StackSet differing;
  for (int i = 0; i < kStackSize; ++i) {
    if (bytes_[i] != other.bytes_[i]) differing.set(i);
  }
  return differing;
}

Term SymbolicMemory::byte_at(Terms& terms, Term address) const {
  Term byte = terms.byte(name_, address);
  for (const Write& write : writes_) byte = terms.select(terms.equal(write.address, address), write.byte, byte);
  return byte;
}

Term SymbolicMemory::load(Terms& terms, Term address, int size) {
  Term value = terms.constant(0);
  for (int i = 0; i < size; ++i) {
    reads_.push_back(terms.apply(Prim::Add, address, terms.constant(i)));
    value = terms.apply(Prim::Or, value, shifted(terms, Prim::Shl, byte_at(terms, reads_.back()), i));
  }
  return value;
}

void SymbolicMemory::store(Terms& terms, Term address, int size, Term value) {
  for (int i = 0; i < size; ++i) {
    writes_.push_back({terms.apply(Prim::Add, address, terms.constant(i)),
                       zero_extend(terms, shifted(terms, Prim::LShr, value, i), 1)});
  }
}

Term SymbolicMemory::refines(Terms& terms, const SymbolicMemory& mine, const SymbolicMemory& original) {
  if (mine.name_ != original.name_) return Terms::kFalse;
  if (mine.writes_ == original.writes_ && mine.reads_ == original.reads_) return Terms::kTrue;
  Term all = Terms::kTrue;
  std::vector<Term> allowed;
  for (const Write& write : original.writes_) {
    allowed.push_back(write.address);
    all = terms.both(all, terms.equal(mine.byte_at(terms, write.address), original.byte_at(terms, write.address)));
  }
  for (const Write& write : mine.writes_) all = terms.both(all, is_among(terms, write.address, allowed));
  allowed.insert(allowed.end(), original.reads_.begin(), original.reads_.end());
  for (const Term address : mine.reads_) all = terms.both(all, is_among(terms, address, allowed));
  return all;
}

}  // namespace bpftrim
