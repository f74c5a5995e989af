#include "pass/common/object_values.h"

#include <llvm/Support/xxhash.h>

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
    Value* value = rootOf(object);
    if (value == nullptr || object.steps.empty())
      return value;
    // A struct that this file never sees, or that this kernel lays out otherwise: all such objects
    // count as one, which errs on the side of silence.
    if (!canFollow(object))
      return builder_.getInt64(keyOfName(object.name()));
    for (const Object::Step& step : object.steps)
      value = follow(step, value);
    return value;
  }

  Value* truthOf(const Condition& condition) {
    Value* result = call_.result;
    Value* argument = argumentAt(condition.argument);
    switch (condition.kind) {
    case Condition::Kind::ObjectIsZero: {
      Value* value = valueOf(condition.object);
      return value == nullptr ? nullptr : builder_.CreateIsNull(value);
    }
    case Condition::Kind::ResultIsZero:
      return result == nullptr ? nullptr : builder_.CreateIsNull(result);
    case Condition::Kind::ResultIsNotZero:
      return result == nullptr ? nullptr : builder_.CreateIsNotNull(result);
    case Condition::Kind::ResultEqualsArgument:
      return result == nullptr || argument == nullptr
                 ? nullptr
                 : builder_.CreateICmpEQ(asWord(result, builder_), asWord(argument, builder_));
    case Condition::Kind::ArgumentHasBits:
      return argument == nullptr ? nullptr
                                 : builder_.CreateIsNotNull(builder_.CreateAnd(
                                       asWord(argument, builder_), condition.bits));
    case Condition::Kind::FunctionReturnsTrue:
      return builder_.CreateIsNotNull(callKernel(condition.function, builder_.getInt32Ty(), {}));
    }
    return nullptr;
  }

private:
  [[nodiscard]] Value* argumentAt(unsigned position) const {
    Value* argument = position < call_.arguments.size() ? call_.arguments[position] : nullptr;
    return argument != nullptr && argument->getType()->isIntOrPtrTy() ? argument : nullptr;
  }

  Value* rootOf(const Object& object) {
    switch (object.root) {
    case Object::Root::Argument:
      return argumentAt(object.number);
    case Object::Root::Result:
      return call_.result;
    case Object::Root::Key:
      return builder_.getInt64(object.number);
    case Object::Root::None:
      break;
    }
    return builder_.getInt64(0);
  }

  [[nodiscard]] bool canFollow(const Object& object) const {
    return all_of(object.steps, [&](const Object::Step& step) {
      if (step.kind == Object::Step::Kind::Element)
        return types_.find(step.name) != nullptr && canFollow(step.index.front());
      return step.kind == Object::Step::Kind::PointerCall ||
             step.kind == Object::Step::Kind::NumberCall || types_.member(step.name).has_value();
    });
  }

  Value* callKernel(StringRef name, Type* result, ArrayRef<Value*> arguments) {
    const SmallVector<Type*> parameters(arguments.size(), builder_.getPtrTy());
    Module& module = *builder_.GetInsertBlock()->getModule();
    if (const Function* declared = module.getFunction(name))
      result = declared->getReturnType();
    return builder_.CreateCall(
        module.getOrInsertFunction(name, FunctionType::get(result, parameters, false)), arguments);
  }

  Value* follow(const Object::Step& step, Value* value) {
    Value* base = value->getType()->isPointerTy()
                      ? value
                      : builder_.CreateIntToPtr(value, builder_.getPtrTy());
    if (step.kind == Object::Step::Kind::PointerCall)
      return callKernel(step.name, builder_.getPtrTy(), {base});
    if (step.kind == Object::Step::Kind::NumberCall)
      return callKernel(step.name, builder_.getInt32Ty(), {base});
    if (step.kind == Object::Step::Kind::Element) {
      Value* stride = builder_.getInt64(types_.find(step.name)->getSizeInBits() / 8);
      return builder_.CreatePtrAdd(
          base, builder_.CreateMul(asWord(valueOf(step.index.front()), builder_), stride));
    }
    const Member member = types_.member(step.name).value_or(Member{});
    Value* address = builder_.CreatePtrAdd(base, builder_.getInt64(member.offsetInBytes));
    if (step.kind == Object::Step::Kind::Address)
      return address;
    return builder_.CreateLoad(builder_.getIntNTy(member.sizeInBytes * 8), address);
  }

  const CallValues& call_;
  const DebugTypes& types_;
  IRBuilder<>& builder_;
};

} // namespace

Value* asWord(Value* value, IRBuilder<>& builder) {
  if (value->getType()->isPointerTy())
    return builder.CreatePtrToInt(value, builder.getInt64Ty());
  return value->getType()->isIntegerTy() ? builder.CreateZExtOrTrunc(value, builder.getInt64Ty())
                                         : builder.getInt64(0);
}

std::uint64_t keyOfName(StringRef name) {
  return (xxh3_64bits(name) >> 2U) | (1ULL << 62U);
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
