// Writes random C, and compiles it. The programs need not mean the same to every compiler, since only the compiled
// object is compared with anything. They must load, and depend on no address and no unset byte.

#include <fmt/core.h>

#include "object/toolchain.h"
#include "random/programs.h"

namespace bpftrim {
namespace {

constexpr std::array kTypes{"u8", "u16", "u32", "u64", "u32", "u64", "s8", "s16", "s32", "s64"};
constexpr std::array kConstants{"0",  "1",   "2",      "3",          "7",           "8",          "31",
                                "-1", "255", "0xffff", "0x7fffffff", "0x80000000U", "0xff00ff00", "0x100000001ULL"};
constexpr std::size_t kVariables = 4;

class SourceWriter {
 public:
  explicit SourceWriter(const ProgramRecipe& recipe)
      : recipe_(recipe), random_(recipe.seed), maps_(random_), is_xdp_(recipe.needs_xdp || !random_.one_in(4)) {}

  std::string file() {
    const char* context = is_xdp_ ? "struct xdp_md" : "struct __sk_buff";
    std::string programs;
    for (stage_ = 0; stage_ < (recipe_.has_stages ? kStages : 1); ++stage_)
      programs += fill("SEC(\"{}\") int p{}({}* ctx) {{\n{}}}\n",
                       {is_xdp_ ? "xdp" : "tc", std::to_string(stage_), context, program_body()});
    return "#include \"prelude.h\"\n" + (recipe_.has_stages ? fmt::format("JUMPS({});\n", context) : "") + functions_ +
           programs;
  }

 private:
  struct Pointer {
    std::string name;
    bool is_writable = true;
  };

  /// What the statements at some place may use.
  struct Scope {
    std::vector<Pointer> cells{{"(&local)"}, {"(&state)"}};
    int depth = 0;
    bool has_packet = true;
    /// A replaced value of a hash map is soon reused, so no pointer to one is held across an update.
    bool holds_value = false;
    bool is_in_loop = false;
  };

  /// Parts in braces are evaluated in order, so a seed gives one program with every compiler.
  static std::string fill(std::string_view pattern, std::array<std::string, 6> parts) {
    return fmt::format(fmt::runtime(pattern), parts[0], parts[1], parts[2], parts[3], parts[4], parts[5]);
  }

  std::string number(std::size_t bound) { return std::to_string(random_.below(bound)); }
  std::string variable() { return "v" + number(kVariables); }
  std::string fresh(const char* stem) { return stem + std::to_string(names_++); }

  std::string cell(const Scope& scope, bool writes) {
    for (;;) {
      const Pointer& pointer = random_.one_in(2) ? scope.cells.back() : random_.pick(scope.cells);
      if (pointer.is_writable || !writes) return pointer.name;
    }
  }

  std::string memory(const Scope& scope, bool writes) {
    const std::size_t size = 1U << random_.below(4);
    const std::string bits = std::to_string(8 * size);
    if (scope.has_packet && random_.one_in(3)) return fill("((u{}*)(packet + 6))[{}]", {bits, number(56 / size)});
    const std::string index = random_.one_in(6) ? fmt::format("{} & {}", variable(), 16 / size - 1) : number(16 / size);
    return fill("{}->u{}s[{}]", {cell(scope, writes), bits, index});
  }

  std::string expression(const Scope& scope, int depth = 0) {
    constexpr std::array kOperators{"+", "-", "&", "|", "^", "+", "&"};
    constexpr std::array kRare{"({} * 33)", "((u32){} % 10)", "((u32){} / ((u8){} | 1U))", "({} * {})"};
    constexpr std::array kSigned{"((s32){} / 3)", "((s64){} % ((s8){} | 1))"};
    const auto part = [&] { return expression(scope, depth + 1); };
    switch (random_.below(depth >= 2 ? 6 : 15)) {
      case 0:
      case 1:
      case 2: return variable();
      case 3: return random_.one_in(6) ? "setting" : random_.pick(kConstants);
      case 4:
      case 5: return memory(scope, false);
      case 6: return fill("({}){}", {random_.pick(kTypes), part()});
      case 7: return fill("((u32){} {} {})", {part(), random_.one_in(2) ? "<<" : ">>", number(32)});
      case 8: return fill("(({}64){} >> ({} & 63))", {random_.one_in(2) ? "u" : "s", part(), part()});
      case 9: return fill("__builtin_bswap{}({})", {std::to_string(16 << random_.below(3)), part()});
      case 10: return fill("({} ? {} : {})", {condition(scope, 2), part(), part()});
      case 11:
        return fill(recipe_.isa == 4 && random_.one_in(3) ? random_.pick(kSigned) : random_.pick(kRare),
                    {part(), part()});
      default: return fill("({} {} {})", {part(), random_.pick(kOperators), part()});
    }
  }

  std::string condition(const Scope& scope, int depth = 1) {
    constexpr std::array kComparisons{"==", "!=", "<", "<=", ">", ">=", "&"};
    if (depth < 2 && random_.one_in(4))
      return fill("({} {} {})", {condition(scope, 2), random_.one_in(2) ? "&&" : "||", condition(scope, 2)});
    if (scope.has_packet && random_.one_in(5)) return fill("(packet[1{}] > {})", {number(3), number(3)});
    const std::string subject = random_.one_in(2) ? variable() : memory(scope, false);
    return fill("({} {} {})", {subject, random_.pick(kComparisons), expression(scope, 2)});
  }

  std::string block(Scope scope) {
    ++scope.depth;
    return "{\n" + statements(scope, 1 + random_.below(2)) + "}\n";
  }

  std::string switch_statement(const Scope& scope) {
    std::string text = fmt::format("switch ({} & 7) {{\n", variable());
    const std::string target = variable();
    for (int value = 0; value < 8; value += 1 + static_cast<int>(random_.below(3))) {
      text += fill("case {}: {} = {}; {}\n",
                   {std::to_string(value), target, expression(scope, 2), random_.one_in(4) ? "" : "break;"});
    }
    return text + "}\n";
  }

  std::string loop(Scope scope) {
    scope.is_in_loop = true;
    return fill("_Pragma(\"nounroll\") for (u32 i = 0; i < {}; ++i) {{\n{} += i;\n{}}}\n",
                {random_.one_in(2) ? "3" : "(" + variable() + " & 3)", variable(), block(scope)});
  }

  std::string key_for(const RandomMap& map, const Scope& scope) {
    const std::string bits = random_.one_in(6) ? random_.pick(kConstants) : expression(scope, 2);
    const std::string key = fmt::format("u{} key = ((u64){} * {} & {:#x})", 8 * map.key_size, bits,
                                        map.key_size == 8 ? "0x100000001" : "1", map.key_bits);
    if (map.kind != RandomMap::Kind::Trie) return key + ";\n";
    return key + (random_.one_in(4) ? " | " + number(35) : " | 32") + ";\n";
  }

  std::string lookup(Scope scope) {
    const RandomMap& map = maps_.any(random_);
    const std::string value = fresh("value");
    const std::string call = fmt::format("{}Cell* {} = lookup(&{}, &key);\n", key_for(map, scope), value, map.name);
    const std::string missed = random_.one_in(2) ? "" : "else " + simple_statement(scope);
    scope.cells.push_back({value, maps_.may_write(map) && random_.one_in(2)});
    scope.holds_value = true;
    const std::string bits = std::to_string(8 << random_.below(4));
    return fill("{{\n{0}if ({1}) {{\n{2} += {1}->u{3}s[1];\n{4}}} {5}}}\n",
                {call, value, variable(), bits, block(scope), missed});
  }

  std::string update(const Scope& scope) {
    const RandomMap& map = maps_.any(random_);
    if (!maps_.may_write(map) || (scope.holds_value && map.kind != RandomMap::Kind::Array)) return lookup(scope);
    return fill(
        random_.one_in(4) ? "{{\n{}{} += erase(&{}, &key);\n}}\n" : "{{\n{}{} += update(&{}, &key, &local, {});\n}}\n",
        {key_for(map, scope), variable(), map.name, number(3)});
  }

  /// A pointer that is one of two, which only a run knows.
  std::string alias(Scope scope) {
    const std::string name = fresh("either");
    const std::string other = scope.has_packet && random_.one_in(2) ? "(Cell*)(packet + 14)" : cell(scope, true);
    const std::string choice = fill("Cell* {} = {} ? {} : {};\n", {name, condition(scope), cell(scope, true), other});
    const Scope outer = scope;
    scope.cells.push_back({name});
    return fill("{{\n{}{}->u32s[1] += {};\n{} ^= {};\n{}}}\n",
                {choice, name, variable(), variable(), memory(outer, false), block(scope)});
  }

  std::string variables(const std::array<std::string, kVariables>& values) {
    std::string text;
    for (std::size_t i = 0; i < kVariables; ++i)
      text += fmt::format("{} v{} = {};\n", random_.pick(kTypes), i, values[i]);
    return text + "Cell local = {.u32s = {v0, 0, 1, v1}};\n";
  }

  /// Of a static function, a global one, or a callback.
  std::string call(const Scope& scope) {
    const std::string name = fmt::format("{}_{:x}", fresh("function"), recipe_.seed);
    Scope inner{.depth = 1, .has_packet = false, .holds_value = true};
    const std::size_t kind = random_.below(5);
    if (kind != 0) inner.cells.push_back({"given"});
    const std::string start = variables({"a", kind == 1 ? "1" : "b", "a >> 8", "7"});
    const std::string body = start + statements(inner, 1 + random_.below(2));
    if (kind == 0) {
      functions_ += fill("NOINLINE int {}(u64 a, u32 b) {{\n{}return (v0 + {}) ^ (a + b);\n}}\n",
                         {name, body, expression(inner)});
      return fill("{} = {}({}, {});\n", {variable(), name, variable(), variable()});
    }
    if (kind == 1) {
      functions_ +=
          fill("static long {}(u64 a, Cell* given) {{\n{}given->u8s[3] += v0;\nreturn 0;\n}}\n", {name, body});
      return fmt::format("repeat(2, {}, &local, 0);\n", name);
    }
    functions_ += fill("static NOINLINE u64 {}(u64 a, u32 b, Cell* given) {{\n{}return v0 + {};\n}}\n",
                       {name, body, expression(inner)});
    return fill("{} = {}({}, {}, {});\n", {variable(), name, variable(), variable(), cell(scope, true)});
  }

  std::string atomic() {
    constexpr std::array kFetching{"__sync_fetch_and_add({}, {})", "__sync_fetch_and_xor({}, {})",
                                   "__sync_lock_test_and_set({}, {})", "__sync_val_compare_and_swap({}, 3, {})"};
    const std::string target = random_.one_in(2) ? "&state.u64s[1]" : "&state.u32s[2]";
    // clang turns an addition of zero into an OR, which these levels lack.
    if (recipe_.isa < 3) return fill("__sync_fetch_and_add({}, {} | 1);\n", {target, variable()});
    return fill("{} = {};\n", {variable(), fill(random_.pick(kFetching), {target, variable()})});
  }

  std::string packet_statement(const Scope& scope) {
    switch (random_.below(scope.is_in_loop ? 3 : 6)) {
      case 0: return fill("__builtin_memcpy(packet + {}, packet + 3{}, {});\n", {number(20), number(9), number(7)});
      case 1: return fill("{1} = packet[{0}] << 8 | packet[{0} + 1];\n", {number(60), variable()});
      case 2: return fill("if ({}) return {};\n", {condition(scope) + " && (" + variable() + " & 1)", number(4)});
      case 3:
        return fill(
            "{{\nu8* header = packet + ({} & 15) * 4;\nif (header + 12 > end) return 2;\n{} += header[{}];\n}}\n",
            {variable(), variable(), number(12)});
      case 4: return fill("if (packet + 7{0} <= end) {1} ^= packet[6{0}];\n", {number(9), variable()});
      default:
        if (scope.depth > 0) return simple_statement(scope);
        if (is_xdp_) return "adjust_tail(ctx, -2);\nadjust_tail(ctx, 3);\nPACKET();\n";
        return fill("ctx->cb[1] = {};\nstore_bytes(ctx, 20, &local, 6, 0);\n{} += ctx->cb[{}] + ctx->len;\nPACKET();\n",
                    {variable(), variable(), number(2)});
    }
  }

  std::string simple_statement(const Scope& scope) {
    constexpr std::array kAssignments{"=", "+=", "^=", "|=", "-="};
    return fill("{} {} {};\n",
                {random_.one_in(3) ? memory(scope, true) : variable(), random_.pick(kAssignments), expression(scope)});
  }

  std::string statement(const Scope& scope) {
    if (scope.depth >= 2) return simple_statement(scope);
    if (random_.one_in(recipe_.lookup_rarity)) return lookup(scope);
    switch (random_.below(16)) {
      case 0: return fill("if ({}) {}", {condition(scope), block(scope)});
      case 1: return fill("if ({}) {} else {}", {condition(scope), block(scope), block(scope)});
      case 2: return switch_statement(scope);
      case 3: return scope.depth == 0 ? loop(scope) : atomic();
      case 4: return lookup(scope);
      case 5: return update(scope);
      case 6: return alias(scope);
      case 7: return scope.depth == 0 ? call(scope) : simple_statement(scope);
      case 8:
      case 9:
      case 10: return scope.has_packet ? packet_statement(scope) : atomic();
      default: return simple_statement(scope);
    }
  }

  std::string statements(const Scope& scope, std::size_t count) {
    std::string text;
    while (count-- > 0) text += statement(scope);
    return text;
  }

  /// The last stage may call an earlier one, until the kernel's limit ends that.
  std::string tail_call(const Scope& scope) {
    if (!recipe_.has_stages || (stage_ == 2 && !random_.one_in(4))) return "";
    return fill("state.u8s[5] += {};\nif ({}) tail_call(ctx, &jumps, {});\nPACKET();\n",
                {variable(), random_.one_in(2) ? "1" : condition(scope),
                 stage_ == 0 && random_.one_in(2) ? variable() + " & 3" : std::to_string(stage_ % 2)});
  }

  std::string program_body() {
    const Scope scope;
    std::string text = "u8 *packet, *end;\nPACKET();\n";
    text += variables({"*(u64*)(packet + 6)", "*(u32*)(packet + 14)", "*(u64*)(packet + 22)", "packet[12]"});
    text += statements(scope, recipe_.has_stages ? 1 + random_.below(2) : 2 + random_.below(4));
    text += tail_call(scope);
    for (std::size_t i = 0; i < kVariables; ++i)
      text += fmt::format("*(u{}*)(packet + {}) = v{};\n", 8 << random_.below(4), 30 + 8 * i, i);
    if (random_.one_in(2)) text += "state.u64s[0] += local.u64s[0] ^ local.u64s[1];\n";
    return text + (random_.one_in(2) ? "return 2;\n" : fmt::format("return {} & 3 ? 2 : 3;\n", variable()));
  }

  ProgramRecipe recipe_;
  Random random_;
  MapChoice maps_;
  bool is_xdp_;
  int stage_ = 0;
  int names_ = 0;
  std::string functions_;
};

}  // namespace

std::vector<RandomProgram> compiled_programs(const std::vector<ProgramRecipe>& recipes) {
  std::vector<std::string> sources;
  std::string files;
  for (const ProgramRecipe& recipe : recipes) {
    const std::string name = fmt::format("{}.c", sources.size());
    write_file(scratch_file(name), sources.emplace_back(SourceWriter(recipe).file()));
    files += ' ' + name;
  }
  try {
    // The driver would start a process for each file, which takes longer than compiling it.
    run(
        fmt::format("cd '{}' && {} -cc1 -triple bpfel -target-cpu v{} -O2 -fwrapv -relaxed-aliasing -w -emit-obj "
                    "-debug-info-kind=limited -mllvm -replexitval=never -I '{}/test/engine/random/fixtures'{}",
                    scratch_file("").string(), kClang, recipes.front().isa, BPFTRIM_SOURCE_DIR, files));
  } catch (const std::runtime_error& error) {
    // Rarely, clang turns a program into arithmetic that it cannot emit for BPF. Others take their place.
    if (std::string_view(error.what()).find("is not supported") == std::string_view::npos) throw;
    std::vector<ProgramRecipe> others = recipes;
    for (ProgramRecipe& recipe : others) ++recipe.seed;
    return compiled_programs(others);
  }
  std::vector<RandomProgram> programs;
  for (std::string& source : sources) {
    const std::string name = fmt::format("{}.o", programs.size());
    programs.push_back(
        {recipes[programs.size()], Object::parse(read_file(scratch_file(name)), name), std::move(source)});
  }
  return programs;
}

}  // namespace bpftrim
