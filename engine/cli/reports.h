#pragma once

#include "driver/bench.h"
#include "driver/check/budget_check.h"
#include "driver/fuse/fusion_job.h"
#include "driver/init/init.h"
#include "driver/kernel_listing.h"
#include "driver/replay/commands.h"
#include "driver/specialize/specialization_job.h"
#include "driver/watch/commands.h"

namespace bpftrim {

// What each command prints: a table for people, and JSON in the format "bpftrim-report", version 1. A field may be
// added to that, but none changed or removed.

std::string to_table(const OptimizeReport& report);
std::string to_json(const OptimizeReport& report);
std::string to_table(const ReplayReport& report);
std::string to_json(const ReplayReport& report);
std::string to_table(const ComparisonReport& comparison);
std::string to_json(const ComparisonReport& comparison);
std::string to_table(const SeccompVerifyReport& report);
std::string to_json(const SeccompVerifyReport& report);
std::string to_table(const CheckReport& report);
std::string to_json(const CheckReport& report);
/// Of `explain`, with `top` hot spots of each kind, and as one HTML page that needs no other file.
std::string explanation_table(const CheckReport& report, std::size_t top);
std::string explanation_page(const CheckReport& report, std::size_t top);
std::string to_table(const BenchReport& report);
std::string to_json(const BenchReport& report);
std::string to_table(const SpecializeResult& result);
std::string to_json(const SpecializeResult& result);
std::string to_table(const SiteListing& listing);
std::string to_json(const SiteListing& listing);
std::string to_table(const CostProfile& profile);
std::string to_table(const InitReport& report);
std::string to_json(const InitReport& report);
std::string to_table(const KernelListing& listing);
std::string to_json(const KernelListing& listing);

// Of all declared fusions, and of the one that a command line names.
std::string to_table(const FuseResult& result);
std::string to_json(const FuseResult& result);
std::string to_table(const FusionJob& job, const OptimizeReport& optimized);
std::string to_json(const FusionJob& job, const OptimizeReport& optimized);

/// The cycle's line, after one for each of its notes.
std::string cycle_text(const CycleReport& report);
/// One line.
std::string cycle_json(const CycleReport& report);

/// `state` is a word, such as "armed". `map` may be empty.
std::string state_json(std::string_view state, const std::string& map);

}  // namespace bpftrim
