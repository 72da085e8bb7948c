#!/bin/sh
# Rebuilds every picture in the docs. `make figures` runs it from the top of the checkout.
# With ONLY=TEXT, it runs just the commands that hold that text. A low dpi and no dither keep the
# repository small.
set -eu
program=$1
here=docs/figures
started=out/figures-started
mkdir -p out
touch $started

is_wanted() {
    case $* in *"${ONLY:-}"*) ;; *) return 1 ;; esac
}

topple() {
    is_wanted "$@" || return 0
    echo "topple $*"
    "$program" "$@" --runs out/runs --set render.dither=false --quiet
}

topple render scenes/house.json -o docs/house.png --frame 190 --size 960x540 --samples 16
topple render $here/cottage.json -o $here/cottage.png --size 640x360 --samples 32
topple render scenes/presets.json -o docs/presets.png --size 960x480 --samples 64
topple render scenes/house.json -o $here/overlays.png --at first-collision+0.3 --size 960x540 \
    --samples 16 --background white --outlines --color-by speed --title Impact \
    --show time,scale,axes --inset energy

topple render $here/shots.json -o $here/shots.png --at first-collision+0.1 --size 640x360 --samples 16
topple render $here/pendulum.json -o $here/pendulums.png --at 9 --size 960x540 --samples 16 \
    --vary bodies.lower.rotation.degrees=170,170.1 --inset separation:lower --log y

topple figure strip scenes/house.json -o $here/house-strip.png --dpi 140 --samples 16
topple figure plot scenes/house.json -o $here/house-energy.png --dpi 160
topple figure strip scenes/swarm-15.json scenes/swarm.json -o $here/swarm.png --dpi 140 \
    --samples 16 --frame 1000 --label '15 balls' --label '50 balls'

solvers=physics.solver=repulsion,shock
topple figure strip $here/stack.json -o $here/solvers-strip.png --dpi 160 --samples 16 \
    --vary $solvers --background white --outlines --color-by speed --color-range 0:0.05
topple figure plot $here/stack.json -o $here/solvers-plot.png --dpi 160 \
    --vary $solvers --quantity height,penetration --body load

topple figure strobe $here/bounce.json -o $here/bounce-strobe.png --dpi 200 \
    --trajectories --background white

restitution=materials.ball.restitution
topple figure plot $here/collision.json -o $here/elasticity-time.png --width 85mm --dpi 160 \
    --quantity kinetic --vary $restitution=0,0.5,0.8,1
topple figure plot $here/collision.json -o $here/elasticity.png --width 85mm --dpi 160 \
    --quantity kinetic --at end --vary $restitution=0,0.1,0.2,0.3,0.4,0.5,0.6,0.7,0.8,0.9,1

topple figure plot $here/pendulum.json -o $here/separation.png --dpi 130 --quantity separation \
    --body lower --log y --vary bodies.lower.rotation.degrees=170,170.1,170.001
topple figure histogram $here/gas.json -o $here/gas-histogram.png --dpi 130 \
    --vary bodies.atom.generate.speed=0.5,1
topple render $here/gas.json -o $here/gas.png --at end --size 720x405 --samples 16 \
    --histogram speed --inset-panel --color-by speed

hopper=out/hopper
mkdir -p $hopper
cp $here/hopper.json $here/hopper.lammps $hopper
if is_wanted $here/hopper.png; then (cd $hopper && lmp -in hopper.lammps -screen none); fi
topple render $hopper/hopper.json --bonds $hopper/hopper.contacts --select 'abs(y) < 0.02' \
    --at 0.65 --background white --outlines -o $here/hopper.png --size 640x640 --samples 16

melt=out/melt
mkdir -p $melt
if is_wanted $here/melt.png; then (cd $melt && lmp -in ../../$here/melt.lammps -screen none); fi
topple render $melt/melt.dump -o $here/melt.png --at end --bonds $melt/melt.data --radius 0.4 \
    --center 'mol == 19' --highlight 'mol == 19' --color-by 'mol == 19 and id - 1800' \
    --color-label 'Bead along the chain' --color-map plasma --background white --show bounds \
    --size 540x420 --samples 16

if is_wanted $here/ellipsoids.png; then
    lmp -in $here/ellipsoids.lammps -var output out/ellipsoids.dump -log none -screen none
fi
topple render out/ellipsoids.dump -o $here/ellipsoids.png --frame 30 --size 600x450 --samples 16 \
    --color-by 'deg(acos(abs(1 - 2 * (qx^2 + qy^2))))' --color-label 'Tilt (degrees)' \
    --show bounds --background white

if is_wanted $here/polyhedra.png; then
    /usr/bin/python3 $here/polyhedra.py out/polyhedra.gsd
fi
topple render out/polyhedra.gsd -o $here/polyhedra.png --size 640x400 --samples 16

python3 $here/arm.py out/arm
topple render out/arm/arm.csv -o $here/arm.png --at 9.4 --size 600x400 --samples 16 --studio

is_wanted cloth && /usr/bin/python3 $here/cloth.py out/cloth.npz
topple render out/cloth.npz -o $here/cloth.png --at 1 --size 720x405 --samples 32 --color-by z

topple figure strip $here/perovskite.xyz -o $here/perovskite.png --dpi 160 --replicate 2x2x2 \
    --boundary-atoms --bonds auto --show bounds,legend --background white --outlines \
    --samples 16 --set display.radius_scale=0.3

topple figure sdf $here/block.json -o $here/block-sdf.png --dpi 160 --body block

wall=out/tutorial/wall.json
mkdir -p out/tutorial
sed -n '/^Save this as .wall.json/,/^}/p' docs/tutorial.md | sed -n '/^{/,$p' >$wall
topple render $wall -o $here/tutorial-hit.png --at first-impact+0.25 --size 560x315 --samples 16
topple figure strip $wall -o $here/tutorial-strip.png --dpi 140 --samples 16 --background white
topple figure plot $wall -o $here/tutorial-speed.png --dpi 110 \
    --quantity speed --body ball --vary bodies.ball.mass=50,150,400

if is_wanted $here/view.png; then
    /usr/bin/python3 -B tests/view/screenshot.py "$program" $here/view.png
fi

for path in scenes/*.json; do
    scene=$(basename "$path" .json)
    case $scene in
    house*) moment=first-collision+0.45 ;;
    tower | wrecking-ball) moment=first-collision+0.8 ;;
    bird) moment=first-collision+0.1 ;;
    glass) moment=first-break+0.05 ;;
    drum) moment=85% ;;
    *) moment=45% ;;
    esac
    topple render "$path" -o "docs/gallery/$scene.png" --at $moment --size 400x225 --samples 32
done

# topple compresses for speed, and the repository keeps every version.
find docs -name '*.png' -newer "$started" -exec optipng -quiet -o1 {} +
