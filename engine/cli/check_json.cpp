#include "cli/check_output.h"
#include "cli/json_parts.h"

namespace bpftrim {
namespace {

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

}  // namespace

std::string to_json(const StatsReport& report) {
  const auto file_json = [&](const StatsReport::File& file) {
    return with_programs({{"input", file.input}, {"slots", file.slots}}, file, report.kernels);
  };
  return document("stats", {{"kernels", array_of(report.kernels, kernel_json)},
                            {"totals", {{"slots", total(report.objects, &StatsReport::File::slots)}}},
                            {"objects", array_of(report.objects, file_json)}});
}

}  // namespace bpftrim
