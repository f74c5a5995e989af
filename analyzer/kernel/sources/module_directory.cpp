#include "analyzer/kernel/sources/inputs.h"

#include "analyzer/base/support/error.h"
#include "analyzer/base/support/files.h"
#include "analyzer/base/support/text.h"
#include "analyzer/kernel/kbuild/kbuild.h"
#include "analyzer/kernel/kbuild/module_place.h"
#include "analyzer/kernel/sources/kbuild_commands.h"
#include "analyzer/kernel/targets/target.h"

namespace lockgap::sources {

namespace fs = std::filesystem;

void withModuleDirectory(const KernelChoice& choice, const fs::path& directory,
                         const UseSources& use) {
  const bool hasOwnBuild = fs::is_directory(directory) && needsOwnBuild(directory);
  if (!hasOwnBuild && kbuildFileIn(directory).empty())
    throw Error(directory.string() + " is not a folder with a Kbuild file or a Makefile",
                "Name a module's source folder. For part of a kernel tree use --source TREE PATH.");
  const Kernel kernel = findKernel(choice);
  requireModelled(kernel);
  const TemporaryDirectory scratch;
  const fs::path listing = scratch.path() / "listing";
  fs::create_directories(listing);
  const KbuildJob job{directory.filename(),
                      directorySources(fs::canonical(directory), kernel, hasOwnBuild)};
  const KbuildRun run = runKbuildIn(scratch.path(), kernel, job, listingArguments(listing));
  const std::string output = replaceAll(run.output, run.stage.native(), job.sources.root.native());
  checkListing(output, directory);
  if (run.status != 0)
    throw Error("the build of " + directory.string() + " fails", "Fix the error above.",
                excerpt(output));

  Sources sources;
  sources.root = run.stage;
  sources.jobs = readListing(listing);
  nameJobs(sources);
  // From 6.12 on, Kbuild adds this file of its own to every module.
  std::erase_if(sources.jobs,
                [](const CompileJob& each) { return each.name.ends_with("/module-common.c"); });
  if (sources.jobs.empty())
    throw Error(directory.string() + " builds no kernel module",
                "Its Kbuild file or Makefile needs a line such as `obj-m += driver.o`.",
                excerpt(output));
  use(sources);
}

} // namespace lockgap::sources
