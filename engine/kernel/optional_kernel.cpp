#include "kernel/optional_kernel.h"

#include <stdexcept>

#include "support/error.h"

namespace bpftrim {

OptionalKernel::OptionalKernel(std::string name, Opener open, Moment deadline, LossListener on_loss)
    : name_(std::move(name)),
      open_(std::move(open)),
      deadline_(deadline),
      on_loss_(std::move(on_loss)),
      allowance_((deadline - Moment::clock::now()) / 2),
      release_(name_) {}

std::string OptionalKernel::release() const {
  const std::scoped_lock lock(turn_);
  return release_;
}

std::string OptionalKernel::processor() const {
  const std::scoped_lock lock(turn_);
  return processor_;
}

void OptionalKernel::start() try {
  kernel_ = open_([this] { return end_of_request_; });
  release_ = kernel_->release();
  processor_ = kernel_->processor();
  is_absent_ = false;
} catch (const InputError& error) {  // Such as a damaged image, which this run did not name.
  throw EnvironmentError(error.what());
}

void OptionalKernel::ask(const std::function<void(Kernel&)>& question) {
  const std::scoped_lock lock(turn_);
  if (is_lost_) return;
  const Moment began = Moment::clock::now();
  end_of_request_ = began + std::min(allowance_, (deadline_ - began) / 2);
  // A guest's limits are whole seconds.
  const auto is_out_of_time = [&] { return end_of_request_ - Moment::clock::now() < std::chrono::seconds(1); };
  try {
    if (is_out_of_time()) throw EnvironmentError("");
    if (!kernel_) start();
    question(*kernel_);
  } catch (const EnvironmentError& error) {
    const std::string cause = error.what();
    is_lost_ = true;
    is_absent_ = true;
    kernel_.reset();
    on_loss_(is_out_of_time() ? "it would take too much of the time until the deadline"
                              : cause.substr(0, cause.find("; its console")));
  }
  allowance_ -= Moment::clock::now() - began;
}

std::vector<LoadResult> OptionalKernel::do_load(const Object& object, const std::vector<std::size_t>& programs,
                                                const LoadSetup& setup) {
  std::vector<LoadResult> verdicts = no_answers(name_, programs.size());
  if (!programs.empty()) ask([&](Kernel& kernel) { verdicts = kernel.load(object, programs, setup); });
  return verdicts;
}

std::vector<LoadResult> OptionalKernel::note_walks(const Object& object, const std::vector<std::size_t>& programs,
                                                   const LoadSetup& setup) {
  std::vector<LoadResult> verdicts = no_answers(name_, programs.size());
  if (!programs.empty()) ask([&](Kernel& kernel) { verdicts = kernel.note_walks(object, programs, setup); });
  return verdicts;
}

TestRun OptionalKernel::do_test_run(const Object& /*object*/, std::size_t /*program*/, const Trial& /*trial*/,
                                    const LoadSetup& /*setup*/) {
  throw std::logic_error("an optional kernel runs no program");
}

Timing OptionalKernel::do_time(const Object& /*object*/, std::size_t /*program*/, const Trial& /*trial*/,
                               const LoadSetup& /*setup*/) {
  throw std::logic_error("an optional kernel times no program");
}

}  // namespace bpftrim
