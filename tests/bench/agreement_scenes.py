"""Small stills that each try one kind of material or light, and that Cycles can also draw.

Lights are large where there are caustics, so that a plain path tracer converges.
"""

from scene_parts import PALETTE, Json, box, bulb, camera, ground, panel, sphere

SOFTBOX = panel([-2.2, 3.2, -0.6], [0, 0, 0], 2, "#fff3df", 11)
LEFT, RIGHT = [-0.85, 0.62, 0], [0.8, 0.52, 0]
WHITE, GOLD = "#ffffff", "#ffd27f"


def stage(bodies: list[Json], lights: list[Json] = [SOFTBOX], **materials: Json) -> Json:
    """Before a row of coloured posts, which show what glass and mirrors do."""
    posts = [box([0.7 * i - 2.45, 0.5, -2], [0.45, 1, 0.2], f"c{i}") for i in range(8)]
    paints = {f"c{i}": {"color": color} for i, color in enumerate(PALETTE)}
    return {
        "version": 1,
        "time": {"duration": 0},
        "camera": camera([0.3, 2, 4.2], [0.1, 0.35, 0], 28),
        "sky": {"color": "#cfe2ff", "intensity": 0.15},
        "lights": lights,
        "render": {"width": 128, "height": 72, "mode": "path", "samples": 4, "depth": 24,
                   "tone": "none", "denoise": False},
        "materials": {"grey": {"color": "#b4b0a4"}} | paints | materials,
        "bodies": [body | {"fixed": True} for body in (ground("grey"), *posts, *bodies)],
    }


def pair(left: str = "left", right: str = "right") -> list[Json]:
    """A ball and a block, just off the ground: renderers differ on surfaces that coincide."""
    return [sphere(LEFT, 0.6, left), box(RIGHT, [1, 1, 1], right, axis=[0, 1, 0], degrees=30)]


def metal(color: str, roughness: float) -> Json:
    return {"color": color, "metallic": 1, "roughness": roughness}


def glass(color: str = WHITE, ior: float = 1.5, roughness: float = 0) -> Json:
    return {"color": color, "transmission": 1, "ior": ior, "roughness": roughness}


FROSTED = {"left": glass(roughness=0.35), "right": glass(roughness=0.2)}
STILLS = {
    "area-lights": stage(pair("grey", "c0"),
                         [SOFTBOX, panel([2.2, 0.7, 1], [0, 0.3, 0], 0.6, "#a0c0ff", 1)]),
    "point-lights": stage(pair("grey", "c0"), [bulb([-1.5, 2.5, 1.5], 0.15, "#fff3df", 4),
                                               bulb([1.8, 1.6, 0.5], 0, "#a0c0ff", 1.5)]),
    "emitters": stage([*pair("grey", "right"), sphere([-0.1, 0.3, 0.9], 0.15, "lamp")], [],
                      right={"color": "#ff9850", "emission": 0.7},
                      lamp={"color": "#c0e0ff", "emission": 8}),
    "mirrors": stage(pair(), left={"color": "#3273c9", "reflect": 0.5},
                     right={"color": "#000000", "reflect": 0.95}),
    "polished-metal": stage(pair(), left=metal(GOLD, 0), right=metal("#a0a0a8", 0)),
    "rough-metal": stage(pair(), left=metal(GOLD, 0.5), right=metal("#e0e0e0", 0.25)),
    "glass": stage(pair(), left=glass(), right=glass(ior=1.33)),
    "rough-glass": stage(pair(), [], **FROSTED) | {"sky": {"color": "#cfe2ff", "intensity": 0.8}},
    "rough-glass-lit": stage(pair(), **FROSTED),
    "tinted-glass": stage(pair(), left=glass("#e08050"), right=glass("#70c0e0")),
    "nested-glass": stage([*pair(), sphere(LEFT, 0.35, "air"), sphere(RIGHT, 0.35, "bead")],
                          left=glass(), air=glass(ior=1), right=glass("#d0f0ff", 1.33),
                          bead=glass("#e0a060", 1.7)),
}
