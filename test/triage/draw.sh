#!/bin/sh
# draw.sh LOCKGAP FOLDER [LIST [SEED]]
# Runs or scans each driver of LIST, by default aside.txt, unless FOLDER has its report already. Then
# draws up to 8 findings of each into FOLDER/drawn.tsv. One judge gets to-judge.json, which has none of
# lockgap's opinions. Another gets advice-to-judge.json, which has its reasons and its advice.
set -eu
export LC_ALL=C

here=$(dirname "$0")
lockgap=$1 folder=$2 list=${3:-$here/aside.txt} seed=${4:-1}
mkdir -p "$folder"
source=$("$lockgap" fetch --kernel 6.12 --format json | jq -r .source)

# The line `scan HALF` stands for the folders of that half of the corpus.
{
	grep '^run ' "$list"
	sed '/^#/d; s/^/scan /' "$here/../engines/scan/corpus/$(sed -n 's/^scan //p' "$list")/folders.txt"
} | while read -r engine target; do
	name=$(echo "$target" | tr / -)
	if [ ! -s "$folder/$name.json" ]; then
		if [ "$engine" = run ]; then set -- --kernel 6.12; else set -- --source "$source"; fi
		"$lockgap" "$engine" "$target" "$@" --format json </dev/null >"$folder/$name.part" || [ $? != 2 ]
		mv "$folder/$name.part" "$folder/$name.json"
	fi
	jq -r '.findings[] | [.id, .evidence, .severity, .variable] | @tsv' "$folder/$name.json" | while read -r id rest; do
		printf '%s\t%s\t%s\t%s\n' "$(echo "$seed $name $id" | sha256sum | cut -c-16)" "$name" "$id" "$rest"
	done | sort | sed 8q | cut -f 2-
done >"$folder/drawn.tsv"
sort -o "$folder/drawn.tsv" "$folder/drawn.tsv"

while read -r name id _; do
	jq --arg name "$name" --arg id "$id" -f "$here/../vm/blind.jq" "$folder/$name.json"
done <"$folder/drawn.tsv" | jq -s . >"$folder/to-judge.json"
while read -r name id _; do
	jq --arg id "$id" '.findings[] | select(.id == $id) | {reason: .severity_reason, advice}' "$folder/$name.json"
done <"$folder/drawn.tsv" | jq -s --slurpfile blind "$folder/to-judge.json" \
	'[$blind[0], .] | transpose | map(add)' >"$folder/advice-to-judge.json"
echo "drew $(wc -l <"$folder/drawn.tsv") findings"
