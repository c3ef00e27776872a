#include "driver/watch/generation.h"

#include <algorithm>
#include <atomic>

#include "driver/optimize/optimize.h"
#include "driver/specialize/inputs.h"
#include "elf/file/byte_access.h"
#include "elf/inner_maps.h"
#include "formats/cost_file.h"
#include "include/bpftrim/manifest.h"
#include "kernel/acceptance.h"

namespace bpftrim {
namespace {

/// An element of the samplers' per-CPU array, with the value of each CPU in turn.
ByteView element_of(const std::map<Bytes, Bytes>& array, std::uint32_t index) {
  Bytes key;
  append_value(key, index);
  return array.at(key);
}

/// Constants alone gain next to nothing, since the verifier knows them too.
bool is_of_use(const SpecializedObject& result) {
  return !result.samplers.empty() ||
         std::ranges::any_of(result.report.sites, [](const auto& site) { return !site.passes.empty(); });
}

/// The original is running, and `load_beside` gives the result its type and its maps.
std::optional<std::string> objection_to_load(const LoadedBeside& loaded) {
  return objection_to({.loaded = loaded.program.has_value(), .reason = loaded.refusal}, {.loaded = true},
                      VerifierWork::MayGrow);
}

}  // namespace

Generation::Generation(SpecializedObject result, LoadedBeside loaded)
    : result_(std::move(result)),
      loaded_(std::move(loaded)),
      manifest_(read_manifest(result_.object).value_or(Manifest{})) {
  if (own_maps().contains(BPFTRIM_STATE)) state_ = own_maps().at(BPFTRIM_STATE).share();
}

std::set<std::string> Generation::covered_maps() const {
  std::set<std::string> names;
  for (const Manifest::Map& map : manifest_.maps) {
    if ((map.flags & BPFTRIM_FROZEN) == 0) names.insert(map.name);
  }
  return names;
}

std::map<std::string, bool> Generation::site_guards() const {
  std::map<std::string, bool> guards;
  for (const Manifest::Map& map : manifest_.maps) {
    if (!map.has_site_guard()) continue;
    auto& guard = *reinterpret_cast<bpftrim_site_guard*>(state_.get() + map.site_guard);
    const std::span entries(reinterpret_cast<bpftrim_entry_guard*>(state_.get() + map.entry_guards), map.hashes.size());
    const std::size_t off = std::ranges::count_if(entries, [](bpftrim_entry_guard& entry) {
      return std::atomic_ref(entry.cleared).load() != 0 || entry.armed == 0;
    });
    guards.emplace((map.flags & BPFTRIM_INNER) != 0 ? inner_name(map.name) : map.name,
                   std::atomic_ref(guard.clean).load() == 1 && guard.armed == 1 && 2 * off <= entries.size());
  }
  return guards;
}

int Generation::set_sample_rates(const WatchPolicy& policy, double now) {
  int open = 0;
  for (const Sampler& sampler : result_.samplers) {
    const std::uint32_t sample_rate = policy.sample_rate(sampler.site);
    std::atomic_ref(*reinterpret_cast<std::uint32_t*>(state_.get() + sampler.rate_offset)).store(sample_rate);
    samplers_[sampler.site].is_open = sample_rate != 0;
    open += sample_rate != 0 ? 1 : 0;
  }
  if (!opened_at_) opened_at_ = now;
  return open;
}

std::map<SiteId, SampleWindow> Generation::collect(double now) {
  std::map<SiteId, SampleWindow> windows;
  std::map<Bytes, Bytes> array;
  for (const Sampler& sampler : result_.samplers) {
    SamplerState& state = samplers_[sampler.site];
    if (!state.is_open) continue;
    const LiveMap& samples = own_maps().at(BPFTRIM_SAMPLES);
    if (array.empty()) array = samples.read();
    const std::size_t stride = samples.stride();
    const ByteView headers = element_of(array, sampler.header);
    SampleWindow& window = windows[sampler.site];
    window.map = sampler.map;
    window.seconds = now - opened_at_.value_or(now);
    for (std::size_t cpu = 0; cpu < headers.size() / stride; ++cpu) {
      const auto header = read_at<SampleHeader>(headers, cpu * stride);
      const SampleHeader last = std::exchange(state.headers[cpu], header);
      window.lookups += header.seen - last.seen;
      // Counted back from the header, which was read first, so that no sample is taken twice.
      for (std::uint32_t back = 0; back < std::min(header.taken - last.taken, sampler.ring_size); ++back) {
        const ByteView element = element_of(array, sampler.header + 1 + (header.taken - back) % sampler.ring_size)
                                     .subspan(cpu * stride, stride);
        if (const std::optional<Bytes> key = sampler.key_in(element, last.taken)) ++window.keys[*key];
      }
    }
  }
  opened_at_ = now;
  return windows;
}

Object Generator::optimized(const Object& object, const std::set<std::string>& excluded) const {
  if (optimizer_seconds == 0) return object;
  OptimizeOptions options;
  options.time = std::chrono::duration<double>(optimizer_seconds);
  options.costs = default_cost_profile();
  options.settings.goal = Goal::Latency;
  options.settings.resizable_maps = resized_maps;
  const std::vector inputs{Input::of(program, program, object)};
  // To exclude a program is to exclude its callees, which this one may share.
  if (inputs.front().groups.size() == inputs.front().programs().size()) {
    for (const std::size_t other : inputs.front().programs()) {
      const std::string& name = inputs.front().function(other).name;
      if (excluded.contains(name)) options.exclude.push_back(name);
    }
  }
  OptimizeResult result = optimize(inputs, options, {}, {}, [](const ProgressNote&) { return false; });
  return Object::parse(std::move(result.objects.front()), program);
}

std::optional<Generation> Generator::unspecialized() const {
  LoadedBeside loaded = is_fused ? load(specializer.object()) : LoadedBeside{};
  if (!loaded.program) return std::nullopt;
  return Generation({specializer.object()}, std::move(loaded));
}

std::optional<Generation> Generator::make(const Specialization& specialization, SpecializedObject result,
                                          WatchPolicy& policy) const {
  if (!is_fused && !is_of_use(result)) return std::nullopt;
  LoadedBeside loaded = load(optimized(result.object, specialization.excluded));
  const std::optional<std::string> objection = objection_to_load(loaded);
  if (!objection) return Generation(std::move(result), std::move(loaded));

  const std::string refusal = "the kernel refuses its code: " + *objection;
  FittedSpecialization fitted = fit_specialization(
      specializer, specialization, [&](const Object& object) { return objection_to_load(load(object)); });
  for (const SiteId& site : fitted.specialization.plain_sites) {
    if (!specialization.plain_sites.contains(site)) policy.back_off_site(site, refusal);
  }
  if (!is_fused && !is_of_use(fitted.result)) return std::nullopt;
  loaded = load(fitted.result.object);
  if (objection_to_load(loaded)) return std::nullopt;
  return Generation(std::move(fitted.result), std::move(loaded));
}

}  // namespace bpftrim
