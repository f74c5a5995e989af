#pragma once

#include <cstdint>
#include <string>

/// What the reports for people have in common.
namespace lockgap {

/// Source text must not be able to drive the terminal.
std::string printable(std::string text);

/// Such as "1 race" or "2 races".
std::string counted(std::uint64_t count, std::string_view noun);

} // namespace lockgap
