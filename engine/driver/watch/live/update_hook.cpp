#include "driver/watch/live/update_hook.h"

#include <bpf/btf.h>
#include <fmt/core.h>

#include <algorithm>
#include <atomic>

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

/// The helpers that read memory ask for such a licence.
Descriptor load_code(bpf_prog_type type, const HookCode& code, bpf_attach_type where = {}, std::uint32_t function = 0) {
  Submission submission{.type = type, .license = "Dual MIT/GPL", .insns = code};
  reset_options(submission.options);
  submission.options.expected_attach_type = where;
  submission.options.attach_btf_id = function;
  Verified verified = verify(submission);
  if (!verified.program) throw EnvironmentError(verified.result.reason);
  return std::move(verified.program);
}

/// In a container, `gettid` gives another number than programs see.
std::int32_t own_thread_number() {
  const Descriptor program = load_code(BPF_PROG_TYPE_RAW_TRACEPOINT, thread_number_code());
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
  HookPlan plan{
      .guard_fd = guard.fd(),
      .slots_fd = slots.fd(),
      .owner = own_thread_number(),
      .path = {types.offset("task_struct", "files"), types.offset("files_struct", "fdt"), types.offset("fdtable", "fd"),
               types.offset("file", "private_data"), types.offset("bpf_map", "id")}};
  for (const auto& [name, map] : counted) {
    names_.push_back(name);
    plan.map_ids.push_back(map.info().id);
  }
  attach(BPF_TRACE_FEXIT, function, system_call_code(plan, true));
  attach(BPF_TRACE_FENTRY, function, system_call_code(plan, false));
  const Descriptor& last = programs_.emplace_back(load_code(BPF_PROG_TYPE_RAW_TRACEPOINT, owner_exit_code(plan)));
  links_.emplace_back(succeeded(bpf_raw_tracepoint_open("sched_process_exit", last.get()), "attach to a tracepoint"));
  try_out(guard);
}

UpdateHook::~UpdateHook() { clear_guard(); }

void UpdateHook::attach(bpf_attach_type where, std::uint32_t function, const HookCode& code) {
  const Descriptor& program = programs_.emplace_back(load_code(BPF_PROG_TYPE_TRACING, code, where, function));
  links_.emplace_back(
      succeeded(bpf_raw_tracepoint_open(nullptr, program.get()), fmt::format("attach to {}", kHookedFunction)));
}

/// A compiler may have inlined the function where it matters, and kept a copy.
void UpdateHook::try_out(const LiveMap& guard) {
  const std::uint32_t zero = 0;
  succeeded(bpf_map_update_elem(guard.fd(), &zero, &zero, BPF_ANY), "write the guard");
  if (take_updates(BPFTRIM_GUARD) == 0)
    throw EnvironmentError(fmt::format("its updates do not pass through {}", kHookedFunction));
}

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
