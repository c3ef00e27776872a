#pragma once

#include <map>
#include <set>
#include <string>

#include "elf/object.h"

namespace bpftrim {

/// Whether it defines an arena, or has code for that of an object which it is linked with.
bool uses_arena(const Object& object);

/// Builds the environment in which a function's code is proved: the function's own, completed with what only the whole
/// object or the user can tell. That is the sizes of maps, arenas, and the registers that calls pass.
class Environments {
 public:
  struct Options {
    /// The maps whose key or value size the application changes.
    std::set<std::string> resizable_maps;
    /// Whether a call of a static function passes only the registers that the function declares or reads, and not all
    /// five. That is wrong where the application replaces the function's code.
    bool narrows_static_calls = false;
    /// Whether a call of a global function passes only the registers that the function declares.
    bool narrows_global_calls = false;
    /// Whether the references of static functions get their `body`, and their own environments tell of their callers.
    /// That too is wrong where the application replaces a function's code.
    bool allows_inlining = false;
  };

  Environments(Object object, Options options);

  [[nodiscard]] const Object& object() const { return object_; }
  Environment of(std::size_t function);

 private:
  RegSet arguments_for(std::size_t callee, bool is_static);
  void borrow_bodies(const Function& borrower, Environment& environment);
  Tracing tracing_of(std::size_t callee, bool is_callback);
  bool has_forgetful_callers(std::size_t callee);
  bool forgets_values_at_calls(std::size_t caller, std::size_t callee);
  RegSet read_by(std::size_t callee);

  Object object_;
  Options options_;
  bool uses_arena_;
  std::map<std::size_t, RegSet> read_;
  std::map<std::size_t, bool> has_forgetful_callers_;
  int depth_ = 0;
};

/// Code of a function in such an environment, as the object's writer takes it: what it has borrowed from callees is
/// theirs again, and the parts of casts are additions.
MixedCode with_own_references(const Object& object, std::size_t function, const Code& code,
                              const Environment& environment);

}  // namespace bpftrim
