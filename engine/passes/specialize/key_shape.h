#pragma once

#include "bpf/typed_code.h"
#include "proof/specialize/fragment.h"

namespace bpftrim {

/// A part of a key that one load reads.
struct KeyWord {
  std::uint16_t offset = 0;
  std::uint8_t size = 0;
};

/// How a lookup's key is made. Only the speed of a probe depends on this being right.
struct KeyShape {
  /// No word spans two stores, since such a load would wait for both.
  std::vector<KeyWord> words;
  /// The words that are always the same.
  KeyClass constant;
};

/// Nothing for a key at an unknown place in the frame.
std::optional<LookupArguments> lookup_arguments(const TypedCode& code, Position lookup);

/// A helper may read a spilled pointer as a key, but no verifier lets a program hash one.
bool may_hold_pointer(const TypedCode& code, Position lookup, const LookupArguments& arguments);

/// With `has_prefix`, the first four bytes are a word of their own.
KeyShape key_shape(const TypedCode& code, Position lookup, const LookupArguments& arguments, bool has_prefix);

}  // namespace bpftrim
