#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "passes/rules/repeats.h"
#include "passes/step_acceptor.h"

namespace bpftrim {

/// Repeats with the same registers, and how they can all run the lines of the first.
class SharedCode {
 public:
  /// The acceptor's view must stay as it is while this is used.
  SharedCode(const StepAcceptor& acceptor, const RepeatMatch& first);

  /// Adds the guest of a match with the same lines of the host, if it fits to the others and saves slots.
  bool add(const RepeatMatch& match);
  [[nodiscard]] int slots_saved() const;
  [[nodiscard]] bool needs_selector() const { return !partings().empty(); }
  /// None if there is no room for the selector.
  [[nodiscard]] std::optional<Draft> draft() const;

 private:
  /// The host or a guest.
  struct Site {
    std::vector<Position> lead;
    std::vector<Position> body;
    /// Where it goes on after each of the host's ways out.
    std::vector<Position> targets;
    /// These three hold where it enters the shared lines.
    Live live;
    TypeState types;
    State values;
    mutable std::map<Place, std::set<Position>> writers;
  };
  /// Ways out after which the sites go on in different places, by those places.
  using Partings = std::map<std::vector<Position>, std::vector<Edge>>;

  [[nodiscard]] Site site_of(const RepeatMatch& match, Position RepeatMatch::Pair::* side) const;
  [[nodiscard]] Partings partings() const;
  [[nodiscard]] std::optional<Code> fillers_for(const Site& site) const;
  [[nodiscard]] bool can_join(const Site& site, const Site& other, Place place) const;
  [[nodiscard]] const std::set<Position>& writers_of(const Site& site, Place place) const;
  [[nodiscard]] bool survives_misprediction(const Site& site, const Site& other, Place place, bool is_zeroed) const;
  [[nodiscard]] std::optional<Place> find_selector() const;
  [[nodiscard]] std::optional<Code> entry_of(std::size_t index, std::optional<Place> selector) const;
  [[nodiscard]] bool add_dispatch(Draft& draft, const Partings::value_type& parting, Place selector) const;
  void skip_inner_cuts(Draft& draft, const Site& site) const;

  const StepAcceptor& acceptor_;
  const View& view_;
  std::vector<Edge> ways_out_;
  int slots_;
  int paths_;
  std::vector<Site> sites_;
};

}  // namespace bpftrim
