#include "analysis/verifier/weights.h"

#include <algorithm>
#include <bit>

#include "bpf/helper_models.h"
#include "bpf/kernel_cast.h"
#include "support/hash.h"

namespace bpftrim {
namespace {

/// What a way counts that no input took, or that leads to a fallback. Steps there still have to be no slower.
constexpr double kLeastShare = 1e-5;
/// So many lines may set the arguments of a fallback.
constexpr Position kLongestLead = 8;

/// Whether the branch that ends a block shows on one of its ways that bytes lie past the packet's end.
bool fails_packet_test(const TypedCode& code, const Block& block, bool is_taken) {
  const Insn& test = code[block.end - 1];
  if (test.op != Op::Branch || test.src == kNoReg || test.cond < Cond::Gt || test.cond > Cond::Le) return false;
  const Cond holds = is_taken ? test.cond : negated(test.cond);
  const Reg lower = holds == Cond::Gt || holds == Cond::Ge ? test.src : test.dst;
  for (Position at = block.end - 1; at-- > block.body;) {
    if ((writes(code[at]) & reg_bit(lower)) == 0) continue;
    const Hook hook = code.environment().hook;
    return code[at].op == Op::Load && loads_packet_pointer(code[at], code.footprint(at), hook) &&
           code[at].off == packet_fields_of(hook).end;
  }
  return false;
}

/// Whether it shows that the lookup right before it, in an array, has found nothing.
bool fails_array_lookup(const TypedCode& code, const Block& block, bool is_taken) {
  const Insn& test = code[block.end - 1];
  if (block.end < block.body + 2 || code[block.end - 2] != make_helper_call(kLookupHelper) ||
      test != make_branch(is_taken ? Cond::Eq : Cond::Ne, 8, 0, imm_operand(0), test.label)) {
    return false;
  }
  const Type map = code.types_at(block.end - 2).regs[1];
  return map.is_exact(kind::kMap) && is_plain_array(code.environment().reference(map.value).map.type);
}

/// Whether it shows that the kernel lacks the cast.
bool fails_cast_test(const TypedCode& code, const Block& block, bool is_taken) {
  const Insn& test = code[block.end - 1];
  if (test != make_branch(is_taken ? Cond::Eq : Cond::Ne, test.size, test.dst, imm_operand(0), test.label))
    return false;
  for (Position at = block.end - 1; at-- > block.body;) {
    if ((writes(code[at]) & reg_bit(test.dst)) != 0)
      return cast_part_of(code[at], code.environment()) == CastPart::Test;
  }
  return false;
}

bool starts_with_fallback(const TypedCode& code, const Block& block) {
  for (Position at = block.body; at < block.body + kLongestLead && code[at].falls_through() && !code[at].has_target();
       ++at) {
    if (code[at].op == Op::Call) return is_fallback(code, at);
  }
  return false;
}

double share_taken(const TypedCode& code, const Block& block, const MeasuredWeights* measured) {
  const FlowGraph& graph = code.graph();
  const bool jumps_to_fallback = starts_with_fallback(code, graph[*block.taken]);
  if (jumps_to_fallback != starts_with_fallback(code, graph[*block.next]))
    return jumps_to_fallback ? kLeastShare : 1 - kLeastShare;
  const std::optional<double> share = measured != nullptr ? measured->share_taken(code, block) : std::nullopt;
  return std::clamp(share.value_or(0.5), kLeastShare, 1 - kLeastShare);
}

}  // namespace

MeasuredWeights::MeasuredWeights(RunCounts counts) : counts_(std::move(counts)) {
  for (const double count : counts_) digest_ = mix(digest_, std::bit_cast<std::uint64_t>(count));
}

double MeasuredWeights::runs_of(const TypedCode& code, const Block& block) const {
  // A jump may have been added anywhere, and so says nothing but where it leads.
  const Block* own = &block;
  if (block.end == block.body + 1 && code[block.body].op == Op::Jump) own = &code.graph()[*block.taken];
  double most = 0;
  for (Position at = own->body; at < own->end; ++at) most = std::max(most, runs_at(code[at].origin));
  return most;
}

// Steps turn, merge and replace branches, so their own counts soon mean nothing. Those of the blocks around them last.
std::optional<double> MeasuredWeights::share_taken(const TypedCode& code, const Block& block) const {
  const Block& taken = code.graph()[*block.taken];
  const Block& next = code.graph()[*block.next];
  const double jumping = runs_of(code, taken);
  const double going_on = runs_of(code, next);
  const double all = runs_of(code, block);
  if (jumping + going_on == 0) return std::nullopt;
  const auto is_own = [&](const Block& way) { return way.predecessors.size() == 1 && code[way.body].op != Op::Jump; };
  if (jumping == 0 || going_on == 0 || all == 0 || is_own(taken) == is_own(next)) return jumping / (jumping + going_on);
  return is_own(taken) ? std::min(jumping / all, 1.0) : 1 - std::min(going_on / all, 1.0);
}

double MeasuredWeights::share_passing(const TypedCode& code, const Block& block) const {
  for (Position at = block.body; at < block.end; ++at) {
    const std::uint32_t origin = code[at].origin;
    if (code[at] == make_helper_call(kTailCallHelper) && runs_at(origin) > 0)
      return std::clamp(runs_at(origin + 1) / runs_at(origin), kLeastShare, 1.0);
  }
  return 1;
}

bool is_fallback(const TypedCode& code, Position at) {
  const Helper::Model model = helper_of(code[at]).model;
  auto* fails = is_packet_model(model) ? fails_packet_test : nullptr;
  if (model == Helper::Model::UpdatesMap) fails = fails_array_lookup;
  if (model == Helper::Model::ReadsKernel) fails = fails_cast_test;
  if (fails == nullptr) return false;
  const FlowGraph& graph = code.graph();
  const BlockId id = graph.block_at(at);
  const auto is_call = [](const Insn& insn) { return insn.op == Op::Call; };
  if (std::ranges::any_of(CodeView(code.code()).subspan(graph[id].body, at - graph[id].body), is_call)) return false;
  const auto follows_failure = [&](BlockId to) {
    return std::ranges::any_of(graph[to].predecessors, [&](BlockId from) {
      return graph[from].rank && fails(code, graph[from], graph[from].taken == to);
    });
  };
  // The lines that set an argument again may lie before the label of the guard's first test.
  return follows_failure(id) || (id > 0 && graph[id - 1].next == id && !graph[id - 1].taken &&
                                 graph[id - 1].end == graph[id - 1].body + 1 && follows_failure(id - 1));
}

std::vector<double> block_weights(const TypedCode& code, const MeasuredWeights* measured) {
  constexpr int kMaxRounds = 64;
  const FlowGraph& graph = code.graph();
  std::vector<double> shares(graph.blocks().size());
  std::vector<double> passing(graph.blocks().size(), 1);
  for (const BlockId id : graph.order()) {
    if (measured != nullptr) passing[id] = measured->share_passing(code, graph[id]);
    if (graph[id].next && graph[id].taken && graph[id].next != graph[id].taken)
      shares[id] = share_taken(code, graph[id], measured);
  }
  const auto share_of_edge = [&](BlockId from, BlockId to) {
    if (!graph[from].next || !graph[from].taken) return 1.0;
    if (graph[from].next == graph[from].taken) return 0.5;
    return graph[from].taken == to ? shares[from] : 1 - shares[from];
  };
  std::vector<double> runs(graph.blocks().size());
  for (const FlowStage& stage : graph.stages()) {
    for (int round = 0; round < (stage.is_loop ? kMaxRounds : 1); ++round) {
      for (const BlockId id : graph.blocks_of(stage)) {
        double sum = id == 0 ? 1 : 0;
        for (const BlockId from : graph[id].predecessors) sum += runs[from] * passing[from] * share_of_edge(from, id);
        runs[id] = sum;
      }
    }
  }
  return runs;
}

}  // namespace bpftrim
