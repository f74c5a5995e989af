#include "analyzer/project/baseline.h"

#include "analyzer/base/support/files.h"
#include "analyzer/base/support/toml_file.h"
#include "analyzer/project/source_table.h"

#include <fmt/core.h>

#include <algorithm>
#include <regex>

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
                      "Mend it, or name a new file with --write-baseline to start again.", 2);
  toml.checkKeys(toml.table(), {"format", "known", "source"});
  Baseline baseline;
  baseline.source_ = readSourceTable(toml);
  baseline.text_ = withoutSourceTable(text, toml);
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
    const Baseline stored = parse(old.empty() ? text_ : old, file);
    std::string text = stored.textWith(entries_);
    LockTable source = source_;
    source.complete(stored.source_);
    // So that to delete an entry is to see its race again.
    for (const std::set<Entry>& entries : {entries_, stored.entries_}) {
      for (const auto& [field, function] : entries)
        source.forgetUnlocked(function, field);
    }
    if (!source.rows().empty()) {
      static const std::regex firstFormat(R"((^|\n|\xBF)([ \t]*format[ \t]*=[ \t]*)1)");
      text =
          std::regex_replace(text, firstFormat, "$1$022", std::regex_constants::format_first_only) +
          sourceTableText(source, text.find("\r\n") == std::string::npos ? "\n" : "\r\n");
    }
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

void Baseline::add(const LockTable& source) {
  const LockTable older = std::exchange(source_, source);
  source_.complete(older);
}

bool Baseline::lists(const Finding& finding) const {
  return std::ranges::any_of(entriesFor(finding),
                             [&](const Entry& entry) { return entries_.contains(entry); });
}

bool Baseline::knows(const Finding& finding) const {
  const auto& [offender, other] = finding.accesses;
  // The other side of a static finding is only an example.
  if (source_.hasLostLock(offender) ||
      (finding.evidence != Evidence::Static && source_.hasLostLock(other)))
    return false;
  if (lists(finding))
    return true;
  // New code may hold a lock, and race with old code that never needed one.
  return source_.has(offender) &&
         (source_.has(other) || entries_.contains({other.field, other.place().function}) ||
          entries_.contains({finding.variable, other.place().function}));
}

std::set<std::string> Baseline::functions() const {
  std::set<std::string> names;
  for (const auto& [field, function] : entries_)
    names.insert(function);
  return names;
}

std::set<Baseline::Entry> Baseline::unmatchedBy(const std::vector<Finding>& findings) const {
  std::set<Entry> unmatched = entries_;
  for (const Finding& finding : findings) {
    for (const Entry& entry : entriesFor(finding))
      unmatched.erase(entry);
  }
  return unmatched;
}

size_t Baseline::countUnmatched(const std::vector<Finding>& findings) const {
  return unmatchedBy(findings).size();
}

/// That a run did not show a race says little, so only the source counts.
std::vector<std::string> Baseline::describeGone(const Report& report) const {
  const LockTable& now = report.lockTable;
  std::vector<std::string> sentences;
  for (const auto& [field, function] : unmatchedBy(report.findings)) {
    const auto isGone = [&](const std::string& why) {
      sentences.push_back(
          fmt::format("the known race on {} in {}() has gone: {}", field, function, why));
    };
    const std::optional<LockTable::Locks> locks = now.locksAt(function, field);
    if (!locks) {
      if (now.hasFunction(function) && !now.hasRangeIn(function, field))
        isGone("it no longer touches the field");
      continue;
    }
    const LockTable::Locks before = source_.locksAt(function, field).value_or(LockTable::Locks());
    const auto gained = std::ranges::find_if(*locks, [&](const std::string& lock) {
      return !before.contains(lock) && now.isHeldElsewhere(lock, field, function);
    });
    if (gained != locks->end())
      isGone("it holds " + *gained + " now");
  }
  return sentences;
}

} // namespace lockgap
