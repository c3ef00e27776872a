#include "synthetic.h"

#include "bpf/encoding.h"
#include "elf/file/elf_image.h"

namespace bpftrim {

Bytes xdp_object(const std::vector<Code>& bodies) {
  ElfImage image{.header = {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
                            .e_type = ET_REL,
                            .e_machine = EM_BPF,
                            .e_version = EV_CURRENT},
                 .sections = {{}, {.name = "xdp", .type = SHT_PROGBITS, .flags = SHF_ALLOC | SHF_EXECINSTR}},
                 .symbols = {{}}};
  Bytes& text = image.sections.back().data;
  for (const Code& body : bodies) {
    const Bytes encoded = encode(body);
    image.symbols.push_back({.name = "p" + std::to_string(image.symbols.size() - 1),
                             .value = text.size(),
                             .size = encoded.size(),
                             .type = STT_FUNC,
                             .binding = STB_GLOBAL,
                             .section = 1});
    text.insert(text.end(), encoded.begin(), encoded.end());
  }
  return write_elf(image);
}

}  // namespace bpftrim
