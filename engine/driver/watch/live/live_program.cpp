#include "driver/watch/live/live_program.h"

#include <bpf/libbpf.h>
#include <fcntl.h>

#include <algorithm>

#include "driver/watch/live/calls.h"
#include "elf/file/elf_image.h"
#include "elf/file/libbpf.h"
#include "include/bpftrim/manifest.h"
#include "kernel/loader/syscalls.h"

namespace bpftrim {
namespace {

constexpr std::array kOwnMaps{BPFTRIM_TABLES, BPFTRIM_STATE, BPFTRIM_SAMPLES};
constexpr std::size_t kLogSize = 16 << 20;

Descriptor duplicate(int fd) {
  return Descriptor(succeeded(or_errno(::fcntl(fd, F_DUPFD_CLOEXEC, 3)), "keep a descriptor"));
}

/// libbpf would store the initializers of a program array in the live one.
Bytes without_initializers(const Object& object) {
  ElfImage image = object.image();
  const std::optional<std::size_t> maps = image.find_section(".maps");
  if (!maps || image.sections[*maps].relocations.empty()) return object.bytes();
  image.sections[*maps].relocations.clear();
  return write_elf(image);
}

/// Returns the maps that loading will make.
std::map<std::string, bpf_map*> choose_maps(bpf_object* object, const LiveMaps& shared) {
  for (bpf_map* map = nullptr; (map = bpf_object__next_map(object, map)) != nullptr;) {
    bpf_map__set_pin_path(map, nullptr);
    bpf_map__set_autocreate(map, false);
  }
  // Reuse gives a map the live one's name, so all are found first.
  std::map<std::string, bpf_map*> own;
  for (const char* name : kOwnMaps) {
    if (bpf_map* map = bpf_object__find_map_by_name(object, name)) own.emplace(name, map);
  }
  std::map<bpf_map*, int> reused;
  for (const auto& [name, live] : shared) {
    if (bpf_map* map = bpf_object__find_map_by_name(object, name.c_str())) reused.emplace(map, live.fd());
  }
  for (const auto& [map, fd] : reused) {
    bpf_map__set_autocreate(map, true);
    succeeded(bpf_map__reuse_fd(map, fd), "share a map");
  }
  for (const auto& [name, map] : own) {
    bpf_map__set_autocreate(map, true);
    if (name == BPFTRIM_STATE) bpf_map__set_map_flags(map, bpf_map__map_flags(map) | BPF_F_MMAPABLE);
  }
  return own;
}

bpf_program* choose_program(bpf_object* object, const std::string& name) {
  for (bpf_program* each = nullptr; (each = bpf_object__next_program(object, each)) != nullptr;)
    bpf_program__set_autoload(each, name == bpf_program__name(each));
  return bpf_object__find_program_by_name(object, name.c_str());
}

int set_type(bpf_program* program, const LoadType& type) {
  if (bpf_program__type(program) != type.number)
    bpf_program__set_type(program, static_cast<bpf_prog_type>(type.number));
  if (type.attach_type) bpf_program__set_expected_attach_type(program, *type.attach_type);
  if (!type.target) return 0;
  bpf_program__set_expected_attach_type(program, {});
  bpf_program__set_flags(program, bpf_program__flags(program) & ~BPF_F_XDP_HAS_FRAGS);
  return bpf_program__set_attach_target(program, type.target->get(), type.function.c_str());
}

}  // namespace

RunCounters read_counters(const Descriptor& program) {
  const bpf_prog_info info = program_info(program);
  return {.runs = info.run_cnt, .nanoseconds = info.run_time_ns, .skipped = info.recursion_misses};
}

LiveProgram::LiveProgram(Descriptor program) : fd(std::move(program)), map_ids(program_info(fd).nr_map_ids) {
  const bpf_prog_info info = program_info(fd, {.nr_map_ids = static_cast<std::uint32_t>(map_ids.size()),
                                               .map_ids = reinterpret_cast<std::uintptr_t>(map_ids.data())});
  id = info.id;
  type.number = info.type;
  name = info.name;
  std::ranges::copy(info.tag, tag.begin());
  is_bound_to_device = info.ifindex != 0;
  is_gpl_compatible = info.gpl_compatible != 0;
}

std::optional<LiveProgram> LiveProgram::with_id(std::uint32_t id) {
  const int fd = bpf_prog_get_fd_by_id(id);
  if (fd == -ENOENT) return std::nullopt;
  return LiveProgram(Descriptor(succeeded(fd, "open a loaded program, which takes CAP_SYS_ADMIN")));
}

std::optional<std::vector<std::pair<std::int32_t, std::int32_t>>> LiveProgram::map_loads() const {
  constexpr int kBlindingRegister = 11;
  std::vector<bpf_insn> code(program_info(fd).xlated_prog_len / sizeof(bpf_insn));
  const bpf_prog_info info =
      program_info(fd, {.xlated_prog_len = static_cast<std::uint32_t>(code.size() * sizeof(bpf_insn)),
                        .xlated_prog_insns = reinterpret_cast<std::uintptr_t>(code.data())});
  if (code.empty() || info.xlated_prog_insns == 0) return std::nullopt;
  std::vector<std::pair<std::int32_t, std::int32_t>> loads;
  for (std::size_t at = 0; at + 1 < code.size(); ++at) {
    const bpf_insn& insn = code[at];
    if (insn.code == (BPF_ALU64 | BPF_XOR | BPF_K) && insn.dst_reg == kBlindingRegister) return std::nullopt;
    if (insn.code == (BPF_LD | BPF_IMM | BPF_DW) &&
        (insn.src_reg == BPF_PSEUDO_MAP_FD || insn.src_reg == BPF_PSEUDO_MAP_VALUE))
      loads.emplace_back(insn.imm, code[at + 1].imm);
  }
  return loads;
}

bool LiveProgram::may_be_named(const std::string& function) const {
  return name.empty() || name == function.substr(0, BPF_OBJ_NAME_LEN - 1);
}

std::set<std::uint32_t> loaded_program_ids() {
  std::set<std::uint32_t> ids;
  int status = 0;
  for (std::uint32_t id = 0; (status = bpf_prog_get_next_id(id, &id)) == 0;) ids.insert(id);
  if (status != -ENOENT) succeeded(status, "list the loaded programs");
  return ids;
}

LiveExtensions::LiveExtensions() {
  std::map<std::uint32_t, std::string> loaded;
  for (const std::uint32_t id : loaded_program_ids()) {
    const std::optional<LiveProgram> program = LiveProgram::with_id(id);
    if (program && program->type.number == BPF_PROG_TYPE_EXT) loaded.emplace(id, program->name);
  }
  // To look at a link is to hold it, and one that its owner closes meanwhile stays attached for that moment.
  if (loaded.empty()) return;
  for_each_link([&](const Descriptor& /*link*/, const bpf_link_info& info) {
    if (info.type == BPF_LINK_TYPE_TRACING && loaded.contains(info.prog_id))
      names_.emplace(info.tracing.target_obj_id, loaded.at(info.prog_id));
  });
}

std::optional<std::string> LiveExtensions::of(const LiveProgram& program) const {
  const auto found = names_.find(names_.contains(program.id) ? program.id : 0);
  // An extension finds its function by the program's BTF.
  if (found == names_.end() || program_info(program.fd).nr_func_info == 0) return std::nullopt;
  return found->second;
}

void for_each_link(const std::function<void(Descriptor, const bpf_link_info&)>& visit) {
  int status = 0;
  for (std::uint32_t id = 0; (status = bpf_link_get_next_id(id, &id)) == 0;) {
    const int opened = bpf_link_get_fd_by_id(id);
    if (opened == -ENOENT || opened == -EAGAIN) continue;
    Descriptor link(succeeded(opened, "open a link"));
    bpf_link_info info;
    std::uint32_t size = sizeof info;
    std::memset(&info, 0, size);
    succeeded(bpf_obj_get_info_by_fd(link.get(), &info, &size), "ask about a link");
    visit(std::move(link), info);
  }
  if (status != -ENOENT) succeeded(status, "list the links");
}

LoadedBeside load_beside(const Object& object, const std::string& program, const LoadType& type,
                         const LiveMaps& shared) {
  const LibbpfListener silence;
  const Bytes file = without_initializers(object);
  const std::unique_ptr<bpf_object, void (*)(bpf_object*)> opened(
      bpf_object__open_mem(file.data(), file.size(), nullptr), bpf_object__close);
  if (!opened) return {.refusal = "libbpf cannot open the object: " + error_text(errno)};
  bpf_program* chosen = choose_program(opened.get(), program);
  if (chosen == nullptr) return {.refusal = "libbpf finds no such program"};
  if (const int status = set_type(chosen, type); status != 0)
    return {.refusal = "cannot extend " + type.function + ": " + error_text(-status)};
  const std::map<std::string, bpf_map*> own = choose_maps(opened.get(), shared);

  // Not a vector: the buffer is touched only after a refusal.
  const auto log = std::make_unique_for_overwrite<char[]>(kLogSize);
  log[0] = '\0';
  bpf_program__set_log_buf(chosen, log.get(), kLogSize);
  if (const int status = bpf_object__load(opened.get()); status != 0) {
    const std::string reason = complaint(log.get());
    return {.refusal = reason.empty() ? error_text(-status) : reason};
  }
  LoadedBeside loaded{.program = LiveProgram(duplicate(bpf_program__fd(chosen)))};
  for (const auto& [name, map] : own) loaded.own_maps.emplace(name, duplicate(bpf_map__fd(map)));
  return loaded;
}

}  // namespace bpftrim
