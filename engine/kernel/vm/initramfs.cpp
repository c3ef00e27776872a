#include "kernel/vm/initramfs.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <string>

namespace bpftrim {
namespace {

struct Member {
  std::string_view name;
  std::uint32_t mode = 0;
  ByteView content;
  std::uint32_t device_major = 0;
  std::uint32_t device_minor = 0;
};

void append_padded(Bytes& archive, ByteView bytes) {
  archive.insert(archive.end(), bytes.begin(), bytes.end());
  archive.resize((archive.size() + 3) / 4 * 4);
}

ByteView as_bytes(std::string_view text) { return {reinterpret_cast<const std::uint8_t*>(text.data()), text.size()}; }

/// In the "newc" format.
void append(Bytes& archive, const Member& member) {
  const auto size = static_cast<std::uint32_t>(member.content.size());
  const auto name_size = static_cast<std::uint32_t>(member.name.size() + 1);
  std::string header = "070701";
  // Inode, mode, user, group, links, time, size, the device it is on, the device it is, name size, checksum.
  for (const std::uint32_t field :
       {0U, member.mode, 0U, 0U, 1U, 0U, size, 0U, 0U, member.device_major, member.device_minor, name_size, 0U}) {
    header += fmt::format("{:08x}", field);
  }
  header.append(member.name).push_back('\0');
  append_padded(archive, as_bytes(header));
  append_padded(archive, member.content);
}

}  // namespace

Bytes make_initramfs(std::string_view init, ByteView config) {
  Bytes archive;
  for (const std::string_view folder : {"boot", "dev", "proc", "sys"}) append(archive, {folder, S_IFDIR | 0755});
  append(archive, {.name = "dev/console", .mode = S_IFCHR | 0600, .device_major = 5, .device_minor = 1});
  append(archive, {.name = "dev/ttyS1", .mode = S_IFCHR | 0600, .device_major = 4, .device_minor = 65});
  append(archive, {"boot/config", S_IFREG | 0644, config});
  append(archive, {"init", S_IFREG | 0755, as_bytes(init)});
  append(archive, {"TRAILER!!!"});
  return archive;
}

}  // namespace bpftrim
