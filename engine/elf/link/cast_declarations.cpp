// Gives an object what a compiler would have written for these lines of C:
//
//   extern void* bpf_rdonly_cast(const void* obj, unsigned int btf_id) __ksym __weak;
//   bpf_core_type_id_kernel(struct bpf_raw_tracepoint_args___bpftrim)
//   bpf_core_enum_value_exists(enum bpf_map_type___bpftrim, BPF_MAP_TYPE_ARENA)

#include "elf/link/cast_declarations.h"

#include <linux/bpf.h>

#include <algorithm>
#include <array>

#include "bpf/helpers.h"
#include "elf/btf/btf_editor.h"
#include "elf/environments.h"
#include "elf/file/license.h"
#include "elf/file/slot.h"

namespace bpftrim {
namespace {

constexpr const char* kKernelSymbols = ".ksyms";
/// An offset, a type, an access string and a kind.
constexpr std::uint32_t kCoreRecordSize = 4 * sizeof(std::uint32_t);
/// The header of `.BTF.ext` has a place for the CO-RE table from this size on.
constexpr std::size_t kHeaderWithCore = 32;

bool reads_kernel_memory(CodeView code) {
  return std::ranges::any_of(code,
                             [](const Insn& insn) { return helper_of(insn).model == Helper::Model::ReadsKernel; });
}

bool has_gpl_licence(const ElfImage& image) {
  constexpr auto kLicences = std::to_array<std::string_view>(
      {"GPL", "GPL v2", "GPL and additional rights", "Dual BSD/GPL", "Dual MIT/GPL", "Dual MPL/GPL"});
  return std::ranges::count(kLicences, license_of(image)) > 0;
}

bool can_declare_cast(const Object& object, std::size_t function) {
  const BtfExt& ext = object.ext();
  const std::uint32_t record_size = ext.tables[BtfExt::kCore].record_size;
  const auto is_something_else = [&](const ElfSymbol& symbol) {
    return symbol.name == kCastFunction &&
           (symbol.section != SHN_UNDEF || object.btf().declared_in(kKernelSymbols, kCastFunction) == nullptr);
  };
  return ext.complete && ext.header.size() >= kHeaderWithCore && (record_size == 0 || record_size == kCoreRecordSize) &&
         !object.ext_records(BtfExt::kFunctions, function).empty() && has_gpl_licence(object.image()) &&
         std::ranges::none_of(object.image().symbols, is_something_else) && !uses_arena(object);
}

class CastDeclarer {
 public:
  explicit CastDeclarer(const Object& object)
      : object_(object), image_(object.image()), ext_(object.ext()), editor_(object.btf()) {}

  void add(const Function& function, std::uint64_t slot, CastPart part) {
    ElfSection& section = image_.sections[function.section_index];
    const std::uint64_t offset = function.offset + slot * kSlotSize;
    if (part == CastPart::Call) {
      write_at(section.data, offset, RawSlot{.opcode = BPF_JMP | BPF_CALL, .regs = BPF_PSEUDO_CALL << 4, .imm = -1});
      const auto place = std::ranges::upper_bound(section.relocations, offset, {}, &ElfRelocation::offset);
      section.relocations.insert(place, {.offset = offset, .symbol = symbol(), .type = relocation_type::kCall});
      return;
    }
    const BtfId type = type_for(part);
    if (part == CastPart::Type) write_at(section.data, offset + RawSlot::kImmOffset, type);
    const std::uint32_t kind = part == CastPart::Type ? BPF_CORE_TYPE_ID_TARGET : BPF_CORE_ENUMVAL_EXISTS;
    add_record(function, {static_cast<std::uint32_t>(offset), {type, editor_.add_string("0"), kind}});
  }

  Bytes write() && {
    image_.sections[image_.find_section(".BTF").value()].data = editor_.bytes();
    write_btf_ext(ext_, image_.sections[image_.find_section(".BTF.ext").value()]);
    return write_elf(image_);
  }

 private:
  std::uint32_t symbol() {
    const auto found = std::ranges::find(image_.symbols, kCastFunction, &ElfSymbol::name);
    if (found != image_.symbols.end()) return found - image_.symbols.begin();
    const std::string name(kCastFunction);
    const BtfEditor::Variable entry{.type = editor_.add_extern_cast(name)};
    if (const BtfType* list = object_.btf().find(BtfKind::DataSection, kKernelSymbols)) {
      extend_data_section(image_, object_.btf(), editor_, *list, entry);
    } else {
      editor_.add_data_section(kKernelSymbols, entry);
    }
    image_.symbols.push_back({.name = name, .binding = STB_WEAK});
    return image_.symbols.size() - 1;
  }

  BtfId type_for(CastPart part) {
    const auto [entry, is_new] = types_.try_emplace(part);
    if (is_new) {
      entry->second = part == CastPart::Type
                          ? editor_.add_empty_struct(std::string(kCastStruct))
                          : editor_.add_enum(std::string(kCastTestEnum), std::string(kCastTestEnumerator), kArenaMap);
    }
    return entry->second;
  }

  void add_record(const Function& function, ExtRecord record) {
    const auto is_of_function = [&](const ExtBlock& block) {
      return object_.btf().string_at(block.section_name) == function.section;
    };
    const ExtBlock& functions = *std::ranges::find_if(ext_.tables[BtfExt::kFunctions].blocks, is_of_function);
    record.relocation = functions.records.at(0).relocation;
    ExtTable& table = ext_.tables[BtfExt::kCore];
    table.record_size = kCoreRecordSize;
    if (std::ranges::none_of(table.blocks, is_of_function)) table.blocks.push_back({functions.section_name});
    std::vector<ExtRecord>& records = std::ranges::find_if(table.blocks, is_of_function)->records;
    const auto place = std::ranges::upper_bound(records, record.offset, {}, &ExtRecord::offset);
    records.insert(place, std::move(record));
  }

  const Object& object_;
  ElfImage image_;
  BtfExt ext_;
  BtfEditor editor_;
  std::map<CastPart, BtfId> types_;
};

}  // namespace

void offer_cast(const Object& object, std::size_t function, Environment& environment) {
  if ((reads_kernel_memory(object.function(function).code) ||
       std::ranges::any_of(environment.references, reads_kernel_memory, &Reference::body)) &&
      can_declare_cast(object, function)) {
    add_cast_references(environment);
  }
}

Bytes with_cast_declarations(const Object& object, std::map<std::size_t, MixedCode> bodies) {
  std::vector<AddedUse> uses;
  for (auto& [function, body] : bodies) take_added_uses(function, body.code, uses);
  Bytes bytes = object.with_mixed_code(bodies);
  if (uses.empty()) return bytes;
  const Object changed = Object::parse(std::move(bytes), "the result");
  CastDeclarer declarer(changed);
  for (const AddedUse& use : uses) {
    declarer.add(successor_of(object.function(use.function), changed), use.slot,
                 static_cast<CastPart>(use.ref - kFirstAddedRef));
  }
  return std::move(declarer).write();
}

}  // namespace bpftrim
