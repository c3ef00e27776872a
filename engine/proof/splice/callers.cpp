#include "proof/splice/callers.h"

#include <fmt/core.h>

#include <algorithm>

#include "elf/code/new_program.h"
#include "proof/splice/traits.h"

namespace bpftrim {

ProgramCaller with_caller_of(const TailGraph& graph, std::size_t program) {
  const Object& object = graph.object();
  const Function& function = graph.function(program);
  std::optional<std::string> reason = reason_to_stay_apart(graph, program);
  if (!function.declared_arguments) reason = "makes a tail call, and has no BTF; compile it with -g";
  if (reason) throw InputError(fmt::format("{} {}", function.name, *reason));
  const auto unused = [&](std::string name) {
    while (std::ranges::count(object.image().symbols, name, &ElfSymbol::name) > 0) name += '_';
    return name;
  };
  std::string caller = unused(function.name + "_caller");
  Bytes bytes = with_called_copy(object, function.name, unused(function.name + "_copy"), caller);
  return {Object::parse(std::move(bytes), function.name), std::move(caller)};
}

}  // namespace bpftrim
