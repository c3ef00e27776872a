#include "elf/linkage.h"

#include <algorithm>

#include "elf/btf/type_shapes.h"
#include "elf/file/section_names.h"
#include "elf/symbol_index.h"
#include "support/hash.h"

namespace bpftrim {
namespace {

class LinkageReader {
 public:
  explicit LinkageReader(const Object::Contents& contents)
      : contents_(contents), btf_(contents.btf), symbols_(contents), shapes_(contents.btf) {}

  Linkage read() && {
    for (MapDefinition map : contents_.maps) {
      map.name = symbols_.unique_name(symbols_.of_map(map.section, map.offset));
      linkage_.maps[map.name] = map;
    }
    for (std::size_t index = 0; index < contents_.image.sections.size(); ++index) {
      if (is_data_section(contents_.image.sections[index].name)) add_data(index);
    }
    for (std::size_t index = 0; index < contents_.functions.size(); ++index) add_function(index);
    give_globals_their_names();
    return std::move(linkage_);
  }

 private:
  /// Whether an application may set a read-only variable.
  [[nodiscard]] bool is_setting(std::size_t symbol) const {
    const ElfSymbol& own = contents_.image.symbols[symbol];
    if (own.binding != STB_LOCAL) return true;
    if (const BtfId variable = symbols_.type_of_symbol(symbol)) return btf_.has_volatile_part(variable);
    // Nothing tells whether it is volatile. A compiler puts a dot in the names of what only one function can see.
    return own.name.find('.') == std::string::npos;
  }

  void add_data(std::size_t index) {
    const ElfSection& section = contents_.image.sections[index];
    const bool is_read_only = section.name.starts_with(".rodata");
    std::vector<DataItem>& items = linkage_.data[index];
    std::uint64_t done = 0;
    const auto add = [&](std::size_t symbol, std::uint64_t size) {
      const std::string pointers = symbols_.pointers_in(index, done, size);
      const bool is_constant = is_read_only && pointers.empty() && (symbol == 0 || !is_setting(symbol));
      DataItem& item = items.emplace_back(DataItem{symbol == 0 ? "" : contents_.image.symbols[symbol].name, done, size,
                                                   bytes_at(section, done, size), is_read_only, is_constant});
      item.symbol = symbol;
      item.identity = is_constant || symbol == 0
                          ? "bytes " + digest(std::string(item.initial.begin(), item.initial.end()))
                          : "variable " + symbols_.unique_name(symbol);
      if (!is_constant && symbol == 0) item.identity += " in " + section.name + pointers;
      done += size;
    };
    for (const auto& [offset, symbol] : symbols_.covering(index)) {
      if (offset < done || offset >= size_of(section)) continue;
      if (offset > done) add(0, offset - done);
      add(symbol, std::min(contents_.image.symbols[symbol].size, size_of(section) - offset));
    }
    if (done < size_of(section)) add(0, size_of(section) - done);
  }

  LinkTarget core_target(const ExtRecord& record) {
    CoreMeaning meaning = meaning_of_core_record(btf_, shapes_, record);
    const std::uint64_t first_size = field_sizes_.try_emplace(meaning.field, meaning.field_size).first->second;
    if (meaning.asks_for_size || first_size != meaning.field_size)
      linkage_.fields_of_varying_size.insert(meaning.field);
    return {.name = std::move(meaning.text), .field = std::move(meaning.field)};
  }

  LinkTarget target_of(const Site& site, RefKind kind) {
    if (kind == RefKind::Core) return core_target(site.core_records.front());
    if (site.callee) return {.index = *site.callee};
    const std::size_t index = site.relocations.at(0).symbol;
    const ElfSymbol& symbol = contents_.image.symbols[index];
    if (kind == RefKind::Global) return {.index = symbol.section, .offset = symbol.value};
    if (kind == RefKind::Map) return {.name = symbols_.unique_name(symbols_.of_map(symbol.section, symbol.value))};
    const bool is_section = symbol.name.empty() && symbol.in_section();
    return {.name = is_section ? contents_.image.sections[symbol.section].name : symbols_.unique_name(index)};
  }

  void add_function(std::size_t index) {
    const Function& function = contents_.functions[index];
    FunctionLinks links{.name = function.name, .is_global = contents_.attachments[index].is_global};
    links.targets.resize(function.environment.references.size());
    for (const auto& [slot, site] : contents_.attachments[index].sites) {
      if (function.untouchable || site.ref == kNoRef) continue;
      links.targets[site.ref - 1] = target_of(site, function.environment.reference(site.ref).kind);
    }
    if (const BtfId type = symbols_.type_of_function(index)) {
      const BtfType& prototype = btf_.type(btf_.type(type).target);
      links.returns_nothing = prototype.target == 0;
      std::vector<std::uint64_t> sizes;
      for (const BtfMember& parameter : prototype.members) {
        const BtfType& argument = btf_.resolve(parameter.type);
        sizes.push_back(argument.kind == BtfKind::Pointer ? btf_.size_of(argument.target).value_or(0) : 0);
        if (btf_.size_of(parameter.type).value_or(0) > sizeof(std::uint64_t)) sizes.push_back(0);
      }
      sizes.resize(std::min(sizes.size(), links.pointee_sizes.size()));
      links.pointee_sizes = std::move(sizes);
    }
    linkage_.functions.push_back(std::move(links));
  }

  /// Functions are named in the order of the file, where a static one may come before its global namesake.
  void give_globals_their_names() {
    std::map<std::string, FunctionLinks*> statics;
    for (FunctionLinks& links : linkage_.functions) {
      if (!links.is_global) statics[links.name] = &links;
    }
    for (FunctionLinks& links : linkage_.functions) {
      if (!links.is_global) continue;
      if (const auto namesake = statics.extract(links.name.substr(0, links.name.rfind('$'))))
        std::swap(links.name, namesake.mapped()->name);
    }
  }

  const Object::Contents& contents_;
  const Btf& btf_;
  SymbolIndex symbols_;
  TypeShapes shapes_;
  /// The first size that each field was declared with.
  std::map<std::string, std::uint64_t> field_sizes_;
  Linkage linkage_;
};

}  // namespace

Linkage linkage_of(const Object& object) { return LinkageReader(object.contents()).read(); }

}  // namespace bpftrim
