// Plays the hardware of a driver that is fed from user space. It prints "ready" once the devices
// exist.

#include "server/servers.h"

#include <unistd.h>

#include <csignal>
#include <map>
#include <system_error>

namespace lockgap::guest {

void repeatOnceWorking(Crew& crew, Clock::duration rest, const Crew::Step& step) {
  crew.repeat(rest, [step] {
    if (::access("/run/working", F_OK) == 0)
      step();
  });
}

void require(bool succeeded, const std::string& action) {
  if (!succeeded)
    throw std::system_error(errno, std::generic_category(), "cannot " + action);
}

namespace {

void serve(Clock::duration duration, const Operands& operands) {
  const std::map<std::string, void (*)(Crew&, const Operands&)> servers = {
      {"taps", serveTaps},
      {"input", serveInputDevice},
      {"hid", serveHidDevice},
      {"line", serveLineDiscipline}};
  const auto server = servers.find(operands[0]);
  if (server == servers.end())
    throw std::runtime_error("there is no server for " + operands[0]);
  for (const int signal : {SIGIO, SIGHUP})
    static_cast<void>(std::signal(signal, SIG_IGN));
  Crew crew(duration);
  server->second(crew, {operands.begin() + 1, operands.end()});
}

} // namespace
} // namespace lockgap::guest

int main(int argc, char** argv) {
  return lockgap::guest::runExerciser(argc, argv, "taps|input|hid|line ARGUMENT",
                                      lockgap::guest::serve);
}
