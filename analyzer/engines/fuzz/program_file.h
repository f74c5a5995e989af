#pragma once

#include "analyzer/engines/fuzz/action.h"

#include <filesystem>

/// A reproducer and a corpus are each a list of programs. docs/formats.md describes the file.
namespace lockgap::fuzz {

/// A few words on an action, for a comment beside it. May be empty.
using Remark = std::function<std::string(const Action&)>;

/// `heading` goes on top, as comments.
std::string programsText(const std::vector<Program>& programs,
                         const std::vector<std::string>& heading, const Remark& remark = {});

/// `file` is for messages.
std::vector<Program> parsePrograms(const std::string& text, const std::filesystem::path& file);

} // namespace lockgap::fuzz
