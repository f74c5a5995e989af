#pragma once

#include "analyzer/base/finding/finding.h"
#include "analyzer/base/summary/traits.h"

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lockgap {

/// A place in a module that has a hook, as the pass described it.
struct Site {
  enum class Kind : std::uint8_t { Function, Call, Read, Write, Lock, Callback };

  Kind kind = Kind::Function;
  /// The field, the lock or the callback.
  std::string name;
  /// With the functions that it was inlined into, innermost first, but without kernel headers.
  /// So there are none for a header's function that was not inlined, nor for the core's locks.
  std::vector<Frame> frames;
  /// The outermost function of a kernel header that it lies in.
  std::string helper;
  Traits traits;
  /// In bytes; 0 if it is not constant.
  std::uint64_t size = 0;
  /// For a bit-field; otherwise the count is 0.
  unsigned firstBit = 0;
  unsigned bitCount = 0;
  /// For an access or a lock behind a bare pointer: the function's parameter that it came from.
  std::optional<unsigned> parameter;
  /// For a call, by position: the field that it passes, or `#n` for the caller's own parameter.
  std::map<unsigned, std::string> arguments;

  [[nodiscard]] bool isAccess() const { return kind == Kind::Read || kind == Kind::Write; }
  [[nodiscard]] bool has(Trait trait) const { return traits.has(trait); }
};

struct SourceVersion {
  std::filesystem::path path;
  std::uint32_t crc32 = 0;
};

/// By the name that frames use.
using SourceVersions = std::map<std::string, SourceVersion>;

/// Those that the modules carry, encoded, by module.
using Summaries = std::map<std::string, std::vector<std::string>>;

struct SiteTable {
  std::string buildId;
  /// In the order of their ids.
  std::vector<Site> sites;
  SourceVersions sources;
  /// Of each source file, encoded. Modules of earlier releases have none.
  std::vector<std::string> summaries;
  /// Of each source file, as JSON text. Only a module that was built for `fuzz` has them.
  std::vector<std::string> inputs;
};

/// Takes the text of the section. `name` is for messages.
SiteTable parseSiteTable(std::string_view text, const std::string& name);
/// Takes the whole of a .ko file.
SiteTable siteTableOfModule(std::string image, const std::string& name);

} // namespace lockgap
