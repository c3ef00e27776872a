#include "proof/whole/words/inputs.h"

#include <fmt/core.h>

namespace bpftrim {

const InputSource& Inputs::source(InputSource definition) {
  const std::string name = definition.name;
  return sources_.insert({name, std::move(definition)}).first->second;
}

std::optional<Numbers> Inputs::numbers(const TermList& arguments) {
  Numbers values;
  for (const Term argument : arguments) {
    const auto value = diagrams_.value_of(argument);
    if (!value) return std::nullopt;
    values.push_back(*value);
  }
  return values;
}

Term Inputs::unknown(const InputSource& source, const TermList& arguments, bool is_address) {
  const auto [entry, is_new] = values_.try_emplace({&source, arguments});
  if (!is_new) return entry->second;
  Terms& terms = diagrams_.terms();
  const Term variable = terms.variable(uses_.size());
  if (is_address) diagrams_.words().add_base(variable);
  const Term mask = terms.constant(~std::uint64_t{0} >> (64 - source.width));
  entry->second = diagrams_.words().opaque(terms.apply(Prim::And, variable, mask), source.width);
  uses_.push_back({&source, arguments, entry->second, is_address});
  return entry->second;
}

Term Inputs::read_leaves(const InputSource& source, const TermList& arguments) {
  constexpr std::uint64_t kDefaultLength = 64;
  if (source.width == 0) return Terms::kFalse;
  auto values = witness_ == nullptr ? std::nullopt : numbers(arguments);
  if (!values) return unknown(source, arguments);
  const auto usual = [&] { return source.usual ? source.usual(arguments) : Terms::kFalse; };
  if (source.range == InputSource::Range::Usual) return usual();
  if (source.range == InputSource::Range::Steady) values->front() = 0;
  const std::pair key{source.name, *values};
  const auto given = witness_->find(key);
  const std::uint64_t fallback =
      source.range == InputSource::Range::Length ? kDefaultLength : diagrams_.value_of(usual()).value_or(0);
  const std::uint64_t value = given != witness_->end() ? given->second : fallback;
  return diagrams_.constant(consulted_[key] = value);
}

Term Inputs::read(const InputSource& source, const TermList& arguments) {
  return diagrams_.lift(arguments, [&](const TermList& leaves) { return read_leaves(source, leaves); });
}

std::string in_epoch(const std::string& name, std::uint64_t epoch) {
  return epoch == 0 ? name : fmt::format("{} after {} call{} that may change it", name, epoch, epoch == 1 ? "" : "s");
}

Term any_offset(Inputs& inputs) { return inputs.unknown(inputs.source({.name = "any offset", .width = 32}), {}); }

}  // namespace bpftrim
