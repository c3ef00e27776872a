// Writes random C, and compiles it. The programs need not mean the same to every compiler, since only the compiled
// object is compared with anything. They must load, and depend on no address and no unset byte.

#include "elf/toolchain.h"
#include "random/source_file.h"

namespace bpftrim {
namespace {

constexpr std::array kTypes{"u8", "u16", "u32", "u64", "u32", "u64", "s8", "s16", "s32", "s64"};
constexpr std::array kConstants{"0",  "1",   "2",      "3",          "7",           "8",          "31",
                                "-1", "255", "0xffff", "0x7fffffff", "0x80000000U", "0xff00ff00", "0x100000001ULL"};
constexpr std::size_t kVariables = 4;

class SourceWriter {
 public:
  explicit SourceWriter(const ProgramRecipe& recipe) : recipe_(recipe), file_(recipe), maps_(random_) {}

  std::string text() {
    constexpr std::array kHookMacros{"XDP", "TC", "TRACING", "CGROUP_SKB", "CONNECT"};
    file_.features.note(file_.hook);
    std::string programs;
    for (stage_ = 0; stage_ < (recipe_.has_stages ? kStages : 1); ++stage_)
      programs += fill("SEC(HOOK) int p{}(Context* ctx) {{\n{}}}\n", {std::to_string(stage_), program_body()});
    return fill("#define FOR_{}\n#include \"prelude.h\"\n{}{}{}",
                {kHookMacros.at(static_cast<std::size_t>(file_.hook)), recipe_.has_stages ? "JUMPS(Context);\n" : "",
                 file_.functions, programs});
  }

  [[nodiscard]] const RandomFeatures& features() const { return file_.features; }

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

  std::string number(std::size_t bound) { return file_.number(bound); }
  std::string variable() { return "v" + number(kVariables); }

  StatementSite site(const Scope& scope) {
    const auto subject = [&]() -> std::string {
      if (random_.one_in(16)) return "setting";
      return random_.one_in(3) ? variable() : memory(scope, false);
    };
    return {variable(), {subject(), subject()}, scope.has_packet};
  }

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

  /// A verifier that does not find the end of the loop soon refuses the index, and not only after a million steps.
  std::string loop(Scope scope) {
    scope.is_in_loop = true;
    return fill("_Pragma(\"nounroll\") for (u32 i = 0; i < {}; ++i) {{\n{} += rungs.u8s[60 + i];\n{}}}\n",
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
    const std::string value = file_.fresh("value");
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
    const std::string name = file_.fresh("either");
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

  /// The statements of a function that has the numbers `a` and `b`, and perhaps the pointer `given`.
  std::string function_body(bool has_pointer) {
    Scope inner{.depth = 1, .has_packet = false, .holds_value = true};
    if (has_pointer) inner.cells.push_back({"given"});
    return fill("{}{}v0 += {};\n",
                {variables({"a", "b", "a >> 8", "7"}), statements(inner, 1 + random_.below(2)), expression(inner)});
  }

  std::string callback() {
    const std::string name = file_.function_name();
    const bool walks_map = random_.one_in(2);
    file_.functions += fill("static long {}({}, Cell* given) {{\n{}\n{}given->u8s[3] += v0;\nreturn {};\n}}\n",
                            {name, walks_map ? "void* map, u32* key, Cell* value" : "u64 a",
                             walks_map ? "u64 a = value->u64s[0], b = *key;" : "u64 b = 1;", function_body(true),
                             random_.one_in(2) ? "0" : "v1 & 1"});
    // The order of a hash map's entries differs from one map to the next.
    return fill(walks_map ? "{} += for_each(&counters, {}, &local, 0);\n" : "{} += repeat(2, {}, &local, 0);\n",
                {variable(), name});
  }

  /// Of a static function or a global one. A struct of 16 bytes takes two registers.
  std::string call(const Scope& scope) {
    struct Signature {
      const char* head;
      const char* arguments;
    };
    constexpr std::array<Signature, 6> kSignatures{
        {{"NOINLINE int {}(u64 a, u32 b) {{", "{0}, {1}"},
         {"static NOINLINE u64 {}(u64 a, u32 b, Cell* given) {{", "{0}, {1}, {2}"},
         {"static NOINLINE u64 {}(Cell* given, u64 a, u32 b) {{", "{2}, {0}, {1}"},
         {"static NOINLINE u64 {}(Pair pair, Cell* given) {{ u64 a = pair.a, b = pair.b;", "(Pair){{{0}, {1}}}, {2}"},
         {"static NOINLINE u64 {}(Halves two, Cell* given) {{ u64 a = two.a, b = two.b;", "(Halves){{{0}, {1}}}, {2}"},
         {"static NOINLINE u64 {}(u32 b, Handle handle) {{ u64 a = handle.a; Cell* given = handle.cell;",
          "{1}, (Handle){{{0}, {2}}}"}}};
    const std::size_t kind = random_.below(kSignatures.size());
    if (kind >= 3) file_.features.note(RandomFeature::StructByValue);
    const std::string name = file_.function_name();
    file_.functions +=
        fill("{}\n{}return v0 ^ (a + b);\n}}\n", {fill(kSignatures.at(kind).head, {name}), function_body(kind != 0)});
    return fill("{} = {}({});\n",
                {variable(), name, fill(kSignatures.at(kind).arguments, {variable(), variable(), cell(scope, true)})});
  }

  std::string atomic() {
    constexpr std::array kFetching{"__sync_fetch_and_add({}, {})", "__sync_fetch_and_xor({}, {})",
                                   "__sync_lock_test_and_set({}, {})", "__sync_val_compare_and_swap({}, 3, {})"};
    const std::string target = random_.one_in(2) ? "&state.u64s[1]" : "&state.u32s[2]";
    // clang turns an addition of zero into an OR, which the oldest levels and kernels lack.
    if (recipe_.isa < 3 || !file_.features.try_note(RandomFeature::FetchingAtomic))
      return fill("__sync_fetch_and_add({}, {} | 1);\n", {target, variable()});
    return fill("{} = {};\n", {variable(), fill(random_.pick(kFetching), {target, variable()})});
  }

  std::string packet_statement(const Scope& scope) {
    switch (random_.below(scope.is_in_loop ? 3 : 6)) {
      case 0: return fill("__builtin_memcpy(packet + {}, packet + 3{}, {});\n", {number(20), number(9), number(7)});
      case 1: return fill("{1} = packet[{0}] << 8 | packet[{0} + 1];\n", {number(60), variable()});
      case 2:
        return fill("if ({}) return VERDICT({});\n", {condition(scope) + " && (" + variable() + " & 1)", number(4)});
      case 3:
        return fill(
            "{{\nu8* header = packet + ({} & 15) * 4;\nif (header + 12 > end) return VERDICT(2);\n{} += "
            "header[{}];\n}}\n",
            {variable(), variable(), number(12)});
      case 4: return fill("if (packet + 7{0} <= end) {1} ^= packet[6{0}];\n", {number(9), variable()});
      default: return scope.depth > 0 ? simple_statement(scope) : hook_statement(file_, site(scope));
    }
  }

  std::string simple_statement(const Scope& scope) {
    constexpr std::array kAssignments{"=", "+=", "^=", "|=", "-="};
    return fill("{} {} {};\n",
                {random_.one_in(3) ? memory(scope, true) : variable(), random_.pick(kAssignments), expression(scope)});
  }

  /// A key that is cleared, and of which a few fields are then set.
  std::string sparse_key() {
    return fill("{{\nCell key = {{}};\nkey.u8s[{}] = {};\nkey.u8s[{}] = {};\n{} += !lookup(&{}, &key);\n}}\n",
                {number(8), variable(), number(8), number(3), variable(), maps_.any(random_).name});
  }

  /// What inlining leaves: the same code on several sides, between statements of their own, and reads of one setting.
  std::string repeats(Scope scope) {
    ++scope.depth;
    const bool is_guarded = random_.one_in(3);
    const std::string shared =
        sparse_key() + lookup(scope) + (random_.one_in(2) ? "if (setting & 1) " + simple_statement(scope) : "");
    std::string text = fill("if (setting != 0 && setting != {}) {}", {variable(), simple_statement(scope)});
    for (std::size_t side = 0, sides = 2 + random_.below(2); side < sides; ++side) {
      const std::string own = is_guarded ? fill("if (setting) state.u32s[3] ^= {} + relay;\n", {number(99)})
                                         : shared + (random_.one_in(4) ? "" : simple_statement(scope));
      text +=
          fill("{}if ({}) {{\n{}{}}}\n", {side == 0 ? "" : "else ", condition(scope), simple_statement(scope), own});
    }
    return text;
  }

  std::string statement(const Scope& scope) {
    if (scope.depth >= 2) return simple_statement(scope);
    if (random_.one_in(recipe_.lookup_rarity)) return lookup(scope);
    if (!scope.is_in_loop && random_.below(20) < (recipe_.is_about_bounds ? 17U : 1U))
      return bounded_statement(file_, site(scope));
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

  /// What few programs may use, or few hooks have, is not left to the chances of `statement`.
  std::string special_statements(const Scope& scope) {
    std::string text;
    if (file_.hook != RandomHook::Xdp && random_.one_in(2)) text += hook_statement(file_, site(scope));
    for (std::size_t count = recipe_.is_about_calls ? 2 + random_.below(3) : 0; count > 0; --count)
      text += modelled_statement(file_, site(scope));
    if (file_.features.try_note(RandomFeature::Kfunc)) text += kfunc_statement(file_, site(scope));
    if (recipe_.is_about_bounds) return text;
    if (!recipe_.has_stages && random_.one_in(2)) text += repeats(scope);
    if (random_.one_in(2) && file_.features.try_note(RandomFeature::Callback)) text += callback();
    return random_.one_in(6) ? text + call(scope) : text;
  }

  std::string ending(const Scope& scope) {
    std::string text;
    for (std::size_t i = 0; i < kVariables; ++i)
      text += fmt::format("*(u{}*)(packet + {}) = v{};\n", 8 << random_.below(4), 30 + 8 * i, i);
    if (random_.one_in(2)) text += "state.u64s[0] += local.u64s[0] ^ local.u64s[1];\n";
    text += "PUBLISH();\n";
    if (file_.hook == RandomHook::CgroupSkb || file_.hook == RandomHook::Connect)
      return text + bounded_return(file_, site(scope));
    return text + (random_.one_in(2) ? "return 2;\n" : fmt::format("return {} & 3 ? 2 : 3;\n", variable()));
  }

  std::string program_body() {
    const Scope scope;
    const std::size_t count = recipe_.has_stages ? 1 + random_.below(2) : 2 + random_.below(4);
    const std::string start =
        variables({"*(u64*)(packet + 6)", "*(u32*)(packet + 14)", "*(u64*)(packet + 22)", "packet[12]"});
    return fill("u8 *packet, *end;\nPACKET();\n{}{}{}{}{}{}",
                {start, statements(scope, count / 2), special_statements(scope), statements(scope, count - count / 2),
                 tail_call(scope), ending(scope)});
  }

  ProgramRecipe recipe_;
  RandomFile file_;
  Random& random_ = file_.random;
  MapChoice maps_;
  int stage_ = 0;
};

}  // namespace

std::vector<RandomProgram> compiled_programs(const std::vector<ProgramRecipe>& recipes) {
  std::vector<std::string> sources;
  std::vector<RandomFeatures> features;
  std::string files;
  for (const ProgramRecipe& recipe : recipes) {
    const std::string name = fmt::format("{}.c", sources.size());
    SourceWriter writer(recipe);
    write_file(scratch_file(name), sources.emplace_back(writer.text()));
    features.push_back(writer.features());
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
    programs.push_back({recipes[programs.size()], Object::parse(read_file(scratch_file(name)), name), std::move(source),
                        features[programs.size()]});
  }
  return programs;
}

}  // namespace bpftrim
