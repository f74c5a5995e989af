#include "agent/steps.h"

#include "agent/protocol.h"
#include "agent/traffic.h"
#include "classes/activities.h"
#include "classes/attributes.h"
#include "common/random.h"
#include "ethernet/disruptions.h"
#include "ethernet/hardware_clock.h"
#include "network/queries.h"
#include "network/receive_filter.h"
#include "sound/midi_session.h"
#include "sound/mixer.h"
#include "sound/pcm_session.h"

namespace lockgap::guest {
namespace fs = std::filesystem;
namespace {

void addInterfaceSteps(const fs::path& folder, Steps& steps) {
  std::vector<Disruption> all = disruptions(quirksFromEnvironment());
  all.insert(all.end(), {{"statistics", readDriverStatistics},
                         {"promiscuous", togglePromiscuousMode},
                         {"clock", exerciseHardwareClock}});
  if (hasPeer())
    all.push_back({"stream", streamToPeer});
  for (const auto& [name, apply] : all)
    steps[{name, folder}] = [apply](const fs::path& now) { apply(Interface(now.filename())); };
}

template <typename Use> Step withCard(Use use) {
  return [use](const fs::path& folder) {
    use(Card(folder.filename().string().substr(std::size("card") - 1)));
  };
}

void addCardSteps(const fs::path& folder, Steps& steps) {
  steps[{"pcm", folder}] = withCard([](const Card& card) {
    if (const std::vector<Substream> all = card.pcmSubstreams(); !all.empty())
      runPcmSession(card, randomChoice(all));
  });
  steps[{"midi", folder}] = withCard([](const Card& card) {
    if (const std::vector<Substream> all = card.midiSubstreams(); !all.empty())
      runMidiSession(card, randomChoice(all));
  });
  steps[{"mixer", folder}] = withCard([](const Card& card) {
    const std::vector<snd_ctl_elem_id> all = listControls(card);
    for (int count = 0; count < 8 && !all.empty(); ++count)
      exerciseControl(card, randomChoice(all));
  });
}

/// An earlier action of the program may have made a device, which goes again when the program ends.
void useNewcomers(const Devices& devices) {
  const auto newcomers = devices.newcomers();
  for (const Activity& activity : activitiesFor(newcomers)) {
    const Target target = randomChoice(newcomers.at(activity.kind));
    activity.session(target);
    if (oneIn(3))
      useAttributes(target.folder);
  }
}

} // namespace

Steps stepsFor(const Devices& devices) {
  Steps steps;
  const Inventory::Stock& stock = devices.atFirst();
  for (const Activity& activity : activitiesFor(stock.targets)) {
    for (const Target& target : stock.targets.at(activity.kind))
      steps[{activity.name, target.folder}] = [&devices, session = activity.session,
                                               node = target.node](const fs::path& folder) {
        session({folder, devices.find(node)});
      };
  }
  for (const auto& [kind, targets] : stock.targets) {
    for (const Target& target : targets) {
      if (kind == "net" || kind == "wifi")
        addInterfaceSteps(target.folder, steps);
      else if (kind == "sound" && target.folder.filename().native().starts_with("card"))
        addCardSteps(target.folder, steps);
    }
  }
  for (const auto* roots : {&stock.ownAttributes, &stock.otherAttributes}) {
    for (const fs::path& root : *roots)
      steps[{"attributes", root}] = useAttributes;
  }
  steps[{protocol::newcomersStep, protocol::newcomers}] = [&devices](const fs::path&) {
    useNewcomers(devices);
  };
  return steps;
}

} // namespace lockgap::guest
