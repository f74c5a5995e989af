#pragma once

#include "analyzer/base/finding/causes.h"
#include "analyzer/base/finding/report.h"

#include <ostream>

namespace lockgap {

struct TextStyle {
  bool hasColour = false;
  /// Every finding in full. Otherwise only the worst of each cause is, and no benign one.
  bool isUnfolded = false;
};

void writeText(std::ostream& out, const Report& report, TextStyle style);
void writeJson(std::ostream& out, const Report& report);
/// SARIF 2.1.0.
void writeSarif(std::ostream& out, const Report& report);
/// One page that needs no other file.
void writeHtml(std::ostream& out, const Report& report);
/// Plain text in 72 columns, for a mailing list.
void writeMail(std::ostream& out, const Report& report);
/// A message about that cause alone.
void writeMail(std::ostream& out, const Report& report, const Cause& cause);
/// What writeJson() wrote.
Report readJsonReport(const std::filesystem::path& file);
/// What writeText() gives for a report of `explore`.
void writeExploration(std::ostream& out, const Report& report);
/// One line for each access, as compilers write them.
void writeWarnings(std::ostream& out, const Report& report);

// The rules of a report, in place of its findings.
void writeRules(std::ostream& out, const Report& report);
void writeRulesJson(std::ostream& out, const Report& report);
/// As the __guarded_by() attributes that newer kernels check.
void writeAnnotations(std::ostream& out, const Report& report);

} // namespace lockgap
