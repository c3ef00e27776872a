#include "kernel/images/debian_servers.h"
#include "kernel/made_images.h"
#include "kernel/own_store.h"

namespace bpftrim {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::Field;
using testing::FieldsAre;

/// The server has a mirror and an archive, which a key of the tests signs. apt is set up as on Ubuntu.
class OwnDebian : public OwnStore {
 protected:
  static std::string gpg(const std::string& request) {
    return run(fmt::format("gpg --homedir '{}' --batch --yes {}", scratch_file("keys").string(), request));
  }

  static void TearDownTestSuite() {
    if (exists(scratch_file("keys")))
      run(fmt::format("gpgconf --homedir '{}' --kill all", scratch_file("keys").string()));
  }

  void SetUp() override {
    REQUIRE_TOOL("apt-get");
    REQUIRE_TOOL("gpg");
    if (create_directory(scratch_file("keys"))) {
      gpg("--passphrase '' --quick-generate-key tests ed25519 sign never");
      gpg(fmt::format("--output '{}' --export", scratch_file("keyring.gpg").string()));
    }
    write_file(root / "apt.conf", fmt::format("Dir::Etc \"{0}/apt\";\nDir::State \"{0}/apt\";\n", root.string()));
    create_directories(root / "apt/apt.conf.d");
    write_file(root / "apt/sources.list", fmt::format("deb {}/ubuntu noble main\n", server.url()));
  }

  /// From Linux 6.19 on, each part has a package of its own. Of 6.19 itself, only the image is left.
  [[nodiscard]] std::map<std::string, Files> packages_of(const std::string& release) const {
    const Files image{{"boot/vmlinuz-" + release,
                       release.ends_with("arm64") ? made_arm64_image(release) : made_amd64_image(release)}};
    Files rest{{"boot/config-" + release, text("CONFIG_X=y\n")}};
    const Files modules{{"usr/lib/modules/" + release + "/kernel/one.ko.xz", text("module")}};
    if (series_of(release) == "6.19") return {{"image", {}}, {"binary", image}};
    if (leading_numbers(release) > std::vector{6, 19})
      return {{"image", {}}, {"binary", image}, {"base", rest}, {"modules", modules}};
    rest.insert(image.begin(), image.end());
    rest.insert(modules.begin(), modules.end());
    return {{"image", rest}};
  }

  /// `place` is "mirror" or "archive".
  void publish(const std::string& place, const std::string& suite, const std::vector<std::string>& releases,
               const std::string& more_fields = "") const {
    const fs::path folder = server.folder() / place / "dists" / suite;
    std::map<std::string, std::string> lists{{"amd64", ""}, {"arm64", ""}};
    for (const std::string& release : releases) {
      const std::string machine = release.substr(release.rfind('-') + 1);
      for (const auto& [part, files] : packages_of(release)) {
        const std::string file = deb("new", files);
        const std::string digest = sha256(file);
        lists[machine] += fmt::format(
            "Package: linux-{}-{}\nVersion: 1\nArchitecture: {}\nFilename: {}.deb\nSize: {}\nSHA256: {}\n\n", part,
            release, machine, digest, fs::file_size(file), digest);
        write_file(server.folder() / place / (digest + ".deb"), read_file(file));
      }
    }
    std::string fields = fmt::format(
        "Codename: {}\nDate: Mon, 01 Jan 2024 00:00:00 UTC\n{}Components: main\nArchitectures: amd64 arm64\nSHA256:\n",
        suite, more_fields);
    for (const auto& [machine, list] : lists) {
      const std::string name = "main/binary-" + machine + "/Packages";
      write_file(folder / name, list);
      fields += fmt::format(" {} {} {}\n", sha256(folder / name), list.size(), name);
    }
    write_file(folder / "Release", fields);
    gpg(fmt::format("--output '{0}/InRelease' --clearsign '{0}/Release'", folder.string()));
  }

  ScopedVariable apt{"APT_CONFIG", root / "apt.conf"};
  ScopedVariable keyring{"BPFTRIM_DEBIAN_KEYRING", scratch_file("keyring.gpg")};
};

TEST_F(OwnDebian, AVersionIsTheNewestCloudKernelOfItsSeries) {
  publish("mirror", "trixie",
          {"6.12.9+deb13-cloud-amd64", "6.12.10+deb13-cloud-amd64", "6.12.11+deb13-rt-amd64", "6.12.10+deb13-amd64",
           "6.12.8+deb13-cloud-arm64"});
  publish("mirror", "trixie-backports", {"6.18.2+deb13-cloud-amd64", "7.3.1+deb13-cloud-amd64"});
  EXPECT_EQ(get("6.12/amd64").release, "6.12.10+deb13-cloud-amd64");
  EXPECT_EQ(get("6.12/arm64").release, "6.12.8+deb13-cloud-arm64");
  EXPECT_EQ(get("6.12.11+deb13-rt-amd64").release, "6.12.11+deb13-rt-amd64");
  EXPECT_EQ(get("6.12.10+deb13-amd64").release, "6.12.10+deb13-amd64");
  EXPECT_EQ(get("6.18/amd64").release, "6.18.2+deb13-cloud-amd64");
  const KernelImage latest = get("latest/amd64");
  EXPECT_EQ(latest.release, "7.3.1+deb13-cloud-amd64");
  EXPECT_EQ(latest.config, "CONFIG_X=y\n");
  EXPECT_TRUE(exists(latest.modules / "one.ko.xz"));

  std::vector<std::string> problems;
  EXPECT_THAT(served_kernels(kArm64, problems), ElementsAre(Field(&ServedKernel::release, "6.12.8+deb13-cloud-arm64")));
  EXPECT_THAT(problems, ElementsAre());
}

TEST_F(OwnDebian, AnUnknownVersionListsTheNearest) {
  publish("mirror", "trixie", {"6.12.9+deb13-cloud-amd64", "6.12.10+deb13-cloud-amd64"});
  publish("mirror", "trixie-backports", {"6.16.3+deb13-cloud-amd64", "6.18.2+deb13-cloud-amd64"});
  expect_failure<InputError>("6.17/amd64", "6.17: Debian serves no such kernel for amd64; the nearest are 6.16, 6.18");
  expect_failure<InputError>("9.1/amd64", "the nearest is 6.18");
  expect_failure<InputError>("3.10/amd64", "the nearest is 5.10");
  expect_failure<InputError>("6.12.7/amd64", "the nearest are 6.12.9+deb13-cloud-amd64, 6.12.10+deb13-cloud-amd64");
}

TEST_F(OwnDebian, ANameKeepsItsReleaseUntilItIsRefreshedAndAPinForGood) {
  publish("mirror", "bookworm", {"6.1.0-9-cloud-amd64"});
  const std::string pin = get("6.1/amd64").release;
  publish("mirror", "bookworm", {"6.1.0-9-cloud-amd64", "6.1.0-10-cloud-amd64"});
  const int requests = server.requests();
  EXPECT_EQ(get("6.1/amd64").release, "6.1.0-9-cloud-amd64");
  EXPECT_EQ(get(pin).release, pin);
  EXPECT_EQ(server.requests(), requests);
  EXPECT_EQ(get("6.1/amd64", Freshness::Refetched).release, "6.1.0-10-cloud-amd64");
  EXPECT_EQ(get(pin).release, pin);

  write_file(root / "cache/kernels/6.1/vmlinuz", "damaged");
  EXPECT_EQ(get("6.1/amd64").release, "6.1.0-10-cloud-amd64");
}

TEST_F(OwnDebian, TheListEndsEachSeriesWithTheReleaseThatItsNameGives) {
  publish("mirror", "trixie-backports", {"7.2.1+deb13-cloud-amd64"});
  publish("mirror", "forky", {"7.2.2+deb14-cloud-amd64"});
  std::vector<std::string> problems;
  EXPECT_THAT(served_kernels(kAmd64, problems), ElementsAre(Field(&ServedKernel::suite, "forky"),
                                                            Field(&ServedKernel::release, get("7.2/amd64").release)));
}

TEST_F(OwnDebian, AKernelWhoseModulesAreGoneSaysSo) {
  publish("mirror", "trixie-backports", {"6.19.1-cloud-amd64", "7.0.1-cloud-amd64"});
  EXPECT_TRUE(get("6.19/amd64").lacks_modules);
  EXPECT_FALSE(get("7.0/amd64").lacks_modules);
}

TEST_F(OwnDebian, AnImageThatWasCachedAloneGetsItsModules) {
  write_file(root / "cache/kernels/6.1/vmlinuz", made_amd64_image("6.1.0-9-cloud-amd64"));
  publish("mirror", "bookworm", {"6.1.0-9-cloud-amd64"});
  EXPECT_TRUE(exists(get("6.1/amd64").modules / "one.ko.xz"));
}

TEST_F(OwnDebian, LatestIsLookedUpAgainAfterADay) {
  const auto age = [&] {
    last_write_time(root / "cache/kernels/latest/source", fs::file_time_type::clock::now() - std::chrono::hours(25));
  };
  publish("mirror", "trixie", {"6.12.1-cloud-amd64"});
  get("latest/amd64");
  publish("mirror", "trixie-backports", {"6.18.1-cloud-amd64"});
  EXPECT_EQ(get("latest/amd64").release, "6.12.1-cloud-amd64");
  age();
  EXPECT_EQ(get("latest/amd64").release, "6.18.1-cloud-amd64");
  age();
  remove_all(server.folder());
  EXPECT_EQ(get("latest/amd64").release, "6.18.1-cloud-amd64");
}

TEST_F(OwnDebian, WhatHasLeftTheMirrorComesFromTheArchive) {
  publish("mirror", "bookworm", {"6.1.0-10-cloud-amd64"});
  publish("archive", "bookworm", {"6.1.0-9-cloud-amd64"});
  publish("archive", "bullseye", {"5.10.0-30-cloud-amd64"}, "Valid-Until: Mon, 08 Jan 2024 00:00:00 UTC\n");
  expect_failure<InputError>("5.10/amd64", "BPFTRIM_DEBIAN_ARCHIVE");
  const ScopedVariable named("BPFTRIM_DEBIAN_ARCHIVE", server.url() + "/archive");
  EXPECT_EQ(get("5.10/amd64").release, "5.10.0-30-cloud-amd64");
  EXPECT_EQ(get("6.1/amd64").release, "6.1.0-10-cloud-amd64");
  EXPECT_EQ(get("6.1.0-9/amd64").release, "6.1.0-9-cloud-amd64");
}

TEST_F(OwnDebian, NothingIsKeptThatIsUnsignedOrCutShort) {
  publish("mirror", "bookworm", {"6.1.0-9-cloud-amd64"});
  server.cut_packages(true);
  expect_failure<EnvironmentError>("6.1/amd64", "cannot fetch kernel 6.1/amd64: apt-get failed");
  server.cut_packages(false);
  fs::remove(server.folder() / "mirror/dists/bookworm/InRelease");
  expect_failure<EnvironmentError>("6.1/amd64", "not signed");
  const ScopedVariable no_keys("BPFTRIM_DEBIAN_KEYRING", root / "missing.gpg");
  expect_failure<EnvironmentError>("6.1/amd64", "debian-archive-keyring");
}

// It only reads the addresses, and asks no server.
TEST_F(OwnDebian, TheMirrorIsThatOfAptOrElseDebiansOwn) {
  EXPECT_THAT(debian_servers(), FieldsAre(server.url() + "/mirror", ""));
  const ScopedVariable unnamed("BPFTRIM_DEBIAN_MIRROR", "");
  const auto is_debians = testing::AllOf(testing::StartsWith("http"), testing::EndsWith("/debian"));
  EXPECT_THAT(debian_servers(), FieldsAre(is_debians, is_debians));
  write_file(root / "apt/sources.list.d/more.list",
             fmt::format("deb {0}/tools/debian bookworm stable\ndeb {0}/debian trixie main\n", server.url()));
  EXPECT_EQ(debian_servers().mirror, server.url() + "/debian/");
}

}  // namespace
}  // namespace bpftrim
