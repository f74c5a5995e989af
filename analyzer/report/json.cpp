#include "analyzer/report/render.h"
#include "analyzer/report/wording.h"

#include <nlohmann/json.hpp>

namespace lockgap {
namespace {

using Json = nlohmann::ordered_json;

constexpr int schema = 1;

template <typename Items, typename Convert> Json listOf(const Items& items, Convert convert) {
  Json list = Json::array();
  for (const auto& item : items)
    list.push_back(convert(item));
  return list;
}

Json textOrNull(std::string_view text) {
  return text.empty() ? Json() : Json(text);
}

Json frameJson(const Frame& frame) {
  return {{"function", frame.function}, {"file", frame.file}, {"line", frame.line}};
}

Json lockJson(const HeldLock& lock) {
  return {{"name", lock.name},
          {"mode", lock.isShared ? "shared" : "exclusive"},
          {"taken_at", lock.takenAt ? frameJson(*lock.takenAt) : Json()},
          {"checked", lock.isChecked ? Json(*lock.isChecked) : Json()}};
}

Json observedLockJson(const ObservedLock& lock) {
  return {{"name", textOrNull(lock.name)},
          {"mode", lock.isShared ? "shared" : "exclusive"},
          {"taken_in", lock.takenIn}};
}

Json blindSpotJson(const BlindSpot& spot) {
  return {{"kind", spot.kind}, {"subject", textOrNull(spot.subject)}, {"message", spot.message}};
}

Json accessJson(const Access& access) {
  return {{"kind", access.isWrite ? "write" : "read"},
          {"file", access.place().file},
          {"line", access.place().line},
          {"function", access.place().function},
          {"field", access.field},
          {"source", textOrNull(access.sourceLine)},
          {"helper", textOrNull(access.helper)},
          {"context", access.context},
          {"locks", listOf(access.locks, [](const HeldLock& lock) { return lock.name; })},
          {"lock_details", listOf(access.locks, lockJson)},
          {"observed_locks", listOf(access.observedLocks, observedLockJson)},
          {"entry_point", textOrNull(access.entryPoint)},
          {"call_path", listOf(access.callPath, frameJson)},
          {"excerpt", access.excerpt.lines.empty() ? Json()
                                                   : Json{{"first_line", access.excerpt.firstLine},
                                                          {"lines", access.excerpt.lines}}}};
}

Json guardJson(const Guard& guard) {
  return {{"lock", guard.lock}, {"locked_sites", guard.lockedSites}, {"sites", guard.sites}};
}

Json ruleJson(const Rule& rule) {
  return {{"variable", rule.variable},
          {"lock", rule.lock},
          {"lock_place", nameOf(rule.lockPlace)},
          {"declared_in", textOrNull(rule.declaredIn)},
          {"locked_contexts", rule.lockedContexts},
          {"contexts", rule.contexts},
          {"stated_by", textOrNull(rule.statedBy)},
          {"weak_because", textOrNull(rule.weakBecause)},
          {"seen_at_run_time", rule.isSeeded},
          {"evidence", rule.evidence()}};
}

Json findingJson(const Finding& finding) {
  return {{"id", finding.id()},
          {"variable", finding.variable},
          {"evidence", nameOf(finding.evidence)},
          {"proof", textOrNull(nameOf(finding.proof))},
          {"harm", listOf(finding.harm, [](Harm harm) { return nameOf(harm); })},
          {"likely_benign",
           finding.severity == Severity::Benign ? Json(finding.severityReason) : Json()},
          {"cause", textOrNull(finding.cause)},
          {"severity", nameOf(finding.severity)},
          {"severity_reason", finding.severityReason},
          {"advice", textOrNull(finding.advice)},
          {"fix_side", finding.advice.empty() ? Json() : Json(finding.fixSide)},
          {"no_advice_because", textOrNull(finding.obstacle)},
          {"lost_lock", finding.hasLostLock},
          {"hidden_by_default", textOrNull(nameOf(finding.hidden))},
          {"missing_lock", textOrNull(finding.missingLock)},
          {"explanation", textOrNull(finding.explanation)},
          {"usual_lock", finding.guard ? guardJson(*finding.guard) : Json()},
          {"rule", finding.rule ? ruleJson(*finding.rule) : Json()},
          {"code_ran", finding.codeRan ? Json(*finding.codeRan) : Json()},
          {"reproducer", textOrNull(finding.reproducer)},
          {"reproducer_confirmed",
           finding.reproducer.empty() ? Json() : Json(finding.isReproducerConfirmed)},
          {"accesses", listOf(finding.accesses, accessJson)}};
}

Json crashJson(const Crash& crash) {
  return {{"title", crash.title},
          {"kind", nameOf(crash.kind)},
          {"count", crash.count},
          {"trace", crash.trace},
          {"reproducer", textOrNull(crash.reproducer)},
          {"without_instrumentation",
           crash.hasPlainDriverToo ? Json(*crash.hasPlainDriverToo) : Json()}};
}

Json coverageJson(const Coverage& coverage) {
  const auto entryJson = [](const EntryPoint& entry) {
    Json json = frameJson(entry.function);
    json["slot"] = entry.callback;
    return json;
  };
  return {{"module", coverage.module},
          {"functions", coverage.functions},
          {"functions_run", coverage.functionsRun},
          {"access_sites", coverage.accessSites},
          {"access_sites_run", coverage.accessSitesRun},
          {"entry_points", coverage.entryPoints},
          {"entry_points_never_run", listOf(coverage.neverEntered, entryJson)}};
}

Json placeJson(const CodePlace& place) {
  return {{"function", textOrNull(place.function)},
          {"file", textOrNull(place.file)},
          {"line", place.line == 0 ? Json() : Json(place.line)},
          {"module", textOrNull(place.module)},
          {"offset", place.offset},
          {"symbol", textOrNull(place.symbol)}};
}

Json stepJson(const InterleavingStep& step) {
  Json json = {{"thread", step.thread},
               {"action", step.action},
               {"variable", textOrNull(step.variable)},
               {"value", textOrNull(step.value)},
               {"delayed", step.isDelayed}};
  json.update(placeJson(step.place));
  return json;
}

Json failureJson(const Failure& failure) {
  return {{"id", failure.id()},
          {"kind", nameOf(failure.kind)},
          {"variable", Json()},
          {"evidence", nameOf(Evidence::Witnessed)},
          {"harm", Json::array({nameOf(failure.kind)})},
          {"cause", failure.id()},
          {"severity", nameOf(Severity::Harmful)},
          {"severity_reason", failure.message},
          {"advice", Json()},
          {"accesses", Json::array()},
          {"message", failure.message},
          {"thread", failure.thread},
          {"place", placeJson(failure.place)},
          {"executions", failure.executions},
          {"schedule", failure.schedule.string()},
          {"output", failure.output},
          {"interleaving", listOf(failure.steps, stepJson)}};
}

Json pairJson(const AccessPair& pair) {
  const auto sideJson = [](const AccessPair::Side& side) {
    Json json = {{"kind", side.isWrite ? "write" : "read"},
                 {"variable", side.variable},
                 {"thread", side.thread}};
    json.update(placeJson(side.place));
    json.update({{"context", "task"},
                 {"locks", Json::array()},
                 {"call_path", Json::array({placeJson(side.place)})}});
    return json;
  };
  return {{"id", pair.id()},
          {"kind", pair.sides[0].thread == pair.sides[1].thread ? "reordering" : "race"},
          {"variable", pair.sides[0].variable},
          {"evidence", nameOf(Evidence::Witnessed)},
          {"harm", Json::array()},
          {"accesses", listOf(pair.sides, sideJson)}};
}

void addExploration(Json& json, const Exploration& exploration) {
  json["model"] = exploration.model;
  for (const Failure& failure : exploration.failures)
    json["findings"].push_back(failureJson(failure));
  json["races"] = listOf(exploration.races, pairJson);
  json["reorderable"] = listOf(exploration.reorderable, pairJson);
  if (exploration.racesAreFindings)
    std::ranges::copy(json["races"], std::back_inserter(json["findings"]));
}

Json statsJson(const Report& report) {
  Json stats = report.stats;
  stats["hidden"] = report.hiddenCount();
  return stats;
}

void write(std::ostream& out, const Json& json) {
  // Source lines and paths need not be UTF-8.
  out << json.dump(2, ' ', false, Json::error_handler_t::replace) << '\n';
}

} // namespace

void writeJson(std::ostream& out, const Report& report) {
  Json json = {{"schema", schema},
               {"version", LOCKGAP_VERSION},
               {"target", textOrNull(report.target)},
               {"kernel", textOrNull(report.kernel)},
               {"command", textOrNull(report.command)},
               {"folder_in_repository", textOrNull(report.folderInRepository)},
               {"complete", report.isComplete()},
               {"incomplete_because", report.incompleteBecause},
               {"findings", listOf(report.findings, findingJson)},
               {"crashes", listOf(report.crashes, crashJson)},
               {"blind_spots", listOf(report.blindSpots, blindSpotJson)},
               {"verdict", verdictOf(report)},
               {"coverage", listOf(report.coverage, coverageJson)},
               {"stats", statsJson(report)},
               {"logs", listOf(report.logs, [](const auto& log) { return log.string(); })},
               {"console", textOrNull(report.console.string())},
               {"notes", report.notes}};
  if (report.since) {
    const auto lineJson = [](const Frame& line) {
      return Json{{"file", line.file}, {"line", line.line}};
    };
    json["since"] = {{"revision", report.since->revision},
                     {"fixed", listOf(report.since->fixed, findingJson)},
                     {"never_ran", listOf(report.since->neverRan, lineJson)}};
  }
  json["hidden"] = Json::object();
  for (const auto& [reason, count] : report.hidden)
    json["hidden"][std::string(nameOf(reason))] = count;
  if (report.exploration.tookPlace())
    addExploration(json, report.exploration);
  write(out, json);
}

void writeRulesJson(std::ostream& out, const Report& report) {
  write(out, {{"schema", schema},
              {"complete", report.isComplete()},
              {"incomplete_because", report.incompleteBecause},
              {"rules", listOf(report.rules, ruleJson)},
              {"stats", statsJson(report)}});
}

} // namespace lockgap
