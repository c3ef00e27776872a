#include "kernel/images/store.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <optional>
#include <thread>

#include "kernel/images/modules.h"
#include "kernel/images/packages.h"
#include "kernel/lacks.h"
#include "kernel/loader/syscalls.h"
#include "support/descriptor.h"
#include "support/error.h"
#include "support/hash.h"

namespace bpftrim {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kInstalledKernels = "/usr/share/bpftrim/kernels";

std::vector<fs::path> stores() {
  if (cache_folder().empty()) return {kInstalledKernels};
  return {cache_folder() / "kernels", kInstalledKernels};
}

/// Packages are known by their content.
std::string key_of(const KernelSource& source) {
  const std::string suffix = &source.wanted_machine() == &kAmd64 ? "" : "-" + std::string(source.wanted_machine().name);
  if (source.kind == KernelSource::Kind::Debian) return source.parts.front() + suffix;
  if (source.kind == KernelSource::Kind::Registry) return "oci-" + digest(source.parts.front()) + suffix;
  std::string contents;
  for (const std::string& part : source.parts) {
    const Bytes file = is_url(part) ? Bytes() : read_file(part);
    contents += is_url(part) ? part.substr(part.rfind(kDigestMark)) : digest(std::string(file.begin(), file.end()));
  }
  return "packages-" + digest(contents);
}

std::string spelling_of(const KernelSource& source) {
  const bool names_machine = source.has_siblings() && &source.wanted_machine() != &host_machine();
  return fmt::format("{}{}{}{}", source.kind == KernelSource::Kind::Registry ? "oci://" : "",
                     fmt::join(source.parts, " + "), names_machine ? "/" : "",
                     names_machine ? source.wanted_machine().name : "");
}

std::optional<KernelImage> read_stored(const fs::path& folder) {
  try {
    return read_kernel_image(folder / "vmlinuz");
  } catch (const InputError&) {
    return std::nullopt;
  }
}

std::optional<KernelImage> find_stored(const KernelSource& source, const std::string& key) {
  for (const fs::path& store : stores()) {
    if (auto kernel = read_stored(store / key)) return kernel;
  }
  // An exact release may be there under the name of its series.
  const std::string& version = source.parts.front();
  if (source.kind != KernelSource::Kind::Debian || version == kLatestKernel || version == series_of(version))
    return std::nullopt;
  auto kernel = find_stored({source.kind, "", {series_of(version)}}, series_of(version) + key.substr(version.size()));
  return kernel && names_release(version, kernel->release) ? kernel : std::nullopt;
}

/// The folder in which a download is put together. Runs that start together take turns with it, and so fetch once
/// between them.
class Workbench {
 public:
  explicit Workbench(const Patience& patience) {
    if (cache_folder().empty()) throw EnvironmentError("there is no folder to keep it in; set BPFTRIM_CACHE_DIR");
    const fs::path store = stores().front();
    fs::create_directories(store);
    lock_ = Descriptor(::open(store.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    while (!lock_ || ::flock(lock_.get(), LOCK_EX | LOCK_NB) != 0) {
      if (errno != EWOULDBLOCK)
        throw EnvironmentError(fmt::format("{}: cannot be locked: {}", store.string(), error_text(errno)));
      if (patience && std::chrono::steady_clock::now() > patience())
        throw EnvironmentError("another run is still fetching a kernel");
      std::this_thread::sleep_for(std::chrono::milliseconds(100));
    }
    folder_ = store / ".download";
    fs::remove_all(folder_);  // A run that was killed leaves it.
    fs::create_directory(folder_);
  }
  Workbench(const Workbench&) = delete;
  Workbench& operator=(const Workbench&) = delete;
  ~Workbench() {
    std::error_code ignored;
    fs::remove_all(folder_, ignored);
  }

  [[nodiscard]] const fs::path& folder() const { return folder_; }

 private:
  Descriptor lock_;
  fs::path folder_;
};

/// `known` is what the cache has, if that may stay when Debian serves nothing newer.
KernelImage fetch(const KernelSource& source, const std::string& key, const Patience& patience, Freshness freshness,
                  const std::optional<KernelImage>& known) {
  const Workbench bench(patience);
  const fs::path place = stores().front() / key;
  if (auto stored = known || freshness == Freshness::Refetched ? std::nullopt : read_stored(place)) return *stored;
  std::vector<KernelArchive> archives;
  if (source.kind == KernelSource::Kind::Debian) {
    DebianKernels debian(source.wanted_machine(), bench.folder(), patience);
    const ServedKernel served = debian.find(source.parts.front());
    if (known && known->release == served.release && !known->modules.empty()) return *known;
    for (const fs::path& file : debian.download(served)) archives.push_back({file, file.filename(), true});
  } else if (source.kind == KernelSource::Kind::Registry) {
    archives = pull_layers(source.parts.front(), source.wanted_machine(), bench.folder(), patience);
  } else {
    for (const std::string& part : source.parts)
      archives.push_back(is_url(part) ? download(part, bench.folder(), patience) : KernelArchive{part, part});
  }
  const fs::path fresh = bench.folder() / "kernel";
  const KernelImage kernel = unpack_kernel(archives, fresh);
  if (source.has_siblings() && kernel.machine != &source.wanted_machine())
    throw EnvironmentError(
        fmt::format("it is for {}, and not for {}", kernel.machine->name, source.wanted_machine().name));
  write_file(fresh / "source", spelling_of(source));
  if (fs::exists(place)) fs::rename(place, bench.folder() / "replaced");
  fs::rename(fresh, place);
  return read_kernel_image(place / "vmlinuz");
}

/// Whether it is "latest", and was last looked up over a day ago, or is from a bpftrim that kept no modules. This
/// counts as looking.
bool is_due(const KernelSource& source, const std::string& key) {
  if (source.kind != KernelSource::Kind::Debian) return false;
  const fs::path note = stores().front() / key / "source";
  std::error_code failure;
  if (!fs::exists(note, failure)) return static_cast<bool>(std::ofstream(note) << spelling_of(source));
  if (source.parts.front() != kLatestKernel) return false;
  const auto now = fs::file_time_type::clock::now();
  const auto then = fs::last_write_time(note, failure);
  if (failure || now - then < std::chrono::hours(24)) return false;
  fs::last_write_time(note, now, failure);
  return !failure;
}

KernelImage stored_or_fetched(const KernelSource& source, const Patience& patience, Freshness freshness) {
  const std::string key = key_of(source);
  const std::optional<KernelImage> known = freshness == Freshness::Cached ? find_stored(source, key) : std::nullopt;
  if (known && !is_due(source, key)) return *known;
  try {
    return fetch(source, key, patience, freshness, known);
  } catch (const fs::filesystem_error& error) {
    throw EnvironmentError(fmt::format("cannot keep kernel {} in {} ({}); set BPFTRIM_CACHE_DIR to another folder",
                                       source.name, cache_folder().string(), error.code().message()));
  } catch (const InputError&) {
    if (known) return *known;
    throw;
  } catch (const EnvironmentError& error) {
    if (known) return *known;
    throw EnvironmentError(fmt::format("cannot fetch kernel {}: {}", source.name, error.what()));
  }
}

}  // namespace

fs::path cache_folder() {
  if (const fs::path own = environment_variable("BPFTRIM_CACHE_DIR"); !own.empty()) return fs::absolute(own);
  if (const fs::path cache = environment_variable("XDG_CACHE_HOME"); cache.is_absolute()) return cache / "bpftrim";
  if (const fs::path home = environment_variable("HOME"); home.is_absolute()) return home / ".cache" / "bpftrim";
  return {};
}

KernelImage image_of(const KernelSource& source, const Patience& patience, Freshness freshness) {
  if (source.kind == KernelSource::Kind::Image) return read_kernel_image(source.parts.front());
  KernelImage kernel = stored_or_fetched(source, patience, freshness);
  // Backports keep the image of a version for longer than its other packages.
  kernel.lacks_modules = source.kind == KernelSource::Kind::Debian && kernel.modules.empty() &&
                         !lacks_option(kernel.config, kModuleTypesOption);
  return kernel;
}

std::vector<StoredKernel> stored_kernels() {
  std::vector<StoredKernel> kernels;
  for (const fs::path& store : stores()) {
    std::error_code ignored;
    std::vector<fs::path> folders(fs::directory_iterator(store, ignored), {});
    std::ranges::sort(folders);
    for (const fs::path& folder : folders) {
      const std::optional<KernelImage> kernel = read_stored(folder);
      if (!kernel) continue;
      kernels.push_back({fs::exists(folder / "source") ? read_text_file(folder / "source") : folder.filename().string(),
                         kernel->release, kernel->machine, folder, !kernel->modules.empty()});
    }
  }
  return kernels;
}

std::vector<ServedKernel> served_kernels(const Machine& machine, std::vector<std::string>& problems) {
  const Workbench bench({});
  return DebianKernels(machine, bench.folder()).all(problems);
}

}  // namespace bpftrim
