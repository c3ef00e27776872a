#include <algorithm>
#include <bit>

#include "driver/specialize/inputs.h"
#include "elf/file/byte_access.h"
#include "include/bpftrim/manifest.h"
#include "passes/specialize/manifest.h"
#include "workload/comparison.h"

namespace bpftrim {
namespace {

/// Each element takes memory on every CPU.
constexpr std::size_t kMostSamples = 1 << 17;

/// The compiled code with its constants, and with samplers in place of all probes.
Specialization only_sampling(const Specializer& specializer, Specialization specialization,
                             const std::set<std::string>& unsampled) {
  specialization.sampled = specializer.sites_to_sample(specialization);
  for (const MapUse& use : specializer.uses()) {
    for (const AccessSite& site : use.sites) {
      specialization.plain_sites.insert(site.id);
      if (unsampled.contains(use.definition.name)) specialization.sampled.erase(site.id);
    }
  }
  const std::size_t share = kMostSamples / std::max<std::size_t>(specialization.sampled.size(), 1);
  specialization.ring_size = std::bit_floor(std::min(share, kMostProfiledPackets));
  return specialization;
}

void count_samples(const TestRun& run, const std::vector<Sampler>& samplers, std::map<SiteId, KeyCounts>& traffic) {
  for (const MapEntry& entry : run.maps) {
    if (entry.map != BPFTRIM_SAMPLES) continue;
    const auto index = read_at<std::uint32_t>(entry.key, 0);
    const Sampler& sampler = samplers.at(index / (samplers.front().ring_size + 1));
    if (const auto key = sampler.key_in(entry.value); key && index != sampler.header) ++traffic[sampler.site][*key];
  }
}

}  // namespace

std::map<SiteId, KeyCounts> profile_traffic(Specializer& specializer, const Specialization& specialization,
                                            const std::vector<std::size_t>& programs, const Workload& workload,
                                            Kernel& kernel, const std::set<std::string>& unsampled) {
  const SpecializedObject sampling = specializer.specialize(only_sampling(specializer, specialization, unsampled));
  std::map<SiteId, KeyCounts> traffic;
  if (sampling.samplers.empty()) return traffic;
  std::map<std::uint32_t, std::uint32_t> sample_rates;
  for (const Sampler& sampler : sampling.samplers) sample_rates[sampler.gate] = kSampleAll;
  const Object object = armed(sampling.object, sample_rates);
  for (const std::size_t compiled : programs) {
    const std::vector<Function>& functions = object.functions();
    const std::size_t program =
        std::ranges::find(functions, specializer.object().functions()[compiled].name, &Function::name) -
        functions.begin();
    const LoadResult verdict = kernel.load(object, {program}).front();
    if (verdict.loaded && runs_on_packets(verdict.type))
      count_samples(kernel.test_run(object, program, workload.entries, workload.packets), sampling.samplers, traffic);
  }
  return traffic;
}

}  // namespace bpftrim
