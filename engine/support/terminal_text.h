#pragma once

#include <string>
#include <string_view>

// Names come from objects and files that a pull request controls. A terminal obeys control characters in them, and the
// runner of a CI job obeys a line that looks like one of its commands.

namespace bpftrim {

/// Lines that are only shown. Control, invisible and direction-changing characters and bytes that are no UTF-8 become
/// U+FFFD. A backslash breaks up what a runner would obey: "::" at the start of a line, "##[" and "##vso[".
std::string terminal_text(std::string_view text);

/// The same for JSON, which keeps its values, since those characters become escapes.
std::string terminal_json(std::string_view json);

}  // namespace bpftrim
