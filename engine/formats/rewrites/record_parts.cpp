#include "formats/rewrites/record_parts.h"

#include <fmt/core.h>

#include "proof/splice/spelling.h"
#include "support/error.h"
#include "support/text.h"

namespace bpftrim {

RecordedSource RecordedSource::parse(Scanner& in) {
  std::string digest = parse_digest(in);
  if (in.done()) in.fail("a path");
  return {std::string(in.rest()), std::move(digest)};
}

std::string RecordedSource::text() const { return fmt::format("  from {} {}\n", digest, exact(path)); }

const std::string& exact(const std::string& value) {
  if (trim(printable(value)) != value)
    throw InputError(fmt::format(R"("{}": a rewrite file holds no control characters or outer blanks)", value));
  return value;
}

std::string parse_digest(Scanner& in) {
  const std::string_view word = in.word();
  if (word.size() != 32 || word.find_first_not_of("0123456789abcdef") != std::string_view::npos)
    in.fail("32 hex digits");
  return std::string(word);
}

std::string parse_result_name(Scanner& in) {
  std::string name(in.rest());
  if (!is_file_name(name)) in.fail("a file name without a folder");
  return name;
}

}  // namespace bpftrim
