#pragma once

#include "analyzer/engines/explore/process/layout.h"
#include "analyzer/engines/explore/x86/site.h"

/// What is done at each access of the program: its old bytes are kept, to roll back to, and it is
/// checked for being shared.
///
/// Only accesses to *shared* memory are events of the search. Memory is found to be shared when two
/// threads use it, one writing, with no pthread call to order them. The search then starts again.
/// Once a whole search finds no more, all other memory is free of races in every interleaving.
namespace lockgap::explore {

/// Site::origin.
enum Origin : std::uint8_t {
  IsCode = 1U << 0U,
  /// In glibc, its loader, or the preloaded library.
  IsRuntime = 1U << 1U,
  /// Its accesses can show that memory is shared.
  IsExplored = 1U << 2U,
  /// In the runtime or the C++ library: an opaque function's accesses in it are not explored.
  IsOpaqueInside = 1U << 3U,
};

/// For each thread, how many of its releases this one has seen.
using SyncClock = std::array<std::uint32_t, maxThreads>;

/// The state that the check of an access works on. It is plain, as that must not use vector
/// registers.
struct Tracking {
  struct Change {
    std::uint64_t* word;
    std::uint64_t old;
  };
  /// For 8 bytes: the thread and the time of the last write, and of the last read.
  struct Cell {
    std::uint32_t written;
    std::uint32_t read;
  };
  static constexpr std::uint32_t sharedBit = 1U << 31U;
  static constexpr size_t maxChanges = size_t{1} << 24U;
  static constexpr size_t maxSuspects = size_t{1} << 20U;

  Change* changes = nullptr;
  size_t changeCount = 0;
  Cell* cells = nullptr;
  /// Addresses that this execution has shown to be shared.
  Address* suspects = nullptr;
  size_t suspectCount = 0;
  const Site* sites = nullptr;
  std::array<std::array<Address, 2>, 3> runtimeModules{};

  // Of the thread that is running.
  ThreadId thread = 0;
  const SyncClock* clock = nullptr;
  /// The stack pointer on entering an opaque function, or 0.
  Address opaqueFrame = 0;
  /// All others have been joined, or were never made.
  bool isAlone = true;
  bool mayHaveBufferedStores = false;

  /// Before a change to any memory that must roll back: the program's, or the explorer's own.
  void keep(const void* start, size_t size);
  void rollBackTo(size_t count);
  /// Of the changes from `first` on, keeps only those to words that have none since `firstKept`.
  void dropRepeatedChanges(size_t firstKept, size_t first);

  [[nodiscard]] bool hides(const Site& site) const {
    return isAlone || (opaqueFrame != 0 && (site.origin & IsOpaqueInside) != 0);
  }
  [[nodiscard]] bool isShared(Address address, unsigned size) const;
  /// A thread that is alone races with nobody, but what it reads can show the order of earlier
  /// stores. This is a shared word of the access that it has not read so far, or 0.
  [[nodiscard]] Address unobservedWord(const Site& site, Address address) const;
  void noteObserved(Address word);
  void suspect(Address word);
  /// For an access that is no event.
  void notePrivate(const Site& site, Address address);
};

extern Tracking tracking;

} // namespace lockgap::explore
