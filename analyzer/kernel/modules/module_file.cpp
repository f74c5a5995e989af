#include "analyzer/kernel/modules/module_file.h"

#include "analyzer/base/support/error.h"
#include "analyzer/base/support/files.h"
#include "analyzer/base/support/process.h"
#include "analyzer/base/support/text.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <gelf.h>
#include <libkmod.h>
#include <memory>

namespace lockgap {
namespace {

namespace fs = std::filesystem;

/// An entry of the __versions section: the kernel's struct modversion_info.
struct ImportedVersion {
  uint64_t checksum;
  std::array<char, 56> symbol;
};
static_assert(sizeof(ImportedVersion) == 64);

std::string decompressed(const fs::path& file) {
  static const std::map<std::string, std::string> decompressors = {
      {".xz", "xz"}, {".zst", "zstd"}, {".gz", "gzip"}};
  const auto found = decompressors.find(file.extension());
  if (found == decompressors.end()) {
    return readFile(file);
  }
  return executeOrFail({{found->second, "-dc", file}}, "cannot decompress " + file.string(),
                       "Fetch or install this kernel again.");
}

/// What modinfo would print, or nothing if `bytes` are no module. libkmod is given them in a file
/// of their own, since Debian's build of it cannot decompress gzip.
std::multimap<std::string, std::string> modinfoOf(const std::string& bytes) {
  const TemporaryDirectory folder;
  const fs::path file = folder.path() / "module.ko";
  writeFile(file, bytes);

  const char* noConfiguration = nullptr;
  const std::unique_ptr<kmod_ctx, decltype(&kmod_unref)> context(
      kmod_new(folder.path().c_str(), &noConfiguration), kmod_unref);
  kmod_module* module = nullptr;
  if (!context || kmod_module_new_from_path(context.get(), file.c_str(), &module) < 0) {
    return {};
  }
  std::multimap<std::string, std::string> modinfo;
  kmod_list* entries = nullptr;
  if (kmod_module_get_info(module, &entries) > 0) {
    for (kmod_list* entry = entries; entry != nullptr; entry = kmod_list_next(entries, entry)) {
      modinfo.emplace(kmod_module_info_get_key(entry), kmod_module_info_get_value(entry));
    }
    kmod_module_info_free_list(entries);
  }
  kmod_module_unref(module);
  return modinfo;
}

using ElfFile = std::unique_ptr<Elf, decltype(&elf_end)>;

ElfFile openElf(std::string& bytes) {
  elf_version(EV_CURRENT);
  return {elf_memory(bytes.data(), bytes.size()), elf_end};
}

/// modpost labels the checksum of an exported symbol __crc_NAME.
std::multimap<std::string, size_t> exportedChecksums(std::string& bytes) {
  constexpr std::string_view label = "__crc_";
  const ElfFile elf = openElf(bytes);
  std::multimap<std::string, size_t> offsets;
  for (Elf_Scn* section = elf_nextscn(elf.get(), nullptr); section != nullptr;
       section = elf_nextscn(elf.get(), section)) {
    GElf_Shdr table{};
    if (gelf_getshdr(section, &table) == nullptr || table.sh_type != SHT_SYMTAB) {
      continue;
    }
    GElf_Sym symbol{};
    for (int i = 0; gelf_getsym(elf_getdata(section, nullptr), i, &symbol) != nullptr; ++i) {
      const char* name = elf_strptr(elf.get(), table.sh_link, symbol.st_name);
      GElf_Shdr home{};
      if (name != nullptr && std::string_view(name).starts_with(label) &&
          symbol.st_shndx != SHN_UNDEF &&
          gelf_getshdr(elf_getscn(elf.get(), symbol.st_shndx), &home) != nullptr) {
        offsets.emplace(name + label.size(), home.sh_offset + symbol.st_value);
      }
    }
  }
  return offsets;
}

} // namespace

std::string canonicalModuleName(std::string name) {
  std::ranges::replace(name, '-', '_');
  return name;
}

SymbolVersions parseSymbolVersions(const std::string& moduleSymvers) {
  SymbolVersions versions;
  for (const std::string& line : splitLines(moduleSymvers)) {
    if (const auto columns = split(line, "\t"); columns.size() > 1) {
      versions[columns[1]] = static_cast<uint32_t>(std::strtoul(columns[0].c_str(), nullptr, 16));
    }
  }
  return versions;
}

ModuleFile::ModuleFile(const fs::path& file)
    : bytes_(decompressed(file)), modinfo_(modinfoOf(bytes_)) {
  const std::vector<std::string> names = info("name");
  if (names.empty()) {
    throw Error(file.string() + " is not a kernel module", "Build or fetch it again.");
  }
  name_ = names.front();
}

ModuleFile::Extent ModuleFile::section(std::string_view wanted) {
  const ElfFile elf = openElf(bytes_);
  size_t nameTable = 0;
  if (!elf || elf_getshdrstrndx(elf.get(), &nameTable) != 0) {
    return {};
  }
  for (Elf_Scn* section = elf_nextscn(elf.get(), nullptr); section != nullptr;
       section = elf_nextscn(elf.get(), section)) {
    GElf_Shdr header{};
    gelf_getshdr(section, &header);
    const char* name = elf_strptr(elf.get(), nameTable, header.sh_name);
    if (name != nullptr && name == wanted && header.sh_offset <= bytes_.size() &&
        header.sh_size <= bytes_.size() - header.sh_offset) {
      return {header.sh_offset, header.sh_size};
    }
  }
  return {};
}

std::vector<std::string> ModuleFile::info(const std::string& key) const {
  std::vector<std::string> values;
  for (auto [entry, end] = modinfo_.equal_range(key); entry != end; ++entry) {
    values.push_back(entry->second);
  }
  return values;
}

std::vector<std::string> ModuleFile::dependencies() const {
  return split(join(info("depends"), ","), ",");
}

std::vector<std::string> ModuleFile::softDependencies() const {
  std::vector<std::string> names;
  bool before = false;
  for (const std::string& word : split(join(info("softdep"), " "), " ")) {
    if (word.ends_with(':')) {
      before = word == "pre:";
    } else if (before) {
      names.push_back(word);
    }
  }
  return names;
}

std::vector<std::string> ModuleFile::parameters() const {
  std::vector<std::string> names;
  for (const char* key : {"parmtype", "parm"}) {
    for (const std::string& entry : info(key)) {
      const std::string name = entry.substr(0, entry.find(':'));
      if (std::ranges::find(names, name) == names.end()) {
        names.push_back(name);
      }
    }
  }
  return names;
}

std::multimap<std::string, size_t> ModuleFile::checksumOffsets() {
  std::multimap<std::string, size_t> offsets = exportedChecksums(bytes_);
  const Extent table = section("__versions");
  for (size_t i = 0; i < table.size / sizeof(ImportedVersion); ++i) {
    const size_t offset = table.offset + (i * sizeof(ImportedVersion));
    ImportedVersion entry{};
    std::memcpy(&entry, bytes_.data() + offset, sizeof entry);
    offsets.emplace(
        std::string(entry.symbol.data(), strnlen(entry.symbol.data(), entry.symbol.size())),
        offset);
  }
  // With CONFIG_EXTENDED_MODVERSIONS.
  const Extent names = section("__version_ext_names");
  size_t offset = section("__version_ext_crcs").offset;
  for (const std::string& name :
       split(std::string_view(bytes_).substr(names.offset, names.size), {"\0", 1})) {
    offsets.emplace(name, offset);
    offset += sizeof(uint32_t);
  }
  return offsets;
}

void ModuleFile::adoptVersions(const SymbolVersions& versions) {
  for (const auto& [symbol, offset] : checksumOffsets()) {
    if (const auto found = versions.find(symbol);
        found != versions.end() && offset + sizeof found->second <= bytes_.size()) {
      std::memcpy(bytes_.data() + offset, &found->second, sizeof found->second);
    }
  }
}

} // namespace lockgap
