#pragma once

#include "pass/summarize/texts.h"

namespace lockgap::pass {

/// Adds where the unit's fields lie, for those that share bytes with others: bit-fields, members of
/// unions, and structs that may be cleared or copied whole.
void writeSpans(const DebugTypes& types, Texts& texts, summary::Unit& unit);

} // namespace lockgap::pass
