#!/bin/sh
# kbuild_errors.sh LOCKGAP KERNEL: what is left of a module whose Kbuild fails is not clean.
# shellcheck source=test/cli/common.sh
. "$(dirname "$0")/../../cli/common.sh"

mkdir -p driver/part
echo 'int first(int *p) { return *p; }' >driver/first.c
echo 'int second(int *p) { return *p; }' >driver/part/second.c
echo 'obj-m := second.o' >driver/part/Kbuild
echo 'obj-m := first.o part/' >driver/Kbuild
expect 0 scan driver --kernel "$2" --format json
report_has '.complete and .stats.files == 2'

# shellcheck disable=SC2016 # for make to expand
for mistake in '$(error the SDK is missing)|the SDK is missing' 'just words|missing separator' \
	'obj-m += Second.o|No rule to make target' 'include absent.mk|absent.mk'; do
	printf 'obj-m := second.o\n%s\n' "${mistake%|*}" >driver/part/Kbuild
	for command in scan rules; do
		refuses "${mistake#*|}" $command driver --kernel "$2"
		contains err "Kbuild fails in driver"
	done
done

# The same behind a Makefile that calls Kbuild itself.
rm driver/Kbuild
# shellcheck disable=SC2016
printf 'all:\n\t$(MAKE) -C $(KDIR) M=$(CURDIR)/part modules\n' >driver/Makefile
refuses absent.mk scan driver --kernel "$2"

echo 'obj-m := second.o' >driver/part/Kbuild
printf '#ifdef CONFIG_NEVER\nint second(int *p) { return *p; }\n#endif\n' >driver/part/second.c
expect 3 scan driver --kernel "$2"
contains out "have no function"
