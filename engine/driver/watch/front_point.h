#pragma once

#include "driver/watch/placement.h"

namespace bpftrim {

/// The place in front of the last programs of a tc hook, which all stay attached as their applications have left them.
///
/// A program there does nothing while the guard is off. So it may be in the wrong place, or be left behind by a kill,
/// as long as it is armed only when `is_placed_for` its members. In tcx it has a link that ends with the process. A tc
/// filter outlasts a kill, and the next `FrontPoint` removes it first.
class FrontPoint : public Placement {
 public:
  FrontPoint(const std::filesystem::path& pins, int interface, std::string hook);
  ~FrontPoint() override;

  [[nodiscard]] const std::string& hook() const override { return hook_; }
  [[nodiscard]] const LiveProgram* original() const override { return nullptr; }
  [[nodiscard]] std::vector<Attachment> attached() const override;
  [[nodiscard]] std::uint32_t orphan_id() const override { return orphan_id_; }

  /// Requires that the guard is off. It puts nothing there if the members have changed meanwhile.
  void put(const LiveProgram& next, ListEnd members) override;
  [[nodiscard]] bool is_placed_for(ListEnd members) const override;
  void restore() final;

 private:
  [[nodiscard]] std::vector<Attachment> whole_list(Attachment::List list) const;
  [[nodiscard]] std::vector<std::uint32_t> program_ids(Attachment::List list) const;

  int interface_;
  std::string hook_;
  PlaceLock lock_;
  std::uint32_t front_id_ = 0;
  Descriptor link_;
  std::uint32_t orphan_id_ = 0;
};

}  // namespace bpftrim
