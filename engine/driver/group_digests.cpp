#include "driver/group_digests.h"

#include <fmt/core.h>

#include <algorithm>

#include "bpf/encoding.h"
#include "support/hash.h"

namespace bpftrim {
namespace {

/// Whether a digest holds for one layout of the file only.
enum class DigestKind : std::uint8_t { Movable, Fixed };

std::vector<std::size_t> functions_in_order(const Input& input, const Group& group, DigestKind kind) {
  std::vector<std::size_t> order = group.functions;
  if (kind == DigestKind::Movable)
    std::ranges::sort(order, {}, [&](std::size_t index) -> const std::string& { return input.function(index).name; });
  return order;
}

std::string input_digest_of(const Input& input, const Group& group, DigestKind kind) {
  const std::string& fingerprint = kind == DigestKind::Movable ? group.movable_fingerprint : group.fingerprint;
  std::string callees;
  for (const std::size_t index : functions_in_order(input, group, kind)) {
    for (const Reference& reference : input.function(index).environment.references) {
      if (reference.static_function) callees += ' ' + reference.name;
    }
  }
  return callees.empty() ? fingerprint : digest(fingerprint + " static" + callees);
}

std::string code_text(const Function& function, Code code, const Environment& environment, DigestKind kind) {
  std::string names;
  // Constants are numbered anew, so that a result has the same digest when it is read back as an object.
  std::map<const MovableTarget*, std::size_t> constants;
  for (Insn& insn : code) {
    if (insn.ref == kNoRef) continue;
    const Reference& reference = environment.reference(insn.ref);
    const MovableTarget* target = kind == DigestKind::Movable ? reference.target_at(insn.imm) : nullptr;
    if (target == nullptr) {
      names += reference.name + '\n';
      continue;
    }
    insn.imm -= target->begin;
    if (target->is_numbered) {
      names += fmt::format("${}\n", constants.try_emplace(target, constants.size() + 1).first->second);
    } else {
      names += target->name + '\n';
    }
  }
  const Bytes bytes = encode(code);
  return fmt::format("{} {}\n", function.name, bytes.size()) + std::string(bytes.begin(), bytes.end()) + names;
}

std::string result_digest_of(const Input& input, const Group& group, const ProvedBodies& bodies, DigestKind kind) {
  std::string text;
  for (const std::size_t index : functions_in_order(input, group, kind)) {
    const Function& function = input.function(index);
    const TypedCode* body = bodies.contains(index) ? bodies.at(index).code().get() : nullptr;
    text += body == nullptr ? code_text(function, function.code, function.environment, kind)
                            : code_text(function, body->code(), body->environment(), kind);
  }
  return digest(text);
}

}  // namespace

std::string input_digest(const Input& input, const Group& group, const Rules& rules) {
  const std::string code = input_digest_of(input, group, DigestKind::Movable);
  // A verifier wants an atomic add aligned, unlike the load and the store that it replaces. The verifier model lets no
  // other step rely on where a variable lies.
  std::string alignments;
  for (const std::size_t index : functions_in_order(input, group, DigestKind::Movable))
    alignments += input.function(index).movable.alignments;
  return rules.atomic_add && !alignments.empty() ? digest(code + " aligned " + alignments) : code;
}

std::vector<std::string> input_digests(const Input& input, const Group& group) {
  std::vector<std::string> digests;
  for (const std::string& each : {input_digest(input, group, {}), input_digest(input, group, {.atomic_add = true}),
                                  input_digest_of(input, group, DigestKind::Fixed)}) {
    if (std::ranges::count(digests, each) == 0) digests.push_back(each);
  }
  return digests;
}

std::string result_digest(const Input& input, const Group& group, const ProvedBodies& bodies) {
  return result_digest_of(input, group, bodies, DigestKind::Movable);
}

std::set<std::string> result_digests(const Input& input, const Group& group, const ProvedBodies& bodies) {
  return {result_digest(input, group, bodies), result_digest_of(input, group, bodies, DigestKind::Fixed)};
}

const GroupRecord* record_for(const RecordIndex& records, const Input& input, const Group& group) {
  return records.find(input_digests(input, group), input.name, input.path);
}

}  // namespace bpftrim
