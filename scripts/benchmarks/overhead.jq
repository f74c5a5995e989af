# Input: for each driver and number of CPUs, the figures of the plain and the instrumented run.
def each(part): part / .units | round;
def places($n): . * pow(10; $n) | round / pow(10; $n);
def pad($width): tostring | " " * ([$width - length, 1] | max) + .;
def row: [.[0] | pad(12)] + (.[1:] | map(pad(14))) | add;

map({
  driver,
  cpus,
  plain: (.plain | each(.all)),
  instrumented: (.instrumented | each(.all)),
  driver_alone: (.plain | each(.driver)),
  runtime_for_each_access: (.instrumented | .runtime / .accesses | places(1))
})
| if $json then
  .[0].cpus as $first | . as $all
  | map(select(.cpus == $first) | .driver as $driver | .by_cpus = ($all | map(select(.driver == $driver))))
else
  "Guest instructions for a 128-byte TCP write, a read of 4 KB, or a second of playback.",
  (["", "", "", "", "ratio to the", "the driver's", "ratio to the", "runtime's, for"] | row),
  (["driver", "CPUs", "plain", "instrumented", "whole guest", "own, plain", "driver's own", "each access"] | row),
  (.[] | [.driver, .cpus, .plain, .instrumented, (.instrumented / .plain | places(2)), .driver_alone,
          (1 + (.instrumented - .plain) / .driver_alone | places(1)), .runtime_for_each_access] | row),
  (group_by(.cpus)[]
   | "Geometric mean on \(.[0].cpus) CPUs: \(map(.instrumented / .plain | log) | add / length | exp | places(3))")
end
