#include "kernel/vm/debian.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdlib>
#include <string>
#include <vector>

#include "kernel/vm/process.h"
#include "support/error.h"
#include "support/files.h"
#include "support/scanner.h"

namespace bpftrim {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

constexpr std::string_view kKeyring = "/usr/share/keyrings/debian-archive-keyring.gpg";
/// It depends on the current image of its suite.
constexpr std::string_view kMetaPackage = "linux-image-cloud-amd64";

bool is_debian_suite(std::string_view suite) {
  constexpr std::array<std::string_view, 10> kSuites{"bullseye", "bookworm",  "trixie", "forky",   "duke",
                                                     "sid",      "oldstable", "stable", "testing", "unstable"};
  return std::ranges::find(kSuites, suite) != kSuites.end();
}

std::string configured_mirror() {
  const std::string format = "$(REPO_URI) $(RELEASE) $(COMPONENT) $(LABEL)";
  // Only the label tells Debian from other archives for certain, and it is known only after an `apt-get update`.
  for (const bool labelled : {true, false}) {
    const std::string targets = run_command(
        {{"apt-get", "indextargets", labelled ? "--release-info" : "--no-release-info", "--format", format}}, 60s);
    for (const std::string_view line : split(targets, '\n')) {
      const std::vector<std::string_view> words = split(line, ' ');
      if (words.size() != 4 || words[2] != "main" || !is_debian_suite(words[1])) continue;
      if (labelled ? words[3] == "Debian" : words[0].ends_with("/debian/")) return std::string(words[0]);
    }
  }
  throw EnvironmentError("apt knows no Debian mirror on this machine; set BPFTRIM_DEBIAN_MIRROR to the URL of one");
}

std::string mirror() {
  const char* chosen = std::getenv("BPFTRIM_DEBIAN_MIRROR");
  return chosen != nullptr && *chosen != '\0' ? std::string(trim(chosen)) : configured_mirror();
}

/// Read after the machine's configuration, so that its proxies hold, and its hooks, state and laxness do not.
std::string configuration(const fs::path& scratch) {
  return fmt::format(R"(#clear APT::Update;
#clear APT::Architectures;
#clear APT::Default-Release;
APT::Architecture "amd64";
APT::Update::Error-Mode "any";
APT::Get::AllowUnauthenticated "false";
APT::Sandbox::User "root";
Acquire::AllowInsecureRepositories "false";
Acquire::Retries "2";
Dir::Etc::SourceList "{0}/sources.list";
Dir::Etc::SourceParts "{0}/none";
Dir::Etc::Preferences "/dev/null";
Dir::Etc::PreferencesParts "{0}/none";
Dir::State "{0}";
Dir::State::Lists "{0}/lists";
Dir::State::status "/dev/null";
Dir::Cache "{0}/cache";
Dir::Cache::pkgcache "pkgcache.bin";
)",
                     scratch.string());
}

std::string image_package(std::string_view description) {
  for (const std::string_view line : split(description, '\n')) {
    if (!line.starts_with("Depends:")) continue;
    for (const std::string_view word : split(line, ' ')) {
      if (word.starts_with("linux-image-")) return std::string(word.substr(0, word.find(',')));
    }
  }
  throw EnvironmentError(fmt::format("the mirror's {} names no image", kMetaPackage));
}

fs::path file_starting_with(const fs::path& folder, std::string_view start) {
  std::error_code ignored;
  for (const fs::path& file : fs::directory_iterator(folder, ignored)) {
    if (file.filename().string().starts_with(start)) return file;
  }
  throw EnvironmentError(fmt::format("the download holds no {}*", start));
}

}  // namespace

fs::path fetch_debian_kernel(std::string_view suite, const fs::path& scratch, const Patience& patience) {
  if (!find_program("apt-get") || !fs::exists(kKeyring)) {
    throw EnvironmentError("that takes apt and the debian-archive-keyring package; or give the path of an image");
  }
  for (const char* folder : {"lists/partial", "cache/archives/partial", "none"})
    fs::create_directories(scratch / folder);
  write_file(scratch / "apt.conf", configuration(scratch));
  write_file(scratch / "sources.list",
             fmt::format("deb [arch=amd64 target=Packages signed-by={}] {} {} main\n", kKeyring, mirror(), suite));
  const auto apt = [&](const std::string& tool, const std::vector<std::string>& request) {
    Command command{.arguments = {tool, "-q", "-c", scratch / "apt.conf"}, .directory = scratch};
    command.arguments.insert(command.arguments.end(), request.begin(), request.end());
    return run_command(command, shortened(15min, patience));
  };

  apt("apt-get", {"update"});
  const std::string package = image_package(apt("apt-cache", {"show", "--no-all-versions", std::string(kMetaPackage)}));
  apt("apt-get", {"download", package});
  run_command({{"dpkg-deb", "--extract", file_starting_with(scratch, package), scratch / "files"}},
              shortened(5min, patience));
  return file_starting_with(scratch / "files" / "boot", "vmlinuz-");
}

}  // namespace bpftrim
