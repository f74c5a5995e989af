#include "analyzer/report/render.h"

#include "analyzer/base/support/text.h"
#include "analyzer/report/wording.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>

namespace lockgap {
namespace {

enum class Style : std::uint8_t { Bold = 1, Faint = 2, Red = 31, Green = 32, Yellow = 33 };

std::string_view meaningOf(Hidden hidden) {
  constexpr auto meanings =
      std::to_array<std::string_view>({"",
                                       "declared by the author",
                                       "in the kernel's statistics",
                                       "with no lock on either side",
                                       "against a weakly supported rule",
                                       "that stalls refuted",
                                       "in a callback that has no rule",
                                       "kept apart by a lock that nobody promises",
                                       "under two locks of one name",
                                       "on an entry of a ring",
                                       "on per-CPU data",
                                       "against a read of another bit-field",
                                       "on a node that moves between lists",
                                       "with a free that no stall caught",
                                       "on an object that changes hands",
                                       "under a lock that may be the same",
                                       "behind a call through a pointer",
                                       "on different objects",
                                       "on an object that may have one owner",
                                       "kept apart by a state",
                                       "in set-up",
                                       "in teardown",
                                       "in suspend or resume",
                                       "on a pointer that seems stable"});
  static_assert(meanings.size() == static_cast<size_t>(lastHidden) + 1);
  return meanings.at(static_cast<size_t>(hidden));
}

Style styleOf(Severity severity) {
  constexpr std::array styles{Style::Red, Style::Yellow, Style::Green};
  return styles.at(static_cast<size_t>(severity));
}

class TextWriter {
public:
  TextWriter(std::ostream& out, TextStyle style) : out_(out), style_(style) {}

  void write(const Report& report) {
    const std::vector<Cause> causes = causesOf(report.findings);
    writeOverview(report, causes);
    for (const Cause& cause : causes)
      writeCause(cause);
    for (const Crash& crash : report.crashes)
      writeCrash(crash);
    for (const Coverage& coverage : report.coverage)
      writeCoverage(coverage);
    writeSummary(report);
  }

private:
  [[nodiscard]] std::string styled(Style style, const std::string& text) const {
    return style_.hasColour
               ? fmt::format("\x1b[{}m{}\x1b[0m", static_cast<int>(style), printable(text))
               : printable(text);
  }

  void writeOverview(const Report& report, const std::vector<Cause>& causes) {
    const std::string subject = subjectOf(report);
    if (causes.empty()) {
      if (!subject.empty())
        out_ << styled(Style::Bold, subject) << '\n';
      return;
    }
    out_ << styled(Style::Bold,
                   fmt::format("{}{}{} with {}: {}", subject, subject.empty() ? "" : ": ",
                               counted(report.findings.size(), "race"),
                               counted(causes.size(), "cause"), tallyOf(causes)))
         << '\n';
    for (const Cause& cause : causes) {
      const Finding& worst = cause.worst();
      out_ << "  " << styled(styleOf(worst.severity), fmt::format("{:7}", nameOf(worst.severity)))
           << "  " << printable(titleOf(cause)) << ' '
           << styled(Style::Faint, fmt::format("{}{}{} [{}]", shortPosition(cause.place()),
                                               cause.findings.size() == 1
                                                   ? ""
                                                   : ", " + counted(cause.findings.size(), "race"),
                                               worst.hidden == Hidden::No
                                                   ? ""
                                                   : fmt::format(", {}", nameOf(worst.hidden)),
                                               cause.id()))
           << '\n';
    }
    out_ << '\n';
  }

  void writeCause(const Cause& cause) {
    const Finding& worst = cause.worst();
    const std::string title =
        fmt::format("== {}: {} [{}] ", nameOf(worst.severity), titleOf(cause), cause.id());
    out_ << styled(Style::Bold, fmt::format("{:=<{}}", title, textWidth)) << '\n'
         << printable(sentenceOf(worst.severityReason)) << '\n'
         << styled(Style::Bold, adviceOn(worst)) << '\n';
    const size_t inFull = style_.isUnfolded                    ? cause.findings.size()
                          : worst.severity == Severity::Benign ? 0
                                                               : 1;
    for (const Finding* finding : std::span(cause.findings).first(inFull))
      writeFinding(*finding, worst);
    if (inFull != 0 && inFull != cause.findings.size())
      out_ << "\nThe same fix ends:\n";
    for (const Finding* finding : std::span(cause.findings).subspan(inFull))
      writeFolded(*finding);
    hasFolded_ |= inFull != cause.findings.size();
    out_ << '\n';
  }

  void writeFolded(const Finding& finding) {
    const auto side = [](const Access& access) {
      return fmt::format("{} in {} {}", access.isWrite ? "write" : "read", access.place().function,
                         shortPosition(access.place()));
    };
    out_ << "  "
         << printable(fmt::format("{}: {} / {}, {}", finding.variable, side(finding.accesses[0]),
                                  side(finding.accesses[1]), nameOf(finding.evidence)))
         << ' ' << styled(Style::Faint, "[" + finding.id() + "]") << '\n';
    if (!finding.reproducer.empty())
      out_ << "    " << styled(Style::Faint, reproducerOf(finding)) << '\n';
  }

  void writeUsualLock(const Finding& finding) {
    if (finding.rule)
      out_ << "  "
           << printable(fmt::format("the lock of {} is {}: {}", finding.variable,
                                    finding.rule->lock, finding.rule->evidence()))
           << '\n';
    else if (finding.guard)
      out_ << "  "
           << printable(fmt::format("the usual lock of {} is {}, held at {} of the {} that ran",
                                    finding.variable, finding.guard->lock,
                                    finding.guard->lockedSites,
                                    counted(finding.guard->sites, "site")))
           << '\n';
  }

  void writeFinding(const Finding& finding, const Finding& worst) {
    const auto& [offender, other] = finding.accesses;
    out_ << '\n'
         << styled(Style::Bold, fmt::format("data race in {} / {}", offender.place().function,
                                            other.place().function))
         << "  " << styled(Style::Faint, "[" + finding.id() + "]") << '\n';
    if (!finding.hasLostLock)
      out_ << fmt::format("  {}: {}\n", nameOf(finding.evidence), meaningOf(finding.evidence));
    std::vector<std::string> harm;
    harm.reserve(finding.harm.size());
    for (const Harm kind : finding.harm)
      harm.emplace_back(nameOf(kind));
    if (!harm.empty())
      out_ << "  " << styled(Style::Red, "harm: " + join(harm, ", ")) << '\n';
    if (finding.severityReason != worst.severityReason)
      out_ << "  "
           << styled(styleOf(finding.severity),
                     fmt::format("{}: {}", nameOf(finding.severity), finding.severityReason))
           << '\n';
    writeUsualLock(finding);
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
      out_ << label << styled(Style::Faint, "called as " + entryOf(access)) << '\n';
  }

  void writeCrash(const Crash& crash) {
    out_ << styled(Style::Bold, fmt::format("{:=<{}}", "== " + headlineOf(crash) + " ", textWidth))
         << '\n';
    for (const std::string& remark : remarksOn(crash))
      out_ << printable(remark) << '\n';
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
    if (report.stats.contains("actions"))
      out_ << fmt::format(
          "Fuzzed: {} in {}; {} of {} made to fail; {} of {} from the source witnessed.\n",
          counted(report.stat("actions"), "action"), counted(report.stat("guests"), "guest"),
          report.stat("fault_points_failed"), counted(report.stat("fault_points"), "call"),
          report.stat("suspects_witnessed"), counted(report.stat("suspects"), "suspect"));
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
    for (const std::string& line : asidesOf(report))
      out_ << printable(line) << '\n';
    if (hasFolded_)
      out_ << "Some races have one line each. --unfold shows them in full.\n";
    out_ << styled(Style::Bold, verdictOnRaces(report)) << '\n';
  }

  std::ostream& out_;
  TextStyle style_;
  bool hasFolded_ = false;
};

} // namespace

void writeText(std::ostream& out, const Report& report, TextStyle style) {
  if (report.exploration.tookPlace())
    writeExploration(out, report);
  if (report.engine != Engine::Explore)
    TextWriter(out, style).write(report);
}

} // namespace lockgap
