#include "trials.h"

#include <fmt/core.h>

#include "elf/toolchain.h"

namespace bpftrim {

EngineRun Delivery::repeat(const std::filesystem::path& output) const {
  std::vector<std::string> paths{"-o", output, "--rewrites", rewrites};
  if (!order.config.empty()) paths.insert(paths.end(), {"--config", order.config});
  return run_engine("optimize", {order.object}, fmt::format("--time {} {}", order.seconds, order.flags), paths);
}

const Delivery& Trials::of(const Order& order) {
  if (!done_.contains(order)) {
    const std::filesystem::path folder = scratch_file(std::to_string(done_.size()));
    Delivery delivery{order, folder / order.object.filename(), folder / "rewrites"};
    delivery.run = delivery.repeat(delivery.result);
    done_.emplace(order, std::move(delivery));
  }
  return done_.at(order);
}

}  // namespace bpftrim
