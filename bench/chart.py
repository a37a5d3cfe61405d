"""Draws the ratios of a Markdown table from main.py: chart.py PAGE.md CHART.svg."""

import re
import subprocess
import sys
from pathlib import Path

page, chart = map(Path, sys.argv[1:])
first_table = re.search(r"(^\|.*\n)+", page.read_text(), re.MULTILINE)[0]
rows = [re.sub(r"[`*]", "", line).split("|") for line in first_table.splitlines()[2:]]
points = [
    f'"{work.strip()}  ·  {peer.strip()}" {ratio.strip(" ×")}'
    for _, work, peer, _, _, ratio, *_ in rows
    if ratio.strip()
]
data = "\n".join(points)
script = f"""
set terminal svg size 960,{60 + 20 * len(points)} font 'sans,12' noenhanced background 'white'
set logscale x
set xrange [0.5:2000]
set yrange [{len(points) - 0.4}:-0.6]
set xlabel "the peer's time over phdim's"
set grid xtics ytics linecolor '#dddddd'
set tics scale 0
set border 1
set lmargin 50
unset key
set arrow from 1, graph 0 to 1, graph 1 nohead
$ratios << END
{data}
END
plot $ratios using 2:0:ytic(1) pointtype 7 pointsize 0.7 linecolor '#0072b2', \\
  '' using 2:0:(sprintf('%g×', $2)) with labels left offset 0.8,0.1
"""
chart.write_bytes(subprocess.check_output("gnuplot", input=script.encode()))
