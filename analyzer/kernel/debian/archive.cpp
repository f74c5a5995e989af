#include "analyzer/kernel/debian/archive.h"

#include "analyzer/base/support/cache.h"
#include "analyzer/base/support/error.h"
#include "analyzer/base/support/files.h"
#include "analyzer/base/support/progress.h"
#include "analyzer/base/support/text.h"

#include <fmt/core.h>

namespace lockgap {
namespace {

namespace fs = std::filesystem;

constexpr std::chrono::minutes listsStayFresh{15};
constexpr const char* keyring = "/usr/share/keyrings/debian-archive-keyring.gpg";

/// Read after the machine's own settings, of which the proxy stays. Its hooks would change it.
constexpr const char* aptSettings = R"(#clear APT::Update;
#clear APT::Install;
#clear APT::Architectures;
#clear APT::Default-Release;
APT::Get::AllowUnauthenticated "false";
APT::Install-Recommends "false";
Acquire::AllowInsecureRepositories "false";
Acquire::Retries "3";
Debug::NoLocking "true";
Dir::Cache::pkgcache "pkgcache.bin";
Dir::Etc::Preferences "/dev/null";
Dir::Etc::PreferencesParts "-";
Dir::Etc::SourceParts "-";
Dir::State::status "/dev/null";
)";

/// `archive` is empty for the main one, or -security.
std::string mirrorOf(const std::string& archive) {
  if (const char* chosen = std::getenv("LOCKGAP_MIRROR"); chosen != nullptr && *chosen != '\0')
    return chosen + archive;
  const std::string wanted = hostRelease() + archive + " main ";
  for (const std::string& line :
       splitLines(execute({{"apt-get", "indextargets", "--no-release-info", "--format",
                            "$(RELEASE) $(COMPONENT) $(REPO_URI)"}})
                      .output)) {
    if (line.starts_with(wanted + "http"))
      return line.substr(wanted.size());
  }
  return "http://deb.debian.org/debian" + archive;
}

std::string sourceList(const std::string& release) {
  const auto line = [&](const std::string& archive, const std::string& suite) {
    return fmt::format("deb [signed-by={} target=Packages] {} {}{} main\n", keyring,
                       mirrorOf(archive), release, suite);
  };
  if (release == "testing" || release == "unstable")
    return line("", "");
  return line("", "") + line("", "-backports") + line("-security", "-security");
}

void unpackInto(const fs::path& root, const fs::path& package) {
  for (const char* name : {"bin", "sbin", "lib", "lib64"}) {
    if (fs::create_directories(root / "usr" / name))
      fs::create_directory_symlink(fs::path("usr") / name, root / name);
  }
  executeOrFail(
      {{"bash", "-o", "pipefail", "-c",
        R"(dpkg-deb --fsys-tarfile "$0" | tar -x --keep-directory-symlink --no-same-owner)",
        package},
       root},
      "cannot unpack " + package.filename().string(),
      "Check the free space in " + root.parent_path().string() + ".");
}

/// An absolute link would lead to this machine's files.
void keepLinksInside(const fs::path& root) {
  for (const auto& entry : fs::recursive_directory_iterator(root)) {
    if (!entry.is_symlink() || fs::read_symlink(entry).is_relative())
      continue;
    const fs::path target = root / fs::read_symlink(entry).relative_path();
    fs::remove(entry);
    fs::create_symlink(target.lexically_relative(entry.path().parent_path()), entry);
  }
}

} // namespace

std::optional<DebianPackage> parsePackageRecord(const std::string& text) {
  DebianPackage package;
  for (const std::string& line : splitLines(text.substr(0, text.find("\n\n")))) {
    const size_t colon = line.find(": ");
    const std::string field = line.substr(0, colon);
    const std::string value = colon == std::string::npos ? "" : line.substr(colon + 2);
    if (field == "Package") {
      package.name = value;
    } else if (field == "Version") {
      package.version = value;
    } else if (field == "Depends") {
      for (const std::string& dependency : split(value, ",")) {
        package.dependencies.push_back(split(dependency, " (|").at(0));
      }
    }
  }
  return package.version.empty() ? std::nullopt : std::optional(package);
}

std::string hostRelease() {
  std::map<std::string, std::string> fields;
  for (const std::string& line : splitLines(readSourceIfAny("/etc/os-release"))) {
    if (const std::vector<std::string> words = split(line, "=\""); words.size() == 2)
      fields[words[0]] = words[1];
  }
  return fields["ID"] == "debian" ? fields["VERSION_CODENAME"] : "";
}

Archive::Archive(std::string release, const Architecture& architecture)
    : release_(std::move(release)), architecture_(architecture.debianName),
      folder_(cacheDirectory() / "archives" / (release_ + "-" + architecture_)) {
  if (!findProgram("apt-get") || !fs::exists(keyring))
    throw Error("Debian's packages cannot be fetched without apt and Debian's keys",
                "Install apt and debian-archive-keyring. Or use your own kernel: --kernel host, or "
                "--kernel DIR.");
  const Descriptor lock = lockFile(folder_ / "lockgap.lock");
  const std::string sources = sourceList(release_);
  const fs::path stamp = folder_ / "updated";
  if (readSourceIfAny(stamp) != sources ||
      fs::last_write_time(stamp) < fs::file_time_type::clock::now() - listsStayFresh) {
    fs::remove(stamp);
    if (update(sources))
      writeFile(stamp, sources);
  }
}

bool Archive::update(const std::string& sources) const {
  progress(fmt::format("reading Debian's list of packages: {}, {}", release_, architecture_));
  fs::create_directories(folder_ / "lists/partial");
  replaceFile(folder_ / "apt.conf", aptSettings);
  replaceFile(folder_ / "sources.list", sources);

  std::vector<std::string> complaints = splitLines(execute(apt({"apt-get", "update"})).errors);
  // apt's own user cannot enter root's cache, and it says so each time.
  std::erase_if(complaints, [](const std::string& line) {
    return line.starts_with("N: ") || line.starts_with("W: Download is performed unsandboxed");
  });
  const std::string quotation = excerpt(join(complaints, "\n"));
  if (!find("libc6"))
    throw Error("there is no signed list of Debian's packages for " + release_,
                "Check the network, or name another mirror in LOCKGAP_MIRROR. Or use your own "
                "kernel: --kernel host, or --kernel DIR.",
                quotation);
  if (!complaints.empty())
    progress("a part of the archive is left out or may be stale", quotation);
  return complaints.empty();
}

Command Archive::apt(std::vector<std::string> words) const {
  words.insert(words.begin() + 1,
               {"-q", "-c", folder_ / "apt.conf", "-o", "APT::Architecture=" + architecture_, "-o",
                "APT::Architectures::=" + architecture_, "-o", "Dir::State=" + folder_.string(),
                "-o", "Dir::Cache=" + folder_.string(), "-o", "Dir::Log=" + folder_.string(), "-o",
                "Dir::Etc::SourceList=" + (folder_ / "sources.list").string()});
  return {.arguments = std::move(words), .environment = {{"LC_ALL", "C"}}};
}

std::vector<std::string> Archive::namesBeginning(const std::string& prefix) const {
  return splitLines(execute(apt({"apt-cache", "pkgnames", prefix})).output);
}

std::optional<DebianPackage> Archive::find(const std::string& request) const {
  return parsePackageRecord(
      execute(apt({"apt-cache", "show", "--no-all-versions", request})).output);
}

DebianPackage Archive::require(const std::string& request) const {
  if (auto package = find(request))
    return *package;
  throw Error(fmt::format("Debian {} has no package {} for {}", release_, request, architecture_),
              "Check the name. If the archive is being updated, try again later.");
}

void Archive::download(std::vector<std::string> words, const std::string& what,
                       const fs::path& root) const {
  const fs::path downloads = root / "downloads";
  fs::create_directories(downloads / "partial");
  words.insert(words.begin(), {"apt-get", "-o", "Dir::Cache::archives=" + downloads.string()});
  Command command = apt(std::move(words));
  command.directory = downloads;
  executeOrFail(command, "cannot download " + what,
                "Check the network and the free space in " + root.parent_path().string() + ".");
  for (const fs::path& file : matchingPaths(downloads, "*.deb"))
    unpackInto(root, file);
  fs::remove_all(downloads);
  keepLinksInside(root);
}

void Archive::unpack(const std::vector<DebianPackage>& packages, const fs::path& root) const {
  std::vector<std::string> words = {"download"};
  for (const DebianPackage& package : packages)
    words.push_back(package.name + "=" + package.version);
  download(words, packages.at(0).name, root);
}

void Archive::unpackWithDependencies(const std::vector<std::string>& names,
                                     const fs::path& root) const {
  std::vector<std::string> words = {"install", "--download-only", "--yes"};
  for (const std::string& name : names)
    words.push_back(require(name).name);
  download(words, join(names, ", "), root);
}

} // namespace lockgap
