// A vector runs twice. The interpreter goes first and notes which way each branch went. The run on terms follows that
// path with every number as a variable that a constraint pins, so that no operation can be folded before Z3 sees it.
// Z3 then has to find r0, and that every branch goes the way that was followed.

#include "support/conformance.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <nlohmann/json.hpp>

#include "bpf/encoding.h"
#include "proof/step/memory.h"
#include "smt/solver.h"
#include "support/error.h"
#include "support/interpreter.h"
#include "support/scanner.h"

namespace bpftrim {
namespace {

constexpr std::uint64_t kMemoryAddress = 0x7000'0000'1000;
constexpr std::uint64_t kFrameAddress = 0x7100'0000'0000;
constexpr int kMaxSteps = 100'000;

struct Vector {
  std::string name;
  Bytes program;
  Bytes memory;
  std::uint64_t r0 = 0;
};

class ConcreteRun : public ProgramRunner {
 public:
  explicit ConcreteRun(const Bytes& input) {
    regs[1] = kMemoryAddress;
    regs[2] = input.size();
    regs[kFramePointer] = kFrameAddress;
    for (std::size_t i = 0; i < input.size(); ++i) store(kMemoryAddress + i, 1, input[i]);
  }

  void run(const Insn& insn) { execute(*this, insn); }
  bool decide(const Insn& branch) { return path.emplace_back(is_taken(*this, branch)) != 0; }

  std::vector<Word> path;
};

class SymbolicRun : public Terms {
 public:
  SymbolicRun(const Bytes& input, const std::vector<std::uint64_t>& path) : path_(path) {
    regs_.fill(pinned(0));
    regs_[1] = pinned(kMemoryAddress);
    regs_[2] = pinned(input.size());
    regs_[kFramePointer] = pinned(kFrameAddress);
    for (std::size_t i = 0; i < input.size(); ++i) {
      constraints_.push_back(equal(byte(0, apply(Prim::Add, regs_[1], constant(i))), constant(input[i])));
    }
  }

  [[nodiscard]] Term get(Reg reg) const { return regs_.at(reg); }
  void set(Reg reg, Term value) { regs_.at(reg) = constant_value(value) ? pinned(*constant_value(value)) : value; }
  Term load(Term address, int size) { return memory_.load(*this, address, size); }
  void store(Term address, int size, Term value) { memory_.store(*this, address, size, value); }

  void run(const Insn& insn) { execute(*this, without_immediate(insn)); }

  bool decide(const Insn& branch) {
    const std::uint64_t taken = path_.at(branches_++);
    follows_path_ = both(follows_path_, equal(is_taken(*this, without_immediate(branch)), constant(taken)));
    return taken != 0;
  }

  /// None if Z3 finds no answer, or that the code takes another path.
  std::optional<std::uint64_t> solve_for_r0(Z3Solver& solver) {
    const std::uint64_t answer = names_++;
    constraints_.push_back(equal(variable(answer), get(0)));
    constraints_.push_back(follows_path_);
    const Formula formula(*this, constraints_);
    const Z3Answer found = solver.solve(formula);
    if (found.satisfiable != Satisfiable::Yes) return std::nullopt;
    return formula.assignment_from(found.values).variables.at(answer);
  }

 private:
  static constexpr Reg kImmediate = kRegisterCount;

  Term pinned(std::uint64_t value) {
    const Term unknown = variable(names_++);
    constraints_.push_back(equal(unknown, constant(value)));
    return unknown;
  }

  Insn without_immediate(Insn insn) {
    if (insn.src != kNoReg || (insn.op != Op::Alu && insn.op != Op::Branch && insn.op != Op::Store)) return insn;
    set(kImmediate, operand_of(*this, insn));
    insn.src = kImmediate;
    return insn;
  }

  const std::vector<std::uint64_t>& path_;
  std::size_t branches_ = 0;
  std::uint64_t names_ = 0;
  std::array<Term, kRegisterCount + 1> regs_{};
  SymbolicMemory memory_;
  std::vector<Term> constraints_;
  Term follows_path_ = kTrue;
};

/// Runs up to the outermost exit. Helpers, also those called through a register, give zero.
template <class M>
bool run_to_exit(M& m, const Code& code) {
  const auto at_slot = [&](std::int64_t slot) -> std::size_t {
    return std::ranges::find(code, slot, &Insn::origin) - code.begin();
  };
  struct Frame {
    std::size_t next;
    std::array<WordOf<M>, kRegisterCount> regs;
  };
  std::vector<Frame> callers;
  std::size_t next = 0;
  for (int steps = 0; steps < kMaxSteps && next < code.size(); ++steps) {
    const Insn& insn = code[next++];
    if (insn.has_target()) {
      if (insn.op == Op::Jump || (insn.op == Op::Branch && m.decide(insn))) next = at_slot(insn.label);
    } else if (insn.op == Op::Exit) {
      if (callers.empty()) return true;
      for (Reg reg = 6; reg < kRegisterCount; ++reg) m.set(reg, callers.back().regs[reg]);
      next = callers.back().next;
      callers.pop_back();
    } else if (insn.op == Op::Call && insn.callee == Callee::Function) {
      callers.push_back({next});
      for (Reg reg = 6; reg < kRegisterCount; ++reg) callers.back().regs[reg] = m.get(reg);
      m.set(kFramePointer, m.apply(Prim::Sub, m.get(kFramePointer), m.constant(kStackSize)));
      next = at_slot(insn.origin + 1 + insn.imm);
    } else if (insn.op == Op::Call) {
      m.set(0, m.constant(0));
    } else {
      m.run(insn);
    }
  }
  return false;
}

/// Some vectors shift by an immediate of the word's width or more. Linux refuses those, and so does `decode`.
std::variant<Code, Undecodable> decode_with_any_shift(const Bytes& program) {
  constexpr std::array kImmediateShifts{0x64, 0x67, 0x74, 0x77, 0xc4, 0xc7};
  constexpr std::size_t kImmediateAt = 4;
  Bytes tamed = program;
  for (std::size_t at = 0; at + kSlotSize <= tamed.size(); at += kSlotSize) {
    if (std::ranges::count(kImmediateShifts, tamed[at]) > 0) std::fill_n(&tamed[at + kImmediateAt], 4, 0);
  }
  auto decoded = decode(tamed);
  if (auto* code = std::get_if<Code>(&decoded)) {
    for (Insn& insn : *code) {
      if (insn.op != Op::Alu || !is_shift(insn.alu)) continue;
      std::int32_t count = 0;
      std::memcpy(&count, &program[insn.origin * kSlotSize + kImmediateAt], sizeof count);
      insn.imm = count;
    }
  }
  return decoded;
}

Bytes from_hex(const std::string& text) {
  Bytes bytes;
  for (std::size_t at = 0; at < text.size(); at += 2) bytes.push_back(std::stoul(text.substr(at, 2), nullptr, 16));
  return bytes;
}

std::vector<Vector> read_vectors(const std::filesystem::path& path) {
  const std::string text = read_text_file(path);
  std::vector<Vector> vectors;
  try {
    for (const std::string_view line : split(text, '\n')) {
      const auto json = nlohmann::json::parse(line);
      const auto field = [&](const char* name) { return json.at(name).get<std::string>(); };
      vectors.push_back({field("name"), from_hex(field("program")), from_hex(field("memory")),
                         std::stoull(field("r0"), nullptr, 16)});
    }
  } catch (const std::exception&) {
    throw InputError(fmt::format("{}: entry {} is not a test vector", path.string(), vectors.size() + 1));
  }
  return vectors;
}

}  // namespace

ConformanceResult run_conformance(const std::filesystem::path& path) {
  ConformanceResult result;
  for (const Vector& vector : read_vectors(path)) {
    ++result.total;
    const auto fail = [&](const std::string& why) { result.failures.push_back(vector.name + ": " + why); };
    const auto decoded = decode_with_any_shift(vector.program);
    if (const auto* undecodable = std::get_if<Undecodable>(&decoded)) {
      fail(undecodable->reason);
      continue;
    }
    const Code& code = std::get<Code>(decoded);
    ConcreteRun concrete(vector.memory);
    if (!run_to_exit(concrete, code)) {
      fail("it reaches no exit");
      continue;
    }
    const auto passes = [&](std::string_view who, std::optional<std::uint64_t> r0) {
      if (r0 == vector.r0) return 1;
      fail(fmt::format("{} gives {}, not {:#x}", who, r0 ? fmt::format("{:#x}", *r0) : "no answer", vector.r0));
      return 0;
    };
    result.interpreter_passed += passes("the interpreter", concrete.get(0));
    SymbolicRun symbolic(vector.memory, concrete.path);
    run_to_exit(symbolic, code);
    Z3Solver solver(kReplayEffort);
    result.z3_passed += passes("Z3", symbolic.solve_for_r0(solver));
  }
  return result;
}

}  // namespace bpftrim
