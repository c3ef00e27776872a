#pragma once

#include "driver/watch/placement.h"

namespace bpftrim {

/// The place of one attached program.
///
/// While another program is attached there, pins keep the original alive and say which programs stand in for it. They
/// outlast a kill, and the next `AttachPoint` puts the original back first.
class AttachPoint : public Placement {
 public:
  /// `name` is the one that `attached` has in its object.
  AttachPoint(const std::filesystem::path& pins, int interface, std::string hook, const std::string& name,
              LiveProgram attached);
  /// Puts the original back, or else leaves the pins.
  ~AttachPoint() override;

  /// Whether a `watch` has put it there, be that one running or killed.
  static bool is_stand_in(const std::filesystem::path& pins, int interface, const std::string& hook,
                          const std::string& name, const LiveProgram& attached);

  [[nodiscard]] const std::string& hook() const override { return hook_; }
  [[nodiscard]] const LiveProgram* original() const override { return &original_; }
  /// Throws if someone else has replaced, detached or extended what was put there.
  [[nodiscard]] std::vector<Attachment> attached() const override;
  [[nodiscard]] std::uint32_t orphan_id() const override { return orphan_id_; }

  void put(const LiveProgram& next, ListEnd members) override;
  [[nodiscard]] bool is_placed_for(ListEnd /*members*/) const override { return true; }
  void restore() final;

 private:
  [[nodiscard]] const LiveProgram& occupant() const { return stand_in_ ? *stand_in_ : original_; }
  [[nodiscard]] std::optional<Attachment> attachment() const;
  [[nodiscard]] Attachment own_attachment() const;
  [[nodiscard]] std::filesystem::path pin_of(const LiveProgram& stand_in) const;

  int interface_;
  std::string hook_;
  PlaceLock lock_;
  LiveProgram original_;
  std::optional<LiveProgram> stand_in_;
  std::uint32_t orphan_id_ = 0;
};

}  // namespace bpftrim
