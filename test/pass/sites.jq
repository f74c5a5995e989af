# One line for each site: kind, name, size, bits, names from callers, (traits), then its frames.
# Frames go outwards. One in a kernel header has no line, so that the headers can change.
.files as $files
| .sites[]
| [ .kind,
    .name // empty,
    .size // empty,
    (.bits // empty | "bits \(.[0])+\(.[1])"),
    (.parameter // empty | "from #\(.)"),
    (.arguments // empty | "passing " + (map("\(.[1]) as #\(.[0])") | join(", "))),
    (.traits // [] | select(length > 0) | "(\(sort | join(" ")))"),
    (.frames // [] | select(length > 0)
      | map(if $files[.[1]].kernel then .[0] else "\(.[0]):\(.[2])" end)
      | "in " + join(" < ")) ]
| map(tostring) | join(" ")
