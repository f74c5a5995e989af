#pragma once

#include "analyzer/base/knowledge/life_cycle.h"
#include "analyzer/base/summary/summary.h"
#include "analyzer/base/summary/traits.h"

#include <deque>
#include <map>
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
};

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
  /// The struct or the global that a name starts with.
  [[nodiscard]] std::string_view ownerOf(Text name) const { return parts_[name].owner; }

  [[nodiscard]] const Traits& traitsOf(const Step& step) const { return traits_.at(step.traits); }

  [[nodiscard]] size_t textCount() const { return texts_.size(); }
  [[nodiscard]] size_t unitCount() const { return units_.size(); }
  [[nodiscard]] const std::deque<Function>& functions() const { return functions_; }
  [[nodiscard]] const Function& function(FunctionId id) const { return functions_[id]; }
  /// What the name means in that unit, or noFunction.
  [[nodiscard]] FunctionId find(Index unit, Text name) const;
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
  [[nodiscard]] bool isPassedOn(FunctionId function) const { return passedOn_[function]; }
  /// What calling the kernel's function of that name starts or stops. Nothing for most.
  [[nodiscard]] const knowledge::Transition* transitionOf(Text function) const;

private:
  struct Unit {
    Text file = 0;
    Text module = 0;
    std::unordered_map<Text, FunctionId> statics;
    std::vector<summary::Binding> bindings;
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
  void noteCalls(const Function& caller);

  std::deque<std::string> texts_;
  std::unordered_map<std::string_view, Text> numbers_;
  std::vector<NameParts> parts_;
  std::unordered_map<Text, Traits> traits_;
  std::vector<Unit> units_;
  std::deque<Function> functions_;
  std::unordered_map<Text, std::vector<FunctionId>> globals_;
  std::map<std::pair<Text, summary::Position>, FunctionId> inHeaders_;
  std::unordered_map<Text, Slot> slots_;
  std::unordered_map<FunctionId, std::vector<Text>> slotsByFunction_;
  std::vector<bool> called_;
  std::vector<bool> passedOn_;
  std::unordered_map<Text, const knowledge::Transition*> transitions_;
};

inline std::span<const summary::Argument> argumentsOf(const Function& function, const Step& step) {
  return std::span(function.arguments).subspan(step.firstArgument, step.argumentCount);
}

} // namespace lockgap::scan
