#include "kernel/kernel.h"

#include <fmt/core.h>
#include <sys/utsname.h>

#include <algorithm>
#include <mutex>

#include "bpf/assembly.h"
#include "elf/names.h"
#include "kernel/adapt/adapter.h"
#include "kernel/optional_kernel.h"
#include "kernel/raw_program.h"
#include "kernel/vm/stock.h"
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
  if (!setup.globals.empty() || !setup.types.empty()) match_setup(object, setup);
}

/// What the host and the guests share. They differ only in where a job is done.
class JobKernel : public Kernel {
 public:
  std::vector<SlotRange> walked(const Object& object, const std::vector<std::size_t>& programs,
                                const LoadSetup& setup) final {
    require_fit(object, setup);
    Adapter adapter(object, setup);
    std::vector<std::size_t> askable = programs;
    std::erase_if(askable, [&](std::size_t program) { return adapter.obstacle(program).has_value(); });
    std::vector<SlotRange> ranges;
    if (!askable.empty()) add_walks(adapter, askable, 0, ranges);
    return ranges;
  }

  std::vector<LoadResult> count_work(const Object& object, const std::vector<std::size_t>& programs,
                                     const LoadSetup& setup) final {
    return load_or_count(object, programs, setup, true);
  }

  RunProfile count(const Object& object, std::size_t program, const Trial& trial, const LoadSetup& setup) final {
    return try_out(object, program, trial, TrialPurpose::Count, setup).profile;
  }

  void listen(const LoadListener& listener) final { listener_ = listener; }

 private:
  struct TrialResult {
    TestRun run;
    Timing timing;
    RunProfile profile;
  };

  virtual JobResult run(Job job, const JobProgress& progress) = 0;

  std::vector<LoadResult> do_load(const Object& object, const std::vector<std::size_t>& programs,
                                  const LoadSetup& setup) final {
    return load_or_count(object, programs, setup, false);
  }

  std::vector<LoadResult> load_or_count(const Object& object, const std::vector<std::size_t>& programs,
                                        const LoadSetup& setup, bool counts_work) {
    require_fit(object, setup);
    std::vector<LoadResult> verdicts;
    try {
      Adapter adapter(object, setup);
      if (counts_work) adapter.count_work();
      verdicts = load_adapted(adapter, programs);
      // Newer verifiers need no check for null after a lookup with a constant key, unless the cut has taken that key.
      for (std::size_t i = 0; i < programs.size(); ++i) {
        if (verdicts[i].reason.find("map_value_or_null") == std::string::npos || !adapter.lengthen_arrays()) continue;
        if (LoadResult again = load_adapted(adapter, {programs[i]}).at(0); again.loaded) verdicts[i] = std::move(again);
      }
    } catch (const InputError& damage) {  // In a part of the object that matters only to a loader.
      verdicts.assign(programs.size(), {.reason = damage.what()});
    }
    for (LoadResult& verdict : verdicts) verdict.reason = in_ascii(verdict.reason);
    return verdicts;
  }

  void add_walks(Adapter& adapter, const std::vector<std::size_t>& programs, std::size_t guess,
                 std::vector<SlotRange>& ranges) {
    Job job = adapter.load_job(programs, guess);
    job.notes_walks = true;
    const JobResult result = run(std::move(job), {});
    for (std::size_t i = 0; i < programs.size(); ++i) {
      if (!result.link_problem.empty()) {
        if (programs.size() > 1) add_walks(adapter, {programs[i]}, guess, ranges);
      } else if (result.verdicts.at(i).loaded) {
        adapter.add_ranges(programs[i], result.walks.at(i), ranges);
      } else if (adapter.guesses(programs[i]).size() > guess + 1) {
        add_walks(adapter, {programs[i]}, guess + 1, ranges);
      }
    }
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

  std::vector<LoadResult> load_adapted(Adapter& adapter, const std::vector<std::size_t>& programs) {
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
    std::vector<LoadResult> first = load_apart(adapter, askable, 0);
    for (std::size_t i = 0; i < askable.size(); ++i) {
      verdicts[places[i]] = try_other_guesses(adapter, askable[i], std::move(first.at(i)));
    }
    return verdicts;
  }

  /// All in one job if that links. One program's missing kfunc or bad CO-RE record must not count against the others.
  std::vector<LoadResult> load_apart(Adapter& adapter, const std::vector<std::size_t>& programs, std::size_t guess) {
    if (programs.empty()) return {};
    JobResult together = run(adapter.load_job(programs, guess), [&](std::uint32_t index) {
      if (listener_) listener_(adapter.object().function(programs.at(index)));
    });
    if (together.link_problem.empty()) {
      for (std::size_t i = 0; i < programs.size(); ++i)
        adapter.place(programs[i], together.walks.at(i), together.verdicts.at(i));
      return std::move(together.verdicts);
    }
    if (programs.size() == 1) return {{.reason = together.link_problem}};
    std::vector<LoadResult> verdicts;
    verdicts.reserve(programs.size());
    for (const std::size_t program : programs) verdicts.push_back(load_apart(adapter, {program}, guess).at(0));
    return verdicts;
  }

  LoadResult try_other_guesses(Adapter& adapter, std::size_t program, LoadResult first) {
    const std::vector<std::string> guesses = adapter.guesses(program);
    LoadResult best = std::move(first);
    if (!guesses.empty()) best.inner_map = guesses.front();
    for (std::size_t guess = 1; guess < guesses.size() && !best.loaded && !best.is_undecided; ++guess) {
      LoadResult verdict = load_apart(adapter, {program}, guess).at(0);
      verdict.inner_map = guesses[guess];
      if (gets_further(verdict, best)) best = std::move(verdict);
    }
    return best;
  }

  LoadListener listener_;
};

utsname this_machine() {
  utsname names{};
  ::uname(&names);
  return names;
}

class HostKernel : public JobKernel {
 public:
  explicit HostKernel(Deadline deadline) : deadline_(deadline) {}

  [[nodiscard]] std::string name() const override { return "host"; }
  [[nodiscard]] std::string release() const override { return this_machine().release; }

 private:
  JobResult run(Job job, const JobProgress& progress) override {
    deadline_.check();
    return run_job(job, JobSite::Host, progress);
  }

  Deadline deadline_;
};

class GuestKernel : public JobKernel {
 public:
  GuestKernel(std::string name, KernelImage image, Patience patience, Deadline deadline = {})
      : name_(std::move(name)), guest_(name_, std::move(image), std::move(patience)), deadline_(deadline) {}

  [[nodiscard]] std::string name() const override { return name_; }
  [[nodiscard]] std::string release() const override { return guest_.release(); }
  [[nodiscard]] bool is_emulated() const override { return guest_.is_emulated(); }

 private:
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
  SupervisedGuest guest_;
  Deadline deadline_;
  std::mutex turn_;
};

/// A guest that was not up by the deadline.
class LateKernel : public JobKernel {
 public:
  LateKernel(std::string name, std::string release) : name_(std::move(name)), release_(std::move(release)) {}

  [[nodiscard]] std::string name() const override { return name_; }
  [[nodiscard]] std::string release() const override { return release_; }

 private:
  JobResult run(Job /*job*/, const JobProgress& /*progress*/) override { throw DeadlinePassed(); }

  std::string name_;
  std::string release_;
};

std::unique_ptr<Kernel> open_guest(const std::string& name, Deadline deadline,
                                   const std::function<KernelImage(const Patience&)>& image_within) {
  Patience patience;
  // A guest's limits are whole seconds, rounded down, and none may end before the deadline.
  if (deadline.is_set()) patience = [deadline] { return deadline.when() + std::chrono::seconds(1); };
  std::string release = name;
  try {
    const KernelImage image = image_within(patience);
    release = in_ascii(release_of(image));
    deadline.check();
    return std::make_unique<GuestKernel>(name, image, patience, deadline);
  } catch (const EnvironmentError&) {
    if (!deadline.has_passed()) throw;
    return std::make_unique<LateKernel>(name, release);
  }
}

/// A guest runs a program that was built along with this one.
void require_x86_64(const std::string& name) {
  if (std::string_view(this_machine().machine) != "x86_64") {
    throw EnvironmentError(fmt::format("kernel {}: virtual machines need an x86-64 host", name));
  }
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

std::unique_ptr<Kernel> open_stock_guest(const std::string& name, const Patience& patience) {
  const auto* const stock = std::ranges::find(kStockKernels, name, &StockKernel::name);
  if (stock == kStockKernels.end()) throw std::invalid_argument(name + " is no stock kernel");
  // Nothing is downloaded that could not be started.
  require_x86_64(name);
  require_qemu(name);
  // Nobody asked for this download, so a mirror that does not answer gets no more time than a boot.
  const auto limit = std::chrono::steady_clock::now() + guest_deadline();
  const Patience for_download = patience ? Patience([&] { return std::min(patience(), limit); }) : Patience();
  return std::make_unique<GuestKernel>(name, stock_image(*stock, for_download), patience);
}

std::unique_ptr<Kernel> open_kernel(const std::string& name, Deadline deadline) {
  if (name == "host") {
    if (const auto problem = host_kernel_problem()) throw EnvironmentError(*problem);
    return std::make_unique<HostKernel>(deadline);
  }
  std::string known = "host";
  for (const StockKernel& stock : kStockKernels) {
    known += fmt::format(", {}", stock.name);
    if (name != stock.name) continue;
    require_x86_64(name);
    require_qemu(name);
    return open_guest(name, deadline, [&](const Patience& patience) { return stock_image(stock, patience); });
  }
  std::error_code ignored;
  if (name.find('/') == std::string::npos && !std::filesystem::exists(name, ignored)) {
    throw InputError(fmt::format("{}: no such kernel; give {} or the path of an image", name, known));
  }
  KernelImage image = read_kernel_image(name);
  require_x86_64(name);
  return open_guest(name, deadline, [&](const Patience&) { return std::move(image); });
}

}  // namespace bpftrim
