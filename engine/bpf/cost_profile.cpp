#include "bpf/cost_profile.h"

#include "bpf/helpers.h"

namespace bpftrim {

CostClass cost_class_of_call(const Insn& call) {
  const Helper& helper = helper_of(call);
  switch (helper.model) {
    case Helper::Model::LoadsPacket:
    case Helper::Model::SumsWords: return CostClass::PacketRead;
    case Helper::Model::StoresPacket:
    case Helper::Model::ReplacesChecksum:
    case Helper::Model::PullsPacket: return CostClass::PacketWrite;
    case Helper::Model::LooksUp: return CostClass::MapLookup;
    default: break;
  }
  if (helper.has(Helper::kUpdatesMap)) return CostClass::MapUpdate;
  const bool reads_kernel = helper.prototype.letters.ends_with(static_cast<char>(Argument::Address));
  return reads_kernel ? CostClass::KernelRead : CostClass::Call;
}

}  // namespace bpftrim
