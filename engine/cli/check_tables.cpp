#include "cli/check_output.h"
#include "cli/table_parts.h"

namespace bpftrim {

using std::to_string;

std::string to_table(const StatsReport& report) {
  Row headings{"object", "program", "section", ">slots", ">stack", ">maps", "isa"};
  for (const KernelName& kernel : report.kernels)
    headings.insert(headings.end(), {">verified on " + kernel.name, ">JIT bytes"});
  Table table(headings);
  std::string notes;
  int slots = 0;
  for (const StatsReport::File& file : report.objects) {
    slots += file.slots;
    for (const StatsReport::Program& program : file.programs) {
      Row row{&program == file.programs.data() ? file.input : "",
              program.name,
              program.section,
              to_string(program.slots),
              to_string(program.stack_bytes),
              to_string(program.maps),
              fmt::format("v{}", program.isa)};
      for (std::size_t i = 0; i < program.verdicts.size(); ++i) {
        const LoadResult& verdict = program.verdicts[i];
        row.insert(row.end(), {verified(verdict), verdict.loaded ? to_string(verdict.jit_bytes) : ""});
        if (!verdict.loaded)
          notes +=
              note(file.input, program.name, fmt::format("refused on {}: {}", report.kernels[i].name, verdict.reason));
      }
      table.add(row);
    }
    for (const SkippedFunction& function : file.skipped)
      notes += note(file.input, function.name, "only its slots are counted: " + function.reason);
  }
  return paragraphs(table, notes, fmt::format("{} slots.\n", slots));
}

}  // namespace bpftrim
