#pragma once

#include "analyzer/engines/explore/search/sync.h"

#include <array>
#include <cstring>
#include <optional>

/// The search and the memory models. They know nothing of x86, and run anything that is a Program.
namespace lockgap::explore {

enum class Model : std::uint8_t { Sc, Tso, Pso };

using ThreadId = std::uint32_t;
using Address = std::uint64_t;
inline constexpr unsigned widestAccess = 16;

struct Data {
  std::array<std::uint8_t, widestAccess> bytes{};

  static Data of(std::uint64_t word) {
    Data data;
    std::memcpy(data.bytes.data(), &word, sizeof(word));
    return data;
  }
  [[nodiscard]] std::uint64_t word() const {
    std::uint64_t word = 0;
    std::memcpy(&word, bytes.data(), sizeof(word));
    return word;
  }
  bool operator==(const Data&) const = default;
};

/// The next thing that a thread does which another could notice.
struct Operation {
  enum class Kind : std::uint8_t {
    /// It has not started, or will never go on.
    None,
    Load,
    Store,
    /// A load and then a store, with no lock.
    Modify,
    // These wait until the thread's stores have reached memory.
    Atomic,
    Sync,
    Fence,
    /// A fence that every other thread passes too, while this lasts.
    Membarrier,
    /// It reads 0 or 1, and the search tries both.
    Choice,
  };
  /// When an atomic operation counts as a write, by the value that it finds and the argument.
  enum class Writes : std::uint8_t { Always, IfEqual, IfUnequal };

  Kind kind = Kind::None;
  Sync sync = Sync::Lock;
  Writes writes = Writes::Always;
  /// Of a store: it frees a lock that Sync operations take.
  bool unlocks = false;
  /// It stops waiting once no thread can go on.
  bool hasTimeout = false;
  std::uint8_t size = 0;
  /// Of a store: how many store fences its thread has passed. It follows all stores with fewer.
  std::uint16_t storeFences = 0;
  Address address = 0;
  std::uint64_t argument = 0;
  /// Where it is in the program.
  Address code = 0;

  /// Of an Atomic or a Sync operation that finds this value.
  [[nodiscard]] bool wouldWrite(std::uint64_t word) const {
    if (kind == Kind::Sync)
      return countsAsWrite(sync, word, argument);
    return writes == Writes::Always || (word == argument) == (writes == Writes::IfEqual);
  }
  [[nodiscard]] bool mayBlock() const { return kind == Kind::Sync && explore::mayBlock(sync); }
};

/// Of two things with an `address` and a `size`.
template <typename A, typename B> bool overlap(const A& a, const B& b) {
  return a.address < b.address + b.size && b.address < a.address + a.size;
}
template <typename A, typename B> bool coincide(const A& a, const B& b) {
  return a.address == b.address && a.size == b.size;
}

class Program {
public:
  struct Mark {
    size_t steps = 0;
    size_t changes = 0;
  };

  Program() = default;
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;
  virtual ~Program() = default;

  /// A thread has the same id in every execution, and all so far are below this.
  [[nodiscard]] virtual ThreadId threadCount() const = 0;
  [[nodiscard]] virtual const Operation& next(ThreadId thread) const = 0;
  /// Does the thread's operation on `data`, which has what it reads and gets what it writes, and
  /// runs on to its next. Returns the thread that this started, if any.
  virtual std::optional<ThreadId> perform(ThreadId thread, Data& data) = 0;
  virtual void timeOut(ThreadId thread) = 0;
  /// Whether it has ended or failed, so that threads which still wait no longer matter.
  [[nodiscard]] virtual bool isOver() const = 0;

  [[nodiscard]] virtual Data read(Address address, unsigned size) const = 0;
  virtual void write(Address address, unsigned size, const Data& data) = 0;

  [[nodiscard]] virtual Mark mark() const = 0;
  virtual void rollBack(Mark mark) = 0;
};

} // namespace lockgap::explore
