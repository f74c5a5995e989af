#include "analyzer/vm/diagnosis.h"

#include <gtest/gtest.h>

namespace lockgap {
namespace {

TEST(Diagnosis, ABreakpointThatIsNotInMemoryIsTheEmulators) {
  EXPECT_TRUE(ranStaleBreakpoint("[   17.13] Oops: int3: 0000 [#1] PREEMPT SMP NOPTI\n"
                                 "[   17.13] RIP: 0010:inet_getpeer+0x41/0x380\n"
                                 "[   17.13] Code: 24 28 f3 48 ab 0f <1f> 44 00 00 4c 8d\n"));
}

TEST(Diagnosis, OtherOopsesAreTheGuests) {
  EXPECT_FALSE(ranStaleBreakpoint("[ 1.0] int3: 0000 [#1] SMP\n[ 1.0] Code: 48 ab cc <cc> cc\n"));
  EXPECT_FALSE(ranStaleBreakpoint("[ 1.0] Oops: 0002 [#1] SMP\n[ 1.0] Code: 48 ab 0f <1f> 44\n"));
  EXPECT_FALSE(ranStaleBreakpoint("[ 1.0] int3: 0000 [#1] SMP\n[ 1.0] Code: Bad RIP\n <IRQ>\n"));
  EXPECT_FALSE(ranStaleBreakpoint(""));
}

TEST(Diagnosis, OnlyASilentHalfFinishedBootIsWorthAnotherTry) {
  const std::string console = "[ 0.9] mtrr: your CPUs had inconsistent fixed MTRR settings\n";
  GuestOutcome outcome;
  EXPECT_FALSE(frozeWhileBooting(outcome, console));
  outcome.hung = true;
  EXPECT_TRUE(frozeWhileBooting(outcome, console));
  EXPECT_FALSE(frozeWhileBooting(outcome, ""));

  GuestOutcome crashed = outcome;
  crashed.state.console.read("[    1.000000] Oops: 0002 [#1] SMP");
  EXPECT_FALSE(frozeWhileBooting(crashed, console));
  outcome.state.stage = GuestStage::Loading;
  EXPECT_FALSE(frozeWhileBooting(outcome, console));
}

} // namespace
} // namespace lockgap
