#pragma once

#include "analyzer/engines/explore/process/difference.h"
#include "analyzer/engines/explore/x86/data_flow.h"

namespace lockgap::explore {

/// The places of a thread whose values depend on how many rounds a loop has gone: some registers,
/// and a few pieces of memory of 4 bytes each.
class Taint {
public:
  /// What differs between two states. Nothing if that is too much.
  static std::optional<Taint> between(const Cpu& then, const Cpu& now,
                                      const Difference& difference);
  /// Forgets the strides that do not add up to what changed in that many rounds.
  void checkStrides(const Taint& changed, int rounds);

  [[nodiscard]] bool isEmpty() const { return count_ == 0; }
  [[nodiscard]] bool includes(const Taint& other) const;
  /// A place that it has keeps its stride. False if there is no room.
  bool add(const Taint& other, bool withStrides = true);
  void remove(const Taint& other);
  /// Those places that have the same stride in both.
  [[nodiscard]] Taint alikeIn(const Taint& other) const;
  /// How many strides from 0 the first count is, if there is one.
  [[nodiscard]] std::int64_t stridesFromZero(const Cpu& now) const;

  /// What an instruction does with these values.
  struct Use {
    enum class Kind : std::uint8_t {
      None,
      /// It compares one with a value that it would reach in `rounds` more. That is negative if it
      /// is past that value.
      Compares,
      /// In some other way they decide where it goes on, or they are passed to the kernel.
      Steers,
      /// They go where they cannot be followed.
      Escapes,
    };
    Kind kind = Kind::None;
    std::int64_t rounds = 0;
  };
  /// Moves them as the instruction will.
  Use follow(const DataFlow& flow, const Cpu& before, ThreadId thread);

private:
  static constexpr Address unitSize = 4;

  struct Entry {
    /// An address, or the number of a register's bit in a RegisterSet.
    Address place = 0;
    /// What each round adds to its low 32 bits, or 0 if it is not as simple as that.
    std::int32_t stride = 0;
  };

  [[nodiscard]] std::span<const Entry> entries() const { return std::span(entries_).first(count_); }
  [[nodiscard]] const Entry* find(Address place) const;
  bool add(Entry entry);
  template <typename Predicate> void removeIf(Predicate matches);
  /// A count has its lowest byte first, so it is gone once that is overwritten.
  void overwrite(Address start, Address size);
  [[nodiscard]] std::vector<const Entry*> sourcesOf(const DataFlow& flow, const Cpu& before) const;
  static std::optional<Use> comparison(const DataFlow& flow, const Cpu& before,
                                       const Entry& source);

  size_t count_ = 0;
  std::array<Entry, 32> entries_{};
};

} // namespace lockgap::explore
