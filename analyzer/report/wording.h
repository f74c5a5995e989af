#pragma once

#include "analyzer/finding/finding.h"

#include <cstdint>
#include <string>

/// What the reports for people have in common.
namespace lockgap {

/// Source text must not be able to drive the terminal.
std::string printable(std::string text);

/// Such as "1 race" or "2 races".
std::string counted(std::uint64_t count, std::string_view noun);

std::string position(const Frame& frame);
/// Without the file's folders.
std::string shortPosition(const Frame& frame);
std::string_view meaningOf(Evidence evidence);
std::string describe(const HeldLock& lock);

/// The race in one sentence.
std::string headlineOf(const Finding& finding);
/// The missing lock, unless the offender holds it in a way that does not help.
std::string lockLackedBy(const Finding& finding);
/// What else there is to know about it.
std::vector<std::string> remarksOn(const Finding& finding);

} // namespace lockgap
