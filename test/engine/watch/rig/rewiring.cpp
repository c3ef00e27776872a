#include "watch/rig/rewiring.h"

#include <fmt/format.h>
#include <net/if.h>

#include <algorithm>

#include "driver/watch/live/calls.h"
#include "watch/fixtures/trail.h"
#include "watch/rig/libxdp_user.h"
#include "watch/rig/watch_process.h"

namespace bpftrim {
namespace {

std::size_t occurrences(const std::string& line, const std::string& text) {
  std::size_t count = 0;
  for (std::size_t at = line.find(text); at != std::string::npos; at = line.find(text, at + 1)) ++count;
  return count;
}

class ChangingSlots : public Rewiring {
 public:
  ChangingSlots(const Bytes& object, const Bytes& stranger, const std::string& place)
      : Rewiring(object, stranger, place == "libxdp" ? load_in_place_of(object, "entry") : nullptr),
        is_merged_(place == "tcx-merged") {
    if (place != "libxdp") load_with(1).attach("entry", is_merged_ ? "tcx" : place);
    if (is_merged_) load_with(1).attach("stage3", "tcx");
    for (std::uint32_t slot = 1; slot <= TRAIL_STAGES; ++slot) write(slot, slots_[slot] = 1 + slot);
  }

  Change choose() override {
    const std::size_t reached = chain().size() - 1;
    const auto odd = static_cast<std::size_t>(std::ranges::find_if(slots_, is_odd) - slots_.begin());
    // A gap or a stranger is mostly mended at once, so that most changes meet a fused chain.
    const std::uint32_t slot = odd <= TRAIL_STAGES && (odd == 1 || below(3) != 0) ? odd : 1 + below(reached);
    std::uint16_t mark = slots_[slot];
    while (mark == slots_[slot]) mark = below(5) == 0 ? kStranger * below(2) : 2 + below(kStranger - 2);
    slots_[slot] = mark;
    return [=, this] { write(slot, mark); };
  }

  [[nodiscard]] TrailMarks marks() const override {
    TrailMarks all = chain();
    if (is_merged_) all.push_back(1);
    return all;
  }

  [[nodiscard]] bool is_caught_up(const std::string& line) const override {
    return occurrences(line, R"("program":"stage)") == fused_slots() &&
           has_text(line, R"("merged":["entry","stage3"])") == is_merged_ &&
           occurrences(line, R"("place":"jumps:)") == (meets_stranger() ? 1 : 0);
  }

  [[nodiscard]] bool can_be_fused() const override { return fused_slots() > 0; }

 private:
  [[nodiscard]] TrailMarks chain() const { return {slots_.begin(), std::ranges::find(slots_, 0)}; }
  static bool is_odd(std::uint16_t mark) { return mark == 0 || mark == kStranger; }
  [[nodiscard]] bool meets_stranger() const { return std::ranges::count(marks(), kStranger) > 0; }
  /// Nothing is fused on the way to a stranger, since its calls count towards the same limit.
  [[nodiscard]] std::size_t fused_slots() const { return meets_stranger() ? 0 : chain().size() - 1; }

  void write(std::uint32_t slot, std::uint16_t mark) {
    const int jumps = load_with(1).map("jumps");
    const int program = mark == 0 ? -1 : load_with(mark).program(fmt::format("stage{}", slot));
    succeeded(mark == 0 ? bpf_map_delete_elem(jumps, &slot) : bpf_map_update_elem(jumps, &slot, &program, BPF_ANY),
              "write a slot");
  }

  const bool is_merged_;
  /// The mark in each, or zero. The first stands for the entry.
  std::array<std::uint16_t, TRAIL_STAGES + 1> slots_{1};
};

class ChangingAttachments : public Rewiring {
 public:
  ChangingAttachments(const Bytes& object, const Bytes& stranger, const std::string& place)
      : Rewiring(object, stranger, {}), is_tcx_(place == "tcx") {
    for (std::uint16_t mark = 1; mark <= 3; ++mark) attach(mark)();
  }

  Change choose() override {
    std::uint16_t mark = 0;
    while (mark == 0 || std::ranges::count(marks(), mark) > 0) mark = 1 + below(kStranger);
    const std::uint32_t way = below(3);
    if (members_.size() < 2 || (way == 0 && members_.size() < kMostMembers)) return attach(mark);
    const auto stranger = std::ranges::find(members_, kStranger, &Member::mark);
    const auto chosen = stranger != members_.end() ? stranger : members_.begin() + below(members_.size());
    return way == 1 ? replace(*chosen, mark) : detach(chosen);
  }

  [[nodiscard]] TrailMarks marks() const override {
    TrailMarks all;
    std::ranges::transform(members_, std::back_inserter(all), &Member::mark);
    return all;
  }

  [[nodiscard]] bool is_caught_up(const std::string& line) const override {
    const std::vector<std::string> names(mergeable(), R"("stage3")");
    return has_text(line, fmt::format(R"("merged":[{}])", fmt::join(names, ","))) &&
           occurrences(line, R"("place":"tc-ingress")") == (mergeable() < members_.size() ? 1 : 0);
  }

  [[nodiscard]] bool can_be_fused() const override { return mergeable() > 0; }

 private:
  static constexpr std::size_t kMostMembers = 5;
  static constexpr std::uint32_t kBefore = 1U << 3;

  struct Member {
    std::uint16_t mark = 0;
    std::uint32_t priority = 0;
    /// Null unless it is attached by a link. -1 until the change is made.
    std::shared_ptr<Descriptor> link;
  };

  [[nodiscard]] std::size_t mergeable() const {
    return std::find_if(members_.rbegin(), members_.rend(), [](const Member& each) { return each.mark == kStranger; }) -
           members_.rbegin();
  }

  int program(std::uint16_t mark) { return load_with(mark).program("stage3"); }

  /// In tcx, first or last.
  Change attach(std::uint16_t mark) {
    Member added{mark, 0, is_tcx_ && below(3) != 0 ? std::make_shared<Descriptor>() : nullptr};
    while (!is_tcx_ && (added.priority == 0 || std::ranges::count(members_, added.priority, &Member::priority) > 0))
      added.priority = 1 + below(20);
    const bool is_first = is_tcx_ && below(2) == 0;
    members_.insert(
        is_first ? members_.begin() : std::ranges::upper_bound(members_, added.priority, {}, &Member::priority), added);
    return [=, this] {
      if (!is_tcx_) return add_filter(kFarEnd, added.priority, program(mark));
      const std::uint32_t flags = is_first ? kBefore : 0;
      bpf_link_create_opts options;
      reset_options(options);
      options.flags = flags;
      const int result = succeeded(added.link ? bpf_link_create(program(mark), interface_, kTcxIngress, &options)
                                              : bpf_prog_attach(program(mark), interface_, kTcxIngress, flags),
                                   "attach to tcx");
      if (added.link) *added.link = Descriptor(result);
    };
  }

  Change replace(Member& member, std::uint16_t mark) {
    const Member old = std::exchange(member, {mark, member.priority, member.link});
    return [=, this] {
      if (!is_tcx_) return add_filter(kFarEnd, old.priority, program(mark));
      struct bpf_prog_attach_opts options;
      reset_options(options);
      options.flags = BPF_F_REPLACE;
      options.replace_prog_fd = program(old.mark);
      succeeded(old.link ? bpf_link_update(old.link->get(), program(mark), nullptr)
                         : bpf_prog_attach_opts(program(mark), interface_, kTcxIngress, &options),
                "replace in tcx");
    };
  }

  Change detach(std::vector<Member>::iterator member) {
    const Member old = std::move(*member);
    members_.erase(member);
    return [old, only_closes = below(3) != 0, this] {
      if (!is_tcx_) return remove_filter(kFarEnd, old.priority);
      if (!old.link) succeeded(bpf_prog_detach2(program(old.mark), interface_, kTcxIngress), "detach from tcx");
      if (old.link && !only_closes) succeeded(bpf_link_detach(old.link->get()), "detach a link");
      if (old.link) *old.link = Descriptor();
    };
  }

  const bool is_tcx_;
  const int interface_ = static_cast<int>(::if_nametoindex(kFarEnd));
  std::vector<Member> members_;
};

}  // namespace

Rewiring::Rewiring(const Bytes& object, const Bytes& stranger, const std::function<void(bpf_object*)>& load_first) {
  bool clears_attach_types = false;
  for (std::uint16_t mark = 1; mark <= kStranger; ++mark) {
    const auto prepare = [&](bpf_object* opened) {
      bpf_map__set_initial_value(bpf_object__find_map_by_name(opened, ".rodata"), &mark, sizeof mark);
      if (mark > 1) bpf_map__reuse_fd(bpf_object__find_map_by_name(opened, "jumps"), loads_.front().map("jumps"));
      for (bpf_program* each = nullptr;
           clears_attach_types && (each = bpf_object__next_program(opened, each)) != nullptr;)
        bpf_program__set_expected_attach_type(each, {});
    };
    try {
      loads_.emplace_back(mark == kStranger ? stranger : object, prepare, mark == 1 ? load_first : nullptr);
    } catch (const EnvironmentError&) {
      // Some releases of Linux 6.12 let an extension share an array only with programs that have no attach type.
      if (mark != 2 || !load_first) throw;
      clears_attach_types = true;
      loads_.emplace_back(object, prepare);
    }
    const std::uint32_t key = 0;
    const std::uint16_t label = mark + kLabelOffset;
    succeeded(bpf_map_update_elem(loads_.back().map("labels"), &key, &label, BPF_ANY), "store a label");
  }
}

std::unique_ptr<Rewiring> changing_slots(const Bytes& object, const Bytes& stranger, const std::string& place) {
  return std::make_unique<ChangingSlots>(object, stranger, place);
}

std::unique_ptr<Rewiring> changing_attachments(const Bytes& object, const Bytes& stranger, const std::string& place) {
  return std::make_unique<ChangingAttachments>(object, stranger, place);
}

}  // namespace bpftrim
