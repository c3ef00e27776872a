#include "proof/step/merged_sites.h"

#include <algorithm>

namespace bpftrim {
namespace {

std::vector<LoaderShape> predicted_shapes(const TypedCode& code) {
  std::vector<LoaderShape> shapes;
  for (const ShapeSite& site : shape_sites(code.code(), code.environment())) {
    if (site.prediction) shapes.push_back(site.shape);
  }
  std::ranges::sort(shapes);
  return shapes;
}

}  // namespace

MergedSites::MergedSites(const TypedCode& before, const TypedCode& after, LineSources sources)
    : before_(before), after_(after), sources_(sources) {
  for (const ShapeSite& site : shape_sites(before.code(), before.environment())) old_[site.lines.back()] = site.form();
  for (const ShapeSite& site : shape_sites(after.code(), after.environment()))
    new_[sources[site.lines.back()]] = site.form();
}

bool MergedSites::accounts_for(const std::vector<LoaderShape>& lost) const {
  const auto remains = [&](const LoaderShape& shape) {
    return std::ranges::any_of(new_, [&](const auto& site) { return site.second.first == shape; });
  };
  const auto keeps_form = [&](Position line) {
    const Form* then = at(false, line);
    const Form* now = at(true, line);
    return then == nullptr || (now != nullptr && *now == *then);
  };
  return std::ranges::all_of(lost, remains) && std::ranges::all_of(sources_, keeps_form) &&
         are_pruned_alike(before_, after_);
}

const MergedSites::Form* MergedSites::at(bool is_new, Position line) const {
  const std::map<Position, Form>& sites = is_new ? new_ : old_;
  const auto found = sites.find(line);
  return found == sites.end() ? nullptr : &found->second;
}

std::vector<LoaderShape> lost_shapes(const TypedCode& before, const TypedCode& after) {
  std::vector<LoaderShape> lost;
  std::ranges::set_difference(loader_shapes(before.code(), before.environment()),
                              loader_shapes(after.code(), after.environment()), std::back_inserter(lost));
  return lost;
}

bool loses_prediction(const TypedCode& before, const TypedCode& after) {
  return !std::ranges::includes(predicted_shapes(after), predicted_shapes(before));
}

}  // namespace bpftrim
