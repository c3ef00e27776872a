// The examples with tables of a real size.

#include "traffic/examples.h"

#include <gmock/gmock.h>
#include <linux/bpf.h>

#include <set>

#include "../../../examples/specialize/nat.h"
#include "kernel/host.h"
#include "object/toolchain.h"
#include "traffic/deployments.h"
#include "traffic/frames.h"

namespace bpftrim {
namespace {

class Deployed : public NeedsHostKernel {
 protected:
  void SetUp() override {
    REQUIRE_TOOL(kClang);
    NeedsHostKernel::SetUp();
  }

  static TestRun run_on(const Deployment& deployment, const std::vector<Bytes>& packets) {
    std::vector<TestInput> inputs;
    inputs.reserve(packets.size());
    for (const Bytes& packet : packets) inputs.push_back({packet});
    return open_kernel("host")->test_run(compiled_example(deployment.example), 0, deployment.entries, inputs);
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

}  // namespace
}  // namespace bpftrim
