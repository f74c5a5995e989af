# One line for each ioctl, attribute and fault point of a unit.
def member: "\(.[0])@\(.[1]):\(.[2])" + if .[3] == "number" then "" else ":" + .[3] end;

.inputs |
(.ioctls[] | ["ioctl", .number, "in", .function, .type // empty, (.members[]? | member), .constants[]]),
(.attributes[] | ["attribute", .name, .keywords[]]),
(.faults[] | ["fault", .])
| map(tostring) | join(" ")
