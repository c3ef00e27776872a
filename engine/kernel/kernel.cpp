#include "kernel/kernel.h"

#include <fmt/core.h>

#include <algorithm>
#include <mutex>

#include "bpf/assembly.h"
#include "elf/names.h"
#include "kernel/adapt/adapter.h"
#include "kernel/images/store.h"
#include "kernel/lacks.h"
#include "kernel/optional_kernel.h"
#include "kernel/raw_program.h"
#include "kernel/vm/supervised_guest.h"
#include "support/error.h"

namespace bpftrim {
namespace {

/// Why the trial did not take place, if so.
std::optional<std::string> trial_problem(const Object& object, const std::vector<std::size_t>& programs, const Job& job,
                                         const JobResult& result) {
  const char* counters = job.purpose == TrialPurpose::Count ? " with counters" : "";
  const char* stand_in = job.trial && job.trial->arguments ? " for a test run" : "";
  for (std::size_t i = 0; i < programs.size(); ++i) {
    const LoadResult verdict =
        result.link_problem.empty() ? result.verdicts.at(i) : LoadResult{.reason = result.link_problem};
    if (!verdict.loaded)
      return fmt::format("{} does not load{}{}: {}", object.function(programs[i]).name, counters, stand_in,
                         in_ascii(verdict.reason));
  }
  return std::nullopt;
}

void require_fit(const Object& object, const LoadSetup& setup) {
  if (!setup.globals.empty() || !setup.types.empty() || !setup.targets.empty()) match_setup(object, setup);
}

/// What the host and the guests share. They differ only in where a job is done.
class JobKernel : public Kernel {
 public:
  std::vector<LoadResult> note_walks(const Object& object, const std::vector<std::size_t>& programs,
                                     const LoadSetup& setup) final {
    return load_with(Detail::Walks, object, programs, setup);
  }

  std::vector<LoadResult> count_work(const Object& object, const std::vector<std::size_t>& programs,
                                     const LoadSetup& setup) final {
    return load_with(Detail::Work, object, programs, setup);
  }

  RunProfile count(const Object& object, std::size_t program, const Trial& trial, const LoadSetup& setup) final {
    return try_out(object, program, trial, TrialPurpose::Count, setup).profile;
  }

  [[nodiscard]] std::string release() const final { return build().release; }

  void listen(const LoadListener& listener) final { listener_ = listener; }

 private:
  struct TrialResult {
    TestRun run;
    Timing timing;
    RunProfile profile;
  };

  enum class Detail : std::uint8_t { None, Work, Walks };

  [[nodiscard]] virtual const KernelBuild& build() const = 0;
  virtual JobResult run(Job job, const JobProgress& progress) = 0;

  std::vector<LoadResult> do_load(const Object& object, const std::vector<std::size_t>& programs,
                                  const LoadSetup& setup) final {
    return load_with(Detail::None, object, programs, setup);
  }

  std::vector<LoadResult> load_with(Detail detail, const Object& object, const std::vector<std::size_t>& programs,
                                    const LoadSetup& setup) {
    require_fit(object, setup);
    std::vector<LoadResult> verdicts;
    try {
      Adapter adapter(object, setup);
      verdicts = load_adapted(detail, adapter, programs);
      // Newer verifiers need no check for null after a lookup with a constant key, unless the cut has taken that key.
      for (std::size_t i = 0; i < programs.size(); ++i) {
        if (verdicts[i].reason.find("map_value_or_null") == std::string::npos || !adapter.lengthen_arrays()) continue;
        if (LoadResult again = load_adapted(detail, adapter, {programs[i]}).at(0); again.loaded)
          verdicts[i] = std::move(again);
      }
    } catch (const InputError& damage) {  // In a part of the object that matters only to a loader.
      verdicts.assign(programs.size(), {.reason = damage.what()});
    }
    for (LoadResult& verdict : verdicts) verdict.reason = in_ascii(verdict.reason);
    return verdicts;
  }

  TestRun do_test_run(const Object& object, std::size_t program, const Trial& trial, const LoadSetup& setup) final {
    return try_out(object, program, trial, TrialPurpose::Results, setup).run;
  }

  Timing do_time(const Object& object, std::size_t program, const Trial& trial, const LoadSetup& setup) final {
    return try_out(object, program, trial, TrialPurpose::Time, setup).timing;
  }

  TrialResult try_out(const Object& object, std::size_t program, const Trial& trial, TrialPurpose purpose,
                      const LoadSetup& setup) {
    if (purpose != TrialPurpose::Results && trial.inputs.empty())
      throw InputError("there are no packets to measure a program on");
    require_fit(object, setup);
    Adapter adapter(object, setup);
    std::optional<std::string> first_problem;
    for (std::size_t guess = 0;; ++guess) {
      std::vector<std::size_t> programs;
      Job job = adapter.trial_job(program, trial, guess, programs);
      job.purpose = purpose;
      JobResult result = run(job, {});
      const std::optional<std::string> problem = trial_problem(object, programs, job, result);
      if (!problem && purpose == TrialPurpose::Count) return {.profile = adapter.profile(job, programs, result)};
      if (!problem) return {std::move(result.run), result.timing};
      if (!first_problem) first_problem = problem;
      if (std::ranges::none_of(programs, [&](std::size_t each) { return adapter.guesses(each).size() > guess + 1; })) {
        throw CannotRun(*first_problem);
      }
    }
  }

  std::vector<LoadResult> load_adapted(Detail detail, Adapter& adapter, const std::vector<std::size_t>& programs) {
    std::vector<LoadResult> verdicts(programs.size());
    std::vector<std::size_t> askable;
    std::vector<std::size_t> places;
    for (std::size_t i = 0; i < programs.size(); ++i) {
      if (auto reason = adapter.obstacle(programs[i])) {
        verdicts[i].reason = std::move(*reason);
      } else {
        askable.push_back(programs[i]);
        places.push_back(i);
      }
    }
    std::vector<LoadResult> first = load_apart(detail, adapter, askable, 0);
    for (std::size_t i = 0; i < askable.size(); ++i) {
      verdicts[places[i]] = try_other_guesses(detail, adapter, askable[i], std::move(first.at(i)));
    }
    return verdicts;
  }

  /// All in one job if that links. One program's missing kfunc or bad CO-RE record must not count against the others.
  std::vector<LoadResult> load_apart(Detail detail, Adapter& adapter, const std::vector<std::size_t>& programs,
                                     std::size_t guess) {
    if (programs.empty()) return {};
    Job job = adapter.load_job(programs, guess);
    job.counts_work = detail == Detail::Work;
    job.notes_walks = detail == Detail::Walks;
    JobResult together = run(std::move(job), [&](std::uint32_t index) {
      if (listener_) listener_(adapter.object().function(programs.at(index)));
    });
    if (together.link_problem.empty() || programs.size() == 1) {
      if (!together.link_problem.empty())
        together = {
            .verdicts = {{.reason = together.link_problem}}, .walks = {{}}, .module_problem = together.module_problem};
      for (std::size_t i = 0; i < programs.size(); ++i) {
        adapter.place(programs[i], together.walks.at(i), together.verdicts.at(i));
        blame_build(together.verdicts[i], build(), together.module_problem);
      }
      return std::move(together.verdicts);
    }
    std::vector<LoadResult> verdicts;
    verdicts.reserve(programs.size());
    for (const std::size_t program : programs) verdicts.push_back(load_apart(detail, adapter, {program}, guess).at(0));
    return verdicts;
  }

  LoadResult try_other_guesses(Detail detail, Adapter& adapter, std::size_t program, LoadResult first) {
    const std::vector<std::string> guesses = adapter.guesses(program);
    LoadResult best = std::move(first);
    if (!guesses.empty()) best.inner_map = guesses.front();
    for (std::size_t guess = 1; guess < guesses.size() && !best.loaded && !best.is_undecided; ++guess) {
      LoadResult verdict = load_apart(detail, adapter, {program}, guess).at(0);
      verdict.inner_map = guesses[guess];
      if (gets_further(verdict, best)) best = std::move(verdict);
    }
    return best;
  }

  LoadListener listener_;
};

class HostKernel : public JobKernel {
 public:
  explicit HostKernel(Deadline deadline) : deadline_(deadline) {}

  [[nodiscard]] std::string name() const override { return "host"; }

 private:
  [[nodiscard]] const KernelBuild& build() const override { return build_; }

  JobResult run(Job job, const JobProgress& progress) override {
    deadline_.check();
    return run_job(job, JobSite::Host, progress);
  }

  KernelBuild build_ = host_build();
  Deadline deadline_;
};

class GuestKernel : public JobKernel {
 public:
  GuestKernel(std::string name, KernelImage image, Patience patience, Deadline deadline = {})
      : name_(std::move(name)),
        machine_(*image.machine),
        guest_(name_, std::move(image), std::move(patience)),
        deadline_(deadline) {}

  [[nodiscard]] std::string name() const override { return name_; }
  [[nodiscard]] const Machine& machine() const override { return machine_; }
  [[nodiscard]] bool is_emulated() const override { return guest_.is_emulated(); }

 private:
  [[nodiscard]] const KernelBuild& build() const override { return guest_.build(); }

  JobResult run(Job job, const JobProgress& progress) override {
    const std::scoped_lock lock(turn_);
    deadline_.check();
    try {
      return guest_.run(std::move(job), guest_deadline(), progress);
    } catch (const EnvironmentError&) {
      deadline_.check();
      throw;
    }
  }

  std::string name_;
  const Machine& machine_;
  SupervisedGuest guest_;
  Deadline deadline_;
  std::mutex turn_;
};

/// A guest that was not up by the deadline.
class LateKernel : public JobKernel {
 public:
  LateKernel(std::string name, std::string release) : name_(std::move(name)), build_{std::move(release)} {}

  [[nodiscard]] std::string name() const override { return name_; }

 private:
  [[nodiscard]] const KernelBuild& build() const override { return build_; }
  JobResult run(Job /*job*/, const JobProgress& /*progress*/) override { throw DeadlinePassed(); }

  std::string name_;
  KernelBuild build_;
};

/// Nothing is downloaded that could not be started.
KernelImage bootable_image(const KernelSource& source, const Patience& patience) {
  if (source.has_siblings()) require_guests_of(source.wanted_machine(), source.name);
  return image_of(source, patience);
}

}  // namespace

std::optional<std::string> host_kernel_problem() {
  // Returning a pointer takes CAP_PERFMON, and XDP takes CAP_BPF and CAP_NET_ADMIN. With less, the verifier applies
  // rules that no real deployment is held to.
  try {
    const RawProgram probe(RawType::Xdp, parse_code("r0 = r1; exit"));
    if (probe.verdict().loaded) return std::nullopt;
    return fmt::format(
        "this machine's kernel loads no programs for this user ({}); that takes root, or CAP_BPF, "
        "CAP_PERFMON and CAP_NET_ADMIN",
        probe.verdict().reason);
  } catch (const EnvironmentError& error) {
    return error.what();
  }
}

std::unique_ptr<Kernel> open_optional_guest(const KernelSource& source, const Patience& patience) {
  // Nobody asked for this download, so a mirror that does not answer gets no more time than a boot.
  const auto limit = std::chrono::steady_clock::now() + guest_deadline();
  const Patience for_download = patience ? Patience([&] { return std::min(patience(), limit); }) : Patience();
  return std::make_unique<GuestKernel>(source.name, bootable_image(source, for_download), patience);
}

std::unique_ptr<Kernel> open_kernel(const KernelSource& source, Deadline deadline) {
  if (source.kind == KernelSource::Kind::None) throw std::invalid_argument("none is no kernel to open");
  if (source.kind == KernelSource::Kind::Host) {
    if (const auto problem = host_kernel_problem()) throw EnvironmentError(*problem);
    return std::make_unique<HostKernel>(deadline);
  }
  Patience patience;
  // A guest's limits are whole seconds, rounded down, and none may end before the deadline.
  if (deadline.is_set()) patience = [deadline] { return deadline.when() + std::chrono::seconds(1); };
  std::string release = source.name;
  try {
    KernelImage image = bootable_image(source, patience);
    release = in_ascii(image.release);
    deadline.check();
    return std::make_unique<GuestKernel>(source.name, std::move(image), patience, deadline);
  } catch (const EnvironmentError&) {
    if (!deadline.has_passed()) throw;
    return std::make_unique<LateKernel>(source.name, release);
  }
}

}  // namespace bpftrim
