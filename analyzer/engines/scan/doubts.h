#pragma once

#include "analyzer/engines/scan/paths.h"
#include "analyzer/engines/scan/rules.h"

namespace lockgap::scan {

/// Why a breach of a well supported rule may be no race all the same, or nothing. Each reason is a
/// way in which drivers keep accesses apart that the source does not show.
std::string doubtAbout(const Contexts& contexts, const MinedRule& mined, const Use& offender,
                       const Use& other);

} // namespace lockgap::scan
