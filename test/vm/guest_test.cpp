// What goes into the guest, and what is made of its answers.

#include "analyzer/base/support/files.h"
#include "analyzer/vm/cpio.h"
#include "analyzer/vm/diagnosis.h"
#include "test/failure.h"

#include <gmock/gmock.h>

#include <random>

namespace lockgap {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

TEST(Cpio, IsReadByCpio) {
  CpioArchive archive;
  archive.addFile("/a/b/file", "replaced");
  archive.addFile("/a/b/file", "odd", true);
  archive.addLink("/link", "a/b/file");
  const TemporaryDirectory folder;
  writeFile(folder.path() / "archive", archive.bytes());
  ASSERT_EQ(execute({{"cpio", "-i", "-F", "archive"}, folder.path()}).status, 0);
  EXPECT_EQ(readFile(folder.path() / "link"), "odd");
  EXPECT_TRUE(findProgram(folder.path() / "a/b/file").has_value());
}

TEST(Qemu, EscapesCommasAndCountsInstructionsOnOneThread) {
  Machine machine;
  machine.console = "/a,b/console";
  EXPECT_THAT(qemuCommand(machine).arguments,
              AllOf(Contains("file,id=console,path=/a,,b/console"), Contains("tcg,thread=multi")));
  machine.extraArguments = {"-icount", "shift=0"};
  EXPECT_THAT(qemuCommand(machine).arguments, Contains("tcg,thread=single"));
}

TEST(CrashReader, OnlyTheKernelsOwnComplaintsAreFaults) {
  CrashReader reader;
  reader.read("WARNING: CPU: is what the workload prints");
  reader.read("[1] BUG: and this too");
  reader.read("[    3.100000] e100: DEBUG: harmless");
  EXPECT_EQ(reader.worstLine(), "");

  reader.read("half a line[    4.000000] WARNING: CPU: 1 PID: 9 at a.c:3\r");
  EXPECT_EQ(reader.worstLine(), "WARNING: CPU: 1 PID: 9 at a.c:3");
  EXPECT_FALSE(reader.sawOops());

  reader.read("[    5.000000][    T9] BUG: kernel NULL pointer dereference");
  reader.read("[    5.100000] Kernel panic - not syncing");
  EXPECT_EQ(reader.worstLine(), "BUG: kernel NULL pointer dereference");
  EXPECT_TRUE(reader.sawOops());
}

std::vector<Crash> crashesIn(const std::vector<std::string>& messages) {
  CrashReader reader;
  for (const std::string& message : messages) {
    reader.read("[   12.345678] " + message + "\r");
    reader.read("what the workload prints");
  }
  return reader.crashes();
}

TEST(CrashReader, NamesABareStackDumpAfterWhoAskedForIt) {
  const std::vector<Crash> crashes = crashesIn(
      {"eth0: link up", "irq 11: nobody cared", "CPU: 1 UID: 0 PID: 9 Comm: sh Not tainted",
       "Call Trace:", " <TASK>", " dump_stack_lvl+0x44/0x5c", " ? stale+0x1/0x2",
       " __report_bad_irq+0x35/0xa7", " </TASK>", "eth0: link down"});
  ASSERT_EQ(crashes.size(), 1U);
  EXPECT_EQ(crashes[0].kind, Crash::Kind::StackDump);
  EXPECT_EQ(crashes[0].title, "stack dump in __report_bad_irq");
  EXPECT_THAT(crashes[0].trace, AllOf(testing::StartsWith("irq 11: nobody cared\nCPU: 1"),
                                      testing::EndsWith("/0xa7\n </TASK>\n")));
}

TEST(CrashReader, MakesOneCrashOfAnOopsAndOfARepeatedWarning) {
  const std::vector<Crash> crashes =
      crashesIn({"WARNING: CPU: 0 PID: 9 at a.c:3 f+0x1/0x2", "Call Trace:", " </TASK>",
                 "---[ end trace ]---", "WARNING: CPU: 1 PID: 77 at a.c:3 f+0x1/0x2",
                 "Call Trace:", " </TASK>", "BUG: kernel NULL pointer dereference",
                 "Oops: 0002 [#1] SMP", "CPU: 0 PID: 9 Comm: sh", "Call Trace:", " g+0x1/0x2"});
  ASSERT_EQ(crashes.size(), 2U);
  EXPECT_EQ(crashes[0].title, "WARNING at a.c:3 f+0x1/0x2");
  EXPECT_EQ(crashes[0].count, 2U);
  EXPECT_EQ(crashes[1].kind, Crash::Kind::Oops);
  EXPECT_THAT(crashes[1].trace, testing::EndsWith(" g+0x1/0x2\n"));
}

TEST(CrashReader, KnowsTheFormsOfMainlineAndOfArm64) {
  const std::vector<Crash> crashes =
      crashesIn({"WARNING: a.c:3 at f+0x1/0x2 [m], CPU#0: insmod/130", "Call Trace:", " </TASK>",
                 "WARNING: a.c:3 at f+0x1/0x2 [m], CPU#1: sh/9", "Call Trace:", " </TASK>",
                 "Unable to handle kernel NULL pointer dereference", "Internal error: Oops: 96",
                 "Call trace:", " g+0x1/0x2"});
  ASSERT_EQ(crashes.size(), 2U);
  EXPECT_EQ(crashes[0].title, "WARNING: a.c:3 at f+0x1/0x2 [m]");
  EXPECT_EQ(crashes[0].count, 2U);
  EXPECT_EQ(crashes[1].kind, Crash::Kind::Oops);
  EXPECT_THAT(crashes[1].trace, testing::EndsWith(" g+0x1/0x2\n"));
}

TEST(CrashReader, TitlesAnOopsByItsFunctionAndNotByItsAddress) {
  const std::vector<Crash> crashes = crashesIn(
      {"BUG: unable to handle page fault for address: ffff888804841ac8", "RIP: 0010:f+0x1/0x2 [m]",
       "Call Trace:", "RIP: 0010:caller+0x1/0x2", " </TASK>",
       "BUG: unable to handle page fault for address: ffff888800000000", "RIP: 0010:f+0x9/0x20 [m]",
       "Call Trace:", " </TASK>",
       "Oops: general protection fault, probably for non-canonical address 0xdead: 0000 [#1]",
       "RIP: 0010:g+0x1/0x2", "Call Trace:", " </TASK>",
       "Unable to handle kernel NULL pointer dereference at virtual address 0000000000000008",
       "pc : h+0x1/0x2"});
  ASSERT_EQ(crashes.size(), 3U);
  EXPECT_EQ(crashes[0].title, "BUG: unable to handle page fault in f");
  EXPECT_EQ(crashes[0].count, 2U);
  EXPECT_EQ(crashes[1].title, "Oops: general protection fault in g");
  EXPECT_EQ(crashes[2].title, "Unable to handle kernel NULL pointer dereference in h");
}

TEST(CrashReader, KeepsWhatASanitizerSaysAfterItsStack) {
  const std::vector<Crash> crashes =
      crashesIn({"BUG: KASAN: use-after-free in f", "Call Trace:", " </TASK>",
                 "Freed by task 9:", "==========", "eth0: link up"});
  ASSERT_EQ(crashes.size(), 1U);
  EXPECT_EQ(crashes[0].kind, Crash::Kind::Sanitizer);
  EXPECT_THAT(crashes[0].trace, testing::EndsWith("Freed by task 9:\n==========\n"));
}

TEST(CrashReader, MissesNoStackAndStaysWithinItsBoundsWhateverTheOrderOfLines) {
  const std::vector<std::string> lines = {"Call Trace:", " </TASK>",     " f+0x1/0x2", "BUG: ",
                                          "Oops: ",      "UBSAN: ",      "=====",      "link up ",
                                          " ",           "CPU: 0 Comm: "};
  std::mt19937 random(1);
  for (int round = 0; round < 300; ++round) {
    std::vector<std::string> messages(random() % (round < 290 ? 8 : 3000));
    for (std::string& message : messages)
      message = lines[random() % lines.size()] + std::to_string(random() % 1000);
    const std::vector<Crash> crashes = crashesIn(messages);
    const auto isStack = [](const std::string& line) { return line.starts_with("Call Trace:"); };
    EXPECT_TRUE(!crashes.empty() || std::ranges::none_of(messages, isStack));
    EXPECT_LE(crashes.size(), CrashReader::mostCrashes + 1);
    for (const Crash& crash : crashes)
      EXPECT_LE(std::ranges::count(crash.trace, '\n'), CrashReader::longestTrace);
  }
}

class GuestDiagnosis : public testing::Test {
protected:
  Diagnosis diagnosisAfter(const std::vector<std::string>& status, GuestOutcome outcome) {
    Machine machine;
    machine.console = folder_.path() / "console";
    machine.logDisk = "log";
    writeFile(machine.console, "last words\n");
    for (const std::string& line : status) {
      outcome.state.readStatus(line + "\r");
    }
    return diagnose(outcome, machine);
  }

  std::vector<std::string> problemsAfter(const std::vector<std::string>& status,
                                         bool hung = false) {
    GuestOutcome outcome;
    outcome.hung = hung;
    return diagnosisAfter(status, outcome).problems;
  }

private:
  TemporaryDirectory folder_;
};

TEST_F(GuestDiagnosis, NotReachingTheWorkloadIsAnError) {
  EXPECT_THAT(failureOf([&] { problemsAfter({}); }),
              AllOf(HasSubstr("failed to boot"), HasSubstr("last words")));
  EXPECT_THAT(failureOf([&] { problemsAfter({"loading", "done"}); }),
              HasSubstr("runtime did not start"));
  EXPECT_THAT(
      failureOf([&] { problemsAfter({"loading", "recording", "load-failed e100", "done"}); }),
      HasSubstr("e100 does not load"));
}

TEST_F(GuestDiagnosis, ACrashOfQemuDuringBootIsNamed) {
  GuestOutcome outcome;
  outcome.qemu.status = 139;
  EXPECT_TRUE(qemuCrashedWhileBooting(outcome));
  EXPECT_THAT(failureOf([&] { diagnosisAfter({}, outcome); }), HasSubstr("QEMU died of SIGSEGV."));
  outcome.state.stage = GuestStage::Loading;
  EXPECT_FALSE(qemuCrashedWhileBooting(outcome));
  // lockgap's own way to stop it.
  outcome = {};
  outcome.qemu.status = 137;
  EXPECT_FALSE(qemuCrashedWhileBooting(outcome));
}

TEST_F(GuestDiagnosis, LaterTroubleOnlyMakesTheRunIncomplete) {
  EXPECT_THAT(problemsAfter({"recording", "workload-exit 0", "done"}), ElementsAre());
  EXPECT_THAT(problemsAfter({"recording", "workload-stopped", "done"}), ElementsAre());
  EXPECT_THAT(problemsAfter({"recording", "workload-stopped", "workload-blocked cat a ", "done"}),
              ElementsAre("the workload was blocked in `cat a`, and was stopped"));
  EXPECT_THAT(problemsAfter({"recording", "tainted 12288", "done"}), ElementsAre());
  EXPECT_THAT(problemsAfter({"recording", "tainted 12800", "done"}),
              ElementsAre(HasSubstr("the guest kernel warned")));
  EXPECT_THAT(problemsAfter({"recording", "working"}, true),
              ElementsAre("the guest hung while running the workload"));
  EXPECT_THAT(problemsAfter({"recording", "unloading"}),
              ElementsAre("the guest stopped while unloading the driver"));
  EXPECT_THAT(problemsAfter({"recording", "workload-exit 4", "unload-failed a", "done"}),
              ElementsAre("the workload failed with status 4", "could not unload a"));
}

TEST_F(GuestDiagnosis, ASuddenStopSaysHowQemuEnded) {
  const auto excerptAfter = [&](int qemuStatus) {
    GuestOutcome outcome;
    outcome.qemu.status = qemuStatus;
    return diagnosisAfter({"recording", "working"}, outcome).consoleExcerpt;
  };
  EXPECT_THAT(excerptAfter(0), HasSubstr("the guest reset or powered off"));
  EXPECT_THAT(excerptAfter(1), HasSubstr("QEMU failed with status 1."));
  EXPECT_THAT(excerptAfter(139), HasSubstr("QEMU died of SIGSEGV."));
}

} // namespace
} // namespace lockgap
