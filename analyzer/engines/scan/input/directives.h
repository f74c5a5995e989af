#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace lockgap::scan {

/// A line for the preprocessor that includes a file, or that defines or undefines a macro.
struct Directive {
  enum class Kind : unsigned char { AngleInclude, QuoteInclude, Macro };
  Kind kind = Kind::Macro;
  /// The file or the macro.
  std::string name;
  /// It is under an #if, other than the header's guard.
  bool isConditional = false;

  bool operator==(const Directive&) const = default;
};

/// Those of a C file, in order, without its guard. An #include of a macro counts as a Macro.
std::vector<Directive> directivesOf(std::string_view source);

} // namespace lockgap::scan
