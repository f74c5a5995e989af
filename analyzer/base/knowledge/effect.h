#pragma once

#include "analyzer/base/knowledge/object.h"

#include <cstdint>
#include <string>
#include <utility>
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
  enum class Kind : std::uint8_t {
    ResultIsZero,
    ResultIsNotZero,
    ResultEqualsArgument,
    ArgumentHasBits,
    FunctionReturnsTrue,
    ObjectIsZero,
  };
  Kind kind = Kind::ResultIsZero;
  unsigned argument = 0;
  std::uint64_t bits = 0;
  std::string function;
  Object object;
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
  /// LOCKGAP_SITE_SHARED and LOCKGAP_SITE_TOKEN.
  std::uint8_t lockFlags = 0;
  Audience audience = Audience::Both;

  [[nodiscard]] bool precedesCall() const;
  [[nodiscard]] bool touchesFlag() const {
    return verb == Verb::Event && (event == LOCKGAP_READ_FLAG || event == LOCKGAP_WRITE_FLAG);
  }

  [[nodiscard]] Effect when(Condition wanted) const {
    Effect effect = *this;
    effect.conditions.push_back(std::move(wanted));
    return effect;
  }
  [[nodiscard]] Effect only(Audience wanted) const {
    Effect effect = *this;
    effect.audience = wanted;
    return effect;
  }
  [[nodiscard]] Effect shared() const { return withFlag(LOCKGAP_SITE_SHARED); }
  /// A lock that another context may release, or that its taker may never release.
  [[nodiscard]] Effect token() const { return withFlag(LOCKGAP_SITE_TOKEN); }

private:
  [[nodiscard]] Effect withFlag(lockgap_site_flag flag) const {
    Effect effect = *this;
    effect.lockFlags |= flag;
    return effect;
  }
};

using Effects = std::vector<Effect>;

inline bool Effect::precedesCall() const {
  if (verb == Verb::Event)
    return event == LOCKGAP_POST || event == LOCKGAP_QUEUE_ON || event == LOCKGAP_DECLARE_END ||
           event == LOCKGAP_UNLOCK_TOKEN || touchesFlag() ||
           (event == LOCKGAP_ORDERED_QUEUE && object.root != Object::Root::Result);
  return verb != Verb::Lock && verb != Verb::Acquire && verb != Verb::Allocate;
}

Effect effect(Verb verb, Object object, Object amount = {});
Effect event(lockgap_event what, Object object);

} // namespace lockgap::knowledge
