// Stands in for libFuzzer in the normal build: runs a target on some files, and on seeded mutations of each.
// A file whose name starts with "refused-" must be refused, and any other taken.

#include <fmt/core.h>

#include <algorithm>

#include "support/random.h"
#include "targets.h"

namespace bpftrim {
namespace {

constexpr int kMutationsPerFile = 50;

Bytes mutated(Bytes bytes, Random& random) {
  const auto anywhere = [&] { return bytes.begin() + static_cast<std::ptrdiff_t>(random.below(bytes.size())); };
  for (std::size_t left = 1 + random.below(3); left > 0 && !bytes.empty(); --left) {
    const auto at = anywhere();
    switch (random.below(8)) {
      case 0: bytes.erase(at, at + std::min<std::ptrdiff_t>(bytes.end() - at, 8)); break;
      case 1: bytes.insert(at, std::uint8_t{*anywhere()}); break;
      case 2: *at = *anywhere(); break;
      case 3: *at = random.word(); break;
      default: *at ^= 1 << random.below(8);
    }
  }
  return bytes;
}

bool passes(const std::filesystem::path& file) {
  const Bytes seed = read_file(file);
  if (target_accepts(seed) == file.filename().string().starts_with("refused-")) {
    fmt::print(stderr, "{}: gets the wrong verdict\n", file.string());
    return false;
  }
  Random random(1);
  for (int i = 0; i < kMutationsPerFile; ++i) target_accepts(mutated(seed, random));
  return true;
}

}  // namespace
}  // namespace bpftrim

int main(int count, char** words) {
  return count > 1 && std::all_of(words + 1, words + count, bpftrim::passes) ? 0 : 1;
}
