#include "watch/rig/chain_drill.h"

#include <arpa/inet.h>
#include <fmt/core.h>

#include <atomic>
#include <csignal>

#include "driver/watch/live/attachment.h"
#include "driver/watch/live/calls.h"
#include "include/bpftrim/guard.h"
#include "watch/fixtures/trail.h"
#include "watch/rig/rewiring.h"
#include "watch/rig/watch_process.h"

namespace bpftrim {
namespace {

/// The chain goes through versions 0, 1, 2 and so on. A trail is stale unless it is that of a version from the last one
/// whose change had returned before the packet left, to the last that had begun when it was back.
struct TrailLedger {
  /// The marks of the last few versions, a byte for each.
  std::array<std::atomic<std::uint64_t>, 8> versions;
  std::atomic<std::uint32_t> begun;
  std::atomic<std::uint32_t> done;
  std::atomic<std::uint64_t> packets;
  std::atomic<std::uint64_t> lost;
  std::atomic<std::uint64_t> stale;
};

std::uint64_t packed(const TrailMarks& marks) {
  std::uint64_t all = 0;
  for (const std::uint16_t mark : marks) all = all << 8 | mark;
  return all;
}

[[noreturn]] void follow_trails(TrailLedger& ledger) {
  ::close_range(3, ~0U, 0);  // Or it would keep the links alive.
  const Descriptor out = packet_socket(kNearEnd, 0);
  const Descriptor in = packet_socket(kFarEnd, TRAIL_PROTOCOL);
  std::map<std::uint16_t, std::uint32_t> counts;
  for (std::uint32_t number = 1;; ++number) {
    const std::uint32_t oldest = ledger.done;
    Trail trail{.protocol = htons(TRAIL_PROTOCOL), .number = number};
    bool is_whole = ::send(out.get(), &trail, sizeof trail, 0) == sizeof trail &&
                    ::recv(in.get(), &trail, sizeof trail, 0) == sizeof trail && trail.number == number &&
                    trail.length <= TRAIL_STEPS;
    TrailMarks marks;
    for (std::uint32_t i = 0; is_whole && i < trail.length; ++i) {
      const std::uint16_t mark = marks.emplace_back(+trail.steps[i].mark);
      // Each copy of a program has used the globals and the map of its own loaded object.
      is_whole = trail.steps[i].count == ++counts[mark] && trail.steps[i].label == mark + Rewiring::kLabelOffset;
    }
    bool is_current = false;
    for (std::uint32_t version = oldest; version <= ledger.begun; ++version)
      is_current |= ledger.versions[version % ledger.versions.size()] == packed(marks);
    ledger.lost += is_whole ? 0 : 1;
    ledger.stale += is_whole && !is_current ? 1 : 0;
    ++ledger.packets;
    if (number % 8 == 0) ::usleep(2000);  // A guest has one processor.
  }
}

class ChainDrill {
 public:
  explicit ChainDrill(const std::vector<std::string>& words)
      : rewiring_((words.at(0) == "slots" ? changing_slots : changing_attachments)(
            read_file(words.at(2)), read_file(words.at(3)), words.at(4))),
        command_{words[1], "watch", words[2], "--json", "--interface", words[4] == "tc-egress" ? kNearEnd : kFarEnd},
        burst_(std::stoi(words.at(7))) {
    command_.insert(command_.end(), words.begin() + 8, words.end());
    if (words[0] == "attachments" || words[4] == "tcx-merged")
      command_.insert(command_.end(), {"--merge", "--hook", "tc-ingress"});
    if (words[5] == "hook") {
      require_guest();
    } else {
      command_.insert(command_.end(), {"--guard", kGuardPin, "--vouch", "jumps", "--vouch", "labels"});
    }
    if (words[5] == "guard")
      succeeded(bpftrim_guard_open_fd(&guard_, Descriptor(bpftrim_guard_pin(kGuardPin)).get()), "open the guard");
    ledger_.versions[0] = packed(rewiring_->marks());
  }

  void run(int rounds) {
    start_child([&] { follow_trails(ledger_); });
    watch_.emplace(command_);
    for (int round = 0; round < rounds; ++round) {
      if (round == rounds / 2) kill_twice();
      await_fusion();
      armed_changes_ += rewiring_->can_be_fused() ? 1 : 0;
      burst();
    }
    await_fusion();
    watch_->signal(SIGTERM);
    burst();
    require_that(watch_->wait() == 0, "watch ends well");
    require_originals();
    fmt::print("{} {} {} {} {} {}\n", ledger_.packets.load(), ledger_.lost.load(), ledger_.stale.load(),
               ledger_.done.load(), earlier_swaps_ + watch_->swaps(), armed_changes_);
  }

 private:
  /// The first line may be of a cycle that began before the last change.
  void await_fusion() {
    watch_->await([&](const std::string& line, int cycles) {
      return cycles > 0 && rewiring_->is_caught_up(line) && has_text(line, R"("action":"kept")") &&
             (has_text(line, R"("armed":true)") || !rewiring_->can_be_fused());
    });
    await_packets();
  }

  void await_packets() const {
    for (const std::uint64_t enough = ledger_.packets + 3; ledger_.packets < enough;) ::usleep(500);
  }

  void burst() {
    for (int i = 0; i < burst_; ++i) {
      const Rewiring::Change change = rewiring_->choose();
      ledger_.versions[(ledger_.begun + 1) % ledger_.versions.size()] = packed(rewiring_->marks());
      ++ledger_.begun;
      bpftrim_invalidate(&guard_);
      change();
      bpftrim_invalidate(&guard_);
      ++ledger_.done;
      await_packets();
    }
  }

  /// Nothing changes until the first is gone, or the hook would have turned the guard off anyway.
  void kill_twice() {
    while (!rewiring_->can_be_fused()) burst();
    await_fusion();
    kill_and_restart();
    await_fusion();
    burst();
    ::usleep(std::random_device()() % 100'000);
    kill_and_restart();
  }

  void kill_and_restart() {
    watch_->signal(SIGKILL);
    require_that(watch_->wait() == 128 + SIGKILL, "watch is killed");
    ::usleep(200'000);  // The kernel removes hooks a little later.
    burst();
    earlier_swaps_ += watch_->swaps();
    watch_.emplace(command_);
  }

  /// Only a generation has the guard among its maps.
  static void require_originals() {
    for (const Attachment& each : staged_attachments()) {
      const LiveProgram program = each.program().value();
      for (const std::uint32_t id : program.map_ids) {
        const LiveMap map(Descriptor(succeeded(bpf_map_get_fd_by_id(id), "open a map")));
        require_that(map.info().name != std::string_view(BPFTRIM_GUARD), "only originals are left");
      }
    }
    require_that(std::filesystem::is_empty("/sys/fs/bpf/bpftrim"), "no pin is left");
  }

  TrailLedger& ledger_ = make_shared_with_children<TrailLedger>();
  std::unique_ptr<Rewiring> rewiring_;
  std::vector<std::string> command_;
  int burst_;
  bpftrim_guard guard_{};
  std::optional<WatchProcess> watch_;
  int earlier_swaps_ = 0;
  int armed_changes_ = 0;
};

}  // namespace

void run_chain_drill(const std::vector<std::string>& words) { ChainDrill(words).run(std::stoi(words.at(6))); }

}  // namespace bpftrim
