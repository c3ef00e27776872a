#include "object/static_linker.h"

#include <bpf/libbpf.h>
#include <fmt/core.h>
#include <sys/mman.h>

#include <array>
#include <cstdio>
#include <memory>
#include <mutex>

#include "support/descriptor.h"
#include "support/error.h"

namespace bpftrim {
namespace {

/// libbpf's linker takes only paths.
class MemoryFile {
 public:
  explicit MemoryFile(ByteView content = {}) : file_(memfd_create("bpftrim-link", MFD_CLOEXEC)) {
    if (!file_ || ::write(file_.get(), content.data(), content.size()) != std::ssize(content))
      throw EnvironmentError("cannot make a file in memory for the linker");
  }
  [[nodiscard]] std::string path() const { return fmt::format("/proc/self/fd/{}", file_.get()); }

 private:
  Descriptor file_;
};

/// While one lives, libbpf's first warning is kept, and nothing is printed.
class Complaint {
 public:
  Complaint() : previous_(libbpf_set_print(on_message)) { first.clear(); }
  Complaint(const Complaint&) = delete;
  Complaint& operator=(const Complaint&) = delete;
  ~Complaint() { libbpf_set_print(previous_); }

  [[nodiscard]] static InputError about(const std::string& name, const std::string& path) {
    std::string text = first.empty() ? "libbpf gives no reason" : first;
    if (const std::size_t at = text.find(path); at != std::string::npos) text.replace(at, path.size(), name);
    return InputError{fmt::format("{}: cannot be linked: {}", name, text)};
  }

 private:
  static int on_message(libbpf_print_level level, const char* format, va_list arguments) {
    std::array<char, 512> buffer{};
    if (level != LIBBPF_WARN || !first.empty() || std::vsnprintf(buffer.data(), buffer.size(), format, arguments) < 0)
      return 0;
    first = buffer.data();
    first = first.substr(0, first.find('\n'));
    return 0;
  }

  static inline thread_local std::string first;
  libbpf_print_fn_t previous_;
};

}  // namespace

Bytes run_static_linker(const std::vector<std::pair<std::string, Bytes>>& files) {
  static std::mutex turn;
  const std::scoped_lock lock(turn);
  const Complaint complaint;
  const MemoryFile output;
  const std::unique_ptr<bpf_linker, decltype(&bpf_linker__free)> linker(bpf_linker__new(output.path().c_str(), nullptr),
                                                                        bpf_linker__free);
  if (!linker) throw EnvironmentError("libbpf's linker does not start; it needs /proc");
  for (const auto& [name, bytes] : files) {
    const MemoryFile input(bytes);
    if (bpf_linker__add_file(linker.get(), input.path().c_str(), nullptr) != 0)
      throw Complaint::about(name, input.path());
  }
  if (bpf_linker__finalize(linker.get()) != 0) throw Complaint::about("the inputs", output.path());
  return read_file(output.path());
}

}  // namespace bpftrim
