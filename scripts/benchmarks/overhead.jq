# Input: for each driver its runs: plain and instrumented under -icount, then both in real time.
def cost: .busy / .units | round;
def ratio: (.runs[1] | cost) / (.runs[0] | cost);
def is_network: .runs[0].packets > 0;
def places($n): . * pow(10; $n) | round / pow(10; $n);
def pad($width): tostring | " " * ([$width - length, 1] | max) + .;
def both(figure): "\(.[0] | figure) / \(.[1] | figure)";

if $json != "" then
  map(select(is_network) | {driver, plain: (.runs[0] | cost), instrumented: (.runs[1] | cost)})
else
  "Each pair is plain / instrumented. A unit is a 128-byte TCP write, or a second of playback.",
  ([("driver" | pad(12)), ("instructions/unit" | pad(24)), ("ratio" | pad(7)),
    ("packets/unit" | pad(15)), ("units/s" | pad(18)), ("CPU use, %" | pad(13))] | add),
  (.[] | [(.driver | pad(12)), (.runs | both(cost) | pad(24)), (ratio | places(2) | pad(7)),
          (.runs | both(.packets / .units | places(2)) | pad(15)),
          (.runs[2:] | both(.units / .elapsed * 1e9 | round) | pad(18)),
          (.runs[2:] | both(.busy / .elapsed / .cpus * 100 | round) | pad(13))] | add),
  (map(select(is_network) | ratio | log) | select(length > 0)
   | "Geometric mean over the network drivers: \(add / length | exp | places(2))")
end
