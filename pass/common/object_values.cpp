#include "pass/common/object_values.h"

namespace lockgap::pass {
using namespace llvm;
using knowledge::Condition;
using knowledge::Object;
namespace {

class Evaluator {
public:
  Evaluator(const CallValues& call, const DebugTypes& types, IRBuilder<>& builder)
      : call_(call), types_(types), builder_(builder) {}

  Value* valueOf(const Object& object) {
    if (!canFollow(object, types_))
      return builder_.getInt64(keyOfName(object.name()));
    Value* value = rootOf(object);
    for (const Object::Step& step : object.steps)
      value = value == nullptr ? nullptr : follow(step, value);
    return value;
  }

  Value* truthOf(const Condition& condition) {
    using Relation = Condition::Relation;
    Value* left = valueOf(condition.left);
    Value* right = valueOf(condition.right);
    if (left == nullptr || right == nullptr)
      return nullptr;
    // In the type of the left side, so that `scan` sees the comparison that the source would make.
    if ((left->getType()->isPointerTy() && !isa<Constant>(right)) ||
        (left->getType()->isIntegerTy(1) && condition.relation > Relation::Unequal))
      left = asWord(left, builder_);
    right = left->getType()->isPointerTy()
                ? builder_.CreateIntToPtr(right, left->getType())
                : builder_.CreateTrunc(asWord(right, builder_), left->getType());
    switch (condition.relation) {
    case Relation::Equal:
      return builder_.CreateICmpEQ(left, right);
    case Relation::Unequal:
      return builder_.CreateICmpNE(left, right);
    case Relation::Above:
      return builder_.CreateICmpSGT(left, right);
    case Relation::AtLeast:
      return builder_.CreateICmpSGE(left, right);
    case Relation::AtMost:
      return builder_.CreateICmpSLE(left, right);
    case Relation::HasBits:
      return builder_.CreateIsNotNull(commonBits(left, right));
    case Relation::LacksBits:
      break;
    }
    return builder_.CreateIsNull(commonBits(left, right));
  }

private:
  Value* commonBits(Value* left, Value* right) {
    return builder_.CreateAnd(asWord(left, builder_), asWord(right, builder_));
  }

  static Value* usable(Value* value) {
    return value != nullptr && value->getType()->isIntOrPtrTy() ? value : nullptr;
  }

  Value* rootOf(const Object& object) {
    switch (object.root) {
    case Object::Root::Argument:
      return std::cmp_less(object.number, call_.arguments.size())
                 ? usable(call_.arguments[object.number])
                 : nullptr;
    case Object::Root::Result:
      return usable(call_.result);
    case Object::Root::PointerCall:
    case Object::Root::NumberCall:
      return callKernel(object);
    case Object::Root::Key:
    case Object::Root::Number:
    case Object::Root::None:
      break;
    }
    return builder_.getInt64(object.number);
  }

  CallInst* call(StringRef name, Type* result, ArrayRef<Value*> arguments) {
    SmallVector<Type*> parameters;
    for (const Value* argument : arguments)
      parameters.push_back(argument->getType());
    Module& module = *builder_.GetInsertBlock()->getModule();
    if (const Function* declared = module.getFunction(name))
      result = declared->getReturnType();
    return builder_.CreateCall(
        module.getOrInsertFunction(name, FunctionType::get(result, parameters, false)), arguments);
  }

  Value* callKernel(const Object& object) {
    SmallVector<Value*> arguments;
    for (const Object& argument : object.arguments)
      arguments.push_back(valueOf(argument));
    if (is_contained(arguments, nullptr))
      return nullptr;
    return usable(call(object.symbol,
                       object.root == Object::Root::NumberCall
                           ? static_cast<Type*>(builder_.getInt32Ty())
                           : builder_.getPtrTy(),
                       arguments));
  }

  /// A null pointer leads nowhere, so that the effect is left out.
  Value* offsetFrom(Value* base, Value* offset) {
    Value* address = builder_.CreatePtrAdd(base, offset);
    return call_.areUnchecked ? builder_.CreateSelect(builder_.CreateIsNull(base), base, address)
                              : address;
  }

  Value* loadWithoutFault(Value* address, std::uint64_t size) {
    CallInst* hook = call("__lockgap_load", builder_.getInt64Ty(),
                          {asWord(address, builder_), builder_.getInt64(size)});
    hook->setOnlyReadsMemory();
    hook->setDoesNotThrow();
    hook->addFnAttr(Attribute::WillReturn);
    return hook;
  }

  Value* load(Value* address, const Member& member) {
    constexpr std::uint64_t widest = 8;
    if (member.sizeInBytes == 0 || member.sizeInBytes > widest)
      return nullptr;
    Type* type = builder_.getIntNTy(member.sizeInBytes * 8);
    Value* value = call_.areUnchecked
                       ? builder_.CreateTrunc(loadWithoutFault(address, member.sizeInBytes), type)
                       : builder_.CreateLoad(type, address);
    if (!member.bits)
      return value;
    return builder_.CreateAnd(builder_.CreateLShr(value, member.bits->offset),
                              maskTrailingOnes<std::uint64_t>(member.bits->size));
  }

  Value* follow(const Object::Step& step, Value* value) {
    Value* base = value->getType()->isPointerTy()
                      ? value
                      : builder_.CreateIntToPtr(value, builder_.getPtrTy());
    if (step.kind == Object::Step::Kind::Element) {
      Value* index = valueOf(step.index.front());
      Value* stride = builder_.getInt64(types_.find(step.name)->getSizeInBits() / 8);
      return index == nullptr
                 ? nullptr
                 : offsetFrom(base, builder_.CreateMul(asWord(index, builder_), stride));
    }
    const Member member = types_.member(step.name).value_or(Member{});
    Value* offset = builder_.getInt64(member.offsetInBytes);
    return step.kind == Object::Step::Kind::Address
               ? offsetFrom(base, offset)
               : load(builder_.CreatePtrAdd(base, offset), member);
  }

  const CallValues& call_;
  const DebugTypes& types_;
  IRBuilder<>& builder_;
};

} // namespace

bool canFollow(const Object& object, const DebugTypes& types) {
  return all_of(object.steps, [&](const Object::Step& step) {
    if (step.kind == Object::Step::Kind::Element)
      return types.find(step.name) != nullptr && canFollow(step.index.front(), types);
    return types.member(step.name).has_value();
  });
}

Value* asWord(Value* value, IRBuilder<>& builder) {
  if (value->getType()->isPointerTy())
    return builder.CreatePtrToInt(value, builder.getInt64Ty());
  return value->getType()->isIntegerTy() ? builder.CreateZExtOrTrunc(value, builder.getInt64Ty())
                                         : builder.getInt64(0);
}

std::uint64_t keyOfName(StringRef name) {
  return lockgap_key_of_name(name.data(), name.size());
}

std::optional<Operands> operandsOf(const knowledge::Effect& effect, const CallValues& call,
                                   const DebugTypes& types, IRBuilder<>& builder) {
  Evaluator evaluator(call, types, builder);
  Value* object = evaluator.valueOf(effect.object);
  Value* amount = evaluator.valueOf(effect.amount);
  if (object == nullptr || amount == nullptr)
    return std::nullopt;
  Value* holds = builder.getTrue();
  for (const Condition& condition : effect.conditions) {
    Value* truth = evaluator.truthOf(condition);
    if (truth == nullptr)
      return std::nullopt;
    holds = isa<Constant>(holds) && cast<Constant>(holds)->isOneValue()
                ? truth
                : builder.CreateAnd(holds, truth);
  }
  return Operands{object, asWord(amount, builder), holds};
}

} // namespace lockgap::pass
