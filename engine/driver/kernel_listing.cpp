#include "driver/kernel_listing.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "driver/kernel_choice.h"
#include "kernel/images/store.h"

namespace bpftrim {

KernelListing list_kernels(const Machine* served_for, const Frontend& frontend) {
  std::vector<std::string> problems;
  const std::vector<ServedKernel> served =
      served_for == nullptr ? std::vector<ServedKernel>() : served_kernels(*served_for, problems);
  std::ranges::for_each(problems, frontend.warn);
  KernelListing listing{.is_partial = !problems.empty()};
  const auto lists = [&](const std::string& name) {
    return std::ranges::count(listing.kernels, name, &ListedKernel::name) > 0;
  };
  for (const StoredKernel& stored : stored_kernels()) {
    if (lists(stored.source)) continue;
    const auto same = std::ranges::find(served, stored.release, &ServedKernel::release);
    listing.kernels.push_back(
        {stored.source, stored.release, stored.machine, same == served.end() ? "" : same->suite, stored.folder});
  }
  std::set<std::string> seen;
  for (const ServedKernel& kernel : std::views::reverse(served)) {
    const std::string version = parse_kernel(series_of(kernel.release)).sibling_for(*served_for).name;
    const auto is_cached = [&](const ListedKernel& each) {
      return each.name == version && each.release == kernel.release;
    };
    if (!seen.insert(version).second || std::ranges::any_of(listing.kernels, is_cached)) continue;
    // A version that is cached keeps its release, so a newer one goes by its own name.
    listing.kernels.push_back(
        {lists(version) ? kernel.release : version, kernel.release, served_for, kernel.suite, {}});
  }
  std::ranges::stable_sort(listing.kernels, {}, [](const ListedKernel& each) { return leading_numbers(each.release); });
  return listing;
}

KernelListing fetch_kernels(const FetchRequest& request, const Frontend& frontend) {
  const FilePaths objects = request.objects.empty() ? FilePaths() : frontend.bpf_objects(request.objects);
  const Machines machines = objects.empty() ? Machines() : machines_of(read_inputs(objects));
  frontend.check_files(objects, {}, request.project.beside({}));
  KernelListing listing;
  std::vector<std::string> problems;
  for (const auto& [source, is_sibling] : plan_kernels(chosen_kernels(request.project, frontend, machines), machines)) {
    if (source.parts.empty()) continue;
    try {
      const KernelImage image = image_of(source, {}, request.refreshes ? Freshness::Refetched : Freshness::Cached);
      listing.kernels.push_back({source.name, image.release, image.machine, "", {}});
    } catch (const EnvironmentError& error) {
      problems.emplace_back(error.what());
    }
  }
  if (!problems.empty()) throw EnvironmentError(fmt::format("{}", fmt::join(problems, "; ")));
  const std::vector<StoredKernel> stored = stored_kernels();
  for (ListedKernel& kernel : listing.kernels) {
    if (const auto same = std::ranges::find(stored, kernel.release, &StoredKernel::release); same != stored.end())
      kernel.folder = same->folder;
  }
  return listing;
}

}  // namespace bpftrim
