#pragma once

#include <map>
#include <set>

#include "proof/specialize/fragment.h"
#include "smt/solver.h"

namespace bpftrim {

/// Guards may change this register, which is free both before a lookup and after it.
constexpr Reg kGuardScratch = 3;
/// A site guard, as the 16 bits that a program reads, while it holds.
constexpr std::uint64_t kSiteGuardHolds = 0x0101;

class FragmentRun;

/// Proves the fragments of one object. Each method throws RefusedSpecialization unless its claim is proved.
class FragmentChecker {
 public:
  FragmentChecker(Solver& solver, const PrivateData& data) : solver_(solver), data_(data) {}

  /// It goes on only while the guard holds `version`, and else to the real lookup.
  void check_guard(CodeView code, std::uint32_t version);
  /// The same for the site guard at this offset of the state.
  void check_site_guard(CodeView code, std::uint32_t offset);
  /// It does nothing but go on, or go to the real lookup. Either is right for a frozen map.
  void check_fallback_test(CodeView code);
  /// It keeps the arguments of an update, and leaves that site guard off.
  void check_clearing(CodeView code, std::uint32_t offset);
  /// It changes nothing but its samples, and goes on to the lookup with the arguments as they were.
  void check_sampler(CodeView code, const LookupArguments& arguments);
  /// Each of its answers is what the lookup gives under the premise, and else it keeps the lookup's arguments.
  /// Returns the keys for which it gives a value.
  std::set<Bytes> check_probe(const Probe& probe, const SnapshotModel& premise);

 private:
  class ProbeWalk;

  void prove_never(const Terms& terms, Term bad, const char* cause);
  void check_test(FragmentRun& run, Term holds);

  Solver& solver_;
  const PrivateData& data_;
  /// The entry that each mark stands for.
  std::map<std::uint32_t, const Bytes*> marks_;
};

}  // namespace bpftrim
