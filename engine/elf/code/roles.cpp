#include <algorithm>

#include "elf/contents.h"
#include "elf/file/section_names.h"
#include "support/input_limits.h"

namespace bpftrim {
namespace {

constexpr std::string_view kExceptionTag = "exception_callback:";
constexpr std::uint64_t kRegisterSize = 8;

std::optional<BtfId> function_type(const Object::Contents& contents, std::size_t index) {
  const std::vector<ExtRecord>& records = contents.attachments[index].function_records;
  if (records.size() != 1) return std::nullopt;
  const BtfId id = records.front().words[BtfExt::kFunctionType];
  return contents.btf.type(id).kind == BtfKind::Function ? std::optional(id) : std::nullopt;
}

/// The first function of each name.
using FunctionTypes = std::map<std::string_view, BtfId>;

FunctionTypes function_types(const Btf& btf) {
  FunctionTypes by_name;
  for (BtfId id = 0; id < btf.types().size(); ++id) {
    if (btf.type(id).kind == BtfKind::Function) by_name.emplace(btf.type(id).name, id);
  }
  return by_name;
}

/// Null if BTF does not tell.
const BtfType* declared_prototype(const Object::Contents& contents, const FunctionTypes& by_name, std::size_t index) {
  const Btf& btf = contents.btf;
  const auto id = function_type(contents, index);
  // gcc 12 describes functions without func_info records. There, only the name leads to the type.
  const auto named = by_name.find(contents.functions[index].name);
  if (!id && named == by_name.end()) return nullptr;
  const BtfType& prototype = btf.type(btf.type(id ? *id : named->second).target);
  return prototype.kind == BtfKind::Prototype ? &prototype : nullptr;
}

/// An application may load a program as another type than its section names. The type of its context then shows that.
bool contradicts_section(const Btf& btf, const BtfType& prototype, Hook hook) {
  if (prototype.members.empty()) return false;
  const BtfType& pointer = btf.resolve(prototype.members.front().type);
  if (pointer.kind != BtfKind::Pointer) return false;
  const Hook declared = hook_of_context(btf.resolve(pointer.target).name);
  return declared != Hook::Unknown && declared != hook;
}

RegSet declared_arguments(const Btf& btf, const BtfType& prototype) {
  const std::size_t count = btf.argument_registers(prototype).value_or(kLastArgument);
  return (reg_bit(std::min<std::size_t>(count, kLastArgument) + 1) - 1) & kArgumentRegs;
}

bool may_return_pair(const Btf& btf, const BtfType& prototype) {
  const BtfType& result = btf.resolve(prototype.target);
  if (result.kind == BtfKind::Void) return false;
  // rustc returns two scalar fields as two values, however small they are.
  if (result.kind == BtfKind::Struct || result.kind == BtfKind::Union) return true;
  return btf.size_of(prototype.target).value_or(UINT64_MAX) > kRegisterSize;
}

/// No instruction refers to an exception callback. A tag on the program names it.
void add_exception_callbacks(Object::Contents& contents) {
  LimitedSum tags(input_limit::kFunctions);
  for (const BtfType& tag : contents.btf.types()) {
    if (tag.kind != BtfKind::DeclTag || !tag.name.starts_with(kExceptionTag)) continue;
    tags.add(1);
    const auto callback = std::ranges::find(contents.functions, tag.name.substr(kExceptionTag.size()), &Function::name);
    if (callback == contents.functions.end()) continue;
    for (std::size_t index = 0; index < contents.functions.size(); ++index) {
      if (function_type(contents, index) != tag.target) continue;
      contents.functions[index].callees.push_back(callback - contents.functions.begin());
    }
  }
}

/// Later layers follow calls by recursion. A call back into the chain at hand, which no kernel loads, adds no level.
void limit_call_depth(const std::vector<Function>& functions) {
  std::vector<std::size_t> levels(functions.size());
  const auto visit = [&](const auto& self, std::size_t index, std::size_t above) -> std::size_t {
    if (levels[index] == 0) {
      input_limit::kCallDepth.require(above + 1);
      levels[index] = 1;
      std::size_t below = 0;
      for (const std::size_t callee : functions[index].callees) below = std::max(below, self(self, callee, above + 1));
      levels[index] += below;
    }
    return levels[index];
  };
  for (std::size_t index = 0; index < functions.size(); ++index)
    input_limit::kCallDepth.require(visit(visit, index, 0));
}

/// Old objects may keep their only program in `.text`. One with several uncalled functions there is a library.
std::optional<std::size_t> program_in_text(const Object::Contents& contents, const std::vector<bool>& called) {
  const bool only_text =
      std::ranges::all_of(contents.functions, [](const Function& f) { return f.section == ".text"; });
  if (!only_text || std::ranges::count(called, false) != 1) return std::nullopt;
  return std::find(called.begin(), called.end(), false) - called.begin();
}

}  // namespace

void assign_roles(Object::Contents& contents) {
  add_exception_callbacks(contents);
  std::vector<bool> called(contents.functions.size());
  for (Function& function : contents.functions) {
    std::ranges::sort(function.callees);
    function.callees.erase(std::ranges::unique(function.callees).begin(), function.callees.end());
    for (const std::size_t callee : function.callees) called[callee] = true;
  }
  limit_call_depth(contents.functions);
  const FunctionTypes types = function_types(contents.btf);
  const auto text_program = program_in_text(contents, called);
  for (std::size_t index = 0; index < contents.functions.size(); ++index) {
    Function& function = contents.functions[index];
    const Attachments& attachments = contents.attachments[index];
    const bool is_entry =
        is_subprogram_section(function.section) ? index == text_program : attachments.is_global || !called[index];
    function.is_program = is_entry && !attachments.is_padding;
    // A program that is also called must be right for whatever its callers pass and expect.
    const bool only_entered = function.is_program && !called[index];
    const BtfType* prototype = declared_prototype(contents, types, index);
    const Hook hook = hook_of_section(function.section);
    const bool is_sure = only_entered && (prototype == nullptr || !contradicts_section(contents.btf, *prototype, hook));
    function.environment.hook = is_sure ? hook : Hook::Unknown;
    function.environment.has_packet_access = is_sure && has_packet_access(function.section);
    function.environment.returns_pair =
        prototype != nullptr ? may_return_pair(contents.btf, *prototype) : !only_entered;
    if (prototype != nullptr) function.declared_arguments = declared_arguments(contents.btf, *prototype);
  }
}

}  // namespace bpftrim
