#pragma once

#include <map>
#include <string>
#include <vector>

#include "driver/input.h"

namespace bpftrim {

/// The programs of the same object that are of no use while one does not load.
struct Dependents {
  /// The other members of its struct_ops map.
  std::vector<std::string> sharing_map;
  /// Those that only it leads to, by the slots that the object fills.
  std::vector<std::string> tail_called;

  /// Such as "; it holds back a and b, which only it leads to". Empty if there are none.
  [[nodiscard]] std::string remark() const;
};

Dependents dependents_of(const Input& input, std::size_t program);

}  // namespace bpftrim
