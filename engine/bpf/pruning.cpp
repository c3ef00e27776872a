#include "bpf/pruning.h"

#include <algorithm>
#include <map>

namespace bpftrim {
namespace {

constexpr std::size_t kMaxQuestions = 14;

/// The nearest line above with `reg` as its destination field, even if it only reads it. The loader stops at that.
std::optional<Position> last_naming(CodeView code, Position at, Reg reg) {
  while (at-- > 0 && code[at].op != Op::Label) {
    if (code[at].dst == reg || (writes(code[at]) & reg_bit(reg)) != 0) return at;
  }
  return std::nullopt;
}

std::optional<std::int64_t> constant_operand(CodeView code, Position at, Reg reg) {
  if (reg == kNoReg) return code[at].imm;
  const std::optional<Position> line = last_naming(code, at, reg);
  if (!line || code[*line].ref != kNoRef) return std::nullopt;
  const Insn& insn = code[*line];
  const bool is_constant = insn.op == Op::LoadImm || (insn.is(Alu::Mov) && insn.src == kNoReg);
  return is_constant ? std::optional<std::int64_t>(insn.imm & size_mask(insn.size)) : std::nullopt;
}

std::optional<ShapeSite> predicted_branch(CodeView code, Position at, bool is_mirrored,
                                          const Environment& environment) {
  const Insn& branch = code[at];
  const Reg tested = is_mirrored ? branch.src : branch.dst;
  if (tested == kNoReg) return std::nullopt;
  Prediction prediction{.cond = is_mirrored ? mirrored(branch.cond) : branch.cond, .size = branch.size};
  std::optional<Position> load = last_naming(code, at, tested);
  if (load && code[*load].is(Alu::And) && code[*load].src == kNoReg) {
    prediction.mask = code[*load].imm;
    load = last_naming(code, *load, tested);
  }
  if (!load || code[*load].op != Op::Load) return std::nullopt;
  const std::optional<Position> address = last_naming(code, *load, code[*load].src);
  if (!address || code[*address].op != Op::LoadImm || code[*address].ref == kNoRef) return std::nullopt;
  const Insn& global = code[*address];
  const auto operand = constant_operand(code, at, is_mirrored ? branch.dst : branch.src);
  if (!operand || environment.reference(global.ref).kind != RefKind::Global) return std::nullopt;
  prediction.operand = *operand;
  return ShapeSite{{LoaderShape::Kind::BranchOnGlobal, global.ref, global.imm + code[*load].off, code[*load].size},
                   {*address, *load, at},
                   prediction};
}

/// What a branch asks of the configuration. A branch with the opposite condition asks the same.
using Question = std::pair<LoaderShape, Prediction>;

Question question_of(const ShapeSite& site) {
  Prediction asked = site.prediction.value();
  if (asked.cond != Cond::Set) asked.cond = std::min(asked.cond, negated(asked.cond));
  return {site.shape, asked};
}

/// A bit for each way to answer all questions.
using Answers = std::vector<std::uint64_t>;

/// The answers in one word of `Answers` that say yes to a question.
std::uint64_t yes_to(std::size_t question, std::size_t word) {
  constexpr std::array<std::uint64_t, 6> kWithinWord{0xaaaaaaaaaaaaaaaa, 0xcccccccccccccccc, 0xf0f0f0f0f0f0f0f0,
                                                     0xff00ff00ff00ff00, 0xffff0000ffff0000, 0xffffffff00000000};
  return question < kWithinWord.size() ? kWithinWord[question] : -(word >> (question - kWithinWord.size()) & 1);
}

/// By block, the answers under which the loader gets there.
std::vector<Answers> live_blocks(const TypedCode& code, const std::vector<ShapeSite>& sites,
                                 const std::vector<Question>& questions) {
  const FlowGraph& graph = code.graph();
  const std::size_t words = ((std::size_t{1} << questions.size()) + 63) / 64;
  std::vector<const ShapeSite*> predicted(graph.blocks().size());
  for (const ShapeSite& site : sites) {
    if (site.prediction) predicted[graph.block_at(site.lines.back())] = &site;
  }
  std::vector<Answers> live(graph.blocks().size(), Answers(words));
  std::ranges::fill(live[0], ~std::uint64_t{0});
  graph.flow_forward(0, [&](BlockId id, auto again) {
    const ShapeSite* site = predicted[id];
    const std::size_t index =
        site == nullptr ? 0 : std::ranges::find(questions, question_of(*site)) - questions.begin();
    for (const bool is_taken : {false, true}) {
      const std::optional<BlockId> to = is_taken ? graph[id].taken : graph[id].next;
      const bool means_yes = site != nullptr && is_taken == (questions[index].second.cond == site->prediction->cond);
      for (std::size_t word = 0; to && word < words; ++word) {
        std::uint64_t passing = live[id][word];
        if (site != nullptr) passing &= means_yes ? yes_to(index, word) : ~yes_to(index, word);
        if ((passing & ~live[*to][word]) != 0) again(*to);
        live[*to][word] |= passing;
      }
    }
  });
  return live;
}

/// By reference, and for a tail call by slot too.
std::map<std::pair<RefId, std::int64_t>, Answers> live_targets(const TypedCode& code,
                                                               const std::vector<ShapeSite>& sites,
                                                               const std::vector<Question>& questions) {
  const std::vector<Answers> live = live_blocks(code, sites, questions);
  std::map<std::pair<RefId, std::int64_t>, Answers> targets;
  const auto add = [&](Position at, RefId ref, std::int64_t slot) {
    const Answers& here = live[code.graph().block_at(at)];
    Answers& known = targets.try_emplace({ref, slot}, here).first->second;
    std::ranges::transform(known, here, known.begin(), std::bit_or{});
  };
  for (Position at = 0; at < code.code().size(); ++at) {
    if (code[at].ref == kNoRef) continue;
    const RefKind referent = code.environment().reference(code[at].ref).kind;
    if (referent == RefKind::Map || referent == RefKind::Function) add(at, code[at].ref, INT64_MIN);
  }
  for (const ShapeSite& site : sites) {
    if (site.shape.kind == LoaderShape::Kind::StaticTailCall) add(site.lines.back(), site.shape.ref, site.shape.number);
  }
  return targets;
}

}  // namespace

std::optional<ShapeSite> shape_site_at(CodeView code, Position at, const Environment& environment) {
  if (code[at].op == Op::Call) {
    const std::optional<LoaderShape> shape = static_tail_call(code, at);
    return shape ? std::optional(ShapeSite{*shape, {at - 2, at - 1, at}}) : std::nullopt;
  }
  if (code[at].op != Op::Branch) return std::nullopt;
  for (const bool is_mirrored : {false, true}) {
    if (auto site = predicted_branch(code, at, is_mirrored, environment)) return site;
  }
  const std::optional<GlobalTest> test = branch_on_global(code, at, environment);
  return test ? std::optional(ShapeSite{test->shape, {test->address, test->load, at}}) : std::nullopt;
}

std::vector<ShapeSite> shape_sites(CodeView code, const Environment& environment) {
  std::vector<ShapeSite> sites;
  for (Position at = 0; at < code.size(); ++at) {
    if (code[at].op != Op::Branch && code[at].op != Op::Call) continue;
    if (const auto site = shape_site_at(code, at, environment)) sites.push_back(*site);
  }
  return sites;
}

bool are_pruned_alike(const TypedCode& before, const TypedCode& after) {
  const std::array sites{shape_sites(before.code(), before.environment()),
                         shape_sites(after.code(), after.environment())};
  std::vector<Question> questions;
  for (const std::vector<ShapeSite>& side : sites) {
    for (const ShapeSite& site : side) {
      if (site.prediction && std::ranges::count(questions, question_of(site)) == 0)
        questions.push_back(question_of(site));
      if (questions.size() > kMaxQuestions) return false;
    }
  }
  return live_targets(before, sites[0], questions) == live_targets(after, sites[1], questions);
}

}  // namespace bpftrim
