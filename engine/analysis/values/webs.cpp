#include "analysis/values/webs.h"

#include <algorithm>

namespace bpftrim {
namespace {

/// The registers in which a line wants its inputs, whatever its fields say.
RegSet implied_inputs(const TypedCode& code, Position at) {
  const Insn& insn = code[at];
  if (insn.op == Op::Call || insn.op == Op::Exit || (insn.op == Op::Atomic && writes(insn) != 0))
    return code.footprint(at).registers;
  return insn.op == Op::LoadPacket ? reg_bit(6) : 0;
}

/// Floods one web from a line, along the control flow in both directions.
class WebTracer {
 public:
  WebTracer(const TypedCode& code, const Liveness& liveness, std::vector<WebId>& lives, std::vector<WebId>& definitions,
            WebId id, Web& web)
      : code_(code), liveness_(liveness), lives_(lives), definitions_(definitions), id_(id), web_(web) {}

  void trace_from(Position start, bool is_definition) {
    is_definition ? add_definition(start) : add_life(start);
    while (!pending_.empty()) {
      const Position at = pending_.back();
      pending_.pop_back();
      look_ahead(at);
      look_back(at);
    }
  }

 private:
  void add_life(Position at) {
    if (lives_[at] == id_ || !liveness_.before(at).has(web_.reg)) return;
    lives_[at] = id_;
    web_.lines.push_back(at);
    pending_.push_back(at);
  }

  void add_definition(Position at) {
    if (definitions_[at] == id_) return;
    definitions_[at] = id_;
    web_.lines.push_back(at);
    add_life(at + 1);
    if (works_in_place(code_[at])) add_life(at);
  }

  void look_ahead(Position at) {
    const Insn& insn = code_[at];
    const RegSet written = writes(insn);
    web_.is_fixed |= at == 0 || (implied_inputs(code_, at) & reg_bit(web_.reg)) != 0;
    if (insn.has_target()) add_life(code_.graph().labels().find(insn.label).value());
    if ((written & reg_bit(web_.reg)) != 0) {
      if (works_in_place(insn)) add_definition(at);
    } else if (insn.falls_through()) {
      add_life(at + 1);
      if (!defines_destination(insn) && lives_[at + 1] == id_) web_.clobbered |= written;
    }
  }

  void look_back(Position at) {
    if (code_[at].op == Op::Label) {
      const FlowGraph& graph = code_.graph();
      for (const BlockId from : graph[graph.block_at(at)].predecessors) {
        if (graph[from].taken == graph.block_at(at)) add_life(graph[from].end - 1);
      }
    }
    if (at == 0 || !code_[at - 1].falls_through()) return;
    if ((writes(code_[at - 1]) & reg_bit(web_.reg)) == 0) {
      add_life(at - 1);
    } else if (defines_destination(code_[at - 1])) {
      add_definition(at - 1);
    } else {
      web_.is_fixed = true;
    }
  }

  const TypedCode& code_;
  const Liveness& liveness_;
  std::vector<WebId>& lives_;
  std::vector<WebId>& definitions_;
  WebId id_;
  Web& web_;
  std::vector<Position> pending_;
};

}  // namespace

Webs::Webs(const TypedCode& code, const Liveness& liveness) : code_(code), liveness_(liveness) {
  ids_[kFramePointer].resize(code.code().size(), kNoWeb);
  for (SegmentId id = 0; id < code.segments().size(); ++id) {
    if (const auto& types = code.types_of(id)) written_registers_ |= types->footprints->usage.written;
  }
}

WebId Webs::written(Position at) const { return defines_destination(code_[at]) ? web_of(at, kFramePointer) : kNoWeb; }

WebId Webs::web_of(Position at, Reg reg) const {
  if (at < ids_[reg].size() && ids_[reg][at] != kNoWeb) return ids_[reg][at];
  const auto id = static_cast<WebId>(webs_.size());
  Web& web = webs_.emplace_back().web;
  web.reg = reg == kFramePointer ? code_[at].dst : reg;
  ids_[web.reg].resize(code_.code().size(), kNoWeb);
  WebTracer(code_, liveness_, ids_[web.reg], ids_[kFramePointer], id, web).trace_from(at, reg == kFramePointer);
  return id;
}

/// A copy may share its source's register. Not so for a packet pointer: a failed check spoils the copy that it used.
bool Webs::may_share(Position at, Reg reg) const {
  return code_[at].is_copy() && code_[at].src == reg && !code_.types_at(at).regs[reg].may_be(kind::kPacket);
}

const std::vector<WebId>& Webs::rivals_of(WebId id) const {
  if (webs_[id].rivals) return *webs_[id].rivals;
  const Web& web = webs_[id].web;
  std::vector<WebId> rivals;
  for (const Position at : web.lines) {
    if (!defines_destination(code_[at])) continue;
    if (code_[at].dst != web.reg) {
      if (ids_[web.reg][at + 1] == id && !may_share(at, web.reg)) rivals.push_back(written(at));
      continue;
    }
    for (Reg reg = 0; written(at) == id && reg < kFramePointer; ++reg) {
      const WebId other = before(at + 1, reg);
      if (other != kNoWeb && other != id && !may_share(at, reg)) rivals.push_back(other);
    }
  }
  std::ranges::sort(rivals);
  rivals.erase(std::ranges::unique(rivals).begin(), rivals.end());
  return webs_[id].rivals.emplace(std::move(rivals));
}

}  // namespace bpftrim
