#include "analyzer/project/baseline.h"

#include "analyzer/base/support/files.h"
#include "analyzer/base/support/toml_file.h"

#include <fmt/core.h>

#include <algorithm>

namespace lockgap {
namespace {

/// Where each side lacks a lock of the other, either may be named the offender.
bool bothAreAtFault(const Finding& finding) {
  const auto& [offender, other] = finding.accesses;
  return finding.evidence != Evidence::Static &&
         (other.locks.empty() || std::ranges::any_of(offender.locks, [&](const HeldLock& lock) {
            return lock.takenAt && !finding.accesses[1].holds(lock.name);
          }));
}

} // namespace

Baseline Baseline::parse(const std::string& text, const std::filesystem::path& file) {
  const TomlFile toml(text, file, "baseline",
                      "Mend it, or name a new file with --write-baseline to start again.");
  toml.checkKeys(toml.table(), {"format", "known"});
  Baseline baseline;
  baseline.text_ = text;
  for (const toml::table* entry : toml.tables("known")) {
    toml.checkKeys(*entry, {"field", "function"});
    const auto& [field, function] =
        *baseline.entries_.emplace(toml.text(*entry, "field"), toml.text(*entry, "function")).first;
    if (field.empty() || function.empty())
      throw toml.errorAt(entry->source(), "an entry needs a 'field' and a 'function'");
  }
  const toml::array* list = toml.table()["known"].as_array();
  if (list != nullptr && (list->empty() || list->front().as_table()->is_inline()))
    baseline.inlineListLine_ = list->source().begin.line;
  return baseline;
}

Baseline Baseline::read(const std::filesystem::path& file) {
  return parse(readFile(file, limits::baseline), file);
}

std::string Baseline::textWith(const std::set<Entry>& entries) const {
  const std::string form = inlineListLine_ ? "\n  {{ field = {}, function = {} }},"
                                           : "\n[[known]]\nfield = {}\nfunction = {}\n";
  std::string added;
  for (const Entry& entry : entries) {
    if (!entries_.contains(entry))
      added +=
          fmt::format(fmt::runtime(form), quotedForToml(entry.first), quotedForToml(entry.second));
  }
  if (text_.find("\r\n") != std::string::npos)
    added = replaceAll(added, "\n", "\r\n");
  if (!inlineListLine_)
    return text_ + added;

  size_t lineStart = 0;
  for (unsigned line = 1; line < *inlineListLine_; ++line)
    lineStart = text_.find('\n', lineStart) + 1;
  return std::string(text_).insert(text_.find('[', lineStart) + 1, added);
}

Baseline Baseline::write(const std::filesystem::path& file) const {
  Baseline written;
  updateFile(file, limits::baseline, [&](const std::string& old) {
    const std::string text = parse(old.empty() ? text_ : old, file).textWith(entries_);
    // What could not be read back must not replace what can.
    checkSize(file, text.size(), limits::baseline);
    written = parse(text, file);
    return text;
  });
  return written;
}

std::vector<Baseline::Entry> Baseline::entriesFor(const Finding& finding) {
  std::vector<Entry> entries{{finding.variable, finding.accesses[0].place().function}};
  if (bothAreAtFault(finding))
    entries.emplace_back(finding.variable, finding.accesses[1].place().function);
  return entries;
}

void Baseline::add(const Finding& finding) {
  entries_.insert(entriesFor(finding).front());
}

bool Baseline::knows(const Finding& finding) const {
  return std::ranges::any_of(entriesFor(finding),
                             [&](const Entry& entry) { return entries_.contains(entry); });
}

size_t Baseline::countUnmatched(const std::vector<Finding>& findings) const {
  std::set<Entry> unmatched = entries_;
  for (const Finding& finding : findings) {
    for (const Entry& entry : entriesFor(finding))
      unmatched.erase(entry);
  }
  return unmatched.size();
}

} // namespace lockgap
