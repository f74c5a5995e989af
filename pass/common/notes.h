#pragma once

#include "analyzer/base/knowledge/knowledge.h"
#include "pass/common/debug_types.h"
#include "pass/common/source_files.h"
#include "pass/common/value_traits.h"

#include <llvm/ADT/StringSet.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/ValueHandle.h>
#include <llvm/Support/JSON.h>

#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

/// Before optimisation the pass notes what the source does, and leaves a marker call at each place.
/// Markers touch no memory that the program can see and cost the inliner nothing, so the code
/// around them is optimised as usual. What reaches the end is turned into hooks.
namespace lockgap::pass {

struct Note {
  enum class Kind : std::uint8_t {
    Access,
    Effect,
    /// A field's address goes to a function, which may be inlined and touch it without its name.
    Name,
    /// A pointer to a packet or to samples. The optimiser drops the metadata of loads that it
    /// merges.
    Buffer,
  };
  Kind kind = Kind::Access;
  Field field;
  /// LOCKGAP_SITE_WRITE and LOCKGAP_SITE_MARKED.
  std::uint8_t flags = 0;
  /// Which bits, for a bit-field.
  Extent bits;
  Traits traits;
  /// Its own function branches on the value, or uses it as an index.
  bool steers = false;
  /// For a vague field: the function's parameter that points at it, which its callers can name.
  std::optional<unsigned> parameter;
  knowledge::Effect effect;

  static Note of(const knowledge::Effect& effect) {
    Note note;
    note.kind = Kind::Effect;
    note.effect = effect;
    return note;
  }
};

/// A function that was registered as a callback.
struct Binding {
  /// The optimiser may rename it, as it does a module's init function, or delete it.
  llvm::WeakTrackingVH function;
  std::string callback;
  /// Nothing if the callback has no rule.
  const knowledge::CallbackRule* rule = nullptr;
};

/// A marker call, read back.
struct Marker {
  llvm::CallInst* call = nullptr;
  Note note;

  [[nodiscard]] llvm::Value* object() const { return call->getArgOperand(0); }
  [[nodiscard]] llvm::Value* amount() const { return call->getArgOperand(1); }
  [[nodiscard]] llvm::Value* condition() const { return call->getArgOperand(2); }
  [[nodiscard]] bool is(knowledge::Verb verb) const {
    return note.kind == Note::Kind::Effect && note.effect.verb == verb;
  }
  [[nodiscard]] bool posts() const {
    return is(knowledge::Verb::Event) && note.effect.event == LOCKGAP_POST;
  }
  [[nodiscard]] bool fetches() const {
    return is(knowledge::Verb::Event) && note.effect.event == LOCKGAP_FETCH;
  }
};

/// An address as a base and a constant offset, in which form two can be compared.
struct Place {
  llvm::Value* base = nullptr;
  std::int64_t offset = 0;
  bool operator==(const Place&) const = default;
};

Place placeOf(llvm::Value& pointer, const llvm::DataLayout& layout);
Place placeOf(const Marker& marker);

/// Tries the instruction's own position, then those of the calls that it was inlined through.
bool anyFrame(const llvm::Instruction& instruction,
              llvm::function_ref<bool(const llvm::DILocation&)> test);

/// A call that may lead to instrumented code.
struct Call {
  llvm::CallBase* instruction = nullptr;
  /// By position: the field that an argument points at, or `#n` for the caller's own parameter.
  std::map<unsigned, std::string> argumentNames;
};

/// The operands of a marker or a hook.
struct Operands {
  llvm::Value* object = nullptr;
  llvm::Value* amount = nullptr;
  llvm::Value* condition = nullptr;
};

/// What the early pass leaves for the late one.
class Notebook {
public:
  explicit Notebook(const llvm::Module& module) : types(module) {}

  void mark(llvm::IRBuilder<>& builder, Note note, Operands operands);
  [[nodiscard]] std::vector<Marker> markersOf(llvm::Function& function) const;
  static bool isMarker(const llvm::Instruction& instruction);

  DebugTypes types;
  SourceFiles files;
  std::vector<Binding> bindings;
  /// For `scan`: each function with a table or a member that it was put in.
  std::set<std::pair<std::string, std::string>> holders;
  /// Fields, by the part that they play: see pass/instrument/field_roles.h.
  llvm::StringSet<> stateFlags;
  llvm::StringSet<> busyFlags;
  llvm::StringSet<> counts;
  llvm::StringSet<> userCounts;
  llvm::StringSet<> cursors;
  /// `scan` joins files, so it also wants the driver's own tables and other files' functions.
  bool isForScan = false;
  /// Encoded. A module carries it, so that advice and baselines know the code that did not run.
  std::string summary;
  /// For `fuzz`: what the file takes as input, and its calls that may fail.
  llvm::json::Object inputs;

private:
  std::deque<Note> notes_;
};

/// On a load of a pointer to a packet or a sample buffer.
inline constexpr const char* unsharedBufferMetadata = "lockgap.unshared";
/// On a load of the number of the CPU that runs this code.
inline constexpr const char* cpuNumberMetadata = "lockgap.cpu";
inline constexpr const char* markerName = "lockgap.marker";

} // namespace lockgap::pass
