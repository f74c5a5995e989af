// Drives the control paths of Ethernet interfaces. It prints "steady" when the links are up and
// will stay so, "disrupting" when they will not, and at the end what it did.

#include "common/attribute_files.h"
#include "common/crew.h"
#include "common/program.h"
#include "ethernet/disruptions.h"
#include "ethernet/hardware_clock.h"
#include "network/frames.h"
#include "network/interface.h"
#include "network/queries.h"
#include "network/receive_filter.h"

#include <algorithm>
#include <atomic>

namespace lockgap::guest {
namespace {

using namespace std::chrono_literals;
using Interfaces = std::vector<Interface>;

// A run is a number of equal cycles: steady, disrupted, steady again. Watchdogs run every two
// seconds and skip most of their work without a link, so half of a cycle must be steady.
// A self-test and the return of the link can stretch the disrupted part to this:
constexpr Clock::duration longestOutage = 7s;

/// Early if there is room, so that traffic has time to resume.
Clock::duration firstSteadyPart(Clock::duration cycle) {
  return cycle >= 2 * longestOutage ? cycle / 4 : cycle / 2;
}

/// Alternates between steady and disrupted stretches.
class Disruptor {
public:
  Disruptor(const Interfaces& interfaces, const Quirks& quirks)
      : interfaces_(interfaces), disruptions_(disruptions(quirks)) {}

  void runUntil(Clock::time_point end) {
    const Clock::duration duration = end - Clock::now();
    const Clock::duration cycle =
        duration / std::max<Clock::rep>(1, duration / (2 * longestOutage));
    announceSteadyLinks(end);
    for (Clock::time_point start = end - duration; end - start > cycle / 2; start += cycle) {
      std::this_thread::sleep_until(start + firstSteadyPart(cycle));
      disruptUntil(Clock::now() + cycle / 7);
      announceSteadyLinks(end);
    }
  }

  [[nodiscard]] bool disrupting() const { return disrupting_; }
  [[nodiscard]] std::size_t disruptionCount() const { return done_; }

private:
  void announceSteadyLinks(Clock::time_point giveUp) const {
    while (!std::ranges::all_of(interfaces_, &Interface::hasLink)) {
      if (Clock::now() >= giveUp)
        return;
      std::this_thread::sleep_for(20ms);
    }
    tellScript("steady");
  }

  /// Goes at most once through the list, on one interface: the others keep sending to it.
  void disruptUntil(Clock::time_point end) {
    tellScript("disrupting");
    disrupting_ = true;
    const std::size_t kinds = disruptions_.size();
    for (std::size_t count = 0; count < kinds && Clock::now() < end; ++count, ++done_) {
      disruptions_[done_ % kinds].apply(interfaces_[done_ / kinds % interfaces_.size()]);
    }
    disrupting_ = false;
  }

  const Interfaces& interfaces_;
  std::vector<Disruption> disruptions_;
  std::atomic<bool> disrupting_ = false;
  std::size_t done_ = 0;
};

void exercise(Clock::duration duration, const Operands& locations) {
  const Interfaces interfaces(locations.begin(), locations.end());
  const auto onEach = [&interfaces](void (*action)(const Interface&)) {
    return [&interfaces, action] { std::ranges::for_each(interfaces, action); };
  };
  const Quirks quirks = quirksFromEnvironment();
  Disruptor disruptor(interfaces, quirks);
  const auto mayChangeFilters = [&] { return !quirks.slowFilter || disruptor.disrupting(); };
  std::atomic<std::size_t> busyRounds = 0;

  Crew crew(duration);
  // The pauses leave rtnl free most of the time: a watchdog that interrupts its holder keeps every
  // other CPU out of these paths. /proc/net/dev needs no rtnl, so it has threads of its own.
  crew.repeatOnEveryCpu(6ms, [&] {
    if (mayChangeFilters())
      std::ranges::for_each(interfaces, togglePromiscuousMode);
    std::ranges::for_each(interfaces, readDriverStatistics);
    ++busyRounds;
  });
  crew.repeatOnEveryCpu(8ms,
                        [&] { std::ranges::for_each(interfaces, &Interface::readProcStatistics); });
  crew.repeat(15ms, onEach(makeQuickQuery));
  crew.repeat(40ms, [&] {
    if (mayChangeFilters())
      std::ranges::for_each(interfaces, changeAddressFilter);
  });
  crew.repeat(15ms, onEach(sendAssortedFrame));
  crew.repeat(100ms, onEach(exerciseHardwareClock));
  for (const Interface& interface : interfaces)
    for (const char* directory : {".", "device/."})
      crew.repeat(150ms,
                  AttributeSweep(attributesBelow(interface.sysfsDirectory() / directory), 4));

  raiseThreadPriority();
  disruptor.runUntil(crew.deadline());
  crew.finish();
  tellScript(std::to_string(busyRounds) + " rounds of control calls, " +
             std::to_string(disruptor.disruptionCount()) + " reconfigurations");
}

} // namespace
} // namespace lockgap::guest

int main(int argc, char** argv) {
  return lockgap::guest::runExerciser(argc, argv, "[NAMESPACE/]INTERFACE",
                                      lockgap::guest::exercise);
}
