#pragma once

#include "analyzer/base/knowledge/effect.h"
#include "analyzer/base/knowledge/life_cycle.h"

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

/// What the kernel's primitives mean. The rules are in rules_*.cpp; nothing in them, or in any
/// detector, may name a particular driver.
namespace lockgap::knowledge {

/// Shell patterns, as fnmatch() takes them.
using Names = std::vector<std::string>;

struct CallRule {
  Names functions;
  Effects effects;
  /// Normally the effects say all there is, and an inline function's body is ignored. Bit
  /// operations and atomics are also accesses, and mean something only in the driver's own code.
  bool isAlsoAccess = false;
};

/// A place where a driver leaves a function for the core to call: `struct.member`, or
/// `function#argument`.
struct CallbackRule {
  Names callbacks;
  /// In terms of the callback's own arguments.
  Effects effects;
};

enum class TypeKind : std::uint8_t {
  Ordinary,
  /// A list node or an atomic: names stop at the field that embeds it.
  Embedded,
  /// Only the lock functions touch it, except to initialise it.
  Lock,
  /// The core guards it, or it has one owner at a time.
  Unshared,
  Statistics,
};

struct Table {
  /// The first rule that matches counts.
  std::vector<CallRule> calls;
  std::vector<CallbackRule> callbacks;
  std::vector<ActivityRule> activities;
  std::vector<TransitionRule> transitions;
  /// Callbacks whose function is called before the call that was given it returns.
  Names immediateCallbacks;
  /// By convention, words in the names of functions that run while their object is not in use.
  Names lifeCycleWords;
  std::vector<std::pair<TypeKind, Names>> types;
  /// Pointer members that lead to data with one owner at a time, such as a packet.
  Names unsharedBuffers;
  /// Functions without an allocator's attributes that return memory which only their caller uses.
  Names privateResults;
  /// Globals that only the core writes.
  Names kernelGlobals;
  /// Variables that the kernel's macros define, as WARN_ONCE() and EXPORT_SYMBOL() do.
  Names macroGlobals;
  /// Globals that a per-CPU address is computed from.
  Names perCpuAnchors;
  /// Functions that only show their arguments to a person.
  Names printers;
  /// Functions that state that their argument is a lock which is held.
  Names lockAssertions;
  /// Functions that ask whether it is.
  Names lockQuestions;
};

const Table& table();

bool matches(const std::string& pattern, std::string_view name);
bool matchesAny(const Names& patterns, std::string_view name);

const CallRule* findCall(std::string_view function);
const CallbackRule* findCallback(std::string_view callback);
const ActivityRule* findActivity(std::string_view callback);
const TransitionRule* findTransition(std::string_view function, bool onRemoval);
TypeKind kindOfType(std::string_view name);

} // namespace lockgap::knowledge
