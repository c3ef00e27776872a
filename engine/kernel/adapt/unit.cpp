#include "kernel/adapt/unit.h"

#include <fmt/core.h>
#include <linux/bpf.h>

#include "elf/file/slot.h"
#include "kernel/adapt/adapter.h"
#include "kernel/loader/job.h"

namespace bpftrim {
namespace {

[[noreturn]] void refuse_instruction(const Function& function, std::uint64_t at, const std::string& cause) {
  throw Refusal(fmt::format("instruction {} of {} {}", at / kSlotSize, function.name, cause));
}

class UnitMaker {
 public:
  UnitMaker(const Object& object, std::size_t function) : object_(object), function_(object.function(function)) {}

  Unit make() && {
    const ElfSection& section = object_.image().sections[function_.section_index];
    const ByteView code = ByteView(section.data).subspan(function_.offset, function_.slots * kSlotSize);
    unit_.code.assign(code.begin(), code.end());
    std::map<std::uint64_t, const ElfRelocation*> relocations;
    for (const ElfRelocation& relocation : section.relocations) {
      const std::uint64_t at = relocation.offset - function_.offset;
      // The instruction tells what is meant. Early compilers left the type zero.
      if (at < code.size() && relocation.symbol != 0) relocations[at] = &relocation;
    }
    for (std::uint64_t at = 0; at < code.size(); at += slot_at(code, at).size()) {
      const RawSlot slot = slot_at(code, at);
      if (at + slot.size() > code.size()) refuse(at, "is cut short");
      if (const auto found = relocations.find(at); found != relocations.end()) {
        relocate(at, slot, *found->second);
      } else if (slot.calls(Callee::Function)) {
        link_function(at, slot, function_.section_index, relative_target(function_.offset + at, slot.imm));
      }
    }
    return std::move(unit_);
  }

 private:
  [[noreturn]] void refuse(std::uint64_t at, const std::string& cause) const {
    refuse_instruction(function_, at, cause);
  }

  void relocate(std::uint64_t at, RawSlot slot, const ElfRelocation& relocation) {
    const ElfSymbol& symbol = object_.image().symbols[relocation.symbol];
    if (!slot.is_call() && !slot.is_load_imm()) refuse(at, "has a relocation that no loader applies");
    if (symbol.section == SHN_UNDEF) return link_extern(at, slot, relocation.symbol);
    if (!symbol.in_section()) refuse(at, fmt::format("refers to {}, which is in no section", symbol.name));

    const ElfSection& section = object_.image().sections[symbol.section];
    const std::uint64_t base = symbol.value + relocation.addend;
    if (slot.is_call()) return link_function(at, slot, symbol.section, relative_target(base, slot.imm));
    const std::uint64_t offset = base + std::int64_t{slot.imm};
    if (section.is_code()) return link_function(at, slot, symbol.section, offset);
    if (const auto map = object_.map_at(symbol.section, offset)) return link_map(at, slot, BPF_PSEUDO_MAP_IDX, *map, 0);
    if (const auto map = map_of_section(object_, symbol.section))
      return link_map(at, slot, BPF_PSEUDO_MAP_IDX_VALUE, *map, offset);
    refuse(at, fmt::format("refers to section {}, at a place that is neither a map nor a variable", section.name));
  }

  /// Leaves the instruction as a compiler does for a global function.
  void link_function(std::uint64_t at, RawSlot slot, std::size_t section, std::uint64_t offset) {
    const auto target = object_.function_starting_at(section, offset);
    if (!target) refuse(at, "refers to a place that is not the start of a function");
    slot.imm = slot.is_call() ? -1 : 0;
    write_at(unit_.code, at, slot);
    unit_.functions.push_back({at, *target});
  }

  void link_map(std::uint64_t at, RawSlot slot, std::uint8_t kind, std::size_t map, std::uint64_t offset) {
    slot.regs = (slot.regs & 0x0f) | kind << 4;
    slot.imm = static_cast<std::int32_t>(map);
    write_at(unit_.code, at, slot);
    write_at(unit_.code, at + kSlotSize, RawSlot{.imm = static_cast<std::int32_t>(offset)});
    unit_.maps.insert(map);
  }

  /// An undefined address that is not the kernel's is a constant that the application patches by name. It stays zero.
  void link_extern(std::uint64_t at, RawSlot slot, std::size_t symbol) {
    if (is_kernel_extern(object_, object_.image().symbols[symbol].name)) {
      unit_.externs.push_back({at, symbol});
    } else if (slot.is_call()) {
      unit_.undefined_calls.push_back({at, symbol});
    }
  }

  const Object& object_;
  const Function& function_;
  Unit unit_;
};

}  // namespace

bool is_kernel_extern(const Object& object, const std::string& name) {
  return object.btf().declared_in(".ksyms", name) != nullptr || object.btf().declared_in(".kconfig", name) != nullptr;
}

Unit make_unit(const Object& object, std::size_t function) { return UnitMaker(object, function).make(); }

/// The stub is a helper that every program type has. To a verifier it clobbers r1 to r5 and returns any 64-bit number,
/// so each way that the real function can send its caller is walked. It takes the place of the call, so no instruction
/// moves, and the linked program holds the object's functions and no other.
Unit with_stubs(Unit unit, const Object& object, std::size_t function, const LoadSetup& setup) {
  for (const auto& [at, symbol] : unit.undefined_calls) {
    const std::string& name = object.image().symbols[symbol].name;
    if (!setup.has_stub_for(name))
      refuse_instruction(object.function(function), at,
                         fmt::format("calls {}, which the object does not define", name));
    write_at(unit.code, at, RawSlot{.opcode = BPF_JMP | BPF_CALL, .imm = BPF_FUNC_get_prandom_u32});
  }
  return unit;
}

}  // namespace bpftrim
