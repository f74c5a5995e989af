#pragma once

#include "analyzer/base/support/error.h"

#include <filesystem>
#include <toml++/toml.h>
#include <vector>

namespace lockgap {

/// As a string of TOML's, with its quotes.
std::string quotedForToml(const std::string& text);

/// What the entries of a list must look like.
struct EntryRule {
  const char* description;
  bool (*accepts)(const std::string&);
};

/// A file that users write. Each mistake in it is named with its line.
class TomlFile {
public:
  static constexpr unsigned mostKeyParts = 16;

  /// It must say `format = 1`, or a later one up to `newestFormat`. `noun` is what it should be,
  /// and `help` the next step after a mistake.
  TomlFile(const std::string& text, std::filesystem::path file, const std::string& noun,
           std::string help, int newestFormat = 1);

  [[nodiscard]] const toml::table& table() const { return table_; }
  /// Such as `lockgap.toml:3`.
  [[nodiscard]] std::string placeOf(const toml::source_region& where) const;
  [[nodiscard]] Error errorAt(const toml::source_region& where, const std::string& problem) const;
  void checkKeys(const toml::table& table, const std::vector<std::string>& known) const;
  /// Empty if it is absent.
  [[nodiscard]] std::string text(const toml::table& table, const std::string& key) const;
  [[nodiscard]] std::vector<std::string> texts(const toml::table& table, const std::string& key,
                                               const EntryRule& rule = anyString) const;
  /// False if it is absent.
  [[nodiscard]] bool flag(const toml::table& table, const std::string& key) const;
  /// 0 if it is absent.
  [[nodiscard]] std::int64_t number(const toml::table& table, const std::string& key,
                                    std::int64_t lowest = INT64_MIN,
                                    std::int64_t highest = INT64_MAX) const;
  /// Each `[[key]]`.
  [[nodiscard]] std::vector<const toml::table*> tables(const std::string& key) const;

private:
  static constexpr EntryRule anyString{"a string", [](const std::string&) { return true; }};

  void checkKeyDepth(std::string_view text) const;

  std::filesystem::path file_;
  std::string help_;
  toml::table table_;
};

} // namespace lockgap
