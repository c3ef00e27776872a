#pragma once

#include <optional>
#include <string>

#include "bpf/context_fields.h"
#include "proof/splice/tail_graph.h"

// What a program does that ties it to being a program of its own. The checker of splices trusts these answers.

namespace bpftrim {

/// The instruction in a frame that lies `bytes` lower, which leaves the top of the frame free. Nothing if it uses the
/// frame pointer in a way that cannot be followed.
std::optional<Code> in_lower_frame(const Insn& insn, int bytes);

/// Why a function's code would mean something else within another program, if it would. It reads on after the name.
std::optional<std::string> reason_to_stay_apart(const TailGraph& graph, std::size_t function);

/// The same for a member of a chain, or a program that it calls. `is_first` is for the chain's first member.
std::optional<std::string> reason_to_leave_chain(const TailGraph& graph, std::size_t function, ChainHook hook,
                                                 bool is_first);

/// Whether a run that begins in the function may load from the field or store to it, as `op` says.
bool run_may_access(const TailGraph& graph, std::size_t function, ContextField field, Op op);

/// tc resets this field of the context before each filter.
constexpr std::int16_t kClassIdOffset = 72;
constexpr std::int16_t kTcIndexOffset = 44;
bool may_set_class_id(const TailGraph& graph, std::size_t function);

}  // namespace bpftrim
