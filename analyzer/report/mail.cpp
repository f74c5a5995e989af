#include "analyzer/base/support/text.h"
#include "analyzer/report/render.h"
#include "analyzer/report/wording.h"

#include <fmt/core.h>

#include <set>

namespace lockgap {
namespace {

constexpr size_t mailWidth = 72;
constexpr const char* signature = "Found with lockgap.\n";

void writeParagraph(std::ostream& out, const std::string& text) {
  std::string line;
  for (const std::string& word : split(printable(text), " ")) {
    if (!line.empty() && line.size() + 1 + word.size() > mailWidth) {
      out << line << '\n';
      line.clear();
    }
    line += (line.empty() ? "" : " ") + word;
  }
  out << line << "\n\n";
}

/// Indented, and never wrapped, like any quoted trace.
void writeTrace(std::ostream& out, const std::vector<std::string>& lines) {
  for (const std::string& line : lines)
    out << "  " << printable(line) << '\n';
  out << '\n';
}

void writeAccess(std::ostream& out, const Access& access) {
  std::vector<std::string> lines{
      fmt::format("{} in {} context:", access.isWrite ? "write" : "read", access.context)};
  if (!access.sourceLine.empty())
    lines.push_back("    " + access.sourceLine);
  for (const Frame& frame : access.callPath)
    lines.push_back(fmt::format("  {} {}", frame.function, position(frame)));
  for (const std::string& lock : locksOf(access))
    lines.push_back("  holds " + lock);
  writeTrace(out, lines);
}

} // namespace

void writeMail(std::ostream& out, const Report& report) {
  if (report.engine == Engine::Explore) {
    out << "Subject: [BUG] "
        << printable(counted(report.exploration.failures.size(), "failure") + " under " +
                     report.exploration.model)
        << "\n\n";
    writeExploration(out, report);
    out << '\n' << signature;
    return;
  }
  std::set<std::string> fields;
  for (const Finding& finding : report.findings)
    fields.insert(finding.variable);
  out << fmt::format("Subject: [BUG] {} on {}\n\n", counted(report.findings.size(), "data race"),
                     fields.size() == 1 ? printable(*fields.begin())
                                        : counted(fields.size(), "field"));
  if (report.findings.empty())
    writeParagraph(out, verdictOnRaces(report));
  unsigned number = 0;
  for (const Finding& finding : report.findings) {
    writeParagraph(out, (report.findings.size() > 1 ? fmt::format("{}. ", ++number) : "") +
                            headlineOf(finding));
    for (const Access& access : finding.accesses)
      writeAccess(out, access);
    std::vector<std::string> evidence = remarksOn(finding);
    evidence.emplace(evidence.begin(), meaningOf(finding.evidence));
    if (finding.rule)
      evidence.push_back("the field is " + finding.rule->evidence());
    if (!finding.benignReason.empty())
      evidence.push_back("it is likely benign: " + finding.benignReason);
    const std::string sentence = "Evidence: " + join(evidence, "; ");
    writeParagraph(out, sentence + (sentence.ends_with('.') ? "" : "."));
  }
  for (const Crash& crash : report.crashes) {
    writeParagraph(out, "The kernel printed this " + headlineOf(crash));
    writeTrace(out, splitLines(crash.trace));
  }
  for (const std::string& reason : report.incompleteBecause)
    writeParagraph(out, "The result is incomplete: " + reason + ".");
  for (const std::string& spot : blindSpotLines(report))
    writeParagraph(out, "Blind spot: " + spot + ".");
  if (report.exploration.tookPlace())
    writeExploration(out, report);
  out << signature;
}

} // namespace lockgap
