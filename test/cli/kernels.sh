#!/bin/sh
# A kernel whose locks lockgap would not see is refused with the reason, by whichever way it comes.
# shellcheck source=test/cli/common.sh
. "$(dirname "$0")/common.sh"

mkdir -p kernel/include/generated kernel/include/linux kernel/kernel
touch kernel/Module.symvers kernel/Kbuild kernel/Kconfig kernel/include/linux/kconfig.h kernel/kernel/fork.c
echo 'int f(void) { return 0; }' >a.c
jq -n --arg dir "$PWD" '[{directory: $dir, file: "a.c", command: "gcc -Ikernel/include -c a.c"}]' >database.json

# is_refused REASON RELEASE OPTION...
is_refused() {
	reason=$1
	echo "#define UTS_RELEASE \"$2\"" >kernel/include/generated/utsrelease.h
	echo "$2" | awk -F . '{ print "VERSION = " $1; print "PATCHLEVEL = " $2 }' >kernel/Makefile
	shift 2
	printf 'CONFIG_%s=y\n' X86_64 MODULES "$@" >kernel/.config
	printf '#define CONFIG_%s 1\n' X86_64 MODULES "$@" >kernel/include/generated/autoconf.h
	for command in run check build scan rules; do
		refuses "$reason" $command "$(module counter)" --kernel kernel
	done
	refuses "$reason" scan -p database.json
	refuses "$reason" scan -D__linux__ -Ikernel/include a.c
}
is_refused "without CONFIG_SMP" 6.12.0
is_refused "6.0.19 is older than 6.1" 6.0.19 SMP
is_refused "5.15.0 is older than 6.1" 5.15.0 SMP
refuses "is for x86_64, and not for arm64" build "$(module counter)" --kernel kernel --arch arm64
refuses "5.15 is older than 6.1" scan --source kernel kernel

# A driver that the stock kernel has built in, be it one that could be a module or not.
printf 'format = 1\nsources = ["drivers/rtc/rtc-cmos.c"]\n' >rtc-cmos.toml
printf 'format = 1\nsources = ["drivers/tty/sysrq.c"]\n' >sysrq.toml
for command in run build; do
	refuses "rtc-cmos is built into kernel 6.1" $command rtc-cmos.toml --kernel 6.1
	refuses "sysrq is built into kernel 6.1" $command sysrq.toml --kernel 6.1
done
