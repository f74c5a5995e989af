#pragma once

#include "analyzer/base/finding/report.h"

#include <set>

namespace lockgap {

/// The races that a project knows of already. It has no lines, so it outlasts edits.
class Baseline {
public:
  static Baseline read(const std::filesystem::path& file);
  /// Adds the entries that the file lacks, renews its table of the source, and leaves all else in
  /// it as it is. A file that is new or empty starts as a copy of the one that was read. Returns
  /// all that the file then lists.
  Baseline write(const std::filesystem::path& file) const;

  void add(const Finding& finding);
  /// Records how the source locks now, so that only a change of that makes a race new.
  void add(const LockTable& source);
  /// A known offender stays known beside any other function: which ones it meets varies from run to
  /// run, and from engine to engine.
  [[nodiscard]] bool lists(const Finding& finding) const;
  /// It is listed, or its offender was in the source already. And neither side has lost a lock.
  [[nodiscard]] bool knows(const Finding& finding) const;
  /// How the source locked when it was written. Empty for version 1.
  [[nodiscard]] const LockTable& source() const { return source_; }
  /// Those of its entries.
  [[nodiscard]] std::set<std::string> functions() const;
  /// A sentence for each entry that today's source has mended.
  [[nodiscard]] std::vector<std::string> describeGone(const Report& report) const;
  /// How many entries none of the findings matches.
  [[nodiscard]] size_t countUnmatched(const std::vector<Finding>& findings) const;

private:
  /// A field, and a function that lacks its lock.
  using Entry = std::pair<std::string, std::string>;

  static Baseline parse(const std::string& text, const std::filesystem::path& file);
  /// The entries of which any one would accept the finding.
  static std::vector<Entry> entriesFor(const Finding& finding);
  [[nodiscard]] std::string textWith(const std::set<Entry>& entries) const;
  [[nodiscard]] std::set<Entry> unmatchedBy(const std::vector<Finding>& findings) const;

  std::set<Entry> entries_;
  LockTable source_;
  /// As the user saved it, with comments and line ends, up to the table of the source.
  std::string text_ =
      "# The races that lockgap knows of already. Delete an entry once it is fixed.\nformat = 1\n";
  /// The line of `known = [`, if the entries are not written as `[[known]]`.
  std::optional<unsigned> inlineListLine_;
};

} // namespace lockgap
