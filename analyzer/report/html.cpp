#include "analyzer/base/support/files.h"
#include "analyzer/base/support/resources.h"
#include "analyzer/base/support/text.h"
#include "analyzer/report/render.h"
#include "analyzer/report/wording.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace lockgap {
namespace {

std::string escaped(std::string text) {
  for (const auto& [from, to] :
       {std::pair("&", "&amp;"), {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}})
    text = replaceAll(text, from, to);
  return printable(text);
}

/// With the kernel's tab stops.
std::string withoutTabs(const std::string& line) {
  constexpr size_t tabStop = 8;
  std::string text;
  for (const char c : line)
    text.append(c == '\t' ? tabStop - text.size() % tabStop : 1, c == '\t' ? ' ' : c);
  return text;
}

std::string element(const char* tag, const std::string& text) {
  return fmt::format("<{0}>{1}</{0}>", tag, escaped(text));
}

std::string preformatted(const std::string& text) {
  std::string lines;
  for (const std::string& line : splitLines(text))
    lines += element("span", line);
  return "<pre>" + lines + "</pre>";
}

/// The first and last line of the excerpt under one of the driver's own locks. Only where a lock is
/// taken is on record, so the end is the next line that looks like an unlock.
std::pair<unsigned, unsigned> lockedLinesOf(const Access& access) {
  const Frame& place = access.place();
  unsigned first = UINT32_MAX;
  bool isCallers = false;
  for (const HeldLock& lock : access.locks) {
    if (!lock.takenAt)
      continue;
    isCallers |= lock.takenAt->function != place.function;
    first = std::min(first, lock.takenAt->line);
  }
  if (isCallers)
    return {0, UINT32_MAX};
  unsigned line = access.excerpt.firstLine;
  for (const std::string& text : access.excerpt.lines) {
    if (line > place.line && text.find("unlock") != std::string::npos)
      break;
    ++line;
  }
  return {first, line};
}

void writeSide(std::ostream& out, const Access& access) {
  out << "<div><p>" << element("b", access.isWrite ? "write" : "read")
      << escaped(fmt::format(" in {} context at {}", access.context, position(access.place())))
      << "</p>";
  const auto [firstLocked, lastLocked] = lockedLinesOf(access);
  const Excerpt excerpt = access.excerpt.lines.empty() && !access.sourceLine.empty()
                              ? Excerpt{access.place().line, {access.sourceLine}}
                              : access.excerpt;
  out << "<pre>";
  for (unsigned line = excerpt.firstLine; const std::string& text : excerpt.lines) {
    out << fmt::format(R"(<span data-line="{}" class="{} {}">{}</span>)", line,
                       line >= firstLocked && line <= lastLocked ? "locked" : "",
                       line == access.place().line ? "access" : "", escaped(withoutTabs(text)));
    ++line;
  }
  out << "</pre>";
  for (const std::string& lock : locksOf(access))
    out << element("p", "holds " + lock);
  out << "<ol>";
  for (const Frame& frame : access.callPath)
    out << element("li", frame.function + " " + shortPosition(frame));
  out << "</ol>" << (access.entryPoint.empty() ? "" : element("p", "called as " + entryOf(access)))
      << "</div>\n";
}

void writeFinding(std::ostream& out, const Finding& finding) {
  std::vector<std::string> tags{std::string(nameOf(finding.severity)),
                                std::string(nameOf(finding.evidence))};
  for (const Harm harm : finding.harm)
    tags.emplace_back(nameOf(harm));
  if (finding.hidden != Hidden::No)
    tags.emplace_back(nameOf(finding.hidden));
  std::vector<std::string> words = tags;
  words.insert(words.end(), {finding.id(), finding.cause, finding.variable, finding.missingLock});
  for (const Access& access : finding.accesses)
    words.insert(words.end(), {access.place().function, access.place().file});

  out << fmt::format(R"(<article id="{}" data-words="{}"><h3>{})", finding.id(),
                     escaped(join(words, " ")), escaped(finding.variable));
  for (const std::string& tag : tags)
    out << R"( <span class="tag">)" << escaped(tag) << "</span>";
  out << "</h3>" << element("p", headlineOf(finding) + " " + sentenceOf(finding.severityReason))
      << element("p", fmt::format("Evidence: {}{}.", meaningOf(finding.evidence),
                                  finding.rule ? "; " + finding.rule->evidence() : ""));
  for (const std::string& remark : remarksOn(finding))
    out << element("p", remark);
  out << "\n<div class=\"sides\">";
  for (const Access& access : finding.accesses)
    writeSide(out, access);
  out << "</div></article>\n";
}

void writeCauseTable(std::ostream& out, const std::vector<Cause>& causes) {
  out << R"(<div class="wide"><table id="causes"><thead><tr>)";
  for (const char* title : {"Severity", "Cause", "Where", "Races", "Evidence", "Advice"})
    out << R"(<th><button type="button">)" << title << "</button>";
  out << "</thead><tbody>";
  for (const Cause& cause : causes) {
    const Finding& worst = cause.worst();
    out << fmt::format(
        R"(
<tr data-cause="{0}"><td class="{1}" data-key="{2}">{1}<td><a href="#cause-{0}">{3}</a><td>{4}<td>{5}<td data-key="{6}">{7}<td class="prose">{8})",
        escaped(cause.id()), nameOf(worst.severity), static_cast<int>(worst.severity),
        escaped(titleOf(cause)), escaped(shortPosition(cause.place())), cause.findings.size(),
        static_cast<int>(worst.evidence), nameOf(worst.evidence), escaped(adviceOn(worst)));
  }
  out << "</tbody></table></div>\n";
}

void writeCause(std::ostream& out, const Cause& cause) {
  const Finding& worst = cause.worst();
  out << fmt::format(
             R"(<details id="cause-{0}" data-cause="{0}"{1}><summary><span class="{2}">{2}</span> {3} <span class="tag">{4}</span></summary>)",
             escaped(cause.id()), worst.severity == Severity::Benign ? "" : " open",
             nameOf(worst.severity), escaped(titleOf(cause)),
             counted(cause.findings.size(), "race"))
      << R"(<p class="advice">)" << escaped(adviceOn(worst)) << "</p>\n";
  for (const Finding* finding : cause.findings)
    writeFinding(out, *finding);
  out << "</details>\n";
}

void writeFailureSection(std::ostream& out, const Failure& failure) {
  out << fmt::format(R"(<article id="{0}" data-words="{0} {1} {2}"><h3>{1} in T{3}</h3>)",
                     failure.id(), nameOf(failure.kind), escaped(failure.place.text()),
                     failure.thread)
      << element("p", failure.message);
  if (!failure.output.empty())
    out << "<p>It had printed:</p>" << preformatted(failure.output);
  out << R"(<div class="wide"><table><tr>)";
  std::set<unsigned> threads;
  for (const InterleavingStep& step : failure.steps)
    threads.insert(step.thread);
  for (const unsigned thread : threads)
    out << "<th>T" << thread;
  out << "<th>Where";
  for (const InterleavingStep& step : failure.steps) {
    out << (step.isDelayed ? "\n<tr class=\"access\">" : "\n<tr>");
    for (const unsigned thread : threads)
      out << element("td", thread == step.thread ? step.text() : "");
    out << element("td", step.place.text());
  }
  out << "</table></div></article>\n";
}

void writeCrash(std::ostream& out, const Crash& crash) {
  out << fmt::format(R"(<article data-words="{0}"><h3>{0}</h3>)", escaped(headlineOf(crash)));
  for (const std::string& remark : remarksOn(crash))
    out << element("p", remark);
  out << preformatted(crash.trace) << "</article>\n";
}

void writePairTable(std::ostream& out, const std::vector<AccessPair>& pairs) {
  out << R"(<h2>Racing pairs</h2><div class="wide"><table>)";
  for (const AccessPair& pair : pairs)
    out << "\n<tr>" << element("td", pair.sides[0].text()) << element("td", pair.sides[1].text());
  out << "</table></div>\n";
}

/// The functions of the findings that touch one field with one lock, and those that lack it.
struct LockUse {
  std::set<std::string> holding;
  std::set<std::string> lacking;
};
/// By field, then by lock.
using LockGrid = std::map<std::string, std::map<std::string, LockUse>>;

/// One for each struct: a grid of all fields and locks would be nearly empty.
std::map<std::string, LockGrid> gridsOf(const std::vector<Finding>& findings) {
  std::map<std::string, LockGrid> grids;
  for (const Finding& finding : findings) {
    const size_t dot = finding.variable.find('.');
    auto& row =
        grids[dot == std::string::npos ? "globals" : "struct " + finding.variable.substr(0, dot)]
             [finding.variable];
    if (!finding.missingLock.empty())
      row[finding.missingLock].lacking.insert(finding.accesses[0].place().function);
    for (const Access& access : finding.accesses) {
      for (const HeldLock& lock : access.locks)
        row[lock.name].holding.insert(access.place().function);
    }
  }
  return grids;
}

void writeGrid(std::ostream& out, const std::string& title, LockGrid grid) {
  std::set<std::string> locks;
  for (const auto& [field, row] : grid) {
    for (const auto& [lock, use] : row)
      locks.insert(lock);
  }
  const auto line = [](const char* style, const char* verb, const std::set<std::string>& names) {
    return names.empty()
               ? ""
               : fmt::format(R"(<div class="{}" title="{}">{} in {}</div>)", style,
                             escaped(join({names.begin(), names.end()}, ", ")), verb, names.size());
  };
  out << R"(<div class="wide"><table><tr>)" << element("th", title);
  for (const std::string& lock : locks)
    out << element("th", lock);
  for (auto& [field, row] : grid) {
    out << "\n<tr>" << element("td", field);
    for (const std::string& lock : locks)
      out << "<td>" << line("locked", "held", row[lock].holding)
          << line("access", "missing", row[lock].lacking);
  }
  out << "</table></div>\n";
}

void writeCoverage(std::ostream& out, const Report& report) {
  out << R"(<h2>Coverage</h2><div class="wide"><table><tr><th>Module<th>Functions run<th>Access sites run<th>Never entered)";
  for (const Coverage& coverage : report.coverage) {
    std::vector<std::string> names;
    names.reserve(coverage.neverEntered.size());
    for (const EntryPoint& entry : coverage.neverEntered)
      names.push_back(entry.function.function);
    out << "\n<tr>" << element("td", coverage.module)
        << element("td", fmt::format("{} of {}", coverage.functionsRun, coverage.functions))
        << element("td", fmt::format("{} of {}", coverage.accessSitesRun, coverage.accessSites))
        << element("td", join(names, " "));
  }
  out << "</table></div>\n";
}

} // namespace

void writeHtml(std::ostream& out, const Report& report) {
  const std::string page = readFile(resource("page.html"));
  const size_t body = page.find("<!-- report -->");
  const std::vector<Cause> causes = causesOf(report.findings);
  out << page.substr(0, body) << (subjectOf(report).empty() ? "" : element("h2", subjectOf(report)))
      << element("p", verdictOf(report) +
                          (causes.empty() ? ""
                                          : fmt::format(" {}: {}.", counted(causes.size(), "cause"),
                                                        tallyOf(causes))));
  if (report.exploration.tookPlace())
    out << element("p", "Explored under " + report.exploration.model + ".");
  if (report.hiddenCount() != 0)
    out << element("p", fmt::format("Hidden without --all: {}.", report.hiddenCount()));
  for (const std::string& line : asidesOf(report))
    out << element("p", line);
  for (const std::string& reason : report.incompleteBecause)
    out << R"(<p class="incomplete">Incomplete: )" << escaped(reason) << "</p>";
  if (const std::vector<std::string> spots = blindSpotLines(report); !spots.empty()) {
    out << "<details>" << element("summary", counted(spots.size(), "blind spot"));
    for (const std::string& spot : spots)
      out << element("p", "Blind spot: " + spot);
    out << "</details>";
  }
  for (const std::string& note : report.notes)
    out << element("p", "Note: " + note);
  out << R"(<input id="filter" type="search" aria-label="Filter" placeholder="Field, function, file, lock, severity or evidence"> <span id="shown"></span>)"
      << '\n';
  if (!causes.empty())
    writeCauseTable(out, causes);
  for (const Cause& cause : causes)
    writeCause(out, cause);
  for (const Failure& failure : report.exploration.failures)
    writeFailureSection(out, failure);
  for (const Crash& crash : report.crashes)
    writeCrash(out, crash);
  if (!report.exploration.races.empty())
    writePairTable(out, report.exploration.races);
  if (!report.findings.empty())
    out << "<h2>Fields and locks</h2><p>The numbers count the functions of the findings "
           "above.</p>\n";
  for (auto& [title, grid] : gridsOf(report.findings))
    writeGrid(out, title, std::move(grid));
  if (!report.coverage.empty())
    writeCoverage(out, report);
  out << page.substr(body);
}

} // namespace lockgap
