#include "analyzer/vm/guest_image.h"

#include "analyzer/base/support/error.h"
#include "analyzer/base/support/files.h"
#include "analyzer/base/support/process.h"
#include "analyzer/base/support/resources.h"
#include "analyzer/base/support/text.h"
#include "analyzer/kernel/debian/elf_needs.h"

#include <algorithm>
#include <elf.h>

namespace lockgap {
namespace {

namespace fs = std::filesystem;

/// One folder for programs and one for libraries, whatever the host's layout.
const std::map<std::string, std::string> mergedFolders = {
    {"/bin", "/usr/bin"}, {"/sbin", "/usr/bin"},    {"/usr/sbin", "/usr/bin"},
    {"/lib", "/usr/lib"}, {"/lib64", "/usr/lib64"}, {"/var/run", "/run"}};

std::string merged(const fs::path& path) {
  std::string name = path.lexically_normal();
  for (const auto& [link, folder] : mergedFolders) {
    if (name.starts_with(link + "/")) {
      return folder + name.substr(link.size());
    }
  }
  return name;
}

/// Where busybox's table of names begins. They are sorted, and each ends with a zero byte.
size_t appletTableOf(const std::string& busybox) {
  using namespace std::string_literals;
  const size_t table = busybox.find("[\0[[\0"s);
  if (table == std::string::npos) {
    throw Error("this busybox lacks the commands that the guest needs",
                "Install the package busybox-static.");
  }
  return table;
}

/// Read from the file, since one for another architecture cannot be asked.
std::vector<std::string> appletsOf(const std::string& busybox) {
  std::vector<std::string> applets;
  for (size_t at = appletTableOf(busybox); at < busybox.size() && busybox[at] != '\0';
       at += applets.back().size() + 1) {
    applets.emplace_back(&busybox[at]);
  }
  return applets;
}

/// Debian's static busybox runs its own applet, whatever PATH says, from its shell and from
/// `timeout`, `nsenter` and the like, and has no switch for that. So our copy forgets the name.
void forgetApplet(std::string& busybox, const std::string& applet) {
  const size_t at = busybox.find('\0' + applet + '\0', appletTableOf(busybox));
  if (at != std::string::npos) {
    // The smallest possible change, because lookups rely on the table's order.
    ++busybox[at + applet.size()];
  }
}

} // namespace

GuestImage::GuestImage(const UserSpace& userSpace) : userSpace_(userSpace) {
  for (const auto& [link, folder] : mergedFolders) {
    archive_.addDirectory(folder);
    archive_.addLink(link, folder);
  }
  for (const char* folder :
       {"/dev", "/proc", "/sys", "/tmp", "/root", "/mnt", "/var/lock", "/var/log", "/var/tmp"}) {
    archive_.addDirectory(folder);
  }
  addFile("/etc/passwd", "root:x:0:0:root:/root:/bin/sh\n");
  addFile("/etc/group", "root:x:0:\naudio:x:29:\n");
  addFile("/etc/hosts", "127.0.0.1 localhost\n");

  const fs::path guest = resourceDirectory() / "guest";
  addFile("/init", readFile(resource("guest/init")), true);
  for (const fs::path& file : filesUnder(guest)) {
    if (!file.filename().native().starts_with("exercise-")) {
      copy({file, Origin::Host}, "/lockgap" / file.lexically_relative(guest));
    }
  }
  for (const fs::path& file : matchingPaths(userSpace.exercisers(), "exercise-*")) {
    copy({file, userSpace.roots().empty() ? Origin::Host : Origin::Packages},
         "/lockgap" / file.filename());
  }
}

void GuestImage::addFile(const fs::path& path, std::string contents, bool executable) {
  archive_.addFile(merged(path), std::move(contents), executable);
}

void GuestImage::copy(const Source& source, const fs::path& guestPath) {
  copiedBytes_ += fs::file_size(source.file);
  checkSize("with " + source.file.string() + ", the guest", copiedBytes_, limits::guestFiles);
  std::string contents = readFile(source.file);
  const bool elf = contents.starts_with(ELFMAG);
  if (elf && source.origin == Origin::Packages) {
    addPackagedLibraries(contents, guestPath);
  } else if (elf && userSpace_.architecture().isHosts()) {
    hostElfFiles_.insert(source.file);
  }
  const bool executable = elf || contents.starts_with("#!");
  addFile(guestPath, std::move(contents), executable);
}

void GuestImage::addPackagedLibraries(const std::string& contents, const fs::path& user) {
  ElfNeeds needs = elfNeeds(contents);
  needs.folders.insert(needs.folders.end(),
                       {"/usr/lib/" + userSpace_.architecture().triplet, "/usr/lib"});
  if (!needs.loader.empty()) {
    needs.libraries.push_back(needs.loader);
  }
  for (const std::string& library : needs.libraries) {
    const auto folder = std::ranges::find_if(needs.folders, [&](const fs::path& each) {
      return userSpace_.find({each / library}).has_value();
    });
    if (folder == needs.folders.end()) {
      throw Error("the guest's " + user.string() + " needs " + library +
                      ", which its packages lack",
                  "Add the package of that library to the profile's `packages`.");
    }
    if (const fs::path path = fs::path(*folder) / library; libraries_.insert(path).second) {
      copy({userSpace_.find({path}).value_or(path), Origin::Packages}, path);
    }
  }
}

std::optional<GuestImage::Source> GuestImage::findProgramForGuest(const std::string& name) const {
  // What the user has put on the PATH is theirs. Debian's own programs come from the packages.
  const auto installed = userSpace_.architecture().isHosts() ? findProgram(name) : std::nullopt;
  if (!installed || fs::path(merged(*installed)).parent_path() == "/usr/bin") {
    if (auto packaged =
            userSpace_.find({fs::path("/usr/bin") / name, fs::path("/usr/sbin") / name})) {
      return Source{*packaged, Origin::Packages};
    }
  }
  return installed ? std::optional(Source{*installed, Origin::Host}) : std::nullopt;
}

void GuestImage::addProgram(std::string name) {
  const bool optional = name.ends_with('?');
  if (optional) {
    name.pop_back();
  }
  const std::optional<Source> program = findProgramForGuest(name);
  if (!program && !optional) {
    throw Error("the workload needs the program " + name + ", which is " +
                    (userSpace_.architecture().isHosts() ? "not installed"
                                                         : "in none of the guest's packages"),
                userSpace_.architecture().isHosts()
                    ? "Install it, or name its Debian package in the profile's `packages`."
                    : "Name its Debian package in the profile's `packages`.");
  }
  if (program && programs_.insert(program->file.filename()).second) {
    copy(*program, "/usr/bin" / program->file.filename());
  }
}

void GuestImage::addFiles(const std::string& pattern) {
  std::vector<fs::path> roots = userSpace_.roots();
  roots.emplace_back("/");
  for (const fs::path& root : roots) {
    const std::vector<fs::path> matches = matchingPaths(root, fs::path(pattern).relative_path());
    for (const fs::path& match : matches) {
      for (const fs::path& file : filesUnder(match)) {
        copy({file, root == "/" ? Origin::Host : Origin::Packages},
             "/" / file.lexically_relative(root));
      }
    }
    if (!matches.empty()) {
      return;
    }
  }
}

void GuestImage::addBusybox() {
  const std::optional<fs::path> packaged = userSpace_.find({"/usr/bin/busybox"});
  const fs::path program = packaged ? *packaged : requireProgram("busybox");
  std::string busybox = readFile(program);
  for (const std::string& applet : appletsOf(busybox)) {
    if (programs_.contains(applet)) {
      forgetApplet(busybox, applet);
    } else if (applet != "busybox") {
      archive_.addLink("/usr/bin/" + applet, "busybox");
      applets_.insert("/usr/bin/" + applet);
    }
  }
  if (!packaged) {
    hostElfFiles_.insert(program);
  }
  addFile("/usr/bin/busybox", std::move(busybox), true);
}

/// Only this machine's loader knows where its programs find their libraries.
void GuestImage::addHostLibraries() {
  if (hostElfFiles_.empty()) {
    return;
  }
  Command ldd{{"ldd"}};
  ldd.arguments.insert(ldd.arguments.end(), hostElfFiles_.begin(), hostElfFiles_.end());
  ldd.environment = {{"LD_PRELOAD", std::nullopt}, {"LD_LIBRARY_PATH", std::nullopt}};
  // ldd fails on a static program, and still lists the libraries of the others.
  std::set<std::string> libraries;
  for (const std::string& line : splitLines(execute(ldd).output)) {
    const size_t begin = line.find('/');
    const size_t end = line.rfind(" (0x");
    if (line.starts_with('\t') && begin < end && end != std::string::npos) {
      libraries.insert(line.substr(begin, end - begin));
    }
  }
  for (const std::string& library : libraries) {
    addFile(library, readFile(library), true);
  }
  // The loader's index of unusual folders.
  addFiles("/etc/ld.so.cache");
}

void GuestImage::addLinks(const Share& root, const fs::path& folder) {
  for (const auto& entry : fs::directory_iterator(root.folder / folder)) {
    const fs::path name = folder / entry.path().filename();
    const fs::path path = merged("/" / name);
    // Init runs under busybox's shell, and before the share is mounted.
    if (!archive_.has(path) || (applets_.contains(path) && path != "/usr/bin/sh")) {
      archive_.addLink(path, root.place / name);
    } else if (entry.is_directory() && !entry.is_symlink()) {
      addLinks(root, name);
    }
  }
}

void GuestImage::write(const fs::path& file) {
  addBusybox();
  // glibc opens it by name to cancel a thread.
  addFiles("/lib/" + userSpace_.architecture().triplet + "/libgcc_s.so.1");
  addHostLibraries();
  if (linkedRoot_) {
    addLinks(*linkedRoot_, "");
  }
  writeFile(file, archive_.bytes());
}

} // namespace lockgap
