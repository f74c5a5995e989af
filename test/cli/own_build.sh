#!/bin/sh
# A module whose Makefile or dkms.conf does more than call Kbuild is built its own way.
# shellcheck source=test/cli/common.sh
. "$(dirname "$0")/common.sh"

mkdir -p "my driver/src"
cd "my driver"
cp "$(module counter)/counter.c" src
echo 'obj-m += counter.o extra.o' >src/Kbuild
cat >src/extra.c <<'END'
#include <linux/module.h>
#include "generated.h"
static int level;
module_param(level, int, 0444);
static int __init extra_init(void) { pr_info("extra: %s at level %d\n", MADE_BY, level); return 0; }
static void __exit extra_exit(void) {}
module_init(extra_init);
module_exit(extra_exit);
MODULE_LICENSE("Dual MIT/GPL");
END
cat >Makefile <<'END'
KDIR ?= /lib/modules/$(shell uname -r)/build
all:
	echo '#define MADE_BY "Makefile"' >src/generated.h
	$(MAKE) -C $(KDIR) M=$(CURDIR)/src modules
	cp src/counter.ko .
END
cd ..

expect 1 run "my driver" --duration 1 --module-param extra.level=7 -o run --format json
report_has 'any(.findings[]; .variable == "tally.count" and .accesses[0].file == "src/counter.c")'
contains run/console.txt "extra: Makefile at level 7"
[ ! -e "my driver/src/generated.h" ] || fail "the build wrote into the sources"
expect "0 1" scan "my driver" --format json
report_has '.complete and .stats.files == 2'

rm "my driver/Makefile"
printf '#!/bin/sh\necho "#define MADE_BY \\"dkms.conf\\"" >src/generated.h\n' >"my driver/prepare"
cat >"my driver/dkms.conf" <<'END'
PACKAGE_NAME=counter
PACKAGE_VERSION=1
PRE_BUILD=prepare
MAKE[0]="make -C $kernel_source_dir M=$dkms_tree/$PACKAGE_NAME/$PACKAGE_VERSION/build/src"
END
expect 0 build "my driver" --kernel 6.1 -o built
contains built/extra.ko dkms.conf
