#include "common/descriptor.h"
#include "common/impatience.h"
#include "common/random.h"
#include "server/servers.h"

#include <linux/gsmmux.h>
#include <linux/tty.h>
#include <termios.h>

#include <array>
#include <cstdlib>

namespace lockgap::guest {
namespace {

using namespace std::chrono_literals;

/// A pseudo-terminal: `line` has the discipline, and `wire` is its far end.
struct Port {
  explicit Port(int discipline) : wire("/dev/ptmx", O_RDWR | O_NOCTTY | O_NONBLOCK) {
    ::unlockpt(wire.number());
    line = Descriptor(::ioctl(wire.number(), TIOCGPTPEER, O_RDWR | O_NOCTTY | O_NONBLOCK));
    termios raw{};
    ::cfmakeraw(&raw);
    raw.c_cflag |= CREAD | CLOCAL;
    ::cfsetspeed(&raw, B115200);
    ::tcsetattr(line.number(), TCSANOW, &raw);
    attached = line.request(TIOCSETD, &discipline);
  }

  Descriptor wire;
  Descriptor line;
  bool attached = false;
};

/// A multiplexer is silent until one end is told to begin. Other disciplines refuse this.
void startMultiplexer(const Port& port, bool initiates, unsigned framing) {
  gsm_config config{};
  if (!port.line.request(GSMIOC_GETCONF, &config))
    return;
  config.initiator = initiates ? 1 : 0;
  config.encapsulation = framing;
  config.mru = config.mtu = 127;
  // In hundredths of a second: an emulated peer is slow to answer.
  config.t1 = 100;
  config.t2 = 150;
  port.line.request(GSMIOC_SETCONF, &config);
}

void carry(const Port& from, const Port& to, std::chrono::milliseconds patience) {
  std::array<char, 4096> bytes{};
  if (from.wire.becomesReadable(patience))
    to.wire.write(bytes.data(), from.wire.read(bytes.data(), bytes.size()));
}

void query(const Port& port) {
  std::array<char, 256> answer{};
  for (const unsigned long request :
       std::array<unsigned long, 5>{FIONREAD, TIOCOUTQ, TIOCGETD, GSMIOC_GETFIRST, GSMIOC_GETCONF})
    port.line.request(request, answer.data());
}

/// A second pair gets the reads, writes and noise that would break up the frames of the first.
void useSparePair(int discipline) {
  const Impatience impatience(300ms);
  const std::array ports = {Port(discipline), Port(discipline)};
  const unsigned framing = randomBetween(0U, 1U);
  startMultiplexer(ports[1], false, framing);
  startMultiplexer(ports[0], true, framing);
  std::array<char, 64> bytes{};
  for (std::size_t round = 0; round < 16; ++round) {
    const Port& port = ports.at(round % 2);
    carry(port, ports.at(1 - (round % 2)), 10ms);
    (oneIn(4) ? port.wire : port.line).write("lockgap\r", 8);
    if (port.line.becomesReadable(0ms))
      port.line.read(bytes.data(), bytes.size());
    query(port);
  }
  ::tcflush(ports[0].line.number(), TCIOFLUSH);
  const int ordinary = N_TTY;
  ports[0].line.request(oneIn(2) ? TIOCSETD : TIOCVHANGUP, &ordinary);
}

} // namespace

void serveLineDiscipline(Crew& crew, const Operands& operands) {
  const int discipline = std::stoi(operands.at(0));
  const std::array ports = {Port(discipline), Port(discipline)};
  require(ports[0].attached && ports[1].attached, "set the line discipline");
  crew.repeat(0ms, [&] { carry(ports[0], ports[1], 100ms); });
  crew.repeat(0ms, [&] { carry(ports[1], ports[0], 100ms); });
  startMultiplexer(ports[1], false, 0);
  startMultiplexer(ports[0], true, 0);
  tellScript("ready");
  crew.repeat(50ms, [&] { query(ports.at(randomBetween(0U, 1U))); });
  repeatOnceWorking(crew, 1s, [&] { useSparePair(discipline); });
  crew.finish();
}

} // namespace lockgap::guest
