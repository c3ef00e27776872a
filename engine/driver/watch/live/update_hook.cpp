#include "driver/watch/live/update_hook.h"

#include <bpf/btf.h>
#include <fmt/core.h>

#include <algorithm>
#include <atomic>

#include "bpf/assembly.h"
#include "bpf/encoding.h"
#include "driver/watch/live/calls.h"
#include "driver/watch/live/live_program.h"
#include "include/bpftrim/manifest.h"

namespace bpftrim {
namespace {

/// All commands pass through it, from any ABI, while the functions of single commands are often inlined.
constexpr const char* kHookedFunction = "__sys_bpf";

class KernelTypes {
 public:
  KernelTypes() {
    if (!types_) throw EnvironmentError("it has no BTF");
  }

  [[nodiscard]] std::uint32_t hooked_function() const {
    const std::uint32_t id = find(kHookedFunction, BTF_KIND_FUNC);
    const btf_type* prototype = type(type(id)->type);
    if (btf_vlen(prototype) < 2 || btf__resolve_size(types_.get(), btf_params(prototype)[1].type) != 16)
      throw EnvironmentError(fmt::format("its {} has other arguments", kHookedFunction));
    return id;
  }

  [[nodiscard]] std::int32_t offset(const char* structure, std::string_view member) const {
    const std::optional<std::int32_t> found = offset_in(type(find(structure, BTF_KIND_STRUCT)), member);
    if (!found) throw EnvironmentError(fmt::format("its struct {} has no {}", structure, member));
    return *found;
  }

 private:
  [[nodiscard]] const btf_type* type(std::uint32_t id) const { return btf__type_by_id(types_.get(), id); }

  [[nodiscard]] std::uint32_t find(const char* name, std::uint32_t kind) const {
    const int id = btf__find_by_name_kind(types_.get(), name, kind);
    if (id < 0) throw EnvironmentError(fmt::format("it has no {}", name));
    return id;
  }

  /// Also within members that have no name.
  [[nodiscard]] std::optional<std::int32_t> offset_in(const btf_type* outer, std::string_view wanted) const {
    for (std::uint32_t i = 0; btf_is_composite(outer) && i < btf_vlen(outer); ++i) {
      const btf_member& member = btf_members(outer)[i];
      const std::string_view name = btf__name_by_offset(types_.get(), member.name_off);
      const auto start = static_cast<std::int32_t>(btf_member_bit_offset(outer, i) / 8);
      if (name == wanted) return start;
      if (const auto inner = name.empty() ? offset_in(type(member.type), wanted) : std::nullopt) return start + *inner;
    }
    return std::nullopt;
  }

  std::unique_ptr<btf, void (*)(btf*)> types_{btf__parse_raw("/sys/kernel/btf/vmlinux"), btf__free};
};

struct HookPlan {
  const KernelTypes& types;
  int guard_fd = -1;
  int slots_fd = -1;
  std::vector<std::uint32_t> map_ids;
  /// The thread that arms, as the first PID namespace numbers it.
  std::int32_t owner = 0;
};

// The programs are assembly text. In `clear_and_leave`, at their end, L1 clears the guard and L2 leaves it alone.

std::string call_of(bpf_func_id helper) { return fmt::format("call {}\n", static_cast<int>(helper)); }

/// r1 = an address in a map's value. Every wide load is such a one, as `assemble_hook` tells the kernel.
std::string map_address(int map, std::size_t offset) { return fmt::format("r1 = {} ll\n", offset << 32 | map); }

std::string unless_owner(const HookPlan& plan, std::string_view label) {
  return call_of(BPF_FUNC_get_current_pid_tgid) + fmt::format("if w0 != {} goto {}\n", plan.owner, label);
}

std::string clear_and_leave(const HookPlan& plan) {
  return "L1:\n" + map_address(plan.guard_fd, 0) + "r2 = 0; lock xchg *(u32 *)(r1 + 0), r2\n L2:; r0 = 0; exit";
}

/// Goes on only for a command that writes a map, with the offset of its descriptor in r7. A program that someone else
/// has loaded may write any map, and has not run yet.
std::string sort_commands(const HookPlan& plan, bool is_exit) {
  const auto accept = [](std::size_t offset, const std::vector<int>& commands) {
    std::string text = fmt::format("r7 = {}\n", offset);
    for (const int command : commands) text += fmt::format("if w1 == {} goto L3\n", command);
    return text;
  };
  std::string text = "r1 = *(u64 *)(r6 + 0)\n";
  text +=
      accept(offsetof(bpf_attr, map_fd), {BPF_MAP_UPDATE_ELEM, BPF_MAP_DELETE_ELEM, BPF_MAP_LOOKUP_AND_DELETE_ELEM});
  text += accept(offsetof(bpf_attr, batch.map_fd),
                 {BPF_MAP_UPDATE_BATCH, BPF_MAP_DELETE_BATCH, BPF_MAP_LOOKUP_AND_DELETE_BATCH});
  if (is_exit) text += fmt::format("if w1 != {} goto L2\n", int{BPF_PROG_LOAD}) + unless_owner(plan, "L1");
  return text + "goto L2; L3:\n";
}

/// Into r7. The second argument of `__sys_bpf(cmd, uattr, size)` is a pointer, and a bit that tells whose it is. A
/// program of the type `syscall` passes kernel memory.
std::string read_descriptor() {
  return fmt::format(R"(r3 = *(u64 *)(r6 + 8); r3 += r7
                        r1 = r10; r1 += -8; r2 = 4
                        r4 = *(u64 *)(r6 + 16)
                        if w4 & 1 goto L4
                        call {}; goto L5
                        L4:; call {}
                        L5:; if w0 != 0 goto L1
                        r7 = *(u32 *)(r10 - 8);)",
                     int{BPF_FUNC_probe_read_user}, int{BPF_FUNC_probe_read_kernel});
}

/// r3 = *(r3 + offset). What cannot be read clears the guard, since it might have been a covered map.
std::string follow(std::int32_t offset, int size = 8) {
  return fmt::format("r3 += {}; r1 = r10; r1 += -8; r2 = {}; call {}; if w0 != 0 goto L1; r3 = *(u{} *)(r10 - 8)\n",
                     offset, size, int{BPF_FUNC_probe_read_kernel}, 8 * size);
}

/// r3 = current->files->fdt->fd[r7]->private_data->id. For a descriptor that is no map's this gives any number, and the
/// system call fails.
std::string read_map_id(const KernelTypes& types) {
  std::string text = call_of(BPF_FUNC_get_current_task) + "r3 = r0\n";
  text += follow(types.offset("task_struct", "files"));
  text += follow(types.offset("files_struct", "fdt"));
  text += follow(types.offset("fdtable", "fd"));
  text += "r7 <<= 3; r3 += r7\n" + follow(0);
  text += follow(types.offset("file", "private_data"));
  return text + follow(types.offset("bpf_map", "id"), 4);
}

/// Goes on only for a covered map. The fetching addition is a full barrier: either this sees a map as covered, or the
/// arming that has covered it sees the write.
std::string count_update(const HookPlan& plan, bool is_exit) {
  std::string text;
  for (std::size_t i = 0; i < plan.map_ids.size(); ++i) {
    text += map_address(plan.slots_fd, i * sizeof(HookSlot));
    text += fmt::format("if w3 == {} goto L6\n", static_cast<std::int32_t>(plan.map_ids[i]));
  }
  return text + fmt::format(R"(goto L2
                               L6:; r2 = {}; lock fetch_add *(u64 *)(r1 + {}), r2
                               r2 = *(u64 *)(r1 + {}); if w2 == 0 goto L2;)",
                            is_exit ? 1 : 0, offsetof(HookSlot, updates), offsetof(HookSlot, is_covered));
}

/// For the entry or the exit of `__sys_bpf`.
std::string system_call_code(const HookPlan& plan, bool is_exit) {
  return "r6 = r1\n" + sort_commands(plan, is_exit) + read_descriptor() + read_map_id(plan.types) +
         count_update(plan, is_exit) + clear_and_leave(plan);
}

std::vector<bpf_insn> assemble_hook(std::string_view text) {
  const Bytes encoded = encode(parse_code(text));
  std::vector<bpf_insn> insns(encoded.size() / kSlotSize);
  std::memcpy(insns.data(), encoded.data(), encoded.size());
  for (bpf_insn& insn : insns) {
    if (insn.code == (BPF_LD | BPF_IMM | BPF_DW)) insn.src_reg = BPF_PSEUDO_MAP_VALUE;
  }
  return insns;
}

Descriptor load_code(bpf_prog_type type, std::string_view text, bpf_attach_type where = {},
                     std::uint32_t function = 0) {
  const std::vector<bpf_insn> insns = assemble_hook(text);
  // The helpers that read memory ask for such a licence.
  Submission submission{.type = type, .license = "Dual MIT/GPL", .insns = insns};
  reset_options(submission.options);
  submission.options.expected_attach_type = where;
  submission.options.attach_btf_id = function;
  Verified verified = verify(submission);
  if (!verified.program) throw EnvironmentError(verified.result.reason);
  return std::move(verified.program);
}

/// In a container, `gettid` gives another number than programs see.
std::int32_t own_thread_number() {
  const Descriptor program = load_code(BPF_PROG_TYPE_RAW_TRACEPOINT, call_of(BPF_FUNC_get_current_pid_tgid) + "exit");
  bpf_test_run_opts run;
  reset_options(run);
  succeeded(bpf_prog_test_run_opts(program.get(), &run), "run a tracepoint's program");
  return static_cast<std::int32_t>(run.retval);
}

LiveMap make_slots(std::size_t count) {
  bpf_map_create_opts options;
  reset_options(options);
  options.map_flags = BPF_F_MMAPABLE;
  const int fd = bpf_map_create(BPF_MAP_TYPE_ARRAY, "bpftrim_hook", 4, count * sizeof(HookSlot), 1, &options);
  return LiveMap(Descriptor(succeeded(fd, "make a map")));
}

}  // namespace

UpdateHook::UpdateHook(const LiveMap& guard, const LiveMaps& watched) : guard_(guard.share()) {
  const KernelTypes types;
  const std::uint32_t function = types.hooked_function();
  LiveMaps counted = watched;
  counted.emplace(BPFTRIM_GUARD, guard);
  const LiveMap slots = make_slots(counted.size());
  slots_ = slots.share();
  HookPlan plan{.types = types, .guard_fd = guard.fd(), .slots_fd = slots.fd(), .owner = own_thread_number()};
  for (const auto& [name, map] : counted) {
    names_.push_back(name);
    plan.map_ids.push_back(map.info().id);
  }
  for (const bpf_attach_type where : {BPF_TRACE_FEXIT, BPF_TRACE_FENTRY}) {
    programs_.push_back(
        load_code(BPF_PROG_TYPE_TRACING, system_call_code(plan, where == BPF_TRACE_FEXIT), where, function));
    links_.emplace_back(succeeded(bpf_raw_tracepoint_open(nullptr, programs_.back().get()),
                                  fmt::format("attach to {}", kHookedFunction)));
  }
  programs_.push_back(load_code(BPF_PROG_TYPE_RAW_TRACEPOINT, unless_owner(plan, "L2") + clear_and_leave(plan)));
  links_.emplace_back(
      succeeded(bpf_raw_tracepoint_open("sched_process_exit", programs_.back().get()), "attach to a tracepoint"));

  // A compiler may have inlined the function where it matters, and kept a copy.
  const std::uint32_t zero = 0;
  succeeded(bpf_map_update_elem(guard.fd(), &zero, &zero, BPF_ANY), "write the guard");
  if (take_updates(BPFTRIM_GUARD) == 0)
    throw EnvironmentError(fmt::format("its updates do not pass through {}", kHookedFunction));
}

UpdateHook::~UpdateHook() { clear_guard(); }

HookSlot& UpdateHook::slot(const std::string& map) const {
  return reinterpret_cast<HookSlot*>(slots_.get())[std::ranges::find(names_, map) - names_.begin()];
}

void UpdateHook::cover(const std::set<std::string>& maps) {
  for (const std::string& name : names_) std::atomic_ref(slot(name).is_covered).store(maps.count(name));
}

std::uint64_t UpdateHook::take_updates(const std::string& map) {
  return std::atomic_ref(slot(map).updates).exchange(0);
}

void UpdateHook::make_up_for_skipped_runs() {
  std::uint64_t skipped = 0;
  for (const Descriptor& program : programs_) skipped += read_counters(program).skipped;
  if (std::exchange(skipped_, skipped) != skipped) clear_guard();
}

void UpdateHook::clear_guard() const { std::atomic_ref(*reinterpret_cast<std::uint32_t*>(guard_.get())).store(0); }

}  // namespace bpftrim
