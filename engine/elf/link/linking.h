#pragma once

#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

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

}  // namespace bpftrim
