#pragma once

#include <vector>

#include "kernel/kernel.h"
#include "kernel/loader/job.h"

namespace bpftrim {

class Adapter;

/// What all back ends share. They differ only in where a job is done.
class JobKernel : public Kernel {
 public:
  std::vector<LoadResult> load(const Object& object, const std::vector<std::size_t>& programs) final;
  TestRun test_run(const Object& object, std::size_t program, const std::vector<MapEntry>& entries,
                   const std::vector<TestInput>& inputs) final;

 private:
  std::vector<LoadResult> load_adapted(Adapter& adapter, const std::vector<std::size_t>& programs);
  std::vector<LoadResult> load_apart(Adapter& adapter, const std::vector<std::size_t>& programs, std::size_t guess);
  LoadResult try_other_guesses(Adapter& adapter, std::size_t program, LoadResult first);

  virtual JobResult run(const Job& job) = 0;
};

}  // namespace bpftrim
