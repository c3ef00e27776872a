// A module's BTF continues the kernel's, and holds what the kernel proper has not. So many modules repeat one type, and
// the one that needs the fewest others is taken for it.

#include "kernel/images/modules.h"

#include <bpf/btf.h>
#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <sstream>
#include <thread>
#include <unordered_set>

#include "elf/file/elf_image.h"
#include "elf/file/libbpf.h"
#include "kernel/images/archives.h"
#include "kernel/images/store.h"
#include "support/descriptor.h"
#include "support/error.h"
#include "support/hash.h"
#include "support/scanner.h"
#include "support/threads.h"

namespace bpftrim {
namespace {

using OwnedBtf = std::unique_ptr<btf, decltype(&btf__free)>;

std::string index_word(KernelNeed::Kind kind, std::string_view name) {
  return fmt::format("{}{}", kind == KernelNeed::Kind::Type ? "+" : "", name);
}

/// Of the types from number `first` on.
std::vector<std::string> words_of(const btf* types, std::uint32_t first) {
  std::vector<std::string> words;
  for (std::uint32_t id = first; id < btf__type_cnt(types); ++id) {
    const btf_type* type = btf__type_by_id(types, id);
    const char* name = btf__name_by_offset(types, type->name_off);
    if (name == nullptr || *name == '\0') continue;
    if (btf_is_func(type) || btf_is_var(type)) words.push_back(index_word(KernelNeed::Kind::Symbol, name));
    if (btf_is_composite(type) || btf_is_any_enum(type) || btf_is_typedef(type))
      words.push_back(index_word(KernelNeed::Kind::Type, name));
  }
  return words;
}

std::string with_underscores(std::string_view name) {
  std::string text(name);
  std::ranges::replace(text, '-', '_');
  return text;
}

struct ScannedModule {
  std::string name;
  std::filesystem::path file;
  /// Names or aliases.
  std::vector<std::string> dependencies;
  std::vector<std::string> aliases;
  std::vector<std::string> words;
};

void read_module_info(ByteView section, ScannedModule& module) {
  const std::string text(section.begin(), section.end());
  for (const std::string_view entry : split(text, '\0')) {
    const std::string_view value = entry.substr(entry.find('=') + 1);
    if (entry.starts_with("alias=")) module.aliases.push_back(with_underscores(value));
    std::vector<std::string_view> needed;
    if (entry.starts_with("depends=")) needed = split(value, ',');
    if (entry.starts_with("softdep=pre:")) needed = split(value.substr(4, value.find("post:") - 4), ' ');
    std::ranges::transform(needed, std::back_inserter(module.dependencies), with_underscores);
  }
}

/// One that cannot be read provides nothing.
void scan_module(ScannedModule& module, btf* base) try {
  const Bytes file = decompressed(read_file(module.file));
  read_module_info(native_section(file, ".modinfo"), module);
  const LibbpfListener silence;
  const OwnedBtf types(btf__parse_raw_split(MemoryFile(native_section(file, ".BTF")).path().c_str(), base), btf__free);
  if (types) module.words = words_of(types.get(), btf__type_cnt(base));
} catch (const InputError&) {
  module.words.clear();
}

/// Gives each module the names of all that it needs, directly or not.
void close_dependencies(std::vector<ScannedModule>& modules) {
  std::map<std::string, const ScannedModule*> known;
  for (const ScannedModule& module : modules) known.emplace(module.name, &module);
  for (const ScannedModule& module : modules) {
    for (const std::string& alias : module.aliases) known.emplace(alias, &module);
  }
  for (ScannedModule& module : modules) {
    std::set<std::string> all;
    for (std::vector<std::string> pending = module.dependencies; !pending.empty();) {
      const auto found = known.find(pending.back());
      pending.pop_back();
      if (found != known.end() && all.insert(found->second->name).second)
        std::ranges::copy(found->second->dependencies, std::back_inserter(pending));
    }
    module.dependencies.assign(all.begin(), all.end());
  }
}

}  // namespace

std::string module_name(const std::filesystem::path& file) {
  const std::filesystem::path plain = file.extension() == ".ko" ? file.filename() : file.stem();
  return plain.extension() == ".ko" ? with_underscores(plain.stem().string()) : "";
}

std::string index_modules(const KernelImage& kernel) {
  const LibbpfListener silence;
  const Bytes raw = types_in(kernel);
  const OwnedBtf base(btf__new(raw.data(), raw.size()), btf__free);
  if (!base) return "";
  std::vector<ScannedModule> modules;
  for (const std::filesystem::path& file : std::filesystem::recursive_directory_iterator(kernel.modules)) {
    if (std::string name = module_name(file); !name.empty()) modules.push_back({std::move(name), file});
  }
  std::ranges::sort(modules, {}, &ScannedModule::file);
  for_each_in_parallel(modules.size(), std::max(std::thread::hardware_concurrency(), 1U),
                       [&](std::size_t index, std::size_t /*thread*/) { scan_module(modules[index], base.get()); });
  close_dependencies(modules);
  std::ranges::stable_sort(modules, {}, [](const ScannedModule& module) { return module.dependencies.size(); });

  const std::vector<std::string> built_in = words_of(base.get(), 1);
  std::unordered_set<std::string> provided(built_in.begin(), built_in.end());
  std::string text;
  for (ScannedModule& module : modules) {
    std::erase_if(module.words, [&](const std::string& word) { return !provided.insert(word).second; });
    text += fmt::format("{}\t{}\t{}\n", module.file.lexically_relative(kernel.modules).string(),
                        fmt::join(module.dependencies, " "), fmt::join(module.words, " "));
  }
  return text;
}

void ModuleFinder::read_index() {
  has_index_ = true;
  std::filesystem::path file = kernel_.modules / kModuleIndex;
  if (!exists(file) && !cache_folder().empty()) {
    const std::string image(kernel_.image.begin(), kernel_.image.end());
    const auto changed = last_write_time(kernel_.modules).time_since_epoch().count();
    file =
        cache_folder() / "modules" / digest(fmt::format("{} {} {}", digest(image), kernel_.modules.string(), changed));
  }
  std::string text = exists(file) ? read_text_file(file) : index_modules(kernel_);
  try {
    if (!exists(file) && !cache_folder().empty()) write_file(file, text);
  } catch (const std::runtime_error&) {  // The next run makes it again.
    file.clear();
  }
  std::istringstream lines(text);
  for (std::string path, dependencies, words;
       std::getline(lines, path, '\t') && std::getline(lines, dependencies, '\t') && std::getline(lines, words);) {
    const std::string name = module_name(path);
    const std::vector<std::string_view> needed = split(dependencies, ' ');
    modules_[name] = {path, {needed.begin(), needed.end()}};
    for (const std::string_view word : split(words, ' ')) providers_.emplace(word, name);
  }
}

void ModuleFinder::add(const std::string& name, std::vector<KernelModule>& modules) {
  const auto listed = modules_.find(name);
  if (listed == modules_.end() || !taken_.insert(name).second) return;
  for (const std::string& dependency : listed->second.dependencies) add(dependency, modules);
  modules.push_back({name, decompressed(read_file(kernel_.modules / listed->second.file))});
}

std::vector<KernelModule> ModuleFinder::take(const std::vector<KernelNeed>& needs) try {
  std::vector<KernelModule> modules;
  if (needs.empty() || kernel_.modules.empty()) return modules;
  if (!has_index_) read_index();
  for (const auto& [kind, name] : needs) {
    if (kind == KernelNeed::Kind::Module) {
      add(with_underscores(name), modules);
    } else if (const auto provider = providers_.find(index_word(kind, name)); provider != providers_.end()) {
      add(provider->second, modules);
    }
  }
  return modules;
} catch (const std::runtime_error& error) {
  throw EnvironmentError(fmt::format("cannot read the modules in {}: {}", kernel_.modules.string(), error.what()));
}

}  // namespace bpftrim
