function update(ids, bodies)
  if get_tick() % 10 == 0 then
    bodies.jumper:set_pos(vec(3, 1, get_tick() / 10))
  end
  bodies.grower:set_radius(0.15 + get_tick() / 300)
  bodies.grower:set_color(get_tick() / 45, 0.3, 0.8)
end
