#pragma once

#include "analyzer/engines/fuzz/action.h"
#include "analyzer/engines/trace/boot.h"

#include <chrono>
#include <map>
#include <memory>
#include <optional>

namespace lockgap::fuzz {

using Seconds = std::chrono::duration<double>;
/// The ids of two access sites, the lower first.
using SitePair = std::pair<std::uint32_t, std::uint32_t>;

/// Something in the guest that actions can use.
struct Offer {
  enum class Kind : std::uint8_t { Node, Step, Script, Attribute };

  Kind kind = Kind::Node;
  std::string path;
  /// A node's class, the name of a step or a script, or some of the letters r, w and u: see
  /// protocol::Errand::List.
  std::string detail;
};

struct Trial {
  Program program;
  /// The tasks that run at once start again until this has passed.
  std::chrono::milliseconds repeatsFor{0};
  /// Of the runtime's longest stall. Stalls take most of the time, so most trials have none.
  unsigned stallPercent = 0;
  /// Whether to note comparisons and fault points too.
  bool surveys = false;
  /// From now on, the runtime is to stall these until they are witnessed.
  std::vector<SitePair> planned;
};

struct Comparison {
  unsigned size = 0;
  std::uint64_t a = 0;
  std::uint64_t b = 0;
};

struct FaultChance {
  std::uint32_t point = 0;
  /// A hash of the stack.
  std::uint64_t context = 0;
  /// The calls at that point that came before.
  std::uint64_t after = 0;
};

struct AccessSeen {
  std::uint32_t site = 0;
  /// The sites of the outermost function and of the innermost lock, if there was one.
  std::uint32_t entry = 0;
  std::uint32_t lock = 0;
};

struct ActionResult {
  Seconds time{0};
  int error = 0;
  /// It had not returned when the guest failed.
  bool wasRunning = false;
  std::string shown;
};

struct Outcome {
  /// With any but the first, the guest is of no more use.
  enum class Fate : std::uint8_t { Well, LostDevice, Blocked, Dead, EmulatorFault };

  Fate fate = Fate::Well;
  /// The device that was lost, or the function that is blocked.
  std::string trouble;
  /// What the kernel complained of meanwhile.
  std::vector<Crash> crashes;
  Seconds time{0};
  /// Some device came, went or changed.
  bool hadEvents = false;
  /// One for each action.
  std::vector<ActionResult> results;

  std::vector<std::uint32_t> edges;
  std::vector<AccessSeen> accesses;
  /// Two threads touched the same bytes there, both within this program.
  std::vector<SitePair> pairs;
  /// Those that were race candidates, each with whether a side held a lock.
  std::map<SitePair, bool> candidates;
  std::vector<std::uint32_t> faultsMade;
  std::vector<Comparison> comparisons;
  std::vector<FaultChance> faultChances;
};

/// A virtual machine with the driver loaded and the agent waiting.
class Guest {
public:
  Guest() = default;
  Guest(const Guest&) = delete;
  Guest& operator=(const Guest&) = delete;
  virtual ~Guest() = default;

  /// False if it never came as far as the agent, or has failed since.
  [[nodiscard]] virtual bool isWell() const = 0;
  virtual std::vector<Offer> offers() = 0;
  virtual Outcome run(const Trial& trial) = 0;
  /// A copy of what it has recorded so far, which the next call overwrites.
  virtual std::filesystem::path logSoFar() = 0;
  /// Unloading takes a moment longer, and only a guest that is well does it.
  virtual Boot end(bool unloads) = 0;
};

enum class Purpose : std::uint8_t {
  /// Its log and its console are kept.
  Search,
  Reproduce,
  /// With a driver that has the fault points and no other instrumentation.
  Plain,
};

using StartGuest = std::function<std::unique_ptr<Guest>(Purpose)>;

} // namespace lockgap::fuzz
