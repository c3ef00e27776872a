#include "kernel/loader/wire.h"

#include <cstring>
#include <type_traits>

#include "support/error.h"

namespace bpftrim {
namespace {

template <class T, class... Candidates>
constexpr bool kIsOneOf = (std::is_same_v<std::remove_const_t<T>, Candidates> || ...);

/// Calls `visit` with the fields of a struct. A structured binding must name them all, so one that is added to the
/// struct and not here fails to compile.
template <class T, class Visit>
void with_fields(T& value, Visit visit) {
  if constexpr (kIsOneOf<T, MapSlot, CodePlace, Walk, Walk::Call, TestInput, TestRun, WarmUp, KernelNeed,
                         KernelModule>) {
    auto& [a, b] = value;
    visit(a, b);
  } else if constexpr (kIsOneOf<T, ProgramType, PathStep, MapEntry, TestOutput, ProgramSlot, TraceArgument, Timing,
                                Reply, LinkedCounts, SlotRange, Kfunc>) {
    auto& [a, b, c] = value;
    visit(a, b, c);
  } else if constexpr (kIsOneOf<T, Greeting>) {
    auto& [a, b, c, d] = value;
    visit(a, b, c, d);
  } else if constexpr (kIsOneOf<T, Trial, InstructionWork>) {
    auto& [a, b, c, d, e] = value;
    visit(a, b, c, d, e);
  } else if constexpr (kIsOneOf<T, JobResult>) {
    auto& [a, b, c, d, e, f, g] = value;
    visit(a, b, c, d, e, f, g);
  } else if constexpr (kIsOneOf<T, ProgramSpec>) {
    auto& [a, b, c, d, e, f, g, h] = value;
    visit(a, b, c, d, e, f, g, h);
  } else if constexpr (kIsOneOf<T, LoadResult>) {
    auto& [a, b, c, d, e, f, g, h, i, j, k, l, m] = value;
    visit(a, b, c, d, e, f, g, h, i, j, k, l, m);
  } else if constexpr (kIsOneOf<T, MapSpec>) {
    auto& [a, b, c, d, e, f, g, h, i, j, k, l, m, n] = value;
    visit(a, b, c, d, e, f, g, h, i, j, k, l, m, n);
  } else {
    static_assert(kIsOneOf<T, Job>);
    auto& [a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q] = value;
    visit(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q);
  }
}

template <class T>
concept Sequence = requires(T& value) { value.resize(0); };
template <class T>
concept Optional = requires(T& value) { value.has_value(); };

void write_bytes(Bytes& out, const void* data, std::size_t size) {
  const auto* bytes = static_cast<const std::uint8_t*>(data);
  out.insert(out.end(), bytes, bytes + size);
}

template <class T>
void write(Bytes& out, const T& value) {
  if constexpr (std::is_scalar_v<T>) {
    write_bytes(out, &value, sizeof value);
  } else if constexpr (kIsOneOf<T, Bytes, std::string>) {
    write(out, value.size());
    write_bytes(out, value.data(), value.size());
  } else if constexpr (Sequence<T>) {
    write(out, value.size());
    for (const auto& element : value) write(out, element);
  } else if constexpr (Optional<T>) {
    write(out, value.has_value());
    if (value) write(out, *value);
  } else {
    with_fields(value, [&](const auto&... fields) { (write(out, fields), ...); });
  }
}

void require(bool condition) {
  if (!condition) throw EnvironmentError("a message between bpftrim and its guest is damaged");
}

void read_bytes(ByteView& in, void* data, std::size_t size) {
  require(size <= in.size());
  if (size != 0) std::memcpy(data, in.data(), size);
  in = in.subspan(size);
}

template <class T>
void read(ByteView& in, T& value) {
  if constexpr (std::is_scalar_v<T>) {
    read_bytes(in, &value, sizeof value);
  } else if constexpr (Sequence<T>) {
    std::size_t size = 0;
    read(in, size);
    require(size <= in.size());
    value.resize(size);
    if constexpr (kIsOneOf<T, Bytes, std::string>) {
      read_bytes(in, value.data(), size);
    } else {
      for (auto& element : value) read(in, element);
    }
  } else if constexpr (Optional<T>) {
    bool present = false;
    read(in, present);
    if (present) read(in, value.emplace());
  } else {
    with_fields(value, [&](auto&... fields) { (read(in, fields), ...); });
  }
}

}  // namespace

template <class Message>
Bytes serialize(const Message& message) {
  Bytes bytes;
  write(bytes, message);
  return bytes;
}

template <class Message>
Message deserialize(ByteView bytes) {
  Message message;
  read(bytes, message);
  require(bytes.empty());
  return message;
}

template Bytes serialize(const Greeting&);
template Bytes serialize(const Job&);
template Bytes serialize(const Reply&);
template Greeting deserialize(ByteView);
template Job deserialize(ByteView);
template Reply deserialize(ByteView);

}  // namespace bpftrim
