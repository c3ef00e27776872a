#pragma once

#include "driver/check/measure/measurement.h"

namespace bpftrim {

/// Shows a kernel the code that the values in `.rodata` switch off. `setups` are those of the object's ordinary loads,
/// and `verdicts` has a row of those for each. Returns the further loads of each program.
std::vector<std::vector<Load>> load_behind_switches(Kernel& kernel, const Input& input,
                                                    const std::vector<NamedSetup>& setups,
                                                    const std::vector<std::vector<Load>>& verdicts);

/// Whether such a load is refused for a reason that says nothing against the code behind the switches.
bool is_inconclusive(const Load& load);

/// Whether one `Load::rodata` sets all that another does, and perhaps more.
bool includes_values(const std::string& whole, const std::string& part);

}  // namespace bpftrim
