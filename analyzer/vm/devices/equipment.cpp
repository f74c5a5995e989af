#include "analyzer/vm/devices/equipment.h"

#include "analyzer/base/support/text.h"
#include "analyzer/kernel/modules/module_file.h"
#include "analyzer/vm/devices/rig.h"

#include <algorithm>

namespace lockgap {
namespace {

/// Such as pci:v* or of:N*. Aliases for protocols, numbers and kinds have no colon.
bool namesHardware(const std::string& alias) {
  return alias.find(':') != std::string::npos && !alias.starts_with("devname:");
}

bool servesAny(const DriverAliases& driver, const std::vector<std::string>& modaliases) {
  return std::ranges::any_of(modaliases, [&](const std::string& modalias) {
    return servesAlias(driver.aliases, modalias);
  });
}

class Outfitter {
public:
  Outfitter(Profile& profile, const DriverAliases& target, const Catalog& catalog,
            const ModuleIndex& index)
      : profile_(profile), target_(target), catalog_(catalog), index_(index) {
    for (const std::string& user : index.usersOf(target.module))
      users_.push_back({user, index.aliasesOf(user)});
  }

  /// A device of QEMU's is the most like the real one, so it comes first.
  bool findDevice() {
    if (useModels({target_}) || useSimulation({target_}) || useModels(users_) ||
        useInterfaces(target_) || useSimulation(users_) || useInterfacesOfUser())
      return true;
    const auto needsHardware = [](const DriverAliases& driver) {
      return std::ranges::any_of(driver.aliases, namesHardware);
    };
    // A user that is itself a library has no device either.
    const auto makesDevices = [&](const DriverAliases& user) {
      return !needsHardware(user) && index_.usersOf(user.module).empty();
    };
    return !needsHardware(target_) && (users_.empty() || std::ranges::any_of(users_, makesDevices));
  }

  bool useNamed(const std::string& device) {
    if (const DeviceModel* model = catalog_.model(device)) {
      use(*model, *model, target_);
      return true;
    }
    const auto simulation = std::ranges::find(catalog_.simulations, device, &Simulation::name);
    if (simulation != catalog_.simulations.end())
      use(*simulation, target_);
    return simulation != catalog_.simulations.end();
  }

private:
  void addStock(const std::string& module) {
    const bool isOurs = std::ranges::any_of(profile_.modules, [&](const std::string& own) {
      return canonicalModuleName(own) == canonicalModuleName(module);
    });
    if (!isOurs && index_.has(module) && std::ranges::count(profile_.stockModules, module) == 0)
      profile_.stockModules.push_back(module);
  }

  /// Stock rivals of `driver` stay out, or they might take its device.
  void addDriversOf(const std::vector<std::string>& modaliases, const DriverAliases& driver) {
    for (const std::string& modalias : modaliases) {
      if (servesAlias(driver.aliases, modalias)) {
        addStock(driver.module);
        continue;
      }
      for (const std::string& module : index_.serving(modalias))
        addStock(module);
    }
  }

  void use(const DeviceModel& steady, const DeviceModel& spare, const DriverAliases& driver) {
    Rig rig(catalog_);
    rig.plug(steady, false);
    if (!spare.isSingle && spare.board.empty())
      rig.plug(spare, true);
    std::ranges::copy(rig.qemuArguments(), std::back_inserter(profile_.qemu));
    addDriversOf(rig.aliases(), driver);
  }

  void use(const Simulation& simulation, const DriverAliases& driver) {
    for (const std::string& module : simulation.modules)
      addStock(module);
    addDriversOf(simulation.aliases, driver);
    std::ranges::copy(simulation.setup, std::back_inserter(profile_.setup));
  }

  /// The first model that one of them serves, and as a spare the next that it serves.
  bool useModels(const std::vector<DriverAliases>& drivers) {
    const auto end = catalog_.models.end();
    for (auto model = catalog_.models.begin(); model != end; ++model) {
      for (const DriverAliases& driver : drivers) {
        const auto isServed = [&](const DeviceModel& each) {
          return servesAny(driver, each.aliases);
        };
        if (isServed(*model)) {
          const auto next = std::find_if(model + 1, end, isServed);
          use(*model, next == end ? *model : *next, driver);
          return true;
        }
      }
    }
    return false;
  }

  bool useSimulation(const std::vector<DriverAliases>& drivers) {
    for (const Simulation& simulation : catalog_.simulations) {
      for (const DriverAliases& driver : drivers) {
        const bool isItsOwn = simulation.setup.empty() && driver.module == simulation.name;
        if (isItsOwn || servesAny(driver, simulation.aliases)) {
          use(simulation, driver);
          return true;
        }
      }
    }
    return false;
  }

  bool useInterfaces(const DriverAliases& driver) {
    std::vector<std::string> unused = driver.aliases;
    for (const CreationInterface& interface : catalog_.interfaces) {
      const auto fitting = std::ranges::stable_partition(
          unused, [&](const std::string& alias) { return !servesAlias({interface.alias}, alias); });
      for (const std::string& alias : fitting) {
        use(interface, alias);
        addStock(driver.module);
        if (interface.takesOneAlias)
          break;
      }
      unused.erase(fitting.begin(), fitting.end());
    }
    return unused.size() < driver.aliases.size();
  }

  /// Of the user that has the most preferred one.
  bool useInterfacesOfUser() {
    for (const CreationInterface& interface : catalog_.interfaces) {
      for (const DriverAliases& user : users_) {
        if (servesAny({"", {interface.alias}}, user.aliases))
          return useInterfaces(user);
      }
    }
    return false;
  }

  void use(const CreationInterface& interface, const std::string& alias) {
    for (const std::string& module : interface.modules)
      addStock(module);
    const std::string rest = alias.substr(std::min(interface.alias.find('*'), alias.size()));
    for (const std::string& step : interface.setup)
      profile_.setup.push_back(replaceAll(step, "{}", shellQuote(rest)));
  }

  Profile& profile_;
  const DriverAliases& target_;
  const Catalog& catalog_;
  const ModuleIndex& index_;
  std::vector<DriverAliases> users_;
};

} // namespace

bool equip(Profile& profile, const DriverAliases& driver, const Catalog& catalog,
           const ModuleIndex& index) {
  return Outfitter(profile, driver, catalog, index).findDevice();
}

bool equipWith(Profile& profile, const DriverAliases& driver, const std::string& device,
               const Catalog& catalog, const ModuleIndex& index) {
  return Outfitter(profile, driver, catalog, index).useNamed(device);
}

} // namespace lockgap
