#pragma once

#include <memory>
#include <mutex>
#include <optional>

#include "analysis/values/webs.h"
#include "analysis/verifier/cost.h"
#include "analysis/verifier/verifier_model.h"

namespace bpftrim {

/// One version of a function, with its analyses, each made when it is first asked for. Threads may share it.
class View {
 public:
  View(std::shared_ptr<const TypedCode> code, KernelVersion oldest_kernel)
      : code_(std::move(code)), oldest_kernel_(oldest_kernel) {}

  [[nodiscard]] const TypedCode& typed() const { return *code_; }
  [[nodiscard]] const Code& code() const { return code_->code(); }
  [[nodiscard]] const Insn& operator[](Position at) const { return (*code_)[at]; }
  [[nodiscard]] const FlowGraph& graph() const { return code_->graph(); }
  [[nodiscard]] const Block& block_at(Position at) const { return graph()[graph().block_at(at)]; }
  /// The block that the jump at `at` names.
  [[nodiscard]] const Block& target_of(Position at) const { return graph()[graph().block_named((*this)[at].label)]; }
  [[nodiscard]] Code lines(Position begin, Position end) const {
    return {code().begin() + begin, code().begin() + end};
  }

  [[nodiscard]] const Liveness& liveness() const { return made(liveness_, *code_); }
  [[nodiscard]] const ValueAnalysis& truth() const { return made(truth_, *code_, Knowledge::truth()); }
  [[nodiscard]] const Webs& webs() const { return made(webs_, *code_, liveness()); }
  /// The profile must be the same each time.
  [[nodiscard]] const Cost& cost(const CostProfile& profile) const {
    std::call_once(cost_.once, [&] { cost_.analysis = cost_of(*code_, profile); });
    return *cost_.analysis;
  }
  /// What every verifier from the oldest on derives.
  [[nodiscard]] const ValueAnalysis& derived() const {
    return made(oldest_, *code_, Knowledge::of_verifier(oldest_kernel_));
  }
  /// The same, for the paths that only a processor's speculation takes.
  [[nodiscard]] const ValueAnalysis& derived_speculatively() const {
    return made(speculative_, *code_, Knowledge::of_speculating_verifier(oldest_kernel_));
  }
  [[nodiscard]] std::vector<VerifierWalk> verifier_walks(Position begin) const {
    return bpftrim::verifier_walks(*code_, truth(), derived(), oldest_kernel_, begin);
  }

 private:
  template <class Analysis>
  struct Lazy {
    std::once_flag once;
    std::optional<Analysis> analysis;
  };

  template <class Analysis, class... Arguments>
  static const Analysis& made(Lazy<Analysis>& lazy, const Arguments&... arguments) {
    std::call_once(lazy.once, [&] { lazy.analysis.emplace(arguments...); });
    return *lazy.analysis;
  }

  std::shared_ptr<const TypedCode> code_;
  KernelVersion oldest_kernel_;
  mutable Lazy<Liveness> liveness_;
  mutable Lazy<ValueAnalysis> truth_;
  mutable Lazy<ValueAnalysis> oldest_;
  mutable Lazy<ValueAnalysis> speculative_;
  mutable Lazy<Webs> webs_;
  mutable Lazy<Cost> cost_;
};

}  // namespace bpftrim
