// Two kinds of immediates change with edits to other parts of a file: the offset of static data in its section, and the
// number of a BTF type. Here each gets a name that does not.
//
//   r1 = 0x5a0 ll @.rodata   becomes   r1 = 0 ll @$2      the function's second constant
//   r1 = 24 ll @.bss                   r1 = 8 ll @totals  8 bytes into a static variable
//
// Two sites get one name exactly if they name one thing. That is all that a step can depend on, since the checker takes
// each patched immediate for an unknown of its own. Nor does a proof rest on the names: a step is read back into this
// build's immediates, and is proved on those.

#include "elf/code/movable_operands.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "elf/btf/type_shapes.h"
#include "elf/file/slot.h"
#include "support/hash.h"

namespace bpftrim {
namespace {

class MovableSiteFinder {
 public:
  MovableSiteFinder(Object::Contents& contents, std::size_t index, const DataPlaces& places, NamePool& names)
      : contents_(contents), function_(contents.functions[index]), places_(places), names_(names) {}

  std::optional<MovableSite> find(std::uint32_t slot, const Site& site) {
    const std::int32_t imm = slot_at(contents_.bytes_of(function_), slot * kSlotSize).imm;
    if (const auto address = data_address_at(contents_, function_, slot, site)) return of_data(site, *address, imm);
    if (site.core_records.size() == 1 && site.relocations.empty()) return of_type_number(site, imm);
    return std::nullopt;
  }

  void finish() {
    if (!contents_of_constants_.empty()) function_.movable.constants = digest(contents_of_constants_);
  }

 private:
  std::optional<MovableSite> of_data(const Site& site, DataAddress address, std::int32_t imm) {
    const ElfSymbol& symbol = *address.symbol;
    const ElfSection& section = contents_.image.sections[symbol.section];
    const DataPlace* place = places_.at(symbol.section, address.offset);
    if (place == nullptr) return std::nullopt;
    if (!is_read_only(section)) {
      const std::uint64_t widest_access = std::min<std::uint64_t>(std::bit_floor(place->size), 8);
      function_.movable.alignments += static_cast<char>('0' + place->begin % widest_access);
    }
    // The code names it by a symbol that keeps its name.
    if (symbol.binding != STB_LOCAL || (!symbol.name.empty() && symbol.name.find('.') == std::string::npos))
      return std::nullopt;

    const auto offset = static_cast<std::int32_t>(address.offset - place->begin);
    const auto [entry, is_new] = identities_.try_emplace({&symbol, place});
    if (is_new) {
      std::string name = place->name;
      const bool is_own = name.starts_with(function_.name + '.');
      if (is_own) name.erase(0, function_.name.size() + 1);
      const std::string spelling = names_.claim(place->is_constant() ? fmt::format("${}", ++constants_) : name);
      entry->second = digest(fmt::format("{} {} {} {}", spelling, name, is_own,
                                         place->is_constant() ? "" : without_serial_number(section.name)));
      contents_of_constants_ += place->content;
      add_target(site, {spelling, std::int64_t{imm} - offset, place->size, place->is_constant()});
    }
    return MovableSite{entry->second, offset};
  }

  std::optional<MovableSite> of_type_number(const Site& site, std::int32_t imm) {
    const ExtRecord& record = site.core_records.front();
    if (!std::cmp_equal(imm, record.words[BtfExt::kCoreType])) return std::nullopt;
    const auto description = describe_core_record(contents_.btf, record);
    if (!description || !description->gives_type_number) return std::nullopt;
    const auto [entry, is_new] = type_identities_.try_emplace({imm, description->name});
    if (is_new) {
      const std::string spelling = names_.claim(description->name.substr(description->name.find(':') + 1));
      entry->second = digest(spelling + ' ' + description->detail);
      add_target(site, {spelling, imm, 1});
    }
    return MovableSite{entry->second};
  }

  void add_target(const Site& site, MovableTarget target) {
    if (!function_.untouchable) function_.environment.references.at(site.ref - 1).targets.push_back(std::move(target));
  }

  const Object::Contents& contents_;
  Function& function_;
  const DataPlaces& places_;
  NamePool& names_;
  std::map<std::pair<const ElfSymbol*, const DataPlace*>, std::string> identities_;
  std::map<std::pair<std::int32_t, std::string>, std::string> type_identities_;
  int constants_ = 0;
  std::string contents_of_constants_;
};

}  // namespace

std::map<std::uint32_t, MovableSite> find_movable_sites(Object::Contents& contents, std::size_t function,
                                                        const DataPlaces& places, NamePool& names) {
  std::map<std::uint32_t, MovableSite> sites;
  MovableSiteFinder finder(contents, function, places, names);
  for (const auto& [slot, site] : contents.attachments[function].sites) {
    if (auto movable = finder.find(slot, site)) sites.emplace(slot, std::move(*movable));
  }
  finder.finish();
  return sites;
}

}  // namespace bpftrim
