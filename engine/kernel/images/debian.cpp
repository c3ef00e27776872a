#include "kernel/images/debian.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "kernel/images/debian_servers.h"
#include "kernel/images/source.h"
#include "support/error.h"
#include "support/hash.h"
#include "support/scanner.h"

namespace bpftrim {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

constexpr std::string_view kKeyring = "/usr/share/keyrings/debian-archive-keyring.gpg";
/// They sign releases that are only in the archive.
constexpr std::string_view kRetiredKeys = "/usr/share/keyrings/debian-archive-removed-keys.gpg";

fs::path keyring() {
  const std::string_view own = trim(environment_variable("BPFTRIM_DEBIAN_KEYRING"));
  return fs::absolute(own.empty() ? kKeyring : own);
}

struct DebianRelease {
  std::string_view suite;
  /// Of its own kernel. Its backports have the later ones, up to that of the next release.
  std::string_view series;
};

/// The last is the one in the making, whose kernel is not settled.
constexpr auto kDebianReleases = std::to_array<DebianRelease>(
    {{"buster", "4.19"}, {"bullseye", "5.10"}, {"bookworm", "6.1"}, {"trixie", "6.12"}, {"forky", ""}});

std::string backports_of(const DebianRelease& release) { return std::string(release.suite) + "-backports"; }

/// Where a version may be, the likeliest first.
std::vector<std::string> suites_for(const std::string& version) {
  const std::vector<int> wanted = leading_numbers(series_of(version));
  const DebianRelease* last = kDebianReleases.end() - 2;
  while (version != kLatestKernel && last != kDebianReleases.begin() && leading_numbers(last->series) > wanted) --last;
  if (wanted == leading_numbers(last->series)) {
    if (last == kDebianReleases.begin()) return {std::string(last->suite)};
    return {std::string(last->suite), backports_of(last[-1])};
  }
  if (version != kLatestKernel && wanted < leading_numbers(last->series)) return {};
  if (!last[1].series.empty()) return {backports_of(*last)};
  std::vector suites{backports_of(*last), std::string(last[1].suite), backports_of(last[1])};
  if (version == kLatestKernel) suites.emplace_back(last->suite);  // A mirror may have nothing else.
  return suites;
}

bool is_debian_suite(std::string_view suite) {
  constexpr std::array<std::string_view, 5> kAliases{"sid", "oldstable", "stable", "testing", "unstable"};
  return std::ranges::count(kAliases, suite) + std::ranges::count(kDebianReleases, suite, &DebianRelease::suite) > 0;
}

/// The one that this machine's apt uses, or else Debian's own, as the build found it in debootstrap.
std::string default_mirror() {
  const std::string format = "$(REPO_URI) $(RELEASE) $(COMPONENT) $(LABEL)";
  // Only the label tells Debian from other archives for certain, and it is known only after an `apt-get update`.
  for (const bool labelled : {true, false}) {
    const std::string targets = run_command(
        {{"apt-get", "indextargets", labelled ? "--release-info" : "--no-release-info", "--format", format}}, 60s);
    for (const std::string_view line : split(targets, '\n')) {
      const std::vector<std::string_view> words = split(line, ' ');
      if (words.size() != 4 || words[2] != "main" || !is_debian_suite(words[1])) continue;
      if (labelled ? words[3] == "Debian" : words[0].ends_with("/debian/")) return std::string(words[0]);
    }
  }
  return BPFTRIM_DEFAULT_MIRROR;
}

/// Read after the machine's configuration, so that its proxies hold, and its hooks, state and laxness do not.
std::string apt_configuration(const fs::path& scratch, const Machine& machine) {
  return fmt::format(R"(#clear APT::Update;
#clear APT::Architectures;
#clear APT::Default-Release;
APT::Architecture "{1}";
APT::Update::Error-Mode "any";
APT::Get::AllowUnauthenticated "false";
APT::Sandbox::User "root";
Acquire::AllowInsecureRepositories "false";
Acquire::Retries "1";
Dir::Etc::SourceList "{0}/sources.list";
Dir::Etc::SourceParts "{0}/none";
Dir::Etc::Preferences "/dev/null";
Dir::Etc::PreferencesParts "{0}/none";
Dir::State "{0}";
Dir::State::Lists "{0}/lists";
Dir::State::status "/dev/null";
Dir::Cache "{0}/cache";
Dir::Cache::pkgcache "pkgcache.bin";
)",
                     scratch.string(), machine.name);
}

bool is_older_release(const ServedKernel& a, const ServedKernel& b) {
  const auto order = leading_numbers(a.release) <=> leading_numbers(b.release);
  return order == 0 ? ::strverscmp(a.release.c_str(), b.release.c_str()) < 0 : order < 0;
}

std::string nearest_versions(const std::string& version, const std::set<std::vector<int>>& series,
                             const std::vector<ServedKernel>& of_its_series) {
  std::vector<std::string> names;
  for (const ServedKernel& kernel : of_its_series) names.push_back(kernel.release);
  const std::vector<int> wanted = leading_numbers(series_of(version));
  const auto add = [&](const std::vector<int>& each) { names.push_back(fmt::format("{}", fmt::join(each, "."))); };
  if (const auto below = series.lower_bound(wanted); of_its_series.empty() && below != series.begin())
    add(*std::prev(below));
  if (const auto above = series.upper_bound(wanted); of_its_series.empty() && above != series.end()) add(*above);
  return fmt::format("the nearest {} {}", names.size() == 1 ? "is" : "are", fmt::join(names, ", "));
}

}  // namespace

std::string series_of(std::string_view release) {
  std::vector<int> numbers = leading_numbers(release);
  numbers.resize(2);
  return fmt::format("{}.{}", numbers[0], numbers[1]);
}

bool names_release(std::string_view version, std::string_view release) {
  const std::string_view stem = release.substr(0, release.rfind('-'));  // Less the machine.
  if (stem == version || fmt::format("{}{}", stem, kGenericFlavour) == version) return true;
  if (!stem.ends_with("-cloud")) return false;
  return version == kLatestKernel ||
         (stem.starts_with(version) && std::string_view(".+-").find(stem[version.size()]) != std::string_view::npos);
}

DebianServers debian_servers() {
  DebianServers servers{std::string(trim(environment_variable("BPFTRIM_DEBIAN_MIRROR"))),
                        std::string(trim(environment_variable("BPFTRIM_DEBIAN_ARCHIVE")))};
  if (servers.mirror.empty() && servers.archive.empty()) servers.archive = BPFTRIM_DEFAULT_ARCHIVE;
  if (servers.mirror.empty()) servers.mirror = default_mirror();
  if (servers.mirror.empty())
    throw EnvironmentError("apt knows no Debian mirror on this machine; set BPFTRIM_DEBIAN_MIRROR to the URL of one");
  return servers;
}

DebianKernels::DebianKernels(const Machine& machine, fs::path scratch, Patience patience)
    : machine_(machine), scratch_(std::move(scratch)), patience_(std::move(patience)) {
  if (!find_program("apt-get") || !fs::exists(keyring())) {
    throw EnvironmentError(
        fmt::format("that takes apt, and in {} the keys of the debian-archive-keyring package; or give an image or a "
                    "package",
                    keyring().string()));
  }
  const DebianServers servers = debian_servers();
  mirror_ = servers.mirror;
  archive_ = servers.archive;
  for (const std::string_view stock : kStockKernels) seen_.insert(leading_numbers(stock));
}

std::string DebianKernels::apt(const fs::path& lists, const std::string& tool,
                               const std::vector<std::string>& request) {
  Command command{.arguments = {"env", "LC_ALL=C", tool, "-q", "-c", lists / "apt.conf"}, .directory = lists};
  command.arguments.insert(command.arguments.end(), request.begin(), request.end());
  return run_command(command, shortened(15min, patience_));
}

std::optional<std::vector<ServedKernel>> DebianKernels::served_at(const std::string& url, const std::string& suite) {
  const fs::path lists = scratch_ / digest(url + ' ' + suite);
  for (const char* folder : {"lists/partial", "cache/archives/partial", "none"}) fs::create_directories(lists / folder);
  write_file(lists / "apt.conf", apt_configuration(lists, machine_));
  std::string options = fmt::format("arch={} target=Packages signed-by={}", machine_.name, keyring().string());
  if (url != mirror_) {  // What the archive holds is no longer signed anew.
    if (keyring() == kKeyring && fs::exists(kRetiredKeys)) options += fmt::format(",{}", kRetiredKeys);
    options += " check-valid-until=no";
  }
  write_file(lists / "sources.list", fmt::format("deb [{}] {} {} main\n", options, url, suite));
  try {
    apt(lists, "apt-get", {"update"});
  } catch (const EnvironmentError& error) {
    if (std::string_view(error.what()).find("does not have a Release file") == std::string_view::npos) throw;
    return std::nullopt;
  }
  const std::string listing = apt(lists, "apt-cache", {"pkgnames", "linux-"});
  const std::vector<std::string_view> names = split(listing, '\n');
  std::vector<ServedKernel> served;
  for (const std::string_view name : names) {
    constexpr std::string_view kImage = "linux-image-";
    if (!name.starts_with(kImage) || !name.ends_with(machine_.name)) continue;
    ServedKernel kernel{std::string(name.substr(kImage.size())), suite, lists};
    if (leading_numbers(kernel.release).empty()) continue;
    // Since Linux 6.19 the first only depends on the others.
    for (const char* part : {"image", "binary", "base", "modules"}) {
      const std::string package = fmt::format("linux-{}-{}", part, kernel.release);
      if (std::ranges::count(names, package) > 0) kernel.packages.push_back(package);
    }
    seen_.insert(leading_numbers(series_of(kernel.release)));
    served.push_back(std::move(kernel));
  }
  return served;
}

std::vector<ServedKernel> DebianKernels::served_in(const std::string& suite,
                                                   const std::function<bool(const ServedKernel&)>& is_wanted,
                                                   std::vector<std::string>& problems) {
  const std::optional<std::vector<ServedKernel>> mirrored = served_at(mirror_, suite);
  std::vector<ServedKernel> served = mirrored.value_or(std::vector<ServedKernel>());
  const bool is_in_the_making = suite.starts_with(kDebianReleases.back().suite);
  if (archive_.empty() || (!mirrored && is_in_the_making) || std::ranges::any_of(served, is_wanted)) return served;
  try {
    std::ranges::move(served_at(archive_, suite).value_or(std::vector<ServedKernel>()), std::back_inserter(served));
  } catch (const EnvironmentError& error) {
    if (!mirrored)
      problems.push_back(fmt::format("{} is not on the mirror, and for the archive {}", suite, error.what()));
  }
  return served;
}

ServedKernel DebianKernels::find(const std::string& version) {
  const auto is_named = [&](const ServedKernel& each) { return names_release(version, each.release); };
  // Only an exact release may have left a suite that the mirror still has.
  const bool is_exact = version != kLatestKernel && version != series_of(version);
  std::vector<ServedKernel> named;
  std::vector<ServedKernel> of_its_series;
  std::vector<std::string> problems;
  for (const std::string& suite : suites_for(version)) {
    for (const ServedKernel& kernel :
         served_in(suite, [&](const ServedKernel& each) { return !is_exact || is_named(each); }, problems)) {
      if (is_named(kernel)) named.push_back(kernel);
      if (names_release(series_of(version), kernel.release)) of_its_series.push_back(kernel);
    }
    if (!named.empty() && version != kLatestKernel) break;
  }
  if (!named.empty()) return std::ranges::max(named, is_older_release);
  std::ranges::sort(of_its_series, is_older_release);
  const std::string nearest = nearest_versions(version, seen_, of_its_series);
  if (!problems.empty()) throw EnvironmentError(fmt::format("{} on the mirror; {}", nearest, problems.front()));
  const bool may_have_left = seen_.lower_bound(leading_numbers(series_of(version))) != seen_.end();
  const char* elsewhere =
      archive_.empty() && may_have_left ? ", and BPFTRIM_DEBIAN_ARCHIVE names a place for older ones" : "";
  throw InputError(fmt::format("{}: Debian serves no such kernel for {}; {}. `bpftrim kernels` lists all{}", version,
                               machine_.name, nearest, elsewhere));
}

std::vector<ServedKernel> DebianKernels::all(std::vector<std::string>& problems) {
  std::vector<ServedKernel> kernels;
  for (const DebianRelease& release : kDebianReleases) {
    for (const std::string& suite : {std::string(release.suite), backports_of(release)}) {
      std::ranges::copy_if(served_in(
                               suite, [](const ServedKernel&) { return true; }, problems),
                           std::back_inserter(kernels),
                           [](const ServedKernel& each) { return names_release(kLatestKernel, each.release); });
    }
  }
  if (kernels.empty() && problems.empty())
    problems.emplace_back("the mirror has no suite with a kernel; check its URL");
  std::ranges::sort(kernels, is_older_release);
  std::ranges::stable_sort(kernels, {}, [](const ServedKernel& each) {
    const std::vector<std::string> suites = suites_for(series_of(each.release));
    return std::pair(leading_numbers(series_of(each.release)), suites.end() - std::ranges::find(suites, each.suite));
  });
  return kernels;
}

std::vector<fs::path> DebianKernels::download(const ServedKernel& kernel) {
  std::vector<std::string> request{"download"};
  request.insert(request.end(), kernel.packages.begin(), kernel.packages.end());
  apt(kernel.lists, "apt-get", request);
  std::vector<fs::path> files;
  for (const fs::path& file : fs::directory_iterator(kernel.lists)) {
    if (file.extension() == ".deb") files.push_back(file);
  }
  return files;
}

}  // namespace bpftrim
