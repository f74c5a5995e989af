#pragma once

#include "analyzer/base/support/error.h"

#include <functional>

namespace lockgap {

/// What the user would be told if `action` failed.
inline std::string failureOf(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what() + ("\n" + error.nextStep());
  }
  return "no error";
}

} // namespace lockgap
