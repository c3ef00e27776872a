#include "proof/specialize/constants.h"

#include <fmt/core.h>

#include <algorithm>

#include "support/error.h"
#include "support/text.h"

namespace bpftrim {

std::vector<Global> list_constants(const Object& object) {
  const std::vector<Global> globals = list_globals(object);
  std::vector<Global> constants;
  std::ranges::copy_if(globals, std::back_inserter(constants), [&](const Global& global) {
    const ElfSection& section = object.image().sections[global.section];
    const auto patches_it = [&](const ElfRelocation& each) { return each.offset - global.offset < global.size; };
    return holds_settings(section) && section.zero_fill == 0 && std::ranges::none_of(section.relocations, patches_it) &&
           std::ranges::count(globals, global.name, &Global::name) == 1;
  });
  return constants;
}

Global constant_named(const Object& object, const std::string& name) {
  std::string known;
  for (const Global& constant : list_constants(object)) {
    if (constant.name == name) return constant;
    known += (known.empty() ? "" : ", ") + constant.name;
  }
  throw InputError(printable(
      fmt::format("the object has no variable {} in .rodata; it has {}", name, known.empty() ? "none" : known)));
}

GivenBytes given_bytes(const Object& object, const std::map<std::string, Bytes>& constants) {
  GivenBytes given;
  const std::vector<Global> known = constants.empty() ? std::vector<Global>() : list_constants(object);
  for (const auto& [name, value] : constants) {
    const auto found = std::ranges::find(known, name, &Global::name);
    const Global constant = found == known.end() ? constant_named(object, name) : *found;
    std::uint64_t offset = constant.offset;
    for (const std::uint8_t byte : encode(constant, value)) given[{constant.section, offset++}] = byte;
  }
  return given;
}

Object with_constants(const Object& object, const std::map<std::string, Bytes>& constants) {
  if (constants.empty()) return object;
  ElfImage image = object.image();
  for (const auto& [place, byte] : given_bytes(object, constants))
    image.sections[place.first].data.at(place.second) = byte;
  return Object::parse(write_elf(image), "the result");
}

}  // namespace bpftrim
