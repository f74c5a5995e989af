#include "analyzer/vm/crash_reader.h"

#include "analyzer/base/support/text.h"

#include <algorithm>
#include <array>
#include <regex>
#include <utility>

namespace lockgap {
namespace {

using Kind = Crash::Kind;

constexpr std::string_view untitledDump = "stack dump";

struct Sign {
  std::string_view text;
  Kind kind;
};

/// The first that fits counts.
constexpr std::array signs = {
    Sign{"Kernel panic", Kind::Oops},
    Sign{"BUG: kernel NULL pointer", Kind::Oops},
    Sign{"BUG: unable to handle", Kind::Oops},
    Sign{"Unable to handle kernel", Kind::Oops},
    Sign{"Internal error:", Kind::Oops},
    Sign{"kernel BUG at", Kind::Oops},
    Sign{"general protection fault", Kind::Oops},
    Sign{"divide error:", Kind::Oops},
    Sign{"invalid opcode:", Kind::Oops},
    Sign{"Oops:", Kind::Oops},
    Sign{"watchdog: BUG: soft lockup", Kind::Oops},
    Sign{"BUG: KASAN:", Kind::Sanitizer},
    Sign{"BUG: KCSAN:", Kind::Sanitizer},
    Sign{"BUG: KFENCE:", Kind::Sanitizer},
    Sign{"BUG: KMSAN:", Kind::Sanitizer},
    Sign{"UBSAN:", Kind::Sanitizer},
    Sign{"BUG:", Kind::Warning},
    Sign{"WARNING: CPU:", Kind::Warning},
    Sign{"WARNING: possible", Kind::Warning},
    Sign{"WARNING: inconsistent", Kind::Warning},
    Sign{"WARNING: suspicious", Kind::Warning},
    Sign{"WARNING: bad unlock", Kind::Warning},
    Sign{"WARNING: lock held", Kind::Warning},
    Sign{"WARNING: held lock", Kind::Warning},
    Sign{"INFO: task ", Kind::Warning},
    Sign{"rcu: INFO:", Kind::Warning},
};

/// What follows the kernel's time stamp. The workload shares the console and may print anything,
/// also the beginning of the same line.
std::string_view kernelMessage(std::string_view line) {
  for (size_t open = line.find('['); open != std::string_view::npos;
       open = line.find('[', open + 1)) {
    size_t end = line.find_first_not_of(" 0123456789.", open + 1);
    constexpr size_t stampWidth = 12;
    if (end == std::string_view::npos || line[end] != ']' || end - open <= stampWidth) {
      continue;
    }
    // CONFIG_PRINTK_CALLER adds a second bracket.
    end = line.find("] ", end);
    return end == std::string_view::npos ? "" : line.substr(end + 2);
  }
  return "";
}

/// From 6.19 on, a warning begins with its place and ends with its CPU and task.
size_t cpuOfWarning(std::string_view message) {
  return message.starts_with("WARNING: ") ? message.rfind(", CPU#") : std::string_view::npos;
}

bool beginsStack(std::string_view message) {
  return message.starts_with("Call Trace:") || message.starts_with("Call trace:");
}

/// Whatever made the kernel print a stack, these lines come first.
bool beginsStackDump(std::string_view message) {
  return beginsStack(message) ||
         (message.starts_with("CPU: ") && message.find(" Comm: ") != std::string_view::npos);
}

/// A sanitizer goes on after the stack, to say where the memory came from.
bool isLastLine(Kind kind, std::string_view message) {
  return kind == Kind::Sanitizer
             ? message.starts_with("=====") || message.starts_with("---[ end")
             : message.starts_with(" </TASK>") || message.starts_with("---[ end");
}

/// The function of a line such as ` e100_poll+0x1c/0x90 [e100]`, unless the unwinder doubts it or
/// it only prints the stack.
std::string_view culpritIn(std::string_view frame) {
  const size_t offset = frame.find("+0x");
  if (!frame.starts_with(' ') || frame.starts_with(" ?") || offset == std::string_view::npos)
    return {};
  const std::string_view function = frame.substr(1, offset - 1);
  const bool printsStack =
      function.find("dump_stack") != std::string_view::npos || function.starts_with("show_stack");
  return printsStack ? "" : function;
}

/// The function of a line such as `RIP: 0010:e100_poll+0x1c/0x90` or `pc : e100_poll+0x1c/0x90`.
std::string_view faultingFunctionIn(std::string_view line) {
  const size_t offset = line.find("+0x");
  if (offset == std::string_view::npos || !(line.starts_with("RIP: ") || line.starts_with("pc : ")))
    return {};
  const size_t begin = line.find_last_of(": ", offset) + 1;
  return line.substr(begin, offset - begin);
}

/// Without the CPU, the task, the address and the time, which differ each time.
std::string titleOf(Kind kind, std::string_view message) {
  if (kind == Kind::Oops && !message.starts_with("kernel BUG at")) {
    static const std::regex particulars("(,? (address:|for address:|at virtual address|probably "
                                        "for|maybe for)|: [0-9a-f]{4,} | - CPU#).*");
    return std::regex_replace(std::string(message), particulars, "");
  }
  const size_t place = message.find(" at ");
  return message.starts_with("WARNING: CPU:") && place != std::string_view::npos
             ? "WARNING" + std::string(message.substr(place))
             : std::string(message.substr(0, cpuOfWarning(message)));
}

void addTo(std::vector<Crash>& crashes, Crash crash) {
  const auto known = std::ranges::find(crashes, crash.title, &Crash::title);
  if (known != crashes.end())
    ++known->count;
  else if (crashes.size() < CrashReader::mostCrashes + (crash.kind == Kind::Oops ? 1 : 0))
    crashes.push_back(std::move(crash));
}

} // namespace

void CrashReader::read(std::string_view consoleLine) {
  const std::string_view message = kernelMessage(consoleLine.substr(0, consoleLine.find('\r')));
  if (message.empty())
    return;
  const auto* sign =
      std::ranges::find_if(signs, [&](const Sign& each) { return message.starts_with(each.text); });
  if (sign != signs.end()) {
    // An oops announces itself in several lines before its stack.
    const bool continuesOops =
        current_ && current_->kind == Kind::Oops && sign->kind == Kind::Oops && !inStack_;
    if (!continuesOops)
      begin(sign->kind, message);
  } else if (cpuOfWarning(message) != std::string_view::npos) {
    begin(Kind::Warning, message);
  } else if (!current_ && beginsStackDump(message)) {
    begin(Kind::StackDump, message);
    // The message before a bare stack dump often says why it was printed.
    if (!previousMessage_.empty())
      append(previousMessage_);
  }

  previousMessage_ = current_ ? "" : message;
  if (!current_)
    return;
  append(message);
  inStack_ = inStack_ || beginsStack(message);
  if (current_->title == untitledDump && !culpritIn(message).empty())
    current_->title += " in " + std::string(culpritIn(message));
  if (!faultingFunctionIn(message).empty() && std::exchange(lacksFunction_, false))
    current_->title += " in " + std::string(faultingFunctionIn(message));
  if (isLastLine(current_->kind, message))
    end();
}

void CrashReader::begin(Kind kind, std::string_view message) {
  end();
  ++complaints_;
  current_ =
      Crash{kind, kind == Kind::StackDump ? std::string(untitledDump) : titleOf(kind, message)};
  lacksFunction_ = kind == Kind::Oops;
  if (worstLine_.empty() || (kind == Kind::Oops && !sawOops_))
    worstLine_ = message;
  sawOops_ = sawOops_ || kind == Kind::Oops;
}

void CrashReader::append(std::string_view message) {
  if (current_ && ++lines_ <= longestTrace)
    current_->trace.append(message).append("\n");
}

void CrashReader::end() {
  if (current_)
    addTo(finished_, std::move(*current_));
  current_.reset();
  lines_ = 0;
  inStack_ = false;
}

std::vector<Crash> CrashReader::crashes() const {
  std::vector<Crash> all = finished_;
  if (current_)
    addTo(all, *current_);
  return all;
}

} // namespace lockgap
