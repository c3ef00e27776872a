#include "kernel/made_images.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "elf/toolchain.h"

namespace bpftrim {
namespace {

void put(Bytes& image, std::ptrdiff_t offset, std::string_view text) {
  std::ranges::copy(text, image.begin() + offset);
}

void put(Bytes& image, std::size_t offset, std::uint32_t number) {
  std::memcpy(&image[offset], &number, sizeof number);
}

Bytes followed_by(Bytes start, ByteView rest) {
  start.insert(start.end(), rest.begin(), rest.end());
  return start;
}

}  // namespace

Bytes made_amd64_image(const std::string& release, ByteView payload) {
  Bytes image = followed_by(Bytes(1024), payload);
  image.resize((image.size() + 31) / 16 * 16);  // It ends in zeros, and so has no checksum.
  image[0x1f1] = 1;
  put(image, 0x1f4, (image.size() - 1024) / 16);
  put(image, 0x202, "HdrS");
  put(image, 0x20e, 0x100);
  image[0x236] = 1;
  put(image, 0x24c, payload.size());
  put(image, 0x300, release + " (builder) #1");
  return image;
}

Bytes made_arm64_image(const std::string& release, ByteView content) {
  Bytes image(4096);
  put(image, 0x38, "ARM\x64");
  put(image, 0x100, "Linux version %s (%s)");
  put(image, 0x200, "Linux version " + release + " (builder)");
  return followed_by(image, content);
}

Bytes as_zboot(ByteView compressed) {
  Bytes header(512);
  put(header, 0, "MZ");
  put(header, 4, "zimg");
  put(header, 8, header.size());
  put(header, 12, compressed.size());
  return followed_by(followed_by(header, compressed), Bytes(100, 0xcc));
}

Bytes as_unified(ByteView image) {
  constexpr int kPe = 0x40;
  constexpr int kSection = kPe + 24;
  Bytes header(512);
  put(header, 0, "MZ");
  put(header, 0x3c, kPe);
  put(header, kPe, "PE");
  header[kPe + 6] = 1;
  put(header, kSection, ".linux");
  put(header, kSection + 8, image.size());
  put(header, kSection + 16, image.size());
  put(header, kSection + 20, header.size());
  return followed_by(header, image);
}

Bytes piped(const std::string& command, ByteView input) {
  const std::string file = scratch_file("piped");
  write_file(file, input);
  run(fmt::format("{0} <'{1}' >'{1}.out'", command, file));
  return read_file(file + ".out");
}

}  // namespace bpftrim
