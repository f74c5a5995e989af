#include "classes/sessions.h"
#include "common/attribute_files.h"
#include "common/random.h"

#include <linux/usb/ch9.h>
#include <linux/usbdevice_fs.h>

#include <array>

namespace lockgap::guest {
namespace {

/// Submits a request for the device's status, and perhaps takes it back.
void askForStatus(const Descriptor& device) {
  struct {
    usb_ctrlrequest setup{USB_DIR_IN, USB_REQ_GET_STATUS, 0, 0, 2};
    std::uint16_t status = 0;
  } packet;
  usbdevfs_urb request{};
  request.type = USBDEVFS_URB_TYPE_CONTROL;
  request.buffer = &packet;
  request.buffer_length = sizeof packet;
  if (!device.request(USBDEVFS_SUBMITURB, &request))
    return;
  if (oneIn(2))
    device.request(USBDEVFS_DISCARDURB, &request);
  void* finished = nullptr;
  device.request(USBDEVFS_REAPURB, &finished);
}

} // namespace

std::size_t useUsbDevice(const Target& device) {
  // Lets it sleep whenever it is idle, or wakes it.
  writeAttribute(device.folder / "power/autosuspend_delay_ms", "50");
  writeAttribute(device.folder / "power/control", oneIn(2) ? "auto" : "on");

  const Descriptor file = device.open(O_RDWR);
  std::array<char, 64> data{};
  const int descriptor =
      randomChoice(std::array{USB_DT_DEVICE, USB_DT_CONFIG, USB_DT_STRING, USB_DT_BOS});
  usbdevfs_ctrltransfer transfer{.bRequestType = USB_DIR_IN,
                                 .bRequest = USB_REQ_GET_DESCRIPTOR,
                                 .wValue = static_cast<std::uint16_t>(descriptor << 8),
                                 .wIndex = 0,
                                 .wLength = data.size(),
                                 .timeout = 5000,
                                 .data = data.data()};
  const std::size_t moved = Descriptor::moved(::ioctl(file.number(), USBDEVFS_CONTROL, &transfer));
  askForStatus(file);
  return moved;
}

} // namespace lockgap::guest
