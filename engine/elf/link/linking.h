#pragma once

#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "elf/file/elf_image.h"
#include "elf/object.h"
#include "support/files.h"

namespace bpftrim {

struct LinkOptions {
  /// Maps, globals and functions that several objects define, and that are one.
  std::vector<std::string> same;
  /// For each object, global names that nothing outside it relies on. They are changed where they clash.
  std::vector<std::set<std::string>> expendable;
  /// The result's license. If this is empty, the objects must agree, or all be compatible with one that says "GPL".
  std::string license;
  /// Whether sections of one name are kept from spoiling each other. Results that were recorded without that keep their
  /// bytes.
  bool mends_sections = true;
  /// Whether each data section stays a map of its own, so that it can be one that exists already. The new names of
  /// sections are then among the `renamed`.
  bool parts_data = false;
};

struct LinkedObject {
  Object object;
  /// For each input, the new names of the symbols that clashed and were local or expendable.
  std::vector<std::map<std::string, std::string>> renamed;
  /// A sentence for each section that got another name.
  std::vector<std::string> notes;
};

/// One object with the code, maps, globals, BTF and CO-RE records of all. Every reference keeps its meaning: names that
/// a linker would bind across objects are errors, weak ones included, unless they are among `same`. Throws InputError.
LinkedObject link_objects(const std::vector<NamedObject>& objects, const LinkOptions& options);

/// Runs libbpf's static linker on files, each with what messages call it. Throws InputError with libbpf's complaint.
Bytes run_static_linker(const std::vector<std::pair<std::string, Bytes>>& files);

// A linker joins the sections of one name, and the types of all inputs. Loaders and the kernel give some of these a
// meaning as a whole, which joining them would change. Each function here throws InputError for what it cannot mend.

/// A data section is one map value, which may hold only one lock, and which cannot be mapped if it holds any field that
/// the kernel manages. So such a section gets a name of its own where another input has that name too. `same` are the
/// variables that are one. Returns a sentence for each new name.
std::vector<std::string> part_managed_sections(std::vector<ElfImage>& images, const std::vector<NamedObject>& objects,
                                               const std::vector<std::string>& same);

/// Gives each data section whose name an earlier input has too a name of its own, which it adds to `renamed`.
void part_data_sections(std::vector<ElfImage>& images, std::vector<std::map<std::string, std::string>>& renamed);

/// Leaves each kfunc in the BTF section of only the first input that declares it. The linker of libbpf 1.1 asks for the
/// size of whatever a section lists twice, and a function has none.
void list_kfuncs_once(std::vector<ElfImage>& images);

/// Loaders divide a section of legacy map definitions evenly among its symbols. So shorter definitions are padded with
/// zeros, and the copies that shared maps leave behind are dropped.
void even_out_legacy_maps(ElfImage& linked, const std::vector<ElfImage>& inputs);

/// The tag on the head of a list or a tree names a struct, and the kernel takes the first of that name.
void require_unambiguous_tags(const ElfImage& linked);

}  // namespace bpftrim
