#include "kernel/images/source.h"

#include "kernel/each_kernel.h"
#include "kernel/images/debian.h"
#include "support/error.h"

namespace bpftrim {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;
using enum KernelSource::Kind;

TEST(KernelSpelling, NamesAVersionOrAReleaseOfEitherMachine) {
  EXPECT_EQ(parse_kernel("host").kind, Host);
  EXPECT_EQ(parse_kernel(" none ").kind, None);
  for (const char* text : {"6.18", "latest", "6.12.9", "6.1.0-41-cloud", "6.12.57+deb13-rt"})
    EXPECT_THAT(parse_kernel(text), FieldsAre(Debian, text, ElementsAre(text), nullptr));
  for (const char* text : {"6.12/arm64", "6.12/aarch64", "6.12-arm64"})
    EXPECT_THAT(parse_kernel(text), FieldsAre(Debian, text, ElementsAre("6.12"), &kArm64));
  for (const char* text : {"latest/amd64", "latest/x86_64", "latest/x86-64"})
    EXPECT_THAT(parse_kernel(text), FieldsAre(Debian, text, ElementsAre("latest"), &kAmd64));
  EXPECT_THAT(parse_kernel("6.1.0-41-arm64").parts, ElementsAre("6.1.0-41-generic"));
  EXPECT_THAT(parse_kernel("lts = 6.1.0-41-cloud-amd64"),
              FieldsAre(Debian, "lts", ElementsAre("6.1.0-41-cloud"), &kAmd64));
}

TEST(KernelSpelling, NamesFilesAddressesAndContainerImages) {
  const std::string digest(64, 'a');
  EXPECT_THAT(parse_kernel("boot/vmlinuz", "/work"),
              FieldsAre(Image, "/work/boot/vmlinuz", ElementsAre("/work/boot/vmlinuz"), nullptr));
  EXPECT_THAT(parse_kernel("image.deb + more/modules.deb", "/work"),
              FieldsAre(Packages, "image.deb", ElementsAre("/work/image.deb", "/work/more/modules.deb"), nullptr));
  EXPECT_THAT(parse_kernel("https://example.org/k.rpm?v=1#sha256=" + std::string(64, 'A')),
              FieldsAre(Packages, "k.rpm", ElementsAre("https://example.org/k.rpm?v=1#sha256=" + digest), nullptr));
  EXPECT_THAT(parse_kernel("oci://example.org:5000/ci/kernels:6.6/arm64"),
              FieldsAre(Registry, "kernels:6.6/arm64", ElementsAre("example.org:5000/ci/kernels:6.6"), &kArm64));
  EXPECT_EQ(parse_kernel("oci://example.org/kernels:6.6@sha256:" + digest).name, "kernels:6.6");
  write_file(scratch_file("own/6.18"), "");
  EXPECT_EQ(parse_kernel("6.18", scratch_file("own")).kind, Image);
}

TEST(KernelSpelling, AMistakeIsAnsweredWithTheRightForm) {
  for (const auto& [text, advice] :
       std::map<std::string, std::string>{{"newest", "give host, none, latest, a version"},
                                          {"6", "a version such as 6.12"},
                                          {"6.12/riscv64", "guests are amd64 or arm64 machines"},
                                          {"5.10,6.1", "a --kernel each"},
                                          {"https://example.org/k.deb", "a URL needs the digest"},
                                          {"https://example.org/k.deb#sha256=abc", "the 64 digits"},
                                          {"example.org/kernels:6.6", "write oci://example.org/kernels:6.6"},
                                          {"oci://example.org/kernels", "expected oci://REGISTRY/NAME:TAG"},
                                          {"mine=host", "neither take another name"}}) {
    EXPECT_THAT([&] { return parse_kernel(text); }, ThrowsMessage<InputError>(HasSubstr(advice))) << text;
  }
}

TEST(KernelSpelling, OneNameStandsForOneKernel) {
  std::vector<KernelSource> sources;
  for (const char* text : {"6.12", "old=5.10", "6.12"}) add_distinct(sources, parse_kernel(text));
  EXPECT_EQ(sources.size(), 2U);
  EXPECT_THAT([&] { add_distinct(sources, parse_kernel("old=6.1")); },
              ThrowsMessage<InputError>(HasSubstr("two kernels are called old")));
  const Machine& other = &host_machine() == &kAmd64 ? kArm64 : kAmd64;
  const KernelSource sibling = sources[0].sibling_for(other);
  EXPECT_EQ(sibling, parse_kernel("6.12/" + std::string(other.name)));
  EXPECT_EQ(sibling.sibling_for(host_machine()).name, "6.12");
}

TEST(KernelSpelling, AVersionStandsForCloudReleasesThatStartWithIt) {
  for (const char* version : {"latest", "6.12", "6.12.9", "6.12.9+bpo", "6.12.9+bpo-cloud"})
    EXPECT_TRUE(names_release(version, "6.12.9+bpo-cloud-amd64")) << version;
  for (const char* version : {"6.1", "6.12.90", "6.12.9+bpo-rt"})
    EXPECT_FALSE(names_release(version, "6.12.9+bpo-cloud-amd64")) << version;
  EXPECT_FALSE(names_release("6.12", "6.12.9+bpo-rt-amd64"));
  EXPECT_TRUE(names_release("6.12.9+bpo-rt", "6.12.9+bpo-rt-amd64"));
}

std::string selected_by(const std::string& pattern) {
  std::string names;
  for (const KernelName& kernel : std::vector<KernelName>{{"5.10", "5.10.0-35-cloud-amd64"},
                                                          {"6.1", "6.1.0-41-cloud-amd64"},
                                                          {"6.12/arm64", "6.12.57+deb13-cloud-arm64"},
                                                          {"host", "7.0.3"}}) {
    if (matches_kernel(pattern, kernel)) names += (names.empty() ? "" : " ") + kernel.name;
  }
  return names;
}

TEST(KernelPattern, ARangeComparesTheNumbersThatItHas) {
  EXPECT_EQ(selected_by(">=6.1"), "6.1 6.12/arm64 host");
  EXPECT_EQ(selected_by(">6.1"), "6.12/arm64 host");
  EXPECT_EQ(selected_by("<6.2"), "5.10 6.1");
  EXPECT_EQ(selected_by("<= 6"), "5.10 6.1 6.12/arm64");
  EXPECT_EQ(selected_by(">5.10 <6.12"), "6.1");
  EXPECT_EQ(selected_by(">=6.12.58, <8"), "host");
  EXPECT_EQ(selected_by("5.10..6.1"), "5.10 6.1");
  EXPECT_EQ(selected_by("6.12.."), "6.12/arm64 host");
  EXPECT_EQ(selected_by("..5.15"), "5.10");
  for (const char* pattern : {">=", ">six", "<6.", "..", ">=6.1,6.6"})
    EXPECT_THROW(is_kernel_range(pattern), InputError) << pattern;
}

TEST(KernelPattern, AnyOtherMatchesTheNameOrTheRelease) {
  EXPECT_EQ(selected_by("6.1"), "6.1");
  EXPECT_EQ(selected_by("6.12"), "6.12/arm64");
  EXPECT_EQ(selected_by("6.*"), "6.1 6.12/arm64");
  EXPECT_EQ(selected_by("*/arm64"), "6.12/arm64");
  EXPECT_EQ(selected_by("7.0"), "host");
  EXPECT_EQ(selected_by("6.12/amd64"), "");
}

}  // namespace
}  // namespace bpftrim
