#include "workload/workload.h"

#include <algorithm>
#include <iterator>

#include "workload/map_dump.h"

namespace bpftrim {

Bytes plain_udp_packet() {
  Bytes packet{2,    0,    0, 0,  0, 1,  2, 0, 0,  0,  0,    2,    8,   0,                         // Ethernet
               0x45, 0,    0, 50, 0, 0,  0, 0, 64, 17, 0x8e, 0x85, 192, 0, 2, 1, 198, 51, 100, 1,  // IPv4
               0x9c, 0x40, 0, 9,  0, 30, 0, 0};                                                    // UDP
  packet.resize(64);
  return packet;
}

std::vector<MapEntry> read_map_entries(const std::vector<std::string>& maps, const Object& object, Deadline deadline) {
  std::vector<MapEntry> entries;
  for (MapDump& dump : read_map_dumps(maps, object, deadline))
    std::ranges::move(dump.entries, std::back_inserter(entries));
  return entries;
}

Workload read_workload(const std::filesystem::path& packets, const std::vector<std::string>& maps, const Object& object,
                       std::size_t most_packets) {
  Capture capture = packets.empty()
                        ? Capture{{plain_udp_packet()}, {"no --packets: using one built-in 64-byte UDP packet"}}
                        : read_capture(packets, most_packets);
  Workload workload{
      .entries = read_map_entries(maps, object), .notes = std::move(capture.notes), .is_captured = !packets.empty()};
  for (Bytes& packet : capture.packets) workload.packets.push_back({.packet = std::move(packet)});
  return workload;
}

}  // namespace bpftrim
