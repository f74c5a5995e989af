#include "analyzer/base/knowledge/object.h"

namespace lockgap::knowledge {

std::string Object::name() const {
  return steps.empty() ? tag : steps.back().name;
}

std::string Object::lockName() const {
  return !steps.empty() && steps.back().kind == Step::Kind::Load ? name() + "[]" : name();
}

const std::string& Object::salt() const {
  return root == Root::None && !symbol.empty() ? symbol : tag;
}

} // namespace lockgap::knowledge
