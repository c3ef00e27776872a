#pragma once

#include <functional>

#include "kernel/kernel.h"

namespace bpftrim {

/// Loads nothing. A program takes the time that `sample` says, and returns its number of slots.
class TimingKernel : public Kernel {
 public:
  std::function<double(const Function&)> sample = [](const Function&) { return 100; };
  LoadResult verdict{.loaded = true, .type = "xdp"};
  bool emulated = false;
  /// The programs that were timed, in order.
  std::vector<std::size_t> timed;

  [[nodiscard]] std::string name() const override { return "fake"; }
  [[nodiscard]] std::string release() const override { return "0"; }
  [[nodiscard]] bool is_emulated() const override { return emulated; }

 private:
  std::vector<LoadResult> do_load(const Object&, const std::vector<std::size_t>& programs, const LoadSetup&) override {
    return {programs.size(), verdict};
  }
  TestRun do_test_run(const Object& object, std::size_t program, const Trial& trial, const LoadSetup&) override {
    return {
        .outputs = {trial.inputs.size(), {.result = static_cast<std::uint32_t>(object.functions()[program].slots)}}};
  }
  Timing do_time(const Object& object, std::size_t program, const Trial&, const LoadSetup&) override {
    timed.push_back(program);
    return {.nanoseconds = sample(object.functions()[program])};
  }
};

}  // namespace bpftrim
