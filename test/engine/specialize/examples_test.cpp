// The examples with tables of a real size.

#include "workload/examples.h"

#include <set>

#include "../../../examples/specialize/nat.h"
#include "kernel/each_kernel.h"
#include "specialize/tables.h"
#include "workload/deployments.h"
#include "workload/sample_files.h"

namespace bpftrim {
namespace {

std::vector<TestInput> inputs_of(const std::vector<Bytes>& packets) {
  std::vector<TestInput> inputs;
  inputs.reserve(packets.size());
  for (const Bytes& packet : packets) inputs.push_back({packet});
  return inputs;
}

/// With the profile of skewed traffic, and with samplers wherever traffic matters.
Specialization specialization_for(Specializer& specializer, const Deployment& deployment, Kernel& kernel) {
  Specialization given =
      read_specialization(specializer, {.maps = saved_dumps("deployed", deployment.tables, deployment.entries)});
  const Workload workload{inputs_of(skewed_trace(deployment, 250, 1)), deployment.entries};
  given.traffic = profile_traffic(specializer, given, {0}, workload, kernel);
  given.sampled = specializer.sites_to_sample(given);
  return given;
}

class Deployed : public RunsTables {
 protected:
  static TestRun run_on(const Deployment& deployment, const std::vector<Bytes>& packets) {
    return host().test_run(compiled_example(deployment.example), 0, deployment.entries, inputs_of(packets));
  }
};

std::ptrdiff_t returning(const TestRun& run, std::uint32_t result) {
  return std::ranges::count(run.outputs, result, &TestOutput::result);
}

std::ptrdiff_t size_of(const TestRun& run, const std::string& map) {
  return std::ranges::count(run.maps, map, &MapEntry::map);
}

TEST_F(Deployed, FlowsTakeTheMainPaths) {
  const auto run_flows = [](const Deployment& deployment) { return run_on(deployment, deployment.flows); };
  const TestRun router = run_flows(deployed_router());
  EXPECT_EQ(size_of(router, "routes4"), 1000);
  EXPECT_EQ(returning(router, XDP_REDIRECT), kDeployedFlows);

  const TestRun firewall = run_flows(deployed_firewall());
  EXPECT_EQ(size_of(firewall, "rules"), 1000);
  EXPECT_GT(size_of(firewall, "rule_hits"), 500);
  EXPECT_GT(returning(firewall, XDP_PASS), 600);
  EXPECT_GT(returning(firewall, XDP_DROP), 200);

  const TestRun balancer = run_flows(deployed_balancer());
  EXPECT_EQ(size_of(balancer, "connections"), kDeployedFlows);
  EXPECT_EQ(returning(balancer, XDP_TX), kDeployedFlows);

  EXPECT_EQ(size_of(run_flows(deployed_nat()), "outbound"), kDeployedFlows);
}

TEST_F(Deployed, TheNatTranslatesBothWays) {
  const Deployment nat = deployed_nat();
  const Frame request{
      .source = "10.200.0.1", .destination = "192.0.2.9", .protocol = kUdp, .source_port = 5, .port = 53};
  const Bytes sent = run_on(nat, {request.bytes()}).outputs.at(0).packet;
  Frame outside = request;
  outside.source = "203.0.113.1";
  outside.source_port = static_cast<std::uint16_t>(sent.at(34) << 8 | sent.at(35));
  EXPECT_GE(outside.source_port, 1024);
  EXPECT_EQ(sent, outside.bytes());

  const auto answer_to = [](Frame frame) {
    std::swap(frame.source, frame.destination);
    std::swap(frame.source_port, frame.port);
    return frame.bytes();
  };
  EXPECT_EQ(run_on(nat, {request.bytes(), answer_to(outside)}).outputs.at(1).packet, answer_to(request));
}

TEST_F(Deployed, NewFlowsAreForgottenBeforeTheirTraceEnds) {
  const std::vector<Bytes> trace = trace_of_new_flows(std::size_t{4} * NAT_MAX_FLOWS, 1);
  EXPECT_GE(std::set(trace.begin(), trace.end()).size(), 2 * NAT_MAX_FLOWS);
  const TestRun run = run_on(deployed_nat(), trace);
  EXPECT_EQ(returning(run, XDP_PASS), trace.size());
  const auto is_known = [&](const Bytes& packet) {
    return std::ranges::any_of(run.maps, [&](const MapEntry& entry) {
      return entry.map == "outbound" && std::equal(&packet[26], &packet[38], entry.key.begin());
    });
  };
  EXPECT_TRUE(is_known(trace.back()));
  EXPECT_TRUE(std::none_of(trace.begin(), trace.begin() + 100, is_known));
}

TEST_F(Deployed, TheSameInputGivesTheSameBytes) {
  for (const Deployment& deployment : {deployed_router(), deployed_balancer()}) {
    Specializer specializer(compiled_example(deployment.example));
    const Specialization given = specialization_for(specializer, deployment, host());
    const Object result = specializer.specialize(given).object;
    EXPECT_TRUE(specializer.specialize(given).object.bytes() == result.bytes());
    EXPECT_TRUE(Specializer(specializer.object()).specialize(given).object.bytes() == result.bytes());
    EXPECT_EQ(libbpf_problem(result), "");
  }
}

TEST_F(Deployed, EveryPathGivesTheSameResults) {
  for (const char* name : {"router", "firewall", "balancer"}) {
    Specializer specializer(compiled_example(name, "v1"));
    const Scenario scenario = scenario_for(name);
    for (const std::vector<MapEntry>& entries : scenario.configurations) {
      std::vector<std::string> maps;
      for (const MapDefinition& map : specializer.object().maps()) maps.push_back(map.name);
      const Object result =
          specializer.specialize(read_specialization(specializer, {.maps = saved_dumps(name, maps, entries)})).object;
      const auto run = [&](const Object& object) {
        return visible(host().test_run(object, 0, entries, inputs_of(scenario.packets)));
      };
      EXPECT_TRUE(read_manifest(result)) << name;
      EXPECT_TRUE(run(armed(result)) == run(specializer.object())) << name;
    }
  }
}

TEST_P(EachKernel, SpecializedExamplesGiveTheSameResults) {
  for (const auto& [deployment, table, pass] : {std::tuple(deployed_router(), "routes4", SitePass::HotKeys),
                                                std::tuple(deployed_firewall(), "rules", SitePass::Hashed),
                                                std::tuple(deployed_balancer(), "connections", SitePass::HotKeys),
                                                std::tuple(deployed_nat(), "outbound", SitePass::HotKeys)}) {
    SCOPED_TRACE(deployment.example);
    Specializer specializer(compiled_example(deployment.example));
    const SpecializedObject result = specializer.specialize(specialization_for(specializer, deployment, kernel()));
    const auto site = std::ranges::find(result.report.sites, table, &SpecializationReport::Site::map);
    ASSERT_NE(site, result.report.sites.end());
    EXPECT_THAT(site->passes, testing::Contains(pass));

    // The last packets are of new flows.
    std::vector<Bytes> trace = skewed_trace(deployment, 250, 2);
    std::ranges::copy(trace_of_new_flows(20, 1), std::back_inserter(trace));
    const auto run = [&, &entries = deployment.entries](const Object& object) {
      return visible(kernel().test_run(object, 0, entries, inputs_of(trace)));
    };
    EXPECT_TRUE(run(armed(result.object)) == run(specializer.object()));
  }
}

}  // namespace
}  // namespace bpftrim
