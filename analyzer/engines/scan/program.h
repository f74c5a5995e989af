#pragma once

#include "analyzer/base/knowledge/knowledge.h"
#include "analyzer/base/summary/summary.h"
#include "analyzer/base/summary/traits.h"

#include <deque>
#include <map>
#include <set>
#include <span>
#include <unordered_map>

namespace lockgap::scan {

using summary::Index;
using summary::Step;
using summary::Text;
using FunctionId = std::uint32_t;
inline constexpr FunctionId noFunction = ~FunctionId{0};

struct Function : summary::Function {
  Index unit = 0;
  /// For each step: its place among the program's lists of callees. 0 is the empty one.
  std::vector<Index> targets;
  /// The value of each parameter that has one, by its position.
  std::map<unsigned, Index> parameters;
};

/// What stands in a lockset for "these callbacks never run beside each other" starts with this.
inline constexpr char turnPrefix = '#';

/// The summaries of all files, with one table of texts and with calls leading across them.
class Program {
public:
  Program() { intern(""); }

  /// The order of the units decides that of everything else, so add them sorted by file.
  void add(summary::Unit unit);
  /// After the last add().
  void link();

  Text intern(std::string_view text);
  [[nodiscard]] const std::string& text(Text text) const { return texts_[text]; }
  [[nodiscard]] std::string spelled(Text name) const;
  /// The file that declares it, or nothing for what a kernel header declares.
  [[nodiscard]] std::string_view declarationOf(Text name) const;
  /// Whether it names what a field points to.
  [[nodiscard]] bool isPointee(Text name) const { return parts_[name].isPointee; }
  [[nodiscard]] bool isMadeByMacro(Text name) const;
  [[nodiscard]] bool isTurn(Text lock) const { return text(lock).starts_with(turnPrefix); }
  /// Whether some step takes it as a lock, and not as a bit or a state.
  [[nodiscard]] bool isLock(Text name) const { return locks_.contains(name); }
  [[nodiscard]] bool isSpinlock(Text name) const { return spinlocks_.contains(name); }
  [[nodiscard]] bool isToken(Text name) const { return tokens_.contains(name) && !isLock(name); }
  /// Whether that list of the knowledge has the name.
  [[nodiscard]] bool isAmong(knowledge::Names knowledge::Table::* list, Text name) const;
  /// The struct or the global that a name starts with.
  [[nodiscard]] std::string_view ownerOf(Text name) const { return parts_[name].owner; }
  /// Those that its field's struct is embedded in, from the inside out.
  [[nodiscard]] std::span<const Text> membersAround(const Step& access) const {
    return nestings_.at(access.enclosing);
  }

  [[nodiscard]] const Traits& traitsOf(const Step& step) const { return traits_.at(step.traits); }

  [[nodiscard]] size_t textCount() const { return texts_.size(); }
  [[nodiscard]] size_t unitCount() const { return units_.size(); }
  [[nodiscard]] const std::deque<Function>& functions() const { return functions_; }
  [[nodiscard]] const Function& function(FunctionId id) const { return functions_[id]; }
  /// What the name means in that unit, or noFunction.
  [[nodiscard]] FunctionId find(Index unit, Text name) const;
  /// What the step may call, if it is followed.
  [[nodiscard]] std::span<const FunctionId> targetsOf(const Function& caller, Index step) const {
    return targets_[caller.targets[step]];
  }
  /// Each once.
  [[nodiscard]] std::vector<FunctionId> calleesOf(FunctionId caller) const;
  /// The slots that it was put in.
  [[nodiscard]] std::span<const Text> slotsOf(FunctionId function) const;
  /// What a call through this slot, made in that unit, may reach.
  [[nodiscard]] std::vector<FunctionId> functionsIn(Text slot, Index unit) const;
  /// Whether the callers of what is in this slot are among the files.
  [[nodiscard]] bool isCalledHere(Text slot) const;
  /// Whether the files load it at all, if only to keep it or pass it on.
  [[nodiscard]] bool isReadHere(Text slot) const;
  [[nodiscard]] Text moduleOf(FunctionId function) const {
    return units_[functions_[function].unit].module;
  }
  /// Whether another function in the files calls it by name.
  [[nodiscard]] bool isCalled(FunctionId function) const { return called_[function]; }
  [[nodiscard]] bool isExported(FunctionId function) const { return exported_.contains(function); }
  /// Whether the first calls the second by name, directly or through other modules.
  [[nodiscard]] bool dependsOn(Text module, Text library) const;
  [[nodiscard]] bool isPassedOn(FunctionId function) const { return passedOn_[function]; }
  /// The knowledge's, for a function that some step calls.
  [[nodiscard]] const knowledge::CallRule* ruleOf(Text function) const;
  /// What calling the kernel's function of that name starts or stops. Nothing for most.
  [[nodiscard]] const knowledge::Transition* transitionOf(Text function) const;
  /// The same for a step, unless it calls the module's own function of that name.
  [[nodiscard]] const knowledge::Transition* transitionAt(const Function& caller, Index step) const;
  /// The one table, work item or timer that it was put in, or 0.
  [[nodiscard]] Text holderOf(FunctionId function) const;
  /// What kind of callback that member runs, if it is a work item, a timer or the like.
  [[nodiscard]] knowledge::Activities kindOfItem(Text member) const;

  [[nodiscard]] const std::map<Text, summary::Span>& spans() const { return spans_; }
  /// Each field with the lock that __guarded_by() gives it.
  [[nodiscard]] const std::set<std::pair<Text, Text>>& annotations() const { return annotations_; }

private:
  struct Unit {
    Text file = 0;
    Text module = 0;
    std::unordered_map<Text, FunctionId> statics;
    std::vector<summary::Binding> bindings;
    std::vector<summary::Holder> holders;
  };
  struct NameParts {
    std::string_view owner;
    bool isPointee = false;
  };
  struct Slot {
    std::vector<FunctionId> functions;
    bool isCalledHere = false;
    bool isReadHere = false;
  };

  [[nodiscard]] bool fillsSlot(Text module, const Slot& slot) const;
  [[nodiscard]] bool isCoresToCall(Text slot) const;
  void noteNestings(const summary::Function& function);
  void applyAliases(Function& function) const;
  void applyAnnotations(Function& function) const;
  void noteCalls(const Function& caller);
  void resolveCalls(Function& caller);
  void noteHolder(FunctionId function, Text holder);
  void findItems();

  std::deque<std::string> texts_;
  std::unordered_map<std::string_view, Text> numbers_;
  std::vector<NameParts> parts_;
  std::unordered_map<Text, Traits> traits_;
  std::unordered_map<Text, std::vector<Text>> nestings_{{0, {}}};
  std::vector<Unit> units_;
  std::deque<Function> functions_;
  std::unordered_map<Text, std::vector<FunctionId>> globals_;
  std::map<std::pair<Text, summary::Position>, FunctionId> inHeaders_;
  std::unordered_map<Text, Slot> slots_;
  std::unordered_map<FunctionId, std::vector<Text>> slotsByFunction_;
  std::vector<bool> called_;
  std::vector<bool> passedOn_;
  std::unordered_map<Text, const knowledge::CallRule*> rules_;
  std::deque<std::vector<FunctionId>> targets_{1};
  /// By the callee, or by the slot and the calling module.
  std::unordered_map<FunctionId, Index> directTargets_;
  std::map<std::pair<Text, Text>, Index> slotTargets_;
  std::set<FunctionId> exported_;
  /// By module: those that it calls by name.
  std::map<Text, std::set<Text>> libraries_;
  std::set<Text> locks_;
  std::set<Text> spinlocks_;
  std::set<Text> tokens_;
  std::unordered_map<FunctionId, Text> holders_;
  std::unordered_map<Text, knowledge::Activities> items_;
  std::map<Text, summary::Span> spans_;
  std::unordered_map<Text, Text> aliases_;
  std::set<std::pair<Text, Text>> annotations_;
  mutable std::map<const knowledge::Names*, std::unordered_map<Text, bool>> among_;
};

inline std::span<const summary::Argument> argumentsOf(const Function& function, const Step& step) {
  return std::span(function.arguments).subspan(step.firstArgument, step.argumentCount);
}

} // namespace lockgap::scan
