#include "analyzer/vm/devices/catalog.h"

#include "analyzer/base/support/files.h"
#include "analyzer/base/support/toml_file.h"
#include "analyzer/kernel/modules/module_file.h"

#include <algorithm>

namespace lockgap {
namespace {

namespace fs = std::filesystem;

TomlFile openCatalogFile(const fs::path& file) {
  return {readFile(file, limits::profile), file, "catalog", "Its first lines explain the keys."};
}

std::map<std::string, Backend> readBackends(const TomlFile& toml) {
  std::map<std::string, Backend> backends = {{"", {}}};
  for (const toml::table* table : toml.tables("backend")) {
    toml.checkKeys(*table, {"name", "qemu", "option"});
    backends[toml.text(*table, "name")] = {toml.texts(*table, "qemu"), toml.text(*table, "option")};
  }
  return backends;
}

void readModels(const TomlFile& toml, Catalog& catalog) {
  const std::map<std::string, Backend> backends = readBackends(toml);
  for (const toml::table* table : toml.tables("model")) {
    toml.checkKeys(*table, {"name", "aliases", "options", "backend", "carrier", "carries", "slot",
                            "board", "single"});
    const auto backend = backends.find(toml.text(*table, "backend"));
    if (backend == backends.end())
      throw toml.errorAt(table->source(), "there is no such [[backend]]");
    catalog.models.push_back({toml.text(*table, "name"), toml.texts(*table, "aliases"),
                              toml.text(*table, "options"), backend->second,
                              toml.text(*table, "carrier"), toml.texts(*table, "carries"),
                              toml.text(*table, "slot"), toml.text(*table, "board"),
                              (*table)["single"].value_or(false)});
  }
}

void readDevices(const TomlFile& toml, Catalog& catalog) {
  toml.checkKeys(toml.table(), {"format", "packages", "programs", "files", "backend", "model",
                                "simulation", "interface"});
  catalog.tools.packages = toml.texts(toml.table(), "packages");
  catalog.tools.programs = toml.texts(toml.table(), "programs");
  catalog.tools.files = toml.texts(toml.table(), "files");
  readModels(toml, catalog);
  for (const toml::table* table : toml.tables("simulation")) {
    toml.checkKeys(*table, {"name", "aliases", "modules", "setup"});
    catalog.simulations.push_back({toml.text(*table, "name"), toml.texts(*table, "aliases"),
                                   toml.texts(*table, "modules"), toml.texts(*table, "setup")});
  }
  for (const toml::table* table : toml.tables("interface")) {
    toml.checkKeys(*table, {"alias", "modules", "setup", "once"});
    catalog.interfaces.push_back({toml.text(*table, "alias"), toml.texts(*table, "modules"),
                                  toml.texts(*table, "setup"), (*table)["once"].value_or(false)});
  }
}

void readExceptions(const TomlFile& toml, Catalog& catalog) {
  for (const toml::table* table : toml.tables("exception")) {
    toml.checkKeys(*table, {"modules", "reason", "device", "parameters", "setup", "avoid",
                            "skip_files", "edit", "kernel_arguments"});
    ModuleException exception{toml.text(*table, "reason"), toml.text(*table, "device"), {}};
    if (exception.reason.empty())
      throw toml.errorAt(table->source(), "an exception needs a reason");
    exception.additions.parameters = toml.text(*table, "parameters");
    exception.additions.kernelArguments = toml.texts(*table, "kernel_arguments");
    exception.additions.setup = toml.texts(*table, "setup");
    exception.additions.avoid = toml.texts(*table, "avoid");
    exception.additions.skipFiles = toml.texts(*table, "skip_files");
    if (const std::vector<std::string> edit = toml.texts(*table, "edit"); edit.size() == 3)
      exception.additions.edits = {{edit[0], edit[1], edit[2]}};
    else if (!edit.empty())
      throw toml.errorAt(table->source(), "'edit' is a file, a text and its replacement");
    for (const std::string& module : toml.texts(*table, "modules"))
      catalog.exceptions[canonicalModuleName(module)] = exception;
  }
}

} // namespace

const DeviceModel* Catalog::model(const std::string& name) const {
  const auto found = std::ranges::find(models, name, &DeviceModel::name);
  return found == models.end() ? nullptr : &*found;
}

void Catalog::keepOffered(const std::set<std::string>& offered, const std::string& architecture) {
  std::erase_if(models, [&](const DeviceModel& each) {
    return each.board.empty() ? !offered.contains(each.name) : each.board != architecture;
  });
  std::set<std::string> carriers = {""};
  for (const DeviceModel& each : models)
    carriers.insert(each.name);
  std::erase_if(models, [&](const DeviceModel& each) { return !carriers.contains(each.carrier); });
}

Catalog readCatalog(const fs::path& folder) {
  Catalog catalog;
  readDevices(openCatalogFile(folder / "devices.toml"), catalog);
  readExceptions(openCatalogFile(folder / "exceptions.toml"), catalog);
  return catalog;
}

} // namespace lockgap
