#include "driver/watch/attach_point.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <linux/magic.h>
#include <net/if.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include <algorithm>

#include "driver/watch/live/calls.h"
#include "support/text.h"

namespace bpftrim {
namespace {

namespace fs = std::filesystem;

constexpr const char* kOriginalPin = "original";

std::vector<std::size_t> named_programs(const Input& input, const std::string& name) {
  std::vector<std::size_t> programs = input.programs();
  std::erase_if(programs, [&](std::size_t each) { return !name.empty() && input.function(each).name != name; });
  if (programs.empty()) throw InputError(fmt::format("{} has no program {}", input.path.string(), printable(name)));
  return programs;
}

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

void pin(const LiveProgram& program, const fs::path& path) {
  succeeded(bpf_obj_pin(program.fd.get(), path.c_str()), "pin a program at " + path.string());
}

}  // namespace

AttachPoint::AttachPoint(const Input& input, const WatchTarget& target)
    : interface_(static_cast<int>(::if_nametoindex(target.interface.c_str()))) {
  if (interface_ == 0) throw InputError(fmt::format("there is no interface {}", printable(target.interface)));
  find(input, target);
  if (original_->is_bound_to_device) throw InputError("the attached program is bound or offloaded to its device");
  lock(target.pins, input.function(program_).name);
  take_over();
}

AttachPoint::~AttachPoint() {
  try {
    restore();
    fs::remove(folder_);
  } catch (const std::exception&) {
    return;  // The pins are for the next one.
  }
}

void AttachPoint::find(const Input& input, const WatchTarget& target) {
  const std::vector<std::size_t> programs = named_programs(input, target.program);
  std::vector<std::string> all;
  std::vector<std::string> fitting;
  for (const std::string_view hook : kWatchedHooks) {
    if (!target.hook.empty() && hook != target.hook) continue;
    for (const Attachment& each : list_attachments(interface_, hook)) {
      std::optional<LiveProgram> live = LiveProgram::with_id(each.program_id);
      if (!live) continue;
      all.push_back(fmt::format("{} at {}", printable(live->name), hook));
      const std::size_t before = fitting.size();
      for (const std::size_t program : programs) {
        if (!live->may_be_named(input.function(program).name)) continue;
        fitting.push_back(fmt::format("{} at {}", input.function(program).name, hook));
        hook_ = hook;
        program_ = program;
      }
      if (fitting.size() > before) original_ = std::move(live);
    }
  }
  if (fitting.empty()) {
    throw InputError(fmt::format("no program of {} is attached to {}, which has {}", input.path.string(),
                                 target.interface, all.empty() ? "none" : fmt::format("{}", fmt::join(all, ", "))));
  }
  if (fitting.size() > 1) {
    throw InputError(
        fmt::format("{} has {}; choose one with --program and --hook", target.interface, fmt::join(fitting, ", ")));
  }
}

void AttachPoint::lock(const fs::path& pins, const std::string& program) {
  require_bpf_file_system(pins);
  struct stat space{};
  succeeded(or_errno(::stat("/proc/thread-self/ns/net", &space)), "tell the network namespace");
  std::string name = fmt::format("{}-{}-{}-{}", space.st_ino, interface_, hook_, program);
  std::ranges::replace_if(name, [](char c) { return c == '.' || c == '/'; }, '_');
  folder_ = pins / name;
  std::error_code error;
  fs::create_directories(folder_, error);
  succeeded(-error.value(), "make " + folder_.string());
  lock_ = Descriptor(succeeded(or_errno(::open(folder_.c_str(), O_RDONLY | O_CLOEXEC)), "open " + folder_.string()));
  if (::flock(lock_.get(), LOCK_EX | LOCK_NB) != 0) throw EnvironmentError("another watch runs on this program");
}

void AttachPoint::take_over() {
  if (fs::exists(pin_of(*original_))) {
    orphan_id_ = original_->id;
    stand_in_ = std::move(original_);
    original_.emplace(Descriptor(succeeded(bpf_obj_get((folder_ / kOriginalPin).c_str()), "open the pinned original")));
  }
  restore();
}

std::optional<Attachment> AttachPoint::attachment() const {
  for (Attachment& each : list_attachments(interface_, hook_)) {
    if (each.program_id == occupant().id) return std::move(each);
  }
  return std::nullopt;
}

void AttachPoint::require_unchanged() const {
  if (!attachment()) throw EnvironmentError("someone else has replaced or detached the program");
  for (const LiveProgram* program : {&*original_, &occupant()}) {
    if (const auto extension = program->extension())
      throw EnvironmentError(
          fmt::format("{} replaces a function of the program, and would not follow a swap", printable(*extension)));
  }
}

void AttachPoint::put(const LiveProgram& next) {
  std::optional<LiveProgram> kept = LiveProgram::with_id(next.id);
  if (!stand_in_) pin(*original_, folder_ / kOriginalPin);
  pin(next, pin_of(next));
  const std::optional<Attachment> place = attachment();
  if (!place) require_unchanged();
  place.value().replace(occupant(), next);
  stand_in_.swap(kept);
  if (kept) fs::remove(pin_of(*kept));
}

void AttachPoint::restore() {
  if (const std::optional<Attachment> place = stand_in_ ? attachment() : std::nullopt)
    place->replace(*stand_in_, *original_);
  stand_in_.reset();
  remove_pins();
}

fs::path AttachPoint::pin_of(const LiveProgram& stand_in) const {
  return folder_ / fmt::format("stand-in-{}", stand_in.id);
}

void AttachPoint::remove_pins() const {
  const std::vector<fs::path> pins{fs::directory_iterator(folder_), fs::directory_iterator()};
  for (const fs::path& each : pins) fs::remove(each);
}

}  // namespace bpftrim
