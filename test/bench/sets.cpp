#include "sets.h"

#include <elf.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "elf/toolchain.h"
#include "support/files.h"
#include "support/scanner.h"

namespace bpftrim {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kBalancer = "xdp-balancer";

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

ObjectSet set_of(std::string title, Paths objects, int seconds, const std::string& flags) {
  std::ranges::sort(objects);
  ObjectSet set{std::move(title)};
  for (const fs::path& object : objects) set.orders.push_back({object, seconds, flags});
  return set;
}

}  // namespace

Paths ObjectSet::objects() const {
  Paths paths;
  for (const Order& order : orders) paths.push_back(order.object);
  return paths;
}

std::vector<K2Program> read_k2_programs(const fs::path& folder, const fs::path& table) {
  std::vector<K2Program> programs;
  const std::string text = read_text_file(table);
  for (const std::string_view line : split(text, '\n')) {
    const std::vector<std::string_view> cells = split(line, '\t');
    if (cells.front() == "name" || cells.back() == "-") continue;
    const auto number = [&](std::size_t column) { return static_cast<int>(Scanner(cells.at(column)).number()); };
    const Order order{folder / fs::path(cells.at(cells.size() - 2)).filename(), cells.front() == kBalancer ? 60 : 10,
                      "--kernel host"};
    programs.push_back({std::string(cells.front()), number(1), number(2), std::string(cells.back()), order});
  }
  return programs;
}

const K2Program& balancer_among(const std::vector<K2Program>& programs) {
  const auto found = std::ranges::find(programs, kBalancer, &K2Program::name);
  if (found == programs.end()) throw std::runtime_error(fmt::format("k2.tsv lacks {}", kBalancer));
  return *found;
}

Order under(RuleBook rules, Order order) {
  if (rules == RuleBook::K2) order.flags += " --isa v3 --allow atomic-add --allow merge-shared";
  return order;
}

ObjectSet k2_set(const std::vector<K2Program>& programs, RuleBook rules) {
  ObjectSet set{rules == RuleBook::K2 ? "K2 set, K2's rules" : "K2 set, default rules"};
  for (const K2Program& program : programs) {
    const Order order = under(rules, program.order);
    if (std::ranges::count(set.orders, order) == 0) set.orders.push_back(order);
  }
  return set;
}

ObjectSet debian_set(const fs::path& folder) {
  Paths objects;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file() && !entry.is_symlink()) carve_objects(entry.path(), scratch_file("debian"), objects);
  }
  if (objects.empty()) throw std::runtime_error(folder.string() + " holds no BPF object");
  return set_of("Debian set", objects, 2, "--kernel none");
}

ObjectSet examples_set() {
  Paths objects;
  for (const fs::directory_entry& entry : fs::directory_iterator(BPFTRIM_BINARY_DIR "/examples")) {
    if (entry.path().extension() == ".o") objects.push_back(entry.path());
  }
  return set_of("Examples", objects, 10, "--kernel host");
}

ObjectSet cilium_lxc_set(const fs::path& folder, int seconds) {
  return set_of(fmt::format("bpf_lxc.o, --time {}", seconds), {folder / "bpf_lxc.o"}, seconds, "--kernel none");
}

ObjectSet profiler_set(const fs::path& object, const fs::path& config) {
  return {"The OpenTelemetry profiler", {{object, 60, "--kernel none", config}}};
}

ObjectSet cilium_host_set(const fs::path& folder) {
  return set_of("bpf_host.o", {folder / "bpf_host.o"}, 120, "--kernel host");
}

}  // namespace bpftrim
