#include "analyzer/vm/monitor.h"

#include "analyzer/base/support/error.h"
#include "analyzer/vm/devices/rig.h"

#include <array>
#include <cstring>
#include <fcntl.h>
#include <nlohmann/json.hpp>
#include <sys/stat.h>

namespace lockgap {
namespace {

using Json = nlohmann::json;

std::string qmp(const char* name, const Json& arguments) {
  return Json{{"execute", name}, {"arguments", arguments}}.dump(-1, ' ', false,
                                                                Json::error_handler_t::replace);
}

struct Specification {
  std::string id;
  std::string text;
};

/// The values of one option, such as -device, that have an id.
std::vector<Specification> specifications(const std::vector<std::string>& arguments,
                                          const std::string& option) {
  std::vector<Specification> found;
  for (size_t i = 1; i < arguments.size(); ++i) {
    for (const std::string& property : split(arguments[i], ",")) {
      if (arguments[i - 1] == option && property.starts_with("id="))
        found.push_back({property.substr(3), arguments[i]});
    }
  }
  return found;
}

/// One command for each event, as QEMU refuses all if no device takes one of them.
std::vector<std::string> inputCommands() {
  std::vector<std::string> commands;
  const auto add = [&](const char* type, const Json& data) {
    commands.push_back(
        qmp("input-send-event", {{"events", Json::array({{{"type", type}, {"data", data}}})}}));
  };
  for (const bool down : {true, false}) {
    // Caps Lock has the kernel switch an LED.
    for (const char* key : {"a", "caps_lock"})
      add("key", {{"down", down}, {"key", {{"type", "qcode"}, {"data", key}}}});
    add("btn", {{"down", down}, {"button", "left"}});
    add("rel", {{"axis", "x"}, {"value", down ? 5 : -5}});
    add("abs", {{"axis", "x"}, {"value", down ? 1000 : 2000}});
  }
  return commands;
}

/// Open at both ends, so that neither side waits for the other.
Descriptor makePipe(const std::string& path) {
  mkfifo(path.c_str(), S_IRUSR | S_IWUSR);
  Descriptor pipe(open(path.c_str(), O_RDWR | O_NONBLOCK | O_CLOEXEC));
  if (!pipe.valid())
    throw Error("cannot make the pipe " + path + ": " + std::strerror(errno),
                "Set TMPDIR to a folder that can hold named pipes.");
  return pipe;
}

} // namespace

std::vector<std::string> commandsFor(const std::string& request,
                                     const std::vector<std::string>& qemuArguments) {
  if (request == "input")
    return inputCommands();
  std::vector<std::string> commands;
  for (const Specification& network : specifications(qemuArguments, "-netdev")) {
    if (request == "link-down" || request == "link-up")
      commands.push_back(qmp("set_link", {{"name", network.id}, {"up", request == "link-up"}}));
  }
  for (const Specification& device : specifications(qemuArguments, "-device")) {
    if (!device.id.starts_with(spareDevicePrefix))
      continue;
    if (request == "unplug" && device.id.find('-') == std::string::npos)
      commands.push_back(qmp("device_del", {{"id", device.id}}));
    else if (request == "plug")
      commands.push_back(
          qmp("human-monitor-command", {{"command-line", "device_add " + device.text}}));
  }
  return commands;
}

Monitor::Monitor(const Machine& machine)
    : machine_(machine), commands_(makePipe(machine.monitor.string() + ".in")),
      answers_(makePipe(machine.monitor.string() + ".out")) {}

void Monitor::send(const std::string& command) const {
  const std::string line = command + "\n";
  // A full pipe takes none of a short line, and then the guest goes without.
  [[maybe_unused]] const ssize_t written = write(commands_.get(), line.data(), line.size());
}

void Monitor::serve(const std::string& request) {
  if (!std::exchange(negotiated_, true))
    send(qmp("qmp_capabilities", Json::object()));
  for (const std::string& command : commandsFor(request, machine_.extraArguments))
    send(command);
}

void Monitor::discardAnswers() const {
  std::array<char, 4096> buffer{};
  while (read(answers_.get(), buffer.data(), buffer.size()) > 0) {
  }
}

} // namespace lockgap
