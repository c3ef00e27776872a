#pragma once

namespace bpftrim {

/// Prints how often `bench` says "no measurable change" of a 100 ns program against itself, and how often it finds a
/// gap of 10%. It takes about 75 s, and needs the host kernel.
void report_bench_reliability();

}  // namespace bpftrim
