#include "analyzer/kernel/debian/elf_needs.h"

#include "analyzer/base/support/text.h"

#include <gelf.h>
#include <memory>

namespace lockgap {
namespace {

void addDynamicEntries(Elf* elf, Elf_Scn* section, size_t strings, ElfNeeds& needs) {
  Elf_Data* data = elf_getdata(section, nullptr);
  GElf_Dyn entry{};
  for (int index = 0; gelf_getdyn(data, index, &entry) != nullptr; ++index) {
    const char* text = elf_strptr(elf, strings, entry.d_un.d_val);
    if (text != nullptr && entry.d_tag == DT_NEEDED)
      needs.libraries.emplace_back(text);
    else if (text != nullptr && (entry.d_tag == DT_RUNPATH || entry.d_tag == DT_RPATH))
      needs.folders = split(text, ":");
  }
}

} // namespace

ElfNeeds elfNeeds(std::string bytes) {
  elf_version(EV_CURRENT);
  const std::unique_ptr<Elf, decltype(&elf_end)> elf(elf_memory(bytes.data(), bytes.size()),
                                                     elf_end);
  ElfNeeds needs;
  GElf_Phdr segment{};
  for (int index = 0; gelf_getphdr(elf.get(), index, &segment) != nullptr; ++index) {
    if (segment.p_type == PT_INTERP && segment.p_offset < bytes.size())
      needs.loader = &bytes[segment.p_offset];
  }
  for (Elf_Scn* section = elf_nextscn(elf.get(), nullptr); section != nullptr;
       section = elf_nextscn(elf.get(), section)) {
    if (GElf_Shdr header{};
        gelf_getshdr(section, &header) != nullptr && header.sh_type == SHT_DYNAMIC)
      addDynamicEntries(elf.get(), section, header.sh_link, needs);
  }
  return needs;
}

} // namespace lockgap
