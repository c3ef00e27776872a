#include "kernel/vm/guest.h"

#include <grp.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <fstream>
#include <future>

#include "kernel/adapt/adapter.h"
#include "kernel/each_kernel.h"
#include "kernel/images/store.h"
#include "kernel/scoped_variable.h"
#include "kernel/vm/supervised_guest.h"
#include "support/error.h"

namespace bpftrim {
namespace {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::HasSubstr;
using testing::ThrowsMessage;

/// Those of this process, zombies included.
std::set<pid_t> children() {
  std::set<pid_t> found;
  for (const auto& process : std::filesystem::directory_iterator("/proc")) {
    std::string line;
    std::getline(std::ifstream(process.path() / "stat"), line);
    int parent = 0;
    const bool read = !line.empty() && std::sscanf(line.substr(line.rfind(')') + 1).c_str(), " %*c %d", &parent) == 1;
    if (read && parent == ::getpid()) found.insert(std::stoi(line));
  }
  return found;
}

class GuestTest : public testing::Test {
 protected:
  void SetUp() override {
    REQUIRE_TOOL(kQemu);
    REQUIRE_TOOL(kClang);
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    image = image_of(parse_kernel(kStockKernels.front()));
    job = Adapter(assembled(".section xdp,\"ax\"\nfunction f\nr0 = 2\nexit\nend f")).load_job({0}, 0);
    children_before = children();
  }
  void TearDown() override {
    if (!IsSkipped()) {
      EXPECT_EQ(children(), children_before);
    }
  }

  [[nodiscard]] std::unique_ptr<Guest> boot(const std::string& arguments = "",
                                            std::chrono::seconds deadline = 300s) const {
    return std::make_unique<Guest>("under test", image, Boot{.deadline = deadline, .arguments = arguments});
  }
  [[nodiscard]] bool works(Guest& guest) const { return guest.run(job, 300s).verdicts.at(0).loaded; }
  [[nodiscard]] pid_t qemu() const {
    std::set<pid_t> added = children();
    for (const pid_t old : children_before) added.erase(old);
    if (added.size() != 1) throw std::logic_error("there is not exactly one new child");
    return *added.begin();
  }

  KernelImage image;
  Job job;
  std::set<pid_t> children_before;
};

TEST_F(GuestTest, PanicEndsWithTheConsole) {
  EXPECT_THAT(
      [&] { return boot("rdinit=/missing"); },
      ThrowsMessage<EnvironmentError>(AllOf(HasSubstr("kernel under test did not start"), HasSubstr("Kernel panic"))));
}

TEST_F(GuestTest, HangDuringBootEndsAtTheDeadline) {
  EXPECT_THAT([&] { return boot("rdinit=/missing root=/dev/missing rootwait", 1s); },
              ThrowsMessage<EnvironmentError>(HasSubstr("no answer within 1 s")));
}

TEST_F(GuestTest, HangDuringAJobEndsAtTheDeadline) {
  const auto guest = boot("loglevel=7");
  ::kill(qemu(), SIGSTOP);
  const auto reports_the_hang =
      ThrowsMessage<EnvironmentError>(AllOf(HasSubstr("no answer within 1 s"), HasSubstr("Run /init")));
  EXPECT_THAT([&] { return guest->run(job, 1s); }, reports_the_hang);
  EXPECT_EQ(children(), children_before);
  EXPECT_THAT([&] { return works(*guest); }, reports_the_hang);
}

TEST_F(GuestTest, ASlowProgramIsUndecidedAndTheOthersKeepTheirVerdicts) {
  const ScopedVariable emulation("BPFTRIM_ACCEL", "tcg");
  const Object object = fixture("work.c");
  const Job three = Adapter(object).load_job(
      {index_of(object, "refused_in_callee"), index_of(object, "endless"), index_of(object, "forks")}, 0);
  SupervisedGuest guest("under test", image, {});
  const auto expect_verdicts = [&](const JobProgress& progress) {
    const std::vector<LoadResult> verdicts = guest.run(three, 1s, progress).verdicts;
    ASSERT_THAT(verdicts, testing::ElementsAre(fails_with("packet"), fails_with("within 1 s; BPFTRIM_VM_TIMEOUT"),
                                               loads_as("xdp")));
    EXPECT_TRUE(verdicts[1].is_undecided);
  };
  const pid_t first = qemu();
  expect_verdicts({});
  EXPECT_EQ(qemu(), first);
  expect_verdicts([&](std::uint32_t program) {
    if (program == 1) ::kill(first, SIGSTOP);
  });
  EXPECT_NE(qemu(), first);
}

TEST_F(GuestTest, WithoutBtfTheLogGivesTheSameWorkAsTheProbe) {
  const Object object = fixture("work.c");
  Job counted = Adapter(object).load_job({index_of(object, "forks")}, 0);
  counted.counts_work = true;
  const auto count = [&](const std::string& arguments) {
    std::vector<std::array<std::uint32_t, 5>> figures;
    const JobResult result = boot(arguments)->run(counted, 300s);
    for (const InstructionWork& work : result.verdicts.at(0).work)
      figures.push_back({work.place.slot, work.visits, work.prunes, work.forks, work.fork_visits});
    return figures;
  };
  const auto probed = count("");
  EXPECT_GT(probed.size(), 20U);
  EXPECT_EQ(count("initcall_blacklist=btf_vmlinux_init"), probed);
}

TEST_F(GuestTest, WorksWithoutPciAndOutlivesTheThreadThatBootedIt) {
  const auto guest = std::async(std::launch::async, [&] { return boot("pci=off"); }).get();
  EXPECT_TRUE(works(*guest));
  ::kill(qemu(), SIGKILL);
  EXPECT_THAT([&] { return works(*guest); }, ThrowsMessage<EnvironmentError>(HasSubstr("it stopped")));
}

TEST_F(GuestTest, WorksWithoutRootAndSurvivesAnInterrupt) {
  const auto scenario = [&] {
    constexpr uid_t kNobody = 65534;
    std::filesystem::remove_all(scratch_file(""));  // It could not be removed later.
    if (::getuid() == 0 && (::setgroups(0, nullptr) != 0 || ::setgid(kNobody) != 0 || ::setuid(kNobody) != 0)) return 2;
    if (::setpgid(0, 0) != 0) return 3;
    std::signal(SIGINT, [](int) {});
    const auto guest = boot();
    ::kill(-::getpid(), SIGINT);
    return works(*guest) ? 0 : 1;
  };
  EXPECT_EXIT(std::_Exit(scenario()), testing::ExitedWithCode(0), "");
}

TEST_F(GuestTest, DiesWithItsParent) {
  const auto scenario = [&] {
    std::filesystem::remove_all(scratch_file(""));
    const auto guest = boot();
    std::raise(SIGKILL);
  };
  ASSERT_EQ(::prctl(PR_SET_CHILD_SUBREAPER, 1), 0);  // The orphan becomes a child of this process.
  EXPECT_EXIT(scenario(), testing::KilledBySignal(SIGKILL), "");
  const pid_t orphan = qemu();
  int status = 0;
  EXPECT_EQ(::waitpid(orphan, &status, 0), orphan);
  EXPECT_TRUE(WIFSIGNALED(status));
  ::prctl(PR_SET_CHILD_SUBREAPER, 0);
}

TEST_F(GuestTest, BootsTheUsersImageWithItsConfiguration) {
  write_file(scratch_file("a, b/vmlinuz-own"), image.image);
  write_file(scratch_file("a, b/config-own"), "CONFIG_ANSWER=42\n");
  const auto kernel = open_kernel(scratch_file("a, b/vmlinuz-own"));
  EXPECT_THAT(kernel->release(), testing::StartsWith("5.10."));
  EXPECT_EQ(kernel->test_run(fixture("kconfig.c"), 0, {}, {{.packet = Bytes(64)}}).outputs.at(0).result, 42U);
}

TEST_F(GuestTest, FallsBackFromKvmAndRemembers) {
  if (::access("/dev/kvm", R_OK | W_OK) != 0) GTEST_SKIP() << "/dev/kvm does not open, so it is never probed";
  // A QEMU whose KVM hangs, and which counts the attempts.
  const std::filesystem::path wrapper = scratch_file("bin") / kQemu;
  const std::string attempts = scratch_file("attempts");
  write_file(wrapper, "#!/bin/sh\ncase \"$*\" in *'-accel kvm'*) echo kvm >>'" + attempts +
                          "'; echo 'KVM internal error'; exec sleep 600;; esac\nexec '" +
                          find_program(kQemu)->string() + "' \"$@\"\n");
  std::filesystem::permissions(wrapper, std::filesystem::perms::owner_all);
  const ScopedVariable path("PATH", wrapper.parent_path().string() + ':' + std::getenv("PATH"));
  const ScopedVariable cache("BPFTRIM_CACHE_DIR", scratch_file("probe-cache"));
  const ScopedVariable choice("BPFTRIM_ACCEL", "");
  for (int i = 0; i < 2; ++i) EXPECT_EQ(boot_guest("under test", image)->accelerator(), Accelerator::Emulation);
  EXPECT_EQ(read_text_file(attempts), "kvm\n");
}

TEST_F(GuestTest, NamesWhatIsMissingOrMisspelt) {
  const auto fails = [&](const char* variable, const char* value, const char* cause) {
    const ScopedVariable setting(variable, value);
    EXPECT_THAT([&] { return boot_guest("under test", image); }, ThrowsMessage<std::runtime_error>(HasSubstr(cause)));
  };
  fails("PATH", "/missing", "package qemu-system-x86");
  fails("BPFTRIM_ACCEL", "fast", "\"fast\" is neither kvm nor tcg");
  fails("BPFTRIM_VM_TIMEOUT", "2m", "\"2m\" is not a number of seconds");
}

}  // namespace
}  // namespace bpftrim
