#include "analyzer/base/support/kernel_version.h"

#include <cctype>
#include <cstring>

namespace lockgap {

bool isTooOld(const std::string& release) {
  return std::isdigit(static_cast<unsigned char>(release[0])) != 0 &&
         strverscmp(release.c_str(), oldestKernel) < 0;
}

} // namespace lockgap
