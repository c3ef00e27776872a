#include "smt/solver.h"

#include <fmt/core.h>
#include <z3++.h>

#include <ranges>

namespace bpftrim {
namespace {

/// A formula in Z3's bit-vector theory. Nodes that are always 0 or 1 become Booleans.
class Translation {
 public:
  Translation(z3::context& context, const Formula& formula) : context_(context), nodes_(formula.nodes()) {
    for (const Node& node : nodes_) exprs_.push_back(translate(node));
  }

  [[nodiscard]] z3::expr word(std::size_t index) const {
    const z3::expr& expr = exprs_[index];
    return expr.is_bool() ? z3::ite(expr, number(1), number(0)) : expr;
  }

  [[nodiscard]] z3::expr truth(std::size_t index) const {
    const z3::expr& expr = exprs_[index];
    return expr.is_bool() ? expr : expr != number(0);
  }

 private:
  static std::size_t arg(const Node& node, int i) { return static_cast<std::size_t>(node.args[i]); }
  [[nodiscard]] z3::expr number(std::uint64_t value) const { return context_.bv_val(value, 64); }

  z3::expr unknown(unsigned bits) {
    return context_.constant(context_.int_symbol(static_cast<int>(exprs_.size())), context_.bv_sort(bits));
  }

  z3::expr translate(const Node& node) {
    switch (node.kind) {
      case Node::Kind::Constant: return number(node.value);
      case Node::Kind::Variable: return unknown(64);
      case Node::Kind::Byte: return memory_byte(node);
      case Node::Kind::Select: return z3::ite(truth(arg(node, 0)), word(arg(node, 1)), word(arg(node, 2)));
      default: return apply(node);
    }
  }

  /// A new unknown, unless an earlier read of this memory had the same address.
  z3::expr memory_byte(const Node& node) {
    const z3::expr fresh = unknown(8);
    z3::expr value = fresh;
    for (const Read& earlier : std::views::reverse(reads_)) {
      if (earlier.node.value != node.value || are_apart(arg(earlier.node, 0), arg(node, 0))) continue;
      value = z3::ite(word(arg(earlier.node, 0)) == word(arg(node, 0)), earlier.fresh, value);
    }
    reads_.push_back({node, fresh});
    return z3::zext(value, 56);
  }

  /// Two distinct nodes that add constants to one base never meet.
  [[nodiscard]] bool are_apart(std::size_t a, std::size_t b) const {
    const auto base = [&](std::size_t index) {
      const Node& node = nodes_[index];
      const bool is_sum =
          node.kind == Node::Kind::Apply && node.prim == Prim::Add && nodes_[arg(node, 1)].kind == Node::Kind::Constant;
      return is_sum ? arg(node, 0) : index;
    };
    return a != b && base(a) == base(b);
  }

  [[nodiscard]] z3::expr apply(const Node& node) const {
    if (node.is_truth && node.prim < Prim::Eq) {
      const z3::expr a = truth(arg(node, 0));
      const z3::expr b = truth(arg(node, 1));
      if (node.prim == Prim::Xor) return a != b;
      return node.prim == Prim::And ? a && b : a || b;
    }
    const z3::expr a = word(arg(node, 0));
    const z3::expr b = word(arg(node, 1));
    switch (node.prim) {
      case Prim::Add: return a + b;
      case Prim::Sub: return a - b;
      case Prim::Mul: return a * b;
      case Prim::UDiv: return z3::udiv(a, b);
      case Prim::URem: return z3::urem(a, b);
      case Prim::SDiv: return a / b;
      case Prim::SRem: return z3::srem(a, b);
      case Prim::And: return a & b;
      case Prim::Or: return a | b;
      case Prim::Xor: return a ^ b;
      case Prim::Shl: return z3::shl(a, b);
      case Prim::LShr: return z3::lshr(a, b);
      case Prim::AShr: return z3::ashr(a, b);
      case Prim::Eq: return a == b;
      case Prim::ULt: return z3::ult(a, b);
      default: return a < b;
    }
  }

  struct Read {
    Node node;
    z3::expr fresh;
  };

  z3::context& context_;
  const std::vector<Node>& nodes_;
  std::vector<z3::expr> exprs_;
  std::vector<Read> reads_;
};

std::vector<std::uint64_t> model_values(const z3::model& model, const Formula& formula,
                                        const Translation& translation) {
  std::vector<std::uint64_t> values(formula.nodes().size());
  const auto fetch = [&](std::size_t i) { values[i] = model.eval(translation.word(i), true).get_numeral_uint64(); };
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Node& node = formula.nodes()[i];
    if (node.kind == Node::Kind::Variable || node.kind == Node::Kind::Byte) fetch(i);
    if (node.kind == Node::Kind::Byte) fetch(static_cast<std::size_t>(node.args[0]));
  }
  return values;
}

/// Z3 returns null if memory runs out, and the constructor of `z3::context` goes on with that. Z3 4.13 cannot wrap a
/// context that was made and checked elsewhere, so one is made on trial first.
z3::context new_context() {
  Z3_context trial = Z3_mk_context_rc(nullptr);
  if (trial == nullptr) throw std::bad_alloc();
  Z3_del_context(trial);
  return {};
}

}  // namespace

/// One solver with push and pop is many times faster than a new one for each small query.
struct Z3Solver::Session {
  z3::context context = new_context();
  z3::solver solver{context, "QF_BV"};
};

Z3Solver::Z3Solver(unsigned effort) : effort_(effort) {}
Z3Solver::~Z3Solver() = default;

Z3Answer Z3Solver::solve(const Formula& formula, const std::stop_token& stop) {
  if (stop.stop_requested()) return {};
  Z3Answer answer;
  try {
    if (!session_) {
      session_ = std::make_unique<Session>();
      session_->solver.set("rlimit", effort_);
      session_->solver.set("ctrl_c", false);
    }
    const std::stop_callback interrupt(stop, [this] { session_->context.interrupt(); });
    const Translation translation(session_->context, formula);
    z3::solver& solver = session_->solver;
    solver.push();
    for (const std::size_t root : formula.roots()) solver.add(translation.truth(root));
    const z3::check_result result = solver.check();
    if (result == z3::unsat) answer.satisfiable = Satisfiable::No;
    if (result == z3::sat) answer = {Satisfiable::Yes, model_values(solver.get_model(), formula, translation)};
    solver.pop();
  } catch (const z3::exception&) {
    answer = {};  // Out of memory, or interrupted.
  }
  // A session that was cut short is not trusted again, and neither is an answer that raced with an interruption.
  if (stop.stop_requested()) answer = {};
  if (answer.satisfiable == Satisfiable::Unknown) session_.reset();
  answer.effort = effort_;
  return answer;
}

std::string Z3Solver::version() {
  unsigned major = 0;
  unsigned minor = 0;
  unsigned build = 0;
  unsigned revision = 0;
  Z3_get_version(&major, &minor, &build, &revision);
  return fmt::format("{}.{}.{}", major, minor, build);
}

std::optional<Z3Answer> VerdictCache::find(const std::string& shape) {
  const std::scoped_lock lock(mutex_);
  const auto found = answers_.find(shape);
  ++(found == answers_.end() ? misses_ : hits_);
  return found == answers_.end() ? std::nullopt : std::optional(found->second);
}

void VerdictCache::store(std::string shape, const Z3Answer& answer) {
  constexpr std::size_t kMaxBytes = std::size_t{128} << 20;
  const std::scoped_lock lock(mutex_);
  if (bytes_ > kMaxBytes) {
    answers_.clear();
    bytes_ = 0;
  }
  bytes_ += shape.size() + answer.values.size() * sizeof(std::uint64_t);
  answers_.insert_or_assign(std::move(shape), answer);
}

Solution Solver::satisfy(const Terms& terms, Term goal) {
  constexpr std::uint64_t kGuesses = 24;
  if (goal == Terms::kFalse) return {Satisfiable::No};
  const Formula formula(terms, {goal});
  for (std::uint64_t seed = 1; seed <= kGuesses; ++seed) {
    const Assignment guess{.seed = seed};
    if (formula.evaluate(guess).back() != 0) return {Satisfiable::Yes, guess};
  }
  std::string shape = formula.shape();
  std::optional<Z3Answer> answer = cache_.find(shape);
  if (!answer || (answer->satisfiable == Satisfiable::Unknown && answer->effort < z3_.effort())) {
    answer = z3_.solve(formula, stop_);
    if (!stop_.stop_requested()) cache_.store(std::move(shape), *answer);
  }
  if (answer->satisfiable != Satisfiable::Yes) return {answer->satisfiable};
  return {Satisfiable::Yes, formula.assignment_from(answer->values)};
}

}  // namespace bpftrim
