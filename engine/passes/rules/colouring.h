#pragma once

#include <map>

#include "passes/draft.h"

namespace bpftrim {

/// Gives some webs one register, and moves those that are in their way to others.
class Colouring {
 public:
  /// What the webs must keep clear of, besides their own rivals.
  struct Obstacles {
    std::vector<WebId> rivals;
    RegSet clobbered = 0;
  };

  /// With `may_widen`, it may take a callee-saved register that the function does not use yet, and must then save.
  Colouring(const View& view, bool may_widen);

  /// The register that they now share, if there is a way.
  std::optional<Reg> unite(const std::vector<WebId>& group, Obstacles obstacles);
  /// Gives each web its register, and leaves those that have been given one as they are. All or nothing.
  bool assign(const std::map<WebId, Reg>& wishes);
  [[nodiscard]] bool renames_any() const;
  /// The renaming, without the copies that it makes idle.
  [[nodiscard]] Draft draft(std::string_view name) const;

 private:
  static constexpr int kMaxTries = 400;

  [[nodiscard]] Reg register_of(WebId web) const;
  bool paint(const std::vector<WebId>& group, const Obstacles& obstacles, Reg reg, int depth);
  bool evict(WebId web, int depth);
  void claim_renaming(Draft& draft, Position cut) const;

  const View& view_;
  const Webs& webs_;
  /// The registers to choose from, the cheapest first.
  std::vector<Reg> palette_;
  std::map<WebId, Reg> chosen_;
  int tries_left_ = kMaxTries;
};

}  // namespace bpftrim
