#pragma once

#include <map>

#include "bpf/pruning.h"

namespace bpftrim {

/// A step may let one static tail call, or one branch on a global, stand for several of the same form. The simulation
/// then shows that each run passes sites of the same forms in both versions. So no tail call loses its direct jump, and
/// no branch its prediction.
class MergedSites {
 public:
  using Form = std::pair<LoaderShape, bool>;

  MergedSites(const TypedCode& before, const TypedCode& after, LineSources sources);

  /// Whether the `lost` shapes may have been merged: the new code still has each of them, the lines that it keeps have
  /// their old forms, and a loader prunes it as it did the old.
  [[nodiscard]] bool accounts_for(const std::vector<LoaderShape>& lost) const;
  /// The site that ends at a line, which is numbered as in `Revision::sources`. Null if there is none.
  [[nodiscard]] const Form* at(bool is_new, Position line) const;

 private:
  const TypedCode& before_;
  const TypedCode& after_;
  LineSources sources_;
  std::map<Position, Form> old_;
  std::map<Position, Form> new_;
};

/// The shapes of which `after` has fewer.
std::vector<LoaderShape> lost_shapes(const TypedCode& before, const TypedCode& after);

/// Whether `after` has fewer branches on some global that a loader surely predicts.
bool loses_prediction(const TypedCode& before, const TypedCode& after);

}  // namespace bpftrim
