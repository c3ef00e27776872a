#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace bpftrim {

/// Of the library that this process runs with, such as "1.5".
std::string loaded_libbpf_version();

/// libbpf's name for it, such as "sched_cls".
std::string program_type_name(std::uint32_t type);

/// While one lives, it gets what libbpf says on its thread, and nothing is printed.
class LibbpfListener {
 public:
  /// Takes the first line of a warning or of a lesser remark.
  using Handler = std::function<void(std::string_view line, bool is_warning)>;

  explicit LibbpfListener(Handler handler = {});
  LibbpfListener(const LibbpfListener&) = delete;
  LibbpfListener& operator=(const LibbpfListener&) = delete;
  ~LibbpfListener();

 private:
  Handler handler_;
  const Handler* outer_;
};

}  // namespace bpftrim
