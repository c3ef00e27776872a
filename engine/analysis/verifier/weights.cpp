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

/// Exchanging the operands of a test keeps this, and negating the test changes it.
bool is_strict(Cond cond) {
  return cond == Cond::Ne || cond == Cond::Set || cond == Cond::Gt || cond == Cond::Lt || cond == Cond::Sgt ||
         cond == Cond::Slt;
}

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
  for (Position at = block.body; at < std::min(block.end, block.body + kLongestLead); ++at) {
    if (code[at].op == Op::Call) return is_fallback(code, at);
  }
  return false;
}

double share_taken(const TypedCode& code, const Block& block, const MeasuredWeights* measured) {
  const FlowGraph& graph = code.graph();
  if (const auto share = measured != nullptr ? measured->share_taken(code[block.end - 1]) : std::nullopt) return *share;
  const bool jumps_to_fallback = starts_with_fallback(code, graph[*block.taken]);
  if (jumps_to_fallback == starts_with_fallback(code, graph[*block.next])) return 0.5;
  return jumps_to_fallback ? kLeastShare : 1 - kLeastShare;
}

}  // namespace

MeasuredWeights::MeasuredWeights(CodeView compiled, const RunCounts& counts) : entries_(counts.at(0).runs) {
  digest_ = std::bit_cast<std::uint64_t>(entries_);
  for (const Insn& insn : compiled) {
    if (!insn.is_conditional() || counts.at(insn.origin).runs == 0) continue;
    const double taken = counts[insn.origin].jumps / counts[insn.origin].runs;
    branches_[insn.origin] = {insn.cond, std::clamp(taken, kLeastShare, 1 - kLeastShare)};
    digest_ = mix(digest_, std::bit_cast<std::uint64_t>(taken));
  }
}

std::optional<double> MeasuredWeights::share_taken(const Insn& branch) const {
  const auto found = branches_.find(branch.origin);
  if (found == branches_.end()) return std::nullopt;
  return is_strict(branch.cond) == is_strict(found->second.cond) ? found->second.taken : 1 - found->second.taken;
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
  return std::ranges::any_of(graph[id].predecessors, [&](BlockId from) {
    return graph[from].rank && fails(code, graph[from], graph[from].taken == id);
  });
}

std::vector<double> block_weights(const TypedCode& code, const MeasuredWeights* measured) {
  constexpr int kMaxRounds = 64;
  const FlowGraph& graph = code.graph();
  std::vector<double> shares(graph.blocks().size());
  for (const BlockId id : graph.order()) {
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
        for (const BlockId from : graph[id].predecessors) sum += runs[from] * share_of_edge(from, id);
        runs[id] = sum;
      }
    }
  }
  return runs;
}

}  // namespace bpftrim
