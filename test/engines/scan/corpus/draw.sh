#!/bin/sh
# draw.sh LOCKGAP HALF FOLDER [SEED]
# Scans each folder of HALF, which is tuning or aside, unless FOLDER has its report already. Then draws
# the findings to judge, as test/vm/sample.sh says.
set -eu

here=$(dirname "$0")
lockgap=$1 half=$2 folder=$3 seed=${4:-1}
mkdir -p "$folder"
source=$("$lockgap" fetch --kernel 6.12 --format json | jq -r .source)

grep -v '^#' "$here/$half/folders.txt" | while read -r path; do
	name=$(echo "$path" | tr / -)
	if [ ! -s "$folder/$name.json" ]; then
		"$lockgap" scan --source "$source" "$path" --all --format json </dev/null >"$folder/$name.part" || [ $? != 2 ]
		mv "$folder/$name.part" "$folder/$name.json"
	fi
	jq -r --arg name "$name" -f "$here/../../../vm/rows.jq" "$folder/$name.json"
done >"$folder/findings.tsv"
"$here/../../../vm/sample.sh" "$folder" "$seed"
