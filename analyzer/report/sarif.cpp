#include "analyzer/base/support/text.h"
#include "analyzer/report/render.h"
#include "analyzer/report/wording.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <span>

namespace lockgap {
namespace {

using Json = nlohmann::ordered_json;

constexpr const char* fingerprintKey = "lockgap/v1";
/// GitHub refuses a result with more.
constexpr size_t mostFlowSteps = 10000;

/// In a message, square brackets would make a link and braces a placeholder.
std::string escapedForSarif(std::string text) {
  for (const auto& [from, to] :
       {std::pair("\\", "\\\\"), {"[", "\\["}, {"]", "\\]"}, {"{", "{{"}, {"}", "}}"}})
    text = replaceAll(text, from, to);
  return text;
}

Json messageOf(const std::string& text) {
  return {{"text", escapedForSarif(text)}};
}

/// GitHub matches alerts only by the second key.
Json fingerprintsOf(const std::string& id) {
  return {{fingerprintKey, id}, {"primaryLocationLineHash", id + ":1"}};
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

/// `folder` leads from the repository's root to what the file's name is relative to.
Json locationOf(const Frame& frame, const std::string& message, const std::string& folder = "") {
  Json physical = {{"artifactLocation",
                    {{"uri", uriOf((std::filesystem::path(folder) / frame.file).string())}}}};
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

Json flowOf(const Access& access, const std::string& folder) {
  Json steps = Json::array();
  for (size_t depth = access.callPath.size(); depth-- > 0;) {
    const std::string what =
        depth == 0 ? summaryOf(access) : "calls " + access.callPath[depth - 1].function;
    steps.push_back({{"location", locationOf(access.callPath[depth], what, folder)},
                     {"nestingLevel", steps.size()}});
  }
  return {{"message", messageOf(summaryOf(access))}, {"locations", steps}};
}

Json resultOf(const Finding& finding, const std::string& folder) {
  const Access& changed = finding.accesses.at(finding.fixSide);
  const Access& other = finding.accesses.at(1 - finding.fixSide);
  std::vector<std::string> text = remarksOn(finding);
  text.insert(text.begin(),
              {headlineOf(finding),
               fmt::format("{}: {}", nameOf(finding.severity), finding.severityReason),
               adviceOn(finding),
               fmt::format("{}: {}", nameOf(finding.evidence), meaningOf(finding.evidence))});
  Json harm = Json::array();
  for (const Harm kind : finding.harm)
    harm.push_back(nameOf(kind));
  // GitHub shows a related location only if the message links to it.
  Json related = locationOf(other.place(), summaryOf(other), folder);
  related["id"] = 1;
  const std::string link =
      fmt::format("\nIt races with [{}](1).", escapedForSarif(other.place().function + "()"));
  constexpr std::array levels{"error", "warning", "note"};
  return {{"ruleId", "data-race"},
          {"level", finding.hidden != Hidden::No
                        ? "note"
                        : levels.at(static_cast<size_t>(finding.severity))},
          {"message", {{"text", escapedForSarif(join(text, "\n")) + link}}},
          {"locations", Json::array({locationOf(changed.place(), summaryOf(changed), folder)})},
          {"relatedLocations", Json::array({related})},
          {"codeFlows",
           Json::array(
               {{{"threadFlows", Json::array({flowOf(changed, folder), flowOf(other, folder)})}}})},
          {"partialFingerprints", fingerprintsOf(finding.id())},
          {"properties",
           {{"variable", finding.variable},
            {"evidence", nameOf(finding.evidence)},
            {"harm", harm},
            {"severity", nameOf(finding.severity)},
            {"cause", finding.cause}}}};
}

Json locationOf(const CodePlace& place, const std::string& message) {
  const std::string& file = place.line == 0 ? place.module : place.file;
  // GitHub needs a physical location.
  Json location =
      locationOf(Frame{place.function, file.empty() ? "unknown" : file, place.line}, message);
  if (place.line == 0 && !file.empty())
    location["properties"] = {{"offset", place.offset}};
  return location;
}

Json resultOf(const Failure& failure) {
  std::map<unsigned, Json> steps;
  // The last steps are those that led to it.
  for (unsigned order = 0;
       const InterleavingStep& step :
       std::span(failure.steps).last(std::min(failure.steps.size(), mostFlowSteps)))
    steps[step.thread].push_back(
        {{"location", locationOf(step.place, step.text())}, {"executionOrder", ++order}});
  Json result = {{"ruleId", nameOf(failure.kind)},
                 {"level", "error"},
                 {"message", messageOf(failure.message)},
                 {"locations",
                  Json::array({locationOf(failure.place, fmt::format("in T{}", failure.thread))})},
                 {"partialFingerprints", fingerprintsOf(failure.id())}};
  for (const auto& [thread, locations] : steps)
    result["codeFlows"][0]["threadFlows"].push_back(
        {{"id", fmt::format("T{}", thread)}, {"locations", locations}});
  return result;
}

Json resultOf(const AccessPair& pair) {
  const auto& [first, second] = pair.sides;
  Json related = locationOf(second.place, second.text());
  related["id"] = 1;
  return {{"ruleId", "data-race"},
          {"level", "warning"},
          {"message",
           {{"text", fmt::format("{} races with [{}](1)", escapedForSarif(first.text()),
                                 escapedForSarif(second.text()))}}},
          {"locations", Json::array({locationOf(first.place, first.text())})},
          {"relatedLocations", Json::array({related})},
          {"partialFingerprints", fingerprintsOf(pair.id())}};
}

Json rules() {
  Json rules = Json::array();
  constexpr const char* replay =
      "Follow the code flow, or repeat it with `lockgap explore --replay`.";
  for (const auto& [id, meaning, help] :
       {std::tuple("data-race", "Two accesses conflict, with no lock in common.",
                   "Follow the advice in the message. To accept the race, use --write-baseline."),
        {"assertion", "An assertion fails in some interleaving.", replay},
        {"crash", "The program crashes in some interleaving.", replay},
        {"deadlock", "No thread can go on in some interleaving.", replay},
        {"exit-status", "The exit status depends on the interleaving.", replay}})
    rules.push_back({{"id", id},
                     {"shortDescription", messageOf(meaning)},
                     {"fullDescription", messageOf(meaning)},
                     {"help", messageOf(help)}});
  return rules;
}

std::vector<std::string> causeLines(const Report& report) {
  std::vector<std::string> lines;
  for (const Cause& cause : causesOf(report.findings))
    lines.push_back(
        fmt::format("{}: {} [{}]", nameOf(cause.worst().severity), titleOf(cause), cause.id()));
  return lines;
}

} // namespace

void writeSarif(std::ostream& out, const Report& report) {
  Json results = Json::array();
  for (const Finding& finding : report.findings)
    results.push_back(resultOf(finding, report.folderInRepository));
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
  for (const std::string& line : asidesOf(report))
    notifications.push_back({{"level", "note"}, {"message", messageOf(line)}});
  for (const std::string& note : report.notes)
    notifications.push_back({{"level", "note"}, {"message", messageOf(note)}});

  const Json run = {
      {"tool",
       {{"driver", {{"name", "lockgap"}, {"version", LOCKGAP_VERSION}, {"rules", rules()}}}}},
      {"invocations", Json::array({{{"executionSuccessful", true},
                                    {"toolExecutionNotifications", notifications}}})},
      {"results", results},
      {"properties",
       {{"complete", report.isComplete()},
        {"verdict", verdictOf(report)},
        {"target", report.target},
        {"kernel", report.kernel},
        {"causes", causeLines(report)}}}};
  const Json log = {{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
                    {"version", "2.1.0"},
                    {"runs", Json::array({run})}};
  out << log.dump(2, ' ', false, Json::error_handler_t::replace) << '\n';
}

} // namespace lockgap
