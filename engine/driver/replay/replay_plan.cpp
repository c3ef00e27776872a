#include <fmt/format.h>

#include <algorithm>

#include "driver/replay/derivation.h"
#include "elf/file/foreign.h"
#include "formats/seccomp/policies.h"
#include "support/error.h"
#include "support/files.h"

namespace bpftrim {
namespace {

namespace fs = std::filesystem;

class ReplayPlanner {
 public:
  ReplayPlanner(const std::vector<fs::path>& paths, fs::path out, const RewriteFile& file)
      : out_(std::move(out)), file_(file), has_several_(paths.size() > 1) {
    for (const FusionRecord& record : file.fusions) records_.push_back({.fusion = &record});
    for (const SpecializationRecord& record : file.specializations) records_.push_back({.specialization = &record});
    std::vector<fs::path> objects;
    for (const fs::path& path : without_foreign(paths, plan_.warnings))
      (file.has_filters() && is_policy_file(path) ? filters_ : objects).push_back(path);
    plan_.objects = read_inputs(objects);
    for (const Input& object : plan_.objects) given_.push_back({object.path.string(), source_digest(object)});
    for (const SeccompPolicy& policy : read_policies(filters_)) given_.push_back({policy.name, policy.digest});
    drop_unmeant_namesakes();
  }

  ReplayPlan plan() && {
    std::error_code ignored;
    const bool may_be_file = out_.has_filename() && !fs::is_directory(out_, ignored);
    if (const auto only = may_be_file ? derivation_for_file() : std::nullopt)
      return {.derivations = {*only}, .warnings = plan_.warnings};
    const bool is_folder = !may_be_file || has_several_;
    plan_.outputs = output_paths(plan_.objects, is_folder && !out_.empty() ? out_ / "" : out_);
    if (is_folder) add_derivations();
    for (const fs::path& filter : filters_) {
      if (!is_source(filter))
        throw InputError(fmt::format("{}: {} has no fusion of these filters", filter.string(), file_.name));
    }
    for (std::size_t i = plan_.objects.size(); i-- > 0;) {
      const auto rival = std::ranges::find(plan_.derivations, plan_.outputs[i], &Derivation::output);
      const bool is_replaced = rival != plan_.derivations.end();
      if (!is_source(plan_.objects[i].path) && is_replaced) {
        throw InputError(fmt::format("{}: cannot be both a {} and the result of {}", plan_.outputs[i].string(),
                                     rival->kind(), plan_.objects[i].path.string()));
      }
      if (is_replaced || (is_source(plan_.objects[i].path) && !has_steps(plan_.objects[i]))) {
        plan_.objects.erase(plan_.objects.begin() + static_cast<std::ptrdiff_t>(i));
        plan_.outputs.erase(plan_.outputs.begin() + static_cast<std::ptrdiff_t>(i));
      }
    }
    return std::move(plan_);
  }

 private:
  struct Match {
    Derivation task;
    std::vector<std::string> missing;
  };

  /// Each input is the given file whose path ends most like the recorded one. With `by_code`, one that has another name
  /// will do if its code is the same.
  [[nodiscard]] Match match(const Derivation& record, const fs::path& output, bool by_code) const {
    Match found{record};
    found.task.output = output;
    const std::vector<RecordedSource> sources = record.sources();
    const auto likeness = [](const RecordedSource& source, const RecordedSource& given) {
      return std::pair(shared_ending(source.path, fs::absolute(given.path).lexically_normal()),
                       source.digest == given.digest);
    };
    for (const RecordedSource& source : sources) {
      const RecordedSource& best =
          *std::ranges::max_element(given_, {}, [&](const auto& each) { return likeness(source, each); });
      const auto [names, is_same] = likeness(source, best);
      const bool is_another = std::ranges::any_of(sources, [&](const RecordedSource& other) {
        return other.path != source.path && likeness(other, best) >= likeness(source, best);
      });
      if (!is_another && (names > 0 || (by_code && is_same))) {
        found.task.inputs.emplace_back(best.path);
      } else {
        found.missing.push_back(source.path);
      }
    }
    return found;
  }

  /// Results in different folders may share a name. The one that is meant is that whose inputs are most like the given
  /// ones, and among equals the one that was written to the same place.
  void drop_unmeant_namesakes() {
    const auto fit = [&](const Derivation& record) {
      const auto is_given = [&](const RecordedSource& source) {
        return std::ranges::count(given_, source.digest, &RecordedSource::digest) > 0;
      };
      const auto is_here = [&](const RecordedSource& source) {
        return std::ranges::any_of(given_, [&](const RecordedSource& given) {
          return fs::absolute(given.path).lexically_normal() == fs::absolute(source.path).lexically_normal();
        });
      };
      const std::vector<RecordedSource> sources = record.sources();
      const std::string& path = record.fusion != nullptr ? record.fusion->path : record.specialization->path;
      return std::tuple(std::ranges::all_of(sources, is_given), std::ranges::all_of(sources, is_here),
                        file_.leads_to(path, out_) || file_.leads_to(path, out_ / record.name()),
                        std::ranges::count_if(sources, is_given));
    };
    std::vector<Derivation> meant;
    for (const Derivation& record : records_) {
      const auto namesake = std::ranges::find(meant, record.name(), &Derivation::name);
      if (namesake == meant.end()) {
        meant.push_back(record);
      } else if (fit(record) > fit(*namesake)) {
        *namesake = record;
      }
    }
    records_ = std::move(meant);
  }

  [[nodiscard]] std::string lack_of(const Match& found) const {
    return fmt::format("{}: the {} {} {} {}", file_.name, found.task.kind(), found.task.name(),
                       found.task.fusion != nullptr ? "also needs" : "is made of", fmt::join(found.missing, ", "));
  }

  [[nodiscard]] bool has_steps(const Input& object) const {
    return std::ranges::any_of(file_.groups, [&](const GroupRecord& group) { return group.is_for(object.name); });
  }

  [[nodiscard]] bool is_source(const fs::path& path) const {
    return std::ranges::any_of(plan_.derivations,
                               [&](const auto& task) { return std::ranges::count(task.inputs, path) > 0; });
  }

  /// The record of the output's name. Under another name, the one that is all that the file has for these inputs.
  [[nodiscard]] std::optional<Derivation> derivation_for_file() const {
    const bool is_optimized = std::ranges::any_of(plan_.objects, [&](const Input& each) { return has_steps(each); });
    std::vector<Match> others;
    for (const Derivation& record : records_) {
      Match found = match(record, out_, true);
      if (record.name() == out_.filename() && found.missing.empty()) return found.task;
      if (record.name() == out_.filename()) throw InputError(lack_of(found));
      const bool takes_all = std::ranges::all_of(given_, [&](const RecordedSource& each) {
        return std::ranges::count(found.task.inputs, fs::path(each.path)) > 0;
      });
      const bool is_file =
          given_.size() == 1 || (out_.has_extension() && out_.extension() == fs::path(record.name()).extension());
      if (takes_all && is_file && (!is_optimized || given_.size() > 1)) others.push_back(std::move(found));
    }
    const auto complete = std::ranges::count_if(others, [](const Match& each) { return each.missing.empty(); });
    if (complete > 1) {
      throw InputError(fmt::format(
          "{}: has several results of these inputs; name the output as one of them, or a folder", file_.name));
    }
    for (const Match& found : others) {
      if (found.missing.empty()) return found.task;
    }
    if (!others.empty() && !is_optimized) throw InputError(lack_of(others.front()));
    return std::nullopt;
  }

  void add_derivations() {
    for (const Derivation& record : records_) {
      Match found = match(record, out_ / record.name(), false);
      if (found.missing.empty()) {
        plan_.derivations.push_back(std::move(found.task));
      } else if (!found.task.inputs.empty()) {
        plan_.warnings.push_back(lack_of(found) + ", and is left out");
      }
    }
  }

  fs::path out_;
  const RewriteFile& file_;
  /// Inputs, with those that are skipped.
  bool has_several_;
  /// Still without inputs and outputs.
  std::vector<Derivation> records_;
  std::vector<fs::path> filters_;
  std::vector<RecordedSource> given_;
  ReplayPlan plan_;
};

}  // namespace

ReplayPlan plan_replay(const std::vector<fs::path>& paths, const fs::path& out, const RewriteFile& file) {
  return ReplayPlanner(paths, out, file).plan();
}

}  // namespace bpftrim
