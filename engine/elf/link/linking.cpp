#include "elf/link/linking.h"

#include <bpf/libbpf.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <memory>

#include "elf/btf/btf_editor.h"
#include "elf/file/byte_access.h"
#include "elf/file/libbpf.h"
#include "elf/file/section_names.h"
#include "support/descriptor.h"
#include "support/error.h"

// libbpf's linker is made for the parts of one program: it binds equal names to each other. These objects were loaded
// one by one, so their names are settled first. What is to be one becomes weak, and what is private gets another name.

namespace bpftrim {
namespace {

InputError refusal(const std::string& name, const std::string& path, std::string warning) {
  if (warning.empty()) warning = "libbpf gives no reason";
  if (const std::size_t at = warning.find(path); at != std::string::npos) warning.replace(at, path.size(), name);
  return InputError{fmt::format("{}: cannot be linked: {}", name, warning)};
}

/// The kernel's own list.
constexpr auto kGplCompatible = std::to_array<std::string_view>(
    {"GPL", "GPL v2", "GPL and additional rights", "Dual BSD/GPL", "Dual MIT/GPL", "Dual MPL/GPL"});

/// A file has one of each, whatever its variable is called.
bool is_singular_section(std::string_view name) { return name == "license" || name == "version"; }

class Linker {
 public:
  Linker(const std::vector<NamedObject>& objects, const LinkOptions& options)
      : objects_(objects), options_(options), renamed_(objects.size()) {
    for (const NamedObject& each : objects) images_.push_back(each.object.image());
  }

  LinkedObject link() && {
    require_btf_in_all_or_none();
    settle_license();
    list_names();
    settle_names();
    std::vector<std::string> notes;
    if (options_.parts_data) part_data_sections(images_, renamed_);
    if (options_.mends_sections) notes = part_managed_sections(images_, objects_, options_.same);
    list_kfuncs_once(images_);
    std::vector<std::pair<std::string, Bytes>> files;
    for (std::size_t input = 0; input < images_.size(); ++input) files.emplace_back(objects_[input].name, file(input));
    ElfImage linked = read_elf(run_static_linker(files));
    for (ElfSymbol& symbol : linked.symbols) {
      if (const auto was = bindings_.find(symbol.name); was != bindings_.end() && symbol.binding == STB_WEAK)
        symbol.binding = was->second;
    }
    if (options_.mends_sections) {
      even_out_legacy_maps(linked, images_);
      require_unambiguous_tags(linked);
    }
    return {Object::parse(write_elf(linked), "the linked object"), std::move(renamed_), std::move(notes)};
  }

 private:
  struct Owner {
    std::size_t input;
    ElfSymbol* symbol;
  };

  [[nodiscard]] const std::string& name_of(const Owner& owner) const { return objects_[owner.input].name; }
  [[nodiscard]] const ElfSection& section_of(const Owner& owner) const {
    return images_[owner.input].sections[owner.symbol->in_section() ? owner.symbol->section : 0];
  }

  void require_btf_in_all_or_none() const {
    const auto has_btf = [](const ElfImage& image) { return image.find_section(".BTF").has_value(); };
    const auto bare = std::ranges::find_if_not(images_, has_btf);
    if (bare != images_.end() && std::ranges::any_of(images_, has_btf)) {
      throw InputError(fmt::format("{}: has no BTF, and cannot be linked with objects that have; compile it with -g",
                                   objects_[bare - images_.begin()].name));
    }
  }

  void settle_license() {
    std::vector<Bytes*> sections;
    std::set<std::string> texts;
    for (ElfImage& image : images_) {
      const auto index = image.find_section("license");
      if (!index) continue;
      Bytes& data = *sections.emplace_back(&image.sections[*index].data);
      texts.emplace(data.begin(), std::ranges::find(data, 0));
    }
    if (sections.empty()) return;
    std::string license = options_.license;
    const auto is_compatible = [](const std::string& text) { return std::ranges::count(kGplCompatible, text) > 0; };
    if (license.empty() && texts.size() == 1) license = *texts.begin();
    if (license.empty() && texts.contains("GPL") && std::ranges::all_of(texts, is_compatible)) license = "GPL";
    if (license.empty() && texts.size() > 1) {
      throw InputError(fmt::format(R"(the objects have the licenses "{}"; name that of the result with --license)",
                                   fmt::join(texts, R"(", ")")));
    }
    // The variables that cover these sections keep their sizes.
    std::size_t size = license.size() + 1;
    for (const Bytes* data : sections) size = std::max(size, data->size());
    for (Bytes* data : sections) {
      data->assign(license.begin(), license.end());
      data->resize(size);
    }
  }

  void list_names() {
    for (std::size_t input = 0; input < images_.size(); ++input) {
      for (ElfSymbol& symbol : images_[input].symbols) {
        const bool is_label = symbol.type == STT_NOTYPE && symbol.binding == STB_LOCAL;
        if (symbol.name.empty() || is_label || symbol.type == STT_FILE || symbol.type == STT_SECTION) continue;
        owners_[symbol.name].push_back({input, &symbol});
      }
    }
  }

  [[nodiscard]] bool is_private(const Owner& owner) const {
    const std::string& section = section_of(owner).name;
    const bool is_expendable =
        owner.input < options_.expendable.size() && options_.expendable[owner.input].contains(owner.symbol->name);
    // Loaders find even a static map by its name, and an undefined symbol by nothing else.
    return owner.symbol->in_section() && (is_expendable || is_singular_section(section) ||
                                          (owner.symbol->binding == STB_LOCAL && !is_map_section(section)));
  }

  void settle_names() {
    std::vector<std::string> clashes;
    std::set<std::string> unused(options_.same.begin(), options_.same.end());
    for (const auto& [name, all] : owners_) {
      std::vector<Owner> lasting;
      std::ranges::copy_if(all, std::back_inserter(lasting), [&](const Owner& owner) { return !is_private(owner); });
      for (const Owner& owner : all) {
        if (is_private(owner) && (!lasting.empty() || owner.input != all.front().input)) rename(owner);
      }
      const bool is_defined =
          std::ranges::any_of(lasting, [](const Owner& owner) { return owner.symbol->in_section(); });
      if (lasting.size() < 2 || !is_defined) continue;
      if (unused.erase(name) != 0) {
        make_one(lasting);
      } else {
        clashes.push_back(fmt::format("{} ({} and {})", name, name_of(lasting[0]), name_of(lasting[1])));
      }
    }
    if (!unused.empty())
      throw InputError(fmt::format("--same {}: no two objects have a global symbol of this name", *unused.begin()));
    if (!clashes.empty())
      throw InputError(fmt::format("names clash: {}; say with --same NAME that they are one, or use --apart NAME",
                                   fmt::join(clashes, ", ")));
  }

  void rename(const Owner& owner) {
    std::string name = fmt::format("{}_{}", owner.symbol->name, owner.input + 1);
    while (owners_.contains(name)) name += '_';
    renamed_[owner.input][owner.symbol->name] = name;
    owner.symbol->name = name;
  }

  /// What two definitions must agree on besides their types, which libbpf compares.
  [[nodiscard]] std::string content_of(const Owner& owner) const {
    const ElfSection& section = section_of(owner);
    const ElfSymbol& symbol = *owner.symbol;
    const auto lies_in_it = [&](const ElfRelocation& each) { return each.offset - symbol.value < symbol.size; };
    if (section.is_code()) return code_of(owner);
    if (std::ranges::any_of(section.relocations, lies_in_it)) {
      throw InputError(fmt::format("--same {}: {} initializes it with programs or maps, so it cannot be shared",
                                   symbol.name, name_of(owner)));
    }
    if (section.type == SHT_NOBITS) return fmt::format("{} {}", section.name, symbol.size);
    const ByteView bytes = slice(section.data, symbol.value, symbol.size, symbol.name);
    return section.name + ' ' + std::string(bytes.begin(), bytes.end());
  }

  /// Equal instructions do the same only if all that they refer to is one as well.
  [[nodiscard]] std::string code_of(const Owner& owner) const {
    const std::vector<Function>& functions = objects_[owner.input].object.functions();
    const auto function = std::ranges::find(functions, owner.symbol->name, &Function::name);
    if (function == functions.end() || function->untouchable) return name_of(owner);
    for (const Reference& reference : function->environment.references) {
      const bool is_shared = reference.kind == RefKind::Core || reference.kind == RefKind::Extern ||
                             std::ranges::count(options_.same, reference.name) > 0;
      if (!is_shared) {
        throw InputError(fmt::format("--same {}: it uses {}, of which {} has its own", function->name, reference.name,
                                     name_of(owner)));
      }
    }
    return function->fingerprint;
  }

  void make_one(const std::vector<Owner>& owners) {
    const Owner* first = nullptr;
    for (const Owner& owner : owners) {
      if (!owner.symbol->in_section()) continue;
      if (first == nullptr) first = &owner;
      if (content_of(owner) != content_of(*first)) {
        throw InputError(fmt::format("--same {}: {} and {} define it differently", owner.symbol->name, name_of(*first),
                                     name_of(owner)));
      }
      bindings_.try_emplace(owner.symbol->name, owner.symbol->binding);
      owner.symbol->binding = STB_WEAK;
    }
  }

  Bytes file(std::size_t input) {
    ElfImage& image = images_[input];
    for (std::size_t index = 0; index < image.sections.size(); ++index) {
      if (is_debug_section(image.sections[index].name)) image.remove_section(index);
    }
    const auto section = image.find_section(".BTF");
    if (!section || renamed_[input].empty()) return write_elf(image);
    Bytes& bytes = image.sections[*section].data;
    const Btf btf(bytes);
    BtfEditor editor(btf);
    for (BtfId id = 0; id < btf.types().size(); ++id) {
      const BtfType& type = btf.type(id);
      constexpr std::string_view kCallbackTag = "exception_callback:";
      if (type.kind == BtfKind::DeclTag && type.name.starts_with(kCallbackTag)) {
        const auto callback = renamed_[input].find(type.name.substr(kCallbackTag.size()));
        if (callback != renamed_[input].end()) editor.rename(id, std::string(kCallbackTag) + callback->second);
      }
      const auto name = renamed_[input].find(type.name);
      if (name != renamed_[input].end() && (type.kind == BtfKind::Function || type.kind == BtfKind::Variable))
        editor.rename(id, name->second);
    }
    bytes = editor.bytes();
    return write_elf(image);
  }

  const std::vector<NamedObject>& objects_;
  const LinkOptions& options_;
  std::vector<ElfImage> images_;
  std::map<std::string, std::vector<Owner>> owners_;
  std::vector<std::map<std::string, std::string>> renamed_;
  /// What the symbols were that are weak only for the linker.
  std::map<std::string, std::uint8_t> bindings_;
};

}  // namespace

Bytes run_static_linker(const std::vector<std::pair<std::string, Bytes>>& files) {
  std::string first_warning;
  const LibbpfListener listener([&](std::string_view line, bool is_warning) {
    if (is_warning && first_warning.empty()) first_warning = line;
  });
  const MemoryFile output;
  const std::unique_ptr<bpf_linker, decltype(&bpf_linker__free)> linker(bpf_linker__new(output.path().c_str(), nullptr),
                                                                        bpf_linker__free);
  if (!linker) throw EnvironmentError("libbpf's linker does not start; it needs /proc");
  for (const auto& [name, bytes] : files) {
    const MemoryFile input(bytes);
    if (bpf_linker__add_file(linker.get(), input.path().c_str(), nullptr) != 0)
      throw refusal(name, input.path(), first_warning);
  }
  if (bpf_linker__finalize(linker.get()) != 0) throw refusal("the inputs", output.path(), first_warning);
  return read_file(output.path());
}

LinkedObject link_objects(const std::vector<NamedObject>& objects, const LinkOptions& options) {
  if (objects.size() == 1 && options.same.empty() && options.license.empty()) return {objects.front().object, {{}}};
  return Linker(objects, options).link();
}

}  // namespace bpftrim
