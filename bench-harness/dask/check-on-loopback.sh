#!/usr/bin/env bash
# Farms a small sweep out to two Dask workers on this machine, and compares it with a local run.
# Usage: check-on-loopback.sh BINARY, with dask and its python on the PATH.
set -euo pipefail
binary="$(realpath "$1")"
farm="$(realpath "$(dirname "$0")/farm.py")"
scratch="$(mktemp -d)"
started=()
# A worker that is asked to stop can wait for ever on a scheduler that is gone.
trap 'kill -KILL "${started[@]}" 2>/dev/null; wait 2>/dev/null; rm -r "$scratch"' EXIT
cd "$scratch"

# Without both addresses Dask looks for its own on the network, and listens on every interface.
loopback=(--scheduler-file scheduler.json --host 127.0.0.1 --no-dashboard --dashboard-address 127.0.0.1:0)
dask scheduler "${loopback[@]}" --port 0 2>scheduler.log &
started+=($!)
for worker in first second; do
    TOPK_IDS_MACHINE=$worker dask worker "${loopback[@]}" --nthreads 1 --no-nanny --death-timeout 30 2>$worker.log &
    started+=($!)
done
for _ in $(seq 150); do
    [ "$(cat ./*.log | grep -c 'Registered to')" = 2 ] && break
    sleep 0.2
done

sweep=(table7 --quick --only uniform,alpha,window)
timeout 300 python "$farm" --scheduler-file scheduler.json --binary "$binary" --out farmed "${sweep[@]}" 2>&1 | tail -n 2
"$binary" sweep "${sweep[@]}" --out local

python - <<'PY'
import csv

def rows(folder):
    with open(f"{folder}/results.csv", newline="") as file:
        return list(csv.reader(file))

farmed, local = rows("farmed"), rows("local")
machine = farmed[0].index("machine")
assert len(farmed) > 20 and [row[:machine] for row in farmed] == [row[:machine] for row in local]
assert {row[machine] for row in farmed[1:]} == {"first", "second"}
print(f"two workers measured {len(farmed) - 1} points, which equal the local run's")
PY
