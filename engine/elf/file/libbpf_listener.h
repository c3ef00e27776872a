#pragma once

#include <functional>
#include <string_view>

namespace bpftrim {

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
