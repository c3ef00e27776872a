#include <unordered_map>

#include "smt/solver.h"
#include "support/hash.h"

namespace bpftrim {
namespace {

/// Words of many shapes, since uniform ones are never equal, small or zero.
std::uint64_t arbitrary_word(std::uint64_t seed, std::uint64_t name) {
  if (seed == 0) return 0;
  const std::uint64_t word = mix(seed, name);
  switch (seed % 2 == 1 ? 0 : mix(word, 1) % 4) {
    case 0: return word;
    case 1: return word % 3 - 1;
    case 2: return word >> (word % 64);
    default: return word & 0xffffffff;
  }
}

}  // namespace

Formula::Formula(const Terms& terms, const std::vector<Term>& roots) {
  std::unordered_map<Term, std::uint32_t> index;
  for (const Term root : roots) {
    for (std::vector<Term> pending{root}; !pending.empty();) {
      const Term term = pending.back();
      Node node = terms[term];
      const std::size_t waiting = pending.size();
      for (int i = 0; i < node.arity; ++i) {
        const auto found = index.find(node.args[i]);
        if (found == index.end()) {
          pending.push_back(node.args[i]);
        } else {
          node.args[i] = Term{found->second};
        }
      }
      if (pending.size() > waiting) continue;
      if (index.emplace(term, nodes_.size()).second) nodes_.push_back(node);
      pending.pop_back();
    }
    roots_.push_back(index.at(root));
  }
}

std::string Formula::shape() const {
  std::string text;
  const auto put = [&](const auto& field) { text.append(reinterpret_cast<const char*>(&field), sizeof field); };
  for (const Node& node : nodes_) {
    put(node.kind);
    put(node.prim);
    for (int i = 0; i < node.arity; ++i) put(node.args[i]);
    if (node.kind == Node::Kind::Constant || node.kind == Node::Kind::Byte) put(node.value);
  }
  return text;
}

std::vector<std::uint64_t> Formula::evaluate(const Assignment& assignment) const {
  std::vector<std::uint64_t> values;
  values.reserve(nodes_.size());
  for (const Node& node : nodes_) {
    const auto arg = [&](int i) { return values[static_cast<std::size_t>(node.args[i])]; };
    std::uint64_t value = node.value;
    if (node.kind == Node::Kind::Variable) {
      const auto found = assignment.variables.find(node.value);
      value = found != assignment.variables.end() ? found->second : arbitrary_word(assignment.seed, node.value);
    } else if (node.kind == Node::Kind::Byte) {
      const auto found = assignment.bytes.find({node.value, arg(0)});
      value = found != assignment.bytes.end() ? found->second
                                              : arbitrary_word(assignment.seed, mix(node.value, arg(0))) & 0xff;
    } else if (node.kind == Node::Kind::Apply) {
      value = bpftrim::evaluate(node.prim, arg(0), arg(1));
    } else if (node.kind == Node::Kind::Select) {
      value = arg(arg(0) != 0 ? 1 : 2);
    }
    values.push_back(value);
  }
  return values;
}

Assignment Formula::assignment_from(const std::vector<std::uint64_t>& values) const {
  Assignment assignment;
  for (std::size_t i = 0; i < nodes_.size(); ++i) {
    const Node& node = nodes_[i];
    if (node.kind == Node::Kind::Variable) assignment.variables[node.value] = values[i];
    if (node.kind == Node::Kind::Byte)
      assignment.bytes[{node.value, values[static_cast<std::size_t>(node.args[0])]}] = values[i];
  }
  return assignment;
}

std::vector<std::uint64_t> values_of(const Terms& terms, const std::vector<Term>& roots, const Assignment& assignment) {
  const Formula formula(terms, roots);
  const std::vector<std::uint64_t> all = formula.evaluate(assignment);
  std::vector<std::uint64_t> values;
  for (const std::size_t root : formula.roots()) values.push_back(all[root]);
  return values;
}

}  // namespace bpftrim
