#include "proof/seccomp/filter.h"

#include <fmt/core.h>
#include <linux/seccomp.h>

#include <algorithm>
#include <bit>
#include <cctype>
#include <cstring>

#include "support/error.h"
#include "support/input_limits.h"

namespace bpftrim {
namespace {

static_assert(sizeof(ClassicInsn) == sizeof(sock_filter) && std::endian::native == std::endian::little);

/// Seccomp takes less than a socket does: no remainder, and no narrow or indexed load.
bool is_allowed(std::uint16_t code) {
  if (code > 0xff) return false;
  const int op = BPF_OP(code);
  switch (BPF_CLASS(code)) {
    case BPF_ALU: return op == BPF_NEG ? BPF_SRC(code) == BPF_K : op <= BPF_XOR && op != BPF_MOD;
    case BPF_JMP: return op == BPF_JA ? BPF_SRC(code) == BPF_K : op <= BPF_JSET;
    case BPF_LD:
    case BPF_LDX: {
      const int mode = BPF_MODE(code);
      return code == kLoadField || (BPF_SIZE(code) == BPF_W && (mode == BPF_IMM || mode == BPF_MEM || mode == BPF_LEN));
    }
    case BPF_RET: return code == (BPF_RET | BPF_K) || code == (BPF_RET | BPF_A);
    case BPF_MISC: return code == (BPF_MISC | BPF_TAX) || code == (BPF_MISC | BPF_TXA);
    default: return code == BPF_ST || code == BPF_STX;
  }
}

std::optional<std::string> insn_problem(const ClassicInsn& insn, std::size_t following) {
  if (!is_allowed(insn.code)) return fmt::format("has the opcode {:#04x}, which seccomp does not allow", insn.code);
  if (insn.code == kLoadField && (insn.k >= sizeof(seccomp_data) || insn.k % 4 != 0))
    return fmt::format("loads from offset {}, which is not one of the 16 words of seccomp_data", insn.k);
  if (insn.code == (BPF_ALU | BPF_DIV | BPF_K) && insn.k == 0) return "divides by the constant 0";
  if ((insn.code == (BPF_ALU | BPF_LSH | BPF_K) || insn.code == (BPF_ALU | BPF_RSH | BPF_K)) && insn.k >= 32)
    return fmt::format("shifts by {} bits", insn.k);
  if ((insn.loads_memory() || insn.stores_memory()) && insn.k >= BPF_MEMWORDS)
    return fmt::format("uses M[{}], but scratch memory has 16 words", insn.k);
  if ((insn.is_goto() && insn.k >= following) || (insn.is_branch() && std::max(insn.jt, insn.jf) >= following))
    return "jumps past the end";
  return std::nullopt;
}

/// As in the kernel, a return counts as falling through here.
std::optional<std::size_t> first_unset_load(const Filter& filter) {
  std::vector<std::uint16_t> set(filter.size() + 1, 0xffff);
  set[0] = 0;
  for (std::size_t at = 0; at < filter.size(); ++at) {
    const ClassicInsn& insn = filter[at];
    if (insn.loads_memory() && (set[at] >> insn.k & 1) == 0) return at;
    const std::uint16_t after = set[at] | (insn.stores_memory() ? 1 << insn.k : 0);
    if (insn.is_branch()) {
      set[at + 1 + insn.jt] &= after;
      set[at + 1 + insn.jf] &= after;
    } else {
      set[at + 1 + (insn.is_goto() ? insn.k : 0)] &= after;
    }
  }
  return std::nullopt;
}

/// How many eBPF instructions the kernel makes of it.
std::size_t translated_length(const ClassicInsn& insn) {
  if (insn.divides_by_x()) return 5;
  if (insn.code == (BPF_RET | BPF_K)) return 2;
  if (!insn.is_branch()) return 1;
  const bool needs_register = BPF_SRC(insn.code) == BPF_K && insn.k >> 31 != 0;
  const bool falls_through = insn.jf == 0 || (insn.jt == 0 && BPF_OP(insn.code) != BPF_JSET);
  return (needs_register ? 1 : 0) + (falls_through ? 1 : 2);
}

bool is_elf(ByteView bytes) { return bytes.size() >= 4 && std::memcmp(bytes.data(), "\177ELF", 4) == 0; }

Filter whole_instructions(ByteView bytes) {
  Filter filter(bytes.size() / sizeof(ClassicInsn));
  std::copy_n(bytes.begin(), filter.size() * sizeof(ClassicInsn), reinterpret_cast<std::uint8_t*>(filter.data()));
  return filter;
}

/// What the file seems to be instead of a filter, if anything.
std::optional<std::string> other_format(ByteView bytes) {
  if (bytes.empty()) return "is empty, and the kernel takes no filter without instructions";
  if (is_elf(bytes)) return "is an ELF file; a seccomp filter is a raw array of sock_filter";
  if (std::ranges::all_of(bytes, [](std::uint8_t byte) { return byte >= ' ' || std::isspace(byte) != 0; }))
    return "is text; a seccomp filter is a raw array of sock_filter, as seccomp_export_bpf writes it";
  if (bytes.size() % sizeof(ClassicInsn) != 0)
    return fmt::format("has {} bytes, which is not a whole number of 8-byte instructions", bytes.size());
  const std::uint16_t last = whole_instructions(bytes.last(sizeof(ClassicInsn))).front().code;
  if (last == (BPF_RET | BPF_K) << 8 || last == (BPF_RET | BPF_A) << 8)
    return "is a filter for a big-endian machine, and only little-endian ones are read";
  return std::nullopt;
}

}  // namespace

std::optional<std::string> filter_problem(const Filter& filter) {
  if (filter.empty() || filter.size() > BPF_MAXINSNS)
    return fmt::format("it has {} instructions, not 1 to {}", filter.size(), BPF_MAXINSNS);
  for (std::size_t at = 0; at < filter.size(); ++at) {
    if (const auto problem = insn_problem(filter[at], filter.size() - at - 1))
      return fmt::format("instruction {} {}", at, *problem);
  }
  if (!filter.back().is_return()) return "its last instruction is not a return";
  if (const auto at = first_unset_load(filter))
    return fmt::format("instruction {} reads M[{}], which is not written on every path to it", *at, filter[*at].k);
  return std::nullopt;
}

bool fits_one_process(FilterChain chain) {
  constexpr std::size_t kLimit = 32768;
  constexpr std::size_t kPrologue = 3;
  constexpr std::size_t kPerEarlierFilter = 4;
  std::size_t total = 0;
  for (const Filter& filter : chain) {
    total += kPrologue + (total == 0 ? 0 : kPerEarlierFilter);
    for (const ClassicInsn& insn : filter) total += translated_length(insn);
  }
  return total <= kLimit;
}

Filter parse_filter(ByteView bytes, const std::string& name) {
  if (const auto format = other_format(bytes)) throw InputError(fmt::format("{}: {}", name, *format));
  Filter filter = whole_instructions(bytes);
  if (const auto problem = filter_problem(filter))
    throw InputError(fmt::format("{}: the kernel would refuse this filter: {}", name, *problem));
  return filter;
}

Bytes filter_bytes(const Filter& filter) {
  const auto* const first = reinterpret_cast<const std::uint8_t*>(filter.data());
  return {first, first + filter.size() * sizeof(ClassicInsn)};
}

bool is_filter_file(const std::filesystem::path& path) {
  const bool is_named_so = path.extension() == ".bpf";
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return false;  // A pipe can be read only once.
  const Bytes bytes = read_file(path, input_limit::kObjectFile);
  return !is_elf(bytes) && (is_named_so || !filter_problem(whole_instructions(bytes)));
}

std::vector<Filter> code_of(const std::vector<NamedFilter>& filters) {
  std::vector<Filter> code;
  code.reserve(filters.size());
  for (const NamedFilter& filter : filters) code.push_back(filter.code);
  return code;
}

}  // namespace bpftrim
