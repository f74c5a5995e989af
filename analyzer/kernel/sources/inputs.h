#pragma once

#include "analyzer/kernel/choice.h"
#include "analyzer/kernel/sources/compile_job.h"

#include <functional>

/// The ways to say what to scan. Each calls `use` while the jobs can be run.
namespace lockgap::sources {

using UseSources = std::function<void(const Sources&)>;
using Paths = std::vector<std::filesystem::path>;

/// The tree is the choice's `source`.
void withKernelTree(const KernelChoice& choice, const Paths& paths, const UseSources& use);

/// All of its files if there are no paths.
void withDatabase(const std::filesystem::path& database, const Paths& paths, const UseSources& use);

void withModuleDirectory(const KernelChoice& choice, const std::filesystem::path& directory,
                         const UseSources& use);

/// The arguments that `make C=1` gives to its checker.
void withCheckerArguments(const std::vector<std::string>& words, const UseSources& use);

/// The jobs in the text of a compile_commands.json.
std::vector<CompileJob> parseDatabase(const std::string& text, const std::filesystem::path& file);

} // namespace lockgap::sources
