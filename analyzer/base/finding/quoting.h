#pragma once

#include "analyzer/base/finding/finding.h"

#include <functional>
#include <map>

namespace lockgap {

/// Gives findings their source lines, and asks for each file once.
class SourceQuoter {
public:
  /// `read` returns the text of the file that frames know by that name, or nothing.
  explicit SourceQuoter(std::function<std::string(const std::string&)> read)
      : read_(std::move(read)) {}

  void quote(Finding& finding);

private:
  std::function<std::string(const std::string&)> read_;
  std::map<std::string, std::vector<std::string>> files_;
};

} // namespace lockgap
