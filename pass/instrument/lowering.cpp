#include "pass/instrument/lowering.h"

#include "pass/common/hook_calls.h"
#include "pass/common/object_values.h"
#include "pass/instrument/hooks.h"
#include "pass/instrument/runs.h"
#include "pass/instrument/selection.h"

#include <map>

namespace lockgap::pass {
using namespace llvm;
namespace {

/// A model's effects often follow the same pointers, and no optimiser comes after this pass.
void shareValues(BasicBlock& block) {
  for (Instruction& later : make_early_inc_range(block)) {
    const auto before = make_range(block.begin(), later.getIterator());
    const auto same =
        find_if(before, [&](const Instruction& earlier) { return earlier.isIdenticalTo(&later); });
    if (same == before.end() || later.mayHaveSideEffects() || isa<LoadInst>(later))
      continue;
    later.replaceAllUsesWith(&*same);
    later.eraseFromParent();
  }
}

class Lowering {
public:
  Lowering(Module& module, Notebook& notebook)
      : module_(module), notebook_(notebook), builder_(module.getContext()),
        sites_(module, notebook.files), hooks_(builder_, sites_) {}

  void lower(Function& function) {
    const Selection selection = selectHooks(function, notebook_);
    const bool getsHooks = mayBeInstrumented(function) && needsFrame(function, selection);
    if (getsHooks)
      instrument(function, selection);
    for (const Marker& marker : selection.markers)
      marker.call->eraseFromParent();
    if (getsHooks)
      hooks_.finish(function);
  }

  void finish() {
    for (const Binding& binding : notebook_.bindings) {
      if (auto* function = dyn_cast_or_null<Function>(static_cast<Value*>(binding.function)))
        sites_.addBinding(binding, *function, modelFor(binding.rule));
    }
    sites_.finish(notebook_.summary, std::move(notebook_.inputs));
  }

private:
  bool needsFrame(const Function& function, const Selection& selection) {
    return !selection.markers.empty() || coreMayCall(function) ||
           any_of(selection.calls, [&](const Call& call) {
             const Function* callee = call.instruction->getCalledFunction();
             return callee == nullptr || !callee->isDeclaration() ||
                    !notebook_.files.belongsToKernel(*callee);
           });
  }

  void instrument(Function& function, const Selection& selection) {
    const std::vector<Run> runs = runsOfAccesses(function, selection.markers);
    hookEntryAndExits(function, selection);
    for (const Call& call : selection.calls) {
      builder_.SetInsertPoint(call.instruction);
      hooks_.noteCall(call);
    }
    for (const Marker& marker : selection.markers) {
      if (marker.note.kind != Note::Kind::Effect)
        continue;
      builder_.SetInsertPoint(marker.call);
      hooks_.apply(marker.note, {marker.object(), marker.amount(), marker.condition()},
                   marker.call->getDebugLoc());
    }
    for (const Run& run : runs) {
      builder_.SetInsertPoint(run.accesses.back()->call);
      hooks_.count(run.counted);
      hooks_.check(run.accesses);
    }
    example_ = &function;
  }

  void hookEntryAndExits(Function& function, const Selection& selection) {
    // The optimiser may have found it free of side effects, which no longer holds.
    function.removeFnAttr(Attribute::Memory);
    builder_.SetInsertPointPastAllocas(&function);
    builder_.SetCurrentDebugLocation({});
    hooks_.enter(function);
    for (AllocaInst* local : selection.sharedLocals) {
      const auto size = local->getAllocationSize(module_.getDataLayout());
      if (size && local->isStaticAlloca() && local->comesBefore(&*builder_.GetInsertPoint()))
        hooks_.announce(local, builder_.getInt64(*size));
    }
    SmallVector<Instruction*> exits;
    for (BasicBlock& block : function) {
      CallInst* tailCall = block.getTerminatingMustTailCall();
      if (isa<ReturnInst>(block.getTerminator()))
        exits.push_back(tailCall != nullptr ? tailCall : block.getTerminator());
    }
    for (Instruction* exit : exits) {
      builder_.SetInsertPoint(exit);
      hooks_.exit(function);
    }
  }

  /// A function that tells the runtime what the core has done before it calls into a callback.
  Function* modelFor(const knowledge::CallbackRule* rule) {
    if (rule == nullptr || rule->effects.empty())
      return nullptr;
    Function*& model = models_[rule];
    if (model != nullptr)
      return model;

    model = declareModel();
    builder_.SetInsertPoint(BasicBlock::Create(module_.getContext(), "", model));
    builder_.SetCurrentDebugLocation({});
    hooks_.enterModel(*model);
    CallValues values{.areUnchecked = true};
    for (Argument& argument : drop_end(model->args()))
      values.arguments.push_back(&argument);
    for (knowledge::Effect effect : rule->effects) {
      if (effect.audience == knowledge::Audience::Scan)
        continue;
      if (effect.verb == knowledge::Verb::Lock && !canFollow(effect.object, notebook_.types)) {
        if ((effect.lockFlags & LOCKGAP_LOCK_OPTIONAL) != 0)
          continue;
        effect.lockFlags |= LOCKGAP_LOCK_UNCHECKED;
      }
      if (const auto operands = operandsOf(effect, values, notebook_.types, builder_))
        hooks_.apply(Note::of(effect), *operands, nullptr);
    }
    builder_.CreateRet(model->getArg(LOCKGAP_MODEL_ARGUMENTS));
    shareValues(model->getEntryBlock());
    return model;
  }

  Function* declareModel() {
    SmallVector<Type*> parameters(LOCKGAP_MODEL_ARGUMENTS + 1, builder_.getInt64Ty());
    parameters.back() = builder_.getPtrTy();
    Function* model =
        Function::createWithDefaultAttr(FunctionType::get(builder_.getPtrTy(), parameters, false),
                                        Function::InternalLinkage, 0, "__lockgap_model", &module_);
    model->addFnAttr(Attribute::NoUnwind);
    model->addFnAttr(Attribute::NoRedZone);
    // The kernel's mitigations, padding and alignment are attributes of each function.
    if (example_ != nullptr) {
      model->setAlignment(example_->getAlign());
      for (const Attribute attribute : example_->getAttributes().getFnAttrs()) {
        if (attribute.isStringAttribute())
          model->addFnAttr(attribute);
      }
    }
    return model;
  }

  Module& module_;
  Notebook& notebook_;
  IRBuilder<> builder_;
  SiteTable sites_;
  Hooks hooks_;
  std::map<const knowledge::CallbackRule*, Function*> models_;
  const Function* example_ = nullptr;
};

} // namespace

void lowerModule(Module& module, Notebook& notebook) {
  SmallVector<Function*> defined;
  for (Function& function : module) {
    if (!function.isDeclaration())
      defined.push_back(&function);
  }
  Lowering lowering(module, notebook);
  for (Function* function : defined)
    lowering.lower(*function);
  lowering.finish();
  if (Function* marker = module.getFunction(markerName))
    marker->eraseFromParent();
}

} // namespace lockgap::pass
