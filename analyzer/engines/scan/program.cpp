#include "analyzer/engines/scan/program.h"

#include "analyzer/base/knowledge/knowledge.h"
#include "analyzer/base/support/text.h"

#include <algorithm>

namespace lockgap::scan {

namespace {

/// Its callers already have the steps that the table gives it.
bool isLockPrimitive(std::string_view function) {
  const knowledge::CallRule* row = knowledge::findCall(function);
  return row != nullptr && std::ranges::any_of(row->effects, [](const knowledge::Effect& effect) {
           return effect.verb == knowledge::Verb::Lock || effect.verb == knowledge::Verb::Unlock;
         });
}

} // namespace

Text Program::intern(std::string_view text) {
  if (const auto known = numbers_.find(text); known != numbers_.end())
    return known->second;
  const Text number = texts_.size();
  numbers_[texts_.emplace_back(text)] = number;
  const std::string_view spelling = summary::spelling(texts_.back());
  parts_.push_back({spelling.substr(0, spelling.find_first_of(".[")), spelling.ends_with("[]")});
  return number;
}

std::string Program::spelled(Text name) const {
  return std::string(summary::spelling(text(name)));
}

std::string_view Program::declarationOf(Text name) const {
  const std::string_view whole = text(name);
  return whole.substr(std::min(summary::spelling(whole).size() + 1, whole.size()));
}

bool Program::isMadeByMacro(Text name) const {
  return text(name).starts_with('_') &&
         knowledge::matchesAny(knowledge::table().macroGlobals, ownerOf(name));
}

void Program::add(summary::Unit unit) {
  std::vector<Text> numbers;
  numbers.reserve(unit.texts.size());
  for (const std::string& text : unit.texts)
    numbers.push_back(intern(text));
  forEachText(unit, [&](Text& text) { text = numbers[text]; });

  Unit& added = units_.emplace_back(Unit{unit.file, unit.module, {}, std::move(unit.bindings)});
  for (summary::Function& function : unit.functions) {
    FunctionId id = functions_.size();
    // Each file that includes a header has a copy of its inline functions.
    if (function.isStatic && text(function.position.file).ends_with(".h"))
      id = inHeaders_.try_emplace({function.name, function.position}, id).first->second;
    if (function.isStatic)
      added.statics[function.name] = id;
    else if (!isLockPrimitive(text(function.name)))
      globals_[function.name].push_back(id);
    if (id == functions_.size())
      functions_.push_back({std::move(function), static_cast<Index>(units_.size() - 1)});
  }
}

FunctionId Program::find(Index unit, Text name) const {
  const Unit& from = units_[unit];
  if (const auto own = from.statics.find(name); own != from.statics.end())
    return own->second;
  const auto candidates = globals_.find(name);
  if (candidates == globals_.end())
    return noFunction;
  // Modules may use one name for different functions.
  return std::ranges::max(candidates->second, {}, [&](FunctionId candidate) {
    const Unit& other = units_[functions_[candidate].unit];
    const std::string& path = text(from.file);
    return std::pair(other.module == from.module,
                     std::ranges::mismatch(path, text(other.file)).in1 - path.begin());
  });
}

void Program::link() {
  for (Index unit = 0; unit < units_.size(); ++unit) {
    for (const summary::Binding& binding : units_[unit].bindings) {
      const FunctionId function = find(unit, binding.function);
      if (function == noFunction || isMadeByMacro(binding.callback) ||
          std::ranges::count(slotsByFunction_[function], binding.callback) != 0)
        continue;
      slotsByFunction_[function].push_back(binding.callback);
      slots_[binding.callback].functions.push_back(function);
    }
  }
  called_.resize(functions_.size());
  passedOn_.resize(functions_.size());
  for (const Function& function : functions_)
    noteCalls(function);
}

void Program::noteCalls(const Function& caller) {
  const auto mention = [&](Text name, std::vector<bool>& how) {
    if (const FunctionId id = find(caller.unit, name);
        id != noFunction && &functions_[id] != &caller)
      how[id] = true;
  };
  for (const Step& step : caller.steps) {
    if (!traits_.contains(step.traits))
      traits_.emplace(step.traits, Traits::fromWords(split(text(step.traits), " ")));
    if (step.kind == Step::Kind::Call)
      mention(step.name, called_);
    if (step.kind == Step::Kind::Call && !transitions_.contains(step.name)) {
      const knowledge::CallRule* rule = knowledge::findCall(text(step.name));
      const bool changes = rule != nullptr && rule->transition != knowledge::Transition();
      transitions_[step.name] = changes ? &rule->transition : nullptr;
    }
    if (const auto read = step.kind == Step::Kind::Read ? slots_.find(step.name) : slots_.end();
        read != slots_.end())
      read->second.isReadHere = true;
    const auto slot = step.kind == Step::Kind::IndirectCall ? slots_.find(step.name) : slots_.end();
    if (slot == slots_.end() || isCoresToCall(step.name))
      continue;
    // A driver that calls through a table of the kernel's is not its only caller.
    slot->second.isCalledHere |=
        !declarationOf(step.name).empty() ||
        (step.helper == 0 && !fillsSlot(units_[caller.unit].module, slot->second));
  }
  for (const summary::Argument& argument : caller.arguments) {
    if (argument.isFunction)
      mention(argument.name, passedOn_);
  }
}

const knowledge::Transition* Program::transitionOf(Text function) const {
  const auto found = transitions_.find(function);
  return found == transitions_.end() ? nullptr : found->second;
}

bool Program::fillsSlot(Text module, const Slot& slot) const {
  return std::ranges::any_of(slot.functions,
                             [&](FunctionId function) { return moduleOf(function) == module; });
}

bool Program::isCoresToCall(Text slot) const {
  return declarationOf(slot).empty() && knowledge::findCallback(text(slot)) != nullptr;
}

std::span<const Text> Program::slotsOf(FunctionId function) const {
  const auto found = slotsByFunction_.find(function);
  return found == slotsByFunction_.end() ? std::span<const Text>() : found->second;
}

bool Program::isCalledHere(Text slot) const {
  const auto found = slots_.find(slot);
  return found != slots_.end() && found->second.isCalledHere;
}

bool Program::isReadHere(Text slot) const {
  const auto found = slots_.find(slot);
  return found != slots_.end() && found->second.isReadHere;
}

std::vector<FunctionId> Program::functionsIn(Text slot, Index unit) const {
  const auto found = slots_.find(slot);
  if (found == slots_.end())
    return {};
  std::vector<FunctionId> functions = found->second.functions;
  const Text module = units_[unit].module;
  const bool isKernels = declarationOf(slot).empty();
  if (isKernels && (fillsSlot(module, found->second) || !found->second.isCalledHere))
    std::erase_if(functions, [&](FunctionId id) { return moduleOf(id) != module; });
  return functions;
}

} // namespace lockgap::scan
