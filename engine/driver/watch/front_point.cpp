#include "driver/watch/front_point.h"

#include <net/if.h>

#include <algorithm>

#include "driver/watch/live/calls.h"

namespace bpftrim {

FrontPoint::FrontPoint(const std::filesystem::path& pins, int interface, std::string hook)
    : interface_(interface), hook_(std::move(hook)), lock_(pins, interface, hook_, "hook") {
  for (const Attachment& each : whole_list(Attachment::List::Filters)) {
    if (each.remove) orphan_id_ = each.program_id;
  }
  restore();
}

FrontPoint::~FrontPoint() {
  try {
    restore();
  } catch (const std::exception&) {
    return;  // The filter is for the next one.
  }
}

std::vector<Attachment> FrontPoint::whole_list(Attachment::List list) const {
  std::vector<Attachment> all = list_attachments(interface_, hook_);
  std::erase_if(all, [&](const Attachment& each) { return each.list != list; });
  return all;
}

std::vector<std::uint32_t> FrontPoint::program_ids(Attachment::List list) const {
  std::vector<std::uint32_t> ids;
  std::ranges::transform(whole_list(list), std::back_inserter(ids), &Attachment::program_id);
  return ids;
}

std::vector<Attachment> FrontPoint::attached() const {
  std::array<char, IF_NAMESIZE> name{};
  if (::if_indextoname(interface_, name.data()) == nullptr) throw EnvironmentError("the interface is gone");
  std::vector<Attachment> all = list_attachments(interface_, hook_);
  std::erase_if(
      all, [&](const Attachment& each) { return each.remove || (front_id_ != 0 && each.program_id == front_id_); });
  return all;
}

void FrontPoint::put(const LiveProgram& next, ListEnd members) {
  restore();
  const std::vector<Attachment> list = whole_list(members.list);
  if (list.size() < members.length) return;
  const Attachment& first = list[list.size() - members.length];
  try {
    if (first.add_in_front) link_ = first.add_in_front(next);
    front_id_ = next.id;
  } catch (const EnvironmentError&) {
    if (std::ranges::count(program_ids(members.list), first.program_id) > 0) throw;
  }
}

bool FrontPoint::is_placed_for(ListEnd members) const {
  const std::vector<std::uint32_t> ids = program_ids(members.list);
  return front_id_ != 0 && ids.size() > members.length && ids[ids.size() - members.length - 1] == front_id_;
}

void FrontPoint::restore() {
  // Closing would not be enough while another process holds the link to look at it.
  if (link_) bpf_link_detach(link_.get());
  link_ = Descriptor();
  front_id_ = 0;
  for (const Attachment& each : whole_list(Attachment::List::Filters)) {
    try {
      if (each.remove) each.remove();
    } catch (const EnvironmentError&) {
      // It may have gone with the rest of its priority.
      if (std::ranges::count(program_ids(each.list), each.program_id) > 0) throw;
    }
  }
}

}  // namespace bpftrim
