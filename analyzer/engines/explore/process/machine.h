#pragma once

#include "analyzer/base/support/descriptor.h"
#include "analyzer/engines/explore/process/clock.h"
#include "analyzer/engines/explore/process/counted_loops.h"
#include "analyzer/engines/explore/process/startup.h"
#include "analyzer/engines/explore/x86/translator.h"

#include <chrono>

namespace lockgap::explore {

inline constexpr const char* preloadName = "lockgap-explore.so";

struct MachineOptions {
  std::filesystem::path program;
  /// With the program's name first.
  std::vector<std::string> arguments;
  /// Parts of the file names of the libraries to explore. All, if there are none.
  std::vector<std::string> libraries;
  Model model = Model::Tso;
  /// In each thread.
  unsigned spuriousWakeUps = 0;
  std::chrono::steady_clock::time_point deadline = std::chrono::steady_clock::time_point::max();
};

/// The program did something that cannot be explored.
struct Unsupported {
  std::string what;
  Address code = 0;
  std::string nextStep;
};

/// A thread at one of its instructions, in this execution.
struct Moment {
  /// `target` is the instruction.
  Cpu cpu;
  /// Memory was then as it is without the changes from this one on.
  size_t changes = 0;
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

  /// Before that step, or where the thread is now, or the one that is running.
  [[nodiscard]] Moment momentAt(size_t step) const;
  [[nodiscard]] Moment momentOf(ThreadId id) const;
  [[nodiscard]] Moment momentNow() const;

  /// Whether this execution has found more memory to be shared, or a loop's count to matter. If so
  /// its verdict is void, and the search starts again.
  [[nodiscard]] bool wasMisled() const;
  /// Goes by that from now on. Call these only between two searches.
  void relearn();
  void share(Address word);
  void exploreEachRoundOf(Address loop) { loops_.makeExact(loop); }
  void setStoringRounds(unsigned rounds) { storingRounds_ = rounds; }
  /// At first, a thread that takes long to come to its next step is set aside, so that the others
  /// can show which memory it is waiting on. This is how often that was done.
  [[nodiscard]] unsigned slowThreads() const { return isPatient_ ? 0 : setAside_; }
  void bePatient() { isPatient_ = true; }
  /// Without it, threads go round every loop for as long as they are asked to.
  void watchLoops(bool watches) { watchesLoops_ = watches; }
  [[nodiscard]] const std::set<Address>& sharedWords() const { return sharedWords_; }
  [[nodiscard]] const CountedLoops& countedLoops() const { return loops_; }
  [[nodiscard]] unsigned spuriousWakeUps() const { return options_.spuriousWakeUps; }
  [[nodiscard]] unsigned storingRounds() const { return storingRounds_; }

  /// To be called in a forked process.
  void becomeHelper() { kernel_.files().freeze(); }
  /// It grows with all that outlasts an execution, and that a helper could not keep to itself.
  [[nodiscard]] size_t lessons() const {
    return lineages_.size() + words_.size() + spinlocks_.size() + loops_.lessons() + setAside_;
  }

  /// A thread's parent, and which of its children it is. That is what gives it its id.
  using Lineage = std::pair<ThreadId, unsigned>;
  [[nodiscard]] const std::vector<Lineage>& lineages() const { return lineages_; }
  ThreadId idOf(Lineage lineage);

private:
  /// Whether the thread goes on after what made its code return.
  using GoesOn = bool;

  /// In jumps back.
  static constexpr std::uint64_t fullTank = 16384;

  [[nodiscard]] std::uint8_t originOf(Address code) const;
  void beginStep(ThreadId id, const Data& read);
  std::optional<ThreadId> finishStep(ThreadId id);
  void run(ThreadId id);
  GoesOn handle(Exit exit, ThreadId id);
  GoesOn atAccess(Thread& thread);
  GoesOn atOpaqueFunction(Thread& thread);
  GoesOn atFault(Thread& thread);
  GoesOn atFence(Thread& thread, Address code);
  GoesOn stop(Thread& thread, Thread::State state, Address code, const std::string& reason = "");
  [[nodiscard]] const Site& site() const { return translator_.sites()[lockgap_gate.cpu.site]; }

  // In machine_loops.cpp.
  void refuel();
  void checkForLoop(ThreadId id);
  GoesOn atPoll(ThreadId id);
  GoesOn atFuelEnd(ThreadId id);

  // In machine_calls.cpp.
  static GoesOn answer(std::int64_t result);
  GoesOn atSystemCall(ThreadId id);
  GoesOn atRequest(const SystemCall& call, ThreadId id);
  GoesOn atMembarrier(const SystemCall& call, Thread& thread);
  GoesOn atThreadExit(ThreadId id);
  GoesOn atFutex(const SystemCall& call);
  GoesOn atSignal(const SystemCall& call, Thread& thread);
  void beginExploring();
  void clone(const SystemCall& call, ThreadId id);

  // In machine_sync.cpp.
  static Operation syncOn(Sync sync, Address word, std::uint64_t argument, Address code);
  GoesOn atSync(ThreadId id, Thread::Purpose purpose, const Operation& operation);
  GoesOn atUnlockByStore(ThreadId id, Address word, Address code);
  GoesOn atSpuriousWakeUp(ThreadId id, Address code);
  GoesOn atClock(ThreadId id, ClockStep step, Address code);
  void completeSync(ThreadId id, std::uint64_t word);
  void acquire(Thread& thread, Address word);
  void release(ThreadId id, Address word);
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
  Address exitEntry_ = 0;
  std::set<Address> streamFunctions_;
  std::set<Address> standardStreams_;

  std::vector<Thread> threads_{maxThreads};
  std::vector<Step> history_;
  /// These roll back with the program's memory.
  std::uint64_t unjoined_ = 1;
  /// The kinds of membarrier() that the program has registered for.
  std::uint64_t membarriers_ = 0;
  std::unordered_map<Address, SyncClock> released_;

  /// These outlast executions.
  std::vector<Lineage> lineages_{{0, 0}};
  std::unordered_map<Address, Address> words_;
  std::set<Address> sharedWords_;
  std::set<Address> spinlocks_;
  std::vector<std::string> reasons_{""};
  CountedLoops loops_{history_, translator_};
  unsigned storingRounds_ = 1;
  bool watchesLoops_ = true;
  bool isPatient_ = false;
  unsigned setAside_ = 0;

  /// Of the step under way.
  std::optional<ThreadId> started_;
  unsigned refuellings_ = 0;
  struct Probe {
    unsigned left = 0;
    Cpu cpu;
    size_t firstChange = 0;
    unsigned clockReads = 0;
  } probe_;
  /// An access to shared memory works on these bytes instead.
  alignas(widestAccess) Data standIn_;
  alignas(widestAccess) Data repeated_;
};

} // namespace lockgap::explore
