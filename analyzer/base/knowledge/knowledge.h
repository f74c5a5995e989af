#pragma once

#include "analyzer/base/knowledge/effect.h"
#include "analyzer/base/knowledge/life_cycle.h"

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// What the kernel's primitives mean. The rules are data: see docs/knowledge.md. Nothing in them,
/// or in any detector, may name a particular driver.
namespace lockgap::knowledge {

/// Shell patterns, as fnmatch() takes them.
using Names = std::vector<std::string>;

struct CallRule {
  Effects effects;
  Transition transition;
  /// Normally the effects say all there is, and an inline function's body is ignored. Bit
  /// operations and atomics are also accesses, and mean something only in the driver's own code.
  bool keepsBody = false;
};

/// For a place where a driver leaves a function for the core to call: `struct.member`,
/// `function#argument`, or `function(struct)` for any that takes only a pointer to that struct.
struct CallbackRule {
  /// In terms of the callback's own arguments.
  Effects effects;
  Activity activity;
  /// False for a wildcard that does not say that the core holds nothing else.
  bool isComplete = true;
};

/// How a call of the kernel's may fail.
struct FaultRule {
  /// Such as `allocation` or `timeout`.
  std::string kind;
  /// If there is one, the call is made with 0 for this argument. Else it is left out.
  std::optional<unsigned> clears;
  /// What it then returns. Nothing stands for a null pointer.
  std::optional<std::int64_t> returns;
};

/// Finds the rule for a name: the user's before lockgap's own, and then the most exact.
template <typename Rule> class Rules {
public:
  Rules() = default;
  Rules(const Rules&) = delete;
  Rules(Rules&&) = default;
  Rules& operator=(const Rules&) = delete;
  Rules& operator=(Rules&&) = default;
  ~Rules() = default;

  /// Returns a name that another rule of the same owner has, or nothing.
  std::string add(Rule rule, const Names& names, bool isUsers);
  [[nodiscard]] const Rule* find(std::string_view name) const;
  [[nodiscard]] size_t size() const { return rules_.size(); }

private:
  struct Entry {
    std::string pattern;
    const Rule* rule = nullptr;
    std::pair<bool, size_t> rank;
  };

  std::deque<Rule> rules_;
  std::map<std::string, Entry, std::less<>> exact_;
  /// The highest rank first.
  std::vector<Entry> wildcards_;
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
  Rules<CallRule> calls;
  Rules<CallbackRule> callbacks;
  Rules<FaultRule> faults;
  Names embeddedTypes;
  Names lockTypes;
  Names unsharedTypes;
  Names statisticsTypes;
  /// Structs that pass from owner to owner. A call that has no rule hands over any that it is
  /// given.
  Names requestTypes;
  /// Callbacks whose function is called before the call that was given it returns.
  Names immediateCallbacks;
  /// Callbacks that run in a row, so that one may return with a lock for the next to run under.
  Names chainedCallbacks;
  /// Pointer members that lead to data with one owner at a time, such as a packet.
  Names unsharedBuffers;
  /// Functions that return a pointer into such data.
  Names unsharedResults;
  /// Functions without an allocator's attributes that return memory which only their caller uses.
  Names privateResults;
  /// Globals that only the core writes.
  Names kernelGlobals;
  /// Variables that the kernel's macros define, as WARN_ONCE() and EXPORT_SYMBOL() do.
  Names macroGlobals;
  /// Globals that a per-CPU address is computed from.
  Names perCpuAnchors;
  /// Members that hold the number of the running CPU, where no such global does.
  Names cpuNumbers;
  /// Functions that only show their arguments to a person.
  Names printers;
  /// Functions that state that their argument is a lock which is held.
  Names lockAssertions;
  /// Functions that ask whether it is.
  Names lockQuestions;
  /// Functions that free their pointer's target.
  Names freeingFunctions;
  /// Functions that write their integer arguments to a device.
  Names deviceWriters;
  /// Functions that take an integer argument as a number of bytes.
  Names sizingFunctions;

  // For `scan`, which cannot watch an object change hands.
  /// Functions that submit a request, and those that cancel one and wait for it.
  Names submittingFunctions;
  Names cancellingFunctions;
  /// Callbacks for a request that has ended.
  Names completions;
  /// Callbacks for each user who comes or goes.
  Names openingCallbacks;
  Names closingCallbacks;
  /// Callbacks that start a device or an object, those that stop one, and those that change its
  /// power.
  Names startingCallbacks;
  Names stoppingCallbacks;
  Names powerCallbacks;
  /// Those that bind a device to its driver, or unbind it.
  Names bindingCallbacks;
  /// Callbacks that show a device's state to whoever asks, at any time.
  Names observingCallbacks;
  /// Those that serve a system call, which several tasks can make at once.
  Names requestCallbacks;
  /// Functions that put a node on a list, and those that take it off.
  Names linkingFunctions;
  Names unlinkingFunctions;
  /// Functions that drop a reference, and tell or call something if it was the last.
  Names releasingFunctions;
  /// Functions that wait for work, and for an interrupt handler.
  Names flushingFunctions;
  Names waitsForInterrupts;

  // For advice on locks. The first four are the functions that take each kind.
  Names spinlockFunctions;
  Names rwlockFunctions;
  Names mutexFunctions;
  Names rwsemFunctions;
  /// The core's locks under which a callback may sleep.
  Names sleepingLocks;
  Names sleepingFunctions;
  Names sleepingCallbacks;
  /// Functions that sleep or not as their GFP flags say, and those that never do.
  Names allocatingFunctions;
  Names neverSleeping;
  /// Functions that begin a section which must not sleep, and is under no lock.
  Names atomicFunctions;
  /// Functions that may wait for a work item, a thread or a handler.
  Names waitsForBackground;
  /// Functions that may wait for any callback to return.
  Names waitsForCallbacks;

  // For `fuzz`, to find a driver's inputs.
  /// Callbacks whose last argument of 32 bits is the number of an ioctl.
  Names ioctlCallbacks;
  /// Functions that compare a text with another, with a table of them, or with a format.
  Names keywordFunctions;
  /// Structs that begin with the name of a file, and functions that are given one.
  Names attributeTypes;
  Names fileCreators;
};

/// Makes these the rules of this process. Not while another thread is looking one up.
void use(Table rules);
const Table& table();

bool hasWildcard(std::string_view pattern);
bool matches(const std::string& pattern, std::string_view name);
bool matchesAny(const Names& patterns, std::string_view name);

const CallRule* findCall(std::string_view function);
const CallbackRule* findCallback(std::string_view callback);
TypeKind kindOfType(std::string_view name);

} // namespace lockgap::knowledge
