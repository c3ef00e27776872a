#pragma once

#include <map>

#include "engine.h"

namespace bpftrim {

/// One object to optimize, and how.
struct Order {
  std::filesystem::path object;
  int seconds = 0;
  std::string flags;
  /// Empty for none.
  std::filesystem::path config;

  auto operator<=>(const Order&) const = default;
};

struct Delivery {
  Order order;
  std::filesystem::path result;
  std::filesystem::path rewrites;
  EngineRun run;

  /// Runs the same command again, with the rewrite file that the first run left, into `output`.
  [[nodiscard]] EngineRun repeat(const std::filesystem::path& output) const;
};

/// Optimizes each order once, however many parts of the benchmark ask for it.
class Trials {
 public:
  const Delivery& of(const Order& order);

 private:
  std::map<Order, Delivery> done_;
};

}  // namespace bpftrim
