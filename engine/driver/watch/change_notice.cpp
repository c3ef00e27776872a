#include "driver/watch/change_notice.h"

#include <fmt/format.h>

#include <ranges>

#include "support/error.h"

namespace bpftrim {

ChangeNotice::ChangeNotice(LiveMap guard, bool is_announced, bool merges)
    : guard_(std::move(guard)), is_announced_(is_announced), merges_(merges) {
  if (const auto problem = merges_ && !is_announced_ ? start_hook() : std::nullopt) {
    throw EnvironmentError(
        fmt::format("attachments would go unseen, since this kernel offers no hook for them ({}); choose one program "
                    "with --program",
                    *problem));
  }
}

std::optional<std::string> ChangeNotice::start_hook() {
  if (hook_ || hook_problem_) return hook_problem_;
  try {
    hook_.emplace(guard_, LiveMaps{});
    if (merges_) hook_->watch_tc();
  } catch (const EnvironmentError& error) {
    hook_.reset();
    hook_problem_ = error.what();
  }
  return hook_problem_;
}

std::optional<std::string> ChangeNotice::unseen_slot_writes(bool is_vouched) {
  if (is_announced_) {
    if (is_vouched) return std::nullopt;
    return "its writes may be unannounced; vouch for it if the control plane clears the guard for them too";
  }
  const std::optional<std::string> problem = start_hook();
  if (!problem) return std::nullopt;
  return fmt::format("this kernel offers no hook for its writes ({})", *problem);
}

void ChangeNotice::watch(LiveMaps maps, LiveMaps arrays) {
  if (const auto problem = !is_announced_ && !maps.empty() ? start_hook() : std::nullopt) {
    throw EnvironmentError(fmt::format(
        "updates of {} would go unseen, since this kernel offers no hook for them ({}); give --guard if the control "
        "plane clears a pinned guard, or --frozen for maps that never change",
        fmt::join(maps | std::views::keys, ", "), *problem));
  }
  maps.merge(arrays);
  if (hook_) hook_->watch(maps);
}

void ChangeNotice::cover(const std::set<std::string>& maps) {
  if (hook_) hook_->cover(maps);
}

void ChangeNotice::make_up_for_skipped_runs() {
  if (hook_) hook_->make_up_for_skipped_runs();
}

}  // namespace bpftrim
