#pragma once

#include <nlohmann/json.hpp>

#include "driver/check/measure/outcome.h"
#include "driver/report.h"

// What the JSON reports of all commands have in common.

namespace bpftrim {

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

inline std::string document(std::string_view command, const Json& body) {
  Json json{{"format", "bpftrim-report"}, {"version", 1}, {"command", command}, {"engine", BPFTRIM_VERSION}};
  json.update(body);
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

Json timing_json(const BenchResult& result);

inline Json kernel_json(const KernelName& kernel) { return {{"name", kernel.name}, {"release", kernel.release}}; }

inline Json skipped_json(const SkippedFunction& function) {
  return {{"name", function.name}, {"reason", function.reason}};
}

inline Json verdict_json(const LoadResult& verdict) {
  Json json{{"loaded", verdict.loaded},
            {"outcome", name_of(outcome_of(verdict))},
            {"verified_instructions", verdict.verified_instructions},
            {"jit_bytes", verdict.jit_bytes}};
  if (!verdict.loaded) json.update({{"reason", verdict.reason}, {"log", verdict.log}});
  return json;
}

}  // namespace bpftrim
