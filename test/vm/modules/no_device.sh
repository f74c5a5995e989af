#!/bin/sh
# A driver for hardware that QEMU lacks is refused before anything is built, and so is its library.
# shellcheck source=test/cli/common.sh
. "$(dirname "$0")/../../cli/common.sh"

refuses "a virtual machine has no device for tg3" run tg3
contains err "lockgap scan --kernel 6.1 drivers/net/ethernet/broadcom"
! grep -q building err || fail "it was built first"
refuses "no device for ath9k_hw" run ath9k_hw
refuses "Did you mean scsi_debug?" run scsi_debugg
refuses "Did you mean snd-aloop?" run snd-alop
refuses "is built into kernel" run 8250_pci
