#pragma once

#include "analyzer/kernel/targets/profile.h"

namespace lockgap {

/// What parseProfile() reads back as this profile, laid out for editing.
std::string profileText(const Profile& profile);

} // namespace lockgap
