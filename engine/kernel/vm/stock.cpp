#include "kernel/vm/stock.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>

#include <cerrno>
#include <cstdlib>
#include <optional>
#include <thread>

#include "kernel/loader/syscalls.h"
#include "kernel/vm/debian.h"
#include "support/descriptor.h"
#include "support/error.h"

namespace bpftrim {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kSystemFolder = "/usr/share/bpftrim";

fs::path path_from(const char* variable) {
  const char* value = std::getenv(variable);
  return value != nullptr ? value : "";
}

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

fs::path cache_folder() {
  if (const fs::path own = path_from("BPFTRIM_CACHE_DIR"); !own.empty()) return fs::absolute(own);
  if (const fs::path cache = path_from("XDG_CACHE_HOME"); cache.is_absolute()) return cache / "bpftrim";
  if (const fs::path home = path_from("HOME"); home.is_absolute()) return home / ".cache" / "bpftrim";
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
