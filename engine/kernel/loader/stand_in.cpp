// A kprobe, tracepoint or fentry program runs only when it is attached, and bpftrim attaches nothing to a machine's own
// kernel. But a raw tracepoint program can be test-run, and has nearly the same helpers. So the code is loaded as one,
// behind a prologue that builds the context of its hook below its frame, and passes that in r1:
//
//     fp - frame - 8n      the n words of the context
//     fp - frame - 8n - 8  the real context, which is fetched for the helpers that take one
//
// The values come from a map, so that the verifier removes no code on their account. Where the hook gives typed
// pointers, the prologue stores typed pointers, and a load from the context restores the type as any fill does.
//
// The kernel does not time such a test run. So the program reads the clock after its prologue and before each exit.

#include "kernel/loader/stand_in.h"

#include <bpf/btf.h>

#include <algorithm>
#include <array>

#include "kernel/loader/kernel_types.h"

namespace bpftrim {
namespace {

using ContextWord = HookStandIn::Word;

/// `struct pt_regs`, in words.
struct RegisterLayout {
  std::size_t size = 0;
  std::size_t result = 0;
  std::array<std::size_t, 6> arguments{};
};
#if defined(__aarch64__)
constexpr RegisterLayout kSavedRegisters{34, 0, {0, 1, 2, 3, 4, 5}};
#else
constexpr RegisterLayout kSavedRegisters{21, 10, {14, 13, 12, 11, 9, 8}};
#endif

/// The record of a system call's tracepoint has a header, the call's number and six arguments.
constexpr std::size_t kShortestRecord = 8;

/// Zero if the kernel has none.
std::int32_t kernel_type_id(const std::string& name, std::uint32_t kind) {
  return std::max(btf__find_by_name_kind(kernel_btf(), name.c_str(), kind), 0);
}

std::int32_t without_qualifiers(std::uint32_t id) { return std::max(btf__resolve_type(kernel_btf(), id), 0); }

/// A struct that is not one of this process's own reads as zeros. Programs pass over calls with a length of zero, so a
/// number is 1.
ContextWord word_for(std::uint32_t type_id, const OwnObjects& own) {
  const btf_type* type = btf__type_by_id(kernel_btf(), without_qualifiers(type_id));
  if (!btf_is_ptr(type)) return {1};
  const std::int32_t id = without_qualifiers(type->type);
  const btf_type* pointee = btf__type_by_id(kernel_btf(), id);
  if (!btf_is_struct(pointee)) return {own.zeros()};
  const std::string_view name = btf__name_by_offset(kernel_btf(), pointee->name_off);
  if (name == "task_struct") return {own.task(), id};
  if (name == "file") return {own.file(), id};
  if (name == "inode") return {own.inode(), id};
  if (name == "socket") return {own.socket(), id};
  constexpr std::array kSockets{"sock_common", "sock", "inet_sock", "inet_connection_sock", "tcp_sock"};
  return {std::ranges::count(kSockets, name) > 0 ? own.sock() : own.zeros(), id};
}

ContextWord word_for(const TraceArgument& argument, const OwnObjects& own) {
  switch (argument.kind) {
    case TraceArgument::Kind::Task: return {own.task(), kernel_type_id("task_struct", BTF_KIND_STRUCT)};
    case TraceArgument::Kind::File: return {own.file(), kernel_type_id("file", BTF_KIND_STRUCT)};
    case TraceArgument::Kind::Socket: return {own.sock(), kernel_type_id("sock", BTF_KIND_STRUCT)};
    default: return {argument.number};
  }
}

/// The arguments of a function or a raw tracepoint, and then the result. They are numbers where BTF does not tell.
std::vector<ContextWord> call_of(const std::string& hook, bool is_tracepoint, const OwnObjects& own) {
  const std::int32_t id =
      is_tracepoint ? kernel_type_id("btf_trace_" + hook, BTF_KIND_TYPEDEF) : kernel_type_id(hook, BTF_KIND_FUNC);
  std::vector<ContextWord> words(id == 0 ? TraceArgument::kLastPosition : 0, {1});
  const btf_type* prototype = btf__type_by_id(kernel_btf(), id);
  while (id != 0 && !btf_is_func_proto(prototype)) prototype = btf__type_by_id(kernel_btf(), prototype->type);
  // The first parameter of a tracepoint's probe is the probe's own.
  for (int i = is_tracepoint ? 1 : 0; id != 0 && i < btf_vlen(prototype); ++i) {
    const std::uint32_t type = btf_params(prototype)[i].type;
    words.push_back(word_for(type, own));
    if (!is_tracepoint && btf__resolve_size(kernel_btf(), type) > kWordBytes) words.emplace_back();
  }
  words.emplace_back();
  return words;
}

/// The same for the words after the header of a tracepoint's record, which are zero.
std::vector<ContextWord> record_of(const std::string& hook) {
  const std::int32_t id = kernel_type_id("trace_event_raw_" + hook, BTF_KIND_STRUCT);
  const std::size_t bytes = id == 0 ? 0 : btf__type_by_id(kernel_btf(), id)->size;
  return std::vector<ContextWord>(std::max(bytes / kWordBytes + 1, kShortestRecord));
}

std::vector<ContextWord> saved_registers(const std::vector<ContextWord>& call) {
  std::vector<ContextWord> registers(kSavedRegisters.size);
  for (std::size_t i = 0; i + 1 < call.size() && i < kSavedRegisters.arguments.size(); ++i)
    registers[kSavedRegisters.arguments.at(i)] = call[i];
  if (call.back().value != 0) registers[kSavedRegisters.result] = call.back();
  return registers;
}

std::vector<ContextWord> context_for(const Job& job, const OwnObjects& own) {
  const ProgramType& type = job.programs.front().types.front();
  const bool is_typed = type.type == BPF_PROG_TYPE_TRACING;
  const bool is_raw = is_typed ? type.attach_type == BPF_TRACE_RAW_TP : type.type != BPF_PROG_TYPE_KPROBE;
  const bool is_record = type.type == BPF_PROG_TYPE_TRACEPOINT;
  std::vector<ContextWord> words = is_record ? record_of(job.hook) : call_of(job.hook, is_raw, own);
  for (const TraceArgument& argument : job.trial.value().arguments.value()) {
    // One list serves all programs of an object, of which some have fewer arguments.
    if (argument.position >= words.size()) continue;
    // A system call's record has its number, and then its result.
    ContextWord& result = is_record && job.hook.starts_with("sys_exit") ? words[1] : words.back();
    (argument.position == TraceArgument::kReturnValue ? result : words[argument.position - 1]) =
        word_for(argument, own);
  }
  for (ContextWord& word : words) word.pointee = is_typed ? word.pointee : 0;
  if (is_record) words.emplace(words.begin());
  return type.type == BPF_PROG_TYPE_KPROBE ? saved_registers(words) : words;
}

bool takes_context(const bpf_insn& insn) {
  constexpr std::array kHelpers{BPF_FUNC_tail_call, BPF_FUNC_perf_event_output, BPF_FUNC_get_stackid,
                                BPF_FUNC_get_stack};
  return is_helper_call(insn) && std::ranges::count(kHelpers, insn.imm) > 0;
}

}  // namespace

HookStandIn::HookStandIn(const Job& job)
    : is_timed_(job.purpose == TrialPurpose::Time), context_(context_for(job, own_)), values_(context_.size() + 2) {
  std::vector<std::uint64_t> values;
  std::ranges::transform(context_, std::back_inserter(values), &Word::value);
  values_.write(std::move(values));
}

// Without the means to make a typed pointer, a number serves the programs that read it through a helper.
void HookStandIn::emit_word(Emitter& emitter, std::size_t index) const {
  static const std::int32_t cast = kernel_type_id("bpf_rdonly_cast", BTF_KIND_FUNC);
  static const bool has_typed_task = kernel_type_id("bpf_get_current_task_btf", BTF_KIND_FUNC) != 0;
  const Word& word = context_[index];
  if (word.pointee != 0 && has_typed_task && word.value == own_.task()) {
    emitter.call(BPF_FUNC_get_current_task_btf);  // Unlike a cast, this gives a pointer that helpers trust.
    return;
  }
  emitter.address(0, values_, index).load(0, 0, 0);
  if (word.pointee != 0 && cast != 0) emitter.copy(1, 0).set(2, word.pointee).call_kfunc(cast);
}

Insertions HookStandIn::insertions(const Submission& program, bool is_entry) const {
  const std::size_t main_slots = function_bounds(program).at(1);
  const int start = -frame_bytes(program.insns.first(main_slots)) - static_cast<int>(context_.size()) * kWordBytes;
  const std::size_t clock = context_.size();

  Insertions insertions;
  Emitter prologue(insertions.prologue);
  prologue.store(BPF_REG_10, start - kWordBytes, 1);
  for (std::size_t index = 0; index < context_.size(); ++index) {
    emit_word(prologue, index);
    prologue.store(BPF_REG_10, start + static_cast<int>(index) * kWordBytes, 0);
  }
  if (is_timed_ && is_entry) prologue.call(BPF_FUNC_ktime_get_ns).address(1, values_, clock).store(1, 0, 0);
  prologue.copy(1, BPF_REG_10).add(1, start);

  for (std::size_t at = 0; at < program.insns.size(); ++at) {
    if (takes_context(program.insns[at])) Emitter(insertions.before[at]).load(1, 1, -kWordBytes);
    // The target of a subprogram's tail call returns to that subprogram's caller, so r0 must stay.
    if (is_timed_ && at < main_slots && is_exit(program.insns[at]))
      Emitter(insertions.before[at])
          .copy(6, 0)
          .call(BPF_FUNC_ktime_get_ns)
          .address(1, values_, clock + 1)
          .store(1, 0, 0)
          .copy(0, 6);
  }
  return insertions;
}

std::uint32_t HookStandIn::nanoseconds() const {
  const std::vector<std::uint64_t> words = values_.read();
  return static_cast<std::uint32_t>(words[context_.size() + 1] - words[context_.size()]);
}

}  // namespace bpftrim
