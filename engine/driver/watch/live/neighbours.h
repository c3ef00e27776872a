#pragma once

#include "driver/watch/live/identity.h"

namespace bpftrim {

/// The other loaded programs that use the watched program's maps.
class Neighbours {
 public:
  Neighbours(const Input& input, const LiveMaps& maps) : input_(input), maps_(maps) {}

  /// This one is the watched program, in some form.
  void ignore(std::uint32_t program_id) { own_.insert(program_id); }
  /// Looks at the programs that were loaded since the last call.
  void refresh();
  /// A program that uses the map and is none of the object's, of whose doings the analysis knows.
  [[nodiscard]] std::optional<std::string> stranger_to(const std::string& map) const;

 private:
  struct Neighbour {
    std::string name;
    std::set<std::string> strange_to;
  };

  Neighbour examine(const LiveProgram& program);

  const Input& input_;
  const LiveMaps& maps_;
  std::set<std::uint32_t> own_;
  std::map<std::uint32_t, Neighbour> known_;
};

}  // namespace bpftrim
