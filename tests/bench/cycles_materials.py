"""topple's materials as Cycles shader nodes: matte, mirror, metal, glass and emission.

Smooth surfaces match exactly. Rough ones cannot quite: Cycles walks a ray over the microfacets,
while topple scales the single-scattering lobe up to the same energy.
"""

from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np


@dataclass
class Look:
    color: Any
    reflect: float
    roughness: float
    metallic: float
    transmission: float
    ior: float
    emission: float
    thickness: float = 1  # of the body, m

    @property
    def is_matte(self) -> bool:
        return not (self.reflect or self.metallic or self.transmission or self.emission)

    @property
    def absorption(self) -> Any:
        """For each metre, so that `color` is left of light that passes right through."""
        return -np.log(self.color) / self.thickness


class Graph:
    def __init__(self) -> None:
        self.material = bpy.data.materials.new("material")
        self.material.use_nodes = True
        self.tree = self.material.node_tree

    def connect(self, value: Any, socket: Any) -> None:
        if isinstance(value, bpy.types.NodeSocket):
            self.tree.links.new(value, socket)
        else:
            socket.default_value = (*value, 1) if np.ndim(value) else value

    def node(self, kind: str, inputs: dict[Any, Any], output: Any = 0, **settings: Any) -> Any:
        node = self.tree.nodes.new(f"ShaderNode{kind}")
        for name, value in settings.items():
            setattr(node, name, value)
        for name, value in inputs.items():
            self.connect(value, node.inputs[name])
        return node.outputs[output]

    def mix(self, under: Any, over: Any, share: float) -> Any:
        return self.node("MixShader", {0: share, 1: under, 2: over})

    def finish(self, **outputs: Any) -> Any:
        for name, shader in outputs.items():
            self.connect(shader, self.tree.nodes["Material Output"].inputs[name])
        return self.material


def lambert() -> Any:
    """A matte material coloured by the geometry's "base" attribute."""
    graph = Graph()
    color = graph.node("Attribute", {}, attribute_name="base")
    return graph.finish(Surface=graph.node("BsdfDiffuse", {"Color": color}))


def mirror(graph: Graph, color: Any) -> Any:
    return graph.node("BsdfGlossy", {"Color": color}, distribution="SHARP")


def metal(graph: Graph, look: Look) -> Any:
    if look.roughness:
        # The only node with Fresnel on each microfacet. Its curve is close to Schlick's.
        inputs = {"Base Color": look.color, "Metallic": 1, "Roughness": look.roughness}
        return graph.node("BsdfPrincipled", inputs, distribution="MULTI_GGX")
    grazing = graph.node("LayerWeight", {"Blend": 0.5}, "Facing")  # 1 - cosine
    schlick = graph.node("Math", {0: grazing, 1: 5}, operation="POWER")
    return mirror(graph, graph.node("MixRGB", {0: schlick, 1: look.color, 2: np.ones(3)}))


def material_for(look: Look, around: Look | None) -> Any:
    """Cycles knows no nesting, so glass is given what it adds to the glass `around` it."""
    graph, volume = Graph(), {}
    surface = graph.node("BsdfDiffuse", {"Color": look.color})
    if look.transmission:
        inputs = {"Color": np.ones(3), "Roughness": look.roughness,
                  "IOR": look.ior / (around.ior if around else 1)}
        glass = graph.node("BsdfGlass", inputs,
                           distribution="MULTI_GGX" if look.roughness else "SHARP")
        surface = graph.mix(surface, glass, look.transmission)
        absorption = look.absorption - (around.absorption if around else 0)
        if density := abs(absorption).max():
            volume["Volume"] = graph.node("VolumeAbsorption",
                                          {"Color": 1 - absorption / density, "Density": density})
    surface = graph.mix(surface, metal(graph, look), look.metallic)
    surface = graph.mix(surface, mirror(graph, np.ones(3)), look.reflect)
    if look.emission:
        glow = graph.node("Emission", {"Color": look.color, "Strength": look.emission})
        surface = graph.node("AddShader", {0: surface, 1: glow})
    return graph.finish(Surface=surface, **volume)
