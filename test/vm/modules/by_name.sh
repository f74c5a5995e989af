#!/bin/sh
# A module's name is enough, its devices are disturbed while they work, and its profile can be saved.
# shellcheck source=test/cli/common.sh
. "$(dirname "$0")/../../cli/common.sh"

expect "0 1" run nvme --duration 6 --min-coverage 60 --write-profile saved.toml --format json -o kept
# It tells why a disturbance did not reach the driver.
cat kept/console.txt
report_has '.complete and .coverage[0].module == "nvme"'
for function in nvme_suspend nvme_resume nvme_remove; do
	report_has "all(.coverage[0].entry_points_never_run[]; .function != \"$function\")"
done
contains kept/console.txt "block: moved"
contains kept/console.txt "error, dev nvme0n1, sector 65536"
contains saved.toml '"drivers/nvme/host/pci.c"'
contains saved.toml '"-device", "nvme,id=spare0'

expect "1 3" analyze kept/lockgap.log --min-coverage 100 --format json
report_has 'any(.incomplete_because[]; test("functions of nvme ran, and --min-coverage asks for 100%"))'

refuses "cannot write a profile to saved.toml" run nvme --write-profile saved.toml
echo 'ls /sys/class/nvme | sed "s/^/saw /"' >look.sh
expect "0 1 3" run saved.toml --workload look.sh -o kept
contains kept/console.txt "saw nvme1"
