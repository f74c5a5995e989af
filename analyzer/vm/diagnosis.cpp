#include "analyzer/vm/diagnosis.h"

#include "analyzer/base/support/error.h"
#include "analyzer/base/support/files.h"
#include "analyzer/base/support/text.h"

#include <csignal>
#include <cstring>
#include <fmt/core.h>

namespace lockgap {
namespace {

/// The end of the console. A kernel fault begins far above that, so its beginning is shown too.
std::string consoleExcerpt(const std::string& console, const std::string& fault) {
  constexpr size_t linesOfFault = 30;
  constexpr size_t linesOfEnd = 20;
  const size_t at = fault.empty() ? std::string::npos : console.find(fault);
  if (at == std::string::npos) {
    return excerpt(console, linesOfEnd);
  }
  const std::string fromFault = console.substr(console.rfind('\n', at) + 1);
  std::vector<std::string> lines = splitLines(fromFault);
  if (lines.size() <= linesOfFault + linesOfEnd) {
    return excerpt(fromFault, lines.size());
  }
  lines.resize(linesOfFault);
  return excerpt(join(lines, "\n"), linesOfFault) + "\n  ...\n" + excerpt(console, linesOfEnd);
}

std::string activity(GuestStage stage) {
  switch (stage) {
  case GuestStage::Loading:
    return "loading the driver";
  case GuestStage::Working:
    return "running the workload";
  default:
    return "unloading the driver";
  }
}

std::string adviceOnLoading(const std::string& console) {
  if (console.find("Unknown symbol") != std::string::npos) {
    return "It uses a symbol that no loaded module exports. List the module that has it in the "
           "profile's `stock_modules`, or build that in the same directory.";
  }
  return "Check its init function, its parameters (--module-param) and the devices that it needs "
         "(--profile, --qemu-arg).";
}

/// Empty if the kernel had nothing to complain of.
std::string kernelProblem(const GuestState& state, const std::vector<Crash>& crashes) {
  // TAINT_BAD_PAGE, TAINT_DIE, TAINT_WARN and TAINT_SOFTLOCKUP.
  constexpr unsigned long taintsOfFaults = 1U << 5U | 1U << 7U | 1U << 9U | 1U << 14U;
  if (state.console.sawOops()) {
    return "the guest kernel crashed: " + state.console.worstLine();
  }
  if (!crashes.empty()) {
    return crashes.front().kind == Crash::Kind::StackDump
               ? "the guest kernel printed a " + crashes.front().title
               : "the guest kernel warned: " + state.console.worstLine();
  }
  return (state.taint & taintsOfFaults) == 0
             ? ""
             : "the guest kernel warned while its console was silenced, as by `dmesg -n`";
}

std::string qemuSaid(const ProcessResult& qemu) {
  return qemu.output.empty() ? "" : "\nQEMU said:\n" + excerpt(qemu.output);
}

/// A guest that stops leaves the same console whether the fault was its own or the emulator's.
std::string whyQemuEnded(const ProcessResult& qemu) {
  if (qemu.status == 0) {
    return "QEMU ended normally: the guest reset or powered off, or QEMU was told to quit.";
  }
  const char* signal = qemu.status > 128 ? sigabbrev_np(qemu.status - 128) : nullptr;
  return signal != nullptr ? fmt::format("QEMU died of SIG{}.", signal)
                           : fmt::format("QEMU failed with status {}.", qemu.status);
}

void checkStarted(const GuestOutcome& outcome, const Machine& machine, const std::string& console) {
  const GuestState& state = outcome.state;
  const std::string seeConsole = " The whole console is in " + machine.console.string() + ".";
  if (state.stage == GuestStage::Booting) {
    throw Error("the guest failed to boot. Its console ends",
                "Check the QEMU arguments, and that the kernel has a serial console, "
                "initramfs and devtmpfs." +
                    seeConsole,
                console + qemuSaid(outcome.qemu) +
                    (qemuCrashedWhileBooting(outcome) ? "\n" + whyQemuEnded(outcome.qemu) : ""));
  }
  if (!machine.logDisk.empty() && !state.recording) {
    throw Error("the runtime did not start in the guest",
                "Check --runtime-param, and that the kernel has virtio-blk and debugfs." +
                    seeConsole,
                console);
  }
  if (!state.failedToLoad.empty() && !state.console.sawOops()) {
    throw Error("the module " + state.failedToLoad + " does not load",
                adviceOnLoading(console) + seeConsole, console);
  }
}

} // namespace

bool ranStaleBreakpoint(const std::string& console) {
  // The oops brackets the byte after the trap: "Code: 48 ab 0f <1f> 44".
  const size_t code = console.find("Code: ", console.find(" int3: "));
  const size_t bracket = console.find(" <", code);
  return bracket < console.find('\n', code) && console.substr(bracket - 2, 2) != "cc";
}

bool frozeWhileBooting(const GuestOutcome& outcome, const std::string& console) {
  return outcome.hung && outcome.state.stage == GuestStage::Booting && !console.empty() &&
         !outcome.state.console.sawOops();
}

bool qemuCrashedWhileBooting(const GuestOutcome& outcome) {
  return outcome.state.stage == GuestStage::Booting && outcome.qemu.status == 128 + SIGSEGV;
}

Diagnosis diagnose(const GuestOutcome& outcome, const Machine& machine) {
  const GuestState& state = outcome.state;
  Diagnosis diagnosis;
  diagnosis.consoleExcerpt = consoleExcerpt(readFile(machine.console), state.console.worstLine());
  checkStarted(outcome, machine, diagnosis.consoleExcerpt);

  std::vector<std::string>& problems = diagnosis.problems;
  diagnosis.crashes = state.console.crashes();
  if (std::string problem = kernelProblem(state, diagnosis.crashes); !problem.empty()) {
    problems.push_back(std::move(problem));
  }
  if (state.stage != GuestStage::Done && !state.console.sawOops()) {
    problems.push_back((outcome.hung ? "the guest hung while " : "the guest stopped while ") +
                       activity(state.stage));
    if (!outcome.hung) {
      diagnosis.consoleExcerpt += qemuSaid(outcome.qemu) + "\n" + whyQemuEnded(outcome.qemu);
    }
  }
  if (state.workloadBlockedIn) {
    problems.push_back("the workload was blocked in `" + *state.workloadBlockedIn +
                       "`, and was stopped");
  }
  if (state.workloadStatus != 0) {
    problems.push_back("the workload failed with status " + std::to_string(state.workloadStatus));
  }
  if (!state.failedToUnload.empty()) {
    problems.push_back("could not unload " + join(state.failedToUnload, ", "));
  }
  return diagnosis;
}

} // namespace lockgap
