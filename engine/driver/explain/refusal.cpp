#include "driver/explain/refusal.h"

#include <algorithm>
#include <cctype>
#include <charconv>

#include "driver/check/measure/outcome.h"

namespace bpftrim {

RefusedLoad::RefusedLoad(const Input& input, std::size_t program, const LoadResult& verdict, std::string_view release,
                         const Machine& machine, std::span<const HotSpot> hot_spots)
    : input(input),
      program(program),
      verdict(verdict),
      release(release),
      machine(machine),
      hot_spots(hot_spots),
      index(input.object),
      flow(index, verdict.path) {}

bool RefusedLoad::says(std::initializer_list<std::string_view> phrases) const {
  return std::ranges::any_of(phrases,
                             [&](std::string_view each) { return verdict.reason.find(each) != std::string::npos; });
}

bool RefusedLoad::is(Complaint complaint) const {
  const std::optional<RefusedLine> refused = complaint_in(verdict);
  return refused && refused->complaint == complaint;
}

std::string RefusedLoad::text_after(std::string_view prefix, std::string_view ends) const {
  const std::size_t at = verdict.reason.find(prefix);
  if (at == std::string::npos) return "";
  const std::string rest = verdict.reason.substr(at + prefix.size());
  return rest.substr(0, rest.find_first_of(ends));
}

std::optional<std::int64_t> RefusedLoad::number_after(std::string_view prefix) const {
  const std::string text = text_after(prefix, "");
  std::int64_t number = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), number).ec != std::errc()) return std::nullopt;
  return number;
}

std::optional<Reg> RefusedLoad::named_register() const {
  const std::string text = ' ' + verdict.reason + ' ';
  for (std::size_t at = text.size(); at-- > 3;) {
    if (text.compare(at - 3, 2, " R") == 0 && std::isdigit(static_cast<unsigned char>(text[at - 1])) != 0 &&
        text[at] == ' ')
      return text[at - 1] - '0';
  }
  return std::nullopt;
}

std::optional<StepId> RefusedLoad::value_in(std::optional<Reg> reg) const {
  return reg && *reg < kRegisterCount ? last().held[*reg] : std::nullopt;
}

std::optional<SourcePlace> RefusedLoad::source_of(std::optional<StepId> step) const {
  return step ? std::optional(index.source_of(flow[*step].place)) : std::nullopt;
}

std::optional<Diagnosis> diagnose(const RefusedLoad& load) {
  if (load.verdict.is_undecided && !load.verdict.ran_out_of_time()) return std::nullopt;  // The reason says it all.
  std::optional<Diagnosis> found = diagnose_feature(load);
  if (!found) found = diagnose_limit(load);
  if (!found && !load.flow.steps().empty()) found = diagnose_pointer(load);
  if (!found && !load.flow.steps().empty()) found = diagnose_bound(load);
  if (!found && outcome_of(load.verdict) == LoadOutcome::Refused)
    found = {.kind = "other", .cause = "The verifier says: " + load.verdict.reason};
  if (const auto place = load.verdict.refused_at(); found && place && !found->refused_at)
    found->refused_at = load.index.source_of(*place);
  return found;
}

}  // namespace bpftrim
