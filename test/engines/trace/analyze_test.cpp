#include "analyzer/base/support/files.h"
#include "analyzer/base/support/text.h"
#include "analyzer/engines/trace/analyze.h"
#include "analyzer/engines/trace/detect/confirmation.h"
#include "analyzer/engines/trace/detect/coverage.h"
#include "analyzer/engines/trace/log/limits.h"
#include "test/engines/trace/recording.h"
#include "test/failure.h"

#include <gmock/gmock.h>

namespace lockgap {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

const Side lockedRead = reads("configure").under("nic.lock");

class Analysis : public testing::Test {
protected:
  Analysis() { options.logs = {log}; }

  void save() {
    writeFile(log, recording.log());
    writeFile(module, recording.module());
  }
  Report saveAndAnalyze() {
    save();
    return analyze(options).report;
  }
  [[nodiscard]] std::string planToConfirm() const {
    const AnalyzedLog analyzed(log);
    return confirmationPlan(analyzed.trace, analyzed.detections, false);
  }
  std::string failure() {
    return failureOf([&] { analyze(options); });
  }

  TemporaryDirectory scratch;
  fs::path folder = scratch.path() / "with space";
  fs::path log = folder / "run.log";
  fs::path module = folder / "my-nic.ko";
  Recording recording;
  AnalyzeOptions options;
};

TEST_F(Analysis, ReportsRacesAndCounts) {
  recording = variedRecording();
  const Report report = saveAndAnalyze();
  EXPECT_EQ(report.findings.size(), 3U);
  EXPECT_TRUE(report.isComplete());
  EXPECT_EQ(report.exitStatus(), 1);
  EXPECT_EQ(report.stats.at("accesses"), 1000U);
  EXPECT_EQ(report.stats.at("distinct_accesses"), 6U);
  EXPECT_EQ(report.stats.at("call_path_pairs"), 2U);
  EXPECT_EQ(report.stats.at("log_bytes"), fs::file_size(log));
}

TEST_F(Analysis, HiddenRacesAreCountedAndLeaveTheRunClean) {
  recording.race(writes("a"), reads("b"));
  const Report report = saveAndAnalyze();
  EXPECT_EQ(report.hiddenCount(), 1U);
  EXPECT_EQ(report.exitStatus(), 0);
  options.all = true;
  EXPECT_EQ(analyze(options).report.findings.size(), 1U);
  EXPECT_EQ(analyze(options).report.hiddenCount(), 0U);
}

TEST_F(Analysis, DropsMakeItIncompleteButSamplingDoesNot) {
  recording.run(lockedRead);
  recording.counters = {{"shadow_busy", "9"}, {"accesses", "9"}, {"accesses_checked", "1"}};
  EXPECT_EQ(saveAndAnalyze().exitStatus(), 0);
  recording.counters = {{"dropped_queue_full", "5"}, {"dropped_in_a_new_way", "2"}};
  const Report report = saveAndAnalyze();
  EXPECT_EQ(report.exitStatus(), 3);
  EXPECT_EQ(report.stats.at("dropped"), 7U);
  EXPECT_THAT(report.incompleteBecause,
              ElementsAre("2 dropped_in_a_new_way", HasSubstr("5 records did not fit")));
}

TEST_F(Analysis, ARunInWhichTheDriverDidNothingIsNotClean) {
  recording.run(writes("setup").calledBy("init").through("module.init", true));
  EXPECT_THAT(saveAndAnalyze().incompleteBecause, ElementsAre(HasSubstr("did nothing")));
  writeFile(log, logHeader() + chunk(LOCKGAP_CHUNK_CLOSE, 0, ""));
  EXPECT_THAT(analyze(options).report.incompleteBecause,
              ElementsAre(HasSubstr("no instrumented module")));
}

TEST_F(Analysis, ALostChunkDoesNotTurnASafePatternIntoARace) {
  const auto consumer = recording.run(reads("clean").flagged(LOCKGAP_CLASS_AFTER_RMB));
  const auto producer = recording.run(writes("xmit").under("nic.lock").with("at_cursor"));
  recording.meet(consumer, producer);
  recording.spread(consumer);
  recording.spread(producer);
  const auto counter = recording.run(writes("count"));
  const auto summer = recording.run(lockedRead);
  recording.meet(counter, summer, LOCKGAP_CANDIDATE_ON_ONE_CPU);
  recording.meet(counter, summer, LOCKGAP_CANDIDATE_ON_ONE_CPU | LOCKGAP_CANDIDATE_ON_ODD_CPU);
  ASSERT_EQ(saveAndAnalyze().exitStatus(), 0);

  const std::string whole = recording.log();
  for (size_t at = whole.find("CNK<"); at != std::string::npos; at = whole.find("CNK<", at + 1)) {
    writeFile(log, std::string(whole).replace(at, 1, "?"));
    EXPECT_EQ(analyze(options).report.exitStatus(), 3) << "without the chunk at " << at;
  }
}

TEST_F(Analysis, SeveralLogsGiveOneFindingWithTheStrongestEvidence) {
  const auto writer = recording.run(writes("watchdog"));
  const auto reader = recording.run(lockedRead);
  recording.meet(writer, reader);
  writeFile(folder / "weak.log", recording.log());
  recording.meet(writer, reader, LOCKGAP_CANDIDATE_WITNESSED);
  options.logs = {folder / "weak.log", log, folder / "weak.log"};
  const Report report = saveAndAnalyze();
  ASSERT_EQ(report.findings.size(), 1U);
  EXPECT_EQ(report.findings[0].evidence, Evidence::Witnessed);
  EXPECT_EQ(report.coverage.size(), 1U);
}

TEST_F(Analysis, CoverageLeavesOutTheCodeOfTracepoints) {
  recording.run(writes("watchdog"));
  for (const char* function : {"resume", "trace_event_raw_event_nic_irq", "perf_trace_nic_irq"})
    recording.compile(reads(function));
  const Coverage coverage = saveAndAnalyze().coverage.at(0);
  EXPECT_EQ(coverage.functions, 2U);
  EXPECT_EQ(coverage.accessSites, 2U);
  EXPECT_EQ(coverage.neverEntered.size(), 1U);
}

TEST_F(Analysis, QuotesOnlyASourceThatIsUnchanged) {
  recording.folder = folder;
  recording.source = "{\r\n\r\n\tnic->flags = 0; \r\n";
  recording.race(writes("watchdog").atLine(3), lockedRead.atLine(99));
  EXPECT_EQ(saveAndAnalyze().findings.at(0).accesses[0].sourceLine, "");
  writeFile(folder / "nic.c", recording.source);
  EXPECT_EQ(analyze(options).report.findings.at(0).accesses[0].sourceLine, "nic->flags = 0;");
  EXPECT_EQ(analyze(options).report.findings.at(0).accesses[1].sourceLine, "");
  writeFile(folder / "nic.c", "\n" + recording.source + "\n\n");
  EXPECT_EQ(analyze(options).report.findings.at(0).accesses[0].sourceLine, "");
}

TEST_F(Analysis, PlansToConfirmOnlyWhatIsShown) {
  recording.race(writes("a"), reads("b"));
  save();
  EXPECT_EQ(planToConfirm(), "");
  const auto writer = recording.run(writes("watchdog"));
  const auto reader = recording.run(lockedRead);
  recording.meet(writer, reader);
  save();
  const std::string plan = planToConfirm();
  EXPECT_EQ(plan.size(), size_t{LOCKGAP_PLAN_LINE_BYTES});
  EXPECT_THAT(split(plan, " \n"),
              ElementsAre("0", std::to_string(writer.site), std::to_string(reader.site)));
}

TEST_F(Analysis, AFunctionFromAKernelHeaderIsNoneOfTheDrivers) {
  recording.run(writes("trace_event_raw_event").calledBy("xmit"));
  recording.run(lockedRead);
  std::vector<TracedModule> modules = recording.modules();
  for (Site& site : modules[0].table.sites)
    std::erase_if(site.frames,
                  [](const Frame& frame) { return frame.function.starts_with("trace_"); });
  EXPECT_THAT(functionsThatRan(Trace(recording.parsed(), modules)),
              ElementsAre("configure", "xmit"));
}

TEST_F(Analysis, ALogFromAnOldKernelOpensButIsNotClean) {
  recording.run(lockedRead);
  for (const char* release : {"6.1.0-59-amd64", "6.10.2", "7.0-rc1", "10.0"}) {
    recording.kernel = release;
    EXPECT_EQ(saveAndAnalyze().exitStatus(), 0) << release;
  }
  recording.kernel = "5.10.0-30-amd64";
  EXPECT_THAT(saveAndAnalyze().incompleteBecause, ElementsAre(HasSubstr("on Linux 5.10.0")));
}

TEST_F(Analysis, RefusesWhatIsNoLog) {
  EXPECT_THAT(failure(),
              AllOf(HasSubstr("cannot read the log " + log.string()), HasSubstr("Give the file")));
  writeFile(log, "");
  EXPECT_THAT(failure(), HasSubstr("run.log is empty"));
  writeFile(log, recording.module());
  EXPECT_THAT(failure(), HasSubstr("run.log is not a lockgap log"));
  options.logs = {folder};
  EXPECT_THAT(failure(), HasSubstr("cannot read the log"));
}

TEST_F(Analysis, RefusesANewerOrOversizedLog) {
  writeFile(log, logHeader(99));
  EXPECT_THAT(failure(), AllOf(HasSubstr("version 99"), HasSubstr("a newer one")));
  fs::resize_file(log, maxLogBytes + 1);
  EXPECT_THAT(failure(), HasSubstr("has 257 MB, and the limit for a log is 256 MB"));
}

TEST_F(Analysis, FindsTheModuleWhereItWasBuiltOrWhereItIsToldTo) {
  recording = variedRecording();
  recording.folder = folder / "build";
  writeFile(log, recording.log());
  EXPECT_THAT(failure(), AllOf(HasSubstr("needs my_nic.ko"), HasSubstr("--module")));

  writeFile(folder / "tree/deep/my-nic.ko", recording.module());
  writeFile(folder / "renamed.ko", recording.module());
  for (const char* given : {"tree", "tree/deep/my-nic.ko", "renamed.ko"}) {
    options.modules = {folder / given};
    EXPECT_EQ(failure(), "no error") << given;
  }
  options.modules = {folder / "typo"};
  EXPECT_THAT(failure(), HasSubstr("typo does not exist"));

  options.modules = {};
  writeFile(folder / "build/my_nic.ko", recording.module());
  EXPECT_EQ(failure(), "no error");
}

TEST_F(Analysis, RefusesAModuleThatIsNotTheOneLoaded) {
  save();
  recording.unitHash = "00000000000000cd";
  writeFile(module, recording.module());
  EXPECT_THAT(failure(), AllOf(HasSubstr("my-nic.ko does not match"), HasSubstr("another build")));
  for (const std::string& contents : {elfWithSection(".text", "code"), std::string("no ELF"),
                                      std::string(), recording.module().substr(0, 280)}) {
    writeFile(module, contents);
    EXPECT_THAT(failure(), HasSubstr("not an instrumented module"));
  }
}

} // namespace
} // namespace lockgap
