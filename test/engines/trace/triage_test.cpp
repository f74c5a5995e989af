#include "test/engines/trace/recording.h"

#include <gmock/gmock.h>

namespace lockgap {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

Side locked(const Side& side) {
  return side.under("nic.lock");
}

Finding raceOf(const Side& offender, const Side& other, const std::vector<Side>& elsewhere = {}) {
  Recording recording;
  recording.race(offender, locked(other));
  for (const Side& side : elsewhere)
    recording.compile(side);
  return recording.findings().at(0);
}

TEST(Triage, AFollowedPointerIsHarmfulOnlyIfTheOtherSideClearsOrFreesIt) {
  const Side follows = reads("bare").with("dereferenced");
  const Side clears = writes("close").with("stores_null");
  EXPECT_THAT(raceOf(follows, clears).harm, ElementsAre(Harm::NullDereference));
  EXPECT_THAT(raceOf(follows, clears, {reads("close").with("freed")}).harm,
              ElementsAre(Harm::UseAfterFree));
  EXPECT_EQ(raceOf(follows, clears).severity, Severity::Harmful);

  const Finding onlySet = raceOf(follows.with("null_checked").with("refetched"), writes("open"));
  EXPECT_EQ(onlySet.severity, Severity::Unclear);
  EXPECT_THAT(onlySet.harm, IsEmpty());
  EXPECT_THAT(raceOf(follows, writes("open"), {clears}).harm, ElementsAre(Harm::UninitializedUse));
  EXPECT_EQ(raceOf(reads("bare").with("decides").with("null_checked"), clears).severity,
            Severity::Benign);
}

TEST(Triage, AWalkOfAListIsHarmfulAndAskingWhetherItIsEmptyIsNot) {
  const Side unlinks = writes("remove").with("link");
  EXPECT_EQ(raceOf(reads("walk").with("link").with("dereferenced"), unlinks).severity,
            Severity::Harmful);
  EXPECT_EQ(raceOf(reads("peek").with("link").with("decides"), unlinks).severity, Severity::Benign);
  EXPECT_THAT(raceOf(writes("add").with("link"), unlinks).severityReason, HasSubstr("corrupt"));
}

TEST(Triage, ALostUpdateMattersOnceAnyCodeDependsOnTheValue) {
  const Side counts = writes("bare").with("counts");
  const Side countsToo = writes("other").with("counts");
  EXPECT_THAT(raceOf(counts, countsToo, {reads("show").with("printed")}).severityReason,
              HasSubstr("a statistic"));
  const Finding decisive = raceOf(counts, countsToo, {reads("never_run").with("decides")});
  EXPECT_EQ(decisive.severity, Severity::Harmful);
  EXPECT_THAT(decisive.harm, ElementsAre(Harm::UnprotectedWrite));
}

TEST(Triage, ASecondReadThatReliesOnACheckIsHarmful) {
  const Finding finding =
      raceOf(reads("bare").with("decides").with("indexes").with("refetched"), writes("resize"));
  EXPECT_EQ(finding.severity, Severity::Harmful);
  EXPECT_THAT(finding.severityReason,
              HasSubstr("bare() checks the value and then relies on a second read"));
}

TEST(Triage, AStaleValueIsHarmfulInARegisterOrAsALength) {
  const Side uses = reads("bare").with("used");
  EXPECT_EQ(raceOf(uses, writes("set")).severity, Severity::Benign);
  EXPECT_EQ(raceOf(uses.with("to_device"), writes("set")).severity, Severity::Harmful);
  EXPECT_EQ(raceOf(uses.with("sizes"), writes("set")).severity, Severity::Harmful);
  EXPECT_EQ(raceOf(reads("bare").with("decides").with("guards_device"), writes("set")).severity,
            Severity::Unclear);
}

TEST(Triage, TwoThatEachTestAFlagAndSetItMayBothGoOn) {
  const Side claims = writes("bare").with("stores_1").with("tested_and_set");
  const Side decides = reads("bare").with("decides");
  EXPECT_EQ(
      raceOf(claims, writes("other").with("stores_1").with("tested_and_set"), {decides}).severity,
      Severity::Harmful);
  EXPECT_EQ(raceOf(claims, writes("other").with("stores_0"), {decides}).severity,
            Severity::Unclear);
}

TEST(Triage, SaysWhyARaceIsBenign) {
  const auto reason = [](const Finding& finding) {
    return finding.severity == Severity::Benign ? finding.severityReason : "";
  };
  const Side decides = reads("never_run").with("decides");
  const Side sets = writes("bare").with("stores_1");
  EXPECT_THAT(reason(raceOf(sets, writes("other").with("stores_1"), {decides})),
              HasSubstr("same value"));
  const Side clearsBit = writes("bare").with("sets_bits").with("mask_-2");
  EXPECT_THAT(
      reason(raceOf(clearsBit, writes("other").with("sets_bits").with("mask_-2"), {decides})),
      HasSubstr("same bits"));
  EXPECT_EQ(reason(raceOf(clearsBit, writes("other").with("sets_bits").with("mask_-3"), {decides})),
            "");
  EXPECT_THAT(reason(raceOf(reads("bare").with("printed"), writes("other"))),
              HasSubstr("only prints"));
  EXPECT_THAT(reason(raceOf(reads("bare").with("copied"), writes("other"))),
              HasSubstr("only copies"));
}

TEST(Triage, AStoreOrATestIsBenignUnlessItsFunctionHasAnotherRace) {
  for (const Side& bare :
       {writes("bare").with("stores_1"), reads("bare").with("decides").with("guards_write")}) {
    Recording recording;
    recording.race(bare, locked(writes("set").with("stores_0")));
    recording.run(locked(reads("act").with("decides")));
    EXPECT_EQ(recording.findings().at(0).severity, Severity::Benign);
    recording.race(writes("bare").to("nic.mtu"),
                   locked(reads("show").with("printed")).to("nic.mtu"));
    EXPECT_EQ(recording.findings().at(0).severity, Severity::Unclear);
  }
}

TEST(Triage, TwoFieldsThatOneFunctionWritesMayBeSeenHalfChanged) {
  Recording recording;
  const Side decides = reads("bare").with("decides");
  recording.race(decides, locked(writes("set")))
      .race(decides.to("nic.mtu"), locked(writes("set")).to("nic.mtu"));
  EXPECT_THAT(recording.findings().at(0).harm, ElementsAre(Harm::Inconsistency));
}

TEST(Triage, ACheckThatIsRepeatedUnderTheLockIsBenign) {
  Recording recording;
  const Side check = reads("check").with("decides").with("tested_and_set").atLine(1);
  recording.race(check, locked(writes("set")));
  // Some of its callers hold the lock, which does not help the others.
  recording.run(locked(check));
  EXPECT_NE(recording.findings().at(0).severity, Severity::Benign);
  recording.run(locked(reads("check").atLine(2)));
  EXPECT_THAT(recording.findings().at(0).severityReason, HasSubstr("again under the lock"));
}

TEST(Triage, AFindingShowsItsWorstPairOfAccesses) {
  Recording recording;
  const Side clears = locked(writes("close").with("stores_null"));
  recording.race(reads("bare").with("printed").atLine(1), clears)
      .race(reads("bare").with("dereferenced").atLine(2), clears);
  EXPECT_EQ(recording.findings().at(0).accesses[0].place().line, 2U);
}

TEST(Triage, AFreeIsShownOnlyIfAStallCaughtIt) {
  for (const bool isWitnessed : {false, true}) {
    Recording recording;
    recording.meet(recording.run(reads("use")),
                   recording.run(writes("release").to("nic", 0).with("bulk").with("frees")),
                   isWitnessed ? LOCKGAP_CANDIDATE_WITNESSED : 0);
    const Finding finding = recording.findings().at(0);
    EXPECT_EQ(finding.hidden, isWitnessed ? Hidden::No : Hidden::UnprovenFree);
    EXPECT_EQ(finding.harm.at(0), Harm::UseAfterFree);
  }
}

TEST(Triage, TheMostHarmfulComesFirst) {
  Recording recording;
  recording.race(writes("f").to("a.hidden"), writes("g").to("a.hidden"))
      .race(reads("f").to("b.benign").with("printed"), locked(writes("g")).to("b.benign"))
      .race(reads("f").to("c.unclear").with("dereferenced"), locked(writes("g")).to("c.unclear"))
      .race(writes("f").to("d.list").with("link"), locked(writes("g")).to("d.list").with("link"))
      .race(reads("f").to("e.null").with("dereferenced"),
            locked(writes("g")).to("e.null").with("stores_null"));
  std::string order;
  for (const Finding& finding : recording.findings())
    order += finding.variable.front();
  EXPECT_EQ(order, "edcba");
}

} // namespace
} // namespace lockgap
