#include "kernel/raw_program.h"

#include <array>
#include <cstring>
#include <vector>

#include "bpf/encoding.h"
#include "kernel/loader/map_set.h"
#include "kernel/loader/syscalls.h"
#include "support/error.h"

namespace bpftrim {

RawProgram::RawProgram(RawType type, CodeView code, const std::vector<MapSpec>& maps)
    : RawProgram(type, encode(code), maps) {}

RawProgram::RawProgram(RawType type, ByteView encoded, const std::vector<MapSpec>& maps) {
  if (encoded.empty() || encoded.size() % kSlotSize != 0) throw InputError("a program is one or more 8-byte slots");
  std::vector<bpf_insn> insns(encoded.size() / kSlotSize);
  std::memcpy(insns.data(), encoded.data(), encoded.size());
  MapSet created(maps);
  for (std::size_t at = 0; at + 1 < insns.size(); ++at) {
    bpf_insn& insn = insns[at];
    const auto index = static_cast<std::uint32_t>(insn.imm);
    if (insn.code != (BPF_LD | BPF_IMM | BPF_DW) || insns[at + 1].imm != 0 || index >= maps.size()) continue;
    insn.src_reg = BPF_PSEUDO_MAP_FD;
    insn.imm = created.fd(index);
  }
  constexpr std::array kTypes{BPF_PROG_TYPE_XDP, BPF_PROG_TYPE_SOCKET_FILTER, BPF_PROG_TYPE_SCHED_CLS};
  const Submission submission{.type = kTypes.at(static_cast<std::size_t>(type)), .license = "GPL", .insns = insns};
  Verified verified = verify(submission);
  verdict_ = std::move(verified.result);
  program_ = std::move(verified.program);
}

TestOutput RawProgram::run(const TestInput& input) const { return execute(loaded(), input).output; }

std::uint32_t RawProgram::nanoseconds(const TestInput& input, int repetitions) const {
  return execute(loaded(), input, repetitions).nanoseconds;
}

const Descriptor& RawProgram::loaded() const {
  if (!program_) throw EnvironmentError("the program did not load: " + verdict_.reason);
  return program_;
}

}  // namespace bpftrim
