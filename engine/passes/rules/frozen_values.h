#pragma once

// What the rules ask about values that are made of frozen data alone, as bpf/frozen_data.h describes.

#include <vector>

#include "passes/draft.h"

namespace bpftrim {

/// The `frozen_recipe` that ends at a line, if the line gives that value on every way to it. Else empty.
std::vector<Position> sure_recipe(const View& view, Position at);

/// Whether two lines have sure recipes of the same value.
bool give_same_frozen_value(const View& view, Position a, Position b);

/// Whether a loader may predict a branch from the last line of a recipe.
bool may_feed_prediction(const View& view, const std::vector<Position>& recipe);

/// Claims what `holder` holds at the cuts between `at` and the lines that write it. False if it comes from the entry.
bool claim_held(Draft& draft, const View& view, Position at, const HeldAddress& holder);

/// Claims what the checker needs to see what a recipe makes.
bool claim_recipe(Draft& draft, const View& view, const std::vector<Position>& recipe);

/// Replaces the last line of a recipe, and erases those before it that nothing else needs.
void replace_recipe(Draft& draft, const View& view, const std::vector<Position>& recipe, Code lines);

}  // namespace bpftrim
