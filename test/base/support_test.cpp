#include "analyzer/base/support/cache.h"
#include "analyzer/base/support/files.h"
#include "analyzer/base/support/fingerprint.h"
#include "analyzer/base/support/interrupt.h"
#include "analyzer/base/support/process.h"
#include "analyzer/base/support/text.h"
#include "test/failure.h"

#include <atomic>
#include <gmock/gmock.h>
#include <thread>

namespace lockgap {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;

TEST(Text, SuggestsOnlyWhatIsClose) {
  const std::vector<std::string> names = {"e100", "e1000e", "snd-aloop"};
  EXPECT_EQ(nearest("e10", names), "e100");
  EXPECT_EQ(nearest("E1000E", names), "e1000e");
  EXPECT_EQ(nearest("aloop", names), "snd-aloop");
  EXPECT_EQ(nearest("bluetooth", names), std::nullopt);
}

TEST(Text, QuotedWordsSurviveTheShell) {
  for (const std::string word : {"plain", "two words", "it's", "$HOME `id`", ""}) {
    EXPECT_EQ(execute({{"sh", "-c", "printf '<%s>' " + shellQuote(word)}}).output,
              "<" + word + ">");
  }
}

TEST(Text, ExcerptKeepsTheEndAndDropsEscapes) {
  EXPECT_EQ(excerpt("one\r\ntwo\r\n\033[2Jthree\r\n", 2), "  | two\n  | ?[2Jthree");
}

TEST(Files, TrimsASparseFileToItsLastNonZeroByte) {
  const TemporaryDirectory folder;
  const fs::path file = folder.path() / "disk";
  const std::string kept = "head" + std::string(100'000, '\0') + "tail";
  writeFile(file, kept + std::string(200'000, '\0'));
  fs::resize_file(file, uintmax_t{1} << 30U);
  trimTrailingZeros(file);
  ASSERT_EQ(fs::file_size(file), kept.size());
  EXPECT_TRUE(readFile(file) == kept);

  writeFile(file, "");
  fs::resize_file(file, 4096);
  trimTrailingZeros(file);
  EXPECT_EQ(fs::file_size(file), 0U);
}

TEST(Files, WildcardsInTheRootAreLiteral) {
  const TemporaryDirectory folder;
  const fs::path root = folder.path() / "a [b]";
  writeFile(root / "x.c", "");
  writeFile(root / "x.h", "");
  EXPECT_THAT(matchingPaths(root, "*.c"), ElementsAre(root / "x.c"));
}

TEST(Fingerprint, SeesBoundariesNamesAndContents) {
  EXPECT_NE(Fingerprint().add("ab").add("c").hex(), Fingerprint().add("a").add("bc").hex());
  const TemporaryDirectory folder;
  const auto print = [&] { return Fingerprint().addContents(folder.path()).hex(); };
  writeFile(folder.path() / "a", "1");
  const std::string first = print();
  writeFile(folder.path() / "a", "2");
  EXPECT_NE(print(), first);
  writeFile(folder.path() / "a", "1");
  EXPECT_EQ(print(), first);
  fs::rename(folder.path() / "a", folder.path() / "b");
  EXPECT_NE(print(), first);
}

TEST(Process, ReturnsStatusAndBothOutputs) {
  Command command{{"sh", "-c", "echo $GIVEN ${HOME-unset}; pwd >&2; exit 7"}, "/"};
  command.environment = {{"GIVEN", "value"}, {"HOME", std::nullopt}};
  const ProcessResult result = execute(command);
  EXPECT_EQ(result.status, 7);
  EXPECT_EQ(result.output, "value unset\n");
  EXPECT_EQ(result.errors, "/\n");
}

TEST(Process, NamesAMissingProgram) {
  EXPECT_THAT(failureOf([] { execute({{"no-such-program"}}); }),
              HasSubstr("no-such-program is not installed"));
}

TEST(Process, ASignalEndsTheWait) {
  const InterruptScope scope;
  EXPECT_THROW(execute({{"sh", "-c", "kill -TERM $PPID; sleep 100"}}), Interrupted);
}

class Cache : public testing::Test {
protected:
  void SetUp() override { setenv("XDG_CACHE_HOME", home_.path().c_str(), 1); }

private:
  TemporaryDirectory home_;
};

TEST_F(Cache, FillsAnEntryOnceForTwoAskers) {
  std::atomic<int> fills = 0;
  const auto ask = [&] {
    const fs::path entry = cacheEntry("things/one", [&](const fs::path& folder) {
      ++fills;
      std::this_thread::sleep_for(100ms);
      writeFile(folder / "file", "whole");
    });
    EXPECT_EQ(readFile(entry / "file"), "whole");
  };
  std::thread other(ask);
  ask();
  other.join();
  EXPECT_EQ(fills, 1);
}

TEST_F(Cache, AFailedFillLeavesNoEntry) {
  const auto fail = [](const fs::path& folder) {
    writeFile(folder / "half", "");
    throw Error("disk full", "");
  };
  EXPECT_THROW(cacheEntry("things/one", fail), Error);
  EXPECT_TRUE(fs::is_empty(cacheEntry("things/one", [](const fs::path&) {})));
}

TEST_F(Cache, PruningToASizeKeepsTheFilesUsedLast) {
  const fs::path folder = cacheDirectory() / "summaries";
  auto time = fs::file_time_type::clock::now();
  for (const char* name : {"c", "a", "b", "d"}) {
    writeFile(folder / name, std::string(100, 'x'));
    fs::last_write_time(folder / name, time -= 1h);
  }
  pruneToSize(folder, 400);
  EXPECT_EQ(matchingPaths(folder, "*").size(), 4U);
  pruneToSize(folder, 299);
  EXPECT_THAT(matchingPaths(folder, "*"), ElementsAre(folder / "a", folder / "c"));
}

TEST_F(Cache, PruningSparesTheNewestAndWhatIsInUse) {
  const fs::path runs = cacheDirectory() / "runs";
  auto time = fs::file_time_type::clock::now();
  for (const char* name : {"new", "old", "held"}) {
    fs::create_directories(runs / name);
    fs::last_write_time(runs / name, time -= 1h);
  }
  const Descriptor hold = holdDirectory(runs / "held");
  pruneOldest(runs, 1);
  EXPECT_THAT(matchingPaths(runs, "*"), ElementsAre(runs / "held", runs / "new"));
}

} // namespace
} // namespace lockgap
