#include <algorithm>
#include <set>

#include "driver/kernel_check.h"
#include "support/scanner.h"

namespace bpftrim {
namespace {

bool is_label(const Insn& insn) { return insn.op == Op::Label; }

std::set<std::uint32_t> changed_origins(const FunctionHistory& history) {
  std::set<std::uint32_t> origins;
  for (const LandedStep& landed : history.steps()) {
    // A test that never fails has a side that is meant to be dead.
    if (is_repair(landed.step)) continue;
    origins.insert(landed.written.begin(), landed.written.end());
    origins.insert(landed.witnesses.begin(), landed.witnesses.end());
  }
  return origins;
}

}  // namespace

void WalkList::add(std::size_t function, const FunctionHistory& history) {
  const std::optional<std::size_t> index_in_result = input_.find_in(result_, function);
  const auto calls_it = [&](const Function& caller) { return std::ranges::count(caller.callees, index_in_result) > 0; };
  // No loader takes a function that has lost its last caller.
  if (!index_in_result ||
      (!input_.function(function).is_program && std::ranges::none_of(result_.functions(), calls_it)))
    return;
  const std::set<std::uint32_t> changed = changed_origins(history);
  Open open{.index_in_result = *index_in_result};
  std::uint32_t slot = 0;
  for (const Insn& insn : history.view().code()) {
    if (!is_label(insn) && changed.contains(insn.origin)) open.origins[slot] = insn.origin;
    slot += insn.slots();
  }
  if (!open.origins.empty()) open_[function] = std::move(open);
}

void WalkList::tick_off(const std::vector<SlotRange>& walked) {
  std::map<std::size_t, Open*> by_index;
  for (auto& [function, open] : open_) by_index[open.index_in_result] = &open;
  for (const SlotRange& range : walked) {
    if (!by_index.contains(range.function)) continue;
    auto& origins = by_index[range.function]->origins;
    origins.erase(origins.lower_bound(range.begin), origins.lower_bound(range.end));
  }
  std::erase_if(open_, [](const auto& entry) { return entry.second.origins.empty(); });
}

std::vector<UnwalkedCode> WalkList::rest() const {
  std::vector<UnwalkedCode> rest;
  for (const auto& [function, open] : open_) {
    std::map<std::pair<std::string, std::uint32_t>, std::string> lines;
    for (const auto& [slot, origin] : open.origins) {
      const auto source = input_.object.source_line(function, origin);
      if (!source || source->line == 0) continue;
      lines[{std::filesystem::path(source->file).filename().string(), source->line}] = trim(source->text);
    }
    rest.push_back({input_.function(function).name, static_cast<int>(open.origins.size())});
    for (const auto& [place, text] : lines) rest.back().lines.push_back({place.first, place.second, text});
  }
  return rest;
}

}  // namespace bpftrim
