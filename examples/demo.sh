#!/bin/sh
# Usage: demo.sh LISSOM FOLDER
# Simulates a noisy curve in FOLDER, fits it, and plots it in the terminal and as a picture.
set -eu
lissom=$1
data=$2/demo.csv
picture=$2/demo.png

# A wave that dies away, plus normal noise by the Box-Muller transform.
LC_ALL=C awk 'BEGIN {
    srand(1)
    pi = atan2(0, -1)
    print "time,signal,truth"
    for (row = 0; row < 400; row++) {
        time = 10 * rand()
        truth = exp(-time / 5) * sin(1.5 * time)
        noise = sqrt(-2 * log(1 - rand())) * cos(2 * pi * rand())
        printf "%.4f,%.4f,%.6f\n", time, truth + 0.15 * noise, truth
    }
}' >"$data"

printf '\n$ lissom fit %s -x time -y signal --plot -\n\n' "$data"
"$lissom" fit "$data" -x time -y signal --plot -
"$lissom" fit "$data" -x time -y signal --truth truth --plot "$picture" >/dev/null
printf '\nThe same fit, beside the true curve, is in %s\n' "$picture"
