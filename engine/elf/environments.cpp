#include "elf/environments.h"

#include <algorithm>

#include "bpf/environment.h"
#include "bpf/flow.h"
#include "bpf/helpers.h"
#include "bpf/later_reads.h"
#include "bpf/loader_shapes.h"
#include "elf/file/section_names.h"
#include "elf/link/cast_declarations.h"

namespace bpftrim {
namespace {

/// No verifier follows calls that deep.
constexpr int kDeepestFollowedCall = 16;

bool has_cast(const Function& function) { return std::ranges::count(function.code, Op::Cast, &Insn::op) > 0; }

bool updates_map(const Insn& insn) { return helper_of(insn).model == Helper::Model::UpdatesMap; }

/// An arena pointer comes from a cast, a caller or a callee.
bool may_get_arena_pointer(const Function& function) {
  const auto calls = [](const Insn& insn) { return insn.op == Op::Call && insn.callee != Callee::Helper; };
  return has_cast(function) || function.environment.hook == Hook::Unknown || std::ranges::any_of(function.code, calls);
}

}  // namespace

bool uses_arena(const Object& object) {
  return std::ranges::any_of(object.maps(), [](const MapDefinition& map) { return map.shape.type == kArenaMap; }) ||
         std::ranges::any_of(object.functions(), has_cast);
}

Environments::Environments(Object object, Options options)
    : object_(std::move(object)), options_(std::move(options)), uses_arena_(uses_arena(object_)) {}

Environment Environments::of(std::size_t function) {
  const Function& own = object_.functions().at(function);
  Environment environment = own.environment;
  for (Reference& reference : environment.references) {
    // Static maps of one name are told apart by a suffix, so one that is not listed by its name may be any of them.
    const bool may_be_resized = reference.kind == RefKind::Map && !options_.resizable_maps.empty() &&
                                (options_.resizable_maps.contains(reference.name) ||
                                 std::ranges::count(object_.maps(), reference.name, &MapDefinition::name) == 0);
    if (may_be_resized) reference.map = {.type = reference.map.type};
  }
  for (const Insn& insn : own.code) {
    if (insn.ref == kNoRef || environment.reference(insn.ref).kind != RefKind::Function) continue;
    Reference& reference = environment.references[insn.ref - 1];
    if (const auto callee = object_.callee_at(function, insn.origin))
      reference.arguments = arguments_for(*callee, reference.static_function.has_value());
  }
  if (options_.allows_inlining && !uses_arena_) borrow_bodies(own, environment);
  if (options_.allows_inlining && std::ranges::any_of(own.code, updates_map))
    environment.has_forgetful_callers = has_forgetful_callers(function);
  if (uses_arena_ && may_get_arena_pointer(own)) mark_arena(environment);
  return environment;
}

void Environments::borrow_bodies(const Function& borrower, Environment& environment) {
  std::vector<Reference>& references = environment.references;
  for (std::size_t index = 0, own = references.size(); index < own; ++index) {
    const std::optional<std::size_t> lender = references[index].static_function;
    if (!lender) continue;
    const Function& callee = object_.functions()[*lender];
    if (callee.untouchable || !callee.callees.empty()) continue;
    const std::string prefix = references[index].name + ':';
    const auto first = static_cast<RefId>(references.size());
    const auto takes_address = [&](const Insn& insn) { return insn.ref == index + 1 && insn.op == Op::LoadImm; };
    references[index].tracing = tracing_of(*lender, std::ranges::any_of(borrower.code, takes_address));
    references[index].body = callee.code;
    for (Insn& insn : references[index].body) insn.ref += insn.ref == kNoRef ? 0 : first;
    for (Reference& borrowed : of(*lender).references) {
      borrowed.name.insert(0, prefix);
      for (MovableTarget& target : borrowed.targets) target.name.insert(0, prefix);
      borrowed.lender = {*lender, references.size() + 1 - first};
      references.push_back(std::move(borrowed));
    }
  }
}

MixedCode with_own_references(const Object& object, std::size_t function, const Code& code,
                              const Environment& environment) {
  MixedCode mixed{code, std::vector(code.size(), function)};
  for (Position at = 0; at < code.size(); ++at) {
    Insn& insn = mixed.code[at];
    const auto lender = insn.ref == kNoRef ? std::nullopt : environment.reference(insn.ref).lender;
    if (!lender) {
      if (insn.ref > object.function(function).environment.references.size())
        insn.ref = added_reference(cast_part_of(insn, environment).value());
      continue;
    }
    std::tie(mixed.sources[at], insn.ref) = *lender;
    const Code& lent = object.function(lender->first).code;
    if (const auto like = std::ranges::find(lent, insn.ref, &Insn::ref); like != lent.end()) insn.origin = like->origin;
  }
  return mixed;
}

Tracing Environments::tracing_of(std::size_t callee, bool is_callback) {
  const Function& function = object_.functions()[callee];
  const auto depends_on_calls = [&](const Function& other) {
    // Where programs and subprograms share a section, a loader takes a function that nothing calls for a program.
    return other.is_program && (other.section == function.section || other.section.ends_with('/' + function.name));
  };
  // An application that looks for a placeholder may expect one.
  if (!is_subprogram_section(function.section) || std::ranges::any_of(object_.functions(), depends_on_calls) ||
      std::ranges::any_of(function.code, is_placeholder)) {
    return Tracing::Expected;
  }
  if (!function.declared_arguments && object_.ext_records(BtfExt::kFunctions, callee).empty())
    return Tracing::Impossible;
  // Only a tracer has a use for an argument that the function ignores. A callback has no choice of its arguments.
  const bool ignores_argument = (function.declared_arguments.value_or(kArgumentRegs) & ~read_by(callee)) != 0;
  return ignores_argument && !is_callback ? Tracing::Expected : Tracing::Possible;
}

bool Environments::has_forgetful_callers(std::size_t callee) {
  // A function that is met within itself has none.
  const auto [entry, is_new] = has_forgetful_callers_.try_emplace(callee, false);
  if (!is_new || object_.function(callee).is_program) return entry->second;
  bool is_called = false;
  for (std::size_t caller = 0; caller < object_.functions().size(); ++caller) {
    if (std::ranges::count(object_.function(caller).callees, callee) == 0) continue;
    if (!forgets_values_at_calls(caller, callee)) return false;
    is_called = true;
  }
  return entry->second = is_called;
}

/// A helper that calls back may hold a value, and so may any caller of a global function.
bool Environments::forgets_values_at_calls(std::size_t caller, std::size_t callee) {
  const Function& function = object_.function(caller);
  if (function.untouchable) return false;
  const TypedCode code(function.code, std::make_shared<Environment>(function.environment));
  bool is_called = false;
  for (Position at = 0; at < code.code().size(); ++at) {
    const Insn& insn = code[at];
    if (insn.ref == kNoRef || object_.callee_at(caller, insn.origin) != callee) continue;
    if (insn.op != Op::Call || !function.environment.reference(insn.ref).static_function || !code.is_reachable(at) ||
        keeps_value_pointer(code, at)) {
      return false;
    }
    is_called = true;
  }
  return is_called && (function.environment.hook != Hook::Unknown || has_forgetful_callers(caller));
}

RegSet Environments::arguments_for(std::size_t callee, bool is_static) {
  if (!(is_static ? options_.narrows_static_calls : options_.narrows_global_calls)) return kArgumentRegs;
  const Function& function = object_.functions()[callee];
  // A tracer sees every declared argument, and the kernel distrusts the prototype if a call lacks one. A function
  // without a prototype cannot be traced.
  if (is_static) return function.declared_arguments.value_or(0) | read_by(callee);
  // The verifier gives a global function nothing but its declared arguments. libbpf makes a hidden one static.
  return function.declared_arguments.value_or(kArgumentRegs) | (function.is_hidden ? read_by(callee) : 0);
}

RegSet Environments::read_by(std::size_t callee) {
  const Function& function = object_.functions()[callee];
  // A function that is met within itself counts as reading everything.
  const auto [entry, is_new] = read_.try_emplace(callee, kArgumentRegs);
  if (is_new && depth_ < kDeepestFollowedCall && !function.untouchable) {
    ++depth_;
    entry->second = arguments_read_by(function.code, of(callee));
    --depth_;
  }
  return entry->second;
}

}  // namespace bpftrim
