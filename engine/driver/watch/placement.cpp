#include "driver/watch/placement.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <linux/magic.h>
#include <net/if.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include <algorithm>

#include "driver/watch/attach_point.h"
#include "driver/watch/front_point.h"
#include "driver/watch/live/calls.h"
#include "support/text.h"

namespace bpftrim {
namespace {

namespace fs = std::filesystem;

void require_bpf_file_system(const fs::path& pins) {
  fs::path existing = fs::absolute(pins);
  for (std::error_code ignored; !fs::exists(existing, ignored) && existing.has_relative_path();)
    existing = existing.parent_path();
  struct statfs system{};
  if (::statfs(existing.c_str(), &system) != 0 || system.f_type != BPF_FS_MAGIC) {
    throw EnvironmentError(fmt::format(
        "{} is not in a BPF file system; mount one with `mount -t bpf bpf /sys/fs/bpf`, or name one with --pins",
        pins.string()));
  }
}

int interface_of(const WatchTarget& target) {
  if (target.hook == "cgroup") {
    throw InputError(
        "the programs of a cgroup cannot be merged while they run: the kernel runs all of them whatever one returns, "
        "and cannot exchange several at once; `bpftrim fuse chain --hook cgroup` merges them before they are loaded");
  }
  if (target.interface.empty()) throw InputError("--interface is required");
  const int interface = static_cast<int>(::if_nametoindex(target.interface.c_str()));
  if (interface == 0) throw InputError(fmt::format("there is no interface {}", printable(target.interface)));
  return interface;
}

/// An attached program that has the name of one of the inputs'.
struct NamedAttachment {
  std::string hook;
  std::string name;
  LiveProgram program;
};

/// Returns whether it was done.
bool unless_taken(bool must, const std::function<void()>& work) try {
  work();
  return true;
} catch (const PlaceTaken&) {
  if (must) throw;
  return false;
}

/// What an interface has on the hooks that the target allows.
class InterfaceContents {
 public:
  InterfaceContents(const std::vector<Input>& inputs, const WatchTarget& target)
      : target_(target), interface_(interface_of(target)) {
    std::set<std::string> names;
    for (const Input& input : inputs) {
      files_ += (files_.empty() ? "" : " or ") + input.path.string();
      for (const std::size_t program : input.programs()) names.insert(input.function(program).name);
    }
    std::erase_if(names, [&](const std::string& name) { return !target.program.empty() && name != target.program; });
    if (names.empty()) throw InputError(fmt::format("{} has no program {}", files_, printable(target.program)));
    for (const std::string_view hook : kWatchedHooks) {
      if (target.hook.empty() ? !(target.merges && hook == "xdp") : hook == target.hook) add(std::string(hook), names);
    }
  }

  [[nodiscard]] int interface() const { return interface_; }

  /// Each of these undoes what a killed process has left, and returns whether there was anything. What a running one
  /// has there stays, and with `must` is an error.
  [[nodiscard]] bool remove_merged_filters(bool must) const {
    bool has_any = false;
    for (const std::string& hook : leftovers_)
      has_any |= unless_taken(must, [&] { FrontPoint(target_.pins, interface_, hook); });
    return has_any;
  }
  [[nodiscard]] bool restore_originals(bool must) const {
    bool has_any = false;
    for (const NamedAttachment& each : fitting_) {
      if (!AttachPoint::is_stand_in(target_.pins, interface_, each.hook, each.name, each.program)) continue;
      LiveProgram stand_in = LiveProgram::with_id(each.program.id).value();
      stand_in.type = each.program.type;
      has_any |=
          unless_taken(must, [&] { AttachPoint(target_.pins, interface_, each.hook, each.name, std::move(stand_in)); });
    }
    return has_any;
  }

  /// The tc hook whose programs are to be merged, if the target is one.
  [[nodiscard]] std::optional<std::string> hook_to_merge(std::size_t objects, bool may_merge) const {
    if (target_.merges && target_.hook == "xdp") throw InputError("--merge is for tc-ingress and tc-egress");
    std::string hook = fitting_.empty() ? target_.hook : fitting_.front().hook;
    const bool is_one_tc_hook =
        hook.starts_with("tc") && std::ranges::count(fitting_, hook, &NamedAttachment::hook) == std::ssize(fitting_);
    if (target_.merges && !is_one_tc_hook) throw InputError("--merge: choose tc-ingress or tc-egress with --hook");
    // Further objects hold either the targets of a lone program's tail calls, or programs that are yet to come.
    const bool expects_several = fitting_.size() > 1 || (objects > 1 && !has_program_array());
    if (target_.merges || (may_merge && target_.program.empty() && is_one_tc_hook && expects_several)) return hook;
    return std::nullopt;
  }

  NamedAttachment take_only_program() {
    if (fitting_.empty()) {
      throw InputError(fmt::format("no program of {} is attached to {}, which has {}", files_, target_.interface,
                                   all_.empty() ? "none" : fmt::format("{}", fmt::join(all_, ", "))));
    }
    if (fitting_.size() == 1) return std::move(fitting_.front());
    std::vector<std::string> places;
    for (const NamedAttachment& each : fitting_) places.push_back(fmt::format("{} at {}", each.name, each.hook));
    if (std::ranges::count(places, places.front()) == std::ssize(places) && fitting_.front().hook != "xdp")
      throw InputError(fmt::format("{} has {} more than once; give --merge", target_.interface, places.front()));
    throw InputError(
        fmt::format("{} has {}; choose one with --program and --hook{}", target_.interface, fmt::join(places, ", "),
                    std::ranges::count(fitting_, "xdp", &NamedAttachment::hook) == 0 ? ", or give --merge" : ""));
  }

 private:
  void add(const std::string& hook, const std::set<std::string>& names) {
    for (const Attachment& each : list_attachments(interface_, hook)) {
      if (each.remove) leftovers_.insert(hook);
      const std::optional<LiveProgram> live = each.program();
      if (!live || each.remove) continue;
      all_.push_back(fmt::format("{} at {}", printable(live->name), hook));
      for (const std::string& name : names) {
        if (live->may_be_named(name)) fitting_.push_back({hook, name, each.program().value()});
      }
    }
  }

  [[nodiscard]] bool has_program_array() const {
    return !fitting_.empty() && std::ranges::any_of(fitting_.front().program.map_ids, [](std::uint32_t id) {
      const LiveMap map(Descriptor(succeeded(bpf_map_get_fd_by_id(id), "open a map")));
      return map.info().type == BPF_MAP_TYPE_PROG_ARRAY;
    });
  }

  const WatchTarget& target_;
  int interface_;
  std::string files_;
  std::vector<std::string> all_;
  std::vector<NamedAttachment> fitting_;
  std::set<std::string> leftovers_;
};

std::unique_ptr<Placement> place_of_only_program(InterfaceContents& contents, const WatchTarget& target) {
  auto [hook, name, program] = contents.take_only_program();
  if (program.is_bound_to_device) throw InputError("the attached program is bound or offloaded to its device");
  return std::make_unique<AttachPoint>(target.pins, contents.interface(), hook, name, std::move(program));
}

}  // namespace

std::unique_ptr<Placement> choose_placement(const std::vector<Input>& inputs, const WatchTarget& target,
                                            bool may_merge) {
  InterfaceContents contents(inputs, target);
  // Each placement undoes what was left of its own kind.
  if (const auto hook = contents.hook_to_merge(inputs.size(), may_merge)) {
    std::ignore = contents.restore_originals(false);
    return std::make_unique<FrontPoint>(target.pins, contents.interface(), *hook);
  }
  std::ignore = contents.remove_merged_filters(false);
  return place_of_only_program(contents, target);
}

bool clear_placement(const std::vector<Input>& inputs, const WatchTarget& target) {
  const InterfaceContents contents(inputs, target);
  const bool has_restored = contents.restore_originals(true);
  if (contents.remove_merged_filters(target.program.empty()) || has_restored) return true;
  return choose_placement(inputs, target, true)->orphan_id() != 0;
}

fs::path PlaceLock::folder_of(const fs::path& pins, int interface, const std::string& place) {
  struct stat space{};
  succeeded(or_errno(::stat("/proc/thread-self/ns/net", &space)), "tell the network namespace");
  std::string name = fmt::format("{}-{}-{}", space.st_ino, interface, place);
  std::ranges::replace_if(name, [](char c) { return c == '.' || c == '/'; }, '_');
  return pins / name;
}

PlaceLock::PlaceLock(const fs::path& pins, int interface, const std::string& place, std::string_view what)
    : folder_(folder_of(pins, interface, place)) {
  require_bpf_file_system(pins);
  std::error_code error;
  fs::create_directories(folder_, error);
  succeeded(-error.value(), "make " + folder_.string());
  lock_ = Descriptor(succeeded(or_errno(::open(folder_.c_str(), O_RDONLY | O_CLOEXEC)), "open " + folder_.string()));
  if (::flock(lock_.get(), LOCK_EX | LOCK_NB) != 0)
    throw PlaceTaken(fmt::format("another watch runs on this {}", what));
}

PlaceLock::~PlaceLock() {
  std::error_code ignored;
  fs::remove(folder_, ignored);
}

}  // namespace bpftrim
