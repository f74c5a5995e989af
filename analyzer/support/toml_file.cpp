#include "analyzer/support/toml_file.h"

#include "analyzer/support/text.h"

#include <algorithm>

namespace lockgap {

TomlFile::TomlFile(const std::string& text, std::filesystem::path file, const std::string& noun,
                   std::string help)
    : file_(std::move(file)), help_(std::move(help)) {
  try {
    table_ = toml::parse(withUnixLineEnds(text));
  } catch (const toml::parse_error& error) {
    throw errorAt(error.source(), std::string(error.description()));
  }
  const toml::node* format = table_.get("format");
  if (format == nullptr)
    throw Error(file_.string() + " is not a " + noun + ": it lacks `format = 1`", help_);
  if (format->value_exact<int64_t>() != 1)
    throw errorAt(format->source(), "this lockgap reads only " + noun + "s with `format = 1`");
}

Error TomlFile::errorAt(const toml::source_region& where, const std::string& problem) const {
  return {file_.string() + ":" + std::to_string(where.begin.line) + ": " + problem, help_};
}

void TomlFile::checkKeys(const toml::table& table, const std::vector<std::string>& known) const {
  for (const auto& [key, value] : table) {
    if (std::ranges::find(known, key.str()) != known.end())
      continue;
    const auto meant = nearest(key.str(), known);
    throw Error(errorAt(key.source(), "unknown key '" + std::string(key.str()) + "'").what(),
                meant ? "Did you mean '" + *meant + "'?" : help_);
  }
}

std::string TomlFile::text(const toml::table& table, const std::string& key) const {
  const toml::node* node = table.get(key);
  if (node != nullptr && !node->is_string())
    throw errorAt(node->source(), "'" + key + "' must be a string");
  return node == nullptr ? "" : node->as_string()->get();
}

std::vector<std::string> TomlFile::texts(const toml::table& table, const std::string& key) const {
  std::vector<std::string> texts;
  const toml::node* node = table.get(key);
  if (node == nullptr)
    return texts;
  const toml::array* list = node->as_array();
  if (list == nullptr || !std::all_of(list->begin(), list->end(),
                                      [](const toml::node& item) { return item.is_string(); }))
    throw errorAt(node->source(), "'" + key + "' must be a list of strings");
  for (const toml::node& item : *list)
    texts.push_back(item.as_string()->get());
  return texts;
}

std::vector<const toml::table*> TomlFile::tables(const std::string& key) const {
  std::vector<const toml::table*> tables;
  const toml::node* node = table_.get(key);
  if (node == nullptr)
    return tables;
  if (!node->is_array_of_tables() && !(node->is_array() && node->as_array()->empty()))
    throw errorAt(node->source(), "each entry must begin with [[" + key + "]]");
  for (const toml::node& entry : *node->as_array())
    tables.push_back(entry.as_table());
  return tables;
}

} // namespace lockgap
