#include "driver/watch/generation.h"

#include <atomic>

#include "elf/file/byte_access.h"
#include "include/bpftrim/manifest.h"

namespace bpftrim {
namespace {

/// The per-CPU array of the samplers, at one moment.
class SampleArray {
 public:
  explicit SampleArray(const LiveMap& map) : elements_(map.read()), stride_(map.stride()) {}

  [[nodiscard]] std::size_t cpus() const { return elements_.begin()->second.size() / stride_; }
  [[nodiscard]] ByteView element(std::uint32_t index, std::size_t cpu) const {
    Bytes key;
    append_value(key, index);
    return ByteView(elements_.at(key)).subspan(cpu * stride_, stride_);
  }

 private:
  std::map<Bytes, Bytes> elements_;
  std::size_t stride_;
};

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
    if ((map.flags & BPFTRIM_LISTED_ONLY) == 0) continue;
    auto& guard = *reinterpret_cast<bpftrim_site_guard*>(state_.get() + map.site_guard);
    guards.emplace(map.name, std::atomic_ref(guard.clean).load() == 1 && guard.armed == 1);
  }
  return guards;
}

int Generation::set_gates(const WatchPolicy& policy, double now) {
  int open = 0;
  for (const Sampler& sampler : result_.samplers) {
    const std::uint32_t gate = policy.gate(sampler.site);
    std::atomic_ref(*reinterpret_cast<std::uint32_t*>(state_.get() + sampler.gate)).store(gate);
    samplers_[sampler.site].is_open = gate != 0;
    open += gate != 0 ? 1 : 0;
  }
  if (!opened_at_) opened_at_ = now;
  return open;
}

std::map<SiteId, SampleWindow> Generation::collect(double now) {
  std::map<SiteId, SampleWindow> windows;
  std::optional<SampleArray> array;
  for (const Sampler& sampler : result_.samplers) {
    SamplerState& state = samplers_[sampler.site];
    if (!state.is_open) continue;
    if (!array) array.emplace(own_maps().at(BPFTRIM_SAMPLES));
    SampleWindow& window = windows[sampler.site];
    window.map = sampler.map;
    window.seconds = now - opened_at_.value_or(now);
    for (std::size_t cpu = 0; cpu < array->cpus(); ++cpu) {
      const auto header = read_at<SampleHeader>(array->element(sampler.header, cpu), 0);
      const SampleHeader last = std::exchange(state.headers[cpu], header);
      window.lookups += header.seen - last.seen;
      // Counted back from the header, which was read first, so that no sample is taken twice.
      for (std::uint32_t back = 0; back < std::min(header.taken - last.taken, sampler.ring_size); ++back) {
        const ByteView element = array->element(sampler.header + 1 + (header.taken - back) % sampler.ring_size, cpu);
        if (const std::optional<Bytes> key = sampler.key_in(element, last.taken)) ++window.keys[*key];
      }
    }
  }
  opened_at_ = now;
  return windows;
}

}  // namespace bpftrim
