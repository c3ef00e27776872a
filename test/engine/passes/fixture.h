#pragma once

#include <linux/bpf.h>

#include "bpf/assembly.h"
#include "formats/cost_file.h"
#include "passes/search.h"

namespace bpftrim {

// An XDP function with a map, a global and a CO-RE record to refer to, and all that it takes to search it.
struct Searched {
  explicit Searched(const Code& code, const SearchOptions& given = {.rules = {.isa = 3}})
      : options(with_costs(given)),
        history(Proved(std::make_shared<TypedCode>(code, std::make_shared<Environment>(environment()))), options) {}
  explicit Searched(std::string_view text, const SearchOptions& given = {.rules = {.isa = 3}})
      : Searched(parse_code(text, environment()), given) {}

  static Environment environment() {
    return {Hook::Xdp,
            false,
            {{RefKind::Map, "map", {BPF_MAP_TYPE_HASH, 4, 8}},
             {RefKind::Global, "global"},
             {RefKind::Core, "core"},
             {.kind = RefKind::Global, .name = "setting", .frozen_bytes = 8},
             {RefKind::Map, "jumps", {BPF_MAP_TYPE_PROG_ARRAY, 4, 4}}}};
  }

  static SearchOptions with_costs(SearchOptions given) {
    given.costs = default_cost_profile();
    return given;
  }

  std::string text() const { return to_text(history.view().code(), environment()); }

  SearchOptions options;
  FunctionHistory history;
  RewriteCache cache;
  SearchCounters counters;
  Worker worker{cache, counters, {}};
};

}  // namespace bpftrim
