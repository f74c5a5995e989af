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

void Program::noteNestings(const summary::Function& function) {
  for (const Step& step : function.steps) {
    if (const auto [known, isNew] = nestings_.try_emplace(step.enclosing); isNew) {
      for (const std::string& name : split(text(step.enclosing), summary::within))
        known->second.push_back(intern(name));
    }
  }
}

void Program::add(summary::Unit unit) {
  std::vector<Text> numbers;
  numbers.reserve(unit.texts.size());
  for (const std::string& text : unit.texts)
    numbers.push_back(intern(text));
  forEachText(unit, [&](Text& text) { text = numbers[text]; });

  Unit& added = units_.emplace_back(Unit{
      unit.file, unit.module, {}, std::move(unit.bindings), std::move(unit.declarations.holders)});
  for (const summary::Span& span : unit.declarations.spans)
    spans_.try_emplace(span.field, span);
  for (const auto& [bytes, field] : unit.declarations.aliases)
    aliases_.emplace(bytes, field);
  for (const auto& [field, lock] : unit.declarations.annotations)
    annotations_.emplace(field, lock);
  for (summary::Function& function : unit.functions) {
    noteNestings(function);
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

void Program::applyAliases(Function& function) const {
  const auto apply = [&](Text& name) {
    if (const auto alias = aliases_.find(name); alias != aliases_.end())
      name = alias->second;
  };
  for (Step& step : function.steps)
    apply(step.name);
  for (summary::Argument& argument : function.arguments)
    apply(argument.name);
}

/// An annotation on an embedded struct is for all that it holds, which then goes by its name.
void Program::applyAnnotations(Function& function) const {
  for (Step& step : function.steps) {
    for (const Text member : membersAround(step)) {
      const auto stated = annotations_.lower_bound({member, 0});
      if (stated != annotations_.end() && stated->first == member) {
        step.name = member;
        step.enclosing = 0;
      }
    }
  }
}

void Program::link() {
  for (size_t id = 0; !annotations_.empty() && id < functions_.size(); ++id)
    applyAnnotations(functions_[id]);
  for (size_t id = 0; !aliases_.empty() && id < functions_.size(); ++id)
    applyAliases(functions_[id]);
  for (Index unit = 0; unit < units_.size(); ++unit) {
    for (const summary::Binding& binding : units_[unit].bindings) {
      const FunctionId function = find(unit, binding.function);
      // EXPORT_SYMBOL() keeps the address in a variable of its own.
      if (isMadeByMacro(binding.callback))
        exported_.insert(function);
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
  for (Function& function : functions_)
    resolveCalls(function);
  findItems();
}

bool Program::isAmong(knowledge::Names knowledge::Table::* list, Text name) const {
  const knowledge::Names& names = knowledge::table().*list;
  const auto [known, isNew] = among_[&names].try_emplace(name);
  if (isNew)
    known->second = knowledge::matchesAny(names, summary::spelling(text(name)));
  return known->second;
}

void Program::resolveCalls(Function& caller) {
  for (Index index = 0; index < caller.values.size(); ++index) {
    if (caller.values[index].kind == summary::Value::Kind::Parameter)
      caller.parameters[caller.values[index].number] = index;
  }
  caller.targets.resize(caller.steps.size());
  for (Index index = 0; index < caller.steps.size(); ++index) {
    const Step& step = caller.steps[index];
    if (step.kind == Step::Kind::IndirectCall && slots_.contains(step.name)) {
      const auto [known, isNew] =
          slotTargets_.try_emplace({step.name, units_[caller.unit].module}, targets_.size());
      if (isNew)
        targets_.push_back(functionsIn(step.name, caller.unit));
      caller.targets[index] = known->second;
    }
    const FunctionId callee =
        step.kind == Step::Kind::Call ? find(caller.unit, step.name) : noFunction;
    if (callee == noFunction)
      continue;
    if (moduleOf(callee) != units_[caller.unit].module)
      libraries_[units_[caller.unit].module].insert(moduleOf(callee));
    // The knowledge says what request_irq() and the like mean, which their bodies do not.
    const knowledge::Transition* change = transitionOf(step.name);
    if (change != nullptr && (change->starts | change->stops) != 0 &&
        moduleOf(callee) != units_[caller.unit].module)
      continue;
    called_[callee] = called_[callee] || &functions_[callee] != &caller;
    const auto [known, isNew] = directTargets_.try_emplace(callee, targets_.size());
    if (isNew)
      targets_.push_back({callee});
    caller.targets[index] = known->second;
  }
}

bool Program::dependsOn(Text module, Text library) const {
  std::set<Text> seen{module};
  for (std::vector<Text> pending{module}; !pending.empty() && !seen.contains(library);) {
    const auto called = libraries_.find(pending.back());
    pending.pop_back();
    if (called != libraries_.end())
      std::ranges::copy_if(called->second, std::back_inserter(pending),
                           [&](Text next) { return seen.insert(next).second; });
  }
  return seen.contains(library);
}

std::vector<FunctionId> Program::calleesOf(FunctionId caller) const {
  const std::vector<Index>& lists = functions_[caller].targets;
  std::vector<FunctionId> callees;
  for (const Index list : std::set(lists.begin(), lists.end()))
    callees.insert(callees.end(), targets_[list].begin(), targets_[list].end());
  return callees;
}

const knowledge::Transition* Program::transitionAt(const Function& caller, Index step) const {
  const std::span<const FunctionId> targets = targetsOf(caller, step);
  if (caller.steps[step].kind != Step::Kind::Call ||
      (!targets.empty() && moduleOf(targets.front()) == units_[caller.unit].module))
    return nullptr;
  return transitionOf(caller.steps[step].name);
}

void Program::noteHolder(FunctionId function, Text holder) {
  if (const auto [known, isNew] = holders_.try_emplace(function, holder); known->second != holder)
    known->second = 0;
}

void Program::findItems() {
  for (Index unit = 0; unit < units_.size(); ++unit) {
    for (const summary::Holder& holder : units_[unit].holders) {
      if (!isMadeByMacro(holder.name))
        noteHolder(find(unit, holder.function), holder.name);
    }
  }
  // As in timer_setup(&dev->timer, function, 0): the member comes just before its function.
  for (const Function& caller : functions_) {
    for (const Step& step : caller.steps) {
      const auto arguments = argumentsOf(caller, step);
      for (size_t at = 1; step.isCall() && at < arguments.size(); ++at) {
        if (arguments[at].isFunction && !arguments[at - 1].isFunction &&
            arguments[at - 1].name != 0)
          noteHolder(find(caller.unit, arguments[at].name), arguments[at - 1].name);
      }
    }
  }
  namespace activity = knowledge::activity;
  for (const auto& [function, holder] : holders_) {
    for (const Text slot : holder == 0 ? std::span<const Text>() : slotsOf(function)) {
      if (const knowledge::CallbackRule* rule = knowledge::findCallback(text(slot)))
        items_[holder] |= rule->activity.is & (activity::work | activity::timer | activity::poll);
    }
  }
}

Text Program::holderOf(FunctionId function) const {
  const auto found = holders_.find(function);
  return found == holders_.end() ? 0 : found->second;
}

knowledge::Activities Program::kindOfItem(Text member) const {
  const auto found = items_.find(member);
  return found == items_.end() ? 0 : found->second;
}

void Program::noteCalls(const Function& caller) {
  Text taker = 0;
  for (const Step& step : caller.steps) {
    if (step.kind == Step::Kind::Lock && (isAmong(&knowledge::Table::spinlockFunctions, taker) ||
                                          isAmong(&knowledge::Table::rwlockFunctions, taker)))
      spinlocks_.insert(step.name);
    taker = step.name;
    if (!traits_.contains(step.traits))
      traits_.emplace(step.traits, Traits::fromWords(split(text(step.traits), " ")));
    if (step.kind == Step::Kind::Lock && step.name != 0)
      (step.has(Step::Token) ? tokens_ : locks_).insert(step.name);
    if (step.kind == Step::Kind::Call && !rules_.contains(step.name))
      rules_[step.name] = knowledge::findCall(text(step.name));
    if (const auto read = step.kind == Step::Kind::Read ? slots_.find(step.name) : slots_.end();
        read != slots_.end())
      read->second.isReadHere = true;
    const auto slot = step.kind == Step::Kind::IndirectCall ? slots_.find(step.name) : slots_.end();
    if (slot == slots_.end() || isCoresToCall(step.name))
      continue;
    // What the kernel's inline functions call, the core calls too.
    slot->second.isCalledHere |= !declarationOf(step.name).empty() || step.helper == 0;
  }
  for (const summary::Argument& argument : caller.arguments) {
    const FunctionId id = argument.isFunction ? find(caller.unit, argument.name) : noFunction;
    if (id != noFunction && &functions_[id] != &caller)
      passedOn_[id] = true;
  }
}

const knowledge::CallRule* Program::ruleOf(Text function) const {
  const auto found = rules_.find(function);
  return found == rules_.end() ? nullptr : found->second;
}

const knowledge::Transition* Program::transitionOf(Text function) const {
  const knowledge::CallRule* rule = ruleOf(function);
  return rule == nullptr || rule->transition == knowledge::Transition() ? nullptr
                                                                        : &rule->transition;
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
