#pragma once

#include "analyzer/base/summary/summary.h"

#include <optional>

namespace lockgap::summary {

/// A checksum, and then the unit.
std::string encode(const Unit& unit);

/// Nothing if the bytes are damaged. Every index in what it returns is in range.
std::optional<Unit> decode(std::string_view bytes);

/// Puts a checksum before the bytes.
std::string sealed(std::string_view bytes);
/// What was sealed, unless it has changed since.
std::optional<std::string_view> unsealed(std::string_view bytes);

} // namespace lockgap::summary
