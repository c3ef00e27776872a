#pragma once

#include <memory>

#include "bpf/context_fields.h"
#include "elf/link/linking.h"
#include "proof/splice/members.h"
#include "proof/splice/splice.h"

namespace bpftrim {

/// The specification of a fusion: which programs run, in what order, and by which hook's rule. It follows from the
/// inputs and the user's options alone, and no proposer has a say in it.
class FusionGoal {
 public:
  /// Throws InputError for inputs that no code could fuse faithfully.
  FusionGoal(const std::vector<NamedObject>& inputs, Fusion fusion);

  [[nodiscard]] const Fusion& fusion() const { return fusion_; }
  [[nodiscard]] bool is_chain() const { return fusion_.kind == FusionKind::Chain; }
  /// The inputs as one object, and the calls within it.
  [[nodiscard]] const LinkedObject& linked() const { return linked_; }
  [[nodiscard]] const TailGraph& graph() const { return *graph_; }
  /// The programs that are attached. Those of a chain are its members, in the order in which they run.
  [[nodiscard]] const std::vector<std::size_t>& entries() const { return entries_; }

  // For tail calls.
  [[nodiscard]] SpliceGoal for_function(std::size_t head) const;
  /// The functions that a run may enter and then reach the limit of tail calls. They cannot read the kernel's count,
  /// and so must stay as they are. The entries in `self_contained` make no real tail call any more.
  [[nodiscard]] std::set<std::size_t> reached_by_long_runs(const std::set<std::size_t>& self_contained) const;

  // For a chain.
  [[nodiscard]] const ChainPrograms& chain() const { return chain_; }
  /// The programs that take its place: one, and one more for each split.
  [[nodiscard]] const std::vector<SpliceGoal>& chain_runs() const { return chain_runs_; }
  /// The member whose section and prototype they get.
  [[nodiscard]] std::size_t model() const;
  /// `cause` reads on after the member's file and name.
  [[nodiscard]] InputError refusal(std::size_t member, const std::string& cause) const;

 private:
  void find_entries();
  void require_joinable(std::size_t member) const;
  void require_unshared(ContextField field, Op op, const std::string& cause) const;
  [[nodiscard]] std::string next_name() const;
  /// Returns how many members it takes.
  std::size_t add_chain_run(std::size_t first);

  Fusion fusion_;
  ChainPrograms chain_;
  LinkedObject linked_;
  std::unique_ptr<const TailGraph> graph_;
  std::vector<std::size_t> entries_;
  std::vector<SpliceGoal> chain_runs_;
};

}  // namespace bpftrim
