// Prints the figures that the docs quote. Each part that lacks its input says so.

#include <fmt/core.h>
#include <unistd.h>

#include <CLI/CLI.hpp>

#include "latency.h"
#include "sets.h"
#include "support/conformance.h"

namespace bpftrim {
namespace {

namespace fs = std::filesystem;

struct Sources {
  fs::path k2;
  fs::path debian;
  fs::path tables = BPFTRIM_SOURCE_DIR "/../shared/benchmarks";
  std::vector<std::string> only;

  [[nodiscard]] bool wants(const std::string& part, const fs::path& input = "/") const {
    if (!only.empty() && std::ranges::count(only, part) == 0) return false;
    if (!fs::exists(input))
      fmt::print("\nSkipping {}: {}\n", part,
                 input.empty() ? "no --" + part + " folder" : input.string() + " is missing");
    return fs::exists(input);
  }
};

void report_boots() {
  fmt::print("\nFrom the start of `stats` to its verdict, with the kernel in the cache\n");
  const Paths object{BPFTRIM_BINARY_DIR "/examples/firewall.bpf.o"};
  for (const std::string kernel : {"5.10", "6.1", "6.12"}) {
    run_engine("stats", object, "--kernel " + kernel);
    fmt::print("{}: {:.1f} s\n", kernel, run_engine("stats", object, "--kernel " + kernel).seconds);
  }
}

void report_all(const Sources& sources, const fs::path& scratch) {
  if (sources.wants("conformance", sources.tables / "conformance.jsonl")) {
    const ConformanceResult result = run_conformance(sources.tables / "conformance.jsonl");
    fmt::print("\nConformance vectors: {} of {} through the interpreter, {} through Z3\n", result.interpreter_passed,
               result.total, result.z3_passed);
  }
  if (sources.wants("examples")) report_other_kernels("Examples", report_examples(scratch));
  if (sources.wants("k2", sources.k2) && sources.wants("k2", sources.tables / "k2.tsv")) {
    report_other_kernels("K2 set", report_k2_set(sources.k2, sources.tables / "k2.tsv", scratch));
  }
  if (sources.wants("debian", sources.debian))
    report_other_kernels("Debian set", report_debian_set(sources.debian, scratch));
  if (sources.wants("boot")) report_boots();
  if (sources.wants("timing")) report_bench_reliability();
}

int run(int count, char** words, const fs::path& scratch) {
  Sources sources;
  CLI::App app("bpftrim's benchmarks");
  app.add_option("--k2", sources.k2, "The folder with the objects of the K2 set");
  app.add_option("--debian", sources.debian, "The folder with the unpacked packages of the Debian set");
  app.add_option("--tables", sources.tables, "The folder with k2.tsv and conformance.jsonl");
  app.add_option("--only", sources.only, "Parts to run")
      ->check(CLI::IsMember({"conformance", "examples", "k2", "debian", "boot", "timing"}));
  CLI11_PARSE(app, count, words);
  report_all(sources, scratch);
  return 0;
}

}  // namespace
}  // namespace bpftrim

int main(int count, char** words) {
  int code = 1;
  try {
    const auto scratch = std::filesystem::temp_directory_path() / fmt::format("bpftrim-bench-{}", getpid());
    setvbuf(stdout, nullptr, _IOLBF, 0);
    code = bpftrim::run(count, words, scratch);
    std::filesystem::remove_all(scratch);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
  }
  return code;
}
