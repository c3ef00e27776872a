#include "fuse/sources.h"

#include <bpf/libbpf.h>
#include <fmt/core.h>

#include <algorithm>
#include <system_error>

#include "bpf/loader_shapes.h"
#include "proof/splice/tail_graph.h"
#include "support/hash.h"

namespace bpftrim {

NamedObject from_c(const std::string& source, const std::string& flags) {
  const std::string path = scratch_file(digest(source + flags).substr(0, 8));
  if (!std::filesystem::exists(path + ".o")) {
    write_file(path + ".c", "#include \"prelude.h\"\n__u64 trace;\n" + source);
    run(
        fmt::format("{0} -target bpf -O2 -g -mcpu=v3 -I '{1}/test/engine/fuse/fixtures' -idirafter /usr/include/{2} "
                    "{3} -c '{4}.c' -o '{4}.o'",
                    kClang, BPFTRIM_SOURCE_DIR, BPFTRIM_MULTIARCH, flags, path));
  }
  return {path + ".o", Object::parse(read_file(path + ".o"), path + ".o")};
}

Fusion chain_of(ChainHook hook, std::size_t count) {
  Fusion fusion{.kind = FusionKind::Chain, .hook = hook, .same = {"trace"}};
  for (std::size_t input = 0; input < count; ++input) fusion.members.push_back({input});
  return fusion;
}

std::string stages_source(int count, const std::string& extra) {
  std::string declarations;
  std::string slots;
  std::string programs;
  for (int i = 0; i < count; ++i) {
    declarations += fmt::format("XDP(p{});\n", i);
    if (i > 0) slots += fmt::format("[{0}] = p{0}, ", i);
    programs += fmt::format("XDP(p{0}) {{ STEP({0}); {1}; {2}; return {0}; }}\n", i, extra,
                            i + 1 < count ? fmt::format("CALL({})", i + 1) : "");
  }
  return fmt::format("{}JUMPS({}, {});\n{}", declarations, count, slots, programs);
}

bool has_fast_call_in(const Object& object, std::string_view function) {
  const Function& named = function_named(object, function);
  return has_fast_call(TypedCode(named.code, std::make_shared<Environment>(named.environment)));
}

int tail_calls_in(const Object& object, std::string_view function) {
  return static_cast<int>(std::ranges::count_if(function_named(object, function).code, is_tail_call));
}

LoadedObject load_with_libbpf(const Object& object) {
  const bpf_object_open_opts options{.sz = sizeof(bpf_object_open_opts), .object_name = "fused"};
  LoadedObject loaded(bpf_object__open_mem(object.bytes().data(), object.bytes().size(), &options), bpf_object__close);
  if (const int status = loaded ? bpf_object__load(loaded.get()) : 0; status != 0) {
    loaded.reset();
    errno = -status;
  }
  return loaded;
}

std::string libbpf_problem(const Object& object) {
  return load_with_libbpf(object) ? "" : std::generic_category().message(errno);
}

}  // namespace bpftrim
