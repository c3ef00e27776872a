#include "workload/estimate.h"

#include <algorithm>
#include <map>

#include "analysis/verifier/cost.h"

namespace bpftrim {
namespace {

double expected_cost(const Function& function, Code code, const CostProfile& profile) {
  return cost_of(TypedCode(std::move(code), std::make_shared<Environment>(function.environment)), profile).expected;
}

/// How often one run of `caller` calls or hands on `callee`: the cost, where nothing else has any, of a division put
/// in each such place.
double uses_of(const Function& caller, const Function& callee) {
  Code marked;
  bool is_named = false;
  for (const Insn& insn : caller.code) {
    marked.push_back(insn);
    if (insn.ref == kNoRef) continue;
    const Reference& reference = caller.environment.reference(insn.ref);
    if (reference.kind != RefKind::Function || reference.name != callee.name) continue;
    marked.push_back(make_alu(Alu::Div, 8, 0, imm_operand(1)));
    is_named = true;
  }
  if (!is_named) return 1;  // An exception callback, or a call by an alias.
  CostProfile divisions;
  divisions.picoseconds.at(static_cast<std::size_t>(CostClass::Divide)) = 1;
  return expected_cost(caller, std::move(marked), divisions) - expected_cost(caller, caller.code, divisions);
}

class Estimator {
 public:
  Estimator(const Object& object, const CostProfile& profile) : functions_(object.functions()), profile_(profile) {}

  std::optional<double> picoseconds(std::size_t index) {
    // No verifier takes recursion. Here it ends at the zero that stands in while a function is summed.
    const auto [known, is_new] = known_.try_emplace(index, 0);
    if (is_new) known->second = sum(functions_[index]);
    return known->second;
  }

 private:
  std::optional<double> sum(const Function& function) {
    if (function.untouchable) return std::nullopt;
    double time = expected_cost(function, function.code, profile_);
    for (const std::size_t callee : function.callees) {
      const std::optional<double> each = picoseconds(callee);
      if (!each) return std::nullopt;
      time += *each * uses_of(function, functions_[callee]);
    }
    return time;
  }

  const std::vector<Function>& functions_;
  const CostProfile& profile_;
  std::map<std::size_t, std::optional<double>> known_;
};

}  // namespace

std::optional<double> estimate_time(const Object& object, std::size_t program, const CostProfile& profile) {
  const std::optional<double> picoseconds = Estimator(object, profile).picoseconds(program);
  return picoseconds ? std::optional(*picoseconds / 1000) : std::nullopt;
}

}  // namespace bpftrim
