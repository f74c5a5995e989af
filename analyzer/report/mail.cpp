#include "analyzer/base/support/text.h"
#include "analyzer/report/interleaving.h"
#include "analyzer/report/render.h"
#include "analyzer/report/wording.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <span>

namespace lockgap {
namespace {

constexpr size_t mailWidth = 72;
constexpr const char* signature = "Found with lockgap " LOCKGAP_VERSION ".\n";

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
  if (!access.entryPoint.empty())
    lines.push_back("  called as " + entryOf(access));
  for (const std::string& lock : locksOf(access))
    lines.push_back("  holds " + lock);
  writeTrace(out, lines);
}

/// As subjects begin on that part of the kernel's lists, such as "net: e100: " or "ALSA: seq: ".
std::string prefixFor(const std::filesystem::path& file, const Report& report) {
  const std::vector<std::string> folders = split(file.parent_path().string(), "/");
  const bool isDriver = folders.size() > 1 && folders[0] == "drivers";
  std::string subsystem = folders.empty() || file.is_absolute() ? "" : folders[isDriver ? 1 : 0];
  static const std::map<std::string, std::string> spellings{
      {"sound", "ALSA"},  {"gpu", "drm"},         {"hid", "HID"},
      {"input", "Input"}, {"infiniband", "RDMA"}, {"bluetooth", "Bluetooth"}};
  if (spellings.contains(subsystem))
    subsystem = spellings.at(subsystem);
  const std::string driver =
      report.engine == Engine::Run && isWord(report.target) ? report.target : file.stem().string();
  return (subsystem.empty() || subsystem == driver ? "" : subsystem + ": ") + driver + ": ";
}

void writeCause(std::ostream& out, const Cause& cause, const std::string& number) {
  const Finding& worst = cause.worst();
  writeParagraph(
      out, fmt::format("{}{} {}", number, headlineOf(worst), sentenceOf(worst.severityReason)));
  writeTrace(out, interleavingOf(worst));
  for (const Access& access : worst.accesses)
    writeAccess(out, access);
  std::vector<std::string> evidence = remarksOn(worst);
  if (!worst.hasLostLock)
    evidence.emplace(evidence.begin(), meaningOf(worst.evidence));
  if (worst.rule)
    evidence.push_back("the field is " + worst.rule->evidence());
  writeParagraph(out, sentenceOf("Evidence: " + join(evidence, "; ")));
  writeParagraph(out, adviceOn(worst));
  std::vector<std::string> others;
  for (const Finding* finding : std::span(cause.findings).subspan(1))
    others.push_back(fmt::format("{}: {} / {}", finding->variable,
                                 finding->accesses[0].place().function,
                                 finding->accesses[1].place().function));
  if (!others.empty()) {
    writeParagraph(out, "The same fix would end these races too:");
    writeTrace(out, others);
  }
}

/// researcher-guidelines.rst asks for the kernel's version and the method.
void writeMethod(std::ostream& out, const Report& report, bool wasRun) {
  writeParagraph(out, fmt::format("{}{}. The harm and the fix were worked out by a tool, and the "
                                  "fix has not been tested.{}",
                                  wasRun ? "This was seen in an instrumented build"
                                         : "This comes from static analysis",
                                  subjectOf(report).empty() ? "" : " of " + subjectOf(report),
                                  report.command.empty() ? "" : " To reproduce it:"));
  if (!report.command.empty())
    writeTrace(out, {report.command});
}

void writeOverview(std::ostream& out, const std::vector<Cause>& causes) {
  std::vector<std::string> lines;
  lines.reserve(causes.size());
  for (const Cause& cause : causes)
    lines.push_back(fmt::format("{}. {}: {}", lines.size() + 1, nameOf(cause.worst().severity),
                                titleOf(cause)));
  writeTrace(out, lines);
}

} // namespace

void writeMail(std::ostream& out, const Report& report, const Cause& cause) {
  out << printable(fmt::format("Subject: [BUG] {}data race on {}",
                               prefixFor(cause.place().file, report), titleOf(cause)))
      << "\n\n";
  writeCause(out, cause, "");
  writeMethod(out, report, cause.worst().evidence != Evidence::Static);
  out << signature;
}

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
  const std::vector<Cause> causes = causesOf(report.findings);
  out << printable(
             fmt::format("Subject: [BUG] {}{} on {}",
                         causes.empty() ? "" : prefixFor(causes.front().place().file, report),
                         counted(report.findings.size(), "data race"),
                         fields.size() == 1 ? *fields.begin() : counted(fields.size(), "field")))
      << "\n\n";
  if (causes.empty())
    writeParagraph(out, verdictOnRaces(report));
  if (causes.size() > 1)
    writeOverview(out, causes);
  for (unsigned number = 0; const Cause& cause : causes) {
    const std::string label = causes.size() > 1 ? fmt::format("{}. ", ++number) : "";
    if (causes.size() > 1 && cause.worst().severity == Severity::Benign)
      writeParagraph(out, fmt::format("{}{} {} {}", label, headlineOf(cause.worst()),
                                      sentenceOf(cause.worst().severityReason),
                                      adviceOn(cause.worst())));
    else
      writeCause(out, cause, label);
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
  if (!causes.empty())
    writeMethod(out, report, report.engine == Engine::Run);
  out << signature;
}

} // namespace lockgap
