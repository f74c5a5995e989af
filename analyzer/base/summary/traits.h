#pragma once

#include <bitset>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace lockgap {

/// What the pass can tell the analyzer about a site. docs/formats.md has the stored words.
enum class Trait : std::uint8_t {
  // What is done with a value that is read.
  Decides,
  EndsLoop,
  NullChecked,
  Dereferenced,
  Indexes,
  Printed,
  Copied,
  Used,
  /// The pointer is passed to kfree() or the like.
  Freed,
  /// One of two reads, of which the first is checked and the second is trusted.
  Refetched,
  /// Its function writes something made of it back to the same place. That write has this too.
  Rewritten,
  /// Its function tests it, and then writes the same place. That write has this too.
  TestedAndSet,
  /// It is written to a device.
  ToDevice,
  /// It is the length of a copy, an allocation or a part of a packet.
  Sizes,
  /// Whether a device is written to depends on it.
  GuardsDevice,
  /// Whether shared memory is written depends on it.
  GuardsWrite,

  // What is written.
  Counts,
  Updates,
  SetsBits,
  StoresNull,
  /// By memset(), memcpy() or the like.
  Bulk,
  /// By kfree() or the like, which ends the whole object.
  Frees,

  // What the field is.
  /// A pointer of a list or a tree.
  Link,
  BitField,
  /// No scalar: a range that is read, or a struct that names stop at, as for a queue's length.
  Aggregate,

  // Why a race may be intended or safe.
  /// READ_ONCE(), an atomic or a bit operation.
  Marked,
  /// The condition of a wait_event().
  Awaited,
  Statistics,
  PerCpu,
  /// It marks a ring's entry as ready, or asks whether it is.
  PassesRingEntry,

  /// The site also stands for later accesses by its function.
  Repeated,
  /// An element of an array, at an index that is not constant.
  AnyElement,
  /// The name is only that of a type.
  Vague,
  /// The name is that of the list which the node is on.
  Nearby,
  /// For a callback: the knowledge has a rule for it.
  Known,
  /// For a lock: the knowledge has only its name, and no way to its address.
  AnyInstance,
  /// For a lock that a rule promises: no run can see whether it is held.
  Unchecked,
  /// Its address comes from an index or a pointer that the driver moves along, as in a ring.
  AtCursor,
};

class Traits {
public:
  static constexpr size_t count = static_cast<size_t>(Trait::AtCursor) + 1;

  Traits(std::initializer_list<Trait> traits = {});

  [[nodiscard]] bool has(Trait trait) const { return bits_[static_cast<size_t>(trait)]; }
  [[nodiscard]] bool empty() const { return *this == Traits(); }
  /// Whether it is the read or the write of a pair in which the write depends on the read.
  [[nodiscard]] bool isReadThenWrite() const {
    return has(Trait::Rewritten) || has(Trait::TestedAndSet);
  }
  void add(Trait trait) { bits_.set(static_cast<size_t>(trait)); }
  /// Adds what the other does with its value. Which element it is stays as it was.
  void merge(const Traits& other);
  /// Whether both write one and the same constant.
  [[nodiscard]] bool storeSameConstant(const Traits& other) const;
  /// Whether all that both do is to set, or to clear, the same bits.
  [[nodiscard]] bool changeSameBits(const Traits& other) const;

  /// The stored form, sorted.
  [[nodiscard]] std::vector<std::string> words() const;
  /// A word that a later version adds is ignored.
  static Traits fromWords(const std::vector<std::string>& words);

  bool operator==(const Traits&) const = default;

  /// The integers that are written. A repeated site may have several.
  std::set<std::int64_t> storedConstants;
  /// The constants that `|=` and `&=` are given.
  std::set<std::int64_t> masks;
  /// The index, for an element of an array at a constant one.
  std::optional<std::int64_t> element;

private:
  std::bitset<count> bits_;
};

} // namespace lockgap
