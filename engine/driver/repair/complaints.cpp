#include "driver/repair/complaints.h"

#include <algorithm>
#include <array>
#include <set>

#include "kernel/acceptance.h"
#include "support/threads.h"

namespace bpftrim {
namespace {

/// The first whose words the message has counts.
constexpr auto kComplaintWords = std::to_array<std::pair<std::string_view, Complaint>>({
    {"invalid access to packet", Complaint::PacketBounds},
    {"_or_null", Complaint::MaybeNull},
    {"invalid mem access", Complaint::NoPointer},
    {"!read_ok", Complaint::UnsetRegister},
    {"modified ctx ptr", Complaint::MovedContext},
    {"variable ctx access", Complaint::VariableContext},
    {"invalid size of register", Complaint::PartOfPointer},
    {"invalid access to m", Complaint::Bounds},
    {"outside of the allowed memory range", Complaint::Bounds},
    {"min value is negative", Complaint::Bounds},
    {"unbounded", Complaint::Bounds},
    {"be out of bounds", Complaint::Bounds},
    {"math between", Complaint::Bounds},
    {"variable-offset", Complaint::Bounds},
    {"variable offset", Complaint::Bounds},
    {"variable stack access", Complaint::Bounds},
    {"invalid stack", Complaint::Bounds},
    {"to stack R", Complaint::Bounds},
    {"from stack R", Complaint::Bounds},
    {"zero-sized", Complaint::Bounds},
    {"prohibited", Complaint::PointerArithmetic},
    {"subtract pointer from scalar", Complaint::PointerArithmetic},
});

std::int64_t number_after(const std::string& text, std::string_view key) {
  const std::size_t at = text.find(key);
  return at == std::string::npos ? 0 : std::strtoll(text.c_str() + at + key.size(), nullptr, 10);
}

}  // namespace

std::optional<RefusedLine> complaint_in(const LoadResult& verdict) {
  const auto* const found = std::ranges::find_if(
      kComplaintWords, [&](const auto& words) { return verdict.reason.find(words.first) != std::string::npos; });
  if (verdict.path.empty() || found == kComplaintWords.end()) return std::nullopt;
  return RefusedLine{.complaint = found->second,
                     .reg = static_cast<Reg>(number_after(verdict.reason, "R")),
                     .offset = number_after(verdict.reason, "off=")};
}

bool has_too_deep_stack(const LoadResult& verdict) {
  return verdict.reason.find("combined stack size") != std::string::npos;
}

bool has_not_finished(const LoadResult& verdict) {
  return (exceeds_work_limit(verdict) && !verdict.is_undecided) ||
         verdict.reason.find("infinite loop detected") != std::string::npos;
}

bool doubts_an_access(const LoadResult& verdict) {
  using enum Complaint;
  const std::optional<RefusedLine> refused = complaint_in(verdict);
  return refused && std::ranges::count(std::array{Bounds, PacketBounds, NoPointer, MaybeNull}, refused->complaint) > 0;
}

std::optional<UnsafeRun> unsafe_run_behind(const Object& object, std::size_t program, const LoadSetup& setup,
                                           std::span<const LoadResult> refusals) {
  constexpr std::chrono::seconds kPatience(5);
  if (!setup.globals.empty() || setup.unknown_rodata) return std::nullopt;
  std::set<CodePlace> places;
  for (const LoadResult& refusal : refusals) {
    if (doubts_an_access(refusal)) places.insert(refusal.path.back().place);
  }
  for (const CodePlace place : places) {
    // An addition that is refused is no fault yet. The accesses after it may be.
    const bool is_addition = std::ranges::any_of(object.function(place.function).code, [&](const Insn& insn) {
      return insn.origin == place.slot && insn.op == Op::Alu;
    });
    const Alarm alarm(std::chrono::steady_clock::now() + kPatience, [] { return false; });
    const std::uint32_t end = is_addition ? UINT32_MAX : place.slot + 1;
    if (auto run = find_unsafe_run(Build::of(object), program, place.function, place.slot, end, alarm.token()))
      return run;
  }
  return std::nullopt;
}

}  // namespace bpftrim
