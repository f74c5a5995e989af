// What goes into the guest, and what is made of its answers.

#include "analyzer/support/files.h"
#include "test/unit/failure.h"
#include "workloads/vm/cpio.h"
#include "workloads/vm/diagnosis.h"

#include <gmock/gmock.h>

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

TEST(GuestState, OnlyTheKernelsOwnComplaintsAreFaults) {
  GuestState state;
  state.readConsole("WARNING: CPU: is what the workload prints");
  state.readConsole("[1] BUG: and this too");
  state.readConsole("[    3.100000] e100: DEBUG: harmless");
  EXPECT_EQ(state.kernelFault, "");

  state.readConsole("half a line[    4.000000] WARNING: CPU: 1 PID: 9 at a.c:3\r");
  EXPECT_EQ(state.kernelFault, "WARNING: CPU: 1 PID: 9 at a.c:3");
  EXPECT_FALSE(state.crashed);

  state.readConsole("[    5.000000][    T9] BUG: kernel NULL pointer dereference");
  state.readConsole("[    5.100000] Kernel panic - not syncing");
  EXPECT_EQ(state.kernelFault, "BUG: kernel NULL pointer dereference");
  EXPECT_TRUE(state.crashed);
}

class GuestDiagnosis : public testing::Test {
protected:
  std::vector<std::string> problemsAfter(const std::vector<std::string>& status,
                                         bool hung = false) {
    Machine machine;
    machine.console = folder_.path() / "console";
    machine.logDisk = "log";
    writeFile(machine.console, "last words\n");
    GuestOutcome outcome;
    outcome.hung = hung;
    for (const std::string& line : status) {
      outcome.state.readStatus(line + "\r");
    }
    return diagnose(outcome, machine).problems;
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

TEST_F(GuestDiagnosis, LaterTroubleOnlyMakesTheRunIncomplete) {
  EXPECT_THAT(problemsAfter({"recording", "workload-exit 0", "done"}), ElementsAre());
  EXPECT_THAT(problemsAfter({"recording", "workload-stopped", "done"}), ElementsAre());
  EXPECT_THAT(problemsAfter({"recording", "working"}, true),
              ElementsAre("the guest hung while running the workload"));
  EXPECT_THAT(problemsAfter({"recording", "unloading"}),
              ElementsAre("the guest stopped while unloading the driver"));
  EXPECT_THAT(problemsAfter({"recording", "workload-exit 4", "unload-failed a", "done"}),
              ElementsAre("the workload failed with status 4", "could not unload a"));
}

} // namespace
} // namespace lockgap
