#pragma once

#include "analyzer/engines/scan/paths.h"

#include <functional>

namespace lockgap::scan {

/// The fields by which `open` tells whether a device is in use, and which `release` changes back.
class UseCounts {
public:
  explicit UseCounts(const Contexts& contexts);

  /// Whether a test of such a field decides that the access is made, as for the first user only.
  [[nodiscard]] bool decideOn(const Use& use) const;
  /// Whether the module's count is a mere flag, so that it never has a second user.
  [[nodiscard]] bool admitOneUser(Text module) const { return withFlag_.contains(module); }
  /// Whether its `open` lets in any number of users, and gives them no object of their own.
  [[nodiscard]] bool shareDevice(Text module) const {
    return withOpen_.contains(module) && !admitOneUser(module) && !withOwnObjects_.contains(module);
  }

private:
  void forEachAccess(const Function& function, const Step& step, unsigned depth,
                     const std::function<void(const Step&)>& visit) const;
  [[nodiscard]] bool isTest(const Step& access) const;

  const Contexts& contexts_;
  const Program& program_;
  std::set<Text> fields_;
  /// Modules.
  std::set<Text> withOpen_;
  std::set<Text> withFlag_;
  std::set<Text> withOwnObjects_;
};

} // namespace lockgap::scan
