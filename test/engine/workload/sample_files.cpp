#include "workload/sample_files.h"

#include <fmt/core.h>

#include <algorithm>

#include "elf/toolchain.h"

namespace bpftrim {
namespace {

void append(Bytes& file, std::initializer_list<std::size_t> words) {
  for (const std::size_t word : words) {
    for (int shift = 0; shift < 32; shift += 8) file.push_back(static_cast<std::uint8_t>(word >> shift));
  }
}

ByteView captured(const Bytes& packet, const CaptureFormat& format) {
  return ByteView(packet).first(std::min<std::size_t>(packet.size(), format.snapshot_length));
}

std::string byte_list(const Bytes& bytes) {
  std::string list;
  for (const std::uint8_t byte : bytes) list += fmt::format("{}\"{:#04x}\"", list.empty() ? "" : ",", byte);
  return '[' + list + ']';
}

}  // namespace

Bytes pcap_of(const std::vector<Bytes>& packets, const CaptureFormat& format) {
  Bytes file;
  append(file, {0xa1b2c3d4, 0x00040002, 0, 0, format.snapshot_length, format.link_type});
  for (const Bytes& packet : packets) {
    const ByteView data = captured(packet, format);
    append(file, {0, 0, data.size(), packet.size()});
    file.insert(file.end(), data.begin(), data.end());
  }
  return file;
}

Bytes pcapng_of(const std::vector<Bytes>& packets, const CaptureFormat& format) {
  Bytes file;
  append(file, {0x0a0d0d0a, 28, 0x1a2b3c4d, 1, 0xffffffff, 0xffffffff, 28});
  append(file, {1, 20, format.link_type, format.snapshot_length, 20});
  for (const Bytes& packet : packets) {
    const ByteView data = captured(packet, format);
    const std::size_t padding = -data.size() % 4;
    const std::size_t block_size = 32 + data.size() + padding;
    append(file, {6, block_size, 0, 0, 0, data.size(), packet.size()});
    file.insert(file.end(), data.begin(), data.end());
    file.resize(file.size() + padding);
    append(file, {block_size});
  }
  return file;
}

std::string dump_of(const std::string& map, const std::vector<MapEntry>& entries) {
  std::string list;
  for (const MapEntry& entry : entries) {
    if (entry.map != map) continue;
    list += fmt::format(R"({}{{"key":{},"value":{}}})", list.empty() ? "" : ",", byte_list(entry.key),
                        byte_list(entry.value));
  }
  return '[' + list + "]\n";
}

std::string saved(const std::string& name, const Bytes& content) {
  write_file(scratch_file(name), content);
  return scratch_file(name);
}

std::string saved(const std::string& name, const std::string& content) {
  return saved(name, Bytes(content.begin(), content.end()));
}

std::vector<std::string> saved_dumps(const std::string& stem, const std::vector<std::string>& maps,
                                     const std::vector<MapEntry>& entries) {
  std::vector<std::string> dumps;
  dumps.reserve(maps.size());
  for (const std::string& map : maps)
    dumps.push_back(map + '=' + saved(fmt::format("{}-{}.json", stem, map), dump_of(map, entries)));
  return dumps;
}

}  // namespace bpftrim
