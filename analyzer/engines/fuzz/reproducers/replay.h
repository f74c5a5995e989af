#pragma once

#include "analyzer/engines/fuzz/driver.h"
#include "analyzer/engines/fuzz/guest.h"

#include <filesystem>

namespace lockgap::fuzz {

/// Throws Error unless the file has actions.
std::vector<Program> readReproducer(const std::filesystem::path& file);

/// Repeats the programs until the time is up or the guest fails, and then ends it.
Boot replay(Guest& guest, const std::vector<Program>& programs, const Driver& driver,
            Seconds duration);

} // namespace lockgap::fuzz
