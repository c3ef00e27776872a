#include "driver/kernel_choice.h"

#include <fmt/core.h>

#include <algorithm>

#include "kernel/vm/process.h"

namespace bpftrim {
namespace {

void announce_boot(const KernelSource& source, const Frontend& frontend) {
  std::error_code ignored;
  if (source.kind == KernelSource::Kind::Debian) {
    const std::string& version = source.name.starts_with(source.parts.front()) ? source.name : source.parts.front();
    frontend.warn(fmt::format("starting Linux {} in a VM, after fetching its image if need be", version));
  } else if (source.kind == KernelSource::Kind::Image ? std::filesystem::exists(source.parts.front(), ignored)
                                                      : source.kind != KernelSource::Kind::Host) {
    frontend.warn(fmt::format("starting {} in a VM", source.name));
  }
}

bool has_guests(const Machine* machine) { return machine == &kAmd64 || machine == &kArm64; }

}  // namespace

Machines machines_of(const std::vector<Input>& inputs) {
  Machines machines;
  for (const Input& input : inputs) machines.insert(compiled_for(input.object.btf()));
  return machines;
}

std::vector<PlannedKernel> plan_kernels(const std::vector<KernelSource>& named, const Machines& machines) {
  const auto is_served = [&](const Machine* machine) {
    return std::ranges::any_of(named, [&](const KernelSource& source) {
      if (source.kind == KernelSource::Kind::Host) return machine == &host_machine();
      return !source.has_siblings() || source.machine == nullptr || source.machine == machine;
    });
  };
  const bool all_have_guests = !machines.empty() && std::ranges::all_of(machines, has_guests);
  std::vector<PlannedKernel> plan;
  for (const KernelSource& source : named) {
    if (!source.has_siblings() || !all_have_guests || machines.contains(&source.wanted_machine()))
      plan.push_back({source});
    for (const Machine* machine : {&kAmd64, &kArm64}) {
      if (!source.has_siblings() || !machines.contains(machine) || machine == &source.wanted_machine() ||
          (source.machine != nullptr && is_served(machine)))
        continue;
      const KernelSource sibling = source.sibling_for(*machine);
      const auto is_it = [&](const KernelSource& other) {
        return other.name == sibling.name || (other.parts == sibling.parts && &other.wanted_machine() == machine);
      };
      if (std::ranges::none_of(named, is_it) && std::ranges::none_of(plan, is_it, &PlannedKernel::source))
        plan.push_back({sibling, true});
    }
  }
  return plan;
}

std::vector<KernelSource> chosen_kernels(const Project& project, const Frontend& frontend, const Machines& machines) {
  if (std::vector<KernelSource> sources = project.kernel_sources(); !sources.empty()) return sources;
  if (const std::string_view chosen = environment_variable("BPFTRIM_DEFAULT_KERNEL"); !chosen.empty())
    return {parse_kernel(chosen)};
  const KernelSource newest = parse_kernel(kStockKernels.back());
  if (const auto problem = host_kernel_problem()) {
    frontend.warn(
        fmt::format("using Linux {} in a VM, as this machine's kernel is out of reach: {}", newest.name, *problem));
    return {newest};
  }
  std::vector<KernelSource> sources{parse_kernel("host")};
  for (const Machine* machine : machines) {
    if (has_guests(machine) && machine != &host_machine()) sources.push_back(newest.sibling_for(*machine));
  }
  return sources;
}

Kernels open_kernels(const Project& project, const Frontend& frontend, const Machines& machines,
                     const KernelProblem& on_problem, Deadline deadline) {
  Kernels kernels;
  std::vector<Kernel*> named;
  Machines unserved = machines;
  const std::vector<KernelSource> chosen = chosen_kernels(project, frontend, machines);
  const std::vector<PlannedKernel> plan = plan_kernels(chosen, machines);
  const auto leave_out = [&](const std::string& name) {
    frontend.warn(fmt::format("leaving out {}, since no object is for its machine", name));
  };
  for (const KernelSource& source : chosen) {
    if (source.machine != nullptr && std::ranges::count(plan, source, &PlannedKernel::source) == 0)
      leave_out(source.name);
  }
  for (const auto& [source, is_sibling] : plan) {
    if (source.kind == KernelSource::Kind::None) continue;
    if (source.has_siblings()) unserved.erase(&source.wanted_machine());
    announce_boot(source, frontend);
    try {
      Kernel& kernel = *kernels.emplace_back(open_kernel(source, deadline));
      unserved.erase(&kernel.machine());
      kernel.take_only({&kernel.machine()});
      if (!is_sibling) named.push_back(&kernel);
    } catch (const EnvironmentError& error) {
      if (!on_problem) throw;
      on_problem(source.name, error.what());
    }
  }
  for (Kernel* kernel : named) {
    Machines audience = unserved;
    audience.insert({nullptr, &kernel->machine()});
    kernel->take_only(std::move(audience));
  }
  for (const Machine* machine : unserved) {
    if (has_guests(machine) && !named.empty())
      frontend.warn(fmt::format("no kernel is for {0}, so its objects go to the others; name one such as {1}/{0}",
                                machine->name, kStockKernels.back()));
  }
  std::erase_if(kernels, [&](const std::unique_ptr<Kernel>& kernel) {
    const bool is_idle =
        !machines.empty() && std::ranges::none_of(machines, [&](const Machine* each) { return kernel->takes(each); });
    if (is_idle) leave_out(kernel->name());
    return is_idle;
  });
  return kernels;
}

Kernel* kernel_to_time_on(const Kernels& kernels, const Object& object) {
  const auto rank = [](const Kernel& kernel) {
    return std::pair(!kernel.is_emulated(), leading_numbers(kernel.release()));
  };
  Kernel* best = nullptr;
  for (const std::unique_ptr<Kernel>& kernel : kernels) {
    if (!kernel->runs_programs() || !kernel->takes(object)) continue;
    if (best == nullptr || rank(*kernel) > rank(*best)) best = kernel.get();
  }
  return best;
}

}  // namespace bpftrim
