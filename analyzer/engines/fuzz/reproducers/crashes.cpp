#include "analyzer/engines/fuzz/reproducers/crashes.h"

#include <algorithm>

namespace lockgap::fuzz {
namespace {

using namespace std::chrono_literals;

constexpr Seconds usualPatience = 2s;
/// That driver is not stalled, so a race in it is much rarer.
constexpr Seconds plainPatience = 10s;

/// Offsets differ between two builds, and so does what is inlined. What is left of a warning's
/// title is its line, and of an oops's the fault.
std::string gistOf(const Crash& crash) {
  const std::string& title = crash.title;
  if (crash.kind == Crash::Kind::Oops)
    return title.substr(0, title.rfind(" in "));
  const size_t offset = title.find("+0x");
  return offset == std::string::npos ? title : title.substr(0, title.rfind(' ', offset));
}

/// Some warnings are given only once, so the guest is dropped after any.
bool crashesWithin(Relay& relay, const std::vector<Program>& programs, Seconds patience,
                   const std::function<bool(const Crash&)>& isWanted) {
  Seconds spent{0};
  for (unsigned round = 0; spent < (round < 4 ? 4 : 1) * patience; ++round) {
    const Outcome outcome =
        relay.runAfter({programs.begin(), programs.end() - 1}, replayTrial(programs.back(), round));
    if (std::ranges::any_of(outcome.crashes, isWanted)) {
      relay.freshen();
      return true;
    }
    if (outcome.fate != Outcome::Fate::Well)
      break;
    spent += outcome.time;
  }
  return false;
}

} // namespace

Reproducer reduceCrash(Relay& relay, const Mishap& mishap, const std::function<bool()>& hasTime) {
  const auto crashesNow = [&](const std::vector<Program>& programs) {
    return hasTime() && crashesWithin(relay, programs, usualPatience, [&](const Crash& crash) {
             return crash.title == mishap.crash.title;
           });
  };
  // A try that fails leaves its state behind, so a crash after one must come in a new guest too.
  const auto crashes = [&](const std::vector<Program>& programs) {
    const bool wasFresh = relay.isFresh();
    return crashesNow(programs) && (wasFresh || crashesNow(programs));
  };
  // The smallest first, as a try that fails leaves the guest alive.
  std::vector<std::vector<Program>> tries{
      {mishap.running}, {mishap.recent.back()}, mishap.recent, mishap.earlier};
  tries.back().insert(tries.back().end(), mishap.recent.begin(), mishap.recent.end());
  tries.erase(std::ranges::unique(tries).begin(), tries.end());
  std::erase(tries, std::vector<Program>(1));
  relay.freshen();
  const auto found = std::ranges::find_if(tries, crashes);
  if (found == tries.end())
    return {mishap.recent};

  std::vector<Program> programs = cutDown(*found, crashes);
  for (Program& program : programs) {
    program = cutDown(program, [&](const Program& shorter) {
      std::vector<Program> changed = programs;
      changed[&program - programs.data()] = shorter;
      return crashes(changed);
    });
  }
  return {programs, true};
}

bool crashesPlainDriver(Relay& plain, const Crash& crash, const std::vector<Program>& programs) {
  return crashesWithin(plain, programs, plainPatience,
                       [&](const Crash& other) { return gistOf(other) == gistOf(crash); });
}

} // namespace lockgap::fuzz
