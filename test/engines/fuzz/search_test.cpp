#include "analyzer/base/support/error.h"
#include "analyzer/engines/fuzz/program_file.h"
#include "analyzer/engines/fuzz/reproducers/crashes.h"
#include "analyzer/engines/fuzz/reproducers/races.h"
#include "test/engines/fuzz/pretend_guest.h"

#include <gmock/gmock.h>

namespace lockgap::fuzz {
namespace {

using testing::ElementsAre;
using testing::UnorderedElementsAre;

struct Searched {
  explicit Searched(Search::Options options, const std::vector<Program>& stored = {},
                    int steps = 1500)
      : search(relay, driver, relay.guest()->offers(), {}, stored, options) {
    for (; steps > 0; --steps)
      search.step();
  }

  [[nodiscard]] bool foundRace() const {
    std::vector<Program> unused;
    PretendGuest guest(unused);
    return std::ranges::any_of(history, [&](const Program& program) {
      return guest.run({program}).candidates.contains(racingSites);
    });
  }

  std::vector<Program> history;
  Driver driver = pretendDriver();
  Relay relay{pretendGuests(history), Purpose::Search};
  Search search;
};

const Action arm = ioctlOf(armIoctl, 1, {{0, 4, secret}});

TEST(Search, LearnsAValueFromAComparisonWhereBlindChoiceCannot) {
  for (const std::uint64_t seed : {1, 2, 3}) {
    EXPECT_TRUE(Searched({seed, true}).foundRace());
    EXPECT_FALSE(Searched({seed, false}).foundRace());
  }
}

TEST(Search, MakesTheSameChoicesForOneSeed) {
  EXPECT_EQ(Searched({7}).history, Searched({7}).history);
  EXPECT_NE(Searched({7}).history, Searched({8}).history);
}

TEST(Search, GoesOnInAnotherGuestAndDoesNotKeepCrashingIt) {
  const Searched searched({1}, {}, 5000);
  ASSERT_TRUE(searched.search.crashes().contains("broken"));
  EXPECT_GT(searched.search.tally().heldBack, 0U);
  EXPECT_LT(searched.relay.ended().size(), 10U);
  EXPECT_GT(searched.history.size(), 3000U);
}

TEST(Search, StartsFromAStoredCorpusAndKeepsWhatItHasNotComeTo) {
  const std::vector<Program> stored{{arm}, {ioctlOf(fireIoctl)}, {ioctlOf(countIoctl)}};
  const Searched searched({1}, stored, 1);
  EXPECT_EQ(searched.history.front(), stored.front());
  EXPECT_EQ(searched.search.programsToStore(), stored);
}

TEST(Search, KeepsAStepThatShowsNothingNewAndNoProgramTwice) {
  const std::vector<Program> kept =
      Searched({1}, {{ioctlOf(countIoctl)}}, 10000).search.programsToStore();
  EXPECT_TRUE(std::ranges::any_of(kept, [](const Program& program) {
    return program.size() == 1 && program.front().verb == Verb::Step;
  }));
  for (const Program& program : kept)
    EXPECT_EQ(std::ranges::count(kept, program), 1);
}

TEST(Search, LeavesTheCommandsOfTheCoreAlone) {
  for (const Program& program : Searched({1}).history)
    EXPECT_EQ(std::ranges::count(program, "/sys/class/misc/a/remove", &Action::file), 0);
}

TEST(Search, MakesOnlyProgramsThatCanBeSavedAndReadAgain) {
  for (const std::uint64_t seed : {1, 2}) {
    const std::vector<Program> history = Searched({seed}, {}, 4000).history;
    const std::vector<Program> read = parsePrograms(programsText(history, {}), "file");
    ASSERT_EQ(read.size(), history.size());
    for (size_t index = 0; index < read.size(); ++index)
      ASSERT_TRUE(read[index] == history[index]) << programsText({history[index]}, {});
  }
}

TEST(Relay, GivesUpOnGuestsThatDoNotStartUnlessNothingWouldBeLost) {
  std::vector<Program> history;
  int starts = 0;
  const StartGuest onlySecond = [&](Purpose purpose) {
    if (++starts != 2)
      throw Error("no boot", "Try again.");
    return pretendGuests(history)(purpose);
  };
  Relay relay(onlySecond, Purpose::Search);
  EXPECT_THROW(relay.guest(), Error);
  EXPECT_EQ(relay.run({{ioctlOf(countIoctl)}}).fate, Outcome::Fate::Well);
  relay.freshen();
  EXPECT_EQ(relay.run({{ioctlOf(countIoctl)}}).fate, Outcome::Fate::Dead);
  EXPECT_TRUE(relay.hasGivenUp());
  EXPECT_EQ(relay.finish(true).size(), 1U);
}

TEST(Aims, JoinTheProgramsOfASuspectAndHaveItStalled) {
  const Driver driver = pretendDriver();
  Finding suspect;
  suspect.accesses = {Access{.callPath = driver.sites[1].frames},
                      Access{.callPath = driver.sites[2].frames}};
  Corpus corpus;
  Aims aims(driver, {suspect}, corpus);
  aims.noteEntry(corpus.add({ioctlOf(fireIoctl)}, {}, 1), {.accesses = {{1, 0, 0}}});
  EXPECT_TRUE(aims.empty());
  aims.noteEntry(corpus.add({ioctlOf(countIoctl)}, {}, 1), {.accesses = {{2, 0, 3}}});

  const Trial trial = aims.next();
  EXPECT_THAT(trial.program, ElementsAre(ioctlOf(fireIoctl, 1), ioctlOf(countIoctl, 2)));
  EXPECT_THAT(trial.planned, ElementsAre(racingSites));
  EXPECT_GT(trial.stallPercent, 0U);
}

TEST(Programs, RunInParallelEvenIfAllOfOneRanAlone) {
  const Program prepared{ioctlOf(armIoctl, 0), ioctlOf(fireIoctl, 3)};
  EXPECT_THAT(inParallel(prepared, {ioctlOf(countIoctl, 0)}),
              ElementsAre(ioctlOf(armIoctl, 0), ioctlOf(fireIoctl, 1), ioctlOf(countIoctl, 2)));
}

TEST(Aims, CreditASiteToTheEntryThatReachesItAgain) {
  const Driver driver = pretendDriver();
  Corpus corpus;
  Aims aims(driver, {}, corpus);
  const Outcome counts{.accesses = {{2, 0, 3}}};
  aims.noteEntry(corpus.add({ioctlOf(fireIoctl)}, {}, 1), {.accesses = {{1, 0, 0}}});
  const size_t bystander = corpus.add({arm}, Seconds(0.001), 1);
  const size_t cause = corpus.add({ioctlOf(countIoctl)}, Seconds(1), 1);
  aims.noteEntry(bystander, counts);
  aims.noteEntry(cause, counts);
  aims.noteEntry(bystander, {});
  aims.noteEntry(cause, counts);
  EXPECT_THAT(aims.leadsTo({racingSites}).front(),
              ElementsAre(ioctlOf(fireIoctl, 1), ioctlOf(countIoctl, 2)));
}

TEST(Aims, OfferASlowerWayToASiteAsALaterLead) {
  const Driver driver = pretendDriver();
  Corpus corpus;
  Aims aims(driver, {}, corpus);
  const Action step{.verb = Verb::Step, .task = 2, .file = "/sys/class/misc/a", .text = "use"};
  aims.noteEntry(corpus.add({ioctlOf(fireIoctl)}, {}, 1), {.accesses = {{1, 0, 0}}});
  aims.noteEntry(corpus.add({ioctlOf(countIoctl)}, {}, 1), {.accesses = {{2, 0, 3}}});
  aims.noteEntry(corpus.add({step}, Seconds(1), 1), {.accesses = {{2, 0, 3}}});
  EXPECT_THAT(aims.leadsTo({racingSites}).back(), ElementsAre(ioctlOf(fireIoctl), step));
}

Reproducer reduced(const std::vector<Program>& leads, const std::vector<Program>& corpus,
                   double timeUsed = 0) {
  std::vector<Program> history;
  Relay relay(pretendGuests(history), Purpose::Reproduce);
  const std::vector<RaceGoal> goals{{{racingSites}, leads}};
  RaceReducer reducer(relay, goals, [&] { return timeUsed; });
  reducer.reduceQuickly(0.5);
  reducer.reduceSlowly(corpus);
  return reducer.results().front();
}

const Action pause{.verb = Verb::Pause, .number = 1};
const Program race{ioctlOf(fireIoctl, 1), ioctlOf(countIoctl, 2)};

TEST(Reproducers, KeepAnActionWhoseEffectOutlastsItsProgram) {
  const Reproducer reproducer = reduced(
      {{pause, arm, pause, ioctlOf(fireIoctl, 1, {{4, 4, 9}}), ioctlOf(countIoctl, 2), pause}}, {});
  EXPECT_TRUE(reproducer.isConfirmed);
  EXPECT_THAT(reproducer.programs, ElementsAre(Program{arm}, race));
}

TEST(Reproducers, FindTheStateThatTheyNeedInTheCorpus) {
  const Reproducer reproducer =
      reduced({race}, {{pause}, {pause, arm, pause}, {ioctlOf(countIoctl)}});
  EXPECT_TRUE(reproducer.isConfirmed);
  EXPECT_THAT(reproducer.programs, ElementsAre(Program{arm}, race));
}

TEST(Reproducers, GoOnToTheUnlikelyLeads) {
  std::vector<Program> leads;
  for (std::uint64_t milliseconds = 1; milliseconds < 12; ++milliseconds)
    leads.push_back({{.verb = Verb::Pause, .number = milliseconds}});
  leads.push_back(inSequence({arm}, race));
  EXPECT_TRUE(reduced(leads, {}).isConfirmed);
}

TEST(Reproducers, SayWhenTheyWereNotSeenToWork) {
  EXPECT_FALSE(reduced({race}, {{pause}}).isConfirmed);
  const Program oneSide{ioctlOf(fireIoctl)};
  const Reproducer withoutTime = reduced({oneSide, race}, {{arm}}, 1);
  EXPECT_FALSE(withoutTime.isConfirmed);
  EXPECT_THAT(withoutTime.programs, ElementsAre(oneSide, race));
}

TEST(Reproducers, OfACrashHaveOnlyWhatItTakes) {
  std::vector<Program> history;
  Relay relay(pretendGuests(history), Purpose::Reproduce);
  const Mishap mishap{{Crash::Kind::Oops, "broken"},
                      {{arm}, {pause, ioctlOf(countIoctl), arm, ioctlOf(breakIoctl), pause}},
                      {ioctlOf(breakIoctl)}};
  const Reproducer reproducer = reduceCrash(relay, mishap, [] { return true; });
  EXPECT_TRUE(reproducer.isConfirmed);
  EXPECT_THAT(reproducer.programs,
              ElementsAre(UnorderedElementsAre(ioctlOf(countIoctl), ioctlOf(breakIoctl))));
  EXPECT_TRUE(crashesPlainDriver(relay, mishap.crash, reproducer.programs));
  EXPECT_FALSE(crashesPlainDriver(relay, {Crash::Kind::Oops, "another"}, reproducer.programs));
}

TEST(Reproducers, OfACrashFindTheStateThatAnEarlyProgramLeft) {
  std::vector<Program> history;
  Relay relay(pretendGuests(history), Purpose::Reproduce);
  const Program breaks{ioctlOf(breakIoctl)};
  Mishap mishap{{Crash::Kind::Oops, "broken"}, {{pause}, breaks}, breaks};
  mishap.earlier.assign(100, {pause});
  mishap.earlier[30] = {arm, pause, ioctlOf(fireIoctl)};
  const Reproducer reproducer = reduceCrash(relay, mishap, [] { return true; });
  EXPECT_TRUE(reproducer.isConfirmed);
  EXPECT_THAT(reproducer.programs, ElementsAre(Program{arm, ioctlOf(fireIoctl)}, breaks));
}

} // namespace
} // namespace lockgap::fuzz
