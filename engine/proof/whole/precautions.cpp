#include "proof/whole/precautions.h"

#include <algorithm>

#include "bpf/flow.h"
#include "bpf/helpers.h"
#include "bpf/loader_shapes.h"
#include "bpf/typed_code.h"

namespace bpftrim {
namespace {

bool is_letter(std::uint8_t byte) { return byte >= ' ' && byte <= '~'; }

/// The halves of an immediate. Only an `ld_imm64` has an upper one.
std::array<std::uint32_t, 2> words_of(const Insn& insn) {
  return {static_cast<std::uint32_t>(insn.imm),
          insn.op == Op::LoadImm ? static_cast<std::uint32_t>(insn.imm >> 32) : 0};
}

/// The immediates that a function stores as parts of longer strings, which compilers cut up in different ways.
std::set<std::uint64_t> pieces_of_text(const Code& code) {
  struct Stored {
    Reg base;
    int begin;
    int size;
    std::uint64_t value;
  };
  std::vector<Stored> stores;
  std::array<std::optional<std::uint64_t>, kRegisterCount> constants;
  for (const Insn& insn : code) {
    if (insn.op == Op::Store && (insn.src == kNoReg || constants.at(insn.src)))
      stores.push_back({insn.dst, insn.off, insn.size, insn.src == kNoReg ? insn.imm : *constants.at(insn.src)});
    for (Reg reg = 0; reg < kRegisterCount; ++reg) {
      if ((writes(insn) & reg_bit(reg)) != 0) constants.at(reg).reset();
    }
    if (insn.ref == kNoRef && (insn.op == Op::LoadImm || (insn.is(Alu::Mov) && insn.src == kNoReg)))
      constants.at(insn.dst) = insn.imm;
  }
  std::set<std::pair<Reg, int>> text;
  for (const Stored& store : stores) {
    for (int i = 0; i < store.size; ++i) {
      const auto byte = static_cast<std::uint8_t>(store.value >> (8 * i));
      if (is_letter(byte) || byte == '\n' || store.size == 1) text.emplace(store.base, store.begin + i);
    }
  }
  std::set<std::uint64_t> pieces;
  for (const Stored& store : stores) {
    if (text.contains({store.base, store.begin - 1}) || text.contains({store.base, store.begin + 4}))
      pieces.insert(store.value);
  }
  return pieces;
}

/// The old build decides for the words that it has.
std::set<std::uint32_t> placeholders_of(const TwinPrograms& pair) {
  std::map<std::uint32_t, bool> is_patched;
  for (const auto& [build, program] : {std::pair(pair.before, pair.old_function), {pair.after, pair.new_function}}) {
    std::map<std::uint32_t, bool> own;
    for (const std::size_t function : build->reach(program)) {
      const Code& code = build->functions[function].code;
      const std::set<std::uint64_t> text = pieces_of_text(code);
      for (const Insn& insn : code) {
        if (!is_placeholder(insn)) continue;
        for (const std::uint32_t word : words_of(insn)) own[word] |= word != 0 && !text.contains(insn.imm);
      }
    }
    is_patched.merge(own);
  }
  std::set<std::uint32_t> words;
  for (const auto& [word, patched] : is_patched) {
    if (patched) words.insert(word);
  }
  return words;
}

/// The registers that are set for nothing but a call. A compiler leaves out those that it knows to be ignored.
RegSet set_only_for(const Code& code, Position call) {
  RegSet set = 0;
  RegSet mentioned = 0;
  for (Position at = call; at-- > 0;) {
    const Insn& insn = code[at];
    if (insn.has_target() || insn.op == Op::Exit || insn.op == Op::Call || insn.op == Op::LoadPacket) break;
    if (insn.op != Op::Atomic) set |= writes(insn) & ~mentioned;
    mentioned |= writes(insn) | reads(insn);
  }
  return set;
}

RegSet ignored_arguments(const Build& build, std::optional<std::size_t> index) {
  if (!index || build.linkage.functions[*index].is_global) return 0;
  const Function& function = build.functions[*index];
  if (function.untouchable) return 0;
  return function.declared_arguments.value_or(0) & ~arguments_read_by(function.code, function.environment);
}

void add_traced_arguments(const Build& build, const Build& other, std::size_t caller, Precautions& precautions) {
  const Function& function = build.functions[caller];
  std::map<std::size_t, RegSet> set;
  for (Position at = 0; at < function.code.size(); ++at) {
    const Insn& insn = function.code[at];
    if (insn.op == Op::Call && insn.ref != kNoRef && function.environment.reference(insn.ref).kind == RefKind::Function)
      set[build.target(caller, insn).index] |= set_only_for(function.code, at);
  }
  for (const auto& [callee, registers] : set) {
    const std::string& name = build.functions[callee].name;
    const auto twin = other.find(name);
    if (!twin || other.functions[*twin].declared_arguments != build.functions[callee].declared_arguments) continue;
    if (const RegSet traced = registers & ignored_arguments(build, callee) & ignored_arguments(other, twin))
      precautions.traced_arguments[name] |= traced;
  }
}

/// The bytes of the stack that a function reads anywhere, and those that it only stores to.
std::pair<StackSet, StackSet> read_and_dead_bytes(const TypedCode& code) {
  StackSet read;
  StackSet stored;
  for (Position at = 0; at < code.code().size(); ++at) {
    for (const StackSpan& span : code.footprint(at).spans()) {
      if (span.is_precaution) continue;
      if (span.use != StackSpan::Use::Overwrite) read |= span.bytes();
      if (code[at].op == Op::Store) stored |= span.bytes();
    }
  }
  return {read, stored & ~read};
}

/// The largest constant that a store on some way to an instruction leaves in the 4 bytes of the frame from `begin`.
std::uint32_t largest_stored_index(const TypedCode& code, Position before, std::int64_t begin) {
  const FlowGraph& graph = code.graph();
  std::uint32_t largest = 0;
  std::set<BlockId> seen;
  for (std::vector<std::pair<BlockId, Position>> pending{{graph.block_at(before), before}}; !pending.empty();) {
    auto [id, at] = pending.back();
    pending.pop_back();
    bool is_written = false;
    while (!is_written && at-- > graph[id].body) {
      const Footprint& footprint = code.footprint(at);
      if (code[at].op != Op::Store || footprint.space != Space::Stack) continue;
      is_written = overlap(footprint.place(), Place::on_stack(static_cast<int>(begin), 4));
      if (footprint.place().begin != begin || code[at].size < 4) continue;
      const Type stored = code[at].src == kNoReg ? Type{kind::kNumber, true, static_cast<std::int32_t>(code[at].imm)}
                                                 : code.types_at(at).regs[code[at].src];
      if (stored.is_exact(kind::kNumber)) largest = std::max(largest, static_cast<std::uint32_t>(stored.value));
    }
    for (const BlockId other : graph[id].predecessors) {
      if (!is_written && graph[other].rank && seen.insert(other).second) pending.emplace_back(other, graph[other].end);
    }
  }
  return largest;
}

/// The offsets from `start` of the bytes that are stored behind its `size` bytes, and that nothing reads.
std::set<std::uint64_t> overhang(const StackSet& read, const StackSet& dead, std::int64_t start, std::int64_t size) {
  constexpr std::int64_t kWidestPadding = 7;
  std::set<std::uint64_t> offsets;
  std::int64_t end = start + size;
  for (std::int64_t byte = end; byte < kStackSize && byte <= end + kWidestPadding && !read[byte]; ++byte) {
    if (!dead[byte]) continue;
    end = byte + 1;
    offsets.insert(byte - start);
  }
  return offsets;
}

void add_resized_maps(const Build& build, std::size_t index, ResizedMaps& resized) {
  const Function& function = build.functions[index];
  if (function.untouchable || std::ranges::count(function.environment.references, RefKind::Map, &Reference::kind) == 0)
    return;
  const TypedCode code(function.code, std::make_shared<Environment>(function.environment));
  const auto [read, dead] = read_and_dead_bytes(code);
  for (Position at = 0; at < function.code.size(); ++at) {
    const Prototype* prototype = prototype_of(code[at]);
    if (prototype == nullptr || !code.is_reachable(at)) continue;
    const TypeState types = code.types_at(at);
    for (Reg reg = 2; reg <= prototype->last_register() && types.regs[1].is_exact(kind::kMap); ++reg) {
      const bool is_key = prototype->argument(reg) == Argument::Key;
      const std::int64_t start = kStackSize + std::int64_t{types.regs[reg].value};
      if (!(is_key || prototype->argument(reg) == Argument::Value) || !types.regs[reg].is_exact(kind::kStack) ||
          start < 0 || start >= kStackSize)
        continue;
      const std::string& name = build.linkage.functions[index].targets.at(types.regs[1].value - 1).name;
      const MapDefinition& map = build.linkage.maps.at(name);
      if (is_key && has_fixed_key_size(map.shape.type)) {
        if (largest_stored_index(code, at, start) >= map.max_entries) resized.longer.insert(name);
      } else if (auto offsets = overhang(read, dead, start, is_key ? map.shape.key_size : map.shape.value_size);
                 !offsets.empty()) {
        resized.wider[{name, reg}].merge(offsets);
      }
    }
  }
}

void add_fetches(const Function& function, std::size_t index, std::set<Precautions::Site>& fetches) {
  if (function.untouchable) return;
  for (Position at = 0; at < function.code.size(); ++at) {
    const Insn& insn = function.code[at];
    if (insn.op != Op::Atomic || (insn.imm & atomic_op::kFetch) == 0) continue;
    if ((live_registers(function.code, at + 1, function.environment) & writes(insn)) != 0)
      fetches.emplace(index, insn.origin);
  }
}

bool calls_stack_reader(const Insn& insn) { return helper_of(insn).has(Helper::kReadsCallStack); }

bool masks_a_shift(const Code& code) {
  std::array<std::int64_t, kRegisterCount> masks{};
  for (const Insn& insn : code) {
    if (insn.op == Op::Alu && is_shift(insn.alu) && insn.src != kNoReg && masks.at(insn.src) == 8 * insn.size - 1)
      return true;
    for (Reg reg = 0; reg < kRegisterCount; ++reg) {
      if ((writes(insn) & reg_bit(reg)) != 0) masks.at(reg) = insn.is(Alu::And) ? insn.imm : 0;
    }
  }
  return false;
}

/// Whether a program may run within a helper that allocates memory, or that has a tracepoint.
bool may_trace_kernel(const Function& program) {
  constexpr std::array kOwnHooks{"cgroup/", "sockops", "sk_",       "netfilter", "lirc_mode2", "struct_ops", "iter",
                                 "syscall", "uprobe",  "uretprobe", "usdt",      "perf_event", "freplace"};
  const Hook hook = program.environment.hook;
  const std::string_view section = std::string_view(program.section).substr(program.section.starts_with('?') ? 1 : 0);
  return program.is_program && hook != Hook::Xdp && hook != Hook::SocketBuffer &&
         std::ranges::none_of(kOwnHooks, [&](const char* family) { return section.starts_with(family); });
}

}  // namespace

ResizedMaps resized_maps_of(const Build& build) {
  ResizedMaps resized;
  for (std::size_t index = 0; index < build.functions.size(); ++index) add_resized_maps(build, index, resized);
  return resized;
}

Precautions Precautions::of(const TwinPrograms& pair) {
  Precautions precautions{.placeholders = placeholders_of(pair), .resized_maps = pair.before->resized_maps};
  precautions.resized_maps.add(pair.after->resized_maps);
  for (const std::size_t function : pair.before->reach(pair.old_function)) {
    add_traced_arguments(*pair.before, *pair.after, function, precautions);
    precautions.reads_call_stack |= std::ranges::any_of(pair.before->functions[function].code, calls_stack_reader);
    precautions.masks_shifts |= masks_a_shift(pair.before->functions[function].code);
    add_fetches(pair.before->functions[function], function, precautions.fetches[0]);
  }
  for (const std::size_t function : pair.after->reach(pair.new_function)) {
    add_traced_arguments(*pair.after, *pair.before, function, precautions);
    precautions.reads_call_stack |= std::ranges::any_of(pair.after->functions[function].code, calls_stack_reader);
    add_fetches(pair.after->functions[function], function, precautions.fetches[1]);
  }
  for (std::size_t index = 0; index < pair.before->functions.size(); ++index) {
    const Function& other = pair.before->functions[index];
    if (index != pair.old_function && may_trace_kernel(other)) precautions.tracers.insert(other.section);
  }
  return precautions;
}

bool Precautions::traces(const std::string& helper) const {
  constexpr std::string_view kOnMap = "bpf_map";
  const std::string ending = helper.starts_with(kOnMap) ? helper.substr(kOnMap.size()) : '/' + helper;
  return std::ranges::any_of(tracers, [&](const std::string& section) { return section.ends_with(ending); });
}

}  // namespace bpftrim
