#include "rewrite_figures.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "bpf/assembly.h"
#include "driver/input.h"
#include "elf/toolchain.h"
#include "support/scanner.h"

namespace bpftrim {
namespace {

namespace fs = std::filesystem;

/// With `if (bpf_get_prandom_u32() == 0) bpf_ktime_get_ns();` at the first place after a third of the function where no
/// register that a call clobbers is live.
Code with_one_more_line(const Function& function) {
  Code code = function.code;
  Position at = code.size() / 3;
  while (code.at(at).op == Op::Label || !code[at - 1].falls_through() ||
         (live_registers(code, at, function.environment) & (kArgumentRegs | reg_bit(0))) != 0) {
    ++at;
  }
  Code line = parse_code(fmt::format("call 7; if w0 != 0 goto L{0}; call 5; L{0}:", function.slots + 1));
  for (Insn& insn : line) insn.origin = code[at].origin;
  code.insert(code.begin() + at, line.begin(), line.end());
  return code;
}

std::multiset<std::string> lines_in(const fs::path& file) {
  const std::string text = read_text_file(file);
  const std::vector<std::string_view> lines = split(text, '\n');
  return {lines.begin(), lines.end()};
}

int saved_in(const fs::path& compiled, const fs::path& result, const std::string& function) {
  return function_named(read_inputs({compiled}).front().object, function).slots -
         function_named(read_inputs({result}).front().object, function).slots;
}

void report_edit(const Delivery& delivery, Scorecard& card) {
  constexpr double kTarget = 95;
  const Object object = read_inputs({delivery.order.object}).front().object;
  const auto largest = std::ranges::max_element(object.functions(), {}, &Function::slots);
  const int saved = saved_in(delivery.order.object, delivery.result, largest->name);

  // The file knows an object by its path, so it is first carried over to a copy that can be edited.
  Delivery next{delivery.order, scratch_file("edit/result.o"), scratch_file("edit/rewrites")};
  next.order.object = next.result.parent_path() / delivery.order.object.filename();
  write_file(next.order.object, object.bytes());
  run_engine("optimize", {next.order.object}, "--time 0 " + next.order.flags,
             {"-o", next.result, "--rewrites", next.rewrites, "--reuse", delivery.rewrites});
  const std::multiset<std::string> before = lines_in(next.rewrites);
  write_file(next.order.object,
             object.with_code({{largest - object.functions().begin(), with_one_more_line(*largest)}}));
  next.order.seconds = 5;
  const EngineRun run = next.repeat(next.result);

  std::vector<std::string> changed;
  std::ranges::set_symmetric_difference(before, lines_in(next.rewrites), std::back_inserter(changed));
  const int again = saved_in(next.order.object, next.result, largest->name);
  fmt::print("{}: {} slots saved, and {} after the edit and {:.1f} s; {} lines came or went, of {}\n", largest->name,
             saved, again, run.seconds, changed.size(), before.size());
  const double share = 100.0 * again / saved;
  card.add("After an edit of its largest function, --time 5", fmt::format("{:.1f}% of that function's gain", share),
           fmt::format("{}%", kTarget), share >= kTarget);
}

}  // namespace

void report_rewrite_file(const Delivery& delivery, Scorecard& card) {
  constexpr double kMostBytes = 130;
  constexpr double kMostSeconds = 2;
  const std::string name = delivery.order.object.filename();
  fmt::print("\nThe rewrite file of {}: {} bytes\n", name, fs::file_size(delivery.rewrites));
  const double bytes =
      static_cast<double>(fs::file_size(delivery.rewrites)) / (delivery.run.slots_before - delivery.run.slots_after);
  card.add("Rewrite file of " + name, fmt::format("{:.0f} bytes a saved slot", bytes), fmt::format("{}", kMostBytes),
           bytes <= kMostBytes);
  const std::string applied = scratch_file("applied.o");
  const double seconds =
      run_engine("apply", {delivery.order.object}, "", {"-o", applied, "--rewrites", delivery.rewrites}).seconds;
  if (read_file(applied) != read_file(delivery.result)) throw std::runtime_error("apply gives other bytes");
  card.add("apply of that file", fmt::format("{:.2f} s", seconds), fmt::format("{} s", kMostSeconds),
           seconds <= kMostSeconds);
  report_edit(delivery, card);
}

}  // namespace bpftrim
