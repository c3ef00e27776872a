#pragma once

#include <algorithm>
#include <functional>
#include <string>

#include "driver/kernel_check.h"
#include "elf/toolchain.h"

namespace bpftrim {

struct Question {
  const Object& object;
  const Function& program;
  const LoadSetup& setup;

  /// Whether the program, or a function that it calls, has an instruction with this immediate.
  [[nodiscard]] bool has(std::int64_t immediate) const {
    const auto is_in = [&](const Function& function) {
      return std::ranges::count(function.code, immediate, &Insn::imm) > 0;
    };
    return is_in(program) ||
           std::ranges::any_of(program.callees, [&](std::size_t callee) { return is_in(object.functions()[callee]); });
  }
};

inline LoadResult loaded(std::uint32_t verified = 100) { return {.loaded = true, .verified_instructions = verified}; }
inline LoadResult refused() { return {.reason = "the verifier objects", .log = "the verifier objects\n"}; }

/// Its verdicts follow a rule, and its verifier walks everything.
class FakeKernel : public Kernel {
 public:
  using Rule = std::function<LoadResult(const Question&)>;
  explicit FakeKernel(Rule rule) : rule_(std::move(rule)) {}

  [[nodiscard]] std::string name() const override { return "fake"; }
  [[nodiscard]] std::string release() const override { return "0.1"; }

  std::vector<LoadResult> note_walks(const Object& object, const std::vector<std::size_t>& programs,
                                     const LoadSetup& setup) override {
    std::vector<LoadResult> verdicts(programs.size(), loaded());
    for (LoadResult& verdict : verdicts) {
      for (const Function& function : object.functions())
        verdict.walked.push_back({verdict.walked.size(), 0, static_cast<std::uint32_t>(function.slots)});
    }
    return verdicts;
  }

 private:
  std::vector<LoadResult> do_load(const Object& object, const std::vector<std::size_t>& programs,
                                  const LoadSetup& setup) override {
    std::vector<LoadResult> verdicts;
    for (const std::size_t program : programs) verdicts.push_back(rule_({object, object.functions()[program], setup}));
    return verdicts;
  }
  TestRun do_test_run(const Object& /*object*/, std::size_t /*program*/, const Trial& /*trial*/,
                      const LoadSetup& /*setup*/) override {
    throw std::logic_error("the check runs no program");
  }
  Timing do_time(const Object& /*object*/, std::size_t /*program*/, const Trial& /*trial*/,
                 const LoadSetup& /*setup*/) override {
    throw std::logic_error("the check times no program");
  }

  Rule rule_;
};

inline Kernels fake_kernels(const std::vector<FakeKernel::Rule>& rules) {
  Kernels kernels;
  for (const FakeKernel::Rule& rule : rules) kernels.push_back(std::make_unique<FakeKernel>(rule));
  return kernels;
}

}  // namespace bpftrim
