#pragma once

#include <cstdint>
#include <string>

#include "kernel/loader/job.h"

// The messages between bpftrim and a guest. Both ends come from one build, so the format has no version.

namespace bpftrim {

/// The guest's first message.
struct Greeting {
  std::string release;
  /// Whether it has found the shared memory.
  bool has_window = false;
  bool has_types = false;
  /// The compressed configuration that the kernel holds, if the host gave it none.
  Bytes config;
};

/// The answer to a Job.
struct Reply {
  enum class Status : std::uint8_t { Done, BadInput, Failed };
  Status status = Status::Done;
  /// Unless done: the message of the exception.
  std::string error;
  JobResult result;
};

/// Defined for Greeting, Job and Reply.
template <class Message>
Bytes serialize(const Message& message);
/// Throws EnvironmentError if the bytes are not such a message.
template <class Message>
Message deserialize(ByteView bytes);

}  // namespace bpftrim
