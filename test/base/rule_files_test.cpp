#include "analyzer/base/knowledge/rule_files.h"
#include "analyzer/base/knowledge/sentence.h"
#include "analyzer/base/support/files.h"
#include "test/failure.h"

#include <gmock/gmock.h>

#include <random>

namespace lockgap::knowledge {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

Knowledge read(const std::string& rules, KernelSeries series = {}) {
  Knowledge knowledge;
  addRuleFile("format = 1\n" + rules, "mine.toml", series, true, knowledge);
  return knowledge;
}

/// The sentence is on line 5.
std::string callThat(const std::string& sentence, const std::string& names = "f") {
  return "[[call]]\nnames = [\"" + names + "\"]\ndoes = [\n\"" + sentence + "\"]\n";
}

/// The sentence is on line 5 too.
std::string callbackThat(const std::string& sentence, const std::string& names = "ops.open") {
  return "[[callback]]\nnames = [\"" + names + "\"]\nbecause = \"a.c: f\"\ndoes = [\"" + sentence +
         "\"]\n";
}

std::string mistakeIn(const std::string& rules) {
  return failureOf([&] { read(rules); });
}

std::vector<std::string> mentionsIn(const std::string& rules, KernelSeries series) {
  std::vector<std::string> names;
  for (const Mention& mention : read(rules, series).mentions)
    names.push_back(mention.name);
  return names;
}

TEST(Sentence, LeadsFromArgumentsToObjects) {
  const Knowledge known = read("[define]\nqueues = \"$1->dev.tx\"\n" +
                               callThat("locks queues[queue int index_of($0)]/queue.lock shared if "
                                        "result != 0 and $2 has 0x10 in run"));
  const Effect& effect = known.table.calls.find("f")->effects.at(0);
  EXPECT_EQ(effect.verb, Verb::Lock);
  EXPECT_EQ(effect.object.number, 1);
  EXPECT_EQ(effect.object.name(), "queue.lock");
  EXPECT_EQ(effect.object.steps.at(1).index.at(0).symbol, "index_of");
  EXPECT_EQ(effect.lockFlags, LOCKGAP_LOCK_SHARED);
  EXPECT_EQ(effect.conditions.at(1).right.number, 0x10);
  EXPECT_EQ(effect.audience, Audience::Run);
}

TEST(Sentence, OneRuleServesBothEngines) {
  const Knowledge known = read(callThat("stops timer $0"));
  const CallRule& rule = *known.table.calls.find("f");
  EXPECT_EQ(rule.transition.stops, activity::timer);
  EXPECT_EQ(rule.effects.at(0).verb, Verb::Acquire);
}

TEST(Sentence, ALockWithOnlyANameIsUnchecked) {
  const auto flagsOf = [](const std::string& sentence) {
    return read(callbackThat(sentence)).table.callbacks.find("ops.open")->effects.at(0).lockFlags;
  };
  EXPECT_EQ(flagsOf("holds 'big lock'"), LOCKGAP_LOCK_UNCHECKED);
  EXPECT_EQ(flagsOf("holds 'big lock'@big_mutex"), LOCKGAP_LOCK_GLOBAL);
  EXPECT_EQ(flagsOf("holds $0/dev.lock"), 0);
}

TEST(Sentence, MayHoldOnSomeKernelsOnly) {
  const auto effectsOn = [](KernelSeries series, const std::string& range) {
    return read(callThat("locks $0 if result == 0 in run " + range), series)
        .table.calls.find("f")
        ->effects.size();
  };
  EXPECT_EQ(effectsOn({6, 12}, "from 6.15"), 0U);
  EXPECT_EQ(effectsOn({7, 0}, "from 6.15"), 1U);
  EXPECT_EQ(effectsOn({6, 12}, "6.2 to 6.12"), 1U);
  EXPECT_THAT(mistakeIn(callThat("lokcs $0 from 9.9")), HasSubstr("mine.toml:5: expected a verb"));
  EXPECT_THAT(mistakeIn(callThat("locks $0 since 6.2")), HasSubstr("a range of kernels is like"));
}

TEST(RuleFile, ANameMayNeedAnOption) {
  const std::vector<Mention> mentions =
      read(callThat("locks $0", "f from 6.1 with CONFIG_A without CONFIG_B")).mentions;
  EXPECT_TRUE(mentions.at(0).isExpectedWith({{"CONFIG_A", "m"}}));
  EXPECT_FALSE(mentions.at(0).isExpectedWith({}));
  EXPECT_FALSE(mentions.at(0).isExpectedWith({{"CONFIG_A", "y"}, {"CONFIG_B", "y"}}));
  EXPECT_THAT(mistakeIn(callThat("locks $0", "f if CONFIG_A")), HasSubstr("'with' or 'without'"));
}

TEST(Sentence, RandomWordsAreReadOrRefused) {
  const std::vector<std::string> words{"$0",     "$1",
                                       "$",      "result",
                                       "->",     "/",
                                       "a.b",    "a.",
                                       "[",      "]",
                                       "a",      "(",
                                       ")",      ",",
                                       "as",     "'x'",
                                       "'",      "@",
                                       "if",     "and",
                                       "==",     "has",
                                       "0x",     "7",
                                       "-",      "int",
                                       "bit",    "size",
                                       "shared", "loop",
                                       "in run", "timer",
                                       "\xff",   "99999999999999999999"};
  const std::vector<std::string> verbs{"locks", "stops",      "reads",
                                       "holds", "takes back", "may hold"};
  const Definitions definitions{{"loop", "loop"}};
  std::mt19937 random(1);
  unsigned understood = 0;
  for (int round = 0; round < 20000; ++round) {
    std::string sentence = verbs[random() % verbs.size()];
    for (unsigned count = random() % 7; count != 0; --count)
      sentence += " " + words[random() % words.size()];
    Meaning meaning;
    try {
      addSentence(sentence, round % 2 == 0 ? Subject::Call : Subject::Callback, definitions,
                  meaning);
      ASSERT_TRUE(!meaning.effects.empty() || meaning.transition != Transition()) << sentence;
      ++understood;
    } catch (const Mistake& mistake) {
      ASSERT_STRNE(mistake.what(), "") << sentence;
    }
  }
  EXPECT_GT(understood, 100U);
}

TEST(RuleFile, SaysHowACallFails) {
  const std::string rule = "[[fault]]\nkind = \"timeout\"\nnames = [\"f*\"]\n";
  EXPECT_EQ(read(rule + "returns = -110").table.faults.find("foo")->returns, -110);
  EXPECT_EQ(read(rule + "returns = \"null\"").table.faults.find("foo")->returns, std::nullopt);
  EXPECT_EQ(read(rule + "clears = 1").table.faults.find("foo")->clears, 1U);
  EXPECT_THAT(mistakeIn(rule), HasSubstr("mine.toml:2: a fault has either 'returns' or 'clears'"));
  EXPECT_THAT(mistakeIn(rule + "returns = \"soon\""), HasSubstr("mine.toml:5: 'returns' must be"));
  EXPECT_THAT(mistakeIn(rule + "clears = -1"), HasSubstr("from 0 to 15"));
}

TEST(RuleFile, NamesAMistakeWithItsLine) {
  for (const auto& [rules, problem] : std::vector<std::pair<std::string, std::string>>{
           {callThat("lokcs $0"), "expected a verb (locks, "},
           {callThat("locks $0->lock"), "expected '.'"},
           {callThat("locks queue"), "no object is called 'queue'"},
           {callThat("locks $0 twice"), "the end of the sentence at 'twice'"},
           {callThat("hands over $0 if result == 0"), "cannot depend on the result"},
           {callThat("locks " + std::string(2000, 'x')), "limit for a sentence"},
           {callbackThat("holds $4"), "only $0 to $3"},
           {callbackThat("may hold 'lock'"), "a lock that a run can see"}})
    EXPECT_THAT(mistakeIn(rules), AllOf(HasSubstr("mine.toml:5: "), HasSubstr(problem)));
  EXPECT_THAT(mistakeIn("[define]\na = \"f(a)\"\n"),
              HasSubstr("mine.toml:3: a definition uses itself"));
  EXPECT_THAT(mistakeIn(callThat("locks $0") + "kernels = \"6.1+\"\n"),
              HasSubstr("mine.toml:6: a range of kernels"));
  EXPECT_THAT(mistakeIn(callThat("locks $0") + callThat("unlocks $0")),
              HasSubstr("mine.toml:6: another rule is for 'f'"));
  EXPECT_THAT(mistakeIn("[[callback]]\nnames = [\"ops.open\"]\ndoes = []\n"),
              HasSubstr("mine.toml:2: a callback's rule names the core function"));
}

TEST(RuleFile, AWildcardPromisesNoLock) {
  EXPECT_THAT(mistakeIn(callbackThat("is serialised by $0", "ops.*")),
              HasSubstr("a wildcard must not promise a lock"));
  EXPECT_FALSE(
      read(callbackThat("may hold $0", "ops.*")).table.callbacks.find("ops.open")->isComplete);
  EXPECT_TRUE(read(callbackThat("holds nothing else", "ops.*"))
                  .table.callbacks.find("ops.open")
                  ->isComplete);
}

TEST(RuleFile, ARuleHoldsOnlyOnItsKernels) {
  const std::string rules = callThat("locks $0/a.b") + "kernels = \"6.2 to 6.12\"\n";
  EXPECT_EQ(read(rules, {6, 1}).table.calls.find("f"), nullptr);
  EXPECT_NE(read(rules, {6, 9}).table.calls.find("f"), nullptr);
  EXPECT_EQ(read(rules, {7, 0}).table.calls.find("f"), nullptr);
  EXPECT_THAT(mentionsIn(rules, {6, 12}), ElementsAre("f", "a.b"));
  EXPECT_THAT(mentionsIn(rules, {6, 1}), ElementsAre());
}

TEST(RuleFile, ANameMayBeRequiredOnSomeKernelsOnly) {
  const std::string rules =
      callThat("locks $0", R"(old until 6.1", "new from 6.12", "rare optional)");
  EXPECT_THAT(mentionsIn(rules, {6, 1}), ElementsAre("old"));
  EXPECT_THAT(mentionsIn(rules, {6, 12}), ElementsAre("new"));
  EXPECT_NE(read(rules, {6, 8}).table.calls.find("new"), nullptr);
}

TEST(RuleFile, TheUsersRulesComeFirstAndReplaceAFileOfTheSameName) {
  const TemporaryDirectory own;
  const TemporaryDirectory users;
  writeFile(own.path() / "a.toml", "format = 1\n" + callThat("locks $0", "take_it"));
  writeFile(own.path() / "b.toml", "format = 1\n" + callThat("locks $0", "gone"));
  writeFile(users.path() / "b.toml", "\xEF\xBB\xBF"
                                     "format = 1\r\n" +
                                         callThat("unlocks $0", "take_*"));
  const Knowledge known = readKnowledge(own.path(), users.path(), {});
  EXPECT_EQ(known.table.calls.find("take_it")->effects.at(0).verb, Verb::Unlock);
  EXPECT_EQ(known.table.calls.find("gone"), nullptr);
}

TEST(Declarations, TheMembersOfAnAnonymousUnionAreThoseOfItsStruct) {
  Declarations declared;
  addListedDeclarations("napi_enable\nops::(anonymous union)::xfer\nops::open\n", declared);
  EXPECT_TRUE(declared.has({Mention::Kind::Function, "napi_*"}));
  EXPECT_TRUE(declared.has({Mention::Kind::Member, "ops.xfer"}));
  EXPECT_FALSE(declared.has({Mention::Kind::Member, "ops.close"}));
  EXPECT_FALSE(declared.has({Mention::Kind::Function, "open"}));
}

} // namespace
} // namespace lockgap::knowledge
