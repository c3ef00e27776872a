// Part of every suite. It names the Debian mirror that this machine's apt uses, so that neither a test nor an engine
// that a test starts asks Debian's archive for what that mirror lacks.

#include <gtest/gtest.h>

#include <array>
#include <cstdio>
#include <cstdlib>

namespace {

class OwnMirror : public testing::Environment {
  void SetUp() override {
    constexpr const char* kVariable = "BPFTRIM_DEBIAN_MIRROR";
    if (std::getenv(kVariable) != nullptr) return;
    std::FILE* sources = ::popen("apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' 2>/dev/null", "r");
    ASSERT_NE(sources, nullptr);
    std::array<char, 1024> url{};
    if (std::fscanf(sources, "%1023s", url.data()) == 1) ::setenv(kVariable, url.data(), 1);
    ::pclose(sources);
  }
};

const testing::Environment* const kOwnMirror = testing::AddGlobalTestEnvironment(new OwnMirror);

}  // namespace
