#pragma once

#include <arpa/inet.h>
#include <fmt/core.h>

#include "driver/watch/live/calls.h"
#include "elf/file/byte_access.h"
#include "elf/toolchain.h"
#include "kernel/loader/syscalls.h"
#include "watch/fixtures/question.h"
#include "watch/rig/stage.h"

#define REQUIRE_STAGE() \
  REQUIRE_TOOL(kClang); \
  if (const auto problem = stage_problem()) GTEST_SKIP() << *problem

namespace bpftrim {

/// A file of `fixtures`, compiled.
inline std::filesystem::path watch_fixture(const std::string& name, const std::string& flags) {
  std::filesystem::path file = scratch_file(fmt::format("{}{}.o", name, std::hash<std::string>()(flags)));
  if (!std::filesystem::exists(file)) {
    write_file(file, compile(fmt::format("../../watch/fixtures/{}.c", name), kClang,
                             "-mcpu=v3 -idirafter /usr/include/" BPFTRIM_MULTIARCH " " + flags));
  }
  return file;
}

inline std::filesystem::path oracle_file(const std::string& flags = "") { return watch_fixture("oracle", flags); }

/// By a test run.
inline Question ask_oracle(int program, std::uint32_t key, std::uint32_t lesson = 0) {
  Bytes packet;
  append_value(packet, Question{.protocol = htons(QUESTION_PROTOCOL), .key = key, .lesson = lesson});
  return read_at<Question>(execute(Descriptor(::dup(program)), {packet}).output.packet, 0);
}

/// Without a word to any guard.
inline void store_unseen(int map, std::uint32_t key, std::uint32_t value) {
  succeeded(bpf_map_update_elem(map, &key, &value, BPF_ANY), "store an entry");
}

}  // namespace bpftrim
