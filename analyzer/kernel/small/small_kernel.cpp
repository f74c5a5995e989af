#include "analyzer/kernel/small/small_kernel.h"

#include "analyzer/base/support/cache.h"
#include "analyzer/base/support/error.h"
#include "analyzer/base/support/files.h"
#include "analyzer/base/support/fingerprint.h"
#include "analyzer/base/support/progress.h"
#include "analyzer/base/support/resources.h"
#include "analyzer/base/support/text.h"
#include "analyzer/kernel/kbuild/module_place.h"
#include "analyzer/kernel/kbuild/toolchain.h"
#include "analyzer/kernel/kbuild/tree_view.h"
#include "analyzer/kernel/small/kconfig.h"

#include <algorithm>
#include <fmt/core.h>

namespace lockgap {
namespace {

namespace fs = std::filesystem;

constexpr size_t smallKernelsKept = 8;

/// CONFIG_X=y, with n for an option that is not set.
std::vector<std::string> settingsIn(const fs::path& fragment) {
  std::vector<std::string> settings;
  unsigned number = 0;
  for (const std::string& line : numberedLines(readFile(fragment, limits::source))) {
    ++number;
    const std::vector<std::string> words = split(line, " \t");
    if (words.size() == 5 && words[0] == "#" && line.find(" is not set") != std::string::npos)
      settings.push_back(words[1] + "=n");
    else if (!words.empty() && words[0].starts_with("CONFIG_") &&
             words[0].find('=') != std::string::npos)
      settings.push_back(join(words, " "));
    else if (!words.empty() && !words[0].starts_with('#'))
      throw Error(
          fmt::format("{}:{}: this is no setting of the kernel's", fragment.string(), number),
          "Write one on each line, such as CONFIG_PROVE_LOCKING=y.");
  }
  return settings;
}

/// For each of these modules that the tree has, the option that builds it.
std::map<std::string, std::string> optionsOfModules(const fs::path& tree,
                                                    const std::vector<std::string>& modules) {
  std::map<std::string, std::string> options;
  for (const ModulePlace& place : searchTree(tree, [](const ObjectLine&) { return true; })) {
    for (const std::string& module : modules) {
      if (place.line.builds(module))
        options.emplace(module, place.line.condition());
    }
  }
  return options;
}

class SmallKernel {
public:
  SmallKernel(const fs::path& tree, const Architecture& architecture, const DriverNeeds& needs,
              const std::vector<fs::path>& fragments)
      : tree_(tree), architecture_(architecture), needs_(needs) {
    for (const std::string& name : {std::string("guest"), architecture.name})
      base_ += readFile(resource("kernels/" + name + ".config"));
    for (const fs::path& fragment : fragments)
      std::ranges::copy(settingsIn(fragment), std::back_inserter(users_));
    Fingerprint print;
    print.add(tree.native()).add(base_).add(join(users_, "\n")).add(join(needs.modules, " "));
    print.add(join(needs.stockModules, " ")).add(join(needs.kconfig, " "));
    entry_ = cacheDirectory() / "small-kernels" / print.hex();
  }

  Kernel build() {
    if (!isPlainPath(entry_))
      throw Error("Kbuild cannot build in " + entry_.string() + ", for the characters in that path",
                  "Set XDG_CACHE_HOME to a folder without spaces or colons.");
    const Descriptor lock = lockFile(entry_ / "lock");
    const Descriptor hold = holdDirectory(entry_);
    fs::last_write_time(entry_, fs::file_time_type::clock::now());
    linkView(tree_, entry_ / "view", architecture_);
    if (!fs::exists(entry_ / "configured")) {
      pruneOldest(entry_.parent_path(), smallKernelsKept);
      configure();
      writeFile(entry_ / "configured", "");
    }
    progress("building a small kernel from " + tree_.string() + " (minutes on first use)");
    make({"olddefconfig"});
    make({architecture_.image, "modules"});
    Kernel kernel = builtKernel(output());
    kernel.driverTree = tree_;
    return kernel;
  }

private:
  [[nodiscard]] fs::path output() const { return entry_ / "view" / buildInView; }

  void make(const std::vector<std::string>& goals) const {
    Command command = makeInView(entry_ / "view", architecture_);
    if (std::ranges::count(users_, "CONFIG_CC_IS_CLANG=y") != 0)
      command.arguments.push_back(llvmTools());
    std::ranges::copy(goals, std::back_inserter(command.arguments));
    executeOrFail(
        command, "a small kernel does not build from " + tree_.string(),
        "Fix the error above. The build needs make, gcc, flex, bison, bc and libelf-dev.");
  }

  void addToConfig(const std::vector<std::string>& settings) const {
    std::string text = readFile(output() / ".config");
    for (const std::string& setting : settings)
      text += setting + "\n";
    writeFile(output() / ".config", text);
    // Options that have become visible take their defaults.
    make({"olddefconfig"});
  }

  void configure() const {
    progress("configuring a small kernel");
    std::vector<std::string> modules = needs_.modules;
    for (const std::string& name : needs_.stockModules)
      modules.push_back(name.substr(0, name.find('?')));
    const std::map<std::string, std::string> options = optionsOfModules(tree_, modules);

    writeFile(entry_ / "base.config",
              readFile(tree_ / "kernel/configs/tiny.config") + base_ + join(users_, "\n") + "\n");
    make({"KCONFIG_ALLCONFIG=" + (entry_ / "base.config").string(), "allnoconfig"});
    addToConfig(settingsToAdd(options));
    check(options);
  }

  [[nodiscard]] std::vector<std::string>
  settingsToAdd(const std::map<std::string, std::string>& optionsOfModules) const {
    const Kconfig kconfig = Kconfig::ofTree(tree_, architecture_);
    std::vector<std::string> wanted = needs_.kconfig;
    std::ranges::copy(users_, std::back_inserter(wanted));
    for (const auto& [module, option] : optionsOfModules)
      std::ranges::copy(kconfig.settingsFor(option), std::back_inserter(wanted));
    for (const std::string& setting : needs_.kconfig) {
      if (!setting.ends_with("=n"))
        std::ranges::copy(kconfig.settingsFor(setting.substr(0, setting.find('='))),
                          std::back_inserter(wanted));
    }
    // What is on stays as it is, but for the drivers themselves. Of two settings the later holds.
    const std::map<std::string, std::string> config = readConfig(output() / ".config");
    std::erase_if(wanted, [&](const std::string& setting) {
      return config.contains(setting.substr(0, setting.find('=')));
    });
    for (const std::string& module : needs_.modules) {
      if (const auto found = optionsOfModules.find(module);
          found != optionsOfModules.end() &&
          kconfig.settingsFor(found->second).contains(found->second + "=m"))
        wanted.push_back(found->second + "=m");
    }
    std::ranges::copy(needs_.kconfig, std::back_inserter(wanted));
    std::ranges::copy(users_, std::back_inserter(wanted));
    return wanted;
  }

  /// Kconfig silently drops a setting whose dependencies are not met.
  void check(const std::map<std::string, std::string>& optionsOfModules) const {
    std::map<std::string, std::string> config = readConfig(output() / ".config");
    for (const std::string& module : needs_.modules) {
      const auto found = optionsOfModules.find(module);
      if (found == optionsOfModules.end())
        throw Error("no Makefile of " + tree_.string() + " builds a module named '" + module + "'",
                    "Check the profile's `modules`.");
      if (found->second == "y" || config[found->second] == "y")
        throw Error(module + " cannot be a module: it is linked into every kernel that has it and "
                             "runs a guest",
                    "Read its source with `lockgap scan`.");
      if (config[found->second] != "m")
        throw Error("a small kernel for " + architecture_.name + " does not take " + found->second,
                    "Put what that option depends on in a file, and give it to --kconfig.");
    }
    std::map<std::string, std::string> asked;
    for (const std::string& setting : users_)
      asked[setting.substr(0, setting.find('='))] = setting.substr(setting.find('=') + 1);
    for (const auto& [option, value] : asked) {
      if (value != (config[option].empty() ? "n" : config[option]))
        throw Error(fmt::format("a small kernel from {} does not take {}={}", tree_.string(),
                                option, value),
                    "Check the option's name, and add what it depends on to the file.");
    }
  }

  fs::path tree_;
  const Architecture& architecture_;
  const DriverNeeds& needs_;
  std::string base_;
  std::vector<std::string> users_;
  fs::path entry_;
};

} // namespace

Kernel smallKernel(const fs::path& tree, const Architecture& architecture, const DriverNeeds& needs,
                   const std::vector<fs::path>& fragments) {
  return SmallKernel(tree, architecture, needs, fragments).build();
}

} // namespace lockgap
