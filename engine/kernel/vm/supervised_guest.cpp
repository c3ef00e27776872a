#include "kernel/vm/supervised_guest.h"

#include <fmt/core.h>

#include "support/error.h"

namespace bpftrim {

SupervisedGuest::SupervisedGuest(std::string name, KernelImage image, Patience patience)
    : name_(std::move(name)),
      image_(std::move(image)),
      patience_(std::move(patience)),
      guest_(boot_guest(name_, image_, {}, patience_)),
      build_(guest_->build()),
      is_emulated_(guest_->accelerator() == Accelerator::Emulation) {}

JobResult SupervisedGuest::run(Job job, std::chrono::seconds limit, const JobProgress& progress) {
  constexpr std::size_t kLinkedPerLimit = 16;
  // A verifier that has given up still has its states to free.
  const std::chrono::seconds silence = limit + limit / 4 + std::chrono::seconds(5);
  job.time_limit = limit.count();
  while (true) {
    std::optional<std::uint32_t> current;
    std::chrono::steady_clock::time_point began;
    job.modules = modules_.take(job.needs);
    try {
      const auto for_linking =
          std::max(silence, guest_deadline() * static_cast<int>(1 + job.programs.size() / kLinkedPerLimit));
      JobResult result = guest_->run(job, shortened(for_linking, patience_), [&](std::uint32_t program) {
        current = program;
        began = std::chrono::steady_clock::now();
        if (progress) progress(program);
        return shortened(silence, patience_);
      });
      if (!result.module_problem.empty()) modules_.forget();  // So that later jobs meet the problem too.
      for (LoadResult& verdict : result.verdicts) {
        if (verdict.is_undecided)
          verdict.reason =
              fmt::format("the verifier gave no verdict within {} s; BPFTRIM_VM_TIMEOUT allows it more", limit.count());
      }
      return result;
    } catch (const EnvironmentError&) {
      if (!current || job.trial || std::chrono::steady_clock::now() - began < silence) throw;
      job.given_up.push_back(*current);
      guest_ = boot_guest(name_, image_, {}, patience_);
      modules_.forget();
    }
  }
}

}  // namespace bpftrim
