#pragma once

#include "analyzer/base/knowledge/object.h"

#include <cstdint>
#include <string>
#include <vector>

namespace lockgap::knowledge {

enum class Verb : std::uint8_t {
  Lock,
  Unlock,
  /// What came before is ordered before whoever acquires the object later.
  Release,
  Acquire,
  /// One of the runtime's lockgap_event values.
  Event,
  /// The object is new memory.
  Allocate,
  Read,
  Write,
};

/// A few effects suit only the runtime, or only `scan`.
enum class Audience : std::uint8_t { Both, Run, Scan };

struct Condition {
  enum class Relation : std::uint8_t { Equal, Unequal, Above, AtLeast, AtMost, HasBits, LacksBits };
  Object left;
  Relation relation = Relation::Equal;
  Object right;
};

/// One thing that a kernel function does, or that the core does around a callback.
struct Effect {
  Verb verb = Verb::Event;
  Object object;
  /// A size in bytes, or the number of the bit that serves as a lock.
  Object amount;
  /// All of them must hold.
  std::vector<Condition> conditions;
  lockgap_event event = LOCKGAP_POST;
  /// Of lockgap_lock_flag.
  std::uint8_t lockFlags = 0;
  Audience audience = Audience::Both;

  [[nodiscard]] bool is(lockgap_event wanted) const {
    return verb == Verb::Event && event == wanted;
  }
  /// It orders only within a critical section.
  [[nodiscard]] bool touchesFlag() const {
    return is(LOCKGAP_READ_FLAG) || is(LOCKGAP_WRITE_FLAG) || is(LOCKGAP_PUBLISH) ||
           is(LOCKGAP_FETCH) || is(LOCKGAP_FIND_FREE);
  }
  [[nodiscard]] bool precedesCall() const {
    if (verb == Verb::Event)
      return is(LOCKGAP_POST) || is(LOCKGAP_QUEUE_ON) || is(LOCKGAP_DECLARE_END) ||
             is(LOCKGAP_UNLOCK_TOKEN) ||
             ((touchesFlag() || is(LOCKGAP_ORDERED_QUEUE)) && object.root != Object::Root::Result);
    return verb != Verb::Lock && verb != Verb::Acquire && verb != Verb::Allocate;
  }
};

using Effects = std::vector<Effect>;

inline Effect event(lockgap_event what) {
  return {.verb = Verb::Event, .event = what};
}

} // namespace lockgap::knowledge
