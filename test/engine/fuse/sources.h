#pragma once

#include <gmock/gmock.h>

#include "elf/toolchain.h"
#include "kernel/kernel.h"
#include "passes/fuse/fuse.h"
#include "proof/checking.h"
#include "support/error.h"

struct bpf_object;

namespace bpftrim {

/// Compiles C that starts from `fixtures/prelude.h` and has a global `trace`. The file stays, under the result's name.
NamedObject from_c(const std::string& source, const std::string& flags = "");

/// A chain of one program from each of `count` inputs, which share `trace`.
Fusion chain_of(ChainHook hook, std::size_t count);

/// `count` XDP programs p0, p1 and so on, of which each calls the next.
std::string stages_source(int count, const std::string& extra = "");

int tail_calls_in(const Object& object, std::string_view function);
bool has_fast_call_in(const Object& object, std::string_view function);

using LoadedObject = std::unique_ptr<bpf_object, void (*)(bpf_object*)>;
/// Null, with the cause in errno, if plain libbpf cannot load the whole object.
LoadedObject load_with_libbpf(const Object& object);
/// Its complaint in that case, and else nothing.
std::string libbpf_problem(const Object& object);

inline auto is_refused_with(const std::string& text) {
  return testing::ThrowsMessage<InputError>(testing::HasSubstr(text));
}

class NeedsClang : public testing::Test {
 protected:
  void SetUp() override { REQUIRE_TOOL(kClang); }
};

/// Why a checker refuses, if it does.
inline std::optional<std::string> why_refused(const std::function<void()>& check) {
  try {
    check();
    return std::nullopt;
  } catch (const Refused& refusal) {
    return refusal.what();
  }
}

}  // namespace bpftrim
