#pragma once

#include "analyzer/base/support/descriptor.h"
#include "analyzer/engines/explore/process/kernel.h"
#include "analyzer/engines/explore/process/startup.h"
#include "analyzer/engines/explore/x86/translator.h"

#include <chrono>

namespace lockgap::explore {

struct MachineOptions {
  std::filesystem::path program;
  /// With the program's name first.
  std::vector<std::string> arguments;
  /// Parts of the file names of the libraries to explore. All, if there are none.
  std::vector<std::string> libraries;
  Model model = Model::Tso;
  std::chrono::steady_clock::time_point deadline = std::chrono::steady_clock::time_point::max();
};

/// The program did something that cannot be explored.
struct Unsupported {
  std::string what;
  Address code = 0;
  std::string nextStep;
};

/// A binary as a Program. Its threads are coroutines over translated code, and stop at each access
/// to shared memory and at each pthread call.
class Machine final : public Program {
public:
  explicit Machine(MachineOptions options);

  /// Runs the program up to its first thread, once and for all.
  void start();

  [[nodiscard]] ThreadId threadCount() const override { return lineages_.size(); }
  [[nodiscard]] const Operation& next(ThreadId thread) const override {
    return threads_[thread].operation;
  }
  std::optional<ThreadId> perform(ThreadId id, Data& data) override;
  void timeOut(ThreadId id) override;
  [[nodiscard]] bool isOver() const override;
  [[nodiscard]] Data read(Address address, unsigned size) const override;
  void write(Address address, unsigned size, const Data& data) override;
  [[nodiscard]] Mark mark() const override { return {history_.size(), tracking.changeCount}; }
  void rollBack(Mark mark) override;

  [[nodiscard]] std::span<const Thread> threads() const {
    return std::span(threads_).first(threadCount());
  }
  [[nodiscard]] std::span<const Step> history() const { return history_; }
  [[nodiscard]] const std::string& reasonOf(const Thread& thread) const {
    return reasons_[thread.reason];
  }
  [[nodiscard]] const Startup& startup() const { return startup_; }
  [[nodiscard]] bool hasMadeThread() const { return isExploring_; }
  [[nodiscard]] const AddressSpace& space() const { return space_; }
  [[nodiscard]] const Files& files() const { return kernel_.files(); }
  /// The program's address that one of the explorer's own words stands for.
  [[nodiscard]] Address ownerOfWord(Address word) const;
  [[nodiscard]] static std::optional<ThreadId> threadJoinedBy(const Operation& operation);
  /// Whether an `xchg` or `cmpxchg` has taken it from 0, as BiRD tells a spinlock.
  [[nodiscard]] bool isSpinlock(Address address) const { return spinlocks_.contains(address); }

  /// Whether this execution has found more memory to be shared. If so its verdict is void, and the
  /// search starts again.
  [[nodiscard]] static bool foundSharing() { return tracking.suspectCount != 0; }
  /// Treats that memory as shared from now on. Call it only between two searches.
  void acceptSharing();
  void share(Address word);
  [[nodiscard]] const std::set<Address>& sharedWords() const { return sharedWords_; }

  /// A thread's parent, and which of its children it is. That is what gives it its id.
  using Lineage = std::pair<ThreadId, unsigned>;
  [[nodiscard]] const std::vector<Lineage>& lineages() const { return lineages_; }
  ThreadId idOf(Lineage lineage);

private:
  /// Whether the thread goes on after what made its code return.
  using GoesOn = bool;

  [[nodiscard]] std::uint8_t originOf(Address code) const;
  Step& beginStep(ThreadId id);
  std::optional<ThreadId> finishStep(ThreadId id);
  void run(ThreadId id);
  GoesOn handle(Exit exit, ThreadId id);
  GoesOn atAccess(Thread& thread);
  GoesOn atFuelEnd(Thread& thread);
  GoesOn atFault(Thread& thread);
  GoesOn atFence(Thread& thread, Address code);
  GoesOn stop(Thread& thread, Thread::State state, Address code, const std::string& reason = "");
  [[nodiscard]] const Site& site() const { return translator_.sites()[lockgap_gate.cpu.site]; }

  // In machine_calls.cpp.
  GoesOn atSystemCall(ThreadId id);
  GoesOn atRequest(const SystemCall& call, ThreadId id);
  GoesOn atSync(ThreadId id, Thread::Purpose purpose, const Operation& operation);
  GoesOn atFutex(const SystemCall& call);
  GoesOn atSignal(const SystemCall& call, Thread& thread);
  void beginExploring();
  void clone(const SystemCall& call, ThreadId id);
  void completeSync(ThreadId id, std::uint64_t word);
  Address wordsFor(Address address);

  MachineOptions options_;
  AddressSpace space_;
  Reservation changes_;
  Reservation cells_;
  Reservation suspects_;
  Descriptor preload_;
  Kernel kernel_;
  Translator translator_;
  Startup startup_;
  bool isExploring_ = false;
  Address futexEntry_ = 0;

  std::vector<Thread> threads_{maxThreads};
  std::vector<Step> history_;
  /// These roll back with the program's memory.
  std::uint64_t unjoined_ = 1;
  std::unordered_map<Address, SyncClock> released_;

  /// These outlast executions.
  std::vector<Lineage> lineages_{{0, 0}};
  std::unordered_map<Address, Address> words_;
  std::set<Address> sharedWords_;
  std::set<Address> spinlocks_;
  std::vector<std::string> reasons_{""};

  /// Of the step under way.
  std::optional<ThreadId> started_;
  unsigned refuellings_ = 0;
  struct Probe {
    unsigned left = 0;
    Cpu cpu;
    size_t firstChange = 0;
  } probe_;
  /// An access to shared memory works on these bytes instead.
  alignas(widestAccess) Data standIn_;
};

} // namespace lockgap::explore
