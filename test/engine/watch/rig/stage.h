#pragma once

#include <bpf/libbpf.h>

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>

#include "driver/watch/live/attachment.h"
#include "support/descriptor.h"
#include "support/files.h"

// What an application does before `watch` starts, where nothing else is affected.

namespace bpftrim {

constexpr const char* kNearEnd = "veth0";
constexpr const char* kFarEnd = "veth1";
constexpr const char* kGuardPin = "/sys/fs/bpf/guard";

/// Gives the calling thread, and what it starts, a network with one veth pair and an empty /sys/fs/bpf.
void enter_stage();
/// Does `work` on a thread that has entered a stage, and passes on what it throws.
void on_stage(const std::function<void()>& work);
/// Why this process cannot, if it cannot.
std::optional<std::string> stage_problem();

class StagedObject {
 public:
  /// `prepare` runs between opening and loading, and `load` in the place of plain loading.
  explicit StagedObject(ByteView file, const std::function<void(bpf_object*)>& prepare = {},
                        const std::function<void(bpf_object*)>& load = {});

  [[nodiscard]] bpf_object* get() const { return object_.get(); }
  [[nodiscard]] int map(const std::string& name) const;
  [[nodiscard]] int program(const std::string& name) const;
  /// `place` is "xdp", "xdp-generic", "xdp-link", "tc-ingress", "tc-egress", "tcx" or "tcx-link". What is sent from the
  /// near end meets the program. Returns the interface.
  const char* attach(const std::string& name, std::string_view place);

 private:
  std::unique_ptr<bpf_object, void (*)(bpf_object*)> object_;
  Descriptor link_;
};

/// On the near end's egress, or on the far end's ingress. It replaces the filter of that priority, if there is one.
void add_filter(const char* end, std::uint32_t priority, int program);
void remove_filter(const char* end, std::uint32_t priority);

/// Of both ends.
std::vector<Attachment> staged_attachments();
/// The id of the one program that is attached to either end.
std::uint32_t attached_program();

/// Loads a program of no object, which stores `value` under `key` in a map, and runs it once.
Descriptor write_by_foreign_program(int map, std::uint32_t key, std::uint32_t value);

}  // namespace bpftrim
