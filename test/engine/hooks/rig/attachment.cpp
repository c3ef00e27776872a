#include "attachment.h"

#include <bpf/libbpf.h>
#include <fcntl.h>
#include <linux/if_link.h>
#include <xdp/libxdp.h>

#include <cstring>

#include "check.h"

namespace bpftrim {
namespace {

/// BPF_TCX_INGRESS and BPF_TCX_EGRESS, which Debian 12's headers lack.
constexpr int kTcxIngress = 46;
constexpr int kTcxEgress = 47;

/// libbpf refuses options whose padding is not zero, which neither an initializer nor a copy ensures.
template <class Options>
void clear_options(Options& options) {
  std::memset(&options, 0, sizeof options);
  options.sz = sizeof options;
}

template <class Use>
int with_hook(int directions, Use use) {
  bpf_tc_hook hook;
  clear_options(hook);
  hook.ifindex = kLoopback;
  hook.attach_point = static_cast<bpf_tc_attach_point>(directions);
  return use(&hook);
}

}  // namespace

bpf_program* loaded_program(bpf_object* object) {
  checked(bpf_object__load(object), "load an object");
  bpf_program* program = checked(bpf_object__next_program(object, nullptr), "find a program");
  if (bpf_object__next_program(object, program) != nullptr) throw EnvironmentError("an object has several programs");
  return program;
}

AttachedChain::Undoing::~Undoing() {
  for (; !empty(); pop_back()) back()();
}

AttachedChain::AttachedChain(std::string_view place, const std::vector<std::string_view>& files,
                             const Descriptor& script) {
  std::vector<bpf_object*> objects;
  for (const std::string_view file : files) {
    bpf_object* object = objects.emplace_back(checked(bpf_object__open(std::string(file).c_str()), "open an object"));
    undo_.emplace_back([object] { bpf_object__close(object); });
    if (bpf_map* map = bpf_object__find_map_by_name(object, "script"))
      checked(bpf_map__reuse_fd(map, script.get()), "share the script");
  }
  if (place == "xdp") {
    attach_xdp(objects);
  } else if (place.starts_with("tc/")) {
    attach_tc(objects, place.ends_with("egress"));
  } else {
    for (bpf_object* object : objects) link(object, place);
  }
}

void AttachedChain::attach_xdp(const std::vector<bpf_object*>& objects) {
  undo_.emplace_back([] { bpf_xdp_detach(kLoopback, XDP_FLAGS_SKB_MODE, nullptr); });
  if (objects.size() == 1) {
    checked(bpf_xdp_attach(kLoopback, bpf_program__fd(loaded_program(objects[0])), XDP_FLAGS_SKB_MODE, nullptr),
            "attach an XDP program");
    return;
  }
  std::vector<xdp_program*> programs;
  for (bpf_object* object : objects) {
    xdp_program* program = programs.emplace_back(xdp_program__from_bpf_obj(object, nullptr));
    checked(libxdp_get_error(program), "hand an object to libxdp");
    undo_.emplace_back([program] { xdp_program__close(program); });
  }
  checked(xdp_program__attach_multi(programs.data(), programs.size(), kLoopback, XDP_MODE_SKB, 0),
          "attach libxdp's dispatcher");
}

void AttachedChain::attach_tc(const std::vector<bpf_object*>& objects, bool is_egress) {
  checked(with_hook(BPF_TC_INGRESS | BPF_TC_EGRESS, bpf_tc_hook_create), "add the clsact qdisc");
  undo_.emplace_back([] { with_hook(BPF_TC_INGRESS | BPF_TC_EGRESS, bpf_tc_hook_destroy); });
  std::uint32_t priority = 0;
  for (bpf_object* object : objects) {
    bpf_tc_opts filter;
    clear_options(filter);
    filter.prog_fd = bpf_program__fd(loaded_program(object));
    filter.priority = ++priority;
    const auto attach = [&](bpf_tc_hook* hook) { return bpf_tc_attach(hook, &filter); };
    checked(with_hook(is_egress ? BPF_TC_EGRESS : BPF_TC_INGRESS, attach), "add a filter");
  }
}

void AttachedChain::link(bpf_object* object, std::string_view place) {
  bpf_program* program = loaded_program(object);
  if (place.starts_with("tcx/")) {
    const auto type = static_cast<bpf_attach_type>(place.ends_with("egress") ? kTcxEgress : kTcxIngress);
    const int link = checked(bpf_link_create(bpf_program__fd(program), kLoopback, type, nullptr), "attach to tcx");
    undo_.emplace_back([link] { ::close(link); });
    return;
  }
  bpf_link* link = nullptr;
  if (place.starts_with("cgroup/")) {
    const Descriptor root(checked(::open("/sys/fs/cgroup", O_RDONLY), "open the root cgroup"));
    link = checked(bpf_program__attach_cgroup(program, root.get()), "attach to the cgroup");
  } else {
    link = checked(bpf_program__attach(program), "attach a program");
  }
  undo_.emplace_back([link] { bpf_link__destroy(link); });
}

}  // namespace bpftrim
