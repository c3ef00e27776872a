#pragma once

#include <linux/filter.h>

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "support/files.h"

namespace bpftrim {

/// The kernel's `struct sock_filter`.
struct ClassicInsn {
  std::uint16_t code = 0;
  std::uint8_t jt = 0;
  std::uint8_t jf = 0;
  std::uint32_t k = 0;

  [[nodiscard]] bool is_return() const { return BPF_CLASS(code) == BPF_RET; }
  [[nodiscard]] bool is_goto() const { return code == (BPF_JMP | BPF_JA); }
  [[nodiscard]] bool is_branch() const { return BPF_CLASS(code) == BPF_JMP && !is_goto(); }
  [[nodiscard]] bool divides_by_x() const { return code == (BPF_ALU | BPF_DIV | BPF_X); }
  [[nodiscard]] bool loads_memory() const { return code == (BPF_LD | BPF_MEM) || code == (BPF_LDX | BPF_MEM); }
  [[nodiscard]] bool stores_memory() const { return code == BPF_ST || code == BPF_STX; }

  bool operator==(const ClassicInsn&) const = default;
};

using Filter = std::vector<ClassicInsn>;
/// Filters in the order in which they are installed.
using FilterChain = std::span<const Filter>;

struct NamedFilter {
  std::string name;
  Filter code;
};

constexpr std::uint16_t kLoadField = BPF_LD | BPF_W | BPF_ABS;

/// Why the kernel would refuse to install the filter. Everything else in this layer requires a filter with no problem.
std::optional<std::string> filter_problem(const Filter& filter);

/// Whether the kernel's limit on all the filters of a process leaves room for these.
bool fits_one_process(FilterChain chain);

/// Reads a little-endian `sock_filter` array. Throws InputError, with `name`, for what the kernel would refuse.
Filter parse_filter(ByteView bytes, const std::string& name);
Bytes filter_bytes(const Filter& filter);

/// Whether a file is meant as a filter and not as an object: it is no ELF file, and ends in .bpf or is a valid filter.
bool is_filter_file(const std::filesystem::path& path);

std::vector<Filter> code_of(const std::vector<NamedFilter>& filters);

}  // namespace bpftrim
