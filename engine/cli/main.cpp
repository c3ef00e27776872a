#include <fmt/core.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <system_error>

#include "cli/command_line.h"
#include "driver/replay/replay.h"
#include "support/error.h"

namespace bpftrim {
namespace {

ExitCode fail(ExitCode code, std::string_view message) {
  warn(message);
  return code;
}

/// Z3 allocates in its destructors, from where no exception can be caught. This must not allocate.
[[noreturn]] void give_up() {
  std::fputs(errno == ENOMEM ? "bpftrim: out of memory\n"
                             : "bpftrim: internal error, please report it: an exception was not caught\n",
             stderr);
  std::_Exit(kUndecided);
}

}  // namespace

}  // namespace bpftrim

int main(int count, char** words) {
  using namespace bpftrim;
  std::set_terminate(give_up);
  std::signal(SIGXFSZ, SIG_IGN);  // A limit on the size of files then fails a write, as a full disk does.
  try {
    return CommandLine().run(count, words);
  } catch (const InputError& error) {
    return fail(kBadInput, error.what());
  } catch (const UnprovedStep& error) {
    return fail(kBadInput, error.what());
  } catch (const EnvironmentError& error) {
    return fail(kUndecided, error.what());
  } catch (const std::system_error& error) {  // Such as no room for another thread.
    return fail(kUndecided, fmt::format("the system refused a request: {}", error.what()));
  } catch (const std::bad_alloc&) {
    return fail(kUndecided, "out of memory");
  } catch (const std::exception& error) {
    return fail(kUndecided, fmt::format("internal error, please report it: {}", error.what()));
  }
}
