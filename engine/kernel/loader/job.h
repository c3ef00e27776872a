#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kernel/kernel.h"

// What `adapt/` makes of an object, and `loader/` puts before a kernel. The loader is also built into the init program
// of the guests, so it uses nothing but libbpf, the standard library and these plain values.

namespace bpftrim {

/// An initializer: the map or program at `target` in the job goes under the key `key`.
struct Slot {
  std::uint32_t key = 0;
  std::uint32_t target = 0;
};

struct MapSpec {
  std::string name;
  std::uint32_t type = 0;
  std::uint32_t key_size = 0;
  std::uint32_t value_size = 0;
  std::uint32_t max_entries = 0;
  std::uint32_t flags = 0;
  std::uint64_t extra = 0;
  std::uint32_t btf_key = 0;
  std::uint32_t btf_value = 0;
  /// For a map of maps, one element: the pattern of its values.
  std::vector<MapSpec> inner;
  std::vector<Slot> slots;
  /// Whether this is a section of global variables. `initial` then holds its content, or nothing for zeros.
  bool is_section = false;
  Bytes initial;
  /// The verifier takes a section for constant only once it is frozen.
  bool is_frozen = false;
};

/// One way to load a program.
struct ProgramType {
  std::uint32_t type = 0;
  std::uint32_t attach_type = 0;
  std::uint32_t flags = 0;
  bool operator==(const ProgramType&) const = default;
};

struct ProgramSpec {
  /// To be tried in order. Never empty.
  std::vector<ProgramType> types;
  /// The function, hook or struct of the kernel that the verifier needs to know of, as the section names it.
  std::string target;
  /// For struct_ops, the member of `target`.
  std::string member;
};

/// Program n of a job is the one function of the section with this name followed by n.
constexpr std::string_view kProgramSectionPrefix = "bpftrim/";

struct Trial {
  std::vector<MapEntry> entries;
  std::vector<TestInput> inputs;
  /// Whether it is for `JobResult::timing` in place of `JobResult::run`.
  bool is_timed = false;
};

struct Job {
  /// Code, externs and BTF for libbpf to link. It defines no maps and no data: its instructions name those by their
  /// index in `maps`, with BPF_PSEUDO_MAP_IDX and BPF_PSEUDO_MAP_IDX_VALUE.
  Bytes elf;
  std::string license;
  std::vector<MapSpec> maps;
  std::vector<ProgramSpec> programs;
  /// If set, the first program is run. The others are then the targets of its tail calls.
  std::optional<Trial> trial;
  bool notes_walks = false;
};

/// What the verifier did with a linked program.
struct Walk {
  /// For each slot, whether it was walked.
  Bytes slots;
  /// The instruction at `key` refers to the function that starts at `target`.
  std::vector<Slot> calls;
};

struct JobResult {
  /// Why libbpf could not link the programs, if it could not. Any of them may be to blame, and nothing else is set.
  std::string link_problem;
  /// One for each program.
  std::vector<LoadResult> verdicts;
  /// The outcome of the trial, if all programs loaded.
  TestRun run;
  Timing timing;
  /// One for each program, empty unless the job asked for it and the program loaded.
  std::vector<Walk> walks;
};

/// Of two verdicts on one program, the one that the verifier got further with is likelier to be for the right setting.
inline bool gets_further(const LoadResult& a, const LoadResult& b) {
  return a.loaded != b.loaded ? a.loaded : a.verified_instructions > b.verified_instructions;
}

/// Does the job on the running kernel. Throws InputError for a trial that the kernel cannot take.
JobResult run_job(const Job& job);

}  // namespace bpftrim
