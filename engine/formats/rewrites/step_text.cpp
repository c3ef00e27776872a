#include "formats/rewrites/step_text.h"

#include <fmt/format.h>

#include <algorithm>

#include "proof/step/map_entries.h"
#include "support/scanner.h"

namespace bpftrim {
namespace {

std::string stack_text(int begin, int size) { return fmt::format("fp-{}:{}", kStackSize - begin, size); }

std::string to_text(Place place) {
  return place.is_register() ? fmt::format("r{}", place.reg) : stack_text(place.begin, place.size);
}

/// The shorter of the word and its complement.
std::string bits_text(std::uint64_t bits) {
  if (bits == 0) return "0";
  return bits >> 63 == 0 ? fmt::format("{:#x}", bits) : fmt::format("~{:#x}", ~bits);
}

std::uint64_t parse_bits(Scanner& in) { return in.accept("~") ? ~in.number() : in.number(); }

std::string to_text(const Fact& fact) {
  switch (fact.kind) {
    case Fact::Kind::Bits:
      if (fact.a == size_mask(fact.place.size))
        return fmt::format("{} is {}", to_text(fact.place), static_cast<std::int64_t>(fact.b));
      return fmt::format("{} & {} == {}", to_text(fact.place), bits_text(fact.a), bits_text(fact.b));
    case Fact::Kind::Range:
      return fmt::format("{} in {}..{}", to_text(fact.place), static_cast<std::int64_t>(fact.a),
                         static_cast<std::int64_t>(fact.b));
    case Fact::Kind::Answer: return fmt::format("{} of call {}", to_text(fact.place), fact.a);
    case Fact::Kind::Entry:
      return fmt::format("{} of map {} at fp{}:{}", to_text(fact.place), fact.a, fact.other.begin - kStackSize, fact.b);
    default:
      return fmt::format("{} == {} {:+}", to_text(fact.place), to_text(fact.other), static_cast<std::int64_t>(fact.a));
  }
}

std::string to_text(const Agreement& agreed) {
  std::string text = fmt::format("same r{}", agreed.reg);
  if (agreed.source != agreed.reg || agreed.addend != kNoReg) text += fmt::format(" as r{}", agreed.source);
  if (agreed.addend != kNoReg) text += fmt::format(" + r{}", agreed.addend);
  if (~agreed.bits != 0) text += " & " + bits_text(agreed.bits);
  return text;
}

Reg parse_register(Scanner& in) {
  in.expect("r");
  return in.number_between(0, kFramePointer);
}

/// What follows "fp".
std::pair<int, int> parse_stack_bytes(Scanner& in, int max_size) {
  const int begin = kStackSize + in.number_between(-kStackSize, -1);
  in.expect(":");
  return {begin, in.number_between(1, std::min(max_size, kStackSize - begin))};
}

Place parse_place(Scanner& in) {
  if (!in.accept("fp")) return {parse_register(in)};
  const auto [begin, size] = parse_stack_bytes(in, 8);
  return Place::on_stack(begin, size);
}

Fact parse_fact(Scanner& in, Place place) {
  Fact fact{.place = place};
  if (in.accept("==")) {
    fact.kind = Fact::Kind::Offset;
    fact.other = parse_place(in);
    fact.a = in.number();
    return fact;
  }
  if (in.accept("of")) {
    if (in.accept("map")) {
      const auto map = static_cast<RefId>(in.number_between(1, INT32_MAX));
      in.expect("at");
      in.expect("fp");
      const auto [begin, size] = parse_stack_bytes(in, kStackSize);
      return EntryName{map, begin, size}.held_in(place);
    }
    in.expect("call");
    return {Fact::Kind::Answer, place, {}, static_cast<std::uint64_t>(in.number())};
  }
  if (in.accept("is"))
    return {Fact::Kind::Bits, place, {}, size_mask(place.size), static_cast<std::uint64_t>(in.number())};
  if (in.accept("in")) {
    fact.kind = Fact::Kind::Range;
  } else {
    in.expect("&");
  }
  fact.a = parse_bits(in);
  in.expect(fact.kind == Fact::Kind::Range ? ".." : "==");
  fact.b = parse_bits(in);
  return fact;
}

void parse_agreement(Scanner& in, Cut& cut) {
  if (in.accept("fp")) {
    const auto [begin, size] = parse_stack_bytes(in, kStackSize);
    if (size <= 8 && in.accept("as")) {
      cut.transfers.push_back({Place::on_stack(begin, size), parse_place(in)});
    } else {
      cut.stack |= stack_bytes(begin, size);
    }
    return;
  }
  const Reg reg = parse_register(in);
  const Reg source = in.accept("as") ? parse_register(in) : reg;
  const Reg addend = in.accept("+") ? parse_register(in) : kNoReg;
  cut.registers.push_back({reg, source, in.accept("&") ? parse_bits(in) : ~std::uint64_t{0}, addend});
}

}  // namespace

std::string to_text(KernelVersion version) { return fmt::format("{}.{}", version.major, version.minor); }

std::string to_text(const Settings& settings) {
  std::string text = fmt::format("isa=v{} min-kernel={}", settings.rules.isa, to_text(settings.oldest_kernel));
  if (settings.goal == Goal::Latency) text += " goal=latency";
  if (settings.goal == Goal::Verifier) text += " goal=verifier";
  for (const OptIn& each : kOptIns) {
    if (settings.rules.*each.rule) text += fmt::format(" allow={}", each.name);
  }
  for (const std::string& map : settings.resizable_maps) text += " resizable-map=" + map;
  return text;
}

int parse_isa(std::string_view text) {
  Scanner in(text);
  const auto level = in.accept_numbered("v");
  if (!level || *level < 1 || *level > 4 || !in.done()) in.fail("v1, v2, v3 or v4");
  return static_cast<int>(*level);
}

Goal parse_goal(std::string_view text) {
  if (text == "verifier") return Goal::Verifier;
  if (text != "size" && text != "latency") Scanner(text).fail("size, latency or verifier");
  return text == "size" ? Goal::Size : Goal::Latency;
}

KernelVersion parse_kernel_version(std::string_view text) {
  Scanner in(text);
  const auto major = in.accept_numbered("");
  const auto minor = in.accept_numbered(".");
  in.accept_numbered(".");
  if (!major || !minor || *major < 4 || *major > 99 || *minor > 99 || !in.done())
    in.fail("a kernel version such as 5.10");
  return {static_cast<int>(*major), static_cast<int>(*minor)};
}

void allow(Rules& rules, std::string_view name) {
  const auto* found = std::ranges::find(kOptIns, name, &OptIn::name);
  if (found == kOptIns.end()) Scanner(name).fail(kOptInNames);
  rules.*found->rule = true;
}

Settings parse_settings(std::string_view text) {
  Settings settings;
  Scanner in(text);
  in.expect("isa=");
  settings.rules.isa = parse_isa(in.word());
  in.expect("min-kernel=");
  settings.oldest_kernel = parse_kernel_version(in.word());
  if (in.accept("goal=")) settings.goal = parse_goal(in.word());
  while (in.accept("allow=")) allow(settings.rules, in.word());
  while (in.accept("resizable-map=")) settings.resizable_maps.emplace(in.word());
  in.expect_end();
  return settings;
}

std::string to_text(const Cut& cut, const std::function<std::string(Position)>& write_line) {
  std::vector<std::string> claims;
  if (cut.skipped) claims.emplace_back("skip");
  for (const Fact& fact : cut.facts) claims.push_back(to_text(fact));
  for (const HeldAddress& held : cut.addresses)
    claims.push_back(fmt::format("r{} from {}", held.reg, write_line(held.line)));
  for (const Agreement& agreed : cut.registers) claims.push_back(to_text(agreed));
  for (const auto& [place, source] : cut.transfers)
    claims.push_back(fmt::format("same {} as {}", to_text(place), to_text(source)));
  for (int begin = 0, end = 0; begin < kStackSize; begin = end + 1) {
    for (end = begin; end < kStackSize && cut.stack[end];) ++end;
    if (end > begin) claims.push_back("same " + stack_text(begin, end - begin));
  }
  return fmt::format("{}", fmt::join(claims, "; "));
}

Cut parse_cut(std::string_view text, const std::function<Position(Scanner&)>& read_line) {
  Cut cut;
  for (const std::string_view claim : split(text, ';')) {
    Scanner in(claim);
    if (in.accept("skip")) {
      cut.skipped = true;
    } else if (in.accept("same")) {
      parse_agreement(in, cut);
    } else if (const Place place = parse_place(in); place.is_register() && in.accept("from")) {
      cut.addresses.push_back({place.reg, read_line(in)});
    } else {
      cut.facts.push_back(parse_fact(in, place));
    }
    in.expect_end();
  }
  return cut;
}

}  // namespace bpftrim
