#!/bin/sh
# Of a folder that builds many modules, a profile's are loaded with what they need, and no others.
# shellcheck source=test/cli/common.sh
. "$(dirname "$0")/common.sh"

cp -r "$(module pair)" many
sed 's/"none"/"refuse"/' "$(module troubled)/troubled.c" >many/troubled.c
echo 'obj-m += troubled.o' >>many/Makefile
printf 'format = 1\nsources = ["unused"]\nworkload = "list.sh"\n' >pair-user.toml
cat >list.sh <<'END'
echo "loaded: $(cut -d ' ' -f 1 /proc/modules | grep -e pair -e troubled | sort | xargs)."
END
expect "0 3" run many --profile pair-user.toml -o kept
contains kept/console.txt "loaded: pair_library pair_user."

# A profile that names none of them only lends its devices.
mv pair-user.toml other.toml
refuses "troubled does not load" run many --profile other.toml
