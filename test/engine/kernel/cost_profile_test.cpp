#include <gmock/gmock.h>

#include "formats/cost_file.h"
#include "kernel/host.h"
#include "support/error.h"
#include "workload/cost_measurement.h"

namespace bpftrim {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;
using testing::ThrowsMessage;

CostProfile numbered_profile() {
  CostProfile profile{.machine = "abacus"};
  for (std::size_t i = 0; i < profile.picoseconds.size(); ++i) profile.picoseconds.at(i) = 100 + static_cast<int>(i);
  return profile;
}

std::string edited(const std::string& from, const std::string& to) {
  std::string json = to_json(numbered_profile());
  return json.replace(json.find(from), from.size(), to);
}

TEST(CostFile, RoundTrips) {
  const CostProfile read = parse_cost_profile(to_json(numbered_profile()), "costs.json");
  EXPECT_EQ(read.machine, "abacus");
  EXPECT_EQ(read.picoseconds, numbered_profile().picoseconds);
}

TEST(CostFile, NamesTheFileAndTheCause) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "not valid JSON"},
      {"{\n\"format\": }", "line 2"},
      {"[1]", "not a cost profile"},
      {edited("bpftrim-costs", "other"), "not a cost profile"},
      {edited("\"version\": 1", "\"version\": 2"), "not version 1"},
      {edited("\"abacus\"", "7"), "\"machine\" is not a string"},
      {edited("picoseconds", "times"), "no \"picoseconds\""},
      {edited("\"move\": 100,", ""), "no time for \"move\""},
      {edited("\"divide\"", "\"division\""), "\"division\" is not a class"},
      {edited("105", "-105"), "\"divide\" is not a number"},
      {edited("105", "\"fast\""), "\"divide\" is not a number"},
      {edited("105", "1e30"), "\"divide\" is not a number"},
      {edited("105", "1e999"), "not valid JSON"},
  };
  for (const auto& item : cases) {
    EXPECT_THAT([&] { return parse_cost_profile(item.first, "costs.json"); },
                ThrowsMessage<InputError>(AllOf(StartsWith("costs.json: "), HasSubstr(item.second))));
  }
}

TEST(CostFile, AProfileWithoutHelpersScalesTheBuiltInPricesByItsCall) {
  CostProfile slow = default_cost_profile();
  slow.picoseconds.at(static_cast<std::size_t>(CostClass::Call)) *= 2;
  std::string json = to_json(slow);
  json.replace(json.rfind(',', json.find("packet_read")), std::string::npos, R"(, "map_update": 5}})");
  const CostProfile read = parse_cost_profile(json, "costs.json");
  for (const CostClass kind : {CostClass::PacketRead, CostClass::KernelRead, CostClass::MapDispatch})
    EXPECT_EQ(read.of(kind), 2 * slow.of(kind));
  EXPECT_EQ(read.of(CostClass::MapUpdate), 5);
  EXPECT_EQ(read.of(CostClass::Divide), slow.of(CostClass::Divide));
}

TEST(CostFile, BuiltInProfileIsTheShippedFile) {
  EXPECT_EQ(to_json(default_cost_profile()),
            to_json(read_cost_profile(BPFTRIM_SOURCE_DIR "/engine/formats/profiles/x86-64.json")));
}

TEST(CostFile, BuiltInProfileRulesOutTheShorterButSlowerRewrites) {
  using enum CostClass;
  const CostProfile& costs = default_cost_profile();
  EXPECT_GT(costs.of(Atomic), costs.of(Load) + costs.of(Simple) + costs.of(Store));
  EXPECT_GT(costs.of(ForwardingStall), costs.of(Load) + 2 * costs.of(Simple));
  EXPECT_GT(costs.of(Divide), costs.of(MoveWide) + costs.of(Multiply) + costs.of(Simple));
}

TEST(CostFile, BuiltInProfileAllowsTheCommonWins) {
  using enum CostClass;
  const CostProfile& costs = default_cost_profile();
  EXPECT_LE(costs.of(StoreImmediate), costs.of(Move) + costs.of(Store));
  EXPECT_LE(costs.of(Move), costs.of(MoveWide));
  EXPECT_LE(costs.of(Move), costs.of(Simple));
  EXPECT_LE(costs.of(Move), costs.of(Load));
}

using CostMeasurement = NeedsHostKernel;

TEST_F(CostMeasurement, GivesAProfileThatCanBeSavedAndRead) {
  const CostProfile profile = measure_cost_profile(2);
  EXPECT_THAT(profile.machine, HasSubstr("Linux"));
  EXPECT_EQ(parse_cost_profile(to_json(profile), "costs.json").picoseconds, profile.picoseconds);
}

}  // namespace
}  // namespace bpftrim
