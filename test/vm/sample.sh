#!/bin/sh
# sample.sh FOLDER SEED
# FOLDER has a report NAME.json on each driver, and their rows in findings.tsv. Draws the findings to
# judge, into drawn.tsv and, without lockgap's opinion of them, to-judge.json: up to 8 of each driver's
# default findings, and 20 that were refuted or filtered, refuted first.
set -eu
export LC_ALL=C

here=$(dirname "$0")
folder=$1 seed=$2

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
	jq --arg name "$name" --arg id "$id" -f "$here/blind.jq" "$folder/$name.json"
done <"$folder/drawn.tsv" | jq -s . >"$folder/to-judge.json"
echo "$(grep -c default "$folder/findings.tsv") default findings; drew $(wc -l <"$folder/drawn.tsv") to judge"
