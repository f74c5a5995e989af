# shellcheck shell=sh source-path=SCRIPTDIR
# All that it takes to set up, work and disturb any class of device.

# shellcheck source=common.sh
. /lockgap/lib/common.sh
# shellcheck source=jobs.sh
. /lockgap/lib/jobs.sh
# shellcheck source=classes.sh
. /lockgap/lib/classes.sh
# shellcheck source=disturbances.sh
. /lockgap/lib/disturbances.sh
for part in /lockgap/setup/*.sh /lockgap/classes/*.sh; do
	# shellcheck source=/dev/null
	. "$part"
done
