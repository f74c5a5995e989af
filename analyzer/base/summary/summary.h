#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

/// What the pass finds in one source file, and all that `scan` needs of it. It holds no verdicts:
/// what the code means for a race is decided once the files are joined.
namespace lockgap::summary {

/// An index into the unit's texts. 0 is the empty one.
using Text = std::uint32_t;
/// An index into one of a function's tables. 0 is "none" for objects and values.
using Index = std::uint32_t;

/// Two drivers may each have a `struct nic`. So a field, lock or global that no kernel header
/// declares is followed by this and by the file that does.
inline constexpr char declaredIn = '@';
/// Between the names of members that lie one in another.
inline constexpr std::string_view within = "\n";

inline std::string_view spelling(std::string_view name) {
  return name.substr(0, name.find(declaredIn));
}

struct Position {
  Text file = 0;
  std::uint32_t line = 0;
  std::uint32_t column = 0;

  auto operator<=>(const Position&) const = default;
  template <typename Archive> void serialize(Archive& archive) { archive(file, line, column); }
};

/// A node of the alias graph: the pointers that lead to one object, or to any part of it.
struct Object {
  enum class Kind : std::uint8_t {
    Unknown,
    Parameter,
    Global,
    Stack,
    Allocation,
    /// What a call to other scanned code returned.
    Result,
    /// What a field of another object points to.
    Pointee,
    /// A struct in an array of another object, at an index that is not constant.
    Element,
    /// One of several, as the cursor of a loop is. Its origin is the first of them.
    Choice,
  };
  Kind kind = Kind::Unknown;
  /// The parameter's position, the call's step, or the object that leads here, which comes first.
  Index origin = 0;

  [[nodiscard]] bool comesFromObject() const { return kind >= Kind::Pointee; }

  template <typename Archive> void serialize(Archive& archive) { archive(kind, origin); }
};

/// An integer or a pointer that a branch depends on. Operands come before what uses them.
struct Value {
  enum class Kind : std::uint8_t {
    Opaque,
    Constant,
    Parameter,
    /// Set by the edge that led to its block.
    Phi,
    Equal,
    UnsignedLess,
    SignedLess,
    And,
    Or,
    Xor,
    Add,
    Subtract,
    ZeroExtend,
    SignExtend,
    Truncate,
    Select,
  };
  Kind kind = Kind::Opaque;
  std::uint8_t bits = 64;
  bool isPointer = false;
  /// The last block that it depends on: a loop around that block gives it a new value.
  Index block = 0;
  Index a = 0;
  Index b = 0;
  Index c = 0;
  /// A constant's bits, or a parameter's position.
  std::uint64_t number = 0;

  template <typename Archive> void serialize(Archive& archive) {
    archive(kind, bits, isPointer, block, a, b, c, number);
  }
};

inline constexpr std::uint8_t noParameter = 0xff;

struct Argument {
  Index object = 0;
  Index value = 0;
  /// The field whose address it is, or the function.
  Text name = 0;
  bool isFunction = false;
  /// The caller's own parameter, if it is passed on unchanged.
  std::uint8_t parameter = noParameter;

  template <typename Archive> void serialize(Archive& archive) {
    archive(object, value, name, isFunction, parameter);
  }
};

struct Step {
  enum class Kind : std::uint8_t {
    Read,
    Write,
    Lock,
    Unlock,
    InitLock,
    /// lockdep_assert_held() or __must_hold().
    Require,
    /// Asks whether a lock is held, as in WARN_ON(!mutex_is_locked()).
    Suspect,
    Call,
    /// The name is that of the field that held the function's address.
    IndirectCall,
  };
  enum Flag : std::uint8_t {
    Shared = 1U << 0U,
    Token = 1U << 1U,
    Declared = 1U << 2U,
    Statistic = 1U << 3U,
    /// To an object that this function allocated and has since made reachable.
    Published = 1U << 4U,
    ListLink = 1U << 5U,
    /// A raw_spinlock_t.
    Raw = 1U << 6U,
  };
  Kind kind = Kind::Read;
  std::uint8_t flags = 0;
  /// For a step without a name: the parameter that points at the field or the function.
  std::uint8_t parameter = noParameter;
  /// The field, the lock or the callee.
  Text name = 0;
  Index object = 0;
  /// The condition on which a lock is taken, or a call's result.
  Index value = 0;
  /// The members that the field's struct was seen to be embedded in, from the inside out, joined by
  /// `within`. Or the global that it is. Before version 4, only the outermost.
  Text enclosing = 0;
  /// Traits::words(), separated by spaces.
  Text traits = 0;
  /// The kernel's inline function that does it for the driver.
  Text helper = 0;
  Position position;
  /// Those of a call. An access may have what it loads or stores.
  Index firstArgument = 0;
  Index argumentCount = 0;

  [[nodiscard]] bool has(Flag flag) const { return (flags & flag) != 0; }
  [[nodiscard]] bool isAccess() const { return kind == Kind::Read || kind == Kind::Write; }
  [[nodiscard]] bool isCall() const { return kind == Kind::Call || kind == Kind::IndirectCall; }
  template <typename Archive> void serialize(Archive& archive) {
    archive(kind, flags, parameter, name, object, value, enclosing, traits, helper, position,
            firstArgument, argumentCount);
  }
};

struct Assignment {
  Index phi = 0;
  Index value = 0;

  template <typename Archive> void serialize(Archive& archive) { archive(phi, value); }
};

struct Edge {
  Index target = 0;
  Index condition = 0;
  std::vector<Assignment> assignments;

  template <typename Archive> void serialize(Archive& archive) {
    archive(target, condition, assignments);
  }
};

struct Block {
  /// Its steps end here, and start where those of the block before end.
  Index end = 0;
  std::vector<Edge> edges;
  bool returns = false;
  Index result = 0;

  template <typename Archive> void serialize(Archive& archive) {
    archive(end, edges, returns, result);
  }
};

/// With the kernel's inline functions expanded.
struct Function {
  Text name = 0;
  Position position;
  bool isStatic = false;
  bool isAddressTaken = false;
  Index returnedObject = 0;
  /// In reverse post-order, so that only a loop's edge leads back.
  std::vector<Block> blocks;
  std::vector<Step> steps;
  std::vector<Argument> arguments;
  std::vector<Object> objects;
  std::vector<Value> values;

  template <typename Archive> void serialize(Archive& archive) {
    archive(name, position, isStatic, isAddressTaken, returnedObject, blocks, steps, arguments,
            objects, values);
  }
};

/// A function that was put in a table of operations, or handed to the core.
struct Binding {
  Text callback = 0;
  Text function = 0;

  template <typename Archive> void serialize(Archive& archive) { archive(callback, function); }
};

/// Where a function was put: a table of operations, or the member that is its work item or timer.
struct Holder {
  Text function = 0;
  Text name = 0;

  template <typename Archive> void serialize(Archive& archive) { archive(function, name); }
};

/// The bytes of its struct that a field has, if they have other names too.
struct Span {
  Text field = 0;
  std::uint32_t offset = 0;
  std::uint32_t size = 0;
  /// The struct that it is, or is an array of.
  Text type = 0;

  template <typename Archive> void serialize(Archive& archive) {
    archive(field, offset, size, type);
  }
};

/// What __guarded_by() states.
struct Annotation {
  Text field = 0;
  Text lock = 0;

  template <typename Archive> void serialize(Archive& archive) { archive(field, lock); }
};

/// What a file that only declares a global calls a part of it, and that part's name.
struct Alias {
  Text bytes = 0;
  Text field = 0;

  template <typename Archive> void serialize(Archive& archive) { archive(bytes, field); }
};

/// It is stored after its unit, and shards before version 4 have none.
struct Declarations {
  std::vector<Holder> holders;
  std::vector<Span> spans;
  std::vector<Annotation> annotations;
  std::vector<Alias> aliases;

  template <typename Archive> void serialize(Archive& archive) {
    archive(holders, spans, annotations, aliases);
  }
};

struct Unit {
  std::vector<std::string> texts;
  Text file = 0;
  Text module = 0;
  std::vector<Function> functions;
  std::vector<Binding> bindings;
  Declarations declarations;

  template <typename Archive> void serialize(Archive& archive) {
    archive(texts, file, module, functions, bindings);
  }
};

/// Calls `visit` with a reference to each Text of the unit.
template <typename AnyUnit, typename Visit> void forEachText(AnyUnit& unit, Visit visit) {
  visit(unit.file);
  visit(unit.module);
  for (auto& binding : unit.bindings) {
    visit(binding.callback);
    visit(binding.function);
  }
  for (auto& holder : unit.declarations.holders) {
    visit(holder.function);
    visit(holder.name);
  }
  for (auto& span : unit.declarations.spans) {
    visit(span.field);
    visit(span.type);
  }
  for (auto& annotation : unit.declarations.annotations) {
    visit(annotation.field);
    visit(annotation.lock);
  }
  for (auto& alias : unit.declarations.aliases) {
    visit(alias.bytes);
    visit(alias.field);
  }
  for (auto& function : unit.functions) {
    visit(function.name);
    visit(function.position.file);
    for (auto& argument : function.arguments)
      visit(argument.name);
    for (auto& step : function.steps) {
      for (auto* text :
           {&step.name, &step.enclosing, &step.traits, &step.helper, &step.position.file})
        visit(*text);
    }
  }
}

} // namespace lockgap::summary
