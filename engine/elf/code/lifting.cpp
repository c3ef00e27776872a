#include <fmt/format.h>

#include <algorithm>
#include <variant>

#include "elf/btf/type_shapes.h"
#include "elf/code/movable_operands.h"
#include "elf/contents.h"
#include "elf/file/section_names.h"
#include "elf/file/slot.h"
#include "elf/names.h"
#include "support/hash.h"
#include "support/input_limits.h"

namespace bpftrim {
namespace {

/// What a site refers to.
struct Referent {
  /// With the name that it would like to have.
  Reference reference;
  /// Equal for the sites that refer to one thing. It may hold numbers that differ from build to build.
  std::vector<std::uint64_t> identity;
  /// What the fingerprint needs to know besides the reference.
  std::string detail;
};

/// A referent, or what is strange about the site.
using Resolution = std::variant<Referent, std::string>;

Resolution resolve_core(const Object::Contents& contents, const ExtRecord& record, const Insn& insn) {
  const bool has_immediate = insn.op == Op::LoadImm || (insn.op == Op::Alu && insn.src == kNoReg);
  if (!has_immediate && !insn.accesses_memory()) return "has a CO-RE record that does not fit it";
  auto description = describe_core_record(contents.btf, record);
  if (!description) return "has a CO-RE record of an unknown kind";
  // A linker may leave several copies of an access string. They are the same record.
  std::vector<std::uint64_t> identity(record.words.begin(), record.words.end());
  identity[BtfExt::kCoreAccess] = 0;
  return Referent{.reference = {.kind = RefKind::Core, .name = std::move(description->name)},
                  .identity = std::move(identity),
                  .detail = std::move(description->detail)};
}

Resolution resolve_function(const Object::Contents& contents, const Site& site, std::size_t callee) {
  const std::uint32_t index = site.relocations.empty() ? 0 : site.relocations.front().symbol;
  // Linking may bind a global name to other code than its aliases, so each such name is a thing of its own.
  if (index != 0 && contents.image.symbols[index].binding != STB_LOCAL) {
    return Referent{.reference = {.kind = RefKind::Function, .name = contents.image.symbols[index].name},
                    .identity = {callee, index}};
  }
  Referent referent{.reference = {.kind = RefKind::Function, .name = contents.functions[callee].name},
                    .identity = {callee, 0}};
  if (!contents.attachments[callee].is_global) referent.reference.static_function = callee;
  return referent;
}

Resolution resolve_map(const Object::Contents& contents, const ElfSymbol& symbol, const Insn& insn) {
  // Loaders disagree on whether an addend picks another map.
  const auto found = contents.maps_by_place.find({symbol.section, symbol.value});
  if (found == contents.maps_by_place.end() || insn.imm != 0) return "refers to a map by an offset";
  const MapDefinition& map = contents.maps[found->second];
  return Referent{.reference = {.kind = RefKind::Map,
                                .name = map.name,
                                .map = map.shape,
                                .has_unmanaged_values = !map.has_managed_fields},
                  .identity = {found->second}};
}

std::uint32_t frozen_bytes_of(const ElfSymbol& symbol, const ElfSection& section) {
  // A linker may replace a weak variable by a writable one.
  if (!is_data_section(section.name) || !section.name.starts_with(".rodata") || (section.flags & SHF_WRITE) != 0 ||
      symbol.binding == STB_WEAK || symbol.value > section.data.size()) {
    return 0;
  }
  const std::uint64_t rest = section.data.size() - symbol.value;
  return std::min<std::uint64_t>({symbol.type == STT_SECTION ? rest : symbol.size, rest, UINT32_MAX});
}

Resolution resolve_symbol(const Object::Contents& contents, const ElfRelocation& relocation, const Insn& insn) {
  const ElfSymbol& symbol = contents.image.symbols[relocation.symbol];
  const bool is_call = insn.op == Op::Call && insn.callee != Callee::Helper && symbol.section == SHN_UNDEF;
  const bool fits = relocation.type == relocation_type::kCall
                        ? is_call
                        : relocation.type == relocation_type::kLoadImm && insn.op == Op::LoadImm;
  if (!fits || relocation.symbol == 0 || relocation.offset % kSlotSize != 0) {
    return fmt::format("has a relocation of type {} that does not fit it", relocation.type);
  }
  const std::string section = symbol.in_section() ? contents.image.sections[symbol.section].name : "";
  if (is_map_section(section)) return resolve_map(contents, symbol, insn);
  const std::uint32_t frozen =
      symbol.in_section() ? frozen_bytes_of(symbol, contents.image.sections[symbol.section]) : 0;
  return Referent{.reference = {.kind = is_data_section(section) ? RefKind::Global : RefKind::Extern,
                                .name = symbol.name.empty() ? section : symbol.name,
                                .misalignment = static_cast<std::uint8_t>(symbol.value % 8),
                                .frozen_bytes = frozen},
                  .identity = {relocation.symbol},
                  .detail = section};
}

bool is_frozen(const Reference& reference) { return reference.frozen_bytes != 0; }

class Lifter {
 public:
  Lifter(Object::Contents& contents, std::size_t index, LimitedSum& name_bytes)
      : contents_(contents),
        index_(index),
        function_(contents.functions[index]),
        sites_(contents.attachments[index].sites),
        name_bytes_(name_bytes) {}

  void lift(const DataPlaces& places) {
    if (!function_.untouchable) function_.untouchable = decode_with_references();
    if (function_.untouchable) {
      function_.untouchable = in_ascii(*function_.untouchable);
      function_.code.clear();
      function_.environment.references.clear();
    }
    function_.fingerprint = fingerprint();

    const auto movable = find_movable_sites(contents_, index_, places, names_);
    for (const Reference& reference : function_.environment.references) {
      for (const MovableTarget& target : reference.targets) name_bytes_.add(target.name.size());
    }
    const bool is_plain = movable.empty() && std::ranges::none_of(function_.environment.references, is_frozen);
    function_.movable.fingerprint = is_plain ? function_.fingerprint : movable_fingerprint(movable);
  }

 private:
  /// Why it cannot be done, if it cannot.
  std::optional<std::string> decode_with_references() {
    auto decoded = decode(contents_.bytes_of(function_));
    if (const auto* problem = std::get_if<Undecodable>(&decoded)) return problem->reason;
    function_.code = std::get<Code>(std::move(decoded));
    for (auto& [slot, site] : sites_) {
      // A label has the origin of the instruction after it.
      Insn& insn = *std::prev(std::ranges::upper_bound(function_.code, slot, {}, &Insn::origin));
      if (insn.origin != slot) return fmt::format("slot {} is patched, but is the second half of an instruction", slot);
      Resolution resolution = resolve(site, insn);
      if (const auto* problem = std::get_if<std::string>(&resolution)) return fmt::format("slot {} {}", slot, *problem);
      site.ref = insn.ref = intern(std::get<Referent>(std::move(resolution)));
      if (site.callee) insn.imm = 0;
    }
    return std::nullopt;
  }

  [[nodiscard]] Resolution resolve(const Site& site, const Insn& insn) const {
    if (site.relocations.size() + site.core_records.size() > 1) return "is patched more than once";
    if (!site.core_records.empty()) return resolve_core(contents_, site.core_records.front(), insn);
    if (site.callee) return resolve_function(contents_, site, *site.callee);
    if (contents_.image.sections[function_.section_index].explicit_addends) return "has a relocation with an addend";
    return resolve_symbol(contents_, site.relocations.at(0), insn);
  }

  RefId intern(Referent referent) {
    std::vector<Reference>& references = function_.environment.references;
    Reference& reference = referent.reference;
    name_bytes_.add(reference.name.size() + referent.detail.size());
    const auto [entry, added] =
        ids_.try_emplace({reference.kind, referent.identity, referent.detail}, references.size() + 1);
    if (added) {
      reference.name = names_.claim(reference.name);
      described_.push_back(fmt::format("{} {} {} {} {} {}\n", static_cast<int>(reference.kind), reference.name,
                                       reference.map.type, reference.map.key_size, reference.map.value_size,
                                       referent.detail));
      references.push_back(std::move(reference));
    }
    return entry->second;
  }

  [[nodiscard]] std::string heading() const {
    const Environment& environment = function_.environment;
    return fmt::format("{} {} {} {}\n", function_.untouchable.has_value(), static_cast<int>(environment.hook),
                       environment.returns_pair, size_in_bytes(function_));
  }

  [[nodiscard]] Bytes code_without_call_distances() const {
    const ByteView original = contents_.bytes_of(function_);
    Bytes code(original.begin(), original.end());
    for (const auto& [slot, site] : sites_) {
      if (site.callee) write_at(code, slot * kSlotSize + RawSlot::kImmOffset, std::int32_t{0});
    }
    return code;
  }

  [[nodiscard]] std::string fingerprint() const {
    const Bytes code = code_without_call_distances();
    std::string text = fmt::format("{}{}", heading(), fmt::join(described_, ""));
    for (const auto& [slot, site] : sites_) {
      text += fmt::format("{}@{}\n", slot, site.ref);
      if (function_.untouchable) text += describe_unresolved(site);
    }
    return digest(text.append(code.begin(), code.end()));
  }

  [[nodiscard]] std::string movable_fingerprint(const std::map<std::uint32_t, MovableSite>& movable) const {
    Bytes code = code_without_call_distances();
    std::string text = "movable " + heading();
    std::set<RefId> described;
    for (const auto& [slot, site] : sites_) {
      if (!function_.untouchable && is_frozen(function_.environment.references.at(site.ref - 1))) text += "frozen ";
      if (const auto found = movable.find(slot); found != movable.end()) {
        write_at(code, slot * kSlotSize + RawSlot::kImmOffset, found->second.offset);
        text += fmt::format("{}={}\n", slot, found->second.identity);
      } else if (function_.untouchable) {
        text += fmt::format("{}@{}", slot, describe_unresolved(site));
      } else {
        text += fmt::format("{}@{}\n", slot, site.ref);
        if (described.insert(site.ref).second) text += described_.at(site.ref - 1);
      }
    }
    return digest(text.append(code.begin(), code.end()));
  }

  /// A function that is left alone has no references, but its fingerprint still tells whom it names.
  [[nodiscard]] std::string describe_unresolved(const Site& site) const {
    std::string text;
    const auto add = [&](const std::string& name) {
      name_bytes_.add(name.size());
      text += name + '\n';
    };
    if (site.callee) add(contents_.functions[*site.callee].name);
    for (const ElfRelocation& relocation : site.relocations) add(contents_.image.symbols[relocation.symbol].name);
    for (const ExtRecord& record : site.core_records) {
      if (const auto description = describe_core_record(contents_.btf, record)) add(description->name);
    }
    return text;
  }

  Object::Contents& contents_;
  std::size_t index_;
  Function& function_;
  std::map<std::uint32_t, Site>& sites_;
  std::map<std::tuple<RefKind, std::vector<std::uint64_t>, std::string>, RefId> ids_;
  LimitedSum& name_bytes_;
  NamePool names_;
  /// One line for each reference.
  std::vector<std::string> described_;
};

}  // namespace

void lift_functions(Object::Contents& contents) {
  LimitedSum name_bytes(input_limit::kNames);
  const DataPlaces places(contents);
  for (std::size_t index = 0; index < contents.functions.size(); ++index)
    Lifter(contents, index, name_bytes).lift(places);
}

}  // namespace bpftrim
