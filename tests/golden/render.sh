#!/bin/sh
# Usage: render.sh TOPPLE FOLDER
# Renders a small picture of every shipped scene and render feature, for `make test-golden`. None has
# text, which depends on the machine's fonts.
set -eu
topple=$(realpath "$1")
here=$(realpath "$(dirname "$0")")
mkdir -p "$2"
cd "$2"
rm -f scenes/*.png features/*.png

# Ramps and shots may wait for events that a shortened run lacks.
for scene in "$here"/../../scenes/*.json; do
    "$topple" render "$scene" -o "scenes/$(basename "$scene" .json).png" --quiet --threads 1 \
        --size 80x45 --samples 4 --set time.duration=2 --set render.ramps=null --set shots=null \
        --set render.speed=1 --set render.fps=4 --frame 8 --set render.dither=false
done

base='ball-and-block'

# feature NAME SETTING...: each setting is as for --set
feature() {
    name=$1
    shift
    for setting; do
        shift
        set -- "$@" --set "$setting"
    done
    "$topple" render "$here/$base.json" -o "features/$name.png" --frame 1 --quiet --threads 1 "$@"
}

in_both_modes() {
    stem=$1
    shift
    feature "path-$stem" "$@"
    feature "phong-$stem" render.mode=phong "$@"
}

ball=bodies.ball.material
block=bodies.block.material
floor=bodies.floor.material
picture=features/path-plain.png

in_both_modes plain
in_both_modes coat-mirror $ball.specular=0.8 $ball.roughness=0.25 $block.reflect=0.7
in_both_modes metal $ball=gold $block=chrome
in_both_modes glass $ball=glass $block=frosted
in_both_modes opacity $ball.opacity=0.4 $block=steel $block.opacity=0.6
in_both_modes opacity-crowd render.background=transparent render.outlines=true \
    'bodies.block={"name": "block", "radius": 0.06, "position": [0, 0.6, 0], "fixed": true,
        "generate": {"type": "grid", "count": [12, 8, 6]}, "material": {"opacity": 0.15}}'
feature faded 'display.highlight="x > 0"'
in_both_modes emission $ball.emission=3 'lights=[]' sky.intensity=0.05
feature house 'camera={"position": [7, 2.5, 10], "look_at": [0, 2.4, 0]}' time.duration=0.02 \
    time.fps=50 'bodies=[{"shape": "plane"}, {"fixed": true, "generate": {"type": "house", "chimney": true}}]'
in_both_modes point-area-lights sky.intensity=0.05 render.soft_shadows=true \
    'lights=[{"type": "point", "position": [-2, 2, 1], "radius": 0.3, "intensity": 4},
        {"type": "area", "position": [2, 2, 2], "look_at": [0, 0, 0], "intensity": 6}]'
in_both_modes spot-light sky.intensity=0.05 \
    'lights=[{"type": "spot", "position": [-2, 3, 1], "look_at": [0, 0, 0], "angle": 30,
        "radius": 0.1, "intensity": 15}]'
in_both_modes studio 'sky={"type": "studio"}' 'lights=[]' $ball=chrome
in_both_modes motion-blur render.shutter=1
in_both_modes depth-of-field camera.aperture=0.5 camera.focus=ball
in_both_modes transparent render.background=transparent 'bodies.floor.position=[0, -9, 0]' \
    'camera.position=[0, 0.2, 3.4]'

feature checker-stripes-grid $ball.pattern.type=checker $block.pattern.type=stripes \
    $floor.pattern.type=grid
feature wood-speckle-bevel $floor.pattern.type=wood $ball.pattern.type=speckle $block.bevel=0.15 \
    $block.variation=0.4
in_both_modes solid-textures $floor=stone $ball=marble $block=brick
in_both_modes fracture render.shutter=0.5 $block=brick $ball=glass \
    'bodies.block.fracture={"pieces": 12, "strength": 1e5}' 'bodies.block.velocity=[0, -12, 0]' \
    'bodies.ball.fracture={"pieces": 12, "strength": 1e5}' 'bodies.ball.velocity=[0, -12, 0]'
feature grass-concrete-wood $floor=grass $ball=concrete $block=wood
in_both_modes relief $ball.bump=2 $ball.roughness_variation=0.2 $block.height_map=$picture \
    $floor.normal_map=$picture $floor.roughness_map=$picture $floor.specular=0.5
feature texture $ball.pattern.file=$picture $block.pattern.file=$picture
feature sky-map sky.file=$picture sky.rotation=40 $ball=chrome
feature sky-gradient-haze 'sky={"horizon": "#e0a070", "zenith": "#203060", "haze": 6}'
feature sky-backdrop 'sky.backdrop={"horizon": "#303030", "zenith": "#a0c0ff"}' $ball=chrome
feature caustics $ball=glass
feature unbiased $ball=glass render.caustics=true render.denoise=false render.samples=64 'lights=[{"angle": 20}]'
feature no-denoiser render.denoise=false render.seed=5
feature ambient-occlusion render.mode=phong render.ambient_occlusion=true render.samples=9
feature adaptive render.mode=phong render.adaptive=true render.samples=16
feature exposure-no-tone render.exposure=-1 render.tone=none
feature dither render.dither=true
feature 16-bits render.bits=16 render.mode=phong
feature orthographic camera.projection=orthographic 'camera.position=[2, 3, 6]' camera.view_height=2
feature automatic-camera camera=null
feature orbit-follow camera.orbit=120 camera.follow=ball
feature camera-path 'camera.path=[{"time": 0}, {"time": 0.2, "position": [3, 3, 3], "fov": 50}]'
feature slow-motion 'render.ramps=[{"at": 0, "duration": 0.1, "speed": 0.4}]'
feature shots 'shots=[{"hold": 0.3}, {"dissolve": 0.2, "camera": {"orbit": 90}}]'

# Two cards: a cut-out with bumps, and a blended one that glows.
printf '%s\n' 'mtllib cards.mtl' 'v -1 0 0' 'v 0 0 0' 'v 0 1 0' 'v -1 1 0' 'v 1 0 0.4' 'v 1 1 0.4' \
    'vt 0 0' 'vt 1 0' 'vt 1 1' 'vt 0 1' 'usemtl cut' 'f 1/1 2/2 3/3 4/4' \
    'usemtl veil' 'f 2/1 5/2 6/3 3/4' >cards.obj
printf '%s\n' 'newmtl cut' "map_Kd $picture" "map_d $picture" "bump $picture" \
    'newmtl veil' 'Kd 0.1 0.3 0.9' 'd 0.5' 'Ke 1 1 1' "map_Ke $picture" >cards.mtl
in_both_modes model 'bodies.block={"name": "block", "shape": "mesh", "file": "cards.obj"}' \
    bodies.block.fixed=true 'bodies.block.position=[0.8, 0, 0]'

in_both_modes force-chains 'display.force_chains={}' overlay.color_bar=false
printf '%s\n' 6 '' 'C 0 0 0' 'O 1.42 0 0' 'H 1.75 0.9 0' 'H -0.36 -1.03 0' 'H -0.36 0.51 0.89' \
    'H -0.36 0.51 -0.89' >methanol.xyz
"$topple" render methanol.xyz -o features/ball-and-stick.png --quiet --threads 1 --size 80x45 \
    --samples 4 --set render.dither=false

"$topple" render "$here/../../docs/figures/perovskite.xyz" -o features/supercell.png --quiet \
    --threads 1 --size 80x45 --samples 4 --set render.dither=false --replicate 2x2x1 \
    --boundary-atoms --bonds auto --select 'type ~= "Sr" or z < 1'
in_both_modes bonds-blur display.bonds.cutoff=3 render.shutter=1
feature bonds-cut render.mode=phong display.bonds.cutoff=3 display.bonds.color='#e0c030' \
    'render.cut={"point": [0, 0, 0]}' render.outlines=true

in_both_modes tubes 'bodies.block={"name": "block", "shape": "funnel", "position": [0.8, 0.6, 0]}' \
    bodies.ball.shape=tube
printf '%s\n' time,name,x,y,z,roll,yaw,mesh 0,a,0,0,0,1.5,0,cards.obj 0,b,1,0,1,0,0,cards.obj \
    1,a,0,0,0,1.5,1, 1,b,1,1,1,1,0, >poses.csv
"$topple" render poses.csv -o features/logged-meshes.png --quiet --threads 1 --size 80x45 \
    --samples 4 --set render.dither=false --at 0.5 --mesh-offset b=0,0.5,0

for mode in path phong; do
    "$topple" render "$here/surface.npz" -o "features/surface-$mode.png" --quiet --threads 1 \
        --size 80x45 --samples 4 --set render.dither=false --mode "$mode" --at 0.5 --color-by heat \
        --set overlay.color_bar=false --set render.shutter=1
done

base=shapes
in_both_modes shapes
in_both_modes shapes-blur render.shutter=1
in_both_modes shapes-glass bodies.jelly.material=glass bodies.dish.material=glass
feature shapes-cut render.mode=phong 'render.cut={"point": [0, 0, 0.1]}' render.outlines=true
feature type-styles display.radius_scale=1.5 display.types.jelly.hidden=true \
    display.types.mallet=gold 'display.types.bob={"shape": "box", "color": "#c02020"}'
feature color-by-expression render.mode=phong 'render.color_by=x > 0 and "right" or "left"' \
    overlay.color_bar=false

base=convex
in_both_modes convex render.shutter=0.5
feature convex-glass bodies.egg.material=glass bodies.gem.material=glass
