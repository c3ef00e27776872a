// A verifier takes frozen `.rodata` for constant, and never looks at the code that its values switch off. With the
// settings in it left unknown it walks both ways of every switch, so one more load covers all that an application can
// turn on. If that load succeeds, nothing is left to ask.
//
// A refusal there proves less. A verifier stops at its first complaint, and if that is about a helper which only newer
// kernels have, or about a loop whose bound is now unknown, it hides any fault that would come later. It also takes
// paths that no value does, since a switch that is read twice may be on and then off. So a refused program is loaded
// again with concrete values. Where those cover all that can ship, they take the place of the unknown load. Elsewhere
// that load is repeated with as much known as can be enumerated.

#include <algorithm>
#include <utility>

#include "driver/check/measure/measurement.h"
#include "driver/check/measure/outcome.h"
#include "driver/check/measure/switches.h"
#include "support/scanner.h"

namespace bpftrim {
namespace {

class SwitchLoader {
 public:
  SwitchLoader(Kernel& kernel, const Input& input, std::vector<std::size_t> programs,
               const std::vector<NamedSetup>& setups)
      : kernel_(kernel),
        input_(input),
        setups_(setups),
        settings_(list_settings(input.object)),
        programs_(std::move(programs)),
        loads_(programs_.size()) {}

  /// `verdicts` are those of the ordinary loads under that setup.
  void load_under(const NamedSetup& named, const std::vector<Load>& verdicts, SwitchLoads extent) {
    const std::vector<std::size_t> ready = due(named.setup, verdicts);
    std::map<std::size_t, Load> refused;
    for (auto& [at, result] : load(ready, named.setup.with_nothing_known())) {
      Load unknown = record(named, std::string(kUnknownValues), std::move(result));
      // What loads with nothing known needs no turn under other numbers.
      const LoadSetup numbers = unknown.result.loaded ? LoadSetup{} : switches_.at(at).numbers_of(named.setup);
      done_.emplace(at, verdicts[at].result.type, numbers.globals);
      if (unknown.result.loaded) {
        loads_[at].push_back(std::move(unknown));
      } else if (extent == SwitchLoads::All) {
        refused.emplace(at, std::move(unknown));
      }
    }
    std::map<std::size_t, std::vector<Load>> tried = try_values(named, refused);
    for (auto& [at, unknown] : refused) {
      if (!switches_.at(at).can_enumerate(named.setup)) {
        narrow(at, named.setup, unknown);
        loads_[at].push_back(std::move(unknown));
      }
      std::ranges::move(tried[at], std::back_inserter(loads_[at]));
    }
  }

  std::vector<std::vector<Load>> take_loads() { return std::move(loads_); }

 private:
  using Values = decltype(LoadSetup::globals);

  /// The positions of the programs that load, read a setting, and have not had their turn as that type and with those
  /// numbers.
  std::vector<std::size_t> due(const LoadSetup& setup, const std::vector<Load>& verdicts) {
    std::vector<std::size_t> ready;
    for (std::size_t at = 0; at < verdicts.size() && !settings_.empty(); ++at) {
      const LoadResult& verdict = verdicts[at].result;
      if (!verdict.loaded) continue;
      const Switches& switches = switches_.try_emplace(at, guards_, settings_, programs_[at]).first->second;
      if (!switches.empty() && !done_.contains({at, verdict.type, Values()}) &&
          !done_.contains({at, verdict.type, switches.numbers_of(setup).globals}))
        ready.push_back(at);
    }
    return ready;
  }

  /// The trials that change the fewest values come first. One that only adds to a refused one says nothing new.
  std::map<std::size_t, std::vector<Load>> try_values(const NamedSetup& named,
                                                      const std::map<std::size_t, Load>& refused) {
    std::map<std::pair<std::ptrdiff_t, std::string>, std::pair<LoadSetup, std::vector<std::size_t>>> readers;
    for (const auto& [at, unknown] : refused) {
      for (SwitchValues& trial : switches_.at(at).trials(named.setup)) {
        auto& [setup, positions] = readers[{std::ranges::count(trial.name, ','), trial.name}];
        setup = std::move(trial.setup);
        positions.push_back(at);
      }
    }
    std::map<std::size_t, std::vector<Load>> tried;
    for (const auto& [key, trial] : readers) {
      for (auto& [at, result] : load(trial.second, trial.first)) {
        Load next = record(named, key.second, std::move(result));
        next.is_configured = is_configured(switches_.at(at), trial.first);
        const auto explains = [&](const Load& earlier) {
          return includes_values(next.rodata, earlier.rodata) && same_complaint(earlier.result, next.result);
        };
        if (std::ranges::none_of(tried[at], explains)) tried[at].push_back(std::move(next));
      }
    }
    return tried;
  }

  [[nodiscard]] bool is_configured(const Switches& switches, const LoadSetup& setup) const {
    return std::ranges::any_of(setups_, [&](const NamedSetup& named) {
      return named.setup.types == setup.types && switches.values_under(named.setup) == switches.values_under(setup);
    });
  }

  /// Replaces the verdict by the most telling one of the loads that know more. If the verifier gave up with nothing
  /// known, it is not made to do so again and again.
  void narrow(std::size_t at, const LoadSetup& setup, Load& unknown) {
    const bool gave_up = hits_limit(unknown.result);
    bool has_refusal = false;
    std::vector<SlotRange> walked;
    for (const LoadSetup& narrower : switches_.at(at).narrower_unknowns(setup)) {
      LoadResult result = std::move(load({at}, narrower).at(at));
      std::ranges::move(std::exchange(result.walked, {}), std::back_inserter(walked));
      if (result.loaded && has_refusal) continue;
      has_refusal = !result.loaded;
      unknown.result = std::move(result);
      if (has_refusal && (gave_up || !is_inconclusive(unknown))) break;
    }
    unknown.result.walked = std::move(walked);
  }

  [[nodiscard]] Load record(const NamedSetup& named, std::string rodata, LoadResult result) const {
    return {.kernel = kernel_.name(),
            .configuration = named.name,
            .rodata = std::move(rodata),
            .result = std::move(result)};
  }

  std::map<std::size_t, LoadResult> load(const std::vector<std::size_t>& positions, const LoadSetup& setup) {
    std::map<std::size_t, LoadResult> verdicts;
    if (positions.empty()) return verdicts;
    std::vector<std::size_t> programs;
    programs.reserve(positions.size());
    for (const std::size_t at : positions) programs.push_back(programs_[at]);
    std::vector<LoadResult> results = kernel_.note_walks(input_.object, programs, setup);
    for (std::size_t i = 0; i < positions.size(); ++i) verdicts.emplace(positions[i], std::move(results.at(i)));
    return verdicts;
  }

  Kernel& kernel_;
  const Input& input_;
  const std::vector<NamedSetup>& setups_;
  ObjectGuards guards_{input_.object};
  std::vector<Global> settings_;
  std::vector<std::size_t> programs_;
  /// These go by the position in the list of programs.
  std::map<std::size_t, Switches> switches_;
  std::set<std::tuple<std::size_t, std::string, Values>> done_;
  std::vector<std::vector<Load>> loads_;
};

}  // namespace

std::vector<std::vector<Load>> load_behind_switches(Kernel& kernel, const Input& input,
                                                    const std::vector<std::size_t>& programs,
                                                    const std::vector<NamedSetup>& setups,
                                                    const std::vector<std::vector<Load>>& verdicts,
                                                    SwitchLoads extent) {
  // An object that a loader cannot read has no program that loads.
  const auto has_load = [](const std::vector<Load>& row) {
    return std::ranges::any_of(row, [](const Load& load) { return load.result.loaded; });
  };
  if (extent == SwitchLoads::None || std::ranges::none_of(verdicts, has_load))
    return std::vector<std::vector<Load>>(programs.size());
  SwitchLoader loader(kernel, input, programs, setups);
  for (std::size_t setup = 0; setup < setups.size(); ++setup) loader.load_under(setups[setup], verdicts[setup], extent);
  return loader.take_loads();
}

bool is_inconclusive(const Load& load) {
  const LoadResult& verdict = load.result;
  if (outcome_of(verdict) != LoadOutcome::Refused || lacks_feature(verdict) || hits_limit(verdict)) return true;
  return load.rodata == kUnknownValues && needs_constant(verdict);
}

bool includes_values(const std::string& whole, const std::string& part) {
  const std::vector<std::string_view> all = split(whole, ',');
  return std::ranges::all_of(split(part, ','), [&](std::string_view one) { return std::ranges::count(all, one) > 0; });
}

}  // namespace bpftrim
