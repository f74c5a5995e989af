#include "analyzer/base/support/error.h"
#include "analyzer/base/support/files.h"
#include "analyzer/base/support/json_text.h"
#include "analyzer/report/render.h"

namespace lockgap {
namespace {

using ParsedJson = nlohmann::json;

constexpr const char* saveItAgain =
    "Give what `run`, `check`, `analyze`, `scan` or `explore` printed with --format json.";

/// Earlier releases lack some fields.
const ParsedJson& optional(const ParsedJson& object, const char* key) {
  static const ParsedJson absent;
  const auto found = object.find(key);
  return found == object.end() ? absent : *found;
}

std::string textOf(const ParsedJson& object, const char* key) {
  const ParsedJson& value = optional(object, key);
  return value.is_null() ? "" : value.get<std::string>();
}

std::invalid_argument unknownWord(const std::string& word) {
  return std::invalid_argument("'" + word + "' means nothing to this lockgap");
}

/// Whether the word is the first of the two that it may be.
bool isFirstOf(const std::string& word, std::string_view first, std::string_view second) {
  if (word != first && word != second)
    throw unknownWord(word);
  return word == first;
}

template <typename Enum> Enum named(const std::string& name, Enum last) {
  for (unsigned value = 0; value <= static_cast<unsigned>(last); ++value) {
    if (nameOf(static_cast<Enum>(value)) == name)
      return static_cast<Enum>(value);
  }
  throw unknownWord(name);
}

Frame frameOf(const ParsedJson& json) {
  return {json.at("function"), json.at("file"), json.at("line")};
}

Access accessOf(const ParsedJson& json) {
  Access access{.isWrite = isFirstOf(json.at("kind"), "write", "read"),
                .context = json.at("context"),
                .helper = textOf(json, "helper"),
                .entryPoint = textOf(json, "entry_point"),
                .sourceLine = textOf(json, "source"),
                .field = textOf(json, "field")};
  for (const ParsedJson& frame : json.at("call_path"))
    access.callPath.push_back(frameOf(frame));
  if (access.callPath.empty())
    throw std::invalid_argument("an access has no call path");
  for (const ParsedJson& lock : json.at("lock_details")) {
    access.locks.push_back({lock.at("name"), isFirstOf(lock.at("mode"), "shared", "exclusive")});
    if (!lock.at("taken_at").is_null())
      access.locks.back().takenAt = frameOf(lock.at("taken_at"));
    if (const ParsedJson& checked = optional(lock, "checked"); !checked.is_null())
      access.locks.back().isChecked = checked.get<bool>();
  }
  for (const ParsedJson& lock : optional(json, "observed_locks"))
    access.observedLocks.push_back({textOf(lock, "name"), lock.at("taken_in"),
                                    isFirstOf(lock.at("mode"), "shared", "exclusive")});
  if (const ParsedJson& excerpt = optional(json, "excerpt"); !excerpt.is_null())
    access.excerpt = {excerpt.at("first_line"), excerpt.at("lines")};
  return access;
}

Rule ruleOf(const ParsedJson& json) {
  return {json.at("variable"),
          json.at("lock"),
          named(json.at("lock_place"), LockPlace::Global),
          textOf(json, "declared_in"),
          json.at("locked_contexts"),
          json.at("contexts"),
          textOf(json, "stated_by"),
          textOf(json, "weak_because"),
          json.value("seen_at_run_time", false)};
}

void readSeverity(const ParsedJson& json, Finding& finding) {
  if (json.contains("severity")) {
    finding.severity = named(json.at("severity"), Severity::Benign);
    finding.severityReason = json.at("severity_reason");
    return;
  }
  finding.obstacle = "an earlier release saved this report";
  finding.severityReason = textOf(json, "likely_benign");
  if (finding.severityReason.empty())
    finding.severityReason = "the release that saved this report did not judge it";
  else
    finding.severity = Severity::Benign;
}

Finding findingOf(const ParsedJson& json) {
  Finding finding{
      .variable = json.at("variable"),
      .evidence = named(json.at("evidence"), Evidence::Witnessed),
      .accesses = {accessOf(json.at("accesses").at(0)), accessOf(json.at("accesses").at(1))},
      .missingLock = textOf(json, "missing_lock"),
      .explanation = textOf(json, "explanation"),
      .advice = textOf(json, "advice"),
      .obstacle = textOf(json, "no_advice_because"),
      .fixSide = optional(json, "fix_side") == 1 ? 1U : 0U,
      .cause = textOf(json, "cause"),
      .hidden = named(textOf(json, "hidden_by_default"), lastHidden),
      .proof = named(textOf(json, "proof"), Proof::Witnessed),
      .hasLostLock = json.value("lost_lock", false),
      .reproducer = textOf(json, "reproducer"),
      .isReproducerConfirmed = optional(json, "reproducer_confirmed") == true};
  readSeverity(json, finding);
  for (Access& access : finding.accesses) {
    if (access.field.empty())
      access.field = finding.variable;
  }
  for (const ParsedJson& harm : json.at("harm"))
    finding.harm.push_back(named(harm, Harm::Inconsistency));
  if (const ParsedJson& guard = optional(json, "usual_lock"); !guard.is_null())
    finding.guard = Guard{guard.at("lock"), guard.at("locked_sites"), guard.at("sites")};
  if (const ParsedJson& rule = optional(json, "rule"); !rule.is_null())
    finding.rule = ruleOf(rule);
  if (const ParsedJson& ran = optional(json, "code_ran"); !ran.is_null())
    finding.codeRan = ran.get<bool>();
  return finding;
}

Crash crashOf(const ParsedJson& json) {
  Crash crash{named(json.at("kind"), Crash::Kind::StackDump), json.at("title"), json.at("trace"),
              json.at("count"), textOf(json, "reproducer")};
  if (const ParsedJson& plain = optional(json, "without_instrumentation"); !plain.is_null())
    crash.hasPlainDriverToo = plain.get<bool>();
  return crash;
}

Comparison comparisonOf(const ParsedJson& json) {
  Comparison comparison{json.at("revision")};
  for (const ParsedJson& finding : json.at("fixed"))
    comparison.fixed.push_back(findingOf(finding));
  for (const ParsedJson& line : json.at("never_ran"))
    comparison.neverRan.push_back({"", line.at("file"), line.at("line")});
  return comparison;
}

Coverage coverageOf(const ParsedJson& json) {
  Coverage coverage{json.at("module"),       json.at("functions"),        json.at("functions_run"),
                    json.at("access_sites"), json.at("access_sites_run"), json.at("entry_points")};
  for (const ParsedJson& entry : json.at("entry_points_never_run"))
    coverage.neverEntered.push_back({frameOf(entry), entry.at("slot")});
  return coverage;
}

CodePlace placeOf(const ParsedJson& json) {
  return {textOf(json, "module"),
          json.at("offset"),
          textOf(json, "function"),
          textOf(json, "file"),
          json.at("line").is_null() ? 0 : json.at("line").get<unsigned>(),
          textOf(json, json.contains("symbol") ? "symbol" : "function")};
}

unsigned threadOf(const ParsedJson& json) {
  constexpr unsigned mostThreads = 4096;
  const auto thread = json.at("thread").get<unsigned>();
  if (thread >= mostThreads)
    throw std::invalid_argument("it names thread " + std::to_string(thread));
  return thread;
}

Failure failureOf(const ParsedJson& json) {
  Failure failure{.kind = named(json.at("kind"), Failure::Kind::ExitStatus),
                  .message = json.at("message"),
                  .thread = threadOf(json),
                  .place = placeOf(json.at("place")),
                  .output = json.at("output"),
                  .schedule = textOf(json, "schedule"),
                  .executions = json.at("executions")};
  for (const ParsedJson& step : json.at("interleaving"))
    failure.steps.push_back({threadOf(step), step.at("action"), textOf(step, "variable"),
                             textOf(step, "value"), placeOf(step), step.at("delayed")});
  return failure;
}

std::vector<AccessPair> pairsOf(const ParsedJson& list) {
  const auto sideOf = [](const ParsedJson& side) {
    return AccessPair::Side{isFirstOf(side.at("kind"), "write", "read"), threadOf(side),
                            side.at("variable"), placeOf(side)};
  };
  std::vector<AccessPair> pairs;
  for (const ParsedJson& pair : list)
    pairs.push_back({{sideOf(pair.at("accesses").at(0)), sideOf(pair.at("accesses").at(1))}});
  return pairs;
}

Report reportOf(const ParsedJson& json) {
  if (json.at("schema") != 1)
    throw std::invalid_argument("its schema is not 1");
  Report report{.target = textOf(json, "target"),
                .kernel = textOf(json, "kernel"),
                .command = textOf(json, "command")};
  report.exploration = {.model = textOf(json, "model"),
                        .races = pairsOf(optional(json, "races")),
                        .reorderable = pairsOf(optional(json, "reorderable"))};
  if (!json.at("findings").is_array())
    throw std::invalid_argument("its findings are not a list");
  for (const ParsedJson& finding : json.at("findings")) {
    if (finding.contains("interleaving"))
      report.exploration.failures.push_back(failureOf(finding));
    else if (finding.contains("kind"))
      report.exploration.racesAreFindings = true;
    else
      report.findings.push_back(findingOf(finding));
  }
  assignCauses(report.findings);
  if (const ParsedJson& since = optional(json, "since"); !since.is_null())
    report.since = comparisonOf(since);
  if (report.exploration.racesAreFindings && report.exploration.races.empty())
    throw std::invalid_argument("it has racing pairs among its findings, but not under 'races'");
  for (const ParsedJson& crash : optional(json, "crashes"))
    report.crashes.push_back(crashOf(crash));
  for (const ParsedJson& spot : optional(json, "blind_spots"))
    report.blindSpots.insert({spot.at("kind"), textOf(spot, "subject"), spot.at("message")});
  for (const ParsedJson& coverage : json.at("coverage"))
    report.coverage.push_back(coverageOf(coverage));
  for (const ParsedJson& log : json.at("logs"))
    report.logs.emplace_back(log.get<std::string>());
  for (const ParsedJson& note : optional(json, "notes"))
    report.notes.push_back(note.get<std::string>());
  for (const auto& [reason, count] : optional(json, "hidden").items())
    report.hidden[named(reason, lastHidden)] = count;
  json.at("incomplete_because").get_to(report.incompleteBecause);
  if (report.isComplete() && (json.at("complete") != true || !report.crashes.empty()))
    report.markIncomplete("a saved report is incomplete, and does not say why");
  json.at("stats").get_to(report.stats);
  if (const std::uint64_t hidden = report.stats["hidden"]; hidden != report.hiddenCount())
    report.notes.push_back(std::to_string(hidden) + " findings were hidden without --all");
  report.stats.erase("hidden");
  report.folderInRepository = textOf(json, "folder_in_repository");
  report.console = textOf(json, "console");
  if (report.logs.empty())
    report.engine = report.exploration.tookPlace() && !report.stats.contains("files")
                        ? Engine::Explore
                        : Engine::Scan;
  return report;
}

} // namespace

Report readJsonReport(const std::filesystem::path& file) {
  const std::string text = readFile(file, limits::report);
  const auto refusal = [&](std::string_view problem) {
    // The library starts with its own name for the error.
    if (problem.starts_with('['))
      problem.remove_prefix(problem.find(' ') + 1);
    return Error(file.string() + " is not a report that can be read: " + std::string(problem),
                 saveItAgain);
  };
  try {
    return reportOf(parseJson(text));
  } catch (const ParsedJson::exception& error) {
    throw refusal(error.what());
  } catch (const std::invalid_argument& error) {
    throw refusal(error.what());
  }
}

} // namespace lockgap
