#pragma once

#include "elf/file/elf_image.h"
#include "elf/object.h"

// A linker joins the sections of one name, and the types of all inputs. Loaders and the kernel give some of these a
// meaning as a whole, which joining them would change. Each function here throws InputError for what it cannot mend.

namespace bpftrim {

/// A data section is one map value, which may hold only one lock, and which cannot be mapped if it holds any field that
/// the kernel manages. So such a section gets a name of its own where another input has that name too. `same` are the
/// variables that are one. Returns a sentence for each new name.
std::vector<std::string> part_managed_sections(std::vector<ElfImage>& images, const std::vector<NamedObject>& objects,
                                               const std::vector<std::string>& same);

/// Leaves each kfunc in the BTF section of only the first input that declares it. The linker of libbpf 1.1 asks for the
/// size of whatever a section lists twice, and a function has none.
void list_kfuncs_once(std::vector<ElfImage>& images);

/// Loaders divide a section of legacy map definitions evenly among its symbols. So shorter definitions are padded with
/// zeros, and the copies that shared maps leave behind are dropped.
void even_out_legacy_maps(ElfImage& linked, const std::vector<ElfImage>& inputs);

/// The tag on the head of a list or a tree names a struct, and the kernel takes the first of that name.
void require_unambiguous_tags(const ElfImage& linked);

}  // namespace bpftrim
