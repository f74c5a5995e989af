#include "common/descriptor.h"
#include "common/random.h"
#include "server/servers.h"

#include <linux/uinput.h>

#include <array>

namespace lockgap::guest {
namespace {

using namespace std::chrono_literals;

/// Either by ioctls, or in the old way by a write. Invalid if the driver refuses.
Descriptor makeInputDevice(bool inOldWay, bool hasLed) {
  Descriptor device("/dev/uinput", O_RDWR | O_NONBLOCK);
  constexpr std::array<std::pair<unsigned long, int>, 11> abilities = {
      {{UI_SET_EVBIT, EV_KEY},
       {UI_SET_EVBIT, EV_REP},
       {UI_SET_EVBIT, EV_ABS},
       {UI_SET_EVBIT, EV_FF},
       {UI_SET_KEYBIT, KEY_A},
       {UI_SET_KEYBIT, BTN_GAMEPAD},
       {UI_SET_ABSBIT, ABS_X},
       {UI_SET_ABSBIT, ABS_Y},
       {UI_SET_FFBIT, FF_RUMBLE},
       {UI_SET_FFBIT, FF_GAIN},
       {UI_SET_FFBIT, FF_AUTOCENTER}}};
  for (const auto& [request, bit] : abilities)
    device.request(request, bit);
  if (hasLed) {
    device.request(UI_SET_EVBIT, EV_LED);
    device.request(UI_SET_LEDBIT, LED_NUML);
  }
  device.request(UI_SET_PHYS, "lockgap/input");
  constexpr input_id id{BUS_VIRTUAL, 1, 1, 1};
  if (inOldWay) {
    const uinput_user_dev setup{
        .name = "lockgap", .id = id, .ff_effects_max = 8, .absmax = {255, 255}};
    device.write(&setup, sizeof setup);
  } else {
    const uinput_abs_setup axis{.code = ABS_X, .absinfo = {.maximum = 255}};
    const uinput_setup setup{.id = id, .name = "lockgap", .ff_effects_max = 8};
    device.request(UI_ABS_SETUP, &axis);
    device.request(UI_DEV_SETUP, &setup);
  }
  return device.request(UI_DEV_CREATE) ? std::move(device) : Descriptor();
}

void emitEvents(const Descriptor& device) {
  const std::array<input_event, 4> events = {
      {{.type = EV_KEY, .code = KEY_A, .value = randomBetween(0, 1)},
       {.type = EV_KEY, .code = BTN_GAMEPAD, .value = randomBetween(0, 1)},
       {.type = EV_ABS, .code = ABS_X, .value = randomBetween(0, 255)},
       {.type = EV_SYN, .code = SYN_REPORT, .value = 0}}};
  device.write(events.data(), sizeof events);
}

/// Whoever uploads or erases an effect waits for this.
void answerRequests(const Descriptor& device) {
  for (input_event event{};
       device.becomesReadable(100ms) && device.read(&event, sizeof event) != 0;) {
    uinput_ff_upload upload{.request_id = static_cast<std::uint32_t>(event.value)};
    uinput_ff_erase erasure{.request_id = upload.request_id};
    if (event.type == EV_UINPUT && event.code == UI_FF_UPLOAD &&
        device.request(UI_BEGIN_FF_UPLOAD, &upload))
      device.request(UI_END_FF_UPLOAD, &upload);
    if (event.type == EV_UINPUT && event.code == UI_FF_ERASE &&
        device.request(UI_BEGIN_FF_ERASE, &erasure))
      device.request(UI_END_FF_ERASE, &erasure);
  }
}

/// It answers no request, so that some are pending when it goes. It has no LED: the LED core
/// lets sysfs give a trigger to one that is being removed, and then crashes on the freed LED.
void useSpareInputDevice() {
  const Descriptor device = makeInputDevice(oneIn(2), false);
  std::array<char, 64> name{};
  device.request(UI_GET_SYSNAME(64), name.data());
  for (int round = 0; round < 20; ++round) {
    emitEvents(device);
    std::this_thread::sleep_for(30ms);
  }
  if (oneIn(2))
    device.request(UI_DEV_DESTROY);
}

} // namespace

void serveInputDevice(Crew& crew, const Operands& /*operands*/) {
  const Descriptor device = makeInputDevice(false, true);
  require(device.valid(), "make an input device");
  tellScript("ready");
  for (int thread = 0; thread < 2; ++thread) {
    crew.repeat(10ms, [&] { emitEvents(device); });
    crew.repeat(1ms, [&] { answerRequests(device); });
  }
  repeatOnceWorking(crew, 200ms, useSpareInputDevice);
  crew.finish();
}

} // namespace lockgap::guest
