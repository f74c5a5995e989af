#pragma once

#include "analyzer/base/finding/advice.h"
#include "analyzer/engines/scan/deeds.h"

namespace lockgap::scan {

/// Works out whether an access could take a lock without a deadlock, and how.
class LockSafety {
public:
  explicit LockSafety(const Contexts& contexts);

  [[nodiscard]] LockPlan plan(const Access& access, const std::string& lock, bool forLong) const;

private:
  /// A context, and also what a lock's variant keeps out.
  enum class Level : std::uint8_t { Task, Softirq, Hardirq };
  enum class Kind : std::uint8_t { Other, Bit, Spinlock, Rwlock, Mutex, Rwsem };

  /// How all of the code treats one lock.
  struct Use {
    Kind kind = Kind::Other;
    bool isRaw = false;
    /// Of what its takers keep out, by their variant or by their context.
    Level strongest = Level::Task;
    Level weakest = Level::Hardirq;
    std::set<Text> modules;
    /// The locks that are taken while it is held.
    std::set<Text> inner;
    /// The kinds of callback that are waited for while it is held, each with a call that does so.
    std::map<Activities, Frame> awaited;
    /// The function pointers that are called while it is held.
    std::set<Text> pointerCalls;
    /// The functions outside the scan that are called under it.
    std::set<Text> kernelCalls;

    [[nodiscard]] bool spins() const { return kind == Kind::Spinlock || kind == Kind::Rwlock; }
    [[nodiscard]] bool sleeps() const { return kind == Kind::Mutex || kind == Kind::Rwsem; }
  };

  /// Where the lock would be taken, over all the contexts of that function.
  struct Place {
    std::vector<FunctionId> path;
    size_t frame = 0;
    std::set<Text> held;
    std::set<Index> entries;
    Level level = Level::Task;
  };

  static Level levelOf(std::string_view context);
  void noteTaking(const Node& node, const Section& section);
  void noteCall(const Node& node, const Section& section);
  [[nodiscard]] FunctionId find(const Frame& frame) const;
  [[nodiscard]] Text findLock(const std::string& name, FunctionId user) const;
  [[nodiscard]] bool takesItself(FunctionId function, Text lock) const;
  [[nodiscard]] std::optional<Place> placeFor(const Access& access, Text lock) const;
  [[nodiscard]] bool allowsSleeping(Text heldLock) const;
  [[nodiscard]] bool maySleep(const Place& place) const;
  [[nodiscard]] std::string whyOutOfOrder(const Place& place, Text lock) const;
  [[nodiscard]] std::string whyAwaited(const Place& place, Text lock) const;
  [[nodiscard]] Deeds dependentsOf(const Access& access, FunctionId id, Text lock) const;
  [[nodiscard]] std::string whySectionFails(const Access& access, const Place& place, Text lock,
                                            bool forLong) const;
  [[nodiscard]] std::string lockFunctionFor(const Access& access, const Place& place,
                                            const Use& use) const;

  const Contexts& contexts_;
  const Program& program_;
  std::map<Text, Use> uses_;
  std::multimap<std::string, Text> locksByName_;
  std::unordered_multimap<std::string_view, FunctionId> functionsByName_;
  std::vector<std::vector<NodeId>> nodesOf_;
  DeedFinder deeds_;
};

/// Gives advice, and a cause, to each finding that has no cause yet.
void advise(std::vector<Finding>& findings, const Contexts& contexts);

} // namespace lockgap::scan
