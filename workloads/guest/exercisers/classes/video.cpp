#include "classes/sessions.h"
#include "common/mapping.h"
#include "common/random.h"

#include <linux/videodev2.h>

#include <array>
#include <vector>

namespace lockgap::guest {
namespace {

using namespace std::chrono_literals;

std::uint32_t capabilitiesOf(const Descriptor& device) {
  v4l2_capability capability{};
  device.request(VIDIOC_QUERYCAP, &capability);
  return capability.device_caps;
}

/// The types of its queues: two for a device that converts from memory to memory.
std::vector<std::uint32_t> queuesOf(const Descriptor& device) {
  constexpr std::array<std::pair<std::uint32_t, std::uint32_t>, 13> queues = {
      {{V4L2_CAP_VIDEO_OUTPUT | V4L2_CAP_VIDEO_M2M, V4L2_BUF_TYPE_VIDEO_OUTPUT},
       {V4L2_CAP_VIDEO_CAPTURE | V4L2_CAP_VIDEO_M2M | V4L2_CAP_TOUCH, V4L2_BUF_TYPE_VIDEO_CAPTURE},
       {V4L2_CAP_VIDEO_OUTPUT_MPLANE | V4L2_CAP_VIDEO_M2M_MPLANE,
        V4L2_BUF_TYPE_VIDEO_OUTPUT_MPLANE},
       {V4L2_CAP_VIDEO_CAPTURE_MPLANE | V4L2_CAP_VIDEO_M2M_MPLANE,
        V4L2_BUF_TYPE_VIDEO_CAPTURE_MPLANE},
       {V4L2_CAP_VBI_CAPTURE, V4L2_BUF_TYPE_VBI_CAPTURE},
       {V4L2_CAP_VBI_OUTPUT, V4L2_BUF_TYPE_VBI_OUTPUT},
       {V4L2_CAP_SLICED_VBI_CAPTURE, V4L2_BUF_TYPE_SLICED_VBI_CAPTURE},
       {V4L2_CAP_SLICED_VBI_OUTPUT, V4L2_BUF_TYPE_SLICED_VBI_OUTPUT},
       {V4L2_CAP_SDR_CAPTURE, V4L2_BUF_TYPE_SDR_CAPTURE},
       {V4L2_CAP_SDR_OUTPUT, V4L2_BUF_TYPE_SDR_OUTPUT},
       {V4L2_CAP_META_CAPTURE, V4L2_BUF_TYPE_META_CAPTURE},
       {V4L2_CAP_META_OUTPUT, V4L2_BUF_TYPE_META_OUTPUT},
       {V4L2_CAP_VIDEO_OUTPUT_OVERLAY, V4L2_BUF_TYPE_VIDEO_OUTPUT_OVERLAY}}};
  const std::uint32_t capabilities = capabilitiesOf(device);
  std::vector<std::uint32_t> types;
  for (const auto& [capability, type] : queues) {
    if ((capabilities & capability) != 0)
      types.push_back(type);
  }
  return types;
}

/// Any of its pixel formats, as small as it goes: every pixel is slow under emulation.
void chooseFormat(const Descriptor& device, std::uint32_t type) {
  v4l2_format format{.type = type};
  if (!device.request(VIDIOC_G_FMT, &format))
    return;
  if (V4L2_TYPE_IS_MULTIPLANAR(type) || type == V4L2_BUF_TYPE_VIDEO_CAPTURE ||
      type == V4L2_BUF_TYPE_VIDEO_OUTPUT) {
    // Both layouts begin with the size and the pixel format.
    if (v4l2_fmtdesc choice{.index = randomBetween(0U, 8U), .type = type};
        device.request(VIDIOC_ENUM_FMT, &choice))
      format.fmt.pix.pixelformat = choice.pixelformat;
    format.fmt.pix = {.width = 64, .height = 48, .pixelformat = format.fmt.pix.pixelformat};
  }
  device.request(VIDIOC_TRY_FMT, &format);
  device.request(VIDIOC_S_FMT, &format);
}

/// A buffer of the driver's memory, as its ioctls describe it.
class VideoBuffer {
public:
  VideoBuffer(std::uint32_t type, std::uint32_t index)
      : buffer_{.index = index, .type = type, .memory = V4L2_MEMORY_MMAP} {}

  bool pass(const Descriptor& device, unsigned long code) {
    if (V4L2_TYPE_IS_MULTIPLANAR(buffer_.type)) {
      buffer_.m.planes = planes_.data();
      buffer_.length = planes_.size();
    }
    return device.request(code, &buffer_);
  }

  /// Fills it, and hands it to the driver.
  void enqueue(const Descriptor& device) {
    const bool hasPlanes = V4L2_TYPE_IS_MULTIPLANAR(buffer_.type);
    if (!pass(device, VIDIOC_QUERYBUF))
      return;
    clearMapping(device, 1, hasPlanes ? planes_[0].m.mem_offset : buffer_.m.offset);
    buffer_.bytesused = hasPlanes ? 0 : buffer_.length;
    for (v4l2_plane& plane : planes_)
      plane.bytesused = plane.length;
    pass(device, VIDIOC_QBUF);
  }

  [[nodiscard]] std::size_t size() const {
    return V4L2_TYPE_IS_MULTIPLANAR(buffer_.type) ? planes_[0].length : buffer_.length;
  }

private:
  v4l2_buffer buffer_;
  std::array<v4l2_plane, VIDEO_MAX_PLANES> planes_{};
};

bool startQueue(const Descriptor& device, std::uint32_t type) {
  chooseFormat(device, type);
  v4l2_requestbuffers buffers{.count = 3, .type = type, .memory = V4L2_MEMORY_MMAP};
  if (!device.request(VIDIOC_REQBUFS, &buffers))
    return false;
  for (std::uint32_t index = 0; index < buffers.count; ++index)
    VideoBuffer(type, index).enqueue(device);
  return device.request(VIDIOC_STREAMON, &type);
}

/// Sets some controls to other values, and back. Buttons stay unpressed: one may unplug the device.
void changeControls(const Descriptor& device) {
  v4l2_queryctrl query{.id = V4L2_CTRL_FLAG_NEXT_CTRL};
  for (; device.request(VIDIOC_QUERYCTRL, &query); query.id |= V4L2_CTRL_FLAG_NEXT_CTRL) {
    v4l2_control control{.id = query.id, .value = 0};
    if (query.type == V4L2_CTRL_TYPE_BUTTON || !oneIn(4) ||
        !device.request(VIDIOC_G_CTRL, &control))
      continue;
    v4l2_event_subscription events{.type = V4L2_EVENT_CTRL, .id = query.id};
    device.request(VIDIOC_SUBSCRIBE_EVENT, &events);
    for (const int value : {oneIn(2) ? query.minimum : query.maximum, query.default_value}) {
      control.value = value;
      device.request(VIDIOC_S_CTRL, &control);
    }
  }
}

/// The argument of each of these ioctls begins with two numbers that say what is meant.
struct Query {
  unsigned long get = 0;
  unsigned long set = 0;
  std::uint32_t first = 0;
  std::uint32_t second = 0;
};

std::vector<Query> queriesFor(std::uint32_t type) {
  const std::uint32_t index = randomBetween(0U, 3U);
  const std::uint32_t tuner = randomBetween<std::uint32_t>(V4L2_TUNER_RADIO, V4L2_TUNER_RF);
  return {{VIDIOC_G_INPUT, VIDIOC_S_INPUT},
          {VIDIOC_G_OUTPUT, VIDIOC_S_OUTPUT},
          {VIDIOC_ENUMINPUT, oneIn(3) ? VIDIOC_S_INPUT : 0, index},
          {VIDIOC_ENUMOUTPUT, oneIn(3) ? VIDIOC_S_OUTPUT : 0, index},
          {VIDIOC_G_STD, VIDIOC_S_STD},
          {VIDIOC_QUERYSTD},
          {VIDIOC_G_DV_TIMINGS, VIDIOC_S_DV_TIMINGS},
          {VIDIOC_QUERY_DV_TIMINGS},
          {VIDIOC_ENUM_DV_TIMINGS},
          {VIDIOC_DV_TIMINGS_CAP},
          {VIDIOC_G_EDID, 0, index},
          {VIDIOC_G_TUNER, VIDIOC_S_TUNER},
          {VIDIOC_G_MODULATOR, VIDIOC_S_MODULATOR},
          {VIDIOC_G_FREQUENCY, VIDIOC_S_FREQUENCY, 0, tuner},
          {VIDIOC_ENUM_FREQ_BANDS, 0, 0, tuner},
          {VIDIOC_G_AUDIO, VIDIOC_S_AUDIO},
          {VIDIOC_G_AUDOUT, VIDIOC_S_AUDOUT},
          {VIDIOC_ENUMAUDIO},
          {VIDIOC_ENUMAUDOUT},
          {VIDIOC_G_FBUF},
          {VIDIOC_G_PARM, VIDIOC_S_PARM, type},
          {VIDIOC_G_SELECTION, VIDIOC_S_SELECTION, type, V4L2_SEL_TGT_CROP},
          {VIDIOC_G_SELECTION, VIDIOC_S_SELECTION, type, V4L2_SEL_TGT_COMPOSE},
          {VIDIOC_CROPCAP, 0, type},
          {VIDIOC_ENUM_FMT, 0, 0, type},
          {VIDIOC_ENUM_FRAMESIZES, 0, 0, V4L2_PIX_FMT_YUYV},
          {VIDIOC_ENUM_FRAMEINTERVALS, 0, 0, V4L2_PIX_FMT_YUYV},
          {VIDIOC_DQEVENT},
          {oneIn(8) ? VIDIOC_LOG_STATUS : VIDIOC_G_PRIORITY}};
}

} // namespace

std::size_t streamVideo(const Target& device) {
  const Descriptor file = device.open();
  std::vector<std::uint32_t> queues = queuesOf(file);
  std::erase_if(queues, [&](std::uint32_t type) { return !startQueue(file, type); });
  std::size_t moved = 0;
  for (int frame = 0; frame < 4 && !queues.empty(); ++frame) {
    pollfd ready{.fd = file.number(), .events = POLLIN | POLLOUT, .revents = 0};
    ::poll(&ready, 1, 250);
    for (const std::uint32_t type : queues) {
      if (VideoBuffer buffer(type, 0); buffer.pass(file, VIDIOC_DQBUF)) {
        moved += buffer.size();
        buffer.pass(file, VIDIOC_QBUF);
      }
    }
  }
  // Otherwise closing the file stops them.
  for (const std::uint32_t type : oneIn(2) ? queues : std::vector<std::uint32_t>())
    file.request(VIDIOC_STREAMOFF, &type);
  // A radio has no queue, but may have RDS data.
  if (std::array<char, 48> blocks{}; (capabilitiesOf(file) & V4L2_CAP_RADIO) != 0) {
    moved += file.write(blocks.data(), blocks.size());
    moved += file.becomesReadable(20ms) ? file.read(blocks.data(), blocks.size()) : 0;
  }
  return moved;
}

std::size_t controlVideo(const Target& device) {
  const Descriptor file = device.open();
  changeControls(file);
  const std::vector<std::uint32_t> queues = queuesOf(file);
  const std::uint32_t type = queues.empty() ? 0 : randomChoice(queues);
  for (const Query& query : queriesFor(type)) {
    std::array<std::uint32_t, 128> argument = {query.first, query.second};
    if (file.request(query.get, argument.data()) && query.set != 0)
      file.request(query.set, argument.data());
  }
  chooseFormat(file, type);
  return 0;
}

} // namespace lockgap::guest
