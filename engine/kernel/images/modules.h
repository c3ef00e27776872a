#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "kernel/images/image.h"
#include "kernel/loader/job.h"

namespace bpftrim {

/// The file among a kernel's modules that spares reading them all.
constexpr std::string_view kModuleIndex = "bpftrim.index";

/// The option that gives modules BTF.
constexpr std::string_view kModuleTypesOption = "CONFIG_DEBUG_INFO_BTF_MODULES";

/// Such as "nf_conntrack" of "nf-conntrack.ko.xz". Empty for a file that is no module.
std::string module_name(const std::filesystem::path& file);

/// The text of that file: for each module, what it depends on, and the functions and types for which it is the one to
/// load. That takes some seconds.
std::string index_modules(const KernelImage& kernel);

/// Picks the modules that one guest needs.
class ModuleFinder {
 public:
  /// `kernel` must outlive it.
  explicit ModuleFinder(const KernelImage& kernel) : kernel_(kernel) {}

  /// Those that have what the kernel proper lacks of `needs`, each after those that it depends on, and without those
  /// that an earlier call gave.
  std::vector<KernelModule> take(const std::vector<KernelNeed>& needs);
  /// For a guest that was started anew.
  void forget() { taken_.clear(); }

 private:
  struct Listed {
    std::string file;
    std::vector<std::string> dependencies;
  };

  void read_index();
  void add(const std::string& name, std::vector<KernelModule>& modules);

  const KernelImage& kernel_;
  bool has_index_ = false;
  std::map<std::string, Listed> modules_;
  /// By the index's word for a function or a type.
  std::map<std::string, std::string, std::less<>> providers_;
  std::set<std::string> taken_;
};

}  // namespace bpftrim
