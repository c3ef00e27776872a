#include "kernel/images/image.h"

#include <bpf/btf.h>

#include "kernel/each_kernel.h"
#include "kernel/images/store.h"
#include "kernel/made_images.h"
#include "support/error.h"

namespace bpftrim {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;
using testing::ThrowsMessage;

void expect_refused(ByteView content, const std::string& cause) {
  const std::string path = scratch_file("vmlinuz-damaged");
  write_file(path, content);
  EXPECT_THAT([&] { return open_kernel(path); },
              ThrowsMessage<InputError>(AllOf(StartsWith(path + ": "), HasSubstr(cause))));
}

TEST(KernelImage, OtherFilesAreRefusedByName) {
  expect_refused({}, "is empty");
  expect_refused(Bytes(4096, 'x'), "is not a Linux kernel image for x86-64 or arm64");
  expect_refused(Bytes{0x7f, 'E', 'L', 'F', 2}, "give the bootable image");
  EXPECT_THAT([] { return open_kernel("/missing/vmlinuz"); },
              ThrowsMessage<InputError>(StartsWith("/missing/vmlinuz: cannot be read")));
}

TEST(KernelImage, DamageIsRefusedByName) {
  REQUIRE_TOOL(kQemu);  // Without it, nobody needs the download.
  for (const std::string_view stock : kStockKernels) {
    Bytes image = image_of(parse_kernel(std::string(stock) + "/amd64")).image;
    expect_refused(ByteView(image).first(image.size() / 2), "is cut short");
    image[image.size() / 2] ^= 1;
    expect_refused(image, "checksum does not match");
  }
  const Bytes image = image_of(parse_kernel(kArm64Guest)).image;
  expect_refused(ByteView(image).first(image.size() * 9 / 10), "is cut short");
}

Bytes some_types() {
  const std::unique_ptr<btf, decltype(&btf__free)> types(btf__new_empty(), btf__free);
  btf__add_int(types.get(), "int", sizeof(int), BTF_INT_SIGNED);
  std::uint32_t size = 0;
  const auto* raw = static_cast<const std::uint8_t*>(btf__raw_data(types.get(), &size));
  return {raw, raw + size};
}

/// The commands are those of Linux's build.
class Compression : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override { REQUIRE_TOOL(GetParam().substr(0, GetParam().find(' '))); }

  /// For all but gzip, the build appends the size.
  static Bytes with_size(ByteView content) {
    Bytes stream = piped(GetParam(), content);
    for (int i = 0; i < 4 && !GetParam().starts_with("gzip"); ++i) stream.push_back(content.size() >> (8 * i));
    return stream;
  }
};

TEST_P(Compression, IsTakenOffAnArm64Image) {
  const Bytes plain = made_arm64_image("6.6.1-own", some_types());
  const Bytes packed = piped(GetParam(), plain);
  for (const Bytes& file : {packed, with_size(plain), as_zboot(packed), as_unified(as_zboot(packed))}) {
    const KernelImage kernel = parse_kernel_image(file);
    EXPECT_EQ(kernel.image, plain);
    EXPECT_EQ(kernel.machine, &kArm64);
    EXPECT_EQ(kernel.release, "6.6.1-own");
    EXPECT_EQ(types_in(kernel), some_types());
  }
  EXPECT_THROW(parse_kernel_image({packed.begin(), packed.begin() + std::ssize(packed) / 2}), InputError);
}

TEST_P(Compression, IsTakenOffThePayloadOfABzImage) {
  const Bytes image = made_amd64_image("6.6.1-own", with_size(made_arm64_image("any", some_types())));
  for (const Bytes& file : {image, as_unified(image)}) {
    const KernelImage kernel = parse_kernel_image(file);
    EXPECT_EQ(kernel.image, image);
    EXPECT_EQ(kernel.machine, &kAmd64);
    EXPECT_EQ(kernel.release, "6.6.1-own");
    EXPECT_EQ(types_in(kernel), some_types());
  }
}

INSTANTIATE_TEST_SUITE_P(, Compression,
                         testing::Values("gzip -n -9", "bzip2 -9", "lzma -9", "xz --check=crc32 --x86 --lzma2",
                                         "lzop -9", "lz4 -l -9", "zstd -19"),
                         [](const auto& instance) { return instance.param.substr(0, instance.param.find(' ')); });

TEST(KernelImage, HasTheConfigurationAndTheModulesBesideIt) {
  const std::filesystem::path root = scratch_file("installed");
  write_file(root / "boot/vmlinuz-6.6.1", made_amd64_image("6.6.1"));
  write_file(root / "boot/config-6.6.1", "CONFIG_X=y\n");
  write_file(root / "lib/modules/6.6.1/modules.order", "");
  std::filesystem::create_symlink("boot/vmlinuz-6.6.1", root / "vmlinuz");
  const KernelImage kernel = read_kernel_image(root / "vmlinuz");
  EXPECT_EQ(kernel.config, "CONFIG_X=y\n");
  EXPECT_EQ(kernel.modules, canonical(root / "lib/modules/6.6.1"));
}

}  // namespace
}  // namespace bpftrim
