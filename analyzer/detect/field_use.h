#pragma once

#include "analyzer/detect/trace.h"

#include <map>
#include <optional>
#include <set>
#include <string>

namespace lockgap {

/// How the whole driver treats each field: which locks it holds, and what it does with the value.
class FieldUse {
public:
  explicit FieldUse(const Trace& trace);

  [[nodiscard]] std::optional<Guard> guardOf(const std::string& field) const;
  /// At how many of the field's sites that ran the lock was held.
  [[nodiscard]] unsigned sitesUnder(const std::string& field, const std::string& lock) const;
  /// The traits of all its sites of that kind in one function, whether they ran or not.
  [[nodiscard]] std::set<std::string> traitsIn(const std::string& field,
                                               const std::string& function, Site::Kind kind) const;
  /// It only ever grows or is reset, and no code depends on its value.
  [[nodiscard]] bool isCounter(const std::string& field) const;
  [[nodiscard]] bool isReadUnder(const std::string& field, const std::string& function,
                                 const std::string& lock) const;

private:
  struct LockUse {
    std::set<Frame> sites;
    std::set<std::string> readers;
    bool isDrivers = false;
  };
  struct Use {
    std::vector<const Site*> allSites;
    std::set<Frame> sitesRun;
    std::map<std::string, LockUse> locks;
  };

  [[nodiscard]] const Use& useOf(const std::string& field) const;

  std::map<std::string, Use> fields_;
};

} // namespace lockgap
