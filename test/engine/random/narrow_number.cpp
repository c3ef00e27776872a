// An example, in which KEEP stops the compiler from reasoning across a line:
//
//   u64 n = x & 7;  KEEP(n);      0 to 7
//   n = -n;         KEEP(n);      -7 to 0, which older verifiers do not derive
//   n += 7;         KEEP(n);      0 to 7
//   n &= 7;         KEEP(n);      does nothing, but `rungs[56 + n]` does not load there without it
//
// A mistake in the set of values cannot fail a test. It only makes the last mask or check a needed one.

#include "random/narrow_number.h"

#include <algorithm>
#include <bit>

namespace bpftrim {
namespace {

using Word = std::uint64_t;

constexpr std::size_t kMostValues = 2048;

struct NumberOperation {
  enum class Takes : std::uint8_t { Nothing, Small, Any, Count };

  /// {0} is the number and {1} the other operand.
  const char* pattern;
  Takes takes;
  Word (*apply)(Word, Word);
};

/// These keep the order of small numbers, and every verifier follows them. They stand first.
constexpr std::size_t kPlainOperations = 4;

const std::vector<NumberOperation>& number_operations() {
  using enum NumberOperation::Takes;
  static const std::vector<NumberOperation> operations{
      {"{0} + {1}", Small, [](Word n, Word k) { return n + k; }},
      {"{0} * {1}", Small, [](Word n, Word k) { return n * k; }},
      {"{0} << {1}", Count, [](Word n, Word k) { return n << k; }},
      {"{0} >> {1}", Count, [](Word n, Word k) { return n >> k; }},
      {"-{0}", Nothing, [](Word n, Word) { return -n; }},
      {"~{0}", Nothing, [](Word n, Word) { return ~n; }},
      {"{0} + {1}", Any, [](Word n, Word k) { return n + k; }},
      {"{1} - {0}", Any, [](Word n, Word k) { return k - n; }},
      {"{0} * {1}", Any, [](Word n, Word k) { return n * k; }},
      {"{0} | {1}", Any, [](Word n, Word k) { return n | k; }},
      {"{0} ^ {1}", Any, [](Word n, Word k) { return n ^ k; }},
      {"{0} & {1}", Any, [](Word n, Word k) { return n & k; }},
      {"{0} / {1}", Small, [](Word n, Word k) { return n / k; }},
      {"{0} % {1}", Small, [](Word n, Word k) { return n % k; }},
      {"(s32){0} >> {1}", Count, [](Word n, Word k) -> Word { return static_cast<std::int32_t>(n) >> k; }},
      {"(s64){0} >> {1}", Count, [](Word n, Word k) -> Word { return static_cast<std::int64_t>(n) >> k; }},
      {"(s8){0}", Nothing, [](Word n, Word) -> Word { return static_cast<std::int8_t>(n); }},
      {"(s32){0}", Nothing, [](Word n, Word) -> Word { return static_cast<std::int32_t>(n); }},
      {"(u16){0}", Nothing, [](Word n, Word) { return n & 0xffff; }},
      {"(u32){0}", Nothing, [](Word n, Word) { return n & 0xffffffff; }},
      {"__builtin_bswap16({0})", Nothing, [](Word n, Word) -> Word { return __builtin_bswap16(n); }}};
  return operations;
}

Word any_operand_for(NumberOperation::Takes takes, Random& random) {
  constexpr std::array<Word, 12> kEdges{1, 3, 8, 21, 0x80, 0xf0, 0xffff, 0x7ffffff8, 0xfffffff8, ~0ULL, ~6ULL, ~31ULL};
  if (takes == NumberOperation::Takes::Any) return random.pick(kEdges);
  return 1 + random.below(takes == NumberOperation::Takes::Count ? 4 : 12);
}

/// Ways to bring a number back as it was. {2} is a type that it fits in.
constexpr std::array kPlainCarriers{
    "{{ volatile u64 slot = {0}; {0} = slot; }}", "{0} = same({0});", "{{ u64 slot = {0}; {0} = fetch(&slot); }}",
    "{{ u64 slot; deposit(&slot, {0}); {0} = slot; }}", "KEEP({0}); state.u8s[7] += lookup(&table, &(u32){{1}}) != 0;"};
constexpr std::array kOtherCarriers{
    "{{ volatile {2} slot = {0}; {0} = slot; }}",
    "{{ volatile {2} slots[2] = {{1, {0}}}; {0} = slots[1]; }}",
    "{{ volatile u64 slot = {0}; {0} = *(volatile {2}*)&slot; }}",
    "{{ volatile u64 slot = 0; *(volatile {2}*)&slot = {0}; {0} = slot; }}",
    "{{ u64 slot = {0}; state.u8s[7] += lookup(&pairs, &slot) != 0; {0} = slot; }}",
    "{{ u64 slot = {0}; state.u8s[7] += lookup(&table, &slot) != 0; {0} = slot; }}",
    "{{ u64 slots[2] = {{{0}, 1}}; state.u8s[7] += lookup(&pairs, &slots[1]) != 0; {0} = slots[0]; }}",
    "{{ u64 slot = {0}; state.u8s[7] += look_up_pair(&slot); {0} = slot; }}",
    "{{ u64 slots[2] = {{{0}, 1}}; state.u8s[7] += fetch(&slots[1]); {0} = slots[0]; }}",
    "relay = {0}; {0} = relay;"};

std::string literal(Word value) { return fmt::format("{:#x}ULL", value); }

}  // namespace

NarrowNumber::NarrowNumber(RandomFile& file, std::string skip, bool is_plain)
    : file_(file), name_(file.fresh("n")), skip_(std::move(skip)), is_plain_(is_plain) {}

NarrowNumber::NarrowNumber(RandomFile& file, const std::array<std::string, 2>& subjects, std::string skip)
    : NarrowNumber(file, std::move(skip), file.random.one_in(5)) {
  start(subjects[0]);
  for (std::size_t steps = file_.random.below(4); steps > 0; --steps) {
    switch (file_.random.below(7)) {
      case 0: exclude_some(); break;
      case 1:
      case 2: carry(is_plain_); break;
      default: compute(subjects[1]); break;
    }
  }
}

void NarrowNumber::emit(std::string_view pattern, const std::string& first, const std::string& second) {
  text_ += fill(pattern, {name_, skip_, first, second}) + fill(" KEEP({});\n", {name_});
}

template <class Function>
void NarrowNumber::map_values(Function function) {
  std::set<Word> results;
  for (const Word value : values_) results.insert(function(value));
  values_ = std::move(results);
}

void NarrowNumber::add(Word addend) {
  if (addend == 0) return;
  emit("{0} += {2};", literal(addend));
  map_values([&](Word value) { return value + addend; });
}

void NarrowNumber::shift_right(int bits) {
  if (bits == 0) return;
  emit("{0} >>= {2};", std::to_string(bits));
  map_values([&](Word value) { return value >> bits; });
}

void NarrowNumber::start(const std::string& subject) {
  constexpr std::array<Word, 8> kMasks{1, 3, 7, 15, 31, 0x0a, 0x18, 0xff};
  Random& random = file_.random;
  if (random.one_in(10)) {
    values_ = {random.one_in(2) ? 0 : random.below(40)};
    return emit("u64 {0} = {2};", literal(*values_.begin()));
  }
  const std::size_t way = random.below(is_plain_ ? 4 : 8);
  if (way >= 2 && way < 6) return start_with_checks(subject);
  emit("u64 {0} = {2};", subject);
  if (way == 6) {
    const bool is_signed = random.one_in(2);
    emit("{0} = ({2}64){0} >> 61;", is_signed ? "s" : "u");
    for (Word value = 0; value < 8; ++value) values_.insert(is_signed ? value - 4 : value);
    return;
  }
  const Word mask = random.pick(kMasks);
  emit("{0} &= {2};", literal(mask));
  for (Word value = 0; value <= mask; ++value) values_.insert(value & mask);
}

/// The number is mostly in its range when the program runs, and yet unknown to any verifier.
void NarrowNumber::start_with_checks(const std::string& subject) {
  struct Start {
    const char* type;
    Word least;
  };
  constexpr std::array<Start, 12> kStarts{{{"u64", 0},
                                           {"u64", 5},
                                           {"u64", 0},
                                           {"u32", 0},
                                           {"s64", 0},
                                           {"s32", 0},
                                           {"s64", ~3ULL},
                                           {"s32", ~3ULL},
                                           {"u32", 0x7ffffffc},
                                           {"u64", 0x7ffffffc},
                                           {"u64", 0xfffffffc},
                                           {"u64", 0x7ffffffffffffffc}}};
  // {2} is the type of the comparison, and {3} the checks, which are made on `seen`.
  constexpr std::array kWays{"{{ {2} seen = {0}; {3} {0} = seen; }}",
                             "{{ {2} seen = {0}; {3} {0} = seen; }}",
                             "{{ {2} seen = {0}; KEEP(seen); {3} {0} = ({2}){0}; }}",
                             "{{ {2} seen = {0}; volatile {2} slot = seen; {3} {0} = slot; }}",
                             "{{ volatile {2} slot = {0}; {2} seen = slot; {3} {0} = slot; }}",
                             "{{ {2} seen = {0}; {0} += 3; KEEP({0}); {3} {0} = ({2})({0} - 3); }}"};
  Random& random = file_.random;
  const Start start = kStarts.at(random.below(is_plain_ ? 2 : kStarts.size()));
  const Word span = 1 + random.below(24);
  emit("relay = {2} + ((u64){3} & 15); u64 {0} = relay;", literal(start.least), subject);
  std::string checks = fill("if (seen < ({}){}) goto {}; KEEP(seen); ", {start.type, literal(start.least), skip_});
  const std::string most = fill("({}){}", {start.type, literal(start.least + span)});
  if (!is_plain_ && random.one_in(6)) {
    checks += fill("{0} limit = relay; if (seen > limit) goto {1}; KEEP(seen); KEEP(limit); if (limit > {2}) goto {1};",
                   {start.type, skip_, most});
  } else {
    checks += fill("if (seen > {}) goto {};", {most, skip_});
  }
  emit(is_plain_ ? kWays[0] : random.pick(kWays), start.type, checks);
  for (Word offset = 0; offset <= span; ++offset) values_.insert(start.least + offset);
}

/// One operation of 64 or 32 bits, with a constant or with a second number.
void NarrowNumber::compute(const std::string& subject) {
  using enum NumberOperation::Takes;
  Random& random = file_.random;
  const NumberOperation& operation =
      number_operations()[random.below(is_plain_ ? kPlainOperations : number_operations().size())];
  const bool is_half = !is_plain_ && random.one_in(3);
  const Word mask = is_half ? 0xffffffff : ~0ULL;

  std::set<Word> operands{any_operand_for(operation.takes, random)};
  std::string operand = literal(*operands.begin());
  if (!is_plain_ && (operation.takes == Any || operation.takes == Count) && random.one_in(2)) {
    NarrowNumber other(file_, skip_, operation.takes == Count);
    other.start(subject);
    if (operation.takes == Count) other.move_below(4);
    if (other.values_.size() * values_.size() <= kMostValues) {
      text_ += other.text_;
      operands = other.values_;
      operand = other.name_;
    }
  }
  if (is_half) {
    emit("{{ u32 half = {0}; KEEP_HALF(half); half = {2}; KEEP_HALF(half); {0} = half; }}",
         fill(operation.pattern, {"half", "(u32)" + operand}));
  } else {
    emit("{0} = {2};", fill(operation.pattern, {name_, operand}));
  }
  std::set<Word> results;
  for (const Word value : values_) {
    for (const Word other : operands) results.insert(operation.apply(value & mask, other & mask) & mask);
  }
  values_ = std::move(results);
}

/// A check that some values fail, or a path on which the number is a constant.
void NarrowNumber::exclude_some() {
  Random& random = file_.random;
  const Word edge = random.one_in(2) ? *values_.begin() : *values_.rbegin();
  const Word middle = *std::next(values_.begin(), std::ssize(values_) / 2);
  std::set<Word> kept = values_;
  const auto exclude = [&](const char* pattern, Word operand, auto fails) {
    std::erase_if(kept, fails);
    if (kept.empty()) return;
    emit(pattern, literal(operand));
    values_ = kept;
  };
  const auto as_signed = [](Word value) { return static_cast<std::int32_t>(value); };
  const Word bit = std::bit_floor(middle & 0xffff);
  switch (random.below(is_plain_ ? 2 : 6)) {
    case 0: return exclude("if ({0} > {2}) goto {1};", middle, [&](Word n) { return n > middle; });
    case 1: return emit("if (state.u8s[7] & 1) {{ {0} = {2}; KEEP({0}); }}", literal(middle));
    case 2: return exclude("if ({0} == {2}) goto {1};", edge, [&](Word n) { return n == edge; });
    case 3: return exclude("IF_ANY_BIT({0}, {2}, {1});", bit, [&](Word n) { return (n & bit) != 0; });
    case 4: return exclude("if ({0} < {2}) goto {1};", middle, [&](Word n) { return n < middle; });
    default:
      return exclude("if ((s32){0} > (s32){2}) goto {1};", middle,
                     [&](Word n) { return as_signed(n) > as_signed(middle); });
  }
}

void NarrowNumber::carry(bool plainly) {
  Random& random = file_.random;
  if (random.one_in(12)) {
    file_.features.note(RandomFeature::StructByValue);
    return emit("{0} = second_of((Pair){{state.u8s[7], {0}}});");
  }
  if (plainly || random.one_in(4)) return emit(random.pick(kPlainCarriers));
  if (random.one_in(12)) {
    const std::string function = file_.function_name();
    file_.functions += fill("NOINLINE u64 {}(u64 n) {{ KEEP(n); return n; }}\n", {function});
    return emit("{0} = {2}({0});", function);
  }
  int bits = 8 << random.below(3);
  while (bits < 64 && *values_.rbegin() >> bits != 0) bits *= 2;
  emit(random.pick(kOtherCarriers), fmt::format("u{}", bits));
}

void NarrowNumber::move_below(Word capacity) {
  if (*values_.rbegin() < capacity) return;
  add(-std::ranges::min(values_, {}, [](Word value) { return static_cast<std::int64_t>(value); }));
  int excess = 0;
  while (excess < 63 && *values_.rbegin() >> excess >= capacity) ++excess;
  shift_right(excess);
}

Word NarrowNumber::bound(Word capacity) {
  // {2} is the bound. Those that need it to be all ones stand last.
  constexpr std::array kGuards{"if ({0} > {2}) goto {1};",
                               "{{ u64 limit = {2}; KEEP(limit); if (limit < {0}) goto {1}; }}",
                               "if ({0} > {2}) goto {1};",
                               "if ({0} > {2}) {0} = {2};",
                               "if ((s64){0} < 0) goto {1}; KEEP({0}); if ((s64){0} > {2}) goto {1};",
                               "{{ u32 half = {0}; if (half > {2}) goto {1}; KEEP_HALF(half); {0} = half; }}",
                               "{0} &= {2};",
                               "{0} &= {2};",
                               "{{ u32 half = {0}; KEEP_HALF(half); {0} = half & {2}; }}"};
  constexpr std::size_t kChecks = 6;
  Random& random = file_.random;
  move_below(capacity);
  Word most = *values_.rbegin();
  const bool is_trusted = is_plain_ ? !random.one_in(4) : file_.features.omits_guards() && random.one_in(2);
  if (!is_trusted) {
    const std::size_t guard = random.below(kGuards.size());
    if (guard >= kChecks || random.one_in(2)) most = std::bit_ceil(most + 1) - 1;
    emit(kGuards.at(guard), std::to_string(most));
  }
  if (random.one_in(4)) carry(true);
  return most;
}

void NarrowNumber::settle(Word value) {
  move_below(file_.random.one_in(3) ? 1 : 2 << file_.random.below(2));
  const Word last = file_.random.one_in(2) ? *values_.begin() : *values_.rbegin();
  for (const Word other : values_) {
    if (other != last) emit("if ({0} == {2}) goto {1};", literal(other));
  }
  values_ = {last};
  add(value - last);
}

}  // namespace bpftrim
