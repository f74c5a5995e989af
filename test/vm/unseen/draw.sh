#!/bin/sh
# draw.sh LOCKGAP SET FOLDER [SEED]
# Runs each driver of a set, such as second, unless FOLDER has its report already. Then draws the
# findings to judge, as sample.sh says.
set -eu
export LC_ALL=C

lockgap=$1 set=$2 folder=$3 seed=${4:-1}
mkdir -p "$folder"

here=$(dirname "$0")
# A set is a list of modules that run by their name on 6.12, or a folder of profiles.
if [ -e "$here/$set/modules.txt" ]; then
	names=$(cat "$here/$set/modules.txt")
	MODULES=$names "$here/../../../scripts/run-modules" "$lockgap" "$folder" --kernel 6.12 || [ $? = 1 ]
else
	names=$(basename -s .toml "$here/$set"/*.toml)
fi
for name in $names; do
	if [ ! -s "$folder/$name.json" ]; then
		"$lockgap" run "$here/$set/$name.toml" --all --format json -o "$folder/$name" >"$folder/$name.json" || [ $? != 2 ]
	fi
	jq -r --arg name "$name" -f "$here/../rows.jq" "$folder/$name.json"
done >"$folder/findings.tsv"

"$here/../sample.sh" "$folder" "$seed"
