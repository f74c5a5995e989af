#include "analyzer/engines/scan/overlaps.h"

namespace lockgap::scan {

Overlaps::Overlaps(const Program& program, const UsesByField& uses) : uses_(uses) {
  using Struct = std::pair<std::string_view, std::string_view>;
  const auto structOf = [&](Text name) {
    return Struct(program.ownerOf(name), program.declarationOf(name));
  };
  std::map<Struct, std::vector<Text>> members;
  for (const auto& [field, ofField] : uses) {
    if (!program.isPointee(field))
      members[structOf(field)].push_back(field);
  }
  for (const auto& [field, span] : program.spans()) {
    if (!uses.contains(field))
      continue;
    for (const Text other : members[structOf(field)]) {
      const auto theirs = program.spans().find(other);
      if (other > field && theirs != program.spans().end() &&
          span.offset < theirs->second.offset + theirs->second.size &&
          theirs->second.offset < span.offset + span.size)
        add(field, other);
    }
    for (const Text inner : span.type == 0 ? std::vector<Text>() : members[structOf(span.type)])
      add(field, inner);
  }
}

void Overlaps::add(Text one, Text other) {
  others_.emplace(one, other);
  others_.emplace(other, one);
}

std::vector<Use> Overlaps::usesBeside(Text field) const {
  std::vector<Use> found;
  for (auto [other, end] = others_.equal_range(field); other != end; ++other) {
    // A read of another bit-field gets the same bits whoever comes first.
    std::ranges::copy_if(uses_.at(other->second), std::back_inserter(found), [](const Use& use) {
      return use.isWrite() || !use.traits->has(Trait::BitField);
    });
  }
  return found;
}

} // namespace lockgap::scan
