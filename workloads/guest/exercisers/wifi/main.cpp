// Scans, queries and tunes wireless interfaces, whatever role the script has given them, and works
// their drivers' debugfs files. The first two carry the traffic. At the end it prints what it did.

#include "common/attribute_files.h"
#include "common/crew.h"
#include "common/program.h"
#include "common/random.h"
#include "network/frames.h"
#include "network/interface.h"
#include "network/queries.h"
#include "network/receive_filter.h"
#include "wifi/radio.h"

#include <algorithm>
#include <atomic>
#include <charconv>

namespace lockgap::guest {
namespace {

using namespace std::chrono_literals;

/// Raises a file's value by one for a moment, if it holds a single number.
void nudgeNumber(const std::filesystem::path& file) {
  const std::string text = readAttribute(file);
  const std::string_view view = text;
  long long value = 0;
  const auto [end, error] = std::from_chars(view.begin(), view.end(), value);
  if (error == std::errc() && std::string_view(end, view.end()) == "\n" &&
      writeAttribute(file, std::to_string(value + 1)))
    writeAttribute(file, text);
}

void exerciseDebugFiles(Crew& crew) {
  // Listed anew each time: some come and go with an interface's role.
  crew.repeat(100ms, [] {
    const auto files = attributesBelow("/sys/kernel/debug/ieee80211");
    for (int count = 0; count < 3 && !files.empty(); ++count)
      nudgeNumber(randomChoice(files));
  });
}

void exerciseRadio(Crew& crew, const Interface& interface, bool carriesTraffic,
                   std::atomic<std::size_t>& scans) {
  const Radio radio(interface);
  crew.repeat(60ms, [radio, carriesTraffic, &scans] {
    // No traffic moves while a radio is away from its channel.
    if (carriesTraffic && !oneIn(12))
      return;
    if (oneIn(5))
      radio.visitChannel();
    else if (radio.scan())
      ++scans;
  });
  crew.repeat(80ms, [radio, &interface] {
    radio.changeSetting();
    makeQuickQuery(interface);
    changeAddressFilter(interface);
    sendAssortedFrame(interface);
  });
  crew.repeat(200ms, AttributeSweep(attributesBelow(interface.sysfsDirectory() / "phy80211/."), 2));
}

void exercise(Clock::duration duration, const Operands& locations) {
  const std::vector<Interface> interfaces(locations.begin(), locations.end());
  const std::vector<Radio> radios(interfaces.begin(), interfaces.end());
  std::atomic<std::size_t> scans = 0;

  Crew crew(duration);
  for (std::size_t position = 0; position < interfaces.size(); ++position)
    exerciseRadio(crew, interfaces[position], position < 2, scans);
  crew.repeatOnEveryCpu(12ms, [radios, &interfaces] {
    std::ranges::for_each(radios, &Radio::query);
    std::ranges::for_each(interfaces, readDriverStatistics);
  });
  exerciseDebugFiles(crew);
  crew.finish();
  tellScript(std::to_string(scans) + " scans");
}

} // namespace
} // namespace lockgap::guest

int main(int argc, char** argv) {
  return lockgap::guest::runExerciser(argc, argv, "[NAMESPACE/]INTERFACE",
                                      lockgap::guest::exercise);
}
