// The offsets in an image are those of the boot protocols of Linux for x86 and arm64, and of the PE header that makes
// it an EFI program too.

#include "kernel/images/image.h"

#include <fmt/core.h>
#include <linux/btf.h>
#include <zlib.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <map>
#include <utility>

#include "elf/file/byte_access.h"
#include "kernel/images/archives.h"
#include "support/error.h"

namespace bpftrim {
namespace {

constexpr std::size_t kSector = 512;
constexpr std::size_t kSetupSectors = 0x1f1;
constexpr std::size_t kSystemParagraphs = 0x1f4;
constexpr std::size_t kMagic = 0x202;
constexpr std::size_t kVersionText = 0x20e;
constexpr std::size_t kLoadFlags = 0x236;
constexpr std::size_t kPayloadOffset = 0x248;
constexpr std::size_t kPayloadSize = 0x24c;
constexpr std::size_t kArm64Magic = 0x38;
constexpr std::size_t kPeHeader = 0x3c;

std::size_t field(ByteView image, std::size_t offset, std::size_t size) {
  std::size_t value = 0;
  if (offset + size <= image.size()) std::memcpy(&value, &image[offset], size);
  return value;
}

bool has_text(ByteView image, std::size_t offset, std::string_view text) {
  return offset + text.size() <= image.size() && std::memcmp(&image[offset], text.data(), text.size()) == 0;
}

std::string_view characters_of(ByteView bytes) { return {reinterpret_cast<const char*>(bytes.data()), bytes.size()}; }

std::string word_at(ByteView image, std::size_t offset) {
  constexpr std::size_t kLongest = 64;
  const std::string_view text = characters_of(image).substr(std::min(offset, image.size()), kLongest);
  return std::string(text.substr(0, std::min(text.find(' '), text.find('\0'))));
}

std::string release_in(ByteView image) { return word_at(image, kSector + field(image, kVersionText, 2)); }

/// The build stopped appending a CRC-32 with Linux 6.15. Backports of that leave zeros in its place.
bool has_checksum(ByteView image) {
  std::pair version{0, 0};
  std::sscanf(release_in(image).c_str(), "%4d.%4d", &version.first, &version.second);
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

void require_size(ByteView image, std::size_t size) {
  if (image.size() < size) throw InputError(fmt::format("is cut short: it has {} of {} bytes", image.size(), size));
}

ByteView part_of(ByteView image, std::size_t offset, std::size_t size) {
  require_size(image, offset + size);
  return image.subspan(offset, size);
}

/// By name. There are none unless it is an EFI program.
std::map<std::string, ByteView> pe_sections(ByteView image) {
  constexpr std::size_t kHeaderSize = 24;
  constexpr std::size_t kEntrySize = 40;
  std::map<std::string, ByteView> sections;
  const std::size_t pe = field(image, kPeHeader, 4);
  if (!has_text(image, 0, "MZ") || !has_text(image, pe, "PE")) return sections;
  for (std::size_t i = 0; i < field(image, pe + 6, 2); ++i) {
    const ByteView entry = part_of(image, pe + kHeaderSize + field(image, pe + 20, 2) + i * kEntrySize, kEntrySize);
    const ByteView padded = part_of(image, field(entry, 20, 4), field(entry, 16, 4));
    sections[word_at(entry.first(8), 0)] = padded.first(std::min(padded.size(), field(entry, 8, 4)));
  }
  return sections;
}

std::size_t setup_size(ByteView image) { return (field(image, kSetupSectors, 1) + 1) * kSector; }

KernelImage amd64_image(Bytes image) {
  const std::size_t size = setup_size(image) + field(image, kSystemParagraphs, 4) * 16;
  if (image.size() + 15 < size) require_size(image, size);  // The size is rounded up to 16 bytes.
  if ((field(image, kLoadFlags, 2) & 1) == 0) throw InputError("is not a 64-bit kernel");
  const ByteView unsigned_part = ByteView(image).first(std::min(size, image.size()));
  if (has_checksum(unsigned_part) && !checksum_holds(unsigned_part))
    throw InputError("is damaged: its checksum does not match");
  std::string release = release_in(image);
  return {std::move(image), &kAmd64, std::move(release)};
}

KernelImage arm64_image(Bytes image) {
  constexpr std::string_view kBanner = "Linux version ";
  pe_sections(image);  // Only these tell its size.
  for (std::size_t at = 0; (at = characters_of(image).find(kBanner, at)) != std::string_view::npos;
       at += kBanner.size()) {
    std::string release = word_at(image, at + kBanner.size());
    if (!release.empty() && std::isdigit(static_cast<unsigned char>(release.front())) != 0)
      return {std::move(image), &kArm64, std::move(release)};
  }
  throw InputError("is cut short or damaged: it names no release");
}

/// One layer less: of a unified kernel image, of an EFI program that decompresses the kernel, or of a compressed file.
Bytes unwrapped(ByteView image) {
  if (has_text(image, 0, "MZ") && has_text(image, 4, "zimg"))
    return decompressed(part_of(image, field(image, 8, 4), field(image, 12, 4)));
  const std::map<std::string, ByteView> sections = pe_sections(image);
  const auto inner = sections.find(".linux");
  return inner == sections.end() ? decompressed(image) : Bytes(inner->second.begin(), inner->second.end());
}

std::filesystem::path modules_beside(const std::filesystem::path& folder, const std::string& release) {
  std::error_code ignored;
  if (std::filesystem::exists(folder / "modules.order", ignored)) return folder;
  for (const std::filesystem::path& place :
       {folder.parent_path() / "lib/modules" / release, folder.parent_path() / "usr/lib/modules" / release,
        folder / "lib/modules" / release, folder / "modules"}) {
    if (std::filesystem::is_directory(place, ignored)) return place;
  }
  return {};
}

}  // namespace

KernelImage parse_kernel_image(Bytes bytes) {
  constexpr int kMostLayers = 4;
  if (bytes.empty()) throw InputError("is empty");
  for (int layer = 0; layer < kMostLayers; ++layer) {
    if (has_text(bytes, 0, "\177ELF")) throw InputError("is an ELF file; give the bootable image (vmlinuz or bzImage)");
    if (has_text(bytes, kMagic, "HdrS")) return amd64_image(std::move(bytes));
    if (has_text(bytes, kArm64Magic, "ARM\x64")) return arm64_image(std::move(bytes));
    bytes = unwrapped(bytes);
  }
  throw InputError("is not a Linux kernel image for x86-64 or arm64 (vmlinuz, bzImage or Image)");
}

KernelImage read_kernel_image(const std::filesystem::path& path) {
  KernelImage kernel{.image = read_file(path)};
  try {
    kernel = parse_kernel_image(std::move(kernel.image));
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", path.string(), error.what()));
  }
  constexpr std::string_view kStem = "vmlinuz";
  std::error_code ignored;
  const std::filesystem::path real = std::filesystem::weakly_canonical(std::filesystem::absolute(path), ignored);
  const std::string name = real.filename().string();
  const auto config = real.parent_path() / ("config" + (name.starts_with(kStem) ? name.substr(kStem.size()) : ""));
  if (std::filesystem::is_regular_file(config, ignored)) kernel.config = read_text_file(config);
  kernel.modules = modules_beside(real.parent_path(), kernel.release);
  return kernel;
}

Bytes types_in(const KernelImage& kernel) {
  Bytes unpacked;
  ByteView image = kernel.image;
  if (kernel.machine == &kAmd64) {
    image = unpacked = decompressed(
        part_of(image, setup_size(image) + field(image, kPayloadOffset, 4), field(image, kPayloadSize, 4)));
  }
  // An arm64 image has no table of sections. The kernel's types are by far the largest BTF in it.
  ByteView largest;
  constexpr std::string_view kStart("\x9f\xeb\x01\x00", 4);
  for (std::size_t at = 0; (at = characters_of(image).find(kStart, at)) != std::string_view::npos; ++at) {
    if (!lies_within(at, sizeof(btf_header), image.size())) break;
    const auto header = read_at<btf_header>(image, at);
    const std::uint64_t size = std::uint64_t{header.hdr_len} + header.str_off + header.str_len;
    const bool is_whole = header.hdr_len < kSector && header.type_off == 0 && header.type_len <= header.str_off &&
                          lies_within(at, size, image.size());
    if (is_whole && size > largest.size()) largest = image.subspan(at, size);
  }
  return {largest.begin(), largest.end()};
}

}  // namespace bpftrim
