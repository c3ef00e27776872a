// Each reader may refuse its input with InputError, and do nothing else wrong. Where a format has a writer too, what
// was read must survive being written and read again.

#include "targets.h"

#include <fmt/core.h>
#include <linux/audit.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>

#include "driver/check/measure/base.h"
#include "driver/replay/replay.h"
#include "formats/config/config.h"
#include "formats/cost_file.h"
#include "formats/seccomp/policies.h"
#include "kernel/adapt/adapter.h"
#include "passes/seccomp/path_cost.h"
#include "passes/specialize/manifest.h"
#include "proof/seccomp/semantics.h"
#include "support/descriptor.h"
#include "support/error.h"
#include "workload/map_dump.h"
#include "workload/workload.h"

namespace bpftrim {
namespace {

std::string setting(const char* variable) {
  const char* value = std::getenv(variable);
  if (value == nullptr) throw std::logic_error(fmt::format("{} is not set; see test/fuzz/run.sh", variable));
  return value;
}

std::string_view as_text(ByteView bytes) { return {reinterpret_cast<const char*>(bytes.data()), bytes.size()}; }

/// The path of a file in memory that holds the bytes until the next call.
std::string as_file(ByteView bytes) {
  static const Descriptor file(::memfd_create("input", MFD_CLOEXEC));
  if (::ftruncate(file.get(), 0) != 0 || ::pwrite(file.get(), bytes.data(), bytes.size(), 0) != std::ssize(bytes))
    throw std::logic_error("cannot write the input");
  return fmt::format("/proc/self/fd/{}", file.get());
}

/// `holds` works on what the engine wrote itself, so it may not even refuse.
template <class Check>
void expect(std::string_view claim, Check holds) try {
  if (!holds()) throw std::logic_error(fmt::format("it is not true that {}", claim));
} catch (const InputError& error) {
  throw std::logic_error(fmt::format("it is not true that {}: {}", claim, error.what()));
}

/// The valid object that goes with this target's inputs.
const Input& companion() {
  static const Input input =
      read_inputs({fmt::format("{}/{}.o", setting("BPFTRIM_FUZZ_SEEDS"), setting("BPFTRIM_FUZZ_TARGET"))}).front();
  return input;
}

void write_back(const Object& object) {
  std::map<std::size_t, MixedCode> bodies;
  for (std::size_t index = 0; index < object.functions().size(); ++index) {
    const Function& function = object.functions()[index];
    if (!function.untouchable) bodies[index] = {function.code, std::vector(function.code.size(), index)};
  }
  expect("an object with its own code written anew has the same functions", [&] {
    const Object again = Object::parse(object.with_mixed_code(bodies), "written");
    return std::ranges::equal(object.functions(), again.functions(), {}, &Function::slots, &Function::slots) &&
           std::ranges::all_of(bodies, [&](const auto& body) {
             return object.functions()[body.first].fingerprint == again.functions()[body.first].fingerprint;
           });
  });
}

/// What `stats` does with an object, up to the kernel.
void measure_and_adapt(const Object& object) {
  const Input input = Input::of("input.o", "input.o", object);
  measure({input}, {}, {});
  global_names(object);
  Adapter adapter(object);
  std::vector<std::size_t> programs = input.programs();
  std::erase_if(programs, [&](std::size_t program) { return adapter.obstacle(program).has_value(); });
  if (!programs.empty()) adapter.load_job(programs, 0);
}

void fuzz_object(ByteView input) {
  const Object object = Object::parse({input.begin(), input.end()}, "input.o");
  write_back(object);
  measure_and_adapt(object);
}

/// The companion, with other bytes in one section.
Bytes with_section(std::string_view name, ByteView input) {
  ElfImage image = companion().object.image();
  ElfSection& section = image.sections[image.find_section(name).value()];
  section.data.assign(input.begin(), input.end());
  std::erase_if(section.relocations, [&](const ElfRelocation& entry) { return entry.offset >= input.size(); });
  return write_elf(image);
}

void fuzz_manifest(ByteView input) {
  const Object object = Object::parse(with_section(".rodata.bpftrim", input), "input.o");
  mismatched_map(object, {});
  armed(object);
}

void fuzz_rewrites(ByteView input) {
  const std::string text = RewriteFile::read(as_file(input)).text();
  expect("a rewrite file reads as it was written", [&] { return RewriteFile::parse(text, "written").text() == text; });
}

/// The checker reads steps too, and must stand any positions and claims.
void fuzz_steps(ByteView input) try {
  const Replayed result = replay({companion()}, RewriteFile::parse(as_text(input), "input"), 1).front();
  if (result.steps == 0) throw InputError("no step is for this object");
} catch (const UnprovedStep& refusal) {
  throw InputError(refusal.what());
} catch (const EnvironmentError& undecided) {
  throw InputError(undecided.what());
}

/// The first line names the map.
void fuzz_dump(ByteView input) {
  const std::string name(input.begin(), std::ranges::find(input, '\n'));
  const MapDefinition& map = companion().object.map_named(name);
  for (const MapEntry& entry : read_map_dump(as_file(input.subspan(name.size())), map, companion().object).entries) {
    const MapShape& shape = map.shape;
    expect("an entry fits its map",
           [&] { return entry.key.size() == shape.key_size && entry.value.size() == shape.value_size; });
  }
}

void fuzz_filter(ByteView input) {
  const Filter filter = parse_filter(input, "input.bpf");
  run_filter(filter, {});
  expect("a filter is written as it was read", [&] { return std::ranges::equal(filter_bytes(filter), input); });
}

void fuzz_frequencies(ByteView input) {
  call_mix({AUDIT_ARCH_X86_64}, parse_frequencies(as_text(input), "input", AUDIT_ARCH_X86_64));
}

void fuzz_costs(ByteView input) {
  const std::string text = to_json(parse_cost_profile(as_text(input), "input"));
  expect("a cost profile reads as it was written",
         [&] { return to_json(parse_cost_profile(text, "written")) == text; });
}

const std::map<std::string, void (*)(ByteView)> kTargets{
    {"object", fuzz_object},
    {"btf", [](ByteView input) { fuzz_object(with_section(".BTF", input)); }},
    {"btf-ext", [](ByteView input) { fuzz_object(with_section(".BTF.ext", input)); }},
    {"manifest", fuzz_manifest},
    {"rewrites", fuzz_rewrites},
    {"steps", fuzz_steps},
    {"config", [](ByteView input) { read_config(as_file(input)); }},
    {"dump", fuzz_dump},
    {"filter", fuzz_filter},
    {"profile", [](ByteView input) { compile_policies(read_policies({as_file(input)}), "", {}); }},
    {"frequencies", fuzz_frequencies},
    {"costs", fuzz_costs},
    {"report", [](ByteView input) { read_saved_report(as_file(input)); }},
    {"capture", [](ByteView input) { read_capture(as_file(input), 3); }},
};

}  // namespace

bool target_accepts(ByteView input) try {
  static const auto target = kTargets.at(setting("BPFTRIM_FUZZ_TARGET"));
  target(input);
  return true;
} catch (const InputError&) {
  return false;
}

}  // namespace bpftrim

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer looks for this name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  bpftrim::target_accepts({data, size});
  return 0;
}
