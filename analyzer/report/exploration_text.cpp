#include "analyzer/base/support/text.h"
#include "analyzer/report/render.h"
#include "analyzer/report/wording.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <span>

namespace lockgap {
namespace {

constexpr size_t stepsShown = 200;
constexpr size_t pairsShown = 50;

/// A column for each thread, as far as there is room to tell them apart.
void writeInterleaving(std::ostream& out, const Failure& failure) {
  const size_t first = failure.steps.size() - std::min(failure.steps.size(), stepsShown);
  const auto steps = std::span(failure.steps).subspan(first);
  unsigned threads = failure.thread + 1;
  size_t widest = 0;
  for (const InterleavingStep& step : steps) {
    threads = std::max(threads, step.thread + 1);
    widest = std::max(widest, step.text().size());
  }
  const size_t indent = std::clamp<size_t>(48 / threads, 3, 16);
  const size_t cells = (threads - 1) * indent + widest + 2;
  std::string heading;
  for (unsigned thread = 0; thread < threads; ++thread)
    heading += fmt::format("T{:<{}}", thread, indent - 1);
  out << fmt::format("\n  step  {:<{}}where\n",
                     heading.substr(0, heading.find_last_not_of(' ') + 1), cells);
  if (first != 0)
    out << fmt::format("        ({} before these are in the JSON)\n", counted(first, "step"));
  size_t number = first;
  for (const InterleavingStep& step : steps) {
    std::string row =
        fmt::format("  {:>4}  {:<{}}{}", ++number,
                    std::string(step.thread * indent, ' ') + step.text(), cells, step.place.text());
    out << printable(row.erase(row.find_last_not_of(' ') + 1)) << '\n';
  }
}

void writeFailure(std::ostream& out, const Failure& failure) {
  const std::string title =
      fmt::format("== {} in T{}  [{}] ", nameOf(failure.kind), failure.thread, failure.id());
  out << fmt::format("{:=<{}}\n", title, textWidth)
      << replaceAll(printable(failure.message), "; T", "\nT") << '\n';
  if (failure.kind < Failure::Kind::Deadlock && !failure.place.module.empty())
    out << printable("at " + failure.place.text()) << '\n';
  if (!failure.steps.empty())
    writeInterleaving(out, failure);
  if (!failure.output.empty())
    out << "\nIt had printed:\n" << excerpt(failure.output) << '\n';
  out << fmt::format("\n{} failed so. Repeat this one with --replay {}\n\n",
                     counted(failure.executions, "execution"),
                     printable(shellQuote(failure.schedule)));
}

void writePairs(std::ostream& out, const char* heading, const char* between,
                const std::vector<AccessPair>& pairs) {
  if (pairs.empty())
    return;
  out << heading << '\n';
  // One line of source may have several instructions.
  std::set<std::string> lines;
  for (const AccessPair& pair : pairs) {
    const std::string line =
        fmt::format("  {}  {}  {}", pair.sides[0].text(), between, pair.sides[1].text());
    if (lines.insert(line).second && lines.size() <= pairsShown)
      out << printable(line) << '\n';
  }
  if (lines.size() > pairsShown)
    out << fmt::format("  and {} more, which the JSON has\n", lines.size() - pairsShown);
  out << '\n';
}

} // namespace

void writeExploration(std::ostream& out, const Report& report) {
  const Exploration& exploration = report.exploration;
  for (const Failure& failure : exploration.failures)
    writeFailure(out, failure);
  writePairs(out, "Racing pairs:", "against", exploration.races);
  writePairs(out, "Reorderable pairs:", "may land after", exploration.reorderable);
  out << fmt::format("Explored under {}: {} of {}.\n", printable(exploration.model),
                     counted(report.stat("executions"), "execution"),
                     counted(report.stat("threads"), "thread"));
  if (report.engine == Engine::Explore) {
    for (const std::string& note : report.notes)
      out << printable("Note: " + note) << '\n';
  }
  for (const std::string& reason : report.incompleteBecause)
    out << printable("Incomplete: " + reason) << '\n';
  out << verdictOnExecutions(report) << '\n';
}

} // namespace lockgap
