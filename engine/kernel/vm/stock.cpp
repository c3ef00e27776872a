#include "kernel/vm/stock.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <zlib.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <optional>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "kernel/loader/syscalls.h"
#include "kernel/vm/process.h"
#include "support/descriptor.h"
#include "support/error.h"
#include "support/scanner.h"

// Reads kernel images, and fetches the stock ones. The offsets in an image are those of the Linux/x86 boot protocol,
// and of the PE header that makes it an EFI program too.

namespace bpftrim {
namespace {

constexpr std::size_t kSector = 512;
constexpr std::size_t kSetupSectors = 0x1f1;
constexpr std::size_t kSystemParagraphs = 0x1f4;
constexpr std::size_t kMagic = 0x202;
constexpr std::size_t kVersionText = 0x20e;
constexpr std::size_t kLoadFlags = 0x236;
constexpr std::size_t kPeHeader = 0x3c;

std::size_t field(ByteView image, std::size_t offset, std::size_t size) {
  std::size_t value = 0;
  if (offset + size <= image.size()) std::memcpy(&value, &image[offset], size);
  return value;
}

bool has_text(ByteView image, std::size_t offset, std::string_view text) {
  return offset + text.size() <= image.size() && std::memcmp(&image[offset], text.data(), text.size()) == 0;
}

std::string release_in(ByteView image) {
  constexpr std::ptrdiff_t kLongest = 64;
  const ByteView text = image.subspan(std::min(kSector + field(image, kVersionText, 2), image.size()));
  const std::string version(text.begin(), text.begin() + std::min(std::ssize(text), kLongest));
  return version.substr(0, std::min(version.find(' '), version.find('\0')));
}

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

std::optional<std::string> image_problem(ByteView image) {
  if (image.empty()) return "is empty";
  if (has_text(image, 0, "\177ELF")) return "is an ELF file; give the bootable image (vmlinuz or bzImage)";
  if (!has_text(image, kMagic, "HdrS")) return "is not an x86-64 Linux kernel image (vmlinuz or bzImage)";
  const std::size_t size = (field(image, kSetupSectors, 1) + 1) * kSector + field(image, kSystemParagraphs, 4) * 16;
  // The size is rounded up to 16 bytes.
  if (image.size() + 15 < size) return fmt::format("is cut short: it has {} of {} bytes", image.size(), size);
  if ((field(image, kLoadFlags, 2) & 1) == 0) return "is not a 64-bit kernel";
  image = image.first(std::min(size, image.size()));
  if (has_checksum(image) && !checksum_holds(image)) return "is damaged: its checksum does not match";
  return std::nullopt;
}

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
  const std::string_view chosen = trim(environment_variable("BPFTRIM_DEBIAN_MIRROR"));
  return chosen.empty() ? configured_mirror() : std::string(chosen);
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

constexpr std::string_view kSystemFolder = "/usr/share/bpftrim";

std::optional<KernelImage> read_cached(const fs::path& folder) {
  try {
    return read_kernel_image(folder / "vmlinuz");
  } catch (const InputError&) {
    return std::nullopt;
  }
}

/// Runs that start together fetch once between them. The lock ends with the descriptor.
Descriptor lock_folder(const fs::path& folder, const Patience& patience) {
  fs::create_directories(folder);
  Descriptor lock(::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  while (!lock || ::flock(lock.get(), LOCK_EX | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK)
      throw EnvironmentError(fmt::format("{}: cannot be locked: {}", folder.string(), error_text(errno)));
    if (patience && std::chrono::steady_clock::now() > patience())
      throw EnvironmentError("another run is still fetching it");
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  }
  return lock;
}

KernelImage fetch(const StockKernel& kernel, const fs::path& folder, const Patience& patience) {
  const Descriptor lock = lock_folder(folder, patience);
  if (auto cached = read_cached(folder)) return std::move(*cached);
  const fs::path scratch = folder / "download";
  fs::remove_all(scratch);  // A run that was killed leaves it.
  try {
    KernelImage fetched = read_kernel_image(fetch_debian_kernel(kernel.suite, scratch, patience));
    write_file(folder / "config", fetched.config);
    write_file(folder / "vmlinuz", fetched.image);
    fs::remove_all(scratch);
    return fetched;
  } catch (...) {
    std::error_code ignored;
    fs::remove_all(scratch, ignored);
    throw;
  }
}

}  // namespace

std::string release_of(const KernelImage& kernel) { return release_in(kernel.image); }

KernelImage read_kernel_image(const std::filesystem::path& path) {
  KernelImage kernel{.image = read_file(path)};
  if (const auto problem = image_problem(kernel.image))
    throw InputError(fmt::format("{}: {}", path.string(), *problem));

  constexpr std::string_view kStem = "vmlinuz";
  std::error_code ignored;
  const std::filesystem::path real = std::filesystem::weakly_canonical(path, ignored);
  const std::string name = real.filename().string();
  const auto config = real.parent_path() / ("config" + (name.starts_with(kStem) ? name.substr(kStem.size()) : ""));
  if (std::filesystem::is_regular_file(config, ignored)) {
    const std::string text = read_text_file(config);
    kernel.config.assign(text.begin(), text.end());
  }
  return kernel;
}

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

fs::path cache_folder() {
  if (const fs::path own = environment_variable("BPFTRIM_CACHE_DIR"); !own.empty()) return fs::absolute(own);
  if (const fs::path cache = environment_variable("XDG_CACHE_HOME"); cache.is_absolute()) return cache / "bpftrim";
  if (const fs::path home = environment_variable("HOME"); home.is_absolute()) return home / ".cache" / "bpftrim";
  return {};
}

KernelImage stock_image(const StockKernel& kernel, const Patience& patience) {
  const fs::path relative = fs::path("kernels") / kernel.name;
  const fs::path cache = cache_folder();
  if (auto cached = cache.empty() ? std::nullopt : read_cached(cache / relative)) return std::move(*cached);
  std::error_code ignored;
  const fs::path installed = kSystemFolder / relative / "vmlinuz";
  if (fs::exists(installed, ignored)) return read_kernel_image(installed);
  try {
    if (cache.empty()) throw EnvironmentError("there is no folder to keep it in; set BPFTRIM_CACHE_DIR");
    return fetch(kernel, cache / relative, patience);
  } catch (const fs::filesystem_error& error) {
    throw EnvironmentError(fmt::format("cannot keep kernel {} in {} ({}); set BPFTRIM_CACHE_DIR to another folder",
                                       kernel.name, cache.string(), error.code().message()));
  } catch (const std::runtime_error& error) {
    throw EnvironmentError(fmt::format("cannot fetch kernel {}: {}", kernel.name, error.what()));
  }
}

}  // namespace bpftrim
