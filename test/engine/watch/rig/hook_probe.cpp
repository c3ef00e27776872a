#include "watch/rig/hook_probe.h"

#include <fmt/core.h>
#include <net/if.h>

#include <thread>

#include "driver/watch/arming.h"
#include "driver/watch/live/calls.h"
#include "driver/watch/live/update_hook.h"
#include "watch/rig/stage.h"

namespace bpftrim {
namespace {

LiveMap make_hash() {
  return LiveMap(Descriptor(succeeded(bpf_map_create(BPF_MAP_TYPE_HASH, "", 4, 4, 4, nullptr), "make a map")));
}

}  // namespace

void probe_rewiring() {
  enter_stage();
  const SharedGuard guard = SharedGuard::open({});
  const LiveMap jumps(
      Descriptor(succeeded(bpf_map_create(BPF_MAP_TYPE_PROG_ARRAY, "", 4, 4, 1, nullptr), "make a map")));
  const Descriptor owned(succeeded(
      bpf_prog_load(BPF_PROG_TYPE_SCHED_CLS, "", "GPL", kReturnZero.data(), kReturnZero.size(), nullptr), "load"));
  const int program = owned.get();
  const int interface = static_cast<int>(::if_nametoindex(kFarEnd));
  const std::uint32_t slot = 0;
  UpdateHook hook(guard.map(), {{"jumps", jumps}});
  hook.cover({"jumps"});
  std::string unseen;
  const auto probe = [&](const std::string& name, const std::function<void()>& deed) {
    const std::uint32_t token = guard.begin_arming();
    std::jthread(deed).join();
    if (guard.value() == token) unseen += name + "; ";
  };
  for (const bool watches_tc : {false, true}) {
    if (watches_tc) hook.watch_tc();
    Descriptor link;
    const auto make_link = [&] { link = Descriptor(bpf_link_create(program, interface, kTcxIngress, nullptr)); };
    probe("fill a slot", [&] { bpf_map_update_elem(jumps.fd(), &slot, &program, BPF_ANY); });
    probe("empty a slot", [&] { bpf_map_delete_elem(jumps.fd(), &slot); });
    probe("attach", [&] { bpf_prog_attach(program, interface, kTcxIngress, 0); });
    probe("list", [&] { list_attachments(interface, "tc-ingress"); });
    probe("detach", [&] { bpf_prog_detach2(program, interface, kTcxIngress); });
    probe("link", make_link);
    probe("update a link", [&] { bpf_link_update(link.get(), program, nullptr); });
    probe("detach a link", [&] { bpf_link_detach(link.get()); });
    make_link();
    probe("close a link", [&] { link = Descriptor(); });
    probe("add a filter", [&] { add_filter(kFarEnd, 1, program); });
    probe("remove a filter", [&] { remove_filter(kFarEnd, 1); });
    fmt::print("{}\n", std::exchange(unseen, ""));
  }
}

void probe_hook() {
  const SharedGuard guard = SharedGuard::open({});
  const LiveMaps maps{{"covered", make_hash()}, {"counted", make_hash()}};
  const LiveMap other = make_hash();
  const int fd = maps.at("covered").fd();
  std::uint32_t key = 1;
  std::uint32_t value = 2;
  std::uint32_t count = 1;
  std::uint64_t place = 0;
  const auto update = [&](int map) { return bpf_map_update_elem(map, &key, &value, BPF_ANY); };
  const auto probe = [&](std::string_view name, const std::function<void()>& deed) {
    update(fd);
    count = 1;
    const std::uint32_t token = guard.begin_arming();
    deed();
    fmt::print("{}: {}\n", name, guard.value() == token ? "on" : "off");
  };

  std::optional<UpdateHook> hook;
  probe("no hook", [&] { update(fd); });
  hook.emplace(guard.map(), maps);
  hook->cover({"covered"});
  probe("update", [&] { update(fd); });
  probe("delete", [&] { bpf_map_delete_elem(fd, &key); });
  probe("lookup and delete", [&] { bpf_map_lookup_and_delete_elem(fd, &key, &value); });
  probe("update batch", [&] { bpf_map_update_batch(fd, &key, &value, &count, nullptr); });
  probe("delete batch", [&] { bpf_map_delete_batch(fd, &key, &count, nullptr); });
  probe("lookup and delete batch",
        [&] { bpf_map_lookup_and_delete_batch(fd, nullptr, &place, &key, &value, &count, nullptr); });
  probe("lookup", [&] { bpf_map_lookup_elem(fd, &key, &value); });
  probe("update of another map", [&] { update(other.fd()); });
  probe("update of a counted map", [&] { update(maps.at("counted").fd()); });
  fmt::print("counted: {}\n", hook->take_updates("counted"));
  probe("own load", [&] { write_by_foreign_program(other.fd(), 1, 1); });
  probe("other's load", [&] { std::jthread([&] { write_by_foreign_program(other.fd(), 1, 1); }); });
  probe("other's end", [&] { std::jthread([] {}); });
  hook.reset();
  std::jthread([&] {
    hook.emplace(guard.map(), maps);
    std::ignore = guard.begin_arming();
  }).join();
  ::usleep(200'000);  // A thread can be joined a moment before it ends.
  fmt::print("owner's end: {}\n", guard.value() != 0 ? "on" : "off");
}

}  // namespace bpftrim
