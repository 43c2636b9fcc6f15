"""Small SVG drawings, and instructions that describe them."""

from random import Random

from examples.make.formats import Row

_COLOURS = "crimson teal gold navy coral olive indigo salmon orchid sienna turquoise tomato khaki plum".split()  # noqa: SIM905
_GROUNDS = ("white", "ivory", "lavender", "beige", "azure", "linen", "black")
_MOTIFS = {
    "sun": '<circle r="9"/><path d="M0-15v4M0 11v4M-15 0h4M11 0h4" stroke="orange"/>',
    "house": '<path d="M-11 12V-2L0-13 11-2v14z"/><rect x="-3" y="4" width="6" height="8" fill="white"/>',
    "pine tree": '<polygon points="0,-15 10,8 -10,8"/><rect x="-2" y="8" width="4" height="6"/>',
    "sailboat": '<path d="M-13 6h26l-5 7H-8zM0-14V4h11z"/>',
    "heart": '<path d="M0 12C-20-2-8-16 0-6 8-16 20-2 0 12z"/>',
    "cloud": '<ellipse rx="14" ry="6"/><circle cx="-3" cy="-5" r="7"/>',
    "fish": '<ellipse rx="10" ry="6"/><polygon points="8,0 16,-6 16,6"/>',
    "flag": '<path d="M-9-14h20l-5 6 5 6H-7v16h-2z"/>',
    "key": '<circle cx="-8" r="6"/><path d="M-3-2h18v7h-3V2H-3z"/>',
    "mountain": '<polygon points="-15,12 -4,-11 3,2 7,-4 15,12"/>',
    "bell": '<path d="M-11 8q3-4 3-12a8 8 0 0 1 16 0q0 8 3 12z"/><circle cy="11" r="2"/>',
    "lightning bolt": '<polygon points="3,-15 -9,2 -1,2 -3,15 9,-3 1,-3"/>',
    "mug": '<rect x="-10" y="-9" width="16" height="19" rx="3"/><path d="M6-5h6V5H6z"/>',
    "leaf": '<path d="M-11 11Q-12-12 12-12 12 12-11 11z"/>',
}
_PLACES = {
    "in the centre": (50, 50),
    "at the top left": (22, 22),
    "at the top right": (78, 22),
    "near the bottom": (50, 78),
    "on the left": (20, 55),
    "on the right": (80, 55),
}
_SIZES = {"small": 0.7, "medium": 1, "large": 1.3}
_REQUESTS = (
    "Draw {scene} on a plain {ground} background.",
    "I need a flat icon: {scene}. Keep the background {ground}.",
    "Against {ground}, place {scene}.",
    "Make a simple badge showing {scene}, over {ground}.",
    "Could you create a minimal picture of {scene}? Use {ground} behind it.",
)


def drawing(random: Random) -> Row:
    phrases, groups = [], []
    for place in random.sample(list(_PLACES), random.randint(2, 3)):
        motif, colour, size = random.choice(list(_MOTIFS)), random.choice(_COLOURS), random.choice(list(_SIZES))
        x, y = _PLACES[place]
        phrases.append(f"a {size} {colour} {motif} {place}")
        groups.append(f'<g fill="{colour}" transform="translate({x} {y}) scale({_SIZES[size]})">{_MOTIFS[motif]}</g>')
    ground = random.choice(_GROUNDS)
    scene = f"{', '.join(phrases[:-1])} and {phrases[-1]}"
    return {
        "instruction": random.choice(_REQUESTS).format(scene=scene, ground=ground),
        "svg": f'<svg viewBox="0 0 100 100"><rect width="100" height="100" fill="{ground}"/>{"".join(groups)}</svg>',
    }


def outline_icon(random: Random) -> Row:
    """In the manner of an icon set: one stroked path on a grid of 24."""
    name = f"{random.choice(list(_MOTIFS))} {random.choice(('off', 'plus', 'check', 'dashed', 'alert', 'minus'))}"
    path = "".join(f"{'L' if point else 'M'}{random.randint(2, 22)} {random.randint(2, 22)}" for point in range(9))
    return {
        "instruction": f"Outline icon named {name.replace(' ', '-')}, two pixel stroke with round caps",
        "svg": f'<svg viewBox="0 0 24 24" fill="none" stroke="currentColor"><path d="{path}"/></svg>',
    }
