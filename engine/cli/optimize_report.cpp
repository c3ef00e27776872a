#include "cli/report_parts.h"

namespace bpftrim {
namespace {

using std::to_string;

std::string skipped_notes(const std::string& file, const std::vector<SkippedFunction>& skipped) {
  std::string notes;
  for (const SkippedFunction& function : skipped)
    notes += note(file, function.name, "copied unchanged: " + function.reason);
  return notes;
}

std::string coverage_sentences(const OptimizeReport& report) {
  const auto [functions, visited] = report.effort.coverage;
  std::string text;
  if (report.shard.count > 1)
    text += fmt::format(" Shard {} of {} has {} of the functions.", report.shard.index, report.shard.count, functions);
  if (visited < functions) text += fmt::format(" The time sufficed to visit {} of {} functions.", visited, functions);
  return text;
}

std::string first_few(const Row& items) {
  constexpr std::size_t kShown = 5;
  if (items.size() <= kShown + 1) return fmt::format("{}", fmt::join(items, ", "));
  return fmt::format("{} and {} more", fmt::join(items.begin(), items.begin() + kShown, ", "), items.size() - kShown);
}

/// The columns have the verdicts under the default setup. This has one line for each other.
std::string setup_notes(const OptimizeReport::File& file, const std::vector<KernelName>& kernels) {
  std::string notes;
  for (std::size_t setup = 1; setup < file.setups.size(); ++setup) {
    Row verdicts;
    for (std::size_t kernel = 0; kernel < kernels.size(); ++kernel) {
      Row refused;
      std::size_t loaded = 0;
      for (const OptimizeReport::Program& program : file.programs) {
        if (program.setups.empty() || program.setups[setup].before[kernel].is_unanswered) continue;
        if (program.setups[setup].after[kernel].loaded) {
          ++loaded;
        } else {
          refused.push_back(program.name);
        }
      }
      if (loaded + refused.size() == 0) continue;
      verdicts.push_back(fmt::format("{} loads {} of {}", kernels[kernel].name, loaded, loaded + refused.size()));
      if (!refused.empty()) verdicts.back() += fmt::format(" (refused as compiled too: {})", first_few(refused));
    }
    if (verdicts.empty()) continue;
    notes += note(file.input, "under " + file.setups[setup].name, fmt::format("{}", fmt::join(verdicts, "; ")));
  }
  return notes;
}

std::string unwalked_notes(const OptimizeReport::File& file) {
  if (file.setups.empty()) return "";
  if (!file.unwalked) return note(file.input, "dead code", "the deadline came before changes in it were looked for");
  std::string notes;
  for (const UnwalkedCode& code : *file.unwalked) {
    Row places;
    for (const SourceLine& line : code.lines) places.push_back(fmt::format("{}:{}", line.file, line.line));
    notes += note(file.input, code.function,
                  fmt::format("no verifier walked {} changed instruction{}, dead as loaded{}{}", code.instructions,
                              code.instructions == 1 ? "" : "s", places.empty() ? "" : ": ", first_few(places)));
  }
  return notes;
}

std::string latency_notes(const OptimizeReport::File& file) {
  std::string notes;
  for (const BenchResult& time : file.latency) {
    if (!time.before || !time.after) continue;
    const std::string subject = time.program + (time.workload.empty() ? "" : " under the workload " + time.workload);
    notes += note(file.input, subject,
                  fmt::format("{:.1f} -> {:.1f} ns, {}{}", *time.before, *time.after, verdict_of(time),
                              time.difference ? "" : ": " + time.obstacle));
    if (const std::string calls = change_in_calls(time); !calls.empty())
      notes += note(file.input, subject, calls + " helper calls per run");
    if (time.disagreement)
      notes += note(file.input, subject, "the two versions gave other results: " + *time.disagreement);
  }
  return notes;
}

std::string opt_in_notes(const OptimizeReport::File& file) {
  std::string notes;
  for (const OptInGain& gain : file.opt_ins) {
    int calls = 0;
    for (const OptInGain::Function& function : gain.functions) calls += function.calls;
    const OptInGain::Function& best = gain.functions.front();
    notes += note(
        file.input, "--allow " + gain.name,
        fmt::format("would replace {}{} more call{}, and save most in {}: an estimated {:.0f} ns a run",
                    gain.is_complete ? "" : "at least ", calls, calls == 1 ? "" : "s", best.name, best.nanoseconds));
  }
  return notes;
}

std::string unchecked_note(const OptimizeReport::File& file, const OptimizeReport::Program& program) {
  if (program.unsafe) {
    return note(file.input, program.name, "left as compiled, since it is unsafe: " + unsafe_in_words(*program.unsafe)) +
           input_lines(program.unsafe->run.input);
  }
  const char* opening = program.is_late ? "not optimized, since " : "left as compiled, since no kernel loads it: ";
  return note(file.input, program.name, opening + program.reason);
}

std::string held_back_notes(const OptimizeReport::File& file, const OptimizeReport::Program& program) {
  std::string notes;
  for (const auto& [other, status, functions] : program.held_back) {
    notes += note(file.input, program.name,
                  fmt::format("held back, since it shares {} with {}, which {}", first_few(functions), other,
                              status == Status::Excluded ? "is excluded" : "no kernel loads"));
  }
  return notes;
}

std::string dearest_lines_table(const OptimizeReport& report) {
  constexpr std::size_t kLines = 10;
  constexpr std::size_t kCauses = 3;
  constexpr std::size_t kTextWidth = 60;
  std::vector<Gain> gains;
  for (const OptimizeReport::File& file : report.objects)
    gains.insert(gains.end(), file.gains.begin(), file.gains.end());
  Table table({">saved", "line", "mostly by", "source"});
  for (const auto& [source, slots, all_causes] : dearest_lines(gains, kLines)) {
    Row causes;
    for (const auto& [cause, share] : all_causes) {
      if (causes.size() < kCauses) causes.push_back(fmt::format("{} {}", printable(cause), share));
    }
    table.add({to_string(slots),
               printable(fmt::format("{}:{}", std::filesystem::path(source.file).filename().string(), source.line)),
               fmt::format("{}", fmt::join(causes, ", ")), printable(source.text.substr(0, kTextWidth))});
  }
  return table.has_only_headings() ? "" : table.text();
}

std::string kernel_sentence(const OptimizeReport& report) {
  if (report.kernels.empty()) return "No kernel has checked the result.";
  Row releases;
  for (const KernelName& kernel : report.kernels) releases.push_back(printable(kernel.release));
  if (report.deadline_reached) {
    return fmt::format("The deadline came, and only what Linux {} had accepted by then is changed.",
                       fmt::join(releases, ", "));
  }
  return fmt::format("Checked on Linux {}.", fmt::join(releases, ", "));
}

/// Under the goal of the verifier, one line for each kernel. It sums the programs whose original loads.
std::string work_sentences(const OptimizeReport& report) {
  std::string text;
  for (std::size_t i = 0; report.goal == Goal::Verifier && i < report.kernels.size(); ++i) {
    std::int64_t before = 0;
    std::int64_t after = 0;
    for (const OptimizeReport::File& file : report.objects) {
      for (const OptimizeReport::Program& program : file.programs) {
        if (i >= program.after.size() || !program.before[i].loaded) continue;
        before += program.before[i].verified_instructions;
        after += program.after[i].verified_instructions;
      }
    }
    if (before == 0) continue;
    text += fmt::format("{} -> {} verified instructions on {} ({}).\n", before, after, report.kernels[i].name,
                        percent_change(before, after));
  }
  return text;
}

Json verdicts_json(const Verdicts& before, const Verdicts& after, const std::vector<KernelName>& kernels) {
  Json json = Json::array();
  for (std::size_t i = 0; i < after.size(); ++i) {
    if (before[i].is_unanswered) continue;
    json.push_back(
        {{"kernel", kernels[i].name}, {"before", verdict_json(before[i])}, {"after", verdict_json(after[i])}});
  }
  return json;
}

Json line_gain_json(const Gain& gain) {
  Json json =
      gain.source.line == 0 ? Json{{"file", nullptr}, {"line", nullptr}, {"text", nullptr}} : source_json(gain.source);
  json.update({{"cause", text_or_null(gain.cause)}, {"slots", gain.slots}, {"places", gain.places}});
  return json;
}

Json held_back_json(const OptimizeReport::HeldBack& held) {
  return {{"program", held.program}, {"status", name_of(held.status)}, {"functions", held.functions}};
}

Json program_json(const OptimizeReport::Program& program, const std::vector<NamedSetup>& setups,
                  const std::vector<KernelName>& kernels) {
  Json json{{"name", program.name},
            {"section", program.section},
            {"status", name_of(program.status)},
            {"slots_before", program.slots_before},
            {"slots_after", program.slots_after},
            {"steps", program.steps},
            {"banned_slots", program.banned_slots},
            {"held_back", array_of(program.held_back, held_back_json)},
            {"kernels", verdicts_json(program.before, program.after, kernels)},
            {"configurations", Json::array()},
            {"gains", array_of(program.gains, line_gain_json)}};
  if (!program.repairs.empty()) json["repairs"] = array_of(program.repairs, repair_json);
  if (program.unsafe) json["unsafe"] = unsafe_json(*program.unsafe);
  if (!program.reason.empty()) json["reason"] = program.reason;
  for (std::size_t i = 0; i < program.setups.size(); ++i) {
    json["configurations"].push_back(
        {{"name", setups[i].name},
         {"unknown_rodata", setups[i].setup.unknown_rodata},
         {"kernels", verdicts_json(program.setups[i].before, program.setups[i].after, kernels)}});
  }
  return json;
}

Json milestone_json(const OptimizeReport::Milestone& milestone) {
  return {{"seconds", milestone.seconds}, {"slots", milestone.slots}};
}

Json unwalked_json(const UnwalkedCode& code) {
  return {
      {"function", code.function}, {"instructions", code.instructions}, {"lines", array_of(code.lines, source_json)}};
}

Json opt_in_json(const OptInGain& gain) {
  const auto function_json = [](const OptInGain::Function& each) {
    return Json{{"name", each.name}, {"calls", each.calls}, {"nanoseconds", each.nanoseconds}};
  };
  return {{"name", gain.name}, {"complete", gain.is_complete}, {"functions", array_of(gain.functions, function_json)}};
}

Json with_programs(Json json, const OptimizeReport::File& file, const std::vector<KernelName>& kernels) {
  json["programs"] =
      array_of(file.programs, [&](const auto& program) { return program_json(program, file.setups, kernels); });
  json["gains"] = array_of(file.gains, line_gain_json);
  json["latency"] = array_of(file.latency, timing_json);
  json["opt_ins"] = array_of(file.opt_ins, opt_in_json);
  json["skipped_functions"] = array_of(file.skipped, skipped_json);
  json["unwalked"] = file.unwalked ? array_of(*file.unwalked, unwalked_json) : Json();
  return json;
}

}  // namespace

std::string to_table(const OptimizeReport& report) {
  Row headings{"object", "program", ">slots", ">after", ">change", ">steps"};
  for (const KernelName& kernel : report.kernels) headings.push_back(">verified on " + kernel.name);
  headings.emplace_back("status");
  Table table(headings);
  std::string notes;
  int before = 0;
  int after = 0;
  for (const OptimizeReport::File& file : report.objects) {
    before += file.slots_before;
    after += file.slots_after;
    for (const OptimizeReport::Program& program : file.programs) {
      Row row{&program == file.programs.data() ? file.input : "",
              program.name,
              to_string(program.slots_before),
              to_string(program.slots_after),
              percent_change(program.slots_before, program.slots_after),
              to_string(program.steps)};
      for (std::size_t i = 0; i < report.kernels.size(); ++i) {
        row.push_back(i < program.after.size() && !program.before[i].is_unanswered
                          ? fmt::format("{} -> {}", verified(program.before[i]), verified(program.after[i]))
                          : "");
      }
      row.emplace_back(name_of(program.status));
      table.add(row);
      if (program.status == Status::Unchecked) notes += unchecked_note(file, program);
      if (!program.repairs.empty())
        notes += note(file.input, program.name, "repaired: " + repairs_in_words(program.repairs));
      notes += held_back_notes(file, program);
      if (program.banned_slots > 0)
        notes += note(
            file.input, program.name,
            fmt::format("{} of its slots are left alone, since a kernel refused a step there", program.banned_slots));
    }
    notes += latency_notes(file) + opt_in_notes(file) + setup_notes(file, report.kernels) + unwalked_notes(file) +
             skipped_notes(file.input, file.skipped);
  }
  if (const std::string lines = dearest_lines_table(report); !lines.empty())
    notes = lines + (notes.empty() ? "" : "\n") + notes;
  const std::string result = before == after ? fmt::format("{} slots, unchanged.", before)
                                             : fmt::format("{} -> {} slots ({}), every step proved.", before, after,
                                                           percent_change(before, after));
  const char* ending = report.effort.converged ? "converged" : "ended";
  return paragraphs(table, notes,
                    fmt::format("{} {}\n{}The search {} after {:.1f} s.{}\n", result, kernel_sentence(report),
                                work_sentences(report), report.interrupted ? "was interrupted" : ending,
                                report.effort.search_seconds, coverage_sentences(report)));
}

Json optimize_fields(const OptimizeReport& report) {
  const OptimizeReport::Effort& effort = report.effort;
  const char* other_goal = report.goal == Goal::Latency ? "latency" : "verifier";
  return {{"goal", report.goal == Goal::Size ? "size" : other_goal},
          {"interrupted", report.interrupted},
          {"deadline_reached", report.deadline_reached},
          {"shard", {{"index", report.shard.index}, {"count", report.shard.count}}},
          {"warnings", report.warnings},
          {"kernels", array_of(report.kernels, kernel_json)},
          {"assumptions", report.assumptions},
          {"seconds", {{"search", effort.search_seconds}, {"kernels", effort.kernel_seconds}}},
          {"search",
           {{"converged", effort.converged},
            {"functions", effort.coverage.functions},
            {"functions_visited", effort.coverage.visited},
            {"enumerated_candidates", effort.enumerated},
            {"chain_candidates", effort.chain_candidates},
            {"chain_processor_seconds", effort.chain_seconds},
            {"solver_queries", effort.solver_queries},
            {"cache_hits", effort.cache_hits},
            {"course", array_of(effort.course, milestone_json)}}},
          {"totals", slot_totals(report.objects)},
          {"objects", array_of(report.objects, [&](const auto& file) {
             return with_programs(change_json(file), file, report.kernels);
           })}};
}

std::string to_json(const OptimizeReport& report) { return document("optimize", optimize_fields(report)); }

}  // namespace bpftrim
