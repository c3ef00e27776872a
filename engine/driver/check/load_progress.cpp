#include "driver/check/load_progress.h"

#include <fmt/core.h>

namespace bpftrim {

LoadProgress::LoadProgress(const std::vector<Input>& inputs, const Kernels& kernels, const Frontend& frontend)
    : kernels_(kernels) {
  if (!frontend.open_status) return;
  status_ = frontend.open_status();
  std::size_t total = 0;
  for (const Input& input : inputs) total += input.programs().size();
  for (const Input& input : inputs) {
    for (const std::size_t index : input.programs()) {
      const Function& program = input.function(index);
      labels_.emplace(&program, fmt::format("program {} of {}, {}", labels_.size() + 1, total, program.name));
    }
  }
  for (const std::unique_ptr<Kernel>& kernel : kernels) {
    kernel->listen([this, name = kernel->name()](const Function& program) {
      const std::scoped_lock lock(turn_);
      const auto label = labels_.find(&program);
      status_(
          fmt::format("{} verifies {}", name, label != labels_.end() ? label->second : "the base's " + program.name));
    });
  }
}

LoadProgress::~LoadProgress() {
  for (const std::unique_ptr<Kernel>& kernel : kernels_) kernel->listen({});
}

}  // namespace bpftrim
