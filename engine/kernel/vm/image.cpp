// The offsets are those of the Linux/x86 boot protocol, and of the PE header that makes the image an EFI program too.

#include "kernel/vm/image.h"

#include <fmt/core.h>
#include <zlib.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <optional>
#include <string>
#include <utility>

#include "support/error.h"

namespace bpftrim {
namespace {

constexpr std::size_t kSector = 512;
constexpr std::size_t kSetupSectors = 0x1f1;
constexpr std::size_t kSystemParagraphs = 0x1f4;
constexpr std::size_t kMagic = 0x202;
constexpr std::size_t kVersionText = 0x20e;
constexpr std::size_t kLoadFlags = 0x236;
constexpr std::size_t kPeHeader = 0x3c;

std::size_t field(ByteView image, std::size_t offset, std::size_t size) {
  std::size_t value = 0;
  if (offset + size <= image.size()) std::memcpy(&value, &image[offset], size);
  return value;
}

bool has_text(ByteView image, std::size_t offset, std::string_view text) {
  return offset + text.size() <= image.size() && std::memcmp(&image[offset], text.data(), text.size()) == 0;
}

/// The build stopped appending a CRC-32 with Linux 6.15. Backports of that leave zeros in its place.
bool has_checksum(ByteView image) {
  const ByteView text = image.subspan(std::min(kSector + field(image, kVersionText, 2), image.size()));
  const std::string release(text.begin(), text.begin() + std::min<std::ptrdiff_t>(std::ssize(text), 16));
  std::pair version{0, 0};
  std::sscanf(release.c_str(), "%4d.%4d", &version.first, &version.second);
  return version < std::pair{6, 15} && field(image, image.size() - 4, 4) != 0;
}

bool checksum_holds(ByteView image) {
  Bytes built(image.begin(), image.end());
  // Signing fills in the PE checksum and the certificate table afterwards.
  constexpr std::size_t kPeChecksum = 88;
  constexpr std::size_t kPeCertificates = 168;
  const std::size_t pe = field(image, kPeHeader, 4);
  if (has_text(image, pe, "PE") && pe + kPeCertificates + 8 <= image.size()) {
    std::fill_n(&built[pe + kPeChecksum], 4, 0);
    std::fill_n(&built[pe + kPeCertificates], 8, 0);
  }
  return ::crc32_z(0, built.data(), built.size()) == 0xffffffff;  // The remainder is zero, and zlib inverts it.
}

std::optional<std::string> image_problem(ByteView image) {
  if (image.empty()) return "is empty";
  if (has_text(image, 0, "\177ELF")) return "is an ELF file; give the bootable image (vmlinuz or bzImage)";
  if (!has_text(image, kMagic, "HdrS")) return "is not an x86-64 Linux kernel image (vmlinuz or bzImage)";
  const std::size_t size = (field(image, kSetupSectors, 1) + 1) * kSector + field(image, kSystemParagraphs, 4) * 16;
  // The size is rounded up to 16 bytes.
  if (image.size() + 15 < size) return fmt::format("is cut short: it has {} of {} bytes", image.size(), size);
  if ((field(image, kLoadFlags, 2) & 1) == 0) return "is not a 64-bit kernel";
  image = image.first(std::min(size, image.size()));
  if (has_checksum(image) && !checksum_holds(image)) return "is damaged: its checksum does not match";
  return std::nullopt;
}

}  // namespace

KernelImage read_kernel_image(const std::filesystem::path& path) {
  KernelImage kernel{.image = read_file(path)};
  if (const auto problem = image_problem(kernel.image))
    throw InputError(fmt::format("{}: {}", path.string(), *problem));

  constexpr std::string_view kStem = "vmlinuz";
  std::error_code ignored;
  const std::filesystem::path real = std::filesystem::weakly_canonical(path, ignored);
  const std::string name = real.filename().string();
  const auto config = real.parent_path() / ("config" + (name.starts_with(kStem) ? name.substr(kStem.size()) : ""));
  if (std::filesystem::is_regular_file(config, ignored)) {
    const std::string text = read_text_file(config);
    kernel.config.assign(text.begin(), text.end());
  }
  return kernel;
}

}  // namespace bpftrim
