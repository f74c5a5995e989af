#pragma once

#include "analyzer/base/finding/lock_table.h"
#include "analyzer/base/support/toml_file.h"

/// The part of a baseline that lockgap generates: how the source locked when it was written.
namespace lockgap {

LockTable readSourceTable(const TomlFile& toml);
std::string sourceTableText(const LockTable& table, const std::string& lineEnd);
/// `text` is what `toml` was made from. What the user wrote after the table stays.
std::string withoutSourceTable(const std::string& text, const TomlFile& toml);

} // namespace lockgap
