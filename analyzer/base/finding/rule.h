#pragma once

#include <cstdint>
#include <string>

namespace lockgap {

/// Where a lock lies, seen from the field that it guards.
enum class LockPlace : std::uint8_t { SameObject, LinkedObject, OtherObject, Global };

/// "This field is accessed under this lock", with what speaks for it.
struct Rule {
  std::string variable;
  std::string lock;
  LockPlace lockPlace = LockPlace::OtherObject;
  /// The file that declares the field's struct, unless a kernel header does.
  std::string declaredIn;
  unsigned lockedContexts = 0;
  unsigned contexts = 0;
  /// The function whose lockdep_assert_held() or __must_hold() states it.
  std::string statedBy;
  /// Why only --all shows its violations. Empty for a rule that is well supported.
  std::string weakBecause;
  /// A run has shown a race for want of this lock.
  bool isSeeded = false;

  /// Such as "locked in 14 of 15 calling contexts".
  [[nodiscard]] std::string evidence() const;
};

std::string_view nameOf(LockPlace place);

} // namespace lockgap
