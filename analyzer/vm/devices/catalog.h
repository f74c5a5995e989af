#pragma once

#include "analyzer/kernel/targets/profile.h"

#include <map>
#include <set>

/// The devices that a guest can be given. workloads/devices.toml and exceptions.toml explain each
/// key.
namespace lockgap {

/// What stands behind an emulated device, such as a disk or a network.
struct Backend {
  std::vector<std::string> qemu;
  std::string option;
};

/// A device that QEMU emulates.
struct DeviceModel {
  std::string name;
  std::vector<std::string> aliases;
  std::string options;
  Backend backend;
  std::string carrier;
  std::vector<std::string> carries;
  std::string slot;
  std::string board;
  bool isSingle = false;
};

/// A device that modules of the kernel simulate.
struct Simulation {
  std::string name;
  std::vector<std::string> aliases;
  std::vector<std::string> modules;
  std::vector<std::string> setup;
};

/// A way to have a driver make a device, which the driver announces with an alias.
struct CreationInterface {
  std::string alias;
  std::vector<std::string> modules;
  std::vector<std::string> setup;
  bool takesOneAlias = false;
};

/// What cannot be told from one module's aliases and Makefile.
struct ModuleException {
  std::string reason;
  std::string device;
  /// Only what is added to the profile.
  Profile additions;
};

struct Catalog {
  /// Each in order of preference.
  std::vector<DeviceModel> models;
  std::vector<Simulation> simulations;
  std::vector<CreationInterface> interfaces;
  /// By the module's canonical name.
  std::map<std::string, ModuleException> exceptions;
  /// The packages, programs and files that the workloads of the classes use.
  Profile tools;

  [[nodiscard]] const DeviceModel* model(const std::string& name) const;
  /// Leaves only the models that are among `offered`, or on the board of that architecture.
  void keepOffered(const std::set<std::string>& offered, const std::string& architecture);
};

/// From devices.toml and exceptions.toml in that folder.
Catalog readCatalog(const std::filesystem::path& folder);

} // namespace lockgap
