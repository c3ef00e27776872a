#pragma once

#include <atomic>
#include <mutex>

#include "kernel/kernel.h"
#include "kernel/vm/process.h"

namespace bpftrim {

/// A kernel that the user did not ask for, and that a run therefore does without rather than fail or be late.
///
/// It is started by the first question, and is absent until then. If it does not start, fails or is too slow, it is
/// absent for good, and its verdicts are unanswered from then on. It is too slow when it has taken half of the time
/// between its construction and the deadline, or when one request takes half of what is left.
class OptionalKernel : public Kernel {
 public:
  using Moment = std::chrono::steady_clock::time_point;
  using Opener = std::function<std::unique_ptr<Kernel>(const Patience&)>;
  /// Called at most once, with the cause in one line.
  using LossListener = std::function<void(const std::string&)>;

  OptionalKernel(std::string name, Opener open, Moment deadline, LossListener on_loss);

  [[nodiscard]] std::string name() const override { return name_; }
  /// Its name until it has started.
  [[nodiscard]] std::string release() const override;
  [[nodiscard]] std::string processor() const override;
  [[nodiscard]] bool runs_programs() const override { return false; }
  /// It may be, for all that is known before it starts.
  [[nodiscard]] bool is_emulated() const override { return true; }
  [[nodiscard]] bool is_absent() const override { return is_absent_; }

  std::vector<LoadResult> note_walks(const Object& object, const std::vector<std::size_t>& programs,
                                     const LoadSetup& setup) override;

 private:
  std::vector<LoadResult> do_load(const Object& object, const std::vector<std::size_t>& programs,
                                  const LoadSetup& setup) override;
  TestRun do_test_run(const Object& object, std::size_t program, const Trial& trial, const LoadSetup& setup) override;
  Timing do_time(const Object& object, std::size_t program, const Trial& trial, const LoadSetup& setup) override;

  /// Does nothing if the kernel is lost.
  void ask(const std::function<void(Kernel&)>& question);
  void start();

  std::string name_;
  Opener open_;
  Moment deadline_;
  LossListener on_loss_;

  mutable std::mutex turn_;
  Moment::duration allowance_;
  Moment end_of_request_;
  std::unique_ptr<Kernel> kernel_;
  std::string release_;
  std::string processor_;
  bool is_lost_ = false;
  std::atomic<bool> is_absent_ = true;
};

/// As `open_kernel`, for a guest whose download, boot and answers take no longer than `patience` allows.
std::unique_ptr<Kernel> open_optional_guest(const KernelSource& source, const Patience& patience);

}  // namespace bpftrim
