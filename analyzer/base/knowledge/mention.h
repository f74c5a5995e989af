#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace lockgap::knowledge {

/// A name that a rule expects the kernel to have.
struct Mention {
  enum class Kind : std::uint8_t {
    /// Or a global.
    Function,
    Type,
    /// `struct.member`.
    Member,
    Header,
    /// `path: function`, in the kernel's source.
    Reason,
  };
  Kind kind = Kind::Function;
  /// A shell pattern.
  std::string name;
  /// The file and the line.
  std::string origin;
  /// Options of the kernel, and whether it has the name only with each or only without.
  std::map<std::string, bool> options = {};

  [[nodiscard]] bool isExpectedWith(const std::map<std::string, std::string>& config) const;
};

/// What a kernel's headers declare.
struct Declarations {
  std::set<std::string> headers;
  /// Of functions, globals and types.
  std::set<std::string> names;
  std::set<std::string> members;

  /// Not for a Reason.
  [[nodiscard]] bool has(const Mention& mention) const;
};

/// Takes what `clang -Xclang -ast-list` prints.
void addListedDeclarations(std::string_view listing, Declarations& declarations);

/// Such as "no function napi_enable".
std::string describeMisfit(const Mention& mention);

} // namespace lockgap::knowledge
