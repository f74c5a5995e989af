#include "analyzer/base/support/files.h"
#include "analyzer/engines/check/check.h"
#include "test/engines/trace/recording.h"

#include <gmock/gmock.h>

namespace lockgap {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::Not;
using testing::Pair;

Finding violationBy(const std::string& function) {
  return {.variable = "nic.flags",
          .evidence = Evidence::Static,
          .accesses = {Access{.callPath = {{function, "nic.c", 1}}},
                       Access{.callPath = {{"configure", "nic.c", 2}}}}};
}

class Check : public testing::Test {
protected:
  Report run(std::vector<Finding> violations) {
    writeFile(folder.path() / "my-nic.ko", recording.module());
    const auto boot = [&](const std::string& plan) {
      plans.push_back(plan);
      const fs::path log = folder.path() / std::to_string(plans.size());
      writeFile(log, recording.log());
      return Boot{.log = log, .problems = problems};
    };
    // With the log gone, a second reading of it would fail.
    const auto scan = [&](const scan::Seeds& given) {
      fs::remove(folder.path() / "1");
      seeds = given;
      return scan::Revised{{Report{.engine = Engine::Scan, .findings = violations}}};
    };
    return check(boot, scan, false);
  }

  TemporaryDirectory folder;
  Recording recording;
  std::vector<std::string> problems;
  std::vector<std::string> plans;
  scan::Seeds seeds;
};

TEST_F(Check, SeedsTheScanWithTheRacesThatAreShownAndReadsEachLogOnce) {
  recording.race(writes("watchdog"), reads("configure").with("dereferenced").under("nic.lock"));
  recording.race(writes("a").to("nic.unlocked"), reads("b").to("nic.unlocked"));
  recording.run(reads("quiet"));
  const Report report = run({violationBy("quiet"), violationBy("idle"), violationBy("watchdog")});

  EXPECT_THAT(seeds, ElementsAre(Pair("nic.flags", "nic.lock")));
  EXPECT_THAT(plans, ElementsAre(IsEmpty(), Not(IsEmpty())));
  std::map<std::string, std::optional<bool>> ran;
  for (const Finding& finding : report.findings)
    ran[finding.accesses[0].place().function] = finding.codeRan;
  EXPECT_THAT(
      ran, ElementsAre(Pair("idle", false), Pair("quiet", true), Pair("watchdog", std::nullopt)));
}

TEST_F(Check, BootsOnceIfThereIsNothingToWitness) {
  recording.run(reads("configure").under("nic.lock"));
  problems = {"the workload failed"};
  EXPECT_EQ(run({}).incompleteBecause, problems);
  EXPECT_EQ(plans.size(), 1U);
}

} // namespace
} // namespace lockgap
