#include <algorithm>
#include <bit>
#include <set>

#include "proof/whole/execution/instructions.h"
#include "proof/whole/execution/paths.h"
#include "proof/whole/words/inputs.h"

namespace bpftrim {
namespace {

/// Twice what a verifier walks, and the kernel's limit on frames.
constexpr std::size_t kMostSteps = 2'000'000, kMostFrames = 8;
/// For a loop whose rounds depend on the input.
constexpr std::size_t kMostOpenRounds = 512, kFirstCheckedRound = 4;
constexpr Reg kFirstKept = 6;

/// A basic block, or a loop with `block` as its head.
struct ScheduleItem {
  BlockId block = 0;
  bool is_loop = false;
  /// The loop's other blocks.
  std::vector<ScheduleItem> body;
};

/// A weak topological order: every edge leads forward, or to the head of a loop that it lies in. Paths that are run in
/// this order meet before any of them goes on. It is made of the strongly connected components, by Kosaraju's method,
/// each taken apart again without its head.
std::vector<ScheduleItem> stages_of(const FlowGraph& graph, const std::vector<BlockId>& blocks) {
  if (blocks.empty()) return {};
  std::vector<bool> seen(graph.blocks().size(), true);
  for (const BlockId id : blocks) seen[id] = false;
  std::vector<BlockId> order;
  for (const BlockId root : blocks) graph.append_postorder(root, seen, order);
  std::ranges::reverse(order);
  std::set<BlockId> open(blocks.begin(), blocks.end());
  std::vector<ScheduleItem> stages;
  for (const BlockId head : order) {
    if (open.erase(head) == 0) continue;
    std::vector<BlockId> members{head};
    for (std::size_t next = 0; next < members.size(); ++next) {
      for (const BlockId predecessor : graph[members[next]].predecessors) {
        if (open.erase(predecessor) != 0) members.push_back(predecessor);
      }
    }
    const bool is_loop = members.size() > 1 || std::ranges::count(graph[head].predecessors, head) != 0;
    members.erase(members.begin());
    std::ranges::sort(members, {}, [&](BlockId id) { return graph[id].rank; });
    stages.push_back({head, is_loop, stages_of(graph, members)});
  }
  return stages;
}

class SymbolicExecutor {
 public:
  SymbolicExecutor(Paths& paths, Solver& solver) : paths_(paths), d_(paths.d), solver_(solver), machine_(paths) {}

  void run() {
    machine_.enter();
    run_function(paths_.setting.function);
    Behaviour& behaviour = paths_.behaviour;
    behaviour.finished = paths_.state.guard;
    behaviour.result = paths_.state.regs[0];
    behaviour.event_count = paths_.count(counter::kEvents);
  }

 private:
  /// One call of a function.
  struct Visit {
    std::size_t function = 0;
    FlowGraph graph;
    /// The paths that wait at each block, and at the exit.
    std::map<BlockId, MergedState> waiting;
  };
  static constexpr BlockId kExit = SIZE_MAX;

  [[nodiscard]] const Function& function(std::size_t index) const { return paths_.setting.build->functions[index]; }

  void abandon(const std::string& reason) {
    paths_.give_up(reason);
    paths_.drop_lost_paths();
  }

  /// Sends the paths on which `condition` holds to a block.
  void send(Visit& visit, BlockId block, Term condition) {
    MergedState part = paths_.state;
    part.guard = d_.both(part.guard, condition);
    if (part.guard == Terms::kFalse) return;
    if (const auto found = visit.waiting.find(block); found != visit.waiting.end()) {
      paths_.merge(found->second, std::move(part));
    } else {
      visit.waiting.emplace(block, std::move(part));
    }
  }

  /// Makes the paths that wait at a block the current ones.
  bool resume(Visit& visit, BlockId block) {
    auto waiting = visit.waiting.extract(block);
    if (waiting) paths_.state = std::move(waiting.mapped());
    paths_.function = visit.function;
    return !waiting.empty();
  }

  void run_function(std::size_t index) {
    paths_.function = index;
    paths_.slot = 0;
    if (const auto& problem = function(index).untouchable) {
      abandon("starts code that is not understood: " + *problem);
      return;
    }
    Visit visit{index, FlowGraph(function(index).code)};
    send(visit, 0, Terms::kTrue);
    run_stages(visit, stages_of(visit.graph, visit.graph.order()));
    if (!resume(visit, kExit)) paths_.state.guard = Terms::kFalse;
  }

  void run_stages(Visit& visit, const std::vector<ScheduleItem>& stages) {
    for (const ScheduleItem& stage : stages) {
      if (stage.is_loop) {
        run_loop(visit, stage);
      } else if (resume(visit, stage.block)) {
        run_block(visit, visit.graph[stage.block]);
      }
    }
  }

  void run_loop(Visit& visit, const ScheduleItem& loop) {
    Term last_guard = Terms::kFalse;
    std::size_t open_rounds = 0;
    do {
      if (resume(visit, loop.block)) {
        const Term guard = paths_.state.guard;
        const bool is_open = std::exchange(last_guard, guard) != guard;
        open_rounds += is_open ? 1 : 0;
        const bool is_due = is_open && open_rounds > kFirstCheckedRound && std::has_single_bit(open_rounds - 1);
        if (is_due && find_input(d_, paths_.inputs, solver_, guard).satisfiable == Satisfiable::No)
          paths_.state.guard = Terms::kFalse;
        paths_.slot = function(visit.function).code[visit.graph[loop.block].begin].origin;
        if (open_rounds > kMostOpenRounds || steps_ > kMostSteps) abandon("starts a loop whose bound was not proved");
        run_block(visit, visit.graph[loop.block]);
      }
      run_stages(visit, loop.body);
    } while (visit.waiting.contains(loop.block));
  }

  void run_block(Visit& visit, const Block& block) {
    d_.focus_on(paths_.state.guard);
    Term jumps = Terms::kFalse;
    for (Position at = block.body; at < block.end && paths_.state.guard != Terms::kFalse; ++at, ++steps_) {
      const Insn& insn = function(visit.function).code[at];
      paths_.function = visit.function;
      paths_.slot = insn.origin;
      d_.check_limits();
      if (insn.op == Op::Branch || insn.op == Op::Jump) {
        jumps = insn.op == Op::Jump ? Terms::kTrue : machine_.jumps(insn);
        if (paths_.inputs.is_concrete() && !d_.value_of(jumps))
          paths_.give_up("branches on an address, or on what it never wrote");
      } else if (insn.op == Op::Exit) {
        send(visit, kExit, Terms::kTrue);
      } else if (insn.op == Op::LoadPacket) {
        const Term fails = machine_.load_packet(insn);
        paths_.drop_lost_paths();
        send(visit, kExit, fails);
        paths_.state.guard = d_.both(paths_.state.guard, d_.negate(fails));
      } else if (insn.op == Op::Call && insn.ref != kNoRef &&
                 function(visit.function).environment.reference(insn.ref).kind == RefKind::Function) {
        call(paths_.setting.build->target(visit.function, insn).index);
      } else {
        machine_.run(insn);
      }
      paths_.drop_lost_paths();
    }
    if (block.taken) send(visit, *block.taken, jumps);
    if (block.next) send(visit, *block.next, d_.negate(jumps));
  }

  /// Whether freplace could put other code in its place, in both builds.
  [[nodiscard]] bool is_replaceable(std::size_t callee) const {
    const Build& other = *paths_.setting.other;
    const auto twin = other.find(function(callee).name);
    return paths_.setting.build->linkage.functions[callee].is_global && twin &&
           other.linkage.functions[*twin].is_global;
  }

  void call(std::size_t callee) {
    if (paths_.state.frames.size() == kMostFrames || steps_ > kMostSteps) {
      abandon("makes more calls than a verifier would follow");
      return;
    }
    const auto& traced = paths_.setting.precautions->traced_arguments;
    if (is_replaceable(callee)) {
      machine_.announce(callee, kArgumentRegs);
    } else if (const auto found = traced.find(function(callee).name); found != traced.end()) {
      machine_.announce(callee, found->second);
    }
    const auto kept = paths_.state.regs;
    const std::size_t depth = paths_.state.frames.size();
    machine_.set(0, machine_.unset());
    for (Reg reg = kFirstKept; reg < kFramePointer; ++reg) machine_.set(reg, machine_.unset());
    machine_.set(kFramePointer, machine_.push_frame());
    run_function(callee);
    paths_.state.frames.resize(depth);
    const Term second = paths_.state.regs[2];
    machine_.clobber_arguments();
    if (function(callee).environment.returns_pair) machine_.set(2, second);
    for (Reg reg = kFirstKept; reg < kRegisterCount; ++reg) machine_.set(reg, kept[reg]);
    if (is_replaceable(callee)) machine_.allow_for_replacement(callee, kept);
  }

  Paths& paths_;
  Diagrams& d_;
  Solver& solver_;
  Instructions machine_;
  std::size_t steps_ = 0;
};

}  // namespace

void execute_symbolically(Diagrams& diagrams, Inputs& inputs, Solver& solver, const RunSetting& setting,
                          Behaviour& behaviour) {
  Paths paths(diagrams, inputs, setting, behaviour);
  SymbolicExecutor(paths, solver).run();
}

}  // namespace bpftrim
