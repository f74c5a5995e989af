#include "analyzer/kernel/targets/profile.h"

#include "analyzer/base/support/error.h"
#include "analyzer/base/support/files.h"
#include "analyzer/base/support/resources.h"
#include "analyzer/base/support/text.h"
#include "analyzer/base/support/toml_file.h"
#include "analyzer/kernel/modules/module_file.h"

#include <algorithm>
#include <strings.h>

namespace lockgap {
namespace {

namespace fs = std::filesystem;

constexpr const char* seeDocs = "See docs/profiles.md for the format.";

const std::vector<std::string> knownKeys = {
    "format",        "description", "sources", "modules",    "kconfig",  "parameters",
    "stock_modules", "programs",    "files",   "qemu",       "workload", "duration",
    "packages",      "setup",       "avoid",   "skip_files", "edit",     "kernel_arguments"};

bool isSetting(const std::string& text) {
  const size_t equals = text.find('=');
  return text.starts_with("CONFIG_") && equals != std::string::npos &&
         isWord(text.substr(0, equals)) && isWord(text.substr(equals + 1));
}

bool isInsideTree(const std::string& text) {
  return !text.empty() && text.front() != '/' && text.find("..") == std::string::npos;
}

constexpr EntryRule anyText{"a non-empty string",
                            [](const std::string& text) { return !text.empty(); }};
constexpr EntryRule hostPath{"an absolute path",
                             [](const std::string& text) { return text.starts_with('/'); }};
constexpr EntryRule treePath{"a path inside the kernel tree", isInsideTree};
constexpr EntryRule fileName{"a file's name, without its folder", [](const std::string& text) {
                               return !text.empty() && text.find('/') == std::string::npos;
                             }};
constexpr EntryRule moduleName{"a module's name", isWord};
constexpr EntryRule stockModuleName{
    "a module's name, which may end in ?", [](const std::string& text) {
      return isWord(text.substr(0, text.size() - (text.ends_with('?') ? 1 : 0)));
    }};
constexpr EntryRule packageName{"the name of a Debian package", [](const std::string& text) {
                                  return isWord(join(split(text, ".+"), "")) &&
                                         std::isalnum(static_cast<unsigned char>(text.front())) !=
                                             0;
                                }};
constexpr EntryRule setting{"a setting such as CONFIG_X=m", isSetting};
constexpr EntryRule disturbance{
    "one of flush, cursor, errors, flap, reset, abandon, suspend, unplug and rebind",
    [](const std::string& text) {
      return std::ranges::count(
                 split("flush cursor errors flap reset abandon suspend unplug rebind", " "),
                 text) != 0;
    }};

class ProfileReader {
public:
  ProfileReader(const std::string& text, const fs::path& file)
      : file_(file), toml_(text, file, "profile", seeDocs) {}

  [[nodiscard]] Profile read() const {
    toml_.checkKeys(toml_.table(), knownKeys);
    Profile profile;
    profile.name = file_.stem();
    profile.description = text("description");
    profile.sources = list("sources", treePath);
    profile.modules = list("modules", moduleName);
    profile.kconfig = list("kconfig", setting);
    profile.parameters = text("parameters");
    profile.stockModules = list("stock_modules", stockModuleName);
    profile.packages = list("packages", packageName);
    profile.programs = list("programs", anyText);
    profile.files = list("files", hostPath);
    profile.qemu = list("qemu", anyText);
    profile.kernelArguments = list("kernel_arguments", anyText);
    profile.workload = workload();
    profile.setup = list("setup", anyText);
    profile.avoid = list("avoid", disturbance);
    profile.skipFiles = list("skip_files", fileName);
    profile.duration = duration();
    for (const toml::table* table : toml_.tables("edit")) {
      profile.edits.push_back(edit(*table));
    }
    if (profile.sources.empty()) {
      throw Error(file_.string() + ": 'sources' is missing or empty", seeDocs);
    }
    if (profile.modules.empty()) {
      profile.modules = {profile.name};
    }
    return profile;
  }

private:
  [[nodiscard]] std::string text(const std::string& key) const {
    return toml_.text(toml_.table(), key);
  }

  [[nodiscard]] std::vector<std::string> list(const std::string& key, const EntryRule& rule) const {
    return toml_.texts(toml_.table(), key, rule);
  }

  [[nodiscard]] fs::path workload() const {
    const std::string name = text("workload");
    if (name.empty()) {
      return {};
    }
    for (const fs::path& folder : {file_.parent_path(), resourceDirectory() / "guest"}) {
      if (std::error_code unusable; fs::is_regular_file(folder / name, unusable)) {
        return folder / name;
      }
    }
    throw toml_.errorAt(toml_.table().get("workload")->source(),
                        "the workload '" + name +
                            "' is neither beside the profile nor one of lockgap's");
  }

  [[nodiscard]] std::optional<int> duration() const {
    const toml::node* node = toml_.table().get("duration");
    if (node == nullptr) {
      return std::nullopt;
    }
    const int64_t seconds = node->value_exact<int64_t>().value_or(0);
    if (seconds < 1 || seconds > longestDuration) {
      throw toml_.errorAt(node->source(), "'duration' must be whole seconds, from 1 to " +
                                              std::to_string(longestDuration));
    }
    return static_cast<int>(seconds);
  }

  [[nodiscard]] SourceEdit edit(const toml::table& table) const {
    toml_.checkKeys(table, {"file", "find", "replace"});
    SourceEdit edit{toml_.text(table, "file"), toml_.text(table, "find"),
                    toml_.text(table, "replace")};
    // Reports quote the original source, by line.
    if (edit.file.empty() || edit.find.empty() ||
        (edit.find + edit.replace).find('\n') != std::string::npos) {
      throw toml_.errorAt(table.source(),
                          "an edit needs 'file' and 'find', and must stay within one line");
    }
    return edit;
  }

  fs::path file_;
  TomlFile toml_;
};

bool hasProfileExtension(const fs::path& file) {
  return strcasecmp(file.extension().c_str(), ".toml") == 0;
}

} // namespace

bool isShippedWorkload(const fs::path& script) {
  return script.parent_path() == resourceDirectory() / "guest";
}

Profile parseProfile(const std::string& text, const fs::path& file) {
  return ProfileReader(text, file).read();
}

std::vector<std::string> profileNames() {
  std::vector<std::string> names;
  for (const fs::path& file : matchingPaths(resourceDirectory() / "profiles", "*.toml")) {
    names.push_back(file.stem());
  }
  return names;
}

std::optional<Profile> findProfile(const std::string& nameOrPath) {
  if (hasProfileExtension(nameOrPath) && !fs::is_directory(nameOrPath)) {
    return parseProfile(readFile(nameOrPath, limits::profile), nameOrPath);
  }
  for (const std::string& name : profileNames()) {
    if (canonicalModuleName(name) == canonicalModuleName(nameOrPath)) {
      const fs::path file = resourceDirectory() / "profiles" / (name + ".toml");
      return parseProfile(readFile(file), file);
    }
  }
  return std::nullopt;
}

} // namespace lockgap
