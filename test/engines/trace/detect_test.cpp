#include "analyzer/engines/trace/detect/blind_spots.h"
#include "analyzer/engines/trace/detect/coverage.h"
#include "test/engines/trace/recording.h"

#include <gmock/gmock.h>

#include <random>

namespace lockgap {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

const Side lockedWrite = writes("locked").under("nic.lock");
const Side lockedRead = reads("locked").under("nic.lock");

Finding onlyFinding(const Recording& recording) {
  const std::vector<Finding> findings = recording.findings();
  EXPECT_EQ(findings.size(), 1U);
  return findings.at(0);
}

Finding findingOf(const Side& earlier, const Side& later) {
  return onlyFinding(Recording().race(earlier, later));
}

std::string offenderOf(const Side& a, const Side& b) {
  std::string offender = findingOf(a, b).accesses[0].place().function;
  EXPECT_EQ(findingOf(b, a).accesses[0].place().function, offender);
  return offender;
}

/// Two accesses that ran, and nothing more yet.
struct Pair : Recording {
  Pair(const Side& a, const Side& b) : earlier(run(a)), later(run(b)) {}
  Pair& met(unsigned flags = 0) {
    meet(earlier, later, flags);
    return *this;
  }
  [[nodiscard]] size_t races() const { return findings().size(); }
  [[nodiscard]] Hidden hidden() const { return onlyFinding(*this).hidden; }
  Ids earlier, later;
};

TEST(Trace, TakesRecordsInAnyOrder) {
  Recording recording = variedRecording();
  std::mt19937 random(1);
  for (int round = 0; round < 20; ++round) {
    std::ranges::shuffle(recording.records, random);
    const Trace trace(recording.parsed(), recording.modules());
    EXPECT_EQ(trace.classes().size(), 6U);
    ASSERT_EQ(trace.candidates().size(), 3U);
    for (const RaceCandidate& candidate : trace.candidates())
      EXPECT_TRUE(trace.overlapped(*candidate.earlier->path, *candidate.later->path));
  }
}

TEST(Trace, AnAccessWhoseLocksWereLostIsNotTakenForUnlocked) {
  Pair pair(writes("bare"), lockedRead);
  std::erase_if(pair.met().records,
                [](auto record) { return record.kind == LOCKGAP_RECORD_LOCKSET; });
  EXPECT_EQ(Trace(pair.parsed(), pair.modules()).classes().size(), 1U);
  EXPECT_EQ(pair.races(), 0U);
}

TEST(Trace, DropsPathsAndLocksetsThatContainThemselves) {
  for (const lockgap_record_kind kind : {LOCKGAP_RECORD_PATH, LOCKGAP_RECORD_LOCKSET}) {
    Recording recording;
    recording.run(lockedWrite);
    for (lockgap_record& record : recording.records)
      record.key |= record.kind == kind ? record.id : 0;
    EXPECT_EQ(Trace(recording.parsed(), recording.modules()).classes().size(), 0U);
  }
}

TEST(Trace, NamesABarePointerByWhatItsCallerPassed) {
  Recording recording;
  recording.run(writes("store").to("*out").with("vague").calledBy("open"));
  std::vector<TracedModule> modules = recording.modules();
  const auto field = [&] { return *Trace(recording.parsed(), modules).classes().at(0).field; };
  for (Site& site : modules[0].table.sites) {
    if (site.kind == Site::Kind::Call)
      site.arguments = {{0, "nic.mtu"}, {1, "#0"}};
  }
  Site& access = modules[0].table.sites.back();
  access.parameter = 0;
  EXPECT_EQ(field(), "nic.mtu");
  // That one came from the core.
  access.parameter = 1;
  EXPECT_EQ(field(), "*out");
}

TEST(Trace, RandomRecordsGiveWellFormedFindings) {
  const Recording recording = variedRecording();
  const std::vector<TracedModule> modules = recording.modules();
  std::mt19937 random(2);
  size_t findings = 0;
  for (int round = 0; round < 500; ++round) {
    std::string bytes(random() % 3000, '\0');
    std::ranges::generate(bytes, [&] { return static_cast<char>(random()); });
    std::vector<lockgap_record> records = recordsFrom(bytes);
    records.insert(records.end(), recording.records.begin(), recording.records.end());
    const Trace trace({.records = records}, modules);
    for (const auto& [finding, sitePairs] : detectRaces(trace)) {
      ASSERT_FALSE(finding.accesses[0].callPath.empty() || finding.accesses[1].callPath.empty());
      ASSERT_FALSE(finding.variable.empty() || sitePairs.empty());
      ++findings;
    }
    SitesRun none;
    const Coverage coverage = coverageOf(trace, none).at(0);
    ASSERT_LE(coverage.functionsRun, coverage.functions);
  }
  EXPECT_GT(findings, 500U);
}

TEST(Detection, DescribesBothSides) {
  const Finding finding =
      findingOf(reads("configure").atLine(20).calledBy("open").underCores("rtnl").under("nic.lock"),
                writes("watchdog").flagged(LOCKGAP_SOFTIRQ).through("timer_list.function", true));
  const auto& [offender, other] = finding.accesses;
  EXPECT_EQ(finding.variable, "nic.flags");
  EXPECT_EQ(finding.missingLock, "nic.lock");
  EXPECT_EQ(finding.hidden, Hidden::No);
  EXPECT_TRUE(offender.isWrite);
  EXPECT_EQ(offender.context, "softirq");
  EXPECT_EQ(offender.entryPoint, "timer_list.function");
  EXPECT_EQ(other.context, "task");
  EXPECT_THAT(other.callPath,
              ElementsAre(Frame{"configure", "nic.c", 20}, Frame{"open", "nic.c", 2}));
  ASSERT_EQ(other.locks.size(), 2U);
  EXPECT_EQ(other.locks[0].takenAt, (Frame{"open", "nic.c", 3}));
  EXPECT_EQ(other.locks[1].name, "rtnl");
  EXPECT_FALSE(other.locks[1].takenAt);
}

TEST(Detection, EvidenceGrowsWithWhatWasSeen) {
  Pair pair(writes("bare"), lockedRead);
  EXPECT_EQ(onlyFinding(pair.met()).evidence, Evidence::Predicted);
  pair.overlap(pair.later.path, pair.earlier.path);
  EXPECT_EQ(onlyFinding(pair).evidence, Evidence::Overlapped);
  EXPECT_EQ(onlyFinding(pair.met(LOCKGAP_CANDIDATE_WITNESSED)).evidence, Evidence::Witnessed);
}

TEST(Detection, AnOverlapWithoutACandidateIsNoRace) {
  Pair pair(writes("bare"), lockedRead);
  pair.overlap(pair.earlier.path, pair.later.path);
  EXPECT_EQ(pair.races(), 0U);
}

TEST(Detection, ACallerOverlapsWhatItsCalleeDoesButNotTheReverse) {
  Pair inCaller(writes("open"), lockedRead);
  inCaller.overlap(inCaller.run(reads("helper").calledBy("open")).path, inCaller.later.path);
  EXPECT_EQ(onlyFinding(inCaller.met()).evidence, Evidence::Overlapped);

  Pair inCallee(writes("helper").calledBy("open"), lockedRead);
  inCallee.overlap(inCallee.earlier.rootPath, inCallee.later.path);
  EXPECT_EQ(onlyFinding(inCallee.met()).evidence, Evidence::Predicted);
}

TEST(Detection, AFindingIsAFieldAndAPairOfFunctions) {
  Recording recording;
  recording.race(writes("bare"), lockedRead).race(lockedWrite, reads("bare").calledBy("open"));
  EXPECT_TRUE(onlyFinding(recording).accesses[0].isWrite);
  recording.race(writes("third"), lockedRead)
      .race(writes("bare").to("nic.mtu"), lockedRead.to("nic.mtu"));
  EXPECT_EQ(recording.findings().size(), 3U);
}

TEST(Detection, APlainReadIsShownRatherThanTheMarkedWriteThatFollowsIt) {
  Recording recording;
  recording.race(writes("consume"), writes("produce").with("marked").under("nic.lock"))
      .race(writes("consume"), reads("produce").under("nic.lock"));
  EXPECT_FALSE(onlyFinding(recording).accesses[1].isWrite);
}

TEST(Detection, TheOffenderIsTheSideThatLacksTheDriversLock) {
  EXPECT_EQ(offenderOf(reads("bare"), lockedWrite), "bare");
  EXPECT_EQ(offenderOf(reads("ioctl").underCores("rtnl"), lockedWrite), "ioctl");
  EXPECT_EQ(offenderOf(writes("writer").underShared("nic.rwsem"),
                       reads("reader").underShared("nic.rwsem")),
            "writer");
}

TEST(Detection, OfTwoLocksTheRarerIsWrong) {
  Recording recording;
  recording.race(reads("stray").under("nic.other_lock"), lockedWrite).run(lockedRead);
  const Finding finding = onlyFinding(recording);
  EXPECT_EQ(finding.accesses[0].place().function, "stray");
  const Guard guard = finding.guard.value();
  EXPECT_EQ(guard.lock, "nic.lock");
  EXPECT_EQ(std::pair(guard.lockedSites, guard.sites), std::pair(2U, 3U));
}

TEST(Detection, TheNarrowerAndSharperAccessNamesTheVariable) {
  const Finding wiped = findingOf(writes("reset").to("nic", 64).with("bulk"), lockedRead);
  EXPECT_EQ(wiped.variable, "nic.flags");
  EXPECT_THAT(wiped.explanation, HasSubstr("covers all of nic"));
  EXPECT_EQ(findingOf(writes("set").to("*out", 1).with("vague"), lockedRead).variable, "nic.flags");
}

TEST(Detection, ExplainsLocksThatLookRight) {
  EXPECT_THAT(findingOf(writes("a").under("nic.lock"), lockedRead).explanation,
              HasSubstr("not the same instance"));
  EXPECT_THAT(findingOf(writes("a").underShared("rw"), reads("b").underShared("rw")).explanation,
              HasSubstr("only for reading"));
  EXPECT_EQ(findingOf(writes("bare"), lockedRead).explanation, "");
}

TEST(Detection, HidesWhatOnlyAllShows) {
  const Side marked = reads("bare").with("marked");
  EXPECT_EQ(findingOf(writes("a"), reads("b")).hidden, Hidden::NoLock);
  EXPECT_EQ(findingOf(reads("bare").flagged(LOCKGAP_CLASS_DECLARED), lockedWrite).hidden,
            Hidden::Declared);
  EXPECT_EQ(findingOf(reads("bare").with("awaited"), lockedWrite).hidden, Hidden::Declared);
  EXPECT_EQ(findingOf(reads("bare").with("statistics"), lockedWrite).hidden, Hidden::Statistics);
  EXPECT_EQ(findingOf(marked, lockedWrite.with("marked")).hidden, Hidden::Declared);
  EXPECT_EQ(findingOf(marked, lockedWrite).hidden, Hidden::No);
}

TEST(Detection, ADeclaredRaceDoesNotHideAnUndeclaredOneBesideIt) {
  Recording recording;
  recording.race(writes("bare").flagged(LOCKGAP_CLASS_DECLARED), lockedWrite)
      .race(reads("bare"), lockedWrite);
  EXPECT_EQ(onlyFinding(recording).hidden, Hidden::No);
}

TEST(Filter, NeighbouringBitFieldsRaceOnlyIfBothAreWritten) {
  const Side up = lockedWrite.toBitField("nic.up");
  EXPECT_EQ(Pair(reads("bare").toBitField("nic.busy"), up).met().hidden(), Hidden::BitField);
  EXPECT_EQ(Pair(reads("bare").toBitField("nic.up"), up).met().hidden(), Hidden::No);
  const Finding finding = findingOf(writes("bare").toBitField("nic.wol"), up);
  EXPECT_EQ(finding.variable, "nic.wol");
  EXPECT_THAT(finding.explanation, HasSubstr("share a word"));
}

TEST(Filter, ARingEntryThatIsGivenBackIsSafe) {
  for (const unsigned flags : {0U, unsigned{LOCKGAP_CLASS_AFTER_RMB}}) {
    Pair pair(reads("clean").flagged(flags), lockedWrite.with("at_cursor"));
    EXPECT_EQ(pair.met().hidden(), Hidden::No);
    pair.spread(pair.earlier);
    pair.spread(pair.later);
    EXPECT_EQ(pair.hidden(), flags == 0 ? Hidden::No : Hidden::Ring);
    EXPECT_EQ(pair.met(LOCKGAP_CANDIDATE_WITNESSED).hidden(), Hidden::No);
  }
}

TEST(Filter, AFieldOfEachQueueIsNoRingEntry) {
  Pair pair(reads("clean").flagged(LOCKGAP_CLASS_AFTER_RMB), lockedWrite);
  pair.spread(pair.earlier);
  pair.spread(pair.later);
  EXPECT_EQ(pair.met().hidden(), Hidden::No);
}

TEST(Filter, AskingWhetherAnEntryIsReadyIsSafeOnlyInARing) {
  Pair pair(lockedWrite, reads("clean").with("passes_slot").with("at_cursor"));
  pair.spread(pair.earlier);
  EXPECT_EQ(pair.met().hidden(), Hidden::No);
  pair.spread(pair.later);
  EXPECT_EQ(pair.hidden(), Hidden::Ring);
}

TEST(Filter, DataThatStaysOnEachCpuIsSafe) {
  Pair pair(writes("bare"), lockedRead);
  EXPECT_EQ(pair.met(LOCKGAP_CANDIDATE_ON_ONE_CPU).hidden(), Hidden::No);
  EXPECT_EQ(pair.met(LOCKGAP_CANDIDATE_ON_ONE_CPU | LOCKGAP_CANDIDATE_ON_ODD_CPU).hidden(),
            Hidden::PerCpu);
  EXPECT_EQ(pair.met().hidden(), Hidden::No);

  Pair declared(writes("bare").with("per_cpu"), lockedRead);
  EXPECT_EQ(declared.met(LOCKGAP_CANDIDATE_ON_ONE_CPU).hidden(), Hidden::PerCpu);
  EXPECT_EQ(declared.met().hidden(), Hidden::No);
}

TEST(Filter, WithoutAPreemptionCountOnlyTheAddressShowsThatDataIsPerCpu) {
  constexpr unsigned byTasks = LOCKGAP_CANDIDATE_ON_ONE_CPU | LOCKGAP_CANDIDATE_MAY_MIGRATE;
  Pair pair(writes("bare"), lockedRead);
  pair.met(LOCKGAP_CANDIDATE_ON_ONE_CPU);
  pair.met(LOCKGAP_CANDIDATE_ON_ONE_CPU | LOCKGAP_CANDIDATE_ON_ODD_CPU);
  EXPECT_EQ(pair.met(byTasks).hidden(), Hidden::No);

  Pair declared(writes("bare").with("per_cpu"), lockedRead);
  EXPECT_EQ(declared.met(byTasks).hidden(), Hidden::PerCpu);
}

TEST(Filter, AnUnknownCallbackNeedsAWitnessOrWithoutStallsAnOverlap) {
  Pair pair(writes("bare").through("unheard_of_ops.notify", false), lockedRead);
  EXPECT_EQ(pair.met().hidden(), Hidden::UnknownCallback);
  pair.overlap(pair.earlier.path, pair.later.path);
  EXPECT_EQ(pair.hidden(), Hidden::No);
  pair.stall(pair.earlier, pair.later, 0);
  EXPECT_EQ(pair.hidden(), Hidden::UnknownCallback);
  EXPECT_EQ(pair.met(LOCKGAP_CANDIDATE_WITNESSED).hidden(), Hidden::No);
}

TEST(Filter, ALockThatNobodyPromisesCountsOnlyIfItWasAlwaysThere) {
  Pair pair(writes("bare"), lockedRead);
  EXPECT_EQ(pair.met(LOCKGAP_CANDIDATE_INCIDENTAL).hidden(), Hidden::IncidentalLock);
  EXPECT_EQ(pair.met().hidden(), Hidden::No);
}

TEST(Proof, RefutingTakesEnoughChancesInBothDirections) {
  Pair pair(writes("bare"), lockedRead);
  EXPECT_EQ(onlyFinding(pair.met()).proof, Proof::NotTried);
  pair.stall(pair.earlier, pair.later, LOCKGAP_CHANCES_TO_REFUTE);
  pair.stall(pair.later, pair.earlier, LOCKGAP_CHANCES_TO_REFUTE - 1);
  EXPECT_EQ(pair.hidden(), Hidden::No);
  EXPECT_EQ(onlyFinding(pair).proof, Proof::TooFewChances);
  pair.stall(pair.later, pair.earlier, LOCKGAP_CHANCES_TO_REFUTE);
  EXPECT_EQ(pair.hidden(), Hidden::Refuted);
  EXPECT_EQ(onlyFinding(pair).proof, Proof::Refuted);
}

TEST(Proof, AWitnessOrAnotherPairOfClassesOutweighsARefutation) {
  Pair refuted(writes("bare"), lockedRead);
  refuted.met().stall(refuted.earlier, refuted.later, LOCKGAP_CHANCES_TO_REFUTE);
  refuted.stall(refuted.later, refuted.earlier, LOCKGAP_CHANCES_TO_REFUTE);

  Pair witnessed = refuted;
  EXPECT_EQ(witnessed.met(LOCKGAP_CANDIDATE_WITNESSED).hidden(), Hidden::No);
  EXPECT_EQ(onlyFinding(witnessed).proof, Proof::Witnessed);

  refuted.meet(refuted.run(writes("bare").calledBy("reset")), refuted.later);
  EXPECT_EQ(refuted.hidden(), Hidden::No);
}

TEST(Observation, NamesTheLocksThatWereHeldEveryTimeAndAdvisesNone) {
  Pair pair(writes("a"), reads("b"));
  const ObservedLock global{"misc_mtx", "misc_open"};
  pair.observe(pair.later, {global, {"", "tcp_v4_rcv"}});
  pair.observe(pair.later, {global});
  const Finding finding = onlyFinding(pair.met());
  EXPECT_THAT(finding.accesses[1].observedLocks, ElementsAre(global));
  EXPECT_EQ(finding.hidden, Hidden::NoLock);
  EXPECT_EQ(finding.missingLock, "");
}

TEST(BlindSpots, NameUnknownCallbacksWrongRulesAndEvictions) {
  Recording recording;
  recording.run(writes("notify").through("unheard_of_ops.notify", false));
  const Recording::Ids open = recording.run(writes("open").underCores("rtnl"));
  const auto spots = [&] {
    std::vector<std::string> found;
    const Log log = recording.parsed();
    for (const BlindSpot& spot : blindSpotsOf(log, Trace(log, recording.modules())))
      found.push_back(spot.kind + " " + spot.subject);
    return found;
  };
  EXPECT_THAT(spots(), ElementsAre("unknown-callback unheard_of_ops.notify", "unobserved-locks "));

  // The sites before an access are its lock, its callback and its function.
  recording.records.push_back(
      {LOCKGAP_RECORD_NOT_HELD, 1, lockgap_key_of(open.site - 1, open.site - 3, 0, 0)});
  recording.counters = {{"observing", "2"}, {"evicted_clocks", "7"}};
  EXPECT_THAT(spots(), ElementsAre("evicted-clocks ", "unknown-callback unheard_of_ops.notify",
                                   "wrong-rule net_device_ops.ndo_open"));
}

TEST(BlindSpots, NameThinlySampledFunctionsAndWhereALimitWasMet) {
  Recording recording;
  const Recording::Ids walks = recording.run(writes("walk"));
  const Recording::Ids sweeps = recording.run(writes("sweep"));
  const std::string counter = "reused_slots";
  const auto say = [&](lockgap_record_kind kind, std::uint32_t a, std::uint32_t b) {
    recording.records.push_back({kind, 1, lockgap_key_of(a, b, 0, 0)});
  };
  say(LOCKGAP_RECORD_WINDOW, walks.site, 12);
  say(LOCKGAP_RECORD_WINDOW, sweeps.site, 0);
  say(LOCKGAP_RECORD_WINDOW, sweeps.site, 8);
  const auto path = std::ranges::find_if(recording.records, [&](const lockgap_record& record) {
    return record.kind == LOCKGAP_RECORD_PATH && record.id == sweeps.path;
  });
  say(LOCKGAP_RECORD_LIMIT, lockgap_field_of(path->key, 1),
      lockgap_limit_of(counter.data(), counter.size()));
  recording.counters = {{"observing", "2"}, {counter, "3"}};

  const Log log = recording.parsed();
  std::vector<std::string> messages;
  for (const BlindSpot& spot : blindSpotsOf(log, Trace(log, recording.modules())))
    messages.push_back(spot.kind + ": " + spot.message);
  EXPECT_THAT(messages,
              ElementsAre(testing::MatchesRegex(R"(reused-slots: 3 .*memory_mb\), in sweep\(\))"),
                          testing::MatchesRegex(R"(thin-sampling: walk\(\) .*sampling=0.*)")));
}

TEST(MissingLock, IsTheFieldsOwnAndNotOneOfWhichBothSidesHoldAnInstance) {
  EXPECT_EQ(findingOf(writes("bare").under("session.mutex"),
                      writes("locked").under("session.mutex").under("nic.lock"))
                .missingLock,
            "nic.lock");
}

TEST(FindingId, DependsOnlyOnTheFieldAndTheTwoFunctions) {
  const std::string id = findingOf(writes("bare"), lockedRead).id();
  EXPECT_THAT(id, testing::MatchesRegex("[0-9a-f]{16}"));
  EXPECT_EQ(findingOf(writes("bare").atLine(7).calledBy("open"), lockedRead).id(), id);
  EXPECT_EQ(findingOf(writes("bare").under("nic.lock"), reads("locked")).id(), id);
  EXPECT_NE(findingOf(writes("bare2"), lockedRead).id(), id);
  EXPECT_NE(findingOf(writes("bare").to("nic.flag"), lockedRead.to("nic.flag")).id(), id);
}

TEST(Coverage, CountsInlinedCopiesOnceAndListsEntriesThatNeverRan) {
  Recording recording;
  recording.run(writes("open").atLine(5));
  recording.compile(writes("open").atLine(5));
  recording.compile(reads("suspend").through("dev_pm_ops.suspend", true));
  SitesRun run;
  const Coverage coverage = coverageOf(Trace(recording.parsed(), recording.modules()), run).at(0);
  EXPECT_EQ(std::pair(coverage.functionsRun, coverage.functions), std::pair(1U, 2U));
  EXPECT_EQ(std::pair(coverage.accessSitesRun, coverage.accessSites), std::pair(1U, 2U));
  EXPECT_EQ(coverage.entryPoints, 2U);
  ASSERT_EQ(coverage.neverEntered.size(), 1U);
  EXPECT_EQ(coverage.neverEntered[0].callback, "dev_pm_ops.suspend");
}

TEST(Coverage, OfSeveralLogsOfOneBuildHasWhatRanInAny) {
  SitesRun run;
  std::vector<unsigned> counts;
  for (const bool opens : {true, false}) {
    Recording recording;
    for (const bool isOpen : {true, false}) {
      if (isOpen == opens)
        recording.run(writes(isOpen ? "open" : "show"));
      else
        recording.compile(writes(isOpen ? "open" : "show"));
    }
    counts.push_back(
        coverageOf(Trace(recording.parsed(), recording.modules()), run).at(0).accessSitesRun);
  }
  EXPECT_THAT(counts, testing::ElementsAre(1, 2));
}

} // namespace
} // namespace lockgap
