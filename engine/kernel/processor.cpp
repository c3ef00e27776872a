#include "kernel/processor.h"

#include <fmt/core.h>

#include <fstream>

#include "support/scanner.h"

namespace bpftrim {

std::string host_processor() {
  std::string processor;
  std::ifstream cpuinfo("/proc/cpuinfo");
  for (std::string line; std::getline(cpuinfo, line) && !line.empty();) {
    const std::vector<std::string_view> field = split(line, ':');
    if (field.size() != 2) continue;
    if (field[0] == "model name") processor.insert(0, field[1]);
    if (field[0] == "cpu family" || field[0] == "model" || field[0] == "CPU implementer" || field[0] == "CPU part") {
      processor += fmt::format(", {} {}", field[0], field[1]);
    }
  }
  return processor.starts_with(", ") ? processor.substr(2) : processor;
}

}  // namespace bpftrim
