#pragma once

#include "analyzer/knowledge/effect.h"

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

/// What the kernel's primitives mean. The rows are in rows_*.cpp; nothing in them, or in any
/// detector, may name a particular driver.
namespace lockgap::knowledge {

/// A name, or a pattern in which `*` stands for any text.
using Names = std::vector<std::string>;

struct CallRow {
  Names functions;
  Effects effects;
  /// Normally the effects say all there is, and an inline function's body is ignored. Bit
  /// operations and atomics are also accesses, and mean something only in the driver's own code.
  bool isAlsoAccess = false;
};

/// A place where a driver leaves a function for the core to call: `struct.member`, or
/// `function#argument`.
struct SlotRow {
  Names slots;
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
  /// The first row that matches counts.
  std::vector<CallRow> calls;
  std::vector<SlotRow> slots;
  std::vector<std::pair<TypeKind, Names>> types;
  /// Pointer members that lead to data with one owner at a time, such as a packet.
  Names unsharedBuffers;
  /// Globals that only the core writes.
  Names kernelGlobals;
  /// Globals that a per-CPU address is computed from.
  Names perCpuAnchors;
  /// Functions that only show their arguments to a person.
  Names printers;
};

const Table& table();

bool matches(std::string_view pattern, std::string_view name);
bool matchesAny(const Names& patterns, std::string_view name);

const CallRow* findCall(std::string_view function);
const SlotRow* findSlot(std::string_view slot);
TypeKind kindOfType(std::string_view name);

} // namespace lockgap::knowledge
