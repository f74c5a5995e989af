#include "pass/summarize/alias_graph.h"

#include "pass/common/llvm_versions.h"
#include "pass/summarize/inlining.h"

#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>

namespace lockgap::pass {
using namespace llvm;
using summary::Index;
using Kind = summary::Object::Kind;
namespace {

const Value* withoutSteps(const Value* pointer) {
  while (const auto* step = dyn_cast<GEPOperator>(pointer))
    pointer = step->getPointerOperand();
  return pointer;
}

/// The index, if the step goes to a struct of an array at one that is not constant.
const Value* elementIndexOf(const GEPOperator& step) {
  for (auto each = gep_type_begin(step); each != gep_type_end(step); ++each) {
    const Value* index = each.getOperand();
    if (isa<Constant>(index) || !each.getIndexedType()->isStructTy())
      continue;
    while (const auto* cast = dyn_cast<CastInst>(index))
      index = cast->getOperand(0);
    return index;
  }
  return nullptr;
}

/// The parameter that it is, as a tasklet's `unsigned long data`. Nothing for any other pointer.
const Argument* numberBehind(const Value* pointer) {
  const auto* cast = dyn_cast<IntToPtrInst>(pointer);
  return cast == nullptr ? nullptr : dyn_cast<Argument>(cast->getOperand(0));
}

bool isNullOrError(const Value* pointer) {
  return isa<ConstantPointerNull, UndefValue>(pointer) ||
         (Operator::getOpcode(pointer) == Instruction::IntToPtr &&
          numberBehind(pointer) == nullptr);
}

} // namespace

AliasGraph::AliasGraph(summary::Function& function, const DominatorTree& dominators)
    : objects_(function.objects), dominators_(dominators) {
  add(Kind::Unknown);
}

Index AliasGraph::add(Kind kind, Index origin) {
  objects_.push_back({kind, origin});
  return objects_.size() - 1;
}

Index AliasGraph::objectOf(const Value* pointer) {
  const Value* base = pointer;
  for (; const auto* step = dyn_cast<GEPOperator>(base); base = step->getPointerOperand()) {
    const Value* index = elementIndexOf(*step);
    const Index array = index == nullptr ? 0 : objectOf(step->getPointerOperand());
    // The elements of a new array are as new as it is.
    if (array == 0 || objects_[array].kind == Kind::Stack ||
        objects_[array].kind == Kind::Allocation)
      continue;
    const auto [element, isNew] = elements_.try_emplace({array, index});
    if (isNew)
      element->second = add(Kind::Element, array);
    return element->second;
  }
  if (const Argument* number = numberBehind(base))
    base = number;
  if (const auto known = nodes_.find(base); known != nodes_.end())
    return known->second;

  Index object = 0;
  if (const auto* parameter = dyn_cast<Argument>(base))
    object = parameter->hasByValAttr() || parameter->hasStructRetAttr()
                 ? add(Kind::Stack)
                 : add(Kind::Parameter, parameter->getArgNo());
  else if (isa<GlobalVariable>(base))
    object = add(Kind::Global);
  else if (isa<AllocaInst>(base))
    object = add(Kind::Stack);
  else if (!isNullOrError(base))
    object = add(Kind::Unknown);
  return nodes_[base] = object;
}

AliasGraph::Location AliasGraph::locationOf(const Value* pointer) {
  const DataLayout& layout = dominators_.getRoot()->getDataLayout();
  APInt offset(64, 0);
  ScaledIndices indices;
  for (const auto* step = dyn_cast<GEPOperator>(pointer); step != nullptr;
       step = dyn_cast<GEPOperator>(step->getPointerOperand()))
    step->collectOffset(layout, 64, indices, offset);

  const Value* index = indices.empty() ? nullptr : indices.front().first;
  while (const auto* cast = dyn_cast_or_null<CastInst>(index))
    index = cast->getOperand(0);
  return {objectOf(pointer), offset.getSExtValue(), indices.size() > 1 ? pointer : index};
}

Index AliasGraph::commonObject(ArrayRef<const Value*> pointers) {
  SmallVector<Index> objects;
  bool isWhole = true;
  for (const Value* pointer : pointers) {
    if (isNullOrError(pointer))
      continue;
    // A pointer that comes over a loop's back edge has no node yet.
    const Value* base = withoutSteps(pointer);
    if (isa<Instruction>(base) && !isa<AllocaInst>(base) && !nodes_.contains(base))
      isWhole = false;
    else
      objects.push_back(objectOf(pointer));
  }
  if (!isWhole)
    return objects.empty() ? add(Kind::Unknown) : add(Kind::Choice, objects.front());
  if (objects.empty())
    return 0;
  if (all_equal(objects))
    return objects.front();
  // Reusing an object or else allocating one leaves the caller as its only user either way.
  const bool isNew = all_of(objects, [&](Index object) {
    return objects_[object].kind == Kind::Allocation || objects_[object].kind == Kind::Stack;
  });
  return isNew ? add(Kind::Allocation) : add(Kind::Choice, objects.front());
}

Index AliasGraph::load(const LoadInst& load) {
  const Location location = locationOf(load.getPointerOperand());
  auto& edges = edges_[location];
  constexpr size_t mostStoresTried = 32;
  for (const Edge& edge : reverse(ArrayRef(edges).take_back(mostStoresTried))) {
    if (edge.store == nullptr || dominators_.dominates(edge.store, &load))
      return edge.target;
  }
  if (!edges.empty() && edges.front().store == nullptr)
    return edges.front().target;
  const Index holder = std::get<0>(location);
  const Index target = holder == 0 ? add(Kind::Unknown) : add(Kind::Pointee, holder);
  edges.insert(edges.begin(), {target, nullptr});
  return target;
}

void AliasGraph::store(const StoreInst& store) {
  const Index target = objectOf(store.getValueOperand());
  const Location location = locationOf(store.getPointerOperand());
  edges_[location].push_back({target, &store});
  const Index holder = std::get<0>(location);
  if (holder != target && objects_[holder].kind != Kind::Stack &&
      objects_[holder].kind != Kind::Allocation)
    escapes_[target].push_back(&store);
}

void AliasGraph::update(const Instruction& instruction, Index step) {
  if (const auto* stored = dyn_cast<StoreInst>(&instruction)) {
    if (stored->getValueOperand()->getType()->isPointerTy())
      store(*stored);
    return;
  }
  if (!instruction.getType()->isPointerTy())
    return;

  Index object = 0;
  if (const auto* loaded = dyn_cast<LoadInst>(&instruction)) {
    object = load(*loaded);
  } else if (const auto* phi = dyn_cast<PHINode>(&instruction)) {
    object = commonObject(SmallVector<const Value*>(phi->operand_values()));
  } else if (const auto* choice = dyn_cast<SelectInst>(&instruction)) {
    object = commonObject({choice->getTrueValue(), choice->getFalseValue()});
  } else if (const auto* call = dyn_cast<CallBase>(&instruction)) {
    const Function* callee = call->getCalledFunction();
    if (callee == nullptr || callee->isIntrinsic())
      object = add(Kind::Unknown);
    else
      object = allocates(*callee) ? add(Kind::Allocation) : add(Kind::Result, step);
  } else {
    return;
  }
  nodes_[&instruction] = object;
}

ArrayRef<const StoreInst*> AliasGraph::escapesOf(Index object) const {
  const auto found = escapes_.find(object);
  return found == escapes_.end() ? ArrayRef<const StoreInst*>() : found->second;
}

} // namespace lockgap::pass
