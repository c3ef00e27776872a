#include "cli/report_json.h"

#include <nlohmann/json.hpp>

namespace bpftrim {
namespace {

using Json = nlohmann::ordered_json;

template <class Item, class Convert>
Json array_of(const std::vector<Item>& items, Convert convert) {
  Json array = Json::array();
  for (const Item& item : items) array.push_back(convert(item));
  return array;
}

template <class File>
int total(const std::vector<File>& files, int File::* figure) {
  int sum = 0;
  for (const File& file : files) sum += file.*figure;
  return sum;
}

template <class File>
Json slot_totals(const std::vector<File>& files) {
  return {{"slots_before", total(files, &File::slots_before)}, {"slots_after", total(files, &File::slots_after)}};
}

std::string document(std::string_view command, const Json& body) {
  Json json{{"format", "bpftrim-report"}, {"version", 1}, {"command", command}, {"engine", BPFTRIM_VERSION}};
  json.update(body);
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

Json kernel_json(const KernelName& kernel) { return {{"name", kernel.name}, {"release", kernel.release}}; }

Json skipped_json(const SkippedFunction& function) { return {{"name", function.name}, {"reason", function.reason}}; }

Json verdict_json(const LoadResult& verdict) {
  Json json{{"loaded", verdict.loaded},
            {"verified_instructions", verdict.verified_instructions},
            {"jit_bytes", verdict.jit_bytes}};
  if (!verdict.loaded) json.update({{"reason", verdict.reason}, {"log", verdict.log}});
  return json;
}

Json program_json(const OptimizeReport::Program& program, const std::vector<KernelName>& kernels) {
  Json json{{"name", program.name},
            {"section", program.section},
            {"status", name_of(program.status)},
            {"slots_before", program.slots_before},
            {"slots_after", program.slots_after},
            {"steps", program.steps},
            {"banned_slots", program.banned_slots},
            {"kernels", Json::array()}};
  if (!program.reason.empty()) json["reason"] = program.reason;
  for (std::size_t i = 0; i < program.after.size(); ++i) {
    json["kernels"].push_back({{"kernel", kernels[i].name},
                               {"before", verdict_json(program.before[i])},
                               {"after", verdict_json(program.after[i])}});
  }
  return json;
}

Json program_json(const StatsReport::Program& program, const std::vector<KernelName>& kernels) {
  Json json{{"name", program.name},    {"section", program.section},
            {"slots", program.slots},  {"stack_bytes", program.stack_bytes},
            {"maps", program.maps},    {"isa", "v" + std::to_string(program.isa)},
            {"kernels", Json::array()}};
  for (std::size_t i = 0; i < program.verdicts.size(); ++i) {
    json["kernels"].emplace_back(Json{{"kernel", kernels[i].name}}).update(verdict_json(program.verdicts[i]));
  }
  return json;
}

template <class File>
Json with_programs(Json json, const File& file, const std::vector<KernelName>& kernels) {
  json["programs"] = array_of(file.programs, [&](const auto& program) { return program_json(program, kernels); });
  json["skipped_functions"] = array_of(file.skipped, skipped_json);
  return json;
}

template <class File>
Json change_json(const File& file) {
  return {{"input", file.input},
          {"output", file.output},
          {"slots_before", file.slots_before},
          {"slots_after", file.slots_after}};
}

}  // namespace

std::string to_json(const OptimizeReport& report) {
  const OptimizeReport::Effort& effort = report.effort;
  return document("optimize", {{"interrupted", report.interrupted},
                               {"kernels", array_of(report.kernels, kernel_json)},
                               {"assumptions", report.assumptions},
                               {"seconds", {{"search", effort.search_seconds}, {"kernels", effort.kernel_seconds}}},
                               {"search",
                                {{"converged", effort.converged},
                                 {"enumerated_candidates", effort.enumerated},
                                 {"chain_candidates", effort.chain_candidates},
                                 {"chain_processor_seconds", effort.chain_seconds},
                                 {"solver_queries", effort.solver_queries},
                                 {"cache_hits", effort.cache_hits}}},
                               {"totals", slot_totals(report.objects)},
                               {"objects", array_of(report.objects, [&](const auto& file) {
                                  return with_programs(change_json(file), file, report.kernels);
                                })}});
}

std::string to_json(const StatsReport& report) {
  const auto file_json = [&](const StatsReport::File& file) {
    return with_programs({{"input", file.input}, {"slots", file.slots}}, file, report.kernels);
  };
  return document("stats", {{"kernels", array_of(report.kernels, kernel_json)},
                            {"totals", {{"slots", total(report.objects, &StatsReport::File::slots)}}},
                            {"objects", array_of(report.objects, file_json)}});
}

std::string to_json(const ReplayReport& report) {
  const auto file_json = [](const ReplayReport::File& file) {
    Json json = change_json(file);
    json.update({{"steps", file.steps}, {"stale_groups", file.stale_groups}});
    return json;
  };
  Json json{{"verdict", name_of(report.verdict)},
            {"assumptions", report.assumptions},
            {"totals", slot_totals(report.objects)},
            {"objects", array_of(report.objects, file_json)}};
  if (!report.reason.empty()) json["reason"] = report.reason;
  return document(report.command, json);
}

}  // namespace bpftrim
