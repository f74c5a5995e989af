#pragma once

#include "analyzer/base/knowledge/knowledge.h"

#include <utility>

/// The vocabulary that rules are written in.
namespace lockgap::knowledge {

void addLockRules(Table& table);
void addOrderingRules(Table& table);
void addMemoryRules(Table& table);
void addNetRules(Table& table);
void addSoundRules(Table& table);
void addMediaRules(Table& table);
void addLifeCycleRules(Table& table);
void addDriverModelRules(Table& table);

inline void call(Table& table, Names functions, Effects effects) {
  table.calls.push_back({std::move(functions), std::move(effects), false});
}
inline void accessAndCall(Table& table, Names functions, Effects effects) {
  table.calls.push_back({std::move(functions), std::move(effects), true});
}
inline void callback(Table& table, Names callbacks, Effects effects) {
  table.callbacks.push_back({std::move(callbacks), std::move(effects)});
}

inline Effect lock(const Object& object, const Object& bit = {}) {
  return effect(Verb::Lock, object, bit);
}
inline Effect unlock(const Object& object, const Object& bit = {}) {
  return effect(Verb::Unlock, object, bit);
}
inline Effect release(const Object& object) {
  return effect(Verb::Release, object);
}
inline Effect acquire(const Object& object) {
  return effect(Verb::Acquire, object);
}
inline Effect post(const Object& object) {
  return event(LOCKGAP_POST, object);
}
inline Effect releaseOnReturn(const Object& object) {
  return event(LOCKGAP_RELEASE_ON_RETURN, object);
}
inline Effect afterAll() {
  return event(LOCKGAP_AFTER_ALL, named("everything"));
}

inline Object published() {
  return key(LOCKGAP_KEY_PUBLISHED);
}
inline Object returned() {
  return key(LOCKGAP_KEY_RETURNED);
}
inline Object fence() {
  return key(LOCKGAP_KEY_FENCE);
}
inline Object device() {
  return key(LOCKGAP_KEY_DEVICE);
}
inline Object irq(const Object& number) {
  return number.tagged("irq");
}

inline Condition ifZero() {
  return {Condition::Kind::ResultIsZero, 0, 0, {}, {}};
}
inline Condition ifNotZero() {
  return {Condition::Kind::ResultIsNotZero, 0, 0, {}, {}};
}
inline Condition ifResultIs(unsigned argument) {
  return {Condition::Kind::ResultEqualsArgument, argument, 0, {}, {}};
}
inline Condition ifBits(unsigned argument, std::uint64_t bits) {
  return {Condition::Kind::ArgumentHasBits, argument, bits, {}, {}};
}
inline Condition ifZero(Object value) {
  return {Condition::Kind::ObjectIsZero, 0, 0, {}, std::move(value)};
}
inline Condition ifTrue(std::string function) {
  return {Condition::Kind::FunctionReturnsTrue, 0, 0, std::move(function), {}};
}

inline Effects operator+(Effects first, const Effects& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

/// Callbacks that the core runs one after the other, each knowing what the last one did.
inline Effects inTurn(const Object& object) {
  return {acquire(object), releaseOnReturn(object)};
}

/// A core lock that guards a life cycle. Unlike a driver's lock, handing it over does order: the
/// core decides under it which callback may run next.
inline Effects underConfigurationLock(const Object& object) {
  return Effects{lock(object)} + inTurn(object);
}

} // namespace lockgap::knowledge
