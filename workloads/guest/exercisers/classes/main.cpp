// Works all the devices that a module has made, each as its class is worked, from several threads.
// At the end it prints the bytes that each class moved, and fails if a data path moved none.

#include "classes/activities.h"
#include "classes/attributes.h"
#include "classes/inventory.h"
#include "common/impatience.h"
#include "common/program.h"

#include <atomic>
#include <csignal>

namespace lockgap::guest {
namespace {

using namespace std::chrono_literals;

void exercise(Clock::duration duration, const Operands& operands) {
  Inventory inventory(operands[0]);
  const std::vector<Activity> activities = activitiesFor(inventory.stock().targets);
  std::map<std::string, std::atomic<std::size_t>> moved;
  // Sessions ask for SIGIO only so that drivers send it, and some make terminals hang up.
  for (const int signal : {SIGIO, SIGHUP})
    static_cast<void>(std::signal(signal, SIG_IGN));

  constexpr auto patience = 400ms;
  Crew crew(duration);
  crew.repeat(300ms, [&] { inventory.refresh(); });
  for (const Activity& activity : activities) {
    for (int thread = 0; thread < activity.threads; ++thread)
      crew.repeat(activity.rest, [&, &count = moved[activity.kind]] {
        const Impatience impatience(patience);
        if (const std::optional<Target> target = inventory.pick(activity.kind))
          count += activity.session(*target);
      });
  }
  for (int thread = 0; thread < 3; ++thread)
    crew.repeat(20ms, [&] {
      const Impatience impatience(patience);
      useAttributes(inventory.pickAttributes());
    });
  crew.finish();

  for (const auto& [kind, count] : moved) {
    if (count > 0)
      tellScript(kind + ": moved " + std::to_string(count) + " bytes");
  }
  for (const Activity& activity : activities) {
    if (activity.mustMove && moved[activity.kind] == 0)
      throw std::runtime_error("no data moved through the devices of the class " + activity.kind);
  }
}

} // namespace
} // namespace lockgap::guest

int main(int argc, char** argv) {
  return lockgap::guest::runExerciser(argc, argv, "MODULE", lockgap::guest::exercise);
}
