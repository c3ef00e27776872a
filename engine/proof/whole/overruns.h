#pragma once

#include "proof/whole/equivalence.h"

namespace bpftrim {

/// A run in which a program touches memory that is not its own.
struct UnsafeRun {
  /// The instruction that does.
  std::size_t function = 0;
  std::uint32_t slot = 0;
  /// "uses bytes 1020 to 1027 of a value of map lines, which has 1024".
  std::string fault;
  std::vector<InputPart> input;
};

/// Looks for an input on which an instruction of `function` from `first` up to `end` reaches outside its memory, or
/// goes through a null pointer. The nearest to `first` are tried first. An input counts only once the program has been
/// run on it. To find none proves nothing.
std::optional<UnsafeRun> find_unsafe_run(const Build& build, std::size_t program, std::size_t function,
                                         std::uint32_t first, std::uint32_t end, const std::stop_token& stop = {});

}  // namespace bpftrim
