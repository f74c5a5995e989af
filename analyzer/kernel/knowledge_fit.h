#pragma once

#include "analyzer/base/knowledge/mention.h"
#include "analyzer/kernel/choice.h"

#include <filesystem>

namespace lockgap {

/// How the knowledge fits one kernel.
struct KnowledgeFit {
  std::string release;
  size_t rules = 0;
  size_t names = 0;
  /// What a rule expects and the kernel lacks.
  std::vector<knowledge::Mention> misfits;
};

/// Looks for each name in the kernel's headers, and for each justification in its source. `users`
/// is the user's folder of rules, if any.
KnowledgeFit fitKnowledge(const KernelChoice& choice, const std::filesystem::path& users);

} // namespace lockgap
