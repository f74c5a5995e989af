#!/bin/sh
# draw.sh LOCKGAP SET FOLDER [SEED]
# Runs each driver of a set, such as second, unless FOLDER has its report already. Then draws the
# findings to judge, into FOLDER/drawn.tsv and, without lockgap's opinion of them, to-judge.json:
# up to 8 of each driver's default findings, and 20 that were refuted or filtered, refuted first.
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

while read -r name id rest; do
	printf '%s\t%s\t%s\t%s\n' "$(echo "$seed $name $id" | sha256sum | cut -c-16)" "$name" "$id" "$rest"
done <"$folder/findings.tsv" | sort | cut -f 2- >"$folder/shuffled.tsv"

{
	awk '$3 == "default" && ++count[$1] <= 8' "$folder/shuffled.tsv"
	{
		awk '$3 == "refuted"' "$folder/shuffled.tsv"
		awk '$3 !~ /^(default|refuted|declared|statistics|no-lock)$/' "$folder/shuffled.tsv"
	} | sed 20q
} | sort >"$folder/drawn.tsv"

while read -r name id _; do
	jq --arg name "$name" --arg id "$id" -f "$here/../blind.jq" "$folder/$name.json"
done <"$folder/drawn.tsv" | jq -s . >"$folder/to-judge.json"
echo "$(grep -c default "$folder/findings.tsv") default findings; drew $(wc -l <"$folder/drawn.tsv") to judge"
