#pragma once

#include "driver/input.h"
#include "driver/watch/live/live_program.h"

namespace bpftrim {

/// Whether a live program is one of an object's, as far as the kernel tells.
struct ProgramIdentity {
  /// Empty if it is.
  std::string difference;
  /// The maps that it runs on.
  LiveMaps maps;
  /// How the copy was loaded.
  LoadType type;
  /// The copy that was loaded to compare, whose id may outlive it for a moment.
  std::uint32_t copy_id = 0;
};

/// Loads the object's program on the live one's maps, and compares the tags and the maps that the instructions use.
ProgramIdentity identify(const Input& input, std::size_t program, const LiveProgram& live);

/// The variables of those `.rodata` maps that nothing can write any more.
std::map<std::string, Bytes> live_constants(const Object& object, const LiveMaps& maps);

/// An object as an application has loaded it once.
struct ObjectInstance {
  const Input* input = nullptr;
  /// Those that are known, by the object's names.
  LiveMaps maps;
};

/// The loaded programs that use the watched program's maps and are of none of the instances, so that the analysis does
/// not know what they write.
class ForeignPrograms {
 public:
  /// Both must outlive it.
  ForeignPrograms(const std::vector<ObjectInstance>& instances, const LiveMaps& maps)
      : instances_(instances), maps_(maps) {}

  /// This one is the watched program, in some form.
  void ignore(std::uint32_t program_id) { own_.insert(program_id); }
  /// Looks at the programs that were loaded since the last call.
  void refresh();
  /// The name of a foreign program that uses the map.
  [[nodiscard]] std::optional<std::string> user_of(const std::string& map) const;

 private:
  struct MapUser {
    std::string name;
    std::set<std::string> foreign_to;
  };

  MapUser examine(const LiveProgram& program);

  const std::vector<ObjectInstance>& instances_;
  const LiveMaps& maps_;
  std::set<std::uint32_t> own_;
  std::map<std::uint32_t, MapUser> known_;
};

}  // namespace bpftrim
