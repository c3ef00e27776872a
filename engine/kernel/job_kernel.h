#pragma once

#include <vector>

#include "kernel/kernel.h"
#include "kernel/loader/job.h"

namespace bpftrim {

class Adapter;

/// What all back ends share. They differ only in where a job is done.
class JobKernel : public Kernel {
 public:
  std::vector<SlotRange> walked(const Object& object, const std::vector<std::size_t>& programs,
                                const LoadSetup& setup) final;

 private:
  std::vector<LoadResult> do_load(const Object& object, const std::vector<std::size_t>& programs,
                                  const LoadSetup& setup) final;
  TestRun do_test_run(const Object& object, std::size_t program, const std::vector<MapEntry>& entries,
                      const std::vector<TestInput>& inputs, const LoadSetup& setup) final;
  Timing do_time(const Object& object, std::size_t program, const std::vector<MapEntry>& entries,
                 const std::vector<TestInput>& inputs, const LoadSetup& setup) final;

  JobResult try_out(const Object& object, std::size_t program, const Trial& trial, const LoadSetup& setup);
  void add_walks(Adapter& adapter, const std::vector<std::size_t>& programs, std::size_t guess,
                 std::vector<SlotRange>& ranges);
  std::vector<LoadResult> load_adapted(Adapter& adapter, const std::vector<std::size_t>& programs);
  std::vector<LoadResult> load_apart(Adapter& adapter, const std::vector<std::size_t>& programs, std::size_t guess);
  LoadResult try_other_guesses(Adapter& adapter, std::size_t program, LoadResult first);

  virtual JobResult run(const Job& job) = 0;
};

}  // namespace bpftrim
