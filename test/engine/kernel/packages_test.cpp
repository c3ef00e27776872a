#include <nlohmann/json.hpp>
#include <regex>

#include "kernel/made_images.h"
#include "kernel/own_store.h"

namespace bpftrim {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using nlohmann::json;
using testing::HasSubstr;
using testing::ThrowsMessage;

class KernelPackages : public OwnStore {
 protected:
  void SetUp() override { REQUIRE_TOOL("dpkg-deb"); }

  [[nodiscard]] std::string image_package(const std::string& release = "6.8.0-1-generic") const {
    return deb("image-" + release, {{"boot/vmlinuz-" + release, made_amd64_image(release)}}, "zstd");
  }
  [[nodiscard]] std::string url_of(const fs::path& file) const {
    return fmt::format("{}/{}#sha256={}", server.url(), file.filename().string(), sha256(file));
  }
};

TEST_F(KernelPackages, UbuntusImageAndModulesMakeOneKernel) {
  const std::string modules = deb("modules",
                                  {{"boot/config-6.8.0-1-generic", text("CONFIG_X=y\n")},
                                   {"lib/modules/6.8.0-1-generic/kernel/net/one.ko.zst", text("module")},
                                   {"usr/share/doc/config", text("other")}},
                                  "xz");
  const KernelImage kernel = get(image_package() + " + " + modules);
  EXPECT_EQ(kernel.release, "6.8.0-1-generic");
  EXPECT_EQ(kernel.config, "CONFIG_X=y\n");
  EXPECT_EQ(read_text_file(kernel.modules / "one.ko.zst"), "module");

  expect_failure<InputError>(modules, "modules.deb: holds no kernel image");
  expect_failure<InputError>(image_package("6.8.0-2-generic") + " + " + modules, "and modules of 6.8.0-1-generic");
  expect_failure<InputError>(image_package("6.8.0-2-generic") + " + " + image_package(), "holds several kernels");
}

TEST_F(KernelPackages, AFileIsKnownByItsContent) {
  const std::string file = image_package();
  EXPECT_EQ(get(file).release, "6.8.0-1-generic");
  fs::rename(image_package("6.8.0-2-generic"), file);
  EXPECT_EQ(get(file).release, "6.8.0-2-generic");
  fs::resize_file(file, fs::file_size(file) - 40);
  expect_failure<InputError>(file, "is cut short");
  expect_failure<InputError>(root / "missing.rpm", "cannot be read");
}

TEST_F(KernelPackages, RhelKeepsTheImageAmongTheModules) {
  REQUIRE_TOOL("rpmbuild");
  const std::string release = "5.14.0-1.el9.aarch64";
  const std::string files = tree({{"lib/modules/" + release + "/vmlinuz", piped("gzip", made_arm64_image(release))},
                                  {"lib/modules/" + release + "/config", text("CONFIG_X=y\n")},
                                  {"lib/modules/" + release + "/kernel/one.ko.xz", text("module")}});
  write_file(root / "kernel.spec",
             "Name: kernel-core\nVersion: 1\nRelease: 1\nSummary: a\nLicense: b\nBuildArch: noarch\nAutoReqProv: no\n"
             "%description\n%install\ncp -r " +
                 files + "/lib %{buildroot}\n%files\n/lib/modules\n");
  run(
      fmt::format("cd '{}' && rpmbuild -bb -D \"_topdir $PWD\" -D \"_dbpath $PWD/db\" -D '__os_install_post %nil' "
                  "-D '_binary_payload w3.zstdio' kernel.spec",
                  root.string()));
  const KernelImage kernel = get(root / "RPMS/noarch/kernel-core-1-1.noarch.rpm");
  EXPECT_EQ(kernel.release, release);
  EXPECT_EQ(kernel.machine, &kArm64);
  EXPECT_EQ(kernel.config, "CONFIG_X=y\n");
  EXPECT_TRUE(exists(kernel.modules / "one.ko.xz"));
}

TEST_F(KernelPackages, AUrlIsFetchedOnce) {
  REQUIRE_TOOL("curl");
  write_file(server.folder() / "vmlinuz", made_amd64_image("6.6.1"));
  const std::string package = url_of(image_package());
  for (int i = 0; i < 2; ++i) {
    EXPECT_EQ(get(package).release, "6.8.0-1-generic");
    EXPECT_EQ(get(url_of(server.folder() / "vmlinuz")).release, "6.6.1");
  }
  EXPECT_EQ(server.requests(), 2);
  EXPECT_THAT(stored_kernels(), testing::Contains(testing::Field(&StoredKernel::source, package)));
}

TEST_F(KernelPackages, ADownloadThatFailsLeavesNothing) {
  REQUIRE_TOOL("curl");
  const std::string file = image_package();
  const std::string url = url_of(file);
  server.cut_packages(true);
  expect_failure<EnvironmentError>(url, "curl failed");
  server.cut_packages(false);
  fs::rename(image_package("6.8.0-2-generic"), file);
  expect_failure<EnvironmentError>(url, "has the digest " + sha256(file) + ", and not");
  fs::remove(file);
  expect_failure<EnvironmentError>(url, "404");
}

TEST_F(KernelPackages, AnUnwritableCacheSaysWhatToSet) {
  const std::string file = image_package();
  const ScopedVariable unwritable("BPFTRIM_CACHE_DIR", file);
  EXPECT_THAT([&] { return get(file); }, ThrowsMessage<EnvironmentError>(HasSubstr("set BPFTRIM_CACHE_DIR")));
}

/// A registry on the loopback device.
class KernelRegistry : public OwnStore {
 protected:
  void SetUp() override {
    REQUIRE_TOOL("docker-registry");
    REQUIRE_TOOL("skopeo");
    write_file(
        root / "registry.yml",
        fmt::format("version: 0.1\nstorage: {{filesystem: {{rootdirectory: '{}'}}}}\nhttp: {{addr: '127.0.0.1:0'}}",
                    (root / "registry").string()));
    registry.emplace(Command{{"docker-registry", "serve", root / "registry.yml"}});
    std::string log;
    std::smatch found;
    while (!std::regex_search(log = registry->output(), found, std::regex("listening on ([0-9.:]+)\"")))
      ASSERT_FALSE(registry->wait(20ms)) << log;
    repository = found.str(1) + "/cilium/ci-kernels";
  }

  [[nodiscard]] json blob(const std::string& type, ByteView content) const {
    write_file(root / "blob", content);
    const std::string digest = sha256(root / "blob");
    write_file(root / "layout/blobs/sha256" / digest, content);
    return {
        {"mediaType", "application/vnd.oci.image." + type}, {"digest", "sha256:" + digest}, {"size", content.size()}};
  }

  [[nodiscard]] json image(const std::string& machine, const std::vector<Files>& layers) const {
    const json platform{{"architecture", machine}, {"os", "linux"}};
    json manifest{{"schemaVersion", 2}, {"config", blob("config.v1+json", text(platform.dump()))}};
    for (const Files& files : layers)
      manifest["layers"].push_back(blob("layer.v1.tar+gzip", piped("tar -czf - -C '" + tree(files) + "' .", {})));
    json entry = blob("manifest.v1+json", text(manifest.dump()));
    entry["platform"] = platform;
    return entry;
  }

  /// Returns the digest.
  std::string push(const std::string& tag, const std::vector<json>& images) {
    const auto index = [](const std::vector<json>& all) {
      return json{{"schemaVersion", 2}, {"manifests", all}}.dump();
    };
    const json list = blob("index.v1+json", text(index(images)));
    write_file(root / "layout/index.json", index({list}));
    write_file(root / "layout/oci-layout", R"({"imageLayoutVersion": "1.0.0"})");
    run(fmt::format("skopeo copy --all --dest-tls-verify=false 'oci:{}/layout' docker://{}:{}", root.string(),
                    repository, tag));
    return list["digest"];
  }

  std::optional<Process> registry;
  std::string repository;
};

TEST_F(KernelRegistry, GivesTheImageOfEachMachineByTagOrDigest) {
  const std::string digest =
      push("6.6", {image("amd64", {{{"boot/vmlinuz", made_amd64_image("6.6.1")}},
                                   {{"boot/vmlinuz", made_amd64_image("6.6.2")},
                                    {"boot/vmlinux", text("\177ELF")},
                                    {"usr/lib/modules/6.6.2/kernel/one.ko", text("module")}}}),
                   image("arm64", {{{"boot/vmlinuz", piped("gzip", made_arm64_image("6.6.3"))}}})});
  const std::string tagged = "oci://" + repository + ":6.6";
  EXPECT_EQ(get(tagged + "/amd64").release, "6.6.2");
  EXPECT_TRUE(exists(get(tagged + "/amd64").modules / "one.ko"));
  EXPECT_EQ(get(tagged + "/arm64").release, "6.6.3");

  push("6.6", {image("amd64", {{{"boot/vmlinuz", made_amd64_image("6.6.9")}}}),
               image("arm64", {{{"etc/hostname", text("none")}}})});
  EXPECT_EQ(get(tagged + "/amd64").release, "6.6.2");
  EXPECT_EQ(get(tagged + "/amd64", Freshness::Refetched).release, "6.6.9");
  EXPECT_EQ(get(tagged + "@" + digest + "/amd64").release, "6.6.2");
  EXPECT_THAT([&] { return get(tagged + "/arm64", Freshness::Refetched); },
              ThrowsMessage<EnvironmentError>(HasSubstr("holds no kernel image")));
  expect_failure<EnvironmentError>("oci://" + repository + ":6.7", "manifest unknown");
  registry->stop();
  EXPECT_EQ(get(tagged + "/arm64").release, "6.6.3");
}

}  // namespace
}  // namespace bpftrim
