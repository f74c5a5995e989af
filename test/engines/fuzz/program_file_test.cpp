#include "analyzer/base/support/files.h"
#include "analyzer/engines/fuzz/input/random.h"
#include "analyzer/engines/fuzz/program_file.h"
#include "test/failure.h"

#include <gmock/gmock.h>

namespace lockgap::fuzz {
namespace {

using testing::HasSubstr;

std::string firstVersion() {
  return readFile(FORMATS_FOLDER "/actions-1.toml");
}

std::string failureOfAction(const std::string& action) {
  return failureOf(
      [&] { parsePrograms("format = 1\n[[program]]\nactions = [\n" + action + "]", "f"); });
}

TEST(ProgramFile, ReadsTheFirstVersionWhole) {
  const std::vector<Program> programs = parsePrograms(firstVersion(), "f");
  ASSERT_EQ(programs.size(), 2U);
  EXPECT_EQ(programs[1][2].value, -7ULL);
  EXPECT_THAT(programs[1][3].patches, testing::ElementsAre(Patch{0, 2, 3}, Patch{8, 0, 4096}));
  EXPECT_EQ(programs[1][5].text, "on\n");
  EXPECT_EQ(programsText(programs, {"One action of each kind."}), firstVersion());
}

TEST(ProgramFile, TakesTheLineEndsAndTheMarkOfOtherEditors) {
  EXPECT_EQ(
      parsePrograms(std::string(byteOrderMark) + replaceAll(firstVersion(), "\n", "\r\n"), "f"),
      parsePrograms(firstVersion(), "f"));
}

TEST(ProgramFile, KeepsTextAsText) {
  const std::vector<Program> programs{
      {{.verb = Verb::Store, .file = "/a b", .text = "\" }]\n# \\ \x1b"}}};
  const std::string text =
      programsText(programs, {"x\nformat = 2"}, [](const Action&) { return "y\n]"; });
  EXPECT_EQ(parsePrograms(text, "f"), programs);
}

TEST(ProgramFile, NamesTheLineOfEachMistake) {
  EXPECT_THAT(failureOfAction("7"), HasSubstr("f:4: an action is like"));
  EXPECT_THAT(failureOfAction(R"({ do = "read" })"), HasSubstr("f:4: this action needs 'file'"));
  EXPECT_THAT(failureOfAction(R"({ do = "pause", task = 4 })"), HasSubstr("from 0 to 3"));
  EXPECT_THAT(failureOfAction(R"({ do = "pause", file = "a" })"), HasSubstr("unknown key"));
  EXPECT_THAT(failureOfAction(R"({ do = "read", file = "a", size = 32769 })"),
              HasSubstr("0 to 32768"));
  EXPECT_THAT(failureOfAction(R"({ do = "ioctl", file = "a", value = 1, keep = true })"),
              HasSubstr("either"));
  for (const std::string data :
       {"1", "[1]", "[[0, 9, 1]]", "[[32765, 4, 1]]", "[[-1, 4, 1]]", "[[0, 4, 1, 1]]"})
    EXPECT_THAT(failureOfAction(R"({ do = "ioctl", file = "a", data = )" + data + "}"),
                HasSubstr("'data' is a list"));
  EXPECT_THAT(failureOfAction(R"({ do = "show", file = ")" + std::string(256, 'a') + "\" }"),
              HasSubstr("255 bytes"));
  std::string many;
  for (int count = 0; count < 33; ++count)
    many += R"({ do = "pause" },)";
  EXPECT_THAT(failureOfAction(many), HasSubstr("the limit for a program is 32 actions"));
}

TEST(ProgramFile, RefusesADamagedFileOrReadsWhatTheAgentCanRun) {
  Random random(1);
  const std::string whole = firstVersion();
  int accepted = 0;
  for (int round = 0; round < 3000; ++round) {
    std::string text = whole;
    const std::string piece = random.percent(50)
                                  ? whole.substr(random.below(whole.size()), random.below(12))
                                  : std::to_string(random.word() >> random.below(64));
    text.replace(random.below(text.size()), random.below(6), piece);
    std::vector<Program> programs;
    if (failureOf([&] { programs = parsePrograms(text, "f"); }) != "no error")
      continue;
    ++accepted;
    EXPECT_EQ(parsePrograms(programsText(programs, {}), "f").size(), programs.size());
    for (const Program& program : programs) {
      for (const Action& action : program) {
        EXPECT_LT(action.task, protocol::taskCount);
        for (const Patch& patch : action.patches)
          EXPECT_LE(patch.offset + (patch.size == 0 ? 8U : patch.size), protocol::bufferBytes);
      }
    }
  }
  EXPECT_GT(accepted, 100);
}

} // namespace
} // namespace lockgap::fuzz
