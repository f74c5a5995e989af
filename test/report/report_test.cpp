#include "analyzer/base/finding/advice.h"
#include "analyzer/base/support/text.h"
#include "analyzer/report/render.h"
#include "test/engines/trace/recording.h"

#include <gmock/gmock.h>

#include <sstream>

namespace lockgap {
namespace {

using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;

Side watchdog() {
  return writes("watchdog")
      .atLine(10)
      .with("sets_bits")
      .flagged(LOCKGAP_SOFTIRQ)
      .through("init_timer_key#1", true);
}

Side configure() {
  return writes("configure")
      .with("sets_bits")
      .atLine(20)
      .calledBy("open")
      .underCores("rtnl")
      .under("nic.lock");
}

Report reportOf(const Recording& recording) {
  Report report{.target = "my_nic", .kernel = "6.1.0"};
  report.findings = recording.findings();
  advise(report.findings, [](const Access&, const std::string&, bool) {
    return LockPlan{.lockFunction = "spin_lock"};
  });
  report.stats = {{"accesses", 9}, {"dropped", 0}};
  return report;
}

Report watchdogReport() {
  Recording recording;
  recording.race(watchdog(), configure()).compile(reads("transmit").with("decides"));
  Report report = reportOf(recording);
  report.findings.at(0).accesses[0].sourceLine = "nic->flags |= 1;";
  return report;
}

std::string textOf(const Report& report, bool colour = false) {
  std::ostringstream out;
  writeText(out, report, {.hasColour = colour, .isUnfolded = true});
  return out.str();
}

/// Without its white space, inside strings too.
std::string jsonOf(const Report& report) {
  std::ostringstream out;
  writeJson(out, report);
  return join(split(out.str(), " \n"), "");
}

TEST(TextReport, ShowsBothSidesOfARace) {
  const std::string text = textOf(watchdogReport());
  EXPECT_THAT(text, testing::StartsWith("my_nic on Linux 6.1.0: 1 race with 1 cause: 1 harmful\n"
                                        "  harmful  nic.flags in watchdog() nic.c:10 ["));
  EXPECT_THAT(
      text,
      HasSubstr("\nTake nic.lock with spin_lock() around the write of nic.flags in watchdog().\n"));
  // Users keep ids from one release to the next.
  EXPECT_THAT(text, HasSubstr(R"(
data race in watchdog / configure  [fad328aa6ca5538e]
  overlapped: both ran on one object, and their call paths ran at the same time
  harm: unprotected-write
  the usual lock of nic.flags is nic.lock, held at 1 of the 2 sites that ran

  write in softirq context at nic.c:10, without nic.lock
      nic->flags |= 1;
    holds no lock
    in watchdog nic.c:10
       called as a timer

  write in task context at nic.c:20
    holds nic.lock, taken in open at nic.c:3
    holds rtnl, taken by the core (unchecked)
    in configure nic.c:20
       open nic.c:2
       called as net_device_ops.ndo_open
)"));
  EXPECT_THAT(text, EndsWith("\n1 race on 1 field.\n"));
}

TEST(TextReport, FoldsTheBenignRacesOfOneCause) {
  Recording recording;
  for (const char* field : {"nic.sent", "nic.lost"})
    recording.race(reads("show").to(field).with("printed"),
                   writes("count").to(field).under("nic.lock"));
  std::ostringstream out;
  writeText(out, reportOf(recording), {});
  EXPECT_THAT(out.str(), HasSubstr(": 2 races with 1 cause: 1 benign\n"));
  EXPECT_THAT(out.str(), HasSubstr("\n  nic.sent: read in show "));
  EXPECT_THAT(out.str(), Not(HasSubstr("data race in")));
  EXPECT_THAT(out.str(), EndsWith("--unfold shows them in full.\n2 races on 2 fields.\n"));
}

TEST(TextReport, DoesNotCallAnIncompleteRunClean) {
  Report report;
  report.hidden = {{Hidden::Declared, 1}, {Hidden::NoLock, 2}};
  EXPECT_THAT(textOf(report), EndsWith("Hidden without --all: 1 declared by the author, 2 with no "
                                       "lock on either side.\nFound 2 races with no lock on either "
                                       "side, and no race of inconsistent locking. See --all.\n"));
  report.hidden.erase(Hidden::NoLock);
  EXPECT_THAT(textOf(report), EndsWith("\nNo races found, apart from the hidden ones.\n"));
  EXPECT_THAT(textOf({}), EndsWith("\nNo races found.\n"));
  report = {};
  report.markIncomplete("the log is cut short");
  report.markIncomplete("the log is cut short");
  EXPECT_THAT(textOf(report), EndsWith("pairs.\nIncomplete: the log is cut short\n"
                                       "No races found in what was recorded.\n"));
}

TEST(TextReport, ColourAddsNothingButColour) {
  const Report report = watchdogReport();
  std::string text = textOf(report, true);
  EXPECT_THAT(text, HasSubstr("\x1b[31mwithout nic.lock\x1b[0m"));
  for (size_t at = text.find('\x1b'); at != std::string::npos; at = text.find('\x1b'))
    text.erase(at, text.find('m', at) + 1 - at);
  EXPECT_EQ(text, textOf(report));
}

TEST(TextReport, NoTextFromTheInputCanDriveTheTerminal) {
  // An escape sequence, a bell, a carriage return, and U+009B, which also starts a sequence.
  const std::string hostile = "\x1b[2J\a\r\xc2\x9b";
  Report report = watchdogReport();
  Finding& finding = report.findings[0];
  finding.variable = finding.missingLock = finding.explanation = hostile;
  finding.guard = Guard{hostile, 1, 1};
  for (Access& access : finding.accesses) {
    access.callPath = {{hostile, hostile, 1}};
    access.locks = {{hostile, false, access.place()}};
    access.entryPoint = access.helper = hostile;
    access.sourceLine = hostile + " /* 5 µs */";
  }
  report.coverage = {{hostile, 1, 0, 1, 0, 1, {{{hostile, hostile, 1}, hostile}}}};
  report.logs = {hostile};
  report.console = hostile;
  report.markIncomplete(hostile);
  const std::string text = textOf(report);
  EXPECT_EQ(text.find_first_of("\x1b\a\r\x9b"), std::string::npos);
  EXPECT_THAT(text, HasSubstr("5 µs"));
}

TEST(JsonReport, HasTheDocumentedMembers) {
  const std::string json = jsonOf(watchdogReport());
  for (const char* expected :
       {R"({"schema":1,)", R"("target":"my_nic","kernel":"6.1.0")", R"("complete":true,)",
        R"("severity":"harmful")", R"("fix_side":0)",
        R"("id":"fad328aa6ca5538e","variable":"nic.flags")",
        R"("evidence":"overlapped","proof":null,"harm":["unprotected-write"])",
        R"("accesses":[{"kind":"write","file":"nic.c","line":10,"function":"watchdog")",
        R"("context":"softirq","locks":[])", R"("context":"task","locks":["nic.lock","rtnl"])",
        R"("call_path":[{"function":"watchdog","file":"nic.c","line":10}])",
        R"({"name":"rtnl","mode":"exclusive","taken_at":null,"checked":false})",
        R"("stats":{"accesses":9,"dropped":0,"hidden":0})"})
    EXPECT_THAT(json, HasSubstr(expected));
}

TEST(JsonReport, SaysWhyItIsIncomplete) {
  Report report;
  report.markIncomplete("cut");
  EXPECT_THAT(jsonOf(report),
              HasSubstr(R"("complete":false,"incomplete_because":["cut"],"findings":[])"));
}

TEST(Reports, AllSayThatThereAreRacesWithNoLock) {
  for (const auto write : {writeJson, writeSarif, writeMail}) {
    std::ostringstream out;
    write(out, {.hidden = {{Hidden::NoLock, 1}}});
    EXPECT_THAT(out.str(), HasSubstr("Found 1 race with no lock on either side"));
  }
}

TEST(Reports, SurviveTextThatIsNotUtf8) {
  Report report = watchdogReport();
  report.findings[0].variable = "caf\xe9";
  report.findings[0].accesses[0].sourceLine = "\"\xff\x1b";
  const std::string json = jsonOf(report);
  EXPECT_THAT(json, HasSubstr("\"source\":\"\\\"\xef\xbf\xbd\\u001b\""));
  EXPECT_THAT(json, Not(HasSubstr("\xe9")));
  EXPECT_THAT(textOf(report), EndsWith("1 race on 1 field.\n"));
}

} // namespace
} // namespace lockgap
