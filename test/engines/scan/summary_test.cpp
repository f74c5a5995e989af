#include "analyzer/base/summary/encoding.h"
#include "analyzer/base/support/error.h"
#include "analyzer/base/support/text.h"
#include "analyzer/engines/scan/input/components.h"
#include "analyzer/engines/scan/scan.h"
#include "analyzer/kernel/sources/inputs.h"

#include <gtest/gtest.h>

#include <random>

namespace lockgap {
namespace {

using summary::Step;

/// `length` functions that each call the next. Each of the first `branching` calls it twice, with
/// and without a lock of its own, so the locksets double at each of them.
summary::Unit chain(unsigned length, unsigned branching) {
  summary::Unit unit{{"", "chain.c", "dev.field"}, 1};
  const auto text = [&](const std::string& name) {
    unit.texts.push_back(name);
    return static_cast<summary::Text>(unit.texts.size() - 1);
  };
  for (unsigned index = 0; index < length; ++index) {
    summary::Function function{text("f" + std::to_string(index)), {1, index + 1, 1}};
    const summary::Text lock = text("dev.lock" + std::to_string(index));
    const Step call{.kind = Step::Kind::Call, .name = text("f" + std::to_string(index + 1))};
    const Step write{.kind = Step::Kind::Write, .name = 2};
    function.steps = {call, write};
    if (index < branching)
      function.steps = {{.kind = Step::Kind::Lock, .name = lock},
                        write,
                        call,
                        {.kind = Step::Kind::Unlock, .name = lock},
                        call};
    function.blocks = {{static_cast<summary::Index>(function.steps.size()), {}, true}};
    function.objects.resize(1);
    function.values.resize(1);
    unit.functions.push_back(function);
  }
  return unit;
}

Report scanned(summary::Unit unit, scan::Budget budget = {}) {
  scan::Program program;
  program.add(std::move(unit));
  program.link();
  return analyse(program, {.budget = budget});
}

TEST(ScanBudget, ReportsAnExplosionOfLocksets) {
  EXPECT_TRUE(scanned(chain(6, 6), {.contexts = 64}).isComplete());
  const Report report = scanned(chain(40, 40), {.contexts = 64});
  EXPECT_FALSE(report.isComplete());
  EXPECT_GT(report.stats.at("functions_over_budget"), 0U);
}

TEST(ScanBudget, CountsTheCombinationsOfLocksThatShowNothingNew) {
  EXPECT_EQ(scanned(chain(5, 5)).stats.at("contexts_left_out"), 0U);
  const Report report = scanned(chain(40, 40));
  EXPECT_TRUE(report.isComplete());
  EXPECT_GT(report.stats.at("contexts_left_out"), 0U);
}

TEST(ScanBudget, TakesALockThatIsPerhapsHeldForNoNewCombination) {
  summary::Unit unit = chain(40, 40);
  for (summary::Function& function : unit.functions) {
    function.steps.insert(function.steps.end() - 1,
                          {.kind = Step::Kind::Suspect, .name = function.steps.front().name});
    ++function.blocks.front().end;
  }
  EXPECT_TRUE(scanned(std::move(unit), {.contexts = 256}).isComplete());
}

TEST(ScanBudget, AnalysesALibraryApartIfItWouldTieTooManyFiles) {
  std::vector<scan::Summarised> files;
  for (const char* module : {"core", "disk", "modem"}) {
    summary::Unit unit = chain(1, 0);
    std::ranges::replace(unit.texts, std::string("f0"), std::string(module) + "_function");
    std::ranges::replace(unit.texts, std::string("f1"), std::string("core_function"));
    unit.module = unit.texts.size();
    unit.texts.emplace_back(module);
    files.push_back({module, summary::encode(unit)});
  }
  EXPECT_EQ(partition(files, 1, 3).components.size(), 1U);
  const scan::Partition apart = partition(files, 1, 2);
  EXPECT_EQ(apart.components.size(), 3U);
  EXPECT_EQ(apart.librariesApart, std::vector<std::string>{"core"});
}

TEST(ScanBudget, FollowsCallsToAnyDepth) {
  const Report report = scanned(chain(5000, 1));
  EXPECT_TRUE(report.isComplete());
  EXPECT_EQ(report.stats.at("functions"), 5000U);
}

TEST(SummaryEncoding, KeepsAUnitWhole) {
  const std::string bytes = summary::encode(chain(5, 3));
  EXPECT_EQ(summary::encode(summary::decode(bytes).value()), bytes);
}

TEST(SummaryEncoding, RefusesEveryCutAndEveryChangedByte) {
  const std::string bytes = summary::encode(chain(3, 2));
  for (size_t at = 0; at < bytes.size(); ++at) {
    EXPECT_FALSE(summary::decode(bytes.substr(0, at)));
    std::string changed = bytes;
    changed[at] ^= 1;
    EXPECT_FALSE(summary::decode(changed));
  }
}

TEST(SummaryEncoding, WhatPassesTheChecksumByDesignIsRefusedOrSafeToScan) {
  const std::string contents(summary::unsealed(summary::encode(chain(4, 3))).value());
  std::mt19937 random(1);
  unsigned accepted = 0;
  for (int round = 0; round < 3000; ++round) {
    std::string changed = contents;
    for (int change = 0; change <= round % 3; ++change)
      changed[random() % changed.size()] = static_cast<char>(random() % 12);
    if (auto unit = summary::decode(summary::sealed(changed))) {
      EXPECT_EQ(scanned(*unit).stats.at("files"), 1U);
      ++accepted;
    }
  }
  EXPECT_GT(accepted, 100U);
  EXPECT_LT(accepted, 3000U);
}

TEST(CompileCommands, AnyWordsSurviveQuoting) {
  std::mt19937 random(2);
  const std::string alphabet = "ab \t\"'\\$`-=#";
  for (int round = 0; round < 2000; ++round) {
    std::vector<std::string> words(random() % 5);
    std::string command;
    for (std::string& word : words) {
      for (unsigned length = random() % 6; length > 0; --length)
        word += alphabet[random() % alphabet.size()];
      command += shellQuote(word) + " ";
    }
    EXPECT_EQ(shellWords(command), words) << command;
  }
  EXPECT_EQ(shellWords(R"(-D"A=\"b c\"" d\ e)"), (std::vector<std::string>{"-DA=\"b c\"", "d e"}));
  EXPECT_FALSE(shellWords("a 'b"));
}

TEST(CompileCommands, ADamagedDatabaseGivesJobsOrAnError) {
  const std::string whole =
      R"([{"directory":"/d","file":"a.c","command":"cc -I. -c 'a.c' -o a.o"},)"
      R"({"directory":"/d","file":"b.c","arguments":["cc","-MF","b.d","b.c"]}])";
  const auto jobs = sources::parseDatabase(whole, "/db.json");
  ASSERT_EQ(jobs.size(), 2U);
  EXPECT_EQ(jobs[0].flags, std::vector<std::string>{"-I."});
  EXPECT_TRUE(jobs[1].flags.empty());

  std::mt19937 random(3);
  for (int round = 0; round < 2000; ++round) {
    std::string text = whole;
    text[random() % text.size()] = "\"'[]{},:1x\\"[random() % 11];
    try {
      EXPECT_LE(sources::parseDatabase(text, "/db.json").size(), 2U);
    } catch (const Error& error) {
      EXPECT_NE(std::string(error.what()).find("/db.json"), std::string::npos);
    }
  }
}

} // namespace
} // namespace lockgap
