#include "analyzer/report/render.h"

#include "analyzer/base/support/text.h"
#include "analyzer/report/wording.h"

#include <fmt/format.h>

#include <algorithm>

namespace lockgap {
namespace {

enum class Style : std::uint8_t { Bold = 1, Faint = 2, Red = 31, Green = 32, Yellow = 33 };

std::string_view meaningOf(Hidden hidden) {
  constexpr auto meanings = std::to_array<std::string_view>(
      {"", "declared by the author", "in the kernel's statistics", "with no lock on either side",
       "against a weakly supported rule", "that stalls refuted", "in a callback that has no rule",
       "kept apart by a lock that nobody promises", "under two locks of one name",
       "on an entry of a ring", "on per-CPU data", "against a read of another bit-field",
       "on a node that moves between lists"});
  static_assert(meanings.size() == static_cast<size_t>(lastHidden) + 1);
  return meanings.at(static_cast<size_t>(hidden));
}

/// `request_threaded_irq#1` is an argument; `net_device_ops.ndo_open` a member.
std::string describeEntry(const std::string& callback) {
  const size_t hash = callback.find('#');
  return hash == std::string::npos ? "as " + callback : "after " + callback.substr(0, hash) + "()";
}

class TextWriter {
public:
  TextWriter(std::ostream& out, bool colour) : out_(out), colour_(colour) {}

  void write(const Report& report) {
    std::vector<std::string> fields;
    std::map<std::string, std::vector<const Finding*>> byField;
    for (const Finding& finding : report.findings) {
      if (!byField.contains(finding.variable))
        fields.push_back(finding.variable);
      byField[finding.variable].push_back(&finding);
    }
    for (const std::string& field : fields)
      writeField(byField[field]);
    for (const Crash& crash : report.crashes)
      writeCrash(crash);
    for (const Coverage& coverage : report.coverage)
      writeCoverage(coverage);
    writeSummary(report);
  }

private:
  [[nodiscard]] std::string styled(Style style, const std::string& text) const {
    return colour_ ? fmt::format("\x1b[{}m{}\x1b[0m", static_cast<int>(style), printable(text))
                   : printable(text);
  }

  void writeField(const std::vector<const Finding*>& findings) {
    const Finding& first = *findings.front();
    const std::string title =
        fmt::format("== {}: {} ", first.variable, counted(findings.size(), "race"));
    out_ << styled(Style::Bold, fmt::format("{:=<{}}", title, textWidth)) << '\n';
    if (first.rule)
      out_ << printable(
                  fmt::format("Its lock is {}: {}.", first.rule->lock, first.rule->evidence()))
           << '\n';
    else if (first.guard)
      out_ << printable(fmt::format("Its usual lock is {}, held at {} of the {} that ran.",
                                    first.guard->lock, first.guard->lockedSites,
                                    counted(first.guard->sites, "site")))
           << '\n';
    for (const Finding* finding : findings)
      writeFinding(*finding);
    out_ << '\n';
  }

  void writeFinding(const Finding& finding) {
    const auto& [offender, other] = finding.accesses;
    out_ << '\n'
         << styled(Style::Bold, fmt::format("data race in {} / {}", offender.place().function,
                                            other.place().function))
         << "  " << styled(Style::Faint, "[" + finding.id() + "]") << '\n';
    out_ << fmt::format("  {}: {}\n", nameOf(finding.evidence), meaningOf(finding.evidence));
    std::vector<std::string> harm;
    harm.reserve(finding.harm.size());
    for (const Harm kind : finding.harm)
      harm.emplace_back(nameOf(kind));
    if (!harm.empty())
      out_ << "  " << styled(Style::Red, "harm: " + join(harm, ", ")) << '\n';
    if (!finding.benignReason.empty())
      out_ << "  " << styled(Style::Green, "likely benign: " + finding.benignReason) << '\n';
    if (finding.hidden != Hidden::No)
      out_ << fmt::format("  hidden by default: a race {}\n", meaningOf(finding.hidden));
    for (const std::string& remark : remarksOn(finding))
      out_ << "  " << printable(remark) << '\n';
    writeAccess(offender, lockLackedBy(finding));
    writeAccess(other, "");
  }

  void writeAccess(const Access& access, const std::string& missingLock) {
    out_ << fmt::format("\n  {} in {} context at {}",
                        styled(Style::Bold, access.isWrite ? "write" : "read"),
                        printable(access.context), printable(position(access.place())));
    if (!missingLock.empty())
      out_ << ", " << styled(Style::Red, "without " + missingLock);
    out_ << '\n';
    if (!access.sourceLine.empty())
      out_ << "      " << styled(Style::Yellow, access.sourceLine) << '\n';

    for (const std::string& lock : locksOf(access))
      out_ << "    holds " << printable(lock) << '\n';

    const char* label = "    in ";
    for (const Frame& frame : access.callPath) {
      out_ << label << printable(frame.function) << ' '
           << styled(Style::Faint, shortPosition(frame)) << '\n';
      label = "       ";
    }
    if (!access.entryPoint.empty())
      out_ << label << styled(Style::Faint, "called " + describeEntry(access.entryPoint)) << '\n';
  }

  void writeCrash(const Crash& crash) {
    out_ << styled(Style::Bold, fmt::format("{:=<{}}", "== " + headlineOf(crash) + " ", textWidth))
         << '\n';
    for (const std::string& line : splitLines(crash.trace))
      out_ << "  " << printable(line) << '\n';
    out_ << '\n';
  }

  void writeCoverage(const Coverage& coverage) {
    out_ << printable(fmt::format("Coverage of {}: {} of {} functions, {} of {} access sites and "
                                  "{} of {} entry points ran.",
                                  coverage.module, coverage.functionsRun, coverage.functions,
                                  coverage.accessSitesRun, coverage.accessSites,
                                  coverage.entryPoints - coverage.neverEntered.size(),
                                  coverage.entryPoints))
         << '\n';
    if (coverage.neverEntered.empty())
      return;
    std::string line = "  Never entered:";
    for (const EntryPoint& entry : coverage.neverEntered) {
      if (line.size() + entry.function.function.size() >= textWidth) {
        out_ << styled(Style::Faint, line) << '\n';
        line = "   ";
      }
      line += " " + entry.function.function;
    }
    out_ << styled(Style::Faint, line) << '\n';
  }

  void writeSummary(const Report& report) {
    if (report.engine == Engine::Scan || report.stats.contains("files"))
      out_ << fmt::format("Scanned: {}, {}; {} mined.\n", counted(report.stat("files"), "file"),
                          counted(report.stat("functions"), "function"),
                          counted(report.stat("rules"), "rule"));
    if (report.engine != Engine::Scan)
      out_ << fmt::format("Recorded: {} accesses, {} checked, {} distinct; {}.\n",
                          report.stat("accesses"), report.stat("accesses_checked"),
                          report.stat("distinct_accesses"),
                          counted(report.stat("call_path_pairs"), "call-path pair"));
    if (report.stat("recursive_functions") != 0)
      out_ << fmt::format("Recursion: {}, not followed into themselves again.\n",
                          counted(report.stat("recursive_functions"), "function"));
    if (report.stat("solver_gave_up") != 0)
      out_ << fmt::format("The solver reached its limit on {}, taken as feasible.\n",
                          counted(report.stat("solver_gave_up"), "path"));
    for (const std::filesystem::path& log : report.logs)
      out_ << "Log: " << printable(log.string()) << '\n';
    if (!report.console.empty())
      out_ << "Console: " << printable(report.console.string()) << '\n';
    for (const std::string& note : report.notes)
      out_ << "Note: " << printable(note) << '\n';
    for (const std::string& spot : blindSpotLines(report))
      out_ << "Blind spot: " << printable(spot) << '\n';
    for (const std::string& reason : report.incompleteBecause)
      out_ << styled(Style::Yellow, "Incomplete: " + reason) << '\n';

    if (report.hiddenCount() != 0) {
      std::vector<std::string> kinds;
      kinds.reserve(report.hidden.size());
      for (const auto& [reason, count] : report.hidden)
        kinds.push_back(fmt::format("{} {}", count, meaningOf(reason)));
      out_ << fmt::format("Hidden without --all: {}.\n", join(kinds, ", "));
    }
    if (report.stat("baselined") + report.stat("suppressed") != 0)
      out_ << fmt::format("Left out: {} in the baseline, {} suppressed.\n",
                          report.stat("baselined"), report.stat("suppressed"));
    out_ << styled(Style::Bold, verdictOnRaces(report)) << '\n';
  }

  std::ostream& out_;
  bool colour_;
};

} // namespace

void writeText(std::ostream& out, const Report& report, bool colour) {
  if (report.exploration.tookPlace())
    writeExploration(out, report);
  if (report.engine != Engine::Explore)
    TextWriter(out, colour).write(report);
}

} // namespace lockgap
