"""Draws docs/speed.svg from the README's table of figures. Run it when they change."""

import re
from html import escape
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
ROW = re.compile(r"^\| (.+?) \| .+? \| (.+?) \| ([\d.]+) \|$", re.MULTILINE)
WIDTH, LEFT, RIGHT, TOP, STEP, BAR = 760, 250, 150, 44, 32, 20


def draw(readme: str) -> str:
    rows = ROW.findall(readme)
    unit = (WIDTH - LEFT - RIGHT) / max(float(ratio) for _, _, ratio in rows)
    bottom = TOP + STEP * len(rows)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{bottom + 24}" '
        'font-family="sans-serif" font-size="14" fill="#1f2328">',
        '<rect width="100%" height="100%" fill="#fff"/>',
        f'<text x="{LEFT}" y="24" font-weight="bold">Times as fast as the peer, on one H100</text>',
    ]
    for index, (work, peer, ratio) in enumerate(rows):
        y, length = TOP + STEP * index, round(float(ratio) * unit)
        parts += [
            f'<text x="{LEFT - 10}" y="{y + 15}" text-anchor="end">{escape(work)}</text>',
            f'<rect x="{LEFT}" y="{y}" width="{length}" height="{BAR}" fill="#4a90c8"/>',
            f'<text x="{LEFT + length + 8}" y="{y + 15}">{ratio} &#215; {escape(peer)}</text>',
        ]
    level = round(LEFT + unit)
    parts += [
        f'<path d="M{level} {TOP - 6}V{bottom}" stroke="#1f2328" stroke-dasharray="3"/>',
        f'<text x="{level}" y="{bottom + 14}" text-anchor="middle" font-size="12">the peer</text>',
        "</svg>\n",
    ]
    return "\n".join(parts)


if __name__ == "__main__":
    (ROOT / "docs" / "speed.svg").write_text(draw((ROOT / "README.md").read_text()))
