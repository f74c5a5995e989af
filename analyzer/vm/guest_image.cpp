#include "analyzer/vm/guest_image.h"

#include "analyzer/base/support/error.h"
#include "analyzer/base/support/files.h"
#include "analyzer/base/support/process.h"
#include "analyzer/base/support/resources.h"
#include "analyzer/base/support/text.h"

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

/// Debian's static busybox runs its own applet, whatever PATH says, from its shell and from
/// `timeout`, `nsenter` and the like, and has no switch for that. So our copy forgets the name.
void forgetApplet(std::string& busybox, const std::string& applet) {
  using namespace std::string_literals;
  const size_t names = busybox.find("[\0[[\0"s);
  const size_t at = busybox.find('\0' + applet + '\0', names);
  if (at != std::string::npos) {
    // The smallest possible change, because lookups rely on the table's order.
    ++busybox[at + applet.size()];
  }
}

} // namespace

GuestImage::GuestImage() {
  for (const auto& [link, folder] : mergedFolders) {
    archive_.addDirectory(folder);
    archive_.addLink(link, folder);
  }
  for (const char* folder :
       {"/dev", "/proc", "/sys", "/tmp", "/root", "/mnt", "/var/log", "/var/tmp"}) {
    archive_.addDirectory(folder);
  }
  addFile("/etc/passwd", "root:x:0:0:root:/root:/bin/sh\n");
  addFile("/etc/group", "root:x:0:\naudio:x:29:\n");
  addFile("/etc/hosts", "127.0.0.1 localhost\n");

  const fs::path guest = resourceDirectory() / "guest";
  addFile("/init", readFile(resource("guest/init")), true);
  for (const fs::path& file : filesUnder(guest)) {
    copy(file, "/lockgap" / file.lexically_relative(guest));
  }
}

void GuestImage::addFile(const fs::path& path, std::string contents, bool executable) {
  archive_.addFile(merged(path), std::move(contents), executable);
}

void GuestImage::copy(const fs::path& hostFile, const fs::path& guestPath) {
  copiedBytes_ += fs::file_size(hostFile);
  checkSize("with " + hostFile.string() + ", the guest", copiedBytes_, limits::guestFiles);
  std::string contents = readFile(hostFile);
  const bool elf = contents.starts_with(ELFMAG);
  if (elf) {
    elfFiles_.insert(hostFile);
  }
  const bool executable = elf || contents.starts_with("#!");
  addFile(guestPath, std::move(contents), executable);
}

void GuestImage::addProgram(std::string name) {
  const bool optional = name.ends_with('?');
  if (optional) {
    name.pop_back();
  }
  const auto program = findProgram(name);
  if (!program && !optional) {
    throw Error("the workload needs the program " + name + ", which is not installed",
                "Install it. `lockgap doctor` names the packages for lockgap's own profiles.");
  }
  if (program && programs_.insert(program->filename()).second) {
    copy(*program, "/usr/bin" / program->filename());
  }
}

void GuestImage::addHostFiles(const std::string& pattern) {
  for (const fs::path& match : matchingPaths("/", pattern)) {
    for (const fs::path& file : filesUnder(match)) {
      copy(file, file);
    }
  }
}

void GuestImage::addBusybox() {
  const fs::path program = requireProgram("busybox");
  std::string busybox = readFile(program);
  for (const std::string& applet : splitLines(executeOrFail(
           {{program, "--list"}}, "busybox does not run", "Install the package busybox-static."))) {
    if (programs_.contains(applet)) {
      forgetApplet(busybox, applet);
    } else {
      archive_.addLink("/usr/bin/" + applet, "busybox");
    }
  }
  elfFiles_.insert(program);
  addFile("/usr/bin/busybox", std::move(busybox), true);
}

void GuestImage::addLibraries() {
  Command ldd{{"ldd"}};
  ldd.arguments.insert(ldd.arguments.end(), elfFiles_.begin(), elfFiles_.end());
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
  // The loader's index of unusual folders, and what glibc opens by name to cancel a thread.
  addHostFiles("/etc/ld.so.cache");
  addHostFiles("/lib/x86_64-linux-gnu/libgcc_s.so.1");
}

void GuestImage::write(const fs::path& file) {
  addBusybox();
  addLibraries();
  writeFile(file, archive_.bytes());
}

} // namespace lockgap
