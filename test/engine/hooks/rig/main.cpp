// Attaches programs for real. As the init program of a guest it answers requests, of which each is a line of words and
// then a body:
//
//   write FILE            stores the body
//   insert NAME           inserts the body as a module
//   run FILE WORD...      runs a program whose libraries have been written, and gives its output
//   observe PLACE FILE... attaches the objects, and gives a line of what happens under each `Script` of the body
//   time PLACE FILE...    attaches the objects, and gives the median nanoseconds of a trigger
//   extend NAME FILE FILE attaches the second object's program in place of a function of the first's, runs that on a
//                         packet for each two words of the body, and gives a line of its first three words
//
// An answer starts with "+", or with "-" for an error. Anywhere else it only times the objects on its command line,
// attached to tcx in a network namespace of its own.

#include <bpf/libbpf.h>
#include <fcntl.h>
#include <net/if.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstring>
#include <fstream>
#include <iterator>

#include "../fixtures/script.h"
#include "attachment.h"
#include "check.h"
#include "kernel/guest/serve.h"
#include "support/scanner.h"
#include "triggers.h"

namespace bpftrim {
namespace {

using Files = std::vector<std::string_view>;

/// libbpf's, during the current request.
std::string warnings;

int keep_warning(libbpf_print_level level, const char* format, va_list arguments) {
  if (level != LIBBPF_WARN) return 0;
  std::array<char, 16384> text{};
  std::vsnprintf(text.data(), text.size(), format, arguments);
  warnings += text.data();
  return 0;
}

void raise_loopback() {
  const Descriptor socket(::socket(AF_INET, SOCK_DGRAM, 0));
  ifreq request{};
  std::strcpy(request.ifr_name, "lo");
  request.ifr_flags = IFF_UP;
  checked(::ioctl(socket.get(), SIOCSIFFLAGS, &request), "raise the loopback device");
}

void prepare_guest() {
  checked(::mount("bpf", "/sys/fs/bpf", "bpf", 0, nullptr), "mount bpffs");
  checked(::mount("cgroup2", "/sys/fs/cgroup", "cgroup2", 0, nullptr), "mount cgroup2");
  checked(::mount("tracefs", "/sys/kernel/tracing", "tracefs", 0, nullptr), "mount tracefs");
  checked(::symlink("/", "/lib64"), "make a place for the dynamic loader");
  raise_loopback();
}

std::string observe(std::string_view place, const Files& files, std::string_view scripts) {
  const Descriptor map(
      checked(bpf_map_create(BPF_MAP_TYPE_ARRAY, "script", 4, sizeof(Script), 1, nullptr), "make the script's map"));
  const AttachedChain chain(place, files, map);
  const std::vector<Trigger> triggers = triggers_for(place);
  const std::uint32_t key = 0;
  std::string lines;
  for (; scripts.size() >= sizeof(Script); scripts.remove_prefix(sizeof(Script))) {
    for (const Trigger& trigger : triggers) {
      checked(bpf_map_update_elem(map.get(), &key, scripts.data(), BPF_ANY), "store a script");
      const std::string outcome = trigger();
      Script after{};
      checked(bpf_map_lookup_elem(map.get(), &key, &after), "read a script");
      lines += "ran " + std::to_string(after.order) + ", " + outcome + ", saw " + std::to_string(after.seen) + "; ";
    }
    lines += '\n';
  }
  return lines;
}

std::string time_trigger(std::string_view place, const Files& files) {
  constexpr int kBatch = 100;
  const CpuPin pin;
  const AttachedChain chain(place, files, Descriptor());
  const Trigger trigger = triggers_for(place).front();
  std::array<double, 301> batches{};
  for (double& nanoseconds : batches) {
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < kBatch; ++i) trigger();
    nanoseconds = std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count() / kBatch;
  }
  std::ranges::sort(batches);
  return std::to_string(batches[batches.size() / 2]);
}

std::string run_extended(const std::string& function, const Files& files, std::string_view pairs) {
  using OwnedObject = std::unique_ptr<bpf_object, decltype(&bpf_object__close)>;
  const auto open = [](std::string_view file) {
    return OwnedObject(checked(bpf_object__open(std::string(file).c_str()), "open an object"), bpf_object__close);
  };
  const OwnedObject first = open(files.at(0));
  const OwnedObject second = open(files.at(1));
  const Descriptor caller(::dup(bpf_program__fd(loaded_program(first.get()))));
  checked(
      bpf_program__set_attach_target(bpf_object__next_program(second.get(), nullptr), caller.get(), function.c_str()),
      "find the function");
  const Descriptor link(
      checked(bpf_raw_tracepoint_open(nullptr, bpf_program__fd(loaded_program(second.get()))), "attach an extension"));
  std::string lines;
  for (std::array<std::uint64_t, 3> words{}; !pairs.empty(); pairs.remove_prefix(2 * sizeof words[0])) {
    Bytes packet(64);
    std::memcpy(packet.data(), pairs.data(), 2 * sizeof words[0]);
    std::memcpy(words.data(), execute(caller, {packet}, 1).output.packet.data(), sizeof words);
    lines += std::to_string(words[0]) + ' ' + std::to_string(words[1]) + ' ' + std::to_string(words[2]) + '\n';
  }
  return lines;
}

std::string run_program(std::vector<std::string> words) {
  const pid_t child = checked(::fork(), "fork");
  if (child == 0) {
    std::vector<char*> arguments;
    for (std::string& word : words) arguments.push_back(word.data());
    arguments.push_back(nullptr);
    const std::array<const char*, 3> settings{"LD_LIBRARY_PATH=/", "BPFTRIM_IN_GUEST=1", nullptr};
    ::dup2(::creat("output", 0600), STDOUT_FILENO);
    ::dup2(STDOUT_FILENO, STDERR_FILENO);
    ::execve(arguments[0], arguments.data(), const_cast<char* const*>(settings.data()));
    ::_exit(127);
  }
  int status = 0;
  ::waitpid(child, &status, 0);
  std::ifstream file("output");
  std::string output(std::istreambuf_iterator<char>(file), {});
  if (status != 0) throw EnvironmentError("status " + std::to_string(status) + ":\n" + output);
  return output;
}

std::string obey(const Files& words, std::string_view body) {
  const std::string_view verb = words.at(0);
  const std::string subject(words.at(1));
  const Files files(words.begin() + 2, words.end());
  if (verb == "observe") return observe(subject, files, body);
  if (verb == "time") return time_trigger(subject, files);
  if (verb == "extend") return run_extended(subject, files, body);
  if (verb == "run") return run_program({words.begin() + 1, words.end()});
  if (verb == "write") {
    std::ofstream(subject) << body;
    ::chmod(subject.c_str(), 0755);
  } else if (verb == "insert") {
    checked(::syscall(SYS_init_module, body.data(), body.size(), ""), "insert a module");
  } else {
    throw EnvironmentError("unknown request");
  }
  return "";
}

Bytes answer(const Bytes& request) {
  static bool is_prepared = false;
  if (!std::exchange(is_prepared, true)) prepare_guest();
  const std::string text(request.begin(), request.end());
  const std::size_t end = text.find('\n');
  std::string reply;
  warnings.clear();
  try {
    reply = '+' + obey(split(std::string_view(text).substr(0, end), ' '), std::string_view(text).substr(end + 1));
  } catch (const std::exception& error) {
    reply = std::string("-") + error.what() + '\n' + warnings;
  }
  return {reply.begin(), reply.end()};
}

}  // namespace
}  // namespace bpftrim

int main(int count, char** words) {
  using namespace bpftrim;
  libbpf_set_print(keep_warning);
  if (::getpid() == 1) return serve_host(answer);
  try {
    checked(::unshare(CLONE_NEWNET), "make a network namespace");
    raise_loopback();
    std::puts(time_trigger("tcx/ingress", Files(words + 1, words + count)).c_str());
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n%s", error.what(), warnings.c_str());
    return 1;
  }
}
