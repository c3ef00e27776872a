// Under libxdp, the interface's program is a dispatcher, and the user's programs are extensions of its functions prog0,
// prog1 and so on. The kernel cannot exchange an extension: its link has no update, and a function takes no second one.
// So a swap does what libxdp does for any change. It loads another dispatcher, attaches the programs to that one too,
// pins them where libxdp looks for them, and exchanges the dispatchers.
//
// The new dispatcher has the old one's name, BTF and configuration map, which is all that libxdp reads of it. So libxdp
// can go on adding and removing programs, and takes a stand-in along like any other. libxdp itself has no call that
// replaces a program, and between a removal and an addition packets would miss it.

#include <bpf/btf.h>
#include <bpf/libbpf.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>

#include <filesystem>

#include "driver/watch/live/attachment.h"
#include "driver/watch/live/calls.h"
#include "elf/file/byte_access.h"
#include "include/bpftrim/guard.h"
#include "proof/splice/hook_rules.h"

namespace bpftrim {
namespace {

namespace fs = std::filesystem;

constexpr const char* kDispatcherName = "xdp_dispatcher";
constexpr int kMostDispatcherSwaps = 10;

fs::path libxdp_folder() {
  const char* root = std::getenv("LIBXDP_BPFFS");
  return fs::path(root != nullptr ? root : "/sys/fs/bpf") / "xdp";
}

/// libxdp holds this while it reads or changes its pins. Empty if there are none.
Descriptor lock_libxdp() {
  Descriptor folder(::open(libxdp_folder().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (folder) succeeded(or_errno(::flock(folder.get(), LOCK_EX)), "lock " + libxdp_folder().string());
  return folder;
}

fs::path dispatcher_folder(int interface, std::uint32_t id) {
  return libxdp_folder() / fmt::format("dispatch-{}-{}", interface, id);
}

std::string stub_name(std::size_t place) { return fmt::format("prog{}", place); }

/// The dispatcher of an interface, read while libxdp's lock is held.
class LiveDispatcher {
 public:
  /// Nothing if the interface has none, or one whose configuration has fields that are not known here.
  static std::optional<LiveDispatcher> of(int interface) {
    const XdpProgram attached = query_xdp(interface);
    std::optional<LiveProgram> program = attached.id == 0 ? std::nullopt : LiveProgram::with_id(attached.id);
    if (!program || program->name != kDispatcherName || program->map_ids.size() != 1 || program->is_bound_to_device)
      return std::nullopt;
    LiveDispatcher dispatcher(interface, attached.mode, std::move(*program));
    if (!dispatcher.read_configuration() || !dispatcher.read_pins()) return std::nullopt;
    return dispatcher;
  }

  [[nodiscard]] const LiveProgram& program() const { return program_; }
  [[nodiscard]] const std::vector<LiveProgram>& members() const { return members_; }

  /// False if someone else has exchanged the dispatcher meanwhile.
  [[nodiscard]] bool replace(std::size_t place, const LiveProgram& next) const {
    const Descriptor twin = load_twin();
    const fs::path folder = dispatcher_folder(interface_, program_info(twin).id);
    std::error_code error;
    try {
      fs::create_directory(folder, error);
      succeeded(-error.value(), "make " + folder.string());
      for (std::size_t i = 0; i < members_.size(); ++i) extend(twin, i, i == place ? next : members_[i], folder);
      const int status = swap_xdp(interface_, mode_, program_, twin);
      if (status == -EEXIST) {
        fs::remove_all(folder, error);
        return false;
      }
      succeeded(status, "exchange libxdp's dispatcher");
    } catch (const EnvironmentError&) {
      fs::remove_all(folder, error);
      throw;
    }
    // A packet that is still in the old dispatcher would skip the programs whose links are gone.
    bpftrim_wait_for_programs();
    fs::remove_all(dispatcher_folder(interface_, program_.id), error);
    return true;
  }

 private:
  LiveDispatcher(int interface, std::uint32_t mode, LiveProgram program)
      : interface_(interface),
        mode_(mode),
        program_(std::move(program)),
        configuration_(Descriptor(succeeded(bpf_map_get_fd_by_id(program_.map_ids[0]), "open the dispatcher's map"))),
        types_(btf__load_from_kernel_by_id(program_info(program_.fd).btf_id), btf__free) {}

  bool read_configuration() {
    static const std::set<std::string_view> known{"magic",        "dispatcher_version", "num_progs_enabled",
                                                  "is_xdp_frags", "is_xdp_devbound",    "chain_call_actions",
                                                  "run_prios",    "program_flags"};
    const int id = types_ ? btf__find_by_name_kind(types_.get(), "xdp_dispatcher_config", BTF_KIND_STRUCT) : -1;
    if (id < 0) return false;
    const btf_type* layout = btf__type_by_id(types_.get(), id);
    std::map<std::string_view, std::size_t> offsets;
    for (std::uint32_t i = 0; i < btf_vlen(layout); ++i) {
      const std::string_view name = btf__name_by_offset(types_.get(), btf_members(layout)[i].name_off);
      if (!known.contains(name)) return false;
      offsets[name] = btf_member_bit_offset(layout, i) / 8;
    }
    if (!offsets.contains("num_progs_enabled") || !offsets.contains("chain_call_actions")) return false;
    const Bytes values = configuration_.read().at(Bytes(4));
    takes_fragments_ = offsets.contains("is_xdp_frags") && values.at(offsets["is_xdp_frags"]) != 0;
    for (std::size_t i = 0; i < values.at(offsets["num_progs_enabled"]); ++i)
      chain_actions_.push_back(read_at<std::uint32_t>(values, offsets["chain_call_actions"] + 4 * i));
    return true;
  }

  bool read_pins() {
    for (std::size_t i = 0; i < chain_actions_.size(); ++i) {
      Descriptor member(bpf_obj_get((dispatcher_folder(interface_, program_.id) / (stub_name(i) + "-prog")).c_str()));
      if (!member) return false;
      members_.emplace_back(std::move(member));
    }
    return true;
  }

  [[nodiscard]] std::uint32_t function_type(const std::string& name) const {
    return succeeded(btf__find_by_name_kind(types_.get(), name.c_str(), BTF_KIND_FUNC),
                     "find the dispatcher's " + name);
  }

  /// It has only the functions that are in use. Each may change the packet, or its extension could not.
  [[nodiscard]] Descriptor load_twin() const {
    constexpr std::uint8_t kMove = BPF_ALU64 | BPF_MOV, kCall = BPF_JMP | BPF_CALL, kExit = BPF_JMP | BPF_EXIT;
    std::vector<bpf_insn> code{{kMove | BPF_X, 6, 1}};
    std::vector<std::size_t> calls;
    for (const std::uint32_t actions : chain_actions_) {
      calls.push_back(code.size() + 1);
      code.insert(code.end(), {{kMove | BPF_X, 1, 6},
                               {kCall, 0, BPF_PSEUDO_CALL},
                               {BPF_ALU | BPF_MOV, 1, 0, 0, static_cast<std::int32_t>(actions)},
                               {BPF_ALU64 | BPF_RSH | BPF_X, 1, 0},
                               {BPF_JMP | BPF_JSET, 1, 0, 1, 1},
                               {kExit}});
    }
    code.insert(code.end(), {{kMove, 0, 0, 0, XDP_PASS}, {kExit}});
    std::vector<bpf_func_info> functions{{0, function_type(kDispatcherName)}};
    for (std::size_t i = 0; i < calls.size(); ++i) {
      code[calls[i]].imm = static_cast<std::int32_t>(code.size() - calls[i] - 1);
      functions.push_back({static_cast<std::uint32_t>(code.size()), function_type(stub_name(i))});
      code.insert(
          code.end(),
          {{kMove, 2}, {kCall, 0, 0, 0, BPF_FUNC_xdp_adjust_tail}, {kMove, 0, 0, 0, kXdpPlaceholderResult}, {kExit}});
    }

    const Descriptor types(
        succeeded(bpf_btf_get_fd_by_id(program_info(program_.fd).btf_id), "open the dispatcher's BTF"));
    bpf_prog_load_opts options;
    reset_options(options);
    options.expected_attach_type = BPF_XDP;
    options.prog_flags = takes_fragments_ ? BPF_F_XDP_HAS_FRAGS : 0;
    options.prog_btf_fd = types.get();
    options.func_info = functions.data();
    options.func_info_cnt = functions.size();
    options.func_info_rec_size = sizeof(bpf_func_info);
    Descriptor twin(
        succeeded(bpf_prog_load(BPF_PROG_TYPE_XDP, kDispatcherName, "GPL", code.data(), code.size(), &options),
                  "load a dispatcher"));
    succeeded(bpf_prog_bind_map(twin.get(), configuration_.fd(), nullptr), "give a dispatcher its configuration");
    return twin;
  }

  void extend(const Descriptor& twin, std::size_t place, const LiveProgram& member, const fs::path& folder) const {
    bpf_link_create_opts options;
    reset_options(options);
    options.target_btf_id = function_type(stub_name(place));
    const Descriptor link(succeeded(bpf_link_create(member.fd.get(), twin.get(), {}, &options), "extend a dispatcher"));
    for (const auto& [fd, suffix] : {std::pair(link.get(), "-link"), std::pair(member.fd.get(), "-prog")})
      succeeded(bpf_obj_pin(fd, (folder / (stub_name(place) + suffix)).c_str()), "pin a program in " + folder.string());
  }

  int interface_;
  std::uint32_t mode_;
  LiveProgram program_;
  LiveMap configuration_;
  std::unique_ptr<btf, void (*)(btf*)> types_;
  bool takes_fragments_ = false;
  std::vector<std::uint32_t> chain_actions_;
  std::vector<LiveProgram> members_;
};

void replace_dispatched(int interface, const LiveProgram& old, const LiveProgram& next) {
  for (int attempt = 0; attempt < kMostDispatcherSwaps; ++attempt) {
    const Descriptor lock = lock_libxdp();
    const std::optional<LiveDispatcher> dispatcher = LiveDispatcher::of(interface);
    if (!dispatcher) break;
    const auto found = std::ranges::find(dispatcher->members(), old.id, &LiveProgram::id);
    if (found == dispatcher->members().end()) break;
    if (dispatcher->replace(found - dispatcher->members().begin(), next)) return;
  }
  throw EnvironmentError("someone else has changed the programs under libxdp's dispatcher");
}

}  // namespace

std::vector<Attachment> list_dispatched(int interface) {
  const Descriptor lock = lock_libxdp();
  const std::optional<LiveDispatcher> dispatcher = lock ? LiveDispatcher::of(interface) : std::nullopt;
  if (!dispatcher) return {};
  const auto target = std::make_shared<const Descriptor>(
      succeeded(bpf_prog_get_fd_by_id(dispatcher->program().id), "open the dispatcher"));
  std::vector<Attachment> found;
  for (const LiveProgram& member : dispatcher->members()) {
    found.push_back({.program_id = member.id,
                     .replace = std::bind_front(replace_dispatched, interface),
                     .as_extension = LoadType{BPF_PROG_TYPE_EXT, target, stub_name(found.size())}});
  }
  return found;
}

}  // namespace bpftrim
