#include "pass/summarize/steps.h"

#include "pass/common/caller_names.h"
#include "pass/common/field_names.h"
#include "pass/common/pointer_origins.h"
#include "pass/summarize/lock_names.h"
#include "pass/summarize/values.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Operator.h>

namespace lockgap::pass {
using namespace llvm;
using knowledge::TypeKind;
using knowledge::Verb;
using summary::Index;
using summary::Step;
namespace {

std::uint8_t parameterOf(const Value* value) {
  const auto* parameter = dyn_cast<Argument>(value);
  return parameter == nullptr ? summary::noParameter
                              : std::min<unsigned>(parameter->getArgNo(), summary::noParameter);
}

/// __ADDRESSABLE() and annotations mention a function, but nobody calls it through them.
bool isAddressTaken(const Function& function) {
  return any_of(function.uses(), [](const Use& use) {
    if (const auto* call = dyn_cast<CallBase>(use.getUser()))
      return !call->isCallee(&use);
    const User* user = use.getUser();
    while (isa<ConstantAggregate>(user) && user->hasOneUser())
      user = user->user_back();
    const auto* global = dyn_cast<GlobalVariable>(user);
    return !isa<BlockAddress>(user) &&
           (global == nullptr ||
            !(global->getName().starts_with("llvm.") || global->getSection().contains("discard")));
  });
}

/// Which element of an array of numbers or pointers is accessed: its index, "any", or nothing.
void addElement(const Marker& access, Traits& traits) {
  const auto* step = dyn_cast<GEPOperator>(access.object());
  if (step == nullptr || step->getSourceElementType()->isStructTy() ||
      !step->getResultElementType()->isIntOrPtrTy() || step->getNumIndices() == 0)
    return;
  const auto* index = dyn_cast<ConstantInt>(step->getOperand(step->getNumIndices()));
  // A pointer that a helper has moved on says nothing by its last step.
  if (index == nullptr)
    traits.add(Trait::AnyElement);
  else if (step->getSourceElementType()->isArrayTy())
    traits.element = index->getSExtValue();
}

/// spin_lock() and raw_spin_lock() end in one function, so only the lock's type tells them apart.
bool isRawSpinlock(const Value* lock) {
  bool isRaw = false;
  const auto isWrapper = [&](const Type* type) {
    const StringRef name = type->isStructTy() ? type->getStructName() : "";
    isRaw |= name == "struct.raw_spinlock";
    return name == "struct.spinlock";
  };
  for (const auto* step = dyn_cast<GEPOperator>(lock); step != nullptr;
       step = dyn_cast<GEPOperator>(lock)) {
    if (isWrapper(step->getResultElementType()) || isWrapper(step->getSourceElementType()))
      return false;
    lock = step->getPointerOperand();
  }
  const auto* global = dyn_cast<GlobalVariable>(lock);
  return (global == nullptr || !isWrapper(global->getValueType())) && isRaw;
}

/// What the access loads or stores, or what its assembly returns.
const Value* valueMovedAt(const Marker& access) {
  const Instruction* next = access.call->getNextNode();
  while (Notebook::isMarker(*next))
    next = next->getNextNode();
  if (const auto* call = dyn_cast<CallInst>(next); call != nullptr && call->isInlineAsm()) {
    if (call->use_empty())
      return nullptr;
    const auto part =
        find_if(call->users(), [](const User* user) { return isa<ExtractValueInst>(user); });
    return part == call->user_end() ? static_cast<const Value*>(call) : *part;
  }
  if (getLoadStorePointerOperand(next) != access.object())
    return nullptr;
  return isa<StoreInst>(next) ? next->getOperand(0) : next;
}

class StepWriter {
public:
  StepWriter(Function& source, Notebook& notebook, Texts& texts)
      : source_(source), notebook_(notebook), texts_(texts), dominators_(source),
        markers_(notebook.markersOf(source)), names_(markers_), aliases_(function_, dominators_),
        values_(function_, aliases_, numbers_) {
    for (Marker& marker : markers_)
      markerAt_[marker.call] = &marker;
    for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&source)) {
      numbers_[block] = order_.size();
      order_.push_back(block);
    }
  }

  summary::Function write(ArrayRef<std::string> required) {
    const DISubprogram* subprogram = source_.getSubprogram();
    function_.name = texts_.of(source_.getName());
    function_.position = {fileOf(subprogram->getFile()), subprogram->getLine(), 1};
    function_.isStatic = source_.hasLocalLinkage();
    function_.isAddressTaken = isAddressTaken(source_);
    for (const std::string& lock : required)
      function_.steps.push_back({.kind = Step::Kind::Require,
                                 .name = texts_.ofName(lock),
                                 .position = function_.position});
    for (BasicBlock* block : order_)
      writeBlock(*block);
    writeValues();
    return std::move(function_);
  }

private:
  summary::Text fileOf(const DIFile* file) {
    return texts_.of(notebook_.files.describe(file).name);
  }

  Step stepAt(const Instruction& instruction, Step::Kind kind) {
    Step step{.kind = kind, .position = function_.position};
    const DILocation* frame = instruction.getDebugLoc();
    const DILocation* inner = nullptr;
    while (frame != nullptr && frame->getInlinedAt() != nullptr)
      inner = std::exchange(frame, frame->getInlinedAt());
    if (frame != nullptr && frame->getLine() != 0)
      step.position = {fileOf(frame->getFile()), frame->getLine(), frame->getColumn()};
    if (inner != nullptr)
      step.helper = texts_.of(inner->getScope()->getSubprogram()->getName());
    return step;
  }

  void writeBlock(BasicBlock& block) {
    declared_ = declaredAtStart_.lookup(&block);
    bitMask_.reset();
    for (Instruction& instruction : block) {
      aliases_.update(instruction, function_.steps.size());
      auto* call = dyn_cast<CallBase>(&instruction);
      if (Marker* marker = markerAt_.lookup(&instruction)) {
        if (marker->note.kind == Note::Kind::Access)
          writeAccess(*marker);
        else if (marker->note.kind == Note::Kind::Effect)
          writeEffect(*marker);
      } else if (call != nullptr && !call->isInlineAsm() && !isa<IntrinsicInst>(call)) {
        writeCall(*call);
      }
    }
    for (const BasicBlock* next : successors(&block))
      declaredAtStart_.try_emplace(next, declared_);
    function_.blocks.emplace_back().end = function_.steps.size();
  }

  summary::Text membersEnclosing(const Value* pointer, const Field& field) {
    std::vector<std::string> names;
    for (const Field& member : membersAround(notebook_.types, pointer, source_.getDataLayout())) {
      if (member.owner == field.owner)
        names.clear();
      else if (!member.owner.empty())
        names.push_back(texts_.qualified(member.name()));
    }
    if (!names.empty())
      return texts_.of(llvm::join(names, summary::within));
    const auto* global = dyn_cast<GlobalVariable>(getUnderlyingObject(pointer));
    const std::string name =
        global == nullptr ? field.owner : fieldOfGlobal(notebook_.types, *global, {}).name();
    return name == field.owner || global->isDeclaration() ? 0 : texts_.ofName(name);
  }

  /// A plain store of the pointer publishes nothing yet: that takes an unlock or a post as well.
  [[nodiscard]] bool isPublished(Index object, const Instruction& access) const {
    if (function_.objects[object].kind != summary::Object::Kind::Allocation)
      return false;
    return any_of(aliases_.escapesOf(object), [&](const StoreInst* escape) {
      return any_of(unlocks_, [&](const Instruction* unlock) {
        return dominators_.dominates(escape, unlock) && dominators_.dominates(unlock, &access);
      });
    });
  }

  void writeAccess(Marker& marker) {
    names_.sharpen(marker);
    const Note& note = marker.note;
    const Field& field = note.field;
    if (field.kind == TypeKind::Unshared || field.kind == TypeKind::Lock ||
        isNeverShared(marker.object()) || (field.isVague && !note.parameter) ||
        isPerCpu(marker.object()))
      return;

    const bool writes = (note.flags & LOCKGAP_SITE_WRITE) != 0;
    Step step = stepAt(*marker.call, writes ? Step::Kind::Write : Step::Kind::Read);
    if (field.isVague)
      step.parameter = *note.parameter;
    else
      step.name = texts_.ofName(field.name());
    step.object = aliases_.objectOf(marker.object());
    step.enclosing = membersEnclosing(marker.object(), field);
    Traits traits = note.traits;
    if ((note.flags & LOCKGAP_SITE_MARKED) != 0)
      traits.add(Trait::Marked);
    addElement(marker, traits);
    if (writes && bitMask_)
      traits.masks = {*std::exchange(bitMask_, std::nullopt)};
    step.traits = texts_.of(join(traits.words(), " "));
    step.flags = (declared_ != 0 ? Step::Declared : 0) | (field.isLink ? Step::ListLink : 0) |
                 (field.kind == TypeKind::Statistics ? Step::Statistic : 0) |
                 (isPublished(step.object, *marker.call) ? Step::Published : 0);
    if (const Value* moved = valueMovedAt(marker))
      moved_.emplace_back(function_.steps.size(), moved);
    function_.steps.push_back(step);
  }

  /// Inlining drops the step to a struct's first member, as in uart_port_lock(), but not its name.
  std::string lockAt(Value* pointer) {
    const DataLayout& layout = source_.getDataLayout();
    const Field seen = lockBehind(notebook_.types, pointer, layout);
    const Field* named = names_.innermostAt(placeOf(*pointer, layout));
    if (named != nullptr && (seen.isVague || named->sizeInBytes < seen.sizeInBytes))
      return named->name();
    return nameOfLock(notebook_.types, pointer, layout);
  }

  Step lockStep(const Instruction& at, Step::Kind kind, const Value* lock, StringRef name) {
    Step step = stepAt(at, kind);
    step.name = texts_.ofName(name);
    step.object = aliases_.objectOf(lock);
    if (step.name == 0)
      step.parameter = parameterOf(getUnderlyingObject(lock, 0));
    return step;
  }

  void writeEffect(const Marker& marker) {
    const knowledge::Effect& effect = marker.note.effect;
    const auto isEvent = [&](lockgap_event event) {
      return effect.verb == Verb::Event && effect.event == event;
    };
    // An atomic bit operation follows, whose assembly would not say which bit it changes.
    if (const auto* bit = dyn_cast<ConstantInt>(marker.amount());
        bit != nullptr && effect.amount.root != knowledge::Object::Root::None &&
        (effect.verb == Verb::Release || isEvent(LOCKGAP_UNLOCK_TOKEN))) {
      const std::uint64_t mask = std::uint64_t{1} << (bit->getZExtValue() % 64);
      bitMask_ = static_cast<std::int64_t>(effect.verb == Verb::Release ? mask : ~mask);
    }
    if (isEvent(LOCKGAP_DECLARE_BEGIN))
      ++declared_;
    else if (isEvent(LOCKGAP_DECLARE_END))
      declared_ -= declared_ != 0 ? 1 : 0;
    else if (isEvent(LOCKGAP_INIT_LOCK))
      function_.steps.push_back(
          lockStep(*marker.call, Step::Kind::InitLock, marker.object(), lockAt(marker.object())));
    else if (effect.verb == Verb::Lock)
      writeLocking(marker, Step::Kind::Lock);
    else if (effect.verb == Verb::Unlock || isEvent(LOCKGAP_UNLOCK_TOKEN))
      writeLocking(marker, Step::Kind::Unlock);
  }

  void writeLocking(const Marker& marker, Step::Kind kind) {
    const knowledge::Effect& effect = marker.note.effect;
    std::string name = effect.object.lockName();
    if (name.empty())
      name = lockAt(marker.object());
    if (const auto* bit = dyn_cast<ConstantInt>(marker.amount());
        bit != nullptr && !name.empty() && effect.amount.root != knowledge::Object::Root::None)
      name += "#" + std::to_string(bit->getZExtValue());
    Step step = lockStep(*marker.call, kind, marker.object(), name);
    const bool isToken = (effect.lockFlags & LOCKGAP_LOCK_TOKEN) != 0 || effect.verb == Verb::Event;
    step.flags = ((effect.lockFlags & LOCKGAP_LOCK_SHARED) != 0 ? Step::Shared : 0) |
                 (isToken ? Step::Token : 0);
    if (effect.verb == Verb::Unlock)
      unlocks_.push_back(marker.call);
    conditions_.emplace_back(function_.steps.size(), marker.condition());
    if (kind == Step::Kind::Lock) {
      if (isRawSpinlock(marker.object()))
        step.flags |= Step::Raw;
      // guard() unlocks only if its pointer is not NULL.
      step.firstArgument = function_.arguments.size();
      step.argumentCount = 1;
      arguments_.emplace_back(step.firstArgument, marker.object());
      function_.arguments.emplace_back();
    }
    function_.steps.push_back(step);
  }

  void writeCall(CallBase& call) {
    const auto* callee = dyn_cast<Function>(call.getCalledOperand()->stripPointerCastsAndAliases());
    const StringRef name = callee == nullptr ? "" : callee->getName();
    const bool states = knowledge::matchesAny(knowledge::table().lockAssertions, name);
    if (call.arg_size() > 0 &&
        (states || knowledge::matchesAny(knowledge::table().lockQuestions, name))) {
      function_.steps.push_back(lockStep(call, states ? Step::Kind::Require : Step::Kind::Suspect,
                                         call.getArgOperand(0), lockAt(call.getArgOperand(0))));
      return;
    }

    Step step = stepAt(call, callee == nullptr ? Step::Kind::IndirectCall : Step::Kind::Call);
    step.name = texts_.of(name);
    if (const auto* load = dyn_cast<LoadInst>(call.getCalledOperand())) {
      const Field callback =
          fieldBehind(notebook_.types, load->getPointerOperand(), {0, 64}, source_.getDataLayout());
      step.name = callback.isVague ? 0 : texts_.ofName(callback.name());
    }
    step.parameter = parameterOf(call.getCalledOperand());
    if (!knowledge::matchesAny(knowledge::table().printers, name)) {
      writeArguments(call, step);
      if (!call.use_empty())
        conditions_.emplace_back(function_.steps.size(), &call);
    }
    function_.steps.push_back(step);
  }

  void writeArguments(CallBase& call, Step& step) {
    const Call named = names_.withArgumentNames(call);
    step.firstArgument = function_.arguments.size();
    step.argumentCount = call.arg_size();
    for (const Use& use : call.args()) {
      summary::Argument argument{.parameter = parameterOf(use)};
      const auto name = named.argumentNames.find(use.getOperandNo());
      if (const auto* function = dyn_cast<Function>(use)) {
        argument.isFunction = true;
        argument.name = texts_.of(function->getName());
      } else if (name != named.argumentNames.end() && !name->second.starts_with('#')) {
        argument.name = texts_.ofName(name->second);
      } else if (const auto* global = dyn_cast<GlobalVariable>(use);
                 global && !global->isConstant()) {
        argument.name = texts_.ofName(fieldOfGlobal(notebook_.types, *global, {}).name());
      }
      if (use->getType()->isPointerTy())
        argument.object = aliases_.objectOf(use);
      else if (const auto* number = dyn_cast<PtrToIntOperator>(use))
        argument.object = aliases_.objectOf(number->getPointerOperand());
      if (argument.name == 0)
        arguments_.emplace_back(function_.arguments.size(), use);
      function_.arguments.push_back(argument);
    }
  }

  /// Last, when the alias graph is whole.
  void writeValues() {
    if (!unlocks_.empty())
      values_.trustRepeatedLoads(source_);
    SmallVector<const Value*> returned;
    for (const auto& [block, source] : zip(function_.blocks, order_)) {
      const Instruction* end = source->getTerminator();
      for (unsigned next = 0; next < end->getNumSuccessors(); ++next)
        block.edges.push_back(
            {numbers_.lookup(end->getSuccessor(next)), values_.conditionOf(*end, next), {}});
      block.returns = isa<ReturnInst>(end);
      if (block.returns && end->getNumOperands() != 0) {
        block.result = values_.of(end->getOperand(0));
        returned.push_back(end->getOperand(0));
      }
    }
    if (source_.getReturnType()->isPointerTy())
      function_.returnedObject = aliases_.commonObject(returned);
    for (const auto& [step, value] : conditions_)
      function_.steps[step].value = values_.of(value);
    for (const auto& [argument, value] : arguments_)
      function_.arguments[argument].value = values_.of(value);
    writeAssignments();
    for (const auto& [step, value] : moved_)
      writeMoved(function_.steps[step], *value);
  }

  void writeMoved(Step& access, const Value& value) {
    summary::Argument moved{.value = access.kind == Step::Kind::Read || isa<Instruction>(value)
                                         ? values_.known(&value)
                                         : 0};
    if (value.getType()->isPointerTy() && !isa<Function>(value))
      moved.object = aliases_.objectOf(&value);
    // A pointer to a lock is known by what is stored in it.
    if (access.kind == Step::Kind::Write && isa<GEPOperator, GlobalVariable>(value)) {
      if (const Field target = lockBehind(notebook_.types, &value, source_.getDataLayout());
          target.kind == TypeKind::Lock && !target.isVague)
        moved.name = texts_.ofName(target.name());
    }
    if (moved.object == 0 && moved.value == 0)
      return;
    access.firstArgument = function_.arguments.size();
    access.argumentCount = 1;
    function_.arguments.push_back(moved);
  }

  void writeAssignments() {
    // The list grows meanwhile.
    size_t done = 0;
    while (done < values_.phis().size()) {
      const PHINode* phi = values_.phis()[done++];
      for (const BasicBlock* from :
           SmallSetVector<const BasicBlock*, 4>(phi->block_begin(), phi->block_end())) {
        const summary::Assignment assignment{values_.of(phi),
                                             values_.of(phi->getIncomingValueForBlock(from))};
        for (summary::Edge& edge : function_.blocks[numbers_.lookup(from)].edges) {
          if (edge.target == numbers_.lookup(phi->getParent()))
            edge.assignments.push_back(assignment);
        }
      }
    }
  }

  Function& source_;
  Notebook& notebook_;
  Texts& texts_;
  summary::Function function_;
  DominatorTree dominators_;
  std::vector<Marker> markers_;
  CallerNames names_;
  std::vector<BasicBlock*> order_;
  BlockNumbers numbers_;
  AliasGraph aliases_;
  Values values_;
  DenseMap<const Instruction*, Marker*> markerAt_;
  DenseMap<const BasicBlock*, unsigned> declaredAtStart_;
  unsigned declared_ = 0;
  SmallVector<const Instruction*> unlocks_;
  /// The steps and the arguments that still need their values.
  std::vector<std::pair<Index, const Value*>> conditions_;
  std::vector<std::pair<Index, const Value*>> arguments_;
  std::vector<std::pair<Index, const Value*>> moved_;
  std::optional<std::int64_t> bitMask_;
};

} // namespace

summary::Function summarize(Function& function, Notebook& notebook, Texts& texts,
                            ArrayRef<std::string> required) {
  return StepWriter(function, notebook, texts).write(required);
}

} // namespace lockgap::pass
