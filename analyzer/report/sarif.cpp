#include "analyzer/base/support/text.h"
#include "analyzer/report/render.h"
#include "analyzer/report/wording.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace lockgap {
namespace {

using Json = nlohmann::ordered_json;

constexpr const char* fingerprintKey = "lockgap/v1";

/// In a message, square brackets would make a link and braces a placeholder.
Json messageOf(std::string text) {
  for (const auto& [from, to] :
       {std::pair("\\", "\\\\"), {"[", "\\["}, {"]", "\\]"}, {"{", "{{"}, {"}", "}}"}})
    text = replaceAll(text, from, to);
  return {{"text", text}};
}

std::string uriOf(const std::string& path) {
  std::string uri = path.starts_with('/') ? "file://" : "";
  for (const unsigned char c : path) {
    const bool isPlain =
        std::isalnum(c) != 0 ||
        std::string_view("/-_.~").find(static_cast<char>(c)) != std::string_view::npos;
    uri += isPlain ? std::string(1, static_cast<char>(c)) : fmt::format("%{:02X}", c);
  }
  return uri;
}

Json locationOf(const Frame& frame, const std::string& message) {
  Json physical = {{"artifactLocation", {{"uri", uriOf(frame.file)}}}};
  if (frame.line != 0)
    physical["region"] = {{"startLine", frame.line}};
  Json location = {{"physicalLocation", physical}, {"message", messageOf(message)}};
  if (!frame.function.empty())
    location["logicalLocations"][0] = {{"name", frame.function}, {"kind", "function"}};
  return location;
}

std::string summaryOf(const Access& access) {
  return fmt::format("{} in {} context, holding {}", access.isWrite ? "write" : "read",
                     access.context, join(locksOf(access), "; "));
}

Json flowOf(const Access& access) {
  Json steps = Json::array();
  for (size_t depth = access.callPath.size(); depth-- > 0;) {
    const std::string what =
        depth == 0 ? summaryOf(access) : "calls " + access.callPath[depth - 1].function;
    steps.push_back(
        {{"location", locationOf(access.callPath[depth], what)}, {"nestingLevel", steps.size()}});
  }
  return {{"message", messageOf(summaryOf(access))}, {"locations", steps}};
}

Json resultOf(const Finding& finding) {
  const auto& [offender, other] = finding.accesses;
  std::vector<std::string> text = remarksOn(finding);
  text.insert(text.begin(), {headlineOf(finding), fmt::format("{}: {}", nameOf(finding.evidence),
                                                              meaningOf(finding.evidence))});
  Json harm = Json::array();
  for (const Harm kind : finding.harm)
    harm.push_back(nameOf(kind));
  const bool isMinor = !finding.benignReason.empty() || finding.hidden != Hidden::No;
  return {
      {"ruleId", "data-race"},
      {"level", isMinor ? "note" : "warning"},
      {"message", messageOf(join(text, "\n"))},
      {"locations", Json::array({locationOf(offender.place(), summaryOf(offender))})},
      {"relatedLocations", Json::array({locationOf(other.place(), summaryOf(other))})},
      {"codeFlows",
       Json::array({{{"threadFlows", Json::array({flowOf(offender), flowOf(other)})}}})},
      {"partialFingerprints", {{fingerprintKey, finding.id()}}},
      {"properties",
       {{"variable", finding.variable}, {"evidence", nameOf(finding.evidence)}, {"harm", harm}}}};
}

Json locationOf(const CodePlace& place, const std::string& message) {
  const std::string& file = place.line == 0 ? place.module : place.file;
  if (file.empty())
    return {{"message", messageOf(message)}};
  Json location = locationOf(Frame{place.function, file, place.line}, message);
  if (place.line == 0)
    location["physicalLocation"]["address"] = {{"relativeAddress", place.offset}};
  return location;
}

Json resultOf(const Failure& failure) {
  std::map<unsigned, Json> steps;
  for (unsigned order = 0; const InterleavingStep& step : failure.steps)
    steps[step.thread].push_back(
        {{"location", locationOf(step.place, step.text())}, {"executionOrder", ++order}});
  Json result = {{"ruleId", nameOf(failure.kind)},
                 {"level", "error"},
                 {"message", messageOf(failure.message)},
                 {"locations",
                  Json::array({locationOf(failure.place, fmt::format("in T{}", failure.thread))})},
                 {"partialFingerprints", {{fingerprintKey, failure.id()}}}};
  for (const auto& [thread, locations] : steps)
    result["codeFlows"][0]["threadFlows"].push_back(
        {{"id", fmt::format("T{}", thread)}, {"locations", locations}});
  return result;
}

Json resultOf(const AccessPair& pair) {
  const auto& [first, second] = pair.sides;
  return {{"ruleId", "data-race"},
          {"level", "warning"},
          {"message", messageOf(first.text() + " races with " + second.text())},
          {"locations", Json::array({locationOf(first.place, first.text())})},
          {"relatedLocations", Json::array({locationOf(second.place, second.text())})},
          {"partialFingerprints", {{fingerprintKey, pair.id()}}}};
}

Json rules() {
  Json rules = Json::array();
  for (const auto& [id, meaning] :
       {std::pair("data-race", "Two accesses conflict, with no lock in common."),
        {"assertion", "An assertion fails in some interleaving."},
        {"crash", "The program crashes in some interleaving."},
        {"deadlock", "No thread can go on in some interleaving."},
        {"exit-status", "The exit status depends on the interleaving."}})
    rules.push_back({{"id", id}, {"shortDescription", messageOf(meaning)}});
  return rules;
}

} // namespace

void writeSarif(std::ostream& out, const Report& report) {
  Json results = Json::array();
  for (const Finding& finding : report.findings)
    results.push_back(resultOf(finding));
  for (const Failure& failure : report.exploration.failures)
    results.push_back(resultOf(failure));
  if (report.exploration.racesAreFindings) {
    for (const AccessPair& pair : report.exploration.races)
      results.push_back(resultOf(pair));
  }
  Json notifications = Json::array();
  for (const std::string& reason : report.incompleteBecause)
    notifications.push_back(
        {{"level", "warning"}, {"message", messageOf("Incomplete: " + reason)}});
  for (const Crash& crash : report.crashes)
    notifications.push_back(
        {{"level", "warning"}, {"message", messageOf(headlineOf(crash) + "\n" + crash.trace)}});
  for (const std::string& spot : blindSpotLines(report))
    notifications.push_back({{"level", "note"}, {"message", messageOf("Blind spot: " + spot)}});
  for (const std::string& note : report.notes)
    notifications.push_back({{"level", "note"}, {"message", messageOf(note)}});

  const Json run = {
      {"tool",
       {{"driver", {{"name", "lockgap"}, {"version", LOCKGAP_VERSION}, {"rules", rules()}}}}},
      {"invocations", Json::array({{{"executionSuccessful", true},
                                    {"toolExecutionNotifications", notifications}}})},
      {"results", results},
      {"properties", {{"complete", report.isComplete()}, {"verdict", verdictOf(report)}}}};
  const Json log = {{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
                    {"version", "2.1.0"},
                    {"runs", Json::array({run})}};
  out << log.dump(2, ' ', false, Json::error_handler_t::replace) << '\n';
}

} // namespace lockgap
