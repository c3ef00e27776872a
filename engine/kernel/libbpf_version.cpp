#include "kernel/libbpf_version.h"

#include <bpf/libbpf.h>

namespace bpftrim {

std::string loaded_libbpf_version() {
  return std::to_string(libbpf_major_version()) + '.' + std::to_string(libbpf_minor_version());
}

}  // namespace bpftrim
