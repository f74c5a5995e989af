#pragma once

#include "common/descriptor.h"

#include <mutex>
#include <string>

namespace lockgap::guest {

/// Has the shell of fuzz.sh run its scripts, one at a time.
class Scripts {
public:
  static constexpr const char* folder = "/run/scripts";

  Scripts();

  /// False if there is no such script.
  bool run(const std::string& name);
  void mend();

private:
  void ask(const std::string& name);

  std::mutex mutex_;
  Descriptor requests_;
  Descriptor answers_;
};

} // namespace lockgap::guest
