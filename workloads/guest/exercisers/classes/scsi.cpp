#include "classes/sessions.h"
#include "common/mapping.h"
#include "common/random.h"

#include <scsi/scsi_ioctl.h>
#include <scsi/sg.h>

#include <array>
#include <cstdint>
#include <vector>

namespace lockgap::guest {
namespace {

struct ScsiCommand {
  std::vector<std::uint8_t> block;
  /// Positive from the device, negative to it.
  int bytes = 0;
};

/// Commands of SPC and SBC that leave a disk usable. A device refuses those that it lacks.
std::vector<ScsiCommand> scsiCommands() {
  std::vector<ScsiCommand> commands = {
      {{0x00, 0, 0, 0, 0, 0}},                                        // TEST UNIT READY
      {{0x03, 0, 0, 0, 18, 0}, 18},                                   // REQUEST SENSE
      {{0x08, 0, 0, 8, 1, 0}, 512},                                   // READ (6)
      {{0x12, 0, 0, 0, 96, 0}, 96},                                   // INQUIRY
      {{0x1a, 0, 0x3f, 0, 252, 0}, 252},                              // MODE SENSE (6)
      {{0x1b, 0, 0, 0, 1, 0}},                                        // START STOP UNIT
      {{0x1e, 0, 0, 0, 0, 0}},                                        // ALLOW MEDIUM REMOVAL
      {{0x25, 0, 0, 0, 0, 0, 0, 0, 0, 0}, 8},                         // READ CAPACITY (10)
      {{0x2a, 0, 0, 0, 0, 8, 0, 0, 1, 0}, -512},                      // WRITE (10)
      {{0x2f, 2, 0, 0, 0, 8, 0, 0, 1, 0}, -512},                      // VERIFY (10)
      {{0x34, 0, 0, 0, 0, 8, 0, 0, 1, 0}},                            // PRE-FETCH (10)
      {{0x35, 0, 0, 0, 0, 0, 0, 0, 0, 0}},                            // SYNCHRONIZE CACHE (10)
      {{0x41, 0, 0, 0, 0, 8, 0, 0, 4, 0}, -512},                      // WRITE SAME (10)
      {{0x5a, 0, 0x3f, 0xff, 0, 0, 0, 2, 0, 0}, 512},                 // MODE SENSE (10)
      {{0x5e, 0, 0, 0, 0, 0, 0, 0, 64, 0}, 64},                       // PERSISTENT RESERVE IN
      {{0x85, 8, 14, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0xec, 0}, 512}, // ATA IDENTIFY DEVICE
      {{0x88, 0, 0, 0, 0, 0, 0, 0, 0, 8, 0, 0, 0, 1, 0, 0}, 512},     // READ (16)
      {{0x89, 0, 0, 0, 0, 0, 0, 0, 0, 8, 0, 0, 0, 1, 0, 0}, -1024},   // COMPARE AND WRITE
      {{0x93, 0, 0, 0, 0, 0, 0, 0, 0, 8, 0, 0, 0, 4, 0, 0}, -512},    // WRITE SAME (16)
      {{0x9e, 0x10, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 32, 0, 0}, 32},  // READ CAPACITY (16)
      {{0x9e, 0x12, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 64, 0, 0}, 64},  // GET LBA STATUS
      {{0xa0, 0, 0, 0, 0, 0, 0, 0, 2, 0, 0, 0}, 512},                 // REPORT LUNS
      {{0xa3, 0x0a, 0, 0, 0, 0, 0, 0, 2, 0, 0, 0}, 512},              // REPORT TARGET PORT GROUPS
      {{0xa3, 0x0c, 0, 0, 0, 0, 0, 0, 2, 0, 0, 0}, 512},              // REPORT SUPPORTED OPCODES
      {{0xa3, 0x0d, 0, 0, 0, 0, 0, 0, 0, 4, 0, 0}, 4}};               // REPORT SUPPORTED TMFS
  for (const std::uint8_t page : {0x00, 0x80, 0x83, 0x84, 0x85, 0x88, 0x89, 0xb0, 0xb1, 0xb2})
    commands.push_back({{0x12, 1, page, 0, 252, 0}, 252}); // INQUIRY for vital product data
  for (const std::uint8_t page : {0x00, 0x0d, 0x2f})
    commands.push_back({{0x4d, 0, static_cast<std::uint8_t>(0x40 | page), 0, 0, 0, 0, 0, 252, 0},
                        252}); // LOG SENSE
  return commands;
}

std::size_t send(const Descriptor& generic, ScsiCommand command) {
  std::array<std::uint8_t, 1024> data{};
  std::array<std::uint8_t, 32> sense{};
  sg_io_hdr header{};
  header.interface_id = 'S';
  header.dxfer_direction = command.bytes < 0 ? SG_DXFER_TO_DEV : SG_DXFER_FROM_DEV;
  if (command.bytes == 0)
    header.dxfer_direction = SG_DXFER_NONE;
  header.cmd_len = static_cast<unsigned char>(command.block.size());
  header.cmdp = command.block.data();
  header.dxfer_len = static_cast<unsigned>(std::abs(command.bytes));
  header.dxferp = data.data();
  header.mx_sb_len = sense.size();
  header.sbp = sense.data();
  header.timeout = 10'000;
  // A generic device also takes commands by write() and gives answers by read().
  const bool answered = oneIn(4) ? generic.write(&header, sizeof header) != 0 &&
                                       generic.becomesReadable(std::chrono::seconds(1)) &&
                                       generic.read(&header, sizeof header) != 0
                                 : generic.request(SG_IO, &header);
  return answered && header.status == 0 ? header.dxfer_len : 0;
}

} // namespace

std::size_t sendScsiCommands(const Target& generic) {
  static const std::vector<ScsiCommand> commands = scsiCommands();
  std::size_t moved = 0;
  // A file for each, since the answer to an interrupted command would go to the next one's buffers.
  for (int count = 0; count < 8; ++count)
    moved += send(generic.open(), randomChoice(commands));
  const Descriptor file = generic.open();
  std::array<sg_req_info_t, SG_MAX_QUEUE> answer{};
  for (const unsigned long query :
       {SG_GET_SCSI_ID, SG_GET_REQUEST_TABLE, SG_GET_NUM_WAITING, SG_EMULATED_HOST})
    file.request(query, answer.data());
  int reserved = 65536;
  file.request(SG_SET_RESERVED_SIZE, &reserved);
  clearMapping(file, 4096);
  return moved;
}

} // namespace lockgap::guest
