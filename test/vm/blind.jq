# The finding $id of a report on the driver $name, as a judge gets it: without lockgap's opinion of it.
.findings[] | select(.id == $id) | {driver: $name, id, variable,
	accesses: [.accesses[] | {kind, context, source, locks,
		call_path: [.call_path[] | "\(.function) \(.file):\(.line)"]}]}
