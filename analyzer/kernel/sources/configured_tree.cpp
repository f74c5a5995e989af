#include "analyzer/kernel/sources/configured_tree.h"

#include "analyzer/base/support/cache.h"
#include "analyzer/base/support/error.h"
#include "analyzer/base/support/files.h"
#include "analyzer/base/support/fingerprint.h"
#include "analyzer/base/support/process.h"
#include "analyzer/base/support/progress.h"
#include "analyzer/base/support/resources.h"
#include "analyzer/base/support/text.h"
#include "analyzer/kernel/kbuild/toolchain.h"
#include "analyzer/kernel/kbuild/tree_view.h"
#include "analyzer/kernel/sources/kbuild_commands.h"

namespace lockgap::sources {
namespace {

namespace fs = std::filesystem;

constexpr size_t treesKept = 24;

/// Kbuild takes no spaces in its own path. If the cache has some, it works on a copy.
class Workplace {
public:
  Workplace(const fs::path& tree, const fs::path& view, const Architecture& architecture)
      : architecture_(architecture), view_(view), used_(view) {
    linkView(tree, view, architecture);
    if (isPlainPath(view))
      return;
    used_ = scratch_.path() / "view";
    linkView(tree, used_, architecture);
    copyBuild(view_, used_);
  }

  [[nodiscard]] const fs::path& scratch() const { return scratch_.path(); }

  ProcessResult make(const std::vector<std::string>& arguments) {
    Command command = makeInView(used_, architecture_);
    command.arguments.push_back("CC=" + clangProgram().filename().string());
    command.arguments.insert(command.arguments.end(), arguments.begin(), arguments.end());
    command.environment["TMPDIR"] = scratch();
    ProcessResult result = execute(command);
    if (used_ != view_)
      copyBuild(used_, view_);
    return result;
  }

private:
  static void copyBuild(const fs::path& from, const fs::path& to) {
    executeOrFail({{"cp", "-a", "--", from / buildInView, to}}, "cannot copy " + from.string(),
                  "Check the free space in the cache and in /tmp.");
  }

  const Architecture& architecture_;
  TemporaryDirectory scratch_;
  fs::path view_;
  fs::path used_;
};

fs::path entryFor(const fs::path& tree, const Architecture& architecture) {
  const fs::path entry =
      cacheDirectory() / "trees" / Fingerprint().add(tree.native()).add(architecture.name).hex();
  fs::create_directories(entry);
  fs::last_write_time(entry, fs::file_time_type::clock::now());
  return entry;
}

bool isMakefile(const fs::path& file) {
  return file.filename() == "Kbuild" || file.filename().native().starts_with("Makefile");
}

} // namespace

ConfiguredTree::ConfiguredTree(const fs::path& tree, const Architecture& architecture)
    : tree_(tree), architecture_(architecture), entry_(entryFor(tree, architecture)),
      hold_(holdDirectory(entry_)) {
  const Descriptor lock = lockFile(entry_ / "lock");
  const fs::path stamp = entry_ / "configured";
  if (!fs::exists(stamp) || readFile(stamp) != configurationStamp()) {
    fs::remove(stamp);
    configure();
    writeFile(stamp, configurationStamp());
  }
}

fs::path ConfiguredTree::buildDirectory() const {
  return entry_ / "view" / buildInView;
}

/// Changes with any Kconfig file that was read, and when what was generated is damaged.
std::string ConfiguredTree::configurationStamp() const {
  Fingerprint print;
  print.addContents(tree_ / "Makefile").addContents(resource("scan.config"));
  print.addIdentity(clangProgram()).addContents(buildDirectory() / "include/generated");
  print.addContents(buildDirectory() / architecture_.folder / "include/generated");
  const fs::path read = buildDirectory() / "include/config/auto.conf.cmd";
  for (const std::string& word : split(fs::exists(read) ? readFile(read) : "", " \t\n")) {
    if (word.find("Kconfig") != std::string::npos)
      print.addIdentity(tree_ / word);
  }
  return print.hex();
}

void ConfiguredTree::configure() {
  progress("configuring " + tree_.string() + " in the cache (first use only)");
  pruneOldest(entry_.parent_path(), treesKept);
  fs::remove_all(entry_ / "view");
  fs::remove_all(entry_ / "listings");
  Workplace place(tree_, entry_ / "view", architecture_);
  copyFile(resource("scan.config"), place.scratch() / "scan.config");
  const std::vector<std::vector<std::string>> steps = {
      {"KCONFIG_ALLCONFIG=" + (place.scratch() / "scan.config").string(), "allmodconfig"},
      // Without objtool and sign-file, it needs neither libelf nor OpenSSL.
      {"CONFIG_OBJTOOL=", "CONFIG_MODULE_SIG_FORMAT=", "prepare"}};
  for (const std::vector<std::string>& step : steps) {
    if (const ProcessResult make = place.make(step); make.status != 0)
      throw Error("cannot configure " + tree_.string(),
                  "It needs make, gcc, flex, bison and bc (see `lockgap doctor`). Or build the "
                  "tree yourself, and scan it with -p compile_commands.json.",
                  excerpt(make.output));
  }
}

std::vector<CompileJob> ConfiguredTree::list(const std::vector<fs::path>& folders) {
  std::vector<CompileJob> jobs = readListing(listingOf(folders));
  // Kbuild may have worked on a copy.
  for (CompileJob& job : jobs)
    job.directory = buildDirectory();
  return jobs;
}

fs::path ConfiguredTree::listingOf(const std::vector<fs::path>& folders) {
  Fingerprint print;
  print.add(join(listingArguments(""), " "));
  for (const fs::path& folder : folders) {
    for (fs::path above = folder.parent_path(); !above.empty(); above = above.parent_path())
      print.addIdentity(tree_ / above / "Makefile").addIdentity(tree_ / above / "Kbuild");
    for (const fs::path& file : filesUnder(tree_ / folder)) {
      if (isMakefile(file))
        print.addIdentity(file);
      else if (file.extension() == ".c")
        print.add(file.native());
    }
  }
  const fs::path listing = entry_ / "listings" / print.hex();
  const fs::path stamp = listing.string() + ".stamp";
  const Descriptor lock = lockFile(entry_ / "lock");
  if (fs::exists(stamp) && readFile(stamp) == Fingerprint().addContents(listing).hex())
    return listing;

  progress("asking Kbuild how the files are compiled");
  Workplace place(tree_, entry_ / "view", architecture_);
  fs::create_directories(place.scratch() / "listing");
  std::vector<std::string> arguments = listingArguments(place.scratch() / "listing");
  for (const fs::path& folder : folders)
    arguments.push_back(folder.string() + "/");
  checkListing(replaceAll(place.make(arguments).output, "../", ""), tree_);
  fs::remove_all(listing);
  fs::create_directories(listing);
  fs::copy(place.scratch() / "listing", listing, fs::copy_options::recursive);
  writeFile(stamp, Fingerprint().addContents(listing).hex());
  writeFile(entry_ / "configured", configurationStamp());
  return listing;
}

} // namespace lockgap::sources
