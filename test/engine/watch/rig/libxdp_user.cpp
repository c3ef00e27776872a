#include "watch/rig/libxdp_user.h"

#include <net/if.h>
#include <xdp/libxdp.h>

#include "driver/watch/live/attachment.h"
#include "driver/watch/live/calls.h"
#include "watch/rig/watch_process.h"

namespace bpftrim {
namespace {

int far_end() { return static_cast<int>(::if_nametoindex(kFarEnd)); }

xdp_program* attach_by_libxdp(bpf_object* object, const std::string& name) {
  require_guest();
  xdp_program_opts options;
  reset_options(options);
  options.obj = object;
  options.prog_name = name.c_str();
  xdp_program* program = xdp_program__create(&options);
  succeeded(static_cast<int>(libxdp_get_error(program)), "hand an object to libxdp");
  succeeded(xdp_program__attach(program, far_end(), XDP_MODE_NATIVE, 0), "attach through libxdp");
  require_that(!dispatched_names().empty(), "libxdp uses its dispatcher");
  return program;
}

}  // namespace

std::function<void(bpf_object*)> load_under_libxdp(const std::string& program) {
  return [program](bpf_object* object) { attach_by_libxdp(object, program); };
}

std::function<void(bpf_object*)> load_in_place_of(ByteView placeholder, const std::string& program) {
  return [=](bpf_object* object) {
    const StagedObject first(placeholder, {}, load_under_libxdp("stage3"));
    const auto only = [] { return list_attachments(far_end(), "xdp").at(0); };
    const LiveProgram old = only().program().value();
    only().replace(old, old);
    const LoadType type = only().as_extension.value();
    bpf_program* chosen = bpf_object__find_program_by_name(object, program.c_str());
    bpf_program__set_type(chosen, BPF_PROG_TYPE_EXT);
    bpf_program__set_expected_attach_type(chosen, {});
    succeeded(bpf_program__set_attach_target(chosen, type.target->get(), type.function.c_str()), "aim an extension");
    for (bpf_program* each = nullptr; (each = bpf_object__next_program(object, each)) != nullptr;)
      bpf_program__set_autoload(each, each == chosen);
    succeeded(bpf_object__load(object), "load an extension");
    only().replace(old, LiveProgram(Descriptor(::dup(bpf_program__fd(chosen)))));
    require_that(dispatched_names() == std::vector{program}, "libxdp reads the new dispatcher");
  };
}

LibxdpNeighbour::LibxdpNeighbour(ByteView file)
    : object_(file, {}, [&](bpf_object* object) { program_ = attach_by_libxdp(object, "stage3"); }) {}

LibxdpNeighbour::~LibxdpNeighbour() {
  xdp_program__detach(program_, far_end(), XDP_MODE_NATIVE, 0);
  xdp_program__close(program_);
}

std::vector<std::string> dispatched_names() {
  xdp_multiprog* all = xdp_multiprog__get_from_ifindex(far_end());
  succeeded(static_cast<int>(libxdp_get_error(all)), "ask libxdp for its programs");
  std::vector<std::string> names;
  for (xdp_program* each = nullptr; (each = xdp_multiprog__next_prog(each, all)) != nullptr;)
    names.emplace_back(xdp_program__name(each));
  xdp_multiprog__close(all);
  return names;
}

}  // namespace bpftrim
