#include "driver/watch/service.h"

#include <gmock/gmock.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <csignal>
#include <nlohmann/json.hpp>

#include "support/command.h"
#include "support/scanner.h"
#include "watch/oracle.h"

namespace bpftrim {
namespace {

bool comes_true(const std::function<bool()>& condition) {
  for (int i = 0; i < 6000 && !condition(); ++i) ::usleep(10'000);
  return condition();
}

TEST(WatchService, PrometheusReadsTheFiguresAsTheyWereMeant) {
  // Debian's module is only for Debian's interpreter.
  const std::string python = "/usr/bin/python3";
  if (!std::filesystem::exists("/usr/lib/python3/dist-packages/prometheus_client"))
    GTEST_SKIP() << "python3-prometheus-client is not installed";
  const std::string odd = "a\"b\\c\nd\xff";
  WatchFigures figures("edge");
  figures.add({.action = CycleReport::Action::Swapped, .updated = {odd}, .seconds = 0.5}, {});
  CycleReport last{.updated = {odd}, .generation = 3, .is_armed = true, .seconds = 0.25, .measured_nanoseconds = 40};
  last.fused = {{"jumps", 0, "parse"}, {"jumps", 3, "route"}};
  last.merged = {"filter", "meter", "router"};
  last.foreign.resize(1);
  last.sites.resize(2);
  for (SpecializationReport::Site& site : last.sites)
    std::tie(site.map, site.nanoseconds_before, site.nanoseconds_after) = std::tuple("routes", 30, 2);
  figures.add(last, std::chrono::system_clock::from_time_t(1'800'000'001));
  write_file(scratch_file("edge.prom"), figures.text());
  write_file(scratch_file("parse.py"), R"(import json, sys
from prometheus_client.parser import text_string_to_metric_families as parse
families = list(parse(open(sys.argv[1], encoding="utf-8").read()))
assert all(f.documentation and s.labels.pop("watch") == "edge" for f in families for s in f.samples)
print(json.dumps([[" ".join([f.type, s.name, *s.labels.values()]), s.value] for f in families for s in f.samples]))
)");
  const auto series = nlohmann::json::parse(run(fmt::format("{} '{}' '{}'", python, scratch_file("parse.py").string(),
                                                            scratch_file("edge.prom").string())))
                          .get<std::vector<std::pair<std::string, double>>>();
  EXPECT_EQ(std::map(series.begin(), series.end()).size(), series.size());
  for (const auto& [name, value] :
       std::map<std::string, double>{{"counter bpftrim_watch_cycles_total kept", 1},
                                     {"counter bpftrim_watch_cycles_total swapped", 1},
                                     {"counter bpftrim_watch_cycles_total restored", 0},
                                     {"counter bpftrim_watch_cycle_seconds_total", 0.75},
                                     {"counter bpftrim_watch_updated_cycles_total a\"b\\c\nd\xef\xbf\xbd", 2},
                                     {"counter bpftrim_watch_updated_cycles_total routes", 0},
                                     {"gauge bpftrim_watch_last_cycle_timestamp_seconds", 1'800'000'001},
                                     {"gauge bpftrim_watch_generation", 3},
                                     {"gauge bpftrim_watch_armed", 1},
                                     {"gauge bpftrim_watch_fused_slots jumps", 2},
                                     {"gauge bpftrim_watch_merged_programs", 3},
                                     {"gauge bpftrim_watch_foreign_programs", 1},
                                     {"gauge bpftrim_watch_specialized_sites routes", 2},
                                     {"gauge bpftrim_watch_estimated_lookup_seconds routes original", 60e-9},
                                     {"gauge bpftrim_watch_estimated_lookup_seconds routes running", 4e-9},
                                     {"gauge bpftrim_watch_measured_run_seconds running", 40e-9}}) {
    EXPECT_THAT(series, testing::Contains(testing::Pair(name, testing::DoubleEq(value))));
  }
}

TEST(WatchService, GoesOnWhileItsFileCannotBeWritten) {
  const std::filesystem::path file = scratch_file("metrics") / "a.prom";
  std::atomic<int> warnings = 0;
  {
    WatchService service(file, [&](const std::string&) { ++warnings; });
    write_file(file.parent_path(), "in the folder's way");
    service.observe({});
    EXPECT_TRUE(comes_true([&] { return warnings == 1; }));
    std::filesystem::remove(file.parent_path());
    service.observe({.generation = 7});
    ASSERT_TRUE(comes_true([&] { return exists(file); }));
    EXPECT_THAT(read_text_file(file), testing::HasSubstr("\nbpftrim_watch_generation{watch=\"a\"} 7\n"));
  }
  EXPECT_TRUE(is_empty(file.parent_path()));
}

/// The arguments of bpftrim in the unit's line with that key.
std::vector<std::string> unit_command(const std::string& key, const std::vector<std::string>& arguments) {
  const std::string unit = read_text_file(BPFTRIM_SOURCE_DIR "/share/bpftrim-watch@.service");
  const std::size_t start = unit.find(' ', unit.find('\n' + key + '='));
  std::vector<std::string> words;
  for (const std::string_view word : split(std::string_view(unit).substr(start, unit.find('\n', start) - start), ' ')) {
    if (word == "$ARGS") {
      words.insert(words.end(), arguments.begin(), arguments.end());
    } else {
      words.emplace_back(word);
    }
  }
  return words;
}

TEST(WatchService, TheUnitsCommandsLeaveNothingBehindAStopOrAKill) {
  REQUIRE_STAGE();
  on_stage([] {
    StagedObject object(read_file(oracle_file()));
    object.attach("oracle", "xdp");
    const std::uint32_t original = attached_program();
    const std::filesystem::path metrics = scratch_file("oracle.prom");
    std::vector<std::string> arguments{oracle_file(), "--interface", kFarEnd,  "--metrics", metrics,
                                       "--guard",     kGuardPin,     "--time", "0"};
    for (const char* map : {"small", "routes", "slots"}) arguments.insert(arguments.end(), {"--vouch", map});
    // An abstract name belongs to the stage's network.
    const sockaddr_un address{AF_UNIX, "\0ready"};
    const Descriptor manager(::socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
    ASSERT_EQ(::bind(manager.get(), reinterpret_cast<const sockaddr*>(&address), offsetof(sockaddr_un, sun_path) + 6),
              0);

    for (const int signal : {SIGTERM, SIGKILL}) {
      ::setenv("NOTIFY_SOCKET", "@ready", 1);
      const EngineProcess watch(unit_command("ExecStart", arguments));
      ::unsetenv("NOTIFY_SOCKET");
      EXPECT_TRUE(comes_true([&] { return exists(metrics); }));
      std::array<char, 16> message{};
      ::recv(manager.get(), message.data(), message.size() - 1, 0);
      EXPECT_STREQ(message.data(), "READY=1");
      EXPECT_NE(attached_program(), original);
      ::kill(watch.pid(), signal);
      EXPECT_EQ(watch.wait().code, signal == SIGTERM ? 0 : 128 + signal);
      EXPECT_EQ(exists(metrics), signal == SIGKILL);
      EXPECT_EQ(EngineProcess(unit_command("ExecStopPost", arguments)).wait().code, 0);
      EXPECT_EQ(attached_program(), original);
      EXPECT_FALSE(exists(metrics));
    }
  });
}

}  // namespace
}  // namespace bpftrim
