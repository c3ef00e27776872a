#include <fmt/core.h>
#include <linux/bpf.h>
#include <linux/btf.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "elf/btf/btf_editor.h"
#include "elf/file/section_names.h"
#include "elf/file/slot.h"
#include "kernel/adapt/unit.h"
#include "kernel/loader/job.h"

namespace bpftrim {
namespace {

class JobElfBuilder {
 public:
  JobElfBuilder(Job& job, const Object& object, const std::map<std::size_t, Unit>& units)
      : job_(job),
        object_(object),
        units_(units),
        image_{.header = object.image().header, .sections = {{}}, .symbols = {{}}} {}

  void build(const std::vector<std::size_t>& programs, const std::set<std::size_t>& subprograms) && {
    if (!subprograms.empty()) add_code_section(".text");
    for (const std::size_t function : subprograms)
      subprogram_symbols_[function] = place(function, subprogram_symbol(function));
    for (std::size_t n = 0; n < programs.size(); ++n) {
      add_code_section(fmt::format("{}{}", kProgramSectionPrefix, n));
      place(programs[n], {.name = object_.function(programs[n]).name, .binding = STB_GLOBAL});
    }
    for (const Placement& placement : placements_) add_relocations(placement);
    if (object_.image().find_section(".BTF")) add_types();
    job_.elf = write_elf(image_);
    job_.needs.insert(job_.needs.end(), needs_.begin(), needs_.end());
  }

 private:
  struct Placement {
    std::size_t function = 0;
    std::size_t section = 0;
    std::uint64_t offset = 0;
  };

  void add_code_section(std::string name) {
    image_.sections.push_back(
        {.name = std::move(name), .type = SHT_PROGBITS, .flags = SHF_ALLOC | SHF_EXECINSTR, .alignment = kSlotSize});
  }

  /// Always global, since libbpf takes the address of no local symbol. Whether a function is verified on its own is up
  /// to its linkage in BTF, which libbpf overrides for hidden ones.
  [[nodiscard]] ElfSymbol subprogram_symbol(std::size_t index) const {
    const Function& function = object_.function(index);
    const ElfSymbol* symbol = object_.image().find_symbol(function.section_index, function.name);
    return {.name = function.name,
            .binding = STB_GLOBAL,
            .visibility = symbol != nullptr ? symbol->visibility : std::uint8_t{STV_DEFAULT}};
  }

  /// Appends the function to the last section, and returns the number of its symbol.
  std::uint32_t place(std::size_t function, ElfSymbol symbol) {
    const Bytes& code = units_.at(function).code;
    Bytes& data = image_.sections.back().data;
    symbol.type = STT_FUNC;
    symbol.section = static_cast<std::uint16_t>(image_.sections.size() - 1);
    symbol.value = data.size();
    symbol.size = code.size();
    placements_.push_back({function, symbol.section, symbol.value});
    data.insert(data.end(), code.begin(), code.end());
    return add_symbol(std::move(symbol));
  }

  std::uint32_t add_symbol(ElfSymbol symbol) {
    image_.symbols.push_back(std::move(symbol));
    return static_cast<std::uint32_t>(image_.symbols.size() - 1);
  }

  std::uint32_t extern_symbol(std::size_t original) {
    const ElfSymbol& symbol = object_.image().symbols[original];
    if (!extern_symbols_.contains(symbol.name)) {
      extern_symbols_[symbol.name] = add_symbol({.name = symbol.name, .binding = symbol.binding});
    }
    return extern_symbols_[symbol.name];
  }

  void add_relocations(const Placement& placement) {
    const Unit& unit = units_.at(placement.function);
    const auto add = [&](const Unit::Link& link, std::uint32_t symbol) {
      const bool is_call = slot_at(unit.code, link.offset).is_call();
      image_.sections[placement.section].relocations.push_back(
          {placement.offset + link.offset, symbol, is_call ? relocation_type::kCall : relocation_type::kLoadImm});
    };
    for (const Unit::Link& link : unit.functions) add(link, subprogram_symbols_.at(link.target));
    for (const Unit::Link& link : unit.externs) {
      const ElfSymbol& symbol = object_.image().symbols[link.target];
      const BtfType* declared = object_.btf().declared_in(".ksyms", symbol.name);
      if (declared != nullptr) needs_.insert({KernelNeed::Kind::Symbol, without_flavor(symbol.name)});
      if (declared == nullptr || declared->kind != BtfKind::Function) {
        add(link, extern_symbol(link.target));
      } else {
        name_kfunc(image_.sections[placement.section].data, placement.offset + link.offset, symbol, *declared);
      }
    }
    for (const ExtRecord& record : object_.ext_records(BtfExt::kCore, placement.function)) {
      const bool is_local =
          record.words.size() > BtfExt::kCoreKind && record.words[BtfExt::kCoreKind] == BPF_CORE_TYPE_ID_LOCAL;
      const std::string& type = object_.btf().type(record.words[BtfExt::kCoreType]).name;
      if (!is_local) needs_.insert({KernelNeed::Kind::Type, without_flavor(type)});
    }
  }

  /// libbpf has learnt weak kfuncs, their addresses and their flavors one by one, so the loader resolves them itself.
  void name_kfunc(Bytes& code, std::uint64_t at, const ElfSymbol& symbol, const BtfType& declared) {
    const auto [known, is_new] = kfuncs_.try_emplace(symbol.name, job_.kfuncs.size());
    if (is_new) job_.kfuncs.push_back({without_flavor(symbol.name), declared.target, symbol.binding == STB_WEAK});
    RawSlot slot = slot_at(code, at);
    slot.regs = (slot.regs & 0x0f) | kKfuncIndex << 4;
    slot.imm = known->second;
    write_at(code, at, slot);
  }

  static bool is_extern(const BtfType& type) {
    return (type.kind == BtfKind::Variable || type.kind == BtfKind::Function) && type.linkage == BTF_VAR_GLOBAL_EXTERN;
  }

  [[nodiscard]] bool is_unused_extern(const BtfType& type) const {
    return is_extern(type) && !extern_symbols_.contains(type.name);
  }

  /// Gives a data section the size and the offsets that libbpf would look up in the file, and drops a section that
  /// describes only the file.
  void adapt_section(BtfEditor& types, const BtfType& type) const {
    using Variable = BtfEditor::Variable;
    const Btf& btf = object_.btf();
    const ElfImage& image = object_.image();
    std::vector<Variable> variables = types.variables(btf.id_of(type));
    std::erase_if(variables, [&](const Variable& each) { return is_unused_extern(btf.type(each.type)); });
    std::uint32_t size = type.size;
    if (const auto section = image.find_section(type.name); section && is_data_section(type.name)) {
      size = size_of(image.sections[*section]);
      for (Variable& variable : variables) {
        if (const ElfSymbol* symbol = image.find_symbol(*section, btf.type(variable.type).name))
          variable.offset = symbol->value;
      }
      // The kernel wants them in order, and none empty.
      std::erase_if(variables,
                    [&](const Variable& each) { return each.size == 0 || !lies_within(each.offset, each.size, size); });
      std::ranges::sort(variables, {}, &Variable::offset);
    } else if (type.name != ".ksyms" && type.name != ".kconfig") {
      variables.clear();
    }
    if (variables.empty()) return types.erase(btf.id_of(type));
    types.set_variables(btf.id_of(type), size, variables);
  }

  /// The new file has none of the object's data sections, and only some of its externs. Variables become static, so
  /// that libbpf does not look for their symbols.
  void add_types() {
    const Btf& btf = object_.btf();
    BtfEditor types(btf);
    for (const BtfType& type : btf.types()) {
      if (type.kind == BtfKind::DataSection) {
        adapt_section(types, type);
      } else if (is_unused_extern(type.kind == BtfKind::DeclTag ? btf.type(type.target) : type)) {
        types.erase(btf.id_of(type));
      } else if (type.kind == BtfKind::Variable && !is_extern(type)) {
        types.make_static(btf.id_of(type));
      }
    }
    if (!object_.ext().header.empty()) {
      ElfSection section{.name = ".BTF.ext", .type = SHT_PROGBITS};
      write_btf_ext(moved_records(types), section);
      if (section.data.size() > object_.ext().header.size()) image_.sections.push_back(std::move(section));
    }
    image_.sections.push_back({.name = ".BTF", .type = SHT_PROGBITS, .data = types.bytes()});
  }

  BtfExt moved_records(BtfEditor& types) const {
    BtfExt ext{.header = object_.ext().header};
    std::optional<std::size_t> section;
    for (const Placement& placement : placements_) {
      if (std::exchange(section, placement.section) != placement.section) {
        const std::uint32_t name = types.add_string(image_.sections[placement.section].name);
        for (ExtTable& table : ext.tables) table.blocks.push_back({.section_name = name});
      }
      for (std::size_t table = 0; table < ext.tables.size(); ++table) {
        ext.tables[table].record_size = object_.ext().tables[table].record_size;
        for (ExtRecord& record : object_.ext_records(table, placement.function)) {
          record.offset += static_cast<std::uint32_t>(placement.offset);
          ext.tables[table].blocks.back().records.push_back(std::move(record));
        }
      }
    }
    add_core_kinds(ext.tables[BtfExt::kCore]);
    return ext;
  }

  /// Clang 9 knew only field offsets, and wrote no kind. libbpf insists on one.
  static void add_core_kinds(ExtTable& table) {
    constexpr std::size_t kWords = BtfExt::kCoreKind + 1;
    constexpr std::uint32_t kRecordSize = (kWords + 1) * sizeof(std::uint32_t);
    if (table.record_size >= kRecordSize) return;
    table.record_size = kRecordSize;
    for (ExtBlock& block : table.blocks) {
      for (ExtRecord& record : block.records) record.words.resize(kWords);
    }
  }

  Job& job_;
  const Object& object_;
  const std::map<std::size_t, Unit>& units_;
  ElfImage image_;
  std::vector<Placement> placements_;
  std::map<std::size_t, std::uint32_t> subprogram_symbols_;
  std::map<std::string, std::uint32_t> extern_symbols_;
  std::map<std::string, std::int32_t> kfuncs_;
  std::set<KernelNeed> needs_;
};

}  // namespace

void add_code(Job& job, const Object& object, const std::map<std::size_t, Unit>& units,
              const std::vector<std::size_t>& programs, const std::set<std::size_t>& subprograms) {
  JobElfBuilder(job, object, units).build(programs, subprograms);
}

}  // namespace bpftrim
