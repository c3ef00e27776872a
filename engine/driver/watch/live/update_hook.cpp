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
/// The kernel calls these through pointers, so no compiler can inline them. Each has a struct that tells whether the
/// kernel has that part at all.
constexpr std::array<std::pair<const char*, const char*>, 4> kTcFunctions{{{"tcx_link_release", "tcx_link"},
                                                                           {"tc_new_tfilter", "tcf_net"},
                                                                           {"tc_del_tfilter", "tcf_net"},
                                                                           {"tc_ctl_chain", "tcf_net"}}};
constexpr std::size_t kHookSlots = 256;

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

  [[nodiscard]] bool has(const char* name, std::uint32_t kind) const {
    return btf__find_by_name_kind(types_.get(), name, kind) > 0;
  }
  [[nodiscard]] std::uint32_t function(const char* name) const { return find(name, BTF_KIND_FUNC); }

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
/// has loaded may write any map, and has not run yet. One that is attached may join a hook, or extend a fused one.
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
  for (const int command :
       {BPF_PROG_ATTACH, BPF_PROG_DETACH, BPF_LINK_CREATE, BPF_LINK_UPDATE, BPF_LINK_DETACH, BPF_RAW_TRACEPOINT_OPEN})
    text += fmt::format("if w1 == {} goto L7\n", command);
  if (is_exit) text += fmt::format("if w1 == {} goto L7\n", int{BPF_PROG_LOAD});
  return text + "goto L2; L7:\n" + unless_owner(plan, "L1") + "goto L2; L3:\n";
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
  return map_address(plan.slots_fd, 0) + fmt::format(R"(r4 = {}
                        L8:; r2 = *(u64 *)(r1 + {}); if w2 == 0 goto L2; if w2 == w3 goto L6
                        r1 += {}; r4 += -1; if r4 != 0 goto L8
                        goto L2
                        L6:; r2 = {}; lock fetch_add *(u64 *)(r1 + {}), r2
                        r2 = *(u64 *)(r1 + {}); if w2 == 0 goto L2;)",
                                                     kHookSlots, offsetof(HookSlot, map_id), sizeof(HookSlot),
                                                     is_exit ? 1 : 0, offsetof(HookSlot, updates),
                                                     offsetof(HookSlot, is_covered));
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

LiveMap make_slots() {
  bpf_map_create_opts options;
  reset_options(options);
  options.map_flags = BPF_F_MMAPABLE;
  const int fd = bpf_map_create(BPF_MAP_TYPE_ARRAY, "bpftrim_hook", 4, kHookSlots * sizeof(HookSlot), 1, &options);
  return LiveMap(Descriptor(succeeded(fd, "make a map")));
}

}  // namespace

UpdateHook::UpdateHook(const LiveMap& guard, const LiveMaps& watched) : guard_map_(guard), guard_(guard.share()) {
  const KernelTypes types;
  const std::uint32_t function = types.hooked_function();
  const LiveMap slots = make_slots();
  slots_ = slots.share();
  const HookPlan plan{.types = types, .guard_fd = guard.fd(), .slots_fd = slots.fd(), .owner = own_thread_number()};
  watch({{BPFTRIM_GUARD, guard}});
  surround(kHookedFunction, function, [&](bool is_exit) { return system_call_code(plan, is_exit); });
  programs_.push_back(load_code(BPF_PROG_TYPE_RAW_TRACEPOINT, unless_owner(plan, "L2") + clear_and_leave(plan)));
  links_.emplace_back(
      succeeded(bpf_raw_tracepoint_open("sched_process_exit", programs_.back().get()), "attach to a tracepoint"));

  // A compiler may have inlined the function where it matters, and kept a copy.
  const std::uint32_t zero = 0;
  succeeded(bpf_map_update_elem(guard.fd(), &zero, &zero, BPF_ANY), "write the guard");
  if (take_updates(BPFTRIM_GUARD) == 0)
    throw EnvironmentError(fmt::format("its updates do not pass through {}", kHookedFunction));
  watch(watched);
}

UpdateHook::~UpdateHook() { clear_guard(); }

void UpdateHook::surround(const char* function, std::uint32_t type_id,
                          const std::function<std::string(bool is_exit)>& code) {
  for (const bpf_attach_type where : {BPF_TRACE_FEXIT, BPF_TRACE_FENTRY}) {
    programs_.push_back(load_code(BPF_PROG_TYPE_TRACING, code(where == BPF_TRACE_FEXIT), where, type_id));
    links_.emplace_back(
        succeeded(bpf_raw_tracepoint_open(nullptr, programs_.back().get()), fmt::format("attach to {}", function)));
  }
}

void UpdateHook::watch_tc() {
  const KernelTypes types;
  const HookPlan plan{.types = types, .guard_fd = guard_map_.fd()};
  for (const auto& [function, sign] : kTcFunctions) {
    if (types.has(sign, BTF_KIND_STRUCT))
      surround(function, types.function(function), [&](bool /*is_exit*/) { return clear_and_leave(plan); });
  }
}

HookSlot& UpdateHook::slot(std::size_t index) const { return reinterpret_cast<HookSlot*>(slots_.get())[index]; }

void UpdateHook::watch(const LiveMaps& watched) {
  std::vector<std::uint64_t> ids;
  places_.clear();
  for (const auto& [name, map] : watched) {
    places_[name] = std::ranges::find(ids, map.info().id) - ids.begin();
    if (places_[name] == ids.size()) ids.push_back(map.info().id);
  }
  if (ids.size() > kHookSlots) throw EnvironmentError(fmt::format("cannot watch more than {} maps", kHookSlots));
  ids.resize(kHookSlots);
  for (std::size_t index = 0; index < kHookSlots; ++index) {
    if (slot(index).map_id == ids[index]) continue;
    clear_guard();
    std::atomic_ref(slot(index).map_id).store(ids[index]);
    std::atomic_ref(slot(index).updates).store(0);
  }
}

void UpdateHook::cover(const std::set<std::string>& maps) {
  std::set<std::size_t> covered;
  for (const std::string& name : maps) covered.insert(places_.at(name));
  for (const auto& [name, index] : places_) std::atomic_ref(slot(index).is_covered).store(covered.count(index));
}

std::uint64_t UpdateHook::take_updates(const std::string& map) {
  return places_.contains(map) ? std::atomic_ref(slot(places_.at(map)).updates).exchange(0) : 0;
}

void UpdateHook::make_up_for_skipped_runs() {
  std::uint64_t skipped = 0;
  for (const Descriptor& program : programs_) skipped += read_counters(program).skipped;
  if (std::exchange(skipped_, skipped) != skipped) clear_guard();
}

void UpdateHook::clear_guard() const { std::atomic_ref(*reinterpret_cast<std::uint32_t*>(guard_.get())).store(0); }

}  // namespace bpftrim
