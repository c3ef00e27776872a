// Runs `bpftrim watch` on `oracle.c`, while one process sends packets over a veth pair and this one updates the tables.
//
//   bpftrim_watch_drill BPFTRIM OBJECT PLACE NOTICE ACTS ROUNDS UPDATES [FLAG...]
//
// NOTICE says how updates are announced: by the kernel's "hook", through the pinned "guard", or by "nobody". Each round
// waits until all tables are specialized and armed, and then makes UPDATES updates. ACTS has a letter for each act that
// follows the rounds: "k" kills watch and lets another take over, "s" loads a program that writes a table, "x" attaches
// an extension, and "b" first hides the kernel's BTF. The last line of the output has the counts. With the one word
// "probe", it tries the hook alone.

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>

#include "driver/watch/live/calls.h"
#include "watch/rig/hook_probe.h"
#include "watch/rig/ledger.h"

namespace bpftrim {
namespace {

constexpr int kMostIdleCycles = 2000;

/// A child that ends with this process.
pid_t start_child(const std::function<void()>& work) {
  const pid_t child = succeeded(or_errno(::fork()), "fork");
  if (child != 0) return child;
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  work();
  ::_exit(127);
}

class WatchProcess {
 public:
  explicit WatchProcess(std::vector<std::string> words) {
    std::array<int, 2> ends{};
    succeeded(or_errno(::pipe2(ends.data(), O_CLOEXEC)), "make a pipe");
    output_ = Descriptor(ends[0]);
    const Descriptor input(ends[1]);
    pid_ = start_child([&] {
      std::vector<char*> arguments;
      for (std::string& word : words) arguments.push_back(word.data());
      arguments.push_back(nullptr);
      ::dup2(input.get(), STDOUT_FILENO);
      ::execv(arguments[0], arguments.data());
    });
  }

  /// Waits for a cycle that begins from now on, changes nothing, and finds exactly these tables armed.
  void await_calm(const std::vector<std::string>& tables) {
    ::fcntl(output_.get(), F_SETFL, O_NONBLOCK);
    while (next_line()) continue;
    ::fcntl(output_.get(), F_SETFL, 0);
    for (int cycle = 0; cycle < kMostIdleCycles; ++cycle) {
      const std::optional<std::string> line = next_line();
      if (!line) throw EnvironmentError(fmt::format("watch has ended with {}", wait()));
      const auto has = [&](const std::string& text) { return line->find(text) != std::string::npos; };
      bool is_calm = cycle > 0 && has(R"("action":"kept")") && has(R"("armed":true)");
      for (const std::string table : {"small", "routes", "slots"})
        is_calm &= has(R"("map":")" + table) == (std::ranges::count(tables, table) > 0);
      if (is_calm) return;
    }
    throw EnvironmentError("watch does not settle: " + last_);
  }

  void signal(int number) const { ::kill(pid_, number); }
  /// The exit code, or 128 plus the signal.
  int wait() {
    while (next_line()) continue;
    int status = 0;
    ::waitpid(pid_, &status, 0);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  }
  [[nodiscard]] int swaps() const { return swaps_; }

 private:
  std::optional<std::string> next_line() {
    while (pending_.find('\n') == std::string::npos) {
      std::array<char, 4096> buffer{};
      const ssize_t size = ::read(output_.get(), buffer.data(), buffer.size());
      if (size <= 0) return std::nullopt;
      pending_.append(buffer.data(), size);
    }
    last_ = pending_.substr(0, pending_.find('\n'));
    pending_.erase(0, last_.size() + 1);
    swaps_ += last_.find(R"("action":"swapped")") != std::string::npos ? 1 : 0;
    if (last_.find(R"("action":"kept")") == std::string::npos) fmt::print("{}\n", last_);
    return last_;
  }

  pid_t pid_ = 0;
  Descriptor output_;
  std::string pending_;
  std::string last_;
  int swaps_ = 0;
};

void require(bool holds, const std::string& expectation) {
  if (!holds) throw EnvironmentError("expected that " + expectation);
}

void require_guest() { require(std::getenv("BPFTRIM_IN_GUEST") != nullptr, "a hook is attached only in a guest"); }

void set_salt(bpf_object* object) {
  bpf_map__set_initial_value(bpf_object__find_map_by_name(object, ".rodata"), &kLiveSalt, sizeof kLiveSalt);
}

class Drill {
 public:
  explicit Drill(const std::vector<std::string>& words)
      : object_(read_file(words.at(1)), set_salt), acts_(words.at(4)), burst_(std::stoi(words.at(6))) {
    command_ = {words[0], "watch", words[1], "--json", "--interface", object_.attach("oracle", words[2])};
    command_.insert(command_.end(), words.begin() + 7, words.end());
    if (words[3] == "hook") {
      require_guest();
    } else {
      command_.insert(command_.end(), {"--guard", kGuardPin});
    }
    bpftrim_guard guard{};
    if (words[3] == "guard")
      succeeded(bpftrim_guard_open_fd(&guard, Descriptor(bpftrim_guard_pin(kGuardPin)).get()), "open the guard");
    updater_.emplace(ledger_, object_, guard);
  }

  void run(int rounds) {
    if (has_act('b')) succeeded(or_errno(::mount("none", "/sys/kernel/btf", "tmpfs", 0, nullptr)), "hide BTF");
    const std::uint32_t original = attached_program();
    start_child([&] { send_for_ever(ledger_); });
    watch_.emplace(command_);
    for (int round = 0; round < rounds; ++round) {
      watch_->await_calm(kAll);
      burst();
    }
    if (has_act('k')) kill_and_take_over(original);
    if (has_act('s')) meet_stranger();
    if (has_act('x')) {
      meet_extension();
    } else {
      watch_->signal(SIGTERM);
      burst();
      require(watch_->wait() == 0, "watch ends well");
    }
    require(attached_program() == original, "the original is back");
    require(std::filesystem::is_empty("/sys/fs/bpf/bpftrim"), "no pin is left");
    fmt::print("{} {} {} {} {}\n", ledger_.packets.load(), ledger_.lost.load(), ledger_.stale.load(), updater_->count(),
               earlier_swaps_ + watch_->swaps());
  }

 private:
  inline static const std::vector<std::string> kAll{"small", "routes", "slots"};

  [[nodiscard]] bool has_act(char act) const { return acts_.find(act) != std::string::npos; }

  void burst() {
    for (int i = 0; i < burst_; ++i) updater_->update();
  }

  /// Nothing is updated until the process is gone, or the hook would have turned the guard off anyway.
  void kill_and_take_over(std::uint32_t original) {
    watch_->await_calm(kAll);
    watch_->signal(SIGKILL);
    require(watch_->wait() == 128 + SIGKILL, "watch is killed");
    require(attached_program() != original, "its program stays");
    ::usleep(200'000);  // The kernel removes hooks a little later.
    burst();
    earlier_swaps_ = watch_->swaps();
    watch_.emplace(command_);
    watch_->await_calm(kAll);
    burst();
  }

  void meet_stranger() {
    watch_->await_calm(kAll);
    const Descriptor stranger = updater_->update_by_stranger();
    watch_->await_calm({"routes", "slots"});
  }

  void meet_extension() {
    require_guest();
    const StagedObject extension(read_file(command_.at(2)), [&](bpf_object* object) {
      bpf_program* same = bpf_object__find_program_by_name(object, "same_policy");
      bpf_program__set_autoload(same, true);
      bpf_program__set_attach_target(same, object_.program("oracle"), "policy");
    });
    const Descriptor link(
        succeeded(bpf_raw_tracepoint_open(nullptr, extension.program("same_policy")), "attach the extension"));
    require(watch_->wait() == 3, "watch gives way");
  }

  Ledger& ledger_ =
      *new (::mmap(nullptr, sizeof(Ledger), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0)) Ledger{};
  StagedObject object_;
  std::string acts_;
  int burst_;
  std::vector<std::string> command_;
  std::optional<Updater> updater_;
  std::optional<WatchProcess> watch_;
  int earlier_swaps_ = 0;
};

}  // namespace
}  // namespace bpftrim

int main(int count, char** words) {
  try {
    setvbuf(stdout, nullptr, _IOLBF, 0);
    const std::vector<std::string> arguments(words + 1, words + count);
    if (arguments.at(0) == "probe") {
      bpftrim::require_guest();
      bpftrim::probe_hook();
      return 0;
    }
    bpftrim::enter_stage();
    bpftrim::Drill(arguments).run(std::stoi(arguments.at(5)));
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
