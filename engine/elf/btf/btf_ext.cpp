#include "elf/btf/btf_ext.h"

#include <fmt/core.h>

#include <array>
#include <map>

#include "elf/file/byte_access.h"
#include "support/error.h"
#include "support/input_limits.h"

namespace bpftrim {
namespace {

/// Magic number, version 1 and no flags.
constexpr std::uint32_t kSignature = 0x0001eb9f;
constexpr std::size_t kWord = sizeof(std::uint32_t);
constexpr std::array<std::uint32_t, 3> kMinRecordSizes{8, 16, 12};

/// The header ends in one of these for each table. The offset counts from the end of the header.
struct Extent {
  std::uint32_t offset = 0;
  std::uint32_t size = 0;
};
constexpr std::size_t extent_position(std::size_t table) { return 2 * kWord + table * sizeof(Extent); }

using RelocationsByOffset = std::multimap<std::uint64_t, ElfRelocation>;

[[noreturn]] void ext_damaged(std::string_view cause) {
  throw InputError(fmt::format(".BTF.ext is damaged: {}", cause));
}

/// Takes the relocations of its records out of `relocations`.
ExtTable read_table(ByteView section, std::uint64_t start, std::uint32_t size, std::uint32_t min_record_size,
                    RelocationsByOffset& relocations, LimitedSum& records) {
  ByteReader in(slice(section, start, size, ".BTF.ext"), "a table of .BTF.ext");
  ExtTable table{.record_size = in.next()};
  if (!in.done() && (table.record_size < min_record_size || table.record_size % kWord != 0)) {
    ext_damaged(fmt::format("it has records of {} bytes", table.record_size));
  }
  while (!in.done()) {
    ExtBlock& block = table.blocks.emplace_back(ExtBlock{.section_name = in.next()});
    input_limit::kSections.require(table.blocks.size());
    for (std::uint32_t left = in.next(); left > 0; --left) {
      records.add(1);
      ExtRecord& record = block.records.emplace_back();
      if (const auto relocation = relocations.extract(start + in.offset())) record.relocation = relocation.mapped();
      record.offset = in.next();
      for (std::size_t at = kWord; at < table.record_size; at += kWord) record.words.push_back(in.next());
    }
  }
  return table;
}

void write_table(const ExtTable& table, ElfSection& section) {
  const std::size_t start = section.data.size();
  for (const ExtBlock& block : table.blocks) {
    if (block.records.empty()) continue;
    if (section.data.size() == start) append_value(section.data, table.record_size);
    append_value(section.data, block.section_name);
    append_value(section.data, static_cast<std::uint32_t>(block.records.size()));
    for (const ExtRecord& record : block.records) {
      if (record.relocation) section.relocations.emplace_back(*record.relocation).offset = section.data.size();
      append_value(section.data, record.offset);
      for (const std::uint32_t word : record.words) append_value(section.data, word);
    }
  }
}

}  // namespace

BtfExt read_btf_ext(const ElfSection& section) {
  const auto signature = read_at<std::uint32_t>(section.data, 0, ".BTF.ext");
  const auto header_size = read_at<std::uint32_t>(section.data, kWord, ".BTF.ext");
  if (signature != kSignature || header_size < extent_position(BtfExt::kCore) || header_size % sizeof(Extent) != 0) {
    ext_damaged("its header is not valid");
  }
  const ByteView header = slice(section.data, 0, header_size, ".BTF.ext");
  BtfExt ext{.header = Bytes(header.begin(), header.end())};

  LimitedSum records(input_limit::kExtRecords);
  RelocationsByOffset relocations;
  for (const ElfRelocation& relocation : section.relocations) relocations.emplace(relocation.offset, relocation);
  for (std::size_t index = 0; extent_position(index) < header_size; ++index) {
    const auto extent = read_at<Extent>(header, extent_position(index));
    if (extent.size == 0) continue;
    if (index < ext.tables.size()) {
      ext.tables[index] = read_table(section.data, std::uint64_t{header_size} + extent.offset, extent.size,
                                     kMinRecordSizes.at(index), relocations, records);
    } else {
      ext.complete = false;
    }
  }
  if (!relocations.empty() || section.explicit_addends) ext.complete = false;
  return ext;
}

void write_btf_ext(const BtfExt& ext, ElfSection& section) {
  section.data = ext.header;
  section.relocations.clear();
  for (std::size_t index = 0; extent_position(index) < ext.header.size(); ++index) {
    const std::size_t start = section.data.size();
    if (index < ext.tables.size()) write_table(ext.tables[index], section);
    write_at(section.data, extent_position(index),
             Extent{.offset = static_cast<std::uint32_t>(start - ext.header.size()),
                    .size = static_cast<std::uint32_t>(section.data.size() - start)});
  }
}

}  // namespace bpftrim
