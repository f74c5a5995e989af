#pragma once

#include "analyzer/base/finding/report.h"

#include <set>

namespace lockgap {

/// The races that a project knows of already. It has no lines, so it outlasts edits.
class Baseline {
public:
  static Baseline read(const std::filesystem::path& file);
  /// Adds the entries that the file lacks, and leaves all else in it as it is. A file that is new
  /// or empty starts as a copy of the one that was read. Returns all that the file then lists.
  Baseline write(const std::filesystem::path& file) const;

  void add(const Finding& finding);
  /// A known offender stays known beside any other function: which ones it meets varies from run to
  /// run, and from engine to engine.
  [[nodiscard]] bool knows(const Finding& finding) const;
  /// How many entries none of the findings matches.
  [[nodiscard]] size_t countUnmatched(const std::vector<Finding>& findings) const;

private:
  /// A field, and a function that lacks its lock.
  using Entry = std::pair<std::string, std::string>;

  static Baseline parse(const std::string& text, const std::filesystem::path& file);
  /// The entries of which any one would accept the finding.
  static std::vector<Entry> entriesFor(const Finding& finding);
  [[nodiscard]] std::string textWith(const std::set<Entry>& entries) const;

  std::set<Entry> entries_;
  /// As the user saved it, with comments and line ends.
  std::string text_ =
      "# The races that lockgap knows of already. Delete an entry once it is fixed.\nformat = 1\n";
  /// The line of `known = [`, if the entries are not written as `[[known]]`.
  std::optional<unsigned> inlineListLine_;
};

} // namespace lockgap
