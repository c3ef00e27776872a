#pragma once

#include <fmt/core.h>

#include "kernel/each_kernel.h"
#include "kernel/file_server.h"
#include "kernel/images/store.h"
#include "kernel/scoped_variable.h"
#include "support/error.h"

namespace bpftrim {

/// Gives each test an empty cache, and a server on the loopback device in place of Debian's.
class OwnStore : public testing::Test {
 protected:
  /// By path.
  using Files = std::map<std::string, Bytes>;

  static Bytes text(std::string_view content) { return {content.begin(), content.end()}; }
  static KernelImage get(const std::string& spelling, Freshness freshness = Freshness::Cached) {
    return image_of(parse_kernel(spelling), {}, freshness);
  }
  static std::string sha256(const std::filesystem::path& file) {
    return run(fmt::format("sha256sum '{}'", file.string())).substr(0, 64);
  }

  /// Returns a folder with just these.
  [[nodiscard]] std::string tree(const Files& files) const {
    remove_all(root / "tree");
    for (const auto& [path, content] : files) write_file(root / "tree" / path, content);
    return root / "tree";
  }

  /// Returns its path, which is on the server.
  [[nodiscard]] std::string deb(const std::string& name, Files files, const std::string& compression = "gzip") const {
    files["DEBIAN/control"] = text("Package: any\nVersion: 1\nArchitecture: all\nMaintainer: a\nDescription: b\n");
    std::string file = server.folder() / (name + ".deb");
    create_directories(server.folder());
    run(fmt::format("chmod 755 '{0}/DEBIAN' && dpkg-deb -Z{1} --build '{0}' '{2}'", tree(files), compression, file));
    return file;
  }

  template <class Error>
  static void expect_failure(const std::string& spelling, const std::string& cause) {
    const auto listing = [] { return run("find \"$BPFTRIM_CACHE_DIR\"/kernels -mindepth 1 2>/dev/null | sort"); };
    const std::string before = listing();
    EXPECT_THAT([&] { return get(spelling); }, testing::ThrowsMessage<Error>(testing::HasSubstr(cause))) << spelling;
    EXPECT_EQ(listing(), before);
  }

  std::filesystem::path root = scratch_file(testing::UnitTest::GetInstance()->current_test_info()->name());
  FileServer server{root / "served"};
  ScopedVariable cache{"BPFTRIM_CACHE_DIR", root / "cache"};
  ScopedVariable mirror{"BPFTRIM_DEBIAN_MIRROR", server.url() + "/mirror"};
  ScopedVariable archive{"BPFTRIM_DEBIAN_ARCHIVE", ""};
  ScopedVariable no_proxy{"no_proxy", "127.0.0.1"};
};

}  // namespace bpftrim
