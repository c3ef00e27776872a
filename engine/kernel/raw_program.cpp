#include "kernel/raw_program.h"

#include <cstring>
#include <vector>

#include "bpf/encoding.h"
#include "kernel/loader/syscalls.h"
#include "support/error.h"

namespace bpftrim {

RawProgram::RawProgram(RawType type, CodeView code) : RawProgram(type, encode(code)) {}

RawProgram::RawProgram(RawType type, ByteView encoded) {
  if (encoded.empty() || encoded.size() % kSlotSize != 0) throw InputError("a program is one or more 8-byte slots");
  std::vector<bpf_insn> insns(encoded.size() / kSlotSize);
  std::memcpy(insns.data(), encoded.data(), encoded.size());
  const Submission submission{
      .type = type == RawType::Xdp ? BPF_PROG_TYPE_XDP : BPF_PROG_TYPE_SOCKET_FILTER, .license = "GPL", .insns = insns};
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
