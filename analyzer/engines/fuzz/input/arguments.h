#pragma once

#include "analyzer/engines/fuzz/input/inputs.h"
#include "analyzer/engines/fuzz/input/random.h"

namespace lockgap::fuzz {

/// Makes up what one action passes to the driver.
class Arguments {
public:
  /// `own` is the vocabulary of the code that serves the action, and `all` that of the driver.
  Arguments(Random& random, const Vocabulary& own, const Vocabulary& all)
      : random_(random), own_(own), all_(all) {}

  void fill(Action& action, const Ioctl& ioctl);
  /// Changes one part of what is there.
  void vary(Action& action, const Ioctl& ioctl);
  /// For the other verbs on a node.
  void fillCall(Action& action);
  /// For an attribute that shows this.
  std::string textFor(const std::string& shown);

private:
  std::uint64_t number(unsigned size);
  std::string keyword();
  std::string filledIn(const std::string& format);
  void fillMember(Action& action, const Member& member);

  Random& random_;
  const Vocabulary& own_;
  const Vocabulary& all_;
};

} // namespace lockgap::fuzz
