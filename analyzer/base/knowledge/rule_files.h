#pragma once

#include "analyzer/base/knowledge/knowledge.h"
#include "analyzer/base/knowledge/mention.h"
#include "analyzer/base/support/kernel_version.h"

#include <filesystem>

namespace lockgap::knowledge {

/// The rules that hold on one kernel.
struct Knowledge {
  Table table;
  std::vector<Mention> mentions;
};

/// Adds the rules in the text of one file. Throws Error for a mistake, even in a rule that is for
/// other kernels.
void addRuleFile(const std::string& text, const std::filesystem::path& file, KernelSeries series,
                 bool isUsers, Knowledge& knowledge);

/// Every .toml file of lockgap's own folder, and of the user's unless that is empty. A file of the
/// user's takes the place of lockgap's own of that name.
Knowledge readKnowledge(const std::filesystem::path& own, const std::filesystem::path& users,
                        KernelSeries series);

} // namespace lockgap::knowledge
