#include "common/descriptor.h"
#include "common/random.h"
#include "server/servers.h"

#include <linux/uhid.h>

#include <array>
#include <cstring>

namespace lockgap::guest {
namespace {

using namespace std::chrono_literals;

/// One report of each type, with no report numbers.
constexpr std::array<std::uint8_t, 62> reportDescriptor = {
    0x05, 0x01, 0x09, 0x06, 0xa1, 0x01,              // A keyboard:
    0x15, 0x00, 0x25, 0x01, 0x75, 0x01, 0x95, 0x08,  // in groups of eight bits,
    0x05, 0x07, 0x19, 0x04, 0x29, 0x0b, 0x81, 0x02,  // the keys A to H,
    0x05, 0x09, 0x19, 0x01, 0x29, 0x08, 0x81, 0x02,  // buttons,
    0x05, 0x08, 0x19, 0x01, 0x29, 0x08, 0x91, 0x02,  // LEDs;
    0x15, 0x81, 0x25, 0x7f, 0x75, 0x08, 0x95, 0x02,  // in pairs of bytes,
    0x05, 0x01, 0x09, 0x30, 0x09, 0x31, 0x81, 0x06,  // movement,
    0x06, 0x00, 0xff, 0x09, 0x01, 0xb1, 0x02, 0xc0}; // and a feature of the vendor's.

struct HidIdentity {
  std::uint16_t bus = 0;
  std::uint32_t vendor = 0;
  std::uint32_t product = 0;
};

bool sendEvent(const Descriptor& device, const uhid_event& event) {
  return device.write(&event, sizeof event) != 0;
}

/// Invalid if the driver refuses.
Descriptor makeHidDevice(const HidIdentity& identity) {
  Descriptor device("/dev/uhid", O_RDWR | O_NONBLOCK);
  uhid_event event{.type = UHID_CREATE2};
  event.u.create2 = {.name = "lockgap",
                     .rd_size = reportDescriptor.size(),
                     .bus = identity.bus,
                     .vendor = identity.vendor,
                     .product = identity.product};
  std::memcpy(event.u.create2.rd_data, reportDescriptor.data(), reportDescriptor.size());
  return sendEvent(device, event) ? std::move(device) : Descriptor();
}

void sendReport(const Descriptor& device) {
  uhid_event event{.type = UHID_INPUT2};
  event.u.input2 = {.size = 4,
                    .data = {static_cast<std::uint8_t>(randomBetween(0, 3)),
                             static_cast<std::uint8_t>(randomBetween(0, 1)), 1, 1}};
  sendEvent(device, event);
}

/// Whoever gets or sets a report waits for this.
void answerReports(const Descriptor& device, std::chrono::milliseconds patience) {
  for (uhid_event request{};
       device.becomesReadable(patience) && device.read(&request, sizeof request) != 0;) {
    uhid_event reply{};
    if (request.type == UHID_GET_REPORT) {
      reply.type = UHID_GET_REPORT_REPLY;
      reply.u.get_report_reply = {
          .id = request.u.get_report.id, .size = 3, .data = {request.u.get_report.rnum}};
      sendEvent(device, reply);
    } else if (request.type == UHID_SET_REPORT) {
      reply.type = UHID_SET_REPORT_REPLY;
      reply.u.set_report_reply = {.id = request.u.set_report.id};
      sendEvent(device, reply);
    }
  }
}

void useSpareHidDevice(const HidIdentity& identity) {
  const Descriptor device = makeHidDevice(identity);
  for (int round = 0; round < 20; ++round) {
    sendReport(device);
    answerReports(device, 30ms);
  }
  if (oneIn(2))
    sendEvent(device, {.type = UHID_DESTROY});
}

} // namespace

void serveHidDevice(Crew& crew, const Operands& operands) {
  const auto number = [&](std::size_t index) {
    return static_cast<std::uint32_t>(std::stoul(operands.at(index), nullptr, 16));
  };
  const HidIdentity identity{static_cast<std::uint16_t>(number(0)), number(1), number(2)};
  const Descriptor device = makeHidDevice(identity);
  require(device.valid(), "make a HID device");
  tellScript("ready");
  for (int thread = 0; thread < 2; ++thread) {
    crew.repeat(15ms, [&] { sendReport(device); });
    crew.repeat(1ms, [&] { answerReports(device, 100ms); });
  }
  repeatOnceWorking(crew, 300ms, [&] { useSpareHidDevice(identity); });
  crew.finish();
}

} // namespace lockgap::guest
