#pragma once

#include "driver/watch/live/identity.h"
#include "driver/watch/placement.h"
#include "proof/splice/tail_graph.h"

namespace bpftrim {

/// The slots of a program array that some code can name. Nothing stands for all.
using NamedSlots = std::optional<std::set<std::uint32_t>>;

/// A running program that one of the objects holds.
struct KnownProgram {
  ObjectInstance instance;
  std::string name;
  LoadType type;
  bool is_gpl_compatible = false;
  /// By the object's names for the arrays that its tail calls use.
  std::map<std::string, NamedSlots> calls;
};

/// Which programs run in which order, by their ids. A fused program is right for as long as this stays the same.
struct Wiring {
  struct Array {
    NamedSlots read = std::set<std::uint32_t>{};
    /// Those of the `read` slots that are not empty.
    std::map<std::uint32_t, std::uint32_t> programs;
    bool operator==(const Array&) const = default;
  };
  struct Member {
    std::uint32_t id = 0;
    /// Whether a program can be attached right before it.
    bool may_lead = true;
    bool operator==(const Member&) const = default;
  };

  /// The one attached program, or the known ones at the end of this list.
  Attachment::List list = Attachment::List::Xdp;
  std::vector<Member> members;
  /// Those that are followed.
  std::map<std::uint32_t, Array> arrays;
  /// All programs among these whose code may be copied.
  std::set<std::uint32_t> known;
  bool operator==(const Wiring&) const = default;
};

/// An attached program, or the target of a tail call, that none of the objects holds.
struct ForeignProgram {
  std::uint32_t id = 0;
  std::string name;
  /// A hook such as "tc-ingress", or a slot such as "jumps:3".
  std::string place;
  bool operator==(const ForeignProgram&) const = default;
};

struct WiringSurvey {
  /// A program array, under the name that the first program to use it has for it.
  struct Array {
    std::string name;
    LiveMap map;
  };

  Wiring wiring;
  std::map<std::uint32_t, std::shared_ptr<const KnownProgram>> programs;
  /// All that the known programs use, whether followed or not, by their ids.
  std::map<std::uint32_t, Array> arrays;
  std::vector<ForeignProgram> foreign;
  /// Why each is left alone, by what a note calls it.
  std::map<std::string, std::string> left_alone;
};

/// Follows the attached programs through their program arrays, and finds each among the objects.
class WiringReader {
 public:
  /// Why the array of this name is not to be followed. An empty reason is not worth a note.
  using ArrayObstacle = std::function<std::optional<std::string>(const std::string& name)>;

  /// The inputs must outlive it and its surveys.
  explicit WiringReader(const std::vector<Input>& inputs) : inputs_(inputs) {}

  /// Only a program that the last survey did not meet costs a load. Throws InputError if the placement is that of one
  /// program, and no object holds it.
  WiringSurvey read(const Placement& placement, const ArrayObstacle& obstacle);

 private:
  struct Recognition {
    std::shared_ptr<const KnownProgram> known;
    /// Otherwise the last file that has a program of its name, if any does, and why that is another.
    std::string file;
    std::string difference;
  };
  class Walk;

  Recognition recognize(const LiveProgram& program);
  std::map<std::string, NamedSlots> calls_of(const Input& input, std::size_t program);

  const std::vector<Input>& inputs_;
  std::map<std::uint32_t, Recognition> recognized_;
  std::map<const Input*, std::unique_ptr<const TailGraph>> graphs_;
};

}  // namespace bpftrim
