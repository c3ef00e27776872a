#include "kernel/loader/map_set.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <fcntl.h>

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <string>

#include "elf/inner_maps.h"
#include "kernel/loader/syscalls.h"

namespace bpftrim {
namespace {

std::string describe(const MapSpec& spec) {
  const char* type = libbpf_bpf_map_type_str(static_cast<bpf_map_type>(spec.type));
  return spec.name + " (" + (type != nullptr ? type : "type " + std::to_string(spec.type)) + ", key " +
         std::to_string(spec.key_size) + ", value " + std::to_string(spec.value_size) + ", flags " +
         std::to_string(spec.flags) + ")";
}

int initialize_section(const Descriptor& map, const MapSpec& spec) {
  const std::uint32_t key = 0;
  if (!spec.initial.empty()) {
    if (const int status = bpf_map_update_elem(map.get(), &key, spec.initial.data(), BPF_ANY)) return status;
  }
  return spec.is_frozen ? bpf_map_freeze(map.get()) : 0;
}

}  // namespace

void MapSet::use_btf(int fd) {
  if (!btf_ && fd > 0) btf_ = Descriptor(::fcntl(fd, F_DUPFD_CLOEXEC, 1));
}

int MapSet::fd(std::size_t index) {
  if (index >= maps_.size()) throw Refusal("an instruction names a map by an index that only its application knows");
  if (!maps_[index]) maps_[index] = create(specs_[index]);
  return maps_[index].get();
}

const MapSet::InnerMap& MapSet::add_inner(std::size_t outer, const Bytes& key, std::size_t entries) {
  MapSpec spec = specs_.at(outer).inner.at(0);
  spec.name = inner_name(specs_[outer].name);
  // The application gives each table a size of its own. An LRU map evicts before it is full.
  if (spec.type != BPF_MAP_TYPE_ARRAY && spec.type != BPF_MAP_TYPE_PERCPU_ARRAY)
    spec.max_entries = std::max<std::size_t>(spec.max_entries, 2 * entries);
  Descriptor map = create(spec);
  return inner_maps_[{outer, key}] = {std::move(spec), std::move(map)};
}

std::vector<bpf_insn> MapSet::bind(std::span<const bpf_insn> insns) {
  std::vector<bpf_insn> bound(insns.begin(), insns.end());
  for (bpf_insn& insn : bound) {
    if (insn.code != (BPF_LD | BPF_IMM | BPF_DW)) continue;
    if (insn.src_reg != BPF_PSEUDO_MAP_IDX && insn.src_reg != BPF_PSEUDO_MAP_IDX_VALUE) continue;
    insn.imm = fd(static_cast<std::uint32_t>(insn.imm));
    insn.src_reg = insn.src_reg == BPF_PSEUDO_MAP_IDX ? BPF_PSEUDO_MAP_FD : BPF_PSEUDO_MAP_VALUE;
  }
  return bound;
}

void MapSet::forget_owners() {
  for (std::size_t i = 0; i < specs_.size(); ++i) {
    const std::uint32_t type = specs_[i].type;
    if (type == BPF_MAP_TYPE_PROG_ARRAY || type == BPF_MAP_TYPE_CGROUP_STORAGE ||
        type == BPF_MAP_TYPE_PERCPU_CGROUP_STORAGE) {
      maps_[i] = Descriptor();
    }
  }
}

Descriptor MapSet::create(const MapSpec& spec) const {
  const Descriptor inner = spec.inner.empty() ? Descriptor() : create(spec.inner.front());
  std::string name = spec.name;  // For the verifier's log. libbpf cuts it to length.
  std::erase_if(name, [](unsigned char c) { return std::isalnum(c) == 0 && c != '_' && c != '.'; });
  const auto attempt = [&](bool typed) {
    bpf_map_create_opts options{.sz = sizeof(bpf_map_create_opts), .map_flags = spec.flags, .map_extra = spec.extra};
    if (inner) options.inner_map_fd = inner.get();
    if (typed) {
      options.btf_fd = btf_.get();
      options.btf_key_type_id = spec.btf_key;
      options.btf_value_type_id = spec.btf_value;
    }
    return bpf_map_create(static_cast<bpf_map_type>(spec.type), name.c_str(), spec.key_size, spec.value_size,
                          spec.max_entries, &options);
  };
  // Many kinds of map take no types. Like libbpf, go on without them.
  int status = btf_ && spec.btf_value != 0 ? attempt(true) : -EINVAL;
  if (status < 0) status = attempt(false);
  Descriptor map(status);
  if (map && spec.is_section) status = initialize_section(map, spec);
  if (status >= 0) return map;
  // A definition that asks for more memory than there is says nothing about the machine.
  if (status != -ENOMEM) throw_if_exhausted(-status);
  throw Refusal("the kernel does not create the map " + describe(spec) + ": " + error_text(-status));
}

}  // namespace bpftrim
