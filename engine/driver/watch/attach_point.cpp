#include "driver/watch/attach_point.h"

#include <fmt/format.h>

#include "driver/watch/live/calls.h"
#include "support/text.h"

namespace bpftrim {
namespace {

namespace fs = std::filesystem;

constexpr const char* kOriginalPin = "original";

std::string pin_name(const LiveProgram& stand_in) { return fmt::format("stand-in-{}", stand_in.id); }

void pin(const LiveProgram& program, const fs::path& path) {
  succeeded(bpf_obj_pin(program.fd.get(), path.c_str()), "pin a program at " + path.string());
}

}  // namespace

AttachPoint::AttachPoint(const fs::path& pins, int interface, std::string hook, const std::string& name,
                         LiveProgram attached)
    : interface_(interface),
      hook_(std::move(hook)),
      lock_(pins, interface, hook_ + '-' + name, "program"),
      original_(std::move(attached)) {
  if (fs::exists(pin_of(original_))) {
    orphan_id_ = original_.id;
    const int pinned = succeeded(bpf_obj_get((lock_.folder() / kOriginalPin).c_str()), "open the pinned original");
    stand_in_ = std::exchange(original_, LiveProgram(Descriptor(pinned)));
    original_.type = stand_in_->type;
  }
  restore();
}

AttachPoint::~AttachPoint() {
  try {
    restore();
  } catch (const std::exception&) {
    return;  // The pins are for the next one.
  }
}

std::optional<Attachment> AttachPoint::attachment() const {
  for (Attachment& each : list_attachments(interface_, hook_)) {
    if (each.program_id == occupant().id) return std::move(each);
  }
  return std::nullopt;
}

Attachment AttachPoint::own_attachment() const {
  std::optional<Attachment> place = attachment();
  if (!place) throw EnvironmentError("someone else has replaced or detached the program");
  return std::move(*place);
}

std::vector<Attachment> AttachPoint::attached() const {
  Attachment place = own_attachment();
  const LiveExtensions extensions;
  for (const LiveProgram* program : {&original_, &occupant()}) {
    // An extension has none of its own.
    if (const auto extension = place.as_extension ? std::nullopt : extensions.of(*program))
      throw EnvironmentError(
          fmt::format("{} replaces a function of the program, and would not follow a swap", printable(*extension)));
  }
  place.program_id = original_.id;
  return {std::move(place)};
}

void AttachPoint::put(const LiveProgram& next, ListEnd /*members*/) {
  std::optional<LiveProgram> kept = LiveProgram::with_id(next.id);
  if (!stand_in_) pin(original_, lock_.folder() / kOriginalPin);
  pin(next, pin_of(next));
  own_attachment().replace(occupant(), next);
  stand_in_.swap(kept);
  if (kept) fs::remove(pin_of(*kept));
}

void AttachPoint::restore() {
  if (const std::optional<Attachment> place = stand_in_ ? attachment() : std::nullopt)
    place->replace(*stand_in_, original_);
  stand_in_.reset();
  const std::vector<fs::path> pins{fs::directory_iterator(lock_.folder()), fs::directory_iterator()};
  for (const fs::path& each : pins) fs::remove(each);
}

bool AttachPoint::is_stand_in(const fs::path& pins, int interface, const std::string& hook, const std::string& name,
                              const LiveProgram& attached) {
  std::error_code ignored;
  return fs::exists(PlaceLock::folder_of(pins, interface, hook + '-' + name) / pin_name(attached), ignored);
}

fs::path AttachPoint::pin_of(const LiveProgram& stand_in) const { return lock_.folder() / pin_name(stand_in); }

}  // namespace bpftrim
