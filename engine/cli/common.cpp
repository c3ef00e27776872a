#include "cli/common.h"

#include <fmt/core.h>
#include <sched.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>

#include "elf/file/foreign.h"
#include "kernel/optional_kernel.h"
#include "kernel/vm/stock.h"
#include "support/error.h"
#include "support/terminal_text.h"
#include "support/text.h"
#include "workload/map_dump.h"

namespace bpftrim {
namespace {

namespace fs = std::filesystem;

void announce_boot(const std::string& name) {
  std::error_code ignored;
  if (std::ranges::count(kStockKernels, name, &StockKernel::name) > 0) {
    warn(fmt::format("starting Linux {} in a VM, after fetching its image if need be", name));
  } else if (name != "host" && fs::exists(name, ignored)) {
    warn(fmt::format("starting {} in a VM", name));
  }
}

std::string default_kernel() {
  if (const char* chosen = std::getenv("BPFTRIM_DEFAULT_KERNEL"); chosen != nullptr && *chosen != '\0') return chosen;
  const auto problem = host_kernel_problem();
  if (problem) warn(fmt::format("using Linux 6.12 in a VM, as this machine's kernel is out of reach: {}", *problem));
  return problem ? "6.12" : "host";
}

}  // namespace

void load_configuration(Arguments& arguments) {
  if (arguments.config == "none") return;
  const std::optional<fs::path> path = arguments.config.empty() ? find_config({}) : arguments.config;
  if (path) arguments.configuration = read_config(*path);
  if (arguments.kernels.empty()) arguments.kernels = arguments.configuration.kernels;
}

Kernels open_kernels(std::vector<std::string> names, const KernelProblem& on_problem) {
  if (names.empty()) names.push_back(default_kernel());
  if (const auto nones = std::ranges::count(names, "none"); nones > 0 && nones < std::ssize(names))
    throw InputError("--kernel none cannot stand beside another kernel");
  Kernels kernels;
  for (auto name = names.begin(); name != names.end(); ++name) {
    if (*name == "none" || std::find(names.begin(), name, *name) != name) continue;
    announce_boot(*name);
    try {
      kernels.push_back(open_kernel(*name));
    } catch (const EnvironmentError& error) {
      if (!on_problem) throw;
      on_problem(*name, error.what());
    }
  }
  return kernels;
}

Kernels open_kernels_for_results(const std::vector<std::string>& names, const OptimizeOptions& options) {
  Kernels kernels = open_kernels(names);
  const auto* const oldest = std::ranges::find_if(kStockKernels, [&](const StockKernel& stock) {
    return parse_kernel_version(stock.name) >= options.settings.oldest_kernel;
  });
  if (!names.empty() || kernels.empty() || oldest == kStockKernels.end() || kernels.front()->name() == oldest->name)
    return kernels;
  const std::string name(oldest->name);
  kernels.push_back(std::make_unique<OptionalKernel>(
      name, [name](const Patience& patience) { return open_stock_guest(name, patience); }, options.deadline,
      [name](const std::string& cause) {
        warn(fmt::format("the result is not checked on Linux {}: {}", name, cause));
      }));
  return kernels;
}

std::size_t thread_count(const Arguments& arguments) {
  if (arguments.jobs != 0) return arguments.jobs;
  cpu_set_t allowed{};
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

void check_outputs(const Arguments& arguments, const std::vector<fs::path>& results) {
  const auto identity = [](const fs::path& path) {
    std::error_code ignored;
    return fs::weakly_canonical(fs::absolute(path), ignored);
  };
  std::map<fs::path, std::string> roles;
  const auto claim = [&](const fs::path& path, const std::string& role) {
    std::error_code ignored;
    if (path.empty() || fs::is_other(path, ignored)) return;
    const auto [entry, is_new] = roles.try_emplace(identity(path), role);
    if (!is_new && entry->second != role)
      throw InputError(fmt::format("{}: cannot be both {} and {}", path.string(), entry->second, role));
  };
  for (std::size_t i = 0; i < arguments.objects.size(); ++i) {
    const bool is_replaced = i < results.size() && identity(results[i]) == identity(arguments.objects[i]);
    if (!is_replaced) claim(arguments.objects[i], "an input");
  }
  for (std::size_t i = 0; i < results.size(); ++i) {
    claim(results[i], "the result of " + arguments.objects[i].string());
    require_writable(results[i]);
  }
  claim(arguments.rewrites, "the rewrite file");
  claim(arguments.packets, "the capture");
  claim(arguments.programs, "the list of programs");
  claim(arguments.costs, "the cost profile");
  for (const std::string& dump : arguments.maps) claim(split_dump_argument(dump).file, "a map dump");
  claim(arguments.configuration.path, "the configuration");
  // A saved report may be the base of the one that replaces it.
  if (arguments.base.extension() == ".o") claim(arguments.base, "an input");
  for (const auto& [path, role] :
       {std::pair(arguments.report, "the report"), {arguments.csv, "the CSV"}, {arguments.junit, "the JUnit report"}}) {
    if (path.empty() || path == "-") continue;
    claim(path, role);
    require_writable(path);
  }
}

Arguments without_foreign_objects(Arguments arguments) {
  std::vector<std::string> notes;
  arguments.objects = without_foreign(arguments.objects, notes);
  for (const std::string& line : notes) warn(line);
  return arguments;
}

void show(const Arguments& arguments, std::string_view text) {
  std::fputs((arguments.json ? terminal_json(text) : terminal_text(text)).c_str(), stdout);
}

void publish(const Arguments& arguments, const std::string& json, const std::string& table) {
  if (!arguments.report.empty()) write_file(arguments.report, json);
  show(arguments, arguments.json ? json : table);
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
    throw EnvironmentError("standard output cannot be written: " + std::generic_category().message(errno));
}

// Unlike `fmt::print`, this does not throw if the log's disk is full.
void warn(std::string_view message) {
  std::fputs(terminal_text(fmt::format("bpftrim: {}\n", printable(message))).c_str(), stderr);
}

}  // namespace bpftrim
