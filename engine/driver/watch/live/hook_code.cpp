#include "driver/watch/live/hook_code.h"

#include <cstddef>
#include <map>

namespace bpftrim {
namespace {

enum class HookLabel : std::uint8_t { Resolve, FromKernel, HaveDescriptor, Count, Clear, Leave };

// The arguments of `__sys_bpf(cmd, uattr, size)`. The second is a pointer, and a bit that tells whose it is.
constexpr int kCommand = 0;
constexpr int kAttributes = 8;
constexpr int kIsKernelPointer = 16;
constexpr int kScratch = -8;

class HookWriter {
 public:
  void emit(int code, int dst = 0, int src = 0, int offset = 0, std::int32_t imm = 0) {
    code_.push_back({static_cast<std::uint8_t>(code), static_cast<std::uint8_t>(dst & 15),
                     static_cast<std::uint8_t>(src & 15), static_cast<std::int16_t>(offset), imm});
  }
  void compute(int operation, int dst, std::int32_t imm) { emit(BPF_ALU64 | operation | BPF_K, dst, 0, 0, imm); }
  void combine(int operation, int dst, int src) { emit(BPF_ALU64 | operation | BPF_X, dst, src); }
  void load(int size, int dst, int base, int offset) { emit(BPF_LDX | BPF_MEM | size, dst, base, offset); }
  void call(bpf_func_id helper) { emit(BPF_JMP | BPF_CALL, 0, 0, 0, helper); }
  void address(int dst, int map, std::size_t offset) {
    emit(BPF_LD | BPF_IMM | BPF_DW, dst, BPF_PSEUDO_MAP_VALUE, 0, map);
    emit(0, 0, 0, 0, static_cast<std::int32_t>(offset));
  }
  /// Compares the lower 32 bits.
  void jump_if(int condition, int reg, std::int32_t imm, HookLabel label) {
    jumps_.emplace(code_.size(), label);
    emit(BPF_JMP32 | condition | BPF_K, reg, 0, 0, imm);
  }
  void jump(HookLabel label) {
    jumps_.emplace(code_.size(), label);
    emit(BPF_JMP | BPF_JA);
  }
  void place(HookLabel label) { places_.emplace(label, code_.size()); }

  HookCode finish() {
    emit(BPF_JMP | BPF_EXIT);
    for (const auto& [at, label] : jumps_) code_[at].off = static_cast<std::int16_t>(places_.at(label) - at - 1);
    return code_;
  }

 private:
  HookCode code_;
  std::map<std::size_t, HookLabel> jumps_;
  std::map<HookLabel, std::size_t> places_;
};

void pass_scratch(HookWriter& out, int size) {
  out.combine(BPF_MOV, 1, 10);
  out.compute(BPF_ADD, 1, kScratch);
  out.compute(BPF_MOV, 2, size);
}

/// r3 = *(r3 + offset). What cannot be read clears the guard, since it might have been a covered map.
void follow(HookWriter& out, std::int32_t offset, int size = 8) {
  out.compute(BPF_ADD, 3, offset);
  pass_scratch(out, size);
  out.call(BPF_FUNC_probe_read_kernel);
  out.jump_if(BPF_JNE, 0, 0, HookLabel::Clear);
  out.load(size == 8 ? BPF_DW : BPF_W, 3, 10, kScratch);
}

/// Goes on only for a command that writes a map, with the offset of its descriptor in r7. A program that someone else
/// has loaded may write any map, and has not run yet.
void sort_commands(HookWriter& out, const HookPlan& plan, bool is_exit) {
  out.load(BPF_DW, 1, 6, kCommand);
  out.compute(BPF_MOV, 7, offsetof(bpf_attr, map_fd));
  for (const bpf_cmd command : {BPF_MAP_UPDATE_ELEM, BPF_MAP_DELETE_ELEM, BPF_MAP_LOOKUP_AND_DELETE_ELEM})
    out.jump_if(BPF_JEQ, 1, command, HookLabel::Resolve);
  out.compute(BPF_MOV, 7, offsetof(bpf_attr, batch.map_fd));
  for (const bpf_cmd command : {BPF_MAP_UPDATE_BATCH, BPF_MAP_DELETE_BATCH, BPF_MAP_LOOKUP_AND_DELETE_BATCH})
    out.jump_if(BPF_JEQ, 1, command, HookLabel::Resolve);
  if (is_exit) {
    out.jump_if(BPF_JNE, 1, BPF_PROG_LOAD, HookLabel::Leave);
    out.call(BPF_FUNC_get_current_pid_tgid);
    out.jump_if(BPF_JNE, 0, plan.owner, HookLabel::Clear);
  }
  out.jump(HookLabel::Leave);
  out.place(HookLabel::Resolve);
}

/// Into r7. A program of the type `syscall` passes kernel memory.
void read_descriptor(HookWriter& out) {
  out.load(BPF_DW, 3, 6, kAttributes);
  out.combine(BPF_ADD, 3, 7);
  pass_scratch(out, 4);
  out.load(BPF_DW, 4, 6, kIsKernelPointer);
  out.jump_if(BPF_JSET, 4, 1, HookLabel::FromKernel);
  out.call(BPF_FUNC_probe_read_user);
  out.jump(HookLabel::HaveDescriptor);
  out.place(HookLabel::FromKernel);
  out.call(BPF_FUNC_probe_read_kernel);
  out.place(HookLabel::HaveDescriptor);
  out.jump_if(BPF_JNE, 0, 0, HookLabel::Clear);
  out.load(BPF_W, 7, 10, kScratch);
}

/// Into r3. For a descriptor that is no map's this gives any number, and the call fails.
void read_map_id(HookWriter& out, const DescriptorPath& path) {
  out.call(BPF_FUNC_get_current_task);
  out.combine(BPF_MOV, 3, 0);
  for (const std::int32_t offset : {path.task_files, path.files_table, path.table_array}) follow(out, offset);
  out.compute(BPF_LSH, 7, 3);
  out.combine(BPF_ADD, 3, 7);
  follow(out, 0);
  follow(out, path.file_private);
  follow(out, path.map_id, 4);
}

/// Goes on only for a covered map. The fetching addition is a full barrier: either this sees a map as covered, or the
/// arming that has covered it sees the write.
void count_update(HookWriter& out, const HookPlan& plan, bool is_exit) {
  for (std::size_t i = 0; i < plan.map_ids.size(); ++i) {
    out.address(1, plan.slots_fd, i * sizeof(HookSlot));
    out.jump_if(BPF_JEQ, 3, static_cast<std::int32_t>(plan.map_ids[i]), HookLabel::Count);
  }
  out.jump(HookLabel::Leave);
  out.place(HookLabel::Count);
  out.compute(BPF_MOV, 2, is_exit ? 1 : 0);
  out.emit(BPF_STX | BPF_ATOMIC | BPF_DW, 1, 2, offsetof(HookSlot, updates), BPF_ADD | BPF_FETCH);
  out.load(BPF_DW, 2, 1, offsetof(HookSlot, is_covered));
  out.jump_if(BPF_JEQ, 2, 0, HookLabel::Leave);
}

HookCode clear_and_leave(HookWriter& out, const HookPlan& plan) {
  out.place(HookLabel::Clear);
  out.address(1, plan.guard_fd, 0);
  out.compute(BPF_MOV, 2, 0);
  out.emit(BPF_STX | BPF_ATOMIC | BPF_W, 1, 2, 0, BPF_XCHG);
  out.place(HookLabel::Leave);
  out.compute(BPF_MOV, 0, 0);
  return out.finish();
}

}  // namespace

HookCode system_call_code(const HookPlan& plan, bool is_exit) {
  HookWriter out;
  out.combine(BPF_MOV, 6, 1);
  sort_commands(out, plan, is_exit);
  read_descriptor(out);
  read_map_id(out, plan.path);
  count_update(out, plan, is_exit);
  return clear_and_leave(out, plan);
}

HookCode owner_exit_code(const HookPlan& plan) {
  HookWriter out;
  out.call(BPF_FUNC_get_current_pid_tgid);
  out.jump_if(BPF_JNE, 0, plan.owner, HookLabel::Leave);
  return clear_and_leave(out, plan);
}

HookCode thread_number_code() {
  HookWriter out;
  out.call(BPF_FUNC_get_current_pid_tgid);
  return out.finish();
}

}  // namespace bpftrim
