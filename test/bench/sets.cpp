#include "sets.h"

#include <elf.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <map>

#include "support/files.h"
#include "support/scanner.h"
#include "support/table.h"

namespace bpftrim {
namespace {

namespace fs = std::filesystem;
using std::to_string;

/// What all runs of a set add up to.
class Totals {
 public:
  EngineRun optimize(const fs::path& object, int seconds, const std::string& flags, const fs::path& folder) {
    set.originals.push_back(object);
    set.results.push_back(folder / object.filename());
    EngineRun run = run_engine("optimize", {object}, fmt::format("--time {} {}", seconds, flags), set.results.back());
    before_ += run.slots_before;
    after_ += run.slots_after;
    candidates_ += run.chain_candidates;
    chain_seconds_ += run.chain_seconds;
    worst_share_ = std::max(worst_share_, (run.seconds - run.kernel_seconds) / seconds);
    peak_ = std::max(peak_, run.peak_mebibytes);
    refused_ +=
        std::ranges::count_if(run.programs, [](const ProgramFigures& program) { return program.banned_slots > 0; });
    return run;
  }

  void print() const {
    fmt::print("{} objects, {} -> {} slots ({}); a kernel refused a step in {} programs\n", set.results.size(), before_,
               after_, percent_change(before_, after_), refused_);
    fmt::print("longest run, kernel loads aside: {:.2f} times --time; most memory: {:.0f} MiB\n", worst_share_, peak_);
    fmt::print("chains ran {:.0f} candidates on tests a second and core, proofs included\n",
               candidates_ / chain_seconds_);
  }

  Optimized set;

 private:
  int before_ = 0;
  int after_ = 0;
  int refused_ = 0;
  double candidates_ = 0;
  double chain_seconds_ = 0;
  double worst_share_ = 0;
  double peak_ = 0;
};

/// Writes out each BPF object that starts anywhere in a file.
void carve_objects(const fs::path& file, const fs::path& folder, Paths& objects) {
  const Bytes bytes = read_file(file);
  int count = 0;
  for (std::size_t at = 0; at + sizeof(Elf64_Ehdr) <= bytes.size(); ++at) {
    if (std::memcmp(&bytes[at], ELFMAG, SELFMAG) != 0) continue;
    Elf64_Ehdr header{};
    std::memcpy(&header, &bytes[at], sizeof header);
    const std::size_t size = at == 0 ? bytes.size() : header.e_shoff + std::size_t{header.e_shnum} * header.e_shentsize;
    if (header.e_machine != EM_BPF || size > bytes.size() - at) continue;
    objects.push_back(folder /
                      (at == 0 ? file.filename().string() : fmt::format("{}.{}.o", file.filename().string(), count++)));
    write_file(objects.back(), ByteView(bytes).subspan(at, size));
  }
}

}  // namespace

Optimized report_k2_set(const fs::path& folder, const fs::path& table, const fs::path& scratch) {
  fmt::print("\nK2 set, K2's rules, --time 10 an object and 60 for the balancer\n");
  Table rows({"program", ">clang", ">K2", ">bpftrim", ">cut"});
  Totals totals;
  std::map<fs::path, EngineRun> runs;
  double our_cuts = 0;
  double k2_cuts = 0;
  int count = 0;
  const std::string text = read_text_file(table);
  for (const std::string_view line : split(text, '\n')) {
    const std::vector<std::string_view> cells = split(line, '\t');
    if (cells.front() == "name" || cells.back() == "-") continue;
    const fs::path object = folder / fs::path(cells.at(cells.size() - 2)).filename();
    const int seconds = cells.front() == "xdp-balancer" ? 60 : 10;
    if (!runs.contains(object))
      runs[object] = totals.optimize(object, seconds, "--kernel host --isa v3 --allow atomic-add --allow merge-shared",
                                     scratch / "k2");
    const auto program = std::ranges::find(runs[object].programs, cells.back(), &ProgramFigures::section);
    if (program == runs[object].programs.end() || to_string(program->slots_before) != cells.at(1)) {
      throw std::runtime_error(fmt::format("{} is not the object that holds {}", object.string(), cells.front()));
    }
    rows.add({std::string(cells[0]), std::string(cells[1]), std::string(cells.at(2)), to_string(program->slots_after),
              percent_change(program->slots_before, program->slots_after)});
    our_cuts += 1 - 1.0 * program->slots_after / program->slots_before;
    k2_cuts += 1 - 1.0 * Scanner(cells[2]).number() / program->slots_before;
    ++count;
  }
  fmt::print("{}mean cut of {} programs: {:.1f}%, K2's {:.1f}%\n", rows.text(), count, 100 * our_cuts / count,
             100 * k2_cuts / count);
  totals.print();
  return totals.set;
}

Optimized report_debian_set(const fs::path& folder, const fs::path& scratch) {
  Paths objects;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file() && !entry.is_symlink()) carve_objects(entry.path(), scratch / "debian", objects);
  }
  if (objects.empty()) throw std::runtime_error(folder.string() + " holds no BPF object");
  Totals totals;
  for (const std::string kernel : {"none", "host"}) {
    fmt::print("\nDebian set, default rules, --time 2 an object, --kernel {}\n", kernel);
    totals = {};
    for (const fs::path& object : objects) totals.optimize(object, 2, "--kernel " + kernel, scratch / kernel);
    totals.print();
  }
  fmt::print("check of the originals on the host kernel: {:.1f} s\n",
             run_engine("check", objects, "--kernel host").seconds);
  return totals.set;
}

Optimized report_examples(const fs::path& scratch) {
  fmt::print("\nExamples, default rules, --time 10 an object\n");
  Totals totals;
  for (const fs::directory_entry& entry : fs::directory_iterator(BPFTRIM_BINARY_DIR "/examples")) {
    if (entry.path().extension() == ".o") totals.optimize(entry.path(), 10, "--kernel host", scratch / "examples");
  }
  totals.print();
  return totals.set;
}

void report_other_kernels(const std::string& title, const Optimized& set) {
  const std::vector<std::string> kernels{"host", "5.10", "6.1", "6.12"};
  std::string flags;
  for (const std::string& kernel : kernels) flags += " --kernel " + kernel;
  const EngineRun before = run_engine("stats", set.originals, flags);
  const EngineRun after = run_engine("stats", set.results, flags);
  Table rows({"kernel", ">originals that load", ">lost", ">verified", ">after", ">change"});
  for (std::size_t kernel = 0; kernel < kernels.size(); ++kernel) {
    int loaded = 0;
    int lost = 0;
    std::int64_t old_work = 0;
    std::int64_t new_work = 0;
    for (std::size_t i = 0; i < before.programs.size(); ++i) {
      const ProgramFigures::Verdict original = before.programs[i].verdicts.at(kernel);
      const ProgramFigures::Verdict result = after.programs.at(i).verdicts.at(kernel);
      if (!original.loaded) continue;
      ++loaded;
      lost += result.loaded ? 0 : 1;
      old_work += original.verified;
      new_work += result.verified;
    }
    rows.add({kernels[kernel], to_string(loaded), to_string(lost), to_string(old_work), to_string(new_work),
              percent_change(old_work, new_work)});
  }
  fmt::print("\n{}, optimized with the host kernel alone, on each kernel\n{}", title, rows.text());
}

}  // namespace bpftrim
