#include <fmt/core.h>
#include <pcap/pcap.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <memory>

#include "support/error.h"
#include "workload/workload.h"

namespace bpftrim {
namespace {

using Handle = std::unique_ptr<pcap_t, decltype(&pcap_close)>;

Handle open_ethernet(Bytes& file, const std::string& name) {
  if (file.empty()) throw InputError(name + ": is empty");
  if (file.size() >= 2 && file[0] == 0x1f && file[1] == 0x8b) throw InputError(name + ": is compressed; gunzip it");
  std::FILE* stream = ::fmemopen(file.data(), file.size(), "rb");
  if (stream == nullptr) throw std::bad_alloc();
  std::array<char, PCAP_ERRBUF_SIZE> cause{};
  Handle handle(pcap_fopen_offline(stream, cause.data()), pcap_close);
  if (!handle) {
    std::fclose(stream);
    throw InputError(fmt::format("{}: is not a whole pcap or pcapng file: {}", name, cause.data()));
  }
  if (const int link = pcap_datalink(handle.get()); link != DLT_EN10MB) {
    throw InputError(fmt::format("{}: has the link type \"{}\", not Ethernet; capture on one Ethernet interface{}",
                                 name, pcap_datalink_val_to_description_or_dlt(link),
                                 link == DLT_LINUX_SLL || link == DLT_LINUX_SLL2 ? ", not on \"any\"" : ""));
  }
  return handle;
}

/// Calls `visit(captured bytes, length on the wire)` for each packet.
template <class Visit>
void for_each_packet(Bytes& file, const std::string& name, Visit visit) {
  const Handle handle = open_ethernet(file, name);
  for (std::size_t number = 1;; ++number) {
    pcap_pkthdr* header = nullptr;
    const u_char* data = nullptr;
    const int status = pcap_next_ex(handle.get(), &header, &data);
    if (status == PCAP_ERROR_BREAK) return;
    if (status != 1) throw InputError(fmt::format("{}: packet {}: {}", name, number, pcap_geterr(handle.get())));
    visit(ByteView(data, header->caplen), std::size_t{std::max(header->len, header->caplen)});
  }
}

bool can_run(std::size_t length) { return length >= kShortestPacket && length <= kLongestPacket; }

struct Census {
  std::size_t usable = 0;
  std::size_t too_short = 0;
  std::size_t too_long = 0;
  std::size_t cut = 0;

  void add(ByteView captured, std::size_t length) {
    if (!can_run(length)) {
      ++(length < kShortestPacket ? too_short : too_long);
      return;
    }
    ++usable;
    if (captured.size() < length) ++cut;
  }

  [[nodiscard]] std::size_t total() const { return usable + too_short + too_long; }

  [[nodiscard]] std::vector<std::string> notes(const std::string& name, std::size_t limit) const {
    std::vector<std::string> lines;
    const auto note = [&](std::size_t count, const std::string& what) {
      if (count > 0) lines.push_back(fmt::format("{}: {} of {} packets {}", name, count, total(), what));
    };
    note(too_short, "left out: shorter than an Ethernet header");
    note(too_long,
         fmt::format("left out: longer than the {} bytes of a test run (was GRO or TSO on?)", kLongestPacket));
    note(cut, "filled up with zeros: cut by the snapshot length");
    note(usable > limit ? limit : 0, "used, evenly spaced");
    return lines;
  }
};

}  // namespace

Capture read_capture(const std::filesystem::path& path, std::size_t limit) {
  const std::string name = path.string();
  Bytes file = read_file(path);
  Census census;
  for_each_packet(file, name, [&](ByteView captured, std::size_t length) { census.add(captured, length); });
  if (census.total() == 0) throw InputError(name + ": holds no packets");
  if (census.usable == 0) {
    throw InputError(fmt::format("{}: no packet has the {} to {} bytes that a test run takes: {} shorter, {} longer",
                                 name, kShortestPacket, kLongestPacket, census.too_short, census.too_long));
  }

  Capture capture{.notes = census.notes(name, limit)};
  std::size_t seen = 0;
  for_each_packet(file, name, [&](ByteView captured, std::size_t length) {
    if (!can_run(length) || seen++ * limit < capture.packets.size() * census.usable) return;
    capture.packets.emplace_back(captured.begin(), captured.end()).resize(length);
  });
  return capture;
}

}  // namespace bpftrim
