#include "classes/avoid.h"
#include "classes/sessions.h"
#include "common/mapping.h"
#include "common/random.h"

#include <drm_fourcc.h>
#include <linux/fb.h>
#include <xf86drm.h>
#include <xf86drmMode.h>

#include <algorithm>
#include <array>
#include <memory>
#include <optional>
#include <span>
#include <vector>

namespace lockgap::guest {
namespace {

using namespace std::chrono_literals;

template <typename Object> auto owned(Object* object, void (*release)(Object*)) {
  return std::unique_ptr<Object, void (*)(Object*)>(object, release);
}

/// Of 32 bits to a pixel, with its first lines drawn. Closing the file frees it.
drm_mode_create_dumb makeBuffer(const Descriptor& card, std::uint32_t width, std::uint32_t height) {
  drm_mode_create_dumb buffer{.height = height, .width = width, .bpp = 32};
  drm_mode_map_dumb map{};
  if (card.request(DRM_IOCTL_MODE_CREATE_DUMB, &buffer)) {
    map.handle = buffer.handle;
    if (card.request(DRM_IOCTL_MODE_MAP_DUMB, &map))
      clearMapping(card, std::min<std::size_t>(buffer.size, 16384), static_cast<off_t>(map.offset));
  }
  return buffer;
}

/// Zero if the driver refuses it.
std::uint32_t makeFramebuffer(const Descriptor& card, std::uint32_t width, std::uint32_t height,
                              std::uint32_t format) {
  const drm_mode_create_dumb buffer = makeBuffer(card, width, height);
  const std::array<std::uint32_t, 4> handles = {buffer.handle};
  const std::array<std::uint32_t, 4> pitches = {buffer.pitch};
  const std::array<std::uint32_t, 4> offsets = {};
  std::uint32_t id = 0;
  drmModeAddFB2(card.number(), width, height, format, handles.data(), pitches.data(),
                offsets.data(), &id, 0);
  return id;
}

/// A connected screen in its smallest mode, since every pixel is slow under emulation.
struct Screen {
  std::uint32_t crtc = 0;
  std::uint32_t connector = 0;
  drmModeModeInfo mode{};
};

std::optional<Screen> findScreen(const Descriptor& card) {
  const auto resources = owned(drmModeGetResources(card.number()), drmModeFreeResources);
  if (!resources || resources->count_crtcs == 0)
    return std::nullopt;
  for (const std::uint32_t id : std::span(resources->connectors, resources->count_connectors)) {
    const auto connector = owned(drmModeGetConnector(card.number(), id), drmModeFreeConnector);
    if (connector && connector->count_modes > 0)
      return Screen{*resources->crtcs, id,
                    std::ranges::min(
                        std::span(connector->modes, connector->count_modes), {},
                        [](const drmModeModeInfo& mode) { return mode.hdisplay * mode.vdisplay; })};
  }
  return std::nullopt;
}

/// Shows a buffer of some format on each plane.
void fillPlanes(const Descriptor& card, const Screen& screen) {
  const auto planes = owned(drmModeGetPlaneResources(card.number()), drmModeFreePlaneResources);
  for (const std::uint32_t id :
       planes ? std::span(planes->planes, planes->count_planes) : std::span<std::uint32_t>()) {
    const auto plane = owned(drmModeGetPlane(card.number(), id), drmModeFreePlane);
    if (!plane || plane->count_formats == 0)
      continue;
    const std::uint32_t width = plane->fb_id == 0 ? 64 : screen.mode.hdisplay;
    const std::uint32_t height = plane->fb_id == 0 ? 64 : screen.mode.vdisplay;
    const std::uint32_t format = randomChoice(std::span(plane->formats, plane->count_formats));
    if (const std::uint32_t buffer = makeFramebuffer(card, width, height, format); buffer != 0)
      drmModeSetPlane(card.number(), id, screen.crtc, buffer, 0, 0, 0, width, height, 0, 0,
                      width << 16U, height << 16U);
  }
}

void setGamma(const Descriptor& card, const Screen& screen) {
  const auto crtc = owned(drmModeGetCrtc(card.number(), screen.crtc), drmModeFreeCrtc);
  std::vector<std::uint16_t> ramp(crtc ? crtc->gamma_size : 0, 0x8000);
  drmModeCrtcSetGamma(card.number(), screen.crtc, ramp.size(), ramp.data(), ramp.data(),
                      ramp.data());
}

} // namespace

std::size_t showFrames(const Target& display) {
  const Descriptor card = display.open();
  drmSetClientCap(card.number(), DRM_CLIENT_CAP_UNIVERSAL_PLANES, 1);
  std::optional<Screen> screen = findScreen(card);
  if (!screen)
    return 0;
  const auto frame = [&] {
    return makeFramebuffer(card, screen->mode.hdisplay, screen->mode.vdisplay, DRM_FORMAT_XRGB8888);
  };
  const std::array frames = {frame(), frame()};
  // This fails while another client is the master.
  if (drmModeSetCrtc(card.number(), screen->crtc, frames[0], 0, 0, &screen->connector, 1,
                     &screen->mode) != 0)
    return 0;
  const bool hasCursor = !avoids("cursor");
  if (hasCursor)
    drmModeSetCursor(card.number(), screen->crtc, makeBuffer(card, 64, 64).handle, 64, 64);
  for (int flip = 1; flip <= 6; ++flip) {
    if (hasCursor)
      drmModeMoveCursor(card.number(), screen->crtc, 10 * flip, 10);
    drmModeClip damage{0, 0, 32, 32};
    drmModeDirtyFB(card.number(), frames.at((flip + 1) % 2), &damage, 1);
    std::array<char, 256> events{};
    if (drmModePageFlip(card.number(), screen->crtc, frames.at(flip % 2), DRM_MODE_PAGE_FLIP_EVENT,
                        nullptr) == 0 &&
        card.becomesReadable(200ms))
      card.read(events.data(), events.size());
  }
  setGamma(card, *screen);
  fillPlanes(card, *screen);
  if (oneIn(3))
    drmModeSetCrtc(card.number(), screen->crtc, 0, 0, 0, nullptr, 0, nullptr);
  return std::size_t{4} * screen->mode.hdisplay * screen->mode.vdisplay;
}

std::size_t useGraphicsBuffers(const Target& device) {
  const Descriptor card = device.open();
  // The first to open a card becomes its master.
  drmDropMaster(card.number());
  findScreen(card);
  drm_wait_vblank wait{.request = {_DRM_VBLANK_RELATIVE, 1, 0}};
  card.request(DRM_IOCTL_WAIT_VBLANK, &wait);
  int shared = -1;
  if (drmPrimeHandleToFD(card.number(), makeBuffer(card, 64, 64).handle, DRM_RDWR, &shared) == 0) {
    const Descriptor buffer(shared);
    clearMapping(buffer, 4096);
    std::uint32_t handle = 0;
    drmPrimeFDToHandle(card.number(), buffer.number(), &handle);
  }
  return 0;
}

std::size_t drawOnFramebuffer(const Target& framebuffer) {
  const Descriptor file = framebuffer.open();
  if (fb_var_screeninfo screen{}; file.request(FBIOGET_VSCREENINFO, &screen))
    file.request(oneIn(4) ? FBIOPUT_VSCREENINFO : FBIOPAN_DISPLAY, &screen);
  if (oneIn(8)) {
    file.request(FBIOBLANK, FB_BLANK_POWERDOWN);
    file.request(FBIOBLANK, FB_BLANK_UNBLANK);
  }
  // Not through a mapping: on 6.12, pages of DRM's emulation that were mapped can never be freed.
  const std::array<char, 8192> pixels{};
  return file.write(pixels.data(), pixels.size());
}

} // namespace lockgap::guest
