#include "kernel/each_kernel.h"
#include "kernel/scoped_variable.h"
#include "kernel/vm/stock.h"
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

TEST(KernelImage, UnknownNameListsTheKnownOnes) {
  EXPECT_THAT([] { return open_kernel("5.1"); },
              ThrowsMessage<InputError>(HasSubstr("5.1: no such kernel; give host, 5.10, 6.1, 6.12 or the path")));
  EXPECT_THAT([] { return open_kernel("/missing/vmlinuz"); },
              ThrowsMessage<InputError>(StartsWith("/missing/vmlinuz: cannot be read")));
}

TEST(KernelImage, OtherFilesAreRefusedByName) {
  expect_refused({}, "is empty");
  expect_refused(Bytes(4096, 'x'), "is not an x86-64 Linux kernel image");
  expect_refused(Bytes{0x7f, 'E', 'L', 'F', 2}, "give the bootable image");
}

TEST(KernelImage, DamageIsRefusedByName) {
  REQUIRE_TOOL(kQemu);  // Without it, nobody needs the download.
  for (const StockKernel& stock : kStockKernels) {
    Bytes image = stock_image(stock).image;
    expect_refused(ByteView(image).first(image.size() / 2), "is cut short");
    image[image.size() / 2] ^= 1;
    expect_refused(image, "checksum does not match");
  }
}

TEST(StockKernel, CachedImageNeedsNoMirror) {
  REQUIRE_TOOL(kQemu);
  const KernelImage image = stock_image(kStockKernels.front());
  write_file(scratch_file("xdg/bpftrim/kernels/own/vmlinuz"), image.image);
  write_file(scratch_file("xdg/bpftrim/kernels/own/config"), "CONFIG_X=y\n");
  const ScopedVariable own("BPFTRIM_CACHE_DIR", "");
  const ScopedVariable cache("XDG_CACHE_HOME", scratch_file("xdg"));
  const ScopedVariable mirror("BPFTRIM_DEBIAN_MIRROR", "file:/missing");
  EXPECT_EQ(stock_image({"own", "bookworm"}).config.size(), 11U);
}

TEST(StockKernel, DamagedCacheIsFetchedAgainButNotFromAnUnsignedMirror) {
  REQUIRE_TOOL("apt-get");
  if (!std::filesystem::exists("/usr/share/keyrings/debian-archive-keyring.gpg"))
    GTEST_SKIP() << "Debian's keys are not installed";
  write_file(scratch_file("mirror/dists/bookworm/Release"),
             "Suite: bookworm\nComponents: main\nArchitectures: amd64\n");
  write_file(scratch_file("mirror/dists/bookworm/main/binary-amd64/Packages"), "");
  write_file(scratch_file("cache/kernels/own/vmlinuz"), "damaged");
  const ScopedVariable language("LC_ALL", "C");
  const ScopedVariable cache("BPFTRIM_CACHE_DIR", scratch_file("cache"));
  const ScopedVariable mirror("BPFTRIM_DEBIAN_MIRROR", "file:" + scratch_file("mirror").string());
  EXPECT_THAT([] { return stock_image({"own", "bookworm"}); },
              ThrowsMessage<EnvironmentError>(AllOf(StartsWith("cannot fetch kernel own"), HasSubstr("not signed"))));
  EXPECT_FALSE(std::filesystem::exists(scratch_file("cache/kernels/own/download")));
}

TEST(StockKernel, UnwritableCacheSaysWhatToSet) {
  write_file(scratch_file("a-file"), "");
  const ScopedVariable cache("BPFTRIM_CACHE_DIR", scratch_file("a-file"));
  EXPECT_THAT([] { return stock_image({"own", "bookworm"}); },
              ThrowsMessage<EnvironmentError>(HasSubstr("set BPFTRIM_CACHE_DIR")));
}

}  // namespace
}  // namespace bpftrim
