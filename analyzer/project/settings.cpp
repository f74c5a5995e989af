#include "analyzer/project/settings.h"

#include "analyzer/base/support/files.h"
#include "analyzer/base/support/toml_file.h"

#include <fmt/core.h>
#include <map>

namespace lockgap {
namespace {

namespace fs = std::filesystem;

enum class Kind : std::uint8_t { Path, NameOrPath, Number, Switch, List };

const std::map<std::string, Kind> options = {
    {"kernel", Kind::NameOrPath}, {"profile", Kind::NameOrPath}, {"workload", Kind::Path},
    {"baseline", Kind::Path},     {"duration", Kind::Number},    {"cpus", Kind::Number},
    {"threshold", Kind::Number},  {"all", Kind::Switch},         {"confirm", Kind::Switch},
    {"instrument", Kind::List},   {"module-param", Kind::List},  {"runtime-param", Kind::List},
    {"knowledge", Kind::Path},    {"arch", Kind::NameOrPath},    {"fail-on", Kind::NameOrPath}};

/// Only the type is checked here. The option that it stands for checks the value.
std::vector<std::string> valuesOf(const TomlFile& toml, const std::string& key,
                                  const fs::path& folder) {
  const toml::node& node = *toml.table().get(key);
  const Kind kind = options.at(key);
  if (kind == Kind::List)
    return toml.texts(toml.table(), key);
  if (kind == Kind::Switch) {
    if (!node.is_boolean())
      throw toml.errorAt(node.source(), "'" + key + "' must be true or false");
    return {node.as_boolean()->get() ? "true" : "false"};
  }
  if (kind == Kind::Number) {
    if (!node.is_number())
      throw toml.errorAt(node.source(), "'" + key + "' must be a number");
    return {node.is_integer() ? std::to_string(node.as_integer()->get())
                              : fmt::format("{}", node.as_floating_point()->get())};
  }
  const std::string text = toml.text(toml.table(), key);
  const bool isPath =
      kind == Kind::Path || text.ends_with(".toml") || text.find('/') != std::string::npos;
  return {isPath ? (folder / text).lexically_normal().string() : text};
}

} // namespace

Settings readSettings(const fs::path& file) {
  const TomlFile toml(readFile(file, limits::settings), file, "settings file",
                      "See docs/ci.md for the format.");
  std::vector<std::string> keys = {"format", "suppress"};
  for (const auto& [key, kind] : options)
    keys.push_back(key);
  toml.checkKeys(toml.table(), keys);

  Settings settings;
  for (const auto& [name, node] : toml.table()) {
    if (const std::string key(name.str()); options.contains(key))
      settings.defaults.push_back({"--" + key,
                                   valuesOf(toml, key, fs::absolute(file).parent_path()),
                                   toml.placeOf(node.source())});
  }
  for (const toml::table* entry : toml.tables("suppress")) {
    toml.checkKeys(*entry, {"field", "function", "file", "reason"});
    const Suppression& added = settings.suppressions.emplace_back(
        Suppression{toml.text(*entry, "field"), toml.text(*entry, "function"),
                    toml.text(*entry, "file"), toml.placeOf(entry->source())});
    if (added.field.empty() && added.function.empty() && added.file.empty())
      throw toml.errorAt(entry->source(),
                         "a suppression needs a 'field', a 'function' or a 'file'");
    if (toml.text(*entry, "reason").find_first_not_of(" \t\n") == std::string::npos)
      throw toml.errorAt(entry->source(), "a suppression needs a 'reason'");
  }
  return settings;
}

} // namespace lockgap
