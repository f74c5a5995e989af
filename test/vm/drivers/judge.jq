# Input: findings, each with its profile. A finding that has no verdict counts as false.
def fits($pattern): test("^(" + $pattern + ")$");
def judges($finding):
  . as $row | [$finding.accesses[].function] as [$a, $b]
  | .profile == $finding.profile and ($finding.variable | fits($row.field))
    and ((($a | fits($row.one)) and ($b | fits($row.other)))
      or (($b | fits($row.one)) and ($a | fits($row.other))));

[$table | split("\n")[] | select(length > 0 and (startswith("#") | not)) | split("\t")
 | {profile: .[0], field: .[1], one: .[2], other: .[3], verdict: .[4], required: (.[5] | split(","))}] as $rows
| [inputs | . as $finding | .verdict = (first($rows[] | select(judges($finding)) | .verdict) // "unjudged")] as $findings
| [$findings[] | select(.verdict != "true")] as $wrong
| [$findings[] | select(.verdict == "true") | [.profile, .variable]] | unique | length as $fields
| [$rows[] | select(any(.required[]; . == $kernel)) | . as $row
   | select(any($findings[]; . as $finding | $row | judges($finding)) | not)] as $missed
| ($wrong[] | "\(.verdict): \(.profile) \(.variable) \(.accesses[0].function) \(.accesses[1].function)"),
  ($missed[] | "missed: \(.profile) \(.field) \(.one) \(.other)"),
  "\($findings | length) findings; true races on \($fields) fields; \($wrong | length) false or unjudged",
  if $missed != [] or $fields < 20 or ($wrong | length) * 10 > ($findings | length)
  then "the findings fall short\n" | halt_error(1) else empty end
