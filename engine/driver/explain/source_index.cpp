#include "driver/explain/source_index.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "bpf/assembly.h"

namespace bpftrim {

const Insn* SourceIndex::insn_at(CodePlace place) const {
  const Code& code = object_.function(place.function).code;
  auto found = std::ranges::lower_bound(code, place.slot, {}, &Insn::origin);
  while (found != code.end() && found->op == Op::Label) ++found;
  return found != code.end() && found->origin == place.slot ? &*found : nullptr;
}

const Reference* SourceIndex::reference_at(CodePlace place) const {
  const Insn* insn = insn_at(place);
  if (insn == nullptr || insn->ref == kNoRef) return nullptr;
  return &object_.function(place.function).environment.reference(insn->ref);
}

SourcePlace SourceIndex::source_of(CodePlace place) const {
  const Function& function = object_.function(place.function);
  std::optional<SourceLine> source = object_.source_line(place.function, place.slot);
  for (std::uint32_t slot = place.slot; source && source->line == 0 && slot > 0;)
    source = object_.source_line(place.function, --slot);
  if (source && source->line != 0) return {source->file, source->line, source->text, function.name, place.slot};
  const Insn* insn = insn_at(place);
  return {.text = insn == nullptr ? "" : to_text(*insn, function.environment),
          .function = function.name,
          .slot = place.slot};
}

std::string place_text(const SourcePlace& place) {
  if (!place.has_source()) return fmt::format("instruction {} of {}", place.slot, place.function);
  return fmt::format("{}:{}", std::filesystem::path(place.file).filename().string(), place.line);
}

}  // namespace bpftrim
