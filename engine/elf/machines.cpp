#include "elf/machines.h"

#include <sys/utsname.h>

#include <algorithm>
#include <array>

#include "support/scanner.h"

namespace bpftrim {
namespace {

constexpr Machine kArm{"armhf", "32-bit Arm", "armv", "arm", "uregs"};
constexpr Machine kRiscV{"riscv64", "RISC-V", "riscv", "riscv", "ra sp gp tp"};
constexpr Machine kPowerPc{"ppc64el", "PowerPC", "ppc", "powerpc", "gpr nip"};
constexpr Machine kS390{"s390x", "s390", "s390", "s390", "psw gprs"};
constexpr Machine kLoongArch{"loong64", "LoongArch", "loongarch", "loongarch", "regs csr_era"};
constexpr Machine kOtherMachine{"other", "another architecture"};
constexpr std::array kMachines{&kAmd64, &kArm64, &kArm, &kRiscV, &kPowerPc, &kS390, &kLoongArch};

bool describes_frame(const Btf& btf, const Machine& machine) {
  const std::vector<std::string_view> members = split(machine.registers, ' ');
  return std::ranges::any_of(btf.types(), [&](const BtfType& type) {
    const auto is_member = [&](std::string_view name) {
      return std::ranges::count(type.members, name, &BtfMember::name) > 0;
    };
    // arm64 has these members in a struct without a name, within `pt_regs`.
    const bool may_be_frame = type.name.empty() || type.name.find("regs") != std::string::npos;
    return type.kind == BtfKind::Struct && may_be_frame && std::ranges::all_of(members, is_member);
  });
}

}  // namespace

const Machine& host_machine() {
  utsname names{};
  ::uname(&names);
  const auto* const found = std::ranges::find_if(
      kMachines, [&](const Machine* each) { return std::string_view(names.machine).starts_with(each->uname); });
  return found == kMachines.end() ? kOtherMachine : **found;
}

const Machine* compiled_for(const Btf& types) {
  std::vector<const Machine*> described;
  std::ranges::copy_if(kMachines, std::back_inserter(described),
                       [&](const Machine* each) { return describes_frame(types, *each); });
  return described.size() == 1 ? described.front() : nullptr;
}

}  // namespace bpftrim
