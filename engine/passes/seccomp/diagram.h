#pragma once

#include <algorithm>
#include <bitset>
#include <exception>
#include <map>
#include <tuple>
#include <unordered_map>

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

/// What is being built cannot fit one filter.
class FilterTooLarge : public std::exception {};

/// An index into a `DecisionDiagram`.
enum class DecisionId : std::uint32_t {};

/// The values up to `last`, from where the case before ended.
struct DecisionCase {
  std::uint32_t last = 0;
  DecisionId next{};

  bool operator==(const DecisionCase&) const = default;
};

/// Goes on by the value of `subject`, or, with no cases, returns that value.
struct Decision {
  FilterExprId subject{};
  std::vector<DecisionCase> cases;
  /// The fields that some subject here or below is computed from, other than by just loading it.
  std::uint16_t derived_fields = 0;

  [[nodiscard]] std::size_t case_for(std::uint32_t value) const {
    return std::ranges::lower_bound(cases, value, {}, &DecisionCase::last) - cases.begin();
  }
};

/// The order of the questions that follow those about the architecture and the number.
enum class DecisionOrder : std::uint8_t { ByArgument, AsWritten };

/// An ordered decision diagram: functions from a call to a result, as decisions on ranges of values. Equal decisions
/// are stored once, and all ask in one order, so that no question is asked twice. What the kernel's cache can follow
/// comes first. Throws FilterTooLarge when the work outgrows any filter.
class DecisionDiagram {
 public:
  explicit DecisionDiagram(DecisionOrder order) : order_(order) {}

  DecisionId result(FilterExprId value) { return intern({value}); }
  /// `a cond b ? yes : no`
  DecisionId branch(Cond cond, FilterExprId a, FilterExprId b, DecisionId yes, DecisionId no);
  /// What the kernel makes of the results of an older filter and of those that it has already run.
  DecisionId stack(DecisionId older, DecisionId so_far);
  /// Without the questions, such as `nr & 1`, that are settled because a field is known to have one value.
  DecisionId without_settled(DecisionId id);

  [[nodiscard]] const Decision& operator[](DecisionId id) const { return decisions_[static_cast<std::size_t>(id)]; }
  FilterExprs& exprs() { return exprs_; }
  [[nodiscard]] const FilterExprs& exprs() const { return exprs_; }

 private:
  using Operands = std::array<DecisionId, 3>;

  DecisionId intern(Decision decision);
  DecisionId decide(FilterExprId subject, const std::vector<DecisionCase>& cases);
  /// Results are 1 where the subject is from `first` to `last`, and else 0.
  DecisionId within(FilterExprId subject, std::uint32_t first, std::uint32_t last);
  DecisionId holds(Cond cond, FilterExprId a, FilterExprId b);
  DecisionId select(DecisionId condition, DecisionId yes, DecisionId no);
  DecisionId given(DecisionId id, std::size_t field, std::uint32_t value);
  /// Asks the first question of any operand, and joins what `operation` makes of them in each case.
  template <class Operation>
  DecisionId expand(const Operands& operands, Operation operation);
  [[nodiscard]] std::tuple<bool, int, FilterExprId> rank(FilterExprId subject) const;

  DecisionOrder order_;
  FilterExprs exprs_;
  std::vector<Decision> decisions_;
  std::unordered_multimap<std::uint64_t, DecisionId> by_hash_;
  std::size_t cases_made_ = 0;
  std::size_t decisions_made_ = 0;
  std::map<Operands, DecisionId> selected_;
  std::map<std::pair<DecisionId, DecisionId>, DecisionId> stacked_;
  std::map<std::tuple<DecisionId, std::size_t, std::uint32_t>, DecisionId> given_;
  std::map<DecisionId, DecisionId> unsettled_;
};

/// For each instruction, and for the end, the words of the `FilterState` that may be read before they are written.
using LiveWords = std::bitset<kRegisterX + 1>;
std::vector<LiveWords> live_words(const Filter& filter);

/// What the kernel makes of the chain, as a decision.
DecisionId lift_filters(DecisionDiagram& diagram, FilterChain chain);

}  // namespace bpftrim
