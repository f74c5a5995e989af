#include "analyzer/base/support/files.h"
#include "analyzer/project/review.h"
#include "analyzer/project/settings.h"
#include "analyzer/report/render.h"
#include "test/failure.h"

#include <gmock/gmock.h>

#include <random>
#include <sstream>

namespace lockgap {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

Access side(const std::string& function, const std::string& lock, unsigned line) {
  Access access{.isWrite = true, .context = "task", .callPath = {{function, "net/nic.c", line}}};
  if (!lock.empty())
    access.locks.push_back({lock, false, Frame{function, "net/nic.c", line - 1}});
  return access;
}

Finding race(const std::string& offender, const std::string& other,
             Evidence evidence = Evidence::Overlapped) {
  return {.variable = "nic.flags",
          .evidence = evidence,
          .accesses = {side(offender, "", 10), side(other, "nic.lock", 20)},
          .missingLock = "nic.lock"};
}

Report merged(std::vector<Finding> first, std::vector<Finding> second) {
  Report report{.findings = std::move(first)};
  report.merge({.engine = Engine::Scan, .findings = std::move(second)});
  return report;
}

TEST(Merge, KeepsTheStrongerEvidenceAndTheRule) {
  Finding scanned = race("watchdog", "open", Evidence::Static);
  scanned.rule = Rule{.variable = "nic.flags", .lock = "nic.lock"};
  const Report report = merged({race("watchdog", "configure", Evidence::Predicted)},
                               {scanned, race("watchdog", "configure", Evidence::Witnessed)});
  ASSERT_EQ(report.findings.size(), 1);
  EXPECT_EQ(report.findings[0].evidence, Evidence::Witnessed);
  EXPECT_TRUE(report.findings[0].rule.has_value());
}

TEST(Merge, KeepsAViolationByTheFunctionThatHeldTheLockInARun) {
  EXPECT_EQ(merged({race("watchdog", "configure")}, {race("configure", "open", Evidence::Static)})
                .findings.size(),
            2);
}

TEST(Merge, KeepsViolationsByNamesakesInOtherFiles) {
  Finding namesake = race("reset", "open", Evidence::Static);
  namesake.accesses[0].callPath[0].file = "other/nic.c";
  EXPECT_EQ(merged({race("reset", "open", Evidence::Static)}, {namesake}).findings.size(), 2);
}

TEST(Merge, IsIncompleteIfEitherIs) {
  Report report;
  report.merge({.incompleteBecause = {"a file was skipped"}});
  EXPECT_EQ(report.exitStatus(), 3);
}

TEST(Baseline, KnowsAnOffenderWhateverItsLineEngineOrPartner) {
  Baseline baseline;
  baseline.add(race("watchdog", "configure"));
  Finding moved = race("watchdog", "open", Evidence::Static);
  moved.accesses[0].callPath[0].line = 500;
  EXPECT_TRUE(baseline.knows(moved));
  moved.variable = "nic.state";
  EXPECT_FALSE(baseline.knows(moved));
  EXPECT_FALSE(baseline.knows(race("reset", "configure")));
  EXPECT_FALSE(baseline.knows(race("reset", "watchdog")));
}

TEST(Baseline, KnowsARaceBetweenTwoLocksFromEitherSide) {
  Finding finding = race("watchdog", "configure");
  finding.accesses[0] = side("watchdog", "nic.other_lock", 10);
  Baseline baseline;
  baseline.add(finding);
  std::swap(finding.accesses[0], finding.accesses[1]);
  EXPECT_TRUE(baseline.knows(finding));
}

TEST(Baseline, ReadsWhatItWroteWhateverTheNames) {
  const TemporaryDirectory folder;
  std::mt19937 random(1);
  const std::vector<std::string> pieces = {"a",  "\"", "'", "\\",     "\n",
                                           "[]", "#",  " ", "\u00e9", "\t"};
  std::vector<Finding> findings(200, race("watchdog", "open"));
  Baseline written;
  for (Finding& finding : findings) {
    for (unsigned length = random() % 6; length > 0; --length)
      finding.variable += pieces[random() % pieces.size()];
    written.add(finding);
  }
  written.write(folder.path() / "known.toml");
  const Baseline read = Baseline::read(folder.path() / "known.toml");
  for (const Finding& finding : findings)
    EXPECT_TRUE(read.knows(finding)) << finding.variable;
}

TEST(Baseline, IsAddedToInWhicheverFormItWasSaved) {
  const TemporaryDirectory folder;
  const std::filesystem::path file = folder.path() / "known.toml";
  Baseline added;
  added.add(race("reset", "open"));
  for (const std::string text :
       {"format = 1\n[[known]]\nfield = 'nic.flags'\nfunction = 'watchdog' # [rare]",
        "\xEF\xBB\xBF# [rare]\r\nformat = 1\r\n[[known]]\r\nfield = 'nic.flags'\r\nfunction = "
        "'watchdog'\r\n",
        "# [rare]\nknown = [ # old\n{ field = 'nic.flags', function = 'watchdog' }]\nformat = "
        "1\n"}) {
    writeFile(file, text);
    added.write(file);
    EXPECT_TRUE(Baseline::read(file).knows(race("watchdog", "open"))) << text;
    EXPECT_TRUE(Baseline::read(file).knows(race("reset", "open"))) << text;
    const std::string written = readFile(file);
    EXPECT_THAT(written, HasSubstr("# [rare]"));
    EXPECT_EQ(std::ranges::count(written, '\r'),
              text.ends_with("\r\n") ? std::ranges::count(written, '\n') : 0);
  }
  writeFile(file, "format = 1\nknown = []\n");
  added.write(file);
  EXPECT_TRUE(Baseline::read(file).knows(race("reset", "open")));
}

TEST(Baseline, NamesTheLineOfAMistake) {
  const TemporaryDirectory folder;
  writeFile(folder.path() / "known.toml", "format = 1\n\n[[known]]\nfield = \"nic.flags\"\n");
  EXPECT_THAT(failureOf([&] { Baseline::read(folder.path() / "known.toml"); }),
              HasSubstr("known.toml:3: an entry needs a 'field' and a 'function'"));
}

TEST(Suppression, CoversByFieldFunctionOrFile) {
  const Finding finding = race("watchdog", "configure");
  for (const Suppression& each : std::vector<Suppression>{{"nic.*"},
                                                          {"", "configure"},
                                                          {"", "", "nic.c"},
                                                          {"", "", "net/*"},
                                                          {"nic.flags", "watchdog"}})
    EXPECT_TRUE(each.covers(finding)) << each.field << each.function << each.file;
  for (const Suppression& each : std::vector<Suppression>{
           {"nic"}, {"", "watch"}, {"", "", "ic.c"}, {"nic.state", "watchdog"}})
    EXPECT_FALSE(each.covers(finding)) << each.field << each.function << each.file;
}

TEST(Suppression, IgnoresTheExampleOfAStaticFinding) {
  EXPECT_FALSE(
      (Suppression{"", "configure"}).covers(race("watchdog", "configure", Evidence::Static)));
}

TEST(Review, WarnsOnlyOfSuppressionsThatCoverNothing) {
  Report report{.findings = {race("watchdog", "configure")}};
  const Review review{.suppressions = {{"nic.flags", "", "", "a:1"},
                                       {"", "watchdog", "", "a:2"},
                                       {"gone", "", "", "a:3"}}};
  EXPECT_THAT(review.applyTo(report), ElementsAre(HasSubstr("a:3")));
  EXPECT_THAT(report.findings, IsEmpty());
  EXPECT_EQ(report.stat("suppressed"), 1);
}

TEST(Settings, ASuppressionNeedsATargetAndAReason) {
  const TemporaryDirectory folder;
  const auto failure = [&](const std::string& entry) {
    writeFile(folder.path() / settingsName, "format = 1\n[[suppress]]\n" + entry);
    return failureOf([&] { readSettings(folder.path() / settingsName); });
  };
  EXPECT_THAT(failure("field = 'a.b'\nreason = ' '"),
              HasSubstr(":2: a suppression needs a 'reason'"));
  EXPECT_THAT(failure("reason = 'old'"), HasSubstr(":2: a suppression needs a 'field'"));
  EXPECT_THAT(failure("field = 'a.b'\nreasn = 'old'"), HasSubstr(":4: unknown key 'reasn'"));
}

TEST(Sarif, KeepsNamesAndPathsAsText) {
  Finding finding = race("watchdog", "configure");
  finding.variable = "nic.ring[]";
  finding.accesses[0].callPath[0].file = "my driver/a#b.c";
  std::ostringstream out;
  writeSarif(out, {.findings = {finding}});
  EXPECT_THAT(out.str(), HasSubstr(R"(writes nic.ring\\[\\] without)"));
  EXPECT_THAT(out.str(), HasSubstr(R"("uri": "my%20driver/a%23b.c")"));
}

TEST(SavedReport, IsReadOrRefusedHoweverItIsDamaged) {
  std::ostringstream out;
  writeJson(out, {.findings = {race("watchdog", "configure")}, .coverage = {{"nic"}}});
  const TemporaryDirectory folder;
  const std::filesystem::path file = folder.path() / "report.json";
  const std::vector<std::string> values = {"null",  "[]",   "{}",   "-1",
                                           "\"x\"", "true", "1e99", "[[]]"};
  std::mt19937 random(1);
  unsigned refused = 0;
  constexpr unsigned rounds = 400;
  for (unsigned round = 0; round < rounds; ++round) {
    std::string text = out.str();
    const size_t value = text.find(": ", random() % text.rfind(": ")) + 2;
    text.replace(value, text.find_first_of(",\n", value) - value, values[random() % values.size()]);
    writeFile(file, text);
    const std::string failure = failureOf([&] {
      const Report report = readJsonReport(file);
      std::ostringstream ignored;
      writeText(ignored, report, {});
      writeSarif(ignored, report);
      writeMail(ignored, report);
    });
    refused += failure == "no error" ? 0 : 1;
    EXPECT_THAT(failure, Not(HasSubstr("json.exception")));
  }
  EXPECT_GT(refused, 0);
  EXPECT_LT(refused, rounds);
}

} // namespace
} // namespace lockgap
