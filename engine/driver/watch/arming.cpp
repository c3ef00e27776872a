#include "driver/watch/arming.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>

#include <algorithm>
#include <atomic>

#include "driver/watch/commands.h"
#include "driver/watch/live/calls.h"
#include "elf/file/elf_image.h"
#include "include/bpftrim/guard.h"
#include "passes/specialize/manifest.h"

namespace bpftrim {
namespace {

namespace fs = std::filesystem;

constexpr int kMostArmings = 3;

int find_map(const void* context, const char* name) {
  const auto& maps = *static_cast<const LiveMaps*>(context);
  return maps.contains(name) ? maps.at(name).fd() : -ENOENT;
}

/// A BPF file system takes no dots, so loaders write underscores.
fs::path pin_path(const fs::path& folder, std::string name) {
  std::ranges::replace(name, '.', '_');
  return folder / name;
}

LiveMap open_pin(const fs::path& folder, const std::string& name) {
  const fs::path path = pin_path(folder, name);
  std::error_code ignored;
  if (!fs::exists(path, ignored)) throw InputError(fmt::format("the map {} is not pinned at {}", name, path.string()));
  return LiveMap(Descriptor(succeeded(bpf_obj_get(path.c_str()), "open the map at " + path.string())));
}

LiveMaps open_pins(const fs::path& folder, const ElfImage& image, const Manifest& manifest) {
  LiveMaps maps;
  for (const char* name : {BPFTRIM_TABLES, BPFTRIM_GUARD, BPFTRIM_STATE}) {
    if (image.find_section(name)) maps.emplace(name, open_pin(folder, name));
  }
  if (maps.at(BPFTRIM_TABLES).read()[Bytes(4)] != image.sections[image.find_section(BPFTRIM_TABLES).value()].data)
    throw InputError(fmt::format("the maps in {} are those of another object", folder.string()));
  for (const Manifest::Map& map : manifest.maps) maps.emplace(map.name, open_pin(folder, map.name));
  return maps;
}

}  // namespace

SharedGuard::SharedGuard(LiveMap map) : map_(std::move(map)), memory_(map_.share()) {}

SharedGuard SharedGuard::open(const fs::path& path) {
  if (path.empty()) return SharedGuard(LiveMap(Descriptor(succeeded(bpftrim_guard_create(), "make the guard"))));
  LiveMap map(Descriptor(succeeded(bpftrim_guard_pin(path.c_str()), "pin the guard at " + path.string())));
  if (map.info().name != std::string_view(BPFTRIM_GUARD) || map.info().value_size != sizeof(std::uint32_t))
    throw InputError(fmt::format("what is pinned at {} is no guard", path.string()));
  return SharedGuard(std::move(map));
}

std::uint32_t SharedGuard::value() const { return std::atomic_ref(*word()).load(); }

void SharedGuard::clear() const {
  const bpftrim_guard guard{word()};
  succeeded(bpftrim_invalidate(&guard), "wait for running programs");
}

std::uint32_t SharedGuard::begin_arming() const {
  const bpftrim_guard guard{word()};
  return bpftrim_begin_arming(&guard);
}

bool SharedGuard::finish_arming(std::uint32_t token, std::uint32_t version) const {
  return std::atomic_ref(*word()).compare_exchange_strong(token, version);
}

ArmingResult arm(const LiveMaps& maps, std::uint32_t token) {
  const bpftrim_maps source{find_map, &maps};
  bpftrim_outcome outcome{};
  const int status = bpftrim_arm_maps(&source, token, &outcome);
  using enum ArmingResult::State;
  switch (succeeded(status, fmt::format("arm the guard, at the map {}", outcome.map))) {
    case BPFTRIM_DIFFERS: return {Differs, outcome.map};
    case BPFTRIM_FROZEN_DIFFERS: return {FrozenDiffers, outcome.map};
    case BPFTRIM_OVERTAKEN: return {Overtaken};
    default: return {Armed, outcome.map};
  }
}

ArmingResult arm_object(const ArmRequest& request, const Frontend& frontend) {
  frontend.check_files(request.objects, {}, {});
  const Object object = read_inputs(request.objects).front().object;
  const fs::path& folder = request.pins;
  // The file may have been rebuilt since the object was loaded, and the guard must go off all the same.
  if (std::error_code ignored; request.off && fs::exists(pin_path(folder, BPFTRIM_GUARD), ignored)) {
    SharedGuard(open_pin(folder, BPFTRIM_GUARD)).clear();
    return {ArmingResult::State::Off};
  }
  const std::optional<Manifest> manifest = read_manifest(object);
  if (!manifest) return {ArmingResult::State::NotSpecialized};

  const Descriptor lock(::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!lock) throw InputError(fmt::format("{}: {}", folder.string(), error_text(errno)));
  succeeded(or_errno(::flock(lock.get(), LOCK_EX)), "lock " + folder.string());
  const LiveMaps maps = open_pins(folder, object.image(), *manifest);
  if (request.off) return {ArmingResult::State::Off};  // All of its maps are frozen.
  for (int attempt = 1;; ++attempt) {
    ArmingResult result = arm(maps, 0);
    if (result.state != ArmingResult::State::Overtaken || attempt == kMostArmings) return result;
  }
}

}  // namespace bpftrim
