#include "classes/sessions.h"
#include "common/random.h"

#include <linux/hidraw.h>
#include <linux/input.h>
#include <linux/joystick.h>

#include <array>
#include <ctime>

namespace lockgap::guest {
namespace {

using namespace std::chrono_literals;

using Answer = std::array<char, 512>;

std::size_t readReports(const Descriptor& device) {
  std::array<input_event, 16> events{};
  std::size_t moved = 0;
  for (int round = 0; round < 3 && device.becomesReadable(40ms); ++round)
    moved += device.read(events.data(), sizeof events);
  return moved;
}

void inject(const Descriptor& device, std::uint16_t type, int code, int value) {
  const input_event event{.type = type, .code = static_cast<std::uint16_t>(code), .value = value};
  device.write(&event, sizeof event);
}

void playEffect(const Descriptor& device) {
  ff_effect effect{};
  effect.type = FF_RUMBLE;
  effect.id = -1;
  effect.replay.length = 20;
  if (!device.request(EVIOCSFF, &effect))
    return;
  inject(device, EV_FF, FF_GAIN, 0x8000);
  inject(device, EV_FF, effect.id, 1);
  // Otherwise closing the file erases it.
  if (oneIn(2))
    device.request(EVIOCRMFF, effect.id);
}

/// Reads a setting and writes it back.
void renew(const Descriptor& device, unsigned long get, unsigned long set, Answer answer = {}) {
  if (device.request(get, answer.data()))
    device.request(set, answer.data());
}

} // namespace

std::size_t useEventDevice(const Target& device) {
  const Descriptor file = device.open();
  Answer answer{};
  for (const unsigned long query : std::array<unsigned long, 9>{
           EVIOCGID, EVIOCGNAME(64), EVIOCGPHYS(64), EVIOCGPROP(8), EVIOCGBIT(EV_KEY, 96),
           EVIOCGKEY(96), EVIOCGLED(8), EVIOCGSW(8), EVIOCGEFFECTS})
    file.request(query, answer.data());
  renew(file, EVIOCGREP, EVIOCSREP);
  renew(file, EVIOCGABS(ABS_X), EVIOCSABS(ABS_X));
  renew(file, EVIOCGKEYCODE, EVIOCSKEYCODE);
  renew(file, EVIOCGKEYCODE_V2, EVIOCSKEYCODE_V2, {INPUT_KEYMAP_BY_INDEX});
  input_mask mask{EV_MSC, 8, reinterpret_cast<std::uintptr_t>(answer.data())};
  file.request(EVIOCSMASK, &mask);
  file.request(EVIOCGMASK, &mask);
  const int clock = oneIn(2) ? CLOCK_MONOTONIC : CLOCK_BOOTTIME;
  file.request(EVIOCSCLOCKID, &clock);
  if (oneIn(4))
    file.request(EVIOCGRAB, 1);
  ::fcntl(file.number(), F_SETFL, O_NONBLOCK | O_ASYNC);
  inject(file, EV_LED, LED_NUML, randomBetween(0, 1));
  inject(file, EV_SYN, SYN_REPORT, 0);
  playEffect(file);
  const std::size_t moved = readReports(file);
  if (oneIn(4))
    file.request(EVIOCREVOKE);
  return moved;
}

std::size_t useJoystick(const Target& joystick) {
  const Descriptor file = joystick.open();
  // Large enough for the maps and corrections of all axes and buttons.
  std::array<char, 4096> answer{};
  for (const auto& [get, set] : {std::pair<unsigned long, unsigned long>{JSIOCGCORR, JSIOCSCORR},
                                 {JSIOCGAXMAP, JSIOCSAXMAP},
                                 {JSIOCGBTNMAP, JSIOCSBTNMAP}}) {
    if (file.request(get, answer.data()))
      file.request(set, answer.data());
  }
  ::fcntl(file.number(), F_SETFL, O_NONBLOCK | O_ASYNC);
  // A read of this size is answered in the old format.
  JS_DATA_TYPE state{};
  return file.read(&state, sizeof state) + readReports(file);
}

std::size_t useRawHid(const Target& device) {
  const Descriptor file = device.open();
  hidraw_report_descriptor descriptor{};
  file.request(HIDIOCGRDESCSIZE, &descriptor.size);
  file.request(HIDIOCGRDESC, &descriptor);
  for (const unsigned long request : std::array<unsigned long, 7>{
           HIDIOCGRAWINFO, HIDIOCGRAWNAME(64), HIDIOCGINPUT(9), HIDIOCGOUTPUT(2), HIDIOCSOUTPUT(2),
           HIDIOCGFEATURE(9), HIDIOCSFEATURE(2)}) {
    Answer report{};
    file.request(request, report.data());
  }
  const std::array<char, 2> lights = {0, static_cast<char>(randomBetween(0, 7))};
  return file.write(lights.data(), lights.size()) + readReports(file);
}

} // namespace lockgap::guest
