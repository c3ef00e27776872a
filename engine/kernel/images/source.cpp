#include "kernel/images/source.h"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>
#include <charconv>

#include "support/error.h"
#include "support/scanner.h"

namespace bpftrim {
namespace {

using SourceKind = KernelSource::Kind;

constexpr std::string_view kDigits = "0123456789";
constexpr std::string_view kNameCharacters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-+~";
constexpr std::string_view kRegistryScheme = "oci://";

bool has_only(std::string_view text, std::string_view characters) {
  return !text.empty() && text.find_first_not_of(characters) == std::string_view::npos;
}

bool fits_glob(const std::string& pattern, const std::string& text) {
  return fnmatch(pattern.c_str(), text.c_str(), 0) == 0;
}

/// Removes an ending such as "/arm64".
const Machine* take_machine(std::string_view& text, char separator) {
  for (const Machine* machine : {&kAmd64, &kArm64}) {
    for (const std::string_view word : {machine->name, machine->uname, machine->title}) {
      if (!text.ends_with(fmt::format("{}{}", separator, word))) continue;
      text.remove_suffix(word.size() + 1);
      return machine;
    }
  }
  return nullptr;
}

bool is_package(std::string_view file) { return file.ends_with(".deb") || file.ends_with(".rpm"); }

std::string file_name_in(std::string_view url) {
  return std::filesystem::path(url.substr(0, url.find_first_of("?#"))).filename().string();
}

std::string checked_url(std::string_view url) {
  const std::size_t mark = url.rfind(kDigestMark);
  std::string digest(mark == std::string_view::npos ? "" : url.substr(mark + kDigestMark.size()));
  std::ranges::transform(digest, digest.begin(), [](unsigned char c) { return std::tolower(c); });
  if (digest.size() != 64 || !has_only(digest, "0123456789abcdef")) {
    throw InputError(
        fmt::format("{}: a URL needs the digest of its file; end it with {} and the 64 digits that sha256sum prints",
                    url, kDigestMark));
  }
  return fmt::format("{}{}{}", url.substr(0, mark), kDigestMark, digest);
}

KernelSource packages_source(std::string_view text, const std::filesystem::path& folder) {
  constexpr std::string_view kAnd = " + ";
  KernelSource source{.kind = SourceKind::Packages};
  for (std::size_t start = 0, end = 0; end < text.size(); start = end + kAnd.size()) {
    end = std::min(text.find(kAnd, start), text.size());
    const std::string_view part = trim(text.substr(start, end - start));
    source.parts.push_back(is_url(part) ? checked_url(part) : (folder / part).string());
  }
  const std::string& first = source.parts.front();
  source.name = is_url(first) ? file_name_in(first) : std::filesystem::path(first).filename().string();
  return source;
}

KernelSource registry_source(std::string_view text) {
  text.remove_prefix(kRegistryScheme.size());
  std::string_view reference = text;
  const Machine* machine = take_machine(reference, '/');
  const std::string name = std::filesystem::path(reference).filename().string();
  if (name.find_first_of(":@") == std::string::npos || !has_only(reference, std::string(kNameCharacters) + "/:@"))
    throw InputError(fmt::format("{0}{1}: expected {0}REGISTRY/NAME:TAG, or @sha256:DIGEST", kRegistryScheme, text));
  return {SourceKind::Registry,
          name.substr(0, name.find('@')) + std::string(text.substr(reference.size())),
          {std::string(reference)},
          machine};
}

/// Without its machine, a release of the generic flavour would read as the start of the cloud flavour's.
std::string with_flavour(std::string_view release) {
  const bool is_generic = leading_numbers(release).size() > 2 && !fits_glob("*-[a-z]*", std::string(release));
  return fmt::format("{}{}", release, is_generic ? kGenericFlavour : "");
}

KernelSource unnamed_source(std::string_view text, const std::filesystem::path& folder) {
  const std::string whole(text);
  if (text == "none" || text == "host") return {text == "host" ? SourceKind::Host : SourceKind::None, whole};
  if (text.starts_with(kRegistryScheme)) return registry_source(text);
  std::error_code ignored;
  const bool is_file = std::ranges::count(kStockKernels, text) == 0 && is_regular_file(folder / text, ignored);
  if (is_url(text) || is_package(text) || (!is_file && text.find(" + ") != std::string_view::npos))
    return packages_source(text, folder);
  std::string_view version = text;
  const Machine* const of_release = take_machine(version, '-');
  const Machine* const machine = of_release != nullptr ? of_release : take_machine(version, '/');
  const bool is_version = has_only(version, kNameCharacters) && leading_numbers(version).size() >= 2;
  if (!is_file && (is_version || version == kLatestKernel))
    return {SourceKind::Debian, whole, {of_release != nullptr ? with_flavour(version) : std::string(version)}, machine};
  if (!is_file && fits_glob("[0-9]*.[0-9]*/*", whole) && !exists((folder / text).parent_path(), ignored))
    throw InputError(fmt::format("{}: no such kernel; guests are amd64 or arm64 machines", text));
  if (!is_file && fits_glob("[!./]*.*/*:*", whole))
    throw InputError(fmt::format("{}: no such kernel; for a container image, write {}{}", text, kRegistryScheme, text));
  if (is_file || text.find('/') != std::string_view::npos)
    return {SourceKind::Image, (folder / text).string(), {(folder / text).string()}};
  if (split(text, ',').size() > 1)
    throw InputError(
        fmt::format("{0}: several kernels need a --kernel each, or in a file brackets, as in [{0}]", text));
  throw InputError(
      fmt::format("{}: no such kernel; give host, none, latest, a version such as 6.12, or the path or the URL of an "
                  "image or a package",
                  text));
}

struct VersionBound {
  std::string_view relation;
  std::vector<int> version;
};

/// None if it is no range.
std::vector<VersionBound> bounds_of(std::string_view pattern) {
  std::vector<VersionBound> bounds;
  const auto add = [&](std::string_view relation, std::string_view version) {
    if (!has_only(version, ".0123456789") || version.ends_with('.') || leading_numbers(version).empty())
      throw InputError(fmt::format(R"("{}" is no range of kernels, as ">=6.1", "<6.6" and 5.10..6.1 are)", pattern));
    bounds.push_back({relation, leading_numbers(version)});
  };
  const std::size_t dots = pattern.find("..");
  if (dots != std::string_view::npos && has_only(pattern, " .0123456789")) {
    const std::string_view last = trim(pattern.substr(dots + 2));
    if (dots > 0) add(">=", trim(pattern.substr(0, dots)));
    if (dots == 0 || !last.empty()) add("<=", last);
  } else if (pattern.starts_with('<') || pattern.starts_with('>')) {
    for (std::string_view rest = pattern; !rest.empty();) {
      const std::string_view bound = rest.substr(0, rest.find_first_of("<>", 1));
      const std::string_view relation = bound.substr(0, bound.size() > 1 && bound[1] == '=' ? 2 : 1);
      const std::vector<std::string_view> versions = split(bound.substr(relation.size()), ',');
      add(relation, versions.size() == 1 ? versions.front() : "");
      rest.remove_prefix(bound.size());
    }
  }
  for (const VersionBound& lower : bounds) {
    for (VersionBound upper : bounds) {
      upper.version.resize(std::min(upper.version.size(), lower.version.size()));
      const std::vector<int> least(lower.version.begin(), lower.version.begin() + std::ssize(upper.version));
      if (lower.relation.starts_with('>') && upper.relation.starts_with('<') && upper.version < least)
        throw InputError(fmt::format(R"(the range "{}" holds no kernel; its lower end comes first)", pattern));
    }
  }
  return bounds;
}

/// Only as many numbers count as the bound has, so 6.1.5 is neither below nor above 6.1.
bool is_within(const VersionBound& bound, std::vector<int> version) {
  version.resize(bound.version.size());
  if (version == bound.version) return bound.relation.ends_with('=');
  return (version < bound.version) == bound.relation.starts_with('<');
}

}  // namespace

KernelSource KernelSource::sibling_for(const Machine& other) const {
  std::string_view stem = name;
  if (take_machine(stem, '/') == nullptr) take_machine(stem, '-');
  return {kind, &other == &host_machine() ? std::string(stem) : fmt::format("{}/{}", stem, other.name), parts, &other};
}

KernelSource parse_kernel(std::string_view text, const std::filesystem::path& folder) {
  text = trim(text);
  const std::size_t equals = text.find('=');
  const std::string_view name = trim(text.substr(0, equals));
  std::error_code ignored;
  if (equals == std::string_view::npos || !has_only(name, kNameCharacters) || exists(folder / text, ignored))
    return unnamed_source(text, folder);
  KernelSource source = unnamed_source(trim(text.substr(equals + 1)), folder);
  if (source.parts.empty() || name == "host" || name == "none")
    throw InputError(fmt::format("{}: host and none neither take another name nor give theirs", text));
  source.name = name;
  return source;
}

void add_distinct(std::vector<KernelSource>& sources, KernelSource source) {
  const auto namesake = std::ranges::find(sources, source.name, &KernelSource::name);
  if (namesake == sources.end()) {
    sources.push_back(std::move(source));
  } else if (*namesake != source) {
    throw InputError(fmt::format("two kernels are called {}; give one a name of its own", source.name));
  }
}

bool is_url(std::string_view text) { return text.starts_with("https://") || text.starts_with("http://"); }

std::vector<int> leading_numbers(std::string_view release) {
  std::vector<int> numbers;
  while (release.find_first_of(kDigits) == 0) {
    const auto parsed = std::from_chars(release.begin(), release.end(), numbers.emplace_back());
    release = {parsed.ptr, release.end()};
    if (!release.starts_with('.')) break;
    release.remove_prefix(1);
  }
  return numbers;
}

bool is_kernel_range(const std::string& pattern) { return !bounds_of(pattern).empty(); }

bool matches_kernel(const std::string& pattern, const KernelName& kernel) {
  if (const std::vector<VersionBound> bounds = bounds_of(pattern); !bounds.empty()) {
    const std::vector<int> version = leading_numbers(kernel.release);
    return !version.empty() && std::ranges::all_of(bounds, [&](const auto& each) { return is_within(each, version); });
  }
  std::string_view general = pattern;
  if (const Machine* machine = take_machine(general, '/');
      machine != nullptr && kernel.release.ends_with(fmt::format("-{}", machine->name)) &&
      matches_kernel(std::string(general), kernel))
    return true;
  const std::filesystem::path name = kernel.name;
  std::string_view stem = kernel.name;
  return fits_glob(pattern, name) || fits_glob(pattern, name.filename()) || fits_glob(pattern, kernel.release) ||
         fits_glob(pattern + "[-.+]*", kernel.release) ||
         (take_machine(stem, '/') != nullptr && fits_glob(pattern, std::string(stem)));
}

bool selects_kernel(const std::vector<std::string>& patterns, const KernelName& kernel) {
  return patterns.empty() ||
         std::ranges::any_of(patterns, [&](const std::string& each) { return matches_kernel(each, kernel); });
}

}  // namespace bpftrim
