#include "classes/avoid.h"
#include "classes/sessions.h"
#include "common/random.h"

#include <linux/serial.h>
#include <termios.h>

#include <array>

namespace lockgap::guest {
namespace {

using namespace std::chrono_literals;

void setLine(const Descriptor& terminal, bool atRandom) {
  termios line{};
  ::tcgetattr(terminal.number(), &line);
  ::cfmakeraw(&line);
  line.c_cflag = CS8 | CREAD | CLOCAL;
  speed_t speed = B115200;
  if (atRandom) {
    line.c_cflag |= randomChoice(std::array<tcflag_t, 5>{PARENB, CSTOPB, CRTSCTS, HUPCL, 0});
    line.c_iflag |= oneIn(4) ? IXOFF : 0;
    speed = randomChoice(std::array<speed_t, 4>{B0, B9600, B57600, B460800});
  }
  ::cfsetspeed(&line, speed);
  ::tcsetattr(terminal.number(), TCSANOW, &line);
}

} // namespace

std::size_t streamTerminal(const Target& terminal) {
  const Descriptor file = terminal.open();
  setLine(file, false);
  std::array<char, 512> data{};
  std::size_t moved = 0;
  for (int round = 0; round < 16 && file.valid(); ++round) {
    data.fill('u');
    moved += file.write(data.data(), randomBetween<std::size_t>(1, data.size()));
    if (file.becomesReadable(10ms))
      moved += file.read(data.data(), data.size());
  }
  // Else the last close would wait for the line to drain.
  if (!avoids("flush"))
    ::tcflush(file.number(), TCOFLUSH);
  return moved;
}

std::size_t controlTerminal(const Target& terminal) {
  const Descriptor file = terminal.open();
  setLine(file, true);
  int lines = TIOCM_DTR | TIOCM_RTS;
  for (const unsigned long change : {TIOCMBIC, TIOCMBIS, TIOCSBRK, TIOCCBRK})
    file.request(change, &lines);
  std::array<char, 256> answer{};
  for (const unsigned long query : {TIOCMGET, TIOCGICOUNT, TIOCOUTQ, TIOCSERGETLSR, TIOCGRS485})
    file.request(query, answer.data());
  if (serial_struct port{}; file.request(TIOCGSERIAL, &port))
    file.request(TIOCSSERIAL, &port);
  const winsize window{.ws_row = randomBetween<unsigned short>(24, 25), .ws_col = 80};
  file.request(TIOCSWINSZ, &window);
  for (const int flow : {TCOOFF, TCIOFF, TCION, TCOON})
    ::tcflow(file.number(), flow);
  // These two wait, until a signal comes if need be.
  if (oneIn(12))
    file.request(TIOCMIWAIT, TIOCM_CTS);
  if (oneIn(6))
    ::tcdrain(file.number());
  setLine(file, false);
  if (avoids("flush"))
    return 0;
  ::tcflush(file.number(), TCIOFLUSH);
  if (oneIn(12))
    file.request(TIOCVHANGUP);
  return 0;
}

} // namespace lockgap::guest
