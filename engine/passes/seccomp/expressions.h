#pragma once

#include <map>
#include <tuple>

#include "proof/seccomp/semantics.h"

namespace bpftrim {

/// An index into `FilterExprs`. An expression's operands have lower ones.
enum class FilterExprId : std::uint32_t {};

struct FilterExpr {
  enum class Kind : std::uint8_t { Constant, Field, Arithmetic, Comparison };
  Kind kind = Kind::Constant;
  Alu alu = Alu::Add;
  Cond cond = Cond::Eq;
  /// The constant, or the index of the field.
  std::uint32_t value = 0;
  FilterExprId left{};
  FilterExprId right{};

  // These follow from the above.
  std::uint32_t surely_set = 0;
  std::uint32_t maybe_set = ~0U;
  /// One bit for each field that it depends on.
  std::uint16_t fields = 0;
  /// Whether the emulator behind the kernel's cache can compute it.
  bool is_cacheable = false;
};

/// The builder's domain: the words that filters compute from a call, each stored once.
class FilterExprs {
 public:
  using Word = FilterExprId;

  Word constant(std::uint32_t value);
  Word field(std::size_t index);
  Word alu(Alu alu, Word a, Word b);
  /// 1 if it holds, else 0.
  Word comparison(Cond cond, Word a, Word b);

  [[nodiscard]] const FilterExpr& operator[](Word id) const { return exprs_[static_cast<std::size_t>(id)]; }
  [[nodiscard]] std::optional<std::uint32_t> constant_value(Word id) const;
  /// The `m` of an expression `left & m`.
  [[nodiscard]] std::optional<std::uint32_t> mask_of(Word id) const;
  [[nodiscard]] std::uint32_t value_for(Word id, const SeccompCall& call) const;

 private:
  Word intern(const FilterExpr& expr);

  std::vector<FilterExpr> exprs_;
  std::map<std::tuple<FilterExpr::Kind, Alu, Cond, std::uint32_t, Word, Word>, Word> ids_;
};

}  // namespace bpftrim
