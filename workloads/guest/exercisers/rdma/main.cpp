// Moves data between RDMA ports with every kind of operation, while other threads query, arm and
// resize the same queues and make and destroy others. At the end it prints the bytes that it moved,
// then what it did.

#include "common/attribute_files.h"
#include "common/crew.h"
#include "common/program.h"
#include "common/random.h"
#include "rdma/endpoint.h"
#include "rdma/object_churn.h"
#include "rdma/port.h"

#include <atomic>

namespace lockgap::guest {
namespace {

using namespace std::chrono_literals;

class Connection {
public:
  Connection(const Port& first, const Port& second) : first_(first), second_(second) {
    first_.connectTo(second_);
    second_.connectTo(first_);
  }

  [[nodiscard]] std::size_t transfer() const {
    return oneIn(2) ? first_.transferTo(second_) : second_.transferTo(first_);
  }

  void interfere() const {
    first_.interfere();
    second_.interfere();
  }

private:
  Endpoint first_;
  Endpoint second_;
};

void exercise(Clock::duration duration, const Operands& locations) {
  const std::vector<Port> ports(locations.begin(), locations.end());
  const Port& first = ports.front();
  const Port& last = ports.back();
  const Connection lasting(first, last);
  std::atomic<std::size_t> bytes = 0;
  std::atomic<std::size_t> connections = 1;

  Crew crew(duration);
  crew.repeat(2ms, [&] { bytes += lasting.transfer(); });
  crew.repeatOnEveryCpu(6ms, [&] { lasting.interfere(); });
  crew.repeat(100ms, [&] {
    // A port talking to itself takes the driver's loopback path.
    bytes += Connection(first, oneIn(2) ? first : last).transfer();
    ++connections;
  });
  crew.repeatOnEveryCpu(150ms, [&] { churnObjects(first, last); });
  for (const Port& port : ports) {
    crew.repeat(50ms, [&port] { port.query(); });
    for (const char* counters : {"ports/1/counters", "ports/1/hw_counters"})
      crew.repeat(100ms, AttributeSweep(attributesBelow(port.sysfsDirectory() / counters), 4));
  }
  crew.finish();
  tellScript(std::to_string(bytes) + ' ' + std::to_string(connections) + " connections");
}

} // namespace
} // namespace lockgap::guest

int main(int argc, char** argv) {
  return lockgap::guest::runExerciser(argc, argv, "DEVICE/GID-INDEX", lockgap::guest::exercise);
}
