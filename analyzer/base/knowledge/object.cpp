#include "analyzer/base/knowledge/object.h"

#include <utility>

namespace lockgap::knowledge {
namespace {

Object extended(Object object, Object::Step step) {
  object.steps.push_back(std::move(step));
  return object;
}

} // namespace

Object Object::at(std::string member) const {
  return extended(*this, {Step::Kind::Address, std::move(member), {}});
}

Object Object::load(std::string member) const {
  return extended(*this, {Step::Kind::Load, std::move(member), {}});
}

Object Object::element(std::string type, Object index) const {
  return extended(*this, {Step::Kind::Element, std::move(type), {std::move(index)}});
}

Object Object::through(std::string function) const {
  return extended(*this, {Step::Kind::PointerCall, std::move(function), {}});
}

Object Object::measuredBy(std::string function) const {
  return extended(*this, {Step::Kind::NumberCall, std::move(function), {}});
}

Object Object::tagged(std::string name) const {
  Object object = *this;
  object.tag = std::move(name);
  return object;
}

std::string Object::name() const {
  return steps.empty() ? tag : steps.back().name;
}

std::string Object::lockName() const {
  return !steps.empty() && steps.back().kind == Step::Kind::Load ? name() + "[]" : name();
}

Object arg(unsigned position) {
  return {Object::Root::Argument, position, {}, {}};
}

Object result() {
  return {Object::Root::Result, 0, {}, {}};
}

Object key(lockgap_key wellKnown) {
  return {Object::Root::Key, wellKnown, {}, {}};
}

Object named(std::string name) {
  return Object().tagged(std::move(name));
}

} // namespace lockgap::knowledge
