// libbpf has one printer for the whole process, and passes it no pointer of ours. So it is set once and for good, and
// hands each message to the listener of the thread that it is called on.

#include "elf/file/libbpf.h"

#include <bpf/libbpf.h>

#include <array>
#include <cstdarg>
#include <cstdio>
#include <mutex>
#include <utility>

namespace bpftrim {
namespace {

thread_local const LibbpfListener::Handler* current = nullptr;

int on_message(libbpf_print_level level, const char* format, va_list arguments) {
  if (level == LIBBPF_DEBUG || current == nullptr || !*current) return 0;
  std::array<char, 512> buffer{};
  if (std::vsnprintf(buffer.data(), buffer.size(), format, arguments) < 0) return 0;
  const std::string_view message = buffer.data();
  (*current)(message.substr(0, message.find('\n')), level == LIBBPF_WARN);
  return 0;
}

}  // namespace

std::string loaded_libbpf_version() {
  return std::to_string(libbpf_major_version()) + '.' + std::to_string(libbpf_minor_version());
}

std::string program_type_name(std::uint32_t type) {
  const char* name = libbpf_bpf_prog_type_str(static_cast<bpf_prog_type>(type));
  return name != nullptr ? name : "type " + std::to_string(type);
}

LibbpfListener::LibbpfListener(Handler handler)
    : handler_(std::move(handler)), outer_(std::exchange(current, &handler_)) {
  static std::once_flag once;
  std::call_once(once, [] { libbpf_set_print(on_message); });
}

LibbpfListener::~LibbpfListener() { current = outer_; }

}  // namespace bpftrim
