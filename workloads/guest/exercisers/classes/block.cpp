#include "classes/sessions.h"
#include "common/attribute_files.h"
#include "common/random.h"

#include <linux/aio_abi.h>
#include <linux/blkzoned.h>
#include <linux/fs.h>
#include <linux/hdreg.h>
#include <linux/pr.h>
#include <sys/syscall.h>
#include <sys/uio.h>

#include <algorithm>
#include <array>
#include <cstring>

namespace lockgap::guest {
namespace {

constexpr std::size_t blockBytes = 4096;
constexpr std::size_t mostBlocks = 32;

/// Only the start of a disk is used: it may live in memory, and its middle may be a bad sector.
std::uint64_t randomOffset(const Descriptor& disk) {
  constexpr std::uint64_t longestUsed = 4 << 20;
  std::uint64_t size = 0;
  disk.request(BLKGETSIZE64, &size);
  return randomBetween<std::uint64_t>(0, std::min(size / 4, longestUsed) / blockBytes) * blockBytes;
}

Descriptor openDisk(const Target& disk) {
  Descriptor writable = disk.open(O_RDWR | O_DIRECT);
  return writable.valid() ? std::move(writable) : disk.open(O_RDONLY | O_DIRECT | O_NONBLOCK);
}

/// Requests that are submitted together take the paths for batches and merges.
std::size_t transferBatch(const Descriptor& disk, char* buffer) {
  constexpr std::size_t depth = 8;
  thread_local aio_context_t context = 0;
  if (context == 0 && ::syscall(SYS_io_setup, depth, &context) != 0)
    return 0;
  std::array<iocb, depth> requests{};
  std::array<iocb*, depth> list{};
  for (std::size_t i = 0; i < depth; ++i) {
    iocb& request = requests.at(i);
    request.aio_fildes = static_cast<std::uint32_t>(disk.number());
    request.aio_lio_opcode = oneIn(3) ? IOCB_CMD_PWRITE : IOCB_CMD_PREAD;
    request.aio_buf = reinterpret_cast<std::uintptr_t>(buffer + (i * blockBytes));
    request.aio_nbytes = blockBytes;
    request.aio_offset = static_cast<std::int64_t>(randomOffset(disk));
    list.at(i) = &request;
  }
  std::size_t moved = 0;
  long pending = ::syscall(SYS_io_submit, context, depth, list.data());
  for (io_event event{}; pending > 0;) {
    if (::syscall(SYS_io_getevents, context, 1, 1, &event, nullptr) == 1) {
      --pending;
      moved += Descriptor::moved(event.res);
    }
  }
  return moved;
}

void manageZones(const Descriptor& disk) {
  std::uint32_t sectors = 0;
  if (!disk.request(BLKGETZONESZ, &sectors) || sectors == 0)
    return;
  alignas(blk_zone_report) std::array<char, sizeof(blk_zone_report) + (4 * sizeof(blk_zone))>
      report{};
  const blk_zone_report header{.sector = 0, .nr_zones = 4};
  std::memcpy(report.data(), &header, sizeof header);
  disk.request(BLKREPORTZONE, report.data());
  blk_zone_range range{.sector = 0, .nr_sectors = sectors};
  for (const unsigned long action : {BLKOPENZONE, BLKCLOSEZONE, BLKFINISHZONE, BLKRESETZONE})
    disk.request(action, &range);
}

void reserveAndRelease(const Descriptor& disk) {
  pr_registration registration{.old_key = 0, .new_key = 1};
  if (!disk.request(IOC_PR_REGISTER, &registration))
    return;
  pr_reservation reservation{.key = 1, .type = PR_WRITE_EXCLUSIVE};
  disk.request(IOC_PR_RESERVE, &reservation);
  disk.request(IOC_PR_RELEASE, &reservation);
  pr_clear clear{.key = 1};
  disk.request(IOC_PR_CLEAR, &clear);
}

} // namespace

std::size_t transferBlocks(const Target& disk) {
  alignas(blockBytes) thread_local std::array<char, mostBlocks * blockBytes> buffer{};
  const Descriptor file = openDisk(disk);
  std::size_t moved = 0;
  for (int round = 0; round < 8 && file.valid(); ++round) {
    // Zeros and noise take different paths through a disk that compresses.
    std::ranges::generate_n(buffer.begin(), 64,
                            [] { return static_cast<char>(randomBetween(0, 127)); });
    const iovec data{buffer.data(),
                     (oneIn(3) ? randomBetween<std::size_t>(1, mostBlocks) : 1) * blockBytes};
    const auto offset = static_cast<off_t>(randomOffset(file));
    moved += Descriptor::moved(
        oneIn(2) ? ::preadv2(file.number(), &data, 1, offset, 0)
                 : ::pwritev2(file.number(), &data, 1, offset, oneIn(8) ? RWF_DSYNC : 0));
  }
  return moved + (file.valid() ? transferBatch(file, buffer.data()) : 0);
}

std::size_t controlDisk(const Target& disk) {
  const Descriptor file = openDisk(disk);
  std::array<std::uint64_t, 2> range = {randomOffset(file), 16 * blockBytes};
  hd_geometry geometry{};
  file.request(HDIO_GETGEO, &geometry);
  file.request(randomChoice(std::array{BLKDISCARD, BLKZEROOUT, BLKFLSBUF}), range.data());
  ::fsync(file.number());
  manageZones(file);
  if (oneIn(4))
    reserveAndRelease(file);
  if (oneIn(8))
    file.request(BLKRRPART);
  // Through the page cache, which reads ahead.
  std::array<char, 512> sector{};
  return disk.open(O_RDONLY).read(sector.data(), sector.size());
}

} // namespace lockgap::guest
