#pragma once

#include <memory>
#include <optional>

#include "analysis/values/webs.h"
#include "analysis/verifier/cost.h"
#include "analysis/verifier/verifier_model.h"

namespace bpftrim {

/// One version of a function, with its analyses. Threads may share it, as long as only one asks for its webs.
class View {
 public:
  View(std::shared_ptr<const TypedCode> code, KernelVersion oldest_kernel, const CostProfile& costs,
       std::shared_ptr<const MeasuredWeights> weights = {})
      : code_(std::move(code)),
        oldest_kernel_(oldest_kernel),
        costs_(std::make_shared<CostProfile>(costs)),
        weights_(std::move(weights)),
        liveness_(*code_),
        cost_(cost_of(*code_, costs, weights_.get())),
        truth_(*code_, Knowledge::truth()),
        oldest_(*code_, Knowledge::of_verifier(oldest_kernel)),
        speculative_(*code_, Knowledge::of_speculating_verifier(oldest_kernel)) {}
  /// For the code that one step has made of `earlier`. Each analysis is updated from the segments that changed.
  View(std::shared_ptr<const TypedCode> code, const View& earlier)
      : code_(std::move(code)),
        oldest_kernel_(earlier.oldest_kernel_),
        costs_(earlier.costs_),
        weights_(earlier.weights_),
        liveness_(*code_, earlier.liveness_),
        cost_(cost_of(*code_, *costs_, weights_.get(), *earlier.code_, earlier.cost_)),
        truth_(*code_, earlier.truth_),
        oldest_(*code_, earlier.oldest_),
        speculative_(*code_, earlier.speculative_) {}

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

  [[nodiscard]] const Liveness& liveness() const { return liveness_; }
  [[nodiscard]] const ValueAnalysis& truth() const { return truth_; }
  [[nodiscard]] const Webs& webs() const { return webs_ ? *webs_ : webs_.emplace(*code_, liveness_); }
  [[nodiscard]] const Cost& cost() const { return cost_; }
  /// What every verifier from the oldest on derives.
  [[nodiscard]] const ValueAnalysis& derived() const { return oldest_; }
  /// The same, for the paths that only a processor's speculation takes.
  [[nodiscard]] const ValueAnalysis& derived_speculatively() const { return speculative_; }
  [[nodiscard]] std::vector<VerifierWalk> verifier_walks(Position begin) const {
    return bpftrim::verifier_walks(*code_, truth(), derived(), oldest_kernel_, begin);
  }

 private:
  std::shared_ptr<const TypedCode> code_;
  KernelVersion oldest_kernel_;
  std::shared_ptr<const CostProfile> costs_;
  std::shared_ptr<const MeasuredWeights> weights_;
  Liveness liveness_;
  Cost cost_;
  ValueAnalysis truth_;
  ValueAnalysis oldest_;
  ValueAnalysis speculative_;
  mutable std::optional<Webs> webs_;
};

}  // namespace bpftrim
