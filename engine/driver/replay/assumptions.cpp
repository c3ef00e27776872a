#include "driver/replay/assumptions.h"

#include <algorithm>

#include "proof/step/step.h"

namespace bpftrim {

Premises premises_of(const GroupRecord& record) {
  const auto repairs = [](const StepRecord& step) { return step.name.starts_with(kRepairPrefix); };
  return {record.settings, !record.is_spare && std::ranges::any_of(record.steps, repairs)};
}

std::vector<std::string> assumptions_of(const std::vector<Premises>& premises) {
  std::vector<std::string> sentences{
      "The original is memory-safe, as a verifier that accepts it or its repair has shown.",
      "It depends neither on the addresses of its stack or code, nor on stack bytes that it never wrote.",
      "The kernel runs instructions as RFC 9669 says.",
      "Each program runs as the type that its section names.",
      "Helpers keep to their prototypes, and keys and values reach no further than the stores that adjoin them.",
      "Nothing else writes the packet during a run, and no packet lies in the last 4 GiB of the address space.",
      "A context field does not change between stores and calls.",
      "A narrow access to the context or to a kernel object uses only its own bytes.",
      "No static function is replaced.",
      "The loader freezes each .rodata section.",
      "Applications patch only placeholders and what has a relocation."};
  const auto add_if = [&](const auto& applies, std::string_view sentence) {
    if (std::ranges::any_of(premises, applies)) sentences.emplace_back(sentence);
  };
  const auto allows = [](bool Rules::* rule) {
    return [rule](const Premises& each) { return each.settings.rules.*rule; };
  };
  const auto is_for_latency = [](const Premises& each) { return each.settings.goal == Goal::Latency; };
  add_if(
      &Premises::has_repairs,
      "repairs: the frame pointer is a multiple of 8, a packet lies past the first page and is shorter than 4 GiB, a "
      "helper ignores the upper half of a 32-bit argument, and get_stack and probe_read_str return at most their "
      "buffer's size or an error.");
  add_if(is_for_latency,
         "latency: the helpers whose calls are removed behave as their models say, and no tracer needs to see those "
         "calls.");
  add_if(allows(&Rules::merge_shared),
         "merge-shared: nothing else reads or writes a map value or a global between two calls of the program.");
  add_if([&](const Premises& each) { return each.settings.rules.merge_shared && is_for_latency(each); },
         "merge-shared, for latency: from a lookup to the next call for the same key, nothing else changes that entry. "
         "An entry that is updated with its own value is held by no other program, and the update succeeds.");
  add_if(allows(&Rules::inlining), "inline: no fentry or fexit program is attached to a static function.");
  add_if(allows(&Rules::atomic_add),
         "atomic-add: an atomic add may stand for a load, an add and a store, although it is slower.");
  add_if(allows(&Rules::direct_reads),
         "direct-reads: kernel memory does not change between two reads in one run, and the bytes of one read are all "
         "readable or all unreadable. The kernel has BTF, and the loader resolves weak kfuncs.");
  add_if(allows(&Rules::perfmon), "perfmon: the loader has CAP_PERFMON.");
  return sentences;
}

}  // namespace bpftrim
