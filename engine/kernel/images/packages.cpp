#include "kernel/images/packages.h"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <nlohmann/json.hpp>
#include <set>

#include "kernel/images/archives.h"
#include "kernel/images/modules.h"
#include "kernel/images/source.h"
#include "kernel/lacks.h"
#include "support/error.h"

namespace bpftrim {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

/// The folder below "modules" that a path lies in, which is named after the release.
std::string release_folder_of(const fs::path& member) {
  auto part = std::find(member.begin(), member.end(), "modules");
  return part == member.end() || ++part == member.end() ? "" : part->string();
}

class KernelUnpacker {
 public:
  explicit KernelUnpacker(fs::path folder) : folder_(std::move(folder)) { fs::create_directories(folder_); }

  void add(const KernelArchive& archive) {
    const std::string extension = fs::path(archive.name).extension();
    if (!archive.is_served && extension != ".deb" && extension != ".rpm" &&
        archive.name.find(".tar") == std::string::npos) {
      add_image(archive.name, read_file(archive.file));
      return;
    }
    for_each_member(archive.file, [this](const fs::path& member, const auto& read) { add_member(member, read); });
  }

  KernelImage finish() {
    if (images_.empty()) throw InputError("holds no kernel image; name the package with its vmlinuz too");
    if (images_.size() > 1) throw InputError(fmt::format("holds several kernels: {}", fmt::join(images_, ", ")));
    KernelImage kernel = read_kernel_image(folder_ / "vmlinuz");
    releases_.erase(kernel.release);
    if (!releases_.empty())
      throw InputError(fmt::format("holds the image of {}, and modules of {}", kernel.release, *releases_.begin()));
    // No program can tell a module without BTF.
    if (lacks_option(kernel.config, kModuleTypesOption)) {
      fs::remove_all(folder_ / "modules");
    } else if (!kernel.modules.empty()) {
      write_file(kernel.modules / kModuleIndex, index_modules(kernel));
    }
    return kernel;
  }

 private:
  void add_member(const fs::path& member, const std::function<Bytes()>& read) {
    const std::string name = member.filename().string();
    const std::string release = release_folder_of(member);
    const fs::path parent = member.parent_path().filename();
    const bool is_on_top = parent == "boot" || (!release.empty() && parent == release);
    if (!release.empty() && !module_name(member).empty()) {
      releases_.insert(release);
      keep(folder_ / "modules" / name, read());
    } else if (is_on_top && (name.starts_with("vmlinuz") || name.starts_with("Image") || name == "bzImage")) {
      add_image(member.lexically_normal(), read());
    } else if (is_on_top && (name == "config" || name.starts_with("config-"))) {
      keep(folder_ / "config", read());
    }
  }

  /// A later layer replaces a file of the same path, and a package may hold one image twice.
  void add_image(const std::string& path, const Bytes& bytes) {
    const std::string release = parse_kernel_image(bytes).release;
    std::erase_if(images_, [&](const std::string& other) { return other == release || other == by_path_[path]; });
    images_.push_back(by_path_[path] = release);
    keep(folder_ / "vmlinuz", bytes);
  }

  /// The folder as a whole comes into place or not, so a file needs no care of its own.
  static void keep(const fs::path& path, const Bytes& bytes) {
    fs::create_directories(path.parent_path());
    std::ofstream file(path, std::ios::binary);
    if (!file.write(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes)).flush())
      throw fs::filesystem_error("", path, std::error_code(errno, std::generic_category()));
  }

  fs::path folder_;
  /// Their releases.
  std::vector<std::string> images_;
  std::map<std::string, std::string> by_path_;
  /// Of the modules.
  std::set<std::string> releases_;
};

}  // namespace

KernelArchive download(const std::string& url, const fs::path& folder, const Patience& patience) {
  const std::size_t mark = url.rfind(kDigestMark);
  const std::string address = url.substr(0, mark);
  const std::string wanted = url.substr(mark + kDigestMark.size());
  run_command({{"curl", "--silent", "--show-error", "--fail", "--location", "--globoff", "--proto", "=http,https",
                "--connect-timeout", "30", "--output", folder / wanted, "--url", address}},
              shortened(15min, patience));
  const std::string found =
      run_command({.arguments = {"sha256sum", wanted}, .directory = folder}, shortened(5min, patience)).substr(0, 64);
  const std::string name = address.substr(0, address.find('?'));
  if (found != wanted) throw EnvironmentError(fmt::format("{} has the digest {}, and not {}", name, found, wanted));
  return {folder / wanted, name};
}

std::vector<KernelArchive> pull_layers(const std::string& reference, const Machine& machine, const fs::path& folder,
                                       const Patience& patience) {
  // skopeo takes a tag or a digest, and not both.
  const std::size_t at = reference.find('@');
  const std::size_t tag = reference.find(':', reference.rfind('/'));
  const std::string exact =
      at == std::string::npos ? reference : reference.substr(0, std::min(at, tag)) + reference.substr(at);
  Command command{{"skopeo", "--override-os", "linux", "--override-arch", std::string(machine.name), "--tmpdir", folder,
                   "copy", "--quiet", "docker://" + exact, "dir:" + (folder / "layers").string()}};
  // As for Docker, a registry on this machine needs no certificate.
  const std::string host = reference.substr(0, reference.find_first_of(":/"));
  if (host == "localhost" || host == "127.0.0.1") command.arguments.emplace_back("--src-tls-verify=false");
  run_command(command, shortened(15min, patience));
  std::vector<KernelArchive> layers;
  try {
    const auto manifest = nlohmann::json::parse(read_text_file(folder / "layers/manifest.json"));
    for (const nlohmann::json& layer : manifest.at("layers")) {
      const auto digest = layer.at("digest").get<std::string>();
      layers.push_back({folder / "layers" / fs::path(digest.substr(digest.find(':') + 1)).filename(), reference, true});
    }
  } catch (const nlohmann::json::exception&) {
    layers.clear();
  }
  if (layers.empty()) throw EnvironmentError(reference + " has no layers");
  return layers;
}

KernelImage unpack_kernel(const std::vector<KernelArchive>& archives, const fs::path& folder) {
  KernelUnpacker unpacker(folder);
  const KernelArchive* current = nullptr;
  try {
    for (const KernelArchive& archive : archives) unpacker.add(*(current = &archive));
    current = &archives.at(0);
    return unpacker.finish();
  } catch (const InputError& error) {
    const std::string message = fmt::format("{}: {}", current->name, error.what());
    if (current->is_served) throw EnvironmentError(message);
    throw InputError(message);
  }
}

}  // namespace bpftrim
