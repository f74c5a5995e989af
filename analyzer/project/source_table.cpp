#include "analyzer/project/source_table.h"

#include "analyzer/base/support/text.h"

#include <algorithm>

namespace lockgap {
namespace {

constexpr std::string_view heading =
    "# How each function locked when this was written. --write-baseline renews it.";

std::string listOf(const char* key, const std::set<std::string>& names) {
  std::vector<std::string> quoted;
  std::ranges::transform(names, std::back_inserter(quoted), quotedForToml);
  return names.empty() ? "" : std::string(", ") + key + " = [" + join(quoted, ", ") + "]";
}

const toml::table* sourceIn(const TomlFile& toml) {
  const toml::node* node = toml.table().get("source");
  if (node != nullptr && (!node->is_table() || !node->as_table()->get_as<toml::array>("accesses")))
    throw toml.errorAt(node->source(), "'source' must be a table with a list of 'accesses'");
  return node == nullptr ? nullptr : node->as_table();
}

} // namespace

LockTable readSourceTable(const TomlFile& toml) {
  LockTable table;
  const toml::table* source = sourceIn(toml);
  if (source == nullptr)
    return table;
  toml.checkKeys(*source, {"accesses"});
  for (const toml::node& node : *source->get_as<toml::array>("accesses")) {
    const toml::table* row = node.as_table();
    if (row == nullptr || toml.text(*row, "function").empty())
      throw toml.errorAt(node.source(), "each of 'accesses' needs a 'function'");
    toml.checkKeys(*row, {"function", "holding", "reads", "writes"});
    const std::vector<std::string> locks = toml.texts(*row, "holding");
    for (const bool isWrite : {false, true}) {
      for (const std::string& field : toml.texts(*row, isWrite ? "writes" : "reads"))
        table.note({toml.text(*row, "function"), field, isWrite}, {locks.begin(), locks.end()});
    }
  }
  return table;
}

std::string sourceTableText(const LockTable& table, const std::string& lineEnd) {
  std::map<std::pair<std::string, LockTable::Locks>, std::array<std::set<std::string>, 2>> lines;
  for (const auto& [key, locks] : table.rows())
    lines[{key.function, locks}].at(key.isWrite ? 1 : 0).insert(key.field);
  std::string text = "\n" + std::string(heading) + "\n[source]\naccesses = [\n";
  for (const auto& [who, fields] : lines)
    text += "  { function = " + quotedForToml(who.first) + listOf("holding", who.second) +
            listOf("reads", fields[0]) + listOf("writes", fields[1]) + " },\n";
  return replaceAll(text + "]\n", "\n", lineEnd);
}

std::string withoutSourceTable(const std::string& text, const TomlFile& toml) {
  const toml::table* source = sourceIn(toml);
  if (source == nullptr)
    return text;
  const unsigned first = source->source().begin.line;
  const unsigned last = source->get("accesses")->source().end.line;
  std::string kept;
  std::istringstream in(text);
  unsigned number = 0;
  for (std::string line; std::getline(in, line);) {
    ++number;
    if (number < first || number > last)
      kept += line + "\n";
    // The blank line before the heading goes with it.
    if (line.starts_with(heading)) {
      kept.resize(kept.size() - line.size() - 1);
      if (kept.ends_with("\n\n") || kept.ends_with("\n\r\n"))
        kept.resize(kept.find_last_of('\n', kept.size() - 2) + 1);
    }
  }
  return kept;
}

} // namespace lockgap
