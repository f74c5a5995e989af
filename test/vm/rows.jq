# The first columns of a verdicts.tsv, for each finding of a report on the driver $name.
.findings[] | [$name, .id, .hidden_by_default // "default", .evidence, .variable, .accesses[].function] | @tsv
