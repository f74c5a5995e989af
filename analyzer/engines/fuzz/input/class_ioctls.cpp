// A driver of one of these classes never sees an ioctl's number, so its compiler cannot list any.

#include "analyzer/engines/fuzz/input/inputs.h"

#include <linux/ethtool.h>
#include <linux/fb.h>
#include <linux/fs.h>
#include <linux/hdreg.h>
#include <linux/input.h>
#include <linux/ptp_clock.h>
#include <linux/rtc.h>
#include <linux/sockios.h>
#include <linux/videodev2.h>
#include <linux/watchdog.h>
#include <mtd/mtd-abi.h>
#include <scsi/sg.h>
#include <sound/asound.h>
#include <sys/ioctl.h>

namespace lockgap::fuzz {
namespace {

using Numbers = std::vector<unsigned long>;

/// One that sets something comes right after the one that gets it.
const std::map<std::string, Numbers> numbersOfClasses{
    {"block",
     {BLKROGET, BLKROSET, BLKRRPART, BLKFLSBUF, BLKBSZGET, BLKBSZSET, BLKDISCARD, BLKSECDISCARD,
      BLKZEROOUT, HDIO_GETGEO, HDIO_GET_IDENTITY}},
    {"tty", {TCGETS,     TCSETS,      TCSETSF,     TCSBRK,        TCXONC,     TCFLSH,
             TIOCOUTQ,   TIOCGWINSZ,  TIOCSWINSZ,  TIOCMGET,      TIOCMSET,   TIOCMBIS,
             TIOCMBIC,   TIOCGSERIAL, TIOCSSERIAL, TIOCSBRK,      TIOCCBRK,   TIOCGRS485,
             TIOCSRS485, TIOCMIWAIT,  TIOCGICOUNT, TIOCSERGETLSR, TIOCVHANGUP}},
    {"event",
     {EVIOCGREP, EVIOCSREP, EVIOCGKEYCODE_V2, EVIOCSKEYCODE_V2, EVIOCSFF, EVIOCRMFF, EVIOCGRAB}},
    {"framebuffer",
     {FBIOGET_VSCREENINFO, FBIOPUT_VSCREENINFO, FBIOPAN_DISPLAY, FBIOBLANK, FBIO_WAITFORVSYNC}},
    {"mtd",
     {MEMGETINFO, MEMERASE, MEMREADOOB64, MEMWRITEOOB64, MEMLOCK, MEMUNLOCK, MEMISLOCKED,
      MEMGETBADBLOCK, MEMSETBADBLOCK, OTPSELECT, OTPGETREGIONCOUNT, MTDFILEMODE}},
    {"net",
     {SIOCGIFFLAGS, SIOCSIFFLAGS, SIOCGIFMTU, SIOCSIFMTU, SIOCGIFHWADDR, SIOCSIFHWADDR,
      SIOCADDMULTI, SIOCDELMULTI, SIOCGIFMAP, SIOCSIFMAP, SIOCGIFTXQLEN, SIOCSIFTXQLEN, SIOCGMIIPHY,
      SIOCGMIIREG, SIOCSMIIREG, SIOCGHWTSTAMP, SIOCSHWTSTAMP}},
    {"pcm",
     {SNDRV_PCM_IOCTL_HW_FREE, SNDRV_PCM_IOCTL_STATUS, SNDRV_PCM_IOCTL_PREPARE,
      SNDRV_PCM_IOCTL_RESET, SNDRV_PCM_IOCTL_DROP, SNDRV_PCM_IOCTL_XRUN}},
    {"ptp",
     {PTP_CLOCK_GETCAPS, PTP_EXTTS_REQUEST, PTP_PEROUT_REQUEST, PTP_ENABLE_PPS, PTP_SYS_OFFSET,
      PTP_SYS_OFFSET_PRECISE, PTP_SYS_OFFSET_EXTENDED, PTP_PIN_GETFUNC, PTP_PIN_SETFUNC}},
    {"rtc",
     {RTC_RD_TIME, RTC_SET_TIME, RTC_ALM_READ, RTC_ALM_SET, RTC_WKALM_RD, RTC_WKALM_SET, RTC_AIE_ON,
      RTC_AIE_OFF, RTC_UIE_ON, RTC_UIE_OFF, RTC_VL_READ, RTC_VL_CLR}},
    {"video4linux",
     {VIDIOC_QUERYCAP,
      VIDIOC_ENUM_FMT,
      VIDIOC_G_FMT,
      VIDIOC_S_FMT,
      VIDIOC_TRY_FMT,
      VIDIOC_REQBUFS,
      VIDIOC_CREATE_BUFS,
      VIDIOC_QUERYBUF,
      VIDIOC_QBUF,
      VIDIOC_PREPARE_BUF,
      VIDIOC_DQBUF,
      VIDIOC_EXPBUF,
      VIDIOC_G_FBUF,
      VIDIOC_S_FBUF,
      VIDIOC_OVERLAY,
      VIDIOC_STREAMON,
      VIDIOC_STREAMOFF,
      VIDIOC_G_PARM,
      VIDIOC_S_PARM,
      VIDIOC_G_STD,
      VIDIOC_S_STD,
      VIDIOC_QUERYSTD,
      VIDIOC_ENUMINPUT,
      VIDIOC_G_CTRL,
      VIDIOC_S_CTRL,
      VIDIOC_G_TUNER,
      VIDIOC_S_TUNER,
      VIDIOC_G_AUDIO,
      VIDIOC_S_AUDIO,
      VIDIOC_ENUMAUDIO,
      VIDIOC_G_INPUT,
      VIDIOC_S_INPUT,
      VIDIOC_G_EDID,
      VIDIOC_S_EDID,
      VIDIOC_G_OUTPUT,
      VIDIOC_S_OUTPUT,
      VIDIOC_ENUMOUTPUT,
      VIDIOC_G_AUDOUT,
      VIDIOC_S_AUDOUT,
      VIDIOC_ENUMAUDOUT,
      VIDIOC_G_MODULATOR,
      VIDIOC_S_MODULATOR,
      VIDIOC_G_FREQUENCY,
      VIDIOC_S_FREQUENCY,
      VIDIOC_CROPCAP,
      VIDIOC_G_SELECTION,
      VIDIOC_S_SELECTION,
      VIDIOC_G_SLICED_VBI_CAP,
      VIDIOC_LOG_STATUS,
      VIDIOC_ENUM_FRAMESIZES,
      VIDIOC_ENUM_FRAMEINTERVALS,
      VIDIOC_TRY_ENCODER_CMD,
      VIDIOC_ENCODER_CMD,
      VIDIOC_TRY_DECODER_CMD,
      VIDIOC_DECODER_CMD,
      VIDIOC_S_HW_FREQ_SEEK,
      VIDIOC_G_DV_TIMINGS,
      VIDIOC_S_DV_TIMINGS,
      VIDIOC_QUERY_DV_TIMINGS,
      VIDIOC_ENUM_DV_TIMINGS,
      VIDIOC_DV_TIMINGS_CAP,
      VIDIOC_SUBSCRIBE_EVENT,
      VIDIOC_DQEVENT,
      VIDIOC_ENUM_FREQ_BANDS}},
    {"watchdog",
     {WDIOC_GETSUPPORT, WDIOC_GETSTATUS, WDIOC_SETOPTIONS, WDIOC_KEEPALIVE, WDIOC_GETTIMELEFT,
      WDIOC_GETPRETIMEOUT, WDIOC_SETPRETIMEOUT}}};

/// The driver looks at the command block, which lies behind a pointer.
Ioctl scsiCommand() {
  constexpr unsigned commandAt = 4096;
  constexpr unsigned commandBytes = 16;
  constexpr unsigned dataAt = 8192;
  constexpr unsigned milliseconds = 1000;
  const auto fromDevice = static_cast<std::uint32_t>(SG_DXFER_FROM_DEV);
  const auto toDevice = static_cast<std::uint32_t>(SG_DXFER_TO_DEV);
  Ioctl ioctl{.number = SG_IO,
              .base = {{offsetof(sg_io_hdr, interface_id), 4, 'S'},
                       {offsetof(sg_io_hdr, dxfer_direction), 4, fromDevice},
                       {offsetof(sg_io_hdr, cmd_len), 1, commandBytes},
                       {offsetof(sg_io_hdr, dxfer_len), 4, 4096},
                       {offsetof(sg_io_hdr, dxferp), 0, dataAt},
                       {offsetof(sg_io_hdr, cmdp), 0, commandAt},
                       {offsetof(sg_io_hdr, timeout), 4, milliseconds}},
              .vocabulary = {.constants = {toDevice}}};
  for (unsigned byte = 0; byte < commandBytes; ++byte)
    ioctl.members.push_back({"", commandAt + byte, 1});
  ioctl.members.insert(ioctl.members.begin() + 3, {"", offsetof(sg_io_hdr, dxfer_direction), 4});
  ioctl.members.push_back({"", offsetof(sg_io_hdr, dxfer_len), 4});
  for (unsigned word = 0; word < 4; ++word)
    ioctl.members.push_back({"", dataAt + 4 * word, 4});
  return ioctl;
}

} // namespace

std::vector<Ioctl> ioctlsOfClass(const std::string& kind) {
  std::vector<Ioctl> ioctls;
  if (const auto found = numbersOfClasses.find(kind); found != numbersOfClasses.end()) {
    for (const unsigned long number : found->second)
      ioctls.push_back({static_cast<std::uint32_t>(number)});
  }
  for (std::uint32_t command = ETHTOOL_GSET; kind == "net" && command <= ETHTOOL_SFECPARAM;
       ++command)
    ioctls.push_back({SIOCETHTOOL, {{0, 4, command}}});
  if (kind == "scsi_generic")
    ioctls.push_back(scsiCommand());
  return ioctls;
}

} // namespace lockgap::fuzz
