// The places where a verifier insists on knowing a number. Each access ends at the last byte that is allowed, so a
// bound that is looser by one is refused.

#include "random/narrow_number.h"

namespace bpftrim {
namespace {

constexpr unsigned hook_bit(RandomHook hook) { return 1U << static_cast<unsigned>(hook); }

constexpr unsigned kEveryHook = ~0U;
constexpr unsigned kTracingHook = hook_bit(RandomHook::Tracing);
constexpr unsigned kPacketHooks = hook_bit(RandomHook::Xdp) | hook_bit(RandomHook::Tc);
constexpr unsigned kSkbHooks = hook_bit(RandomHook::Tc) | hook_bit(RandomHook::CgroupSkb);

struct NumberUse {
  RandomFeature feature;
  /// The number must be below this. For a constant argument, it is that constant.
  std::uint64_t limit;
  /// {0} is the number, {1} the room that its bound leaves below the limit, {2} the target, and {3} the label to skip
  /// to.
  const char* pattern;
  unsigned hooks = kEveryHook;
  bool needs_context = false;
};

const std::vector<NumberUse>& number_uses() {
  using enum RandomFeature;
  static const std::vector<NumberUse> uses{
      {BoundedIndex, 64, "{2} += rungs.u8s[{1} + {0}];"},
      {BoundedIndex, 64, "rungs.u8s[{0} + {1}] += {2} | 1;"},
      {BoundedIndex, 16, "{2} ^= rungs.u32s[{1} + {0}];"},
      {BoundedIndex, 64, "{2} += rung_at({0} + {1});"},
      {BoundedIndex, 16, "{2} += local.u8s[{1} + {0}];"},
      {BoundedIndex, 8, "Cell* found = lookup(&table, &(u32){{2}}); if (found) {2} += found->u16s[{1} + {0}];"},
      {BoundedIndex, 4, "_Pragma(\"nounroll\") for (u64 i = 0; i < {0}; ++i) {2} += rungs.u8s[61 + {1} + i];"},
      {BoundedIndex, 64, "u8* at = packet + {0}; KEEP(at); if (at + 4 > end) goto {3}; {2} += at[3];", kPacketHooks,
       true},
      {BoundedSize, 16, "{2} += csum_diff(0, 0, (void*)&rungs.u32s[1 + {1}], {0} * 4, 1);", kPacketHooks},
      {BoundedSize, 4, "{2} += csum_diff(&local.u32s[{1}], {0} * 4 + 4, 0, 0, 0);", kPacketHooks},
      {BoundedSize, 16, "load_bytes(ctx, 2, &local.u8s[{1}], {0} + 1); {2} += local.u64s[1];", kSkbHooks, true},
      {BoundedSize, 32, "load_bytes(ctx, 1, (void*)&rungs.u8s[32 + {1}], {0} + 1);", kSkbHooks, true},
      {BoundedSize, 16, "read_kernel(&local.u8s[1 + {1}], {0}, record); {2} += local.u64s[1];", kTracingHook},
      {BoundedSize, 64, "read_kernel((void*)&rungs.u8s[{1}], {0} + 1, record);", kTracingHook},
      {BoundedSize, 16, "{2} += read_string(&local.u8s[1 + {1}], {0}, record + 3);", kTracingHook},
      {BoundedSize, 16, "output(&events, &local.u8s[1 + {1}], {0}, NO_WAKEUP);", ~kPacketHooks},
      {ConstantArgument, 0, "{2} += csum_diff(0, 0, &local, 8, 0);", kPacketHooks},
      {ConstantArgument, 8, "{2} += csum_diff(&local, 8, 0, 0, 8);", kPacketHooks},
      {ConstantArgument, 0, "{2} += netns_cookie(0);", hook_bit(RandomHook::Connect)},
      {ConstantArgument, 0, "{2} += netns_cookie(0) >> 3;", hook_bit(RandomHook::Connect)},
      {ConstantArgument, 8, "u64* entry = reserve(&events, 8, 0); if (entry) *entry = {2}, submit(entry, NO_WAKEUP);",
       ~kPacketHooks},
      {ConstantArgument, 63, "{2} += rung_at(63);"},
      {ConstantArgument, 0, "u64 slot = 0; {2} += rungs.u8s[63 + fetch(&slot)];"}};
  return uses;
}

const NumberUse& any_use(RandomFile& file, const StatementSite& site) {
  for (;;) {
    const NumberUse& use = file.random.pick(number_uses());
    if ((use.hooks & hook_bit(file.hook)) != 0 && (site.has_context || !use.needs_context)) return use;
  }
}

/// The text of a number that is 0 or 1 and then returned, as far as the label to skip to.
std::string returned_number(RandomFile& file, const std::array<std::string, 2>& subjects) {
  file.features.note(RandomFeature::BoundedResult);
  const std::string skip = file.fresh("skip");
  NarrowNumber number(file, subjects, skip);
  const bool is_constant = file.random.one_in(4);
  if (is_constant) {
    number.settle(0);
  } else {
    number.bound(2);
  }
  return fill("{{\n{}return {};\n}}\n{}:\nreturn 1;\n", {number.text(), is_constant ? "0" : number.name(), skip});
}

/// A callback must return 0 or 1.
std::string bounded_callback(RandomFile& file, const StatementSite& site) {
  const std::string name = file.function_name();
  const std::string body = returned_number(file, {"given[0] + turn", "given[1]"});
  file.functions += fill("static long {}(u64 turn, u64* given) {{\n{}}}\n", {name, body});
  return fill("{} += repeat(3, {}, (u64[]){{{}, {}}}, 0);\n", {site.target, name, site.subjects[0], site.subjects[1]});
}

}  // namespace

std::string bounded_statement(RandomFile& file, const StatementSite& site) {
  if (site.has_context && file.random.one_in(4) && file.features.try_note(RandomFeature::Callback))
    return bounded_callback(file, site);
  const NumberUse& use = any_use(file, site);
  file.features.note(use.feature);
  const std::string skip = file.fresh("skip");
  const bool is_constant = use.feature == RandomFeature::ConstantArgument;
  const bool is_in_callee = !is_constant && site.has_context && file.random.one_in(5);
  NarrowNumber number(file, is_in_callee ? std::array<std::string, 2>{"a", "b"} : site.subjects, skip);
  std::uint64_t room = 0;
  if (is_constant) {
    number.settle(use.limit);
  } else {
    room = use.limit - 1 - number.bound(use.limit);
  }
  std::string text = number.text();
  if (is_in_callee) {
    const std::string name = file.function_name();
    file.functions += fill("static NOINLINE u64 {}(u64 a, u64 b) {{\n{{\n{}return {};\n}}\n{}:\nreturn 0;\n}}\n",
                           {name, text, number.name(), skip});
    text = fill("u64 {0} = {1}({2}, {3}); KEEP({0});\n", {number.name(), name, site.subjects[0], site.subjects[1]});
  }
  return fill("{{\n{}{}\n}}\n{}:;\n",
              {text, fill(use.pattern, {number.name(), std::to_string(room), site.target, skip}), skip});
}

std::string bounded_return(RandomFile& file, const StatementSite& site) { return returned_number(file, site.subjects); }

}  // namespace bpftrim
