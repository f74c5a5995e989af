#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace lockgap {

/// The kernel takes dashes and underscores in a module's name as the same, and prints underscores.
std::string canonicalModuleName(std::string name);

/// The checksums that CONFIG_MODVERSIONS gives to exported symbols.
using SymbolVersions = std::map<std::string, uint32_t>;

SymbolVersions parseSymbolVersions(const std::string& moduleSymvers);

/// A .ko file in memory, decompressed.
class ModuleFile {
public:
  explicit ModuleFile(const std::filesystem::path& file);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const std::string& bytes() const { return bytes_; }
  [[nodiscard]] std::vector<std::string> dependencies() const;
  /// Modules that it wants loaded first, though it links without them.
  [[nodiscard]] std::vector<std::string> softDependencies() const;
  [[nodiscard]] std::vector<std::string> parameters() const;
  [[nodiscard]] std::vector<std::string> aliases() const { return info("alias"); }

  /// Gives what it exports and imports these checksums. With the stock kernel's, stock modules link
  /// to our rebuild of one: its symbols are the same, but another compiler gives them others.
  void adoptVersions(const SymbolVersions& versions);

private:
  struct Extent {
    size_t offset = 0;
    size_t size = 0;
  };

  [[nodiscard]] Extent section(std::string_view wanted);
  [[nodiscard]] std::vector<std::string> info(const std::string& key) const;
  /// Where in the file the checksum of each symbol is.
  [[nodiscard]] std::multimap<std::string, size_t> checksumOffsets();

  std::string bytes_;
  std::string name_;
  std::multimap<std::string, std::string> modinfo_;
};

} // namespace lockgap
