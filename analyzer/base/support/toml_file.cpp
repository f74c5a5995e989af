#include "analyzer/base/support/toml_file.h"

#include "analyzer/base/support/text.h"

#include <algorithm>
#include <sstream>

namespace lockgap {
namespace {

/// Just past the string that opens at `at`.
size_t endOfString(std::string_view text, size_t at) {
  const char quote = text[at];
  const bool spansLines = text.substr(at).starts_with(std::string(3, quote));
  const std::string delimiter(spansLines ? 3 : 1, quote);
  for (at += delimiter.size(); at < text.size(); ++at) {
    if (quote == '"' && text[at] == '\\')
      ++at;
    else if (text.substr(at).starts_with(delimiter))
      // Its last characters may be quotes too.
      return spansLines ? text.find_first_not_of(quote, at) : at + 1;
  }
  return std::string_view::npos;
}

} // namespace

std::string quotedForToml(const std::string& text) {
  std::ostringstream out;
  out << toml::toml_formatter(toml::value(text), toml::format_flags::allow_unicode_strings);
  return out.str();
}

TomlFile::TomlFile(const std::string& text, std::filesystem::path file, const std::string& noun,
                   std::string help, int newestFormat)
    : file_(std::move(file)), help_(std::move(help)) {
  checkKeyDepth(text);
  try {
    table_ = toml::parse(withUnixLineEnds(text));
  } catch (const toml::parse_error& error) {
    throw errorAt(error.source(), std::string(error.description()));
  }
  const toml::node* format = table_.get("format");
  if (format == nullptr)
    throw Error(file_.string() + " is not a " + noun + ": it lacks `format = 1`", help_);
  if (const auto number = format->value_exact<int64_t>(); number < 1 || number > newestFormat)
    throw errorAt(format->source(),
                  "this lockgap reads only " + noun + "s with `format = 1`" +
                      (newestFormat == 1 ? "" : " to " + std::to_string(newestFormat)));
}

/// The library recurses once for each part of a dotted key, with no limit of its own.
void TomlFile::checkKeyDepth(std::string_view text) const {
  constexpr std::string_view marks = ".#\"'\n=,";
  unsigned parts = 1;
  for (size_t at = text.find_first_of(marks); at < text.size();
       at = text.find_first_of(marks, at)) {
    if (text[at] == '#') {
      at = text.find('\n', at);
    } else if (text[at] == '"' || text[at] == '\'') {
      at = endOfString(text, at);
    } else if (text[at++] != '.') {
      parts = 1;
    } else if (++parts > mostKeyParts) {
      toml::source_region where{};
      where.begin.line = std::ranges::count(text.substr(0, at), '\n') + 1;
      throw errorAt(where,
                    "the limit for a key is " + std::to_string(mostKeyParts) + " dotted parts");
    }
  }
}

std::string TomlFile::placeOf(const toml::source_region& where) const {
  return file_.string() + ":" + std::to_string(where.begin.line);
}

Error TomlFile::errorAt(const toml::source_region& where, const std::string& problem) const {
  return {placeOf(where) + ": " + problem, help_};
}

void TomlFile::checkKeys(const toml::table& table, const std::vector<std::string>& known) const {
  for (const auto& [key, value] : table) {
    if (std::ranges::find(known, key.str()) != known.end())
      continue;
    const auto meant = nearest(key.str(), known);
    constexpr size_t longestQuoted = 80;
    throw Error(placeOf(key.source()) + ": unknown key '" +
                    std::string(key.str().substr(0, longestQuoted)) + "'",
                meant ? "Did you mean '" + *meant + "'?" : help_);
  }
}

std::string TomlFile::text(const toml::table& table, const std::string& key) const {
  const toml::node* node = table.get(key);
  if (node != nullptr && !node->is_string())
    throw errorAt(node->source(), "'" + key + "' must be a string");
  return node == nullptr ? "" : node->as_string()->get();
}

bool TomlFile::flag(const toml::table& table, const std::string& key) const {
  const toml::node* node = table.get(key);
  if (node != nullptr && !node->is_boolean())
    throw errorAt(node->source(), "'" + key + "' must be true or false");
  return node != nullptr && node->as_boolean()->get();
}

std::int64_t TomlFile::number(const toml::table& table, const std::string& key, std::int64_t lowest,
                              std::int64_t highest) const {
  const toml::node* node = table.get(key);
  if (node == nullptr)
    return 0;
  const std::optional<std::int64_t> value = node->value_exact<std::int64_t>();
  if (!value || *value < lowest || *value > highest) {
    const std::string range = " from " + std::to_string(lowest) + " to " + std::to_string(highest);
    throw errorAt(node->source(),
                  "'" + key + "' must be a whole number" + (lowest == INT64_MIN ? "" : range));
  }
  return *value;
}

std::vector<std::string> TomlFile::texts(const toml::table& table, const std::string& key,
                                         const EntryRule& rule) const {
  std::vector<std::string> texts;
  const toml::node* node = table.get(key);
  if (node == nullptr)
    return texts;
  if (!node->is_array())
    throw errorAt(node->source(), "'" + key + "' must be a list of strings");
  for (const toml::node& entry : *node->as_array()) {
    if (!entry.is_string() || !rule.accepts(entry.as_string()->get()))
      throw errorAt(entry.source(), "each entry of '" + key + "' must be " + rule.description);
    texts.push_back(entry.as_string()->get());
  }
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
