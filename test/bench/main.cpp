// Prints the figures that the docs quote, each beside its target. A part that lacks its input says so.

#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "call_figures.h"
#include "explain_figures.h"
#include "fusion_figures.h"
#include "hook_figures.h"
#include "plot.h"
#include "project_figures.h"
#include "reliability.h"
#include "repair_figures.h"
#include "rewrite_figures.h"
#include "run_time.h"
#include "scaling.h"
#include "seccomp_figures.h"
#include "sizes.h"
#include "specialize_figures.h"
#include "speed.h"
#include "support/conformance.h"
#include "support/files.h"
#include "tail_call_figures.h"
#include "verified.h"
#include "watch_figures.h"

namespace bpftrim {
namespace {

namespace fs = std::filesystem;

constexpr int kLongRun = 120;
constexpr std::array kSetParts{"examples", "k2", "k2-default", "debian", "lxc-short", "lxc", "host", "profiler"};
constexpr std::array kOtherParts{"conformance", "balancer",   "verified",      "second-run",     "plot",
                                 "scaling",     "long-block", "rewrite-file",  "threads",        "latency",
                                 "boot",        "timing",     "seccomp",       "fuse",           "hooks",
                                 "specialize",  "watch",      "verifier-goal", "explain",        "refused-cases",
                                 "refused-set", "kernels",    "init",          "lxc-specialize", "katran-specialize"};
/// `calls` stands for all of these.
constexpr std::array kCallParts{"lxc-calls",    "lxc-capture",     "katran",    "tracers",
                                "kernel-reads", "slower-examples", "slower-k2", "slower-debian"};

struct Sources {
  fs::path k2;
  fs::path debian;
  fs::path cilium;
  fs::path katran;
  fs::path profiler;
  fs::path refused;
  fs::path projects;
  fs::path tables = BPFTRIM_SOURCE_DIR "/../shared/benchmarks";
  fs::path plot = BPFTRIM_BINARY_DIR "/size-against-time.svg";
  std::vector<std::string> only;
};

class Benchmarks {
 public:
  explicit Benchmarks(Sources sources) : sources_(std::move(sources)) {
    if (fs::exists(sources_.k2) && fs::exists(sources_.tables / "k2.tsv"))
      k2_ = read_k2_programs(sources_.k2, sources_.tables / "k2.tsv");
  }

  void report() {
    if (wants("conformance", fs::exists(sources_.tables / "conformance.jsonl"), "conformance.jsonl in --tables"))
      report_conformance();
    report_sets();
    if (wants_k2("balancer")) report_balancer(balancer_among(k2_), trials_, card_);
    if (wants("second-run")) report_second_runs(sets_, trials_, card_);
    if (wants("verified")) report_verified(sets_, trials_, card_);
    if (wants("verifier-goal", fs::exists(sources_.cilium), "a --cilium folder"))
      report_verifier_goal("bpf_lxc.o", {sources_.cilium / "bpf_lxc.o", kLongRun}, "6.1", 45, trials_, card_);
    if (const fs::path config = sources_.tables / "otel.yml";
        wants("verifier-goal", fs::exists(sources_.profiler) && fs::exists(config),
              "--profiler, and otel.yml in --tables"))
      report_verifier_goal("The OpenTelemetry profiler", {sources_.profiler, kLongRun, "", config}, "5.10", 50, trials_,
                           card_);
    if (wants("plot")) write_plot();
    if (wants("scaling")) report_scaling(card_);
    if (wants("long-block")) report_long_block(card_);
    if (wants("rewrite-file", fs::exists(sources_.cilium), "a --cilium folder"))
      report_rewrite_file(trials_.of(cilium_lxc_set(sources_.cilium, kLongRun).orders.front()), card_);
    if (wants("threads")) report_threads(examples_set(), card_);
    if (wants_k2("threads")) report_threads({"xdp-balancer", {balancer_among(k2_).order}}, card_);
    if (wants("latency")) report_run_times(k2_, card_);
    report_calls();
    if (wants("boot")) report_boots();
    if (wants("timing")) report_bench_reliability();
    if (wants("seccomp")) report_seccomp(card_);
    if (wants("fuse")) report_fusion(card_);
    if (wants("hooks")) report_hooks(card_);
    if (wants("specialize")) report_specialization(card_);
    if (wants("lxc-specialize", fs::exists(sources_.cilium), "a --cilium folder"))
      report_specialized_cilium(sources_.cilium / "bpf_lxc.o", card_);
    if (wants("katran-specialize", !sources_.katran.empty(), "a --katran object"))
      report_specialized_katran(sources_.katran, card_);
    if (wants("watch")) report_watch(card_);
    if (wants("explain")) report_explain();
    const fs::path cases = sources_.tables / "../cases/refused";
    if (wants("refused-cases", fs::exists(cases), "cases/refused beside --tables")) report_refused_cases(cases, card_);
    if (wants("refused-set", fs::exists(sources_.refused), "a --refused folder"))
      report_refused_set(sources_.refused, card_);
    if (const fs::path config = sources_.tables / "otel.yml";
        wants("kernels", fs::exists(sources_.profiler) && fs::exists(config), "--profiler, and otel.yml in --tables"))
      report_profiler_kernels(sources_.profiler, config, card_);
    if (wants("init", fs::exists(sources_.projects), "a --projects folder"))
      report_first_gates(sources_.projects, card_);
    card_.print();
  }

 private:
  [[nodiscard]] bool is_named(std::string_view part) const { return std::ranges::count(sources_.only, part) > 0; }

  [[nodiscard]] bool wants(std::string_view part, bool has_input = true, std::string_view input = "") const {
    // These measure the sets that are named beside them, or else all.
    const bool needs_sets = (is_named("second-run") || is_named("verified") || is_named("plot")) &&
                            std::ranges::none_of(kSetParts, [&](const char* set) { return is_named(set); });
    if (!sources_.only.empty() && !is_named(part) && !(needs_sets && std::ranges::count(kSetParts, part) > 0))
      return false;
    if (!has_input) fmt::print("\nSkipping {}: it needs {}\n", part, input);
    return has_input;
  }

  [[nodiscard]] bool wants_k2(std::string_view part) const {
    return wants(part, !k2_.empty(), "a --k2 folder, and k2.tsv in --tables");
  }

  void report_conformance() const {
    const ConformanceResult result = run_conformance(sources_.tables / "conformance.jsonl");
    fmt::print("\nConformance vectors: {} of {} through the interpreter, {} through Z3\n", result.interpreter_passed,
               result.total, result.z3_passed);
  }

  void report_calls() {
    for (const auto& [part, has_capture] : {std::pair("lxc-calls", false), {"lxc-capture", true}}) {
      if (wants(part, fs::exists(sources_.cilium), "a --cilium folder"))
        report_cilium_flows(sources_.cilium / "bpf_lxc.o", has_capture, trials_, card_);
    }
    if (wants_k2("katran")) report_katran_flow(balancer_among(k2_).order.object, trials_, card_);
    if (!sources_.katran.empty() && wants("katran")) report_katran_flow(sources_.katran, trials_, card_);
    for (const auto& [part, report] : {std::pair("tracers", &report_tracers),
                                       {"kernel-reads", &report_reads_left},
                                       {"slower-debian", &report_slower_programs}}) {
      if (wants(part, fs::exists(sources_.debian), "a --debian folder"))
        report(with_tracing_opt_ins(debian_set(sources_.debian)), trials_, card_);
    }
    if (wants("slower-examples")) report_slower_programs(examples_set(), trials_, card_);
    if (wants_k2("slower-k2")) report_slower_programs(k2_set(k2_, RuleBook::Default), trials_, card_);
  }

  void report_explain() {
    std::vector<ObjectSet> sets{examples_set()};
    if (!k2_.empty()) sets.push_back(k2_set(k2_, RuleBook::Default));
    if (fs::exists(sources_.cilium))
      sets.insert(sets.end(), {ObjectSet{"bpf_lxc.o", cilium_lxc_set(sources_.cilium, 0).orders},
                               cilium_host_set(sources_.cilium)});
    const fs::path config = sources_.tables / "otel.yml";
    if (fs::exists(sources_.profiler) && fs::exists(config)) sets.push_back(profiler_set(sources_.profiler, config));
    report_explained_work(sets, card_);
    report_past_the_limit(card_);
  }

  void report_sets() {
    if (wants("examples")) report_total_cut(sets_.emplace_back(examples_set()), 7, trials_, card_);
    for (const auto& [part, rules] : {std::pair("k2", RuleBook::K2), std::pair("k2-default", RuleBook::Default)}) {
      if (!wants_k2(part)) continue;
      sets_.push_back(k2_set(k2_, rules));
      report_k2_set(k2_, rules, trials_, card_);
    }
    if (wants("debian", fs::exists(sources_.debian), "a --debian folder")) {
      report_total_cut(sets_.emplace_back(debian_set(sources_.debian)), 15, trials_, card_);
      fmt::print("check of the originals on the host kernel: {:.1f} s\n",
                 run_engine("check", sets_.back().objects(), "--kernel host").seconds);
    }
    if (wants("lxc-short", fs::exists(sources_.cilium), "a --cilium folder"))
      report_total_cut(sets_.emplace_back(cilium_lxc_set(sources_.cilium, 10)), 15, trials_, card_);
    if (wants("lxc", fs::exists(sources_.cilium), "a --cilium folder"))
      report_total_cut(sets_.emplace_back(cilium_lxc_set(sources_.cilium, kLongRun)), 21, trials_, card_);
    const fs::path config = sources_.tables / "otel.yml";
    if (wants("profiler", fs::exists(sources_.profiler) && fs::exists(config), "--profiler, and otel.yml in --tables"))
      report_total_cut(sets_.emplace_back(profiler_set(sources_.profiler, config)), 13, trials_, card_);
    if (wants("host", fs::exists(sources_.cilium), "a --cilium folder"))
      report_large_object(sets_.emplace_back(cilium_host_set(sources_.cilium)), trials_, card_);
  }

  /// Of each set that has one, the run with the longest budget: that of its largest object.
  void write_plot() {
    std::vector<Curve> curves;
    for (const ObjectSet& set : sets_) {
      const Order& order = *std::ranges::max_element(set.orders, {}, &Order::seconds);
      const std::string file = order.object.filename();
      if (order.seconds >= 60)
        curves.push_back(
            {set.title.starts_with(file) ? file : fmt::format("{} ({})", file, set.title), trials_.of(order).run});
    }
    if (!wants("plot", !curves.empty(), "k2, k2-default, lxc or host")) return;
    write_file(sources_.plot, plot_size_against_time(curves));
    fmt::print("\nSize against time: {}\n", sources_.plot.string());
  }

  Sources sources_;
  std::vector<K2Program> k2_;
  /// Those that have been optimized.
  std::vector<ObjectSet> sets_;
  Trials trials_;
  Scorecard card_;
};

int run_benchmarks(int count, char** words) {
  Sources sources;
  std::vector<std::string> parts(kSetParts.begin(), kSetParts.end());
  parts.insert(parts.end(), kOtherParts.begin(), kOtherParts.end());
  parts.insert(parts.end(), kCallParts.begin(), kCallParts.end());
  parts.emplace_back("calls");
  CLI::App app("bpftrim's benchmarks");
  app.add_option("--k2", sources.k2, "The folder with the objects of the K2 set");
  app.add_option("--debian", sources.debian, "The folder with the unpacked packages of the Debian set");
  app.add_option("--cilium", sources.cilium, "The folder with Cilium's bpf_lxc.o and bpf_host.o");
  app.add_option("--katran", sources.katran, "A later build of Katran's balancer than that of the K2 set")
      ->check(CLI::ExistingFile);
  app.add_option("--profiler", sources.profiler, "The OpenTelemetry profiler's tracer.ebpf.amd64");
  app.add_option("--refused", sources.refused, "The folder with the objects of the refused set");
  app.add_option("--projects", sources.projects, "The folder with a folder of objects for each project to init");
  app.add_option("--tables", sources.tables, "The folder with k2.tsv, otel.yml and conformance.jsonl");
  app.add_option("--plot", sources.plot, "Where the plot of size against time goes");
  app.add_option("--only", sources.only, "Parts to run")->check(CLI::IsMember(parts));
  CLI11_PARSE(app, count, words);
  if (std::ranges::count(sources.only, "calls") > 0)
    sources.only.insert(sources.only.end(), kCallParts.begin(), kCallParts.end());
  Benchmarks(std::move(sources)).report();
  return 0;
}

}  // namespace
}  // namespace bpftrim

int main(int count, char** words) {
  try {
    setvbuf(stdout, nullptr, _IOLBF, 0);
    return bpftrim::run_benchmarks(count, words);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
