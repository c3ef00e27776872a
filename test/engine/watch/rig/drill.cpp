// Runs `bpftrim watch` on `oracle.c`, while one process sends packets over a veth pair and this one updates the tables.
//
//   bpftrim_watch_drill BPFTRIM OBJECT PLACE NOTICE ACTS ROUNDS UPDATES [FLAG...]
//
// NOTICE says how updates are announced: by the kernel's "hook", through the pinned "guard", or by "nobody". Each round
// waits until all tables are specialized and armed, and then makes UPDATES updates. ACTS has a letter for each act that
// follows the rounds: "k" kills watch and lets another take over, "s" loads a program that writes a table, "x" attaches
// an extension, "d" has libxdp add and remove another program, and "b" first hides the kernel's BTF. The last line of
// the output has the counts.
//
// With "probe" or "probe rewiring", it tries the hook alone. With "slots" or "attachments", see chain_drill.h.

#include <fmt/format.h>
#include <sys/mount.h>

#include <csignal>

#include "driver/watch/live/calls.h"
#include "watch/rig/chain_drill.h"
#include "watch/rig/hook_probe.h"
#include "watch/rig/ledger.h"
#include "watch/rig/libxdp_user.h"
#include "watch/rig/watch_process.h"

namespace bpftrim {
namespace {

void set_salt(bpf_object* object) {
  bpf_map__set_initial_value(bpf_object__find_map_by_name(object, ".rodata"), &kLiveSalt, sizeof kLiveSalt);
}

class Drill {
 public:
  explicit Drill(const std::vector<std::string>& words)
      : object_(read_file(words.at(1)), set_salt, words.at(2) == "libxdp" ? load_under_libxdp("oracle") : nullptr),
        acts_(words.at(4)),
        burst_(std::stoi(words.at(6))) {
    command_ = {words[0], "watch",       words[1],
                "--json", "--interface", words[2] == "libxdp" ? kFarEnd : object_.attach("oracle", words[2])};
    command_.insert(command_.end(), words.begin() + 7, words.end());
    if (words[3] == "hook") {
      require_guest();
    } else {
      command_.insert(command_.end(), {"--guard", kGuardPin});
    }
    bpftrim_guard guard{};
    if (words[3] == "guard")
      succeeded(bpftrim_guard_open_fd(&guard, Descriptor(bpftrim_guard_pin(kGuardPin)).get()), "open the guard");
    updater_.emplace(ledger_, object_, guard);
  }

  void run(int rounds) {
    if (has_act('b')) succeeded(or_errno(::mount("none", "/sys/kernel/btf", "tmpfs", 0, nullptr)), "hide BTF");
    const std::uint32_t original = attached_program();
    start_child([&] { send_for_ever(ledger_); });
    watch_.emplace(command_);
    for (int round = 0; round < rounds; ++round) {
      watch_->await_calm(kAll);
      burst();
    }
    if (has_act('k')) kill_and_take_over(original);
    if (has_act('d')) meet_neighbour();
    if (has_act('s')) meet_stranger();
    if (has_act('x')) {
      meet_extension();
    } else {
      watch_->signal(SIGTERM);
      burst();
      require_that(watch_->wait() == 0, "watch ends well");
    }
    require_that(attached_program() == original, "the original is back");
    require_that(std::filesystem::is_empty("/sys/fs/bpf/bpftrim"), "no pin is left");
    fmt::print("{} {} {} {} {}\n", ledger_.packets.load(), ledger_.lost.load(), ledger_.stale.load(), updater_->count(),
               earlier_swaps_ + watch_->swaps());
  }

 private:
  inline static const std::vector<std::string> kAll{"small", "routes", "slots"};

  [[nodiscard]] bool has_act(char act) const { return acts_.find(act) != std::string::npos; }

  void burst() {
    for (int i = 0; i < burst_; ++i) updater_->update();
  }

  /// Nothing is updated until the process is gone, or the hook would have turned the guard off anyway.
  void kill_and_take_over(std::uint32_t original) {
    watch_->await_calm(kAll);
    watch_->signal(SIGKILL);
    require_that(watch_->wait() == 128 + SIGKILL, "watch is killed");
    require_that(attached_program() != original, "its program stays");
    ::usleep(200'000);  // The kernel removes hooks a little later.
    burst();
    earlier_swaps_ = watch_->swaps();
    watch_.emplace(command_);
    watch_->await_calm(kAll);
    burst();
  }

  void meet_stranger() {
    watch_->await_calm(kAll);
    const Descriptor stranger = updater_->update_by_stranger();
    watch_->await_calm({"routes", "slots"});
  }

  void meet_neighbour() {
    watch_->await_calm(kAll);
    const LibxdpNeighbour neighbour(read_file("neighbour.o"));
    for (int round = 0; round < 2; ++round) {
      burst();
      watch_->await_calm(kAll);
    }
    require_that(dispatched_names() == std::vector<std::string>{"oracle", "stage3"}, "libxdp sees both programs");
  }

  void meet_extension() {
    require_guest();
    const StagedObject extension(read_file(command_.at(2)), [&](bpf_object* object) {
      bpf_program* same = bpf_object__find_program_by_name(object, "same_policy");
      bpf_program__set_autoload(same, true);
      bpf_program__set_attach_target(same, object_.program("oracle"), "policy");
    });
    const Descriptor link(
        succeeded(bpf_raw_tracepoint_open(nullptr, extension.program("same_policy")), "attach the extension"));
    require_that(watch_->wait() == 3, "watch gives way");
  }

  Ledger& ledger_ = make_shared_with_children<Ledger>();
  StagedObject object_;
  std::string acts_;
  int burst_;
  std::vector<std::string> command_;
  std::optional<Updater> updater_;
  std::optional<WatchProcess> watch_;
  int earlier_swaps_ = 0;
};

}  // namespace
}  // namespace bpftrim

int main(int count, char** words) {
  try {
    setvbuf(stdout, nullptr, _IOLBF, 0);
    const std::vector<std::string> arguments(words + 1, words + count);
    if (arguments.at(0) == "probe") {
      bpftrim::require_guest();
      (arguments.size() == 1 ? bpftrim::probe_hook : bpftrim::probe_rewiring)();
      return 0;
    }
    bpftrim::enter_stage();
    if (arguments[0] == "slots" || arguments[0] == "attachments") {
      bpftrim::run_chain_drill(arguments);
    } else {
      bpftrim::Drill(arguments).run(std::stoi(arguments.at(5)));
    }
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
